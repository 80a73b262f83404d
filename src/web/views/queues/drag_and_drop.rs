//! Dragging a queue's name onto another row.
//!
//! A drop only opens the Move dialog, and never edits the draft.

use headroom_core::QueuePath;
use headroom_core::edit::can_move_under;
use leptos::ev;
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::{QueueAction, QueueActionDispatcher};
use crate::platform::dom;
use crate::state::Workspace;

#[derive(Clone, Copy)]
pub struct QueueDragState {
    workspace: Workspace,
    /// The queue that is being dragged.
    source: StoredValue<Option<QueuePath>>,
    /// The queue under the pointer, if it is a valid parent for `source`.
    target: RwSignal<Option<QueuePath>>,
}

impl QueueDragState {
    pub fn provide_context(actions: QueueActionDispatcher) -> Self {
        let workspace = Workspace::from_context();
        let drag_state = Self {
            workspace,
            source: StoredValue::new(None),
            target: RwSignal::new(None),
        };
        provide_context(drag_state);
        dom::add_window_listener(ev::pointermove, move |event| {
            drag_state.handle_pointer_move(&event)
        });
        dom::add_window_listener(ev::pointerup, move |_| {
            if let Some((source, target)) = drag_state.end_drag() {
                workspace.view.select_queue(&source);
                actions.start_action(QueueAction::Move(Some(target)));
            }
        });
        dom::add_window_listener(ev::pointercancel, move |_| drop(drag_state.end_drag()));
        dom::add_window_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                drag_state.end_drag();
            }
        });
        drag_state
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    /// Touch input scrolls the tree instead of starting a drag.
    pub fn handle_pointer_down(self, event: &PointerEvent) {
        let is_drag_start = event.button() == 0
            && event.pointer_type() != "touch"
            && dom::is_event_within(event, ".name");
        let source = match dom::find_closest_attribute(event, "data-queue") {
            Some(path) if is_drag_start && path != "root" => Some(QueuePath::from(path)),
            _ => None,
        };
        self.source.set_value(source);
    }

    pub fn is_active(self) -> bool {
        self.target.read().is_some()
    }

    pub fn is_drop_target(self, path: &str) -> bool {
        self.target.read().as_deref() == Some(path)
    }

    fn handle_pointer_move(self, event: &PointerEvent) {
        let Some(source) = self.source.get_value() else {
            return;
        };
        let is_valid_target = |path: &String| {
            self.workspace.with_untracked(|session| {
                let tree = session.analysis().tree();
                tree.find_queue_by_path(&source)
                    .zip(tree.find_queue_by_path(path))
                    .is_some_and(|(id, parent)| can_move_under(tree, id, parent))
            })
        };
        let hovered_path = dom::find_closest_attribute(event, "data-queue")
            .filter(is_valid_target)
            .map(QueuePath::from);
        if self.target.get_untracked() != hovered_path {
            self.target.set(hovered_path);
        }
    }

    /// Returns the source and the target, if the drag had both.
    fn end_drag(self) -> Option<(QueuePath, QueuePath)> {
        let source = self.source.try_update_value(Option::take).flatten()?;
        let target = self.target.try_update(Option::take).flatten()?;
        Some((source, target))
    }
}
