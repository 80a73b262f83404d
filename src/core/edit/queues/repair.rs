//! Repairs the startup errors that a command has caused elsewhere in the tree.
//!
//! It works from the diagnostics of the analysis, and leaves errors from before the command.

use rustc_hash::FxHashSet;

use crate::base::display::format_label_suffix;
use crate::base::input_limits;
use crate::config::keys::{Key, PropertyAddress, format_label_key, format_queue_key};
use crate::config::queue_tree::QueueId;
use crate::edit::capacity::{RedistributionOptions, round_up_to_shortest_decimal};
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::{has_partition, list_resource_indexes};
use crate::edit::{capacity, labels};
use crate::model::analysis::Analysis;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::settings::CapacityValue;
use crate::resource::MEMORY;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct RepairableError<'a> {
    pub(crate) code: DiagnosticCode,
    pub(crate) id: QueueId,
    pub(crate) label: &'a str,
}

/// Identifies an error across edits. It uses the queue's name, because a move changes the path.
#[derive(PartialEq, Eq, Hash)]
struct ErrorIdentity {
    code: DiagnosticCode,
    queue_name: String,
    label: String,
}

impl RepairableError<'_> {
    fn to_identity(self, analysis: &Analysis) -> ErrorIdentity {
        ErrorIdentity {
            code: self.code,
            queue_name: analysis.tree()[self.id].name().to_owned(),
            label: self.label.to_owned(),
        }
    }
}

/// Runs in rounds, because a repair may cause an error on the next tree level.
pub(crate) fn repair_new_errors(editor: &mut Editor) -> Result<()> {
    let old_errors: FxHashSet<_> = list_repairable_errors(editor.analysis)
        .into_iter()
        .map(|error| error.to_identity(editor.analysis))
        .collect();
    for _ in 0..2 * input_limits::QUEUE_DEPTH.maximum {
        let current = editor.analyze_draft()?;
        let change_count = editor.changes.len();
        let mut errors = list_repairable_errors(&current);
        errors.retain(|error| !old_errors.contains(&error.to_identity(&current)));
        // Effective resources below an error are provisional, so a round repairs only the errors
        // that are closest to root.
        let get_depth = |error: &RepairableError| current.tree()[error.id].depth;
        let min_depth = errors.iter().map(get_depth).min();
        for error in errors {
            if Some(get_depth(&error)) == min_depth {
                repair_error(&mut editor.with_analysis(&current), error)?;
            }
        }
        if editor.changes.len() == change_count {
            editor.cache_analysis(current);
            break;
        }
    }
    Ok(())
}

/// Rejects a result with a startup error, unless `before` already had one.
pub(crate) fn validate_startup(before: &Analysis, after: &Analysis) -> Result<()> {
    if !before.is_error_free() {
        return Ok(());
    }
    let Some(error) = after.iter_errors().next() else {
        return Ok(());
    };
    let version = after.settings.version;
    Err(Error::rejected_command(format!(
        "Hadoop {version} would not start on the result. {}",
        error.message.trim_end_matches('.')
    )))
}

pub(crate) fn repair_error(editor: &mut Editor, error: RepairableError) -> Result<()> {
    let RepairableError { code, id, label } = error;
    let queue = &editor.analysis.tree()[id];
    let path = &queue.path;
    let parent = queue.parent.unwrap_or(id);
    let label_suffix = format_label_suffix(label);
    let change_count = editor.changes.len();
    let message = match code {
        DiagnosticCode::ChildrenSum => {
            repair_children_sum(editor, id, label)?;
            format!("The children of {path}{label_suffix} were rebalanced.")
        }
        DiagnosticCode::ChildrenExceedParent => {
            scale_down_children(editor, id, label)?;
            format!("The children of {path}{label_suffix} were scaled to fit.")
        }
        DiagnosticCode::CapacityAboveMaximum | DiagnosticCode::GuaranteeAboveMaximum => {
            raise_maximum_capacity(editor, id, label)?;
            format!("The maximum of {path}{label_suffix} was raised to cover its guarantee.")
        }
        DiagnosticCode::MaximumAboveParent => {
            editor.unset_property(&format_label_key(path, label, Key::MaximumCapacity))?;
            format!("{path}{label_suffix} now has its parent's maximum.")
        }
        DiagnosticCode::MixedModes => {
            // On a label, the diagnostic is reported on the child and not on the parent.
            let affected_parent = if label.is_empty() { id } else { parent };
            preserve_absolute_mode(editor, affected_parent, label)?;
            format!(
                "Queues below {path} were given a few MB, because this Hadoop version \
                 does not read 0 MB as an absolute resource."
            )
        }
        DiagnosticCode::LabelNotInParent => {
            labels::restrict_labels_to_parent(editor, id, parent)?;
            format!("{path} lost the labels that its parent may not use.")
        }
        DiagnosticCode::RunningUnderStopped => {
            editor.unset_property(&format_queue_key(path, Key::State))?;
            format!("{path} is now stopped, like its parent.")
        }
        _ => return Ok(()),
    };
    if editor.changes.len() > change_count {
        editor.add_message(message);
    }
    Ok(())
}

fn list_repairable_errors(analysis: &Analysis) -> Vec<RepairableError<'_>> {
    const REPAIRABLE_CODES: [DiagnosticCode; 7] = [
        DiagnosticCode::ChildrenSum,
        DiagnosticCode::ChildrenExceedParent,
        DiagnosticCode::CapacityAboveMaximum,
        DiagnosticCode::MaximumAboveParent,
        DiagnosticCode::LabelNotInParent,
        DiagnosticCode::RunningUnderStopped,
        DiagnosticCode::MixedModes,
    ];
    let mut errors = Vec::new();
    for diagnostic in analysis.iter_diagnostics() {
        if REPAIRABLE_CODES.contains(&diagnostic.code)
            && let Some(id) = diagnostic.queue
            && let Some(key) = diagnostic.key.as_deref()
        {
            let label = PropertyAddress::parse(key).label;
            errors.push(RepairableError {
                code: diagnostic.code,
                id,
                label,
            });
        }
    }
    let tree = analysis.tree();
    for partition in &analysis.partitions {
        let is_clamped = |id| analysis.is_min_above_max(partition, id);
        for id in tree.ids() {
            if is_clamped(id) && !tree[id].parent.is_some_and(is_clamped) {
                errors.push(RepairableError {
                    code: DiagnosticCode::GuaranteeAboveMaximum,
                    id,
                    label: &partition.label,
                });
            }
        }
    }
    errors
}

/// The children of a parent with a capacity of 0 must add up to 0, and all others to 100.
fn repair_children_sum(editor: &mut Editor, parent: QueueId, label: &str) -> Result<()> {
    let settings = &editor.analysis.settings;
    let zero = CapacityValue::Percent(0.0);
    if settings.get_capacity_value(parent, label, MEMORY) != zero {
        let options = RedistributionOptions::from_locked_paths(&[]);
        return capacity::rebalance_siblings(editor, parent, label, options);
    }
    for child in settings.tree.iter_children(parent) {
        capacity::write_shares(editor, child, label, |_| Some(zero))?;
    }
    Ok(())
}

/// Before Hadoop 3.5, a queue with no memory is not in absolute mode. Below an absolute parent, 3.4
/// needs one absolute child and 3.3 needs all, so there each leaf gets 1 MB. The ancestors are
/// increased to cover the sum.
fn preserve_absolute_mode(editor: &mut Editor, parent: QueueId, label: &str) -> Result<()> {
    let settings = &editor.analysis.settings;
    let tree = &settings.tree;
    if settings.version.accepts_vectors_without_memory() {
        return Ok(());
    }
    let get_memory = |id| settings.get_capacity_value(id, label, MEMORY);
    let set_memory = |editor: &mut Editor, id, amount: f64| {
        capacity::write_shares(editor, id, label, |resource| {
            (resource == MEMORY).then_some(CapacityValue::Absolute(amount))
        })
    };
    let needs_one_child = settings.version.checks_siblings_by_mode();
    let is_empty = |&child: &QueueId| {
        get_memory(child) == CapacityValue::ABSOLUTE
            && (label.is_empty() || settings.is_absolute(child))
    };
    let max_count = if needs_one_child { 1 } else { usize::MAX };
    let mut increase = 0.0;
    for child in tree.iter_children(parent).filter(is_empty).take(max_count) {
        let leaf_count = tree
            .get_subtree_ids(child)
            .filter(|&id| !tree.has_children(id))
            .count();
        let amount = if needs_one_child {
            1.0
        } else {
            leaf_count as f64
        };
        set_memory(editor, child, amount)?;
        increase += amount;
    }
    for ancestor in tree.iter_ancestors(parent) {
        let share = get_memory(ancestor);
        if ancestor == QueueId::ROOT || !share.has_same_mode(CapacityValue::ABSOLUTE) {
            break;
        }
        let child_sum: f64 = tree
            .iter_children(ancestor)
            .map(|child| get_memory(child).value())
            .sum();
        let required = child_sum + increase;
        increase = (required - share.value()).max(0.0);
        if increase > 0.0 {
            set_memory(editor, ancestor, required)?;
        }
    }
    Ok(())
}

fn scale_down_children(editor: &mut Editor, parent: QueueId, label: &str) -> Result<()> {
    let settings = &editor.analysis.settings;
    let get_value = |id, resource| settings.get_capacity_value(id, label, resource).value();
    let compute_ratio = |resource| {
        let children = settings.tree.iter_children(parent);
        let child_sum: f64 = children.map(|child| get_value(child, resource)).sum();
        (get_value(parent, resource) / child_sum).min(1.0)
    };
    let ratios: Vec<_> = list_resource_indexes(settings).map(compute_ratio).collect();
    for child in settings.tree.iter_children(parent) {
        if !has_partition(settings, child, label) {
            continue;
        }
        capacity::write_shares(editor, child, label, |resource| {
            let amount = (get_value(child, resource) * ratios[resource]).floor();
            let share = CapacityValue::Absolute(amount);
            Some(capacity::clamp_absolute_memory(
                settings, child, resource, share,
            ))
        })?;
    }
    Ok(())
}

fn raise_maximum_capacity(editor: &mut Editor, id: QueueId, label: &str) -> Result<()> {
    let analysis = editor.analysis;
    let settings = &analysis.settings;
    let tree = analysis.tree();
    let format_key = |id: QueueId| format_label_key(&tree[id].path, label, Key::MaximumCapacity);
    if let Some(capacities) = settings.queues[id].find_partition(label)
        && let Some(minimum) = &capacities.absolute_min
    {
        let mut is_raised = false;
        for ancestor in tree.iter_ancestors(id) {
            if let Some(capacities) = settings.queues[ancestor].find_partition(label)
                && let Some(maximum) = &capacities.absolute_max
                && !minimum.resource.fits_in(&maximum.resource)
            {
                let raised = maximum
                    .resource
                    .compute_componentwise_max(&minimum.resource);
                let text = capacity::format_absolute_resource(&settings.types, &raised);
                editor.set_property(&format_key(ancestor), &text)?;
                is_raised = true;
            }
        }
        if is_raised || settings.is_legacy_mode() {
            return Ok(());
        }
    }
    // Outside legacy queue mode the guarantee is already clamped, so the required maximum is
    // unknown.
    let mut percent = 100.0;
    if settings.is_legacy_mode()
        && let Some(partition) = analysis.find_partition(label)
        && let Some(parent) = tree[id].parent
    {
        let fraction =
            partition.get_absolute_capacity(id) / partition.get_absolute_max_capacity(parent);
        percent = round_up_to_shortest_decimal(100.0001 * f64::from(fraction)).min(100.0);
    }
    editor.set_property(
        &format_key(id),
        &CapacityValue::Percent(percent).format_number(),
    )
}
