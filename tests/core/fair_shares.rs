//! Steady fair shares that a Fair Scheduler conversion preserves, and the deviations that it
//! reports.

use headroom_core::HadoopVersion;
use headroom_core::session::{Session, query};

use crate::support::*;

const DRF_POLICY: &str = "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>";

fn convert_allocations(body: &str, version: HadoopVersion) -> Session {
    let file = format!("<allocations>{body}</allocations>");
    try_open_files(
        &[("fair-scheduler.xml", &file), ("cluster.json", ONE_NODE)],
        version,
    )
    .unwrap()
}

fn format_queue(name: &str, settings: &str, children: &str) -> String {
    let mut body = String::new();
    for (tag, value) in settings
        .split(';')
        .filter_map(|setting| setting.trim().split_once(' '))
    {
        body += &format!("<{tag}>{value}</{tag}>");
    }
    format!("<queue name=\"{name}\">{body}{children}</queue>")
}

/// Each deviation as `queue resource steady_fair_share effective_min`.
fn list_deviations(session: &Session) -> Vec<String> {
    let deviations = query::compute_migration(session)
        .unwrap()
        .unwrap()
        .deviations
        .into_iter();
    deviations
        .map(|deviation| {
            format!(
                "{} {} {} {}",
                deviation.queue,
                deviation.resource,
                deviation.steady_fair_share,
                deviation.effective_min
            )
        })
        .collect()
}

#[test]
fn equal_minimum_and_maximum_causes_no_warning() {
    let fixed_queue = format_queue(
        "a",
        "minResources 20480 mb, 10 vcores; maxResources 20480 mb, 10 vcores",
        "",
    );
    for (policy, capacity) in [
        ("", "[memory=20480,vcores=10%]"),
        (DRF_POLICY, "[memory=20480,vcores=10]"),
    ] {
        for version in [HadoopVersion::V3_4, HadoopVersion::V3_5] {
            let session = convert_allocations(
                &[policy, &fixed_queue, &format_queue("default", "", "")].concat(),
                version,
            );
            assert_eq!(list_capacities(&session, "a default"), [capacity, "1w"]);
            assert_eq!(list_problem_codes(&session), [""; 0]);
            assert_eq!(
                [
                    get_min_memory(&session, "root.a"),
                    get_min_memory(&session, "root.default")
                ],
                [20_480, 81_920]
            );
        }
    }
}

#[test]
fn equal_minimum_and_maximum_is_preserved_without_nodes() {
    let fixed_queue = format_queue(
        "a",
        "minResources 20480 mb, 10 vcores; maxResources 20480 mb, 10 vcores",
        "",
    );
    let session = open_files(&[(
        "fair.xml",
        &format!("<allocations>{DRF_POLICY}{fixed_queue}</allocations>"),
    )]);
    assert_eq!(list_capacities(&session, "a"), ["[memory=20480,vcores=10]"]);
}

#[test]
fn leaf_minimum_above_parent_share_uses_unassigned_capacity() {
    let parent = format_queue(
        "a",
        "",
        &format_queue("x", "minResources 61440 mb, 0 vcores", ""),
    );
    let sibling = format_queue(
        "b",
        "",
        &format_queue("y", "maxResources 10240 mb, 100 vcores", ""),
    );
    let session = convert_allocations(&(parent + &sibling), HadoopVersion::V3_5);
    assert_eq!(
        [
            get_min_memory(&session, "root.a.x"),
            get_min_memory(&session, "root.b.y")
        ],
        [61_440, 10_240]
    );
    assert_eq!(list_deviations(&session), [""; 0]);
}

#[test]
fn oversubscribed_minima_are_scaled_and_listed_without_affecting_other_leaves() {
    let children = format_queue("x", "minResources 76800 mb, 0 vcores", "")
        + &format_queue("y", "minResources 25600 mb, 0 vcores", "");
    let session = convert_allocations(
        &(format_queue("a", "", &children) + &format_queue("b", "", "")),
        HadoopVersion::V3_5,
    );
    assert_eq!(get_min_memory(&session, "root.b"), 51_200);
    assert_eq!(
        list_deviations(&session),
        [
            "root.a.x memory-mb 76800 38400",
            "root.a.y memory-mb 25600 12800"
        ]
    );
    assert_eq!(
        query::compute_migration(&session).unwrap().unwrap().losses[0],
        "root.a.x is guaranteed 38,400 memory-mb instead of its steady share of 76,800, as the <minResources> below root.a add up to more than it has."
    );
}

#[test]
fn leaf_with_zero_memory_share_preserves_vcores() {
    let queues =
        format_queue("a", "minResources 102400 mb, 0 vcores", "") + &format_queue("b", "", "");
    let session = convert_allocations(&format!("{DRF_POLICY}{queues}"), HadoopVersion::V3_4);
    assert_eq!(
        session.analysis().get_effective_min("root.b", "", "vcores"),
        Some(50)
    );
    assert_eq!(list_deviations(&session), [""; 0]);
}

#[test]
fn percentage_normalization_is_listed_as_deviation() {
    let capped_queue = format_queue(
        "a",
        "",
        &format_queue("x", "maxResources 10240 mb, 100 vcores", ""),
    );
    assert_eq!(
        list_deviations(&convert_allocations(&capped_queue, HadoopVersion::V3_3)),
        ["root.a.x memory-mb 10240 51200"]
    );
    assert_eq!(
        list_deviations(&convert_allocations(&capped_queue, HadoopVersion::V3_5)),
        [""; 0]
    );
}

#[test]
fn draft_edits_are_not_listed_as_deviations() {
    let mut session = convert_allocations(
        &(format_queue("a", "", "") + &format_queue("b", "", "")),
        HadoopVersion::V3_5,
    );
    set_property(&mut session, "root.a.capacity", "9w");
    assert_eq!(list_deviations(&session), [""; 0]);
}
