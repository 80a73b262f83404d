//! Three-way merge of a draft with concurrent changes on a live cluster.

use headroom_core::edit::{Command, MergeChoice};
use headroom_core::format::ExportFormat;
use headroom_core::model::diagnostic::Severity;
use headroom_core::model::settings::strip_scheduler_prefix;
use headroom_core::model::validation::RefreshCompatibility;
use headroom_core::rollout::client::{Rollout, RolloutAction};
use headroom_core::session::{Session, query};

use crate::rollout_harness::*;
use crate::simulated_cluster::parse_properties;
use crate::support::{
    get_property_value, list_problem_codes, open_session, open_session_with_site, reload_session,
};

const ORIGINAL: &str = "root.queues = a,b; root.a.capacity = 70; root.b.capacity = 30";
const RESIZE: &str = "root.a.capacity = 60; root.b.capacity = 40";
const REMOVE_B: &str = "root.queues = a; root.a.capacity = 100; root.b.capacity =";
const ACL_ON_B: &str = "root.b.acl_submit_applications = carol";

/// A draft with `local_edits`, connected to a cluster that has since received `remote_edits`.
fn open_diverged_draft(local_edits: &str, remote_edits: &str) -> (FaultInjectingClient, Session) {
    let client = FaultInjectingClient::new(ORIGINAL);
    let mut session = open_draft(ORIGINAL);
    edit_properties(&mut session, local_edits);
    client.update_properties(remote_edits);
    client.connect_session(&mut session);
    (client, session)
}

fn list_conflicts(session: &Session) -> Vec<&str> {
    let unresolved = session
        .list_remote_changes()
        .iter()
        .filter(|change| change.is_unresolved());
    unresolved
        .map(|change| strip_scheduler_prefix(&change.name))
        .collect()
}

fn list_changed_property_names(session: &Session) -> Vec<String> {
    query::list_property_changes(session)
        .iter()
        .map(|change| strip_scheduler_prefix(&change.name).to_owned())
        .collect()
}

fn resolve_all_conflicts(session: &mut Session, choice: MergeChoice) {
    let changes = session.list_remote_changes().to_vec();
    session.resolve_remote_changes(&changes, choice);
}

/// Runs the removal of root.b until it waits for the queue to drain.
fn interrupt_rollout_after_stop() -> (FaultInjectingClient, Session, Rollout) {
    let (client, mut session) = open_diverged_draft(REMOVE_B, "");
    let mut rollout = client.prepare_rollout(&mut session);
    client.cluster.borrow_mut().application_count = 2;
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Wait(2)));
    assert_eq!(rollout.describe_progress(), "Step 1 of 3 is applied.");
    client.cluster.borrow_mut().application_count = 0;
    (client, session, rollout)
}

#[track_caller]
fn assert_properties(client: &FaultInjectingClient, expected: &str) {
    assert_eq!(client.clone_properties(), parse_properties(expected));
}

/// Reverts the first changed property, which must be the only one.
#[track_caller]
fn assert_revert_leaves_no_changes(session: &mut Session) {
    session
        .revert_property(&query::list_property_changes(session)[0])
        .unwrap();
    assert_eq!(query::list_property_changes(session), []);
    assert!(!session.is_changed());
}

#[test]
fn remote_acl_is_preserved_by_rollout_and_export() {
    let (client, session) = open_diverged_draft(RESIZE, ACL_ON_B);
    let mut session = reload_session(&session);
    assert_eq!(
        list_changed_property_names(&session),
        ["root.a.capacity", "root.b.capacity"]
    );
    assert_eq!(
        get_property_value(&session, "root.b.acl_submit_applications"),
        None
    );
    let merged = session.build_target_endpoint();
    assert_eq!(
        merged
            .configuration
            .get_raw_value("yarn.scheduler.capacity.root.b.acl_submit_applications"),
        Some("carol")
    );
    assert!(
        query::export_configuration(&session, ExportFormat::Xml, 0)
            .unwrap()
            .text
            .contains("carol")
    );
    for (name, bytes) in query::build_change_bundle(&session).unwrap().list_files() {
        let text = String::from_utf8(bytes).unwrap();
        let mut changed_lines = text
            .lines()
            .filter(|line| name != "change.patch" || line.starts_with(['+', '-']));
        assert!(
            !changed_lines.any(|line| line.contains("acl_submit")),
            "{name}: {text}"
        );
    }
    client.apply_draft(&mut session);
    assert_properties(&client, &format!("{ORIGINAL}; {RESIZE}; {ACL_ON_B}"));
}

#[test]
fn conflicting_key_blocks_plan_until_resolved() {
    for (choice, expected) in [(MergeChoice::Mine, 2), (MergeChoice::Theirs, 3)] {
        let (client, mut session) = open_diverged_draft(
            &format!("{RESIZE}; root.a.priority = 2"),
            "root.a.priority = 3",
        );
        assert_eq!(list_conflicts(&session), ["root.a.priority"]);
        assert!(
            query::build_plan(&session)
                .unwrap_err()
                .to_message()
                .contains("conflicts with a change on the cluster in root.a.priority")
        );
        assert!(query::build_rollback_plan(&session).is_err());
        assert!(query::ensure_draft_exportable(&session).is_err());
        resolve_all_conflicts(&mut session, choice);
        client.apply_draft(&mut reload_session(&session));
        assert_properties(
            &client,
            &format!("{ORIGINAL}; {RESIZE}; root.a.priority = {expected}"),
        );
    }
}

#[test]
fn conflict_resolution_does_not_apply_to_newer_remote_value() {
    let (client, mut session) = open_diverged_draft("root.a.priority = 2", "root.a.priority = 3");
    resolve_all_conflicts(&mut session, MergeChoice::Mine);
    client.update_properties("root.a.priority = 4");
    client.connect_session(&mut session);
    assert_eq!(list_conflicts(&session), ["root.a.priority"]);
}

#[test]
fn reverting_resolved_property_restores_remote_value() {
    let (_, mut session) = open_diverged_draft("", ACL_ON_B);
    resolve_all_conflicts(&mut session, MergeChoice::Mine);
    assert_revert_leaves_no_changes(&mut session);
}

#[test]
fn unedited_draft_overwrites_cluster_only_when_selected() {
    let (client, mut session) = open_diverged_draft(
        "",
        &format!("{RESIZE}; root.queues = a,b,n; root.n.capacity = 0"),
    );
    assert_eq!(
        query::build_plan(&session).unwrap().format_summary(),
        "Nothing to roll out"
    );
    resolve_all_conflicts(&mut session, MergeChoice::Mine);
    client.apply_draft(&mut session);
    assert_properties(&client, ORIGINAL);
}

#[test]
fn merge_includes_local_and_remote_new_children() {
    let (client, mut session) = open_diverged_draft(
        "root.queues = a,b,m; root.a.capacity = 60; root.m.capacity = 10",
        "root.queues = a,b,t; root.b.capacity = 25; root.t.capacity = 5",
    );
    assert_eq!(list_conflicts(&session), [""; 0]);
    assert_eq!(
        query::validate_rollout(&session),
        Some(RefreshCompatibility::Accepted)
    );
    assert_eq!(
        session
            .get_or_build_lint_report()
            .count_problems_by_severity(Severity::Error),
        0
    );
    client.apply_draft(&mut session);
    assert_properties(
        &client,
        "root.queues = a,b,t,m; root.a.capacity = 60; root.b.capacity = 25; root.m.capacity = 10; root.t.capacity = 5",
    );
    assert_eq!(
        query::build_plan(&session).unwrap().format_summary(),
        "Nothing to roll out"
    );
}

#[test]
fn remote_key_is_remapped_by_rename_move_and_rollback() {
    let original = "root.queues = a,p; root.a.capacity = 70; root.p.capacity = 30; root.p.queues = x,y;\
        root.p.x.capacity = 50; root.p.y.capacity = 50; root.p.x.priority = 1";
    let remote_edits = "root.p.x.priority = 2; root.p.x.acl_submit_applications = carol";
    let commands = [
        (
            Command::RenameQueue {
                queue: "root.p".into(),
                name: "q".into(),
            },
            "root.q.x",
        ),
        (
            Command::MoveQueue {
                queue: "root.p.x".into(),
                parent: "root".into(),
            },
            "root.x",
        ),
    ];
    for (command, path) in commands {
        let client = FaultInjectingClient::new(original);
        let mut session = open_draft(original);
        client.connect_session(&mut session);
        session.apply_command(&command).unwrap();
        client.update_properties(remote_edits);
        let rollout = client.apply_draft(&mut session);
        let properties = client.clone_properties();
        assert_eq!(properties[&format!("{path}.priority")], "2");
        assert_eq!(
            properties[&format!("{path}.acl_submit_applications")],
            "carol"
        );
        assert_eq!(list_changed_property_names(&session), [""; 0]);

        let mut rollback = rollout.to_rollback();
        rollback
            .update_progress_from_snapshot(&client.fetch_snapshot())
            .unwrap();
        assert_eq!(client.run_rollout(&mut rollback), Ok(RolloutAction::Finish));
        assert_properties(&client, &format!("{original}; {remote_edits}"));
    }
}

#[test]
fn remote_key_under_removed_queue_is_a_conflict() {
    let (client, mut session) = open_diverged_draft(REMOVE_B, ACL_ON_B);
    assert_eq!(list_conflicts(&session), ["root.b"]);
    resolve_all_conflicts(&mut session, MergeChoice::Theirs);
    assert!(
        query::build_plan(&session)
            .unwrap_err()
            .to_message()
            .contains("add up to 130%")
    );
    resolve_all_conflicts(&mut session, MergeChoice::Mine);
    client.apply_draft(&mut session);
    assert_properties(&client, "root.queues = a; root.a.capacity = 100");
}

#[test]
fn edit_of_remotely_removed_queue_is_a_conflict() {
    let (_, mut session) = open_diverged_draft("root.b.priority = 1", REMOVE_B);
    assert_eq!(list_conflicts(&session), ["root.b"]);
    resolve_all_conflicts(&mut session, MergeChoice::Theirs);
    assert_eq!(
        query::build_plan(&session).unwrap().format_summary(),
        "Nothing to roll out"
    );

    let (_, mut session) = open_diverged_draft("", REMOVE_B);
    rename_queue(&mut session, "root.b", "c");
    assert_eq!(list_conflicts(&session), ["root.c"]);
}

#[test]
fn accepting_remote_parent_removal_discards_move() {
    let original = "root.queues = a,x,p; root.a.capacity = 50; root.x.capacity = 25; root.x.priority = 1;\
        root.p.capacity = 25; root.p.queues = c; root.p.c.capacity = 100";
    let client = FaultInjectingClient::new(original);
    let mut session = open_draft(original);
    session
        .apply_command(&Command::MoveQueue {
            queue: "root.x".into(),
            parent: "root.p".into(),
        })
        .unwrap();
    client.update_properties(
        "root.queues = a,x; root.a.capacity = 75; root.p.capacity =; root.p.queues =; root.p.c.capacity =",
    );
    client.connect_session(&mut session);
    assert_eq!(list_conflicts(&session), ["root.p"]);
    resolve_all_conflicts(&mut session, MergeChoice::Theirs);
    assert_eq!(
        query::build_plan(&session).unwrap().format_summary(),
        "Nothing to roll out"
    );
}

#[test]
fn property_removed_by_restart_does_not_mark_step_applied() {
    let client = FaultInjectingClient::new(ORIGINAL);
    client.update_properties("root.a.priority = 2");
    let mut session = open_draft(&format!("{ORIGINAL}; root.a.priority = 2"));
    client.connect_session(&mut session);
    edit_properties(&mut session, &format!("{RESIZE}; root.a.priority ="));
    let mut rollout = client.prepare_rollout(&mut session);
    let snapshot = client.fetch_snapshot();
    assert_eq!(
        client.advance_rollout(&mut rollout, &snapshot, RolloutAction::Check),
        Ok(RolloutAction::Send)
    );
    assert_eq!(
        client.advance_rollout(&mut rollout, &snapshot, RolloutAction::Send),
        Ok(RolloutAction::Check)
    );
    client.cluster.borrow_mut().simulate_restart();
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Confirm));
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Finish));
    assert_properties(&client, &format!("{ORIGINAL}; {RESIZE}"));
}

#[test]
fn remote_leaf_key_on_new_parent_queue_is_a_conflict() {
    let split = "root.b.queues = x; root.b.x.capacity = 100";
    let (client, mut session) = open_diverged_draft(split, "root.b.user-limit-factor = 4");
    assert_eq!(list_conflicts(&session), ["root.b.user-limit-factor"]);
    resolve_all_conflicts(&mut session, MergeChoice::Mine);
    client.apply_draft(&mut session);
    assert_properties(&client, &format!("{ORIGINAL}; {split}"));
}

#[test]
fn inherited_value_copied_by_move_conflicts_with_remote_change() {
    let original = "root.queues = a,p; root.a.capacity = 70; root.p.capacity = 30; root.p.queues = x,y;\
        root.p.x.capacity = 50; root.p.y.capacity = 50; root.p.max-parallel-apps = 20";
    for (choice, expected) in [(MergeChoice::Mine, Some("20")), (MergeChoice::Theirs, None)] {
        let client = FaultInjectingClient::new(original);
        let mut session = open_draft(original);
        session
            .apply_command(&Command::MoveQueue {
                queue: "root.p.x".into(),
                parent: "root".into(),
            })
            .unwrap();
        client.update_properties("root.p.max-parallel-apps = 5");
        client.connect_session(&mut session);
        assert_eq!(list_conflicts(&session), ["root.x.max-parallel-apps"]);
        let conflict = session.list_remote_changes()[0].clone();
        session.resolve_remote_changes(&[conflict], choice);
        client.apply_draft(&mut session);
        let properties = client.clone_properties();
        assert_eq!(
            properties
                .get("root.x.max-parallel-apps")
                .map(String::as_str),
            expected
        );
        assert_eq!(properties["root.p.max-parallel-apps"], "5");
    }
}

#[test]
fn invalid_merge_result_is_fixable_after_rebase() {
    let (client, mut session) = open_diverged_draft(
        "root.queues = a,b,m; root.a.capacity = 60; root.m.capacity = 10",
        "root.queues = a,b,t; root.a.capacity = 60; root.t.capacity = 10",
    );
    let message = query::build_plan(&session).unwrap_err().to_message();
    assert!(
        message.starts_with("merged with the cluster's changes") && message.contains("110%"),
        "{message}"
    );
    session.rebase_draft().unwrap();
    session.undo();
    assert_eq!(
        query::build_plan(&session).unwrap_err().to_message(),
        message
    );
    session.redo();
    edit_properties(&mut session, "root.a.capacity = 50");
    assert_eq!(session.list_remote_changes(), []);
    client.apply_draft(&mut session);
    assert_properties(
        &client,
        "root.queues = a,b,t,m; root.a.capacity = 50; root.b.capacity = 30; root.m.capacity = 10; root.t.capacity = 10",
    );
}

#[test]
fn apply_empties_plan_and_reverting_edit_creates_new_plan() {
    let (client, mut session) = open_diverged_draft(RESIZE, "");
    client.apply_draft(&mut session);
    let bundle = query::build_change_bundle(&session).unwrap();
    assert_eq!(
        (bundle.plan.format_summary().as_str(), bundle.patch.as_str()),
        ("Nothing to roll out", "")
    );

    let mut session = reload_session(&session);
    edit_properties(&mut session, ORIGINAL);
    assert!(
        query::format_patch(&session).contains(
            "-  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>60<"
        )
    );
    client.apply_draft(&mut session);
    assert_properties(&client, ORIGINAL);
}

#[test]
fn merge_base_advances_when_change_is_applied_externally() {
    let (client, mut session) = open_diverged_draft(RESIZE, RESIZE);
    edit_properties(&mut session, ORIGINAL);
    client.apply_draft(&mut session);
    assert_properties(&client, ORIGINAL);
}

#[test]
fn merge_base_is_tracked_per_cluster() {
    let (staging, mut session) = open_diverged_draft(RESIZE, "");
    staging.apply_draft(&mut session);
    let production = FaultInjectingClient {
        address: "http://production",
        ..FaultInjectingClient::new(ORIGINAL)
    };
    production.apply_draft(&mut session);
    assert_properties(&production, &format!("{ORIGINAL}; {RESIZE}"));
}

#[test]
fn rollback_restores_pending_draft_changes() {
    let (client, mut session) = open_diverged_draft(RESIZE, "");
    let mut rollback = client.apply_draft(&mut session).to_rollback();
    rollback
        .update_progress_from_snapshot(&client.fetch_snapshot())
        .unwrap();
    assert_eq!(client.run_rollout(&mut rollback), Ok(RolloutAction::Finish));
    session.finish_rollout(&rollback);
    client.connect_session(&mut session);
    assert_eq!(
        list_changed_property_names(&session),
        ["root.a.capacity", "root.b.capacity"]
    );
}

#[test]
fn rollback_over_remote_values_is_a_conflict() {
    let (client, mut session) = open_diverged_draft(RESIZE, "");
    let mut rollback = client.apply_draft(&mut session).to_rollback();
    client.update_properties("root.a.capacity = 50; root.b.capacity = 50");
    assert!(
        client
            .run_rollout(&mut rollback)
            .unwrap_err()
            .to_message()
            .contains("in root.a.capacity and root.b.capacity")
    );
    assert_eq!(client.cluster.borrow().accepted_request_count, 1);

    let conflicts = rollback.conflicts().to_vec();
    rollback
        .resolve_conflicts(&conflicts, MergeChoice::Theirs, &client.fetch_snapshot())
        .unwrap();
    let mixed_resolution =
        rollback.resolve_conflicts(&conflicts[..1], MergeChoice::Mine, &client.fetch_snapshot());
    assert!(
        mixed_resolution
            .unwrap_err()
            .to_message()
            .contains("does not start")
    );
    rollback
        .resolve_conflicts(&conflicts, MergeChoice::Mine, &client.fetch_snapshot())
        .unwrap();
    assert_eq!(client.run_rollout(&mut rollback), Ok(RolloutAction::Finish));
    assert_properties(&client, ORIGINAL);
}

#[test]
fn rollout_resumes_after_remote_change() {
    let (client, _, mut rollout) = interrupt_rollout_after_stop();
    client.update_properties("root.a.priority = 1");
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Finish));
    assert_properties(
        &client,
        "root.queues = a; root.a.capacity = 100; root.a.priority = 1",
    );
}

#[test]
fn rollout_progress_is_recomputed_after_restart() {
    let (client, _, mut rollout) = interrupt_rollout_after_stop();
    client.cluster.borrow_mut().simulate_restart();
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Confirm));
    assert_eq!(rollout.describe_progress(), "No step is applied.");
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Finish));
    assert_properties(&client, "root.queues = a; root.a.capacity = 100");
}

#[test]
fn applied_stop_step_is_not_a_remote_change() {
    let client = FaultInjectingClient::new(ORIGINAL);
    let mut session = open_draft(ORIGINAL);
    rename_queue(&mut session, "root.b", "c");
    let mut rollout = client.prepare_rollout(&mut session);
    client.cluster.borrow_mut().application_count = 1;
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Wait(1)));
    session
        .set_cluster_baseline(&client.fetch_snapshot(), Some(&rollout))
        .unwrap();
    for session in [&session, &reload_session(&session)] {
        assert_eq!(session.list_remote_changes(), []);
        assert_eq!(
            session
                .build_target_endpoint()
                .configuration
                .get_raw_value("yarn.scheduler.capacity.root.c.state"),
            None
        );
    }
}

#[test]
fn key_reverted_remotely_after_request_is_not_overwritten() {
    let (client, mut session) = open_diverged_draft("root.a.priority = 1; root.b.priority = 1", "");
    let mut rollout = client.prepare_rollout(&mut session);
    let snapshot = client.fetch_snapshot();
    assert_eq!(
        client.advance_rollout(&mut rollout, &snapshot, RolloutAction::Check),
        Ok(RolloutAction::Send)
    );
    assert_eq!(
        client.advance_rollout(&mut rollout, &snapshot, RolloutAction::Send),
        Ok(RolloutAction::Check)
    );
    client.update_properties("root.b.priority =");
    assert!(
        client
            .run_rollout(&mut rollout)
            .unwrap_err()
            .to_message()
            .contains("in root.b.priority")
    );
}

#[test]
fn draft_without_yarn_site_uses_cluster_maximum_allocation() {
    let client = FaultInjectingClient::new(ORIGINAL);
    client.cluster.borrow_mut().site_properties = Some(parse_properties(
        "yarn.scheduler.maximum-allocation-mb = 16384; key = secret",
    ));
    let drafts = [
        open_draft(ORIGINAL),
        open_session_with_site(&ORIGINAL.replace(';', "\n"), "yarn.acl.enable = false"),
    ];
    for mut session in drafts {
        edit_properties(&mut session, RESIZE);
        client.connect_session(&mut session);
        assert_eq!(
            query::build_plan(&session).unwrap().format_summary(),
            "1 step, no restart"
        );
        assert_eq!(
            query::validate_rollout(&session),
            Some(RefreshCompatibility::Accepted)
        );
        assert_eq!(
            session
                .get_or_build_lint_report()
                .count_problems_by_severity(Severity::Error),
            0
        );
        assert!(!session.serialize_opened_files().contains("secret"));
    }
}

#[test]
fn opened_yarn_site_is_fallback_for_unavailable_conf_endpoint() {
    let client = FaultInjectingClient::new(ORIGINAL);
    client.cluster.borrow_mut().site_properties = None;
    let mut session = open_session_with_site(
        &ORIGINAL.replace(';', "\n"),
        "yarn.scheduler.maximum-allocation-mb = 16384",
    );
    edit_properties(&mut session, "root.a.maximum-allocation-mb = 16384");
    client.apply_draft(&mut session);
    assert_properties(
        &client,
        &format!("{ORIGINAL}; root.a.maximum-allocation-mb = 16384"),
    );
}

#[test]
fn live_partial_baseline_yields_no_plan() {
    let client = FaultInjectingClient::new(ORIGINAL);
    client.cluster.borrow_mut().has_store = false;
    client.cluster.borrow_mut().site_properties = Some(parse_properties(
        "yarn.scheduler.configuration.store.class = file",
    ));
    let mut session = open_draft(&format!("{ORIGINAL}; maximum-applications = 500"));
    client.connect_session(&mut session);
    assert_eq!(list_changed_property_names(&session), [""; 0]);
    for error in [
        query::build_plan(&session).unwrap_err(),
        query::build_rollback_plan(&session).unwrap_err(),
    ] {
        assert!(
            error
                .to_message()
                .contains("Compare with the capacity-scheduler.xml that the ResourceManager runs")
        );
    }
    let partial = Session::from_snapshot(&client.fetch_snapshot()).unwrap();
    assert!(query::ensure_draft_exportable(&partial).is_err());
    assert_eq!(
        query::list_files_to_save(&partial)[0].name,
        "partial-capacity-scheduler.xml"
    );
}

#[test]
fn multi_step_change_is_an_error_only_without_rollout_planning() {
    let (_, mut session) = open_diverged_draft(REMOVE_B, "");
    assert!(list_problem_codes(&session).contains(&"removes-running-queue"));
    session.enable_rollout_planning();
    assert!(list_problem_codes(&session).contains(&"needs-rollout"));
    assert_eq!(
        session
            .get_or_build_lint_report()
            .count_problems_by_severity(Severity::Error),
        0
    );
    assert_eq!(
        query::validate_rollout(&session),
        Some(RefreshCompatibility::NeedsRollout)
    );
}

#[test]
fn reverting_merged_list_removes_only_draft_entries() {
    let (_, mut session) = open_diverged_draft(
        "root.queues = a,b,m",
        "root.queues = a,b,t; root.t.capacity = 0",
    );
    assert_revert_leaves_no_changes(&mut session);
}

#[test]
fn step_skipped_by_conflict_resolution_is_not_reported_as_applied() {
    let (client, mut session) = open_diverged_draft("root.a.priority = 2", "");
    let mut rollout = client.prepare_rollout(&mut session);
    client.update_properties("root.a.priority = 3");
    assert!(client.run_rollout(&mut rollout).is_err());
    let conflicts = rollout.conflicts().to_vec();
    rollout
        .resolve_conflicts(&conflicts, MergeChoice::Theirs, &client.fetch_snapshot())
        .unwrap();
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Finish));
    assert_eq!(
        rollout.describe_progress(),
        "The ResourceManager needs no request."
    );
}

#[test]
fn setting_added_to_an_opened_yarn_site_is_a_change() {
    let mut session =
        open_session_with_site(&ORIGINAL.replace(';', "\n"), "yarn.acl.enable = false");
    FaultInjectingClient::new(ORIGINAL).connect_session(&mut session);
    edit_properties(&mut session, "yarn.scheduler.maximum-allocation-mb = 16384");
    assert_eq!(
        list_changed_property_names(&session),
        ["yarn.scheduler.maximum-allocation-mb"]
    );
}

#[test]
fn impact_excludes_stale_nodes_and_remote_changes() {
    let client = FaultInjectingClient::new(ORIGINAL);
    client.update_properties(RESIZE);
    let mut session = open_session(&ORIGINAL.replace(';', "\n"));
    client.connect_session(&mut session);
    assert_eq!(
        query::build_plan(&session).unwrap().format_summary(),
        "Nothing to roll out"
    );
    assert_eq!(
        query::compute_baseline_impact(&session).unwrap().to_lines(),
        [""; 0]
    );
}
