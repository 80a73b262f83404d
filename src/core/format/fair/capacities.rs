//! Sets the `capacity` that reproduces each steady fair share, and the `maximum-capacity` that
//! reproduces each maximum.
//!
//! Knows nothing of XML.

use super::capacity_vectors::compute_capacities;
use super::conversion::FairConverter;
use super::maxima::{self, ResourceMaximum};
use super::percentages::convert_capacities_to_percentages;
use super::shares::count_shared_types;
use crate::base::display::format_decimal;
use crate::config::keys::Key;
use crate::model::settings::CapacityValue;
use crate::resource::MEMORY;

const MAX_WEIGHT: f64 = 10_000.0;

pub(super) fn convert_capacities(converter: &mut FairConverter) {
    let limits = if converter.has_weights() {
        convert_capacities_to_vectors(converter)
    } else {
        convert_capacities_to_percentages(converter)
    };
    for (index, queue) in converter.file.queues.iter().enumerate() {
        let Some(child_maximum) = &queue.child_maximum else {
            continue;
        };
        if converter.has_weights() && queue.is_parent {
            let minimum = converter.settings.types.create_zero_resource();
            let requested = maxima::compute_maxima(converter, child_maximum, &minimum);
            let converted = maxima::convert_maximum(converter, &requested, &limits[index]);
            let vector = format_capacity_vector(converter, converted.entries);
            converter.set_template_property(index, Key::MaximumCapacity, &vector);
        } else {
            converter.record_conversion_loss("<maxChildResources> is omitted in", &queue.path);
        }
    }
}

/// Returns the resulting maxima, by queue and resource type.
fn convert_capacities_to_vectors(converter: &mut FairConverter) -> Vec<Vec<ResourceMaximum>> {
    let queues = &converter.file.queues;
    let fair_shares = converter.fair_shares;
    let totals = converter.totals.cluster_resource.countable_amounts();
    let mut limits = maxima::create_default_limits(converter);
    let mut effective_maxima = vec![totals.to_vec(); queues.len()];
    let mut maximum_vectors = vec![String::new(); queues.len()];
    let mut weights = vec![1.0; queues.len()];
    for (parent, queue) in queues.iter().enumerate() {
        let max_weight = queue
            .children
            .iter()
            .map(|&child| fair_shares[child].sanitize_weight())
            .fold(MAX_WEIGHT, f64::max);
        for &child in &queue.children {
            weights[child] = fair_shares[child].sanitize_weight() * (MAX_WEIGHT / max_weight);
            limits[child] = limits[parent].clone();
            effective_maxima[child] = effective_maxima[parent].clone();
            let Some(requested) = maxima::find_requested_maxima(converter, child) else {
                continue;
            };
            record_maximum_losses(converter, child, &requested, &limits[parent]);
            if requested[MEMORY].is_zero() {
                weights[child] = 0.0;
            }
            let converted = maxima::convert_maximum(converter, &requested, &limits[parent]);
            for (type_index, entry) in converted.entries.iter().enumerate() {
                let parent_maximum = effective_maxima[parent][type_index];
                effective_maxima[child][type_index] =
                    maxima::compute_effective_maximum(entry, parent_maximum, totals[type_index]);
            }
            limits[child] = converted.limits;
            maximum_vectors[child] = format_capacity_vector(converter, converted.entries);
        }
    }
    let capacities = compute_capacities(converter, &weights, &effective_maxima);
    for (index, queue) in queues.iter().enumerate() {
        if let Some(parent) = queue.parent {
            set_capacity_vector(converter, index, parent, &capacities[index]);
            converter.set_queue_property(index, Key::MaximumCapacity, &maximum_vectors[index]);
        }
    }
    limits
}

fn record_maximum_losses(
    converter: &mut FairConverter,
    index: usize,
    requested: &[ResourceMaximum],
    parent_limits: &[ResourceMaximum],
) {
    use ResourceMaximum::{Absolute, Fraction};

    let path = &converter.fair_shares[index].path;
    if requested.iter().any(|maximum| maximum.is_zero()) {
        converter.record_conversion_loss(
            "A maximum of 0 now means no maximum, for at least one resource in",
            path,
        );
    }
    let has_fraction_of_absolute = requested
        .iter()
        .zip(parent_limits)
        .any(|pair| matches!(pair, (Fraction(..1.0), Absolute(_))));
    if converter.totals.node_count == 0 && has_fraction_of_absolute {
        converter.record_conversion_loss(
            "Without nodes, a maximum in percent of the cluster becomes one of the parent in",
            path,
        );
    }
}

fn set_capacity_vector(
    converter: &mut FairConverter,
    index: usize,
    parent: usize,
    capacities: &[CapacityValue],
) {
    let fair_shares = converter.fair_shares;
    let shared_type_count = count_shared_types(fair_shares[parent].policy, capacities.len());
    let loses_minimum = capacities[..shared_type_count]
        .iter()
        .zip(fair_shares[index].minimum.iter())
        .any(|(capacity, &minimum)| minimum > 0 && matches!(capacity, CapacityValue::Weight(_)));
    if loses_minimum {
        converter.record_minimum_loss(index);
    }
    let format_entry = |&capacity: &CapacityValue| match capacity {
        CapacityValue::Absolute(_) => capacity.format_number(),
        CapacityValue::Percent(percent) => format!("{}%", format_decimal(percent, 4)),
        CapacityValue::Weight(weight) => format!("{}w", format_decimal(weight, 6)),
    };
    let vector = format_capacity_vector(converter, capacities.iter().map(format_entry).collect());
    converter.set_queue_property(index, Key::Capacity, vector);
}

/// A weight or percentage that is the same in all `entries` is written once.
fn format_capacity_vector(converter: &FairConverter, entries: Vec<String>) -> String {
    let memory_entry = &entries[MEMORY];
    if memory_entry.ends_with(['w', '%']) && entries.iter().all(|entry| entry == memory_entry) {
        return memory_entry.trim_suffix('%').into();
    }
    let mut named_entries = Vec::new();
    for (resource_type, entry) in converter.settings.types.iter().zip(entries) {
        named_entries.push(format!("{}={entry}", resource_type.vector_name()));
    }
    format!("[{}]", named_entries.join(","))
}
