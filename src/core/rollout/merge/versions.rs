//! Aligns the three versions of a merge by queue path, and finds the conflicts that involve more
//! than one property. Knows nothing of how a conflict is resolved.
//!
//! A stored resolution contains the description of its conflict, so the descriptions must not
//! change.

use std::collections::BTreeSet;

use super::{MergeInput, PropertyMergeValues};
use crate::QueuePathExt;
use crate::config::PropertyMap;
use crate::config::keys::{Key, PropertyAddress, format_key_prefix, format_queue_key};
use crate::config::scheduler_properties::{
    QueueRenames, invert_renames, list_queue_paths, rename_path, rename_queues, update_child_list,
};
use crate::edit::{MergeChoice, RemoteChange};
use crate::model::settings::strip_scheduler_prefix;

const REMOVAL_DESCRIPTION: &str = "The queue is removed";

/// The three versions, with each renamed queue at its path in `mine`.
pub(super) struct MergeVersions {
    base: MergeVersion,
    mine: MergeVersion,
    theirs: MergeVersion,
}

struct MergeVersion {
    properties: PropertyMap,
    queues: BTreeSet<String>,
    renames: QueueRenames,
    /// The inverse of `renames`.
    previous_paths: QueueRenames,
}

impl MergeVersions {
    pub(crate) fn from_input(input: &MergeInput) -> Self {
        let base_queues = list_queue_paths(input.base);
        let their_queues = list_queue_paths(input.theirs);
        let mut base_renames = QueueRenames::new();
        let mut their_renames = QueueRenames::new();
        for (old_path, new_path) in input.renames {
            let applies_to_base = base_queues.contains(old_path) && !base_queues.contains(new_path);
            let has_path_collision =
                their_queues.contains(old_path) && their_queues.contains(new_path);
            if !applies_to_base || has_path_collision {
                continue;
            }
            base_renames.insert(old_path.clone(), new_path.clone());
            if their_queues.contains(old_path) {
                their_renames.insert(old_path.clone(), new_path.clone());
            }
        }
        Self {
            base: MergeVersion::new(input.base, base_renames),
            mine: MergeVersion::new(input.mine, QueueRenames::new()),
            theirs: MergeVersion::new(input.theirs, their_renames),
        }
    }

    pub(crate) fn list_property_names(&self) -> BTreeSet<&String> {
        [&self.base, &self.mine, &self.theirs]
            .into_iter()
            .flat_map(|version| version.properties.keys())
            .collect()
    }

    pub(crate) fn get_property_values(&self, name: &str) -> PropertyMergeValues<'_> {
        PropertyMergeValues {
            base: self.base.get_property_value(name),
            mine: self.mine.get_property_value(name),
            theirs: self.theirs.get_property_value(name),
        }
    }

    pub(crate) fn contains_queue(&self, side: MergeChoice, path: &str) -> bool {
        match side {
            MergeChoice::Mine => self.mine.queues.contains(path),
            MergeChoice::Theirs => self.theirs.queues.contains(path),
        }
    }

    /// The topmost queues that one side removes while the other changes their subtree.
    pub(crate) fn find_queue_conflicts(&self) -> Vec<RemoteChange> {
        let paths = self.base.queues.iter();
        paths
            .filter_map(|path| self.find_queue_conflict(path))
            .collect()
    }

    /// Describes the cluster's side of a property that only one side has changed, if that change
    /// invalidates a change of the other side.
    pub(crate) fn describe_indirect_conflict(
        &self,
        name: &str,
        values: PropertyMergeValues,
    ) -> Option<String> {
        if values.mine == values.theirs {
            None
        } else if values.mine == values.base {
            self.describe_leaf_key_conflict(name, values.theirs?)
        } else if values.mine.is_some() && values.theirs == values.base {
            self.describe_inheritance_conflict(name, values.theirs)
        } else {
            None
        }
    }

    /// Moves the queues that `mine` moved under `removed_path` back to their old parents, because
    /// neither side removes them.
    pub(crate) fn revert_moves_into_subtree(
        &self,
        removed_path: &str,
        renames: &QueueRenames,
        properties: &mut PropertyMap,
    ) {
        let is_removed = |path: &str| path.is_within(removed_path);
        for (new_path, old_path) in &self.theirs.previous_paths {
            let Some((old_parent, name)) = old_path.split_parent() else {
                continue;
            };
            let parent = rename_path(old_parent, renames);
            if new_path == removed_path || !is_removed(new_path) || is_removed(&parent) {
                continue;
            }
            let restored_path = parent.join_child(name);
            let reverse_move = QueueRenames::from([(new_path.clone(), restored_path.clone())]);
            *properties = rename_queues(properties, &reverse_move);
            update_child_list(properties, &restored_path, true);
        }
    }

    /// Stopping a queue is the first step of removing it, so the two do not conflict.
    pub(crate) fn is_stop_of_removed_queue(&self, name: &str) -> bool {
        let path = PropertyAddress::parse(name).queue_path;
        let is_removed = self.base.queues.contains(path) && !self.mine.queues.contains(path);
        is_removed
            && self.theirs.queues.contains(path)
            && self
                .theirs
                .get_property_value(name)
                .is_some_and(|value| is_stopped_state(name, value))
    }

    fn find_queue_conflict(&self, path: &str) -> Option<RemoteChange> {
        let parent = path.get_parent_path()?;
        let removes_subtree = |version: &MergeVersion| {
            !version.queues.contains(path) && version.queues.contains(parent)
        };
        let is_removed_by_mine = removes_subtree(&self.mine);
        let retaining_version = if is_removed_by_mine {
            &self.theirs
        } else if removes_subtree(&self.theirs) {
            &self.mine
        } else {
            return None;
        };
        if !retaining_version.queues.contains(path) {
            return None;
        }
        let mut changes = retaining_version.list_subtree_changes(path, &self.base);
        if !is_removed_by_mine && let Some(old_path) = self.base.previous_paths.get(path) {
            changes.insert(0, format!("Was {old_path}"));
        }
        if changes.is_empty() {
            return None;
        }
        let describe_side = |removes_queue: bool| {
            if removes_queue {
                REMOVAL_DESCRIPTION.to_owned()
            } else {
                changes.join("\n")
            }
        };
        Some(RemoteChange {
            name: path.into(),
            mine: Some(describe_side(is_removed_by_mine)),
            theirs: Some(describe_side(!is_removed_by_mine)),
            is_conflict: true,
            choice: None,
        })
    }

    /// The cluster sets a key that only leaves read, on a queue that `mine` turns into a parent.
    fn describe_leaf_key_conflict(&self, name: &str, their_value: &str) -> Option<String> {
        let address = PropertyAddress::parse(name);
        let path = address.queue_path;
        let children = self.get_property_values(&format_queue_key(path, Key::Queues));
        let becomes_parent =
            children.base.is_none() && children.theirs.is_none() && children.mine.is_some();
        if !becomes_parent || !address.key?.is_leaf_only() {
            return None;
        }
        Some(format!(
            "{their_value}\nIt has no effect once {path} is a parent."
        ))
    }

    /// A move copies inherited values. A copy is stale if the cluster has since changed the value
    /// on an old ancestor.
    fn describe_inheritance_conflict(
        &self,
        name: &str,
        their_value: Option<&str>,
    ) -> Option<String> {
        let address = PropertyAddress::parse(name);
        let path = address.queue_path;
        let old_path = self.base.previous_paths.get(path)?;
        if matches!(
            address.key?,
            Key::Capacity | Key::MaximumCapacity | Key::Queues | Key::State
        ) {
            return None;
        }
        for old_ancestor in old_path.iter_ancestor_paths() {
            let ancestor = rename_path(old_ancestor, &self.base.renames);
            let inherited_name =
                name.replacen(&format_key_prefix(path), &format_key_prefix(&ancestor), 1);
            let inherited = self.get_property_values(&inherited_name);
            if path.strip_ancestor(&ancestor).is_none() && inherited.theirs != inherited.base {
                return Some(format!(
                    "{}\nThe value that it inherits from {ancestor} is now {}.",
                    their_value.unwrap_or("not set"),
                    inherited.theirs.unwrap_or("not set")
                ));
            }
        }
        None
    }
}

impl MergeVersion {
    fn new(properties: &PropertyMap, renames: QueueRenames) -> Self {
        let old_paths = list_queue_paths(properties);
        let new_paths = old_paths.iter().map(|path| rename_path(path, &renames));
        Self {
            properties: rename_queues(properties, &renames),
            queues: new_paths.collect(),
            previous_paths: invert_renames(&renames),
            renames,
        }
    }

    fn get_property_value(&self, name: &str) -> Option<&str> {
        self.properties.get(name).map(String::as_str)
    }

    /// A `name = value` line for each property in the subtree at `path` that differs from `base`.
    fn list_subtree_changes(&self, path: &str, base: &Self) -> Vec<String> {
        let prefix = format_key_prefix(path);
        let mut changes = Vec::new();
        for (name, value) in self.properties.range(prefix.clone()..) {
            if !name.starts_with(&prefix) {
                break;
            }
            if base.get_property_value(name) != Some(value) && !is_stopped_state(name, value) {
                changes.push(format!("{} = {value}", strip_scheduler_prefix(name)));
            }
        }
        changes
    }
}

fn is_stopped_state(name: &str, value: &str) -> bool {
    value.eq_ignore_ascii_case("STOPPED")
        && name == format_queue_key(PropertyAddress::parse(name).queue_path, Key::State)
}
