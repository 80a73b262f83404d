//! `headroom check`: every problem, and whether a start and a refresh succeed.
//!
//! Knows nothing of how a problem is found or laid out.

use std::io::{self, Write};

use headroom_core::base::display::pluralize;
use headroom_core::format::fair::CONVERTED_DRAFT_NOTE;
use headroom_core::format::schema::build_problem_reports;
use headroom_core::model::diagnostic::{DiagnosticCode, Severity};
use headroom_core::model::validation::RefreshCompatibility;
use headroom_core::session::{Session, query};
use serde_json::json;

use crate::args::{CheckOptions, OutputFormat};
use crate::output::github::write_annotation;
use crate::output::json::write_json;
use crate::output::problems::write_problems;
use crate::output::streams::{is_stdout_colored, report_message, write_line};
use crate::status::{CommandResult, ExitStatus};

pub fn run_check_command(
    output: &mut impl Write,
    session: &Session,
    options: &CheckOptions,
    format: OutputFormat,
) -> CommandResult {
    if session.is_converted() {
        report_message("note", CONVERTED_DRAFT_NOTE);
    }
    let has_baseline = options.baseline_path.is_some();
    let refresh = query::validate_refresh(session);
    let is_refresh_accepted = refresh.map(|result| result == RefreshCompatibility::Accepted);
    if format == OutputFormat::Json {
        let problems = query::list_problems(session, usize::MAX);
        let mut document = json!({ "problems": build_problem_reports(&problems) });
        if has_baseline {
            document["refreshes"] = json!(is_refresh_accepted);
        }
        write_json(output, document, session)?;
    } else {
        if format == OutputFormat::Github {
            write_annotations(output, session)?;
        } else {
            write_problems(output, session, is_stdout_colored(), |_| true)?;
        }
        write_line(output, &format_check_summary(session))?;
        if has_baseline {
            write_line(output, describe_refresh(session, refresh))?;
        }
    }

    let lint_report = session.get_or_build_lint_report();
    let has_errors = lint_report.count_problems_by_severity(Severity::Error) > 0;
    let has_warnings = lint_report.count_problems_by_severity(Severity::Warning) > 0;
    let has_denied_warnings = has_warnings && options.denied_severity.is_some();
    let is_failure = has_errors || has_denied_warnings || is_refresh_accepted == Some(false);
    Ok(ExitStatus::from_success(!is_failure))
}

fn write_annotations(output: &mut impl Write, session: &Session) -> io::Result<()> {
    for problem in query::list_problems(session, usize::MAX) {
        // Hadoop's default user-limit-factor causes this hint, so it would be on every pull
        // request.
        if problem.code != DiagnosticCode::UserBelowMaximum {
            write_annotation(output, &problem)?;
        }
    }
    Ok(())
}

fn format_check_summary(session: &Session) -> String {
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning] {
        let count = session
            .get_or_build_lint_report()
            .count_problems_by_severity(severity);
        if count > 0 {
            counts.push(pluralize(count, severity.name()));
        }
    }
    let start_outcome = session.analysis().describe_start_outcome();
    if counts.is_empty() {
        format!("{start_outcome}.")
    } else if session.analysis().can_start() {
        format!("{start_outcome}. Found {}.", counts.join(", "))
    } else {
        format!("{start_outcome}: {}.", counts.join(", "))
    }
}

fn describe_refresh(session: &Session, refresh: Option<RefreshCompatibility>) -> &'static str {
    match refresh {
        Some(RefreshCompatibility::Accepted) => "refreshQueues succeeds.",
        Some(RefreshCompatibility::NeedsRollout) => {
            "refreshQueues fails until queues are stopped and drained. \
             `headroom plan` lists the steps."
        }
        Some(RefreshCompatibility::NeedsRestart) => {
            "refreshQueues cannot apply this change. It needs a restart of the ResourceManager."
        }
        Some(RefreshCompatibility::Rejected) => "refreshQueues fails.",
        None if query::is_refresh_undetermined(session) => {
            "Whether refreshQueues succeeds depends on a variable or a file that was not supplied."
        }
        None => {
            "refreshQueues was not checked, because the ResourceManager does not start on the \
             files of --from."
        }
    }
}
