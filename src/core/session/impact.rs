//! Computes the impact of a command by comparing the draft before and after it.
//!
//! Knows nothing of the baseline.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::ChangedInput;
use super::{Session, query};
use crate::Result;
use crate::config::configuration::Configuration;
use crate::edit::impact::{ComparedWorkloads, Impact};
use crate::edit::{Command, update_queue_names};
use crate::lint::problem::Problem;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{DiagnosticCode, Severity};
use crate::model::diff::{AnalysisSnapshot, PathMapping};
use crate::model::settings::strip_scheduler_prefix;
use crate::resource::cluster::Cluster;
use crate::scheduler::Simulation;
use crate::scheduler::explain::JobState;
use crate::scheduler::workload::Workload;

/// About a tenth of a second, in the unit of [`Simulation::run_steps`].
const INTERACTIVE_SIMULATION_BUDGET: usize = 2_000_000;

/// A copy of the draft's state, to compare later states with.
pub struct DraftCheckpoint {
    configuration: Configuration,
    analysis: Analysis,
    workload: Arc<Workload>,
    problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommandImpact {
    pub impact: Impact,
    /// The command's side effects.
    pub notes: Vec<String>,
    /// Warnings and hints that the draft did not have before.
    pub new_problems: Vec<Problem>,
    /// Whether [`Command::WithWorkloadUpdate`] would change a saved job or placement test.
    pub has_stale_queue_names: bool,
}

impl Session {
    /// The impact that `command` would have. The draft does not change.
    pub fn dry_run_command(&mut self, command: &Command) -> Result<CommandImpact> {
        let checkpoint = self.create_checkpoint();
        let draft_cache = std::mem::take(&mut self.cache.draft);
        let revision = self.revision;
        let structure_revision = self.structure_revision;
        let impact = self
            .preview_command(command)
            .map(|notes| self.compute_interactive_impact(&checkpoint, command, notes));
        let mut step = std::mem::take(&mut self.history.transaction);
        self.draft.revert_changes(&mut step);
        self.draft.cached_analysis = None;
        if std::mem::take(&mut self.draft.stale).cluster {
            self.invalidate_cache(ChangedInput::Cluster);
            self.update_baseline_analysis();
        }
        self.analysis = checkpoint.analysis;
        self.cache.draft = draft_cache;
        self.revision = revision;
        self.structure_revision = structure_revision;
        impact
    }

    /// Like [`apply_command`](Self::apply_command), but returns the impact.
    pub fn apply_command_with_impact(&mut self, command: &Command) -> Result<CommandImpact> {
        let checkpoint = self.create_checkpoint();
        let notes = self.apply_command(command)?;
        Ok(self.compute_interactive_impact(&checkpoint, command, notes))
    }

    pub fn create_checkpoint(&mut self) -> DraftCheckpoint {
        self.commit_transaction();
        DraftCheckpoint {
            configuration: self.configuration().clone(),
            analysis: self.analysis.clone(),
            workload: self.draft.workloads.current.clone(),
            problems: query::list_problems(self, usize::MAX),
        }
    }

    /// `command` is the combination of all commands applied since `checkpoint`.
    pub fn compute_impact_since_checkpoint(
        &self,
        checkpoint: &DraftCheckpoint,
        command: &Command,
    ) -> CommandImpact {
        self.compute_command_impact(checkpoint, command, usize::MAX)
    }

    fn compute_interactive_impact(
        &self,
        checkpoint: &DraftCheckpoint,
        command: &Command,
        mut notes: Vec<String>,
    ) -> CommandImpact {
        let mut impact =
            self.compute_command_impact(checkpoint, command, INTERACTIVE_SIMULATION_BUDGET);
        notes.append(&mut impact.notes);
        CommandImpact { notes, ..impact }
    }

    fn compute_command_impact(
        &self,
        checkpoint: &DraftCheckpoint,
        command: &Command,
        simulation_budget: usize,
    ) -> CommandImpact {
        let old_tree = checkpoint.analysis.tree();
        let new_tree = self.analysis.tree();
        let map_path = |path: &str| command.map_path(path);
        let before = AnalysisSnapshot {
            configuration: &checkpoint.configuration,
            analysis: &checkpoint.analysis,
        };
        let after = AnalysisSnapshot {
            configuration: self.configuration(),
            analysis: &self.analysis,
        };
        let workloads = ComparedWorkloads {
            before: &checkpoint.workload,
            after: self.workload(),
        };
        let mut impact =
            Impact::from_snapshots(before, after, PathMapping::NewPaths(&map_path), workloads);

        let mut notes = Vec::new();
        if !self.workload().jobs.is_empty()
            && before.analysis.is_error_free()
            && after.analysis.is_error_free()
        {
            let simulate = |snapshot, workload| {
                simulate_jobs_within_budget(snapshot, workload, self.cluster(), simulation_budget)
            };
            match (
                simulate(before, workloads.before),
                simulate(after, workloads.after),
            ) {
                (Some(old), Some(new)) => impact.add_simulated_jobs(self.workload(), &old, &new),
                _ => notes.push(
                    "The saved jobs were compared only by admission, without a simulation.".into(),
                ),
            }
        }
        let updated_workload =
            update_queue_names(&checkpoint.workload, old_tree, new_tree, &map_path);
        CommandImpact {
            impact,
            notes,
            new_problems: find_new_problems(
                &checkpoint.problems,
                query::list_problems(self, usize::MAX),
                command,
            ),
            has_stale_queue_names: updated_workload != *checkpoint.workload,
        }
    }
}

impl CommandImpact {
    /// The notes, the new warnings, and a sentence for each line of the impact.
    pub fn format_messages(&self) -> Vec<String> {
        let mut messages = self.notes.clone();
        for problem in &self.new_problems {
            messages.push(problem.message.clone());
        }
        for line in self.impact.to_lines() {
            messages.push(line + ".");
        }
        messages
    }
}

/// Each job's state and container count. `None` if the simulation fails or exceeds `budget`.
fn simulate_jobs_within_budget(
    snapshot: AnalysisSnapshot,
    workload: &Workload,
    cluster: &Cluster,
    budget: usize,
) -> Option<Vec<(JobState, usize)>> {
    let mut simulation = Simulation::new(
        snapshot.configuration,
        snapshot.analysis,
        cluster,
        &workload.jobs,
    )
    .ok()?;
    if !simulation.run_steps(budget) {
        return None;
    }
    Some(simulation.list_ranks())
}

/// A problem that has only moved with its queue to a new path is not new.
fn find_new_problems(
    before: &[Problem],
    mut after: Vec<Problem>,
    command: &Command,
) -> Vec<Problem> {
    let old_counts = count_problems_by_code(before);
    let new_counts = count_problems_by_code(&after);
    let old_messages: FxHashSet<_> = before
        .iter()
        .map(|problem| problem.message.as_str())
        .collect();
    let old_locations: FxHashSet<_> = before
        .iter()
        .map(|problem| {
            (
                problem.code,
                command.map_path(get_problem_location(problem)),
            )
        })
        .collect();
    // A grouped problem has the location of its first member only, so its count must decide.
    let grouped_codes: FxHashSet<_> = before
        .iter()
        .filter(|problem| problem.count > 1)
        .map(|problem| problem.code)
        .collect();
    after.retain(|problem| {
        let is_reported =
            problem.severity == Severity::Warning || problem.code == DiagnosticCode::KeyForLeaves;
        let is_more_frequent = new_counts.get(&problem.code) > old_counts.get(&problem.code);
        let has_new_location = !grouped_codes.contains(&problem.code)
            && !old_locations
                .contains(&(problem.code, Some(get_problem_location(problem).to_owned())));
        is_reported
            && !old_messages.contains(problem.message.as_str())
            && (is_more_frequent || has_new_location)
    });
    after
}

fn count_problems_by_code(problems: &[Problem]) -> FxHashMap<DiagnosticCode, usize> {
    let mut counts = FxHashMap::default();
    for problem in problems {
        *counts.entry(problem.code).or_default() += problem.count;
    }
    counts
}

/// The problem's key without the scheduler's prefix, or else its queue. Both start with the queue's
/// path.
fn get_problem_location(problem: &Problem) -> &str {
    problem
        .key
        .as_deref()
        .map(strip_scheduler_prefix)
        .or(problem.queue.as_deref())
        .unwrap_or_default()
}
