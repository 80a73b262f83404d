//! `headroom show` for a Fair Scheduler file: its shares, beside the resources after conversion.
//!
//! Knows nothing of how the file is converted.

use std::io::{self, Write};

use headroom_core::base::display::format_integer;
use headroom_core::format::fair::FairMigration;
use headroom_core::format::schema::{FairReport, StartupReport};
use headroom_core::model::analysis::Analysis;
use headroom_core::session::{Session, query};
use serde_json::json;

use crate::args::OutputFormat;
use crate::output::json::write_json_with_report;
use crate::output::problems::{is_error, list_errors, write_problems};
use crate::output::streams::{is_stdout_colored, write_line};
use crate::output::table::TextTable;

/// The errors are those of the converted file. A file that the Fair Scheduler rejects never opens.
pub fn write_fair_report(
    output: &mut impl Write,
    session: &Session,
    migration: &FairMigration,
    format: OutputFormat,
) -> io::Result<()> {
    let analysis = session.analysis();
    if format == OutputFormat::Json {
        let document = json!(FairReport::new(migration, &list_errors(session)));
        let startup_report = StartupReport::new(query::can_start_fair_scheduler(session), analysis);
        return write_json_with_report(output, document, &startup_report);
    }
    if format == OutputFormat::Csv {
        return output.write_all(migration.to_csv().as_bytes());
    }
    for type_index in 0..analysis.settings.types.countable_types().len() {
        build_share_table(analysis, migration, type_index).write_rows(output)?;
        writeln!(output)?;
    }
    if analysis.totals.node_count == 0 {
        writeln!(
            output,
            "There are no nodes. Add a cluster.json with nodes to see resources."
        )?;
    }
    write_problems(output, session, is_stdout_colored(), is_error)?;
    for note in migration.ignored.iter().chain(&migration.losses) {
        write_line(output, note)?;
    }
    Ok(())
}

fn build_share_table(
    analysis: &Analysis,
    migration: &FairMigration,
    type_index: usize,
) -> TextTable {
    let type_name = analysis.settings.types.countable_types()[type_index]
        .name
        .as_str();
    let upper_header = [
        type_name,
        "",
        "Minimum",
        "Maximum",
        "Steady",
        "Converted",
        "Converted",
    ];
    let lower_header = [
        "Queue",
        "Policy",
        "share",
        "share",
        "fair share",
        "guaranteed",
        "maximum",
    ];
    let mut table = TextTable::default();
    table.add_row(upper_header.map(String::from).into());
    table.add_row(lower_header.map(String::from).into());
    for queue in &migration.queues {
        let converted = queue
            .find_converted_resources(analysis, type_index)
            .unwrap_or_default();
        let mut cells = vec![queue.path.to_string(), queue.policy.name().into()];
        cells.extend(queue.get_min_max_and_share(type_index).map(format_integer));
        cells.push(format_integer(converted.effective_min));
        cells.push(format_integer(converted.effective_max));
        table.add_row(cells);
    }
    table
}
