//! The index types of the engine. An index stays valid for the lifetime of its scheduler.

use index_vec::define_index_type;

use crate::model::analysis::Analysis;
pub(crate) use crate::model::analysis::PartitionIndex;

/// Stated because the macro's default calls the deprecated `u32::max_value`.
const MAX_RAW_INDEX: usize = u32::MAX as usize;

define_index_type! {
    /// A registered queue. Unlike a `QueueId`, it does not change when a queue is auto-created.
    /// A parent has a lower index than its children.
    pub(crate) struct QueueIndex = u32;
    MAX_INDEX = MAX_RAW_INDEX;
}

define_index_type! {
    /// A registered leaf queue.
    pub(crate) struct LeafIndex = u32;
    MAX_INDEX = MAX_RAW_INDEX;
}

define_index_type! {
    /// A user of one leaf queue.
    pub(crate) struct UserIndex = u32;
    MAX_INDEX = MAX_RAW_INDEX;
}

define_index_type! {
    /// An application, in order of submission.
    pub(crate) struct ApplicationIndex = u32;
    MAX_INDEX = MAX_RAW_INDEX;
}

define_index_type! {
    /// A resource request of one application, in order of priority.
    pub(crate) struct RequestIndex = u32;
    MAX_INDEX = MAX_RAW_INDEX;
}

define_index_type! {
    /// A node, in heartbeat order.
    pub(crate) struct NodeIndex = u32;
    MAX_INDEX = MAX_RAW_INDEX;
}

define_index_type! {
    /// A group of identical registered nodes.
    pub(crate) struct NodeGroupIndex = u32;
    MAX_INDEX = MAX_RAW_INDEX;
}

impl QueueIndex {
    pub(crate) const ROOT: Self = Self::from_raw_unchecked(0);
}

impl RequestIndex {
    /// The request for the ApplicationMaster's container.
    pub(crate) const AM: Self = Self::from_raw_unchecked(0);
}

impl PartitionIndex {
    /// `None` if the cluster does not have `label`.
    pub(crate) fn from_label(analysis: &Analysis, label: &str) -> Option<Self> {
        analysis.totals.find_partition_index(label).map(Self::new)
    }
}
