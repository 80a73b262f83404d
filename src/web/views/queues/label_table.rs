//! The table of queues by partition: the label access and the capacity of each queue on each.
//!
//! Shares the rows of the queue tree, without the removed and previewed queues.

use headroom_core::QueuePath;
use headroom_core::base::display::get_partition_title;
use headroom_core::config::keys::{Key, format_label_key};
use headroom_core::edit::Command;
use headroom_core::session::query::outline::OutlineRow;
use leptos::prelude::*;

use super::QueueNameCell;
use crate::components::{RowPosition, ToggleSwitch, VirtualList};
use crate::state::Workspace;
use crate::views::amounts::{ResourceAmount, get_color_class};
use crate::views::fields::PropertyField;

#[component]
pub fn LabelTable() -> impl IntoView {
    let workspace = Workspace::from_context();
    let labels = workspace.labels;
    let render_heading = |label: &String| {
        let access_heading = (!label.is_empty()).then(|| {
            view! {
                <span class="access-heading" title=Key::AccessibleNodeLabels.name()>
                    "Access"
                </span>
            }
        });
        view! {
            <div role="columnheader" class="cell per-partition">
                <span class="partition-name">{get_partition_title(label).to_owned()}</span>
                {access_heading}
                <span title=Key::Capacity.name()>"Capacity"</span>
                <span class="amount">"Guaranteed"</span>
            </div>
        }
    };
    let row = move |row: OutlineRow, position| view! { <QueueLabelsRow row position /> };
    view! {
        <div class="label-table" style=move || format!("--label-count:{}", labels.read().len())>
            <div
                class="tree"
                role="table"
                aria-label="Queues by partition"
                aria-rowcount=move || workspace.configured_rows.read().len() + 1
            >
                <div role="row" class="tree-header">
                    <div role="columnheader" class="cell name">
                        "Queue"
                    </div>
                    {move || labels.read().iter().map(render_heading).collect_view()}
                </div>
                <VirtualList rows=workspace.configured_rows depth=|row| row.depth row />
            </div>
        </div>
    }
}

#[component]
fn QueueLabelsRow(row: OutlineRow, position: RowPosition) -> impl IntoView {
    let workspace = Workspace::from_context();
    let color_class = workspace.derive_queue_memo(row.path.clone(), |queue| {
        get_color_class(queue.analysis.tree(), queue.id)
    });
    let path = StoredValue::new(row.path.clone());
    let render_cell = move |label| {
        view! {
            <div role="cell" class="cell per-partition">
                <LabelCapacityCell path=path.get_value() label />
            </div>
        }
    };
    view! {
        <div
            role="row"
            class=move || position.format_class(color_class.get())
            style=move || position.format_style()
            aria-rowindex=move || position.index() + 2
            on:click=move |_| workspace.view.select_queue(&path.read_value())
        >
            <QueueNameCell row />
            {move || workspace.labels.get().into_iter().map(render_cell).collect_view().into_any()}
        </div>
    }
}

/// The access of queue `path` to `label`, its capacity on that partition, and its effective minimum
/// of the selected resource type.
#[component]
pub fn LabelCapacityCell(path: QueuePath, label: String) -> impl IntoView {
    let workspace = Workspace::from_context();
    // Every queue can access the default partition, and root can access every partition.
    let has_toggle = !label.is_empty() && path != "root";
    let description = StoredValue::new(format!("{path} on {}", get_partition_title(&label)));
    let path = StoredValue::new(path);
    let label = StoredValue::new(label);
    let has_access = workspace.derive_queue_memo(path.get_value(), move |queue| {
        queue
            .analysis
            .settings
            .resolve_label_access(queue.id)
            .allows_label(&label.read_value())
    });
    let accepts_capacity = workspace.derive_queue_memo(path.get_value(), move |queue| {
        queue
            .analysis
            .settings
            .accepts_capacity(queue.id, &label.read_value())
    });
    let on_toggle = Callback::new(move |is_allowed| {
        workspace.apply_command(&Command::SetAccess {
            queue: path.read_value().to_string(),
            label: label.get_value(),
            is_allowed,
        });
    });
    let render_field = move || {
        let name = format_label_key(&path.read_value(), &label.read_value(), Key::Capacity);
        accepts_capacity.get().then(|| {
            view! {
                <PropertyField
                    key=Some(Key::Capacity)
                    names=vec![name]
                    label=format!("Capacity of {}", description.read_value())
                    placeholder="0"
                    is_secondary=true
                />
            }
        })
    };
    let render_amount = move || {
        let resource_type = workspace.read_selected_resource_type();
        let name = resource_type.name.clone();
        let amount = workspace.derive_memo(move |session| {
            let analysis = session.analysis();
            let label = label.read_value();
            let has_nodes = analysis
                .find_partition(&label)
                .is_some_and(|partition| !partition.total.is_zero());
            let amount = analysis.get_effective_min(&path.read_value(), &label, &name)?;
            let is_visible = has_nodes && (amount > 0 || has_access.get());
            is_visible.then_some(amount)
        });
        view! {
            <span class="amount">
                <ResourceAmount resource_type amount />
            </span>
        }
        .into_any()
    };
    let access_toggle = has_toggle.then(|| {
        let label = format!("Access of {}", description.read_value());
        view! { <ToggleSwitch label is_on=has_access on_toggle /> }
    });
    view! {
        {access_toggle}
        {render_field}
        {render_amount}
    }
}
