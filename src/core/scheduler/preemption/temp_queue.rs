//! The snapshot of the queues that the preemption policy works on (`cloneQueues`).
//!
//! Collects usage and demand. Does not distribute resources.

use index_vec::IndexVec;

use super::PreemptionPolicy;
use crate::resource::Resource;
use crate::scheduler::engine::{PartitionIndex, QueueIndex};

pub(super) type TempQueues = IndexVec<QueueIndex, TempQueue>;

/// One queue in one partition, as in Hadoop's `TempQueuePerPartition`.
pub(super) struct TempQueue {
    pub(crate) effective_min: Resource,
    pub(crate) effective_max: Resource,
    pub(crate) absolute_capacity: f32,
    pub(crate) priority: i32,
    pub(crate) is_leaf: bool,
    pub(crate) used: Resource,
    /// The pending resources at or below the queue, within the user limits.
    pub(crate) pending: Resource,
    /// `pending` without the reserved resources, if the policy deducts them.
    pub(crate) pending_deduct_reserved: Resource,
    /// The usage above the guarantee that may not be preempted.
    pub(crate) untouchable_extra: Resource,
    /// The usage above the guarantee that may be preempted.
    preemptable_extra: Resource,
    /// Its fraction of the unassigned resources, by resource type.
    pub(crate) normalized_guarantee: Vec<f32>,
    pub(crate) ideal_assigned: Resource,
}

impl PreemptionPolicy<'_> {
    pub(super) fn build_temp_queues(
        self,
        partition: PartitionIndex,
        deducts_reserved: bool,
    ) -> TempQueues {
        let indexes = self.scheduler.queues.indices();
        let mut queues: TempQueues = indexes
            .map(|queue_index| self.build_temp_queue(queue_index, partition, deducts_reserved))
            .collect();
        // Children follow their parent, so in reverse order its sums are complete when it is read.
        for queue_index in queues.indices().rev() {
            self.update_preemptable_extras(&mut queues[queue_index], queue_index, partition);
            let Some(parent_index) = self.scheduler.queues[queue_index].parent else {
                continue;
            };
            let child = &queues[queue_index];
            let parent = &queues[parent_index];
            let pending = parent.pending.add(&child.pending);
            let deducted = parent
                .pending_deduct_reserved
                .add(&child.pending_deduct_reserved);
            let preemptable_extra = parent.preemptable_extra.add(&child.preemptable_extra);
            let parent = &mut queues[parent_index];
            parent.pending = pending;
            parent.pending_deduct_reserved = deducted;
            parent.preemptable_extra = preemptable_extra;
        }
        queues
    }

    fn build_temp_queue(
        self,
        queue_index: QueueIndex,
        partition: PartitionIndex,
        deducts_reserved: bool,
    ) -> TempQueue {
        let scheduler = self.scheduler;
        let zero = &scheduler.resource_context.zero;
        let queue = &scheduler.queues[queue_index];
        let state = &queue.partitions[partition];
        // Hadoop falls back on the capacity where the effective resource is zero
        // (`TempQueuePerPartition.getGuaranteed` and `getMax`).
        let resolve_resource = |effective: &Resource, capacity: f32| {
            if effective.is_zero() {
                scheduler.partitions[partition]
                    .total
                    .multiply(capacity.into())
            } else {
                effective.clone()
            }
        };
        let max_capacity = if scheduler.partitions[partition].is_non_exclusive {
            1.0
        } else {
            self.analysis.partitions[partition].get_absolute_max_capacity(queue.id)
        };
        let compute_pending = |deducts_reserved| {
            scheduler.compute_pending_within_user_limit(queue_index, partition, deducts_reserved)
        };
        TempQueue {
            effective_min: resolve_resource(&state.effective_min, state.absolute_capacity),
            effective_max: resolve_resource(&state.effective_max, max_capacity),
            absolute_capacity: state.absolute_capacity,
            priority: queue.priority,
            is_leaf: state.children.is_empty(),
            used: state.used.clone(),
            pending: compute_pending(false),
            pending_deduct_reserved: compute_pending(deducts_reserved),
            untouchable_extra: zero.clone(),
            preemptable_extra: zero.clone(),
            normalized_guarantee: vec![0.0; zero.countable_amounts().len()],
            ideal_assigned: zero.clone(),
        }
    }

    /// Splits the usage above the guarantee (`TempQueuePerPartition.updatePreemptableExtras`). For
    /// a parent, `preemptable_extra` must already be the sum over its children.
    fn update_preemptable_extras(
        self,
        queue: &mut TempQueue,
        queue_index: QueueIndex,
        partition: PartitionIndex,
    ) {
        let context = &self.scheduler.resource_context;
        let calculator = context.calculator;
        let total = &self.scheduler.partitions[partition].total;
        let difference = queue.used.subtract(&queue.effective_min);
        let extra = calculator.select_max_resource(total, &difference, &context.zero);
        if queue.is_leaf {
            if self.is_preemptable(queue_index) {
                queue.preemptable_extra = extra.clone();
            } else {
                queue.untouchable_extra = extra.clone();
            }
            return;
        }
        let children_extra = &queue.preemptable_extra;
        if calculator
            .compare_resources(total, children_extra, extra)
            .is_ge()
        {
            queue.preemptable_extra = calculator
                .select_min_resource(total, children_extra, extra)
                .clone();
        } else {
            queue.untouchable_extra = extra.subtract(children_extra);
        }
    }
}
