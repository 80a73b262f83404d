//! Validates a proposal and applies it to the application, the user, the queues and the node.
//!
//! This is the only module that changes usage. It does not select nodes or applications.

use super::allocator::{AllocationProposal, ProposedAction};
use super::application::{Reservation, ResourceRequestId};
use super::assignment::NodeHeartbeat;
use super::index::{ApplicationIndex, PartitionIndex};
use super::{CapacityScheduler, SchedulingMode};
use crate::resource::Resource;

impl CapacityScheduler {
    /// The `accept` methods of leaf and parent queues. Unlike assignment, they compare every
    /// enforced resource type with the maximum of each ancestor.
    pub(super) fn can_commit_proposal(&mut self, proposal: AllocationProposal) -> bool {
        let NodeHeartbeat {
            partition, mode, ..
        } = proposal.heartbeat;
        let application_index = proposal.request_id.application_index;
        let user_limit = self.resolve_user_limit(application_index, partition, mode);
        let context = &self.resource_context;
        let application = &self.applications[application_index];
        let size = &self.get_request(proposal.request_id).size;
        let unreserves = proposal.action == ProposedAction::AllocateAndUnreserve;

        let released = if unreserves { size } else { &context.zero };
        let user_used = self.get_user(application).used[partition].subtract(released);
        if context.compare_resources(&user_used, &user_limit).is_gt() {
            return false;
        }
        let net_increase = if unreserves { &context.zero } else { size };
        self.iter_ancestors(application.queue_index)
            .all(|ancestor| {
                let queue = self.get_queue_partition(ancestor, partition);
                let maximum = match mode {
                    SchedulingMode::RespectExclusivity => &queue.effective_max,
                    SchedulingMode::IgnoreExclusivity => &self.partitions[partition].total,
                };
                context
                    .calculator
                    .fits_in(&queue.used.add(net_increase), maximum)
            })
    }

    pub(super) fn commit_proposal(&mut self, proposal: AllocationProposal) {
        match proposal.action {
            ProposedAction::Reserve => self.reserve_node(proposal),
            ProposedAction::Allocate | ProposedAction::AllocateAndUnreserve => {
                self.allocate_container(proposal);
            }
        }
    }

    /// Starts the ApplicationMaster, which sends all of its requests at once.
    pub(super) fn launch_am(&mut self, application_index: ApplicationIndex) {
        let application = &mut self.applications[application_index];
        application.is_launched = true;
        let requested_partitions: Vec<_> = application
            .iter_pending_requests()
            .map(|request| request.partition)
            .collect();
        if requested_partitions.is_empty() {
            return;
        }
        self.register_pending_requests(application_index);
        let application = &self.applications[application_index];
        // An unmanaged ApplicationMaster runs even while its application is not activated.
        if application.activation_blocker.is_none() {
            self.leaves[application.leaf_index]
                .reorder_application(&self.applications, application_index);
        }
        // The response to the ApplicationMaster includes its headroom, so Hadoop computes the user
        // limit (`FiCaSchedulerApp.getHeadroom`). Only the side effect matters here.
        for partition in requested_partitions {
            let partition = partition.unwrap_or(PartitionIndex::DEFAULT);
            let mode = SchedulingMode::RespectExclusivity;
            self.resolve_user_limit(application_index, partition, mode);
        }
    }

    /// Adds the submitted requests to the pending demand of the user and the queues.
    pub(super) fn register_pending_requests(&mut self, application_index: ApplicationIndex) {
        let application = &mut self.applications[application_index];
        let users = &mut self.leaves[application.leaf_index].users;
        // A request makes its user active only if the user has an activated application by then
        // (`UsersManager.activateApplication`).
        application.is_counted_as_active =
            users.entries[application.user_index].active_application_count > 0;
        if application.is_counted_as_active {
            users.add_requesting_application(application.user_index);
        }
        for request_index in application.iter_submitted_indexes() {
            let request_id = ResourceRequestId {
                application_index,
                request_index,
            };
            if self.get_request(request_id).pending_count > 0 {
                self.update_pending_request_count(request_id, 1);
            }
        }
    }

    pub(super) fn unreserve_node(
        &mut self,
        request_id: ResourceRequestId,
        reservation: Reservation,
    ) {
        self.nodes.remove_reservation(reservation.node);
        let request = self.get_request_mut(request_id);
        request.reservations.retain(|&other| other != reservation);
        request.re_reservation_count = 0;
        let delta = request.size.negate();
        self.update_reserved_resource(request_id.application_index, reservation.partition, &delta);
    }

    fn reserve_node(&mut self, proposal: AllocationProposal) {
        let request_id = proposal.request_id;
        let NodeHeartbeat {
            node, partition, ..
        } = proposal.heartbeat;
        self.nodes.add_reservation(node, request_id);
        let request = self.get_request_mut(request_id);
        request.reservations.push(Reservation { node, partition });
        request.re_reservation_count = 0;
        let size = request.size.clone();
        self.update_reserved_resource(request_id.application_index, partition, &size);
    }

    fn allocate_container(&mut self, proposal: AllocationProposal) {
        let request_id = proposal.request_id;
        let application_index = request_id.application_index;
        let NodeHeartbeat {
            node, partition, ..
        } = proposal.heartbeat;
        let request = self.get_request_mut(request_id);
        let size = request.size.clone();
        request.pending_count -= 1;
        request.allocated_count += 1;
        if request.pending_count == 0 {
            self.complete_request(request_id);
        }
        let application = &mut self.applications[application_index];
        let leaf_index = application.leaf_index;
        application.container_nodes.push(node);
        if proposal.heartbeat.ignores_exclusivity() {
            application.non_exclusive_count += 1;
            self.partitions[partition].non_exclusive_count += 1;
        }
        self.nodes.allocate_container(node, &size);
        if proposal.action == ProposedAction::AllocateAndUnreserve {
            let oldest = self.get_request(request_id).reservations[0];
            self.unreserve_node(request_id, oldest);
        }
        self.update_used_resource(application_index, partition, &size);
        self.leaves[leaf_index].reorder_application(&self.applications, application_index);
    }

    /// Removes a request that has all of its containers from the pending demand.
    fn complete_request(&mut self, request_id: ResourceRequestId) {
        let application = &self.applications[request_id.application_index];
        let is_satisfied = application.iter_pending_requests().next().is_none();
        if is_satisfied && application.is_counted_as_active {
            let users = &mut self.leaves[application.leaf_index].users;
            users.remove_requesting_application(application.user_index);
        }
        self.update_pending_request_count(request_id, -1);
    }

    fn update_pending_request_count(&mut self, request_id: ResourceRequestId, delta: isize) {
        let Some(partition) = self.get_request(request_id).partition else {
            return;
        };
        let queue_index = self.applications[request_id.application_index].queue_index;
        self.update_ancestors(queue_index, |scheduler, ancestor| {
            let queue = &mut scheduler.queues[ancestor].partitions[partition];
            queue.pending_request_count = queue.pending_request_count.saturating_add_signed(delta);
        });
    }

    /// Reserved resources also count as used.
    fn update_reserved_resource(
        &mut self,
        application_index: ApplicationIndex,
        partition: PartitionIndex,
        delta: &Resource,
    ) {
        let application = &mut self.applications[application_index];
        application.reserved[partition] = application.reserved[partition].add(delta);
        let queue_index = application.queue_index;
        self.update_ancestors(queue_index, |scheduler, ancestor| {
            let queue = &mut scheduler.queues[ancestor].partitions[partition];
            queue.reserved = queue.reserved.add(delta);
        });
        self.update_used_resource(application_index, partition, delta);
    }

    fn update_used_resource(
        &mut self,
        application_index: ApplicationIndex,
        partition: PartitionIndex,
        delta: &Resource,
    ) {
        let application = &mut self.applications[application_index];
        application.used[partition] = application.used[partition].add(delta);

        let calculator = self.resource_context.calculator;
        let total = &self.partitions[partition].total;
        let compute_ratio = |used: &Resource| calculator.compute_ratio(used, total);
        let users = &mut self.leaves[application.leaf_index].users;
        users.update_used_resource(application.user_index, partition, delta, compute_ratio);

        let queue_index = application.queue_index;
        self.update_ancestors(queue_index, |scheduler, ancestor| {
            let queue = &mut scheduler.queues[ancestor].partitions[partition];
            queue.used = queue.used.add(delta);
            scheduler.reorder_queue(ancestor, partition);
        });
    }
}
