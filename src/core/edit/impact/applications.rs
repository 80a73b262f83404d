//! Compares the outcomes of the saved jobs and placement tests. It runs no simulation itself.

use super::{ComparedWorkloads, Impact};
use crate::base::display::pluralize;
use crate::model::diff::{AnalysisDiff, AnalysisSnapshot};
use crate::scheduler::admission::{AdmissionResult, Submission};
use crate::scheduler::explain::JobState;
use crate::scheduler::workload::Workload;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApplicationDiff {
    /// The job's index in the workload. `None` for a placement test.
    pub(crate) job_index: Option<usize>,
    pub(crate) subject: String,
    pub(crate) before: String,
    pub(crate) after: String,
}

/// Compares the queue that each job and test is admitted to on an idle cluster.
pub(crate) fn compare_admission(
    before: AnalysisSnapshot,
    after: AnalysisSnapshot,
    analysis_diff: &AnalysisDiff,
    workloads: ComparedWorkloads,
) -> Vec<ApplicationDiff> {
    let mut diffs = Vec::new();
    let mut compare_submission =
        |job_index, subject, old_submission: &Submission, new_submission: &Submission| {
            let old = AdmissionResult::evaluate_submission(
                before.configuration,
                before.analysis,
                old_submission,
            );
            let new = AdmissionResult::evaluate_submission(
                after.configuration,
                after.analysis,
                new_submission,
            );
            let changed_from = match old.as_result() {
                Ok(path) => analysis_diff.describe_queue_mismatch(path, new.as_result().ok()),
                Err(_) => (old.as_result() != new.as_result()).then(|| describe_admission(&old)),
            };
            if let Some(before) = changed_from {
                diffs.push(ApplicationDiff {
                    job_index,
                    subject,
                    before,
                    after: describe_admission(&new),
                });
            }
        };
    let jobs = workloads.before.jobs.iter().zip(&workloads.after.jobs);
    for (index, (old, new)) in jobs.enumerate() {
        let subject = describe_job(workloads.after, index);
        compare_submission(Some(index), subject, &old.submission, &new.submission);
    }
    for (old, new) in workloads.before.tests.iter().zip(&workloads.after.tests) {
        compare_submission(
            None,
            format!("placement test of {}", new.submission.user),
            &old.submission,
            &new.submission,
        );
    }
    diffs
}

impl Impact {
    /// Adds the jobs that are admitted as before but scheduled differently. `before` and `after`
    /// have each job's state and container count, by job index.
    pub fn add_simulated_jobs(
        &mut self,
        workload: &Workload,
        before: &[(JobState, usize)],
        after: &[(JobState, usize)],
    ) {
        let outcomes = before.iter().zip(after);
        for (index, (job, (&old, &new))) in workload.jobs.iter().zip(outcomes).enumerate() {
            let is_same_job = |diff: &ApplicationDiff| diff.job_index == Some(index);
            if old == new || self.applications.iter().any(is_same_job) {
                continue;
            }
            let describe = |(state, container_count)| match state {
                JobState::Running => {
                    format!(
                        "runs with {}",
                        pluralize(container_count, job.sizing.framework().container_term())
                    )
                }
                JobState::Waiting => "waits".into(),
                JobState::Rejected => "rejected".into(),
                JobState::RequestRejected => "its container request is rejected".into(),
            };
            self.applications.push(ApplicationDiff {
                job_index: Some(index),
                subject: describe_job(workload, index),
                before: describe(old),
                after: describe(new),
            });
        }
    }
}

fn describe_job(workload: &Workload, index: usize) -> String {
    let job = &workload.jobs[index];
    let prefix = if job.submission.name.is_empty() {
        ""
    } else {
        "job "
    };
    format!(
        "{prefix}{} of {}",
        job.format_title(index),
        job.submission.user
    )
}

fn describe_admission(admission: &AdmissionResult) -> String {
    match admission.as_result() {
        Ok(path) => path.into(),
        Err(reason) => format!("rejected ({})", reason.title()),
    }
}
