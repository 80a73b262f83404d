//! Basic edit commands, transactions and the outline rows.

use headroom_core::config::queue_tree::QueueId;
use headroom_core::edit::{Command, NewQueueRequest, RedistributionMode};
use headroom_core::model::settings::{CapacityValue, ResourceTypeField};
use headroom_core::resource::GPU;
use headroom_core::session::query::outline;
use headroom_core::session::query::outline::CollapseState;
use headroom_core::session::{InputFiles, OpenOutcome};

use crate::support::*;

const NESTED_QUEUES: &str = "root.queues = a, b \n root.a.capacity = 1w \n root.a.queues = x \n \
    root.a.x.capacity = 100 \n root.ab.capacity = 5 \n root.b.capacity = 3w";

fn build_add_command(parent: &str, name: &str) -> Command {
    Command::AddQueue {
        parent: parent.into(),
        request: NewQueueRequest {
            donors: RedistributionMode::Disabled,
            ..NewQueueRequest::from_name(name)
        },
    }
}

#[test]
fn new_queue_uses_sibling_capacity_type() {
    check_edit(
        TWO_QUEUES,
        build_add_command("root", "c"),
        &format!(
            "{} \n root.c.capacity = 0",
            TWO_QUEUES.replace("a,b", "a,b,c")
        ),
    );
    check_edit(
        NESTED_QUEUES,
        build_add_command("root", "c"),
        &format!(
            "{} \n root.c.capacity = 1w",
            NESTED_QUEUES.replace("a, b", "a, b, c")
        ),
    );
}

#[test]
fn first_child_has_full_capacity_and_is_inserted_after_parent() {
    check_edit(
        TWO_QUEUES,
        build_add_command("root.a", "x"),
        &TWO_QUEUES.replace(
            "= 70",
            "= 70 \n root.a.queues = x \n root.a.x.capacity = 100",
        ),
    );
}

#[test]
fn invalid_queue_name_is_rejected() {
    for name in ["", "a", "x.y", "x,y", "x y", "accessible-node-labels"] {
        assert!(
            open_session(TWO_QUEUES)
                .apply_command(&build_add_command("root", name))
                .is_err(),
            "{name}"
        );
    }
}

#[test]
fn remove_queue_deletes_subtree_and_is_restorable() {
    let remove = Command::RemoveQueue {
        queue: "root.a".into(),
        redistribution: RedistributionMode::Disabled,
        locked: vec![],
    };
    check_edit(
        NESTED_QUEUES,
        remove.clone(),
        "root.queues = b \n root.ab.capacity = 5 \n root.b.capacity = 3w",
    );

    let mut session = open_session(NESTED_QUEUES);
    session.apply_command(&remove).unwrap();
    let rows = outline::build_outline_rows(
        &session,
        session.analysis().tree(),
        &CollapseState::from_tree(session.analysis().tree()),
        "",
    );
    assert_eq!(
        rows.iter()
            .map(|row| (
                row.path.as_str(),
                row.status == outline::OutlineRowStatus::Removed
            ))
            .collect::<Vec<_>>(),
        [("root", false), ("root.b", false), ("root.a", true)]
    );
    session
        .apply_command(&build_restore_command("root.a"))
        .unwrap();
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(NESTED_QUEUES)
    );
}

#[test]
fn search_includes_ancestors_and_collapsed_subtrees() {
    let session = open_session(NESTED_QUEUES);
    let tree = session.analysis().tree();
    let mut collapse_state = CollapseState::from_tree(tree);
    collapse_state.set_collapsed("root.a", true);
    let list_matching_paths = |search| {
        outline::build_outline_rows(&session, session.analysis().tree(), &collapse_state, search)
            .iter()
            .map(|row| row.path.to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(list_matching_paths(""), ["root", "root.a", "root.b"]);
    assert_eq!(list_matching_paths("X"), ["root", "root.a", "root.a.x"]);
}

#[test]
fn vector_entry_edit_preserves_other_entries() {
    let format_lines = |capacity| {
        format!(
            "legacy-queue-mode.enabled = false \n root.queues = a \n root.a.capacity = {capacity}"
        )
    };
    let vcores = Command::SetShare {
        queue: "root.a".into(),
        label: String::new(),
        resource: Some(1),
        share: CapacityValue::Weight(2.0),
    };
    check_edit(
        &format_lines("[memory=10Gi, vcores=4]"),
        vcores.clone(),
        &format_lines("[memory=10Gi, vcores=2w]"),
    );
    check_edit(
        &format_lines("25"),
        vcores,
        &format_lines("[memory=25%,vcores=2w]"),
    );
}

#[test]
fn capacity_type_change_preserves_guarantee() {
    let convert = Command::ConvertShare {
        queue: "root.b".into(),
        label: String::new(),
        resource: None,
        capacity_mode: CapacityValue::Absolute(0.0),
    };
    check_edit(
        TWO_QUEUES,
        convert,
        &TWO_QUEUES.replace("= 30", "= [memory=30720,vcores=30]"),
    );
}

#[test]
fn preview_transaction_is_one_undo_step_and_cancelable() {
    let mut session = open_session(TWO_QUEUES);
    for text in ["2", "25"] {
        session
            .preview_command(&build_set_command("root.a.capacity", text))
            .unwrap();
    }
    assert_eq!(get_min_memory(&session, "root.a"), 25600);
    session.commit_transaction();
    session
        .preview_command(&build_set_command("root.a.capacity", "1"))
        .unwrap();
    session.cancel_transaction();
    assert_eq!(get_min_memory(&session, "root.a"), 25600);
    session.undo();
    assert_eq!(get_min_memory(&session, "root.a"), 71679);
    assert!(!session.can_undo());
    session.redo();
    assert_eq!(get_min_memory(&session, "root.a"), 25600);
}

#[test]
fn edit_propagates_through_variable_references() {
    let mut session = open_session(
        "root.queues = a,b \n root.a.capacity = 50 \n \
        root.b.capacity = ${yarn.scheduler.capacity.root.a.capacity}",
    );
    set_property(&mut session, "root.a.capacity", "25");
    assert_eq!(get_min_memory(&session, "root.b"), 25600);
}

#[test]
fn resource_type_edit_updates_vectors_and_nodes() {
    let cluster = r#"{"nodes": [{"resources": {"memory-mb": 8192, "vcores": 8, "gpu": 4}}]}"#;
    let scheduler = build_configuration_xml(
        "root.queues = a \n root.a.capacity = [memory=1024, gpu=3, vcores=1]",
    );
    let mut session = open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("cluster.json", cluster),
    ]);
    session
        .apply_command(&Command::AddResourceType { name: "gpu".into() })
        .unwrap();
    session
        .apply_command(&Command::SetTypeField {
            name: "gpu".into(),
            field: ResourceTypeField::MaximumAllocation,
            value: "2".into(),
        })
        .unwrap();
    session
        .apply_command(&Command::RenameResourceType {
            name: "gpu".into(),
            new_name: GPU.into(),
        })
        .unwrap();
    let analysis = session.analysis();
    assert!(analysis.can_start());
    assert_eq!(
        [
            analysis.get_effective_min("root", "", GPU),
            analysis.get_effective_min("root.a", "", GPU)
        ],
        [Some(4), Some(3)]
    );
    assert_eq!(analysis.compute_maximum_allocation(QueueId::new(1))[2], 2);

    session
        .apply_command(&Command::RemoveResourceType { name: GPU.into() })
        .unwrap();
    assert_eq!(
        get_property_value(&session, "root.a.capacity").as_deref(),
        Some("[memory=1024, vcores=1]")
    );
}

#[test]
fn adding_file_preserves_edits_and_is_undoable() {
    let mut session = open_session(TWO_QUEUES);
    set_property(&mut session, "root.a.maximum-allocation-mb", "16384");
    let site = headroom_core::config::xml::SourceFile::from_text(
        "yarn-site.xml",
        &build_configuration_xml("yarn.scheduler.maximum-allocation-mb = 32768"),
    );
    assert!(matches!(
        session.open_additional_files(InputFiles::from_sources([site]).unwrap()),
        Ok(OpenOutcome::Added { .. })
    ));
    assert!(session.analysis().can_start());
    assert_eq!(
        session
            .analysis()
            .compute_maximum_allocation(QueueId::new(1))[0],
        16384
    );
    session.undo();
    assert!(session.analysis().is_undetermined());
    session.undo();
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(TWO_QUEUES)
    );
}
