//! The Jobs tab: the jobs in submission order, and the selected job's allocation and limits.
//!
//! Only displays the results of `SimulationRunner`.

mod contention;
mod files;
mod form;
mod limit_breakdown;
mod list;
mod other_settings;
mod packing;
mod paste;

use headroom_core::edit::Command;
use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::explain::JobOutcome;
use headroom_core::scheduler::workload::Job;
use headroom_core::session::query;
use headroom_core::session::query::JobStatus;
use leptos::prelude::*;
pub use paste::listen_for_command_lines;

use super::cluster::AddNodesForm;
use super::status::{Status, StatusSummary, render_warnings};
use crate::state::{SimulationProgress, SimulationRunner, Workspace};
use crate::views::queue_names::QueueNameDatalist;

const MODEL_NOTE: &str = "The simulation omits time, data locality and job completion. Jobs are \
                          submitted in list order, each requests all its containers at once, and \
                          no container is preempted.";

#[derive(Clone, Copy)]
struct SelectedJob {
    workspace: Workspace,
    runner: SimulationRunner,
    index: Memo<usize>,
    job: Memo<Option<Job>>,
}

impl SelectedJob {
    /// Derives a value from the last finished simulation. `None` if the job is not part of it.
    fn derive_simulation_memo<T: PartialEq + Send + Sync + 'static>(
        self,
        read: fn(&Simulation, usize) -> T,
    ) -> Memo<Option<T>> {
        Memo::new(move |_| {
            let simulation = self.runner.simulation.read();
            let simulation = simulation.as_ref()?;
            let index = self.index.get();
            (index < simulation.jobs().len()).then(|| read(simulation, index))
        })
    }

    /// The command that replaces the job with a copy that `edit` has modified.
    fn build_update_command(
        self,
        edit: impl FnOnce(&mut Job) -> Result<(), String>,
    ) -> Result<Command, String> {
        let mut job = self.job.get_untracked().ok_or_else(String::new)?;
        edit(&mut job)?;
        let index = self.index.get_untracked();
        Ok(self
            .workspace
            .build_workload_command(|workload| workload.jobs[index] = job))
    }

    fn apply_edit(self, edit: impl FnOnce(&mut Job) -> Result<(), String>) {
        if let Ok(command) = self.build_update_command(edit) {
            self.workspace.apply_command(&command);
        }
    }
}

#[component]
pub fn JobsTab() -> impl IntoView {
    let workspace = Workspace::from_context();
    let runner = SimulationRunner::from_context();
    let job_count = workspace.derive_memo(|session| session.workload().jobs.len());
    let requested_index = workspace.view.selected_job;
    let index = Memo::new(move |_| requested_index.get().min(job_count.get().saturating_sub(1)));
    // Stores the clamped index, and notifies subscribers only if it differs.
    Effect::new(move || {
        let index = index.get();
        requested_index.maybe_update(|requested| std::mem::replace(requested, index) != index);
    });
    let job =
        workspace.derive_memo(move |session| session.workload().jobs.get(index.get()).cloned());
    let selected = SelectedJob {
        workspace,
        runner,
        index,
        job,
    };
    let has_no_nodes = workspace.derive_memo(|session| session.analysis().totals.node_count == 0);
    let notes = workspace.derive_memo(query::list_simulation_notes);
    let summary = Memo::new(move |_| {
        summarize_job(
            &runner.progress.read(),
            runner.outcomes.read().get(index.get()),
        )
    });
    let is_running =
        Memo::new(move |_| matches!(*runner.progress.read(), SimulationProgress::Running { .. }));
    let get_progress_fraction = move || match *runner.progress.read() {
        SimulationProgress::Running {
            submitted_count,
            job_count,
        } if job_count > 0 => submitted_count as f64 / job_count as f64,
        _ => 0.0,
    };
    paste::scroll_to_pasted_result(workspace, runner);
    view! {
        <list::JobList selected count=job_count />
        <div class="pane jobs" tabindex="-1" aria-busy=move || is_running.get().to_string()>
            <Show when={move || job_count.get() > 0} fallback=list::JobsEmptyState>
                <form::JobForm selected />
                <paste::UnusedTokenList />
                <progress aria-label="Simulation" value=get_progress_fraction />
                <Show when=move || has_no_nodes.get()>
                    <AddNodesForm label=workspace.label />
                </Show>
                <div class="status-banner" role="status" tabindex="-1">
                    {move || summary.get().render_banner()}
                </div>
                {move || render_warnings(notes.get())}
                <limit_breakdown::LimitBreakdown selected />
                <contention::AllocatedResourcesSection selected />
                <packing::BinPackingSection selected />
                <files::LocalResourcesSection selected />
                <p class="note">{MODEL_NOTE}</p>
            </Show>
        </div>
        <QueueNameDatalist />
    }
}

fn summarize_job(progress: &SimulationProgress, outcome: Option<&JobOutcome>) -> StatusSummary {
    if let SimulationProgress::Unavailable(cause) = progress {
        let headline = "Simulation unavailable.";
        return StatusSummary::new(Status::Neutral, headline.into(), cause.clone());
    }
    match outcome {
        Some(outcome) => StatusSummary::new(
            classify_outcome(outcome),
            outcome.format_summary(),
            outcome.format_detail(),
        ),
        None => StatusSummary::new(Status::Neutral, "Simulating…".into(), String::new()),
    }
}

fn classify_outcome(outcome: &JobOutcome) -> Status {
    match query::classify_job(outcome) {
        JobStatus::Failed => Status::Error,
        JobStatus::Waiting => Status::Pending,
        JobStatus::Limited => Status::Warning,
        JobStatus::Satisfied => Status::Success,
    }
}
