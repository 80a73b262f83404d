//! The Queues tab: the chart and the queue tree, with the inspector of the selected queue.
//!
//! Capacities are computed by the core.

mod actions;
mod chart;
mod columns;
mod drag_and_drop;
mod inspector;
mod keyboard;
mod label_table;
mod name_cell;
mod row;
mod row_amounts;
mod toolbar;
mod tree;

use leptos::prelude::*;

pub use inspector::PREVIEW_FIELD_ID;
pub use name_cell::QueueNameCell;

use super::cluster::AddNodesForm;
use crate::state::Workspace;
use actions::{QueueAction, QueueActionDialogs, QueueActionDispatcher};
use chart::IcicleChart;
use inspector::QueueInspector;
use label_table::LabelTable;
use toolbar::QueueToolbar;
use tree::QueueTreeGrid;

#[component]
pub fn QueuesTab() -> impl IntoView {
    let workspace = Workspace::from_context();
    QueueActionDispatcher::provide_context();
    let has_no_nodes = Memo::new(move |_| workspace.nominal_shares.read().is_some());
    let shows_all_labels = workspace.derive_memo(move |session| {
        workspace.view.shows_all_labels.get() && session.analysis().partitions.len() > 1
    });
    let render_table = move || {
        if shows_all_labels.get() {
            view! { <LabelTable /> }.into_any()
        } else {
            view! { <QueueTreeGrid /> }.into_any()
        }
    };
    view! {
        <div class="queues">
            <QueueToolbar />
            <Show when=move || has_no_nodes.get()>
                <div class="no-nodes">
                    <AddNodesForm label=workspace.label />
                </div>
            </Show>
            <IcicleChart />
            {render_table}
        </div>
        <QueueInspector />
        <QueueActionDialogs />
    }
}
