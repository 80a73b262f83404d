//! Writes the requested capacities, maximum and ACL of a new queue that its parent already lists.
//!
//! It never changes the queue tree.

use super::{repair, validate_child_path};
use crate::base::display::{format_label_suffix, format_percent};
use crate::config::keys::{Key, format_label_key, format_queue_key};
use crate::config::queue_tree::QueueId;
use crate::edit::capacity::{
    self, CapacityAssignment, CapacityRequest, NewQueueRequest, RedistributionOptions,
    is_within_precision, report_inexact_amount,
};
use crate::edit::command::RedistributionMode;
use crate::edit::editor::Editor;
use crate::edit::labels;
use crate::edit::settings_lookup::{has_partition, list_resource_indexes};
use crate::model::analysis::Analysis;
use crate::model::settings::{CapacityValue, Settings};
use crate::resource::MEMORY;
use crate::{Error, Result};

/// Hadoop rounds down both the parent's guarantee and the queue's.
const ROUNDING_ERROR_MB: f64 = 2.0;
/// The fraction of the parent by which a requested percentage may be missed.
const PERCENT_TOLERANCE: f64 = 1e-4;

struct PartitionRequest {
    label: String,
    capacity: CapacityRequest,
}

/// `original` is the cloned queue, if any. It and `parent` are ids in the tree before the command.
pub(super) fn configure_queue(
    editor: &mut Editor,
    parent: QueueId,
    path: &str,
    original: Option<QueueId>,
    request: &NewQueueRequest,
) -> Result<()> {
    let before = editor.analysis;
    let partitions = list_partition_requests(before, parent, request)?;
    if let RedistributionMode::SingleSibling(donor) = &request.donors {
        validate_child_path(before.tree(), parent, donor)?;
    }
    for partition in &partitions {
        assign_partition_capacity(editor, parent, path, original, partition, request)?;
    }
    if let Some(acl) = &request.submit_acl {
        editor.set_property(
            &format_queue_key(path, Key::AclSubmitApplications),
            &acl.to_property_value(),
        )?;
    }

    let assigned_capacities = read_explicit_capacities(editor, path, &partitions);
    let unrepaired = editor.analyze_draft()?;
    repair::repair_new_errors(editor)?;
    // A repair that changes the new queue would no longer meet the request.
    if read_explicit_capacities(editor, path, &partitions) != assigned_capacities {
        repair::validate_startup(before, &unrepaired)?;
    }

    let current = editor.analyze_draft()?;
    let editor = &mut editor.with_analysis(&current);
    let id = editor.find_queue(path)?;
    for PartitionRequest { label, capacity } in &partitions {
        validate_guarantee(editor, id, label, capacity)?;
    }
    match &request.maximum {
        Some(requested) => capacity::set_requested_maximum(editor, id, requested),
        None => Ok(()),
    }
}

/// The raw `capacity` on each partition whose request is not an equal share.
fn read_explicit_capacities(
    editor: &Editor,
    path: &str,
    partitions: &[PartitionRequest],
) -> Vec<Option<String>> {
    let mut values = Vec::new();
    for partition in partitions {
        if partition.capacity != CapacityRequest::EqualShare {
            let key = format_label_key(path, &partition.label, Key::Capacity);
            values.push(
                editor
                    .configuration()
                    .get_raw_value(&key)
                    .map(str::to_owned),
            );
        }
    }
    values
}

/// The default partition and the requested labels. A first child also gets its parent's labels.
fn list_partition_requests(
    analysis: &Analysis,
    parent: QueueId,
    request: &NewQueueRequest,
) -> Result<Vec<PartitionRequest>> {
    let mut partitions = vec![PartitionRequest {
        label: String::new(),
        capacity: request.capacity.clone(),
    }];
    for (label, capacity) in &request.labels {
        if partitions.iter().any(|other| other.label == *label) {
            return Err(Error::rejected_command(format!(
                "the partition {label:?} is requested twice"
            )));
        }
        if analysis.find_partition(label).is_none() {
            return Err(Error::rejected_command(format!(
                "neither the nodes nor the queues have a label {label}"
            )));
        }
        partitions.push(PartitionRequest {
            label: label.clone(),
            capacity: capacity.clone(),
        });
    }
    if !analysis.tree().has_children(parent) {
        for capacities in &analysis.settings.queues[parent].partitions {
            if partitions
                .iter()
                .all(|other| capacities.label != other.label)
            {
                partitions.push(PartitionRequest {
                    label: capacities.label.to_string(),
                    capacity: CapacityRequest::EqualShare,
                });
            }
        }
    }
    Ok(partitions)
}

/// `parent` and `original` are as in `configure_queue`.
fn assign_partition_capacity(
    editor: &mut Editor,
    parent: QueueId,
    path: &str,
    original: Option<QueueId>,
    partition: &PartitionRequest,
    request: &NewQueueRequest,
) -> Result<()> {
    let PartitionRequest { label, capacity } = partition;
    let settings = &editor.analysis.settings;
    let capacity_modes = select_capacity_modes(settings, parent, original, label);
    let key = format_label_key(path, label, Key::Capacity);
    let zero = capacity::format_capacity(&settings.types, &capacity_modes);
    editor.set_property(&key, &zero)?;
    let mut current = editor.analyze_draft()?;
    let id = editor.with_analysis(&current).find_queue(path)?;
    let is_first_child = !settings.tree.has_children(parent);
    if request.has_label(label) && *capacity != CapacityRequest::Percent(0.0) {
        let editor = &mut editor.with_analysis(&current);
        labels::pin_sibling_label_access(editor, id, label)?;
        labels::grant_missing_labels(editor, id, &[label])?;
        capacity::assign_unused_label(editor, id, label)?;
        // Only the ancestors keep the capacity that `assign_unused_label` wrote.
        editor.set_property(&key, &zero)?;
        current = editor.analyze_draft()?;
    }

    let editor = &mut editor.with_analysis(&current);
    let (_, parent) = editor.find_configured_queue(path, "added")?;
    let redistribution = if is_first_child {
        &RedistributionMode::Proportional
    } else {
        &request.donors
    };
    let options = RedistributionOptions {
        mode: redistribution,
        locked: &request.locked,
    };
    CapacityAssignment {
        analysis: &current,
        id,
        parent,
        label,
        options,
        capacity_modes,
    }
    .assign_capacity(editor, capacity)?;

    let Some(original) = original.filter(|&original| settings.tree.has_children(original)) else {
        return Ok(());
    };
    // The descendants of a clone still have the absolute resources of the original's.
    let assigned = editor.analyze_draft()?;
    let compute_ratio = |resource| {
        let old_share = settings.get_capacity_value(original, label, resource);
        let new_share = assigned.settings.get_capacity_value(id, label, resource);
        capacity::compute_absolute_ratio(old_share, new_share)
    };
    let ratios: Vec<_> = list_resource_indexes(settings).map(compute_ratio).collect();
    capacity::scale_absolute_children(editor, id, label, &ratios)
}

/// By resource index, the capacity mode of `original` or a sibling, or else the one `parent`
/// requires.
fn select_capacity_modes(
    settings: &Settings,
    parent: QueueId,
    original: Option<QueueId>,
    label: &str,
) -> Vec<CapacityValue> {
    let mut siblings = original
        .into_iter()
        .chain(settings.tree.iter_children(parent));
    let reference_queue = siblings
        .clone()
        .find(|&id| has_partition(settings, id, label))
        .or_else(|| siblings.next());
    let parent_share = settings.get_capacity_value_or_zero(parent, label, MEMORY);
    let requires_absolute =
        settings.is_legacy_mode() && parent_share.has_same_mode(CapacityValue::ABSOLUTE);
    let choose_type = |resource| match reference_queue {
        Some(id) => settings
            .get_capacity_value_or_zero(id, label, resource)
            .with_value(0.0),
        None if requires_absolute => CapacityValue::ABSOLUTE,
        None => CapacityValue::PERCENT,
    };
    list_resource_indexes(settings).map(choose_type).collect()
}

/// Rejects a result in which Hadoop would give the queue other amounts than those requested.
fn validate_guarantee(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
    capacity: &CapacityRequest,
) -> Result<()> {
    let Ok(partition) = editor.require_partition_with_nodes(label) else {
        return Ok(());
    };
    let analysis = editor.analysis;
    let queue = &analysis.tree()[id];
    let build_error = |requested: &str, actual: &str| {
        Error::rejected_command(format!(
            "{} cannot get {requested}{}: the nearest capacity gives {actual}",
            queue.path,
            format_label_suffix(label)
        ))
    };
    match capacity {
        CapacityRequest::Amounts(amounts) => {
            for &(resource, requested) in amounts {
                let resource_type = &analysis.settings.types[resource];
                let actual = partition.get_effective_min(id)[resource];
                if !is_within_precision(requested, actual, partition.total[resource]) {
                    return Err(build_error(
                        &resource_type.format_exact_amount(requested),
                        &resource_type.format_exact_amount(actual),
                    ));
                }
                report_inexact_amount(editor, &queue.path, resource_type, requested, actual);
            }
        }
        CapacityRequest::Percent(requested) => {
            let parent_amount =
                partition.get_effective_min(queue.parent.unwrap_or(id))[MEMORY] as f64;
            let actual = partition.get_effective_min(id)[MEMORY] as f64;
            let tolerance = ROUNDING_ERROR_MB + parent_amount * PERCENT_TOLERANCE;
            if (actual - parent_amount * requested / 100.0).abs() > tolerance {
                return Err(build_error(
                    &format!("{requested}%"),
                    &format_percent(actual / parent_amount),
                ));
            }
        }
        CapacityRequest::EqualShare | CapacityRequest::Weight(_) => {}
    }
    Ok(())
}
