//! What-if clusters, numeric input, opening files into a draft, and the list of stored drafts.

use headroom_core::edit::Command;
use headroom_core::format::ExportFormat;
use headroom_core::resource::cluster::{
    Cluster, NodeGroup, format_node_amount, parse_node_resource_value,
};
use headroom_core::resource::{GPU, ResourceType, parse_file_size};
use headroom_core::session::{
    Baseline, DraftMetadata, InputFiles, OpeningConflict, Session, StoredDraft, UnreadableDraft,
    assign_draft_names, build_recovery_archive, query,
};
use proptest::prelude::*;

use crate::support::*;

const GB: i64 = 1024;

const FAIR_FILE: &str = r#"<allocations>
<queue name="a"><weight>1</weight><minResources>614400 mb,20 vcores</minResources></queue>
<queue name="b"><weight>1</weight></queue>
<queue name="c"><weight>2</weight><maxResources>512000 mb,80 vcores</maxResources></queue>
</allocations>"#;

fn build_cluster_edit(session: &Session, edit: impl FnOnce(&mut Cluster)) -> Command {
    let mut cluster = session.cluster().clone();
    edit(&mut cluster);
    Command::SetCluster(cluster)
}

fn edit_cluster(session: &mut Session, edit: impl FnOnce(&mut Cluster)) {
    session
        .apply_command(&build_cluster_edit(session, edit))
        .unwrap();
}

fn parse_input_files(files: &[(&str, &str)]) -> InputFiles {
    create_input_files(files).unwrap()
}

#[test]
fn what_if_updates_fair_conversion_in_same_undo_step() {
    let mut session = open_files(&[("fair-scheduler.xml", FAIR_FILE)]);
    edit_cluster(&mut session, |cluster| {
        cluster.add_node_group(NodeGroup::new(18, 100 * GB, 16))
    });
    let committed_file = serialize_saved_file(&session);
    let what_if = build_cluster_edit(&session, |cluster| cluster.nodes[0].count = 12);

    session.preview_command(&what_if).unwrap();
    let committed_analysis = session.analyze_saved_cluster().unwrap();
    let get_committed_and_what_if_memory = |queue| {
        (
            committed_analysis
                .get_effective_min(queue, "", "memory-mb")
                .unwrap(),
            get_min_memory(&session, queue),
        )
    };
    assert_eq!(
        get_committed_and_what_if_memory("root.a"),
        (650 * GB, 600 * GB)
    );
    assert_eq!(
        get_committed_and_what_if_memory("root.b"),
        (650 * GB, 200 * GB)
    );

    session.cancel_transaction();
    assert_eq!(session.cluster().count_nodes(), 18);
    assert_eq!(serialize_saved_file(&session), committed_file);
    session.apply_command(&what_if).unwrap();
    session.undo();
    assert_eq!(session.cluster().count_nodes(), 18);
    assert_eq!(serialize_saved_file(&session), committed_file);
}

#[test]
fn edited_fair_conversion_is_not_replaced() {
    let mut session = open_files(&[
        ("fair-scheduler.xml", FAIR_FILE),
        ("cluster.json", ONE_NODE),
    ]);
    set_property(&mut session, "root.b.state", "STOPPED");
    let expected = serialize_saved_file(&session);
    edit_cluster(&mut session, |cluster| cluster.nodes[0].count = 18);
    assert_eq!(serialize_saved_file(&session), expected);
}

#[test]
fn cluster_reset_preserves_group_name_after_group_removal() {
    let mut session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        ("cluster.json", LABELED_CLUSTER),
    ]);
    let mut expected = session.cluster().clone();
    expected.nodes[1].name = "trainers".into();
    edit_cluster(&mut session, |cluster| {
        cluster.nodes.remove(0);
    });
    edit_cluster(&mut session, |cluster| {
        cluster.nodes[0].name = "trainers".into()
    });
    edit_cluster(&mut session, |cluster| {
        cluster.add_node_group(NodeGroup {
            name: "new".into(),
            ..NodeGroup::new(1, GB, 1)
        })
    });
    session.apply_command(&Command::ResetCluster).unwrap();
    assert_eq!(session.cluster(), &expected);
}

#[test]
fn first_partition_nodes_are_committed_unless_what_if_is_active() {
    let add_labeled_group = |cluster: &mut Cluster| {
        cluster.add_node_group(NodeGroup {
            label: "gpu".into(),
            ..NodeGroup::new(4, GB, 1)
        })
    };
    let mut session = open_session(TWO_QUEUES);
    let expected = session.cluster().clone();
    edit_cluster(&mut session, add_labeled_group);
    assert!(!session.clusters().is_what_if());

    session.undo();
    edit_cluster(&mut session, |cluster| cluster.nodes[0].count = 2);
    edit_cluster(&mut session, add_labeled_group);
    session.apply_command(&Command::ResetCluster).unwrap();
    assert_eq!(session.cluster(), &expected);
}

#[test]
fn opening_labels_preserves_what_if_cluster() {
    let mut session = open_session(TWO_QUEUES);
    edit_cluster(&mut session, |cluster| cluster.nodes[0].count = 2);
    let labels = r#"{"nodeLabelInfo": [{"name": "gpu", "exclusivity": "false"}]}"#;
    session
        .open_additional_files(parse_input_files(&[("get-node-labels.json", labels)]))
        .unwrap();
    session.apply_command(&Command::ResetCluster).unwrap();
    assert_eq!(session.cluster().count_nodes(), 1);
    assert_eq!(session.cluster().labels.len(), 1);
}

#[test]
fn node_resource_values_are_exact_or_rejected() {
    let parse = |resource_type, text| {
        parse_node_resource_value(&resource_type, text).map_err(|error| error.to_sentence())
    };
    assert_eq!(parse(ResourceType::new_memory(), "1.5"), Ok(1536));
    assert_eq!(parse(ResourceType::from_name(GPU), "0"), Ok(0));
    assert_eq!(
        parse(ResourceType::new_memory(), "0"),
        Err("A node's memory must be more than 0.".into())
    );
    assert_eq!(
        parse(ResourceType::new_vcores(), "2.5"),
        Err("2.5 is not a whole number. Type 2 or 3.".into())
    );
    assert_eq!(
        parse(ResourceType::new_memory(), "1.1"),
        Err("1126.4 MB is not a whole number. Type 1126 MB or 1127 MB.".into())
    );
    for text in [
        "0,500",
        ",500",
        "1.5,3",
        "1234,567",
        "12,7",
        "-1",
        "9007199254740993 MB",
    ] {
        assert!(parse(ResourceType::new_memory(), text).is_err(), "{text}");
    }
    for amount in [1, 1126, 1152, 57_343, 65_536] {
        let text = format_node_amount(&ResourceType::new_memory(), amount);
        assert_eq!(
            parse_node_resource_value(&ResourceType::new_memory(), &text),
            Ok(amount)
        );
    }
}

#[test]
fn file_size_in_bytes_must_be_integer() {
    let sizes = ["12", "12 B", "1.5 KB", "1.5", "1.5 B"].map(parse_file_size);
    assert_eq!(sizes, [Some(12), Some(12), Some(1536), None, None]);
}

#[test]
fn scheduler_file_conflicts_with_inherited_files() {
    let scheduler = build_configuration_xml(TWO_QUEUES);
    let files = parse_input_files(&[("capacity-scheduler.xml", &scheduler)]);
    let inherited = [
        "yarn-site.xml",
        "resource-types.xml",
        "1 node",
        "the jobs and placement tests",
    ];
    let session = open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        (
            "yarn-site.xml",
            &build_configuration_xml("yarn.acl.enable = true"),
        ),
        (
            "resource-types.xml",
            &build_configuration_xml("yarn.resource-types = yarn.io/gpu"),
        ),
        ("cluster.json", ONE_NODE),
        ("jobs.json", r#"{"tests": [{"user": "etl"}]}"#),
    ]);
    assert_eq!(
        session.find_opening_conflict(&files),
        Ok(Some(OpeningConflict::Inherits(
            inherited.map(Into::into).into()
        )))
    );
    let complete_files = parse_input_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("cluster.json", ONE_NODE),
    ]);
    assert_eq!(
        open_session(TWO_QUEUES).find_opening_conflict(&complete_files),
        Ok(None)
    );
}

#[test]
fn multiple_scheduler_files_are_rejected() {
    let files = parse_input_files(&[
        ("east.xml", &build_configuration_xml(TWO_QUEUES)),
        ("west.xml", FAIR_FILE),
    ]);
    let error = files.require_single_scheduler().err().unwrap();
    assert_eq!(
        error.to_message(),
        "east.xml and west.xml are each a scheduler configuration. Open one at a time"
    );
}

#[test]
fn recovered_cluster_file_excludes_what_if_nodes() {
    let mut session = open_session(TWO_QUEUES);
    edit_cluster(&mut session, |cluster| cluster.nodes[0].count = 7);
    let files = session
        .to_stored_draft(DraftMetadata::default())
        .recover_files(&session.serialize_opened_files())
        .unwrap();
    let count_nodes = |name| {
        let (_, content) = files
            .iter()
            .find(|(file_name, _)| file_name == name)
            .unwrap();
        Cluster::from_json(str::from_utf8(content).unwrap())
            .unwrap()
            .count_nodes()
    };
    assert_eq!(
        ["cluster.json", "cluster-what-if.json"].map(count_nodes),
        [1, 7]
    );
}

#[test]
fn other_files_conflict_only_with_edits() {
    let site = build_configuration_xml("yarn.acl.enable = true");
    let files = parse_input_files(&[("yarn-site.xml", &site), ("cluster.json", ONE_NODE)]);
    let mut session = open_session_with_site(TWO_QUEUES, "yarn.acl.enable = true");
    assert_eq!(session.find_opening_conflict(&files), Ok(None));
    set_property(&mut session, "yarn.acl.enable", "false");
    edit_cluster(&mut session, |cluster| cluster.nodes[0].count = 2);
    let replaced_items = vec![
        "your edits to yarn-site.xml".into(),
        "the 2 nodes that you entered".into(),
    ];
    assert_eq!(
        session.find_opening_conflict(&files),
        Ok(Some(OpeningConflict::Replaces(replaced_items)))
    );
}

#[test]
fn properties_format_rejects_name_with_equals_sign() {
    let lines =
        "yarn.scheduler.capacity.root.queues=a\nyarn.scheduler.capacity.root.a.capacity=100\n";
    let mut session = open_files(&[("queues.properties", lines)]);
    set_property(&mut session, "root.a=b.capacity", "0");
    let error =
        query::serialize_file(&session, &query::list_files_to_save(&session)[0]).unwrap_err();
    assert!(
        error
            .to_message()
            .contains("root.a=b.capacity\" contains ="),
        "{error}"
    );
}

#[test]
fn drafts_with_equal_names_are_numbered_by_creation() {
    let session = open_session(TWO_QUEUES);
    let drafts = ["2", "1"].map(|id| {
        session.to_stored_draft(DraftMetadata {
            id: id.into(),
            summary: session.summarize_queues(),
            ..DraftMetadata::default()
        })
    });
    assert_eq!(
        assign_draft_names(&drafts),
        [
            "capacity-scheduler.xml: a and b (2)",
            "capacity-scheduler.xml: a and b"
        ]
    );
}

#[test]
fn newer_draft_format_reports_version_and_recovers_files() {
    let record = r#"{"version": 99, "title": "queues.xml", "edits": {}}"#;
    let draft = UnreadableDraft::new("1", record, &StoredDraft::from_json(record).unwrap_err());
    assert_eq!(draft.name, "queues.xml");
    assert_eq!(
        draft.cause,
        "It was stored by a later Headroom, in format version 99."
    );

    // The archive entries are uncompressed, so their text can be searched.
    let archive =
        build_recovery_archive(record, &[open_session(TWO_QUEUES).serialize_opened_files()])
            .unwrap();
    let text = String::from_utf8_lossy(&archive);
    for expected in [
        record,
        "files-1/opened/capacity-scheduler.xml",
        &build_configuration_xml(TWO_QUEUES),
    ] {
        assert!(text.contains(expected), "{expected}");
    }
}

proptest! {
    #![proptest_config(build_seeded_config(1500))]

    #[test]
    fn export_preserves_property_name_or_fails(
        name in r#"[#a^][ a,#^'"\\=<&é:~1\n\t]{0,6}[a\u{a0}]"#,
        format_index in 0..ExportFormat::ALL.len(),
    ) {
        let escaped_name = name.replace('&', "&amp;").replace('<', "&lt;");
        let property = format!("<property><name>{escaped_name}</name><value>1</value></property></configuration>");
        let session = open_xml(&build_configuration_xml(TWO_QUEUES).replace("</configuration>", &property));
        let export_format = ExportFormat::ALL[format_index];
        match query::export_configuration(&session, export_format, 0) {
            Ok(export) => {
                let mut reopened = open_files(&[("export", &export.text)]);
                reopened.set_baseline(Baseline::Other("exported".into(), Box::new(session)));
                prop_assert_eq!(query::list_property_changes(&reopened), []);
            }
            Err(_) => prop_assert!(matches!(export_format, ExportFormat::Properties | ExportFormat::Dataproc)),
        }
    }
}
