//! The actions on the selected queue, and the dialog that each one opens.
//!
//! A dialog only builds a `Command`. The core validates and applies it.

mod add_remove;
mod convert;
mod new_queue;
mod rename_move;
mod split;

use headroom_core::QueuePath;
use headroom_core::edit::{Command, RedistributionMode};
use leptos::prelude::*;

use super::keyboard::focus_tree;
use crate::state::Workspace;
use add_remove::{AddQueueDialog, CloneQueueDialog, RemoveQueueDialog};
use convert::ConvertCapacityDialog;
use rename_move::{MoveQueueDialog, RenameQueueDialog};
use split::SplitQueueDialog;

#[derive(Clone, PartialEq)]
pub enum QueueAction {
    Add,
    Clone,
    Split,
    Remove,
    Rename,
    /// With the new parent, if the action was started by drag and drop.
    Move(Option<QueuePath>),
    Convert,
}

impl QueueAction {
    pub fn is_allowed_on_root(&self) -> bool {
        matches!(self, Self::Add | Self::Convert)
    }
}

#[derive(Clone, Copy)]
pub struct QueueActionDispatcher {
    workspace: Workspace,
    active_action: RwSignal<Option<ActiveAction>>,
}

/// The action whose dialog is open, and the queue that it applies to.
#[derive(Clone)]
struct ActiveAction {
    action: QueueAction,
    path: QueuePath,
}

impl QueueActionDispatcher {
    pub fn provide_context() {
        provide_context(Self {
            workspace: Workspace::from_context(),
            active_action: RwSignal::new(None),
        });
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    pub fn start_action(self, action: QueueAction) {
        let path = self.workspace.selected_queue.get_untracked();
        let app = self.workspace.app;
        if path == "root" && !action.is_allowed_on_root() {
            app.show_message("Select a queue other than root first.");
        } else if untrack(|| self.workspace.list_selected_queues().len()) > 1 {
            app.show_message("This action applies to one queue at a time. Select only one.");
        } else {
            self.active_action.set(Some(ActiveAction { action, path }));
        }
    }

    /// Normalizes the selected queue and its siblings to 100%. Locked queues do not change.
    pub fn rebalance_queues(self, redistribution: RedistributionMode) {
        self.apply_rebalance_command(redistribution, None);
    }

    /// Normalizes to 100% by scaling only the siblings, so the selected queue keeps its capacity.
    pub fn rebalance_siblings(self) {
        let selected_path = self.workspace.selected_queue.get_untracked().to_string();
        self.apply_rebalance_command(RedistributionMode::Proportional, Some(selected_path));
        focus_tree();
    }

    fn apply_rebalance_command(
        self,
        redistribution: RedistributionMode,
        excluded_path: Option<String>,
    ) {
        let workspace = self.workspace;
        let selected_path = workspace.selected_queue.get_untracked();
        let Some(parent) = find_parent_path(workspace, &selected_path) else {
            return;
        };
        let mut locked = workspace.view.locked_queues.get_untracked();
        locked.extend(excluded_path);
        workspace.apply_command(&Command::Rebalance {
            parent,
            label: workspace.label.get_untracked(),
            redistribution,
            locked,
        });
    }
}

#[component]
pub fn QueueActionDialogs() -> impl IntoView {
    let active_action = QueueActionDispatcher::from_context().active_action;
    let on_close = Callback::new(move |()| active_action.set(None));
    let render_dialog = move |ActiveAction { action, path }| match action {
        QueueAction::Add => view! { <AddQueueDialog selected_path=path on_close /> }.into_any(),
        QueueAction::Clone => view! { <CloneQueueDialog path on_close /> }.into_any(),
        QueueAction::Split => view! { <SplitQueueDialog path on_close /> }.into_any(),
        QueueAction::Remove => view! { <RemoveQueueDialog path on_close /> }.into_any(),
        QueueAction::Rename => view! { <RenameQueueDialog path on_close /> }.into_any(),
        QueueAction::Move(target) => view! { <MoveQueueDialog path target on_close /> }.into_any(),
        QueueAction::Convert => {
            view! { <ConvertCapacityDialog selected_path=path on_close /> }.into_any()
        }
    };
    move || active_action.get().map(render_dialog)
}

/// The path of the parent for a leaf queue, and `path` itself for a parent queue or root.
fn find_nearest_parent_path(workspace: Workspace, path: &str) -> String {
    match find_parent_path(workspace, path) {
        Some(parent) if !has_children(workspace, path) => parent,
        _ => path.to_owned(),
    }
}

fn find_parent_path(workspace: Workspace, path: &str) -> Option<String> {
    workspace.with_untracked(|session| {
        let tree = session.analysis().tree();
        let id = tree.find_queue_by_path(path)?;
        let parent = tree[id].parent?;
        Some(tree[parent].path.to_string())
    })
}

fn has_children(workspace: Workspace, path: &str) -> bool {
    workspace.with_untracked(|session| {
        let tree = session.analysis().tree();
        tree.find_queue_by_path(path)
            .is_some_and(|id| tree.has_children(id))
    })
}
