//! The application limits, AM limit and maximum allocation of a leaf queue.

use super::Analysis;
use crate::HadoopVersion::{self, V3_3, V3_4, V3_5};
use crate::config::queue_tree::QueueId;
use crate::model::test_support::{analyze_text, get_queue_id};
use crate::resource::MEMORY;

/// Analyzes the leaf `root.a` with `percent`, its sibling with the rest, and the further
/// `properties`.
fn analyze_leaf(version: HadoopVersion, percent: u32, properties: &[&str]) -> (Analysis, QueueId) {
    let mut text = format!(
        "root.queues=a,b; root.a.capacity={percent}; root.b.capacity={}",
        100 - percent
    );
    for property in properties {
        text += &format!(";{property}");
    }
    let analysis = analyze_text(version, &text);
    let leaf = get_queue_id(&analysis, "root.a");
    (analysis, leaf)
}

#[test]
fn application_limit_is_single_precision_share_of_cluster_limit() {
    for version in HadoopVersion::ALL {
        for (percent, expected) in [(70, 7000), (29, 2900), (0, 0)] {
            let (analysis, leaf) = analyze_leaf(version, percent, &[]);
            assert_eq!(
                analysis.compute_application_limits(leaf).per_queue,
                expected
            );
        }
    }
}

#[test]
fn vector_mode_derives_application_limit_from_floored_resources() {
    let (analysis, leaf) = analyze_leaf(V3_5, 29, &["legacy-queue-mode.enabled=false"]);
    assert_eq!(analysis.compute_application_limits(leaf).per_queue, 2899);
}

#[test]
fn cluster_limit_caps_global_queue_limit_from_hadoop_3_4() {
    for (version, expected) in [(V3_3, 20000), (V3_4, 10000)] {
        let (analysis, leaf) = analyze_leaf(version, 10, &["global-queue-max-application=20000"]);
        assert_eq!(
            analysis.compute_application_limits(leaf).per_queue,
            expected
        );
    }
}

#[test]
fn user_application_limit_scales_with_percent_and_factor() {
    let properties = [
        "root.a.maximum-applications=400",
        "root.a.minimum-user-limit-percent=25",
        "root.a.user-limit-factor=2",
    ];
    let (analysis, leaf) = analyze_leaf(V3_5, 10, &properties);
    let limits = analysis.compute_application_limits(leaf);
    assert_eq!(limits.per_queue, 400);
    assert_eq!(limits.per_user, 200);
}

#[test]
fn negative_user_limit_factor_is_unlimited_from_hadoop_3_4() {
    for (version, expected) in [(V3_3, -1000), (V3_4, 1000)] {
        let (analysis, leaf) = analyze_leaf(version, 10, &["root.a.user-limit-factor=-1"]);
        assert_eq!(analysis.compute_application_limits(leaf).per_user, expected);
    }
}

#[test]
fn am_limit_on_idle_cluster_is_fraction_of_effective_maximum() {
    for version in HadoopVersion::ALL {
        for (maximum, expected) in [
            ("root.a.maximum-capacity=100", 10240),
            ("root.a.maximum-capacity=50", 5120),
        ] {
            let (analysis, leaf) = analyze_leaf(version, 10, &[maximum]);
            let am_limit = analysis.compute_am_limit(leaf, analysis.default_partition());
            assert_eq!(am_limit[MEMORY], expected, "Hadoop {version}, {maximum}");
        }
    }
}

#[test]
fn largest_node_caps_maximum_allocation() {
    for (node, expected) in [("node=102400/100", [8192, 4]), ("node=4096/2", [4096, 2])] {
        let (analysis, leaf) = analyze_leaf(V3_5, 10, &[node]);
        assert_eq!(
            analysis
                .compute_maximum_allocation(leaf)
                .countable_amounts(),
            expected
        );
    }
}
