//! Validation of `refreshQueues`. `tests/cli` compares it with Hadoop's recorded results.

use headroom_core::model::validation::RefreshCompatibility;
use headroom_core::model::validation::RefreshCompatibility::{
    Accepted, NeedsRestart, NeedsRollout, Rejected,
};
use headroom_core::session::query;

use crate::support::*;

const ONLY_A: &str = "root.queues = a \n root.a.capacity = 100";

fn validate_refresh(old: &str, new: &str) -> (Option<RefreshCompatibility>, Vec<&'static str>) {
    let session = open_session_with_baseline(old, new);
    (
        session.get_or_build_lint_report().refresh,
        list_problem_codes(&session),
    )
}

#[test]
fn refresh_validation_classifies_each_change() {
    let extend_two_queues = |lines| format!("{TWO_QUEUES} \n {lines}");
    let stopped = extend_two_queues("root.b.state = STOPPED");
    let weights = "root.queues = a,b \n root.a.capacity = 3w \n root.b.capacity = 1w";
    for (old, new, expected, code) in [
        (
            TWO_QUEUES,
            ONLY_A.into(),
            NeedsRollout,
            Some("removes-running-queue"),
        ),
        (&stopped, ONLY_A.into(), Accepted, None),
        (
            TWO_QUEUES,
            format!("{ONLY_A} \n root.b.state = STOPPED"),
            Accepted,
            None,
        ),
        (
            TWO_QUEUES,
            extend_two_queues("root.a.queues = x \n root.a.x.capacity = 100"),
            NeedsRollout,
            Some("splits-running-queue"),
        ),
        (
            TWO_QUEUES,
            extend_two_queues("root.a.maximum-allocation-mb = 2048"),
            NeedsRestart,
            Some("shrinks-allocation"),
        ),
        (
            &extend_two_queues("root.a.auto-create-child-queue.enabled = true"),
            TWO_QUEUES.into(),
            NeedsRestart,
            Some("changes-parent-kind"),
        ),
        (
            TWO_QUEUES,
            TWO_QUEUES.replace("70", "80"),
            Rejected,
            Some("children-sum"),
        ),
        (&stopped, TWO_QUEUES.into(), Accepted, Some("stays-stopped")),
        (weights, TWO_QUEUES.into(), Accepted, Some("stale-share")),
        (
            TWO_QUEUES,
            format!("{weights} \n legacy-queue-mode.enabled = false"),
            Accepted,
            Some("stale-share"),
        ),
    ] {
        assert_eq!(
            validate_refresh(old, &new),
            (Some(expected), Vec::from_iter(code)),
            "{new}"
        );
    }
}

#[test]
fn disabling_legacy_queue_mode_requires_restart() {
    let mut session = open_session(TWO_QUEUES);
    set_property(&mut session, "legacy-queue-mode.enabled", "false");
    let plan = query::build_plan(&session).unwrap();
    assert_eq!(plan.steps.len(), 1);
    assert!(
        plan.restart_reasons[0].starts_with("A refresh that leaves legacy queue mode"),
        "{:?}",
        plan.restart_reasons
    );
}

#[test]
fn absolute_resources_valid_at_startup_can_fail_refresh() {
    let file =
        "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
        root.queues = a,b \n root.a.capacity = [memory=1024,vcores=50] \n \
        root.a.maximum-capacity = [memory=2048,vcores=10]
        root.b.capacity = [memory=101376,vcores=50]";
    assert!(open_session(file).analysis().can_start());
    assert_eq!(
        validate_refresh(file, file),
        (Some(Rejected), vec!["refused-at-refresh"])
    );
}

#[test]
fn invalid_baseline_has_no_refresh_result() {
    let (compatibility, _) = validate_refresh(&TWO_QUEUES.replace("70", "80"), TWO_QUEUES);
    assert_eq!(compatibility, None);
}
