//! Computes how siblings with one capacity mode absorb a change. Knows nothing of the editor.
//!
//! Every value is in the unit of the group's capacity mode: percent, weight or resource amount.

use super::fractions::compute_parent_fractions;
use super::rounding::{RoundingTolerance, convert_share_to_decimal, round_values_preserving_sum};
use crate::base::display::format_decimal;
use crate::config::queue_tree::QueueId;
use crate::edit::command::RedistributionMode;
use crate::edit::settings_lookup::has_partition;
use crate::model::analysis::Analysis;
use crate::model::settings::CapacityValue;
use crate::resource::MEMORY;
use crate::{Error, Result};

/// The children of one parent that have the same capacity mode for one resource on one partition.
pub struct SiblingGroup<'a> {
    analysis: &'a Analysis,
    parent: QueueId,
    label: &'a str,
    resource: usize,
    capacity_mode: CapacityValue,
    members: Vec<SiblingGroupMember>,
}

#[derive(Clone, Copy)]
pub(super) struct SiblingGroupMember {
    pub(crate) id: QueueId,
    pub(crate) value: f64,
}

/// A queue's new share of one resource.
#[derive(Clone, Copy)]
pub(super) struct ShareUpdate {
    pub(crate) id: QueueId,
    pub(crate) share: CapacityValue,
}

/// Selects the siblings that absorb a change, and how it is divided among them.
#[derive(Clone, Copy)]
pub(crate) struct RedistributionOptions<'a> {
    pub(crate) mode: &'a RedistributionMode,
    /// The paths of the queues whose capacity must not change.
    pub(crate) locked: &'a [String],
}

impl<'a> RedistributionOptions<'a> {
    pub(crate) fn from_locked_paths(locked: &'a [String]) -> Self {
        Self {
            mode: &RedistributionMode::Proportional,
            locked,
        }
    }

    pub(crate) fn is_locked(self, path: &str) -> bool {
        self.locked.iter().any(|locked_path| locked_path == path)
    }

    pub(crate) fn can_change_queue(self, path: &str) -> bool {
        match self.mode {
            RedistributionMode::SingleSibling(selected_path) if selected_path != path => false,
            _ => !self.is_locked(path),
        }
    }
}

impl<'a> SiblingGroup<'a> {
    pub fn new(
        analysis: &'a Analysis,
        parent: QueueId,
        label: &'a str,
        resource: usize,
        capacity_mode: CapacityValue,
    ) -> Self {
        let mut members = Vec::new();
        for id in analysis.tree().iter_children(parent) {
            let share = analysis
                .settings
                .get_capacity_value_or_zero(id, label, resource);
            if share.has_same_mode(capacity_mode) {
                members.push(SiblingGroupMember {
                    id,
                    value: convert_share_to_decimal(share),
                });
            }
        }
        Self {
            analysis,
            parent,
            label,
            resource,
            capacity_mode,
            members,
        }
    }

    /// The upper bound of the slider of member `id`. For a weight, it depends on the other weights.
    pub fn compute_slider_max(&self, id: QueueId) -> f64 {
        if !self.has_capacity_mode(CapacityValue::WEIGHT) {
            return self.compute_max_value();
        }
        let others = self.members.iter().filter(|member| member.id != id);
        let largest_other = others.map(|member| member.value).fold(0.0, f64::max);
        (2.0 * largest_other)
            .max(10.0)
            .max(self.get_member_value(id))
            .ceil()
    }

    pub(crate) fn sum_capacity_values(&self) -> f64 {
        sum_member_values(&self.members)
    }

    /// The sum that fills the parent. `None` for absolute resources if the parent's are unknown.
    pub(crate) fn compute_expected_sum(&self) -> Option<f64> {
        match self.capacity_mode {
            CapacityValue::Percent(_) => Some(100.0),
            CapacityValue::Weight(_) => Some(self.sum_capacity_values()),
            CapacityValue::Absolute(_) => self.find_parent_amount(),
        }
    }

    pub(super) fn members(&self) -> &[SiblingGroupMember] {
        &self.members
    }

    /// Returns 0 if queue `id` is not a member.
    pub(super) fn get_member_value(&self, id: QueueId) -> f64 {
        let member = self.members.iter().find(|member| member.id == id);
        member.map_or(0.0, |member| member.value)
    }

    pub(super) fn build_update(&self, id: QueueId, value: f64) -> ShareUpdate {
        ShareUpdate {
            id,
            share: self.capacity_mode.with_value(value),
        }
    }

    /// The largest value that one member can have.
    pub(super) fn compute_max_value(&self) -> f64 {
        if self.has_capacity_mode(CapacityValue::WEIGHT) {
            return self.sum_capacity_values().max(1.0);
        }
        let largest = self
            .members
            .iter()
            .map(|member| member.value)
            .fold(0.0, f64::max);
        self.compute_expected_sum().unwrap_or(0.0).max(largest)
    }

    pub(super) fn compute_unassigned_value(&self) -> f64 {
        (self.compute_expected_sum().unwrap_or(0.0) - self.sum_capacity_values()).max(0.0)
    }

    /// Converts `fraction` of the parent to a value, rounded to a multiple of the drag step.
    pub(super) fn round_fraction_to_step(&self, fraction: f64, is_fine_step: bool) -> f64 {
        let tree = self.analysis.tree();
        let fractions =
            compute_parent_fractions(self.analysis, self.parent, self.label, self.resource)
                .unwrap_or_default();
        let group_fraction: f64 = self
            .members
            .iter()
            .filter_map(|member| fractions.get(tree[member.id].sibling_index))
            .sum();
        let parent_value = if group_fraction > 0.0 {
            self.sum_capacity_values() / group_fraction
        } else {
            self.compute_max_value()
        };
        let step = match self.capacity_mode {
            CapacityValue::Absolute(_) if self.resource != MEMORY => 1.0,
            CapacityValue::Absolute(_) if is_fine_step => 128.0,
            CapacityValue::Absolute(_) => 1024.0,
            _ if is_fine_step => 0.1,
            _ => 1.0,
        };
        (fraction * parent_value / step).round() * step
    }

    /// The updates that bring member `id` as close to `requested` as its siblings allow.
    pub(super) fn compute_resized_shares(
        &self,
        id: QueueId,
        requested: f64,
        options: RedistributionOptions,
    ) -> Vec<ShareUpdate> {
        let old_value = self.get_member_value(id);
        let adjustable = self.list_adjustable_members(Some(id), options);
        if !self.needs_redistribution(id, &adjustable, options) {
            return vec![self.build_update(id, requested)];
        }
        let is_percent = self.has_capacity_mode(CapacityValue::PERCENT);
        let unassigned = self.compute_unassigned_value();
        let requires_exact_sum = is_percent && self.analysis.settings.is_legacy_mode();
        let can_shrink = !adjustable.is_empty() || !requires_exact_sum;
        let new_value = if can_shrink || requested > old_value {
            requested.min(old_value + unassigned + sum_member_values(&adjustable))
        } else {
            old_value
        };
        let sibling_change = if new_value > old_value {
            -(new_value - old_value - unassigned).max(0.0)
        } else {
            // A decrease first cancels any excess over 100%, which the siblings cannot receive.
            let excess = if is_percent {
                (self.sum_capacity_values() - 100.0).max(0.0)
            } else {
                0.0
            };
            (old_value - new_value - excess).max(0.0)
        };
        let mut updates = Vec::new();
        if sibling_change != 0.0 {
            updates = self.distribute_change_to_members(&adjustable, sibling_change, options.mode);
        }
        updates.push(self.build_update(id, new_value));
        updates
    }

    /// The updates that make the members add up to the expected sum.
    pub(super) fn compute_rebalanced_shares(
        &self,
        options: RedistributionOptions,
    ) -> Result<Vec<ShareUpdate>> {
        let Some(expected_sum) = self.compute_expected_sum() else {
            return Err(Error::rejected_command(
                "add nodes first, because the parent's effective resources are unknown",
            ));
        };
        let mut adjustable = self.list_adjustable_members(None, options);
        let adjustable_sum = sum_member_values(&adjustable);
        let target_sum = expected_sum - (self.sum_capacity_values() - adjustable_sum);
        let sum_error = (expected_sum - self.sum_capacity_values()).abs();
        if (adjustable.is_empty() && sum_error > 1e-6) || target_sum < -1e-6 {
            let difference = if target_sum < 0.0 {
                -target_sum
            } else {
                sum_error
            };
            return Err(self.build_rebalance_error(difference, options));
        }
        if *options.mode != RedistributionMode::Equal {
            let change = target_sum - adjustable_sum;
            return Ok(self.distribute_change_to_members(&adjustable, change, options.mode));
        }
        for member in &mut adjustable {
            member.value = 0.0;
        }
        Ok(self.distribute_change_to_members(&adjustable, target_sum, options.mode))
    }

    /// The members other than `excluded` that `options` allows to change. Those configured on the
    /// partition are preferred, then those with access to its label, then all.
    pub(super) fn list_adjustable_members(
        &self,
        excluded: Option<QueueId>,
        options: RedistributionOptions,
    ) -> Vec<SiblingGroupMember> {
        let settings = &self.analysis.settings;
        let tiers: [&dyn Fn(QueueId) -> bool; 3] = [
            &|id| has_partition(settings, id, self.label),
            &|id| settings.resolve_label_access(id).allows_label(self.label),
            &|_| true,
        ];
        let mut adjustable = Vec::new();
        for is_in_tier in tiers {
            for &member in &self.members {
                if Some(member.id) != excluded
                    && options.can_change_queue(&settings.tree[member.id].path)
                    && is_in_tier(member.id)
                {
                    adjustable.push(member);
                }
            }
            if !adjustable.is_empty() {
                break;
            }
        }
        adjustable
    }

    /// The updates that add `change`, which may be negative, to the sum of `members`.
    pub(super) fn distribute_change_to_members(
        &self,
        members: &[SiblingGroupMember],
        change: f64,
        mode: &RedistributionMode,
    ) -> Vec<ShareUpdate> {
        if change == 0.0 && sum_member_values(members) > 0.0 {
            return Vec::new();
        }
        let values: Vec<_> = members.iter().map(|member| member.value).collect();
        let new_values = distribute_change(self.capacity_mode, &values, change, mode);
        members
            .iter()
            .zip(new_values)
            .map(|(member, value)| self.build_update(member.id, value))
            .collect()
    }

    fn has_capacity_mode(&self, capacity_mode: CapacityValue) -> bool {
        self.capacity_mode.has_same_mode(capacity_mode)
    }

    /// The parent's configured absolute resource, or else its effective minimum.
    fn find_parent_amount(&self) -> Option<f64> {
        let settings = &self.analysis.settings;
        let parent_share = settings.get_capacity_value(self.parent, self.label, self.resource);
        if let CapacityValue::Absolute(amount) = parent_share
            && self.parent != QueueId::ROOT
        {
            return Some(amount);
        }
        let partition = self.analysis.find_partition_with_nodes(self.label)?;
        Some(partition.get_effective_min(self.parent)[self.resource] as f64)
    }

    /// Whether resizing member `id` requires new values for its siblings.
    fn needs_redistribution(
        &self,
        id: QueueId,
        adjustable: &[SiblingGroupMember],
        options: RedistributionOptions,
    ) -> bool {
        if *options.mode == RedistributionMode::Disabled {
            return false;
        }
        if !self.has_capacity_mode(CapacityValue::WEIGHT) {
            return true;
        }
        let tree = self.analysis.tree();
        let is_unlocked = |member: &SiblingGroupMember| {
            member.id == id || options.can_change_queue(&tree[member.id].path)
        };
        // Weights are relative, so they scale in proportion without an edit unless one is locked.
        let scales_implicitly = (self.sum_capacity_values() > self.get_member_value(id)
            || adjustable.is_empty())
            && *options.mode == RedistributionMode::Proportional
            && self.members.iter().all(is_unlocked);
        !scales_implicitly && self.sum_capacity_values() != 0.0
    }

    fn build_rebalance_error(&self, difference: f64, options: RedistributionOptions) -> Error {
        let difference = if self.has_capacity_mode(CapacityValue::ABSOLUTE) {
            self.analysis.settings.types[self.resource].format_exact_amount(difference as i64)
        } else {
            format!("{}%", format_decimal(difference, 3))
        };
        let qualifier = if options.locked.is_empty() {
            "other"
        } else {
            "locked"
        };
        Error::rejected_command(format!(
            "the {qualifier} queues leave the sum of the capacities off by {difference}"
        ))
    }
}

/// Adds `change`, which may be negative, to the sum of `values`, and rounds them for
/// `capacity_mode`.
pub(super) fn distribute_change(
    capacity_mode: CapacityValue,
    values: &[f64],
    change: f64,
    mode: &RedistributionMode,
) -> Vec<f64> {
    let sum: f64 = values.iter().sum();
    let exact_values: Vec<_> = if *mode == RedistributionMode::Proportional && sum > 0.0 {
        let new_sum = (sum + change).max(0.0);
        values.iter().map(|value| value * new_sum / sum).collect()
    } else {
        let delta = compute_equal_delta(values, change);
        values
            .iter()
            .map(|value| (value + delta).max(0.0))
            .collect()
    };
    round_values_preserving_sum(
        capacity_mode,
        &exact_values,
        RoundingTolerance::RELATIVE_ONLY,
    )
}

fn sum_member_values(members: &[SiblingGroupMember]) -> f64 {
    members.iter().map(|member| member.value).sum()
}

/// The delta that changes the sum of `values` by `change` if it is added to each value and the
/// results are clamped at 0.
fn compute_equal_delta(values: &[f64], mut change: f64) -> f64 {
    let mut ascending = values.to_vec();
    ascending.sort_unstable_by(f64::total_cmp);
    for (index, value) in ascending.iter().enumerate() {
        let delta = change / (ascending.len() - index) as f64;
        if value + delta >= 0.0 {
            return delta;
        }
        change += value;
    }
    f64::NEG_INFINITY
}
