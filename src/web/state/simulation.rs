//! Simulates the jobs after each edit, in time slices, and cancels a run when its input changes.
//!
//! Knows nothing of how results are displayed.

use std::cell::RefCell;
use std::sync::Arc;

use gloo::timers::future::TimeoutFuture;
use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::explain::{JobOutcome, JobState};
use headroom_core::session::{Session, query};
use headroom_core::tuning::FixSearchResult;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{EditorTab, Workspace};
use crate::platform::time_slicing::run_time_sliced_task;

/// Keeps the simulation out of the frame that renders a keystroke, and out of fast typing.
const DEBOUNCE_MS: u32 = 60;
/// About one millisecond of [`Simulation::run_steps`].
const STEP_BUDGET: usize = 20_000;

#[derive(Clone, Copy)]
pub struct SimulationRunner {
    /// The last finished simulation. It remains visible while the next one runs.
    pub simulation: RwSignal<Option<Arc<Simulation>>>,
    pub outcomes: RwSignal<Vec<JobOutcome>>,
    /// By job index, the `JobOutcome::rank` on the baseline. Empty if the draft has no edits.
    pub baseline_ranks: RwSignal<Vec<(JobState, usize)>>,
    /// The number of jobs whose rank differs from `baseline_ranks`.
    pub changed_job_count: Memo<usize>,
    pub progress: RwSignal<SimulationProgress>,
    /// For the selected job: `None` while the search runs, and `Some(None)` if it has no result.
    pub fix_search_result: RwSignal<Option<Option<FixSearchResult>>>,
}

#[derive(Clone, PartialEq)]
pub enum SimulationProgress {
    Running {
        submitted_count: usize,
        job_count: usize,
    },
    Done,
    /// Contains the cause.
    Unavailable(String),
}

impl SimulationProgress {
    const STARTING: Self = Self::Running {
        submitted_count: 0,
        job_count: 0,
    };
}

impl SimulationRunner {
    pub fn provide_context(workspace: Workspace) {
        let runner = Self::new();
        provide_context(runner);
        runner.watch_session(workspace);
        runner.watch_selected_job(workspace);
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    /// Moves a job in the submission order. Returns `false` if the command is rejected.
    pub fn move_job(self, workspace: Workspace, from_index: usize, to_index: usize) -> bool {
        let previous_revision = workspace.with_untracked(Session::revision);
        let command = workspace.build_workload_command(|workload| {
            let job = workload.jobs.remove(from_index);
            workload.jobs.insert(to_index, job);
        });
        let is_applied = workspace.apply_command(&command);
        // Swapping equal jobs leaves the revision unchanged, so no run would replace the results.
        if workspace.with_untracked(Session::revision) != previous_revision {
            self.clear_results();
        }
        is_applied
    }

    fn new() -> Self {
        let outcomes: RwSignal<Vec<JobOutcome>> = RwSignal::default();
        let baseline_ranks: RwSignal<Vec<(JobState, usize)>> = RwSignal::default();
        let changed_job_count = Memo::new(move |_| {
            let outcomes = outcomes.read();
            let baseline_ranks = baseline_ranks.read();
            std::iter::zip(outcomes.iter(), baseline_ranks.iter())
                .filter(|(outcome, baseline_rank)| outcome.compute_rank() != **baseline_rank)
                .count()
        });
        Self {
            simulation: RwSignal::new(None),
            outcomes,
            baseline_ranks,
            changed_job_count,
            progress: RwSignal::new(SimulationProgress::Done),
            fix_search_result: RwSignal::new(None),
        }
    }

    /// Starts a simulation for each revision of the session that has jobs.
    fn watch_session(self, workspace: Workspace) {
        let job_count = workspace.derive_memo(|session| session.workload().jobs.len());
        Effect::watch(
            move || job_count.get(),
            move |_, _, _| self.clear_results(),
            false,
        );

        let latest_generation = StoredValue::new(0);
        let revision = workspace.derive_memo(|session| {
            let has_jobs = !session.workload().jobs.is_empty();
            has_jobs.then(|| session.revision())
        });
        Effect::new(move || {
            let token = CancellationToken::issue_next_token(latest_generation);
            if revision.get().is_some() {
                spawn_local(self.run_simulation(workspace, token));
            } else {
                self.publish_results(None, Vec::new(), SimulationProgress::Done);
            }
        });
    }

    /// Starts a fix search for the selected job while the Jobs tab shows a finished simulation.
    fn watch_selected_job(self, workspace: Workspace) {
        let latest_generation = StoredValue::new(0);
        let can_search = Memo::new(move |_| {
            *self.progress.read() == SimulationProgress::Done
                && workspace.view.tab.get() == EditorTab::Jobs
        });
        Effect::new(move || {
            let token = CancellationToken::issue_next_token(latest_generation);
            let job_index = workspace.view.selected_job.get();
            self.fix_search_result.set(None);
            if let Some(simulation) = self.simulation.get()
                && can_search.get()
                && job_index < simulation.jobs().len()
            {
                spawn_local(self.run_fix_search(workspace, simulation, job_index, token));
            }
        });
    }

    /// Results are stored by job index, so they are invalid once the indexes change.
    fn clear_results(self) {
        self.publish_results(None, Vec::new(), SimulationProgress::STARTING);
    }

    async fn run_simulation(self, workspace: Workspace, token: CancellationToken) {
        self.progress.set(SimulationProgress::STARTING);
        TimeoutFuture::new(DEBOUNCE_MS).await;
        if !token.is_current() {
            return;
        }
        let simulation = match workspace.with_untracked(query::create_simulation) {
            Ok(simulation) => simulation,
            Err(error) => {
                let progress = SimulationProgress::Unavailable(error.to_sentence());
                self.publish_results(None, Vec::new(), progress);
                return;
            }
        };
        let report_progress = |simulation: &Simulation| {
            let (submitted_count, job_count) = simulation.compute_progress();
            self.progress.set(SimulationProgress::Running {
                submitted_count,
                job_count,
            });
        };
        if let Some(simulation) =
            run_simulation_to_completion(simulation, token, report_progress).await
            && let Some(outcomes) = compute_outcomes(&simulation, token).await
        {
            self.publish_results(Some(simulation), outcomes, SimulationProgress::Done);
            self.run_baseline_simulation(workspace, token).await;
        }
    }

    async fn run_baseline_simulation(self, workspace: Workspace, token: CancellationToken) {
        // Lets the results for the draft render first.
        TimeoutFuture::new(0).await;
        if token.is_current()
            && let Some(baseline) = workspace.with_untracked(query::create_baseline_simulation)
            && let Some(baseline) = run_simulation_to_completion(baseline, token, |_| {}).await
        {
            self.baseline_ranks.set(baseline.list_ranks());
        }
    }

    fn publish_results(
        self,
        simulation: Option<Simulation>,
        outcomes: Vec<JobOutcome>,
        progress: SimulationProgress,
    ) {
        self.outcomes.set(outcomes);
        self.baseline_ranks.set(Vec::new());
        self.simulation.set(simulation.map(Arc::new));
        self.progress.set(progress);
    }

    async fn run_fix_search(
        self,
        workspace: Workspace,
        simulation: Arc<Simulation>,
        job_index: usize,
        token: CancellationToken,
    ) {
        TimeoutFuture::new(DEBOUNCE_MS).await;
        if !token.is_current() {
            return;
        }
        let search = workspace
            .with_untracked(|session| query::start_fix_search(session, &simulation, job_index));
        let Some(mut search) = search else {
            self.fix_search_result.set(Some(None));
            return;
        };
        let run_step = || search.advance_search(STEP_BUDGET);
        if run_time_sliced_task(run_step, || token.is_current()).await {
            self.fix_search_result.set(Some(search.run_to_completion()));
        }
    }
}

/// Identifies a task, which is canceled when a later token is issued or its owner is disposed.
#[derive(Clone, Copy)]
struct CancellationToken {
    latest_generation: StoredValue<u64>,
    generation: u64,
}

impl CancellationToken {
    fn issue_next_token(latest_generation: StoredValue<u64>) -> Self {
        latest_generation.update_value(|generation| *generation += 1);
        Self {
            latest_generation,
            generation: latest_generation.get_value(),
        }
    }

    fn is_current(self) -> bool {
        self.latest_generation.try_get_value() == Some(self.generation)
    }
}

/// Calls `report_progress` after each time slice. Returns `None` if `token` is canceled.
async fn run_simulation_to_completion(
    simulation: Simulation,
    token: CancellationToken,
    report_progress: impl Fn(&Simulation),
) -> Option<Simulation> {
    let simulation = RefCell::new(simulation);
    let run_step = || simulation.borrow_mut().run_steps(STEP_BUDGET);
    let should_continue = || {
        if !token.is_current() {
            return false;
        }
        report_progress(&simulation.borrow());
        true
    };
    let is_done = run_time_sliced_task(run_step, should_continue).await;
    is_done.then(|| simulation.into_inner())
}

/// Computes the outcome of every job in time slices. Returns `None` if `token` is canceled.
async fn compute_outcomes(
    simulation: &Simulation,
    token: CancellationToken,
) -> Option<Vec<JobOutcome>> {
    let mut outcomes = Vec::new();
    let run_step = || {
        let job_index = outcomes.len();
        if job_index == simulation.jobs().len() {
            return true;
        }
        outcomes.push(simulation.compute_outcome(job_index));
        false
    };
    let is_done = run_time_sliced_task(run_step, || token.is_current()).await;
    is_done.then_some(outcomes)
}
