//! Binary search over a range of integers. Knows nothing of what they measure.

use std::ops::Range;

/// The first number in `range` for which `predicate` is false, or `range.end`. `predicate` must be
/// true for all numbers before that one and false for all after it.
pub(crate) fn find_partition_point(mut range: Range<i64>, predicate: impl Fn(i64) -> bool) -> i64 {
    while range.start < range.end {
        let middle = range.start + (range.end - range.start) / 2;
        if predicate(middle) {
            range.start = middle + 1;
        } else {
            range.end = middle;
        }
    }
    range.end
}
