//! Rounds shares to the fewest decimals within a tolerance. Knows nothing of queues.

use crate::model::settings::CapacityValue;

/// Hadoop parses shares as `float`, which has about seven significant digits.
pub(super) const MAX_DECIMALS: i32 = 7;
const MAX_RELATIVE_ERROR: f64 = 0.005;

/// The allowed rounding error: the smaller of `absolute` and `MAX_RELATIVE_ERROR` of the value.
#[derive(Clone, Copy)]
pub(crate) struct RoundingTolerance {
    /// In the unit of the rounded value.
    pub(crate) absolute: f64,
}

impl RoundingTolerance {
    pub(crate) const RELATIVE_ONLY: Self = Self {
        absolute: f64::INFINITY,
    };

    fn allows_error(self, exact: f64, rounded: f64) -> bool {
        (rounded - exact).abs() <= (exact * MAX_RELATIVE_ERROR).min(self.absolute) + 1e-9
    }
}

/// The decimal value of `share` as it is serialized, without single-precision error.
pub(crate) fn convert_share_to_decimal(share: CapacityValue) -> f64 {
    share.format_number().parse().unwrap_or_default()
}

/// Rounds `exact_values` to the fewest decimals that keep their sum. Absolute shares get none.
pub(crate) fn round_values_preserving_sum(
    capacity_mode: CapacityValue,
    exact_values: &[f64],
    tolerance: RoundingTolerance,
) -> Vec<f64> {
    let exact_sum: f64 = exact_values.iter().sum();
    // A sum with more than `MAX_DECIMALS` decimals cannot be met, so it is no constraint.
    let is_sum_unconstrained = (exact_sum * 10f64.powi(MAX_DECIMALS) + 0.001).fract() > 0.002;
    let max_decimals = if capacity_mode.has_same_mode(CapacityValue::ABSOLUTE) {
        0
    } else {
        MAX_DECIMALS
    };
    for decimals in 0..max_decimals {
        let rounded_values = round_values_by_largest_remainder(exact_values, decimals);
        let sum_error = (rounded_values.iter().sum::<f64>() - exact_sum).abs();
        let mut pairs = exact_values.iter().zip(&rounded_values);
        if (is_sum_unconstrained || sum_error < 1e-8)
            && pairs.all(|(&exact, &rounded)| tolerance.allows_error(exact, rounded))
        {
            return rounded_values;
        }
    }
    round_values_by_largest_remainder(exact_values, max_decimals)
}

/// Rounds `exact` to the fewest decimals that `tolerance` allows.
pub(crate) fn round_value_within_tolerance(exact: f64, tolerance: RoundingTolerance) -> f64 {
    let round_to = |decimals| {
        let scale = 10f64.powi(decimals);
        (exact * scale).round() / scale
    };
    (0..MAX_DECIMALS)
        .map(round_to)
        .find(|&rounded| tolerance.allows_error(exact, rounded))
        .unwrap_or_else(|| round_to(MAX_DECIMALS))
}

/// Rounds `exact` up to the fewest decimals that `MAX_RELATIVE_ERROR` allows.
pub(crate) fn round_up_to_shortest_decimal(exact: f64) -> f64 {
    let is_close = |rounded| RoundingTolerance::RELATIVE_ONLY.allows_error(exact, rounded);
    round_up_to_accepted_value(exact, 1e-7, is_close)
}

/// Rounds `exact` up to the fewest decimals that `is_accepted` allows, or to `MAX_DECIMALS`.
///
/// An excess of up to `epsilon` in the last decimal is floating-point error, and is dropped.
pub(super) fn round_up_to_accepted_value(
    exact: f64,
    epsilon: f64,
    is_accepted: impl Fn(f64) -> bool,
) -> f64 {
    let round_up = |decimals| {
        let scale = 10f64.powi(decimals);
        // Adding zero turns -0 into 0.
        (exact * scale - epsilon).ceil().max(0.0) / scale + 0.0
    };
    (0..MAX_DECIMALS)
        .map(round_up)
        .find(|&rounded| is_accepted(rounded))
        .unwrap_or_else(|| round_up(MAX_DECIMALS))
}

/// Rounds every value down, then restores the sum by rounding the largest remainders up.
fn round_values_by_largest_remainder(exact_values: &[f64], decimals: i32) -> Vec<f64> {
    let scale = 10f64.powi(decimals);
    let round_down = |value: &f64| (value * scale + 1e-6).floor().max(0.0);
    let mut units: Vec<_> = exact_values.iter().map(round_down).collect();
    let expected_sum = (exact_values.iter().sum::<f64>() * scale).round();
    let missing_count = (expected_sum - units.iter().sum::<f64>()) as usize;

    let mut indexes_by_error = Vec::with_capacity(units.len());
    for (index, value) in exact_values.iter().enumerate() {
        // Quantized, so that equal remainders are ordered by index.
        let error = ((units[index] - value * scale) * 1e6) as i64;
        indexes_by_error.push((error, index));
    }
    indexes_by_error.sort_unstable();
    for (_, index) in indexes_by_error.into_iter().take(missing_count) {
        units[index] += 1.0;
    }
    units
        .into_iter()
        .map(|unit_count| unit_count / scale)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_minimizes_decimals_and_preserves_sum() {
        let round_percentages = |exact: &[f64]| {
            round_values_preserving_sum(
                CapacityValue::PERCENT,
                exact,
                RoundingTolerance::RELATIVE_ONLY,
            )
        };
        assert_eq!(round_percentages(&[100.0 / 3.0; 3]), [33.4, 33.3, 33.3]);
        assert_eq!(round_percentages(&[2200.0 / 37.0]), [59.5]);
        assert_eq!(
            round_percentages(&[33.33333, 33.33334]).iter().sum::<f64>(),
            66.66667
        );
        assert_eq!(round_percentages(&[59.99, 40.01]), [60.0, 40.0]);
        assert_eq!(round_percentages(&[99.96, 0.04, 0.0]), [99.96, 0.04, 0.0]);
    }
}
