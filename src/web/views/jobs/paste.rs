//! Jobs from a pasted command line, and the list of its unused tokens.

use headroom_core::Result;
use headroom_core::edit::Command;
use headroom_core::scheduler::command_line::{ParsedCommands, SUPPORTED_PROGRAMS, UnusedTokens};
use leptos::ev;
use leptos::prelude::*;

use super::list::build_default_submission;
use crate::components::FormDialog;
use crate::platform::dom;
use crate::state::{EditorTab, PastedJobs, SimulationRunner, Workspace};

const PARSER_NOTE: &str = ". It uses only the queue, the name, the container sizes and the files. \
                           Add any setting from spark-defaults.conf, config.yaml or a site file \
                           that affects them.";

/// Adds the jobs of a command line that is pasted on any tab, outside an input field.
pub fn listen_for_command_lines(workspace: Workspace) {
    dom::add_window_listener(ev::paste, move |event| {
        let text = event
            .clipboard_data()
            .and_then(|data| data.get_data("text").ok())
            .unwrap_or_default();
        if !dom::is_field_event(&event) && ParsedCommands::is_command_line(&text) {
            let result = add_jobs_from_command_line(workspace, &text);
            workspace.app.report_error(result);
        }
    });
}

/// Scrolls to the limit breakdown once the jobs of a paste are simulated, because the form can push
/// it out of view.
pub(super) fn scroll_to_pasted_result(workspace: Workspace, runner: SimulationRunner) {
    let pasted_job_index = Memo::new(move |_| {
        let job_index = workspace.view.last_paste.read().as_ref()?.job_indexes.start;
        (job_index < runner.outcomes.read().len()).then_some(job_index)
    });
    Effect::new(move |scrolled_index: Option<Option<usize>>| {
        let job_index = pasted_job_index.get();
        let scrolled_index = scrolled_index.flatten();
        if job_index != scrolled_index
            && job_index == Some(workspace.view.selected_job.get_untracked())
        {
            request_animation_frame(|| {
                if let Some(breakdown) = dom::find_element(".limit-breakdown") {
                    breakdown.scroll_into_view_with_bool(false);
                }
            });
        }
        job_index.or(scrolled_index)
    });
}

#[component]
pub fn CommandLineDialog(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let command_line = RwSignal::new(String::new());
    let on_submit = move || {
        add_jobs_from_command_line(workspace, &command_line.get_untracked())
            .map_err(|error| error.to_sentence())
    };
    view! {
        <FormDialog title="Add a job from a command line" submit_label="Add" on_submit on_close>
            <label class="stacked">
                "Command line"
                <textarea
                    class="input"
                    rows="7"
                    autofocus
                    spellcheck="false"
                    bind:value=command_line
                />
            </label>
            <p class="note">"Headroom reads " {SUPPORTED_PROGRAMS} {PARSER_NOTE}</p>
            <p class="note">
                "If the command names no user, the job gets the user of the last job in the list."
            </p>
        </FormDialog>
    }
}

#[component]
pub fn UnusedTokenList() -> impl IntoView {
    let view_state = Workspace::from_context().view;
    move || {
        let PastedJobs {
            job_indexes,
            unused_tokens: UnusedTokens(tokens),
        } = view_state.last_paste.get()?;
        if tokens.is_empty() || !job_indexes.contains(&view_state.selected_job.get()) {
            return None;
        }
        let rows = tokens.into_iter().map(|token| {
            view! {
                <li>
                    <code>{token.text}</code>
                    " "
                    {token.reason}
                </li>
            }
        });
        Some(view! {
            <section class="unused-tokens" aria-label="Unused command-line arguments">
                <header>
                    <h3>"Unused command-line arguments"</h3>
                    <button class="button quiet" on:click=move |_| view_state.last_paste.set(None)>
                        "Dismiss"
                    </button>
                </header>
                <ul>{rows.collect_view()}</ul>
            </section>
        })
    }
}

fn add_jobs_from_command_line(workspace: Workspace, command_line: &str) -> Result<()> {
    let mut workload = workspace.with_untracked(|session| session.workload().clone());
    let first_index = workload.jobs.len();
    let unused_tokens =
        workload.add_jobs_from_commands(command_line, &build_default_submission(workspace))?;
    let job_indexes = first_index..workload.jobs.len();
    workspace.app.notification.set(None);
    if workspace.apply_command(&Command::SetWorkload(workload)) {
        let view_state = workspace.view;
        view_state.last_paste.set(Some(PastedJobs {
            job_indexes,
            unused_tokens,
        }));
        view_state.selected_job.set(first_index);
        view_state.tab.set(EditorTab::Jobs);
    }
    Ok(())
}
