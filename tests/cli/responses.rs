//! The REST responses of stock ResourceManagers, from `tests/fixtures/responses.jsonl.gz`.

#[path = "recorded/differences.rs"]
mod differences;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;
use differences::list_differences;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RecordedResponses {
    case: String,
    #[serde(rename = "release")]
    version: String,
    has_jobs: bool,
    responses: BTreeMap<String, String>,
    queues: Value,
}

static RECORDINGS: LazyLock<Vec<RecordedResponses>> = LazyLock::new(|| {
    let file = fs::File::open(format!("{FIXTURES}/responses.jsonl.gz")).unwrap();
    BufReader::new(GzDecoder::new(file))
        .lines()
        .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
        .collect()
});

fn write_responses(recording: &RecordedResponses) -> TestDirectory {
    let mut directory = TestDirectory::new_empty();
    for (name, text) in &recording.responses {
        directory = directory.with_file(name, text);
    }
    directory
}

fn find_recording(case: &str, version: &str) -> &'static RecordedResponses {
    RECORDINGS
        .iter()
        .find(|recording| recording.case == case && recording.version == version)
        .unwrap()
}

fn run_show_json(directory: &TestDirectory, paths: &str) -> Value {
    let output = directory.run_headroom(&format!("show {paths} --format json"));
    assert_eq!(output.status, 0, "{paths}: {output:?}");
    output.parse_json()
}

fn capture_show_stderr(directory: &TestDirectory, paths: &str) -> String {
    directory.run_headroom(&format!("show {paths}")).stderr
}

/// The scheduler properties of `xml`, without their prefix.
fn parse_properties(xml: &str) -> BTreeMap<&str, &str> {
    let mut properties = BTreeMap::new();
    for property in xml.split("<name>yarn.scheduler.capacity.").skip(1) {
        let (name, rest) = property.split_once("</name>").unwrap();
        let (_, rest) = rest.split_once("<value>").unwrap();
        let (value, _) = rest.split_once("</value>").unwrap();
        properties.insert(name, value);
    }
    properties
}

/// Hadoop's values. Its AM limit is that of an idle cluster only if no application runs.
fn list_expected_resources(recording: &RecordedResponses) -> Value {
    let mut queues = recording.queues.clone();
    for queue in queues.as_object_mut().unwrap().values_mut() {
        for resources in queue["partitions"].as_object_mut().unwrap().values_mut() {
            resources
                .as_object_mut()
                .unwrap()
                .retain(|name, _| name != "amLimit" || !recording.has_jobs);
        }
    }
    queues
}

#[test]
fn combined_responses_reproduce_resource_manager_values() {
    assert!(RECORDINGS.len() >= 30);
    for recording in RECORDINGS.iter() {
        let directory = write_responses(recording);
        // Both orders, since /conf and /nodes must replace what /scheduler shows of them.
        for paths in [
            "conf.json nodes.json get-node-labels.json scheduler.json",
            "scheduler.xml conf.xml nodes.xml get-node-labels.xml",
        ] {
            let mismatches = list_differences(
                &list_expected_resources(recording),
                &run_show_json(&directory, paths)["queues"],
                "",
            );
            assert!(
                mismatches.is_empty(),
                "{} {} {paths}: {mismatches:#?}",
                recording.version,
                recording.case
            );
        }
    }
}

#[test]
fn scheduler_response_yields_version_and_effective_resources() {
    for recording in RECORDINGS.iter() {
        let directory = write_responses(recording);
        let mut expected = recording.queues.clone();
        for queue in expected.as_object_mut().unwrap().values_mut() {
            // The response lacks the largest node, which caps this, and labels without resources.
            queue.as_object_mut().unwrap().remove("maximumAllocation");
            let partitions = queue["partitions"].as_object_mut().unwrap();
            partitions.retain(|_, resources| resources["effectiveMax"]["memory-mb"] != 0);
            for resources in partitions.values_mut() {
                resources
                    .as_object_mut()
                    .unwrap()
                    .retain(|name, _| name.starts_with("effective"));
            }
        }
        for name in ["scheduler.json", "scheduler.xml"] {
            let mismatches =
                list_differences(&expected, &run_show_json(&directory, name)["queues"], "");
            assert!(
                mismatches.is_empty(),
                "{} {} {name}: {mismatches:#?}",
                recording.version,
                recording.case
            );
        }
        let notes = capture_show_stderr(&directory, "scheduler.json");
        assert_contains(&notes, &format!("format of Hadoop {}", recording.version));
        assert!(
            !notes.contains("do not reproduce") && !notes.contains("would reject"),
            "{notes}"
        );
        assert_eq!(
            notes.contains("lacks max-parallel-apps"),
            recording.version == "3.3",
            "{notes}"
        );
    }
}

#[test]
fn inferred_limits_acls_and_templates_match_cluster() {
    let actual = fs::read_to_string(format!(
        "{FIXTURES}/responses/cases/settings/capacity-scheduler.xml"
    ))
    .unwrap();
    let mut expected = parse_properties(&actual);
    expected.remove("queue-mappings");
    expected.extend([
        ("root.managed.queues", "ana"),
        ("root.managed.ana.capacity", "40"),
    ]);
    for version in ["3.4", "3.5"] {
        let directory = write_responses(find_recording("settings", version));
        for name in ["scheduler.json", "scheduler.xml"] {
            assert_eq!(
                parse_properties(&directory.capture_stdout(&format!("edit {name}"))),
                expected,
                "{version} {name}"
            );
        }
    }
}

#[test]
fn auto_created_queue_is_marked_and_does_not_block_a_refresh() {
    // Hadoop 3.3 does not expand `%user` in a mapping of one named user.
    for (version, name) in [("3.3", "%user"), ("3.4", "ana"), ("3.5", "ana")] {
        let draft = fs::read(format!(
            "{FIXTURES}/responses/cases/settings/capacity-scheduler.xml"
        ))
        .unwrap();
        let directory =
            write_responses(find_recording("settings", version)).with_file("draft.xml", draft);
        let queues = &run_show_json(&directory, "scheduler.json")["queues"];
        assert_eq!(queues[format!("root.managed.{name}")]["autoCreated"], true);
        assert_eq!(queues["root.a"].get("autoCreated"), None);
        assert_contains(
            &directory.capture_stdout("show scheduler.xml"),
            &format!("\n    {name} (auto-created) "),
        );
        let CommandOutput {
            status,
            stdout: report,
            ..
        } = directory.run_headroom("check draft.xml --from scheduler.json");
        assert_eq!(status, 0, "{report}");
    }
}

#[test]
fn notes_list_only_data_missing_from_input_files() {
    let directory = write_responses(find_recording("settings", "3.5"));
    let notes = capture_show_stderr(&directory, "scheduler.json");
    assert!(
        notes.contains("whether ACLs are enforced") && notes.contains("each partition as one node"),
        "{notes}"
    );
    assert_starts_with(
        &directory.capture_stdout("show scheduler.json"),
        "Default partition: nodes unknown, 131,072 MB",
    );
    let notes = capture_show_stderr(&directory, "scheduler.json conf.json nodes.json");
    assert!(
        !notes.contains("whether ACLs are enforced") && !notes.contains("as one node"),
        "{notes}"
    );
}

#[test]
fn irreproducible_effective_resource_is_reported() {
    let recording = find_recording("non-legacy", "3.4");
    let altered = recording.responses["scheduler.json"].replace("19660", "19000");
    let notes = capture_show_stderr(
        &TestDirectory::new().with_file("scheduler.json", altered),
        "scheduler.json",
    );
    assert_contains(
        &notes,
        "a guarantee of 19,000 MB for root.b, and they give 19,660 MB",
    );
}

#[test]
fn running_cluster_starts_even_if_the_inferred_settings_do_not() {
    let queues =
        json!([{ "queueName": "a", "capacity": 50.0 }, { "queueName": "b", "capacity": 30.0 }]);
    let response = json!({ "scheduler": { "schedulerInfo": { "queueName": "root",
        "queues": { "queue": queues } } } });
    let directory = TestDirectory::new().with_file("scheduler.json", response.to_string());
    assert_eq!(run_show_json(&directory, "scheduler.json")["starts"], true);
    let notes = capture_show_stderr(&directory, "scheduler.json");
    assert_contains(
        &notes,
        "would reject the inferred settings at startup: The children of root add up to 80%",
    );
    let directory = directory.with_file(
        "overlay.properties",
        "yarn.scheduler.capacity.root.b.capacity=40",
    );
    assert_eq!(
        directory.capture_exit_status("check scheduler.json overlay.properties"),
        1
    );
}

#[test]
fn plan_root_maximum_and_zero_am_percent_are_inferred() {
    let partitions = |list: Value| json!({ "queueCapacitiesByPartition": list });
    let reservation = json!({ "queueName": "plan-default", "configuredMaxAMResourceLimit": 1.0,
        "capacities": partitions(json!([{ "partitionName": "", "capacity": 100.0,
            "maxAMLimitPercentage": 0.0 }])) });
    let plan =
        json!({ "queueName": "plan", "capacity": 50.0, "queues": { "queue": [reservation] } });
    let leaf = json!({ "queueName": "a", "configuredMaxAMResourceLimit": 0.1,
        "nodeLabels": ["*"], "capacities": partitions(json!([
        { "partitionName": "", "capacity": 50.0, "maxAMLimitPercentage": 10.0 },
        { "partitionName": "gpu", "capacity": 100.0, "maxAMLimitPercentage": 0.0 }])) });
    let root = json!({ "queueName": "root", "absoluteMaxCapacity": 80.0,
        "queues": { "queue": [leaf, plan] } });
    let directory = TestDirectory::new().with_file(
        "scheduler.json",
        json!({ "scheduler": { "schedulerInfo": root } }).to_string(),
    );
    let xml = directory.capture_stdout("edit scheduler.json");
    let properties = parse_properties(&xml);
    assert_eq!(properties["root.plan.reservable"], "true");
    assert_eq!(properties["root.maximum-capacity"], "80");
    assert_eq!(
        properties["root.a.accessible-node-labels.gpu.maximum-am-resource-percent"],
        "0"
    );
}

#[test]
fn file_store_response_yields_limits_with_declared_gpus() {
    let case = format!("{FIXTURES}/rollouts/connect-file-store");
    let mut directory = TestDirectory::new();
    for name in ["scheduler.json", "nodes.json", "resource-types.xml"] {
        directory = directory.with_file(name, fs::read(format!("{case}/{name}")).unwrap());
    }
    for paths in [
        "scheduler.json",
        "scheduler.json nodes.json",
        "resource-types.xml scheduler.json nodes.json",
    ] {
        let queue = &run_show_json(&directory, paths)["queues"]["root.a"];
        assert_eq!(queue["partitions"][""]["amLimit"]["memory-mb"], 65_536);
        assert_eq!(queue["maxApplications"], 350);
        assert_eq!(queue["maximumAllocation"]["memory-mb"], 4096);
    }
}

#[test]
fn calculator_is_inferred_from_the_am_limit_on_a_label() {
    let directory = write_responses(find_recording("small-default-partition", "3.5"));
    let queues = &run_show_json(&directory, "scheduler.json")["queues"];
    assert_eq!(
        queues["root.batch"]["partitions"]["gpu"]["amLimit"]["vcores"],
        7
    );
}

#[test]
fn weighted_auto_created_queue_under_absolute_parent_is_valid() {
    let directory = write_responses(find_recording("weighted-child-of-absolute", "3.5"));
    assert!(!capture_show_stderr(&directory, "scheduler.json").contains("would reject"));
}

#[test]
fn non_finite_numbers_are_parsed() {
    let response = &find_recording("label-without-nodes", "3.3").responses["scheduler.json"];
    assert_contains(response, "\"capacity\":INF");
    for token in ["INF", "-INF", "NaN", "Infinity", "\"INF\""] {
        let directory = TestDirectory::new().with_file(
            "scheduler.json",
            response.replace(":INF", &format!(":{token}")),
        );
        let queue = &run_show_json(&directory, "scheduler.json")["queues"]["root.a"];
        assert_eq!(
            queue["partitions"]["gpu"]["effectiveMin"]["memory-mb"], 10_240,
            "{token}"
        );
    }
}

#[test]
fn empty_vector_in_xml_is_parsed() {
    let recording = find_recording("empty-vector", "3.4");
    assert_contains(&recording.responses["scheduler.xml"], ">[]<");
    let CommandOutput {
        status,
        stdout: report,
        ..
    } = write_responses(recording).run_headroom("check scheduler.xml --hadoop 3.4");
    assert_eq!(status, 0, "{report}");
}

#[test]
fn non_legacy_response_has_its_configured_percentages() {
    let xml = write_responses(find_recording("non-legacy", "3.4"))
        .capture_stdout("edit scheduler.json --hadoop 3.4");
    let properties = parse_properties(&xml);
    assert_eq!(properties["legacy-queue-mode.enabled"], "false");
    assert_eq!(properties["root.b.capacity"], "30");
}

#[test]
fn unwrapped_list_items_and_quoted_numbers_are_parsed() {
    let queue = json!({ "queueName": "007", "capacity": "100.0", "maxApplications": "12",
        "nodeLabels": "*" });
    let scheduler = json!({ "scheduler": { "schedulerInfo": { "queueName": "root",
        "queues": { "queue": queue } } } });
    let node = json!({ "state": "RUNNING", "nodeLabels": "gpu", "usedMemoryMB": "1024",
        "availMemoryMB": 3072, "availableVirtualCores": 4 });
    let directory = TestDirectory::new()
        .with_file("scheduler.json", scheduler.to_string())
        .with_file(
            "nodes.json",
            json!({ "nodes": { "node": node } }).to_string(),
        );
    assert_eq!(
        run_show_json(&directory, "scheduler.json")["queues"]["root.007"]["maxApplications"],
        12
    );
    let table = directory.capture_stdout("show scheduler.json nodes.json");
    assert_contains(&table, "Partition gpu: 1 node, 4,096 MB and 4 vcores");
}

#[test]
fn empty_responses_are_accepted_with_other_files() {
    let expected = TestDirectory::new().run_headroom("show .");
    for text in [
        "{}",
        "<nodeLabelsInfo/>",
        r#"{"nodeLabelsInfo": null}"#,
        r#"{"nodeLabelInfo": []}"#,
    ] {
        let output = TestDirectory::new()
            .with_file("labels", text)
            .run_headroom("show . labels");
        assert_eq!(output.status, expected.status, "{text}");
        assert_eq!(output.stdout, expected.stdout, "{text}");
    }
    for text in [
        "<nodes/>",
        r#"{"nodes": null}"#,
        r#"{"nodes": {}}"#,
        r#"{"nodes": ""}"#,
    ] {
        let CommandOutput {
            status,
            stdout: table,
            ..
        } = TestDirectory::new()
            .with_file("nodes", text)
            .run_headroom("show . nodes");
        assert!(
            status == 0 && table.starts_with("Default partition: no nodes"),
            "{text}: {table}"
        );
    }
}

#[test]
fn cluster_total_depends_on_node_state() {
    let compute_total = |second_node: Value| {
        let running =
            json!({ "state": "RUNNING", "totalResource": { "memory": 65_536, "vCores": 16 } });
        let directory = TestDirectory::new().with_file(
            "nodes.json",
            json!({ "nodes": { "node": [running, second_node] } }).to_string(),
        );
        run_show_json(&directory,
            ". nodes.json")["queues"]["root"]["partitions"][""]["effectiveMin"]["memory-mb"]
            .clone()
    };
    let total = json!({ "memory": 32_768, "vCores": 8 });
    assert_eq!(
        compute_total(json!({ "state": "DECOMMISSIONING", "totalResource": total })),
        98_304
    );
    for (memory, vcores) in [(2048, 1), (0, 0)] {
        let used = json!({ "memory": memory, "vCores": vcores });
        let node =
            json!({ "state": "DECOMMISSIONING", "totalResource": total, "usedResource": used });
        assert_eq!(compute_total(node), 65_536 + memory);
    }
    for state in [
        "NEW",
        "UNHEALTHY",
        "DECOMMISSIONED",
        "LOST",
        "REBOOTED",
        "SHUTDOWN",
    ] {
        assert_eq!(
            compute_total(json!({ "state": state, "totalResource": total })),
            65_536,
            "{state}"
        );
    }
}
