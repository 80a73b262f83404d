//! Decides whether one application allocates on a node, reserves it or skips it, as Hadoop's
//! `RegularContainerAllocator` does.
//!
//! Receives the limits of queues and users as values, and knows nothing of the queue tree.

use super::CapacityScheduler;
use super::application::ResourceRequestId;
use super::assignment::{AssignmentResult, NodeHeartbeat};
use super::index::{ApplicationIndex, PartitionIndex};
use crate::resource::Resource;

#[derive(Clone, Copy)]
pub(super) struct AssignmentLimits<'a> {
    /// The leaf queue's limit minus its usage. It may be negative.
    pub(crate) headroom: &'a Resource,
    /// The amount by which the user exceeds the user limit.
    pub(crate) user_excess: &'a Resource,
}

#[derive(Clone, Copy)]
pub(super) struct AllocationProposal {
    pub(crate) request_id: ResourceRequestId,
    pub(crate) heartbeat: NodeHeartbeat,
    pub(crate) action: ProposedAction,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ProposedAction {
    Allocate,
    /// Allocates, and releases the oldest reservation of the request.
    AllocateAndUnreserve,
    /// The node does not have enough available resources yet.
    Reserve,
}

impl CapacityScheduler {
    /// Tries the application's requests in order of priority.
    pub(super) fn assign_to_application(
        &mut self,
        application_index: ApplicationIndex,
        heartbeat: NodeHeartbeat,
        limits: AssignmentLimits,
    ) -> AssignmentResult {
        let application = &self.applications[application_index];
        let is_am_request = !application.is_launched;
        if heartbeat.ignores_exclusivity() && is_am_request && !self.allows_non_exclusive_am {
            return AssignmentResult::Skipped;
        }
        for request_index in application.iter_submitted_indexes() {
            let request_id = ResourceRequestId {
                application_index,
                request_index,
            };
            if let Some(result) = self.assign_to_request(request_id, heartbeat, limits) {
                return result;
            }
        }
        AssignmentResult::Skipped
    }

    /// A request may reserve one node for each pending container, and more the longer it starves
    /// (`shouldAllocOrReserveNewContainer`).
    pub(super) fn should_allocate_or_reserve(&self, request_id: ResourceRequestId) -> bool {
        let request = self.get_request(request_id);
        let reserved_count = request.reservations.len();
        if request.pending_count > reserved_count || reserved_count == 0 {
            return request.pending_count > 0;
        }
        let context = &self.resource_context;
        let leaf_index = self.applications[request_id.application_index].leaf_index;
        let maximum = &self.leaves[leaf_index].maximum_allocation;
        let size_factor = context.calculator.compute_ratio(&request.size, maximum);
        // The cap is below 1, so that even a request of the maximum allocation can starve.
        let allocation_range = maximum.subtract(&context.minimum_allocation);
        let factor_cap = context.calculator.compute_ratio(&allocation_range, maximum);
        let starvation = request.re_reservation_count as f32 / reserved_count as f32
            * (1.0 - size_factor.min(factor_cap));
        starvation as usize + request.pending_count > reserved_count
    }

    /// `None` passes the node on to the application's next request (`PRIORITY_SKIPPED`).
    fn assign_to_request(
        &mut self,
        request_id: ResourceRequestId,
        heartbeat: NodeHeartbeat,
        limits: AssignmentLimits,
    ) -> Option<AssignmentResult> {
        let request = self.get_request(request_id);
        if request.pending_count == 0 {
            return None;
        }
        let matches_partition = request.partition == Some(heartbeat.resolve_requested_partition());
        if !matches_partition && !self.resource_context.version.checks_node_partition_last() {
            return None;
        }
        if !self.reservations_continue_looking && !self.should_allocate_or_reserve(request_id) {
            return None;
        }
        if !self.fits_headroom(request_id, heartbeat.partition, limits.headroom) {
            return Some(AssignmentResult::Blocked(limits.headroom.clone()));
        }
        // A request with a label counts no missed opportunities. In a non-exclusive partition it
        // therefore delays the application's later requests indefinitely.
        let has_label = request.partition != Some(PartitionIndex::DEFAULT);
        let is_delayed = has_label || self.record_missed_opportunity(request_id);
        if heartbeat.ignores_exclusivity() && is_delayed {
            return Some(AssignmentResult::Skipped);
        }
        if !matches_partition {
            return None;
        }
        let Some(action) = self.select_action(request_id, heartbeat, limits) else {
            return Some(AssignmentResult::Skipped);
        };
        Some(AssignmentResult::Proposed(AllocationProposal {
            request_id,
            heartbeat,
            action,
        }))
    }

    /// The reservations that the application could release count as headroom (`checkHeadroom`).
    fn fits_headroom(
        &self,
        request_id: ResourceRequestId,
        partition: PartitionIndex,
        headroom: &Resource,
    ) -> bool {
        let context = &self.resource_context;
        let size = &self.get_request(request_id).size;
        let available = if self.reservations_continue_looking {
            &headroom.add(&self.applications[request_id.application_index].reserved[partition])
        } else {
            headroom
        };
        if context.version.checks_headroom_per_resource() {
            context.calculator.fits_in(size, available)
        } else {
            context.compare_resources(available, size).is_ge()
        }
    }

    /// `None` skips the application (`assignContainer`).
    fn select_action(
        &mut self,
        request_id: ResourceRequestId,
        heartbeat: NodeHeartbeat,
        limits: AssignmentLimits,
    ) -> Option<ProposedAction> {
        let context = &self.resource_context;
        let calculator = context.calculator;
        let request =
            &self.applications[request_id.application_index].requests[request_id.request_index];
        let node_resource = &self.nodes.groups[heartbeat.group].node_resource;
        if !calculator.fits_in(&request.size, node_resource) {
            return None;
        }
        let fits_node = self.nodes.can_fit_container(heartbeat.node, &request.size);
        self.heartbeats.record_fit_check(request_id, fits_node);

        let queue_excess = request.size.subtract(limits.headroom);
        let excess = context.select_max_resource(&queue_excess, limits.user_excess);
        let must_unreserve =
            self.reservations_continue_looking && !calculator.fits_in(excess, &context.zero);
        if !must_unreserve && self.should_allocate_or_reserve(request_id) {
            return Some(if fits_node {
                ProposedAction::Allocate
            } else {
                ProposedAction::Reserve
            });
        }
        // One released reservation must cover the excess (`FiCaSchedulerApp.findNodeToUnreserve`).
        let covers_excess = !must_unreserve || calculator.fits_in(excess, &request.size);
        if fits_node && covers_excess && !request.reservations.is_empty() {
            return Some(ProposedAction::AllocateAndUnreserve);
        }
        None
    }
}
