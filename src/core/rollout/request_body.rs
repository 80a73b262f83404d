//! Writes property changes as a `<sched-conf>` request body. Knows nothing of plans.
//!
//! Hadoop applies `remove-queue`, then `add-queue`, then the updates, so the updates determine
//! every `queues` list.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::QueuePathExt;
use crate::config::configuration::Configuration;
use crate::config::diff::PropertyChange;
use crate::config::keys::{Key, PREFIX, PropertyAddress, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind, QueueTree};
use crate::config::xml::escape_xml;
use crate::model::endpoint::PlanEndpoint;

pub(super) fn format_request_body(
    old: PlanEndpoint,
    new: PlanEndpoint,
    changes: &[PropertyChange],
) -> String {
    let mut request = MutationRequest {
        old,
        new,
        removed_subtrees: find_removable_subtrees(old, new),
        added_queues: BTreeMap::new(),
        updated_queues: BTreeMap::new(),
        global_updates: Vec::new(),
    };
    for change in changes {
        request.add_change(change);
    }
    request.restore_ordering_policies();
    request.to_xml()
}

struct MutationRequest<'a> {
    old: PlanEndpoint<'a>,
    new: PlanEndpoint<'a>,
    /// Sorted ids in the old tree.
    removed_subtrees: Vec<QueueId>,
    added_queues: EntriesByQueuePath<'a>,
    updated_queues: EntriesByQueuePath<'a>,
    global_updates: Vec<MutationEntry<'a>>,
}

type EntriesByQueuePath<'a> = BTreeMap<&'a str, Vec<MutationEntry<'a>>>;

#[derive(PartialEq)]
struct MutationEntry<'a> {
    key: &'a str,
    /// `None` removes the key.
    value: Option<&'a str>,
}

impl<'a> MutationRequest<'a> {
    fn add_change(&mut self, change: &'a PropertyChange) {
        let name = change.name.as_str();
        let value = change.after.as_deref();
        let address = PropertyAddress::parse(name);
        let path = address.queue_path;
        if value.is_none() && self.is_in_removed_subtree(path) {
            return;
        }
        let relative_key = name
            .strip_prefix(PREFIX)
            .and_then(|suffix| suffix.strip_ancestor(path));
        let new_id = self.new.analysis.tree().find_queue_by_path(path);
        let (Some(key), Some(new_id)) = (relative_key, new_id) else {
            self.global_updates.push(MutationEntry { key: name, value });
            return;
        };
        let is_added = self.old.analysis.tree().find_queue_by_path(path).is_none()
            && has_simple_queue_path(self.old, self.new.analysis.tree(), new_id);
        let requires_update = matches!(address.key, Some(Key::Queues | Key::LeafOrderingPolicy));
        let queues = if is_added && !requires_update {
            &mut self.added_queues
        } else {
            &mut self.updated_queues
        };
        let entries = queues.entry(path).or_default();
        entries.push(MutationEntry { key, value });
    }

    fn is_in_removed_subtree(&self, path: &str) -> bool {
        if path.is_empty() {
            return false;
        }
        let old_tree = self.old.analysis.tree();
        let Some(id) = old_tree.find_nearest_queue(path) else {
            return false;
        };
        old_tree
            .iter_ancestors(id)
            .any(|ancestor| self.removed_subtrees.binary_search(&ancestor).is_ok())
    }

    /// Hadoop unsets a parent's ordering policy when it removes the last child or adds the first.
    fn restore_ordering_policies(&mut self) {
        let old_tree = self.old.analysis.tree();
        let mut parent_paths = BTreeSet::new();
        for &id in &self.removed_subtrees {
            if let Some(parent) = old_tree[id].parent {
                parent_paths.insert(old_tree[parent].path.as_str());
            }
        }
        for &path in self.added_queues.keys() {
            parent_paths.extend(path.get_parent_path());
        }
        for path in parent_paths {
            let name = format_queue_key(path, Key::ParentOrderingPolicy);
            let Some(policy) = self.new.configuration.get_raw_value(&name) else {
                continue;
            };
            let entry = MutationEntry {
                key: Key::ParentOrderingPolicy.name(),
                value: Some(policy),
            };
            let entries = self.updated_queues.entry(path).or_default();
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
    }

    fn to_xml(&self) -> String {
        let mut xml = String::from("<sched-conf>\n");
        for &id in &self.removed_subtrees {
            let path = &self.old.analysis.tree()[id].path;
            xml += &format!("  <remove-queue>{path}</remove-queue>\n");
        }
        write_queue_elements(&mut xml, "add-queue", &self.added_queues);
        write_queue_elements(&mut xml, "update-queue", &self.updated_queues);
        if !self.global_updates.is_empty() {
            xml += "  <global-updates>\n";
            write_mutation_entries(&mut xml, &self.global_updates, "    ");
            xml += "  </global-updates>\n";
        }
        xml + "</sched-conf>\n"
    }
}

fn write_queue_elements(xml: &mut String, tag: &str, queues: &EntriesByQueuePath) {
    for (path, entries) in queues {
        let path = escape_xml(path);
        *xml += &format!("  <{tag}>\n    <queue-name>{path}</queue-name>\n    <params>\n");
        write_mutation_entries(xml, entries, "      ");
        *xml += &format!("    </params>\n  </{tag}>\n");
    }
}

fn write_mutation_entries(xml: &mut String, entries: &[MutationEntry], indent: &str) {
    for entry in entries {
        *xml += &format!("{indent}<entry><key>{}</key>", escape_xml(entry.key));
        if let Some(value) = entry.value {
            *xml += &format!("<value>{}</value>", escape_xml(value));
        }
        *xml += "</entry>\n";
    }
}

/// The removed subtrees for which `remove-queue` deletes exactly their keys. The keys of any other
/// removed subtree are unset one by one.
///
/// Hadoop uses the path as a regular expression, so removing `root.a.b` also deletes the keys of
/// `root.a_b`.
fn find_removable_subtrees(old: PlanEndpoint, new: PlanEndpoint) -> Vec<QueueId> {
    let old_tree = old.analysis.tree();
    let new_tree = new.analysis.tree();
    let is_removed = |id: QueueId| new_tree.find_queue_by_path(&old_tree[id].path).is_none();
    let mut subtree_roots: Vec<_> = old_tree
        .ids()
        .filter(|&id| is_removed(id) && !old_tree[id].parent.is_some_and(is_removed))
        .collect();
    if subtree_roots.is_empty() {
        return subtree_roots;
    }
    let lengths = subtree_roots.iter().map(|&id| old_tree[id].path.len());
    let retained_paths = group_paths_by_length(new.configuration, lengths);
    subtree_roots.retain(|&id| {
        let path = &old_tree[id].path;
        let mut same_length_paths = retained_paths[&path.len()].iter();
        has_simple_queue_path(old, old_tree, id)
            && !same_length_paths.any(|other| matches_path_pattern(path, other))
    });
    subtree_roots
}

/// For each of `lengths`, the substrings of property names that have that length, start with `root`
/// and are followed by a dot.
fn group_paths_by_length(
    configuration: &Configuration,
    lengths: impl Iterator<Item = usize>,
) -> FxHashMap<usize, FxHashSet<&[u8]>> {
    let mut paths_by_length: FxHashMap<_, _> = lengths
        .map(|length| (length, FxHashSet::default()))
        .collect();
    let root_finder = memchr::memmem::Finder::new("root");
    for entry in configuration.iter_entries_with_values() {
        let name = entry.name.as_bytes();
        for offset in root_finder.find_iter(name) {
            let suffix = &name[offset..];
            for (&length, paths) in &mut paths_by_length {
                if suffix.get(length) == Some(&b'.') {
                    paths.insert(&suffix[..length]);
                }
            }
        }
    }
    paths_by_length
}

/// A dot in `pattern` matches any byte. Compares from the end, where paths differ first.
fn matches_path_pattern(pattern: &str, path: &[u8]) -> bool {
    path.iter()
        .zip(pattern.bytes())
        .rev()
        .all(|(&actual, expected)| expected == b'.' || actual == expected)
}

/// Whether the path of `id` needs no escaping, and its parent's `queues` value in `old` needs no
/// trimming or variable expansion, which Hadoop 3.3 omits.
fn has_simple_queue_path(old: PlanEndpoint, tree: &QueueTree, id: QueueId) -> bool {
    let is_simple = |text: &str| {
        text.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._-,".contains(&byte))
    };
    let sibling_list = tree[id].parent.and_then(|parent| {
        let name = format_queue_key(&tree[parent].path, Key::Queues);
        old.configuration.get_raw_value(&name)
    });
    tree[id].kind != QueueKind::Reservation
        && is_simple(&tree[id].path)
        && sibling_list.is_none_or(is_simple)
}
