//! The Rename and Move dialogs.
//!
//! The core updates the keys and the placement rules that refer to the queue.

use headroom_core::QueuePath;
use headroom_core::base::display::get_last_path_segment;
use headroom_core::config::queue_tree::QueueLookup;
use headroom_core::edit::Command;
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::NameInput;
use crate::state::Workspace;
use crate::views::change_dialog::ChangeDialog;

#[component]
pub fn RenameQueueDialog(path: QueuePath, on_close: Callback<()>) -> impl IntoView {
    let title = format!("Rename {path}");
    let name = RwSignal::new(get_last_path_segment(&path).to_owned());
    let command = Signal::derive(move || {
        Some(Command::RenameQueue {
            queue: path.to_string(),
            name: name.read().trim().into(),
        })
    });
    view! {
        <ChangeDialog title action="Rename" command on_close>
            <NameInput name />
            <p class="note">
                "Its keys, its descendants and the placement rules that name it are updated too."
            </p>
        </ChangeDialog>
    }
}

#[component]
pub fn MoveQueueDialog(
    path: QueuePath,
    target: Option<QueuePath>,
    on_close: Callback<()>,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let title = format!("Move {path}");
    let parent_text = RwSignal::new(target.unwrap_or_default().to_string());
    let path = StoredValue::new(path);
    let resolve_parent = move || {
        let text = parent_text.get();
        workspace.with_untracked(|session| {
            let tree = session.analysis().tree();
            match tree.resolve_reference(text.trim()) {
                QueueLookup::Found(id) => Some(tree[id].path.to_string()),
                QueueLookup::Ambiguous | QueueLookup::NotFound => None,
            }
        })
    };
    let command = Signal::derive(move || {
        let parent = resolve_parent()?;
        Some(Command::MoveQueue {
            queue: path.read_value().to_string(),
            parent,
        })
    });
    let render_suggestions = move || {
        let text = parent_text.get();
        let candidates = workspace.with_untracked(|session| {
            query::list_candidate_parents(session, &path.read_value(), text.trim())
        });
        candidates
            .into_iter()
            .map(|candidate| view! { <option value=candidate /> })
            .collect_view()
    };
    let describe_error = move || {
        let is_unresolved = !parent_text.read().trim().is_empty() && resolve_parent().is_none();
        is_unresolved.then_some("Enter the full path or the unique name of an existing queue.")
    };
    view! {
        <ChangeDialog title action="Move" command on_close>
            <label class="stacked">
                "New parent"
                <input
                    class="input"
                    autofocus
                    list="new-parents"
                    placeholder="A full path or a unique queue name"
                    spellcheck="false"
                    autocomplete="off"
                    bind:value=parent_text
                />
            </label>
            <datalist id="new-parents">{render_suggestions}</datalist>
            <p class="note" role="status">
                {describe_error}
            </p>
        </ChangeDialog>
    }
}
