//! The properties that each fix writes. Each fix clears its problem and adds no error.

use headroom_core::HadoopVersion;
use headroom_core::config::keys::qualify_property_name;
use headroom_core::edit::Command;
use headroom_core::lint::problem::Problem;
use headroom_core::model::diagnostic::{DiagnosticCode, Severity};
use headroom_core::session::{Baseline, Session, query};

use crate::recorded_cases::visit_recorded_cases;
use crate::support::*;

const DOMINANT_CALCULATOR: &str =
    "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";

fn open_two_queue_session(lines: &str) -> Session {
    open_session_with_site(&format!("{TWO_QUEUES} \n {lines}"), "")
}

/// Applies the fix `title` of the first problem with `code`. No error or warning may remain, and
/// `expected` has the resulting values as `key = value` lines, with `none` for a key that is not
/// set.
#[track_caller]
fn check_fix(mut session: Session, code: DiagnosticCode, title: &str, expected: &str) {
    let problems = query::list_problems(&session, usize::MAX);
    let index = problems
        .iter()
        .position(|problem| problem.code == code)
        .unwrap();
    let fix = problems[index].fixes.iter().find(|fix| fix.title == title);
    assert!(fix.is_some_and(|fix| !fix.is_safe), "{:?}", problems[index]);
    session
        .apply_command(&query::build_fix_command(&session, index, title).unwrap())
        .unwrap();
    assert_eq!(list_problem_codes(&session), [""; 0]);
    for line in expected.lines() {
        let (key, expected_value) = line.trim().split_once(" = ").unwrap();
        let actual = session.configuration().get(&qualify_property_name(key));
        assert_eq!(actual.as_deref().unwrap_or("none"), expected_value, "{key}");
    }
}

fn count_occurrences(problems: &[Problem], code: DiagnosticCode) -> usize {
    problems
        .iter()
        .filter(|problem| problem.code == code)
        .map(|problem| problem.count)
        .sum()
}

#[test]
fn unlisted_queue_fix_adds_queue_to_list() {
    let lines = "root.queues = a, b \n root.a.capacity = 50 \n root.b.capacity = 30 \n \
        root.etl.capacity = 20 \n root.etl.priority = 1";
    let expected = "root.queues = a, b, etl \n root.a.capacity = 50 \n root.etl.capacity = 20";
    check_fix(
        open_session(lines),
        DiagnosticCode::UnlistedQueue,
        "Add the queue to its parent",
        expected,
    );
    check_fix(
        open_session(lines),
        DiagnosticCode::ChildrenSum,
        "Add the unlisted queues",
        expected,
    );
    let expected = "root.queues = a,b,etl \n root.a.capacity = 56 \n root.etl.capacity = 20";
    check_fix(
        open_two_queue_session("root.etl.capacity = 25"),
        DiagnosticCode::UnlistedQueue,
        "Add the queue to its parent",
        expected,
    );
}

#[test]
fn unlisted_queue_with_different_capacity_mode_has_no_add_fix() {
    let problems = query::list_problems(&open_two_queue_session("root.etl.capacity = 2w"), 1);
    assert_eq!(
        problems[0]
            .fixes
            .iter()
            .map(|fix| fix.title)
            .collect::<Vec<_>>(),
        ["Remove the key"]
    );
}

#[test]
fn no_queues_fix_adds_root_children() {
    let title = "Add the unlisted queues";
    check_fix(
        open_session("root.b.capacity = 30 \n root.a.capacity = 70"),
        DiagnosticCode::NoQueues,
        title,
        "root.queues = a,b",
    );
    check_fix(
        open_session("maximum-applications = 9"),
        DiagnosticCode::NoQueues,
        "Add a default queue",
        "root.queues = default",
    );
}

#[test]
fn mapping_target_fix_uses_closest_queue_name() {
    let lines = "root.queues = prod \n root.prod.capacity = 100 \n \
        queue-mappings = u:ana:prod, u:bob:root.prdo";
    let expected = "queue-mappings = u:ana:prod, u:bob:root.prod";
    check_fix(
        open_session(lines),
        DiagnosticCode::MappingTarget,
        "Use the closest queue name",
        expected,
    );
}

#[test]
fn merged_problem_fix_removes_all_invalid_rules() {
    let invalid_mappings: String = (0..7)
        .map(|number| format!("u:user{number}:gone,g:group{number}:a,"))
        .collect();
    let valid_mappings: String = (0..7).map(|number| format!("g:group{number}:a,")).collect();
    let session = open_two_queue_session(&format!("queue-mappings = {invalid_mappings}u:bob:b"));
    check_fix(
        session,
        DiagnosticCode::MappingTarget,
        "Remove the rule",
        &format!("queue-mappings = {valid_mappings}u:bob:b"),
    );
}

#[test]
fn malformed_mappings_are_removed() {
    check_fix(
        open_two_queue_session("queue-mappings = u:a,u:bob:b"),
        DiagnosticCode::MappingSyntax,
        "Remove the rule",
        "queue-mappings = u:bob:b",
    );
    let session = open_two_queue_session("workflow-priority-mappings = x:root.a,y:root.b:1");
    check_fix(
        session,
        DiagnosticCode::MappingSyntax,
        "Remove the malformed mappings",
        "workflow-priority-mappings = y:root.b:1",
    );
}

#[test]
fn unreachable_rule_fix_reorders_or_generalizes_rule() {
    let session = open_two_queue_session("queue-mappings = u:%user:a,u:u1:b,u:u2:b,u:u3:b,u:u4:b");
    check_fix(
        session,
        DiagnosticCode::RuleNeverFires,
        "Move the rule up",
        "queue-mappings = u:u1:b,u:u2:b,u:u3:b,u:u4:b,u:%user:a",
    );
    check_fix(
        open_two_queue_session("queue-mappings = u:*:a"),
        DiagnosticCode::RuleNeverFires,
        "Match every application",
        "queue-mappings = u:%user:a",
    );
}

#[test]
fn default_queue_fix_maps_applications_to_first_leaf() {
    let mut session = open_session(
        "root.queues = default \n root.default.capacity = 100 \n root.default.state = STOPPED",
    );
    session.set_baseline(Baseline::OpenedFiles);
    session
        .apply_command(&Command::Batch(vec![
            build_set_command("root.default.queues", "x"),
            build_set_command("root.default.x.capacity", "100"),
        ]))
        .unwrap();
    check_fix(
        session,
        DiagnosticCode::LosesDefault,
        "Map all users to its first leaf",
        "queue-mappings = u:%user:root.default.x",
    );
}

#[test]
fn undeclared_resource_type_is_declared_or_corrected() {
    let lines = "root.a.maximum-allocation = memory-mb=4096,vcores=2,gpu=1 \n \
        root.b.maximum-allocation = memory-mb=4096,vcores=2,gpu=1";
    check_fix(
        open_two_queue_session(lines),
        DiagnosticCode::ResourceType,
        "Declare the resource type",
        &format!("yarn.resource-types = yarn.io/gpu \n {DOMINANT_CALCULATOR}"),
    );
    let session = open_two_queue_session("root.a.maximum-allocation = memory-mb=4096,vcore=2");
    check_fix(
        session,
        DiagnosticCode::ResourceType,
        "Use the closest match",
        "root.a.maximum-allocation = memory-mb=4096,vcores=2",
    );
}

#[test]
fn resource_type_list_is_corrected_or_moved() {
    let session = open_session_with_site(
        &format!("{TWO_QUEUES} \n {DOMINANT_CALCULATOR}"),
        "yarn.resource-types = gpu,vcores,gpu",
    );
    check_fix(
        session,
        DiagnosticCode::ResourceType,
        "Keep only the valid names",
        "yarn.resource-types = gpu",
    );
    let session = open_two_queue_session("yarn.resource-types = gpu");
    check_fix(
        session,
        DiagnosticCode::ResourceType,
        "Move it to resource-types.xml",
        "yarn.resource-types = gpu",
    );
}

#[test]
fn allocation_range_is_corrected() {
    let open_with_minimum = |minimum| {
        open_session_with_site(
            TWO_QUEUES,
            &format!("yarn.scheduler.minimum-allocation-mb = {minimum}"),
        )
    };
    let expected = "yarn.scheduler.maximum-allocation-mb = 16384";
    check_fix(
        open_with_minimum(16384),
        DiagnosticCode::AllocationRange,
        "Raise the maximum to the minimum",
        expected,
    );
    let expected = "yarn.scheduler.minimum-allocation-mb = none";
    check_fix(
        open_with_minimum(0),
        DiagnosticCode::AllocationRange,
        "Use the default minimum",
        expected,
    );
}

#[test]
fn label_capacity_fix_sets_parent_to_children_sum() {
    let scheduler = build_configuration_xml(
        "root.queues = a \n \
        root.accessible-node-labels.gpu.capacity = 100 \n root.a.queues = x \n \
        root.a.capacity = [memory=102400]
        root.a.x.capacity = [memory=102400] \n \
        root.a.x.accessible-node-labels.gpu.capacity = [memory=102400]",
    );
    let session = try_open_files(
        &[
            ("capacity-scheduler.xml", &scheduler),
            ("cluster.json", LABELED_CLUSTER),
        ],
        HadoopVersion::default(),
    )
    .unwrap();
    let expected = "root.a.accessible-node-labels.gpu.capacity = [memory=102400,vcores=0]";
    check_fix(
        session,
        DiagnosticCode::LabelMissingInParent,
        "Give the parent that capacity",
        expected,
    );
}

#[test]
fn unit_fix_converts_value() {
    let session = open_two_queue_session("maximum-am-resource-percent = 25");
    check_fix(
        session,
        DiagnosticCode::MisreadUnit,
        "Convert it to a fraction",
        "maximum-am-resource-percent = 0.25",
    );
    let template = "root.a.auto-queue-creation-v2.template.capacity";
    let session = open_two_queue_session(&format!(
        "root.a.auto-queue-creation-v2.enabled = true \n {template} = 20"
    ));
    check_fix(
        session,
        DiagnosticCode::CreatesNothing,
        "Convert it to a weight",
        &format!("{template} = 20w"),
    );
}

#[test]
fn placement_test_fix_updates_expected_result() {
    let tests = r#"{"jobs": [], "tests": [{"user": "bob", "queue": "a", "expects": "root.b"}]}"#;
    let session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        ("jobs.json", tests),
    ]);
    check_fix(
        session,
        DiagnosticCode::PlacementTestFails,
        "Expect this result",
        "root.queues = a,b",
    );
}

#[test]
fn class_name_fix_writes_fully_qualified_name() {
    let title = "Use the full class name";
    for class in [
        "DominantResourceCalculator",
        "org.apache.hadoop.yarn.util.DominantResourceCalculator",
    ] {
        check_fix(
            open_two_queue_session(&format!("resource-calculator = {class}")),
            DiagnosticCode::UnknownClass,
            title,
            DOMINANT_CALCULATOR,
        );
    }
    let expected = "root.a.ordering-policy = org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy";
    check_fix(
        open_two_queue_session("root.a.ordering-policy = FairOrderingPolicy"),
        DiagnosticCode::UnknownClass,
        title,
        expected,
    );
}

#[test]
fn placement_rule_class_fix_depends_on_hadoop_version() {
    let title = "Use the full class name";
    let key = "yarn.scheduler.queue-placement-rules";
    let open_with_class =
        |class: &str| open_session_with_site(TWO_QUEUES, &format!("{key} = {class}"));
    assert!(
        query::build_fix_command(&open_with_class("UserGroupMappingPlacementRule"), 0, title)
            .is_none()
    );
    let expected = format!(
        "{key} = org.apache.hadoop.yarn.server.resourcemanager.placement.CSMappingPlacementRule"
    );
    check_fix(
        open_with_class("CSMappingPlacementRule"),
        DiagnosticCode::UnknownClass,
        title,
        &expected,
    );
}

#[test]
fn mapping_target_fix_is_disabled_for_large_tree() {
    let names: Vec<_> = (0..300).map(|index| format!("team{index}")).collect();
    let lines = format!(
        "root.queues = etl1,{},etl2 \n root.etl1.capacity = 100 \n queue-mappings = u:ana:etl",
        names.join(",")
    );
    let session = open_session(&lines);
    assert_eq!(
        query::list_problems(&session, 1)[0].code,
        DiagnosticCode::MappingTarget
    );
    assert!(query::build_fix_command(&session, 0, "Use the closest queue name").is_none());
}

/// A fix may be rejected if the values that it activates are invalid, or if it cannot repair its
/// error.
#[test]
fn recorded_case_fixes_clear_problem_and_add_no_error() {
    let mut applied_count = 0;
    let mut rejected_count = 0;
    let mut failures = Vec::new();
    visit_recorded_cases(
        &["broken", "odd", "rules", "placing", "creating"],
        |title, mut session| {
            let error_count = session.analysis().count_diagnostics(Severity::Error);
            let problems = query::list_problems(&session, usize::MAX);
            for (index, problem) in problems.iter().enumerate() {
                if problem.severity <= Severity::Hint {
                    continue;
                }
                for fix in &problem.fixes {
                    let command = query::build_fix_command(&session, index, fix.title).unwrap();
                    if session.preview_command(&command).is_err() {
                        assert!(!session.is_changed(), "{title}: {}", fix.title);
                        rejected_count += 1;
                        continue;
                    }
                    applied_count += 1;
                    // After a rule is removed, the next one can have the same message.
                    let remaining = query::list_problems(&session, usize::MAX);
                    let is_unresolved = remaining
                        .iter()
                        .any(|other| other.key == problem.key && other.message == problem.message)
                        && count_occurrences(&remaining, problem.code)
                            >= count_occurrences(&problems, problem.code);
                    if is_unresolved
                        || session.analysis().count_diagnostics(Severity::Error) > error_count
                    {
                        failures.push(format!("{title}: {} {}", problem.message, fix.title));
                    }
                    session.cancel_transaction();
                }
            }
        },
    );
    println!("{applied_count} fixes applied, {rejected_count} rejected");
    assert_eq!(failures, [""; 0]);
    assert!(applied_count > 1000 && rejected_count * 50 < applied_count);
}

#[test]
fn unit_removal_fix_requires_matching_unit() {
    let interval = "schedule-asynchronously.scheduling-interval-ms";
    let open_with_interval = |value| {
        open_two_queue_session(&format!(
            "schedule-asynchronously.enable = true \n {interval} = {value}"
        ))
    };
    check_fix(
        open_with_interval("5ms"),
        DiagnosticCode::BadValue,
        "Remove the unit",
        &format!("{interval} = 5"),
    );
    for (name, value, expected) in [
        ("yarn.scheduler.maximum-allocation-mb", "4096 MB", "4096"),
        (
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms",
            "500ms",
            "500",
        ),
    ] {
        let session = open_session_with_site(TWO_QUEUES, &format!("{name} = {value}"));
        check_fix(
            session,
            DiagnosticCode::BadValue,
            "Remove the unit",
            &format!("{name} = {expected}"),
        );
    }
    for value in ["5s", "0.5ms", "ms"] {
        let problems = query::list_problems(&open_with_interval(value), 1);
        assert_eq!(
            problems[0]
                .fixes
                .iter()
                .map(|fix| fix.title)
                .collect::<Vec<_>>(),
            ["Remove the key"]
        );
    }
}
