//! How much capacity the parent and the donors can give a new queue. Writes nothing.

use super::{CapacityAssignment, EPSILON};
use crate::edit::command::RedistributionMode;
use crate::model::capacity::PartitionResources;
use crate::model::settings::{CapacityValue, MAX_WEIGHT};

impl CapacityAssignment<'_> {
    /// The value that gives the new queue `fraction` of the parent.
    pub(super) fn convert_fraction_to_value(&self, resource: usize, fraction: f64) -> f64 {
        let sum = self.sum_sibling_values(resource);
        match self.capacity_modes[resource] {
            CapacityValue::Percent(_) => 100.0 * fraction,
            CapacityValue::Weight(_) if sum == 0.0 => fraction.ceil().min(1.0),
            CapacityValue::Weight(_) if self.scales_siblings_implicitly(resource) => {
                (sum * fraction / (1.0 - fraction).max(1e-9)).min(MAX_WEIGHT)
            }
            CapacityValue::Weight(_) => sum * fraction,
            CapacityValue::Absolute(_) => {
                fraction * self.compute_absolute_total(resource).unwrap_or(sum)
            }
        }
    }

    /// The absolute value that corresponds to the whole parent. It exceeds the parent's guarantee
    /// if Hadoop scales the children down.
    pub(super) fn compute_absolute_total(&self, resource: usize) -> Option<f64> {
        let group = self.build_sibling_group(resource);
        let parent_amount = match self.find_partition_with_nodes() {
            Some(partition) => partition.get_effective_min(self.parent)[resource] as f64,
            None => group.compute_expected_sum()?,
        };
        Some(parent_amount.max(group.sum_capacity_values()))
    }

    /// The parent's guarantee. Legacy queue mode applies relative shares to the unrounded amount.
    pub(super) fn compute_parent_amount(
        &self,
        partition: &PartitionResources,
        resource: usize,
    ) -> f64 {
        let is_rounded = !self.analysis.settings.is_legacy_mode()
            || self.capacity_modes[resource].has_same_mode(CapacityValue::ABSOLUTE);
        let amount = if is_rounded {
            partition.get_effective_min(self.parent)[resource] as f64
        } else {
            partition.compute_unrounded_min(self.parent, resource)
        };
        amount.max(EPSILON)
    }

    /// Whether the new weight reduces all siblings in proportion, with no edit of their weights.
    pub(super) fn scales_siblings_implicitly(&self, resource: usize) -> bool {
        if !self.capacity_modes[resource].has_same_mode(CapacityValue::WEIGHT) {
            return false;
        }
        match self.options.mode {
            RedistributionMode::Proportional => self.list_siblings().all(|id| self.is_donor(id)),
            RedistributionMode::Disabled => true,
            RedistributionMode::Equal | RedistributionMode::SingleSibling(_) => {
                self.sum_sibling_values(resource) == 0.0
            }
        }
    }

    /// The value that the new queue gets without reducing a donor. It may be negative.
    pub(super) fn compute_unassigned_share(&self, resource: usize) -> f64 {
        if self.has_single_donor() {
            return 0.0;
        }
        let sum = self.sum_sibling_values(resource);
        match self.capacity_modes[resource] {
            CapacityValue::Percent(_) if self.analysis.settings.is_legacy_mode() => {
                (100.0 - sum).max(0.0)
            }
            // Hadoop clamps the last siblings of a sum above 100, so the donors also lose the
            // excess.
            CapacityValue::Percent(_) => 100.0 - sum,
            CapacityValue::Weight(_) => 0.0,
            CapacityValue::Absolute(_) => {
                let total = self.compute_absolute_total(resource);
                total.map_or(f64::INFINITY, |total| total - sum)
            }
        }
    }

    /// The unassigned value plus the values of the donors.
    pub(super) fn compute_available_share(&self, resource: usize) -> f64 {
        if self.scales_siblings_implicitly(resource) {
            return f64::INFINITY;
        }
        let group = self.build_sibling_group(resource);
        let members = group.list_adjustable_members(Some(self.id), self.options);
        let donors = members.iter().filter(|member| self.is_donor(member.id));
        let donor_sum: f64 = donors.map(|donor| donor.value).sum();
        (self.compute_unassigned_share(resource) + donor_sum).max(0.0)
    }

    /// The amount that the new queue gets without reducing a donor.
    pub(super) fn compute_unassigned_amount(
        &self,
        partition: &PartitionResources,
        resource: usize,
    ) -> i64 {
        if self.has_single_donor() {
            return 0;
        }
        let get_amount = |id| partition.get_effective_min(id)[resource];
        let assigned: i64 = self.list_siblings().map(get_amount).sum();
        (get_amount(self.parent) - assigned).max(0)
    }

    /// The unassigned amount plus the guarantees of the donors.
    pub(super) fn compute_available_amount(
        &self,
        partition: &PartitionResources,
        resource: usize,
    ) -> i64 {
        let reduces_all_siblings =
            self.scales_siblings_implicitly(resource) && self.analysis.settings.is_legacy_mode();
        let mut available = self.compute_unassigned_amount(partition, resource);
        for id in self.list_siblings() {
            if reduces_all_siblings || self.is_donor(id) {
                available += partition.get_effective_min(id)[resource];
            }
        }
        available
    }
}
