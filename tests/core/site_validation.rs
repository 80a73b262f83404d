//! Site properties that fail startup or change results. Each expected outcome was recorded from a
//! ResourceManager.

use headroom_core::HadoopVersion;
use headroom_core::config::queue_tree::QueueId;
use headroom_core::session::query;

use crate::support::*;

const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor.enable = true";
const PREEMPTION: &str = "yarn.resourcemanager.monitor.capacity.preemption";

#[test]
fn asynchronous_scheduling_is_enabled_by_default_in_3_5() {
    let lines = format!("{TWO_QUEUES} \n schedule-asynchronously.scheduling-interval-ms = 5ms");
    let list_codes = |lines: &str, version| {
        list_problem_codes(
            &try_open_files(
                &[("capacity-scheduler.xml", &build_configuration_xml(lines))],
                version,
            )
            .unwrap(),
        )
    };
    assert_eq!(list_codes(&lines, HadoopVersion::V3_5), ["bad-value"]);
    assert_eq!(list_codes(&lines, HadoopVersion::V3_4), [""; 0]);
    assert_eq!(
        list_codes(
            &format!("{lines} \n schedule-asynchronously.enable = false"),
            HadoopVersion::V3_5
        ),
        [""; 0]
    );
}

#[test]
fn fair_scheduler_rejects_capacity_preemption_policy() {
    let fair = "yarn.resourcemanager.scheduler.class = org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";
    let site = build_configuration_xml(&format!("{fair} \n {MONITOR}"));
    let files = [
        (
            "fair-scheduler.xml",
            "<allocations><queue name='default'/></allocations>",
        ),
        ("yarn-site.xml", &site),
    ];
    for version in HadoopVersion::ALL {
        let mut session = try_open_files(&files, version).unwrap();
        assert!(!query::can_start_fair_scheduler(&session), "{version}");
        assert_eq!(
            list_problem_codes(&session)[0],
            "monitor-policy",
            "{version}"
        );
        session
            .apply_command(
                &query::build_fix_command(&session, 0, "Use the Capacity Scheduler").unwrap(),
            )
            .unwrap();
        assert!(session.analysis().can_start(), "{version}");
    }
}

#[test]
fn invalid_site_value_fails_startup() {
    for site in [
        "yarn.scheduler.configuration.store.class = zookeeper".into(),
        "yarn.resourcemanager.am.max-attempts = 0".into(),
        "yarn.resourcemanager.am.global.max-attempts = -1".into(),
        "yarn.nm.liveness-monitor.expiry-interval-ms = 500".into(),
        "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms = 1s".into(),
        "yarn.resourcemanager.max-completed-applications = 1k".into(),
        "yarn.node-labels.enabled = true \n \
        yarn.node-labels.configuration-type = delegated-centralized"
            .into(),
        format!("{MONITOR} \n {PREEMPTION}.monitoring_interval = 0"),
        format!("{MONITOR} \n {PREEMPTION}.max_wait_before_kill = 15s"),
        format!("{MONITOR} \n {PREEMPTION}.total_preemption_per_round = 10%"),
        format!("{MONITOR} \n {PREEMPTION}.intra-queue-preemption.preemption-order-policy = fifo"),
    ] {
        let session = open_session_with_site(TWO_QUEUES, &site);
        assert_eq!(list_problem_codes(&session)[0], "bad-value", "{site}");
    }
    assert!(
        open_session_with_site(
            TWO_QUEUES,
            &format!("{PREEMPTION}.max_wait_before_kill = 15s")
        )
        .analysis()
        .can_start()
    );
}

#[test]
fn placement_rule_class_must_exist_in_hadoop_version() {
    let site = build_configuration_xml(
        "yarn.scheduler.queue-placement-rules = org.apache.hadoop.yarn.server.resourcemanager.placement.UserGroupMappingPlacementRule",
    );
    let files = [
        (
            "capacity-scheduler.xml",
            &*build_configuration_xml(TWO_QUEUES),
        ),
        ("yarn-site.xml", &site),
    ];
    assert_eq!(
        HadoopVersion::ALL.map(|version| try_open_files(&files, version)
            .unwrap()
            .analysis()
            .can_start()),
        [true, false, false]
    );
}

#[test]
fn yarn_site_overrides_resource_types_file_for_the_scheduler() {
    let session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        (
            "yarn-site.xml",
            &build_configuration_xml("yarn.scheduler.maximum-allocation-mb = 4096"),
        ),
        (
            "resource-types.xml",
            &build_configuration_xml("yarn.scheduler.maximum-allocation-mb = 20000"),
        ),
        ("cluster.json", ONE_NODE),
    ]);
    assert_eq!(
        session
            .analysis()
            .compute_maximum_allocation(QueueId::new(1))[0],
        4096
    );
}

#[test]
fn disabled_node_labels_reject_labeled_requests() {
    let scheduler = build_configuration_xml(&format!(
        "{TWO_QUEUES} \n root.accessible-node-labels.gpu.capacity = 100 \n \
        root.a.accessible-node-labels.gpu.capacity = 100"
    ));
    let jobs = r#"{"jobs": [{"user": "ana", "queue": "a", "am": {"label": "gpu", "resources": {"memory-mb": 1024, "vcores": 1}}}]}"#;
    let open_cluster = |site: &str| {
        let site = build_configuration_xml(site);
        open_files(&[
            ("capacity-scheduler.xml", &scheduler),
            ("yarn-site.xml", &site),
            ("cluster.json", LABELED_CLUSTER),
            ("jobs.json", jobs),
        ])
    };
    let disabled = open_cluster("yarn.node-labels.enabled = false");
    let message = run_simulation(&disabled)
        .compute_outcome(0)
        .format_message();
    assert!(
        message.contains("yarn.node-labels.enabled is false"),
        "{message}"
    );
    assert_eq!(get_min_memory(&disabled, "root"), 204_800);
    assert!(list_problem_codes(&disabled).contains(&"labels-disabled"));

    let implied = open_cluster("");
    assert!(run_simulation(&implied).compute_outcome(0).queue.is_some());
    assert_eq!(get_min_memory(&implied, "root"), 102_400);
}

#[test]
fn invalid_preemption_property_is_reported_once() {
    let session = open_session_with_site(
        TWO_QUEUES,
        &format!("{MONITOR} \n {PREEMPTION}.max_ignored_over_capacity = abc"),
    );
    assert_eq!(list_problem_codes(&session), ["bad-value"]);
}

#[test]
fn conf_response_retains_validated_properties_and_drops_secrets() {
    let retained = [
        ("yarn.node-labels.enabled", "false"),
        ("yarn.resourcemanager.am.max-attempts", "0"),
        ("yarn.resourcemanager.recovery.enabled", "false"),
        ("yarn.nm.liveness-monitor.expiry-interval-ms", "600000"),
        (
            "yarn.application.classpath",
            "/usr/share/aws/emr/emrfs/lib/*",
        ),
    ];
    let secret_name = "yarn.resourcemanager.zk-auth";
    let pairs = retained
        .into_iter()
        .chain([(secret_name, "digest:rm:SECRET")]);
    let properties: Vec<_> = pairs
        .map(|(key, value)| serde_json::json!({"key": key, "value": value}))
        .collect();
    let response = serde_json::json!({"properties": properties}).to_string();
    let session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        ("conf.json", &response),
    ]);
    for (name, expected) in retained {
        assert_eq!(
            session.configuration().get_raw_value(name),
            Some(expected),
            "{name}"
        );
    }
    assert_eq!(session.configuration().get_raw_value(secret_name), None);
    assert_eq!(list_problem_codes(&session), ["bad-value"]);
}
