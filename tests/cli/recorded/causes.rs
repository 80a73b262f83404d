//! The limit that stops a job in each case of `tests/fixtures/reports`, as its README states it.

use std::collections::BTreeSet;

use serde_json::Value;

/// The keys of `limitedBy`, without the scheduler's prefix. "-" is a cause without a key.
const EXPECTED_CAUSES: &[(&str, &[&str])] = &[
    (
        "acl-space-after-comma-starts-groups",
        &["root.etl.acl_submit_applications"],
    ),
    (
        "am-limit-holds-fifth-master",
        &["maximum-am-resource-percent"],
    ),
    (
        "am-limit-holds-second-driver",
        &["maximum-am-resource-percent"],
    ),
    ("am-limit-on-small-nodes", &["maximum-am-resource-percent"]),
    (
        "am-limit-shrinks-when-sibling-is-busy",
        &["root.etl.maximum-am-resource-percent"],
    ),
    ("borrowed-label-ignores-queue-maximum", &["-"]),
    (
        "container-asks-too-many-vcores",
        &["yarn.scheduler.maximum-allocation-vcores"],
    ),
    (
        "guarantee-waits-without-preemption",
        &["yarn.resourcemanager.scheduler.monitor.enable"],
    ),
    (
        "key-without-root-is-ignored",
        &["root.etl.maximum-capacity"],
    ),
    (
        "label-queue-full-on-vcores-with-memory-left",
        &["root.etl.accessible-node-labels.fast.maximum-capacity"],
    ),
    (
        "label-without-capacity-runs-one-job",
        &["root.main.accessible-node-labels.steady.capacity"],
    ),
    ("masters-take-half-the-slots", &["-"]),
    ("node-size-lowers-maximum-allocation", &["-"]),
    (
        "one-user-stops-at-queue-guarantee",
        &["-", "root.train.user-limit-factor"],
    ),
    (
        "oversize-first-master-blocks-small-one",
        &["maximum-am-resource-percent"],
    ),
    ("partial-queue-path-is-unknown", &["-"]),
    ("preemption-reclaims-only-what-is-asked", &["-"]),
    (
        "requests-round-up-to-minimum-allocation",
        &["yarn.scheduler.minimum-allocation-mb"],
    ),
    ("short-name-matches-two-leaves", &["-"]),
];

pub fn find_cause_mismatch(case: &str, simulate_output: &Value) -> Option<String> {
    let (_, expected_keys) = EXPECTED_CAUSES.iter().find(|(name, _)| *name == case)?;
    let expected: BTreeSet<_> = expected_keys.iter().copied().collect();
    let mut actual = BTreeSet::new();
    for job in simulate_output["jobs"].as_array().into_iter().flatten() {
        if let Some(limit) = job.get("limitedBy") {
            let key = limit["key"].as_str().unwrap_or("-");
            actual.insert(key.trim_prefix("yarn.scheduler.capacity."));
        }
    }
    if actual == expected {
        return None;
    }
    Some(format!(
        "limitedBy names {actual:?}, but the cause is {expected:?}"
    ))
}
