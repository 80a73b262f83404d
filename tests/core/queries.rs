//! The queries in `session::query` that the page renders.

use std::collections::BTreeMap;

use headroom_core::config::keys::Key;
use headroom_core::edit::Command;
use headroom_core::model::settings::{CapacityValue, ResourceTypeField};
use headroom_core::model::validation::RefreshCompatibility;
use headroom_core::resource::MEMORY;
use headroom_core::scheduler::admission::Submission;
use headroom_core::session::query::{
    AdmissionStatus, CapacityField, JobStatus, QueueContext, RolloutReadiness,
};
use headroom_core::session::{Baseline, Session, query};
use serde_json::json;

use crate::support::*;

const NESTED_QUEUES: &str = "root.queues = a,b \n root.a.capacity = 70 \n root.b.capacity = 30
    root.b.queues = x \n root.b.x.capacity = 100";

fn get_queue<'a>(session: &'a Session, path: &str) -> QueueContext<'a> {
    let analysis = session.analysis();
    QueueContext {
        analysis,
        partition: analysis.find_partition("").unwrap(),
        id: analysis.tree().find_queue_by_path(path).unwrap(),
    }
}

#[test]
fn capacity_input_parses_as_share_or_absolute_resource() {
    let session = open_session(TWO_QUEUES);
    let parse_input = |share, input| {
        let field = CapacityField {
            queue: "root.a".into(),
            label: String::new(),
            resource: MEMORY,
            resource_type: &session.analysis().settings.types[MEMORY],
            share,
            is_linked: true,
        };
        query::parse_capacity_input(field, input)
    };
    assert!(matches!(parse_input(CapacityValue::WEIGHT, " 3 "),
        Ok(Command::SetShare { resource: None, share, .. }) if share == CapacityValue::WEIGHT.with_value(3.0)));
    assert!(matches!(
        parse_input(CapacityValue::PERCENT, "2 GB"),
        Ok(Command::SetGuarantee { amount: 2048, .. })
    ));
    assert!(matches!(
        parse_input(CapacityValue::ABSOLUTE, "512"),
        Ok(Command::SetGuarantee { amount: 512, .. })
    ));
    assert!(parse_input(CapacityValue::PERCENT, "half").is_err());
}

#[test]
fn only_tags_of_a_resource_type_accept_text() {
    let is_accepted =
        |field, input| query::parse_type_field_input("fpga".into(), field, input).is_ok();
    assert!(is_accepted(ResourceTypeField::Tags, "fast"));
    assert!(is_accepted(ResourceTypeField::MaximumAllocation, " 4 "));
    assert!(is_accepted(ResourceTypeField::MaximumAllocation, ""));
    assert!(!is_accepted(ResourceTypeField::MaximumAllocation, "fast"));
}

#[test]
fn property_input_is_prefixed_unless_fully_qualified() {
    let parse_input = |name, value| query::parse_property_input("yarn.a.", name, value).ok();
    assert_eq!(
        parse_input("b", "1"),
        Some(Command::set_property("yarn.a.b", "1"))
    );
    assert_eq!(
        parse_input("yarn.b", "1"),
        Some(Command::set_property("yarn.b", "1"))
    );
    assert_eq!(parse_input("b", ""), None);
}

#[test]
fn job_setting_accepts_each_separator() {
    for input in ["a.b=1", "a.b 1", " a.b: 1 ", "a.b =1"] {
        assert_eq!(query::parse_job_setting(input), Ok(("a.b", "1")), "{input}");
    }
    assert!(query::parse_job_setting("a.b").is_err());
}

#[test]
fn percent_input_is_between_0_and_100() {
    assert_eq!(
        [" 25% ", "100", "101", "-1"].map(query::parse_percent),
        [Some(25.0), Some(100.0), None, None]
    );
}

#[test]
fn node_form_error_identifies_invalid_field() {
    let session = open_session(TWO_QUEUES);
    let types = session.analysis().settings.types.countable_types();
    let labels = [
        query::NODE_COUNT_LABEL.to_owned(),
        query::format_node_amount_label(&types[0]),
        query::format_node_amount_label(&types[1]),
    ];
    let parse_form = |inputs: [&str; 3]| {
        let texts: BTreeMap<_, _> = labels
            .iter()
            .cloned()
            .zip(inputs.map(String::from))
            .collect();
        query::parse_node_group(types, &texts)
            .map(|group| (group.count, group.get_amount("memory-mb")))
            .map_err(|error| error.field_label.unwrap())
    };
    assert_eq!(parse_form(["3", "64", "16"]), Ok((3, 65536)));
    assert_eq!(parse_form(["0", "64", "16"]), Err(labels[0].clone()));
    assert_eq!(parse_form(["3", "64", ""]), Err(labels[2].clone()));
}

#[test]
fn parent_supports_only_flexible_auto_creation() {
    let mut session = open_session(NESTED_QUEUES);
    let get_keys =
        |session: &Session, path| query::find_auto_creation_keys(get_queue(session, path));
    assert_eq!(
        get_keys(&session, "root.b").supported,
        [Key::AutoQueueCreationV2]
    );
    assert_eq!(get_keys(&session, "root.a").enabled, None);
    for key in [Key::AutoCreateChildQueue, Key::AutoQueueCreationV2] {
        session
            .apply_command(&query::build_auto_creation_command("root.a", key.name()))
            .unwrap();
        assert_eq!(get_keys(&session, "root.a").enabled, Some(key));
    }
}

#[test]
fn queue_lookups_resolve_leaf_ancestor_and_candidate_parents() {
    let session = open_session(NESTED_QUEUES);
    assert_eq!(query::find_first_leaf_path(&session, "root.b"), "root.b.x");
    assert_eq!(
        query::find_first_leaf_path(&session, "root.missing"),
        "root.a"
    );
    assert_eq!(
        query::find_nearest_queue_path(&session, "root.b.missing"),
        "root.b"
    );
    assert_eq!(
        query::list_candidate_parents(&session, "root.b", ""),
        ["root.a"]
    );
}

#[test]
fn parent_has_fewer_limits_than_a_leaf() {
    let session = open_session(NESTED_QUEUES);
    let count_limits = |path| query::build_limit_rows(get_queue(&session, path)).len();
    assert_eq!(count_limits("root.b"), 1);
    assert_eq!(count_limits("root.b.x"), 8);
}

#[test]
fn queue_without_label_access_has_no_partition_limits() {
    let lines = format!("{TWO_QUEUES} \n root.a.accessible-node-labels = other");
    let session = open_session_with_gpus(&lines, r#"{"jobs": []}"#, Default::default());
    let list_limits = |path| {
        query::build_limit_rows(QueueContext {
            partition: session.analysis().find_partition("gpu").unwrap(),
            ..get_queue(&session, path)
        })
    };
    let limits = list_limits("root.a");
    assert_eq!(limits[0].value, "No access to gpu");
    assert_eq!(limits[1].title, "Maximum allocation");
    assert_eq!(list_limits("root.b")[1].title, "User limit");
}

#[test]
fn nominal_shares_exist_only_without_nodes() {
    let has_shares =
        |session: Session| query::compute_nominal_shares(session.analysis(), "", MEMORY).is_some();
    assert!(has_shares(open_files(&[(
        "capacity-scheduler.xml",
        &build_configuration_xml(TWO_QUEUES)
    )])));
    assert!(!has_shares(open_session(TWO_QUEUES)));
}

#[test]
fn field_state_is_mixed_for_different_values() {
    let session = open_session_with_command(TWO_QUEUES, build_set_command("root.a.capacity", "60"));
    let names = ["a", "b"].map(|name| format!("yarn.scheduler.capacity.root.{name}.capacity"));
    let single = query::PropertyFieldState::from_session(&session, &names[..1]);
    assert_eq!([single.text, single.original_value], ["60", "70"]);
    assert!(single.is_changed && !single.is_mixed);
    let both = query::PropertyFieldState::from_session(&session, &names);
    assert!(both.is_mixed && both.text.is_empty());
}

#[test]
fn start_failure_overrides_the_admission_outcome() {
    let check_status = |lines: &str, queue: &str, expected: AdmissionStatus| {
        let session = open_session(lines);
        let submission = Submission {
            user: "ana".into(),
            queue: queue.into(),
            ..Submission::default()
        };
        let result = query::evaluate_submission(&session, &submission);
        assert_eq!(query::classify_admission(&session, &result), expected);
    };
    check_status(TWO_QUEUES, "a", AdmissionStatus::Accepted("root.a"));
    check_status(TWO_QUEUES, "missing", AdmissionStatus::Rejected);
    check_status(
        &TWO_QUEUES.replace("70", "80"),
        "a",
        AdmissionStatus::StartFailure,
    );
}

#[test]
fn rollout_requires_valid_baseline() {
    let classify_edit = |lines: &str| {
        let mut session =
            open_session_with_command(lines, build_set_command("root.a.capacity", "70"));
        session.set_baseline(Baseline::OpenedFiles);
        query::classify_rollout(&session)
    };
    assert_eq!(
        classify_edit(TWO_QUEUES),
        RolloutReadiness::Validated(RefreshCompatibility::Accepted)
    );
    assert_eq!(
        classify_edit(&TWO_QUEUES.replace("70", "80")),
        RolloutReadiness::BaselineStartFailure
    );
}

#[test]
fn jobs_and_allocations_are_classified() {
    let build_job = |queue: &str, count: u32| {
        let resources = json!({"memory-mb": 1024, "vcores": 1});
        json!({"user": "ana", "queue": queue, "am": {"resources": resources}, "containers": {"count": count, "resources": resources}})
    };
    let jobs = json!({"jobs": [build_job("a", 2), build_job("b", 500), build_job("missing", 1)]});
    let lines = format!("{TWO_QUEUES} \n root.b.user-limit-factor = 2");
    let session = open_files(&[
        ("capacity-scheduler.xml", &build_configuration_xml(&lines)),
        ("cluster.json", ONE_NODE),
        ("jobs.json", &jobs.to_string()),
    ]);
    let simulation = run_simulation(&session);
    let outcomes = [0, 1, 2].map(|index| simulation.compute_outcome(index));
    assert_eq!(
        outcomes.each_ref().map(query::classify_job),
        [JobStatus::Satisfied, JobStatus::Limited, JobStatus::Failed]
    );
    assert_eq!(
        query::find_limited_request(&outcomes[1]).requested_count,
        500
    );

    let contention = simulation.compute_contention("").unwrap();
    let leaves = query::list_allocated_leaves(&contention, MEMORY);
    let has_notes: Vec<_> = leaves
        .iter()
        .map(|usage| {
            (
                usage.path.as_str(),
                !query::describe_allocation(usage, false, MEMORY).is_empty(),
            )
        })
        .collect();
    assert_eq!(has_notes, [("root.a", false), ("root.b", true)]);
}
