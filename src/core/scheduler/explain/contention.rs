//! The usage of each queue once all jobs are submitted, beside its ideal assignment by preemption.

use crate::resource::Resource;
use crate::scheduler::engine::PartitionIndex;
use crate::scheduler::preemption::PreemptionBlocker;
use crate::scheduler::simulation::Simulation;

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionContention {
    pub total: Resource,
    pub is_preemption_enabled: bool,
    /// Why preemption is not enabled.
    pub blocker: Option<PreemptionBlocker>,
    /// Each queue with an application at or below it, in tree order.
    pub allocations: Vec<QueueResourceUsage>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueueResourceUsage {
    pub path: String,
    pub is_leaf: bool,
    pub effective_min: Resource,
    /// Includes `reserved`.
    pub used: Resource,
    /// Reserved on nodes for containers that do not fit there yet.
    pub reserved: Resource,
    /// The target of the preemption policy, whether or not it is enabled.
    pub ideal_assigned: Resource,
    /// Preemption is enabled, but disabled for this queue.
    pub(crate) is_preemption_disabled: bool,
    /// The usage exceeds `ideal_assigned`, but is within `max_ignored_over_capacity`.
    pub is_excess_ignored: bool,
}

/// A queue's used resources in one partition, and the ideal assignment of the preemption policy.
pub(crate) struct PreemptionShare<'a> {
    pub(crate) path: &'a str,
    pub(crate) label: &'a str,
    pub(crate) used: Resource,
    pub(crate) ideal_assigned: Resource,
}

impl Simulation {
    /// `None` for a label that the cluster does not have.
    pub fn compute_contention(&self, label: &str) -> Option<PartitionContention> {
        let partition = PartitionIndex::from_label(&self.analysis, label)?;
        let policy = self.build_preemption_policy();
        let calculator = self.scheduler.resource_context.calculator;
        let blocker = PreemptionBlocker::find_blocker(&self.configuration);
        let is_preemption_enabled = blocker.is_none();
        let ideals = policy.compute_ideal_allocation(partition);
        let mut queues: Vec<_> = self.scheduler.queues.iter_enumerated().collect();
        queues.sort_by_key(|(_, queue)| queue.id);
        let mut allocations = Vec::new();
        for (queue_index, queue) in queues {
            let state = &queue.partitions[partition];
            allocations.push(QueueResourceUsage {
                path: queue.path.to_string(),
                is_leaf: self.analysis.tree()[queue.id].is_leaf(),
                effective_min: state.effective_min.clone(),
                used: state.used.clone(),
                reserved: state.reserved.clone(),
                ideal_assigned: ideals[queue_index].clone(),
                is_preemption_disabled: is_preemption_enabled
                    && !policy.is_preemptable(queue_index),
                is_excess_ignored: is_preemption_enabled
                    && !calculator.fits_in(&state.used, &ideals[queue_index])
                    && policy.is_excess_ignored(queue_index, partition),
            });
        }
        Some(PartitionContention {
            total: self.scheduler.partitions[partition].total.clone(),
            is_preemption_enabled,
            blocker,
            allocations,
        })
    }

    pub(crate) fn is_preemption_enabled(&self) -> bool {
        PreemptionBlocker::find_blocker(&self.configuration).is_none()
    }

    /// For every partition and every queue, including the queues without applications.
    pub(crate) fn list_preemption_shares(&self) -> Vec<PreemptionShare<'_>> {
        let tree = self.analysis.tree();
        let zero = &self.scheduler.resource_context.zero;
        let mut shares = Vec::new();
        for partition in self.scheduler.partitions.indices() {
            let ideals = self
                .build_preemption_policy()
                .compute_ideal_allocation(partition);
            for path in tree.ids().map(|id| tree[id].path.as_str()) {
                let queue_index = self.scheduler.find_queue_index(path);
                let state =
                    queue_index.map(|index| self.scheduler.get_queue_partition(index, partition));
                shares.push(PreemptionShare {
                    path,
                    label: self.get_label(partition),
                    used: state.map_or(zero, |state| &state.used).clone(),
                    ideal_assigned: queue_index.map_or(zero, |index| &ideals[index]).clone(),
                });
            }
        }
        shares
    }
}
