//! The cause of a request that stays pending although no limit of the breakdown binds.

use super::cause::{LimitKind, RecordedCause};
use super::pending::PendingRequest;
use super::reason::PendingReason;
use crate::config::keys::Key;
use crate::scheduler::engine::{AllocationBlocker, ApplicationIndex, QueueIndex};

impl PendingRequest<'_> {
    pub(crate) fn explain_blocker(&self) -> RecordedCause {
        let mut cause = match self
            .scheduler
            .find_allocation_blocker(self.application_index, self.partition)
        {
            Some(AllocationBlocker::QueueFull { queue_index, limit }) => {
                let used = &self.get_queue_state(queue_index).used;
                let resource_index = self.find_dominant_resource(used);
                let reason = PendingReason::QueueFull {
                    queue_index,
                    resource_index,
                    used: used[resource_index],
                    limit: limit[resource_index],
                };
                self.attribute_reason_to_maximum(queue_index, reason)
            }
            Some(AllocationBlocker::Headroom(headroom)) => {
                let resource_index = self.find_limiting_resource(&headroom);
                let available = headroom[resource_index];
                let reason = PendingReason::Headroom {
                    resource_index,
                    available,
                };
                self.attribute_reason_to_maximum(self.application.queue_index, reason)
            }
            Some(AllocationBlocker::BlockedApplication(other)) => {
                self.explain_blocking_application(other)
            }
            Some(AllocationBlocker::ReservedByApplication) => {
                self.explain_application_reservations()
            }
            None => RecordedCause::new(LimitKind::SchedulingOrder, PendingReason::Undetermined),
        };
        let resource_index =
            self.find_dominant_resource(&self.get_queue_state(QueueIndex::ROOT).used);
        cause.competing_job = self
            .find_all_consumers(resource_index)
            .largest_competing_job;
        cause
    }

    /// Names the nearest maximum at or above the queue that is below its parent's, if there is one.
    fn attribute_reason_to_maximum(
        &self,
        queue_index: QueueIndex,
        reason: PendingReason,
    ) -> RecordedCause {
        let mut ancestors = self.scheduler.iter_ancestors(queue_index);
        match ancestors.find(|&ancestor| {
            self.scheduler
                .has_maximum_below_parent(ancestor, self.partition)
        }) {
            Some(ancestor) => self.build_maximum_cause(ancestor, reason),
            None => RecordedCause::new(LimitKind::PartitionFull, reason),
        }
    }

    fn explain_blocking_application(&self, other: ApplicationIndex) -> RecordedCause {
        let cause = RecordedCause::new(LimitKind::SchedulingOrder, PendingReason::BlockedBy(other));
        let queue_index = self.application.queue_index;
        if self.scheduler.applications[other].queue_index != queue_index {
            return cause;
        }
        let key = self
            .simulation
            .find_effective_key(self.queue().id, "", Key::LeafOrderingPolicy);
        cause.with_queue_key(queue_index, key)
    }

    fn explain_application_reservations(&self) -> RecordedCause {
        let reason = PendingReason::OwnReservations {
            reserved: self.application.reserved[self.partition].clone(),
            node_count: self.application.count_reserved_nodes(self.partition),
        };
        RecordedCause {
            is_fragmented: true,
            ..RecordedCause::new(LimitKind::ReservedNodes, reason)
        }
    }
}
