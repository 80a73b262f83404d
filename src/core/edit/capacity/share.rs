//! Writes one queue's `capacity` from its shares. It never changes another queue.

use super::serialization::{format_capacity, set_vector_entry};
use crate::Result;
use crate::base::java;
use crate::config::keys::{Key, format_label_key};
use crate::config::queue_tree::QueueId;
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::{has_capacity_mode, list_resource_indexes};
use crate::model::analysis::Analysis;
use crate::model::settings::{CapacityValue, Settings};
use crate::resource::MEMORY;

const MIN_ABSOLUTE_MEMORY: CapacityValue = CapacityValue::Absolute(1.0);

/// Sets the share of `only_resource`, or of every resource if it is `None`.
pub(crate) fn set_share(
    editor: &mut Editor,
    path: &str,
    label: &str,
    only_resource: Option<usize>,
    share: CapacityValue,
) -> Result<()> {
    let id = editor.find_queue(path)?;
    write_shares(editor, id, label, |resource| {
        let is_selected = only_resource.is_none_or(|selected| selected == resource);
        is_selected.then_some(share)
    })
}

/// Converts the share of `only_resource`, or of every resource if it is `None`, to `target_type`.
pub(crate) fn convert_share(
    editor: &mut Editor,
    path: &str,
    label: &str,
    only_resource: Option<usize>,
    target_type: CapacityValue,
) -> Result<()> {
    let id = editor.find_queue(path)?;
    let analysis = editor.analysis;
    let is_absolute = target_type.has_same_mode(CapacityValue::ABSOLUTE);
    if is_absolute {
        editor.require_partition_with_nodes(label)?;
    }
    write_shares(editor, id, label, |resource| {
        let source_resource = match only_resource {
            Some(selected) if selected != resource => return None,
            // A single percentage or weight for all resources is derived from memory.
            None if !is_absolute => MEMORY,
            _ => resource,
        };
        Some(compute_equivalent_share(
            analysis,
            id,
            label,
            source_resource,
            target_type,
        ))
    })
}

/// Writes each share that `get_new_share` returns for a resource index. The other entries of a
/// vector keep their text.
pub(crate) fn write_shares(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
    get_new_share: impl Fn(usize) -> Option<CapacityValue>,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let get_old_share = |resource| settings.get_capacity_value_or_zero(id, label, resource);
    let shares: Vec<_> = list_resource_indexes(settings)
        .map(|resource| get_new_share(resource).unwrap_or_else(|| get_old_share(resource)))
        .collect();
    let is_unchanged = list_resource_indexes(settings)
        .all(|resource| shares[resource].is_equal_when_serialized(get_old_share(resource)));
    if is_unchanged {
        return Ok(());
    }
    let becomes_uniform = CapacityValue::is_uniform_vector(&shares)
        && list_resource_indexes(settings).all(|resource| get_new_share(resource).is_some());
    let key = format_label_key(&settings.tree[id].path, label, Key::Capacity);
    let expanded_text = editor.read_expanded_value(&key);
    editor.edit_property_value(&key, |raw_text| {
        let entries = strip_brackets(raw_text).or_else(|| strip_brackets(&expanded_text));
        let mut entries = match entries {
            Some(entries) if !becomes_uniform => entries.to_owned(),
            _ => return format_capacity(&settings.types, &shares),
        };
        for (resource, &share) in shares.iter().enumerate() {
            if !share.is_equal_when_serialized(settings.get_capacity_value(id, label, resource)) {
                entries = set_vector_entry(&entries, &settings.types, resource, share);
            }
        }
        format!("[{entries}]")
    })
}

/// Replaces an absolute memory share of 0 with 1 MB on Hadoop versions where 0 would take queue
/// `id` out of absolute mode.
///
/// A queue that already has 0 is not in absolute mode, so 1 MB would make its mode differ from that
/// of its parent and its children.
pub(crate) fn clamp_absolute_memory(
    settings: &Settings,
    id: QueueId,
    resource: usize,
    share: CapacityValue,
) -> CapacityValue {
    let loses_absolute_mode = resource == MEMORY
        && share == CapacityValue::ABSOLUTE
        && !settings.version.accepts_vectors_without_memory()
        && settings.get_capacity_value(id, "", MEMORY) != CapacityValue::ABSOLUTE;
    if loses_absolute_mode {
        MIN_ABSOLUTE_MEMORY
    } else {
        share
    }
}

fn strip_brackets(text: &str) -> Option<&str> {
    java::trim_whitespace(text).strip_circumfix('[', ']')
}

/// The share of `target_type` that gives approximately the current guarantee.
fn compute_equivalent_share(
    analysis: &Analysis,
    id: QueueId,
    label: &str,
    resource: usize,
    target_type: CapacityValue,
) -> CapacityValue {
    let settings = &analysis.settings;
    let tree = analysis.tree();
    let current_share = settings.get_capacity_value(id, label, resource);
    if current_share.has_same_mode(target_type) {
        return current_share;
    }
    let (Some(partition), Some(parent)) = (analysis.find_partition(label), tree[id].parent) else {
        return target_type.with_value(current_share.value());
    };
    let get_effective_min = |id| partition.get_effective_min(id)[resource] as f64;
    let list_siblings = |capacity_mode| {
        tree.iter_children(parent).filter(move |&sibling| {
            sibling != id && has_capacity_mode(settings, sibling, label, resource, capacity_mode)
        })
    };
    let sum_sibling_amounts = |capacity_mode| {
        list_siblings(capacity_mode)
            .map(get_effective_min)
            .sum::<f64>()
    };
    let amount = get_effective_min(id);
    let value = match target_type {
        CapacityValue::Absolute(_) => amount,
        CapacityValue::Percent(_) => {
            let absolute_amount = sum_sibling_amounts(CapacityValue::ABSOLUTE);
            100.0 * amount / (get_effective_min(parent) - absolute_amount)
        }
        CapacityValue::Weight(_) => {
            let weight_sum: f64 = list_siblings(target_type)
                .map(|sibling| {
                    settings
                        .get_capacity_value(sibling, label, resource)
                        .value()
                })
                .sum();
            amount * weight_sum / sum_sibling_amounts(target_type)
        }
    };
    if !value.is_finite() {
        return target_type.with_value(1.0);
    }
    target_type.with_value((value * 1000.0).round() / 1000.0)
}
