//! The output of each command in each format.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::assert_snapshot;
use super::fixture::{CliFixture, DOMINANT_CALCULATOR, GPU_CAPACITY};
use super::structure::{collect_json_structure, join_lines};

const FAIR_ALLOCATIONS: &str = "<allocations>
  <queue name='a'><weight>1</weight><minResources>12288 mb, 2 vcores</minResources>\
    <schedulingPolicy>fifo</schedulingPolicy></queue>
  <queue name='b'><weight>3</weight><minResources>12288 mb, 2 vcores</minResources>\
    <maxAMShare>-1</maxAMShare></queue>
  <queue name='c'><schedulingPolicy>drf</schedulingPolicy>\
    <fairSharePreemptionTimeout>5</fairSharePreemptionTimeout></queue>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queue name='d'><schedulingPolicy>fair</schedulingPolicy></queue>
  <unknownElement/>
</allocations>";

/// Snapshots the output of each case, and the structure of all cases together.
pub fn check_command_snapshots(
    command: &str,
    formats: &[&str],
    cases: impl IntoIterator<Item = (&'static str, CliFixture)>,
) {
    let mut structure = BTreeSet::new();
    let mut transcripts = Vec::new();
    for (case, fixture) in cases {
        let mut transcript = String::new();
        for &format in formats {
            let (output, directory) = fixture.run_command(command, format);
            let status = output.status.code().unwrap();
            structure.insert(format!("exit status of {case} as {format}: {status}"));
            let mut stdout = redact_ambari_tag(&String::from_utf8(output.stdout).unwrap());
            if format == "json" {
                let value: Value = serde_json::from_str(&stdout).unwrap();
                collect_json_structure(command, &value, &mut structure);
                stdout = format!("{value:#}\n");
            } else if format == "csv"
                && let Some(header) = stdout.lines().next()
            {
                structure.insert(format!("CSV header of {case}: {header}"));
            }
            let stderr = String::from_utf8(output.stderr).unwrap();
            transcript +=
                &format!("=== {format}: exit status {status}\n{stdout}--- stderr\n{stderr}\n");
            if format == "table" {
                for (name, content) in read_files(&directory.path().join("output")) {
                    structure.insert(format!("file of {case}: {name}"));
                    transcript += &format!("=== file {name}\n{content}\n");
                }
            }
        }
        transcripts.push((case, transcript));
    }
    // The structure comes first, so that a reworded message cannot hide an interface change.
    assert_snapshot("structure", command, &join_lines(structure));
    for (case, transcript) in transcripts {
        assert_snapshot("output", &format!("{command}-{case}"), &transcript);
    }
}

/// The tag of an Ambari export is `version` and the current time in milliseconds.
fn redact_ambari_tag(text: &str) -> String {
    let mut parts = text.split("\"version");
    let mut redacted = parts.next().unwrap().to_owned();
    for part in parts {
        redacted += "\"version";
        redacted += part.trim_start_matches(|character: char| character.is_ascii_digit());
    }
    redacted
}

/// The name and content of each file, sorted. Empty if `directory` does not exist.
fn read_files(directory: &Path) -> BTreeSet<(String, String)> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(directory).into_iter().flatten() {
        let entry = entry.unwrap();
        files.insert((
            entry.file_name().into_string().unwrap(),
            fs::read_to_string(entry.path()).unwrap(),
        ));
    }
    files
}

/// The cases that apply to every command.
pub fn create_error_cases() -> [(&'static str, CliFixture); 3] {
    [
        (
            "unreadable",
            CliFixture::new("").with_file(
                "capacity-scheduler.xml",
                "<configuration>\n<a></configuration>",
            ),
        ),
        ("invalid", CliFixture::new("root.a.capacity = 70%")),
        (
            "undetermined",
            CliFixture::new("root.a.capacity = ${env.SHARE}"),
        ),
    ]
}

fn create_fair_fixture() -> CliFixture {
    CliFixture::default()
        .with_file("fair-scheduler.xml", FAIR_ALLOCATIONS)
        .with_nodes(&[(2, "", 8192)])
}

#[test]
fn show_output_is_unchanged() {
    let vectors = "legacy-queue-mode.enabled = false; root.queues = a,default,b,c; \
            root.a.capacity = [memory=20480,vcores=4];
        root.default.capacity = 30; root.default.maximum-capacity = [memory=99999,vcores=99];
        root.b.capacity = [memory=8192,vcores=4]; root.b.maximum-capacity = [memory=1024,vcores=1];
        root.c.capacity = [memory=1024,vcores=50%]; root.c.queues = x; root.c.x.capacity = 10";
    let response = json!({"scheduler": {"schedulerInfo": {
        "type": "capacityScheduler", "queueName": "root",
        "capacities": {"queueCapacitiesByPartition": [{"partitionName": "",
            "effectiveMinResource": {"memory": 8192, "vCores": 8}}]},
        "queues": {"queue": [{"queueName": "users", "capacity": 100.0,
            "autoCreateChildQueueEnabled": true,
            "queues": {"queue": [{"queueName": "etl", "capacity": 40.0,
                "isAutoCreatedLeafQueue": true}]}}]},
    }}});
    let cases = [
        (
            "labels",
            CliFixture::new(&format!("{GPU_CAPACITY}; root.default.state = STOPPED"))
                .with_gpu_partition(),
        ),
        (
            "vectors",
            CliFixture::new(&format!("{DOMINANT_CALCULATOR}; {vectors}")),
        ),
        (
            "overutilized",
            CliFixture::new("legacy-queue-mode.enabled = false; root.a.capacity = 90"),
        ),
        ("no-nodes", CliFixture::new("").with_nodes(&[])),
        (
            "response",
            CliFixture::default()
                .with_file("scheduler.json", response)
                .with_arguments(&["new/scheduler.json"]),
        ),
        ("fair", create_fair_fixture()),
    ];
    check_command_snapshots(
        "show",
        &["table", "json", "csv"],
        cases.into_iter().chain(create_error_cases()),
    );
}

#[test]
fn check_output_is_unchanged() {
    let unknowns = "root.a.priority = ${env.PRIORITY:-1}; root.default.priority = ${priority};
        root.a.ordering-policy = com.example.Policy; mapping-rule-format = json; \
        mapping-rule-json-file = /etc/rules.json";
    let cases = [
        ("valid", CliFixture::new("")),
        (
            "denied-warning",
            CliFixture::new("root.a.colour = red").with_arguments(&["--deny", "warnings"]),
        ),
        ("assumptions", CliFixture::new(unknowns)),
        (
            "refresh",
            CliFixture::new("root.a.priority = 1").with_baseline(CliFixture::new("")),
        ),
        (
            "rejected-refresh",
            CliFixture::new("root.a.queues = x; root.a.x.capacity = 100")
                .with_baseline(CliFixture::new("")),
        ),
        (
            "invalid-baseline",
            CliFixture::new("").with_baseline(CliFixture::new("root.a.capacity = 80")),
        ),
        ("fair", create_fair_fixture()),
    ];
    check_command_snapshots(
        "check",
        &["table", "json", "github"],
        cases.into_iter().chain(create_error_cases()),
    );
}

/// The messages of cluster.json and jobs.json name the position and the expected type.
#[test]
fn errors_in_json_files_are_unchanged() {
    let cases = [
        ("cluster.json", "{}"),
        ("cluster.json", r#"{"nodes": [1]}"#),
        ("cluster.json", r#"{"nodes": [], "labels": ["gpu"]}"#),
        (
            "cluster.json",
            r#"{"nodes": [], "labels": [{"name": "gpu", "shared": true}]}"#,
        ),
        ("cluster.json", r#"{"nodes": [{"size": 1}]}"#),
        ("cluster.json", r#"{"nodes": [{"count": -1}]}"#),
        ("jobs.json", r#"{"job": []}"#),
        ("jobs.json", r#"{"jobs": [1]}"#),
        (
            "jobs.json",
            r#"{"jobs": [{"user": "etl"}, {"user": "bi"}]}"#,
        ),
        ("jobs.json", r#"{"jobs": [{"owner": "etl"}]}"#),
        (
            "jobs.json",
            r#"{"jobs": [{"user": "etl", "spark": {}, "tez": {}}]}"#,
        ),
        ("jobs.json", r#"{"jobs": [{"am": 1}]}"#),
        ("jobs.json", r#"{"jobs": [{"am": {"memory": 1}}]}"#),
        (
            "jobs.json",
            r#"{"jobs": [{"am": {"units": {"disk": "GB"}}}]}"#,
        ),
        ("jobs.json", r#"{"jobs": [{"containers": 1}]}"#),
        ("jobs.json", r#"{"jobs": [{"files": [1]}]}"#),
        ("jobs.json", r#"{"jobs": [{"files": [{"name": "a"}]}]}"#),
        (
            "jobs.json",
            r#"{"jobs": [{"files": [{"visibility": "all"}]}]}"#,
        ),
        ("jobs.json", r#"{"tests": [1]}"#),
        ("jobs.json", r#"{"tests": [{}]}"#),
        ("jobs.json", r#"{"tests": [{"user": 1, "queue": "a"}]}"#),
        (
            "jobs.json",
            r#"{"tests": [{"user": "etl", "expect": "a", "queue": "a"}]}"#,
        ),
    ];
    let mut transcript = String::new();
    for (name, content) in cases {
        let (output, _) = CliFixture::new("")
            .with_file(name, content)
            .run_command("check", "table");
        assert_eq!(output.status.code(), Some(2), "{content}");
        transcript += &format!("{content}\n{}\n", String::from_utf8(output.stderr).unwrap());
    }
    assert_snapshot("output", "json-file-errors", &transcript);
}

#[test]
fn edit_output_is_unchanged() {
    let create_edit_fixture =
        |arguments: &str| CliFixture::new("").with_arguments(&Vec::from_iter(arguments.split(' ')));
    let jobs = json!({"jobs": [{"user": "etl", "queue": "a", "spark": {}}],
        "tests": [{"user": "etl", "queue": "a"}]});
    let cases = [
        (
            "add",
            create_edit_fixture("--add root.b=10 --take-from root.a --maximum 50 --submit-acl etl"),
        ),
        (
            "rename",
            create_edit_fixture("--rename root.a=b").with_file("jobs.json", jobs),
        ),
        ("remove", create_edit_fixture("--remove root.a --in-place")),
        ("move", create_edit_fixture("--move root.a=root.default")),
        ("convert", create_edit_fixture("--convert root=weight")),
        (
            "set",
            create_edit_fixture(
                "--set root.a.maximum-allocation-mb=4096 --set queue-mappings=u:etl:a --unset \
                    root.a.state",
            ),
        ),
        (
            "fix",
            CliFixture::new("root.a.capacity = 70%").with_arguments(&["--fix"]),
        ),
        ("unknown-queue", create_edit_fixture("--remove root.b")),
    ];
    check_command_snapshots(
        "edit",
        &["table", "json"],
        cases.into_iter().chain(create_error_cases()),
    );
}

#[test]
fn plan_output_is_unchanged() {
    let jobs = json!({"jobs": [{"user": "etl", "queue": "a", "spark": {}}],
        "tests": [{"user": "etl", "queue": "a"}]});
    let store = "yarn.scheduler.configuration.store.class = zk";
    let template =
        "root.a.auto-create-child-queue.enabled = true; root.a.leaf-queue-template.capacity";
    let cases = [
        ("unchanged", CliFixture::new(""), CliFixture::new("")),
        (
            "remove",
            CliFixture::new("root.queues = default; root.default.capacity = 100")
                .with_file("jobs.json", jobs),
            CliFixture::new(""),
        ),
        (
            "restart",
            CliFixture::new("").with_site("yarn.scheduler.maximum-allocation-mb = 4096"),
            CliFixture::new("").with_site(""),
        ),
        (
            "nodes",
            CliFixture::new(GPU_CAPACITY).with_nodes(&[(2, "", 4096), (1, "gpu", 4096)]),
            CliFixture::new(""),
        ),
        (
            "store",
            CliFixture::new(&format!("{template} = 20")).with_site(store),
            CliFixture::new(&format!("{template} = 10")).with_site(store),
        ),
    ];
    let cases = cases.map(|(name, new, old)| {
        (
            name,
            new.with_baseline(old)
                .with_arguments(&["--output", "output"]),
        )
    });
    let error_cases = create_error_cases()
        .map(|(name, fixture)| (name, fixture.with_baseline(CliFixture::new(""))));
    check_command_snapshots(
        "plan",
        &["table", "json"],
        cases.into_iter().chain(error_cases),
    );
}

#[test]
fn export_output_is_unchanged() {
    let fixture = CliFixture::new("root.a.priority = 1").with_baseline(CliFixture::new(""));
    let formats = [
        "xml",
        "properties",
        "ambari",
        "emr",
        "dataproc",
        "cloudera",
        "sched-conf",
    ];
    let cases = formats.map(|format| (format, fixture.clone().with_arguments(&["--to", format])));
    let other_cases = create_error_cases()
        .into_iter()
        .chain([("fair", create_fair_fixture())]);
    let other_cases =
        other_cases.map(|(name, fixture)| (name, fixture.with_arguments(&["--to", "xml"])));
    check_command_snapshots(
        "export",
        &["table", "json"],
        cases.into_iter().chain(other_cases),
    );
}
