//! How many of the selected job's containers fit on the nodes of each node group.

use headroom_core::base::display::format_integer;
use headroom_core::scheduler::Simulation;
use leptos::prelude::*;

use super::SelectedJob;
use crate::components::TitledSection;

const COUNT_TITLES: [&str; 4] = [
    "Nodes",
    "Fit per node",
    "Fit in total",
    "Allocated, with the AM",
];
const UNUSED_TITLE: &str = "Unused per node";

#[derive(Clone, Default, PartialEq)]
struct PackingTable {
    note: String,
    rows: Vec<PackingRow>,
}

#[derive(Clone, PartialEq)]
struct PackingRow {
    group_name: String,
    /// In the order of `COUNT_TITLES`.
    counts: [i64; 4],
    unused_resource: String,
}

#[component]
pub fn BinPackingSection(selected: SelectedJob) -> impl IntoView {
    let table = selected.derive_simulation_memo(build_packing_table);
    let render_row = |row: PackingRow| {
        let cells = COUNT_TITLES
            .into_iter()
            .zip(row.counts)
            .map(|(title, count)| {
                view! {
                    <td class="number" data-title=title>
                        {format_integer(count)}
                    </td>
                }
            });
        view! {
            <tr>
                <th scope="row">{row.group_name}</th>
                {cells.collect_view()}
                <td data-title=UNUSED_TITLE>{row.unused_resource}</td>
            </tr>
        }
    };
    move || {
        let PackingTable { note, rows } = table.get()?;
        if rows.is_empty() {
            return None;
        }
        let headings = COUNT_TITLES.map(|title| view! { <th class="number">{title}</th> });
        Some(view! {
            <TitledSection title="Packing on empty nodes" note>
                <div class="box">
                    <table aria-label="Packing">
                        <thead>
                            <tr>
                                <th>"Node group"</th>
                                {headings}
                                <th>{UNUSED_TITLE}</th>
                            </tr>
                        </thead>
                        <tbody>{rows.into_iter().map(render_row).collect_view()}</tbody>
                    </table>
                </div>
            </TitledSection>
        })
    }
}

/// The table has no rows for a job that gets all its containers, since there is nothing to explain.
fn build_packing_table(simulation: &Simulation, job_index: usize) -> PackingTable {
    if simulation.compute_outcome(job_index).cause.is_none() {
        return PackingTable::default();
    }
    let sizes = simulation.compute_container_sizes(job_index);
    let settings = &simulation.analysis().settings;
    let mut rows = Vec::new();
    for packing in sizes.packings {
        let node_count = packing.node_count as i64;
        if node_count == 0 {
            continue;
        }
        rows.push(PackingRow {
            group_name: packing.group,
            counts: [
                node_count,
                packing.containers_per_node,
                packing.containers_per_node.saturating_mul(node_count),
                packing.allocated_count as i64,
            ],
            unused_resource: settings.format_enforced_resource(&packing.remaining),
        });
    }
    let container_size = settings.format_enforced_resource(&sizes.container.unwrap_or(sizes.am));
    let note = format!("Containers of {container_size}");
    PackingTable { note, rows }
}
