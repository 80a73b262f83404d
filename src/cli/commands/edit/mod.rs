//! `headroom edit`: applies the operations, reports their impact, and writes the result.
//!
//! Knows nothing of the syntax of an operation, or of how files are replaced.

mod operations;

use std::io::Write;

use clap::ArgMatches;
use headroom_core::config::xml::SourceFile;
use headroom_core::edit::Command;
use headroom_core::format::schema::build_problem_reports;
use headroom_core::model::assumption::StartOutcome;
use headroom_core::session::query::ExportableFile;
use headroom_core::session::{CommandImpact, Session, query};
use headroom_core::{Error, Result};
use serde_json::{Value, json};

use crate::args::{EditOptions, OutputFormat};
use crate::files::in_place::write_in_place;
use crate::files::input::decode_text;
use crate::output::impact::{report_impact, serialize_impact};
use crate::output::json::write_json;
use crate::output::streams::report_message;
use crate::status::{CommandResult, ExitStatus};
use operations::list_operations;

pub fn run_edit_command(
    output: &mut impl Write,
    session: &mut Session,
    options: &EditOptions,
    matches: &ArgMatches,
    format: OutputFormat,
) -> CommandResult {
    let result = apply_operations(session, options, matches)?;
    let files = query::list_files_to_save(session);
    if options.is_in_place {
        write_in_place(session, &files, &options.inputs.paths)?;
    } else if let Some(other_file) = files.iter().find(|file| !file.is_scheduler()) {
        let message = "the edit changes this file, but only the scheduler file can be printed. \
                       Use --in-place";
        return Err(Error::invalid_value(message)
            .with_file(&other_file.name)
            .into());
    }

    report_impact(&result);
    if result.has_stale_queue_names && !options.should_update_jobs {
        let help = "use --update-jobs with --in-place to update the queue names in jobs.json.";
        report_message("help", help);
    }
    for note in files
        .iter()
        .filter_map(ExportableFile::describe_encoding_change)
    {
        report_message("note", &note);
    }
    report_start_outcome(session);

    let content = match files.first() {
        Some(scheduler_file) if !options.is_in_place => {
            Some(query::serialize_file(session, scheduler_file)?)
        }
        _ => None,
    };
    if format == OutputFormat::Json {
        write_json(
            output,
            serialize_edit_result(session, &result, content)?,
            session,
        )?;
    } else if let Some(content) = content {
        output.write_all(&content)?;
    }
    Ok(ExitStatus::Success)
}

/// Returns the impact of all operations together, as the intermediate states are never written.
fn apply_operations(
    session: &mut Session,
    options: &EditOptions,
    matches: &ArgMatches,
) -> Result<CommandImpact> {
    let checkpoint = session.create_checkpoint();
    let mut structural_commands = Vec::new();
    let mut notes = Vec::new();
    for operation in list_operations(matches)? {
        let command = operation.to_command(session, options)?;
        notes.extend(session.apply_command(&command)?);
        // Each queue path is mapped through each command in the list, and these change no path.
        if !matches!(command, Command::Set { .. } | Command::Unset { .. }) {
            structural_commands.push(command);
        }
    }
    if options.should_apply_safe_fixes {
        for message in session.apply_safe_fixes() {
            report_message("fixed", &message);
        }
    }
    let batch = Command::Batch(structural_commands);
    let mut result = session.compute_impact_since_checkpoint(&checkpoint, &batch);
    notes.append(&mut result.notes);
    result.notes = notes;
    Ok(result)
}

fn report_start_outcome(session: &Session) {
    let analysis = session.analysis();
    if !analysis.can_start() {
        let note = format!(
            "Hadoop {} does not start on the edited files. `headroom check` lists the errors.",
            session.version()
        );
        report_message("note", &note);
    }
    if analysis.compute_start_outcome() == StartOutcome::StartsWithAssumptions {
        report_message("note", &format!("{}.", analysis.describe_start_outcome()));
    }
}

/// `content` is the scheduler file in its own encoding, or `None` with `--in-place`.
fn serialize_edit_result(
    session: &Session,
    result: &CommandImpact,
    content: Option<Vec<u8>>,
) -> Result<Value> {
    let source = match content {
        Some(bytes) => Some(SourceFile::decode_bytes("", bytes, decode_text)?),
        None => None,
    };
    let problems = query::list_problems(session, usize::MAX);
    Ok(json!({
        "problems": build_problem_reports(&problems),
        "impact": serialize_impact(&result.impact),
        "xml": source.as_ref().map(SourceFile::content),
    }))
}
