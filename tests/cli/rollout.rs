//! The steps of `plan` and `export`, also with a partial baseline or a configuration store.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

/// Runs in a directory of `tests/fixtures/rollouts`. A plan goes to `output_directory`.
fn run_headroom_in_fixture(
    case: &str,
    arguments: &str,
    output_directory: Option<&Path>,
) -> CommandOutput {
    let mut command = Command::new(env!("CARGO_BIN_EXE_headroom"));
    command.current_dir(format!(
        "{}/../../tests/fixtures/rollouts/{case}",
        env!("CARGO_MANIFEST_DIR")
    ));
    command.args(arguments.split(' '));
    if let Some(directory) = output_directory {
        command.arg("--output").arg(directory);
    }
    capture_output(&mut command)
}

#[test]
fn plan_rejects_partial_baseline_and_reports_required_file() {
    let directory = TempDir::new().unwrap();
    let arguments = "plan what-the-cluster-runs.xml --from scheduler.json";
    let output = run_headroom_in_fixture("connect-file-store", arguments, Some(directory.path()));
    assert_eq!(output.status, 2);
    assert_eq!(output.stdout.len(), 0);
    assert_contains(
        &output.stderr,
        "Compare with the capacity-scheduler.xml that the ResourceManager runs",
    );
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[test]
fn partial_draft_is_neither_planned_nor_exported() {
    for arguments in [
        "plan scheduler.json --from what-the-cluster-runs.xml",
        "export scheduler.json --to xml",
    ] {
        let output = run_headroom_in_fixture("connect-file-store", arguments, None);
        assert_eq!(output.status, 2, "{arguments}");
        assert_eq!(output.stdout.len(), 0, "{arguments}");
        assert_contains(&output.stderr, "the draft comes from /scheduler");
    }
}

#[test]
fn plan_for_a_configuration_store_has_requests_and_no_refresh_command() {
    let directory = TempDir::new().unwrap();
    let output = run_headroom_in_fixture(
        "plan-with-config-store",
        "plan draft.xml --from old",
        Some(directory.path()),
    );
    assert_eq!(output.status, 0);
    assert_contains(&output.stdout, "--data-binary @sched-conf-1.xml");
    assert!(
        !output.stdout.contains("scp") && !output.stdout.contains("refreshQueues"),
        "{}",
        output.stdout
    );
    for (name, capacity) in [("sched-conf-1.xml", 60), ("rollback-sched-conf-1.xml", 70)] {
        let request = std::fs::read_to_string(directory.path().join(name)).unwrap();
        assert_contains(
            &request,
            &format!("<key>capacity</key><value>{capacity}</value>"),
        );
    }
}

#[test]
fn export_warns_that_a_configuration_store_ignores_the_file() {
    let output = run_headroom_in_fixture(
        "plan-with-config-store",
        "export draft.xml --from old --to xml",
        None,
    );
    assert_contains(
        &output.stderr,
        "warning: The ResourceManager has a configuration store",
    );
}

#[test]
fn plan_writes_steps_and_rejects_conflicting_output_directory() {
    let directory = TestDirectory::new().with_file(
        "new.xml",
        SCHEDULER.replace("a,b", "a").replace("70", "100"),
    );
    let CommandOutput {
        status,
        stdout: output,
        ..
    } = directory.run_headroom("plan . new.xml --from . --output out --format json");
    let document: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(status, 0);
    assert_eq!(document["restart"], false);
    assert_eq!(document["steps"][1]["kind"], "drain");
    assert_eq!(
        directory.capture_exit_status("check . out/refresh-2.xml --from out/refresh-1.xml"),
        0
    );
    assert_eq!(
        directory.capture_exit_status("plan . --from . --output out"),
        2
    );
    assert_eq!(
        directory.capture_exit_status("plan . new.xml --from . --output out"),
        0
    );
    let directory = directory.with_file(
        "other.xml",
        SCHEDULER.replace("a,b", "b").replace("30", "100"),
    );
    assert_eq!(
        directory.capture_exit_status("plan . other.xml --from . --output out"),
        2
    );
    assert_starts_with(
        &directory.capture_stdout("plan new.xml --from ."),
        "root.a gains 30 GB",
    );
    assert_contains(
        &directory.capture_stdout("export . new.xml --to sched-conf --from ."),
        "<key>state</key><value>STOPPED</value>",
    );
}
