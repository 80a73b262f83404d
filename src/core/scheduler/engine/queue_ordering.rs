//! The order in which a parent serves its children (`PriorityUtilizationQueueOrderingPolicy`).
//!
//! Compares the usage and capacity of queues. Knows nothing of applications or nodes.

use std::cmp::Ordering;

use super::CapacityScheduler;
use super::index::{PartitionIndex, QueueIndex};
use super::queue::QueuePartitionState;
use crate::base::java;

/// The sort key that both assignment and preemption use.
#[derive(Clone, Copy)]
pub(crate) struct QueueUtilization {
    /// Usage as a fraction of the guarantee.
    pub(crate) ratio: f64,
    pub(crate) priority: i32,
}

impl QueueUtilization {
    /// `Less` if `self` is served first. Priority decides only between two queues that are both
    /// below their guarantees, or both at or above them.
    pub(crate) fn compare_to(self, other: Self) -> Ordering {
        let are_both_below = self.ratio < 1.0 && other.ratio < 1.0;
        let are_both_satisfied = self.ratio >= 1.0 && other.ratio >= 1.0;
        if (are_both_below || are_both_satisfied) && self.priority != other.priority {
            return other.priority.cmp(&self.priority);
        }
        java::compare_doubles(self.ratio, other.ratio)
    }
}

impl CapacityScheduler {
    /// Sorts the queue into its parent's `children`. Call it when its usage or capacity changes.
    pub(super) fn reorder_queue(&mut self, queue_index: QueueIndex, partition: PartitionIndex) {
        let Some(parent) = self.queues[queue_index].parent else {
            return;
        };
        let utilization = self.compute_utilization(queue_index, partition);
        self.queues[queue_index].partitions[partition].utilization = utilization;

        let mut children = std::mem::take(&mut self.queues[parent].partitions[partition].children);
        children.retain(|&child| child != queue_index);
        let index = children
            .partition_point(|&child| self.compare_queues(child, queue_index, partition).is_lt());
        children.insert(index, queue_index);
        self.queues[parent].partitions[partition].children = children;
    }

    fn compute_utilization(&self, queue_index: QueueIndex, partition: PartitionIndex) -> f32 {
        let total = &self.partitions[partition].total;
        if total.is_zero() {
            return 0.0;
        }
        let context = &self.resource_context;
        let calculator = context.calculator;
        let queue = self.get_queue_partition(queue_index, partition);
        let capacity = if queue.absolute_capacity == 0.0 {
            total
        } else {
            calculator.select_max_resource(total, &queue.effective_min, &context.minimum_allocation)
        };
        calculator.divide_dominant_shares(total, &queue.used, capacity)
    }

    /// Queues with access to the partition come first, and then those with capacity in it.
    fn compare_queues(
        &self,
        left_index: QueueIndex,
        right_index: QueueIndex,
        partition: PartitionIndex,
    ) -> Ordering {
        let left = self.get_queue_partition(left_index, partition);
        let right = self.get_queue_partition(right_index, partition);
        let has_capacity = |queue: &QueuePartitionState| queue.absolute_capacity != 0.0;
        let get_utilization = |index: QueueIndex| QueueUtilization {
            ratio: self.queues[index].partitions[partition].utilization.into(),
            priority: self.queues[index].priority,
        };
        right
            .has_access
            .cmp(&left.has_access)
            .then(has_capacity(right).cmp(&has_capacity(left)))
            .then_with(|| get_utilization(left_index).compare_to(get_utilization(right_index)))
            .then_with(|| self.compare_capacities(right, left))
            .then(self.queues[left_index].id.cmp(&self.queues[right_index].id))
    }

    fn compare_capacities(
        &self,
        left: &QueuePartitionState,
        right: &QueuePartitionState,
    ) -> Ordering {
        let is_left_absolute = !left.configured_min.is_zero();
        let is_right_absolute = !right.configured_min.is_zero();
        let version = self.resource_context.version;
        let compares_resources = if version.prioritizes_absolute_resources() {
            is_left_absolute || is_right_absolute
        } else {
            is_left_absolute && is_right_absolute
        };
        if compares_resources {
            return left.configured_min[..].cmp(&right.configured_min[..]);
        }
        java::compare_doubles(
            left.absolute_capacity.into(),
            right.absolute_capacity.into(),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::scheduler::engine::test_support::TestCluster;

    const QUEUES: &str = "root.queues = a,b \n root.a.capacity = 25 \n root.b.capacity = 75
        root.a.user-limit-factor = 4";
    const PRIORITIES: &str = "root.ordering-policy = priority-utilization \n root.a.priority = 1";

    /// Each of the two queues uses the given number of GB, of a cluster of 100 GB.
    fn find_first_queue(properties: &str, a_used_gb: usize, b_used_gb: usize) -> String {
        let mut cluster = TestCluster::new(&format!("{QUEUES} \n {properties}"), 10, 10_240);
        cluster.submit_unmanaged_application("root.a", "ana", a_used_gb, 1024);
        cluster.submit_unmanaged_application("root.b", "bo", b_used_gb, 1024);
        let queues = &cluster.scheduler.queues;
        let first = queues.raw[0].partitions.raw[0].children[0];
        queues[first].path.to_string()
    }

    #[test]
    fn lower_utilization_is_served_first() {
        assert_eq!(find_first_queue("", 5, 16), "root.a");
        assert_eq!(find_first_queue("", 5, 14), "root.b");
    }

    #[test]
    fn larger_capacity_breaks_utilization_tie() {
        assert_eq!(find_first_queue("", 0, 0), "root.b");
    }

    #[test]
    fn priority_requires_priority_utilization_policy() {
        assert_eq!(find_first_queue("root.a.priority = 1", 20, 1), "root.b");
        assert_eq!(find_first_queue(PRIORITIES, 20, 1), "root.a");
    }

    #[test]
    fn queue_below_guarantee_precedes_satisfied_queue_with_higher_priority() {
        assert_eq!(find_first_queue(PRIORITIES, 25, 60), "root.b");
    }
}
