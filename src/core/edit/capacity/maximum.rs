//! Writes the `maximum-capacity` that gives a requested amount, in the syntax that the queue's
//! mode reads. It never changes a `capacity`.

use super::request::CapacityRequest;
use super::serialization::{format_absolute_resource, format_capacity};
use super::value_search::{
    CandidateMeasurement, compute_percent_range, find_shortest_decimal, intersect_ranges,
    is_within_precision, write_closest_value,
};
use crate::config::keys::{Key, format_label_key, format_queue_key};
use crate::config::queue_tree::QueueId;
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::list_resource_indexes;
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::model::settings::{CapacityValue, CapacityVector};
use crate::resource::{MEMORY, Resource};
use crate::{Error, Result};

/// Sets the maximum of each resource index in `amounts`. If the queue has one percentage for all
/// resources, the other resources change in proportion.
pub(crate) fn set_maximum(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
    amounts: &[(usize, i64)],
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let partition = editor.require_partition_with_nodes(label)?;
    let parent = editor.require_parent(id)?;
    let mut target = partition.get_effective_max_resource(id);
    for &(resource, amount) in amounts {
        let parent_max = partition.get_effective_max(parent)[resource];
        if amount > parent_max {
            let resource_type = &settings.types[resource];
            return Err(Error::rejected_command(format!(
                "the maximum of {} is only {}, a shortfall of {}",
                settings.tree[parent].path,
                resource_type.format_exact_amount(parent_max),
                resource_type.format_exact_amount(amount - parent_max)
            )));
        }
        target[resource] = amount;
    }
    let key = format_label_key(&settings.tree[id].path, label, Key::MaximumCapacity);
    let configured_vector = settings.queues[id]
        .find_partition(label)
        .and_then(|capacities| capacities.maximum_vector.as_ref());
    let is_per_resource =
        amounts.len() > 1 || matches!(configured_vector, Some(CapacityVector::Mixed { .. }));
    if settings.is_absolute(id) || (is_per_resource && !settings.is_legacy_mode()) {
        return editor.set_property(&key, &format_absolute_resource(&settings.types, &target));
    }
    let &[(resource, requested)] = amounts else {
        return Err(Error::rejected_command(
            "in legacy queue mode this queue has one maximum-capacity percentage for all resources",
        ));
    };
    write_maximum_percent(editor, &key, id, partition, resource, requested)
}

/// Sets a new queue's maximum on the default partition. Rejects a maximum below its guarantee.
pub(crate) fn set_requested_maximum(
    editor: &mut Editor,
    id: QueueId,
    request: &CapacityRequest,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let queue = &settings.tree[id];
    let key = format_queue_key(&queue.path, Key::MaximumCapacity);
    match request {
        CapacityRequest::EqualShare => return Ok(()),
        CapacityRequest::Weight(_) => {
            return Err(Error::rejected_command(
                "maximum-capacity must be a percentage or an amount, not a weight",
            ));
        }
        CapacityRequest::Amounts(amounts) => set_maximum(editor, id, "", amounts)?,
        // Legacy queue mode ignores a percentage on a queue with absolute resources.
        CapacityRequest::Percent(percent)
            if settings.is_legacy_mode() && settings.is_absolute(id) =>
        {
            let partition = editor.require_partition_with_nodes("")?;
            let parent_max = partition.get_effective_max_resource(queue.parent.unwrap_or(id));
            let maximum = parent_max.multiply(percent / 100.0);
            editor.set_property(&key, &format_absolute_resource(&settings.types, &maximum))?;
        }
        CapacityRequest::Percent(percent) => {
            editor.set_property(&key, &CapacityValue::Percent(*percent).format_number())?;
        }
    }
    validate_guarantee_within_maximum(editor, id)
}

/// Writes the maximum that gives `target`. Where legacy queue mode has no single percentage for
/// all resources, memory decides. `margin` is as in [`compute_percent_range`].
pub(crate) fn write_target_maximum(
    editor: &mut Editor,
    id: QueueId,
    partition: &PartitionResources,
    target: &Resource,
    margin: f64,
) -> Result<()> {
    let analysis = editor.analysis;
    let settings = &analysis.settings;
    let queue = &settings.tree[id];
    let Some(parent) = queue.parent else {
        return Ok(());
    };
    let key = format_label_key(&queue.path, &partition.label, Key::MaximumCapacity);
    if settings.is_absolute(id) {
        return editor.set_property(&key, &format_absolute_resource(&settings.types, target));
    }
    let compute_range = |resource| {
        let base_amount = compute_maximum_base(analysis, partition, parent, resource);
        compute_percent_range(target[resource], base_amount, margin)
    };
    let mut ranges: Vec<_> = list_resource_indexes(settings).map(compute_range).collect();
    let intersection = intersect_ranges(&ranges);
    if !intersection.is_empty() {
        ranges.fill(intersection);
    } else if settings.is_legacy_mode() {
        let memory_range = ranges[MEMORY].clone();
        ranges.fill(memory_range);
    }
    let shares: Vec<_> = ranges
        .into_iter()
        .map(|range| CapacityValue::Percent(find_shortest_decimal(range).min(100.0)))
        .collect();
    editor.set_property(&key, &format_capacity(&settings.types, &shares))
}

/// Sets `key` to the shortest percentage that gives a maximum of `requested` for `resource`.
fn write_maximum_percent(
    editor: &mut Editor,
    key: &str,
    id: QueueId,
    partition: &PartitionResources,
    resource: usize,
    requested: i64,
) -> Result<()> {
    let analysis = editor.analysis;
    let parent = editor.require_parent(id)?;
    let base_amount = compute_maximum_base(analysis, partition, parent, resource).max(1.0);
    let estimate_value = |amount| 100.0 * amount / base_amount;
    let write_value = |editor: &mut Editor, percent: f64| {
        editor.set_property(
            key,
            &CapacityValue::Percent(percent.min(100.0)).format_number(),
        )
    };
    let measure_result = |after: &Analysis| CandidateMeasurement {
        amount: after
            .find_partition(&partition.label)
            .map_or(0, |partition| partition.get_effective_max(id)[resource]),
        side_effect_count: 0,
    };
    let actual = write_closest_value(
        editor,
        requested,
        estimate_value,
        write_value,
        measure_result,
    )?;
    if is_within_precision(requested, actual, partition.total[resource]) {
        return Ok(());
    }
    let resource_type = &analysis.settings.types[resource];
    Err(Error::rejected_command(format!(
        "no maximum-capacity gives {}; the nearest gives {}",
        resource_type.format_exact_amount(requested),
        resource_type.format_exact_amount(actual)
    )))
}

fn validate_guarantee_within_maximum(editor: &Editor, id: QueueId) -> Result<()> {
    let before = editor.analysis;
    let after = editor.analyze_draft()?;
    let guarantee = before.default_partition().get_effective_min_resource(id);
    let maximum = after.default_partition().get_effective_max_resource(id);
    if guarantee.fits_in(&maximum) && !after.is_min_above_max(after.default_partition(), id) {
        return Ok(());
    }
    let path = &before.tree()[id].path;
    let mut message = format!("the maximum of {path} would be below its guarantee");
    if !before.default_partition().total.is_zero() {
        let types = &before.settings.types;
        message += &format!(
            " (maximum {}; guaranteed {})",
            types.format_resource(&maximum),
            types.format_resource(&guarantee)
        );
    }
    Err(Error::rejected_command(message))
}

/// The amount that a `maximum-capacity` of 100 gives a child of `parent`. Legacy queue mode
/// multiplies the percentages down the tree and rounds only once.
fn compute_maximum_base(
    analysis: &Analysis,
    partition: &PartitionResources,
    parent: QueueId,
    resource: usize,
) -> f64 {
    if analysis.settings.is_legacy_mode() {
        partition.total[resource] as f64 * f64::from(partition.get_absolute_max_capacity(parent))
    } else {
        partition.get_effective_max(parent)[resource] as f64
    }
}
