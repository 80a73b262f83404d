//! Lint warnings, causes and fixes for jobs that request a partition without nodes.

use headroom_core::edit::Command;
use headroom_core::scheduler::explain::JobState;
use headroom_core::session::Session;
use serde_json::json;

use crate::job_causes::{
    ONE_QUEUE, apply_first_problem_fix, apply_job_fix, build_job, build_nodes,
    compute_cause_message, open_scenario,
};
use crate::support::*;

/// Five nodes with the label `head` and six with `work`, and a job whose AM requests no label.
fn open_labeled_cluster() -> Session {
    let mut scheduler = format!("{ONE_QUEUE} \n root.default.accessible-node-labels = head,work");
    for prefix in ["root", "root.default"] {
        for label in ["head", "work"] {
            scheduler += &format!("\n {prefix}.accessible-node-labels.{label}.capacity = 100");
        }
    }
    let resources = json!({"memory-mb": 8192, "vcores": 8});
    let cluster = json!({"labels": [{"name": "head"}, {"name": "work"}], "nodes": [
        {"count": 5, "label": "head", "resources": resources}, {"count": 6, "label": "work", "resources": resources}]});
    let mut job = build_job("ana", "", 3, 1500);
    job["containers"]["label"] = "work".into();
    open_scenario(&scheduler, "", cluster, &[job])
}

#[test]
fn lint_warns_about_empty_default_partition() {
    let mut session = open_labeled_cluster();
    assert_eq!(list_problem_codes(&session), ["default-partition-empty"]);
    apply_first_problem_fix(&mut session);
    assert_eq!(
        get_property_value(&session, "root.default.default-node-label-expression").unwrap(),
        "work"
    );
    assert_eq!(list_problem_codes(&session), [""; 0]);
    assert_eq!(
        run_simulation(&session).list_ranks(),
        [(JobState::Running, 3)]
    );
}

#[test]
fn empty_default_partition_is_fixed_by_default_label() {
    let mut session = open_labeled_cluster();
    assert_eq!(
        compute_cause_message(&session, 0),
        "The default partition has no nodes: every node has a label, and the ApplicationMaster requests none."
    );
    let fix = apply_job_fix(&mut session, 0);
    assert_eq!(fix.title, "Set default-node-label-expression to work");
    assert_eq!(fix.outcome.compute_rank(), (JobState::Running, 3));
}

#[test]
fn misspelled_label_is_reported_as_unknown_and_fixed() {
    let mut session = open_labeled_cluster();
    let mut workload = session.workload().clone();
    workload.jobs[0].sizing = workload.jobs[0]
        .sizing
        .with_setting("am.label", "wrok")
        .unwrap();
    session
        .apply_command(&Command::SetWorkload(workload))
        .unwrap();
    assert!(
        compute_cause_message(&session, 0)
            .ends_with("the label wrok, which the cluster does not have. It has the label work.")
    );
    let fix = apply_job_fix(&mut session, 0);
    assert_eq!(fix.title, "Change the job's label to work");
    assert_eq!(fix.outcome.compute_rank(), (JobState::Running, 3));
}

/// An EMR cluster whose ApplicationMasters default to the label `head`. No node has the label
/// `spare`.
fn open_emr_cluster(container_label: &str, container_count: u32) -> Session {
    let mut scheduler = format!("{ONE_QUEUE} \n root.default.user-limit-factor = 0.25");
    for prefix in ["root", "root.default"] {
        for label in ["head", "spare"] {
            scheduler += &format!("\n {prefix}.accessible-node-labels.{label}.capacity = 100");
        }
    }
    let site = "yarn.node-labels.am.default-node-label-expression = head \n \
        yarn.application.classpath = /usr/share/aws/emr/emrfs/lib/*";
    let resources = json!({"memory-mb": 8192, "vcores": 8});
    let cluster = json!({"labels": [{"name": "head"}, {"name": "spare"}], "nodes": [
        {"label": "head", "resources": resources}, {"count": 2, "resources": resources}]});
    let mut job = build_job("ana", "", container_count, 1024);
    job["containers"]["label"] = container_label.into();
    open_scenario(&scheduler, site, cluster, &[job])
}

#[test]
fn configuration_fix_on_emr_does_not_change_the_job() {
    let fix = apply_job_fix(&mut open_emr_cluster("", 10), 0);
    assert!(
        fix.title.starts_with("Set user-limit-factor"),
        "{}",
        fix.title
    );
    assert_eq!(fix.job, None);
}

#[test]
fn emr_am_label_is_ignored_when_node_labels_enabled_is_not_true() {
    for value in ["false", "no"] {
        let mut session = open_emr_cluster("", 1);
        set_property(&mut session, "yarn.node-labels.enabled", value);
        assert_eq!(
            run_simulation(&session).list_ranks(),
            [(JobState::Running, 1)],
            "{value}"
        );
    }
}

#[test]
fn container_label_is_corrected_on_emr() {
    let fix = apply_job_fix(&mut open_emr_cluster("spare", 1), 0);
    assert_eq!(fix.title, "Request the label head");
    assert_eq!(
        fix.job.unwrap().demand().am.as_ref().unwrap().request.label,
        None
    );
}

#[test]
fn fix_clears_a_default_label_that_has_no_nodes() {
    let scheduler = format!(
        "{ONE_QUEUE} \n root.default.accessible-node-labels = spare \n \
        root.default.default-node-label-expression = spare"
    );
    let mut cluster = build_nodes(2, 8192);
    cluster["labels"] = json!([{"name": "spare"}]);
    let fix = apply_job_fix(
        &mut open_scenario(&scheduler, "", cluster, &[build_job("ana", "", 2, 1024)]),
        0,
    );
    assert_eq!(fix.title, "Clear default-node-label-expression");
}
