//! The list of jobs in submission order, and the controls that add a job.

use headroom_core::base::display::format_integer;
use headroom_core::scheduler::admission::Submission;
use headroom_core::scheduler::client::Framework;
use headroom_core::scheduler::workload::Job;
use headroom_core::session::{Session, query};
use leptos::prelude::*;

use super::paste::CommandLineDialog;
use super::{SelectedJob, classify_outcome};
use crate::components::{DropdownMenu, MenuItem, SortableList};
use crate::state::{EditorTab, SimulationRunner, Workspace};
use crate::views::status::{SidebarEntry, Status};

const EMPTY_MESSAGE: &str = "There are no jobs yet. Add one to see whether it runs, how many \
                             containers it gets and which setting limits it.";

#[component]
pub fn JobList(selected: SelectedJob, count: Memo<usize>) -> impl IntoView {
    let SelectedJob {
        workspace, runner, ..
    } = selected;
    let is_pasting = RwSignal::new(false);
    let render_item = move |index: usize| {
        let entry = workspace.derive_memo(move |session| build_job_entry(session, runner, index));
        view! {
            <button
                class="entry"
                aria-current=move || (selected.index.get() == index).then_some("true")
                on:click=move |_| workspace.view.selected_job.set(index)
            >
                {move || entry.get().map(SidebarEntry::render_content)}
            </button>
        }
        .into_any()
    };
    let on_move = move |from: usize, to: usize| {
        workspace.view.selected_job.set(to);
        runner.move_job(workspace, from, to)
    };
    let allocated_count = Memo::new(move |_| {
        let outcomes = runner.outcomes.read();
        outcomes
            .iter()
            .map(|outcome| outcome.allocated_count as i64)
            .sum::<i64>()
    });
    let get_simulated_count = move || {
        if runner.outcomes.read().is_empty() {
            return None;
        }
        Some(allocated_count.get())
    };
    let render_menu_item = move |framework: Framework| {
        let on_select = move || add_default_job(workspace, framework);
        view! { <MenuItem title=framework.title() on_select /> }
    };
    view! {
        <aside class="sidebar" aria-label="Jobs">
            <header>
                <h2>"Jobs"</h2>
                <span class="note">"in submission order"</span>
                <DropdownMenu label="Add job" shows_label=true>
                    {Framework::ALL.map(render_menu_item)}
                    <MenuItem
                        title="From a command line…"
                        on_select=move || is_pasting.set(true)
                    />
                </DropdownMenu>
            </header>
            <SortableList label="Jobs in order" count render_item on_move />
            <p class="note">
                "Together they get " <data class="allocated-count" value=get_simulated_count>
                    {move || format_integer(allocated_count.get())}
                </data> " containers. Drag to change the order. Paste a "
                <code>"spark-submit"</code> " or other command line anywhere to add a job."
            </p>
            <Show when=move || is_pasting.get()>
                <CommandLineDialog on_close=move || is_pasting.set(false) />
            </Show>
        </aside>
    }
}

#[component]
pub fn JobsEmptyState() -> impl IntoView {
    let workspace = Workspace::from_context();
    let render_preset_button = move |framework: Framework| {
        let name = match framework {
            Framework::Generic => "generic",
            _ => framework.title(),
        };
        view! {
            <button class="button" on:click=move |_| add_default_job(workspace, framework)>
                {format!("Add a {name} job")}
            </button>
        }
    };
    view! {
        <div class="empty">
            <p>{EMPTY_MESSAGE}</p>
            <p class="inline">{Framework::ALL.map(render_preset_button)}</p>
        </div>
    }
}

/// Takes the user and the groups from the last job or, if there is none, from the Access tab.
pub(super) fn build_default_submission(workspace: Workspace) -> Submission {
    let last_submission = workspace.with_untracked(|session| {
        let last_job = session.workload().jobs.last()?;
        Some(last_job.submission.clone())
    });
    let Submission { user, groups, .. } =
        last_submission.unwrap_or_else(|| workspace.view.submission.get_untracked());
    Submission {
        user: if user.is_empty() { "user".into() } else { user },
        groups,
        ..Submission::default()
    }
}

fn build_job_entry(
    session: &Session,
    runner: SimulationRunner,
    index: usize,
) -> Option<SidebarEntry> {
    let job = session.workload().jobs.get(index)?;
    let outcomes = runner.outcomes.read();
    let baseline_rank = runner.baseline_ranks.read().get(index).copied();
    let mut entry = SidebarEntry {
        title: job.format_title(index),
        subtitle: job.sizing.framework().title().into(),
        status: Status::Neutral,
        result: String::new(),
        queue: None,
        note: String::new(),
        previous_result: None,
    };
    let Some(outcome) = outcomes.get(index) else {
        return Some(entry);
    };
    entry.status = classify_outcome(outcome);
    entry.result = query::format_job_status(outcome.compute_rank(), outcome.requested_count);
    entry.queue = outcome.queue.clone();
    if let Some(cause) = &outcome.cause {
        entry.note = cause.limit.title().into();
    }
    if let Some(rank) = baseline_rank
        && rank != outcome.compute_rank()
    {
        entry.previous_result = Some(query::format_job_status(rank, outcome.requested_count));
    }
    Some(entry)
}

/// Appends and selects a job that is submitted to the selected queue, or to its first leaf.
fn add_default_job(workspace: Workspace, framework: Framework) {
    let mut submission = build_default_submission(workspace);
    submission.queue = workspace.with_untracked(|session| {
        query::find_first_leaf_path(session, &workspace.selected_queue.get_untracked())
    });
    let Some(job) = workspace.app.report_error(Job::new(framework, submission)) else {
        return;
    };
    let job_index = workspace.with_untracked(|session| session.workload().jobs.len());
    let command = workspace.build_workload_command(|workload| workload.jobs.push(job));
    if workspace.apply_command(&command) {
        workspace.view.selected_job.set(job_index);
        workspace.view.tab.set(EditorTab::Jobs);
    }
}
