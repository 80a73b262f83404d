//! The operations of `edit`, and the files that it prints or replaces.

use std::fs;

use crate::support::*;

#[test]
fn edit_applies_operations_in_order() {
    let directory = TestDirectory::new();
    directory.assert_output("edit .", 0, SCHEDULER);
    directory.assert_output(
        "edit . --unset root.a.capacity --set root.a.capacity=80",
        0,
        &SCHEDULER.replace("70", "80"),
    );
    assert!(
        !directory
            .capture_stdout("edit . --set root.a.capacity=80 --unset root.a.capacity")
            .contains("root.a.capacity")
    );
    directory.assert_output("edit . --set root.a.capacity", 2, "");
}

#[cfg(unix)]
#[test]
fn in_place_preserves_symlinks_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = TestDirectory::new();
    let file = directory.path().join("capacity-scheduler.xml");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, directory.path().join("link.xml")).unwrap();
    directory.assert_output("edit link.xml --set root.a.capacity=80 --in-place", 0, "");
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        SCHEDULER.replace("70", "80")
    );
    assert_eq!(
        fs::metadata(&file).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn edit_fails_if_modified_file_cannot_be_written() {
    let directory = TestDirectory::new();
    assert_eq!(
        directory.capture_exit_status("edit . --set yarn.scheduler.maximum-allocation-mb=1"),
        2
    );
    assert_eq!(
        directory
            .capture_exit_status("edit . --set yarn.scheduler.maximum-allocation-mb=1 --in-place"),
        2
    );
}

#[test]
fn edit_renames_converts_moves_and_removes_queues() {
    let directory = TestDirectory::new();
    let CommandOutput {
        status,
        stdout: renamed,
        ..
    } = directory.run_headroom("edit . --rename a=etl");
    assert_eq!(status, 0);
    assert_eq!(
        renamed,
        SCHEDULER
            .replace("a,b", "etl,b")
            .replace("root.a.", "root.etl.")
    );
    let CommandOutput {
        status,
        stdout: converted,
        ..
    } = directory.run_headroom("edit . --convert root=weight");
    assert_eq!(status, 0);
    assert_eq!(converted, SCHEDULER.replace("70", "7w").replace("30", "3w"));
    assert_contains(
        &directory.capture_stdout("edit . --move b=a"),
        "root.a.b.capacity",
    );
    assert_contains(
        &directory.capture_stdout("edit . --remove b"),
        "root.a.capacity</name><value>100<",
    );
    directory.assert_output("edit . --convert root=weight --hadoop 3.3", 2, "");
}

#[test]
fn edit_applies_safe_fixes() {
    let directory = TestDirectory::new().with_file(
        "draft.xml",
        SCHEDULER
            .replace("70", "70%")
            .replace("b.capacity", "b.capcity"),
    );
    directory.assert_output("edit draft.xml --fix", 0, SCHEDULER);
}

#[test]
fn exported_file_reopens_and_preserves_format_on_edit() {
    let directory = TestDirectory::new();
    let exported = directory.capture_stdout("export . --to emr");
    let directory = directory.with_file("emr.json", &exported);
    directory.assert_output(
        "show emr.json cluster.json",
        0,
        &directory.capture_stdout("show ."),
    );
    directory.assert_output(
        "edit emr.json --set root.a.capacity=71",
        0,
        &exported.replace("70", "71"),
    );
}

#[test]
fn fair_scheduler_file_is_never_overwritten() {
    let directory = TestDirectory::new().with_file(
        "fair.xml",
        r#"<allocations><queue name="a"/></allocations>"#,
    );
    assert_eq!(
        directory.capture_exit_status("edit fair.xml --set root.a.capacity=2w --in-place"),
        2
    );
    assert_eq!(directory.read_file("capacity-scheduler.xml"), SCHEDULER);
}

#[test]
fn non_utf8_encoding_is_preserved_until_edit() {
    let format_xml =
        |encoding| SCHEDULER.replace("?>", &format!(" encoding=\"{encoding}\"?><!-- Größe -->"));
    let latin1_bytes = format_xml("ISO-8859-1")
        .chars()
        .map(|character| character as u8)
        .collect();
    for bytes in [latin1_bytes, encode_utf16(&format_xml("UTF-16"))] {
        let directory = TestDirectory::from_scheduler(&bytes);
        assert_eq!(
            directory.build_command("edit .").output().unwrap().stdout,
            bytes
        );
        let edited = directory.run_headroom("edit . --set root.a.capacity=70.0");
        assert_eq!(edited.stdout, format_xml("UTF-8").replace("70", "70.0"));
        assert_contains(&edited.stderr, "is saved as UTF-8");
    }
}

#[test]
fn json_output_contains_decoded_utf16_file() {
    let directory = TestDirectory::from_scheduler(encode_utf16(SCHEDULER));
    assert_eq!(directory.capture_json_output("edit .")["xml"], SCHEDULER);
}
