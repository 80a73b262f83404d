//! The types for the one limit that stops a job. `cause_selection` decides which limit that is.

use super::reason::PendingReason;
use crate::scheduler::admission::{Rejection, RejectionReason};
use crate::scheduler::engine::QueueIndex;

/// A cause with its message, for display.
#[derive(Clone, Debug, PartialEq)]
pub struct LimitCause {
    pub limit: LimitKind,
    /// The full name of the property, if one is the cause.
    pub key: Option<String>,
    pub(crate) queue: Option<String>,
    pub message: String,
    /// The index of the other job that uses the most of the resource that this job lacks.
    pub(crate) competing_job: Option<usize>,
    /// The partition has enough memory available, but no single node has.
    pub(crate) is_fragmented: bool,
}

/// The values from which a [`LimitCause`] is rendered, for an accepted application.
pub(super) struct RecordedCause {
    pub(crate) limit: LimitKind,
    pub(crate) key: Option<String>,
    /// The queue that `key` belongs to. `None` stands for the application's queue.
    pub(crate) queue_index: Option<QueueIndex>,
    /// The main reason first.
    pub(crate) reasons: Vec<PendingReason>,
    pub(crate) competing_job: Option<usize>,
    pub(crate) is_fragmented: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimitKind {
    Rejection(RejectionReason),
    MaxParallelApps,
    AmLimit,
    UserAmLimit,
    UserLimit,
    MaximumCapacity,
    NoCapacity,
    UnknownLabel,
    EmptyPartition,
    /// The partition's nodes have none of a requested resource type.
    AbsentResource,
    /// The partition's nodes are smaller than the request.
    NodeSize,
    /// The partition is full, and none of the next four variants is the reason.
    PartitionFull,
    ReservedNodes,
    OtherQueueOverCapacity,
    NonExclusiveAllocation,
    MinimumAllocation,
    Fragmentation,
    /// Another application is served first, and its request does not fit.
    SchedulingOrder,
}

impl LimitKind {
    /// The name in JSON output. Scripts match on it, so it never changes.
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::Rejection(reason) => reason.id(),
            Self::MaxParallelApps => "max-parallel-apps",
            Self::AmLimit => "am-limit",
            Self::UserAmLimit => "user-am-limit",
            Self::UserLimit => "user-limit",
            Self::MaximumCapacity => "maximum-capacity",
            Self::NoCapacity => "no-capacity",
            Self::PartitionFull => "partition-available",
            Self::UnknownLabel => "unknown-label",
            Self::EmptyPartition => "empty-partition",
            Self::AbsentResource => "missing-resource",
            Self::NodeSize => "node-size",
            Self::ReservedNodes => "reserved-containers",
            Self::OtherQueueOverCapacity => "other-queues-over-capacity",
            Self::NonExclusiveAllocation => "non-exclusive-allocation",
            Self::MinimumAllocation => "minimum-allocation",
            Self::Fragmentation => "node-fragmentation",
            Self::SchedulingOrder => "ordering-policy",
        }
    }
}

impl RecordedCause {
    pub(crate) fn new(limit: LimitKind, reason: PendingReason) -> Self {
        Self {
            limit,
            key: None,
            queue_index: None,
            reasons: vec![reason],
            competing_job: None,
            is_fragmented: false,
        }
    }

    pub(crate) fn with_global_key(mut self, key: String) -> Self {
        self.key = Some(key);
        self
    }

    pub(crate) fn with_queue_key(mut self, queue_index: QueueIndex, key: String) -> Self {
        self.key = Some(key);
        self.queue_index = Some(queue_index);
        self
    }
}

impl From<&Rejection> for LimitCause {
    fn from(rejection: &Rejection) -> Self {
        Self {
            limit: LimitKind::Rejection(rejection.reason),
            key: rejection.key.clone(),
            queue: rejection.queue.clone(),
            message: rejection.message.clone(),
            competing_job: None,
            is_fragmented: false,
        }
    }
}
