//! Passes a node down the queue tree until an application proposes a container on it, as the
//! `assignContainers` methods of Hadoop's parent and leaf queues do.
//!
//! Applies the limits of queues and users. Changes no usage: `commit` does that.

use super::allocator::{AllocationProposal, AssignmentLimits};
use super::index::{
    ApplicationIndex, LeafIndex, NodeGroupIndex, NodeIndex, PartitionIndex, QueueIndex,
};
use super::{CapacityScheduler, SchedulingMode};
use crate::resource::{Resource, VCORES};

/// The node that is being scheduled.
#[derive(Clone, Copy)]
pub(super) struct NodeHeartbeat {
    pub(crate) node: NodeIndex,
    pub(crate) group: NodeGroupIndex,
    pub(crate) partition: PartitionIndex,
    pub(crate) mode: SchedulingMode,
}

pub(super) enum AssignmentResult {
    Proposed(AllocationProposal),
    Skipped,
    /// A request is larger than this headroom of its queue. The headroom is withheld from the
    /// queues that are tried later (`ResourceLimits.addBlockedHeadroom`).
    Blocked(Resource),
}

impl NodeHeartbeat {
    pub(crate) fn ignores_exclusivity(self) -> bool {
        self.mode == SchedulingMode::IgnoreExclusivity
    }

    /// The partition that a request must name to be served.
    pub(crate) fn resolve_requested_partition(self) -> PartitionIndex {
        match self.mode {
            SchedulingMode::RespectExclusivity => self.partition,
            SchedulingMode::IgnoreExclusivity => PartitionIndex::DEFAULT,
        }
    }
}

impl CapacityScheduler {
    pub(super) fn assign_containers(
        &mut self,
        heartbeat: NodeHeartbeat,
    ) -> Option<AllocationProposal> {
        if !self.has_pending_requests(QueueIndex::ROOT, heartbeat) {
            return None;
        }
        let limit = self.partitions[heartbeat.resolve_requested_partition()]
            .total
            .clone();
        match self.assign_to_parent_queue(QueueIndex::ROOT, heartbeat, &limit) {
            AssignmentResult::Proposed(proposal) => Some(proposal),
            AssignmentResult::Skipped | AssignmentResult::Blocked(_) => None,
        }
    }

    /// What remains of `parent_limit` after the usage of the child's siblings and their
    /// `blocked_headroom` (`AbstractParentQueue.getResourceLimitsOfChild`).
    pub(super) fn compute_child_limit(
        &self,
        parent_index: QueueIndex,
        child_index: QueueIndex,
        partition: PartitionIndex,
        parent_limit: &Resource,
        blocked_headroom: &Resource,
    ) -> Resource {
        let parent = self.get_queue_partition(parent_index, partition);
        let child = self.get_queue_partition(child_index, partition);
        let unavailable = parent.used.subtract(&child.used).add(blocked_headroom);
        self.resource_context.compute_child_limit(
            parent_limit,
            [&parent.effective_max, &child.effective_max],
            &unavailable,
        )
    }

    fn has_pending_requests(&self, queue_index: QueueIndex, heartbeat: NodeHeartbeat) -> bool {
        let queue = self.get_queue_partition(queue_index, heartbeat.resolve_requested_partition());
        queue.pending_request_count > 0 && queue.has_access
    }

    /// Tries the children in order (`AbstractParentQueue.assignContainersToChildQueues`).
    fn assign_to_parent_queue(
        &mut self,
        queue_index: QueueIndex,
        heartbeat: NodeHeartbeat,
        limit: &Resource,
    ) -> AssignmentResult {
        if !self.can_assign_to_parent_queue(queue_index, heartbeat, limit) {
            return AssignmentResult::Skipped;
        }
        let partition = heartbeat.partition;
        let child_count = self
            .get_queue_partition(queue_index, partition)
            .children
            .len();
        let mut blocked_headroom: Option<Resource> = None;
        for index in 0..child_count {
            let child = self.get_queue_partition(queue_index, partition).children[index];
            if !self.has_pending_requests(child, heartbeat) {
                continue;
            }
            let zero = &self.resource_context.zero;
            let blocked = blocked_headroom.as_ref().unwrap_or(zero);
            let child_limit =
                self.compute_child_limit(queue_index, child, partition, limit, blocked);
            let result = match self.queues[child].leaf_index {
                Some(leaf_index) => self.assign_to_leaf_queue(leaf_index, heartbeat, &child_limit),
                None => self.assign_to_parent_queue(child, heartbeat, &child_limit),
            };
            match result {
                AssignmentResult::Proposed(_) => return result,
                AssignmentResult::Skipped => {}
                AssignmentResult::Blocked(headroom) => {
                    let context = &self.resource_context;
                    let blocked = blocked_headroom.as_ref().unwrap_or(&context.zero);
                    blocked_headroom =
                        Some(blocked.add(context.select_max_resource(&headroom, &context.zero)));
                }
            }
        }
        blocked_headroom.map_or(AssignmentResult::Skipped, AssignmentResult::Blocked)
    }

    fn can_assign_to_parent_queue(
        &self,
        queue_index: QueueIndex,
        heartbeat: NodeHeartbeat,
        limit: &Resource,
    ) -> bool {
        // Hadoop reads a parent's reservations from its queue metrics, which have only the memory
        // and the vcores of the default partition.
        let default_partition = self.get_queue_partition(queue_index, PartitionIndex::DEFAULT);
        let mut reserved = default_partition.reserved.clone();
        reserved[VCORES + 1..].fill(0);
        self.compute_queue_headroom(queue_index, heartbeat, limit, &reserved)
            .is_some()
    }

    /// `None` if the queue has reached its limit, and would have even if `reserved` were released
    /// (`AbstractCSQueue.canAssignToThisQueue`).
    fn compute_queue_headroom(
        &self,
        queue_index: QueueIndex,
        heartbeat: NodeHeartbeat,
        limit: &Resource,
        reserved: &Resource,
    ) -> Option<Resource> {
        let context = &self.resource_context;
        let queue = self.get_queue_partition(queue_index, heartbeat.partition);
        let limit = match heartbeat.mode {
            SchedulingMode::RespectExclusivity => {
                context.select_min_resource(&queue.effective_max, limit)
            }
            SchedulingMode::IgnoreExclusivity => &self.partitions[heartbeat.partition].total,
        };
        let is_below_limit = |used: &Resource| context.compare_resources(used, limit).is_lt();
        if !is_below_limit(&queue.used) {
            let can_unreserve = self.reservations_continue_looking && !reserved.is_zero();
            if !can_unreserve || !is_below_limit(&queue.used.subtract(reserved)) {
                return None;
            }
        }
        Some(limit.subtract(&queue.used))
    }

    /// Tries the active applications in order (`AbstractLeafQueue.assignContainers`).
    fn assign_to_leaf_queue(
        &mut self,
        leaf_index: LeafIndex,
        heartbeat: NodeHeartbeat,
        limit: &Resource,
    ) -> AssignmentResult {
        let queue_index = self.leaves[leaf_index].queue_index;
        let mut headroom = self.resource_context.zero.clone();
        // The queue check is repeated until it passes without an application's reservations.
        let mut needs_queue_check = true;
        for index in 0..self.leaves[leaf_index].active_applications.len() {
            let application_index = self.leaves[leaf_index].active_applications[index];
            let application = &self.applications[application_index];
            if needs_queue_check {
                let reserved = &application.reserved[PartitionIndex::DEFAULT];
                match self.compute_queue_headroom(queue_index, heartbeat, limit, reserved) {
                    Some(queue_headroom) => headroom = queue_headroom,
                    None => return AssignmentResult::Skipped,
                }
                needs_queue_check = self.reservations_continue_looking && !reserved.is_zero();
                self.leaves[leaf_index].current_limit = limit.clone();
            }
            if !application.has_pending_request(heartbeat.resolve_requested_partition()) {
                // Hadoop computes the user limit even then. One call has the whole side effect.
                if index == 0 {
                    self.resolve_user_limit(application_index, heartbeat.partition, heartbeat.mode);
                }
                continue;
            }
            let Some(user_excess) = self.compute_user_excess(application_index, heartbeat) else {
                continue;
            };
            let limits = AssignmentLimits {
                headroom: &headroom,
                user_excess: &user_excess,
            };
            match self.assign_to_application(application_index, heartbeat, limits) {
                AssignmentResult::Skipped => {}
                result => return result,
            }
        }
        AssignmentResult::Skipped
    }

    /// How far the user is above the user limit. `None` if releasing the application's reservations
    /// would not be enough (`AbstractLeafQueue.canAssignToUser`).
    fn compute_user_excess(
        &mut self,
        application_index: ApplicationIndex,
        heartbeat: NodeHeartbeat,
    ) -> Option<Resource> {
        let limit = self.resolve_user_limit(application_index, heartbeat.partition, heartbeat.mode);
        let context = &self.resource_context;
        let application = &self.applications[application_index];
        let used = &self.get_user(application).used;
        // The requested size is not added, so the last container may exceed the limit.
        let is_within_limit = |used: &Resource| context.compare_resources(used, &limit).is_le();
        if is_within_limit(&used[heartbeat.partition]) {
            return Some(context.zero.clone());
        }
        if !self.reservations_continue_looking {
            return None;
        }
        // Hadoop uses the default partition here, whatever the partition of the node.
        let reserved = &application.reserved[PartitionIndex::DEFAULT];
        if !is_within_limit(&used[PartitionIndex::DEFAULT].subtract(reserved)) {
            return None;
        }
        Some(used[heartbeat.partition].subtract(&limit))
    }
}
