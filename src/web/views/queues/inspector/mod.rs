//! The inspector: the details of the selected queue, or the common settings of several queues.
//!
//! Each section derives its own data from the queue path.

mod auto_creation;
mod calculation;
mod capacity;
mod labels;
mod limits;
mod other_keys;
mod setting;
mod settings;
mod siblings;

pub use auto_creation::PREVIEW_FIELD_ID;

use headroom_core::QueuePath;
use headroom_core::base::display::pluralize;
use headroom_core::config::keys::Key;
use headroom_core::model::settings::QueueState;
use leptos::prelude::*;

use super::keyboard::focus_tree;
use super::{QueueAction, QueueActionDispatcher};
use crate::components::{DropdownMenu, Icon, IconButton, MenuItem, render_breakable_text};
use crate::platform::dom;
use crate::state::Workspace;
use crate::views::amounts::get_color_class;
use auto_creation::AutoCreationSection;
use calculation::CalculationSection;
use capacity::CapacitySection;
use labels::LabelsSection;
use limits::LimitsSection;
use settings::SettingsSection;
use siblings::SiblingsSection;

#[component]
pub fn QueueInspector() -> impl IntoView {
    let workspace = Workspace::from_context();
    let selection = Memo::new(move |_| workspace.list_selected_queues());
    let render_content = move || match selection.get().as_slice() {
        [path] => {
            view! { <QueueDetails path=path.clone() label=workspace.label.get() /> }.into_any()
        }
        paths => view! {
            <header>
                <h2>{pluralize(paths.len(), "queue")}</h2>
                <CloseButton />
            </header>
            <SettingsSection
                title="Common settings"
                paths=paths.to_vec()
                label=workspace.label.get()
            />
        }
        .into_any(),
    };
    let handle_keydown = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape"
            && !event.default_prevented()
            && !dom::is_event_within(&event, "dialog")
        {
            close_inspector(workspace);
        }
    };
    view! {
        <aside
            class="inspector"
            class:is-visible=workspace.view.shows_inspector
            aria-label="Inspector"
            on:keydown=handle_keydown
        >
            {render_content}
        </aside>
    }
}

#[component]
fn QueueDetails(path: QueuePath, label: String) -> impl IntoView {
    let is_root = path == "root";
    let render_parent_share = || {
        view! {
            <SiblingsSection path=path.clone() />
            <CalculationSection path=path.clone() />
        }
    };
    let render_global_settings = || {
        view! { <SettingsSection title="Global settings" paths=Vec::new() label=String::new() /> }
    };
    view! {
        <InspectorHeader path=path.clone() />
        <CapacitySection path=path.clone() label=label.clone() />
        {(!is_root).then(render_parent_share)}
        <LimitsSection path=path.clone() />
        {(!is_root).then(|| view! { <LabelsSection path=path.clone() /> })}
        <AutoCreationSection path=path.clone() />
        <SettingsSection title="Other settings" paths=vec![path.clone()] label />
        {is_root.then(render_global_settings)}
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct InspectorHeaderState {
    color_class: &'static str,
    is_stopped: bool,
}

#[component]
fn InspectorHeader(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let actions = QueueActionDispatcher::from_context();
    let header_state = workspace.derive_queue_memo(path.clone(), |queue| InspectorHeaderState {
        color_class: get_color_class(queue.analysis.tree(), queue.id),
        is_stopped: queue.analysis.settings.resolve_state(queue.id) == QueueState::Stopped,
    });
    let name_start = path.rfind('.').map_or(0, |index| index + 1);
    let (parent_prefix, name) = path.split_at(name_start);
    let is_root = parent_prefix.is_empty();
    let render_item =
        move |(title, shortcut, action): (&'static str, &'static str, QueueAction)| {
            let on_select = move || actions.start_action(action.clone());
            view! { <MenuItem title shortcut on_select /> }
        };
    let render_items = move || {
        let menu_entries = [
            ("Add a queue…", "A", QueueAction::Add),
            ("Convert…", "C", QueueAction::Convert),
            ("Rename…", "F2", QueueAction::Rename),
            ("Move…", "M", QueueAction::Move(None)),
            ("Clone…", "D", QueueAction::Clone),
            ("Split…", "S", QueueAction::Split),
            ("Remove…", "Delete", QueueAction::Remove),
        ];
        menu_entries
            .into_iter()
            .filter(|(_, _, action)| !is_root || action.is_allowed_on_root())
            .map(render_item)
            .collect_view()
    };
    view! {
        <header class=move || header_state.get().color_class>
            <span class="swatch" />
            <h2>
                <span class="muted">{render_breakable_text(parent_prefix)}</span>
                {render_breakable_text(name)}
            </h2>
            <span class="tag" title=Key::State.name()>
                {move || if header_state.get().is_stopped { "Stopped" } else { "Running" }}
            </span>
            <DropdownMenu label="Queue actions">{render_items()}</DropdownMenu>
            <CloseButton />
        </header>
    }
}

#[component]
fn CloseButton() -> impl IntoView {
    let workspace = Workspace::from_context();
    view! {
        <span class="narrow-only">
            <IconButton
                icon=Icon::Close
                label="Close the inspector"
                on_click=move || close_inspector(workspace)
            />
        </span>
    }
}

fn close_inspector(workspace: Workspace) {
    workspace.view.shows_inspector.set(false);
    focus_tree();
}
