//! `capacity` and `maximum-capacity` as percentages, for Hadoop 3.3, which has no weights or
//! vectors.
//!
//! Knows nothing of XML.

use super::conversion::FairConverter;
use super::maxima::{ResourceMaximum, create_default_limits, find_requested_maxima};
use super::shares::QueueFairShare;
use crate::base::display::format_decimal;
use crate::config::keys::Key;
use crate::resource::MEMORY;

/// The number of steps in 100%, since percentages have three decimal places.
const PERCENT_RESOLUTION: f64 = 100_000.0;

/// Returns the resulting maxima, by queue and resource type.
pub(super) fn convert_capacities_to_percentages(
    converter: &mut FairConverter,
) -> Vec<Vec<ResourceMaximum>> {
    let queues = &converter.file.queues;
    let mut limits = create_default_limits(converter);
    let mut has_zero_capacity = vec![false; queues.len()];
    for (index, queue) in queues.iter().enumerate() {
        let percentages = compute_percentages(converter, &queue.children);
        for (&child, mut percent) in queue.children.iter().zip(percentages) {
            // Hadoop 3.3 rejects a positive capacity below a queue with a capacity of 0.
            if has_zero_capacity[index] {
                percent = 0.0;
            }
            has_zero_capacity[child] = percent == 0.0;
            converter.set_queue_property(child, Key::Capacity, format_decimal(percent, 3));
            if !converter.fair_shares[child].minimum.is_zero() {
                converter.record_minimum_loss(child);
            }
            limits[child] = set_maximum_percent(converter, child, percent, &limits[index]);
        }
    }
    limits
}

/// Returns the resulting maxima of the queue at `index`.
fn set_maximum_percent(
    converter: &mut FairConverter,
    index: usize,
    capacity_percent: f64,
    parent_limits: &[ResourceMaximum],
) -> Vec<ResourceMaximum> {
    let Some(requested) = find_requested_maxima(converter, index) else {
        return parent_limits.into();
    };
    let path = &converter.fair_shares[index].path;
    let total = converter.totals.cluster_resource[MEMORY];
    let to_fraction = |maximum| match maximum {
        ResourceMaximum::Fraction(fraction) => Some(fraction),
        ResourceMaximum::Absolute(amount) if total > 0 => Some(amount as f64 / total as f64),
        ResourceMaximum::Absolute(_) => None,
    };
    let fractions = to_fraction(requested[MEMORY]).zip(to_fraction(parent_limits[MEMORY]));
    let Some((fraction, parent_fraction)) = fractions else {
        converter.record_conversion_loss(
            "Hadoop 3.3 needs nodes to convert <maxResources> to a percentage, so it is omitted in",
            path,
        );
        return parent_limits.into();
    };
    // Hadoop 3.3 rejects a maximum below the capacity, and a maximum of 0.
    let exact_percent = (fraction / parent_fraction * 100.0).min(100.0);
    let valid_percent = exact_percent.max(capacity_percent).max(0.001);
    let is_uniform = match requested[..] {
        [memory @ ResourceMaximum::Fraction(_), vcores, ..] => memory == vcores,
        _ => false,
    };
    if valid_percent > exact_percent + 0.001 {
        converter.record_conversion_loss(
            "<maxResources> is raised to the capacity, as Hadoop 3.3 requires, in",
            path,
        );
    } else if !is_uniform {
        converter.record_conversion_loss(
            "Hadoop 3.3 has one percentage for all resources, so <maxResources> uses memory in",
            path,
        );
    }
    let value = format_decimal((valid_percent * 1000.0).ceil() / 1000.0, 3);
    converter.set_queue_property(index, Key::MaximumCapacity, value);
    vec![ResourceMaximum::Fraction(parent_fraction * valid_percent / 100.0); parent_limits.len()]
}

/// The percentages of `children`. Rounding the cumulative sums makes them add up to exactly 100.
fn compute_percentages(converter: &FairConverter, children: &[usize]) -> Vec<f64> {
    let sizes = list_relative_sizes(converter, children);
    let total: f64 = sizes.iter().sum();
    let to_steps = |size: f64| (size / total * PERCENT_RESOLUTION).round();
    let mut cumulative = 0.0;
    let mut percentages = Vec::new();
    for size in sizes {
        cumulative += size;
        let step_count = to_steps(cumulative) - to_steps(cumulative - size);
        percentages.push(step_count * 100.0 / PERCENT_RESOLUTION);
    }
    percentages
}

/// The steady memory shares of `children`, or else their weights, or else equal sizes.
fn list_relative_sizes(converter: &FairConverter, children: &[usize]) -> Vec<f64> {
    let list_sizes = |get_size: fn(&QueueFairShare) -> f64| -> Vec<f64> {
        let fair_shares = children.iter().map(|&child| &converter.fair_shares[child]);
        fair_shares.map(get_size).collect()
    };
    let memory_shares = list_sizes(|fair_share| fair_share.share[MEMORY] as f64);
    if converter.totals.node_count > 0 && memory_shares.iter().sum::<f64>() > 0.0 {
        return memory_shares;
    }
    let weights = list_sizes(QueueFairShare::sanitize_weight);
    if weights.iter().sum::<f64>() > 0.0 {
        return weights;
    }
    vec![1.0; children.len()]
}
