//! The visible rows of the queue tree, given the collapsed queues and the search query.
//!
//! Knows nothing of rendering or of the rows' values.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::queue_tree::{QueueId, QueueNode, QueueOrigin, QueueTree};
use crate::session::Session;
use crate::{QueuePath, QueuePathExt};

/// A tree with more queues than this opens collapsed.
const MAX_EXPANDED_QUEUES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OutlineRow {
    pub path: QueuePath,
    pub depth: usize,
    pub status: OutlineRowStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OutlineRowStatus {
    Configured,
    /// The opened file has the queue, and the draft does not.
    Removed,
    /// A preview of an auto-created queue.
    Previewed,
}

/// Which queues are collapsed. Root never is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CollapseState {
    is_collapsed_by_default: bool,
    exceptions: FxHashSet<QueuePath>,
}

impl CollapseState {
    pub fn from_tree(tree: &QueueTree) -> Self {
        Self {
            is_collapsed_by_default: tree.queue_count() > MAX_EXPANDED_QUEUES,
            exceptions: FxHashSet::default(),
        }
    }

    pub fn is_collapsed(&self, path: &str) -> bool {
        path != "root" && self.is_collapsed_by_default != self.exceptions.contains(path)
    }

    pub fn set_collapsed(&mut self, path: &str, is_collapsed: bool) {
        if is_collapsed == self.is_collapsed_by_default {
            self.exceptions.remove(path);
        } else {
            self.exceptions.insert(path.into());
        }
    }

    /// Whether an ancestor of the queue at `path` is collapsed.
    pub fn is_hidden(&self, path: &str) -> bool {
        path.iter_ancestor_paths()
            .any(|ancestor| self.is_collapsed(ancestor))
    }

    pub fn expand_ancestors(&mut self, path: &str) {
        for ancestor in path.iter_ancestor_paths() {
            self.set_collapsed(ancestor, false);
        }
    }
}

/// A queue that [`build_outline_rows`] has yet to visit.
enum PendingOutlineRow {
    /// With its id in the draft's tree.
    Existing(QueueId),
    /// With its id in the opened tree.
    Removed(QueueId),
}

/// The rows in display order. A `query` shows every match with its ancestors, even collapsed ones.
/// A removed queue follows its parent's remaining children. `tree` is the draft's, with any
/// previewed queues.
pub fn build_outline_rows(
    session: &Session,
    tree: &QueueTree,
    collapse_state: &CollapseState,
    query: &str,
) -> Vec<OutlineRow> {
    let opened_tree = session.get_or_build_opened_analysis().tree();
    let query = query.trim();
    let mut matches = None;
    let mut removed_by_parent = FxHashMap::default();
    if query.is_empty() {
        removed_by_parent = group_removed_queues_by_parent(session, tree, opened_tree);
    } else {
        matches = Some(mark_matches_and_ancestors(tree, query));
    }
    let is_visible = |&id: &QueueId| {
        matches.as_ref().is_none_or(|matches| matches[id]) && tree.is_last_duplicate(id)
    };
    let mut rows = Vec::new();
    let mut stack = vec![PendingOutlineRow::Existing(QueueId::ROOT)];
    while let Some(pending) = stack.pop() {
        let id = match pending {
            PendingOutlineRow::Existing(id) => id,
            PendingOutlineRow::Removed(id) => {
                rows.push(build_outline_row(
                    &opened_tree[id],
                    OutlineRowStatus::Removed,
                ));
                continue;
            }
        };
        let queue = &tree[id];
        let status = match queue.origin {
            QueueOrigin::Static => OutlineRowStatus::Configured,
            _ => OutlineRowStatus::Previewed,
        };
        rows.push(build_outline_row(queue, status));
        if query.is_empty() && tree.has_children(id) && collapse_state.is_collapsed(&queue.path) {
            continue;
        }
        let first_index = stack.len();
        let children = tree.iter_children(id).filter(is_visible);
        stack.extend(children.map(PendingOutlineRow::Existing));
        if let Some(removed) = removed_by_parent.remove(&id) {
            stack.extend(removed.into_iter().map(PendingOutlineRow::Removed));
        }
        stack[first_index..].reverse();
    }
    rows
}

/// Whether the queue's name contains `query`, ignoring case. A `query` with a dot matches the path.
pub fn matches_search_query(tree: &QueueTree, id: QueueId, query: &str) -> bool {
    let text = if query.contains('.') {
        &tree[id].path
    } else {
        tree[id].name()
    };
    if !query.is_ascii() {
        return text.to_lowercase().contains(&query.to_lowercase());
    }
    text.as_bytes()
        .windows(query.len().max(1))
        .any(|window| window.eq_ignore_ascii_case(query.as_bytes()))
}

fn build_outline_row(queue: &QueueNode, status: OutlineRowStatus) -> OutlineRow {
    OutlineRow {
        path: queue.path.clone(),
        depth: queue.depth,
        status,
    }
}

fn mark_matches_and_ancestors(tree: &QueueTree, query: &str) -> IndexVec<QueueId, bool> {
    let mut matches = index_vec![false; tree.queue_count()];
    for id in tree.ids().rev() {
        matches[id] = matches[id] || matches_search_query(tree, id, query);
        if let Some(parent) = tree[id].parent {
            matches[parent] |= matches[id];
        }
    }
    matches
}

/// The ids of the removed queues in `opened_tree`, by their parent's id in `tree`.
fn group_removed_queues_by_parent(
    session: &Session,
    tree: &QueueTree,
    opened_tree: &QueueTree,
) -> FxHashMap<QueueId, Vec<QueueId>> {
    let mut removed = FxHashMap::<_, Vec<_>>::default();
    if std::ptr::eq(tree, opened_tree) {
        return removed;
    }
    for id in opened_tree.ids() {
        let queue = &opened_tree[id];
        if tree.find_queue_by_path(&queue.path).is_none()
            && opened_tree.is_last_duplicate(id)
            && let Some(opened_parent) = queue.parent
            && let Some(parent) = tree.find_queue_by_path(&opened_tree[opened_parent].path)
            && !session.is_queue_moved(&queue.path)
        {
            removed.entry(parent).or_default().push(id);
        }
    }
    removed
}
