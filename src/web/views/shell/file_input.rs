//! File input on every screen: the file picker, drag and drop, and paste.
//!
//! `AppState` reads and opens the files.

use headroom_core::scheduler::command_line::ParsedCommands;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{ClipboardEvent, DragEvent, HtmlInputElement};

use crate::platform::{dom, files};
use crate::state::{AppScreen, AppState};

pub fn open_file_picker() {
    if let Some(input) = dom::find_element("input[type=file]") {
        input.click();
    }
}

#[component]
pub fn FileInput() -> impl IntoView {
    let app = AppState::from_context();
    let is_dragging = RwSignal::new(false);
    register_drag_listeners(app, is_dragging);
    dom::add_window_listener(ev::paste, move |event| handle_paste(app, &event));
    dom::add_window_listener(ev::keydown, |event| {
        if (event.ctrl_key() || event.meta_key()) && event.key() == "o" {
            event.prevent_default();
            open_file_picker();
        }
    });
    let handle_change = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        app.open_files(files::collect_selected_files(input.files()), false);
        // Otherwise, selecting the same file again would fire no `change` event.
        input.set_value("");
    };
    view! {
        <input
            type="file"
            multiple
            class="visually-hidden"
            tabindex="-1"
            aria-label="Files to open"
            on:change=handle_change
            on:cancel=move |_: web_sys::Event| app.is_selecting_baseline.set_value(false)
        />
        <Show when=move || is_dragging.get()>
            <div class="drop-overlay">"Drop to open"</div>
        </Show>
    }
}

fn register_drag_listeners(app: AppState, is_dragging: RwSignal<bool>) {
    dom::add_window_listener(ev::dragover, move |event| {
        if is_file_drag_event(&event) {
            event.prevent_default();
            // `dragover` fires continuously, so notify only when the value changes.
            is_dragging.maybe_update(|is_dragging| !std::mem::replace(is_dragging, true));
        }
    });
    dom::add_window_listener(ev::dragleave, move |event| {
        if event.related_target().is_none() {
            is_dragging.set(false);
        }
    });
    dom::add_window_listener(ev::drop, move |event| {
        if !is_file_drag_event(&event) {
            return;
        }
        event.prevent_default();
        is_dragging.set(false);
        let Some(data) = event.data_transfer() else {
            return;
        };
        let dropped = files::collect_dropped_files(&data);
        spawn_local(async move {
            let dropped = dropped.await;
            app.open_files(dropped.files, dropped.has_directory);
        });
    });
}

fn is_file_drag_event(event: &DragEvent) -> bool {
    event
        .data_transfer()
        .is_some_and(|data| data.types().includes(&"Files".into(), 0))
}

fn handle_paste(app: AppState, event: &ClipboardEvent) {
    let Some(data) = event.clipboard_data() else {
        return;
    };
    if dom::is_field_event(event) {
        return;
    }
    let text = data.get_data("text").unwrap_or_default();
    let pasted_files = files::collect_selected_files(data.files());
    if !pasted_files.is_empty() {
        app.open_files(pasted_files, false);
        return;
    }
    // In the editor, `listen_for_command_lines` turns a pasted command line into a job.
    let is_job = ParsedCommands::is_command_line(&text)
        && matches!(app.screen.get_untracked(), AppScreen::Editor(_));
    if !is_job {
        app.report_error(app.open_pasted_text(&text));
    }
}
