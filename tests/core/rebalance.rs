//! Redistribution of capacity among siblings, and guarantees entered as absolute resources.

use headroom_core::edit::{CapacityRequest, Command, NewQueueRequest, RedistributionMode};
use headroom_core::session::query;

use crate::support::*;

const THREE_QUEUES: &str =
    "root.queues = a,b,c \n root.a.capacity = 50 \n root.b.capacity = 40 \n root.c.capacity = 10";
const LABELED_QUEUES: &str = "root.queues = a,b \n root.a.capacity = 70 \n root.b.capacity = 30
    root.accessible-node-labels.gpu.capacity = 100
    root.a.accessible-node-labels.gpu.capacity = 20 \n \
    root.b.accessible-node-labels.gpu.capacity = 80";

fn build_queue_paths(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("root.{name}")).collect()
}

fn build_rebalance_command(redistribution: RedistributionMode, locked: &[&str]) -> Command {
    Command::Rebalance {
        parent: "root".into(),
        label: String::new(),
        redistribution,
        locked: build_queue_paths(locked),
    }
}

fn build_guarantee_command(amount: i64) -> Command {
    Command::SetGuarantee {
        queue: "root.a".into(),
        label: String::new(),
        resource: 0,
        amount,
    }
}

#[test]
fn rebalance_normalizes_percentages_to_100() {
    let overcommitted = THREE_QUEUES.replace("50", "60");
    let compute_capacities = |redistribution, locked| {
        let command = build_rebalance_command(redistribution, locked);
        list_capacities(&open_session_with_command(&overcommitted, command), "a b c")
    };
    assert_eq!(
        compute_capacities(RedistributionMode::Proportional, &["a"]),
        ["60", "32", "8"]
    );
    assert_eq!(
        compute_capacities(RedistributionMode::Equal, &[]),
        ["33.4", "33.3", "33.3"]
    );
    assert_eq!(
        compute_capacities(RedistributionMode::SingleSibling("root.b".into()), &[]),
        ["60", "30", "10"]
    );
    assert!(
        capture_rejection_message(
            open_session(&overcommitted),
            build_rebalance_command(RedistributionMode::SingleSibling("root.b".into()), &["b"])
        )
        .contains("locked")
    );
    assert!(
        capture_rejection_message(
            open_session(&overcommitted),
            build_rebalance_command(RedistributionMode::Proportional, &["a", "b", "c"])
        )
        .contains("locked")
    );
}

#[test]
fn resize_is_clamped_to_unlocked_sibling_capacity() {
    let compute_capacities = |value, locked| {
        let resize = Command::Resize {
            queue: "root.a".into(),
            label: String::new(),
            resource: 0,
            value,
            locked: build_queue_paths(locked),
        };
        list_capacities(&open_session_with_command(THREE_QUEUES, resize), "a b c")
    };
    assert_eq!(compute_capacities(75.0, &[]), ["75", "20", "5"]);
    assert_eq!(compute_capacities(75.0, &["b"]), ["60", "40", "0"]);
}

#[test]
fn capacity_transfer_rounds_to_increment() {
    let compute_capacities = |fraction, is_fine_step| {
        let left = "root.a".into();
        let right = Some("root.b".into());
        let command = Command::TransferCapacity {
            left,
            right,
            label: String::new(),
            resource: 0,
            fraction,
            is_fine_step,
        };
        list_capacities(&open_session_with_command(THREE_QUEUES, command), "a b c")
    };
    assert_eq!(compute_capacities(0.1234, false), ["62", "28", "10"]);
    assert_eq!(compute_capacities(0.1234, true), ["62.3", "27.7", "10"]);
    assert_eq!(compute_capacities(0.9, false), ["90", "0", "10"]);
}

#[test]
fn add_and_remove_rebalance_each_label_of_the_queue() {
    let get_gpu_capacity = |session: &_, queue| {
        get_property_value(
            session,
            &format!("root.{queue}.accessible-node-labels.gpu.capacity"),
        )
    };
    let capacity = CapacityRequest::Percent(10.0);
    let request = NewQueueRequest {
        labels: vec![("gpu".into(), capacity.clone())],
        capacity,
        ..NewQueueRequest::from_name("c")
    };
    let add = Command::AddQueue {
        parent: "root".into(),
        request,
    };
    let added = open_session_with_command(LABELED_QUEUES, add);
    assert_eq!(list_capacities(&added, "a b c"), ["63", "27", "10"]);
    assert_eq!(
        ["a", "b", "c"].map(|queue| get_gpu_capacity(&added, queue).unwrap_or_default()),
        ["18", "72", "10"]
    );

    let removed = open_session_with_command(LABELED_QUEUES, build_remove_command("root.b"));
    assert_eq!(list_capacities(&removed, "a"), ["100"]);
    assert_eq!(get_gpu_capacity(&removed, "a"), Some("100".into()));
}

#[test]
fn set_guarantee_is_exact_after_rounding() {
    // 70% of this node is exactly 71,680 MB, which Hadoop's float arithmetic truncates to 71,679.
    let weights = "root.queues = a,b \n root.a.capacity = 1w \n root.b.capacity = 3w";
    for (file, amount) in [
        (TWO_QUEUES, 71_680),
        (TWO_QUEUES, 1000),
        (weights, 71_680),
        (weights, 1000),
    ] {
        let session = open_session_with_command(file, build_guarantee_command(amount));
        assert_eq!(get_min_memory(&session, "root.a"), amount);
    }
    let session = open_session_with_command(TWO_QUEUES, build_guarantee_command(51_200));
    assert_eq!(list_capacities(&session, "a"), ["50"]);
    capture_rejection_message(open_session(TWO_QUEUES), build_guarantee_command(200_000));
}

#[test]
fn label_access_is_granted_to_ancestors() {
    let file = "root.queues = a \n root.a.capacity = 100 \n root.a.accessible-node-labels = ssd
        root.a.queues = x,y \n root.a.x.capacity = 50 \n root.a.y.capacity = 50";
    let session = open_session_with_command(
        file,
        Command::SetAccess {
            queue: "root.a.x".into(),
            label: "gpu".into(),
            is_allowed: true,
        },
    );
    let settings = &session.analysis().settings;
    let allows_gpu_label = |path| {
        session
            .analysis()
            .tree()
            .find_queue_by_path(path)
            .is_some_and(|id| settings.resolve_label_access(id).allows_label("gpu"))
    };
    assert_eq!(["root.a", "root.a.x"].map(allows_gpu_label), [true, true]);
    assert!(session.analysis().can_start());
}

#[test]
fn remove_queue_reassigns_capacity_to_zero_weight_siblings() {
    let remove = build_remove_command("root.a");
    let lines = "root.queues = a,b \n root.a.capacity = 1w \n root.b.capacity = 0w";
    let session = open_session_with_command(lines, remove);
    assert_eq!(get_min_memory(&session, "root.b"), 102_400);
}

#[test]
fn remove_queue_skips_locked_siblings_and_restore_reverts_capacities() -> headroom_core::Result<()>
{
    let file = "root.queues = a,b,c \n root.a.capacity = 50 \n root.b.capacity = 37.5 \n \
        root.c.capacity = 12.5";
    let remove = |locked| Command::RemoveQueue {
        queue: "root.c".into(),
        redistribution: RedistributionMode::Proportional,
        locked: build_queue_paths(locked),
    };
    assert_eq!(
        list_capacities(&open_session_with_command(file, remove(&["a"])), "a b"),
        ["50", "50"]
    );
    let mut session = open_session_with_command(file, remove(&[]));
    session.apply_command(&build_restore_command("root.c"))?;
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(file)
    );
    Ok(())
}

#[test]
fn remove_queue_caps_overcommitted_siblings_at_100_percent() {
    let file = "legacy-queue-mode.enabled = false \n root.queues = a,b \n \
        root.a.capacity = 60 \n \
        root.b.capacity = 51";
    let remove = build_remove_command("root.b");
    assert_eq!(
        list_capacities(&open_session_with_command(file, remove), "a"),
        ["100"]
    );
}

#[test]
fn remove_zero_capacity_queue_preserves_siblings() -> headroom_core::Result<()> {
    let file =
        "root.queues = a,b \n root.a.capacity = [memory=1024] \n root.b.capacity = [memory=0] \n \
        root.b.queues = x,y
        root.b.x.capacity = [memory=0] \n root.b.y.capacity = [memory=0]";
    let mut session = try_open_files(
        &[("capacity-scheduler.xml", &build_configuration_xml(file))],
        headroom_core::HadoopVersion::V3_4,
    )?;
    session.apply_command(&build_remove_command("root.b.y"))?;
    assert_eq!(list_capacities(&session, "b.x"), ["[memory=0]"]);
    assert!(session.analysis().can_start());
    Ok(())
}

#[test]
fn guarantee_on_unused_label_propagates_from_root() {
    for version in headroom_core::HadoopVersion::ALL {
        let nested = format!("{TWO_QUEUES} \n root.b.queues = x \n root.b.x.capacity = 100");
        let mut session = open_session_with_gpus(&nested, r#"{"jobs": []}"#, version);
        let command = Command::SetGuarantee {
            queue: "root.b.x".into(),
            label: "gpu".into(),
            resource: 2,
            amount: 8,
        };
        session.apply_command(&command).unwrap();
        assert_eq!(
            session
                .analysis()
                .get_effective_min("root.b.x", "gpu", "yarn.io/gpu"),
            Some(8),
            "{version}"
        );
        assert!(session.analysis().can_start());
    }
}

#[test]
fn set_guarantee_creates_first_label_capacity() {
    for version in headroom_core::HadoopVersion::ALL {
        let mut session = open_session_with_gpus(TWO_QUEUES, r#"{"jobs": []}"#, version);
        let command = Command::SetGuarantee {
            queue: "root.a".into(),
            label: "gpu".into(),
            resource: 2,
            amount: 2,
        };
        session.apply_command(&command).unwrap();
        assert_eq!(
            get_property_value(&session, "root.a.accessible-node-labels.gpu.capacity").unwrap(),
            "25",
            "{version}"
        );
    }
}

#[test]
fn capacity_input_accepts_percentage_or_absolute_resource() {
    let parse_input = |key: &str, text| {
        let names = vec![format!("yarn.scheduler.capacity.{key}")];
        query::parse_value_input(
            &open_session(THREE_QUEUES),
            Some(headroom_core::config::keys::Key::Capacity),
            names,
            text,
        )
    };
    let command = parse_input("root.a.capacity", "25%").unwrap();
    let session = open_session_with_command(THREE_QUEUES, command);
    assert_eq!(
        get_property_value(&session, "root.a.capacity").unwrap(),
        "25"
    );
    let command = parse_input("root.a.capacity", "25 GB").unwrap();
    let session = open_session_with_command(THREE_QUEUES, command);
    assert_eq!(get_min_memory(&session, "root.a"), 25 * 1024);
    assert!(
        parse_input("root.a.capacity", "much")
            .unwrap_err()
            .ends_with("An amount such as 500 GB works too.")
    );
    assert!(
        !parse_input("root.missing.capacity", "25 GB")
            .unwrap_err()
            .contains("GB works")
    );
}
