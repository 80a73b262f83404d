//! Why the nodes of a partition cannot fit a request: none is suitable, or all are too full.
//!
//! Knows nothing of the limits of queues and users.

use super::cause::{LimitKind, RecordedCause};
use super::pending::PendingRequest;
use super::reason::PendingReason;
use crate::config::keys::Key;
use crate::resource::MEMORY;
use crate::scheduler::engine::{PartitionIndex, QueueIndex};

impl PendingRequest<'_> {
    /// `None` if the request would fit on some node of the partition that were empty.
    pub(crate) fn find_unsuitable_partition(&self) -> Option<RecordedCause> {
        if self
            .scheduler
            .fits_empty_node(&self.request.size, self.partition)
        {
            return None;
        }
        let total = self.partition_total();
        let resource_index = self.find_limiting_resource(total);
        let mut cause = if total.is_zero() {
            self.explain_empty_partition()
        } else if total[resource_index] > 0 {
            RecordedCause::new(LimitKind::NodeSize, PendingReason::NodeSize)
        } else {
            let mut partitions = self.simulation.analysis.partitions.iter();
            let alternative = partitions.position(|other| other.total[resource_index] > 0);
            let reason = PendingReason::AbsentResource {
                resource_index,
                alternative: alternative.map(PartitionIndex::new),
            };
            RecordedCause::new(LimitKind::AbsentResource, reason)
        };
        if self.partition == PartitionIndex::DEFAULT
            && self.application.is_launched
            && self.scheduler.has_non_exclusive_partition()
        {
            cause.reasons.push(PendingReason::OnlyNonExclusiveNodes);
        }
        Some(cause)
    }

    /// The partition as a whole has too little available.
    pub(crate) fn explain_full_partition(&self) -> RecordedCause {
        let available = self.compute_available_resource(QueueIndex::ROOT);
        let resource_index = self.find_limiting_resource(&available);
        let unallocated = available.add(&self.compute_reserved_by_others());
        let is_reserved = self.count_fitting_containers(&unallocated) > 0;
        let limit = if is_reserved {
            LimitKind::ReservedNodes
        } else {
            LimitKind::PartitionFull
        };
        let consumers = self.find_all_consumers(resource_index);
        let competing_job = consumers.largest_competing_job;
        let reason = PendingReason::PartitionFull {
            available: available[resource_index],
            is_reserved,
            consumers,
        };
        let mut cause = RecordedCause::new(limit, reason);
        cause.competing_job = competing_job;
        self.add_underlying_cause(&mut cause, self.find_over_capacity_queue(resource_index));

        // ApplicationMasters are reported once they use a third of the partition.
        let used = self
            .scheduler
            .get_queue_am_used(self.application, self.partition)[resource_index];
        if cause.limit == LimitKind::PartitionFull
            && self.scheduler.applications.len() > 1
            && used * 3 >= self.partition_total()[resource_index]
        {
            cause.reasons.push(PendingReason::AmUsage {
                resource_index,
                used,
            });
        }
        cause
    }

    /// The partition has enough available, but no single node has.
    pub(crate) fn explain_fragmentation(&self) -> RecordedCause {
        let node = self
            .scheduler
            .find_best_fit_node(self.application_index, self.partition);
        let consumers = self.find_all_consumers(node.resource_index);
        let competing_job = consumers.largest_competing_job;
        let mut cause = if node.fits_reserved_node {
            RecordedCause::new(
                LimitKind::ReservedNodes,
                PendingReason::FittingNodesReserved(consumers),
            )
        } else if node.fits_resource_elsewhere {
            RecordedCause::new(
                LimitKind::Fragmentation,
                PendingReason::NoNodeFitsAllTypes(consumers),
            )
        } else {
            let available = node.available;
            RecordedCause::new(
                LimitKind::Fragmentation,
                PendingReason::NoNodeFits {
                    available,
                    consumers,
                },
            )
        };
        cause.competing_job = competing_job;
        cause.is_fragmented = !node.fits_reserved_node
            && (node.fits_resource_elsewhere || node.resource_index == MEMORY);
        self.add_underlying_cause(&mut cause, None);
        cause
    }

    /// The queue's default label is the cause, unless the request has a label of its own.
    fn explain_empty_partition(&self) -> RecordedCause {
        let cause = RecordedCause::new(LimitKind::EmptyPartition, PendingReason::EmptyPartition);
        let demand = self.simulation.resolve_demand(self.job_index);
        let group = demand.get_group(self.application.find_current_role());
        if group.is_some_and(|group| group.request.label.is_some()) {
            return cause;
        }
        let id = self.queue().id;
        let key = self
            .simulation
            .find_effective_key(id, "", Key::DefaultNodeLabelExpression);
        cause.with_queue_key(self.application.queue_index, key)
    }
}
