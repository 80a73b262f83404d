//! Parsing and validation of cluster.json and of the `/nodes` response.

use headroom_core::resource::cluster::{Cluster, NodeGroup};

use crate::support::*;

#[test]
fn node_list_groups_identical_running_nodes() {
    let without_gpus = r#""usedMemoryMB": 1024, "availMemoryMB": 7168, "usedVirtualCores": 1, "availableVirtualCores": 7"#;
    let with_gpus = r#""nodeLabels": ["gpu"], "totalResource": {"memory": 4096, "vCores": 2, "resourceInformations":
        {"resourceInformation": [{"name": "memory-mb", "value": 4096}, {"name": "yarn.io/gpu", "value": 4}]}}"#;
    let nodes = [
        ("RUNNING", without_gpus),
        ("LOST", without_gpus),
        ("RUNNING", with_gpus),
        ("RUNNING", without_gpus),
    ];
    let node_list = nodes
        .map(|(state, fields)| format!(r#"{{"state": "{state}", {fields}}}"#))
        .join(",");
    let session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        (
            "nodes",
            &format!(r#"{{"nodes": {{"node": [{node_list}]}}}}"#),
        ),
    ]);
    let cluster = session.cluster();

    let mut gpu_nodes = NodeGroup {
        label: "gpu".into(),
        ..NodeGroup::new(1, 4096, 2)
    };
    gpu_nodes.resources.insert("yarn.io/gpu".into(), 4);
    assert_eq!(cluster.nodes, [NodeGroup::new(2, 8192, 8), gpu_nodes]);
    assert_eq!(cluster.labels[0].name, "gpu");
}

#[test]
fn cluster_json_round_trip_preserves_unknown_fields() {
    let cluster = Cluster::from_json(
        r#"{"owner": "ops", "nodes": [{"name": "a", "resources": {"memory-mb": 1, "vcores": 1}}]}"#,
    )
    .unwrap();
    assert!(cluster.to_json().contains("\"owner\": \"ops\""));
    assert_eq!(Cluster::from_json(&cluster.to_json()).unwrap(), cluster);
}

#[test]
fn invalid_cluster_json_error_identifies_field() {
    let get_group_error = |group: &str| {
        Cluster::from_json(&format!(r#"{{"nodes": [{group}]}}"#))
            .unwrap_err()
            .to_message()
    };
    assert_eq!(
        get_group_error(r#"{"resources": {"memory": 1, "vcores": 1}}"#),
        "the nodes of group 1 need an amount of \"memory-mb\""
    );
    assert!(get_group_error(r#"{"cuont": 2, "resources": {}}"#).contains("unknown field `cuont`"));
    assert!(
        get_group_error(r#"{"resources": {"memory-mb": -1, "vcores": 1}}"#)
            .contains("negative amount of memory-mb")
    );
    assert!(
        get_group_error(
            r#"{"count": 2, "resources": {"memory-mb": 9223372036854775807, "vcores": 1}}"#
        )
        .contains("above Hadoop's maximum")
    );
}

#[test]
fn nodes_below_minimum_allocation_are_excluded_with_warning() {
    let cluster = r#"{"nodes": [{"resources": {"memory-mb": 512, "vcores": 4}}]}"#;
    let session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        ("cluster.json", cluster),
    ]);
    assert_eq!(get_min_memory(&session, "root"), 0);
    assert_eq!(list_problem_codes(&session), ["nodes-too-small"]);
}
