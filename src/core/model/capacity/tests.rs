//! Effective resources in legacy queue mode and in the vector calculation.

use super::QueueUpdateWarning;
use crate::HadoopVersion::{self, V3_3, V3_4, V3_5};
use crate::model::analysis::Analysis;
use crate::model::test_support::{analyze_text, get_queue_id};

const DOMINANT: &str =
    "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
const VECTOR_MODE: &str = "legacy-queue-mode.enabled=false";

/// Analyzes `root.a`, `root.b` and so on with `capacities`, and the further `properties`.
fn analyze_siblings(version: HadoopVersion, capacities: &[&str], properties: &[&str]) -> Analysis {
    let names = &["a", "b", "c"][..capacities.len()];
    let mut text = format!("root.queues={}", names.join(","));
    for (name, capacity) in names.iter().zip(capacities) {
        text += &format!(";root.{name}.capacity={capacity}");
    }
    for property in properties {
        text += &format!(";{property}");
    }
    analyze_text(version, &text)
}

/// `expected` has the memory and vcores of each queue below root, in depth-first order.
#[track_caller]
fn check_effective_min(analysis: &Analysis, expected: &[[i64; 2]]) {
    let partition = analysis.default_partition();
    let actual: Vec<_> = analysis
        .tree()
        .ids()
        .skip(1)
        .map(|id| partition.get_effective_min(id))
        .collect();
    assert_eq!(actual, expected, "Hadoop {}", analysis.settings.version);
}

#[track_caller]
fn check_effective_max(analysis: &Analysis, path: &str, expected: [i64; 2]) {
    let actual = analysis
        .default_partition()
        .get_effective_max(get_queue_id(analysis, path));
    assert_eq!(actual, expected, "Hadoop {}", analysis.settings.version);
}

#[test]
fn legacy_percentage_is_truncated_in_single_precision() {
    for version in HadoopVersion::ALL {
        let analysis = analyze_siblings(version, &["70", "30"], &[]);
        check_effective_min(&analysis, &[[71679, 69], [30720, 30]]);
    }
}

#[test]
fn legacy_percentages_multiply_down_the_tree() {
    let children = "root.a.queues=x,y; root.a.x.capacity=25; root.a.y.capacity=75";
    let analysis = analyze_siblings(V3_5, &["50", "50"], &[children]);
    check_effective_min(
        &analysis,
        &[[51200, 50], [12800, 12], [38400, 37], [51200, 50]],
    );
}

#[test]
fn legacy_weights_are_truncated() {
    let analysis = analyze_siblings(V3_5, &["1w", "1w", "1w"], &["node=10241/11"]);
    check_effective_min(&analysis, &[[3413, 3]; 3]);
}

#[test]
fn legacy_scaling_has_one_ratio_per_resource_type() {
    for version in HadoopVersion::ALL {
        let analysis = analyze_siblings(
            version,
            &["[memory=102400,vcores=10]", "[memory=51200,vcores=20]"],
            &[],
        );
        check_effective_min(&analysis, &[[68266, 33], [34133, 66]]);
    }
}

#[test]
fn legacy_scaling_depends_on_calculator() {
    let capacities = ["[memory=1024,vcores=150]", "[memory=1024,vcores=50]"];
    let default = analyze_siblings(V3_5, &capacities, &[]);
    check_effective_min(&default, &[[1024, 150], [1024, 50]]);
    let dominant = analyze_siblings(V3_5, &capacities, &[DOMINANT]);
    check_effective_min(&dominant, &[[51200, 75], [51200, 25]]);
}

#[test]
fn legacy_maximum_can_exceed_partition_total() {
    for version in HadoopVersion::ALL {
        let analysis = analyze_siblings(version, &["50", "50"], &["root.a.maximum-capacity=150"]);
        check_effective_max(&analysis, "root.a", [153600, 150]);
    }
}

#[test]
fn zero_maximum_is_unlimited_only_in_vector_mode() {
    let maximum = "root.a.maximum-capacity=0";
    let legacy = analyze_siblings(V3_5, &["50", "50"], &[maximum]);
    check_effective_max(&legacy, "root.a", [0, 0]);
    let vector = analyze_siblings(V3_5, &["50", "50"], &[maximum, VECTOR_MODE]);
    check_effective_max(&vector, "root.a", [102400, 100]);
}

#[test]
fn type_omitted_from_maximum_is_zero_only_in_legacy_mode() {
    let capacities = ["[memory=10240,vcores=10]"];
    let maximum = "root.a.maximum-capacity=[memory=20480]";
    let legacy = analyze_siblings(V3_5, &capacities, &[maximum]);
    check_effective_max(&legacy, "root.a", [20480, 0]);
    let vector = analyze_siblings(V3_5, &capacities, &[maximum, VECTOR_MODE]);
    check_effective_max(&vector, "root.a", [20480, 100]);
}

#[test]
fn hadoop_3_3_ignores_vector_mode() {
    let analysis = analyze_siblings(V3_3, &["70", "30"], &[VECTOR_MODE]);
    check_effective_min(&analysis, &[[71679, 69], [30720, 30]]);
}

#[test]
fn vector_percentage_is_floored_in_double_precision() {
    for version in [V3_4, V3_5] {
        check_effective_min(
            &analyze_siblings(version, &["70"], &[VECTOR_MODE]),
            &[[71680, 70]],
        );
        check_effective_min(
            &analyze_siblings(version, &["29"], &[VECTOR_MODE]),
            &[[29695, 28]],
        );
    }
}

#[test]
fn vector_mode_assigns_absolute_then_percentage_then_weight() {
    let capacities = ["1w", "50", "[memory=20480,vcores=20]"];
    let analysis = analyze_siblings(V3_5, &capacities, &[VECTOR_MODE]);
    check_effective_min(&analysis, &[[40960, 40], [40960, 40], [20480, 20]]);
}

#[test]
fn vector_weights_are_rounded_and_last_sibling_gets_remainder() {
    let analysis = analyze_siblings(V3_5, &["1w", "1w", "1w"], &[VECTOR_MODE, "node=10241/11"]);
    check_effective_min(&analysis, &[[3414, 4], [3414, 4], [3413, 3]]);
}

#[test]
fn vector_percentages_above_100_are_clamped_with_warning() {
    let analysis = analyze_siblings(V3_5, &["80", "80"], &[VECTOR_MODE]);
    check_effective_min(&analysis, &[[81920, 80], [20480, 20]]);
    let is_overutilized = |path| {
        let id = get_queue_id(&analysis, path);
        analysis
            .default_partition()
            .has_warning(id, QueueUpdateWarning::QueueOverutilized)
    };
    assert!(!is_overutilized("root.a"));
    assert!(is_overutilized("root.b"));
}

#[test]
fn vector_scaling_applies_only_to_overcommitted_type() {
    let capacities = ["[memory=1024,vcores=150]", "[memory=1024,vcores=50]"];
    let analysis = analyze_siblings(V3_5, &capacities, &[VECTOR_MODE]);
    check_effective_min(&analysis, &[[1024, 75], [1024, 25]]);
}

#[test]
fn vector_minimum_is_clamped_to_maximum() {
    let analysis = analyze_siblings(V3_5, &["50"], &[VECTOR_MODE, "root.a.maximum-capacity=20"]);
    check_effective_min(&analysis, &[[20480, 20]]);
    check_effective_max(&analysis, "root.a", [20480, 20]);
}
