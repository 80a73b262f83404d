//! Renames or moves a subtree. Properties are renamed in place, so they keep their comments.
//!
//! The capacity arithmetic is in `capacity_move`.

use super::capacity_move::QueueMove;
use super::preservation::MovePreserver;
use super::{
    add_to_queue_list, build_child_path, edit_queue_list, references, remove_conflicting_keys,
    remove_from_queue_list, repair,
};
use crate::config::keys::format_key_prefix;
use crate::config::queue_tree::{QueueId, QueueKind, QueueTree};
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::has_partition;
use crate::edit::{labels, list};
use crate::model::diff::{AnalysisSnapshot, PathMapping, QueueIdMapping};
use crate::{Error, QueuePathExt, Result};

pub(crate) fn rename_queue(editor: &mut Editor, path: &str, name: &str) -> Result<()> {
    let tree = editor.analysis.tree();
    let (id, parent) = editor.find_configured_queue(path, "renamed")?;
    if tree[id].name() == name {
        return Ok(());
    }
    let new_path = build_child_path(editor, parent, name)?;
    edit_queue_list(editor, &tree[parent].path, |names| {
        list::rename_list_item(names, tree[id].name(), name)
    })?;
    rename_subtree_keys(editor, path, &new_path)?;
    references::update_queue_references(editor, &|other| Some(other.rebase_path(path, &new_path)))
}

pub(crate) fn move_queue(editor: &mut Editor, path: &str, parent_path: &str) -> Result<()> {
    let analysis = editor.analysis;
    let tree = analysis.tree();
    let (id, old_parent) = editor.find_configured_queue(path, "moved")?;
    let new_parent = editor.find_queue(parent_path)?;
    if new_parent == old_parent {
        return Ok(());
    }
    validate_move(tree, id, new_parent)?;
    let was_leaf = tree[new_parent].is_leaf();
    if was_leaf {
        editor.add_message(format!(
            "{parent_path} becomes a parent and runs no applications."
        ));
    }

    let new_path = build_child_path(editor, new_parent, tree[id].name())?;
    let old_configuration = editor.configuration().clone();
    for partition in &analysis.partitions {
        let label = &partition.label;
        if has_partition(&analysis.settings, id, label) {
            let queue_move = QueueMove {
                analysis,
                id,
                old_parent,
                new_parent,
                label,
            };
            queue_move.preserve_guarantees(editor)?;
        }
    }
    let used_labels = labels::list_used_labels(&analysis.settings, id);
    labels::grant_missing_labels(editor, new_parent, &used_labels)?;
    remove_from_queue_list(editor, id, old_parent)?;
    add_to_queue_list(editor, new_parent, tree[id].name())?;
    rename_subtree_keys(editor, path, &new_path)?;
    references::update_queue_references(editor, &|other| {
        if was_leaf && other == parent_path {
            let first_leaf = tree.find_first_leaf(id)?;
            return Some(tree[first_leaf].path.rebase_path(path, &new_path));
        }
        Some(other.rebase_path(path, &new_path))
    })?;
    repair::repair_new_errors(editor)?;

    let new_tree = editor.build_current_tree()?;
    let map_path = |other: &str| Some(other.rebase_path(path, &new_path));
    let id_mapping = QueueIdMapping::new(tree, &new_tree, PathMapping::NewPaths(&map_path));
    let Some(new_id) = id_mapping.get_new_id(id) else {
        return Ok(());
    };
    let before = AnalysisSnapshot {
        configuration: &old_configuration,
        analysis,
    };
    MovePreserver {
        before,
        id_mapping: &id_mapping,
        old_id: id,
        new_id,
    }
    .preserve_effective_values(editor)
}

/// Whether `parent` is a valid new parent of queue `id`. Its current parent is not.
pub fn can_move_under(tree: &QueueTree, id: QueueId, parent: QueueId) -> bool {
    let lists_children = matches!(tree[parent].kind, QueueKind::Leaf | QueueKind::Parent);
    lists_children && !tree.get_subtree_ids(id).contains(&parent) && tree[id].parent != Some(parent)
}

fn validate_move(tree: &QueueTree, id: QueueId, new_parent: QueueId) -> Result<()> {
    if can_move_under(tree, id, new_parent) {
        return Ok(());
    }
    let target = if tree.get_subtree_ids(id).contains(&new_parent) {
        "itself"
    } else {
        "a queue whose children Hadoop creates"
    };
    Err(Error::rejected_command(format!(
        "{} cannot move below {target}",
        tree[id].path
    )))
}

/// Renames every key of the subtree at `old_path`, and every variable that refers to one.
fn rename_subtree_keys(editor: &mut Editor, old_path: &str, new_path: &str) -> Result<()> {
    let old_prefix = format_key_prefix(old_path);
    let new_prefix = format_key_prefix(new_path);
    remove_conflicting_keys(editor, old_path, new_path)?;
    for name in editor.configuration().list_names_with_prefix(&old_prefix) {
        editor.rename_property(&name, &name.replacen(&old_prefix, &new_prefix, 1))?;
    }
    let old_variable = format!("${{{old_prefix}");
    let new_variable = format!("${{{new_prefix}");
    for (name, value) in editor.configuration().list_values_with_variables() {
        editor.set_property(&name, &value.replace(&old_variable, &new_variable))?;
    }
    Ok(())
}
