//! Warnings about configurations that Hadoop accepts but that are probably unintended.

use headroom_core::HadoopVersion;
use headroom_core::config::queue_tree::{QueueId, QueueRange};
use headroom_core::session::{Session, query};

use crate::support::*;

const NON_LEGACY_MODE: &str = "legacy-queue-mode.enabled = false";
const DOMINANT: &str =
    "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
const SMALL_GPU_CLUSTER: &str = r#"{"nodes": [{"resources": {"memory-mb": 102400, "vcores": 100}},
    {"label": "gpu", "resources": {"memory-mb": 10240, "vcores": 10}}]}"#;

/// Opens `TWO_QUEUES` on `cluster`. A key in `lines` replaces the key of the same name.
fn open_session_with_overrides(lines: &str, cluster: &str) -> Session {
    let is_retained = |line: &&str| {
        let (key, _) = line.split_once('=').unwrap();
        !lines.contains(key.trim_start())
    };
    let base: Vec<_> = TWO_QUEUES.lines().filter(is_retained).collect();
    let scheduler = build_configuration_xml(&format!("{}\n{lines}", base.join("\n")));
    open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("yarn-site.xml", &build_configuration_xml("")),
        ("cluster.json", cluster),
    ])
}

#[test]
fn each_misconfiguration_emits_single_warning() {
    let format_absolute_capacities = |a_mb, b_mb| {
        format!(
            "{DOMINANT} \n root.a.capacity = [memory={a_mb},vcores=50] \n \
            root.b.capacity = [memory={b_mb},vcores=50]"
        )
    };
    for (code, lines) in [
        ("unknown-key", "root.a.user-limit-facter = 2".into()),
        (
            "unlisted-queue",
            "root.c.capacity = 5 \n root.c.priority = 1".into(),
        ),
        (
            "hidden-value",
            "root.a.priority = 1 \n root.a.priority = 2".into(),
        ),
        (
            "unresolved-variable",
            "root.a.acl_administer_queue = ${team}".into(),
        ),
        ("ignored-value", "root.a.disable_preemption = yes".into()),
        (
            "misread-unit",
            "root.a.maximum-allocation = memory=4096,vcores=2".into(),
        ),
        (
            "misread-unit",
            format!("{NON_LEGACY_MODE} \n root.a.maximum-capacity = [memory=100%,vcores=90GB]"),
        ),
        ("misread-unit", "maximum-am-resource-percent = 30".into()),
        (
            "misread-list",
            "root.a.acl_administer_queue = u1, u2".into(),
        ),
        (
            "misread-list",
            "root.queues = a,b,a \n root.a.capacity = 35".into(),
        ),
        (
            "undeclared-type",
            format!("{NON_LEGACY_MODE} \n root.a.capacity = [memory=70%,vcores=70%,gpu=1]"),
        ),
        (
            "unenforced-resource",
            format_absolute_capacities(51_200, 51_200).replace(DOMINANT, ""),
        ),
        (
            "guarantee-above-maximum",
            "root.a.maximum-capacity = 50".into(),
        ),
        (
            "maximum-out-of-reach",
            "root.a.maximum-capacity = 150".into(),
        ),
        (
            "ignored-maximum",
            "root.a.maximum-capacity = [memory=80000,vcores=80]".into(),
        ),
        (
            "maximum-below-container",
            "root.a.capacity = 99.5 \n root.b.capacity = 0.5 \n root.b.maximum-capacity = 0.5"
                .into(),
        ),
        (
            "over-committed",
            format!("{NON_LEGACY_MODE} \n root.a.capacity = 80"),
        ),
        (
            "over-committed",
            format_absolute_capacities(102_400, 51_200),
        ),
        (
            "unassigned",
            format!("{NON_LEGACY_MODE} \n root.a.capacity = 60"),
        ),
        ("unassigned", format_absolute_capacities(10_240, 51_200)),
        (
            "rounds-to-nothing",
            format!("{DOMINANT} \n root.a.capacity = 99.5 \n root.b.capacity = 0.5"),
        ),
        (
            "no-applications",
            "root.a.capacity = 100 \n root.b.capacity = 0".into(),
        ),
        (
            "label-without-nodes",
            "root.a.accessible-node-labels.gpu.capacity = 100".into(),
        ),
        (
            "cannot-refresh",
            "root.queues = b,a \n root.b.capacity = 50 \n root.a.capacity = [memory=51200]".into(),
        ),
    ] {
        assert_eq!(
            list_problem_codes(&open_session_with_overrides(&lines, ONE_NODE)),
            [code],
            "{lines}"
        );
    }
}

#[test]
fn label_requires_access_capacity_and_ancestor_capacity() {
    let format_gpu_capacity =
        |queue: &str| format!("root.{queue}.accessible-node-labels.gpu.capacity = 100");
    for (code, lines) in [
        (
            "access-without-capacity",
            format!(
                "{} \n root.b.accessible-node-labels = gpu",
                format_gpu_capacity("a")
            ),
        ),
        (
            "capacity-without-access",
            format!(
                "{} \n root.a.accessible-node-labels = ssd",
                format_gpu_capacity("a")
            ),
        ),
        (
            "zero-ancestor",
            format!(
                "{} \n root.b.queues = x \n root.b.x.capacity = 100 \n {}",
                format_gpu_capacity("a"),
                format_gpu_capacity("b.x")
            ),
        ),
    ] {
        assert_eq!(
            list_problem_codes(&open_session_with_overrides(&lines, SMALL_GPU_CLUSTER)),
            [code],
            "{lines}"
        );
    }
}

#[test]
fn unknown_key_warning_suggests_closest_key() {
    for (misspelled, suggestion) in [
        ("root.a.max-capacity", "root.a.maximum-capacity"),
        ("a.user-limit-factor", "root.a.user-limit-factor"),
        (
            "root.a.accessible-node-label.gpu.capacity",
            "root.a.accessible-node-labels.gpu.capacity",
        ),
        ("root.a.acl_submit_jobs", "root.a.acl_submit_applications"),
        ("root.queue-mappings", "queue-mappings"),
        ("maximum-aplications", "maximum-applications"),
        (
            "root.a.leaf-queue-template.capcity",
            "root.a.leaf-queue-template.capacity",
        ),
    ] {
        let message = query::list_problems(
            &open_session_with_overrides(&format!("{misspelled} = 1"), ONE_NODE),
            1,
        )
        .remove(0)
        .message;
        assert_eq!(
            message,
            format!("Hadoop does not read {misspelled}. Did you mean {suggestion}?")
        );
    }
}

#[test]
fn key_from_newer_version_is_reported() -> headroom_core::Result<()> {
    let session = try_open_files(
        &[(
            "capacity-scheduler.xml",
            &build_configuration_xml(&format!("{TWO_QUEUES} \n user-limit-factor = 2")),
        )],
        HadoopVersion::V3_3,
    )?;
    assert_eq!(list_problem_codes(&session), ["key-too-new"]);
    Ok(())
}

#[test]
fn valid_files_have_no_warnings() {
    assert_eq!(
        EXAMPLES.map(|files| list_problem_codes(&open_files(files)).len()),
        [0; 3]
    );
    for lines in [
        &format!(
            "{NON_LEGACY_MODE} \n root.queues = a,b,c \n root.a.capacity = 33.33 \n \
            root.b.capacity = 33.33 \n root.c.capacity = 33.33"
        ),
        "user.u1.max-parallel-apps = 3 \n root.a.user-settings.u1.weight = 0.5 \n \
        root.gone.state = STOPPED",
        "share = 70 \n root.a.capacity = ${yarn.scheduler.capacity.share}",
        "root.a.auto-queue-creation-v2.enabled = true \n root.a.made.capacity = 2w \n \
        root.*.auto-queue-creation-v2.template.capacity = 1w",
    ] {
        assert_eq!(
            list_problem_codes(&open_session_with_overrides(lines, ONE_NODE)),
            [""; 0],
            "{lines}"
        );
    }
}

#[test]
fn repeated_typo_is_merged_into_one_problem_and_fix() -> headroom_core::Result<()> {
    let names: Vec<_> = (0..1000).map(|index| format!("q{index}")).collect();
    let keys: String = names
        .iter()
        .map(|name| format!("\n root.{name}.capacity = 1w \n root.{name}.priorty = 1"))
        .collect();
    let mut session = open_session(&format!("root.queues = {}{keys}", names.join(",")));
    assert_eq!(list_problem_codes(&session), ["unknown-key"]);
    assert_eq!(query::list_problems(&session, 1)[0].count, 1000);
    assert!(
        query::find_most_severe_diagnostic(&session, QueueRange::from_id(QueueId::new(1000)))
            .is_some_and(|marker| marker.message.contains("q999"))
    );
    let fix = query::build_fix_command(&session, 0, "Rename the key").unwrap();
    session.apply_command(&fix)?;
    assert_eq!(list_problem_codes(&session).len(), 0);
    assert_eq!(
        get_property_value(&session, "root.q999.priority").as_deref(),
        Some("1")
    );
    session.undo();
    assert!(!session.is_changed());
    Ok(())
}

#[test]
fn misspelled_capacity_key_is_one_error_with_rename_fix() {
    let session = open_session(&TWO_QUEUES.replace("a.capacity", "a.capcity"));
    assert_eq!(
        (
            list_problem_codes(&session),
            query::list_problems(&session, 1)[0].fixes[0].title
        ),
        (vec!["children-sum"], "Rename the key")
    );
}

#[test]
fn variable_reference_clears_unknown_key_warning() -> headroom_core::Result<()> {
    let mut session = open_session_with_overrides("share = 70", ONE_NODE);
    assert_eq!(list_problem_codes(&session), ["unknown-key"]);
    session.apply_command(&build_set_command(
        "root.a.capacity",
        "${yarn.scheduler.capacity.share}",
    ))?;
    assert_eq!(list_problem_codes(&session), [""; 0]);
    Ok(())
}
