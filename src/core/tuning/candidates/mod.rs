//! The changes that could give a job more resources, by the cause that limits it.
//!
//! Knows nothing of whether they work: the fix search simulates them.

mod increases;
mod job_edit;
mod labels;
mod placement;
mod queue_limits;
mod resizing;
mod restrictions;

use crate::base::display::format_decimal;
use crate::config::keys::PropertyAddress;
use crate::edit::Command;
use crate::model::settings::strip_scheduler_prefix;
use crate::scheduler::Simulation;
use crate::scheduler::admission::RejectionReason;
use crate::scheduler::explain::{LimitCause, LimitKind};
use job_edit::JobEdit;

/// Changes to one subject, from the smallest to the largest.
pub(crate) struct FixCandidate {
    /// The key or the part of the job that the steps change. A fix changes each subject once.
    pub(crate) subject: String,
    pub(crate) steps: Vec<FixStep>,
    /// The indexes of the steps that the search simulates first, in order.
    pub(crate) probe_indexes: Vec<usize>,
    /// It raises a limit on the job, instead of restricting another job or editing this one.
    pub(crate) is_increase: bool,
}

pub(crate) struct FixStep {
    /// An imperative clause that begins in lower case.
    pub(crate) title: String,
    pub(crate) commands: Vec<Command>,
    pub(crate) job_edit: Option<JobEdit>,
}

impl Simulation {
    /// Sorted with the preferred candidate first.
    pub(crate) fn list_fix_candidates(
        &self,
        job_index: usize,
        cause: &LimitCause,
    ) -> Vec<FixCandidate> {
        let mut candidates = self.list_increase_fixes(job_index, cause);
        match cause.limit {
            LimitKind::Rejection(
                RejectionReason::NoSuchQueue
                | RejectionReason::NotALeaf
                | RejectionReason::NotCreated
                | RejectionReason::PlacementRule,
            ) => {
                candidates.extend(self.list_placement_fixes(job_index));
            }
            LimitKind::Rejection(RejectionReason::ExceedsMaximumAllocation(_)) => {
                candidates.extend(self.build_max_allocation_resize_fix(job_index))
            }
            LimitKind::Rejection(RejectionReason::InvalidLabel) | LimitKind::UnknownLabel => {
                candidates.extend(self.list_label_corrections(job_index))
            }
            LimitKind::EmptyPartition | LimitKind::AbsentResource => {
                candidates.extend(self.list_partition_fixes(job_index))
            }
            LimitKind::NodeSize => {
                candidates.extend(self.build_largest_node_resize_fix(job_index));
                candidates.extend(self.list_partition_fixes(job_index));
            }
            _ => {}
        }
        if cause.is_fragmented {
            candidates.extend(self.build_memory_reduction_fix(job_index));
        }
        if let Some(competing_job) = cause.competing_job {
            candidates.extend(self.list_restriction_fixes(job_index, competing_job));
        }
        candidates.retain(|candidate| !candidate.steps.is_empty());
        candidates
    }

    /// A step that sets the property `name`. Its title names the queue unless the job runs in it.
    fn build_property_step(&self, job_index: usize, name: &str, value: &str) -> FixStep {
        let address = PropertyAddress::parse(name);
        let key = address
            .key
            .map_or(strip_scheduler_prefix(name), |key| key.name());
        let is_other_queue = address.queue_path.starts_with("root")
            && self.get_queue_path(job_index) != Some(address.queue_path);
        let queue_suffix = if is_other_queue {
            format!(" of {}", address.queue_path)
        } else {
            String::new()
        };
        let title = if value.is_empty() {
            format!("clear {key}{queue_suffix}")
        } else {
            format!("set {key}{queue_suffix} to {value}")
        };
        FixStep::from_commands(title, vec![Command::set_property(name, value)])
    }

    /// An increase with one step for each of `values` of the property `name`.
    fn build_numeric_fix(
        &self,
        job_index: usize,
        name: &str,
        values: impl Iterator<Item = f64>,
    ) -> FixCandidate {
        let build_step =
            |value| self.build_property_step(job_index, name, &format_decimal(value, 2));
        FixCandidate::from_increase(name, values.map(build_step).collect())
    }
}

impl FixCandidate {
    /// Probes the largest step, then a small one. The largest also raises the limit for earlier
    /// jobs, so a small step can give a better result.
    fn from_increase(subject: &str, steps: Vec<FixStep>) -> Self {
        let mut probe_indexes = vec![steps.len().saturating_sub(1), steps.len() / 16];
        probe_indexes.dedup();
        Self {
            subject: subject.into(),
            steps,
            probe_indexes,
            is_increase: true,
        }
    }

    /// Probes only the largest step, which gives the best result.
    fn from_restriction(subject: &str, steps: Vec<FixStep>) -> Self {
        Self {
            subject: subject.into(),
            probe_indexes: vec![steps.len().saturating_sub(1)],
            steps,
            is_increase: false,
        }
    }
}

impl FixStep {
    fn from_commands(title: String, commands: Vec<Command>) -> Self {
        Self {
            title,
            commands,
            job_edit: None,
        }
    }

    fn from_job_edit(title: String, edit: JobEdit) -> Self {
        Self {
            title,
            commands: Vec::new(),
            job_edit: Some(edit),
        }
    }
}

/// Those of the first `count` multiples of `step` that exceed `lower_bound`.
fn list_multiples(lower_bound: f32, step: f64, count: i64) -> impl Iterator<Item = f64> {
    (1..=count)
        .map(move |multiple| multiple as f64 * step)
        .filter(move |&value| value as f32 > lower_bound)
}
