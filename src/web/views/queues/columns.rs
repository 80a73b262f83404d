//! The columns of the queue tree, and its header row.
//!
//! Knows nothing of the rows.

use headroom_core::base::display::format_percent;
use headroom_core::config::keys::Key;
use headroom_core::resource::{ResourceType, VCORES};
use leptos::prelude::*;

use super::QueueActionDispatcher;
use crate::state::Workspace;

/// More columns would leave too little width for the queue names. The selected resource type
/// always has one.
const MAX_RESOURCE_COLUMNS: usize = 4;

#[derive(Clone, PartialEq)]
pub struct TreeColumns {
    pub label: String,
    pub effective_min_columns: Vec<ResourceColumn>,
    /// The resource type of the usage, maximum, bar and change columns.
    pub selected_resource: ResourceColumn,
    /// The partition has no nodes, so a column of nominal shares replaces the amounts.
    pub has_only_shares: bool,
    /// A ResourceManager is connected and reports the used resources of each queue.
    pub has_usage: bool,
}

#[derive(Clone, PartialEq)]
pub struct ResourceColumn {
    /// The index of `resource_type` in a resource vector.
    pub index: usize,
    pub resource_type: ResourceType,
    /// `resource_type` is a custom type that no node of the partition has.
    is_absent: bool,
}

impl TreeColumns {
    pub fn create_memo(workspace: Workspace) -> Memo<Self> {
        let partition_total = workspace.derive_memo(move |session| {
            let partition = session.analysis().find_partition(&workspace.label.read())?;
            Some(partition.total.clone())
        });
        Memo::new(move |_| {
            let total = partition_total.read();
            let is_zero = |index: usize| {
                total
                    .as_ref()
                    .is_some_and(|total| total.get(index) == Some(&0))
            };
            let types = workspace.types.read();
            let selected_index = workspace.resource.get();
            let leading_count = if selected_index < MAX_RESOURCE_COLUMNS {
                MAX_RESOURCE_COLUMNS
            } else {
                MAX_RESOURCE_COLUMNS - 1
            };
            let build_column = |index: usize| ResourceColumn {
                index,
                resource_type: types[index].clone(),
                is_absent: index > VCORES && is_zero(index),
            };
            let effective_min_columns = (0..types.countable_types().len())
                .filter(|&index| index < leading_count || index == selected_index)
                .map(build_column)
                .collect();
            Self {
                label: workspace.label.get(),
                effective_min_columns,
                selected_resource: build_column(selected_index),
                has_only_shares: workspace.nominal_shares.read().is_some(),
                has_usage: workspace.app.live.snapshot.read().is_some(),
            }
        })
    }

    /// The CSS classes of an effective minimum cell. A narrow viewport shows only the column of
    /// the selected resource type. The column of an absent type is hidden unless it is selected.
    pub fn format_min_cell_class(&self, column: &ResourceColumn) -> String {
        let width_class = if column.resource_type.is_memory() {
            " wide"
        } else {
            ""
        };
        let is_selected = column.index == self.selected_resource.index;
        let visibility_class = if is_selected {
            " is-selected-resource"
        } else if column.is_absent {
            " is-absent"
        } else {
            ""
        };
        format!("cell guarantee{width_class}{visibility_class}")
    }
}

#[component]
pub fn TreeHeader(columns: Memo<TreeColumns>) -> impl IntoView {
    let capacity_heading = render_column_heading("cell capacity", "Capacity", Key::Capacity.name());
    let maximum_heading = render_column_heading(
        "cell max-capacity",
        "Maximum capacity",
        Key::MaximumCapacity.name(),
    );
    let render_value_headings = move || {
        let columns = columns.read();
        if columns.has_only_shares {
            render_share_headings()
        } else {
            render_resource_headings(&columns)
        }
    };
    view! {
        <div role="row" class="tree-header" aria-rowindex="1">
            <div role="columnheader" class="cell name">
                "Queue"
                <RebalanceButton />
            </div>
            <ColumnGroup title="Configured" class="configured">
                {capacity_heading}
                {maximum_heading}
            </ColumnGroup>
            {render_value_headings}
            <div role="columnheader" class="cell problem-marker">
                <span class="visually-hidden">"Problems"</span>
            </div>
        </div>
    }
}

/// The headings for a partition without nodes.
fn render_share_headings() -> AnyView {
    let tooltip = "Guaranteed share of the partition";
    let share_heading =
        render_column_heading("cell guarantee wide is-selected-resource", "Share", tooltip);
    let bar_heading = render_column_heading("cell bar-cell", "Absolute capacity", tooltip);
    view! {
        <ColumnGroup title="Guaranteed" class="guarantees">
            {share_heading}
        </ColumnGroup>
        <ColumnGroup title="" class="maximum-group">
            {bar_heading}
        </ColumnGroup>
    }
    .into_any()
}

fn render_resource_headings(columns: &TreeColumns) -> AnyView {
    let render_min_heading = |column: &ResourceColumn| {
        let resource_type = &column.resource_type;
        let tooltip = format!("Effective minimum resource: {}", resource_type.name);
        let class = columns.format_min_cell_class(column);
        render_column_heading(&class, resource_type.display_name(), &tooltip)
    };
    let min_headings = columns
        .effective_min_columns
        .iter()
        .map(render_min_heading)
        .collect_view();
    let usage_heading = columns.has_usage.then(|| {
        render_column_heading(
            "cell used",
            "Used",
            "Used resources, as reported by the ResourceManager",
        )
    });
    let selected_type = &columns.selected_resource.resource_type;
    let max_tooltip = format!("Effective maximum resource: {}", selected_type.name);
    let max_heading =
        render_column_heading("cell maximum", selected_type.display_name(), &max_tooltip);
    let bar_tooltip = "Guaranteed and maximum resources, as shares of the partition";
    let bar_heading = render_column_heading("cell bar-cell", "Absolute capacity", bar_tooltip);
    let change_tooltip = "Change in the guaranteed amount since the files were opened";
    let change_heading = render_column_heading("cell change", "Change", change_tooltip);
    view! {
        <ColumnGroup title="Guaranteed" class="guarantees">
            {min_headings}
        </ColumnGroup>
        {usage_heading}
        <ColumnGroup title="Maximum" class="maximum-group">
            {max_heading}
            {bar_heading}
        </ColumnGroup>
        {change_heading}
    }
    .into_any()
}

fn render_column_heading(class: &str, text: &str, tooltip: &str) -> impl IntoView + use<> {
    view! {
        <div role="columnheader" class=class.to_owned() title=tooltip.to_owned()>
            {text.to_owned()}
        </div>
    }
}

/// Shown while the capacities of the selected queue and its siblings do not add up to 100%.
#[component]
fn RebalanceButton() -> impl IntoView {
    let workspace = Workspace::from_context();
    let actions = QueueActionDispatcher::from_context();
    let invalid_sum = workspace.derive_memo(move |session| {
        let analysis = session.analysis();
        let id = analysis
            .tree()
            .find_queue_by_path(&workspace.selected_queue.read())?;
        analysis.find_invalid_capacity_sum(id, &workspace.label.read())
    });
    let render_button = move |sum: f64| {
        view! {
            <button
                class="button small tinted rebalance-button"
                tabindex="-1"
                title="Normalize to 100% by scaling the siblings of this queue (B)"
                on:click=move |_| actions.rebalance_siblings()
            >
                {format!("Sum {} · Rebalance", format_percent(sum / 100.0))}
            </button>
        }
    };
    move || invalid_sum.get().map(render_button)
}

#[component]
fn ColumnGroup(title: &'static str, class: &'static str, children: Children) -> impl IntoView {
    view! {
        <div role="presentation" class=format!("column-group {class}") data-title=title>
            {children()}
        </div>
    }
}
