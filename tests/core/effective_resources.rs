//! Hadoop's rounding of effective resources, and results for input that Hadoop does not accept.

use headroom_core::model::capacity::compute_nominal_capacities;

use crate::support::*;

#[test]
fn percentage_rounding_depends_on_legacy_mode() {
    assert_eq!(get_min_memory(&open_session(TWO_QUEUES), "root.a"), 71679);
    let non_legacy = open_session(&format!(
        "{TWO_QUEUES} \n legacy-queue-mode.enabled = false"
    ));
    assert_eq!(get_min_memory(&non_legacy, "root.a"), 71680);
}

#[test]
fn invalid_configuration_has_effective_resources() {
    let session =
        open_session("root.queues = a,b \n root.a.capacity = 25 \n root.b.capacity = plenty");
    assert!(!session.analysis().can_start());
    assert_eq!(
        [
            get_min_memory(&session, "root.a"),
            get_min_memory(&session, "root.b")
        ],
        [25600, 0]
    );
}

#[test]
fn nominal_shares_require_nodes_only_for_absolute_resources() {
    let session = open_session(
        "legacy-queue-mode.enabled = false \n root.queues = a,b,c \n root.a.capacity = 20 \n \
        root.b.capacity = 3w \n root.c.capacity = 1w
         root.c.queues = x \n root.c.x.capacity = [memory=1024]",
    );
    let percents = compute_nominal_capacities(&session.analysis().settings, "", 0)
        .into_iter()
        .map(|share| Some((share? * 100.0).round()));
    assert_eq!(
        percents.collect::<Vec<_>>(),
        [Some(100.0), Some(20.0), Some(60.0), Some(20.0), None]
    );
}

#[test]
fn original_file_is_analyzed_on_current_cluster() {
    let mut session = open_session(TWO_QUEUES);
    set_property(&mut session, "root.b.capacity", "10");
    let mut cluster = session.cluster().clone();
    cluster.nodes[0].count = 2;
    session
        .apply_command(&headroom_core::edit::Command::SetCluster(cluster))
        .unwrap();
    assert_eq!(
        session
            .get_or_build_opened_analysis()
            .get_effective_min("root.b", "", "memory-mb"),
        Some(61440)
    );
}
