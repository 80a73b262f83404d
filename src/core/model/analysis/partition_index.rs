//! The index of a partition in an analysis.

index_vec::define_index_type! {
    /// An index into [`Analysis::partitions`](super::Analysis::partitions).
    pub struct PartitionIndex = u32;
    // `input_limits` keeps the count far below `u32::MAX`.
    DISABLE_MAX_INDEX_CHECK = true;
    // The macro's default calls the deprecated `u32::max_value`.
    MAX_INDEX = u32::MAX as usize;
}

impl PartitionIndex {
    /// The partition of the nodes without a label.
    pub(crate) const DEFAULT: Self = Self::from_raw_unchecked(0);
}
