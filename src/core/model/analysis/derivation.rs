//! Describes how an effective minimum was computed, from the recorded calculation steps. Recomputes
//! nothing.

use super::Analysis;
use crate::config::queue_tree::QueueId;
use crate::model::capacity::{CalculationBasis, CapacityAdjustment, PartitionResources};
use crate::model::settings::CapacityValue;

/// One step from the partition total to a queue's effective minimum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DerivationLine {
    pub text: String,
    /// The rounding, scaling or clamping that was applied.
    pub note: Option<&'static str>,
    pub amount: i64,
}

impl Analysis {
    /// One line for the partition, then one for each queue from root's child down to `id`.
    pub fn build_derivation(
        &self,
        id: QueueId,
        partition: &PartitionResources,
        resource_index: usize,
    ) -> Vec<DerivationLine> {
        let build_line = |id| {
            let step = partition.get_calculation_step(id, resource_index);
            let text =
                self.describe_calculation_basis(id, step.basis, &partition.label, resource_index);
            DerivationLine {
                text,
                note: step.adjustment.map(CapacityAdjustment::description),
                amount: partition.get_effective_min(id)[resource_index],
            }
        };
        let mut lines: Vec<_> = self.tree().iter_ancestors(id).map(build_line).collect();
        lines.reverse();
        lines
    }

    fn describe_calculation_basis(
        &self,
        id: QueueId,
        basis: CalculationBasis,
        label: &str,
        resource_index: usize,
    ) -> String {
        let settings = &self.settings;
        let name = self.tree()[id].name();
        let capacity = settings.get_capacity_value(id, label, resource_index);
        let number = capacity.format_number();
        match basis {
            CalculationBasis::PartitionTotal => {
                let total = self.totals.find_partition(label);
                let nodes = self
                    .totals
                    .describe_nodes(total.map_or(0, |total| total.node_count));
                let partition_name = if label.is_empty() { "default" } else { label };
                format!("{partition_name} partition, {nodes}")
            }
            CalculationBasis::Percent => format!("{name} has {number}%"),
            CalculationBasis::PercentOfRemainder => {
                format!("{name} has {number}% of the remainder after absolute resources")
            }
            CalculationBasis::Weight => {
                let weight_sum = self.format_weight_sum(id, label, resource_index);
                format!("{name} has weight {number} of {weight_sum}")
            }
            CalculationBasis::WeightOfRemainder => {
                let weight_sum = self.format_weight_sum(id, label, resource_index);
                format!("{name} has weight {number} of {weight_sum} in the remainder")
            }
            CalculationBasis::Absolute => {
                let amount =
                    settings.types[resource_index].format_exact_amount(capacity.value() as i64);
                format!("{name} is set to {amount}")
            }
            CalculationBasis::NoCapacity if settings.queues[id].find_partition(label).is_none() => {
                format!("{name} has no capacity set for this label")
            }
            CalculationBasis::NoCapacity => format!("{name} gets no resources in this partition"),
        }
    }

    /// The sum of the weights of `id` and its siblings.
    fn format_weight_sum(&self, id: QueueId, label: &str, resource_index: usize) -> String {
        let tree = self.tree();
        let siblings = tree[id]
            .parent
            .into_iter()
            .flat_map(|parent| tree.iter_children(parent));
        let weight_sum = siblings
            .map(|sibling| {
                self.settings
                    .get_capacity_value(sibling, label, resource_index)
            })
            .filter(|capacity| capacity.has_same_mode(CapacityValue::WEIGHT))
            .map(CapacityValue::value)
            .sum();
        CapacityValue::Weight(weight_sum).format_number()
    }
}

impl CapacityAdjustment {
    fn description(self) -> &'static str {
        match self {
            Self::RoundedDown => "Rounded down by Hadoop's arithmetic",
            Self::RoundedUp => "Rounded up by Hadoop's arithmetic",
            Self::Scaled => "Scaled, as the siblings' absolute resources exceed the parent",
            Self::ClampedToMaximum => "Reduced to the queue's maximum",
            Self::ClampedToRemainder => "Reduced to the remainder after earlier siblings",
            Self::NoMemory => "Set to 0, as the queue has no memory",
        }
    }
}
