//! The toolbar above the queue tree: the search, the pickers and Add queue.
//!
//! The core filters the rows.

use headroom_core::base::display::pluralize;
use headroom_core::session::query::outline;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::keyboard::focus_tree;
use super::{QueueAction, QueueActionDispatcher};
use crate::components::{Icon, IconButton};
use crate::state::Workspace;
use crate::views::pickers::{PartitionPicker, ResourcePicker};

#[component]
pub fn QueueToolbar() -> impl IntoView {
    let workspace = Workspace::from_context();
    let actions = QueueActionDispatcher::from_context();
    let shows_all = workspace.view.shows_all_labels;
    let has_labels = move || workspace.labels.read().len() > 1;
    let queue_count = workspace
        .derive_memo(|session| pluralize(session.analysis().tree().queue_count(), "queue"));
    view! {
        <div class="toolbar">
            <QueueSearchInput />
            <PartitionPicker />
            <Show when=has_labels>
                <button
                    class="button toggle-button"
                    aria-pressed=move || shows_all.get().to_string()
                    on:click=move |_| shows_all.update(bool::toggle)
                >
                    "All partitions"
                </button>
            </Show>
            <ResourcePicker />
            <span class="queue-count note">{queue_count}</span>
            <button
                class="button add"
                aria-label="Add queue"
                on:click=move |_| actions.start_action(QueueAction::Add)
            >
                {Icon::Plus.render_svg()}
                <span class="wide-only">"Add queue"</span>
            </button>
            <span class="narrow-only">
                <IconButton
                    icon=Icon::Panel
                    label="Show the inspector"
                    on_click=move || workspace.view.shows_inspector.set(true)
                />
            </span>
        </div>
    }
}

#[component]
fn QueueSearchInput() -> impl IntoView {
    let workspace = Workspace::from_context();
    let search = workspace.view.search;
    let handle_keydown = move |event: KeyboardEvent| {
        if !["Enter", "ArrowDown"].contains(&event.key().as_str()) {
            return;
        }
        event.prevent_default();
        let first_match = workspace.with_untracked(|session| {
            let tree = session.analysis().tree();
            let search = search.read_untracked();
            tree.ids()
                .find(|&id| outline::matches_search_query(tree, id, search.trim()))
                .map(|id| tree[id].path.clone())
        });
        if let Some(path) = first_match {
            workspace.view.select_queue(&path);
        }
        focus_tree();
    };
    let handle_input = move |event| {
        let text = event_target_value(&event);
        if text.is_empty() {
            // Clears the search and expands the ancestors, so the selected queue stays visible.
            let selected_path = workspace.selected_queue.get_untracked();
            workspace.view.navigate_to_queue(&selected_path);
        } else {
            search.set(text);
        }
    };
    view! {
        <label class="search">
            {Icon::Search.render_svg()}
            <input
                type="search"
                placeholder="Find a queue"
                aria-label="Find a queue"
                spellcheck="false"
                prop:value=search
                on:input=handle_input
                on:keydown=handle_keydown
            /> <kbd aria-hidden="true">"/"</kbd>
        </label>
    }
}
