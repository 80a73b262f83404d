//! Vendors' files and versions, and converted Fair Scheduler files, on the command line.

use serde_json::{Value, json};

use crate::support::*;

const AM_LABEL_KEY: &str = "yarn.node-labels.am.default-node-label-expression";
const CORE_CLUSTER: &str = r#"{"labels": [{"name": "CORE", "exclusive": false}], "nodes": [
    {"label": "CORE", "resources": {"memory-mb": 4096, "vcores": 8}},
    {"count": 4, "resources": {"memory-mb": 12288, "vcores": 8}}]}"#;

fn format_jobs(count: usize) -> String {
    let job = json!({"user": "ana", "queue": "default", "am": {"resources": {"memory-mb": 2048,
        "vcores": 1}}});
    json!({"jobs": vec![job; count]}).to_string()
}

fn list_outcomes(document: &Value) -> Vec<&str> {
    document["jobs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|job| job["outcome"].as_str().unwrap())
        .collect()
}

#[test]
fn emr_am_label_applies_only_to_emr() {
    let scheduler = json!({
        "yarn.scheduler.capacity.maximum-am-resource-percent": "0.5",
        "yarn.scheduler.capacity.root.accessible-node-labels.CORE.capacity": "100",
        "yarn.scheduler.capacity.root.default.accessible-node-labels.CORE.capacity": "100",
    });
    let classifications = json!([
        {"Classification": "capacity-scheduler", "Properties": scheduler},
        {"Classification": "yarn-site", "Properties": {"yarn.node-labels.enabled": "true",
            AM_LABEL_KEY: "CORE"}},
    ]);
    let site = format!(
        "<configuration><property><name>{AM_LABEL_KEY}</name><value>CORE</value></property>
        <property><name>yarn.node-labels.enabled</name><value>true</value></property>
        </configuration>"
    );
    let directory = TestDirectory::new()
        .with_file("emr.json", classifications.to_string())
        .with_file("cluster.json", CORE_CLUSTER)
        .with_file("jobs.json", format_jobs(3));
    let on_emr = directory.capture_json_output("simulate emr.json cluster.json jobs.json");
    assert_eq!(list_outcomes(&on_emr), ["running", "waiting", "waiting"]);
    assert_eq!(on_emr["notes"], json!([]));

    let exported = directory.capture_stdout("export emr.json --to xml");
    let directory = directory
        .with_file(SCHEDULER_FILE, exported)
        .with_file("yarn-site.xml", site);
    let on_apache = directory.capture_json_output("simulate .");
    assert_eq!(list_outcomes(&on_apache), ["running"; 3]);
    assert_contains(on_apache["notes"][0].as_str().unwrap(), AM_LABEL_KEY);
    assert_contains(&directory.capture_stdout("check ."), "warning[vendor-key]");
    let by_version = directory.capture_json_output("simulate . --hadoop 3.4.1-amzn-0");
    assert_eq!(
        list_outcomes(&by_version),
        ["running", "waiting", "waiting"]
    );
}

#[test]
fn emr_baseline_is_not_applied_as_overlay() {
    let format_file = |properties: Value| {
        json!([{"Classification": "capacity-scheduler",
        "Properties": properties}])
    };
    let old = format_file(json!({"yarn.scheduler.capacity.root.queues": "default,etl"}));
    let new = format_file(json!({"yarn.scheduler.capacity.root.default.user-limit-factor": "2"}));
    let directory = TestDirectory::new()
        .with_file("old.json", old.to_string())
        .with_file("new.json", new.to_string());
    let expected = json!([
        {"name": "yarn.scheduler.capacity.root.default.user-limit-factor", "before": "1",
            "after": "2"},
        {"name": "yarn.scheduler.capacity.root.queues", "before": "default,etl",
            "after": "default"},
    ]);
    assert_eq!(
        directory.capture_json_output("plan new.json --from old.json")["changes"],
        expected
    );
}

#[test]
fn plan_lists_added_cloudera_parameter() {
    let valve =
        json!({"name": "resourcemanager_capacity_scheduler_configuration", "value": SCHEDULER});
    let parameter = json!({"name": "yarn_scheduler_maximum_allocation_mb", "value": "16384"});
    let directory = TestDirectory::new()
        .with_file("old.json", json!({"items": [valve]}).to_string())
        .with_file("new.json", json!({"items": [valve, parameter]}).to_string());
    let expected = json!([{"name": "yarn.scheduler.maximum-allocation-mb", "before": "65536",
        "after": "16384"}]);
    assert_eq!(
        directory.capture_json_output("plan new.json --from old.json")["changes"],
        expected
    );
}

#[test]
fn cloudera_version_accepts_weights_and_is_noted_as_inexact() {
    let directory = TestDirectory::from_scheduler(SCHEDULER.replace("0</value>", "w</value>"));
    let output = directory.run_headroom("check . --hadoop 3.1.1.7.1.9.0-387");
    assert_eq!(output.status, 0);
    assert_contains(&output.stderr, "is not modeled exactly");
    assert_eq!(
        directory.capture_exit_status("check . --hadoop 3.1.1.3.1.4.0-315"),
        1
    );
}

#[test]
fn fair_file_simulation_prints_conversion_note() {
    let file = r#"<allocations><queue name="batch"/><queuePlacementPolicy>
        <rule name="specified" create="false"/><rule name="reject"/>
        </queuePlacementPolicy></allocations>"#;
    let directory = TestDirectory::new()
        .with_file("fair.xml", file)
        .with_file("jobs.json", format_jobs(1));
    let text = directory.capture_stdout("simulate fair.xml cluster.json jobs.json");
    assert_starts_with(
        &text,
        "These results are about the converted Capacity Scheduler draft",
    );
}

#[test]
fn show_lists_steady_fair_share_deviations() {
    let queue = |name| {
        format!("<queue name='{name}'><minResources>102400 mb, 0 vcores</minResources></queue>")
    };
    let directory = TestDirectory::new().with_file(
        "fair.xml",
        format!("<allocations>{}{}</allocations>", queue("a"), queue("b")),
    );
    let deviation =
        &directory.capture_json_output("show fair.xml cluster.json")["sharesNotKept"][1];
    assert_eq!(deviation["queue"], "root.b");
    assert_eq!(
        [&deviation["steadyFairShare"], &deviation["guarantee"]],
        [102_400, 51_200]
    );
    assert_contains(
        &directory.capture_stdout("show fair.xml cluster.json"),
        "root.a is guaranteed 51,200 memory-mb",
    );
}
