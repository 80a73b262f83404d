//! Effective resources outside legacy queue mode, as Hadoop's `ResourceCalculationDriver` computes
//! them.
//!
//! For each resource type, a parent's effective minimum goes first to absolute resources, then to
//! percentages of the remainder, then to weights. The arithmetic preserves Hadoop's order of
//! operations and its NaNs, since both affect the results.

use smallvec::SmallVec;

use super::QueueUpdateWarning;
use super::partition::{CalculationBasis, CalculationStep, CapacityAdjustment, PartitionResources};
use super::startup::StartupPartition;
use crate::base::java;
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::model::settings::CapacityValue;
use crate::resource::{MEMORY, Resource, Unit};

const CALCULATION_ORDER: [CapacityValue; 3] = [
    CapacityValue::ABSOLUTE,
    CapacityValue::PERCENT,
    CapacityValue::WEIGHT,
];

pub(crate) fn compute_vector_resources(
    startup: &StartupPartition,
    partition: &mut PartitionResources,
) {
    let tree = &startup.settings.tree;
    if startup.capacities[QueueId::ROOT].is_some() {
        partition.assign_partition_total(QueueId::ROOT);
    }
    for parent in tree.iter_parent_ids() {
        if startup.capacities[parent].is_some() {
            let calculator = VectorCapacityCalculator { startup, parent };
            let ratios = calculator.compute_scaling_ratios(partition);
            for (resource_index, ratio) in ratios.into_iter().enumerate() {
                calculator.distribute_resource(resource_index, ratio, partition);
            }
        }
        for child in tree
            .iter_children(parent)
            .filter(|&child| startup.capacities[child].is_some())
        {
            derive_absolute_capacities(startup, child, parent, partition);
        }
    }
}

/// Computes the effective resources of the children of `parent`.
struct VectorCapacityCalculator<'a> {
    startup: &'a StartupPartition<'a>,
    parent: QueueId,
}

/// One resource type of a parent, during its distribution to the children.
struct ParentResourceBudget {
    total: f64,
    effective_min: f64,
    effective_max: f64,
    /// The value of `remaining` before the children of the current capacity mode.
    batch_remaining: f64,
    remaining: f64,
    scaling_ratio: f64,
    weight_sum: f64,
}

impl VectorCapacityCalculator<'_> {
    fn iter_children_by_mode(
        &self,
        resource_index: usize,
        mode: CapacityValue,
    ) -> impl Iterator<Item = (QueueId, CapacityValue)> {
        let children = self.startup.settings.tree.iter_children(self.parent);
        children.filter_map(move |child| {
            let vector = self.startup.capacities[child]?.vector.as_ref()?;
            let capacity = vector.get_value(resource_index);
            capacity.has_same_mode(mode).then_some((child, capacity))
        })
    }

    fn is_parent_managed(&self) -> bool {
        self.startup.settings.tree[self.parent].kind == QueueKind::Managed
    }

    /// The factor for the children's absolute resources, by resource type. A type without a ratio
    /// gets 0 if any other type has one, and otherwise 1.
    fn compute_scaling_ratios(&self, partition: &mut PartitionResources) -> SmallVec<f64, 8> {
        let has_vector = self.startup.capacities[self.parent]
            .is_some_and(|capacities| capacities.vector.is_some());
        let is_scaled = has_vector && !self.is_parent_managed();
        let mut ratios: SmallVec<_, 8> = SmallVec::new();
        for (index, resource_type) in self.startup.settings.types.iter().enumerate() {
            let ratio = if is_scaled {
                self.compute_scaling_ratio(index, resource_type.unit, partition)
            } else {
                None
            };
            ratios.push(ratio);
        }
        let default_ratio = if ratios.iter().any(Option::is_some) {
            0.0
        } else {
            1.0
        };
        ratios
            .into_iter()
            .map(|ratio| ratio.unwrap_or(default_ratio))
            .collect()
    }

    fn compute_scaling_ratio(
        &self,
        resource_index: usize,
        unit: Unit,
        partition: &mut PartitionResources,
    ) -> Option<f64> {
        let mut requested: i64 = 0;
        for (_, capacity) in self.iter_children_by_mode(resource_index, CapacityValue::ABSOLUTE) {
            requested = (requested as f64 + capacity.value()) as i64;
        }
        let available = partition.get_effective_min(self.parent)[resource_index];
        if requested != 0 && available < requested {
            partition.add_warning(self.parent, QueueUpdateWarning::BranchDownscaled);
        }
        // Hadoop converts the sum as if it had no unit, which makes it 0 for a type in Gi.
        let converted = if resource_index == MEMORY {
            requested
        } else {
            Unit::One.convert_amount(requested, unit)?
        };
        if converted == 0 {
            return None;
        }
        Some(f64::from(
            available.min(requested) as f32 / converted as f32,
        ))
    }

    fn distribute_resource(
        &self,
        resource_index: usize,
        scaling_ratio: f64,
        partition: &mut PartitionResources,
    ) {
        let effective_min = partition.get_effective_min(self.parent)[resource_index] as f64;
        let mut budget = ParentResourceBudget {
            total: partition.total[resource_index] as f64,
            effective_min,
            effective_max: partition.get_effective_max(self.parent)[resource_index] as f64,
            batch_remaining: effective_min,
            remaining: effective_min,
            scaling_ratio,
            weight_sum: self
                .iter_children_by_mode(resource_index, CapacityValue::WEIGHT)
                .map(|(_, capacity)| capacity.value())
                .sum(),
        };
        for mode in CALCULATION_ORDER {
            let mut assigned = 0.0;
            for (child, capacity) in self.iter_children_by_mode(resource_index, mode) {
                let amount =
                    self.assign_child_resource(child, resource_index, capacity, &budget, partition);
                assigned += amount;
                budget.remaining -= amount;
            }
            budget.batch_remaining -= assigned;
        }
        if budget.batch_remaining != 0.0 {
            partition.add_warning(self.parent, QueueUpdateWarning::BranchUnderutilized);
        }
    }

    fn assign_child_resource(
        &self,
        child: QueueId,
        resource_index: usize,
        capacity: CapacityValue,
        budget: &ParentResourceBudget,
        partition: &mut PartitionResources,
    ) -> f64 {
        let (mut minimum, mut step) = budget.compute_child_min(capacity);
        if resource_index != MEMORY
            && partition.get_effective_min(child)[MEMORY] == 0
            && minimum != 0.0
        {
            minimum = 0.0;
            step.adjustment = Some(CapacityAdjustment::NoMemory);
        }
        let maximum_vector = self.startup.capacities[child]
            .and_then(|capacities| capacities.maximum_vector.as_ref());
        let requested = maximum_vector.map_or(0.0, |vector| {
            budget.compute_child_max(vector.get_value(resource_index))
        });
        if requested > budget.effective_max {
            partition.add_warning(child, QueueUpdateWarning::QueueMaxResourceExceedsParent);
        }
        let maximum = if requested == 0.0 {
            budget.effective_max
        } else {
            java::compute_min_double(requested, budget.effective_max)
        };
        if maximum < minimum {
            partition.add_warning(child, QueueUpdateWarning::QueueExceedsMaxResource);
            minimum = maximum;
            step.adjustment = Some(CapacityAdjustment::ClampedToMaximum);
        }
        if minimum > budget.remaining {
            step.adjustment = Some(CapacityAdjustment::ClampedToRemainder);
            if self.is_parent_managed() {
                minimum = 0.0;
            } else {
                minimum = budget.remaining;
                partition.add_warning(child, QueueUpdateWarning::QueueOverutilized);
            }
        }
        if minimum == 0.0 {
            partition.add_warning(child, QueueUpdateWarning::QueueZeroResource);
        }
        partition.set_effective_resource(
            child,
            resource_index,
            minimum as i64,
            maximum as i64,
            step,
        );
        minimum
    }
}

impl ParentResourceBudget {
    fn compute_child_min(&self, capacity: CapacityValue) -> (f64, CalculationStep) {
        let value = capacity.value();
        let remaining_ratio = self.batch_remaining / self.effective_min;
        let fraction_of_total = self.effective_min / self.total * remaining_ratio;
        let exact = match capacity {
            CapacityValue::Absolute(_) => self.scaling_ratio * remaining_ratio * value,
            CapacityValue::Percent(_) => self.total * (fraction_of_total * value / 100.0),
            CapacityValue::Weight(_) => {
                let fraction = value / self.weight_sum;
                if fraction == 1.0 {
                    self.batch_remaining
                } else {
                    self.total * (fraction_of_total * fraction)
                }
            }
        };
        let amount = match capacity {
            CapacityValue::Weight(_) => java::round_half_up(exact),
            _ => exact.floor(),
        };
        let is_of_remainder = self.batch_remaining < self.effective_min;
        let basis = match capacity {
            CapacityValue::Absolute(_) => CalculationBasis::Absolute,
            CapacityValue::Percent(_) if is_of_remainder => CalculationBasis::PercentOfRemainder,
            CapacityValue::Percent(_) => CalculationBasis::Percent,
            CapacityValue::Weight(_) if is_of_remainder => CalculationBasis::WeightOfRemainder,
            CapacityValue::Weight(_) => CalculationBasis::Weight,
        };
        let is_scaled = basis == CalculationBasis::Absolute && amount != value.floor();
        let adjustment = if is_scaled {
            Some(CapacityAdjustment::Scaled)
        } else {
            CapacityAdjustment::from_rounding(exact, amount as i64)
        };
        (amount, CalculationStep { basis, adjustment })
    }

    /// 0 means the parent's maximum. A weight fails startup, so its result is irrelevant.
    fn compute_child_max(&self, capacity: CapacityValue) -> f64 {
        match capacity {
            CapacityValue::Absolute(amount) => amount.floor(),
            CapacityValue::Percent(percent) => {
                (self.total * (self.effective_max / self.total * percent / 100.0)).floor()
            }
            CapacityValue::Weight(_) => 0.0,
        }
    }
}

/// Derives the fractions from the rounded amounts. Unless the maximum's fraction is positive, the
/// value from startup is kept.
fn derive_absolute_capacities(
    startup: &StartupPartition,
    child: QueueId,
    parent: QueueId,
    partition: &mut PartitionResources,
) {
    let is_plan = matches!(
        startup.settings.tree[child].kind,
        QueueKind::Plan | QueueKind::Reservation
    );
    if is_plan && partition.total.is_zero() {
        return;
    }
    let compute_fraction = |get_resource: fn(&PartitionResources, QueueId) -> Resource| {
        let fraction = startup.settings.globals.calculator.divide_dominant_shares(
            &partition.total,
            &get_resource(partition, child),
            &get_resource(partition, parent),
        );
        if fraction.is_infinite() {
            0.0
        } else {
            fraction
        }
    };
    let minimum = compute_fraction(PartitionResources::get_effective_min_resource);
    let maximum = compute_fraction(PartitionResources::get_effective_max_resource);
    partition.absolute_capacities[child] = minimum * partition.absolute_capacities[parent];
    if maximum > 0.0 {
        partition.absolute_max_capacities[child] =
            maximum * partition.absolute_max_capacities[parent];
    }
}
