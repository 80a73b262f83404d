//! The properties without a dedicated control: user weights, templates and unknown keys.
//!
//! Each is edited as raw text.

use headroom_core::QueuePath;
use headroom_core::config::keys::{PREFIX, PropertyAddress, format_key_prefix};
use headroom_core::model::catalog;
use headroom_core::model::location::find_owning_queue;
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{NameDialog, render_breakable_text};
use crate::state::Workspace;
use crate::views::fields::PropertyField;

const MAX_VISIBLE_KEYS: usize = 200;

/// The properties of the queue at `path`, or the global ones if `path` is `None`.
#[component]
pub fn AdditionalProperties(path: Option<QueuePath>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let prefix = StoredValue::new(match &path {
        Some(path) => format_key_prefix(path),
        None => PREFIX.into(),
    });
    let names = workspace.derive_memo(move |session| {
        let settings = &session.analysis().settings;
        let queue = path
            .as_ref()
            .and_then(|path| settings.tree.find_queue_by_path(path));
        let mut names = catalog::list_generic_keys(session.configuration(), settings, queue);
        names.truncate(MAX_VISIBLE_KEYS);
        if let Some(requested) = workspace.view.requested_key.get()
            && find_owning_queue(&settings.tree, &requested) == queue
            && let Err(index) = names.binary_search(&requested)
        {
            names.insert(index, requested);
        }
        names
    });
    let render_row = move |name: String| {
        let key = PropertyAddress::parse(&name).key;
        let short_name = name.trim_prefix(prefix.read_value().as_str()).to_owned();
        let help = key.map_or(
            "Headroom does not know this key, and saves it unchanged.",
            |key| key.info().help,
        );
        view! {
            <div class="setting is-full-width">
                <span title=help>{render_breakable_text(&short_name)}</span>
                <PropertyField key names=vec![name] label=short_name />
                <p class="note">{help}</p>
            </div>
        }
    };
    let is_adding = RwSignal::new(false);
    let value = RwSignal::new(String::new());
    let add_property = move |name: String| {
        let command =
            query::parse_property_input(&prefix.read_value(), &name, &value.read_untracked())?;
        workspace
            .try_apply_command(&command)
            .map_err(|error| error.to_sentence())
    };
    view! {
        <For each=move || names.get() key=String::clone children=render_row />
        <button class="link add-key" on:click=move |_| is_adding.set(true)>
            "Add a key…"
        </button>
        <Show when=move || is_adding.get()>
            <NameDialog
                title="Add a key"
                submit_label="Add"
                on_submit=add_property
                on_close=move || is_adding.set(false)
            >
                <p class="note">
                    "Enter the part after " <code>{prefix.get_value()}</code> " such as "
                    <code>"user-settings.ana.weight"</code>
                </p>
                <label class="stacked">
                    "Value"
                    <input class="input" spellcheck="false" autocomplete="off" bind:value=value />
                </label>
            </NameDialog>
        </Show>
    }
}
