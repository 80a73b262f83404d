//! Files are written all or none and keep their identity. A failing stream causes no panic.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use crate::support::{CLUSTER, SCHEDULER, SCHEDULER_FILE};

const SET_IN_PLACE: &str = "edit capacity-scheduler.xml --set root.a.capacity=80 --in-place";
const RENAME_IN_PLACE: &str = "edit capacity-scheduler.xml inc/a.xml --rename a=c --in-place";
const NOBODY_UID: u32 = 65534;

const INCLUDING_FILE: &str = r#"<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>40</value></property>
  <xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="inc/a.xml"/>
</configuration>"#;
const INCLUDED_FILE: &str = "<configuration>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>60</value></property>
</configuration>";

/// A directory whose files belong to a user other than root, as whom `headroom` runs.
struct FileHarness {
    directory: TempDir,
    is_root: bool,
}

impl FileHarness {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        let is_root = directory.path().metadata().unwrap().uid() == 0;
        let harness = Self { directory, is_root };
        harness.transfer_ownership("");
        harness.write_file(SCHEDULER_FILE, SCHEDULER);
        harness
    }

    fn with_include() -> Self {
        let harness = Self::new();
        harness.create_directory("inc");
        harness.write_file(SCHEDULER_FILE, INCLUDING_FILE);
        harness.write_file("inc/a.xml", INCLUDED_FILE);
        harness
    }

    fn resolve_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    fn transfer_ownership(&self, name: impl AsRef<Path>) {
        if self.is_root {
            chown(self.resolve_path(name), Some(NOBODY_UID), Some(NOBODY_UID)).unwrap();
        }
    }

    fn create_directory(&self, name: impl AsRef<Path>) {
        fs::create_dir(self.resolve_path(&name)).unwrap();
        self.transfer_ownership(name);
    }

    fn write_file(&self, name: impl AsRef<Path>, text: &str) {
        fs::write(self.resolve_path(&name), text).unwrap();
        self.transfer_ownership(name);
    }

    fn read_file(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.resolve_path(name)).unwrap()
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.resolve_path(name), Permissions::from_mode(mode)).unwrap();
    }

    fn list_file_names(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.resolve_path(directory)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Runs as the user who runs the tests.
    fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_headroom"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.directory);
        command
    }

    fn run_headroom(&self, arguments: &str) -> Output {
        if !self.is_root {
            return self.build_command(arguments).output().unwrap();
        }
        // The build directory may be closed to other users. A concurrent fork could inherit a copy
        // that this process has open, which would then fail to run with ETXTBSY.
        let binary_directory = TempDir::new().unwrap();
        fs::set_permissions(&binary_directory, Permissions::from_mode(0o755)).unwrap();
        let binary = binary_directory.path().join("headroom");
        let mut install = Command::new("install");
        assert!(
            install
                .arg(env!("CARGO_BIN_EXE_headroom"))
                .arg(&binary)
                .status()
                .unwrap()
                .success()
        );
        let mut command = Command::new(binary);
        command
            .args(arguments.split(' '))
            .current_dir(&self.directory)
            .uid(NOBODY_UID)
            .gid(NOBODY_UID)
            .output()
            .unwrap()
    }
}

#[track_caller]
fn assert_success(output: &Output) {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[track_caller]
fn assert_error(output: &Output, expected: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains(expected), "{message}");
    assert_eq!(output.status.code(), Some(2));
}

fn build_edited_scheduler() -> String {
    SCHEDULER.replace("70", "80")
}

#[test]
fn in_place_writes_all_files_if_a_directory_is_not_writable() {
    let harness = FileHarness::with_include();
    harness.set_mode("inc", 0o555);
    let output = harness.run_headroom(RENAME_IN_PLACE);
    harness.set_mode("inc", 0o755);
    assert_success(&output);
    assert_eq!(
        harness.read_file(SCHEDULER_FILE),
        INCLUDING_FILE.replace("a,b", "c,b")
    );
    assert_eq!(
        harness.read_file("inc/a.xml"),
        INCLUDED_FILE.replace("root.a", "root.c")
    );
    assert_eq!(harness.list_file_names(""), [SCHEDULER_FILE, "inc"]);
}

#[test]
fn in_place_writes_no_file_if_any_is_unwritable() {
    // With 0o464, the mode has a write bit, but not for the owner.
    for (mode, expected) in [
        (0o444, "inc/a.xml: the file is read-only"),
        (0o464, "inc/a.xml: Permission denied"),
    ] {
        let harness = FileHarness::with_include();
        harness.set_mode("inc/a.xml", mode);
        assert_error(&harness.run_headroom(RENAME_IN_PLACE), expected);
        assert_eq!(harness.read_file(SCHEDULER_FILE), INCLUDING_FILE);
        assert_eq!(harness.read_file("inc/a.xml"), INCLUDED_FILE);
        assert_eq!(harness.list_file_names(""), [SCHEDULER_FILE, "inc"]);
    }
}

#[test]
fn in_place_rejects_a_read_only_file_even_for_root() {
    let harness = FileHarness::new();
    harness.set_mode(SCHEDULER_FILE, 0o444);
    assert_error(
        &harness.build_command(SET_IN_PLACE).output().unwrap(),
        "the file is read-only",
    );
    assert_eq!(harness.read_file(SCHEDULER_FILE), SCHEDULER);
}

#[test]
fn in_place_preserves_hard_links() {
    let harness = FileHarness::new();
    fs::hard_link(
        harness.resolve_path(SCHEDULER_FILE),
        harness.resolve_path("link.xml"),
    )
    .unwrap();
    for value in ["80.125", "8"] {
        assert_success(&harness.run_headroom(&SET_IN_PLACE.replace("80", value)));
        assert_eq!(
            harness.read_file("link.xml"),
            SCHEDULER.replace("70", value)
        );
    }
    assert_eq!(
        harness
            .resolve_path(SCHEDULER_FILE)
            .metadata()
            .unwrap()
            .nlink(),
        2
    );
}

/// Only root can create another user's file, so for other users this checks their own.
#[test]
fn in_place_preserves_the_owner() {
    let harness = FileHarness::new();
    let path = harness.resolve_path(SCHEDULER_FILE);
    if harness.is_root {
        chown(&path, Some(1234), Some(5678)).unwrap();
    }
    harness.set_mode(SCHEDULER_FILE, 0o666);
    let get_identity = || {
        path.metadata()
            .map(|metadata| (metadata.uid(), metadata.gid(), metadata.mode()))
            .unwrap()
    };
    let expected = get_identity();

    assert_success(&harness.run_headroom(SET_IN_PLACE));
    assert_eq!(harness.read_file(SCHEDULER_FILE), build_edited_scheduler());
    assert_eq!(get_identity(), expected);

    assert_success(
        &harness
            .build_command(&SET_IN_PLACE.replace("80", "70"))
            .output()
            .unwrap(),
    );
    assert_eq!(harness.read_file(SCHEDULER_FILE), SCHEDULER);
    assert_eq!(get_identity(), expected);
}

#[test]
fn in_place_preserves_extended_attributes() {
    let harness = FileHarness::new();
    let path = harness.resolve_path(SCHEDULER_FILE);
    match xattr::set(&path, "user.ticket", b"OPS-1") {
        Err(error) if error.kind() == std::io::ErrorKind::Unsupported => {
            return eprintln!("skipped: the temporary directory has no extended attributes");
        }
        result => result.unwrap(),
    }
    assert_success(&harness.run_headroom(SET_IN_PLACE));
    assert_eq!(harness.read_file(SCHEDULER_FILE), build_edited_scheduler());
    assert_eq!(xattr::get(&path, "user.ticket").unwrap().unwrap(), b"OPS-1");
}

/// macOS rejects names that are not UTF-8.
#[cfg(target_os = "linux")]
#[test]
fn in_place_writes_to_a_latin_1_path() {
    let harness = FileHarness::new();
    let directory = Path::new(OsStr::from_bytes(b"gr\xF6\xDFe"));
    let file = directory.join(SCHEDULER_FILE);
    harness.create_directory(directory);
    for argument in [directory, &file] {
        harness.write_file(&file, SCHEDULER);
        assert_success(
            &harness
                .build_command("edit --set root.a.capacity=80 --in-place")
                .arg(argument)
                .output()
                .unwrap(),
        );
        assert_eq!(harness.read_file(&file), build_edited_scheduler());
    }
}

#[test]
fn plan_output_never_overwrites_a_file() {
    for name in ["summary.md", "figures.csv", "change.patch"] {
        let harness = FileHarness::new();
        harness.write_file(
            "new.xml",
            &SCHEDULER.replace("70", "60").replace("30", "40"),
        );
        harness.create_directory("out");
        harness.write_file(format!("out/{name}"), "My notes");
        let output =
            harness.run_headroom("plan new.xml --from capacity-scheduler.xml --output out");
        assert_error(
            &output,
            &format!("the directory contains {name}, which was not written for this plan"),
        );
        assert_eq!(harness.list_file_names("out"), [name]);
        assert_eq!(harness.read_file(format!("out/{name}")), "My notes");
    }
}

#[test]
fn plan_output_does_not_write_through_a_dangling_link() {
    let harness = FileHarness::new();
    harness.write_file(
        "new.xml",
        &SCHEDULER.replace("70", "60").replace("30", "40"),
    );
    harness.create_directory("out");
    symlink("../elsewhere", harness.resolve_path("out/summary.md")).unwrap();
    assert_error(
        &harness.run_headroom("plan new.xml --from capacity-scheduler.xml --output out"),
        "the directory contains summary.md",
    );
    assert_eq!(
        harness.list_file_names(""),
        [SCHEDULER_FILE, "new.xml", "out"]
    );
}

const PRINTING_COMMANDS: [&str; 8] = [
    "completions bash",
    "--help",
    "show .",
    "check .",
    "edit . --unset root.a.state",
    "export . --to emr",
    "plan . --from .",
    "simulate . --format json",
];

fn build_output_test_harness() -> FileHarness {
    let harness = FileHarness::new();
    harness.write_file("cluster.json", CLUSTER);
    harness.write_file(
        "jobs.json",
        r#"{"jobs": [{"user": "etl", "queue": "a", "spark": {}}]}"#,
    );
    harness
}

#[test]
fn closed_standard_output_does_not_change_the_exit_status() {
    let harness = build_output_test_harness();
    for arguments in PRINTING_COMMANDS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_success(
            &harness
                .build_command(arguments)
                .stdout(writer)
                .output()
                .unwrap(),
        );
    }
}

#[cfg(target_os = "linux")]
fn open_full_device() -> Stdio {
    File::options()
        .write(true)
        .open("/dev/full")
        .unwrap()
        .into()
}

#[cfg(target_os = "linux")]
#[test]
fn full_standard_output_is_an_error() {
    let harness = build_output_test_harness();
    for arguments in PRINTING_COMMANDS {
        let output = harness
            .build_command(arguments)
            .stdout(open_full_device())
            .output()
            .unwrap();
        assert_error(&output, "cannot write the output");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn full_standard_error_changes_neither_output_nor_exit_status() {
    let harness = build_output_test_harness();
    harness.write_file("invalid.xml", &build_edited_scheduler());
    for arguments in
        PRINTING_COMMANDS
            .into_iter()
            .chain(["show invalid.xml", "show missing.xml", "--unknown"])
    {
        let expected = harness.build_command(arguments).output().unwrap();
        let actual = harness
            .build_command(arguments)
            .stderr(open_full_device())
            .output()
            .unwrap();
        assert_eq!(actual.status, expected.status, "{arguments}");
        assert_eq!(actual.stdout, expected.stdout, "{arguments}");
    }
}

#[test]
fn export_rejects_property_name_unsupported_by_format() {
    let harness = FileHarness::new();
    harness.write_file(
        SCHEDULER_FILE,
        &SCHEDULER
            .replace("a,b", "a=c,b")
            .replace("root.a.", "root.a=c."),
    );
    for format in ["properties", "dataproc"] {
        let output = harness.run_headroom(&format!("export . --to {format}"));
        assert_error(&output, "root.a=c.capacity\" contains =");
        assert_eq!(output.stdout, b"");
    }
    assert_success(&harness.run_headroom("export . --to emr"));
}
