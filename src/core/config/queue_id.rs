//! The index of a queue in its tree, and ranges of such indexes.

use std::ops::Range;

index_vec::define_index_type! {
    /// The index of a queue in a depth-first listing of its tree.
    pub struct QueueId = u32;
    // `input_limits::QUEUES` keeps the count far below `u32::MAX`.
    DISABLE_MAX_INDEX_CHECK = true;
    // The macro's default calls the deprecated `u32::max_value`.
    MAX_INDEX = u32::MAX as usize;
}

impl QueueId {
    pub const ROOT: Self = Self::from_raw_unchecked(0);
}

/// Consecutive queue ids, such as those of a subtree. Stable Rust cannot iterate a
/// `Range<QueueId>`.
#[derive(Clone, Debug)]
pub struct QueueRange(Range<usize>);

impl QueueRange {
    pub(super) fn new(ids: Range<QueueId>) -> Self {
        Self(ids.start.index()..ids.end.index())
    }

    pub fn from_id(id: QueueId) -> Self {
        Self::new(id..id + 1)
    }

    pub(crate) fn contains(&self, id: &QueueId) -> bool {
        self.0.contains(&id.index())
    }

    /// Continues the iteration after the last id of `other`.
    pub(crate) fn skip_past(&mut self, other: &Self) {
        self.0.start = other.0.end;
    }

    /// For slicing an `IndexVec`.
    pub(crate) fn to_range(&self) -> Range<QueueId> {
        QueueId::new(self.0.start)..QueueId::new(self.0.end)
    }
}

impl Iterator for QueueRange {
    type Item = QueueId;

    fn next(&mut self) -> Option<QueueId> {
        self.0.next().map(QueueId::new)
    }

    fn nth(&mut self, skipped_count: usize) -> Option<QueueId> {
        self.0.nth(skipped_count).map(QueueId::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for QueueRange {
    fn next_back(&mut self) -> Option<QueueId> {
        self.0.next_back().map(QueueId::new)
    }
}

impl ExactSizeIterator for QueueRange {}
