//! The Save button, which downloads at once unless the user has to select or confirm first.
//!
//! The core lists and serializes the files.

use headroom_core::base::display::pluralize;
use headroom_core::edit::Command;
use headroom_core::model::diagnostic::Severity;
use headroom_core::scheduler::workload::JOBS_FILE;
use headroom_core::session::query;
use headroom_core::session::query::ExportableFile;
use leptos::ev;
use leptos::prelude::*;

use crate::components::{Icon, ModalDialog};
use crate::platform::dom;
use crate::state::{Notification, Workspace};

const MAX_COMPARED_ERRORS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum SavePrompt {
    SelectNodes,
    ConfirmErrors,
    SelectFiles,
}

#[component]
pub fn SaveButton() -> impl IntoView {
    let workspace = Workspace::from_context();
    let prompt = RwSignal::new(None);
    // The user confirms the same list of errors only once.
    let acknowledged_errors = StoredValue::new(Vec::new());
    let list_errors = move || {
        workspace.with_untracked(|session| {
            let errors = session.analysis().iter_errors();
            errors
                .take(MAX_COMPARED_ERRORS)
                .map(|diagnostic| (diagnostic.code, diagnostic.key.clone()))
                .collect::<Vec<_>>()
        })
    };
    let save_files = move || {
        if !dom::commit_focused_field() {
            report_invalid_field(workspace);
            return;
        }
        let can_start = workspace.with_untracked(|session| session.analysis().can_start());
        let files = workspace.with_untracked(query::list_files_to_save);
        let is_what_if = workspace.with_untracked(|session| session.clusters().is_what_if());
        let next_prompt = if is_what_if {
            Some(SavePrompt::SelectNodes)
        } else if !can_start && acknowledged_errors.get_value() != list_errors() {
            Some(SavePrompt::ConfirmErrors)
        } else if let [file] = files.as_slice() {
            workspace.save_file(file);
            None
        } else {
            Some(SavePrompt::SelectFiles)
        };
        prompt.set(next_prompt);
    };
    dom::add_window_listener(ev::keydown, move |event| {
        if (event.ctrl_key() || event.meta_key()) && event.key() == "s" {
            event.prevent_default();
            save_files();
        }
    });
    let on_close = Callback::new(move |()| prompt.set(None));
    let on_accept = Callback::new(move |()| {
        acknowledged_errors.set_value(list_errors());
        save_files();
    });
    let on_end_what_if = Callback::new(move |command| {
        if workspace.apply_command(&command) {
            save_files();
        }
    });
    let render_prompt = move |prompt| match prompt {
        SavePrompt::SelectNodes => view! { <SaveNodesDialog on_end_what_if on_close /> }.into_any(),
        SavePrompt::ConfirmErrors => {
            view! { <SaveWithErrorsDialog on_accept on_close /> }.into_any()
        }
        SavePrompt::SelectFiles => view! { <SaveFilesDialog on_close /> }.into_any(),
    };
    view! {
        <button class="button primary" on:click=move |_| save_files()>
            "Save"
        </button>
        {move || prompt.get().map(render_prompt)}
    }
}

/// Names the field with rejected text, if it cannot take the focus.
fn report_invalid_field(workspace: Workspace) {
    if let Some(label) = dom::find_unreachable_invalid_field() {
        let text = format!("Nothing was saved. Correct the field “{label}” first.");
        workspace.app.notification.set(Some(Notification {
            text,
            is_error: true,
        }));
    }
}

#[component]
fn SaveNodesDialog(on_end_what_if: Callback<Command>, on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let committed_nodes = workspace.with_untracked(|session| {
        let analysis = session.analyze_saved_cluster().ok()?;
        Some(query::describe_nodes(&analysis))
    });
    let what_if_nodes =
        workspace.with_untracked(|session| query::describe_nodes(session.analysis()));
    view! {
        <ModalDialog title="Which nodes do you want to save?" on_close>
            <ul class="bullet-list">
                <li>"Before the what-if: " {committed_nodes}</li>
                <li>"In the what-if: " {what_if_nodes}</li>
            </ul>
            <p class="muted">"Either choice ends the what-if, and Undo restores it."</p>
            <div class="actions">
                <button class="button" on:click=move |_| on_end_what_if.run(Command::CommitCluster)>
                    "Keep the what-if and save"
                </button>
                <button
                    class="button primary"
                    autofocus
                    on:click=move |_| on_end_what_if.run(Command::ResetCluster)
                >
                    "Reset and save"
                </button>
            </div>
        </ModalDialog>
    }
}

#[component]
fn SaveWithErrorsDialog(on_accept: Callback<()>, on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let version = workspace.with_untracked(|session| session.version());
    let title = format!("The ResourceManager would not start on Hadoop {version}");
    let error_count = workspace.with_untracked(|session| {
        session
            .get_or_build_lint_report()
            .count_problems_by_severity(Severity::Error)
    });
    let first_message = workspace
        .with_untracked(|session| query::list_problems(session, 1))
        .pop()
        .map(|problem| problem.message);
    let show_problems = move |_| {
        workspace.view.shows_problems.set(true);
        on_close.run(());
    };
    view! {
        <ModalDialog title on_close>
            <p>{first_message}</p>
            <div class="actions">
                <button class="button" on:click=show_problems>
                    {format!("Show {}", pluralize(error_count, "error"))}
                </button>
                <button class="button primary" on:click=move |_| on_accept.run(())>
                    "Save anyway"
                </button>
            </div>
        </ModalDialog>
    }
}

#[component]
fn SaveFilesDialog(on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let render_file = move |file: ExportableFile| {
        let is_saved = RwSignal::new(false);
        let note = describe_exportable_file(&file);
        let name = file.select_download_name().to_owned();
        let label = format!("Download {name}");
        let handle_download = move |_| {
            workspace.save_file(&file);
            is_saved.set(true);
        };
        view! {
            <li>
                <div>
                    <b>{name}</b>
                    <p class="note">{note}</p>
                </div>
                <button class="button" aria-label=label on:click=handle_download>
                    {move || is_saved.get().then(|| Icon::Check.render_svg())}
                    "Download"
                </button>
            </li>
        }
    };
    let files = workspace.with_untracked(query::list_files_to_save);
    view! {
        <ModalDialog title="Save the changed files" on_close>
            <ul class="item-list">{files.into_iter().map(render_file).collect_view()}</ul>
        </ModalDialog>
    }
}

fn describe_exportable_file(file: &ExportableFile) -> &'static str {
    match file.file {
        None if file.name == JOBS_FILE => {
            "Your jobs and placement tests, to open in Headroom again. Hadoop does not read it."
        }
        None => "Your nodes and node labels, to open in Headroom again. Hadoop does not read it.",
        Some(_) if file.is_scheduler() && file.is_new => {
            "Generated from the file that you opened, which is not modified."
        }
        Some(_) if file.is_new => {
            "Contains only the properties set here. Merge it into the cluster's file, if any."
        }
        Some(_) if file.is_changed => "Changed only where you edited.",
        Some(_) => "Not changed.",
    }
}
