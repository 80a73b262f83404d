//! Moving a queue preserves its resources and inherited settings, or reports the differences.

use headroom_core::HadoopVersion;
use headroom_core::session::Session;

use crate::impact::{ALICE_JOBS, PROD_AND_DEV, list_queue_impact, open_session_with_jobs};
use crate::support::*;

fn get_maximum_memory(session: &Session, path: &str) -> i64 {
    let analysis = session.analysis();
    let id = analysis.tree().find_queue_by_path(path).unwrap();
    analysis.default_partition().get_effective_max(id)[0]
}

#[test]
fn move_queue_preserves_guarantees_with_scaled_absolute_sibling() {
    let mut session = open_session(
        "legacy-queue-mode.enabled = false \n root.queues = a,b,c \n root.a.capacity = 40 \n \
        root.b.capacity = 30
         root.c.capacity = 30 \n root.a.queues = big \n \
         root.a.big.capacity = [memory=81920,vcores=80]",
    );
    let lines = list_queue_impact(&mut session, &build_move_command("root.b", "root.a"));
    assert_eq!(
        ["root.a.b", "root.a.big"].map(|path| get_min_memory(&session, path)),
        [30_720, 40_960]
    );
    assert_eq!(
        lines,
        ["root.a: guaranteed 40,960 MB, 40 vcores -> 71,680 MB, 70 vcores"]
    );
}

#[test]
fn move_queue_to_zero_weight_parent_preserves_guarantee() {
    let mut session = open_session_with_jobs(
        "root.queues = prod,idle \n root.prod.capacity = 2w \n root.idle.capacity = 0w
        root.prod.queues = pay,etl \n root.prod.pay.capacity = 1w \n root.prod.etl.capacity = 3w
        root.idle.queues = x,y \n root.idle.x.capacity = 3w \n root.idle.y.capacity = 7w",
        ALICE_JOBS,
    );
    session
        .apply_command(&build_move_command("root.prod.pay", "root.idle"))
        .unwrap();
    let analysis = session.analysis();
    let get_memory = |path| {
        analysis
            .default_partition()
            .get_effective_min(analysis.tree().find_queue_by_path(path).unwrap())[0]
    };
    assert_eq!(
        [
            "root.idle.pay",
            "root.idle.x",
            "root.idle.y",
            "root.prod.etl"
        ]
        .map(get_memory),
        [25_600, 0, 0, 76_800]
    );
}

#[test]
fn move_queue_under_leaf_inherits_capacity_type_in_legacy_mode() {
    let scheduler = build_configuration_xml(
        "root.queues = a,b \n root.a.capacity = [memory=51200,vcores=50] \n root.b.capacity = 50",
    );
    for (queue, parent, path, expected) in [
        ("root.b", "root.a", "root.a.b", 51_200),
        ("root.a", "root.b", "root.b.a", 102_400),
    ] {
        let files = [
            ("capacity-scheduler.xml", scheduler.as_str()),
            ("cluster.json", ONE_NODE),
        ];
        let mut session = try_open_files(&files, HadoopVersion::V3_3).unwrap();
        session
            .apply_command(&build_move_command(queue, parent))
            .unwrap();
        assert!(session.analysis().can_start());
        assert_eq!(get_min_memory(&session, path), expected);
    }
}

#[test]
fn move_queue_preserves_effective_maximum() {
    let file = format!(
        "{PROD_AND_DEV} \n root.dev.maximum-capacity = 80 \n root.prod.pay.maximum-capacity = 60"
    );
    let mut session = open_session(&file);
    let lines = list_queue_impact(
        &mut session,
        &build_move_command("root.prod.pay", "root.dev"),
    );
    assert_eq!(
        get_property_value(&session, "root.dev.pay.maximum-capacity").unwrap(),
        "75"
    );
    assert_eq!(get_maximum_memory(&session, "root.dev.pay"), 61_440);
    assert_eq!(get_min_memory(&session, "root.dev.pay"), 25_600);
    assert_eq!(lines.len(), 2, "only the two parents change: {lines:?}");

    let mut without_nodes =
        open_files(&[("capacity-scheduler.xml", &build_configuration_xml(&file))]);
    without_nodes
        .apply_command(&build_move_command("root.prod.pay", "root.dev"))
        .unwrap();
    assert_eq!(
        get_property_value(&without_nodes, "root.dev.pay.maximum-capacity").unwrap(),
        "75"
    );
}

#[test]
fn move_queue_reports_maximum_capped_by_new_parent() {
    let file = format!("{PROD_AND_DEV} \n root.dev.maximum-capacity = 75");
    let lines = list_queue_impact(
        &mut open_session(&file),
        &build_move_command("root.prod.pay", "root.dev"),
    );
    let expected =
        "root.dev.pay (was root.prod.pay): maximum 102,400 MB, 100 vcores -> 76,800 MB, 75 vcores";
    assert!(
        lines.iter().any(|line| line.starts_with(expected)),
        "{lines:?}"
    );

    let mut without_nodes =
        open_files(&[("capacity-scheduler.xml", &build_configuration_xml(&file))]);
    let lines = list_queue_impact(
        &mut without_nodes,
        &build_move_command("root.prod.pay", "root.dev"),
    );
    assert!(
        lines.contains(&"root.dev.pay (was root.prod.pay): maximum 100% -> 75%".to_owned()),
        "{lines:?}"
    );
}

#[test]
fn move_queue_writes_inherited_settings_explicitly() {
    let inherited = [
        ("max-parallel-apps", "5"),
        ("state", "STOPPED"),
        ("disable_preemption", "true"),
        ("maximum-allocation-mb", "4096"),
        ("maximum-application-lifetime", "3600"),
        ("user-settings.ana.weight", "0.5"),
        ("accessible-node-labels", "gpu"),
        ("default-node-label-expression", "gpu"),
        ("acl_submit_applications", "ana ml"),
        ("acl_administer_queue", "bo"),
    ];
    let keys: String = inherited
        .iter()
        .map(|(key, text)| format!("\n root.prod.{key} = {text}"))
        .collect();
    let root_acls = "root.acl_submit_applications = admin \n root.acl_administer_queue = admin";
    let mut session = open_session(&format!("{PROD_AND_DEV} \n {root_acls} {keys}"));
    let lines = list_queue_impact(
        &mut session,
        &build_move_command("root.prod.pay", "root.dev"),
    );
    for (key, expected) in inherited {
        assert_eq!(
            get_property_value(&session, &format!("root.dev.pay.{key}")).as_deref(),
            Some(expected),
            "{key}"
        );
    }
    assert_eq!(lines.len(), 2, "only the two parents change: {lines:?}");
}

#[test]
fn move_queue_reports_settings_inherited_from_new_parent() {
    let file = format!(
        "{PROD_AND_DEV} \n root.acl_submit_applications = admin \n \
        root.acl_administer_queue = admin
         root.dev.acl_submit_applications = bo \n root.dev.max-parallel-apps = 3 \n \
         root.dev.state = STOPPED"
    );
    let lines = list_queue_impact(
        &mut open_session(&file),
        &build_move_command("root.prod.pay", "root.dev"),
    );
    let expected = "root.dev.pay (was root.prod.pay): state RUNNING -> STOPPED; max-parallel-apps unlimited -> 3; \
        submit ACL admin -> admin, bo";
    assert!(lines.contains(&expected.to_owned()), "{lines:?}");
}

#[test]
fn move_queue_preserves_sibling_label_access() {
    let file = format!(
        "{PROD_AND_DEV} \n root.dev.accessible-node-labels = ssd \n \
        root.accessible-node-labels.gpu.capacity = 100
         root.prod.accessible-node-labels.gpu.capacity = 100 \n \
         root.prod.pay.accessible-node-labels.gpu.capacity = 100"
    );
    let mut session = open_session_with_gpus(&file, r#"{"jobs": []}"#, HadoopVersion::default());
    session
        .apply_command(&build_move_command("root.prod.pay", "root.dev"))
        .unwrap();
    assert_eq!(
        session
            .analysis()
            .get_effective_min("root.dev.pay", "gpu", "yarn.io/gpu"),
        Some(8)
    );
    assert_eq!(
        get_property_value(&session, "root.dev.x.accessible-node-labels").unwrap(),
        "ssd"
    );
}

#[test]
fn move_queue_under_mapped_leaf_retargets_mapping() {
    let mut session = open_session(&format!(
        "{PROD_AND_DEV} \n queue-mappings = u:ana:root.dev.x"
    ));
    session
        .apply_command(&build_move_command("root.prod", "root.dev.x"))
        .unwrap();
    assert_eq!(
        get_property_value(&session, "queue-mappings").unwrap(),
        "u:ana:root.dev.x.prod.pay"
    );
}

#[test]
fn move_queue_into_zero_memory_subtree_is_valid_on_every_version() {
    let file = "root.queues = a,b,c \n root.a.capacity = [memory=10240] \n \
        root.c.capacity = [memory=10240]
        root.b.capacity = [memory=0] \n root.b.queues = x,y \n root.b.x.capacity = [memory=0]
        root.b.y.capacity = [memory=0] \n root.b.x.queues = p,q \n \
        root.b.x.p.capacity = [memory=0]
        root.b.x.q.capacity = [memory=0] \n root.b.y.queues = r,s \n \
        root.b.y.r.capacity = [memory=0]
        root.b.y.s.capacity = [memory=0]";
    for version in HadoopVersion::ALL {
        let files = [
            ("capacity-scheduler.xml", &*build_configuration_xml(file)),
            ("cluster.json", ONE_NODE),
        ];
        let mut session = try_open_files(&files, version).unwrap();
        assert!(session.analysis().can_start(), "{version}");
        session
            .apply_command(&build_move_command("root.a", "root.b.x"))
            .unwrap();
        assert!(session.analysis().can_start(), "{version}");
        assert_eq!(get_min_memory(&session, "root.b.x.a"), 10_240, "{version}");
    }
}
