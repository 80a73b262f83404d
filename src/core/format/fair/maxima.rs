//! Converts `<maxResources>` to the entries of a `maximum-capacity` vector.
//!
//! Knows nothing of property names.

use super::allocations::ROOT_INDEX;
use super::capacity_vectors::supports_absolute_value;
use super::conversion::FairConverter;
use super::resource_value::FairResourceValue;
use crate::base::display::format_decimal;
use crate::resource::Resource;

/// A queue's maximum of one resource type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ResourceMaximum {
    Absolute(i64),
    /// A fraction of the cluster.
    Fraction(f64),
}

/// Both fields are by resource type.
#[derive(Default)]
pub(super) struct ConvertedMaximum {
    pub(crate) entries: Vec<String>,
    /// The maxima that result from `entries`.
    pub(crate) limits: Vec<ResourceMaximum>,
}

impl ResourceMaximum {
    pub(crate) fn is_zero(self) -> bool {
        self == Self::Absolute(0) || self == Self::Fraction(0.0)
    }
}

/// By queue and resource type, the whole cluster.
pub(super) fn create_default_limits(converter: &FairConverter) -> Vec<Vec<ResourceMaximum>> {
    let type_count = converter.settings.types.countable_types().len();
    vec![vec![ResourceMaximum::Fraction(1.0); type_count]; converter.file.queues.len()]
}

/// The `<maxResources>` of the queue at `index`. The Capacity Scheduler ignores root's maximum, so
/// root's children inherit it.
pub(super) fn find_requested_maxima(
    converter: &FairConverter,
    index: usize,
) -> Option<Vec<ResourceMaximum>> {
    let queues = &converter.file.queues;
    let mut value = queues[index].maximum.as_ref();
    if queues[index].parent == Some(ROOT_INDEX) {
        value = value.or(queues[ROOT_INDEX].maximum.as_ref());
    }
    let minimum = &converter.fair_shares[index].minimum;
    Some(compute_maxima(converter, value?, minimum))
}

/// In the Fair Scheduler, a `minimum` above the maximum `value` takes precedence.
pub(super) fn compute_maxima(
    converter: &FairConverter,
    value: &FairResourceValue,
    minimum: &Resource,
) -> Vec<ResourceMaximum> {
    let cluster = &converter.totals.cluster_resource;
    let has_nodes = converter.totals.node_count > 0;
    let compute_maximum = |type_index: usize| match value {
        FairResourceValue::Absolute(amounts) => {
            let is_bounded = (0..i32::MAX.into()).contains(&amounts[type_index]);
            if is_bounded && supports_absolute_value(converter, type_index) {
                ResourceMaximum::Absolute(amounts[type_index].max(minimum[type_index]))
            } else {
                ResourceMaximum::Fraction(1.0)
            }
        }
        FairResourceValue::Fractions(fractions) => {
            if has_nodes && value.resolve_resource(cluster)[type_index] < minimum[type_index] {
                ResourceMaximum::Absolute(minimum[type_index])
            } else {
                ResourceMaximum::Fraction(fractions[type_index].min(1.0))
            }
        }
    };
    let type_count = cluster.countable_amounts().len();
    (0..type_count).map(compute_maximum).collect()
}

/// A percentage is relative to the parent's maximum in the Capacity Scheduler, and to the cluster
/// in the Fair Scheduler.
pub(super) fn convert_maximum(
    converter: &FairConverter,
    requested: &[ResourceMaximum],
    parent_limits: &[ResourceMaximum],
) -> ConvertedMaximum {
    use ResourceMaximum::{Absolute, Fraction};

    let totals = converter.totals;
    let format_fraction =
        |fraction: f64| format!("{}%", format_decimal(fraction.min(1.0) * 100.0, 4));
    let convert_amount = |amount: i64| (amount.to_string(), Absolute(amount));
    let mut converted = ConvertedMaximum::default();
    for (type_index, (&maximum, &parent_limit)) in requested.iter().zip(parent_limits).enumerate() {
        let (entry, limit) = match (maximum, parent_limit) {
            (Fraction(fraction), Fraction(parent_fraction)) => (
                format_fraction(fraction / parent_fraction),
                Fraction(fraction.min(parent_fraction)),
            ),
            (Fraction(fraction), Absolute(_)) if totals.node_count == 0 || fraction == 1.0 => {
                (format_fraction(fraction), parent_limit)
            }
            (Fraction(fraction), Absolute(parent_amount)) => {
                let amount = (totals.cluster_resource[type_index] as f64 * fraction) as i64;
                convert_amount(amount.min(parent_amount))
            }
            (Absolute(amount), Absolute(parent_amount)) => {
                convert_amount(amount.min(parent_amount))
            }
            (Absolute(amount), Fraction(_)) => convert_amount(amount),
        };
        converted.entries.push(entry);
        converted.limits.push(limit);
    }
    converted
}

/// The amount that the Capacity Scheduler computes for one `entry` of a maximum, with its rounding.
pub(super) fn compute_effective_maximum(entry: &str, parent_maximum: i64, total: i64) -> i64 {
    let number = f64::from(entry.trim_suffix('%').parse::<f32>().unwrap_or(0.0));
    let total = total as f64;
    let amount = if entry.ends_with('%') {
        total * (parent_maximum as f64 / total * number / 100.0)
    } else {
        number
    };
    if amount >= 1.0 {
        parent_maximum.min(amount as i64)
    } else {
        parent_maximum
    }
}
