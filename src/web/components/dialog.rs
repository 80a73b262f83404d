//! Modal dialogs. Each is open for as long as it is mounted.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::{Icon, IconButton};
use crate::platform::dom;

#[component]
pub fn ModalDialog(
    #[prop(into)] title: String,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || {
        if let Some(dialog) = dialog.get()
            && dialog.show_modal().is_ok()
            && let Some(input) = dom::find_element("dialog[open] input[autofocus]")
        {
            input.unchecked_ref::<web_sys::HtmlInputElement>().select();
        }
    });
    // `close` restores the previous focus, which removing the element would not.
    on_cleanup(move || {
        if let Some(dialog) = dialog.try_get_untracked().flatten() {
            dialog.close();
        }
    });
    // `on_close` decides whether Esc closes the dialog.
    let handle_cancel = move |event: web_sys::Event| {
        event.prevent_default();
        on_close.run(());
    };
    // Browsers close the dialog on a second Esc even if `cancel` is prevented.
    let reopen_dialog = move |_: web_sys::Event| {
        if let Some(dialog) = dialog.try_get_untracked().flatten()
            && dialog.is_connected()
        {
            dialog.show_modal().ok();
        }
    };
    view! {
        <dialog
            node_ref=dialog
            class="dialog"
            aria-label=title.clone()
            on:cancel=handle_cancel
            on:close=reopen_dialog
        >
            <h2>{title.clone()}</h2>
            {children()}
            <div class="dialog-close">
                <IconButton icon=Icon::Close label="Close" on_click=on_close />
            </div>
        </dialog>
    }
}

/// A `FormDialog` that passes a trimmed name to `on_submit`.
#[component]
pub fn NameDialog(
    #[prop(into)] title: String,
    submit_label: &'static str,
    #[prop(into, optional)] initial_name: String,
    #[prop(into)] on_submit: Callback<(String,), Result<(), String>>,
    #[prop(into)] on_close: Callback<()>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let name = RwSignal::new(initial_name);
    view! {
        <FormDialog
            title
            submit_label
            on_close
            on_submit=move || on_submit.run((name.get_untracked().trim().to_owned(),))
        >
            <NameInput name />
            {children.map(|children| children())}
        </FormDialog>
    }
}

/// A dialog with a form. If `on_submit` returns an error, it shows the message and stays open.
#[component]
pub fn FormDialog(
    #[prop(into)] title: String,
    submit_label: &'static str,
    #[prop(into)] on_submit: Callback<(), Result<(), String>>,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let error = RwSignal::new(None);
    let handle_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        match on_submit.run(()) {
            Ok(()) => on_close.run(()),
            Err(message) => error.set(Some(message)),
        }
    };
    view! {
        <ModalDialog title on_close>
            <form on:submit=handle_submit>
                {children()} <p class="error" role="alert">
                    {error}
                </p> <div class="actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>
                        "Cancel"
                    </button>
                    <button class="button primary">{submit_label}</button>
                </div>
            </form>
        </ModalDialog>
    }
    .into_any()
}

/// The name field of a dialog, which receives the initial focus.
#[component]
pub fn NameInput(name: RwSignal<String>) -> impl IntoView {
    view! {
        <label class="stacked">
            "Name"
            <input
                class="input"
                autofocus
                spellcheck="false"
                autocomplete="off"
                value=name.get_untracked()
                bind:value=name
            />
        </label>
    }
}
