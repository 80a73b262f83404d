//! A requested capacity is met exactly or rejected with the shortfall.

use headroom_core::HadoopVersion;
use headroom_core::edit::{CapacityRequest, Command, NewQueueRequest, RedistributionMode};
use headroom_core::model::settings::{Acl, CapacityValue};
use headroom_core::session::{Session, query};

use crate::support::*;

const GB: i64 = 1024;
pub const THREE_QUEUES: &str =
    "root.queues = a,b,c \n root.a.capacity = 50 \n root.b.capacity = 40 \n root.c.capacity = 10";

fn parse_capacity(session: &Session, text: &str) -> CapacityRequest {
    CapacityRequest::parse(text, &session.analysis().settings.types).unwrap()
}

fn build_queue_request(
    session: &Session,
    capacity: &str,
    source_queue: Option<&str>,
) -> NewQueueRequest {
    let donors = match source_queue {
        Some(path) => RedistributionMode::SingleSibling(path.into()),
        None => RedistributionMode::Proportional,
    };
    NewQueueRequest {
        capacity: parse_capacity(session, capacity),
        donors,
        ..NewQueueRequest::from_name("ml")
    }
}

fn build_add_command(request: NewQueueRequest) -> Command {
    Command::AddQueue {
        parent: "root".into(),
        request,
    }
}

fn build_guarantee_command(queue: &str, amount: i64) -> Command {
    Command::SetGuarantee {
        queue: queue.into(),
        label: String::new(),
        resource: 0,
        amount,
    }
}

fn build_rebalance_command(redistribution: RedistributionMode) -> Command {
    Command::Rebalance {
        parent: "root".into(),
        label: String::new(),
        redistribution,
        locked: vec![],
    }
}

/// The two-teams example, with all capacities of the given type.
pub fn open_two_teams_example(capacity_type: CapacityValue) -> Session {
    let mut session = open_files(EXAMPLES[0]);
    session
        .apply_command(&Command::Convert {
            queue: "root".into(),
            capacity_mode: capacity_type,
        })
        .unwrap();
    let text = serialize_saved_file(&session);
    let mut files = vec![("capacity-scheduler.xml", text.as_str())];
    files.extend(&EXAMPLES[0][1..]);
    open_files(&files)
}

#[test]
fn add_queue_applies_resources_and_acl_in_every_mode() {
    for capacity_type in [
        CapacityValue::PERCENT,
        CapacityValue::WEIGHT,
        CapacityValue::ABSOLUTE,
    ] {
        let mut session = open_two_teams_example(capacity_type);
        let request = NewQueueRequest {
            maximum: Some(parse_capacity(&session, "1 TB")),
            submit_acl: Some(Acl::parse("ana ml")),
            ..build_queue_request(&session, "500 GB", Some("root.production"))
        };
        session.apply_command(&build_add_command(request)).unwrap();
        let guarantees = [
            "root.ml",
            "root.production",
            "root.analytics",
            "root.default",
        ]
        .map(|path| get_min_memory(&session, path));
        // Hadoop rounds both shares down, which can cost the donor one more MB.
        assert!(
            (524 * GB - 1..=524 * GB).contains(&guarantees[1]),
            "{capacity_type:?}: {guarantees:?}"
        );
        assert_eq!(
            [guarantees[0], guarantees[2], guarantees[3]],
            [500 * GB, 768 * GB, 256 * GB],
            "{capacity_type:?}"
        );
        let id = session
            .analysis()
            .tree()
            .find_queue_by_path("root.ml")
            .unwrap();
        assert_eq!(
            session.analysis().default_partition().get_effective_max(id)[0],
            1024 * GB,
            "{capacity_type:?}"
        );
        assert_eq!(
            get_property_value(&session, "root.ml.acl_submit_applications").unwrap(),
            "ana ml"
        );
        assert!(session.analysis().can_start());
    }
}

#[test]
fn add_queue_in_mixed_mode_reduces_only_source_queue() {
    let mut session = open_session(
        "legacy-queue-mode.enabled = false \n root.queues = a,b,c,d \n \
        root.a.capacity = [memory=20480,vcores=20]
         root.b.capacity = 25 \n root.c.capacity = 1w \n root.d.capacity = 2w",
    );
    let request = build_queue_request(&session, "10 GB", Some("root.d"));
    session.apply_command(&build_add_command(request)).unwrap();
    let guarantees =
        ["a", "b", "c", "d", "ml"].map(|name| get_min_memory(&session, &format!("root.{name}")));
    assert_eq!(guarantees, [20 * GB, 20 * GB, 20 * GB, 30 * GB, 10 * GB]);
}

#[test]
fn add_queue_preserves_requested_percentage() {
    let mut session = open_session(THREE_QUEUES);
    let request = build_queue_request(&session, "24.42%", Some("root.a"));
    session.apply_command(&build_add_command(request)).unwrap();
    assert_eq!(
        list_capacities(&session, "ml a b c"),
        ["24.42", "25.58", "40", "10"]
    );
}

#[test]
fn add_queue_rejection_reports_capacity_deficit() {
    let get_add_error = |capacity, source_queue, locked: &[&str]| {
        let locked = locked.iter().map(|path| path.to_string()).collect();
        let session = open_session(THREE_QUEUES);
        let request = NewQueueRequest {
            locked,
            ..build_queue_request(&session, capacity, source_queue)
        };
        capture_rejection_message(session, build_add_command(request))
    };
    assert_eq!(
        get_add_error("30", Some("root.c"), &[]),
        "root.ml cannot get 30%: root.c has only 10%, a shortfall of 20%"
    );
    assert_eq!(
        get_add_error("30", Some("root.a"), &["root.a"]),
        "root.ml cannot get 30%: root.a is locked and gives 0%, a shortfall of 30%"
    );
    assert_eq!(
        get_add_error("20 GB", None, &["root.a", "root.b"]),
        "root.ml cannot get 20,480 MB: the unlocked queues of root have only 10,240 MB, a shortfall of 10,240 MB"
    );
    assert_eq!(
        get_add_error("2w", None, &[]),
        "root.ml cannot get 2w: its siblings do not use weights"
    );
}

#[test]
fn add_queue_rejects_percentage_exceeding_weight_limit() {
    let session =
        open_session("root.queues = a,b \n root.a.capacity = 5000w \n root.b.capacity = 5000w");
    let command = build_add_command(build_queue_request(&session, "75", None));
    assert_eq!(
        capture_rejection_message(session, command),
        "root.ml cannot get 75%: its weight would exceed Hadoop's limit of 10000"
    );
}

#[test]
fn add_queue_rejects_deficit_in_one_resource_type() {
    let expected = "root.ml cannot get 25%: root.a has only 10% of the vcores, a shortfall of 15%";
    for mode in ["true", "false"] {
        let session = open_session(&format!(
            "legacy-queue-mode.enabled = {mode} \n root.queues = a,b
            root.a.capacity = [memory=51200,vcores=10] \n \
            root.b.capacity = [memory=51200,vcores=90]"
        ));
        let command = build_add_command(build_queue_request(&session, "25", Some("root.a")));
        assert_eq!(capture_rejection_message(session, command), expected);
    }
}

#[test]
fn add_queue_rounds_to_single_precision_and_preserves_sum() {
    for (text, expected) in [
        ("33.33333333", ["33.333332", "16.666668"]),
        ("-0", ["0", "50"]),
    ] {
        let mut session = open_session(THREE_QUEUES);
        let request = build_queue_request(&session, text, Some("root.a"));
        let notes = session.apply_command(&build_add_command(request)).unwrap();
        assert_eq!(list_capacities(&session, "ml a"), expected);
        assert_eq!(
            notes
                .iter()
                .any(|note| note.contains("is rounded to 33.333332")),
            text != "-0"
        );
    }
}

#[test]
fn add_queue_scales_overcommitted_siblings() {
    let mut session = open_session(
        "legacy-queue-mode.enabled = false \n root.queues = a,b \n root.a.capacity = 50 \n \
        root.b.capacity = 75",
    );
    let request = build_queue_request(&session, "25", None);
    session.apply_command(&build_add_command(request)).unwrap();
    assert_eq!(list_capacities(&session, "a b ml"), ["30", "45", "25"]);
    assert_eq!(get_min_memory(&session, "root.ml"), 25 * GB);
}

#[test]
fn add_queue_compensates_for_single_precision_rounding() {
    let scheduler = build_configuration_xml(
        "legacy-queue-mode.enabled = false \n root.queues = a,b,c
        root.a.capacity = [memory=37124091,vcores=17%] \n \
        root.b.capacity = [memory=32393894,vcores=24%]
        root.c.capacity = [memory=36305028,vcores=156]",
    );
    let cluster = ONE_NODE
        .replace("102400", "90000006")
        .replace("100}", "576}");
    let mut session = open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("cluster.json", &cluster),
    ]);
    let request = build_queue_request(&session, "7692883 MB", None);
    session.apply_command(&build_add_command(request)).unwrap();
    assert_eq!(get_min_memory(&session, "root.ml"), 7_692_883);
}

#[test]
fn add_first_child_reports_overwritten_unused_key() {
    let mut session = open_session(&format!(
        "{THREE_QUEUES} \n root.a.user-limit-factor = 3 \n root.a.n.user-limit-factor = 5"
    ));
    let notes = session
        .apply_command(&Command::AddQueue {
            parent: "root.a".into(),
            request: NewQueueRequest::from_name("n"),
        })
        .unwrap();
    assert_eq!(
        notes,
        [r#"root.a.n.user-limit-factor is now "3", which replaces the unused "5"."#]
    );
}

#[test]
fn add_queue_rejects_maximum_below_guarantee() {
    let session = open_session(THREE_QUEUES);
    let request = NewQueueRequest {
        maximum: Some(parse_capacity(&session, "10")),
        ..build_queue_request(&session, "20", None)
    };
    assert!(
        capture_rejection_message(session, build_add_command(request))
            .contains("would be below its guarantee")
    );
}

#[test]
fn capacity_request_rejects_ambiguous_text() {
    let session = open_session(THREE_QUEUES);
    for text in [
        "12,7",
        "500",
        "-1",
        "NaN",
        "5 GPUs",
        "2.5 vcores",
        "[vcores=2.5]",
        "[memory=1w]",
        "[memory=1,memory=2]",
        "[memory=1,vcores]",
        "[]",
    ] {
        assert!(
            CapacityRequest::parse(text, &session.analysis().settings.types).is_err(),
            "{text}"
        );
    }
}

#[test]
fn add_queue_allocates_only_selected_partitions() {
    let get_gpu_guarantee = |session: &Session, path| {
        session
            .analysis()
            .get_effective_min(path, "gpu", "yarn.io/gpu")
            .unwrap()
    };
    let mut session = open_files(EXAMPLES[1]);
    session
        .apply_command(&build_add_command(NewQueueRequest::from_name("ml")))
        .unwrap();
    assert_eq!(
        [
            get_gpu_guarantee(&session, "root.ml"),
            get_gpu_guarantee(&session, "root.research")
        ],
        [0, 32]
    );

    session.undo();
    let labels = vec![("gpu".into(), parse_capacity(&session, "8 GPUs"))];
    let request = NewQueueRequest {
        labels,
        ..NewQueueRequest::from_name("ml")
    };
    session.apply_command(&build_add_command(request)).unwrap();
    assert_eq!(
        [
            get_gpu_guarantee(&session, "root.ml"),
            get_gpu_guarantee(&session, "root.research")
        ],
        [8, 24]
    );
}

#[test]
fn add_queue_allocates_unused_partition() {
    for version in HadoopVersion::ALL {
        let mut session = open_session_with_gpus(TWO_QUEUES, r#"{"jobs": []}"#, version);
        let labels = vec![("gpu".into(), parse_capacity(&session, "8 GPUs"))];
        let request = NewQueueRequest {
            labels,
            ..NewQueueRequest::from_name("ml")
        };
        session.apply_command(&build_add_command(request)).unwrap();
        assert_eq!(
            session
                .analysis()
                .get_effective_min("root.ml", "gpu", "yarn.io/gpu"),
            Some(8),
            "{version}"
        );
    }
}

#[test]
fn add_queue_warns_about_empty_submit_acl() {
    let mut session = open_session_with_site(TWO_QUEUES, "yarn.acl.enable = true");
    for (key, acl) in [("root", " "), ("root.a", "ana"), ("root.b", "bo")] {
        set_property(&mut session, &format!("{key}.acl_submit_applications"), acl);
    }
    set_property(&mut session, "root.acl_administer_queue", " ");
    let problems = session
        .dry_run_command(&build_add_command(NewQueueRequest::from_name("ml")))
        .unwrap()
        .new_problems;
    let actual: Vec<_> = problems
        .iter()
        .map(|problem| (problem.code.name(), problem.queue.as_deref()))
        .collect();
    assert_eq!(actual, [("nobody-can-submit", Some("root.ml"))]);
}

#[test]
fn rebalance_from_one_sibling_preserves_other_siblings() {
    let mut session = open_files(EXAMPLES[1]);
    let unaffected_queues = ["root.research", "root.analytics", "root.default"];
    let expected = unaffected_queues.map(|path| get_min_memory(&session, path));
    let platform_guarantee = get_min_memory(&session, "root.platform");
    let request = build_queue_request(&session, "", Some("root.platform"));
    session.apply_command(&build_add_command(request)).unwrap();
    session
        .apply_command(&build_guarantee_command("root.ml", 500 * GB))
        .unwrap();
    session
        .apply_command(&build_rebalance_command(RedistributionMode::SingleSibling(
            "root.platform".into(),
        )))
        .unwrap();
    assert_eq!(get_min_memory(&session, "root.ml"), 500 * GB);
    assert_eq!(
        unaffected_queues.map(|path| get_min_memory(&session, path)),
        expected
    );
    let donated_memory = platform_guarantee - get_min_memory(&session, "root.platform");
    assert!((500 * GB..=500 * GB + 1).contains(&donated_memory));
}

#[test]
fn rebalance_preserves_requested_resource() {
    for capacity_type in [
        CapacityValue::PERCENT,
        CapacityValue::WEIGHT,
        CapacityValue::ABSOLUTE,
    ] {
        let mut session = open_two_teams_example(capacity_type);
        session
            .apply_command(&build_guarantee_command("root.production", 1200 * GB))
            .unwrap();
        session
            .apply_command(&build_rebalance_command(RedistributionMode::Proportional))
            .unwrap();
        assert_eq!(
            get_min_memory(&session, "root.production"),
            1200 * GB,
            "{capacity_type:?}"
        );
        assert!(session.analysis().can_start(), "{capacity_type:?}");
    }
}

#[test]
fn children_sum_fix_preserves_edited_values() {
    let mut session = open_session(THREE_QUEUES);
    set_property(&mut session, "root.a.capacity", "70");
    set_property(&mut session, "root.c.capacity", "5");
    session
        .apply_command(&query::build_fix_command(&session, 0, "Normalize the capacities").unwrap())
        .unwrap();
    assert_eq!(list_capacities(&session, "a b c"), ["70", "25", "5"]);
}

#[test]
fn capacity_transfer_scales_absolute_children() {
    let mut session = open_two_teams_example(CapacityValue::ABSOLUTE);
    let left = "root.production".into();
    let right = Some("root.analytics".into());
    session
        .apply_command(&Command::TransferCapacity {
            left,
            right,
            label: String::new(),
            resource: 0,
            fraction: 0.125,
            is_fine_step: false,
        })
        .unwrap();
    let paths = [
        "root.production.etl",
        "root.production.reports",
        "root.analytics.bi",
        "root.analytics.adhoc",
    ];
    assert_eq!(
        paths.map(|path| get_min_memory(&session, path) / GB),
        [960, 320, 256, 256]
    );
    assert!(session.analysis().can_start());
}

/// Only root.a may use the label gpu.
pub const GPU_LABEL_SETTINGS: &str =
    "root.accessible-node-labels.gpu.capacity = 100 \n root.a.accessible-node-labels = gpu
    root.a.accessible-node-labels.gpu.capacity = 100 \n root.b.accessible-node-labels = ssd
    root.c.accessible-node-labels = ssd \n root.b.queues = x \n root.b.x.capacity = 100";

#[test]
fn add_queue_preserves_sibling_label_access() {
    let mut session = open_session(&format!("{THREE_QUEUES} \n {GPU_LABEL_SETTINGS}"));
    let request = NewQueueRequest {
        labels: vec![("gpu".into(), CapacityRequest::EqualShare)],
        ..NewQueueRequest::from_name("ml")
    };
    session
        .apply_command(&Command::AddQueue {
            parent: "root.b".into(),
            request,
        })
        .unwrap();
    assert_eq!(
        get_property_value(&session, "root.b.accessible-node-labels").unwrap(),
        "ssd,gpu"
    );
    assert_eq!(
        get_property_value(&session, "root.b.x.accessible-node-labels").unwrap(),
        "ssd"
    );
}
