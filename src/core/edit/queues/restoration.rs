//! Restores a removed subtree by reverting what its removal changed. It keeps later edits.

use rustc_hash::FxHashMap;

use super::removal_snapshots::RemovalSnapshots;
use super::{build_child_path, edit_queue_list, references, repair};
use crate::config::keys::{
    Key, PropertyAddress, format_key_prefix, format_label_key, format_queue_key,
};
use crate::config::queue_tree::{QueueTree, parse_child_names};
use crate::edit::capacity::{self, RedistributionOptions, SiblingGroup};
use crate::edit::editor::Editor;
use crate::edit::list;
use crate::model::diff::{PathMapping, QueueIdMapping};
use crate::model::settings::{CapacityValue, strip_scheduler_prefix};
use crate::resource::MEMORY;
use crate::{QueuePathExt, Result};

/// The factor by which Hadoop allows a sum of capacities to exceed the parent.
const MAX_SUM_FACTOR: f64 = 1.0005;

pub(crate) fn restore_queue(editor: &mut Editor, path: &str) -> Result<()> {
    let (parent_path, name) = path.split_parent().unwrap_or_default();
    let parent = editor.find_queue(parent_path)?;
    build_child_path(editor, parent, name)?;
    let removal = match RemovalSnapshots::find_removal_in_history(editor, path) {
        Some(removal) => removal,
        None => RemovalSnapshots::replay_removal_on_baseline(editor, path)?,
    };
    let patches = removal
        .before
        .build_restore_patches(&format_key_prefix(path));
    let patches = editor.draft.configuration.reassign_occupied_slots(patches);
    editor.apply_patches(patches);
    restore_queue_list_entry(editor, &removal, parent_path, name)?;
    let edited_since = revert_keys_outside_subtree(editor, &removal, path)?;
    for (key, _) in references::list_rule_properties() {
        if edited_since.contains(&key) {
            editor.add_message(format!(
                "{} was edited after the removal, so its rules for {path} are not restored.",
                strip_scheduler_prefix(&key)
            ));
        }
    }
    reclaim_excess_capacity(editor, path, &edited_since)?;
    repair::repair_new_errors(editor)
}

fn restore_queue_list_entry(
    editor: &mut Editor,
    removal: &RemovalSnapshots,
    parent_path: &str,
    name: &str,
) -> Result<()> {
    let key = format_queue_key(parent_path, Key::Queues);
    if editor.configuration().get_raw_value(&key) == removal.after.get_raw_value(&key) {
        return editor.restore_property(&key, removal.before.get_raw_value(&key));
    }
    // The baseline also orders the siblings that were removed earlier and have been restored.
    let baseline = editor.configuration().to_original()?;
    let mut old_list = baseline.get(&key).unwrap_or_default();
    if !parse_child_names(&old_list).any(|other| other == name) {
        old_list = removal.before.get(&key).unwrap_or_default();
    }
    let predecessor_count = parse_child_names(&old_list)
        .take_while(|&other| other != name)
        .count();
    let successors: Vec<_> = parse_child_names(&old_list)
        .skip(predecessor_count + 1)
        .collect();
    let current_list = editor.configuration().get(&key).unwrap_or_default();
    let successor_index = parse_child_names(&current_list)
        .position(|other| successors.contains(&other))
        .unwrap_or(usize::MAX);
    edit_queue_list(editor, parent_path, |names| {
        list::insert_list_item(names, name, successor_index.min(predecessor_count))
    })
}

/// Reverts the removal's changes outside the subtree, under their current names. Returns the keys
/// that are not reverted because they were edited since.
fn revert_keys_outside_subtree(
    editor: &mut Editor,
    removal: &RemovalSnapshots,
    path: &str,
) -> Result<Vec<String>> {
    let version = editor.analysis.settings.version;
    let old_tree = QueueTree::from_configuration(&removal.before, version)?;
    let tree = editor.build_current_tree()?;
    let mut paths_by_baseline_path = FxHashMap::default();
    for id in tree.ids() {
        let path = &tree[id].path;
        paths_by_baseline_path.insert(editor.configuration().find_original_queue_path(path), path);
    }
    let find_new_path = |old_path: &str| {
        let baseline_path = removal.before.find_original_queue_path(old_path);
        paths_by_baseline_path
            .get(baseline_path)
            .map(|path| path.to_string())
    };
    let id_mapping = QueueIdMapping::new(&old_tree, &tree, PathMapping::NewPaths(&find_new_path));
    let map_path = |old_path: &str| {
        let new_path = id_mapping.map_path(&old_tree, &tree, old_path);
        Some(new_path.unwrap_or_else(|| old_path.into()))
    };
    let map_reference =
        |reference: &str| references::map_reference(reference, &old_tree, &tree, &map_path);

    let list_key = format_queue_key(path.get_parent_path().unwrap_or_default(), Key::Queues);
    let mut edited_since = Vec::new();
    for (old_key, values) in removal.before.diff_properties(&removal.after) {
        if old_key.starts_with(&format_key_prefix(path)) || old_key == list_key {
            continue;
        }
        let owner = PropertyAddress::parse(old_key).queue_path;
        let new_prefix = format_key_prefix(&map_path(owner).unwrap_or_default());
        let key = old_key.replacen(&format_key_prefix(owner), &new_prefix, 1);
        let rule_key = references::list_rule_properties()
            .find(|(name, _)| *name == key)
            .map(|(_, rule_key)| rule_key);
        let [before, after] = values.map(|value| match rule_key {
            Some(rule_key) => value
                .map(|text| references::rewrite_references(rule_key, text, &map_reference).text),
            None => value.map(str::to_owned),
        });
        let current_value = editor.configuration().get_raw_value(&key);
        if current_value == after.as_deref() {
            editor.restore_property(&key, before.as_deref())?;
        } else if current_value != before.as_deref() {
            edited_since.push(key);
        }
    }
    Ok(edited_since)
}

/// If siblings were edited after the removal and the sum now exceeds the parent, reduces them.
fn reclaim_excess_capacity(editor: &mut Editor, path: &str, edited_since: &[String]) -> Result<()> {
    let current = editor.analyze_draft()?;
    let editor = &mut editor.with_analysis(&current);
    let (id, parent) = editor.find_configured_queue(path, "restored")?;
    let tree = current.tree();
    for capacities in &current.settings.queues[id].partitions {
        let label = capacities.label.as_str();
        let share = current.settings.get_capacity_value(id, label, MEMORY);
        let group = SiblingGroup::new(&current, parent, label, MEMORY, share);
        let has_excess = !share.has_same_mode(CapacityValue::WEIGHT)
            && group
                .compute_expected_sum()
                .is_some_and(|sum| group.sum_capacity_values() > sum * MAX_SUM_FACTOR);
        // Except for legacy percentages, the excess may be valid and older than the removal.
        let requires_exact_sum =
            current.settings.is_legacy_mode() && share.has_same_mode(CapacityValue::PERCENT);
        let has_edited_capacity = edited_since.iter().any(|key| {
            let address = PropertyAddress::parse(key);
            address.label == label && address.key == Some(Key::Capacity)
        });
        if !has_excess || !(requires_exact_sum || has_edited_capacity) {
            continue;
        }
        let mut reverted_paths = Vec::new();
        for sibling in tree.iter_children(parent) {
            let sibling_path = &tree[sibling].path;
            if !edited_since.contains(&format_label_key(sibling_path, label, Key::Capacity)) {
                reverted_paths.push(sibling_path.to_string());
            }
        }
        let rebalance = |editor: &mut Editor, locked: &[String]| {
            let options = RedistributionOptions::from_locked_paths(locked);
            capacity::rebalance_siblings(editor, parent, label, options)
        };
        let result = editor.try_edit(|editor| rebalance(editor, &reverted_paths));
        if result.is_err() {
            rebalance(editor, &[path.into()])?;
        }
    }
    Ok(())
}
