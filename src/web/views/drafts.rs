//! The lists of drafts and named versions in browser storage.
//!
//! `DraftStore` does all reading and writing.

use headroom_core::base::display::pluralize;
use headroom_core::session::{StoredDraft, UnreadableDraft, assign_draft_names};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::{Icon, ModalDialog};
use crate::platform::database::StorageError;
use crate::platform::files::download_file;
use crate::platform::tab::format_timestamp;
use crate::state::AppState;

/// The draft list of the start screen. Hidden while no draft is stored.
#[component]
pub fn StoredDraftsSection() -> impl IntoView {
    let drafts = AppState::from_context().drafts;
    spawn_local(drafts.refresh_draft_list());
    let has_drafts = move || !drafts.list.read().is_empty() || !drafts.unreadable.read().is_empty();
    view! {
        <StorageWarning />
        <Show when=has_drafts>
            <section class="stored-drafts">
                <header>
                    <h3>"Stored drafts"</h3>
                    <ClearLocalDataButton />
                </header>
                <DraftList />
            </section>
        </Show>
    }
}

#[component]
pub fn DraftsDialog(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = AppState::from_context();
    spawn_local(app.drafts.refresh_draft_list());
    let note = RwSignal::new(String::new());
    let save_version = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        app.drafts
            .save_named_version(note.get_untracked().trim().into());
        note.set(String::new());
    };
    view! {
        <ModalDialog title="Drafts and versions" on_close>
            <p class="muted">
                "This browser stores every draft as you type. \
                A named version is a snapshot that you can restore later."
            </p>
            <StorageWarning />
            <form class="new-version" on:submit=save_version>
                <input
                    class="input"
                    autofocus
                    required
                    placeholder="A note, such as: before the GPU nodes"
                    aria-label="Note for the version"
                    bind:value=note
                />
                <button class="button primary">"Create version"</button>
            </form>
            <DraftList />
            <div class="actions">
                <ClearLocalDataButton />
                <button class="button" on:click=move |_| app.close_draft()>
                    "Go to the start screen"
                </button>
            </div>
        </ModalDialog>
    }
}

/// Hidden unless browser storage has failed.
#[component]
pub fn StorageWarning() -> impl IntoView {
    let storage_error = AppState::from_context().drafts.storage_error;
    let render_warning = |error| {
        let cause = if error == StorageError::QuotaExceeded {
            "Browser storage is full"
        } else {
            "Browser storage is blocked"
        };
        view! {
            <span class="storage-warning" role="alert">
                {Icon::Warning.render_svg()}
                {cause}
                ": save your files before you close this tab"
            </span>
        }
    };
    move || storage_error.get().map(render_warning)
}

#[component]
fn DraftList() -> impl IntoView {
    let drafts = AppState::from_context().drafts;
    let list_named_drafts = move || {
        let list = drafts.list.get();
        assign_draft_names(&list)
            .into_iter()
            .zip(list)
            .collect::<Vec<_>>()
    };
    // Keyed rows keep a pending delete confirmation on its draft when the list changes.
    let build_row_key = move |(title, draft): &(String, StoredDraft)| {
        (
            title.clone(),
            draft.metadata.id.clone(),
            draft.metadata.stored_at,
            drafts.is_active(draft),
        )
    };
    view! {
        <ul class="item-list">
            <For
                each=move || drafts.unreadable.get()
                key=|draft| draft.id.clone()
                children=|draft| view! { <UnreadableDraftItem draft /> }
            />
            <For
                each=list_named_drafts
                key=build_row_key
                children=|(title, draft)| view! { <DraftItem title draft /> }
            />
        </ul>
    }
}

#[component]
fn UnreadableDraftItem(draft: UnreadableDraft) -> impl IntoView {
    let app = AppState::from_context();
    let id = StoredValue::new(draft.id);
    let download_records = move |_| {
        let id = id.get_value();
        spawn_local(async move {
            if let Some(archive) = app.report_error(app.drafts.export_records(&id).await) {
                download_file("headroom-draft.zip", &archive);
            }
        });
    };
    let label = format!("Download {}", draft.name);
    view! {
        <li class="unreadable-draft">
            <div>
                <b>{draft.name}</b>
                <p class="error">"This draft cannot be opened. " {draft.cause}</p>
                <p class="note">{draft.stored_at.map(format_timestamp)}</p>
            </div>
            <button class="button" aria-label=label on:click=download_records>
                "Download"
            </button>
            <ConfirmButton
                title="Delete"
                prompt="Delete permanently?"
                on_confirm=move || app.drafts.delete_draft(id.get_value())
            />
        </li>
    }
}

#[component]
fn DraftItem(title: String, draft: StoredDraft) -> impl IntoView {
    let app = AppState::from_context();
    let action_label = if draft.metadata.note.is_some() {
        "Restore"
    } else {
        "Continue"
    };
    let edits = pluralize(draft.count_edits(), "changed setting");
    let origin = match &draft.metadata.note {
        Some(_) => format!("Version of {} · ", draft.title),
        None if draft.metadata.is_example => "Example · ".into(),
        None => String::new(),
    };
    let timestamp = format_timestamp(draft.metadata.stored_at);
    let details = format!("{origin}{edits} · {timestamp}");
    let id = draft.metadata.id.clone();
    let actions = if app.drafts.is_active(&draft) {
        view! { <span class="note">"Currently open"</span> }.into_any()
    } else {
        view! {
            <button
                class="button"
                aria-label=format!("{action_label} {title}")
                on:click=move |_| spawn_local(app.open_draft(draft.clone()))
            >
                {action_label}
            </button>
            <ConfirmButton
                title="Delete"
                prompt="Delete permanently?"
                on_confirm=move || app.drafts.delete_draft(id.clone())
            />
        }
        .into_any()
    };
    view! {
        <li>
            <div>
                <b>{title}</b>
                <p class="note">{details}</p>
            </div>
            {actions}
        </li>
    }
}

#[component]
fn ClearLocalDataButton() -> impl IntoView {
    let app = AppState::from_context();
    move || {
        let prompt = if app.live.unfinished_rollouts.read().is_empty() {
            "Delete all drafts and versions?"
        } else {
            "Delete all drafts and the rollback of an unfinished rollout?"
        };
        view! {
            <ConfirmButton
                title="Clear local data"
                prompt
                on_confirm=move || app.clear_local_data()
            />
        }
    }
}

/// A button for an irreversible action. The first click shows `prompt`, and the second confirms.
#[component]
fn ConfirmButton(
    title: &'static str,
    prompt: &'static str,
    #[prop(into)] on_confirm: Callback<()>,
) -> impl IntoView {
    let is_confirming = RwSignal::new(false);
    let handle_click = move |event: web_sys::MouseEvent| {
        // The second click of a double click must not confirm.
        if is_confirming.get_untracked() && event.detail() <= 1 {
            on_confirm.run(());
        } else {
            is_confirming.set(true);
        }
    };
    view! {
        <button
            class="button quiet"
            class:is-confirming=is_confirming
            aria-live="polite"
            on:click=handle_click
            on:blur=move |_| {
                is_confirming.try_set(false);
            }
        >
            {move || if is_confirming.get() { prompt } else { title }}
        </button>
    }
}
