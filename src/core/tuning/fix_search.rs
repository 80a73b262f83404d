//! Finds a small change that gives a job more resources, by simulating edited copies of the draft.
//!
//! The search first extends a plan: it probes each candidate for the job's cause, keeps the best,
//! and repeats with the remaining cause, so that limits that apply together are raised together. It
//! then bisects each candidate of the plan to the smallest step with an equal result.
//!
//! Knows nothing of what a candidate changes.

use std::ops::Range;
use std::sync::Arc;

use super::candidates::{FixCandidate, FixStep};
use super::job_fix::{FixSearchResult, JobFix, JobResult, PropertyEdit, compute_side_effects};
use super::scratch_draft::ScratchDraft;
use crate::Result;
use crate::base::display::format_list;
use crate::config::configuration::FileId;
use crate::config::diff::diff_properties;
use crate::edit::{Command, Draft};
use crate::model::analysis::Analysis;
use crate::scheduler::Simulation;
use crate::scheduler::explain::{JobState, LimitCause};
use crate::scheduler::workload::{Job, Workload};

/// Enough for access to a label, plus capacity on it at three levels of the tree.
const MAX_PLAN_LENGTH: usize = 4;
/// The approximate number of trials that bisecting one candidate takes.
const TRIALS_PER_BISECTION: usize = 8;

pub struct FixSearch {
    scratch_draft: Box<ScratchDraft>,
    workload: Arc<Workload>,
    job_index: usize,
    initial_results: Vec<JobResult>,
    plan: Vec<CandidateSelection>,
    phase: SearchPhase,
    trial: Option<SearchTrial>,
    best: Option<BestJobFix>,
    /// The message of the cause that limits the job once its first limit is raised.
    next_cause: Option<String>,
    /// The highest cost of one trial. All costs are in the unit of [`Simulation::run_steps`].
    trial_cost: usize,
    total_cost: usize,
    budget: usize,
}

/// One candidate of a plan, at one of its steps.
#[derive(Clone)]
struct CandidateSelection {
    candidate: Arc<FixCandidate>,
    /// The step's index plus 1, or 0 to omit the candidate.
    level: usize,
}

enum SearchPhase {
    /// Looks for the next selection of the plan.
    Extending {
        base: Box<ProbeResult>,
        /// A stack: the last selection is probed next.
        pending: Vec<CandidateSelection>,
        best_probe: Option<(CandidateSelection, Box<ProbeResult>)>,
    },
    /// Bisects `levels` for a smaller step of the selection at `selection_index`.
    Minimizing {
        selection_index: usize,
        levels: Range<usize>,
    },
    Finished,
}

/// The job's result under one plan.
struct ProbeResult {
    rank: (JobState, usize),
    cause: Option<LimitCause>,
    candidates: Vec<FixCandidate>,
}

struct SearchTrial {
    plan: Vec<CandidateSelection>,
    /// `None` if the plan cannot be applied, or the ResourceManager would not start on it.
    simulation: Option<Simulation>,
}

struct BestJobFix {
    plan: Vec<CandidateSelection>,
    fix: JobFix,
}

impl FixSearch {
    /// `simulation` is the finished simulation of `draft`. `None` if the job has no fix candidate.
    pub(crate) fn new(
        draft: &Draft,
        analysis: &Analysis,
        simulation: &Simulation,
        job_index: usize,
    ) -> Option<Self> {
        let base = ProbeResult::new(simulation, job_index);
        if base.candidates.is_empty() {
            return None;
        }
        let mut search = Self {
            scratch_draft: Box::new(ScratchDraft::new(draft, analysis)),
            workload: draft.workloads.current.clone(),
            job_index,
            initial_results: (0..simulation.jobs().len())
                .map(|job_index| JobResult::new(simulation, job_index))
                .collect(),
            plan: Vec::new(),
            phase: SearchPhase::Finished,
            trial: None,
            best: None,
            next_cause: None,
            trial_cost: simulation.compute_cost(),
            total_cost: 0,
            budget: usize::MAX,
        };
        search.begin_plan_extension(base);
        Some(search)
    }

    /// The likely minimum cost of a search, in the unit of [`Simulation::run_steps`].
    pub fn estimate_cost(simulation: &Simulation) -> usize {
        simulation
            .compute_cost()
            .saturating_mul(TRIALS_PER_BISECTION + 2)
    }

    /// The search stops probing once it needs the rest of `budget` to minimize its best plan.
    pub fn set_budget(&mut self, budget: usize) {
        self.budget = budget;
    }

    /// The cost so far, in the unit of [`Simulation::run_steps`].
    pub fn total_cost(&self) -> usize {
        self.total_cost
    }

    /// Runs for a cost of about `budget`. Returns true once the search is finished.
    pub fn advance_search(&mut self, budget: usize) -> bool {
        let Some(mut trial) = self.trial.take() else {
            self.trial = self.select_next_plan().map(|plan| self.begin_trial(plan));
            return self.trial.is_none();
        };
        if let Some(simulation) = &mut trial.simulation
            && !simulation.run_steps(budget)
        {
            self.trial = Some(trial);
            return false;
        }
        let cost = trial
            .simulation
            .as_ref()
            .map_or(self.trial_cost, Simulation::compute_cost);
        self.trial_cost = self.trial_cost.max(cost);
        self.total_cost = self.total_cost.saturating_add(cost);
        match self.phase {
            SearchPhase::Extending { .. } => self.evaluate_probe(trial),
            _ => self.evaluate_smaller_step(trial),
        }
        false
    }

    pub fn run_to_completion(&mut self) -> Option<FixSearchResult> {
        while !self.advance_search(usize::MAX) {}
        let Some(best) = &self.best else {
            return self.next_cause.clone().map(FixSearchResult::NotFound);
        };
        let mut fix = best.fix.clone();
        let commands = self.build_commands(&best.plan).ok()?;
        fix.properties = self.list_property_edits(&commands).ok()?;
        Some(FixSearchResult::Fix(Box::new(fix)))
    }

    fn begin_plan_extension(&mut self, mut base: ProbeResult) {
        let has_containers = self
            .best
            .as_ref()
            .is_some_and(|best| best.fix.outcome.allocated_count > 0);
        let mut pending = Vec::new();
        for candidate in std::mem::take(&mut base.candidates) {
            let is_planned = self
                .plan
                .iter()
                .any(|selection| selection.candidate.subject == candidate.subject);
            // Once a fix gives the job containers, only increases extend it.
            if is_planned || (has_containers && !candidate.is_increase) {
                continue;
            }
            let candidate = Arc::new(candidate);
            for &index in &candidate.probe_indexes {
                pending.push(CandidateSelection {
                    candidate: candidate.clone(),
                    level: index + 1,
                });
            }
        }
        pending.reverse();
        self.phase = SearchPhase::Extending {
            base: Box::new(base),
            pending,
            best_probe: None,
        };
    }

    fn begin_minimization(&mut self, selection_index: usize) {
        self.plan = self.best.as_ref().map_or_default(|best| best.plan.clone());
        let Some(selection) = self.plan.get(selection_index) else {
            self.phase = SearchPhase::Finished;
            return;
        };
        // The last selection cannot be omitted: the plan's result was worse without it.
        let lowest_level = usize::from(selection_index + 1 == self.plan.len());
        self.phase = SearchPhase::Minimizing {
            selection_index,
            levels: lowest_level..selection.level,
        };
    }

    /// `None` if the search is finished.
    fn select_next_plan(&mut self) -> Option<Vec<CandidateSelection>> {
        loop {
            let mut plan = self.plan.clone();
            let required_cost = self
                .trial_cost
                .saturating_mul(1 + TRIALS_PER_BISECTION * (plan.len() + 1));
            let is_within_budget = self.total_cost == 0
                || self.total_cost.saturating_add(required_cost) <= self.budget;
            match &mut self.phase {
                SearchPhase::Extending {
                    pending,
                    best_probe,
                    ..
                } => {
                    if is_within_budget && let Some(selection) = pending.pop() {
                        plan.push(selection);
                        return Some(plan);
                    }
                    match best_probe.take() {
                        Some((selection, probe)) if plan.len() + 1 < MAX_PLAN_LENGTH => {
                            self.plan.push(selection);
                            self.begin_plan_extension(*probe);
                        }
                        _ => self.begin_minimization(0),
                    }
                }
                SearchPhase::Minimizing {
                    selection_index,
                    levels,
                } if levels.start < levels.end => {
                    plan[*selection_index].level = levels.start.midpoint(levels.end);
                    return Some(plan);
                }
                &mut SearchPhase::Minimizing {
                    selection_index, ..
                } => self.begin_minimization(selection_index + 1),
                SearchPhase::Finished => return None,
            }
        }
    }

    fn begin_trial(&mut self, plan: Vec<CandidateSelection>) -> SearchTrial {
        let simulation = self
            .build_commands(&plan)
            .and_then(|commands| self.scratch_draft.create_simulation(&commands))
            .ok();
        let explained_jobs = self.job_index..self.job_index + 1;
        SearchTrial {
            plan,
            simulation: simulation.map(|simulation| simulation.with_explained_jobs(explained_jobs)),
        }
    }

    fn evaluate_probe(&mut self, trial: SearchTrial) {
        let Some(simulation) = &trial.simulation else {
            return;
        };
        let Some(selection) = trial.plan.last().cloned() else {
            return;
        };
        let probe = ProbeResult::new(simulation, self.job_index);
        if probe.rank > self.compute_best_rank() {
            self.record_best_fix(trial.plan, simulation);
        }
        let SearchPhase::Extending {
            base,
            pending,
            best_probe,
        } = &mut self.phase
        else {
            return;
        };
        let is_improvement = probe.rank > base.rank;
        let is_new_cause = probe.rank == base.rank && !probe.has_same_cause(base);
        if is_new_cause && selection.candidate.is_increase && self.next_cause.is_none() {
            self.next_cause = probe.cause.as_ref().map(|cause| cause.message.clone());
        }
        if probe.cause.is_none() {
            pending.clear();
        } else if selection.candidate.is_increase && (is_improvement || is_new_cause) {
            pending.retain(|other| !Arc::ptr_eq(&other.candidate, &selection.candidate));
        }
        let is_best = best_probe
            .as_ref()
            .is_none_or(|(_, best)| probe.rank > best.rank);
        if (is_improvement || is_new_cause) && is_best {
            *best_probe = Some((selection, Box::new(probe)));
        }
    }

    fn evaluate_smaller_step(&mut self, trial: SearchTrial) {
        let target = self.compute_best_rank();
        let SearchPhase::Minimizing {
            selection_index,
            levels,
        } = &mut self.phase
        else {
            return;
        };
        let level = trial.plan[*selection_index].level;
        match trial.simulation {
            Some(simulation) if simulation.compute_rank(self.job_index) >= target => {
                levels.end = level;
                self.record_best_fix(trial.plan, &simulation);
            }
            _ => levels.start = level + 1,
        }
    }

    fn compute_best_rank(&self) -> (JobState, usize) {
        match &self.best {
            Some(best) => best.fix.outcome.compute_rank(),
            None => self.initial_results[self.job_index].to_rank(),
        }
    }

    fn record_best_fix(&mut self, plan: Vec<CandidateSelection>, simulation: &Simulation) {
        let Ok(commands) = self.build_commands(&plan) else {
            return;
        };
        let Ok(job) = self.build_edited_job(&plan) else {
            return;
        };
        let title = format_list(list_steps(&plan).map(|step| &step.title));
        let fix = JobFix {
            title: title[..1].to_uppercase() + &title[1..],
            command: Command::Fix {
                commands,
                should_repair: false,
            },
            properties: Vec::new(),
            job,
            outcome: simulation.compute_outcome(self.job_index),
            side_effects: compute_side_effects(&self.initial_results, simulation, self.job_index),
        };
        self.best = Some(BestJobFix { plan, fix });
    }

    fn build_commands(&self, plan: &[CandidateSelection]) -> Result<Vec<Command>> {
        let mut commands: Vec<_> = list_steps(plan)
            .flat_map(|step| step.commands.iter().cloned())
            .collect();
        if let Some(job) = self.build_edited_job(plan)? {
            let mut workload = Workload::clone(&self.workload);
            workload.jobs[self.job_index] = job;
            commands.push(Command::SetWorkload(workload));
        }
        Ok(commands)
    }

    /// `None` if `plan` changes only the configuration.
    fn build_edited_job(&self, plan: &[CandidateSelection]) -> Result<Option<Job>> {
        let mut edited = None;
        for edit in list_steps(plan).filter_map(|step| step.job_edit.as_ref()) {
            let job = edited.get_or_insert_with(|| self.workload.jobs[self.job_index].clone());
            edit.apply_to_job(job)?;
        }
        Ok(edited)
    }

    fn list_property_edits(&mut self, commands: &[Command]) -> Result<Vec<PropertyEdit>> {
        self.scratch_draft.revert_changes();
        let old = self.scratch_draft.configuration().clone();
        self.scratch_draft.apply_commands(commands)?;
        let new = self.scratch_draft.configuration();
        let mut edits = Vec::new();
        for change in diff_properties(&old, new) {
            let file = new
                .find_defining_file(&change.name)
                .or(old.find_defining_file(&change.name))
                .unwrap_or(FileId::SCHEDULER);
            let file_name = new
                .get_document(file)
                .map_or(file.default_name(), |document| {
                    file.get_installed_name(document)
                });
            edits.push(PropertyEdit {
                file: file_name.into(),
                key: change.name,
                value: change.after,
            });
        }
        Ok(edits)
    }
}

impl ProbeResult {
    fn new(simulation: &Simulation, job_index: usize) -> Self {
        let cause = simulation.compute_outcome(job_index).cause;
        let candidates = cause
            .as_ref()
            .map_or_default(|cause| simulation.list_fix_candidates(job_index, cause));
        Self {
            rank: simulation.compute_rank(job_index),
            cause,
            candidates,
        }
    }

    fn has_same_cause(&self, other: &Self) -> bool {
        let causes = self.cause.as_ref().zip(other.cause.as_ref());
        causes.is_some_and(|(left, right)| left.limit == right.limit && left.key == right.key)
    }
}

fn list_steps(plan: &[CandidateSelection]) -> impl Iterator<Item = &FixStep> {
    plan.iter().filter_map(|selection| {
        let step_index = selection.level.checked_sub(1)?;
        selection.candidate.steps.get(step_index)
    })
}
