//! Edits `accessible-node-labels`. It never changes a capacity.
//!
//! A child cannot have a label that its parent lacks, so a grant also changes the ancestors, and a
//! revocation the descendants.

use std::collections::BTreeSet;

use super::editor::Editor;
use super::list;
use crate::base::display::format_list;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::QueueId;
use crate::model::settings::{LabelAccess, Settings};
use crate::{Error, Result};

/// The value that Hadoop reads as no labels. An empty value would inherit the parent's.
const NO_LABELS: &str = " ";

/// The property value for a comma-separated `list` of labels, which may be empty.
pub(super) fn encode_label_list(list: &str) -> &str {
    if list.is_empty() { NO_LABELS } else { list }
}

pub(super) fn set_label_access(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
    is_allowed: bool,
) -> Result<()> {
    if id == QueueId::ROOT {
        return Err(Error::rejected_command(
            "root always has access to every label",
        ));
    }
    if is_allowed {
        grant_labels(editor, id, &[label])
    } else {
        revoke_label(editor, id, label)
    }
}

/// The accessible labels of queue `id` that it has a capacity on, or that are a default label in
/// its subtree.
pub(super) fn list_used_labels(settings: &Settings, id: QueueId) -> Vec<&str> {
    let mut labels = BTreeSet::new();
    for capacities in &settings.queues[id].partitions {
        labels.insert(capacities.label.as_str());
    }
    for descendant in settings.tree.get_subtree_ids(id) {
        if let Some((_, label)) = settings.resolve_default_label(descendant) {
            labels.insert(label);
        }
    }
    labels
        .into_iter()
        .filter(|label| !label.is_empty() && settings.resolve_label_access(id).allows_label(label))
        .collect()
}

/// Gives the queue and its ancestors access to those of `labels` that it lacks.
pub(super) fn grant_missing_labels(
    editor: &mut Editor,
    id: QueueId,
    labels: &[&str],
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let missing: Vec<_> = labels
        .iter()
        .copied()
        .filter(|label| !settings.resolve_label_access(id).allows_label(label))
        .collect();
    if !missing.is_empty() {
        editor.add_message(format!(
            "{} may now use {}.",
            settings.tree[id].path,
            format_list(&missing)
        ));
    }
    grant_labels(editor, id, &missing)
}

/// Writes explicit labels for the queues that would inherit `label` once the ancestors of `id` have
/// it.
pub(super) fn pin_sibling_label_access(
    editor: &mut Editor,
    id: QueueId,
    label: &str,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let tree = &settings.tree;
    for ancestor in tree.iter_ancestors(id).skip(1) {
        let access @ LabelAccess::Only(inherited) = settings.resolve_label_access(ancestor) else {
            continue;
        };
        for child in tree.iter_children(ancestor) {
            let inherits = settings.queues[child].label_access.is_none();
            if inherits && !access.allows_label(label) && !tree.get_subtree_ids(child).contains(&id)
            {
                write_accessible_labels(editor, child, &inherited.join(","))?;
            }
        }
    }
    Ok(())
}

/// Removes the labels of queue `id` that `parent` cannot access.
pub(super) fn restrict_labels_to_parent(
    editor: &mut Editor,
    id: QueueId,
    parent: QueueId,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let LabelAccess::Only(allowed) = settings.resolve_label_access(parent) else {
        return Ok(());
    };
    let retained = settings
        .resolve_label_access(id)
        .filter_allowed_labels(allowed);
    write_accessible_labels(editor, id, &retained.join(","))
}

fn grant_labels(editor: &mut Editor, id: QueueId, labels: &[&str]) -> Result<()> {
    let settings = &editor.analysis.settings;
    for ancestor in settings.tree.iter_ancestors(id) {
        let Some(access @ LabelAccess::Only(_)) = &settings.queues[ancestor].label_access else {
            continue;
        };
        let mut list = read_accessible_labels(editor, ancestor);
        for label in labels {
            if !access.allows_label(label) {
                list = list::append_list_item(&list, label);
            }
        }
        write_accessible_labels(editor, ancestor, &list)?;
    }
    Ok(())
}

fn revoke_label(editor: &mut Editor, id: QueueId, label: &str) -> Result<()> {
    let analysis = editor.analysis;
    let settings = &analysis.settings;
    for queue in settings.tree.get_subtree_ids(id) {
        let is_explicit = settings.queues[queue].label_access.is_some();
        let access = settings.resolve_label_access(queue);
        if (queue != id && !is_explicit) || !access.allows_label(label) {
            continue;
        }
        let list = match access {
            LabelAccess::Only(_) if is_explicit => read_accessible_labels(editor, queue),
            LabelAccess::Only(inherited) => inherited.join(","),
            LabelAccess::Any => {
                let labeled_partitions = analysis.partitions.iter().skip(1);
                let labels: Vec<_> = labeled_partitions
                    .map(|partition| partition.label.as_str())
                    .collect();
                labels.join(",")
            }
        };
        write_accessible_labels(editor, queue, &list::remove_list_item(&list, label))?;
    }
    Ok(())
}

fn read_accessible_labels(editor: &Editor, id: QueueId) -> String {
    let key = format_queue_key(&editor.analysis.tree()[id].path, Key::AccessibleNodeLabels);
    editor.read_expanded_value(&key)
}

fn write_accessible_labels(editor: &mut Editor, id: QueueId, list: &str) -> Result<()> {
    let key = format_queue_key(&editor.analysis.tree()[id].path, Key::AccessibleNodeLabels);
    if editor.configuration().get(&key).as_deref() == Some(list) {
        Ok(())
    } else {
        editor.set_property(&key, encode_label_list(list))
    }
}
