//! The Add, Clone and Remove dialogs, and the selection of the siblings that give or take capacity.
//!
//! The core redistributes the capacity.

use headroom_core::QueuePath;
use headroom_core::edit::{Command, RedistributionMode};
use leptos::prelude::*;

use super::new_queue::{NewQueueFields, NewQueueForm};
use super::{find_nearest_parent_path, find_parent_path};
use crate::components::{SegmentedControl, SelectInput};
use crate::state::Workspace;
use crate::views::change_dialog::ChangeDialog;

/// By default, the new queue is a sibling of a selected leaf or a child of a selected parent.
#[component]
pub fn AddQueueDialog(selected_path: QueuePath, on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let selected_parent = find_parent_path(workspace, &selected_path);
    let parent = RwSignal::new(find_nearest_parent_path(workspace, &selected_path));
    let mut options: Vec<_> = ["root".into()]
        .into_iter()
        .chain(selected_parent)
        .chain([selected_path.to_string()])
        .map(|path| (path.clone(), path))
        .collect();
    options.dedup();
    let form = NewQueueForm::new(workspace, parent);
    let command = Signal::derive(move || {
        Some(Command::AddQueue {
            request: form.to_request()?,
            parent: parent.get(),
        })
    });
    view! {
        <ChangeDialog
            title="Add a queue"
            action="Add"
            command
            on_close
            on_done=move || form.select_new_queue()
        >
            <NewQueueFields form>
                <div class="stacked">
                    "Parent"
                    <SegmentedControl
                        label="Parent"
                        options
                        value=parent
                        on_select=Callback::new(move |path| parent.set(path))
                    />
                </div>
            </NewQueueFields>
        </ChangeDialog>
    }
}

#[component]
pub fn CloneQueueDialog(path: QueuePath, on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let parent = find_parent_path(workspace, &path).unwrap_or_default();
    let form = NewQueueForm::new(workspace, RwSignal::new(parent));
    let title = format!("Clone {path}");
    let command = Signal::derive(move || {
        Some(Command::CloneQueue {
            request: form.to_request()?,
            queue: path.to_string(),
        })
    });
    view! {
        <ChangeDialog title action="Clone" command on_close on_done=move || form.select_new_queue()>
            <NewQueueFields form />
        </ChangeDialog>
    }
}

#[component]
pub fn RemoveQueueDialog(path: QueuePath, on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let parent = find_parent_path(workspace, &path).unwrap_or_default();
    let redistribution = RwSignal::new(RedistributionMode::Proportional);
    let title = format!("Remove {path}");
    let queue = path.to_string();
    let locked = workspace.view.locked_queues;
    let command = Signal::derive(move || {
        Some(Command::RemoveQueue {
            queue: queue.clone(),
            redistribution: redistribution.get(),
            locked: locked.get(),
        })
    });
    view! {
        <ChangeDialog title action="Remove" command on_close>
            <div class="controls">
                <RedistributionModeSelect
                    title="Give its capacity to"
                    parent
                    excluded_path=path
                    redistribution
                />
            </div>
        </ChangeDialog>
    }
}

#[component]
pub fn RedistributionModeSelect(
    title: &'static str,
    parent: String,
    excluded_path: QueuePath,
    redistribution: RwSignal<RedistributionMode>,
) -> impl IntoView {
    let mut modes = vec![RedistributionMode::Proportional, RedistributionMode::Equal];
    let mut titles = vec![
        "Its siblings, in proportion".to_owned(),
        "Its siblings, equally".to_owned(),
    ];
    Workspace::from_context().with_untracked(|session| {
        let tree = session.analysis().tree();
        let Some(parent_id) = tree.find_queue_by_path(&parent) else {
            return;
        };
        for id in tree.iter_children(parent_id) {
            let sibling = &tree[id];
            if sibling.path != excluded_path {
                modes.push(RedistributionMode::SingleSibling(sibling.path.to_string()));
                titles.push(sibling.name().to_owned());
            }
        }
    });
    modes.push(RedistributionMode::Disabled);
    titles.push("No queue: leave the siblings unchanged".into());
    // The value of an option is its index in `modes`.
    let options: Vec<_> = titles
        .into_iter()
        .enumerate()
        .map(|(index, title)| (index.to_string(), title))
        .collect();
    let selected = RwSignal::new("0".to_owned());
    let on_select = Callback::new(move |value: String| {
        if let Ok(index) = value.parse::<usize>() {
            redistribution.set(modes[index].clone());
            selected.set(value);
        }
    });
    view! {
        <div class="stacked">
            {title} <SelectInput label=title options value=selected on_select />
        </div>
    }
}
