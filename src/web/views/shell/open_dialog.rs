//! Asks for confirmation before opened files are merged with another cluster's, or replace edits.
//!
//! The core detects the conflict.

use headroom_core::session::OpeningConflict;
use leptos::prelude::*;

use crate::components::ModalDialog;
use crate::state::{AppState, PendingFileOpen};

#[component]
pub fn OpenConflictDialog() -> impl IntoView {
    let app = AppState::from_context();
    move || {
        let pending = app.pending_open.read();
        Some(render_conflict_dialog(app, pending.as_ref()?))
    }
}

struct ConflictDialogText {
    title: &'static str,
    introduction: String,
    explanation: &'static str,
    merge_label: &'static str,
}

fn describe_conflict(pending: &PendingFileOpen) -> ConflictDialogText {
    let names = pending.files.describe_contents();
    match pending.conflict {
        OpeningConflict::Inherits(_) => ConflictDialogText {
            title: "Is this the same cluster?",
            introduction: format!("You are opening {names}. The open draft also has:"),
            explanation: "Use them only if they belong to the same cluster. \
                Either way, the open draft is kept.",
            merge_label: "Open with these",
        },
        OpeningConflict::Replaces(_) => ConflictDialogText {
            title: "Replace your edits?",
            introduction: format!("Opening {names} replaces:"),
            explanation: "The current draft is kept as a named version.",
            merge_label: "Replace",
        },
    }
}

fn render_conflict_dialog(app: AppState, pending: &PendingFileOpen) -> AnyView {
    let ConflictDialogText {
        title,
        introduction,
        explanation,
        merge_label,
    } = describe_conflict(pending);
    let cancel_open = move || app.pending_open.set(None);
    let (OpeningConflict::Inherits(items) | OpeningConflict::Replaces(items)) = &pending.conflict;
    let items = items
        .iter()
        .map(|item| view! { <li>{item.clone()}</li> })
        .collect_view();
    let can_open_as_new = matches!(pending.conflict, OpeningConflict::Inherits(_));
    view! {
        <ModalDialog title on_close=cancel_open>
            <p>{introduction}</p>
            <ul class="bullet-list">{items}</ul>
            <p class="muted">{explanation}</p>
            <div class="actions">
                <button class="button" on:click=move |_| cancel_open()>
                    "Cancel"
                </button>
                <button
                    class="button"
                    class:primary=!can_open_as_new
                    on:click=move |_| app.merge_pending_files()
                >
                    {merge_label}
                </button>
                <Show when=move || can_open_as_new>
                    <button
                        class="button primary"
                        autofocus
                        on:click=move |_| app.create_draft_from_pending_files()
                    >
                        "Open as a new draft"
                    </button>
                </Show>
            </div>
        </ModalDialog>
    }
    .into_any()
}
