//! The amount cells of a row: effective minimum, usage, effective maximum, bar and change.
//!
//! The core computes the amounts.

use headroom_core::QueuePath;
use headroom_core::base::display::format_percent;
use headroom_core::session::query;
use leptos::prelude::*;

use super::columns::{ResourceColumn, TreeColumns};
use crate::state::Workspace;
use crate::views::amounts::{CapacityBar, ResourceAmount};

#[component]
pub fn RowAmountCells(path: QueuePath, columns: TreeColumns) -> impl IntoView {
    if columns.has_only_shares {
        return view! { <NominalShareCells path /> }.into_any();
    }
    let resource_type = columns.selected_resource.resource_type.clone();
    let selected_type = resource_type.clone();
    let label = columns.label.clone();
    let workspace = Workspace::from_context();
    let usage_cell = columns.has_usage.then(|| {
        let path = path.clone();
        let label = label.clone();
        let name = resource_type.name.clone();
        let amount = Signal::derive(move || {
            let snapshot = workspace.app.live.snapshot.read();
            snapshot
                .as_ref()?
                .usage
                .get_used_amount(&path, &label, &name)
        });
        view! {
            <div role="gridcell" class="cell used">
                <ResourceAmount resource_type=resource_type.clone() name="used" amount />
            </div>
        }
    });
    let amounts = workspace.derive_memo(move |session| {
        let preview = workspace.auto_created_preview.read();
        let analysis = preview
            .as_ref()
            .map_or(session.analysis(), |preview| &preview.analysis);
        query::compute_row_resources(session, analysis, &path, &label, &selected_type)
    });
    let render_min_cell = |column: &ResourceColumn| {
        let index = column.index;
        let resource_type = column.resource_type.clone();
        let amount = Signal::derive(move || amounts.read().effective_min.get(index).copied());
        view! {
            <div role="gridcell" class=columns.format_min_cell_class(column)>
                <ResourceAmount resource_type name="effectiveMin" amount />
            </div>
        }
    };
    view! {
        {columns.effective_min_columns.iter().map(render_min_cell).collect_view()}
        {usage_cell}
        <div role="gridcell" class="cell maximum">
            <ResourceAmount
                resource_type=resource_type.clone()
                name="effectiveMax"
                amount=Signal::derive(move || amounts.read().effective_max)
            />
        </div>
        <div role="gridcell" class="cell bar-cell">
            <CapacityBar fractions=Memo::new(move |_| amounts.read().bar_fractions) />
        </div>
        <div role="gridcell" class="cell change">
            <ResourceAmount
                resource_type
                name="change"
                is_delta=true
                amount=Signal::derive(move || amounts.read().delta)
            />
        </div>
    }
    .into_any()
}

/// Replaces the amounts while the partition has no nodes.
#[component]
fn NominalShareCells(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let share = workspace.derive_queue_memo(path, move |queue| {
        *workspace.nominal_shares.read().as_ref()?.get(queue.id)?
    });
    let fractions = Signal::derive(move || query::PartitionFractions {
        min: share.get().unwrap_or(0.0),
        max: 0.0,
    });
    view! {
        <div role="gridcell" class="cell guarantee wide is-selected-resource">
            <data
                class="quantity"
                data-figure="share"
                value=move || share.get().map(|share| share.to_string())
            >
                {move || share.get().map_or("–".into(), format_percent)}
            </data>
        </div>
        <div role="gridcell" class="cell bar-cell">
            <CapacityBar fractions />
        </div>
    }
}
