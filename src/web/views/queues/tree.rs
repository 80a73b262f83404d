//! The queue tree grid, which renders only the visible rows.
//!
//! The core builds the list of rows.

use headroom_core::config::queue_tree::QueueId;
use headroom_core::session::query::outline;
use headroom_core::session::query::outline::{OutlineRow, OutlineRowStatus};
use leptos::prelude::*;

use super::columns::{TreeColumns, TreeHeader};
use super::drag_and_drop::QueueDragState;
use super::row::{PlaceholderRow, QueueRow, ROW_ID_PREFIX};
use super::{QueueActionDispatcher, keyboard};
use crate::components::VirtualList;
use crate::platform::dom;
use crate::state::Workspace;

#[component]
pub fn QueueTreeGrid() -> impl IntoView {
    let workspace = Workspace::from_context();
    let actions = QueueActionDispatcher::from_context();
    let rows = workspace.rows;
    let search = workspace.view.search;
    let drag_state = QueueDragState::provide_context(actions);
    let columns = TreeColumns::create_memo(workspace);
    let selected_index = Memo::new(move |_| {
        let selected = workspace.selected_queue.read();
        rows.read().iter().position(|row| row.path == *selected)
    });
    let render_row = move |row: OutlineRow, position| match row.status {
        OutlineRowStatus::Configured => view! { <QueueRow row position columns /> }.into_any(),
        _ => view! { <PlaceholderRow row position columns /> }.into_any(),
    };
    let has_no_matches = move || {
        let matches_root = |search: &str| {
            workspace.with_untracked(|session| {
                outline::matches_search_query(session.analysis().tree(), QueueId::ROOT, search)
            })
        };
        // The root row is always listed, even if it does not match.
        rows.read().len() == 1
            && search.with(|search| !search.trim().is_empty() && !matches_root(search.trim()))
    };
    let format_selected_row_id = move || {
        let is_listed = selected_index.get().is_some();
        is_listed.then(|| format!("{ROW_ID_PREFIX}{}", workspace.selected_queue.get()))
    };
    let handle_keydown = move |event: web_sys::KeyboardEvent| {
        keyboard::handle_keydown(workspace, actions, selected_index.get_untracked(), &event);
    };
    request_animation_frame(restore_tree_focus);
    view! {
        <div
            class="tree"
            role="treegrid"
            aria-label="Queues"
            tabindex="0"
            on:focusout=handle_focus_out
            aria-multiselectable="true"
            class:has-usage=move || columns.read().has_usage
            class:is-dragging=move || drag_state.is_active()
            on:pointerdown=move |event| drag_state.handle_pointer_down(&event)
            aria-rowcount=move || rows.read().len() + 1
            aria-activedescendant=format_selected_row_id
            on:keydown=handle_keydown
        >
            <TreeHeader columns />
            <VirtualList rows depth=|row| row.depth current=selected_index row=render_row />
        </div>
        <Show when=has_no_matches>
            <p class="empty tree-overlay">
                "No queue matches. "
                <button class="link" on:click=move |_| search.set(String::new())>
                    "Clear"
                </button>
            </p>
        </Show>
    }
}

/// A field loses the focus when its row is removed, or moved in the DOM by scrolling.
fn handle_focus_out(event: web_sys::FocusEvent) {
    if event.related_target().is_none() && dom::is_field_event(&event) {
        request_animation_frame(restore_tree_focus);
    }
}

fn restore_tree_focus() {
    if document().active_element() == document().body().map(Into::into) {
        keyboard::focus_tree();
    }
}
