//! Removes a subtree and gives its capacity to its siblings. Knows nothing of restoring it.

use index_vec::IndexVec;

use super::{references, remove_from_queue_list, repair, validate_child_path};
use crate::base::display::format_label_suffix;
use crate::config::keys::{Key, format_key_prefix, format_label_key};
use crate::config::queue_tree::QueueId;
use crate::edit::capacity;
use crate::edit::capacity::{RedistributionOptions, fit_child_capacities};
use crate::edit::command::RedistributionMode;
use crate::edit::editor::Editor;
use crate::edit::incremental_analysis::IncrementalAnalysis;
use crate::edit::settings_lookup::{has_capacity_mode, list_resource_indexes};
use crate::model::analysis::Analysis;
use crate::resource::MEMORY;
use crate::{Error, QueuePathExt, Result};

pub(crate) fn remove_queue(
    editor: &mut Editor,
    path: &str,
    options: RedistributionOptions,
) -> Result<()> {
    let before = editor.analysis;
    let (id, parent) = editor.find_configured_queue(path, "removed")?;
    if let RedistributionMode::SingleSibling(recipient) = options.mode {
        validate_child_path(before.tree(), parent, recipient)?;
    }
    let partitions = &before.settings.queues[id].partitions;
    for capacities in partitions {
        validate_recipients(before, id, parent, &capacities.label, options)?;
        redistribute_capacity(editor, id, &capacities.label, options)?;
    }
    remove_from_queue_list(editor, id, parent)?;
    remove_subtree_keys(editor, path)?;
    references::update_queue_references(editor, &|other| {
        if other.is_within(path) {
            None
        } else {
            Some(other.into())
        }
    })?;
    if *options.mode == RedistributionMode::Disabled {
        return Ok(());
    }
    repair::repair_new_errors(editor)?;
    if let RedistributionMode::SingleSibling(recipient) = options.mode
        && !before.settings.is_legacy_mode()
    {
        for capacities in partitions {
            transfer_effective_resources(editor, id, recipient, &capacities.label)?;
        }
    }
    Ok(())
}

/// Other properties whose variables refer to the removed keys get their expanded values.
fn remove_subtree_keys(editor: &mut Editor, path: &str) -> Result<()> {
    let prefix = format_key_prefix(path);
    let variable_prefix = format!("${{{prefix}");
    for (name, value) in editor.configuration().list_values_with_variables() {
        if value.contains(&variable_prefix) && !name.starts_with(&prefix) {
            editor.set_property(&name, &editor.read_expanded_value(&name))?;
        }
    }
    for name in editor.configuration().list_names_with_prefix(&prefix) {
        editor.unset_property(&name)?;
    }
    Ok(())
}

/// Gives the capacity of queue `id` to its siblings. If none has access to `label`, the parent's
/// capacity is redistributed instead.
fn redistribute_capacity(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
    options: RedistributionOptions,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let tree = &settings.tree;
    let parent = tree[id]
        .parent
        .expect("root is never removed, and the recursion stops below it");
    let can_receive = |sibling| {
        let share = settings.get_capacity_value_or_zero(sibling, label, MEMORY);
        share.value() > 0.0 || settings.resolve_label_access(sibling).allows_label(label)
    };
    let mut siblings = tree
        .iter_children(parent)
        .filter(|&sibling| sibling != id)
        .peekable();
    let lacks_recipient = siblings.peek().is_some() && !siblings.any(can_receive);
    let is_automatic = matches!(
        options.mode,
        RedistributionMode::Proportional | RedistributionMode::Equal
    );
    if label.is_empty() || !is_automatic || !lacks_recipient {
        return capacity::resize_queue(editor, id, label, None, 0.0, options);
    }
    editor.unset_property(&format_label_key(&tree[id].path, label, Key::Capacity))?;
    if parent == QueueId::ROOT {
        return editor.unset_property(&format_label_key("root", label, Key::Capacity));
    }
    redistribute_capacity(editor, parent, label, options)
}

/// Without a recipient, the capacity would cause a startup error or go to the locked siblings.
fn validate_recipients(
    analysis: &Analysis,
    id: QueueId,
    parent: QueueId,
    label: &str,
    options: RedistributionOptions,
) -> Result<()> {
    let tree = analysis.tree();
    let mut siblings = tree
        .iter_children(parent)
        .filter(|&sibling| sibling != id)
        .peekable();
    let share = analysis.settings.get_capacity_value(id, label, MEMORY);
    let needs_recipient = *options.mode != RedistributionMode::Disabled
        && siblings.peek().is_some()
        && share.value() > 0.0;
    if needs_recipient && !siblings.any(|sibling| options.can_change_queue(&tree[sibling].path)) {
        let path = &tree[id].path;
        return Err(Error::rejected_command(format!(
            "no unlocked sibling can take the capacity of {path}{}",
            format_label_suffix(label)
        )));
    }
    Ok(())
}

/// Values of different capacity modes are not comparable, so `recipient` gets the effective
/// resources of the `removed` queue.
fn transfer_effective_resources(
    editor: &mut Editor,
    removed: QueueId,
    recipient: &str,
    label: &str,
) -> Result<()> {
    let old_tree = editor.analysis.tree();
    let Ok(partition) = editor.require_partition_with_nodes(label) else {
        return Ok(());
    };
    let settings = &editor.analysis.settings;
    let capacity_mode = settings.get_capacity_value(removed, label, MEMORY);
    let has_same_type = |id| {
        list_resource_indexes(settings)
            .all(|resource| has_capacity_mode(settings, id, label, resource, capacity_mode))
    };
    let old_parent = editor.require_parent(removed)?;
    if old_tree.iter_children(old_parent).all(has_same_type) {
        return Ok(());
    }
    let mut analysis = IncrementalAnalysis::new(editor)?;
    let tree = analysis.update_analysis(editor)?.tree();
    let get_old_guarantee = |id: QueueId| match old_tree.find_queue_by_path(&tree[id].path) {
        Some(old_id) => partition.get_effective_min_resource(old_id),
        None => partition.total.to_zero(),
    };
    let mut targets: IndexVec<QueueId, _> = tree.ids().map(get_old_guarantee).collect();
    let Some(id) = tree.find_queue_by_path(recipient) else {
        return Ok(());
    };
    let Some(parent) = tree[id].parent else {
        return Ok(());
    };
    targets[id] = targets[id].add(&partition.get_effective_min_resource(removed));
    fit_child_capacities(editor, &mut analysis, parent, label, &targets, &|_| false)
}
