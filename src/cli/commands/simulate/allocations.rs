//! The resources that each leaf queue has after a simulation. Knows nothing of single jobs.

use std::io::{self, Write};

use headroom_core::model::settings::Settings;
use headroom_core::resource::MEMORY;
use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::explain::QueueResourceUsage;
use headroom_core::scheduler::preemption::PreemptionBlocker;
use headroom_core::session::Session;

use crate::output::streams::write_line;
use crate::output::table::TextTable;

pub fn write_allocations(
    output: &mut impl Write,
    session: &Session,
    simulation: &Simulation,
) -> io::Result<()> {
    let analysis = simulation.analysis();
    for partition in &analysis.totals.partitions {
        let label = &partition.label;
        let Some(contention) = simulation.compute_contention(label) else {
            continue;
        };
        let root_usage = &contention.allocations[0];
        if root_usage.used[MEMORY] <= 0 {
            continue;
        }
        if label.is_empty() {
            writeln!(output, "Allocated resources in the default partition:")?;
        } else {
            write_line(
                output,
                &format!("Allocated resources in the partition {label}:"),
            )?;
        }
        let columns = OptionalColumns {
            has_reserved: root_usage.reserved[MEMORY] > 0,
            has_preemption: contention.is_preemption_enabled,
        };
        build_allocation_table(&analysis.settings, &contention.allocations, columns)
            .write_rows(output)?;
        writeln!(output)?;
    }
    if let Some(blocker) = PreemptionBlocker::find_blocker(session.configuration()) {
        writeln!(
            output,
            "A queue keeps resources above its guarantee until its containers finish, because {}.",
            blocker.description()
        )?;
    }
    Ok(())
}

struct OptionalColumns {
    has_reserved: bool,
    has_preemption: bool,
}

fn build_allocation_table(
    settings: &Settings,
    usages: &[QueueResourceUsage],
    columns: OptionalColumns,
) -> TextTable {
    let mut header = Vec::from(["Queue", "Guaranteed", "Used"].map(String::from));
    if columns.has_reserved {
        header.push("Of which reserved".into());
    }
    if columns.has_preemption {
        header.push("After preemption".into());
    }
    let mut table = TextTable::default();
    table.add_row(header);
    for usage in usages {
        let has_resources = usage.used[MEMORY] > 0 || usage.ideal_assigned[MEMORY] > 0;
        if !usage.is_leaf || !has_resources {
            continue;
        }
        let mut cells = vec![
            usage.path.to_string(),
            settings.format_enforced_resource(&usage.effective_min),
            settings.format_enforced_resource(&usage.used),
        ];
        if columns.has_reserved {
            cells.push(settings.format_enforced_resource(&usage.reserved));
        }
        if columns.has_preemption {
            let mut cell = settings.format_enforced_resource(&usage.ideal_assigned);
            if usage.is_excess_ignored {
                cell += " (within max_ignored_over_capacity)";
            }
            cells.push(cell);
        }
        table.add_row(cells);
    }
    table
}
