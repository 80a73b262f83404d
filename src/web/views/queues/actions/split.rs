//! The dialog that splits a leaf queue into two child queues.
//!
//! The core divides the capacity and updates the placement rules.

use headroom_core::edit::Command;
use headroom_core::session::query;
use headroom_core::{QueuePath, QueuePathExt};
use leptos::prelude::*;

use crate::state::Workspace;
use crate::views::change_dialog::ChangeDialog;

#[component]
pub fn SplitQueueDialog(path: QueuePath, on_close: Callback<()>) -> impl IntoView {
    let first_name = RwSignal::new(String::new());
    let second_name = RwSignal::new(String::new());
    let percent = RwSignal::new("50".to_owned());
    let title = format!("Split {path}");
    let path = StoredValue::new(path);
    let command = Signal::derive(move || {
        let names = [first_name, second_name].map(|name| name.read().trim().to_owned());
        let percent = query::parse_percent(&percent.read())?;
        if names.iter().any(String::is_empty) {
            return None;
        }
        Some(Command::SplitQueue {
            queue: path.read_value().to_string(),
            names,
            percent,
        })
    });
    let view = Workspace::from_context().view;
    let select_first_child = move || {
        let name = first_name.get_untracked();
        let child_path = path.read_value().join_child(name.trim());
        view.navigate_to_queue(&child_path);
    };
    let render_field = move |label: &'static str, text: RwSignal<String>| {
        view! {
            <label class="stacked">
                {label}
                <input
                    class="input"
                    autofocus={text == first_name}
                    spellcheck="false"
                    autocomplete="off"
                    bind:value=text
                />
            </label>
        }
    };
    view! {
        <ChangeDialog title action="Split" command on_close on_done=select_first_child>
            <div class="controls">
                {render_field("First child (target of the rules)", first_name)}
                {render_field("Second child", second_name)}
                {render_field("Capacity of the second (%)", percent)}
            </div>
            <Show when=move || query::parse_percent(&percent.read()).is_none()>
                <p class="error" role="alert">
                    "Enter a percentage from 0 to 100."
                </p>
            </Show>
        </ChangeDialog>
    }
}
