//! An accepted application and its resource requests, as in Hadoop's `FiCaSchedulerApp`.
//!
//! Stores state only. Knows nothing of limits or of other applications.

use index_vec::IndexVec;

use super::PerPartition;
use super::index::{
    ApplicationIndex, LeafIndex, NodeIndex, PartitionIndex, QueueIndex, RequestIndex, UserIndex,
};
use crate::resource::{MEMORY, Resource};
use crate::scheduler::client::ContainerRole;

pub(crate) struct SchedulerApplication {
    pub(crate) queue_index: QueueIndex,
    pub(super) leaf_index: LeafIndex,
    pub(super) user_index: UserIndex,
    pub(super) priority: i32,
    /// The request for the ApplicationMaster, then those that the ApplicationMaster sends.
    pub(super) requests: IndexVec<RequestIndex, ResourceRequest>,
    /// `None` once the application is activated.
    pub(crate) activation_blocker: Option<ActivationBlocker>,
    /// The node of each container, in order of allocation.
    pub(crate) container_nodes: Vec<NodeIndex>,
    /// The number of its containers that have no label and run in a non-exclusive partition.
    pub(crate) non_exclusive_count: usize,
    /// The ApplicationMaster is running.
    pub(crate) is_launched: bool,
    /// Its pending requests make its user an active user of the queue.
    pub(super) is_counted_as_active: bool,
    pub(crate) reserved: PerPartition<Resource>,
    /// Includes `reserved`.
    pub(crate) used: PerPartition<Resource>,
}

/// A request for containers of one size and priority.
pub(crate) struct ResourceRequest {
    pub(crate) size: Resource,
    /// `None` for a label that the cluster does not have.
    pub(crate) partition: Option<PartitionIndex>,
    pub(crate) pending_count: usize,
    pub(crate) allocated_count: usize,
    /// The oldest first.
    pub(super) reservations: Vec<Reservation>,
    /// The number of heartbeats from its reserved nodes since `reservations` last changed.
    pub(super) re_reservation_count: u32,
    /// The number of nodes that it was tried on since its last proposal in the default partition.
    pub(super) missed_opportunity_count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reservation {
    pub(crate) node: NodeIndex,
    pub(crate) partition: PartitionIndex,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct ResourceRequestId {
    pub(crate) application_index: ApplicationIndex,
    pub(crate) request_index: RequestIndex,
}

/// Why an application is not activated, with the limit that applied at the time.
#[derive(Debug, PartialEq)]
pub(crate) enum ActivationBlocker {
    UserMaxParallelApps(i32),
    /// The limit of the leaf or of one of its ancestors.
    QueueMaxParallelApps {
        queue_index: QueueIndex,
        limit: i32,
    },
    AmLimit(Resource),
    UserAmLimit(Resource),
    NoNodes,
}

impl ResourceRequest {
    pub(crate) fn new(
        size: Resource,
        partition: Option<PartitionIndex>,
        pending_count: usize,
    ) -> Self {
        Self {
            size,
            partition,
            pending_count,
            allocated_count: 0,
            reservations: Vec::new(),
            re_reservation_count: 0,
            missed_opportunity_count: 0,
        }
    }
}

impl SchedulerApplication {
    pub(crate) fn am_request(&self) -> &ResourceRequest {
        &self.requests[RequestIndex::AM]
    }

    /// All requests but the one for the ApplicationMaster.
    pub(crate) fn group_requests(&self) -> &[ResourceRequest] {
        &self.requests.raw[1..]
    }

    /// Excludes the ApplicationMaster.
    pub(crate) fn count_allocated_containers(&self) -> usize {
        let requests = self.group_requests().iter();
        requests.map(|request| request.allocated_count).sum()
    }

    /// The role of the first pending request or, if none is pending, of the first group.
    pub(crate) fn find_current_role(&self) -> ContainerRole {
        let groups = self.group_requests();
        if !self.is_launched || groups.is_empty() {
            return ContainerRole::Am;
        }
        match groups.iter().position(|request| request.pending_count > 0) {
            Some(index) => ContainerRole::Group(index),
            None => ContainerRole::Group(0),
        }
    }

    pub(crate) fn find_current_request(&self) -> &ResourceRequest {
        self.get_request(self.find_current_role())
    }

    pub(crate) fn get_request(&self, role: ContainerRole) -> &ResourceRequest {
        match role {
            ContainerRole::Am => self.am_request(),
            ContainerRole::Group(index) => &self.group_requests()[index],
        }
    }

    pub(crate) fn count_reserved_nodes(&self, partition: PartitionIndex) -> usize {
        self.requests
            .iter()
            .flat_map(|request| &request.reservations)
            .filter(|reservation| reservation.partition == partition)
            .count()
    }

    pub(crate) fn has_same_queue_and_user(&self, other: &Self) -> bool {
        self.queue_index == other.queue_index && self.user_index == other.user_index
    }

    /// The requests that were last sent to the scheduler, pending or not.
    pub(super) fn iter_submitted_indexes(&self) -> impl Iterator<Item = RequestIndex> + use<> {
        let range = if self.is_launched {
            1..self.requests.len()
        } else {
            0..1
        };
        range.map(RequestIndex::new)
    }

    pub(super) fn iter_pending_requests(&self) -> impl Iterator<Item = &ResourceRequest> {
        self.iter_submitted_indexes()
            .map(|index| &self.requests[index])
            .filter(|request| request.pending_count > 0)
    }

    pub(super) fn has_pending_request(&self, partition: PartitionIndex) -> bool {
        self.iter_pending_requests()
            .any(|request| request.partition == Some(partition))
    }

    /// The sort key of the fair ordering policy (`FairOrderingPolicy.getMagnitude`).
    pub(super) fn compute_magnitude(&self, size_based_weight: bool) -> f64 {
        let used_mb: f64 = self
            .requests
            .iter()
            .map(|request| request.allocated_count as f64 * request.size[MEMORY] as f64)
            .sum();
        if !size_based_weight || used_mb == 0.0 {
            return used_mb;
        }
        let pending_mb: f64 = self
            .iter_pending_requests()
            .map(|request| request.pending_count as f64 * request.size[MEMORY] as f64)
            .sum();
        used_mb / ((used_mb + pending_mb).ln_1p() / std::f64::consts::LN_2)
    }
}
