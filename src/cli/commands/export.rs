//! `headroom export`: the configuration in another format. Knows nothing of the formats' syntax.

use std::io::Write;
use std::time::UNIX_EPOCH;

use headroom_core::format::{ExportFormat, ExportOutput};
use headroom_core::rollout::MUTATION_INSTRUCTIONS;
use headroom_core::session::{Session, query};
use serde_json::json;

use crate::args::{ExportOptions, OutputFormat};
use crate::output::assumptions::report_assumptions;
use crate::output::json::write_json;
use crate::output::streams::report_message;
use crate::status::{CommandResult, ExitStatus};

pub fn run_export_command(
    output: &mut impl Write,
    session: &Session,
    options: &ExportOptions,
    format: OutputFormat,
) -> CommandResult {
    report_assumptions(session, format);
    // `None` represents the requests of the mutation API.
    let file_format = ExportFormat::from_name(&options.target_format);
    let ExportOutput { text, mut warnings } = match file_format {
        Some(file_format) => {
            query::export_configuration(session, file_format, read_unix_time_ms())?
        }
        None => query::build_plan(session)?.export_requests()?,
    };
    let instructions =
        file_format.map_or(MUTATION_INSTRUCTIONS, ExportFormat::deployment_instructions);
    if let Some(migration) = query::compute_migration(session) {
        warnings.extend(migration?.losses);
    }
    if file_format.is_some() {
        warnings.extend(query::find_store_warning(session));
    }

    if format == OutputFormat::Json {
        let document = json!({ "text": text, "apply": instructions, "warnings": warnings });
        write_json(output, document, session)?;
    } else {
        for warning in &warnings {
            report_message("warning", warning);
        }
        report_message("note", instructions);
        output.write_all(text.as_bytes())?;
    }
    Ok(ExitStatus::Success)
}

fn read_unix_time_ms() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
