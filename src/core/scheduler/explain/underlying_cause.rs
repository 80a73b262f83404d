//! Finds the setting that causes a partition to be full, where demand alone is not the cause.

use super::cause::{LimitKind, RecordedCause};
use super::pending::PendingRequest;
use super::reason::{PendingReason, PreemptionPrediction};
use crate::config::keys::Key;
use crate::model::settings::ResourceTypeField;
use crate::model::unused_keys::check_unknown_keys;
use crate::resource::MEMORY;
use crate::scheduler::engine::{QueueIndex, SchedulerApplication};
use crate::scheduler::preemption::PreemptionBlocker;

impl PendingRequest<'_> {
    /// An underlying cause replaces the limit and the key of `cause`, and adds to its reasons.
    pub(crate) fn add_underlying_cause(
        &self,
        cause: &mut RecordedCause,
        over_capacity_queue: Option<QueueIndex>,
    ) {
        let non_exclusive_count = self.scheduler.partitions[self.partition].non_exclusive_count;
        let underlying = if non_exclusive_count > 0 {
            let reason = PendingReason::NonExclusiveUsage(non_exclusive_count);
            Some(RecordedCause::new(
                LimitKind::NonExclusiveAllocation,
                reason,
            ))
        } else if let Some(queue_index) = over_capacity_queue {
            let is_in_queue = |other: &SchedulerApplication| other.queue_index == queue_index;
            cause.competing_job = self
                .find_consumers(MEMORY, &is_in_queue)
                .largest_competing_job;
            Some(self.explain_over_capacity(queue_index))
        } else {
            self.find_normalization_overhead()
                .or_else(|| self.find_misspelled_maximum_key())
        };
        if let Some(underlying) = underlying {
            cause.limit = underlying.limit;
            cause.key = underlying.key;
            cause.queue_index = underlying.queue_index;
            cause.reasons.extend(underlying.reasons);
        }
        let container_count = self.application.non_exclusive_count;
        if container_count > 0 {
            cause
                .reasons
                .push(PendingReason::OwnNonExclusiveUsage(container_count));
        }
        if cause
            .competing_job
            .is_some_and(|job_index| self.is_preemptable_within_queue(job_index))
        {
            cause.reasons.push(PendingReason::IntraQueuePreemption);
        }
    }

    /// The leaf that is furthest above its guarantee, if the request is within its own queue's.
    pub(crate) fn find_over_capacity_queue(&self, resource_index: usize) -> Option<QueueIndex> {
        let leaf = self.get_queue_state(self.application.queue_index);
        let allocated = leaf
            .used
            .subtract(&self.application.reserved[self.partition]);
        let calculator = self.scheduler.resource_context.calculator;
        if !calculator.fits_in(&allocated.add(&self.request.size), &leaf.effective_min) {
            return None;
        }
        let compute_excess = |queue_index: QueueIndex| {
            let queue = self.get_queue_state(queue_index);
            queue.used[resource_index] - queue.effective_min[resource_index]
        };
        self.scheduler
            .queues
            .indices()
            .filter(|&other| other != self.application.queue_index)
            .filter(|&other| self.get_queue_state(other).children.is_empty())
            .filter(|&other| compute_excess(other) > 0)
            .max_by_key(|&other| compute_excess(other))
    }

    fn explain_over_capacity(&self, queue_index: QueueIndex) -> RecordedCause {
        let policy = self.simulation.build_preemption_policy();
        let build_cause = |preemption| {
            let reason = PendingReason::OverCapacity {
                queue_index,
                preemption,
            };
            RecordedCause::new(LimitKind::OtherQueueOverCapacity, reason)
        };
        if let Some(blocker) = PreemptionBlocker::find_blocker(policy.configuration) {
            let key = blocker.key().to_global_name();
            build_cause(PreemptionPrediction::Blocked(blocker)).with_global_key(key)
        } else if !policy.is_preemptable(queue_index) {
            let id = self.scheduler.queues[queue_index].id;
            let key = self
                .simulation
                .find_effective_key(id, "", Key::DisablePreemption);
            build_cause(PreemptionPrediction::DisabledForQueue).with_queue_key(queue_index, key)
        } else if policy.is_excess_ignored(queue_index, self.partition) {
            let key = Key::MaxIgnoredOverCapacity.to_global_name();
            build_cause(PreemptionPrediction::ExcessIgnored).with_global_key(key)
        } else {
            build_cause(PreemptionPrediction::Expected)
        }
    }

    fn is_preemptable_within_queue(&self, competing_job: usize) -> bool {
        let simulation = self.simulation;
        let configuration = &simulation.configuration;
        let settings = &simulation.analysis.settings;
        let disable_key = Key::DisableIntraQueuePreemption;
        configuration.is_enabled(Key::IntraQueuePreemption)
            && simulation.get_queue_path(competing_job) == simulation.get_queue_path(self.job_index)
            && simulation.is_preemption_enabled()
            && simulation
                .build_preemption_policy()
                .is_preemptable(self.application.queue_index)
            && !settings.is_enabled_for_queue(configuration, self.queue().id, disable_key)
    }

    /// Normalization is the cause if it adds more than 5% to a container, and adds enough to all of
    /// the job's containers to make up one more.
    fn find_normalization_overhead(&self) -> Option<RecordedCause> {
        let simulation = self.simulation;
        let demand = simulation.jobs[self.job_index].demand();
        let group = demand.get_group(self.application.find_current_role())?;
        let requested_mb = group.request.memory_mb();
        let overhead_mb = self.request.size[MEMORY] - requested_mb;
        if self.request.allocated_count == 0 || overhead_mb <= requested_mb / 20 {
            return None;
        }
        let mut available = self.compute_available_resource(QueueIndex::ROOT);
        available[MEMORY] += (self.request.allocated_count as i64 + 1) * overhead_mb;
        if self.count_fitting_containers(&available) == 0 {
            return None;
        }
        let memory = &simulation.analysis.settings.types[MEMORY];
        let key = ResourceTypeField::MinimumAllocation
            .find_effective_key(&memory.name, &simulation.configuration);
        let reason = PendingReason::Normalization { requested_mb };
        Some(RecordedCause::new(LimitKind::MinimumAllocation, reason).with_global_key(key))
    }

    /// The queue may be using the whole partition only because its maximum has a misspelled key.
    fn find_misspelled_maximum_key(&self) -> Option<RecordedCause> {
        let simulation = self.simulation;
        let configuration = &simulation.configuration;
        let settings = &simulation.analysis.settings;
        let leaf = self.application.queue_index;
        let name = self.resolve_queue_key(leaf, Key::MaximumCapacity);
        let is_only_queue_in_use =
            self.get_queue_state(leaf).used == self.get_queue_state(QueueIndex::ROOT).used;
        if !is_only_queue_in_use || configuration.get_raw_value(&name).is_some() {
            return None;
        }
        let diagnostics = simulation
            .explanations
            .unknown_key_diagnostics
            .get_or_init(|| check_unknown_keys(configuration, settings));
        let typo = diagnostics
            .iter()
            .find(|diagnostic| diagnostic.suggested_key.as_ref() == Some(&name))?;
        let reason = PendingReason::MisspelledMaximum(Box::new(typo.clone()));
        Some(RecordedCause::new(LimitKind::PartitionFull, reason).with_queue_key(leaf, name))
    }
}
