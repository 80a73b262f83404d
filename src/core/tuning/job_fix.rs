//! The result of a fix search: the edits, the job's new outcome and the effects on other jobs.
//!
//! Knows nothing of how the fix was found.

use crate::base::display::{format_list, pluralize};
use crate::edit::Command;
use crate::format::schema::{JobCostReport, JobFixReport, JobResultReport, PropertyEditReport};
use crate::scheduler::Simulation;
use crate::scheduler::explain::{JobOutcome, JobState};
use crate::scheduler::workload::Job;

#[derive(Clone, Debug, PartialEq)]
pub enum FixSearchResult {
    Fix(Box<JobFix>),
    /// With the message of the cause that limits the job once its first limit is raised.
    NotFound(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct JobFix {
    pub title: String,
    pub command: Command,
    pub properties: Vec<PropertyEdit>,
    /// The edited job, if the fix edits it.
    pub job: Option<Job>,
    /// The job's outcome with the fix.
    pub outcome: JobOutcome,
    /// The other jobs that get fewer resources, or that move to another queue.
    pub side_effects: Vec<JobSideEffect>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PropertyEdit {
    pub file: String,
    pub key: String,
    /// `None` removes the property.
    pub value: Option<String>,
}

/// The parts of a job's outcome by which two simulations are compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobResult {
    pub state: JobState,
    pub container_count: usize,
    pub(crate) queue: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobSideEffect {
    /// The job's index in the workload.
    pub index: usize,
    pub result: JobResult,
    pub(crate) description: String,
}

impl FixSearchResult {
    /// Precedes the message of [`Self::NotFound`].
    pub const NOT_FOUND_PREFIX: &str = "No fix was found. With this limit raised: ";
}

impl JobFix {
    pub fn list_side_effects(&self) -> Vec<&str> {
        self.side_effects
            .iter()
            .map(|side_effect| side_effect.description.as_str())
            .collect()
    }

    /// The next limit on the job, and the side effects.
    pub fn describe_effects(&self) -> String {
        let next_limit =
            self.outcome.cause.as_ref().map_or_default(|cause| {
                format!("It then reaches the next limit. {} ", cause.message)
            });
        if self.side_effects.is_empty() {
            format!("{next_limit}No other job loses resources.")
        } else {
            format!(
                "{next_limit}Side effects: {}.",
                format_list(self.list_side_effects())
            )
        }
    }
}

impl JobResult {
    pub(crate) fn new(simulation: &Simulation, job_index: usize) -> Self {
        let (state, container_count) = simulation.compute_rank(job_index);
        Self {
            state,
            container_count,
            queue: simulation.get_queue_path(job_index).map(Into::into),
        }
    }

    /// A greater rank is a better result.
    pub(crate) fn to_rank(&self) -> (JobState, usize) {
        (self.state, self.container_count)
    }
}

/// Compares every job except `fixed_job` with its result in `before`.
pub(crate) fn compute_side_effects(
    before: &[JobResult],
    after: &Simulation,
    fixed_job: usize,
) -> Vec<JobSideEffect> {
    let mut side_effects = Vec::new();
    for (index, (job, old)) in after.jobs().iter().zip(before).enumerate() {
        if index == fixed_job {
            continue;
        }
        let new = JobResult::new(after, index);
        let effects = describe_job_result_changes(job, old, &new);
        if !effects.is_empty() {
            side_effects.push(JobSideEffect {
                index,
                result: new,
                description: format!("{} {}", job.format_title(index), format_list(effects)),
            });
        }
    }
    side_effects
}

/// A verb phrase for a change of queue, and one for a lower rank.
fn describe_job_result_changes(job: &Job, old: &JobResult, new: &JobResult) -> Vec<String> {
    let mut effects = Vec::new();
    if let (Some(old_path), Some(new_path)) = (&old.queue, &new.queue)
        && old_path != new_path
    {
        effects.push(format!("moves to {new_path}"));
    }
    if new.to_rank() < old.to_rank() {
        effects.push(match new.state {
            JobState::Rejected => "is rejected".into(),
            JobState::Waiting => "waits".into(),
            JobState::RequestRejected => "has its requests rejected".into(),
            JobState::Running => {
                let lost_count = old.container_count - new.container_count;
                let container_term = job.sizing.framework().container_term();
                format!("loses {}", pluralize(lost_count, container_term))
            }
        });
    }
    effects
}

impl<'a> From<&'a JobFix> for JobFixReport<'a> {
    fn from(fix: &'a JobFix) -> Self {
        Self {
            title: &fix.title,
            result: JobResultReport::new(
                fix.outcome.state,
                fix.outcome.allocated_count,
                fix.outcome.queue.as_deref(),
            ),
            losses: fix.list_side_effects(),
            costs: fix.side_effects.iter().map(Into::into).collect(),
            properties: fix.properties.iter().map(Into::into).collect(),
            job: fix.job.as_ref().map(Into::into),
        }
    }
}

impl<'a> From<&'a JobSideEffect> for JobCostReport<'a> {
    fn from(side_effect: &'a JobSideEffect) -> Self {
        let result = JobResultReport::new(
            side_effect.result.state,
            side_effect.result.container_count,
            side_effect.result.queue.as_deref(),
        );
        Self {
            job_index: side_effect.index,
            result,
        }
    }
}

impl<'a> From<&'a PropertyEdit> for PropertyEditReport<'a> {
    fn from(edit: &'a PropertyEdit) -> Self {
        Self {
            file: &edit.file,
            key: &edit.key,
            value: edit.value.as_deref(),
        }
    }
}
