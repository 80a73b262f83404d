//! The queue hierarchy, as a flat vector in depth-first order. Knows nothing of capacities.
//!
//! A [`QueueId`] is an index, valid until the structure of the tree changes. Across such edits a
//! queue is identified by its path.

use std::ops::Index;
use std::sync::OnceLock;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::configuration::Configuration;
use super::keys::Key;
use crate::base::{input_limits, java};
use crate::{HadoopVersion, QueuePath, QueuePathExt, Result};

pub use super::queue_id::{QueueId, QueueRange};

#[derive(Clone)]
pub struct QueueTree {
    queues: IndexVec<QueueId, QueueNode>,
    by_path: FxHashMap<QueuePath, QueueId>,
    /// Built on first use. `None` for an ambiguous short name.
    by_name: OnceLock<FxHashMap<Box<str>, Option<QueueId>>>,
}

#[derive(Clone)]
pub struct QueueNode {
    pub path: QueuePath,
    pub parent: Option<QueueId>,
    pub depth: usize,
    /// The zero-based index in the parent's `queues` list.
    pub sibling_index: usize,
    pub kind: QueueKind,
    pub(crate) origin: QueueOrigin,
    /// `auto-queue-creation-v2.enabled` is true.
    pub(crate) has_flexible_auto_creation: bool,
    /// A `/scheduler` response marks the queue as auto-created. Its `origin` is still `Static`.
    pub is_auto_created: bool,
    name_start: usize,
    /// One past the last queue of the subtree.
    subtree_end: QueueId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueKind {
    Leaf,
    Parent,
    /// A parent whose leaves are created from `leaf-queue-template`.
    Managed,
    /// A reservable queue.
    Plan,
    /// The leaf that Hadoop adds to a plan, for applications without a reservation.
    Reservation,
}

/// How a queue was created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueOrigin {
    Static,
    /// Auto-created by `auto-queue-creation-v2`.
    Flexible,
    /// Auto-created by `auto-create-child-queue`.
    Managed,
}

/// What a full path or a short name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueLookup {
    Found(QueueId),
    Ambiguous,
    NotFound,
}

impl QueueTree {
    pub(crate) fn from_configuration(
        configuration: &Configuration,
        version: HadoopVersion,
    ) -> Result<Self> {
        let mut queues: IndexVec<QueueId, QueueNode> = IndexVec::new();
        let mut pending = vec![QueueNode::new_root()];
        while let Some(mut queue) = pending.pop() {
            input_limits::QUEUE_DEPTH.check_count(queue.depth)?;
            let id = queues.next_idx();
            queue.subtree_end = id + 1;
            queue.is_auto_created = configuration.is_auto_created(&queue.path);
            let names = queue.read_kind_and_children(configuration, version);
            input_limits::QUEUES.check_count(queues.len() + 1 + pending.len() + names.len())?;
            for (sibling_index, name) in names.iter().enumerate().rev() {
                let mut child = queue.create_child(id, name, sibling_index);
                if queue.kind == QueueKind::Plan {
                    child.kind = QueueKind::Reservation;
                }
                pending.push(child);
            }
            queues.push(queue);
        }
        for id in queues.indices().rev() {
            if let Some(parent) = queues[id].parent {
                queues[parent].subtree_end = queues[parent].subtree_end.max(queues[id].subtree_end);
            }
        }
        let by_path = queues
            .iter_enumerated()
            .map(|(id, queue)| (queue.path.clone(), id))
            .collect();
        Ok(Self {
            queues,
            by_path,
            by_name: OnceLock::new(),
        })
    }

    /// Appends a child to `parent`. Increments the ids of all later queues.
    pub(crate) fn insert_queue(
        &mut self,
        parent: QueueId,
        name: &str,
        origin: QueueOrigin,
        is_leaf: bool,
    ) -> QueueId {
        let id = self[parent].subtree_end;
        let mut queue = self[parent].create_child(parent, name, self.iter_children(parent).count());
        queue.origin = origin;
        queue.subtree_end = id + 1;
        if !is_leaf {
            queue.kind = QueueKind::Parent;
            queue.has_flexible_auto_creation = true;
        }
        self.shift_ids(parent, id, 1);
        self.by_path.insert(queue.path.clone(), id);
        self.queues.insert(id, queue);
        id
    }

    /// Reverts [`insert_queue`](Self::insert_queue).
    pub(crate) fn remove_queue(&mut self, id: QueueId) {
        let queue = self.queues.remove(id);
        self.by_path.remove(&queue.path);
        let parent = queue.parent.expect("an inserted queue has a parent");
        self.shift_ids(parent, id, -1);
        // A partial path can auto-create a duplicate, which replaced an existing queue's entry.
        if let Some(existing_id) = self.ids().rev().find(|&id| self[id].path == queue.path) {
            self.by_path.insert(queue.path, existing_id);
        }
    }

    /// Adds `offset` to the ids from `first_id` on, and to the subtree ends of `parent` and its
    /// ancestors.
    fn shift_ids(&mut self, parent: QueueId, first_id: QueueId, offset: isize) {
        let shift_id = |id: QueueId| QueueId::new(id.index().wrapping_add_signed(offset));
        for queue in &mut self.queues[first_id..] {
            queue.subtree_end = shift_id(queue.subtree_end);
            if let Some(parent) = &mut queue.parent
                && *parent >= first_id
            {
                *parent = shift_id(*parent);
            }
        }
        for ancestor in self.iter_ancestors(parent).collect::<Vec<_>>() {
            self.queues[ancestor].subtree_end = shift_id(self.queues[ancestor].subtree_end);
        }
        for id in self.by_path.values_mut() {
            if *id >= first_id {
                *id = shift_id(*id);
            }
        }
        self.by_name.take();
    }

    pub fn ids(&self) -> QueueRange {
        QueueRange::new(QueueId::ROOT..self.queues.next_idx())
    }

    pub fn queue_count(&self) -> usize {
        self.queues.len()
    }

    /// If `path` is listed twice, Hadoop keeps the later queue.
    pub fn find_queue_by_path(&self, path: &str) -> Option<QueueId> {
        self.by_path.get(path).copied()
    }

    /// The queue of this tree that a refresh retains as `id` of `refreshed`. A leaf that becomes a
    /// parent, or the reverse, is recreated.
    pub(crate) fn find_retained_queue(&self, refreshed: &Self, id: QueueId) -> Option<QueueId> {
        self.find_matching_queue(refreshed, id)
            .filter(|&matching_id| self[matching_id].is_leaf() == refreshed[id].is_leaf())
    }

    /// The queue of this tree with the path that `id` has in `other`. Most edits preserve ids,
    /// which saves the lookup.
    pub(crate) fn find_matching_queue(&self, other: &Self, id: QueueId) -> Option<QueueId> {
        let is_same = self
            .queues
            .get(id)
            .is_some_and(|queue| queue.path == other[id].path);
        if is_same {
            Some(id)
        } else {
            self.find_queue_by_path(&other[id].path)
        }
    }

    /// The queue at `path`, or else its nearest existing ancestor.
    pub fn find_nearest_queue(&self, path: &str) -> Option<QueueId> {
        std::iter::successors(Some(path), |path| path.get_parent_path())
            .find_map(|path| self.find_queue_by_path(path))
    }

    /// Returns root for a `path` outside the tree, such as an empty selection.
    pub fn find_nearest_queue_or_root(&self, path: &str) -> QueueId {
        self.find_nearest_queue(path).unwrap_or(QueueId::ROOT)
    }

    /// Resolves a full path or a unique short name, as `CSQueueStore` does.
    pub fn resolve_reference(&self, reference: &str) -> QueueLookup {
        if let Some(id) = self.find_queue_by_path(reference) {
            return QueueLookup::Found(id);
        }
        let by_name = self.by_name.get_or_init(|| self.build_name_index());
        match by_name.get(reference) {
            Some(&Some(id)) => QueueLookup::Found(id),
            Some(None) => QueueLookup::Ambiguous,
            None => QueueLookup::NotFound,
        }
    }

    /// Like [`resolve_reference`](Self::resolve_reference), but auto-created queues, which do not
    /// exist at startup, make no name ambiguous.
    pub(crate) fn resolve_reference_at_startup(&self, reference: &str) -> QueueLookup {
        let resolved = self.resolve_reference(reference);
        if resolved != QueueLookup::Ambiguous {
            return resolved;
        }
        let mut matches = self
            .ids()
            .filter(|&id| !self[id].is_auto_created && self[id].name() == reference);
        match (matches.next(), matches.next()) {
            (Some(id), None) => QueueLookup::Found(id),
            _ => QueueLookup::Ambiguous,
        }
    }

    /// The queue that [`resolve_reference`](Self::resolve_reference) finds.
    pub fn find_queue_by_reference(&self, reference: &str) -> Option<QueueId> {
        if let QueueLookup::Found(id) = self.resolve_reference(reference) {
            Some(id)
        } else {
            None
        }
    }

    pub(crate) fn has_duplicates(&self) -> bool {
        self.by_path.len() < self.queues.len()
    }

    /// `false` for a queue whose path is listed again later.
    pub(crate) fn is_last_duplicate(&self, id: QueueId) -> bool {
        !self.has_duplicates() || self.find_queue_by_path(&self[id].path) == Some(id)
    }

    pub fn has_children(&self, id: QueueId) -> bool {
        self[id].subtree_end > id + 1
    }

    /// In the order that the parent lists them.
    pub fn iter_children(&self, id: QueueId) -> impl Iterator<Item = QueueId> + Clone {
        let filter_in_subtree =
            move |child: QueueId| (child < self[id].subtree_end).then_some(child);
        std::iter::successors(filter_in_subtree(id + 1), move |&child| {
            filter_in_subtree(self[child].subtree_end)
        })
    }

    /// The children in Java's `HashMap` order, which they have after a refresh.
    pub(crate) fn list_children_in_hash_order(&self, id: QueueId) -> Vec<QueueId> {
        let mut children: Vec<_> = self
            .iter_children(id)
            .map(|child| (child, self[child].path.as_str()))
            .collect();
        java::sort_in_hash_order(&mut children, |(_, path)| path);
        children.into_iter().map(|(child, _)| child).collect()
    }

    /// `id` and its descendants.
    pub fn get_subtree_ids(&self, id: QueueId) -> QueueRange {
        QueueRange::new(id..self[id].subtree_end)
    }

    pub(crate) fn get_descendant_ids(&self, id: QueueId) -> QueueRange {
        QueueRange::new(id + 1..self[id].subtree_end)
    }

    /// The queue itself if it is a leaf, or else the first leaf below it.
    pub(crate) fn find_first_leaf(&self, id: QueueId) -> Option<QueueId> {
        self.get_subtree_ids(id).find(|&id| self[id].is_leaf())
    }

    /// The queue, its parent, and so on up to root.
    pub(crate) fn iter_ancestors(&self, id: QueueId) -> impl Iterator<Item = QueueId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The child of root whose subtree contains `id`.
    pub fn find_top_level_ancestor(&self, id: QueueId) -> Option<QueueId> {
        self.iter_ancestors(id).find(|&id| self[id].depth == 1)
    }

    /// The queues that have children, in depth-first order.
    pub(crate) fn iter_parent_ids(&self) -> impl Iterator<Item = QueueId> {
        self.ids().filter(|&id| self.has_children(id))
    }

    fn build_name_index(&self) -> FxHashMap<Box<str>, Option<QueueId>> {
        let mut by_name = FxHashMap::default();
        for &id in self.by_path.values() {
            by_name
                .entry(self[id].name().into())
                .and_modify(|unique_id| *unique_id = None)
                .or_insert(Some(id));
        }
        by_name
    }
}

impl Index<QueueId> for QueueTree {
    type Output = QueueNode;

    fn index(&self, id: QueueId) -> &QueueNode {
        &self.queues[id]
    }
}

impl QueueNode {
    pub fn name(&self) -> &str {
        &self.path[self.name_start..]
    }

    pub fn is_leaf(&self) -> bool {
        matches!(self.kind, QueueKind::Leaf | QueueKind::Reservation)
    }

    /// Whether an application can run in this queue or in an auto-created child.
    pub fn accepts_applications(&self) -> bool {
        self.is_leaf() || self.can_auto_create_children()
    }

    pub fn can_auto_create_children(&self) -> bool {
        self.kind == QueueKind::Managed || self.has_flexible_auto_creation
    }

    fn new_root() -> Self {
        Self::new("root".into(), None, 0, 0)
    }

    /// `id` is the id of `self`.
    fn create_child(&self, id: QueueId, name: &str, sibling_index: usize) -> Self {
        let path = self.path.join_child(name).into();
        Self {
            sibling_index,
            ..Self::new(path, Some(id), self.depth + 1, self.path.len() + 1)
        }
    }

    fn new(path: QueuePath, parent: Option<QueueId>, depth: usize, name_start: usize) -> Self {
        Self {
            path,
            parent,
            depth,
            sibling_index: 0,
            kind: QueueKind::Leaf,
            origin: QueueOrigin::Static,
            has_flexible_auto_creation: false,
            is_auto_created: false,
            name_start,
            subtree_end: QueueId::ROOT,
        }
    }

    /// Sets `kind` and `has_flexible_auto_creation`, and returns the names of the children.
    fn read_kind_and_children(
        &mut self,
        configuration: &Configuration,
        version: HadoopVersion,
    ) -> Vec<String> {
        if self.kind == QueueKind::Reservation {
            return Vec::new();
        }
        let mut names = Vec::new();
        let mut is_reservable = false;
        let mut is_managed = false;
        for (entry, value) in configuration.iter_queue_entries(&self.path) {
            let is_enabled = || java::parse_boolean(&value.text) == Some(true);
            match entry.key {
                Some(Key::Queues) => {
                    names = parse_child_names(&value.text)
                        .take(input_limits::QUEUES.maximum + 1)
                        .map(str::to_owned)
                        .collect()
                }
                Some(Key::Reservable) => is_reservable = is_enabled(),
                Some(Key::AutoCreateChildQueue) => is_managed = is_enabled(),
                Some(Key::AutoQueueCreationV2) => {
                    self.has_flexible_auto_creation =
                        is_enabled() && Key::AutoQueueCreationV2.is_read_by(version)
                }
                _ => {}
            }
        }
        let is_parent =
            !names.is_empty() || self.has_flexible_auto_creation || self.parent.is_none();
        let is_managed_first = is_managed && version.prioritizes_auto_creation();
        self.kind = if !is_parent && is_reservable && !is_managed_first {
            names.push(format!("{}-default", self.name()));
            QueueKind::Plan
        } else if is_managed {
            QueueKind::Managed
        } else if is_parent {
            QueueKind::Parent
        } else {
            QueueKind::Leaf
        };
        names
    }
}

/// The names in a `queues` value. Empty items are dropped before trimming, so `a, ` lists a queue
/// with an empty name.
pub(crate) fn parse_child_names(list: &str) -> impl Iterator<Item = &str> {
    java::split_tokens(list, ',').map(java::trim_whitespace)
}
