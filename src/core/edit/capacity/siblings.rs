//! Commands that redistribute a parent's capacity among its children: resize, transfer and
//! rebalance. They write the shares that `sibling_group` computes.

use std::collections::BTreeMap;

use super::rounding::{RoundingTolerance, round_values_preserving_sum};
use super::share::{clamp_absolute_memory, write_shares};
use super::sibling_group::{RedistributionOptions, ShareUpdate, SiblingGroup};
use crate::Result;
use crate::config::queue_tree::QueueId;
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::{has_partition, list_resource_indexes};
use crate::model::settings::CapacityValue;

/// For each queue, its new shares by resource index. `None` keeps a share.
type SharesByQueue = BTreeMap<QueueId, Vec<Option<CapacityValue>>>;

/// Sets the share of `only_resource`, or of every resource if it is `None`, to `value`, and
/// redistributes the difference among the siblings.
pub(crate) fn resize_queue(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
    only_resource: Option<usize>,
    value: f64,
    options: RedistributionOptions,
) -> Result<()> {
    let analysis = editor.analysis;
    let parent = editor.require_parent(id)?;
    write_share_updates(editor, label, only_resource, |resource| {
        let capacity_mode = analysis.settings.get_capacity_value(id, label, resource);
        let group = SiblingGroup::new(analysis, parent, label, resource, capacity_mode);
        Ok(group.compute_resized_shares(id, value, options))
    })
}

/// Makes the shares of the children of `parent` add up.
pub(crate) fn rebalance_siblings(
    editor: &mut Editor,
    parent: QueueId,
    label: &str,
    options: RedistributionOptions,
) -> Result<()> {
    let analysis = editor.analysis;
    write_share_updates(editor, label, None, |resource| {
        let build_group =
            |capacity_mode| SiblingGroup::new(analysis, parent, label, resource, capacity_mode);
        let is_configured = |group: &SiblingGroup| {
            let mut members = group.members().iter();
            members.any(|member| has_partition(&analysis.settings, member.id, label))
        };
        // The type that Hadoop computes last gets the remainder, so it is the one that must add up.
        let group = [
            CapacityValue::WEIGHT,
            CapacityValue::PERCENT,
            CapacityValue::ABSOLUTE,
        ]
        .into_iter()
        .map(build_group)
        .find(is_configured)
        .unwrap_or_else(|| build_group(CapacityValue::PERCENT));
        group.compute_rebalanced_shares(options)
    })
}

/// Moves `fraction` of the parent to `left`, from `right` or else from the unassigned capacity.
pub(crate) fn transfer_capacity(
    editor: &mut Editor,
    left: QueueId,
    right: Option<QueueId>,
    label: &str,
    resource: usize,
    fraction: f64,
    is_fine_step: bool,
) -> Result<()> {
    let analysis = editor.analysis;
    let parent = editor.require_parent(left)?;
    let get_share = |id| analysis.settings.get_capacity_value(id, label, resource);
    let build_group = |id| SiblingGroup::new(analysis, parent, label, resource, get_share(id));
    let compute_new_value = |group: &SiblingGroup, id, fraction: f64| {
        (group.get_member_value(id) + group.round_fraction_to_step(fraction, is_fine_step)).max(0.0)
    };
    let group = build_group(left);
    let left_value = compute_new_value(&group, left, fraction);
    let updates = match right {
        Some(right) if get_share(right).has_same_mode(get_share(left)) => {
            let sum = group.get_member_value(left) + group.get_member_value(right);
            let left_value = left_value.min(sum);
            vec![
                group.build_update(left, left_value),
                group.build_update(right, sum - left_value),
            ]
        }
        Some(right) => {
            let right_group = build_group(right);
            let right_value = compute_new_value(&right_group, right, -fraction);
            vec![
                group.build_update(left, left_value.min(group.compute_max_value())),
                right_group.build_update(right, right_value.min(right_group.compute_max_value())),
            ]
        }
        None => {
            let max_value = group.get_member_value(left) + group.compute_unassigned_value();
            vec![group.build_update(left, left_value.min(max_value))]
        }
    };
    write_share_updates(editor, label, Some(resource), |_| Ok(updates.clone()))
}

/// The ratio of two absolute shares. `None` if they are equal, `old` is 0, or one is not absolute.
pub(crate) fn compute_absolute_ratio(old: CapacityValue, new: CapacityValue) -> Option<f64> {
    match (old, new) {
        (CapacityValue::Absolute(old), CapacityValue::Absolute(new)) if old > 0.0 && old != new => {
            Some(new / old)
        }
        _ => None,
    }
}

/// Multiplies the absolute resources of all queues below `parent` by `ratios`, which is by resource
/// index.
pub(crate) fn scale_absolute_children(
    editor: &mut Editor,
    parent: QueueId,
    label: &str,
    ratios: &[Option<f64>],
) -> Result<()> {
    let capacity_mode = CapacityValue::ABSOLUTE;
    let mut shares_by_queue = SharesByQueue::new();
    for (resource, &ratio) in ratios.iter().enumerate() {
        let Some(ratio) = ratio else { continue };
        let group = SiblingGroup::new(editor.analysis, parent, label, resource, capacity_mode);
        let members = group.members().iter().filter(|member| member.value > 0.0);
        let exact: Vec<_> = members.clone().map(|member| member.value * ratio).collect();
        let amounts =
            round_values_preserving_sum(capacity_mode, &exact, RoundingTolerance::RELATIVE_ONLY);
        for (member, amount) in members.zip(amounts) {
            let shares = shares_by_queue
                .entry(member.id)
                .or_insert_with(|| vec![None; ratios.len()]);
            shares[resource] = Some(CapacityValue::Absolute(amount));
        }
    }
    write_subtree_shares(editor, label, shares_by_queue)
}

/// Writes what `compute_updates` returns for `only_resource`, or for every resource if it is
/// `None`. With `only_resource`, a queue that has one share for all resources stays uniform.
pub(super) fn write_share_updates(
    editor: &mut Editor,
    label: &str,
    only_resource: Option<usize>,
    compute_updates: impl Fn(usize) -> Result<Vec<ShareUpdate>>,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let resource_count = settings.types.countable_types().len();
    let resources = match only_resource {
        Some(resource) => resource..resource + 1,
        None => list_resource_indexes(settings),
    };
    let mut shares_by_queue = SharesByQueue::new();
    for resource in resources {
        for ShareUpdate { id, share } in compute_updates(resource)? {
            let shares = shares_by_queue
                .entry(id)
                .or_insert_with(|| vec![None; resource_count]);
            if only_resource.is_some() && settings.has_uniform_capacity(id, label) {
                shares.fill(Some(share));
            } else {
                shares[resource] = Some(share);
            }
        }
    }
    write_subtree_shares(editor, label, shares_by_queue)
}

/// Also scales descendants with absolute resources, which Hadoop does not derive from the parent.
fn write_subtree_shares(
    editor: &mut Editor,
    label: &str,
    shares_by_queue: SharesByQueue,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    for (id, shares) in shares_by_queue {
        let get_new_share = |resource: usize| {
            let share = shares[resource]?;
            Some(clamp_absolute_memory(settings, id, resource, share))
        };
        write_shares(editor, id, label, get_new_share)?;
        let compute_ratio = |resource| {
            let old_share = settings.get_capacity_value(id, label, resource);
            compute_absolute_ratio(old_share, get_new_share(resource)?)
        };
        let ratios: Vec<_> = (0..shares.len()).map(compute_ratio).collect();
        scale_absolute_children(editor, id, label, &ratios)?;
    }
    Ok(())
}
