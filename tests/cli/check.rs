//! How `check` reads its input, and its exit status.

use serde_json::Value;

use crate::support::*;

#[test]
fn malformed_file_outputs_single_json_object() {
    let CommandOutput {
        status,
        stdout: output,
        ..
    } = TestDirectory::from_scheduler("<a>\n<b></a>").run_headroom("show . --format json");
    let document: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(status, 2);
    assert_eq!(document["starts"], false);
    assert_eq!(document["problems"][0]["line"], 2);
}

#[test]
fn invalid_utf8_without_declared_encoding_is_rejected() {
    let output =
        TestDirectory::from_scheduler(b"<c>\n<!-- Gr\xF6\xDFe --></c>").run_headroom("check .");
    assert_contains(&output.stderr, "line 2, column 8: this is not UTF-8");
}

#[test]
fn include_resolves_only_against_input_paths() {
    let including_file = "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>
        <xi:include href='queues.xml'/>
        </configuration>";
    let directory =
        TestDirectory::from_scheduler(including_file).with_file("queues.xml", SCHEDULER);
    assert_eq!(directory.capture_exit_status("check ."), 0);
    assert_starts_with(
        &directory.capture_stdout("check capacity-scheduler.xml"),
        "warning[unresolved-include]: queues.xml",
    );
}

#[test]
fn check_validates_refresh_and_denies_warnings() {
    let only_a = SCHEDULER.replace("a,b", "a").replace("70", "100");
    let directory = TestDirectory::new().with_file("draft.xml", only_a);
    assert_eq!(directory.capture_exit_status("check . draft.xml"), 0);
    assert_eq!(
        directory.capture_exit_status("check . draft.xml --deny warnings"),
        1
    );
    let CommandOutput {
        status,
        stdout: report,
        ..
    } = directory.run_headroom("check . draft.xml --from capacity-scheduler.xml");
    assert_eq!(status, 1);
    assert_contains(&report, "error[removes-running-queue]");
    assert_eq!(
        directory.capture_exit_status("check . --from cluster.json"),
        2
    );
}

#[test]
fn fair_baseline_requires_restart_and_invalid_baseline_is_input_error() {
    let fair = |weight: &str| {
        format!("<allocations><queue name='a'><weight>{weight}</weight></queue></allocations>")
    };
    let directory = TestDirectory::new()
        .with_file("fair.xml", fair("1"))
        .with_file("broken.xml", fair("x"));
    let converted = directory.capture_stdout("export fair.xml cluster.json --to xml");
    let directory = directory.with_file("new.xml", converted);
    let expected =
        "refreshQueues cannot apply this change. It needs a restart of the ResourceManager.";
    let CommandOutput {
        status,
        stdout: report,
        ..
    } = directory.run_headroom("check new.xml cluster.json --from fair.xml");
    assert_eq!(status, 1);
    assert_eq!(report.lines().last(), Some(expected));
    assert_eq!(
        directory.capture_exit_status("check new.xml --from broken.xml"),
        2
    );
}

#[test]
fn check_validates_draft_instead_of_directory_file() {
    let directory = TestDirectory::new().with_file("draft.xml", SCHEDULER.replace("70", "80"));
    let expected = "\
error[children-sum]: The children of root add up to 110%, but must add up to 100%.
  --> draft.xml:4
  |
4 |   <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>80</value></property>
  |                                                                        ^^ one of the 2 children of root
  help: normalize the capacities
  help: adjust the largest child

Hadoop 3.4 does not start: 1 error.
";
    directory.assert_output("check . draft.xml --hadoop 3.4", 1, expected);
    let output = directory.run_headroom("check draft.xml .");
    assert_eq!(output.status, 0);
    assert_eq!(output.stdout.lines().last(), Some("Hadoop 3.5 starts."));
}
