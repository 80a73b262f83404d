//! The state of each job and the number of containers that it was allocated.

use super::cause::LimitCause;
use crate::scheduler::admission::RejectionSource;
use crate::scheduler::simulation::Simulation;

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobState {
    Rejected,
    /// Accepted, with no container for its ApplicationMaster yet.
    Waiting,
    /// The ApplicationMaster starts, but its requests for containers are invalid.
    RequestRejected,
    Running,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JobOutcome {
    pub state: JobState,
    pub queue: Option<String>,
    /// Both counts exclude the ApplicationMaster.
    pub requested_count: usize,
    pub allocated_count: usize,
    /// The framework's term for a container, such as `executor`.
    pub(crate) container_term: &'static str,
    /// One for each container size.
    pub groups: Vec<GroupOutcome>,
    /// The component that rejected the job or its requests.
    pub rejected_by: Option<RejectionSource>,
    /// `None` if all requested containers are allocated.
    pub cause: Option<LimitCause>,
    /// The link name of a file that cannot be localized, so that no container starts.
    pub(crate) failing_file: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupOutcome {
    pub(crate) name: String,
    pub(crate) requested_count: usize,
    pub allocated_count: usize,
}

impl JobOutcome {
    /// Of two outcomes of one job, the one with the greater rank is better.
    pub fn compute_rank(&self) -> (JobState, usize) {
        (self.state, self.allocated_count)
    }
}

impl Simulation {
    /// One for each submitted job.
    pub fn list_outcomes(&self) -> Vec<JobOutcome> {
        let jobs = 0..self.submitted_job_count();
        jobs.map(|job_index| self.compute_outcome(job_index))
            .collect()
    }

    /// The [rank](JobOutcome::rank) of each submitted job.
    pub fn list_ranks(&self) -> Vec<(JobState, usize)> {
        let jobs = 0..self.submitted_job_count();
        jobs.map(|job_index| self.compute_rank(job_index)).collect()
    }

    pub fn compute_outcome(&self, job_index: usize) -> JobOutcome {
        let (state, allocated_count) = self.compute_rank(job_index);
        let requested_count = self.jobs[job_index].demand().count_containers();
        let rejection = match &self.submission_results[job_index] {
            Err(rejection) => Some(rejection),
            // An ApplicationMaster that is not running has sent no request yet.
            Ok(_) if state == JobState::Waiting => None,
            Ok(accepted) => accepted.request_rejection.as_ref(),
        };
        let is_running = state == JobState::Running;
        let cause = match rejection {
            Some(rejection) => Some(rejection.into()),
            None if is_running && allocated_count == requested_count => None,
            None => self.render_cause(job_index),
        };
        let mut files = self.jobs[job_index].files.iter();
        let failing_file = files.find(|file| is_running && file.has_permission_error());
        JobOutcome {
            state,
            queue: self.get_queue_path(job_index).map(Into::into),
            requested_count,
            allocated_count,
            container_term: self.jobs[job_index].sizing.framework().container_term(),
            groups: self.list_group_outcomes(job_index),
            rejected_by: rejection.map(|rejection| rejection.source),
            cause,
            failing_file: failing_file.map(|file| file.resolve_link_name().into()),
        }
    }

    /// The [rank](JobOutcome::rank) of a job, without the cost of its explanation.
    pub(crate) fn compute_rank(&self, job_index: usize) -> (JobState, usize) {
        let accepted = match &self.submission_results[job_index] {
            Ok(accepted) => accepted,
            Err(rejection) if rejection.source == RejectionSource::ApplicationMaster => {
                return (JobState::RequestRejected, 0);
            }
            Err(_) => return (JobState::Rejected, 0),
        };
        let application = &self.scheduler.applications[accepted.application_index];
        if application.am_request().pending_count > 0 {
            (JobState::Waiting, 0)
        } else if accepted.request_rejection.is_some() {
            (JobState::RequestRejected, 0)
        } else {
            (JobState::Running, application.count_allocated_containers())
        }
    }

    fn list_group_outcomes(&self, job_index: usize) -> Vec<GroupOutcome> {
        let demand = self.jobs[job_index].demand();
        let application = self.get_application(job_index);
        let mut outcomes = Vec::new();
        for (index, group) in demand.groups.iter().enumerate() {
            let request =
                application.and_then(|application| application.group_requests().get(index));
            outcomes.push(GroupOutcome {
                name: demand.describe_group(index),
                requested_count: group.request.count as usize,
                allocated_count: request.map_or(0, |request| request.allocated_count),
            });
        }
        outcomes
    }
}
