//! The facts that an explanation records, as values. Contains no wording.

use super::cause::LimitKind;
use crate::model::diagnostic::Diagnostic;
use crate::resource::Resource;
use crate::scheduler::engine::{ApplicationIndex, PartitionIndex, QueueIndex, UserHeadroom};
use crate::scheduler::preemption::PreemptionBlocker;

/// One statement about why the current request of an application is pending.
pub(super) enum PendingReason {
    UserMaxParallelApps(i32),
    QueueMaxParallelApps {
        queue_index: QueueIndex,
        limit: i32,
    },
    NoNodes,
    UnknownLabel,
    AmLimit(AmLimitUsage),
    UserLimit(Box<UserLimitUsage>),
    MaximumCapacity(MaxCapacityUsage),
    NoCapacity {
        queue_index: QueueIndex,
        key: String,
    },
    /// A second limit also allows no further container.
    AlsoLimitedBy(LimitKind),
    PartitionAlsoFull(ResourceConsumers),

    EmptyPartition,
    AbsentResource {
        resource_index: usize,
        alternative: Option<PartitionIndex>,
    },
    NodeSize,
    OnlyNonExclusiveNodes,
    PartitionFull {
        available: i64,
        is_reserved: bool,
        consumers: ResourceConsumers,
    },
    /// ApplicationMasters use a large part of the partition.
    AmUsage {
        resource_index: usize,
        used: i64,
    },
    FittingNodesReserved(ResourceConsumers),
    /// Some node has enough of each resource type, but no node has enough of all.
    NoNodeFitsAllTypes(ResourceConsumers),
    NoNodeFits {
        available: i64,
        consumers: ResourceConsumers,
    },

    QueueFull {
        queue_index: QueueIndex,
        resource_index: usize,
        used: i64,
        limit: i64,
    },
    Headroom {
        resource_index: usize,
        available: i64,
    },
    BlockedBy(ApplicationIndex),
    OwnReservations {
        reserved: Resource,
        node_count: usize,
    },
    Undetermined,

    /// The number of containers without a label in the non-exclusive partition.
    NonExclusiveUsage(usize),
    /// The number of the application's containers in non-exclusive partitions.
    OwnNonExclusiveUsage(usize),
    OverCapacity {
        queue_index: QueueIndex,
        preemption: PreemptionPrediction,
    },
    IntraQueuePreemption,
    Normalization {
        requested_mb: i64,
    },
    MisspelledMaximum(Box<Diagnostic>),
}

/// Whether preemption reclaims what a queue uses above its guarantee.
#[derive(Clone, Copy)]
pub(super) enum PreemptionPrediction {
    Blocked(PreemptionBlocker),
    DisabledForQueue,
    ExcessIgnored,
    Expected,
}

/// The amounts are those of the limiting resource type, here and in the next structs.
#[derive(Clone, Copy)]
pub(super) struct AmLimitUsage {
    pub(crate) is_user_limit: bool,
    pub(crate) am_percent: f32,
    pub(crate) resource_index: usize,
    pub(crate) limit: i64,
    pub(crate) used: i64,
    pub(crate) am_size: i64,
    /// The queue's AM limit on an idle cluster, which `show` and the inspector display.
    pub(crate) idle_limit: i64,
}

#[derive(Clone)]
pub(super) struct UserLimitUsage {
    pub(crate) headroom: UserHeadroom,
    /// The dominant resource type of the user's usage.
    pub(crate) used_resource: usize,
    /// The type in which the limit is displayed. It differs where the usage far exceeds the limit.
    pub(crate) limit_resource: usize,
    /// The usage exceeds the limit by more than one container.
    pub(crate) exceeds_limit: bool,
    /// The user's applications in the queue.
    pub(crate) consumers: ResourceConsumers,
}

#[derive(Clone)]
pub(super) struct MaxCapacityUsage {
    /// The leaf or the ancestor with the tightest maximum.
    pub(crate) queue_index: QueueIndex,
    pub(crate) resource_index: usize,
    pub(crate) maximum: i64,
    /// How far one more container would exceed the maximum.
    pub(crate) deficit: i64,
    pub(crate) consumers: ResourceConsumers,
}

#[derive(Clone, Copy)]
pub(super) struct PartitionAvailability {
    pub(crate) resource_index: usize,
    /// Includes `reserved_by_application`.
    pub(crate) available: i64,
    pub(crate) reserved_by_application: i64,
    pub(crate) reserved_by_others: i64,
}

/// The applications that use one resource type.
#[derive(Clone)]
pub(super) struct ResourceConsumers {
    pub(crate) resource_index: usize,
    /// The largest consumers, in descending order.
    pub(crate) largest: Vec<ResourceConsumer>,
    /// The number of further consumers, and their total usage.
    pub(crate) other_count: usize,
    pub(crate) other_used: i64,
    /// The job that uses the most, other than the job that is explained.
    pub(crate) largest_competing_job: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct ResourceConsumer {
    pub(crate) application_index: ApplicationIndex,
    pub(crate) allocated: i64,
    pub(crate) reserved: i64,
    pub(crate) reserved_node_count: usize,
}
