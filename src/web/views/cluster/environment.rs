//! The fields for what the files do not say about the ResourceManager's process: its environment
//! variables, system properties, classes and files.

use headroom_core::config::configuration::{ProcessEnvironment, UnknownInput, UnknownInputKind};
use headroom_core::edit::Command;
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{TextField, ToggleSwitch};
use crate::state::{EditorTab, Workspace};
use crate::views::fields::{create_edit_handler, create_focus_ref};
use crate::views::shell::open_file_picker;

const COMPLETE_LABEL: &str = "No other variable, system property, class or file exists";

#[component]
pub fn EnvironmentSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let rows = workspace.derive_memo(query::list_environment_rows);
    let is_complete =
        workspace.derive_memo(|session| session.configuration().environment().is_complete);
    let on_toggle = Callback::new(move |is_on| {
        let command =
            build_environment_command(workspace, |environment| environment.is_complete = is_on);
        workspace.apply_command(&command);
    });
    view! {
        <section class="environment" hidden=move || rows.read().is_empty() && !is_complete.get()>
            <header>
                <h2>"ResourceManager environment"</h2>
            </header>
            <For
                each=move || rows.get()
                key=UnknownInput::clone
                children=move |unknown| render_environment_row(workspace, unknown)
            />
            <label class="inline">
                <ToggleSwitch label=COMPLETE_LABEL is_on=is_complete on_toggle />
                {COMPLETE_LABEL}
            </label>
        </section>
    }
}

/// The button that supplies `unknown`, or that moves the focus to its field.
pub fn render_resolve_button(workspace: Workspace, unknown: UnknownInput) -> AnyView {
    let title = match unknown.kind {
        UnknownInputKind::File => "Open the file",
        UnknownInputKind::Class => "It is installed",
        UnknownInputKind::EnvironmentVariable | UnknownInputKind::SystemProperty => {
            "Enter the value"
        }
    };
    let resolve_unknown = move |_| match unknown.kind {
        UnknownInputKind::File => open_file_picker(),
        UnknownInputKind::Class => {
            let command = build_environment_command(workspace, |environment| {
                environment.set_value(&unknown, Some(""));
            });
            workspace.apply_command(&command);
        }
        UnknownInputKind::EnvironmentVariable | UnknownInputKind::SystemProperty => {
            workspace.view.tab.set(EditorTab::Cluster);
            workspace.view.request_focus(unknown.format_description());
        }
    };
    view! {
        <button class="button" on:click=resolve_unknown>
            {title}
        </button>
    }
    .into_any()
}

fn render_environment_row(workspace: Workspace, unknown: UnknownInput) -> AnyView {
    let name = unknown.name.clone();
    let kind = unknown.kind;
    let node_ref = create_focus_ref(unknown.format_description());
    let unknown = StoredValue::new(unknown);
    let value = workspace.derive_memo(move |session| {
        let environment = session.configuration().environment();
        environment
            .get_value(&unknown.read_value())
            .map(str::to_owned)
    });
    let build_update_command = move |text: Option<&str>| {
        build_environment_command(workspace, |environment| {
            environment.set_value(&unknown.read_value(), text);
        })
    };
    let get_placeholder = move || {
        if value.read().is_some() {
            "empty"
        } else {
            "unknown"
        }
    };
    let render_control = move || {
        if matches!(kind, UnknownInputKind::File | UnknownInputKind::Class) {
            if value.read().is_some() {
                return ().into_any();
            }
            return render_resolve_button(workspace, unknown.get_value());
        }
        view! {
            <TextField
                label=unknown.read_value().name.clone()
                value=Signal::derive(move || value.get().unwrap_or_default())
                on_edit=create_edit_handler(move |text| Ok(build_update_command(Some(text))))
                placeholder=Signal::derive(move || get_placeholder().to_owned())
                is_deferred=true
                node_ref
            />
        }
        .into_any()
    };
    let is_installed = move || kind == UnknownInputKind::Class && value.read().is_some();
    let clear_value = move |_| {
        workspace.apply_command(&build_update_command(None));
    };
    view! {
        <div class="inline">
            <code>{name}</code>
            <span class="note">
                {kind.name()} {move || is_installed().then_some(", installed")}
            </span>
            {render_control}
            <button
                class="button quiet"
                disabled=move || value.read().is_none()
                on:click=clear_value
            >
                "Clear"
            </button>
        </div>
    }
    .into_any()
}

fn build_environment_command(
    workspace: Workspace,
    edit: impl FnOnce(&mut ProcessEnvironment),
) -> Command {
    let mut environment =
        workspace.with_untracked(|session| session.configuration().environment().clone());
    edit(&mut environment);
    Command::SetEnvironment(environment)
}
