//! Adds, clones and splits queues. The capacities are left to `initial_capacity`.

use super::initial_capacity::configure_queue;
use super::{
    add_to_queue_list, build_child_path, references, remove_conflicting_key,
    remove_conflicting_keys, report_unlisted_keys,
};
use crate::config::keys::{Key, PropertyAddress, format_key_prefix, format_queue_key};
use crate::edit::capacity::{CapacityRequest, NewQueueRequest};
use crate::edit::editor::Editor;
use crate::resource::MEMORY;
use crate::{Error, QueuePathExt, Result};

pub(crate) fn add_queue(
    editor: &mut Editor,
    parent_path: &str,
    request: &NewQueueRequest,
) -> Result<()> {
    let parent = editor.find_queue(parent_path)?;
    let path = build_child_path(editor, parent, &request.name)?;
    let was_leaf = editor.analysis.tree()[parent].is_leaf();
    if was_leaf {
        move_leaf_keys(editor, parent_path, &path)?;
    } else {
        report_unlisted_keys(editor, &path);
    }
    add_to_queue_list(editor, parent, &request.name)?;
    references::update_queue_references(editor, &|other| {
        if was_leaf && other == parent_path {
            return Some(path.clone());
        }
        Some(other.into())
    })?;
    configure_queue(editor, parent, &path, None, request)
}

pub(crate) fn clone_queue(
    editor: &mut Editor,
    original_path: &str,
    request: &NewQueueRequest,
) -> Result<()> {
    let (original, parent) = editor.find_configured_queue(original_path, "cloned")?;
    let path = build_child_path(editor, parent, &request.name)?;
    remove_conflicting_keys(editor, original_path, &path)?;
    let prefix = format_key_prefix(&path);
    let original_prefix = format_key_prefix(original_path);
    let patches = editor
        .draft
        .configuration
        .build_copy_patches(&original_prefix, &prefix)?;
    editor.apply_patches(patches);
    for name in editor.configuration().list_names_with_prefix(&prefix) {
        let label = PropertyAddress::parse(&name).label;
        if !label.is_empty() && !request.has_label(label) {
            editor.unset_property(&name)?;
        }
    }
    add_to_queue_list(editor, parent, &request.name)?;
    references::update_queue_references(editor, &|other| Some(other.into()))?;
    configure_queue(editor, parent, &path, Some(original), request)
}

/// The first child replaces the leaf. The second is a clone of it, with `percent` of the parent on
/// every partition.
pub(crate) fn split_queue(
    editor: &mut Editor,
    path: &str,
    [first, second]: &[String; 2],
    percent: f64,
) -> Result<()> {
    let (id, _) = editor.find_configured_queue(path, "split")?;
    if !editor.analysis.tree()[id].is_leaf() {
        return Err(Error::rejected_command(format!(
            "{path} is already a parent queue"
        )));
    }
    let settings = &editor.analysis.settings;
    let build_request = |label: &str| {
        let has_capacity = settings.get_capacity_value(id, label, MEMORY).value() > 0.0;
        CapacityRequest::Percent(if has_capacity { percent } else { 0.0 })
    };
    let labels = settings.queues[id].partitions[1..]
        .iter()
        .map(|capacities| {
            (
                capacities.label.to_string(),
                build_request(&capacities.label),
            )
        });
    let clone_request = NewQueueRequest {
        capacity: build_request(""),
        labels: labels.collect(),
        ..NewQueueRequest::from_name(second)
    };
    let limit_key = format_queue_key(path, Key::MaximumApplications);
    if let Some(limit) = editor.configuration().get_raw_value(&limit_key) {
        editor.add_message(format!(
            "{first} and {second} each get the maximum-applications of {path}, which is {limit}."
        ));
    }
    add_queue(editor, path, &NewQueueRequest::from_name(first))?;
    let current = editor.analyze_draft()?;
    clone_queue(
        &mut editor.with_analysis(&current),
        &path.join_child(first),
        &clone_request,
    )
}

/// Applications now run in the first child, so it gets the keys that apply only to a leaf.
fn move_leaf_keys(editor: &mut Editor, parent_path: &str, path: &str) -> Result<()> {
    let entries = editor
        .configuration()
        .iter_queue_entries(parent_path)
        .map(|(entry, _)| entry);
    let names: Vec<_> = entries
        .filter(|entry| entry.key.is_some_and(Key::is_leaf_only))
        .map(|entry| entry.name.clone())
        .collect();
    let get_new_name =
        |name: &str| name.replacen(&format_key_prefix(parent_path), &format_key_prefix(path), 1);
    for name in &names {
        remove_conflicting_key(editor, name, &get_new_name(name))?;
    }
    report_unlisted_keys(editor, path);
    for name in &names {
        editor.rename_property(name, &get_new_name(name))?;
    }
    Ok(())
}
