//! Removing a queue redistributes its capacity, and restoring it reverts the removal.

use headroom_core::edit::{Command, RedistributionMode};
use headroom_core::model::settings::CapacityValue;

use crate::capacity_requests::{GPU_LABEL_SETTINGS, THREE_QUEUES, open_two_teams_example};
use crate::support::*;

#[test]
fn restore_reverts_removal_in_every_mode_and_after_reload() {
    for capacity_type in [
        CapacityValue::PERCENT,
        CapacityValue::WEIGHT,
        CapacityValue::ABSOLUTE,
    ] {
        for redistribution in [
            RedistributionMode::SingleSibling("root.default".into()),
            RedistributionMode::Proportional,
            RedistributionMode::Equal,
        ] {
            let mut session = open_two_teams_example(capacity_type);
            let original_text = serialize_saved_file(&session);
            session
                .apply_command(&Command::RemoveQueue {
                    queue: "root.analytics".into(),
                    redistribution,
                    locked: vec![],
                })
                .unwrap();
            for mut session in [reload_session(&session), session] {
                session
                    .apply_command(&build_restore_command("root.analytics"))
                    .unwrap();
                assert_eq!(
                    serialize_saved_file(&session),
                    original_text,
                    "{capacity_type:?}"
                );
            }
        }
    }
}

#[test]
fn restore_applies_later_rename_to_capacities_and_mappings() {
    for is_reloaded in [false, true] {
        let mut session = open_session(&format!(
            "{THREE_QUEUES} \n queue-mappings = u:ana:a,u:cy:c"
        ));
        let redistribution = RedistributionMode::SingleSibling("root.c".into());
        session
            .apply_command(&Command::RemoveQueue {
                queue: "root.a".into(),
                redistribution,
                locked: vec![],
            })
            .unwrap();
        session
            .apply_command(&build_rename_command("root.c", "d"))
            .unwrap();
        if is_reloaded {
            session = reload_session(&session);
        }
        session
            .apply_command(&build_restore_command("root.a"))
            .unwrap();
        assert_eq!(list_capacities(&session, "a b d"), ["50", "40", "10"]);
        assert_eq!(
            get_property_value(&session, "queue-mappings").unwrap(),
            "u:ana:a,u:cy:d"
        );
        assert_eq!(
            get_property_value(&session, "root.queues").unwrap(),
            "a,b,d"
        );
    }
}

#[test]
fn restore_in_removal_order_yields_original_queue_list() {
    for queues in [["root.a", "root.b"], ["root.b", "root.a"]] {
        let mut session = open_session(THREE_QUEUES);
        for queue in queues {
            let redistribution = RedistributionMode::SingleSibling("root.c".into());
            session
                .apply_command(&Command::RemoveQueue {
                    queue: queue.into(),
                    redistribution,
                    locked: vec![],
                })
                .unwrap();
        }
        for queue in queues {
            session
                .apply_command(&build_restore_command(queue))
                .unwrap();
        }
        assert_eq!(
            get_property_value(&session, "root.queues").unwrap(),
            "a,b,c"
        );
        assert_eq!(list_capacities(&session, "a b c"), ["50", "40", "10"]);
    }
}

#[test]
fn remove_queue_skips_siblings_without_label_access() {
    let mut session = open_session(&format!("{THREE_QUEUES} \n {GPU_LABEL_SETTINGS}"));
    let redistribution = RedistributionMode::Proportional;
    session
        .apply_command(&Command::RemoveQueue {
            queue: "root.a".into(),
            redistribution,
            locked: vec![],
        })
        .unwrap();
    assert!(session.analysis().can_start());
    assert!(
        !serialize_saved_file(&session).contains("gpu"),
        "{}",
        serialize_saved_file(&session)
    );
}

#[test]
fn restore_preserves_edits_made_after_removal() {
    let mut session = open_session(THREE_QUEUES);
    let redistribution = RedistributionMode::SingleSibling("root.c".into());
    session
        .apply_command(&Command::RemoveQueue {
            queue: "root.b".into(),
            redistribution,
            locked: vec![],
        })
        .unwrap();
    session
        .apply_command(&Command::Batch(vec![
            build_set_command("root.a.capacity", "45"),
            build_set_command("root.c.capacity", "55"),
        ]))
        .unwrap();
    session
        .apply_command(&build_restore_command("root.b"))
        .unwrap();
    assert_eq!(list_capacities(&session, "a b c"), ["45", "40", "15"]);
}

#[test]
fn remove_queue_rejects_locked_recipient() {
    let redistribution = RedistributionMode::SingleSibling("root.a".into());
    let locked = vec!["root.a".into()];
    let reason = capture_rejection_message(
        open_session(THREE_QUEUES),
        Command::RemoveQueue {
            queue: "root.b".into(),
            redistribution,
            locked,
        },
    );
    assert_eq!(
        reason,
        "no unlocked sibling can take the capacity of root.b"
    );
}
