//! Converts an amount such as 500 GB to the share that gives it after Hadoop's rounding.
//!
//! It never redistributes capacity among siblings.

use std::cell::Cell;

use super::share::write_shares;
use super::value_search::{
    CandidateMeasurement, is_within_precision, report_inexact_amount, write_closest_value,
};
use crate::base::display::format_label_suffix;
use crate::config::queue_tree::QueueId;
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::has_partition;
use crate::model::analysis::Analysis;
use crate::model::capacity::CapacityAdjustment;
use crate::model::settings::{CapacityValue, MAX_WEIGHT};
use crate::resource::MEMORY;
use crate::{Error, Result};

pub(crate) fn set_guarantee(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
    resource: usize,
    amount: i64,
) -> Result<()> {
    let change_count = editor.changes.len();
    if amount > 0 {
        assign_unused_label(editor, id, label)?;
    }
    let target = GuaranteeTarget {
        id,
        label,
        resource,
        amount,
    };
    if editor.changes.len() == change_count {
        return target.write_capacity(editor);
    }
    let current = editor.analyze_draft()?;
    target.write_capacity(&mut editor.with_analysis(&current))
}

/// Gives each ancestor of `id` all of its parent's capacity on `label`, if no child of that parent
/// has any. Otherwise any share of queue `id` would be a share of zero.
pub(crate) fn assign_unused_label(editor: &mut Editor, id: QueueId, label: &str) -> Result<()> {
    if label.is_empty() {
        return Ok(());
    }
    let analysis = editor.analysis;
    let settings = &analysis.settings;
    let tree = analysis.tree();
    let has_no_capacity = |id| {
        !has_partition(settings, id, label)
            || settings.get_capacity_value(id, label, MEMORY).value() == 0.0
    };
    // Root has no capacity on a label until a queue is configured on it, so in that case the queue
    // itself is assigned too.
    let root_has_capacity = analysis.find_partition(label).is_some_and(|partition| {
        !partition
            .get_effective_min_resource(QueueId::ROOT)
            .is_zero()
    });
    for ancestor in tree.iter_ancestors(id).skip(usize::from(root_has_capacity)) {
        if !settings.accepts_capacity(ancestor, label) {
            continue;
        }
        let is_unassigned = match tree[ancestor].parent {
            Some(parent) => tree.iter_children(parent).all(has_no_capacity),
            None => has_no_capacity(ancestor),
        };
        if !is_unassigned {
            continue;
        }
        let full_share = match settings.get_capacity_value_or_zero(ancestor, label, MEMORY) {
            CapacityValue::Percent(_) => CapacityValue::Percent(100.0),
            CapacityValue::Weight(_) => CapacityValue::Weight(1.0),
            CapacityValue::Absolute(_) => continue,
        };
        write_shares(editor, ancestor, label, |_| Some(full_share))?;
        if ancestor != id {
            editor.add_message(format!(
                "{} now has all capacity{}, which was unassigned.",
                tree[ancestor].path,
                format_label_suffix(label)
            ));
        }
    }
    Ok(())
}

/// The effective minimum that one queue is to have of one resource.
struct GuaranteeTarget<'a> {
    id: QueueId,
    label: &'a str,
    resource: usize,
    amount: i64,
}

impl GuaranteeTarget<'_> {
    fn write_capacity(&self, editor: &mut Editor) -> Result<()> {
        let Self {
            id,
            label,
            resource,
            amount,
        } = *self;
        let settings = &editor.analysis.settings;
        let current_share = settings.get_capacity_value_or_zero(id, label, resource);
        if current_share.has_same_mode(CapacityValue::ABSOLUTE) {
            let share = CapacityValue::Absolute(amount as f64);
            return write_shares(editor, id, label, |other| {
                (other == resource).then_some(share)
            });
        }
        let partition = editor.require_partition_with_nodes(label)?;
        let is_percent = current_share.has_same_mode(CapacityValue::PERCENT);
        let is_uniform = settings.has_uniform_capacity(id, label);
        let max_value = if is_percent { 100.0 } else { MAX_WEIGHT };
        let write_value = |editor: &mut Editor, value: f64| {
            let share = current_share.with_value(value.min(max_value));
            write_shares(editor, id, label, |other| {
                (is_uniform || other == resource).then_some(share)
            })
        };
        let last_adjustment = Cell::new(None);
        // Such a percentage is correct, and takes effect once the siblings are rebalanced.
        let is_deferred =
            || is_percent && last_adjustment.get() == Some(CapacityAdjustment::ClampedToRemainder);
        let measure_result = |after: &Analysis| {
            let after = after.find_partition(label).unwrap_or(partition);
            last_adjustment.set(after.get_calculation_step(id, resource).adjustment);
            CandidateMeasurement {
                amount: if is_deferred() {
                    amount
                } else {
                    after.get_effective_min(id)[resource]
                },
                side_effect_count: 0,
            }
        };
        let estimate_value = self.build_value_estimator(editor)?;
        let actual =
            write_closest_value(editor, amount, estimate_value, write_value, measure_result)?;

        let path = &settings.tree[id].path;
        let resource_type = &settings.types[resource];
        if !is_within_precision(amount, actual, partition.total[resource]) {
            let cause = match last_adjustment.get() {
                Some(CapacityAdjustment::ClampedToMaximum) => "its maximum is only",
                _ => "the nearest capacity gives",
            };
            return Err(Error::rejected_command(format!(
                "{path} cannot get {}: {cause} {}",
                resource_type.format_exact_amount(amount),
                resource_type.format_exact_amount(actual)
            )));
        }
        report_inexact_amount(editor, path, resource_type, amount, actual);
        if actual == amount && is_deferred() {
            editor.add_message(format!(
                "{path} gets {} once its siblings are rebalanced.",
                resource_type.format_exact_amount(amount)
            ));
        }
        Ok(())
    }

    /// Returns the function from an amount to the percentage or weight that would give it without
    /// rounding. Fails if the parent has less than the target amount available.
    fn build_value_estimator(&self, editor: &Editor) -> Result<impl Fn(f64) -> f64 + use<>> {
        let Self {
            id,
            label,
            resource,
            amount,
        } = *self;
        let settings = &editor.analysis.settings;
        let tree = &settings.tree;
        let partition = editor.require_partition_with_nodes(label)?;
        let parent = editor.require_parent(id)?;
        let current_share = settings.get_capacity_value_or_zero(id, label, resource);
        let mut available = partition.get_effective_min(parent)[resource];
        let mut sibling_weight_sum = 0.0;
        for sibling in tree.iter_children(parent).filter(|&sibling| sibling != id) {
            let share = settings.get_capacity_value_or_zero(sibling, label, resource);
            if let CapacityValue::Weight(weight) = share {
                sibling_weight_sum += weight;
            } else if !share.has_same_mode(current_share) {
                available -= partition.get_effective_min(sibling)[resource];
            }
        }
        if amount > available {
            let resource_type = &settings.types[resource];
            return Err(Error::rejected_command(format!(
                "{} has only {} available, a shortfall of {}",
                tree[parent].path,
                resource_type.format_exact_amount(available),
                resource_type.format_exact_amount(amount - available)
            )));
        }
        // Legacy queue mode multiplies unrounded shares down the tree.
        let base_amount = if settings.is_legacy_mode() {
            partition.compute_unrounded_min(parent, resource)
        } else {
            available as f64
        };
        Ok(move |amount: f64| {
            let CapacityValue::Weight(weight) = current_share else {
                return 100.0 * amount / base_amount.max(1e-3);
            };
            if sibling_weight_sum != 0.0 {
                return sibling_weight_sum * amount / (base_amount - amount).max(1e-3);
            }
            // The only positive weight gets everything, whatever its value.
            if amount < 1.0 { 0.0 } else { weight.max(1.0) }
        })
    }
}
