//! Startup errors: their messages, line numbers and documentation.

use headroom_core::config::keys::Key;
use headroom_core::model::diagnostic::{DiagnosticCode, Severity};
use headroom_core::session::query;

use crate::support::*;

/// Each problem as `code line: message`.
fn list_errors(lines: &str) -> Vec<String> {
    let problems = query::list_problems(&open_session(lines), usize::MAX)
        .into_iter()
        .filter(|problem| problem.severity == Severity::Error);
    problems
        .map(|problem| {
            format!(
                "{} {}: {}",
                problem.code.name(),
                problem.line.unwrap_or(0),
                problem.message
            )
        })
        .collect()
}

#[test]
fn children_sum_error_reports_parent_and_total() {
    let errors = list_errors("root.queues = a,b \n root.a.capacity = 70 \n root.b.capacity = 40");
    assert_eq!(
        errors,
        ["children-sum 3: The children of root add up to 110%, but must add up to 100%."]
    );
}

#[test]
fn malformed_capacity_suppresses_children_sum_error() {
    let errors = list_errors("root.queues = a,b \n root.a.capacity = 70 \n root.b.capacity = 30%");
    assert_eq!(errors.len(), 1);
    assert!(errors[0].starts_with(
        "bad-value 4: root.b.capacity is \"30%\". It must be a percentage such as 25"
    ));
}

#[test]
fn independent_errors_are_reported_separately() {
    let lines = format!(
        "{TWO_QUEUES} \n root.a.state = PAUSED \n root.b.user-limit-factor = two \n \
        queue-mappings = u:u1:gone,x
         root.b.maximum-allocation-mb = 99999"
    );
    let session = open_session_with_site(&lines, "");
    assert_eq!(
        list_problem_codes(&session),
        [
            "mapping-target",
            "mapping-syntax",
            "bad-value",
            "bad-value",
            "allocation-above-cluster"
        ]
    );
}

#[test]
fn problem_line_refers_to_edited_file() {
    let mut session = open_session(&format!("{TWO_QUEUES} \n root.b.state = PAUSED"));
    set_property(&mut session, "root.a.priority", "1");
    let line = query::list_problems(&session, 1)[0].line.unwrap();
    assert!(
        serialize_saved_file(&session)
            .lines()
            .nth(line - 1)
            .unwrap()
            .contains("PAUSED")
    );
}

#[test]
fn error_depending_on_missing_yarn_site_reports_assumption() {
    let scheduler = build_configuration_xml(&format!(
        "{TWO_QUEUES} \n root.a.maximum-allocation-mb = 16384"
    ));
    let mut session = open_xml(&scheduler);
    assert_eq!(
        query::list_problems(&session, 1)[0].assumed_key,
        Some(Key::ClusterMaximumAllocationMb)
    );
    set_property(
        &mut session,
        "yarn.scheduler.maximum-allocation-mb",
        "16384",
    );
    assert!(session.analysis().can_start());

    let with_site = open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("yarn-site.xml", &build_configuration_xml("")),
    ]);
    assert_eq!(query::list_problems(&with_site, 1)[0].assumed_key, None);
}

#[test]
fn documentation_lists_every_diagnostic_code() {
    let manual = include_str!("../../docs/problems.md");
    let documented_codes: Vec<_> = manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .collect();
    assert_eq!(
        documented_codes,
        DiagnosticCode::ALL
            .iter()
            .map(|code| code.name())
            .collect::<Vec<_>>()
    );
}
