//! `headroom show`: the resources of each queue. Knows nothing of how they are calculated.

mod fair;
mod partition_table;

use std::io::{self, Write};

use headroom_core::format::report::format_capacities_csv;
use headroom_core::format::schema::{CapacityReport, ShowReport, build_problem_reports};
use headroom_core::session::{Session, query};

use crate::args::OutputFormat;
use crate::output::assumptions::report_assumptions;
use crate::output::problems::{is_error, report_problems};
use crate::output::streams::report_message;
use crate::status::{CommandResult, ExitStatus};
use partition_table::write_partition_table;

pub fn run_show_command(
    output: &mut impl Write,
    session: &Session,
    format: OutputFormat,
) -> CommandResult {
    report_assumptions(session, format);
    if let Some(migration) = query::compute_migration(session) {
        fair::write_fair_report(output, session, &migration?, format)?;
    } else if format == OutputFormat::Json {
        write_json_report(output, session)?;
    } else {
        write_text_report(output, session, format)?;
    }
    let can_start = if session.is_converted() {
        query::can_start_fair_scheduler(session)
    } else {
        session.analysis().can_start()
    };
    Ok(ExitStatus::from_success(can_start))
}

/// Streams the report, because a `serde_json::Value` of thousands of queues is slow to build.
fn write_json_report(output: &mut impl Write, session: &Session) -> io::Result<()> {
    let problems = query::list_problems(session, usize::MAX);
    let report = ShowReport {
        report: CapacityReport::from_analysis(session.analysis()),
        problems: build_problem_reports(&problems),
    };
    serde_json::to_writer(&mut *output, &report)?;
    writeln!(output)
}

fn write_text_report(
    output: &mut impl Write,
    session: &Session,
    format: OutputFormat,
) -> io::Result<()> {
    let analysis = session.analysis();
    report_problems(session, is_error);
    if !analysis.can_start() {
        let note = format!(
            "Hadoop {} does not start on these files, so the resources are provisional.",
            session.version()
        );
        report_message("note", &note);
    }
    if format == OutputFormat::Csv {
        return output.write_all(format_capacities_csv(analysis).as_bytes());
    }
    for (index, partition) in analysis.partitions.iter().enumerate() {
        if index > 0 {
            writeln!(output)?;
        }
        write_partition_table(output, session, partition)?;
    }
    Ok(())
}
