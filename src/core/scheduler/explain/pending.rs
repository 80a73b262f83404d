//! The current request of one application, with the queries that limits and causes have in common.

use std::cmp::Reverse;

use super::reason::{ResourceConsumer, ResourceConsumers};
use crate::config::keys::Key;
use crate::resource::{MEMORY, Resource};
use crate::scheduler::engine::{
    ApplicationIndex, CapacityScheduler, PartitionIndex, QueueIndex, QueuePartitionState,
    ResourceRequest, SchedulerApplication, SchedulerQueue,
};
use crate::scheduler::simulation::Simulation;

/// If there are more consumers, the last entry is replaced by a sum of the remaining ones.
const MAX_LISTED_CONSUMERS: usize = 3;

/// The request that an application is waiting for or, if none is pending, its first.
pub(super) struct PendingRequest<'a> {
    pub(crate) simulation: &'a Simulation,
    pub(crate) scheduler: &'a CapacityScheduler,
    pub(crate) job_index: usize,
    pub(crate) application_index: ApplicationIndex,
    pub(crate) application: &'a SchedulerApplication,
    pub(crate) request: &'a ResourceRequest,
    pub(crate) partition: PartitionIndex,
}

impl<'a> PendingRequest<'a> {
    /// `None` if the request is for a label that the cluster does not have.
    pub(crate) fn new(
        simulation: &'a Simulation,
        job_index: usize,
        application_index: ApplicationIndex,
    ) -> Option<Self> {
        let application = &simulation.scheduler.applications[application_index];
        let request = application.find_current_request();
        Some(Self {
            simulation,
            scheduler: &simulation.scheduler,
            job_index,
            application_index,
            application,
            request,
            partition: request.partition?,
        })
    }

    pub(crate) fn label(&self) -> &'a str {
        self.simulation.get_label(self.partition)
    }

    pub(crate) fn queue(&self) -> &'a SchedulerQueue {
        &self.scheduler.queues[self.application.queue_index]
    }

    pub(crate) fn partition_total(&self) -> &'a Resource {
        &self.scheduler.partitions[self.partition].total
    }

    pub(crate) fn get_queue_state(&self, queue_index: QueueIndex) -> &'a QueuePartitionState {
        self.scheduler
            .get_queue_partition(queue_index, self.partition)
    }

    /// The full name of the queue's own property for the request's partition, set or not.
    pub(crate) fn resolve_queue_key(&self, queue_index: QueueIndex, key: Key) -> String {
        let id = self.scheduler.queues[queue_index].id;
        let settings = &self.simulation.analysis.settings;
        settings.resolve_property_name(&self.simulation.configuration, id, self.label(), key)
    }

    pub(crate) fn compute_available_resource(&self, queue_index: QueueIndex) -> Resource {
        self.scheduler.compute_queue_available_resource(
            queue_index,
            self.application,
            self.partition,
        )
    }

    pub(crate) fn compute_reserved_by_others(&self) -> Resource {
        self.scheduler
            .compute_reserved_by_others(self.application, self.partition)
    }

    pub(crate) fn count_fitting_containers(&self, available: &[i64]) -> i64 {
        let calculator = self.scheduler.resource_context.calculator;
        calculator.compute_available_containers(&self.request.size, available)
    }

    pub(crate) fn find_limiting_resource(&self, available: &[i64]) -> usize {
        self.scheduler
            .find_limiting_resource(&self.request.size, available)
    }

    /// The enforced resource type of which `amounts` is the largest share of the partition. The
    /// first type wins a tie, and an empty partition gives memory.
    pub(crate) fn find_dominant_resource(&self, amounts: &Resource) -> usize {
        let calculator = self.scheduler.resource_context.calculator;
        let total = self.partition_total();
        let compute_share =
            |resource_index: usize| amounts[resource_index] as f64 / total[resource_index] as f64;
        (0..total.countable_amounts().len())
            .rev()
            .filter(|&resource_index| {
                calculator.enforces_type(resource_index) && total[resource_index] > 0
            })
            .max_by(|&left, &right| compute_share(left).total_cmp(&compute_share(right)))
            .unwrap_or(MEMORY)
    }

    pub(crate) fn find_all_consumers(&self, resource_index: usize) -> ResourceConsumers {
        self.find_consumers(resource_index, &|_| true)
    }

    /// Searches the applications for which `is_included` is true.
    pub(crate) fn find_consumers(
        &self,
        resource_index: usize,
        is_included: &dyn Fn(&SchedulerApplication) -> bool,
    ) -> ResourceConsumers {
        let applications = &self.scheduler.applications;
        let get_used =
            |index: ApplicationIndex| applications[index].used[self.partition][resource_index];
        let mut indexes: Vec<_> = applications
            .indices()
            .filter(|&index| get_used(index) > 0 && is_included(&applications[index]))
            .collect();
        indexes.sort_by_key(|&index| Reverse(get_used(index)));
        let listed_count = if indexes.len() > MAX_LISTED_CONSUMERS {
            MAX_LISTED_CONSUMERS - 1
        } else {
            indexes.len()
        };
        let (listed, others) = indexes.split_at(listed_count);
        let build_consumer = |&application_index: &ApplicationIndex| {
            let application = &applications[application_index];
            let reserved = application.reserved[self.partition][resource_index];
            ResourceConsumer {
                application_index,
                allocated: get_used(application_index) - reserved,
                reserved,
                reserved_node_count: application.count_reserved_nodes(self.partition),
            }
        };
        let competitor = indexes
            .iter()
            .find(|&&index| index != self.application_index);
        ResourceConsumers {
            resource_index,
            largest: listed.iter().map(build_consumer).collect(),
            other_count: others.len(),
            other_used: others.iter().map(|&index| get_used(index)).sum(),
            largest_competing_job: competitor.map(|&index| self.simulation.find_job_index(index)),
        }
    }
}
