//! Records the explanation of each job when the scheduler goes idle after the job's last progress.
//!
//! No job finishes, so the limit that stops a job at that moment is its cause, whatever later jobs
//! are allocated.

use std::mem::{Discriminant, discriminant};
use std::ops::Range;
use std::sync::OnceLock;

use super::cause::{LimitCause, RecordedCause};
use super::limit_breakdown::{LimitCheck, LimitEvaluation};
use super::pending::PendingRequest;
use super::text::ExplanationRenderer;
use crate::model::diagnostic::Diagnostic;
use crate::scheduler::client::ContainerRole;
use crate::scheduler::engine::{ActivationBlocker, ApplicationIndex, SchedulerApplication};
use crate::scheduler::simulation::Simulation;

pub(crate) struct ExplanationCache {
    /// The indexes of the jobs to record.
    job_range: Range<usize>,
    /// One for each submitted job.
    records: Vec<Option<JobExplanation>>,
    /// Computed for the first job that needs them, as that takes a pass over the configuration.
    pub(super) unknown_key_diagnostics: OnceLock<Vec<Diagnostic>>,
}

pub(super) struct JobExplanation {
    pub(crate) application_index: ApplicationIndex,
    /// The request that is explained.
    pub(crate) role: ContainerRole,
    /// The number of jobs that had been submitted at the time.
    pub(crate) submitted_job_count: usize,
    pub(crate) evaluations: Vec<LimitEvaluation>,
    /// `None` if no request is pending.
    pub(crate) cause: Option<RecordedCause>,
    progress: AllocationProgress,
}

#[derive(PartialEq)]
struct AllocationProgress {
    container_count: usize,
    activation_blocker: Option<Discriminant<ActivationBlocker>>,
}

impl Simulation {
    /// Empty for a job that was rejected, or that no limit on resources applies to yet.
    pub fn render_limit_breakdown(&self, job_index: usize) -> Vec<LimitCheck> {
        self.render_explanation(job_index, |renderer| renderer.render_limit_checks())
            .unwrap_or_default()
    }

    /// Saves the work of explaining the other jobs, for a caller that only compares their ranks.
    pub(crate) fn with_explained_jobs(mut self, jobs: Range<usize>) -> Self {
        self.explanations.job_range = jobs;
        self
    }

    /// Call it whenever the scheduler is idle. Returns the cost, in the unit of `run_steps`.
    pub(crate) fn record_explanations(&mut self) -> usize {
        let job_count = self.submitted_job_count();
        if self.explanations.records.len() == job_count {
            return 0;
        }
        self.explanations.records.resize_with(job_count, || None);
        let Range { start, end } = self.explanations.job_range;
        let mut cost = 0;
        for job_index in start..end.min(job_count) {
            let Some(application_index) = self.get_application_index(job_index) else {
                continue;
            };
            let progress = AllocationProgress::new(&self.scheduler.applications[application_index]);
            let record = self.explanations.records[job_index].as_ref();
            if record.is_none_or(|record| record.progress != progress) {
                self.explanations.records[job_index] =
                    Some(self.explain_job(job_index, application_index));
                cost += self.scheduler.nodes.node_count() + self.scheduler.queues.len() + job_count;
            }
        }
        cost
    }

    pub(super) fn render_cause(&self, job_index: usize) -> Option<LimitCause> {
        self.render_explanation(job_index, |renderer| renderer.render_cause())?
    }

    /// `None` for a rejected job. A job without a record is explained by the current state.
    fn render_explanation<T>(
        &self,
        job_index: usize,
        render: fn(&ExplanationRenderer) -> T,
    ) -> Option<T> {
        let explanation = match self.explanations.records.get(job_index) {
            Some(Some(record)) => record,
            _ => &self.explain_job(job_index, self.get_application_index(job_index)?),
        };
        Some(render(&ExplanationRenderer::new(
            self,
            job_index,
            explanation,
        )))
    }

    fn explain_job(&self, job_index: usize, application_index: ApplicationIndex) -> JobExplanation {
        let application = &self.scheduler.applications[application_index];
        let mut evaluations = PendingRequest::new(self, job_index, application_index)
            .map_or_default(|request| request.evaluate_limits());
        let mut cause = None;
        if application.find_current_request().pending_count > 0 {
            cause = Some(self.find_cause(job_index, application_index, &mut evaluations));
        }
        JobExplanation {
            application_index,
            role: application.find_current_role(),
            submitted_job_count: self.submitted_job_count(),
            evaluations,
            cause,
            progress: AllocationProgress::new(application),
        }
    }
}

impl ExplanationCache {
    pub(crate) fn new(job_count: usize) -> Self {
        Self {
            job_range: 0..job_count,
            records: Vec::new(),
            unknown_key_diagnostics: OnceLock::new(),
        }
    }
}

impl AllocationProgress {
    fn new(application: &SchedulerApplication) -> Self {
        Self {
            container_count: application.container_nodes.len(),
            activation_blocker: application.activation_blocker.as_ref().map(discriminant),
        }
    }
}
