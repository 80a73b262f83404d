//! Finds why a request stays pending although each limit alone would allow another container.
//!
//! These are queries on an idle scheduler. They change no state and fill no cache.

use super::CapacityScheduler;
use super::application::SchedulerApplication;
use super::index::{ApplicationIndex, PartitionIndex, QueueIndex};
use crate::resource::{MEMORY, Resource};

pub(crate) enum AllocationBlocker {
    /// The calculator ranks the queue's usage at or above `limit`, so the queue is skipped.
    QueueFull {
        queue_index: QueueIndex,
        limit: Resource,
    },
    /// The leaf's headroom is too small once its limit is rounded down to the minimum allocation.
    Headroom(Resource),
    /// This application is served earlier, and its request exceeds its headroom. Hadoop withholds
    /// that headroom from later applications.
    BlockedApplication(ApplicationIndex),
    /// The application's reservations exhaust the limit of its queue or its user.
    ReservedByApplication,
}

/// The node of a partition that fits the largest fraction of a request.
pub(crate) struct BestFitNode {
    /// The index of the resource type that limits the request on that node.
    pub(crate) resource_index: usize,
    /// The node's available amount of that type.
    pub(crate) available: i64,
    /// Another node has enough of that type, but too little of another.
    pub(crate) fits_resource_elsewhere: bool,
    /// The request fits on a node that another application has reserved.
    pub(crate) fits_reserved_node: bool,
}

impl CapacityScheduler {
    pub(crate) fn find_allocation_blocker(
        &self,
        application_index: ApplicationIndex,
        partition: PartitionIndex,
    ) -> Option<AllocationBlocker> {
        let application = &self.applications[application_index];
        let headroom = match self.compute_leaf_headroom(application, partition) {
            Ok(headroom) => headroom,
            Err(blocker) => return Some(blocker),
        };
        let size = &application.find_current_request().size;
        if !self.resource_context.calculator.fits_in(size, &headroom) {
            return Some(AllocationBlocker::Headroom(headroom));
        }
        if let Some(other) = self.find_blocked_application(application_index, partition) {
            return Some(AllocationBlocker::BlockedApplication(other));
        }
        if !application.reserved[partition].is_zero() {
            return Some(AllocationBlocker::ReservedByApplication);
        }
        None
    }

    pub(crate) fn fits_empty_node(&self, size: &Resource, partition: PartitionIndex) -> bool {
        let calculator = self.resource_context.calculator;
        self.nodes
            .iter_groups(partition)
            .any(|group| calculator.fits_in(size, &group.node_resource))
    }

    /// Searches the nodes that no other application has reserved. If there are none, the result has
    /// no available memory.
    pub(crate) fn find_best_fit_node(
        &self,
        application_index: ApplicationIndex,
        partition: PartitionIndex,
    ) -> BestFitNode {
        let size = &self.applications[application_index]
            .find_current_request()
            .size;
        let mut best_node = BestFitNode {
            resource_index: MEMORY,
            available: 0,
            fits_resource_elsewhere: false,
            fits_reserved_node: false,
        };
        let mut best_fraction = 0.0;
        let mut max_available = self.resource_context.zero.clone();
        for node in self.nodes.iter_nodes(partition) {
            if self.nodes.is_reserved_by_other(node, application_index) {
                best_node.fits_reserved_node |= self.nodes.can_fit_container(node, size);
                continue;
            }
            let available = self.nodes.get_available_amounts(node);
            for (maximum, &amount) in max_available.iter_mut().zip(available) {
                *maximum = amount.max(*maximum);
            }
            let resource_index = self.find_limiting_resource(size, available);
            let fraction = available[resource_index] as f64 / size[resource_index].max(1) as f64;
            if fraction >= best_fraction {
                best_fraction = fraction;
                best_node.resource_index = resource_index;
                best_node.available = available[resource_index];
            }
        }
        best_node.fits_resource_elsewhere =
            max_available[best_node.resource_index] >= size[best_node.resource_index];
        best_node
    }

    /// The enforced resource type with the smallest ratio of `available` to `size`, or memory if
    /// `size` has none of any enforced type.
    pub(crate) fn find_limiting_resource(&self, size: &Resource, available: &[i64]) -> usize {
        let calculator = self.resource_context.calculator;
        let compute_ratio =
            |resource_index: usize| available[resource_index] as f64 / size[resource_index] as f64;
        (0..size.countable_amounts().len())
            .filter(|&resource_index| {
                calculator.enforces_type(resource_index) && size[resource_index] > 0
            })
            .min_by(|&left, &right| compute_ratio(left).total_cmp(&compute_ratio(right)))
            .unwrap_or(MEMORY)
    }

    /// Passes the limit from root down to the application's leaf, as `assignment` does. The
    /// application's reservations count as available.
    fn compute_leaf_headroom(
        &self,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> Result<Resource, AllocationBlocker> {
        let context = &self.resource_context;
        let ancestors: Vec<_> = self.iter_ancestors(application.queue_index).collect();
        let mut limit = self.partitions[partition].total.clone();
        let mut headroom = limit.clone();
        for &queue_index in ancestors.iter().rev() {
            if let Some(parent) = self.queues[queue_index].parent {
                limit =
                    self.compute_child_limit(parent, queue_index, partition, &limit, &context.zero);
            }
            let queue = self.get_queue_partition(queue_index, partition);
            let queue_limit = context.select_min_resource(&queue.effective_max, &limit);
            let used = queue.used.subtract(&application.reserved[partition]);
            if context.compare_resources(&used, queue_limit).is_ge() {
                return Err(AllocationBlocker::QueueFull {
                    queue_index,
                    limit: queue_limit.clone(),
                });
            }
            headroom = queue_limit.subtract(&used);
        }
        Ok(headroom)
    }

    /// Searches the applications that precede this one in its queue, and then the other queues.
    fn find_blocked_application(
        &self,
        application_index: ApplicationIndex,
        partition: PartitionIndex,
    ) -> Option<ApplicationIndex> {
        let leaf_index = self.applications[application_index].leaf_index;
        let preceding = self.leaves[leaf_index]
            .active_applications
            .iter()
            .copied()
            .take_while(|&other| other != application_index);
        let in_other_queues = self
            .applications
            .indices()
            .filter(|&other| self.applications[other].leaf_index != leaf_index);
        preceding
            .chain(in_other_queues)
            .find(|&other| self.is_application_blocked(&self.applications[other], partition))
    }

    /// Whether the application has a request that passes the user limit but exceeds the headroom.
    fn is_application_blocked(
        &self,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> bool {
        if application.activation_blocker.is_some() || !application.has_pending_request(partition) {
            return false;
        }
        let Ok(headroom) = self.compute_leaf_headroom(application, partition) else {
            return false;
        };
        let calculator = self.resource_context.calculator;
        application
            .iter_pending_requests()
            .filter(|request| !calculator.fits_in(&request.size, &headroom))
            .map(|request| self.compute_user_headroom(application, request, partition))
            .any(|user_headroom| user_headroom.container_count > 0)
    }
}
