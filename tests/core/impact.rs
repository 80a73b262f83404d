//! A restructuring preserves what the configuration can express, and reports the rest.

use headroom_core::config::xml::SourceFile;
use headroom_core::edit::Command;
use headroom_core::resource::ResourceType;
use headroom_core::resource::cluster::Cluster;
use headroom_core::session::{Baseline, InputFiles, Session, query};

use crate::support::*;

pub const PROD_AND_DEV: &str =
    "root.queues = prod,dev \n root.prod.capacity = 50 \n root.dev.capacity = 50
    root.prod.queues = pay,etl \n root.prod.pay.capacity = 50 \n root.prod.etl.capacity = 50
    root.dev.queues = x,y \n root.dev.x.capacity = 50 \n root.dev.y.capacity = 50";
pub const ALICE_JOBS: &str = r#"{"jobs": [{"user": "alice", "groups": ["pay"], "am": {"resources": {"memory-mb": 1024, "vcores": 1}}}]}"#;

pub fn open_session_with_jobs(lines: &str, jobs: &str) -> Session {
    open_files(&[
        ("capacity-scheduler.xml", &build_configuration_xml(lines)),
        ("cluster.json", ONE_NODE),
        ("jobs.json", jobs),
    ])
}

fn apply_and_list_impact(session: &mut Session, command: &Command) -> Vec<String> {
    session
        .apply_command_with_impact(command)
        .unwrap()
        .impact
        .to_lines()
}

/// Applies `command` and returns the impact lines about queues, without those about placement.
pub fn list_queue_impact(session: &mut Session, command: &Command) -> Vec<String> {
    let mut lines = apply_and_list_impact(session, command);
    lines.retain(|line| line.starts_with("root"));
    lines
}

#[test]
fn rename_queue_activates_keys_under_new_name() {
    let keys = "root.default.capacity = 40 \n root.prod.capacity = 60 \n \
        root.prod.acl_submit_applications = ana
        root.prod.queues = etl \n root.prod.etl.capacity = 100";
    let mut session = open_session(&format!("root.queues = default,prdo \n {keys}"));
    assert!(!session.analysis().can_start());
    session
        .apply_command(&build_rename_command("root.prdo", "prod"))
        .unwrap();
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(&format!("root.queues = default,prod \n {keys}"))
    );
    assert!(session.analysis().can_start());
}

#[test]
fn rename_queue_reports_activated_or_overwritten_keys() {
    let mut session = open_session(&format!(
        "{TWO_QUEUES} \n root.c.capacity = 5 \n root.c.user-limit-factor = 3"
    ));
    let result = session
        .apply_command_with_impact(&build_rename_command("root.b", "c"))
        .unwrap();
    assert_eq!(
        result.notes[0],
        r#"root.c.capacity is now "30", which replaces the unused "5"."#
    );
    assert!(
        result
            .impact
            .to_lines()
            .contains(&"root.c (was root.b): user-limit-factor 1 -> 3".to_owned())
    );
}

#[test]
fn impact_summary_reports_decreased_maximum() {
    let mut session = open_session(&format!("{PROD_AND_DEV} \n root.dev.maximum-capacity = 75"));
    let impact = session
        .apply_command_with_impact(&build_move_command("root.prod.pay", "root.dev"))
        .unwrap()
        .impact;
    assert_eq!(
        impact.summarize_resources(),
        "The existing leaf queues keep their guarantees."
    );
    assert_eq!(
        impact.summarize_maxima().unwrap(),
        "The maximum of root.dev.pay falls by 25 GB."
    );
}

#[test]
fn restructuring_reports_invalidated_group_mapping_and_affected_job() {
    let cases = [
        (
            "u:%user:%primary_group",
            build_rename_command("root.prod.pay", "payments"),
        ),
        (
            "u:%user:%primary_group",
            build_remove_command("root.prod.pay"),
        ),
        (
            "u:%user:root.prod.%primary_group",
            build_move_command("root.prod.pay", "root.dev"),
        ),
    ];
    for (mapping, command) in cases {
        let mut session = open_session_with_jobs(
            &format!("{PROD_AND_DEV} \n queue-mappings = {mapping}"),
            ALICE_JOBS,
        );
        let lines = apply_and_list_impact(&mut session, &command);
        assert_eq!(
            lines[0],
            "job 1 of alice: outcome root.prod.pay -> rejected (By a rule)"
        );
        let placement = "applications with primary group pay: placement root.prod.pay -> rejected";
        assert!(lines.contains(&placement.to_owned()), "{lines:?}");
    }
}

#[test]
fn rename_queue_reports_ambiguous_short_name() {
    let lines = apply_and_list_impact(
        &mut open_session(PROD_AND_DEV),
        &build_rename_command("root.dev.x", "etl"),
    );
    let expected = "applications with requested queue etl: placement root.prod.etl -> rejected";
    assert!(lines.contains(&expected.to_owned()), "{lines:?}");
}

#[test]
fn impact_reports_path_reused_by_different_queue() {
    let jobs = ALICE_JOBS.replace(r#""user""#, r#""queue": "pay", "user""#);
    let mut session = open_session_with_jobs(PROD_AND_DEV, &jobs);
    let checkpoint = session.create_checkpoint();
    let commands = vec![
        build_rename_command("root.prod.pay", "old"),
        build_rename_command("root.prod.etl", "pay"),
    ];
    for command in &commands {
        session.apply_command(command).unwrap();
    }
    let lines = session
        .compute_impact_since_checkpoint(&checkpoint, &Command::Batch(commands))
        .impact
        .to_lines();
    for subject in ["job 1 of alice", "applications with requested queue pay"] {
        let line = lines
            .iter()
            .find(|line| line.starts_with(subject))
            .unwrap_or_else(|| panic!("{lines:?}"));
        assert!(
            line.ends_with("root.prod.pay (now root.prod.old) -> root.prod.pay"),
            "{line}"
        );
    }
}

#[test]
fn existing_warning_on_renamed_queue_is_not_new() {
    let mut session = open_session(&format!("{PROD_AND_DEV} \n root.prod.foo = 1"));
    assert_eq!(
        session
            .apply_command_with_impact(&build_rename_command("root.prod", "live"))
            .unwrap()
            .new_problems,
        []
    );
    let unset = Command::unset_property("yarn.scheduler.capacity.root.live.foo");
    let result = session
        .apply_command_with_impact(&Command::Batch(vec![
            unset,
            build_set_command("root.dev.bar", "1"),
        ]))
        .unwrap();
    let keys: Vec<_> = result
        .new_problems
        .iter()
        .map(|problem| problem.key.as_deref())
        .collect();
    assert_eq!(keys, [Some("yarn.scheduler.capacity.root.dev.bar")]);
}

#[test]
fn rename_queue_optionally_updates_jobs_and_placement_tests() {
    let jobs = r#"{"jobs": [{"user": "ana", "queue": "pay", "am": {"resources": {"memory-mb": 1024, "vcores": 1}}}],
        "tests": [{"user": "bo", "queue": "root.prod.pay", "expects": "root.prod.pay"}]}"#;
    let mut session = open_session_with_jobs(PROD_AND_DEV, jobs);
    let rename = build_rename_command("root.prod.pay", "payments");
    let result = session.dry_run_command(&rename).unwrap();
    assert!(result.has_stale_queue_names);
    assert_eq!(
        result.impact.to_lines()[..2],
        [
            "job 1 of ana: outcome root.prod.pay -> rejected (Queue not found)",
            "placement test of bo: outcome root.prod.pay -> rejected (Queue not found)"
        ]
    );

    let result = session
        .apply_command_with_impact(&Command::WithWorkloadUpdate(Box::new(rename)))
        .unwrap();
    assert_eq!(result.impact.applications, []);
    assert_eq!(result.new_problems, []);
    assert_eq!(session.workload().jobs[0].submission.queue, "payments");
    assert_eq!(
        session.workload().tests[0].expected.as_deref(),
        Some("root.prod.payments")
    );
}

#[test]
fn safe_fixes_do_not_modify_valid_file() {
    let file = "legacy-queue-mode.enabled = false \n root.queues = a,b \n \
        root.a.capacity = 1w \n \
        b.capacity = 9w";
    let mut session = open_session(file);
    assert!(
        query::list_problems(&session, usize::MAX)
            .iter()
            .flat_map(|problem| &problem.fixes)
            .all(|fix| !fix.is_safe)
    );
    assert_eq!(session.apply_safe_fixes(), Vec::<String>::new());
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(file)
    );
    assert_eq!(get_min_memory(&session, "root.a"), 102_400);
}

#[test]
fn split_queue_copies_am_limit_to_both_children() {
    let mut session = open_session(&format!(
        "{TWO_QUEUES} \n root.b.user-limit-factor = 2 \n root.b.maximum-am-resource-percent = 0.5"
    ));
    session
        .apply_command(&Command::SplitQueue {
            queue: "root.b".into(),
            names: ["x".into(), "y".into()],
            percent: 50.0,
        })
        .unwrap();
    assert_eq!(
        ["root.b.x", "root.b.y"].map(|path| session.configuration().find_original_queue_path(path)),
        ["root.b.x", "root.b.y"]
    );
    for child in ["x", "y"] {
        assert_eq!(
            get_property_value(
                &session,
                &format!("root.b.{child}.maximum-am-resource-percent")
            )
            .unwrap(),
            "0.5"
        );
    }
}

#[test]
fn inexact_conversion_succeeds_and_reports_changed_guarantees() {
    let file = "root.queues = a,b \n root.a.capacity = [memory=25600] \n \
        root.b.capacity = [memory=25600]";
    let capacity_type = headroom_core::model::settings::CapacityValue::PERCENT;
    assert!(
        capture_rejection_message(
            open_session(file),
            Command::Convert {
                queue: "root".into(),
                capacity_mode: capacity_type
            }
        )
        .contains("25,600 MB to 51,200 MB")
    );
    let lines = list_queue_impact(
        &mut open_session(file),
        &Command::ConvertInexactly {
            queue: "root".into(),
            capacity_mode: capacity_type,
        },
    );
    assert!(
        lines[0].starts_with("root.a: guaranteed 25,600 MB, 0 vcores -> 51,200 MB, 50 vcores"),
        "{lines:?}"
    );
}

#[test]
fn impact_analyzes_baseline_and_draft_on_separate_clusters() {
    const FEWER_NODES: &str = r#"{"nodes": [{"resources": {"memory-mb": 81920, "vcores": 80}}]}"#;
    let file = "root.queues = a,b \n root.a.capacity = 50 \n root.b.capacity = 50";
    let summarize_memory_diff = |session: &Session| {
        query::compute_baseline_impact(session)
            .unwrap()
            .build_capacity_diff_table("", &ResourceType::new_memory())
            .format_summary()
            .unwrap()
    };

    let mut session = open_session(file);
    session
        .apply_command(&Command::SetCluster(
            Cluster::from_json(FEWER_NODES).unwrap(),
        ))
        .unwrap();
    session.apply_command(&Command::CommitCluster).unwrap();
    assert_eq!(summarize_memory_diff(&session), "2 queues lose 20 GB.");

    let mut session = open_files(&[("capacity-scheduler.xml", &build_configuration_xml(file))]);
    for nodes in [ONE_NODE, FEWER_NODES] {
        session
            .apply_command(&Command::SetCluster(Cluster::from_json(nodes).unwrap()))
            .unwrap();
    }
    session.apply_command(&Command::CommitCluster).unwrap();
    assert_eq!(summarize_memory_diff(&session), "2 queues lose 20 GB.");

    let mut session = open_files(&[
        ("capacity-scheduler.xml", &build_configuration_xml(file)),
        ("cluster.json", FEWER_NODES),
    ]);
    let old_files = [
        SourceFile::from_text("capacity-scheduler.xml", &build_configuration_xml(file)),
        SourceFile::from_text("cluster.json", ONE_NODE),
    ];
    session
        .set_file_baseline("old", InputFiles::from_sources(old_files).unwrap())
        .unwrap();
    assert_eq!(summarize_memory_diff(&session), "2 queues lose 20 GB.");
}

#[test]
fn bundle_summary_lists_inherited_acl_change() {
    let acls = "root.acl_submit_applications = ana \n root.acl_administer_queue = ana";
    let mut session = open_session(&format!("{PROD_AND_DEV} \n {acls}"));
    set_property(&mut session, "root.dev.acl_submit_applications", "bo");
    let summary = query::build_change_bundle(&session).unwrap().to_markdown();
    assert!(
        summary.contains("| root.dev.x: submit ACL | ana | ana, bo |"),
        "{summary}"
    );
}

#[test]
fn failing_placement_test_is_a_warning() {
    let tests = r#"{"tests": [{"user": "bo", "queue": "a", "expects": "root.a"}]}"#;
    let mut session = open_session_with_jobs(TWO_QUEUES, tests);
    session.set_baseline(Baseline::OpenedFiles);
    assert_eq!(list_problem_codes(&session), Vec::<&str>::new());
    set_property(&mut session, "root.a.state", "STOPPED");
    assert_eq!(list_problem_codes(&session), ["placement-test-fails"]);
    session
        .apply_command(&Command::SetWorkload(Default::default()))
        .unwrap();
    assert_eq!(list_problem_codes(&session), Vec::<&str>::new());
}

#[test]
fn empty_root_acl_warns_about_inaccessible_queues() {
    let mut session = open_session_with_site(
        &format!("{TWO_QUEUES} \n root.a.acl_submit_applications = ana"),
        "yarn.acl.enable = true",
    );
    set_property(&mut session, "root.acl_submit_applications", " ");
    set_property(&mut session, "root.acl_administer_queue", " ");
    let problem = &query::list_problems(&session, usize::MAX)[0];
    assert_eq!(problem.code.name(), "nobody-can-submit");
    assert_eq!(problem.queue.as_deref(), Some("root.b"));
    session
        .apply_command(&query::build_fix_command(&session, 0, "Let everyone submit").unwrap())
        .unwrap();
    assert_eq!(list_problem_codes(&session), Vec::<&str>::new());
}
