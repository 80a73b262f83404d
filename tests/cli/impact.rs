//! `edit` and `plan` print the impact of a change, and `check` fails on a broken placement test.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const PROD_AND_DEV: &str = "root.queues=prod,dev root.prod.capacity=50 root.dev.capacity=50
    root.prod.queues=pay,etl root.prod.pay.capacity=50 root.prod.etl.capacity=50
    root.dev.queues=x,y root.dev.x.capacity=50 root.dev.y.capacity=50";
const JOBS: &str = r#"{
    "jobs": [{"user": "ana", "queue": "pay",
        "am": {"resources": {"memory-mb": 1024, "vcores": 1}}}],
    "tests": [{"user": "bo", "queue": "pay", "expects": "root.prod.pay"}]}"#;

/// Returns a directory with these `key=value` properties, and `node_count` nodes of 10 GB.
fn create_configuration(properties: &str, node_count: usize) -> TestDirectory {
    let mut xml = String::from("<configuration>\n</configuration>\n");
    for property in properties.split_whitespace() {
        let (key, value) = property.split_once('=').unwrap();
        xml = add_property(&xml, key, value);
    }
    let nodes = json!({"count": node_count, "resources": {"memory-mb": 10240, "vcores": 10}});
    let cluster = json!({"nodes": [nodes]});
    TestDirectory::from_scheduler(xml).with_file("cluster.json", cluster.to_string())
}

#[test]
fn edit_in_place_prints_old_and_new_maximum() {
    let directory =
        create_configuration(&format!("{PROD_AND_DEV} root.dev.maximum-capacity=75"), 10);
    let output = directory.run_headroom("edit . --move pay=dev --in-place");
    let expected = "impact: root.dev.pay (was root.prod.pay): \
        maximum 102,400 MB, 100 vcores -> 76,800 MB, 75 vcores";
    assert!(
        output.stderr.lines().any(|line| line.starts_with(expected)),
        "{}",
        output.stderr
    );
    assert_eq!(output.status, 0);
    assert_eq!(output.stdout.as_str(), "");
}

#[test]
fn edit_reports_job_rejected_by_broken_group_mapping() {
    let directory = create_configuration(
        &format!("{PROD_AND_DEV} queue-mappings=u:%user:%primary_group"),
        10,
    );
    let job = json!({"user": "alice", "groups": ["pay"], "am": {"resources": {"memory-mb": 1024,
        "vcores": 1}}});
    fs::write(
        directory.path().join("jobs.json"),
        json!({"jobs": [job]}).to_string(),
    )
    .unwrap();
    let output = directory.run_headroom("edit . --rename pay=payments --format json");
    assert_starts_with(
        &output.stderr,
        "impact: job 1 of alice: outcome root.prod.pay -> rejected",
    );
    let expected = json!({
        "category": "application", "subject": "job 1 of alice", "attribute": "outcome",
        "id": "outcome", "label": null,
        "before": "root.prod.pay", "after": "rejected (By a rule)",
    });
    assert_eq!(
        serde_json::from_str::<Value>(&output.stdout).unwrap()["impact"][0],
        expected
    );
}

#[test]
fn edit_warns_about_unused_key() {
    let directory = create_configuration(PROD_AND_DEV, 10);
    for (assignment, code) in [
        (
            "root.nigthly.user-limit-factor=3",
            "warning[unlisted-queue]",
        ),
        ("root.dev.x.user-limit-facter=3", "warning[unknown-key]"),
        ("root.dev.user-limit-factor=3", "hint[key-for-leaves]"),
    ] {
        let output = directory.run_headroom(&format!("edit . --set {assignment}"));
        assert_starts_with(&output.stderr, code);
    }
}

#[test]
fn edit_fix_does_not_modify_valid_file() {
    let directory = create_configuration(
        "legacy-queue-mode.enabled=false root.queues=a,b root.a.capacity=1w b.capacity=9w",
        10,
    );
    let output = directory.run_headroom("edit . --fix");
    assert_eq!(output.stdout, directory.read_file("capacity-scheduler.xml"));
}

#[test]
fn edit_adds_queue_or_reports_capacity_deficit() {
    let directory = create_configuration(PROD_AND_DEV, 10);
    let options = "--take-from x --maximum '40 GB' --submit-acl ' ml' --in-place";
    let add_queue = |queue| directory.run_headroom(&format!("edit . --add '{queue}' {options}"));
    let rejected = add_queue("dev.ml=30 GB");
    let expected = "error: root.dev.ml cannot get 30,720 MB: \
        root.dev.x has only 25,600 MB, a shortfall of 5,120 MB\n";
    assert_eq!(rejected.status, 2);
    assert_eq!(rejected.stderr.as_str(), expected);

    assert_eq!(add_queue("dev.ml=12.5 GB").status, 0);
    let report: Value =
        serde_json::from_str(&directory.run_headroom("show . --format json").stdout).unwrap();
    let read_memory = |path: &str, bound: &str| {
        report["queues"][path]["partitions"][""][bound]["memory-mb"].clone()
    };
    let guarantees =
        ["root.dev.ml", "root.dev.x", "root.dev.y"].map(|path| read_memory(path, "effectiveMin"));
    assert_eq!(guarantees, [12_800, 12_800, 25_600]);
    assert_eq!(read_memory("root.dev.ml", "effectiveMax"), 40_960);
    assert_eq!(
        directory.run_headroom("edit . --take-from x").stderr,
        "error: --take-from must follow an --add\n"
    );
}

#[test]
fn check_fails_on_placement_test_until_jobs_are_updated() {
    for (options, expected_status) in [("", 1), ("--update-jobs", 0)] {
        let directory = create_configuration(PROD_AND_DEV, 10);
        fs::write(directory.path().join("jobs.json"), JOBS).unwrap();
        let edit = directory.run_headroom(&format!(
            "edit . --rename pay=payments --in-place {options}"
        ));
        assert_eq!(edit.status, 0, "{}", edit.stderr);
        let check = directory.run_headroom("check . --deny warnings");
        assert_eq!(check.status, expected_status);
        assert_eq!(
            check.stdout.contains("placement-test-fails"),
            expected_status == 1
        );
    }
}

#[test]
fn plan_analyzes_baseline_and_draft_on_separate_clusters() {
    let old = create_configuration(PROD_AND_DEV, 10);
    let new = create_configuration(PROD_AND_DEV, 8);
    let output = new.run_headroom(&format!("plan . --from '{}'", old.path().display()));
    assert_starts_with(&output.stdout, "4 queues lose 20 GB.\n");
    assert_contains(
        &output.stdout,
        "root.dev.x: guaranteed 25,600 MB, 25 vcores -> 20,480 MB, 20 vcores",
    );
}

#[test]
fn plan_detects_moved_queue_by_name() {
    let scheduler = format!("{PROD_AND_DEV} root.dev.max-parallel-apps=20");
    let old = create_configuration(&scheduler, 10);
    let new = create_configuration(&scheduler, 10);
    assert_eq!(
        new.run_headroom("edit . --move pay=dev --in-place").status,
        0
    );
    let output = new.run_headroom(&format!("plan . --from '{}'", old.path().display()));
    assert_contains(
        &output.stdout,
        "root.dev.pay (was root.prod.pay): max-parallel-apps unlimited -> 20",
    );
}

#[test]
fn submit_acl_with_a_space_between_users_is_rejected() {
    let directory = create_configuration(PROD_AND_DEV, 10);
    let output = directory.run_headroom("edit . --add root.ml=10 --submit-acl 'alice, bob ml'");
    assert_eq!(output.status, 2);
    assert_contains(&output.stderr, "has a space after a comma");
}
