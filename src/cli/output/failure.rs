//! The output of a command that has no result. Knows nothing of which command it is.

use std::io::{self, Write};

use headroom_core::Error;
use headroom_core::format::schema::{StartupReport, build_problem_reports};
use headroom_core::lint::problem::Problem;
use headroom_core::session::{Session, query};
use serde_json::json;

use super::github::write_annotation;
use super::json::{write_json, write_json_with_report};
use super::problems::{is_error, list_errors, write_problems};
use super::streams::{is_stdout_colored, report_message};
use crate::args::OutputFormat;
use crate::status::{CommandResult, ExitStatus};

/// Reports `error` on standard error, and on standard output for the formats that programs read.
pub fn write_input_error(
    output: &mut impl Write,
    error: &Error,
    format: OutputFormat,
) -> io::Result<()> {
    report_message("error", &error.to_string());
    let problem = Problem::from(error);
    match format {
        OutputFormat::Json => {
            let document = json!({ "problems": build_problem_reports(&[problem]) });
            write_json_with_report(output, document, &StartupReport::from_unreadable_input())
        }
        OutputFormat::Github => write_annotation(output, &problem),
        OutputFormat::Table | OutputFormat::Csv => Ok(()),
    }
}

/// Replaces a result that needs a running ResourceManager.
pub fn write_start_failure(
    output: &mut impl Write,
    session: &Session,
    format: OutputFormat,
) -> CommandResult {
    if format == OutputFormat::Json {
        let errors = list_errors(session);
        write_json(
            output,
            json!({ "problems": build_problem_reports(&errors) }),
            session,
        )?;
    } else {
        write_problems(output, session, is_stdout_colored(), is_error)?;
        writeln!(
            output,
            "{}",
            query::describe_start_failure(session.version())
        )?;
    }
    Ok(ExitStatus::Rejected)
}

/// Replaces a result that depends on a variable or a file that was not supplied.
pub fn write_undetermined_result(
    output: &mut impl Write,
    session: &Session,
    cause: &Error,
    format: OutputFormat,
) -> CommandResult {
    report_message("error", &cause.to_string());
    if format == OutputFormat::Json {
        let problems = query::list_problems(session, usize::MAX);
        write_json(
            output,
            json!({ "problems": build_problem_reports(&problems) }),
            session,
        )?;
    }
    Ok(ExitStatus::InvalidInput)
}
