//! A dialog for pasting the text of a file, for devices without Ctrl+V.
//!
//! The core detects the format.

use leptos::prelude::*;

use crate::components::ModalDialog;
use crate::state::AppState;

#[component]
pub fn PasteFileDialog(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = AppState::from_context();
    let text = RwSignal::new(String::new());
    let error = RwSignal::new(None);
    let open_pasted_text = move |_| match app.open_pasted_text(&text.get_untracked()) {
        Ok(()) => on_close.run(()),
        Err(cause) => error.set(Some(format!("{cause}."))),
    };
    view! {
        <ModalDialog title="Paste a file" on_close>
            <textarea
                class="input"
                rows="14"
                autofocus
                spellcheck="false"
                aria-label="File contents"
                bind:value=text
            />
            <p class="error" role="alert">
                {error}
            </p>
            <div class="actions">
                <button class="button primary" on:click=open_pasted_text>
                    "Open this text"
                </button>
            </div>
        </ModalDialog>
    }
}
