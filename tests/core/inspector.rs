//! The inspector's calculation of an effective resource, and its defaults for unset keys.

use headroom_core::config::keys::Key;
use headroom_core::model::catalog;

use crate::support::*;

const NESTED_QUEUES: &str =
    "root.queues = a,b \n root.a.capacity = 70 \n root.b.capacity = 30 \n root.a.queues = x
    root.a.x.capacity = 100 \n root.a.maximum-allocation-mb = 4096 \n root.a.x.colour = blue";

#[test]
fn calculation_lists_total_rounding_and_effective_resource() {
    let session = open_session(NESTED_QUEUES);
    let analysis = session.analysis();
    let lines = analysis.build_derivation(
        analysis.tree().find_queue_by_path("root.a").unwrap(),
        analysis.find_partition("").unwrap(),
        0,
    );
    assert_eq!(lines[0].amount, 102_400);
    assert_eq!(lines.last().unwrap().amount, 71_679);
    assert!(
        lines
            .iter()
            .filter_map(|line| line.note)
            .any(|note| note.starts_with("Rounded down"))
    );
}

#[test]
fn unset_key_reports_inherited_value_and_source() {
    let session = open_session(NESTED_QUEUES);
    let configuration = session.configuration();
    let settings = &session.analysis().settings;
    let leaf = session.analysis().tree().find_queue_by_path("root.a.x");
    let inherited =
        catalog::resolve_default_value(configuration, settings, leaf, Key::MaximumAllocationMb);
    assert_eq!(inherited.value.as_str(), "4096");
    assert_eq!(inherited.source.as_str(), "a");
    assert_eq!(
        catalog::resolve_default_value(configuration, settings, leaf, Key::UserLimitFactor).value,
        "1"
    );
    assert_eq!(
        catalog::list_generic_keys(configuration, settings, leaf),
        ["yarn.scheduler.capacity.root.a.x.colour"]
    );
}
