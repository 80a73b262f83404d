//! Commands that change the queue tree. This file has what they share: queue names, the `queues`
//! property, and the keys of unlisted queues. Capacity arithmetic is in `capacity`.

mod addition;
mod capacity_move;
mod initial_capacity;
mod preservation;
mod references;
mod relocation;
mod removal;
mod removal_snapshots;
mod repair;
mod restoration;
mod workload_paths;

pub(super) use addition::{add_queue, clone_queue, split_queue};
pub use relocation::can_move_under;
pub(super) use relocation::{move_queue, rename_queue};
pub(super) use removal::remove_queue;
pub(super) use repair::{RepairableError, repair_error, repair_new_errors, validate_startup};
pub(super) use restoration::restore_queue;
pub(crate) use workload_paths::update_queue_names;

use super::editor::Editor;
use super::list;
use crate::base::display::pluralize;
use crate::config::keys::{Key, format_key_prefix, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind, QueueTree, parse_child_names};
use crate::model::settings::strip_scheduler_prefix;
use crate::{Error, QueuePathExt, Result};

/// Names that Hadoop would parse as part of a key.
const RESERVED_KEY_SEGMENTS: [&str; 6] = [
    "user-settings",
    "leaf-queue-template",
    "auto-queue-creation-v2",
    "auto-create-child-queue",
    "intra-queue-preemption",
    "ordering-policy",
];

pub(super) fn validate_child_path(tree: &QueueTree, parent: QueueId, path: &str) -> Result<()> {
    let is_child = tree
        .find_queue_by_path(path)
        .is_some_and(|id| tree[id].parent == Some(parent));
    if is_child {
        return Ok(());
    }
    Err(Error::rejected_command(format!(
        "{path} is not a child of {}, so it cannot give or receive capacity there",
        tree[parent].path
    )))
}

/// The path of a new child of `parent`. Fails if `name` is invalid or in use.
fn build_child_path(editor: &Editor, parent: QueueId, name: &str) -> Result<String> {
    let tree = editor.analysis.tree();
    let parent_path = &tree[parent].path;
    let path = parent_path.join_child(name);
    let is_invalid = |character: &char| {
        character.is_whitespace() || character.is_control() || ".,:*$=".contains(*character)
    };
    let cause = if name.is_empty() {
        "a queue needs a name".into()
    } else if let Some(character) = name.chars().find(is_invalid) {
        format!("a queue name cannot contain {character:?}")
    } else if name.starts_with('%') {
        format!("a placement rule would mistake {name} for a variable")
    } else if name.contains("accessible-node-labels") || RESERVED_KEY_SEGMENTS.contains(&name) {
        format!("Hadoop would parse {name} as part of a property name")
    } else if tree.find_queue_by_path(&path).is_some() {
        format!("the queue {path} already exists")
    } else if matches!(tree[parent].kind, QueueKind::Plan | QueueKind::Reservation) {
        format!("{parent_path} is used for reservations, so it cannot have child queues")
    } else {
        return Ok(path);
    };
    Err(Error::rejected_command(cause))
}

/// Adds a message if the file already has keys for `path`, which take effect once it is listed.
fn report_unlisted_keys(editor: &mut Editor, path: &str) {
    let key_count = editor
        .configuration()
        .list_names_with_prefix(&format_key_prefix(path))
        .len();
    if key_count > 0 {
        editor.add_message(format!(
            "Hadoop now reads the {} that the file already had for {path}.",
            pluralize(key_count, "key")
        ));
    }
}

/// Removes each key of the unlisted queue `target` that the queue `source` also has.
fn remove_conflicting_keys(editor: &mut Editor, source: &str, target: &str) -> Result<()> {
    let target_prefix = format_key_prefix(target);
    for name in editor
        .configuration()
        .list_names_with_prefix(&target_prefix)
    {
        let source_name = name.replacen(&target_prefix, &format_key_prefix(source), 1);
        remove_conflicting_key(editor, &source_name, &name)?;
    }
    report_unlisted_keys(editor, target);
    Ok(())
}

/// Removes the unused `target_name` if `source_name` is set, with a message if the values differ.
fn remove_conflicting_key(editor: &mut Editor, source_name: &str, target_name: &str) -> Result<()> {
    let Some(value) = editor.configuration().get_raw_value(source_name) else {
        return Ok(());
    };
    if let Some(unused) = editor.configuration().get_raw_value(target_name)
        && unused != value
    {
        editor.add_message(format!(
            "{} is now {value:?}, which replaces the unused {unused:?}.",
            strip_scheduler_prefix(target_name)
        ));
    }
    editor.unset_property(target_name)
}

fn add_to_queue_list(editor: &mut Editor, parent: QueueId, name: &str) -> Result<()> {
    let queue = &editor.analysis.tree()[parent];
    if queue.is_leaf() {
        remove_ordering_policy(editor, &queue.path)?;
    }
    edit_queue_list(editor, &queue.path, |names| {
        list::append_list_item(names, name)
    })
}

/// Like `add_to_queue_list`, unless an earlier edit of the same command has listed `name`.
pub(super) fn add_to_queue_list_if_absent(
    editor: &mut Editor,
    parent: QueueId,
    name: &str,
) -> Result<()> {
    let key = format_queue_key(&editor.analysis.tree()[parent].path, Key::Queues);
    let names = editor.read_expanded_value(&key);
    if parse_child_names(&names).any(|child_name| child_name == name) {
        return Ok(());
    }
    add_to_queue_list(editor, parent, name)
}

fn remove_from_queue_list(editor: &mut Editor, id: QueueId, parent: QueueId) -> Result<()> {
    let tree = editor.analysis.tree();
    let becomes_leaf = tree.iter_children(parent).count() == 1
        && tree[parent].kind == QueueKind::Parent
        && !tree[parent].has_flexible_auto_creation;
    if becomes_leaf {
        if tree[parent].parent.is_none() {
            return Err(Error::rejected_command("root needs at least one queue"));
        }
        remove_ordering_policy(editor, &tree[parent].path)?;
    }
    edit_queue_list(editor, &tree[parent].path, |names| {
        list::remove_list_item(names, tree[id].name())
    })
}

fn edit_queue_list(
    editor: &mut Editor,
    parent_path: &str,
    edit: impl Fn(&str) -> String,
) -> Result<()> {
    editor.edit_property_value(&format_queue_key(parent_path, Key::Queues), edit)
}

/// Leaves and parents both read `ordering-policy`, but have no valid value in common.
fn remove_ordering_policy(editor: &mut Editor, path: &str) -> Result<()> {
    let key = format_queue_key(path, Key::LeafOrderingPolicy);
    if editor.configuration().get_raw_value(&key).is_some() {
        editor.add_message(format!(
            "Removed the ordering-policy of {path}, as leaves and parents use different values."
        ));
    }
    editor.unset_property(&key)
}
