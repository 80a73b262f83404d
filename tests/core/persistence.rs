//! Drafts and rollouts of every stored format version load completely. The fixtures are immutable;
//! a new format version adds its own.

use headroom_core::config::queue_tree::QueueId;
use headroom_core::rollout::client::{Rollout, RolloutAction};
use headroom_core::session::{Baseline, Session, StoredDraft, query};
use headroom_core::{HadoopVersion, Result};

use crate::rollout_harness::FaultInjectingClient;
use crate::simulated_cluster::parse_properties;
use crate::support::*;

const DRAFT: &str = include_str!("../fixtures/stored/1/draft.json");
const FILES: &str = include_str!("../fixtures/stored/1/files.json");
/// The scheduler properties of the ResourceManager that the responses were recorded from.
const RECORDED_PROPERTIES: &str = "root.queues = a,b; root.a.capacity = 70; root.b.capacity = 30;\
    root.accessible-node-labels.gpu.capacity = 100; \
    root.a.accessible-node-labels.gpu.capacity = 100";

#[test]
fn version_1_draft_restores_edits_baseline_and_cluster() -> Result<()> {
    let draft = StoredDraft::from_json(DRAFT)?;
    let session = Session::from_stored(&draft, FILES)?;
    assert_eq!(
        (draft.metadata.note.as_deref(), session.version()),
        (Some("Before the move"), HadoopVersion::ALL[1])
    );
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(
            "root.queues = etl,c \n root.etl.capacity = 75 \n root.c.capacity = 25"
        )
    );
    assert_eq!(
        session
            .get_or_build_opened_configuration()
            .get("yarn.scheduler.capacity.root.queues")
            .as_deref(),
        Some("a,b")
    );
    assert_eq!(get_min_memory(&session, "root.etl"), 153_600);
    assert_eq!(
        session
            .analysis()
            .compute_maximum_allocation(QueueId::new(1))[0],
        16_384
    );
    assert_eq!(
        session.clusters().original,
        open_session(TWO_QUEUES).cluster().clone()
    );
    Ok(())
}

/// The response's children add up to 80%, an error that is not reported for a running cluster.
#[test]
fn inference_error_suppression_is_independent_of_stored_message() -> Result<()> {
    let directory = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/fixtures/stored/1-response"
    );
    let read_fixture = |name| std::fs::read_to_string(format!("{directory}/{name}")).unwrap();
    let draft = StoredDraft::from_json(&read_fixture("draft.json"))?;
    let stored_files = read_fixture("files.json");
    let reworded_files = stored_files.replace("The children of root add up to", "Capacity sum:");
    assert_ne!(reworded_files, stored_files);
    for files in [stored_files, reworded_files] {
        let mut session = Session::from_stored(&draft, &files)?;
        assert!(session.analysis().can_start());
        assert!(!list_problem_codes(&session).contains(&"children-sum"));
        assert_eq!(
            get_property_value(&session, "root.a.priority").as_deref(),
            Some("3")
        );

        session.apply_command(&build_set_command("root.b.capacity", "40"))?;
        assert!(list_problem_codes(&session).contains(&"children-sum"));
    }
    Ok(())
}

#[test]
fn newer_draft_version_is_rejected() {
    let result = StoredDraft::from_json(&DRAFT.replace(r#""version":1"#, r#""version":2"#));
    assert!(result.is_err_and(|error| error.to_string().contains("later")));
}

#[test]
fn version_1_draft_uses_opened_files_as_default_merge_base() -> Result<()> {
    let draft = StoredDraft::from_json(include_str!("../fixtures/stored/1-live/draft.json"))?;
    let mut session =
        Session::from_stored(&draft, include_str!("../fixtures/stored/1-live/files.json"))?;
    let client = FaultInjectingClient::new(RECORDED_PROPERTIES);
    client.update_properties("root.b.priority = 1");
    client.apply_draft(&mut session);
    let expected =
        format!("{RECORDED_PROPERTIES}; root.b.priority = 1; root.a.user-limit-factor = 3");
    assert_eq!(client.clone_properties(), parse_properties(&expected));
    Ok(())
}

#[test]
fn version_1_draft_restores_merge_base_resolutions_and_baseline() -> Result<()> {
    let draft = StoredDraft::from_json(include_str!("../fixtures/stored/1-merged/draft.json"))?;
    let session = Session::from_stored(
        &draft,
        include_str!("../fixtures/stored/1-merged/files.json"),
    )?;
    let changes = query::list_property_changes(&session);
    let values: Vec<_> = changes
        .iter()
        .map(|change| change.format_values().join(" to "))
        .collect();
    assert_eq!(session.find_live_address(), Some("http://rm"));
    assert_eq!(values, [r#""1" to not set"#, r#""3" to "2""#]);
    assert_eq!(
        query::build_plan(&session)?.format_summary(),
        "1 step, no restart"
    );
    Ok(())
}

#[test]
fn selected_baseline_is_stored_with_edits() {
    let mut session = open_session(TWO_QUEUES);
    let files_revision = session.compute_files_revision();
    session.set_baseline(Baseline::Other(
        "Monday".into(),
        Box::new(open_session_with_command(
            TWO_QUEUES,
            build_set_command("root.a.priority", "1"),
        )),
    ));
    assert_ne!(session.compute_files_revision(), files_revision);
    let reloaded = reload_session(&session);
    assert_eq!(
        (
            reloaded.find_baseline_name(),
            serialize_saved_file(&reloaded)
        ),
        (Some("Monday"), build_configuration_xml(TWO_QUEUES))
    );
    assert_eq!(
        query::list_property_changes(&reloaded)[0].format_values(),
        [r#""1""#, "not set"]
    );
}

/// Each fixture is a removal of root.b whose stop step is applied.
#[test]
fn stored_rollout_of_each_version_resumes_and_rolls_back() -> Result<()> {
    let fixtures = [
        include_str!("../fixtures/stored/rollouts/unversioned.json"),
        include_str!("../fixtures/stored/rollouts/1.json"),
    ];
    let mut without_b = parse_properties(&format!(
        "{RECORDED_PROPERTIES}; root.queues = a; root.a.capacity = 100"
    ));
    without_b.remove("root.b.capacity");
    for json in fixtures {
        let rollout = Rollout::from_json(json)?;
        assert_eq!(
            (rollout.address(), rollout.describe_progress().as_str()),
            ("http://rm", "Step 1 of 3 is applied.")
        );
        for (mut rollout, expected) in [
            (rollout.to_rollback(), parse_properties(RECORDED_PROPERTIES)),
            (rollout, without_b.clone()),
        ] {
            let client = FaultInjectingClient::new(RECORDED_PROPERTIES);
            client.update_properties("root.b.state = STOPPED");
            rollout.update_progress_from_snapshot(&client.fetch_snapshot())?;
            assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Finish));
            assert_eq!(client.clone_properties(), expected);
            assert!(client.cluster.borrow().stopped_queues.is_empty());
        }
    }
    Ok(())
}

#[test]
fn newer_rollout_version_is_rejected() {
    assert!(
        Rollout::from_json(r#"{"version": 2}"#)
            .unwrap_err()
            .to_message()
            .contains("has format version 2")
    );
}
