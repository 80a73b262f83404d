//! Conversion between percentages, weights and absolute resources.

use headroom_core::HadoopVersion;
use headroom_core::edit::Command;
use headroom_core::model::settings::CapacityValue;

use crate::support::*;

const NESTED_QUEUES: &str = "root.queues = a,b \n root.a.capacity = 75 \n \
    root.a.maximum-capacity = 80 \n root.b.capacity = 25
    root.a.queues = x,y \n root.a.x.capacity = 50 \n root.a.y.capacity = 50";

fn build_convert_command(queue: &str, capacity_type: CapacityValue) -> Command {
    Command::Convert {
        queue: queue.into(),
        capacity_mode: capacity_type,
    }
}

#[test]
fn conversion_round_trip_preserves_guarantees() -> headroom_core::Result<()> {
    let mut session = open_session(NESTED_QUEUES);
    for capacity_type in [
        CapacityValue::WEIGHT,
        CapacityValue::ABSOLUTE,
        CapacityValue::PERCENT,
    ] {
        session.apply_command(&build_convert_command("root", capacity_type))?;
        assert!(session.analysis().can_start());
        assert_eq!(
            ["root.a.x", "root.b"].map(|queue| get_min_memory(&session, queue)),
            [38_400, 25_600]
        );
    }
    assert_eq!(list_capacities(&session, "a b a.x"), ["75", "25", "50"]);
    Ok(())
}

#[test]
fn conversion_includes_maximum_capacity() {
    let session = open_session_with_command(
        NESTED_QUEUES,
        build_convert_command("root", CapacityValue::ABSOLUTE),
    );
    assert_eq!(list_capacities(&session, "a"), ["[memory=76800,vcores=75]"]);
    assert_eq!(
        get_property_value(&session, "root.a.maximum-capacity").as_deref(),
        Some("[memory=81920,vcores=80]")
    );
}

#[test]
fn conversion_unsupported_by_version_is_rejected() -> headroom_core::Result<()> {
    let files = [
        (
            "capacity-scheduler.xml",
            &*build_configuration_xml(NESTED_QUEUES),
        ),
        ("cluster.json", ONE_NODE),
    ];
    let message = capture_rejection_message(
        try_open_files(&files, HadoopVersion::ALL[0])?,
        build_convert_command("root", CapacityValue::WEIGHT),
    );
    assert!(message.contains("weights require Hadoop 3.4"), "{message}");
    Ok(())
}

#[test]
fn disabling_legacy_mode_preserves_guarantees() {
    let session = open_session_with_command(NESTED_QUEUES, Command::SetLegacyMode(false));
    assert!(!session.analysis().settings.is_legacy_mode());
    assert_eq!(get_min_memory(&session, "root.a.x"), 38_400);
}
