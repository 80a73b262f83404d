//! The cell with a queue's name, shared by every table of queues.
//!
//! Knows nothing of the other cells in the row.

use headroom_core::QueuePath;
use headroom_core::base::display::get_last_path_segment;
use headroom_core::model::settings::QueueState;
use headroom_core::session::query::outline::OutlineRow;
use leptos::prelude::*;

use crate::components::{Icon, render_breakable_text};
use crate::state::Workspace;

/// The indented name, with the control that expands or collapses a parent queue.
#[component]
pub fn QueueNameCell(
    row: OutlineRow,
    /// The result of [`derive_expanded_state`], if the caller already has it.
    #[prop(optional)]
    is_expanded: Option<Memo<Option<bool>>>,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_expanded =
        is_expanded.unwrap_or_else(|| derive_expanded_state(workspace, row.path.clone()));
    let summary = workspace.derive_queue_memo(row.path.clone(), |queue| {
        Some(QueueSummary {
            name: queue.analysis.tree()[queue.id].name().to_owned(),
            is_stopped: queue.analysis.settings.resolve_state(queue.id) == QueueState::Stopped,
        })
    });
    let is_auto_created = workspace.derive_queue_memo(row.path.clone(), |queue| {
        Some(queue.analysis.tree()[queue.id].is_auto_created)
    });
    let path = StoredValue::new(row.path.clone());
    let render_name = move || {
        let name = match summary.get() {
            Some(summary) => summary.name,
            // A removed or previewed queue is not in the tree.
            None => get_last_path_segment(&path.read_value()).to_owned(),
        };
        render_breakable_text(name)
    };
    let toggle_collapsed = move |_| {
        let should_collapse = is_expanded.get_untracked() == Some(true);
        let collapse_state = workspace.view.collapse_state;
        collapse_state.update(|state| state.set_collapsed(&path.read_value(), should_collapse));
    };
    let render_expand_icon = move || {
        let icon = if is_expanded.get()? {
            Icon::ChevronDown
        } else {
            Icon::ChevronRight
        };
        Some(icon.render_svg())
    };
    let expand_toggle = (row.depth > 0).then(|| {
        view! {
            <span class="expand-toggle" on:click=toggle_collapsed>
                {render_expand_icon}
            </span>
        }
    });
    let render_stopped_tag = move || {
        let is_stopped = summary.read().as_ref()?.is_stopped;
        is_stopped.then(|| view! { <span class="tag">"Stopped"</span> })
    };
    let render_auto_created_tag = move || {
        let is_auto_created = is_auto_created.get()?;
        is_auto_created.then(|| view! { <span class="tag">"Auto-created"</span> })
    };
    view! {
        <div
            role="rowheader"
            class="cell name"
            class:is-top-level={row.depth <= 1}
            style=format!("--depth:{}", row.depth)
        >
            {expand_toggle}
            {(row.depth == 1).then(|| view! { <span class="swatch" /> })}
            <span class="queue-name" title=row.path.to_string()>
                {render_name}
            </span>
            {render_stopped_tag}
            {render_auto_created_tag}
        </div>
    }
}

/// `None` for a queue without children. A search expands every queue.
pub(super) fn derive_expanded_state(workspace: Workspace, path: QueuePath) -> Memo<Option<bool>> {
    let view = workspace.view;
    workspace.derive_queue_memo(path.clone(), move |queue| {
        if !queue.analysis.tree().has_children(queue.id) {
            return None;
        }
        let is_collapsed = view.collapse_state.read().is_collapsed(&path);
        Some(!is_collapsed || !view.search.read().trim().is_empty())
    })
}

#[derive(Clone, PartialEq)]
struct QueueSummary {
    name: String,
    is_stopped: bool,
}
