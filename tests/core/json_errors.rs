//! An error in cluster.json or jobs.json names the path of its field.

use headroom_core::resource::cluster::Cluster;
use headroom_core::scheduler::workload::Workload;
use headroom_core::{Error, ErrorKind};

#[track_caller]
fn check_field_path(error: Error, expected_path: &str) {
    assert!(
        matches!(error.kind(), ErrorKind::InvalidJsonField { path, .. } if path == expected_path),
        "{error:?}"
    );
}

#[test]
fn cluster_error_names_field_path() {
    let valid_group = r#"{"name": "é \"[{,", "resources": {"memory-mb": 1024, "vcores": 1}}"#;
    for (group, expected_path) in [
        (r#"{"name": "a", "count": -1}"#, "nodes[2].count"),
        (r#"{"count": [1]}"#, "nodes[2].count"),
        (r#"{"size": 1}"#, "nodes[2].size"),
        (
            r#"{"resources": {"vcores": "4"}}"#,
            "nodes[2].resources.vcores",
        ),
        (r#"{"count": 1}"#, "nodes[2]"),
        ("1", "nodes[2]"),
    ] {
        let text = format!("{{\"nodes\": [\r\n{valid_group},\n{valid_group}, {group}\n]}}");
        check_field_path(Cluster::from_json(&text).unwrap_err(), expected_path);
    }
}

#[test]
fn invalid_job_error_names_job_index() {
    let valid_job = r#"{"user": "ana", "spark": {}}"#;
    for index in 0..3 {
        let mut jobs = [valid_job; 3];
        jobs[index] = r#"{"user": "ana"}"#;
        let text = format!("{{\"jobs\": [{}\n]}}", jobs.join(" ,\n "));
        check_field_path(
            Workload::from_json(&text).unwrap_err(),
            &format!("jobs[{index}]"),
        );
    }
}
