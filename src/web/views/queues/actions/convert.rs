//! The dialog that converts a subtree to another capacity mode.
//!
//! The core computes the new values.

use headroom_core::QueuePath;
use headroom_core::edit::Command;
use headroom_core::model::settings::CapacityValue;
use headroom_core::resource::MEMORY;
use leptos::prelude::*;

use super::find_nearest_parent_path;
use crate::components::SegmentedControl;
use crate::state::Workspace;
use crate::views::change_dialog::ChangeDialog;

const PERCENTAGES_TITLE: &str = "Percentages";
const WEIGHTS_TITLE: &str = "Weights";

/// Maps the title of each option to its capacity mode.
const CAPACITY_MODES: [(&str, CapacityValue); 3] = [
    (PERCENTAGES_TITLE, CapacityValue::PERCENT),
    (WEIGHTS_TITLE, CapacityValue::WEIGHT),
    ("Absolute resources", CapacityValue::ABSOLUTE),
];

/// Converts the descendants of a selected parent, or a selected leaf together with its siblings.
#[component]
pub fn ConvertCapacityDialog(selected_path: QueuePath, on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let parent_path = find_nearest_parent_path(workspace, &selected_path);
    let has_percentages = workspace.with_untracked(|session| {
        let settings = &session.analysis().settings;
        let parent = settings.tree.find_queue_by_path(&parent_path);
        let first_child = parent.and_then(|id| settings.tree.iter_children(id).next());
        first_child.is_some_and(|id| {
            let capacity = settings.get_capacity_value(id, "", MEMORY);
            capacity.has_same_mode(CapacityValue::PERCENT)
        })
    });
    let mut root_options = vec![
        (parent_path.clone(), parent_path.clone()),
        ("root".into(), "root".into()),
    ];
    root_options.dedup();
    let subtree_root = RwSignal::new(parent_path);
    let initial_title = if has_percentages {
        WEIGHTS_TITLE
    } else {
        PERCENTAGES_TITLE
    };
    let selected_title = RwSignal::new(initial_title.to_owned());
    let command = Signal::derive(move || {
        let &(_, capacity_mode) = CAPACITY_MODES
            .iter()
            .find(|(title, _)| *title == *selected_title.read())?;
        Some(Command::ConvertInexactly {
            queue: subtree_root.get(),
            capacity_mode,
        })
    });
    let mode_options = CAPACITY_MODES
        .map(|(title, _)| (title.to_owned(), title.to_owned()))
        .to_vec();
    view! {
        <ChangeDialog title="Convert capacities" action="Convert" command on_close>
            <div class="controls">
                <div class="stacked">
                    "All queues below"
                    <SegmentedControl
                        label="All queues below"
                        options=root_options
                        value=subtree_root
                        on_select=Callback::new(move |path| subtree_root.set(path))
                    />
                </div>
                <div class="stacked">
                    "To"
                    <SegmentedControl
                        label="Convert to"
                        options=mode_options
                        value=selected_title
                        on_select=Callback::new(move |title| selected_title.set(title))
                    />
                </div>
            </div>
        </ChangeDialog>
    }
}
