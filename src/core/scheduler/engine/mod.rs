//! A model of Hadoop's `CapacityScheduler`: it allocates containers, one node heartbeat at a time.
//!
//! An application passes through the modules in this order:
//!
//! 1. `activation` accepts it in a leaf queue, and activates it within the limits of `am_limit`.
//! 2. `heartbeats` lets the nodes report in turn.
//! 3. `assignment` passes a node down the queue tree, in the order of `queue_ordering` and within
//!    the queues' limits and the `user_limit`.
//! 4. `allocator` proposes a container or a reservation for one of its requests.
//! 5. `commit` validates the proposal and applies it.
//!
//! `headroom` and `blocker` are read-only queries. Only queues that have an application at or below
//! them are registered. The engine knows nothing of jobs, clocks, locality or user-facing text.

mod activation;
mod allocator;
mod am_limit;
mod application;
mod assignment;
mod blocker;
mod commit;
mod headroom;
mod heartbeats;
mod index;
mod leaf_queue;
mod nodes;
mod queue;
mod queue_ordering;
#[cfg(test)]
pub(super) mod test_support;
mod user_limit;
mod users;

pub(crate) use activation::ApplicationSubmission;
pub(crate) use am_limit::UserAmLimitInput;
pub(crate) use application::{ActivationBlocker, ResourceRequest, SchedulerApplication};
pub(crate) use blocker::AllocationBlocker;
pub(crate) use headroom::{UserHeadroom, UserLimitBasis};
pub(crate) use index::{ApplicationIndex, NodeIndex, PartitionIndex, QueueIndex};
pub(crate) use queue::{QueuePartitionState, SchedulerQueue};
pub(crate) use queue_ordering::QueueUtilization;
pub(crate) use user_limit::{UserLimitCalculator, UserLimitSettings};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::QueuePath;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::config::queue_tree::QueueId;
use crate::model::analysis::{Analysis, ResourceContext};
use crate::resource::Resource;
use crate::resource::cluster::Cluster;
use application::ResourceRequestId;
use heartbeats::HeartbeatState;
use index::LeafIndex;
use leaf_queue::LeafQueueState;
use nodes::NodeTracker;
use users::QueueUser;

const NON_EXCLUSIVE_AM_KEY: &str =
    "yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation";

/// One value for each partition.
type PerPartition<T> = IndexVec<PartitionIndex, T>;

pub(crate) struct CapacityScheduler {
    pub(crate) resource_context: ResourceContext,
    pub(crate) partitions: PerPartition<PartitionState>,
    pub(crate) nodes: NodeTracker,
    pub(crate) queues: IndexVec<QueueIndex, SchedulerQueue>,
    pub(crate) applications: IndexVec<ApplicationIndex, SchedulerApplication>,
    leaves: IndexVec<LeafIndex, LeafQueueState>,
    queue_indexes_by_path: FxHashMap<QueuePath, QueueIndex>,
    /// The applications of each user that count toward `max-parallel-apps`.
    runnable_app_counts_by_user: FxHashMap<String, i32>,
    /// An application may release a reservation to allocate on another node.
    reservations_continue_looking: bool,
    /// An ApplicationMaster without a label may run in a non-exclusive partition.
    allows_non_exclusive_am: bool,
    max_assignments_per_heartbeat: i32,
    heartbeats: HeartbeatState,
}

pub(crate) struct PartitionState {
    /// The sum of its nodes' resources.
    pub(crate) total: Resource,
    /// Its idle resources may be allocated to requests without a label.
    pub(crate) is_non_exclusive: bool,
    /// The number of containers that were allocated in that way.
    pub(crate) non_exclusive_count: usize,
}

/// Which requests a node may serve, as in Hadoop's `SchedulingMode`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SchedulingMode {
    /// Requests for the node's partition.
    RespectExclusivity,
    /// Requests for the default partition, on a node of a non-exclusive partition.
    IgnoreExclusivity,
}

impl CapacityScheduler {
    pub(crate) fn new(
        configuration: &Configuration,
        analysis: &Analysis,
        cluster: &Cluster,
    ) -> Self {
        let mut scheduler = Self {
            resource_context: ResourceContext::from_analysis(analysis),
            partitions: build_partitions(analysis, cluster),
            nodes: NodeTracker::new(analysis, cluster),
            queues: IndexVec::new(),
            applications: IndexVec::new(),
            leaves: IndexVec::new(),
            queue_indexes_by_path: FxHashMap::default(),
            runnable_app_counts_by_user: FxHashMap::default(),
            reservations_continue_looking: configuration
                .is_enabled(Key::ReservationsContinueLookAllNodes),
            allows_non_exclusive_am: allows_non_exclusive_am(configuration, analysis),
            max_assignments_per_heartbeat: read_max_assignments(configuration),
            heartbeats: HeartbeatState::default(),
        };
        scheduler.register_queue(configuration, analysis, QueueId::ROOT);
        scheduler
    }

    pub(crate) fn find_queue_index(&self, path: &str) -> Option<QueueIndex> {
        self.queue_indexes_by_path.get(path).copied()
    }

    /// The queue, its parent, and so on up to root.
    pub(crate) fn iter_ancestors(
        &self,
        queue_index: QueueIndex,
    ) -> impl Iterator<Item = QueueIndex> {
        std::iter::successors(Some(queue_index), |&index| self.queues[index].parent)
    }

    pub(crate) fn get_queue_partition(
        &self,
        queue_index: QueueIndex,
        partition: PartitionIndex,
    ) -> &QueuePartitionState {
        &self.queues[queue_index].partitions[partition]
    }

    pub(crate) fn has_non_exclusive_partition(&self) -> bool {
        self.partitions.iter().any(|state| state.is_non_exclusive)
    }

    fn get_user(&self, application: &SchedulerApplication) -> &QueueUser {
        &self.leaves[application.leaf_index].users.entries[application.user_index]
    }

    fn get_request(&self, id: ResourceRequestId) -> &ResourceRequest {
        &self.applications[id.application_index].requests[id.request_index]
    }

    fn get_request_mut(&mut self, id: ResourceRequestId) -> &mut ResourceRequest {
        &mut self.applications[id.application_index].requests[id.request_index]
    }

    /// Calls `update` for each queue of [`iter_ancestors`](Self::iter_ancestors).
    fn update_ancestors(
        &mut self,
        queue_index: QueueIndex,
        mut update: impl FnMut(&mut Self, QueueIndex),
    ) {
        let mut next = Some(queue_index);
        while let Some(ancestor) = next {
            update(self, ancestor);
            next = self.queues[ancestor].parent;
        }
    }
}

fn build_partitions(analysis: &Analysis, cluster: &Cluster) -> PerPartition<PartitionState> {
    let mut partitions = PerPartition::new();
    for total in &analysis.totals.partitions {
        let mut labels = cluster.labels.iter();
        partitions.push(PartitionState {
            total: total.resource.clone(),
            is_non_exclusive: labels.any(|label| label.name == total.label && !label.exclusive),
            non_exclusive_count: 0,
        });
    }
    partitions
}

fn allows_non_exclusive_am(configuration: &Configuration, analysis: &Analysis) -> bool {
    analysis.settings.version.has_am_label_settings()
        && configuration
            .get(NON_EXCLUSIVE_AM_KEY)
            .is_some_and(|text| java::parse_boolean(&text) == Some(true))
}

/// The limits of `CapacityScheduler.canAllocateMore`.
fn read_max_assignments(configuration: &Configuration) -> i32 {
    const UNLIMITED: i32 = -1;
    if !configuration.is_enabled(Key::MultipleAssignments) {
        return 1;
    }
    // Every request is for any node, so Hadoop counts every assignment as off-switch.
    let max_off_switch = configuration.get_int(Key::MaximumOffSwitchAssignments);
    match configuration.get_int(Key::MaximumContainerAssignments) {
        UNLIMITED => max_off_switch,
        max_containers => max_containers.min(max_off_switch),
    }
}
