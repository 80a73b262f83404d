//! Keyboard handling for the queue tree, which is one tab stop, and for the fields in its rows.
//!
//! Text editing keys are handled by the fields.

use headroom_core::QueuePathExt;
use headroom_core::config::keys::{Key, format_label_key};
use headroom_core::session::query::outline::{OutlineRow, OutlineRowStatus};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::{QueueAction, QueueActionDispatcher};
use crate::platform::dom;
use crate::state::Workspace;

const PAGE_ROW_COUNT: usize = 15;

pub fn focus_tree() {
    dom::focus_element("[role=treegrid]");
}

/// `current_index` is the index of the selected row, or `None` if the search hides it.
pub fn handle_keydown(
    workspace: Workspace,
    actions: QueueActionDispatcher,
    current_index: Option<usize>,
    event: &KeyboardEvent,
) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() || event.is_composing() {
        return;
    }
    let handler = TreeKeyHandler {
        workspace,
        actions,
        current_index: current_index.unwrap_or(0),
    };
    let key = event.key();
    let is_handled = if dom::is_field_event(event) {
        handler.handle_field_key(&key, event)
    } else if dom::is_event_within(event, "button") {
        false
    } else if event.shift_key() && matches!(key.as_str(), "ArrowDown" | "ArrowUp") {
        handler.extend_selection(key == "ArrowDown");
        true
    } else {
        // No action applies to a selected queue that the search hides.
        handler.handle_navigation_key(&key)
            || (current_index.is_some() && handler.handle_action_key(&key))
    };
    if is_handled {
        event.prevent_default();
    }
}

/// Each `handle_*` method returns whether it handled the key.
struct TreeKeyHandler {
    workspace: Workspace,
    actions: QueueActionDispatcher,
    current_index: usize,
}

impl TreeKeyHandler {
    fn handle_navigation_key(&self, key: &str) -> bool {
        let last_index = self.count_rows() - 1;
        match key {
            "ArrowDown" => self.select_first_row(self.current_index + 1..=last_index),
            "ArrowUp" => self.select_first_row((0..self.current_index).rev()),
            "PageDown" => self
                .select_first_row((0..=last_index.min(self.current_index + PAGE_ROW_COUNT)).rev()),
            "PageUp" => self
                .select_first_row(self.current_index.saturating_sub(PAGE_ROW_COUNT)..=last_index),
            "Home" => self.select_first_row(0..=last_index),
            "End" => self.select_first_row((0..=last_index).rev()),
            "ArrowRight" => self.expand_row(),
            "ArrowLeft" => self.collapse_row(),
            _ => return false,
        }
        true
    }

    fn handle_action_key(&self, key: &str) -> bool {
        let view = self.workspace.view;
        let path = self.workspace.selected_queue.get_untracked();
        match key {
            "Enter" if dom::is_mobile_viewport() => {
                // On a mobile viewport, the capacity field is in the inspector.
                let focus_capacity = || dom::focus_element(".inspector .capacity-row input");
                view.shows_inspector.set(true);
                focus_capacity();
                request_animation_frame(focus_capacity);
            }
            "Enter" => self.edit_current_row(Key::Capacity),
            "F2" => self.actions.start_action(QueueAction::Rename),
            "Delete" => self.actions.start_action(QueueAction::Remove),
            "a" => self.actions.start_action(QueueAction::Add),
            "m" => self.actions.start_action(QueueAction::Move(None)),
            "d" => self.actions.start_action(QueueAction::Clone),
            "s" => self.actions.start_action(QueueAction::Split),
            "c" => self.actions.start_action(QueueAction::Convert),
            "b" => self.actions.rebalance_siblings(),
            "l" => view.toggle_lock(&path),
            "z" => view.zoom_root.update(|zoom_root| {
                *zoom_root = if *zoom_root == path {
                    "root".into()
                } else {
                    path
                }
            }),
            "i" => {
                view.shows_inspector.set(true);
                request_animation_frame(|| {
                    dom::focus_element(".inspector section :is(input, button)")
                });
            }
            _ => return false,
        }
        true
    }

    fn extend_selection(&self, is_down: bool) {
        let next_row = if is_down {
            self.find_first_row(self.current_index + 1..self.count_rows(), |_| true)
        } else {
            self.find_first_row((0..self.current_index).rev(), |_| true)
        };
        if let Some(row) = next_row {
            let selected_path = self.workspace.selected_queue.get_untracked();
            self.workspace
                .view
                .extend_selection(&row.path, [selected_path]);
        }
    }

    fn handle_field_key(&self, key: &str, event: &KeyboardEvent) -> bool {
        let is_capacity = dom::is_event_within(event, "[data-field=capacity]");
        match key {
            "Enter" | "Escape" => focus_tree(),
            "Tab" if event.shift_key() => self.edit_previous_field(is_capacity),
            "Tab" => self.edit_next_field(is_capacity),
            _ => return false,
        }
        true
    }

    /// `is_capacity` is whether the focus is in a row's first field.
    fn edit_next_field(&self, is_capacity: bool) {
        if is_capacity {
            self.edit_current_row(Key::MaximumCapacity);
        } else {
            self.edit_first_editable_row(self.current_index + 1..self.count_rows(), Key::Capacity);
        }
    }

    fn edit_previous_field(&self, is_capacity: bool) {
        if is_capacity {
            self.edit_first_editable_row((1..self.current_index).rev(), Key::MaximumCapacity);
        } else {
            self.edit_current_row(Key::Capacity);
        }
    }

    fn count_rows(&self) -> usize {
        self.workspace.rows.read_untracked().len()
    }

    /// The first row in `indexes` that is a configured queue and satisfies `predicate`.
    fn find_first_row(
        &self,
        indexes: impl Iterator<Item = usize>,
        predicate: impl Fn(&OutlineRow) -> bool,
    ) -> Option<OutlineRow> {
        let rows = self.workspace.rows.read_untracked();
        indexes
            .filter_map(|index| rows.get(index))
            .find(|row| row.status == OutlineRowStatus::Configured && predicate(row))
            .cloned()
    }

    fn select_first_row(&self, indexes: impl Iterator<Item = usize>) {
        if let Some(row) = self.find_first_row(indexes, |_| true) {
            self.workspace.view.select_queue(&row.path);
        }
    }

    fn edit_current_row(&self, key: Key) {
        self.edit_first_editable_row([self.current_index].into_iter(), key);
    }

    fn edit_first_editable_row(&self, indexes: impl Iterator<Item = usize>, key: Key) {
        let label = self.workspace.label.get_untracked();
        let has_fields = |row: &OutlineRow| {
            self.workspace.with_untracked(|session| {
                let analysis = session.analysis();
                let id = analysis.tree().find_queue_by_path(&row.path);
                id.is_some_and(|id| analysis.settings.accepts_capacity(id, &label))
            })
        };
        let Some(row) = self.find_first_row(indexes, has_fields) else {
            focus_tree();
            return;
        };
        self.workspace.view.select_queue(&row.path);
        self.workspace
            .view
            .request_focus(format_label_key(&row.path, &label, key));
    }

    fn is_row_expanded(&self) -> bool {
        self.workspace.rows.with_untracked(|rows| {
            rows.get(self.current_index + 1)
                .is_some_and(|next| next.depth > rows[self.current_index].depth)
        })
    }

    fn expand_row(&self) {
        if self.is_row_expanded() {
            self.select_first_row([self.current_index + 1].into_iter());
        } else {
            let path = self.workspace.selected_queue.get_untracked();
            let collapse_state = self.workspace.view.collapse_state;
            collapse_state.update(|state| state.set_collapsed(&path, false));
        }
    }

    fn collapse_row(&self) {
        let view = self.workspace.view;
        let path = self.workspace.selected_queue.get_untracked();
        if self.is_row_expanded() && view.search.with_untracked(String::is_empty) {
            view.collapse_state
                .update(|collapse_state| collapse_state.set_collapsed(&path, true));
        } else if let Some(parent) = path.get_parent_path() {
            view.select_queue(parent);
        }
    }
}
