//! Effective resources in legacy queue mode, the only mode of Hadoop 3.3.
//!
//! A queue with a percentage or a weight gets a fraction of the partition total. A queue with
//! absolute resources gets those, scaled if the siblings exceed the parent, and its absolute
//! capacity is derived from them.

use super::partition::{CalculationBasis, CalculationStep, CapacityAdjustment, PartitionResources};
use super::startup::StartupPartition;
use crate::config::queue_tree::QueueId;

use crate::resource::{Resource, ResourceCalculator};

pub(crate) fn compute_legacy_resources(
    startup: &StartupPartition,
    cluster: &Resource,
    partition: &mut PartitionResources,
) {
    let StartupPartition {
        settings,
        capacities,
        ..
    } = startup;
    if capacities[QueueId::ROOT].is_some() {
        partition.assign_partition_total(QueueId::ROOT);
    }
    let uses_parent_labels = settings.version.uses_parent_labels();
    for parent in settings.tree.iter_parent_ids() {
        let calculator = LegacyCapacityCalculator {
            startup,
            cluster,
            calculator: settings.globals.calculator,
            parent,
        };
        let weight_sum = calculator.sum_weights();
        if let Some(sum) = weight_sum {
            partition.weight_sums.insert(parent, sum);
        }
        let mut ratios = None;
        for child in settings.tree.iter_children(parent) {
            let label_owner = if uses_parent_labels { parent } else { child };
            if capacities[label_owner].is_none() {
                continue;
            }
            if settings.is_absolute(child) {
                let ratios =
                    ratios.get_or_insert_with(|| calculator.compute_scaling_ratios(partition));
                calculator.assign_absolute_resource(child, ratios, partition);
            } else {
                calculator.assign_relative_capacity(child, weight_sum, partition);
            }
        }
    }
}

/// Computes the effective resources of the children of `parent`.
struct LegacyCapacityCalculator<'a> {
    startup: &'a StartupPartition<'a>,
    /// The total of all partitions.
    cluster: &'a Resource,
    calculator: ResourceCalculator,
    parent: QueueId,
}

impl LegacyCapacityCalculator<'_> {
    fn sum_weights(&self) -> Option<f32> {
        let children = self.startup.settings.tree.iter_children(self.parent);
        let sum: f32 = children
            .filter_map(|child| self.startup.capacities[child]?.weight)
            .sum();
        (f64::from(sum) > 1e-6).then_some(sum)
    }

    fn assign_relative_capacity(
        &self,
        child: QueueId,
        weight_sum: Option<f32>,
        partition: &mut PartitionResources,
    ) {
        let Some(configured) = self.startup.capacities[child] else {
            return;
        };
        let (fraction, basis) = match configured.weight {
            Some(weight) => (
                weight_sum.map_or(0.0, |sum| weight / sum),
                CalculationBasis::Weight,
            ),
            None => (configured.to_fraction(), CalculationBasis::Percent),
        };
        // The fraction is multiplied down the tree in `f32`
        // (`CSQueueUtils.updateAbsoluteCapacitiesByNodeLabels`), so 70% of 102400 MB is 71679.
        if fraction > 0.0 {
            partition.absolute_capacities[child] =
                fraction * partition.absolute_capacities[self.parent];
        }
        if configured.is_weight_only {
            return;
        }
        if configured.to_maximum_fraction() > 0.0 {
            partition.absolute_max_capacities[child] =
                configured.to_maximum_fraction() * partition.absolute_max_capacities[self.parent];
        }
        let minimum = partition
            .total
            .multiply(partition.absolute_capacities[child].into());
        let maximum = partition
            .total
            .multiply(partition.absolute_max_capacities[child].into());
        for resource_index in 0..minimum.len() {
            let exact = partition.get_effective_min(self.parent)[resource_index] as f64
                * f64::from(fraction);
            let step = CalculationStep {
                basis,
                adjustment: CapacityAdjustment::from_rounding(exact, minimum[resource_index]),
            };
            partition.set_effective_resource(
                child,
                resource_index,
                minimum[resource_index],
                maximum[resource_index],
                step,
            );
        }
    }

    /// The calculator decides whether to scale. Each resource type then has its own ratio, which
    /// may exceed 1. Empty if nothing is scaled.
    fn compute_scaling_ratios(&self, partition: &PartitionResources) -> Vec<Option<f32>> {
        let requested = self.startup.sum_children_absolute_min(self.parent);
        let available = partition.get_effective_min_resource(self.parent);
        if self.parent == QueueId::ROOT && available.is_zero() {
            return Vec::new();
        }
        let ordering =
            self.calculator
                .compare_resources(self.cluster, &available, &requested.resource);
        if ordering.is_ge() {
            return Vec::new();
        }
        let available_units = match self.startup.get_absolute_min(self.parent) {
            Some(configured) if self.parent != QueueId::ROOT => &configured.units,
            _ => &requested.units,
        };
        let compute_ratio = |index: usize| {
            let requested_amount = requested.units[index]
                .convert_amount(requested.resource[index], available_units[index])?;
            (requested_amount != 0).then(|| available[index] as f32 / requested_amount as f32)
        };
        (0..available.countable_amounts().len())
            .map(compute_ratio)
            .collect()
    }

    fn assign_absolute_resource(
        &self,
        child: QueueId,
        ratios: &[Option<f32>],
        partition: &mut PartitionResources,
    ) {
        let upper_bound = self.compute_max_resource_bound(partition);
        let maximum = self.startup.absolute_maxes[child].map_or(&upper_bound, |configured| {
            self.calculator.select_min_resource(
                &partition.total,
                &configured.resource,
                &upper_bound,
            )
        });
        let mut minimum = self.startup.get_absolute_min(child).map_or_else(
            || upper_bound.to_zero(),
            |configured| configured.resource.clone(),
        );
        for resource_index in 0..minimum.len() {
            let requested = minimum[resource_index];
            if let Some(Some(ratio)) = ratios.get(resource_index) {
                minimum[resource_index] = (requested as f32 * ratio) as i64;
            }
            let step = CalculationStep {
                basis: CalculationBasis::Absolute,
                adjustment: (minimum[resource_index] != requested)
                    .then_some(CapacityAdjustment::Scaled),
            };
            partition.set_effective_resource(
                child,
                resource_index,
                minimum[resource_index],
                maximum[resource_index],
                step,
            );
        }
        let parent_min = partition.get_effective_min_resource(self.parent);
        let parent_max = partition.get_effective_max_resource(self.parent);
        partition.absolute_capacities[child] = self.compute_fraction(&minimum, &parent_min)
            * partition.absolute_capacities[self.parent];
        partition.absolute_max_capacities[child] = self.compute_fraction(maximum, &parent_max)
            * partition.absolute_max_capacities[self.parent];
    }

    /// From Hadoop 3.4, an infinite fraction becomes 0.
    fn compute_fraction(&self, child_resource: &Resource, parent_resource: &Resource) -> f32 {
        let fraction =
            self.calculator
                .divide_dominant_shares(self.cluster, child_resource, parent_resource);
        let keeps_infinity = self.startup.settings.version.uses_parent_labels();
        if fraction.is_infinite() && !keeps_infinity {
            0.0
        } else {
            fraction
        }
    }
    /// The upper bound of the effective maximum of a child with absolute resources.
    fn compute_max_resource_bound(&self, partition: &PartitionResources) -> Resource {
        let configured =
            self.startup.absolute_maxes[self.parent].map(|maximum| maximum.resource.clone());
        if !self.startup.settings.version.uses_parent_labels() {
            return configured.unwrap_or_else(|| partition.get_effective_max_resource(self.parent));
        }
        // Hadoop 3.3 ignores root's configured maximum, and the effective maximum of any other
        // parent.
        match self.startup.settings.tree[self.parent].parent {
            Some(grandparent) => {
                configured.unwrap_or_else(|| partition.get_effective_max_resource(grandparent))
            }
            None => partition.total.clone(),
        }
    }
}
