//! Fixes that limit the competing job, which uses the resources that the job lacks.
//!
//! Never limits another queue below its effective minimum. Knows nothing of job settings.

use super::FixCandidate;
use crate::base::display::{format_decimal, format_label_suffix};
use crate::config::keys::Key;
use crate::config::queue_tree::QueueId;
use crate::edit::format_absolute_resource;
use crate::model::analysis::PartitionIndex;
use crate::scheduler::Simulation;

const MAX_STEP_COUNT: f32 = 100.0;
/// In percentage points, as a capacity of 30% is not exactly 30 in single precision.
const ROUNDING_TOLERANCE: f32 = 0.001;

/// The competing job's leaf, on the partition that the limited job requests.
struct CompetingQueue<'a> {
    id: QueueId,
    label: &'a str,
    /// The limited job runs in the same leaf.
    is_shared: bool,
}

impl Simulation {
    pub(super) fn list_restriction_fixes(
        &self,
        job_index: usize,
        competing_job: usize,
    ) -> Vec<FixCandidate> {
        let Some(id) = self
            .get_queue_path(competing_job)
            .and_then(|path| self.analysis.tree().find_queue_by_path(path))
        else {
            return Vec::new();
        };
        let queue = CompetingQueue {
            id,
            label: self.get_requested_label(job_index),
            is_shared: self.get_queue_path(job_index) == self.get_queue_path(competing_job),
        };
        let mut candidates = Vec::new();
        if !queue.is_shared
            || self.jobs[job_index].submission.user != self.jobs[competing_job].submission.user
        {
            candidates.extend(self.build_user_limit_restriction(job_index, competing_job, &queue));
        }
        if !queue.is_shared {
            candidates.extend(self.build_max_capacity_restriction(job_index, &queue));
        }
        candidates
    }

    fn build_user_limit_restriction(
        &self,
        job_index: usize,
        competing_job: usize,
        queue: &CompetingQueue,
    ) -> Option<FixCandidate> {
        let settings = &self.analysis.settings;
        let upper_bound = self.compute_used_factor(competing_job, queue)?;
        let step_size = (upper_bound * 10.0 / MAX_STEP_COUNT).ceil().max(1.0) / 10.0;
        let lower_bound = if queue.is_shared { step_size } else { 1.0 };
        let name =
            settings.resolve_property_name(&self.configuration, queue.id, "", Key::UserLimitFactor);
        let mut steps = Vec::new();
        for multiple in (1..(upper_bound / step_size).ceil() as i64).rev() {
            let factor = multiple as f32 * step_size;
            if factor >= lower_bound {
                let value = format_decimal(factor.into(), 1);
                let user = &self.jobs[competing_job].submission.user;
                let mut step = self.build_property_step(job_index, &name, &value);
                step.title += &format!(" to cap {user}");
                steps.push(step);
            }
        }
        let mut candidate = FixCandidate::from_restriction(&name, steps);
        if queue.is_shared {
            // The factor also caps the job's own user, so the best step lies near the middle.
            let step_count = candidate.steps.len();
            candidate.probe_indexes = vec![step_count / 4, step_count / 2, step_count * 3 / 4];
            candidate.probe_indexes.dedup();
        }
        Some(candidate)
    }

    /// The queue's usage as a multiple of its effective minimum, at most its `user-limit-factor`.
    fn compute_used_factor(&self, competing_job: usize, queue: &CompetingQueue) -> Option<f32> {
        let settings = &self.analysis.settings;
        let partition = PartitionIndex::from_label(&self.analysis, queue.label)?;
        let path = self.get_queue_path(competing_job)?;
        let queue_index = self.scheduler.find_queue_index(path)?;
        let queue_partition = &self.scheduler.queues[queue_index].partitions[partition];
        let used_factor = settings.globals.calculator.divide_dominant_shares(
            &self.scheduler.partitions[partition].total,
            &queue_partition.used,
            &queue_partition.effective_min,
        );
        if !used_factor.is_finite() {
            return None;
        }
        let configured_factor = settings.resolve_user_limit_factor(queue.id);
        if configured_factor > 0.0 {
            Some(used_factor.min(configured_factor))
        } else {
            Some(used_factor)
        }
    }

    fn build_max_capacity_restriction(
        &self,
        job_index: usize,
        queue: &CompetingQueue,
    ) -> Option<FixCandidate> {
        let settings = &self.analysis.settings;
        let partition = self.analysis.find_partition(queue.label)?;
        let parent = settings.tree[queue.id].parent?;
        let calculator = settings.globals.calculator;
        let effective_min = partition.get_effective_min_resource(queue.id);
        let effective_max = partition.get_effective_max_resource(queue.id);
        let parent_min = partition.get_effective_min_resource(parent);
        let parent_max = partition.get_effective_max_resource(parent);
        let min_ratio = calculator.compute_ratio(&effective_min, &parent_min);
        let max_ratio = calculator.compute_ratio(&effective_max, &parent_max);
        let lowest_percent = (min_ratio * 100.0 - ROUNDING_TOLERANCE).ceil().max(1.0) as i64;
        let current_percent = (max_ratio.min(1.0) * 100.0).ceil() as i64;
        let name = settings.resolve_property_name(
            &self.configuration,
            queue.id,
            queue.label,
            Key::MaximumCapacity,
        );
        let build_step = |percent: i64| {
            if !settings.is_absolute(queue.id) {
                let mut step = self.build_property_step(job_index, &name, &percent.to_string());
                step.title += &format_label_suffix(queue.label);
                return step;
            }
            let new_max = parent_max
                .multiply(percent as f64 / 100.0)
                .compute_componentwise_max(&effective_min);
            let value = format_absolute_resource(&settings.types, &new_max);
            let amount = settings.format_enforced_resource(&new_max);
            let mut step = self.build_property_step(job_index, &name, &value);
            step.title = format!("cap {} at {amount}", settings.tree[queue.id].path);
            step
        };
        let steps = (lowest_percent..current_percent).rev().map(build_step);
        Some(FixCandidate::from_restriction(&name, steps.collect()))
    }
}
