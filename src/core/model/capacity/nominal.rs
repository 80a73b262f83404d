//! Capacities from percentages and weights alone. They need no nodes, and have none of Hadoop's
//! rounding.

use index_vec::{IndexVec, index_vec};

use crate::config::queue_tree::QueueId;
use crate::model::settings::{CapacityValue, Settings};

/// Each queue's fraction of the partition, from 0 to 1. `None` if it depends on absolute resources.
pub type NominalCapacities = IndexVec<QueueId, Option<f64>>;

pub fn compute_nominal_capacities(
    settings: &Settings,
    label: &str,
    resource_index: usize,
) -> NominalCapacities {
    let mut capacities = index_vec![Some(1.0); settings.tree.queue_count()];
    for parent in settings.tree.iter_parent_ids() {
        let fractions = compute_nominal_fractions(settings, parent, label, resource_index);
        for (index, child) in settings.tree.iter_children(parent).enumerate() {
            capacities[child] = capacities[parent]
                .zip(fractions.as_ref())
                .map(|(parent_capacity, fractions)| parent_capacity * fractions[index]);
        }
    }
    capacities
}

/// Each child's fraction of `parent`. `None` if any child has an absolute resource.
pub(crate) fn compute_nominal_fractions(
    settings: &Settings,
    parent: QueueId,
    label: &str,
    resource_index: usize,
) -> Option<Vec<f64>> {
    let capacities: Vec<_> = settings
        .tree
        .iter_children(parent)
        .map(|child| settings.get_capacity_value(child, label, resource_index))
        .collect();
    let sum_mode = |mode: CapacityValue| {
        capacities
            .iter()
            .filter(|capacity| capacity.has_same_mode(mode))
            .map(|capacity| capacity.value())
            .sum::<f64>()
    };
    if sum_mode(CapacityValue::ABSOLUTE) != 0.0 {
        return None;
    }
    let remainder = (1.0 - sum_mode(CapacityValue::PERCENT) / 100.0).max(0.0);
    let weight_sum = sum_mode(CapacityValue::WEIGHT);
    let compute_fraction = |capacity: &CapacityValue| match *capacity {
        CapacityValue::Percent(percent) => percent / 100.0,
        CapacityValue::Weight(weight) if weight_sum > 0.0 => remainder * weight / weight_sum,
        _ => 0.0,
    };
    Some(capacities.iter().map(compute_fraction).collect())
}
