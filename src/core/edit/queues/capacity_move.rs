//! Moves a queue's guarantee from its old ancestors to its new ones, on one partition.
//!
//! It writes capacities under the old paths, and never changes the queue tree.

use std::collections::BTreeSet;

use crate::Result;
use crate::config::queue_tree::QueueId;
use crate::edit::capacity::{
    self, RoundingTolerance, convert_share_to_decimal, find_shortest_decimal,
};
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::list_resource_indexes;
use crate::model::analysis::Analysis;
use crate::model::settings::{CapacityValue, MAX_WEIGHT};
use crate::resource::MEMORY;

/// The rounding error allowed at each level without nodes, as a fraction of the partition.
const NOMINAL_TOLERANCE: f64 = 1e-6;
/// The rounding error allowed at each level with nodes.
const TOLERANCE_MB: f64 = 0.1;

pub(super) struct QueueMove<'a> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) id: QueueId,
    pub(crate) old_parent: QueueId,
    pub(crate) new_parent: QueueId,
    pub(crate) label: &'a str,
}

/// A child of an affected parent, for one resource.
struct AffectedSibling {
    share: CapacityValue,
    /// The fraction of the partition that it is guaranteed after the move.
    partition_fraction: f64,
    /// 1 if it gains the moved guarantee, -1 if it loses it, and otherwise 0.
    transfer_sign: f64,
}

impl QueueMove<'_> {
    pub(crate) fn preserve_guarantees(&self, editor: &mut Editor) -> Result<()> {
        let settings = &self.analysis.settings;
        let tree = &settings.tree;
        let is_affected = |&parent: &QueueId| {
            self.compute_transfer_sign(parent) != 0.0
                || [self.old_parent, self.new_parent].contains(&parent)
                || tree
                    .iter_children(parent)
                    .any(|child| self.compute_transfer_sign(child) != 0.0)
        };
        let parents: BTreeSet<_> = tree
            .iter_ancestors(self.old_parent)
            .chain(tree.iter_ancestors(self.new_parent))
            .filter(is_affected)
            .collect();
        for parent in parents {
            let mut children: Vec<_> = tree
                .iter_children(parent)
                .filter(|&child| child != self.id)
                .collect();
            if parent == self.new_parent {
                children.push(self.id);
            }
            let shares_by_resource: Vec<_> = list_resource_indexes(settings)
                .map(|resource| self.compute_new_shares(parent, &children, resource))
                .collect();
            for (index, &child) in children.iter().enumerate() {
                if shares_by_resource
                    .iter()
                    .all(|shares| shares[index].is_none())
                {
                    continue;
                }
                capacity::write_shares(editor, child, self.label, |resource| {
                    let share = shares_by_resource[resource][index]?;
                    Some(capacity::clamp_absolute_memory(
                        settings, child, resource, share,
                    ))
                })?;
            }
        }
        Ok(())
    }

    /// The allowed rounding error, as a fraction of the partition.
    fn compute_tolerance(&self) -> f64 {
        let total = self
            .analysis
            .find_partition(self.label)
            .map_or(0, |partition| partition.total[MEMORY]);
        if total == 0 {
            NOMINAL_TOLERANCE
        } else {
            TOLERANCE_MB / total as f64
        }
    }

    fn compute_transfer_sign(&self, id: QueueId) -> f64 {
        let contains_queue =
            |other| f64::from(self.analysis.tree().get_subtree_ids(id).contains(&other));
        contains_queue(self.new_parent) - contains_queue(self.old_parent)
    }

    fn compute_partition_fraction(&self, id: QueueId, resource: usize) -> f64 {
        capacity::compute_partition_fraction(self.analysis, id, self.label, resource)
    }

    /// The new share of each of `children`, or `None` if it is unchanged.
    fn compute_new_shares(
        &self,
        parent: QueueId,
        children: &[QueueId],
        resource: usize,
    ) -> Vec<Option<CapacityValue>> {
        let settings = &self.analysis.settings;
        let moved_fraction = self.compute_partition_fraction(self.id, resource);
        let parent_fraction = self.compute_partition_fraction(parent, resource);
        let fractions =
            capacity::compute_parent_fractions(self.analysis, parent, self.label, resource)
                .unwrap_or_default();
        let build_member = |&child: &QueueId| {
            if child == self.id {
                return AffectedSibling {
                    share: self.select_target_capacity_mode(resource),
                    partition_fraction: moved_fraction,
                    transfer_sign: 1.0,
                };
            }
            let sibling_index = settings.tree[child].sibling_index;
            let old_fraction = parent_fraction * fractions.get(sibling_index).unwrap_or(&0.0);
            let transfer_sign = self.compute_transfer_sign(child);
            AffectedSibling {
                share: settings.get_capacity_value_or_zero(child, self.label, resource),
                partition_fraction: (old_fraction + transfer_sign * moved_fraction).max(0.0),
                transfer_sign,
            }
        };
        let members: Vec<_> = children.iter().map(build_member).collect();
        let sum_fractions = |capacity_mode| {
            let matching = filter_siblings_by_capacity_mode(&members, capacity_mode);
            matching
                .map(|member| member.partition_fraction)
                .sum::<f64>()
        };
        let base_fraction = if settings.is_legacy_mode() {
            sum_fractions(CapacityValue::PERCENT)
        } else {
            parent_fraction + self.compute_transfer_sign(parent) * moved_fraction
                - sum_fractions(CapacityValue::ABSOLUTE)
        };
        self.convert_fractions_to_shares(&members, base_fraction, moved_fraction, resource)
    }

    fn convert_fractions_to_shares(
        &self,
        members: &[AffectedSibling],
        base_fraction: f64,
        moved_fraction: f64,
        resource: usize,
    ) -> Vec<Option<CapacityValue>> {
        let tolerance = self.compute_tolerance();
        let is_legacy = self.analysis.settings.is_legacy_mode();
        let mut percentages =
            compute_percentages(members, base_fraction, tolerance, is_legacy).into_iter();
        let fraction_per_weight = compute_fraction_per_weight(members, moved_fraction);
        let has_increased_weight = moved_fraction > 0.0
            && filter_siblings_by_capacity_mode(members, CapacityValue::WEIGHT)
                .any(|member| member.transfer_sign > 0.0);
        let compute_share = |member: &AffectedSibling| match member.share {
            CapacityValue::Percent(_) => percentages.next()?.map(CapacityValue::Percent),
            // A positive weight with no guarantee would get a part of the moved guarantee.
            CapacityValue::Weight(weight)
                if has_increased_weight && weight > 0.0 && member.partition_fraction == 0.0 =>
            {
                Some(CapacityValue::Weight(0.0))
            }
            _ if member.transfer_sign == 0.0 => None,
            CapacityValue::Weight(_) => {
                let exact = member.partition_fraction / fraction_per_weight;
                let absolute = tolerance / fraction_per_weight;
                let weight =
                    capacity::round_value_within_tolerance(exact, RoundingTolerance { absolute });
                Some(CapacityValue::Weight(weight.min(MAX_WEIGHT)))
            }
            CapacityValue::Absolute(amount) => {
                let change = member.transfer_sign * self.compute_moved_amount(resource);
                Some(CapacityValue::Absolute((amount + change).max(0.0)))
            }
        };
        members.iter().map(compute_share).collect()
    }

    /// The moved queue's new capacity mode: its current one if a new sibling also has that.
    fn select_target_capacity_mode(&self, resource: usize) -> CapacityValue {
        let settings = &self.analysis.settings;
        let current_share = settings.get_capacity_value(self.id, self.label, resource);
        let mut capacity_modes = self
            .analysis
            .tree()
            .iter_children(self.new_parent)
            .map(|sibling| settings.get_capacity_value_or_zero(sibling, self.label, resource));
        // In legacy queue mode a child has absolute resources only if its parent has.
        let reference_share = if settings.is_legacy_mode() {
            settings.get_capacity_value_or_zero(self.new_parent, self.label, resource)
        } else {
            current_share
        };
        let default_type = if reference_share.has_same_mode(CapacityValue::ABSOLUTE) {
            CapacityValue::ABSOLUTE
        } else {
            CapacityValue::PERCENT
        };
        capacity_modes
            .clone()
            .find(|capacity_mode| capacity_mode.has_same_mode(current_share))
            .or_else(|| capacity_modes.next())
            .unwrap_or(default_type)
            .with_value(0.0)
    }

    fn compute_moved_amount(&self, resource: usize) -> f64 {
        let share = self
            .analysis
            .settings
            .get_capacity_value(self.id, self.label, resource);
        if let CapacityValue::Absolute(amount) = share {
            return amount;
        }
        let partition = self.analysis.find_partition(self.label);
        partition.map_or(0.0, |partition| {
            partition.get_effective_min(self.id)[resource] as f64
        })
    }
}

fn filter_siblings_by_capacity_mode(
    members: &[AffectedSibling],
    capacity_mode: CapacityValue,
) -> impl Iterator<Item = &AffectedSibling> {
    members
        .iter()
        .filter(move |member| member.share.has_same_mode(capacity_mode))
}

/// The new value of each member with a percentage, or `None` if it is unchanged. `base_fraction` is
/// the fraction of the partition that 100% gives.
fn compute_percentages(
    members: &[AffectedSibling],
    base_fraction: f64,
    tolerance: f64,
    is_legacy: bool,
) -> Vec<Option<f64>> {
    let compute_exact = |member: &AffectedSibling| {
        let old_percent = convert_share_to_decimal(member.share);
        let percent = if base_fraction > 1e-12 {
            (100.0 * member.partition_fraction / base_fraction).min(100.0)
        } else {
            old_percent
        };
        let is_changed = member.transfer_sign != 0.0 || (percent - old_percent).abs() > 1e-4;
        is_changed.then_some(percent)
    };
    let mut percentages: Vec<_> = filter_siblings_by_capacity_mode(members, CapacityValue::PERCENT)
        .map(compute_exact)
        .collect();
    let tolerance = 100.0 * tolerance / base_fraction.max(1e-12);
    // Legacy queue mode allows a sum just above 100, so rounding up is safe and loses no unit.
    if is_legacy {
        for percent in percentages.iter_mut().flatten() {
            *percent = find_shortest_decimal(*percent..*percent + tolerance.min(1e-3));
        }
        return percentages;
    }
    let changed: Vec<_> = percentages.iter().flatten().copied().collect();
    let tolerance = RoundingTolerance {
        absolute: tolerance,
    };
    let rounded =
        capacity::round_values_preserving_sum(CapacityValue::PERCENT, &changed, tolerance);
    for (percent, rounded) in percentages.iter_mut().flatten().zip(rounded) {
        *percent = rounded;
    }
    percentages
}

/// The fraction of the partition that a weight of 1 gave before the move. Keeping this ratio leaves
/// the weights of unaffected siblings unchanged.
fn compute_fraction_per_weight(members: &[AffectedSibling], moved_fraction: f64) -> f64 {
    let list_weighted = || filter_siblings_by_capacity_mode(members, CapacityValue::WEIGHT);
    let fraction_sum: f64 = list_weighted()
        .map(|member| member.partition_fraction - member.transfer_sign * moved_fraction)
        .sum();
    let weight_sum: f64 = list_weighted().map(|member| member.share.value()).sum();
    let ratio = fraction_sum / weight_sum;
    if ratio > 1e-15 && ratio.is_finite() {
        ratio
    } else {
        moved_fraction.max(1e-12)
    }
}
