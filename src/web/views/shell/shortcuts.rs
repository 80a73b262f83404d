//! The keyboard shortcuts that work anywhere in the editor.
//!
//! Ctrl+O and Ctrl+S are registered by `FileInput` and `SaveButton`.

use leptos::ev;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use crate::platform::dom;
use crate::state::{EditorTab, Workspace};

/// The fields in which Ctrl+Z and Ctrl+Y are left to the browser's text undo.
const TEXT_UNDO_SELECTOR: &str = "input.is-typing, input.input, input[type=search], textarea";
const SEARCH_SELECTOR: &str = "input[type=search]";

pub fn register_shortcuts(workspace: Workspace) {
    dom::add_window_listener(ev::keydown, move |event| {
        if event.alt_key() || dom::is_event_within(&event, "dialog") {
            return;
        }
        let is_handled = if event.ctrl_key() || event.meta_key() {
            handle_ctrl_shortcut(workspace, &event)
        } else {
            !dom::is_field_event(&event) && handle_unmodified_key(workspace, &event.key())
        };
        if is_handled {
            event.prevent_default();
        }
    });
}

fn handle_ctrl_shortcut(workspace: Workspace, event: &KeyboardEvent) -> bool {
    if dom::is_event_within(event, TEXT_UNDO_SELECTOR) {
        return false;
    }
    match event.key().to_lowercase().as_str() {
        "z" if event.shift_key() => workspace.redo_edit(),
        "z" => workspace.undo_edit(),
        "y" => workspace.redo_edit(),
        _ => return false,
    }
    true
}

fn handle_unmodified_key(workspace: Workspace, key: &str) -> bool {
    let view = workspace.view;
    if let Ok(tab_number @ 1..) = key.parse::<usize>()
        && let Some(&tab) = EditorTab::ALL.get(tab_number - 1)
    {
        view.tab.set(tab);
        return true;
    }
    match key {
        "?" => view.shows_shortcuts.set(true),
        "!" => view.shows_problems.update(bool::toggle),
        "/" if view.tab.get_untracked() == EditorTab::Queues => dom::focus_element(SEARCH_SELECTOR),
        "/" => {
            view.tab.set(EditorTab::Queues);
            request_animation_frame(|| dom::focus_element(SEARCH_SELECTOR));
        }
        _ => return false,
    }
    true
}
