//! The table of one partition's queues in `headroom show`. Knows nothing of JSON or CSV.

use std::io::{self, Write};

use headroom_core::base::display::{format_integer, format_percent, pluralize};
use headroom_core::config::keys::{Key, format_label_key};
use headroom_core::config::queue_tree::QueueId;
use headroom_core::model::capacity::{NominalCapacities, PartitionResources};
use headroom_core::resource::{MEMORY, VCORES};
use headroom_core::session::{Session, query};

use crate::output::streams::write_line;
use crate::output::table::TextTable;

const UNSET: &str = "-";

pub fn write_partition_table(
    output: &mut impl Write,
    session: &Session,
    partition: &PartitionResources,
) -> io::Result<()> {
    let analysis = session.analysis();
    let label = partition.label.as_str();
    let title = if label.is_empty() {
        "Default partition".into()
    } else {
        format!("Partition {label}")
    };
    if let Some(shares) = query::compute_nominal_shares(analysis, label, MEMORY) {
        let advice = "Add a cluster.json with nodes to see resources.";
        write_line(output, &format!("{title}: no nodes. {advice}"))?;
        return write_share_rows(output, session, label, &shares);
    }
    let node_count = analysis
        .totals
        .find_partition(label)
        .map_or(0, |total| total.node_count);
    let nodes = analysis.totals.describe_nodes(node_count);
    let total = analysis.settings.types.format_resource(&partition.total);
    write_line(output, &format!("{title}: {nodes}, {total}"))?;
    write_resource_rows(output, session, partition)
}

/// The columns that follow the configured capacities.
struct ComputedColumns<F, Z> {
    /// The upper and the lower line of each heading.
    headings: Vec<(&'static str, String)>,
    append_cells: F,
    is_zero: Z,
}

fn write_share_rows(
    output: &mut impl Write,
    session: &Session,
    label: &str,
    shares: &NominalCapacities,
) -> io::Result<()> {
    let columns = ComputedColumns {
        headings: vec![("Absolute", "capacity".into())],
        append_cells: |id: QueueId, cells: &mut Vec<String>| {
            cells.push(shares[id].map_or_else(|| UNSET.into(), format_percent));
        },
        // In the default partition, a queue without a share still runs applications.
        is_zero: |id: QueueId| !label.is_empty() && shares[id].is_none_or(|share| share == 0.0),
    };
    write_queue_rows(output, session, label, columns)
}

fn write_resource_rows(
    output: &mut impl Write,
    session: &Session,
    partition: &PartitionResources,
) -> io::Result<()> {
    let analysis = session.analysis();
    let resource_types = analysis.settings.types.countable_types();
    let get_bounds = |id: QueueId| {
        [
            partition.get_effective_min(id),
            partition.get_effective_max(id),
        ]
    };
    let has_amount =
        |id: QueueId, index: usize| get_bounds(id).iter().any(|amounts| amounts[index] != 0);
    let type_indexes: Vec<_> = (0..resource_types.len())
        .filter(|&index| index <= VCORES || analysis.tree().ids().any(|id| has_amount(id, index)))
        .collect();
    let mut headings = Vec::new();
    for bound in ["Guaranteed", "Maximum"] {
        for &index in &type_indexes {
            headings.push((bound, resource_types[index].name.to_string()));
        }
    }
    let columns = ComputedColumns {
        headings,
        append_cells: |id: QueueId, cells: &mut Vec<String>| {
            for amounts in get_bounds(id) {
                cells.extend(
                    type_indexes
                        .iter()
                        .map(|&index| format_integer(amounts[index])),
                );
            }
        },
        is_zero: |id: QueueId| !type_indexes.iter().any(|&index| has_amount(id, index)),
    };
    write_queue_rows(output, session, &partition.label, columns)
}

/// Omits a queue if neither it nor a descendant has a value other than zero.
fn write_queue_rows(
    output: &mut impl Write,
    session: &Session,
    label: &str,
    columns: ComputedColumns<impl Fn(QueueId, &mut Vec<String>), impl Fn(QueueId) -> bool>,
) -> io::Result<()> {
    let tree = session.analysis().tree();
    let queue_ids: Vec<_> = tree.ids().collect();
    let mut rows = Vec::new();
    let mut next_row_depth = 0;
    // In reverse tree order, a queue has a listed descendant if the row below it is deeper.
    for &id in queue_ids.iter().rev() {
        let queue = &tree[id];
        let [capacity, maximum] = [Key::Capacity, Key::MaximumCapacity].map(|key| {
            let key = format_label_key(&queue.path, label, key);
            session
                .configuration()
                .get_raw_value(&key)
                .map_or(UNSET, str::trim)
        });
        let is_configured = !matches!(capacity, UNSET | "0") || !matches!(maximum, UNSET | "0");
        let is_structural = queue.depth == 0 || next_row_depth > queue.depth;
        if !is_configured && !is_structural && (columns.is_zero)(id) {
            continue;
        }
        let marker = if queue.is_auto_created {
            " (auto-created)"
        } else {
            ""
        };
        let name = "  ".repeat(queue.depth) + queue.name() + marker;
        let mut cells = vec![name, capacity.into(), maximum.into()];
        (columns.append_cells)(id, &mut cells);
        rows.push(cells);
        next_row_depth = queue.depth;
    }
    let omitted_count = queue_ids.len() - rows.len();

    let mut upper_header = Vec::from(["", "Configured", "Maximum"].map(String::from));
    let mut lower_header = Vec::from(["Queue", "capacity", "capacity"].map(String::from));
    for (upper, lower) in columns.headings {
        upper_header.push(upper.into());
        lower_header.push(lower);
    }
    let mut table = TextTable::default();
    table.add_row(upper_header);
    table.add_row(lower_header);
    for cells in rows.into_iter().rev() {
        table.add_row(cells);
    }
    table.write_rows(output)?;
    if omitted_count > 0 {
        let omitted = pluralize(omitted_count, "queue");
        writeln!(
            output,
            "The table omits {omitted} without resources in this partition."
        )?;
    }
    Ok(())
}
