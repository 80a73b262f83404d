//! The ideal assignment that `ProportionalCapacityPreemptionPolicy` computes for each queue.
//!
//! Reads the state of the engine and preempts no container. Knows nothing of jobs. A queue without
//! applications has no demand and is assigned nothing, so only registered queues are considered.

mod ideal_allocation;
mod policy;
mod temp_queue;

pub use policy::PreemptionBlocker;

use index_vec::IndexVec;

use super::engine::{CapacityScheduler, PartitionIndex, QueueIndex};
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::model::analysis::Analysis;
use crate::resource::Resource;
use ideal_allocation::IdealAllocationCalculator;

#[derive(Clone, Copy)]
pub(super) struct PreemptionPolicy<'a> {
    pub(crate) configuration: &'a Configuration,
    pub(crate) analysis: &'a Analysis,
    pub(crate) scheduler: &'a CapacityScheduler,
}

impl PreemptionPolicy<'_> {
    /// Distributes the partition from root downward (`recursivelyComputeIdealAssignment`).
    pub(crate) fn compute_ideal_allocation(
        self,
        partition: PartitionIndex,
    ) -> IndexVec<QueueIndex, Resource> {
        let context = &self.scheduler.resource_context;
        let allows_queue_balancing = self.configuration.is_enabled(Key::PreemptionToBalanceQueue);
        let deducts_reserved = allows_queue_balancing
            || !self
                .configuration
                .is_enabled(Key::BalanceOnReservedContainers);
        let mut queues = self.build_temp_queues(partition, deducts_reserved);
        let root = &mut queues[QueueIndex::ROOT];
        root.ideal_assigned = root.effective_min.clone();
        // A parent precedes its children, so its ideal assignment is final when they share it.
        for (parent_index, parent) in self.scheduler.queues.iter_enumerated() {
            let mut calculator = IdealAllocationCalculator {
                total: queues[parent_index].ideal_assigned.clone(),
                queues: &mut queues,
                context,
                allows_queue_balancing,
            };
            calculator.distribute_resources(&parent.partitions[partition].children);
        }
        let queues = queues.into_iter();
        queues.map(|queue| queue.ideal_assigned).collect()
    }

    pub(crate) fn is_preemptable(self, queue_index: QueueIndex) -> bool {
        let id = self.scheduler.queues[queue_index].id;
        let settings = &self.analysis.settings;
        self.configuration.is_enabled(Key::SchedulerMonitorEnabled)
            && !settings.is_enabled_for_queue(self.configuration, id, Key::DisablePreemption)
    }

    /// Whether the queue exceeds its guarantee by no more than `max_ignored_over_capacity`.
    pub(crate) fn is_excess_ignored(
        self,
        queue_index: QueueIndex,
        partition: PartitionIndex,
    ) -> bool {
        let queue = self.scheduler.get_queue_partition(queue_index, partition);
        let factor = 1.0 + self.read_max_ignored_over_capacity();
        let threshold = queue.effective_min.multiply(factor);
        let context = &self.scheduler.resource_context;
        context.compare_resources(&queue.used, &threshold).is_le()
    }

    /// A fraction of a queue's guarantee.
    pub(crate) fn read_max_ignored_over_capacity(self) -> f64 {
        let key = Key::MaxIgnoredOverCapacity;
        self.configuration
            .get(key.name())
            .and_then(|text| java::trim_whitespace(&text).parse().ok())
            .or_else(|| key.info().default.parse().ok())
            .expect("the default in the key table is a number")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::MEMORY;
    use crate::scheduler::engine::test_support::TestCluster;

    const PROPERTIES: &str = "root.queues = a,b,c \n root.a.capacity = 50
        root.b.capacity = 25 \n root.c.capacity = 25
        root.a.user-limit-factor = 4 \n root.b.user-limit-factor = 4 \n root.c.user-limit-factor = 4
        yarn.resourcemanager.scheduler.monitor.enable = true";

    fn build_preemption_policy(cluster: &TestCluster) -> PreemptionPolicy<'_> {
        PreemptionPolicy {
            configuration: &cluster.configuration,
            analysis: &cluster.analysis,
            scheduler: &cluster.scheduler,
        }
    }

    /// Each queue in turn requests a number of GB, of a cluster of 100 GB.
    fn compute_ideal_gb(properties: &str, requests: &[(&str, usize)]) -> Vec<i64> {
        let mut cluster = TestCluster::new(&format!("{PROPERTIES} \n {properties}"), 10, 10_240);
        for &(path, requested_gb) in requests {
            cluster.submit_unmanaged_application(path, "ana", requested_gb, 1024);
        }
        let ideals =
            build_preemption_policy(&cluster).compute_ideal_allocation(PartitionIndex::DEFAULT);
        let get_ideal_gb = |&(path, _): &(&str, usize)| {
            ideals[cluster.scheduler.find_queue_index(path).unwrap()][MEMORY] / 1024
        };
        requests.iter().map(get_ideal_gb).collect()
    }

    #[test]
    fn underserved_queue_is_assigned_only_its_demand() {
        let requests = [("root.b", 100), ("root.a", 20)];
        assert_eq!(compute_ideal_gb("", &requests), [80, 20]);
    }

    #[test]
    fn underserved_queue_is_assigned_at_most_its_guarantee() {
        let requests = [("root.b", 100), ("root.a", 100)];
        assert_eq!(compute_ideal_gb("", &requests), [50, 50]);
    }

    #[test]
    fn idle_guarantee_is_shared_among_queues_over_capacity() {
        let requests = [("root.b", 50), ("root.c", 50), ("root.a", 20)];
        assert_eq!(compute_ideal_gb("", &requests), [40, 40, 20]);
    }

    #[test]
    fn queue_with_preemption_disabled_keeps_its_usage() {
        let requests = [("root.b", 100), ("root.a", 20)];
        let properties = "root.b.disable_preemption = true";
        assert_eq!(compute_ideal_gb(properties, &requests), [100, 0]);
    }

    #[test]
    fn excess_up_to_ten_percent_of_guarantee_is_ignored() {
        for (used_gb, expected) in [(55, true), (56, false)] {
            let mut cluster = TestCluster::new(PROPERTIES, 10, 10_240);
            cluster.submit_unmanaged_application("root.a", "ana", used_gb, 1024);
            let queue_index = cluster.scheduler.find_queue_index("root.a").unwrap();
            let actual = build_preemption_policy(&cluster)
                .is_excess_ignored(queue_index, PartitionIndex::DEFAULT);
            assert_eq!(actual, expected, "{used_gb} GB");
        }
    }
}
