//! Each queue's guaranteed resources on the committed cluster and on the edited one.

use headroom_core::edit::Command;
use headroom_core::model::analysis::Analysis;
use headroom_core::resource::ResourceType;
use headroom_core::session::query;
use headroom_core::session::query::outline::OutlineRow;
use leptos::prelude::*;

use crate::components::{RowPosition, VirtualList};
use crate::platform::dom;
use crate::state::Workspace;
use crate::views::amounts::{CapacityBar, ResourceAmount, get_color_class};
use crate::views::pickers::{PartitionPicker, ResourcePicker};
use crate::views::queues::QueueNameCell;

/// The analysis of the draft on the committed cluster. `None` while there is no what-if.
type CommittedAnalysisMemo = Memo<Option<Analysis>>;

/// The effective minimum of one queue, for the selected partition and resource type.
#[derive(Clone, Copy, Default, PartialEq)]
struct EffectiveMinComparison {
    committed: i64,
    /// `None` while there is no what-if.
    what_if: Option<i64>,
    /// The queue's fraction of the partition on the edited cluster.
    fraction: f64,
}

#[component]
pub fn WhatIfPanel() -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_what_if = workspace.derive_memo(|session| session.clusters().is_what_if());
    let analyze_committed = move |_: Option<&_>| {
        if !is_what_if.get() {
            return None;
        }
        workspace.with_session(|session| session.analyze_saved_cluster().ok())
    };
    let committed: CommittedAnalysisMemo = Memo::new_with_compare(analyze_committed, |_, _| true);
    let end_what_if = move |command| {
        // The command removes the button that has the focus.
        dom::focus_element(".what-if h2");
        workspace.apply_command(&command);
    };
    let rows = workspace.configured_rows;
    let render_row =
        move |row: OutlineRow, position| view! { <EffectiveMinRow row position committed /> };
    let format_heading = move || {
        if is_what_if.get() {
            workspace.with_session(query::format_what_if_heading)
        } else {
            "What if".into()
        }
    };
    let summary = workspace.derive_memo(move |session| {
        query::summarize_partition_change(
            session.analysis(),
            committed.read().as_ref(),
            &workspace.label.read(),
        )
    });
    let reset_cluster = move |_| end_what_if(Command::ResetCluster);
    let commit_cluster = move |_| end_what_if(Command::CommitCluster);
    view! {
        <aside class="what-if" aria-label="What if">
            <header>
                <h2 tabindex="-1">{format_heading}</h2>
                <Show when=move || is_what_if.get()>
                    <button class="button" on:click=reset_cluster>
                        "Reset"
                    </button>
                    <button class="button tinted" on:click=commit_cluster>
                        "Keep"
                    </button>
                </Show>
            </header>
            <p class="muted">{summary}</p>
            <div class="pickers">
                <PartitionPicker />
                <ResourcePicker />
            </div>
            <div
                class="tree"
                role="table"
                aria-label="Guaranteed resources"
                aria-rowcount=move || rows.read().len() + 1
            >
                <div role="row" class="tree-header">
                    <div role="columnheader" class="cell name">
                        "Guaranteed"
                    </div>
                    <div role="columnheader" class="cell amount">
                        "Now"
                    </div>
                    <div role="columnheader" class="cell amount">
                        "What if"
                    </div>
                    <div role="cell" class="cell bar-cell" />
                    <div role="columnheader" class="cell change">
                        "Change"
                    </div>
                </div>
                <VirtualList rows depth=|row| row.depth row=render_row is_tab_stop=true />
            </div>
        </aside>
    }
}

#[component]
fn EffectiveMinRow(
    row: OutlineRow,
    position: RowPosition,
    committed: CommittedAnalysisMemo,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let color_class = workspace.derive_queue_memo(row.path.clone(), |queue| {
        get_color_class(queue.analysis.tree(), queue.id)
    });
    let resource_type = Memo::new(move |_| workspace.read_selected_resource_type());
    let path = row.path.clone();
    let amounts = workspace.derive_queue_memo(row.path.clone(), move |queue| {
        let get_effective_min = |analysis: &Analysis, path| {
            analysis
                .get_effective_min(path, &queue.partition.label, &resource_type.read().name)
                .unwrap_or(0)
        };
        let edited = get_effective_min(queue.analysis, &path);
        let fraction =
            edited as f64 / queue.partition.total[workspace.resource.get()].max(1) as f64;
        match &*committed.read() {
            Some(analysis) => EffectiveMinComparison {
                committed: get_effective_min(analysis, &path),
                what_if: Some(edited),
                fraction,
            },
            None => EffectiveMinComparison {
                committed: edited,
                what_if: None,
                fraction,
            },
        }
    });
    let render_amounts = move |resource_type: ResourceType| {
        let committed_amount = Signal::derive(move || Some(amounts.get().committed));
        let what_if_amount = Signal::derive(move || amounts.get().what_if);
        let fractions = Signal::derive(move || query::PartitionFractions {
            min: amounts.get().fraction,
            max: 0.0,
        });
        let delta = Signal::derive(move || {
            let amounts = amounts.get();
            let delta = amounts.what_if? - amounts.committed;
            (delta != 0).then_some(delta)
        });
        view! {
            <div role="cell" class="cell amount muted">
                <ResourceAmount resource_type=resource_type.clone() amount=committed_amount />
            </div>
            <div role="cell" class="cell amount">
                <ResourceAmount resource_type=resource_type.clone() amount=what_if_amount />
            </div>
            <div role="cell" class="cell bar-cell">
                <CapacityBar fractions />
            </div>
            <div role="cell" class="cell change">
                <ResourceAmount resource_type is_delta=true amount=delta />
            </div>
        }
    };
    view! {
        <div
            role="row"
            class=move || position.format_class(color_class.get())
            style=move || position.format_style()
            aria-rowindex=move || position.index() + 2
        >
            <QueueNameCell row />
            {move || render_amounts(resource_type.get()).into_any()}
        </div>
    }
}
