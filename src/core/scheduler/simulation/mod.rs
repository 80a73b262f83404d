//! Drives the engine: submits the jobs in order, and runs the scheduler until idle after each.
//!
//! Works in steps of bounded cost, so that the page stays responsive. Knows nothing of how
//! containers are allocated.

mod submission;

use std::borrow::Cow;

use super::admission::Rejection;
use super::engine::{ApplicationIndex, CapacityScheduler, PartitionIndex, SchedulerApplication};
use super::explain::ExplanationCache;
use super::preemption::PreemptionPolicy;
use super::workload::Job;
use crate::Result;
use crate::config::configuration::Configuration;
use crate::model::analysis::Analysis;
use crate::resource::cluster::Cluster;

// Costs are in the unit of `Simulation::run_steps`.
const SUBMISSION_COST: usize = 500;
const PLACEMENT_RULE_COST: usize = 10;
/// For each queue, when the analysis is copied or recomputed.
const QUEUE_ANALYSIS_COST: usize = 20;

/// Owns a copy of its inputs, so that they can be edited while it runs.
pub struct Simulation {
    pub(crate) configuration: Configuration,
    /// Includes the queues that the submitted jobs have auto-created.
    pub(crate) analysis: Cow<'static, Analysis>,
    pub(crate) cluster: Cluster,
    pub(crate) jobs: Vec<Job>,
    pub(crate) scheduler: CapacityScheduler,
    /// One for each submitted job.
    pub(super) submission_results: Vec<Result<AcceptedApplication, Rejection>>,
    pub(super) explanations: ExplanationCache,
    default_am_label: Option<String>,
    initial_queue_count: usize,
    consumed_budget: usize,
}

pub(super) struct AcceptedApplication {
    pub(crate) application_index: ApplicationIndex,
    /// Why the requests of its ApplicationMaster are rejected, or are never sent.
    pub(crate) request_rejection: Option<Rejection>,
}

impl Simulation {
    pub(crate) fn new(
        configuration: &Configuration,
        analysis: &Analysis,
        cluster: &Cluster,
        jobs: &[Job],
    ) -> Result<Self> {
        analysis.rules.check_rules_available()?;
        let cluster = cluster.to_registered(configuration).into_owned();
        Ok(Self {
            configuration: configuration.clone(),
            analysis: Cow::Owned(analysis.deep_clone()),
            scheduler: CapacityScheduler::new(configuration, analysis, &cluster),
            cluster,
            jobs: jobs.to_vec(),
            submission_results: Vec::new(),
            explanations: ExplanationCache::new(jobs.len()),
            default_am_label: super::resolve_default_am_label(
                configuration,
                analysis.settings.version,
            ),
            initial_queue_count: analysis.tree().queue_count(),
            consumed_budget: 0,
        })
    }

    /// Runs for about `budget` units, where a heartbeat without an assignment costs 1. Returns true
    /// once all jobs are submitted and the scheduler is idle.
    pub fn run_steps(&mut self, budget: usize) -> bool {
        let mut remaining_budget = budget;
        let is_finished = self.run_within_budget(&mut remaining_budget);
        self.consumed_budget = self
            .consumed_budget
            .saturating_add(budget - remaining_budget);
        is_finished
    }

    pub fn run_to_completion(mut self) -> Self {
        while !self.run_steps(usize::MAX) {}
        self
    }

    /// The number of submitted jobs, and the number of all jobs.
    pub fn compute_progress(&self) -> (usize, usize) {
        (self.submitted_job_count(), self.jobs.len())
    }

    pub(crate) fn submitted_job_count(&self) -> usize {
        self.submission_results.len()
    }

    /// The work so far, in the unit of [`run_steps`](Self::run_steps).
    pub(crate) fn compute_cost(&self) -> usize {
        self.consumed_budget + QUEUE_ANALYSIS_COST * self.initial_queue_count
    }

    /// Includes the queues that the submitted jobs have auto-created.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// The label of the job's current request. Empty if the job or the label is not known to the
    /// scheduler.
    pub fn get_requested_label(&self, job_index: usize) -> &str {
        let partition = self
            .get_application(job_index)
            .and_then(|application| application.find_current_request().partition);
        self.get_label(partition.unwrap_or(PartitionIndex::DEFAULT))
    }

    /// Whether a submitted job has auto-created a queue.
    pub(crate) fn has_auto_created_queues(&self) -> bool {
        self.analysis.tree().queue_count() > self.initial_queue_count
    }

    /// `None` if the job was rejected.
    pub(crate) fn get_application(&self, job_index: usize) -> Option<&SchedulerApplication> {
        Some(&self.scheduler.applications[self.get_application_index(job_index)?])
    }

    /// The path of the leaf queue that accepted the job.
    pub(crate) fn get_queue_path(&self, job_index: usize) -> Option<&str> {
        Some(&self.scheduler.queues[self.get_application(job_index)?.queue_index].path)
    }

    pub(super) fn get_application_index(&self, job_index: usize) -> Option<ApplicationIndex> {
        let accepted = self.submission_results[job_index].as_ref().ok()?;
        Some(accepted.application_index)
    }

    pub(super) fn find_job_index(&self, application_index: ApplicationIndex) -> usize {
        (0..self.submitted_job_count())
            .find(|&job_index| self.get_application_index(job_index) == Some(application_index))
            .expect("every application belongs to a submitted job")
    }

    pub(super) fn get_label(&self, partition: PartitionIndex) -> &str {
        &self.analysis.partitions[partition].label
    }

    pub(super) fn build_preemption_policy(&self) -> PreemptionPolicy<'_> {
        PreemptionPolicy {
            configuration: &self.configuration,
            analysis: &self.analysis,
            scheduler: &self.scheduler,
        }
    }

    fn run_within_budget(&mut self, budget: &mut usize) -> bool {
        while self.scheduler.run_until_idle(budget) {
            *budget = budget.saturating_sub(self.record_explanations());
            if self.submitted_job_count() == self.jobs.len() {
                return true;
            }
            if *budget == 0 {
                return false;
            }
            *budget = budget.saturating_sub(self.submit_next_job());
        }
        false
    }

    /// Returns the cost of the submission.
    fn submit_next_job(&mut self) -> usize {
        let job = self.jobs[self.submitted_job_count()].clone();
        let queue_count = self.analysis.tree().queue_count();
        let result = self.submit_job(&job);
        self.submission_results.push(result);
        let mut cost = SUBMISSION_COST + PLACEMENT_RULE_COST * self.analysis.rules.entries.len();
        if self.analysis.tree().queue_count() > queue_count {
            cost += QUEUE_ANALYSIS_COST * queue_count;
        }
        cost
    }
}
