//! Searches for the shortest percentage or weight that Hadoop rounds to a requested amount.
//!
//! Each candidate is written and analyzed, so the search knows nothing of Hadoop's formulas.

use std::ops::Range;

use super::rounding::round_up_to_accepted_value;
use crate::Result;
use crate::edit::editor::Editor;
use crate::edit::incremental_analysis::IncrementalAnalysis;
use crate::model::analysis::Analysis;
use crate::resource::ResourceType;

/// Offsets from the requested amount, in its unit. Hadoop rounds percentages down and some weights
/// to the nearest unit. The larger offsets are for totals at which a `float` skips units.
const SEARCH_WINDOWS: [Range<f64>; 11] = [
    0.0..1.0,
    0.0..0.0,
    0.25..0.75,
    -0.25..0.25,
    0.1..0.3,
    0.6..0.9,
    1.0..1.5,
    2.0..3.0,
    4.0..8.0,
    16.0..32.0,
    64.0..128.0,
];

/// The effect of writing one candidate value.
pub(super) struct CandidateMeasurement {
    pub(crate) amount: i64,
    /// The number of queues that change although they should not.
    pub(crate) side_effect_count: usize,
}

struct InexactCandidate {
    value: f64,
    measurement: CandidateMeasurement,
}

/// Writes the value whose amount is closest to `requested`, preferably not below it, and returns
/// that amount.
///
/// `estimate_value` converts an amount to the value that would give it without rounding.
pub(super) fn write_closest_value(
    editor: &mut Editor,
    requested: i64,
    estimate_value: impl Fn(f64) -> f64,
    write_value: impl Fn(&mut Editor, f64) -> Result<()>,
    measure_result: impl Fn(&Analysis) -> CandidateMeasurement,
) -> Result<i64> {
    let mut analysis = IncrementalAnalysis::new(editor)?;
    let mut candidates = Vec::new();
    for window in SEARCH_WINDOWS {
        let start = estimate_value(requested as f64 + window.start);
        let end = estimate_value(requested as f64 + window.end);
        let value = find_shortest_decimal(start..end);
        let savepoint = editor.create_savepoint();
        write_value(editor, value)?;
        let measurement = measure_result(analysis.update_analysis(editor)?);
        if measurement.amount == requested && measurement.side_effect_count == 0 {
            return Ok(requested);
        }
        editor.roll_back_to_savepoint(savepoint);
        candidates.push(InexactCandidate { value, measurement });
    }
    let closest = candidates.iter().min_by_key(|candidate| {
        let CandidateMeasurement {
            amount,
            side_effect_count,
        } = candidate.measurement;
        (
            amount < requested,
            amount.abs_diff(requested),
            side_effect_count,
        )
    });
    let closest = closest.expect("SEARCH_WINDOWS is not empty");
    write_value(editor, closest.value)?;
    Ok(closest.measurement.amount)
}

/// Whether `actual` is at least `requested`, and above it by no more than the single-precision
/// error on a partition of size `total`.
pub(crate) fn is_within_precision(requested: i64, actual: i64, total: i64) -> bool {
    let max_excess = 1 + total / 2_000_000;
    (0..=max_excess).contains(&(actual - requested))
}

/// Adds a message if `actual` differs from `requested`.
pub(crate) fn report_inexact_amount(
    editor: &mut Editor,
    path: &str,
    resource_type: &ResourceType,
    requested: i64,
    actual: i64,
) {
    if actual != requested {
        editor.add_message(format!(
            "{path} gets {}, because no capacity gives exactly {}.",
            resource_type.format_exact_amount(actual),
            resource_type.format_exact_amount(requested)
        ));
    }
}

/// The lowest number with the fewest decimals in `range`, or else its start at full precision.
pub(crate) fn find_shortest_decimal(range: Range<f64>) -> f64 {
    round_up_to_accepted_value(range.start, 1e-6, |value| value < range.end - 1e-12)
}

/// The percentages of `base_amount` that round down to `amount`, narrowed by `margin` units at
/// both ends.
pub(super) fn compute_percent_range(amount: i64, base_amount: f64, margin: f64) -> Range<f64> {
    if base_amount <= 0.0 {
        return 0.0..f64::INFINITY;
    }
    let lower_margin = if amount == 0 { 0.0 } else { margin };
    let start = 100.0 * (amount as f64 + lower_margin) / base_amount;
    let end = 100.0 * (amount as f64 + 1.0 - margin) / base_amount;
    start..end
}

/// The intersection of `ranges`, which may be empty.
pub(super) fn intersect_ranges(ranges: &[Range<f64>]) -> Range<f64> {
    let mut intersection = 0.0..f64::INFINITY;
    for range in ranges {
        intersection.start = intersection.start.max(range.start);
        intersection.end = intersection.end.min(range.end);
    }
    intersection
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_shortest_decimal_minimizes_decimals_in_range() {
        assert_eq!(find_shortest_decimal(25.0..37.5), 25.0);
        assert_eq!(find_shortest_decimal(33.3333..33.4), 33.34);
        assert_eq!(
            find_shortest_decimal(compute_percent_range(512_000, 2_097_152.0, 0.0)),
            24.4141
        );
    }
}
