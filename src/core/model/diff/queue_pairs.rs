//! Pairs each queue of a new tree with the corresponding queue of an old one.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::config::queue_tree::{QueueId, QueueTree};

/// How the paths of an old queue tree correspond to those of a new one.
#[derive(Clone, Copy)]
pub(crate) enum PathMapping<'a> {
    /// A queue is identified by its path, as in a refresh.
    Identity,
    /// Returns the new path of an old queue, or `None` for a removed one.
    NewPaths(&'a dyn Fn(&str) -> Option<String>),
    /// Returns the path that a new queue had before it was renamed or moved, or `None` if it is
    /// unchanged.
    OldPaths(&'a dyn Fn(&str) -> Option<String>),
}

pub(crate) struct QueueIdMapping {
    /// By new queue id.
    old_ids: IndexVec<QueueId, Option<QueueId>>,
    /// By old queue id.
    new_ids: IndexVec<QueueId, Option<QueueId>>,
}

/// The unpaired queues that have one name.
#[derive(Default)]
struct UnpairedQueues {
    old_ids: Vec<QueueId>,
    new_ids: Vec<QueueId>,
}

impl QueueIdMapping {
    pub(crate) fn new(
        old_tree: &QueueTree,
        new_tree: &QueueTree,
        path_mapping: PathMapping,
    ) -> Self {
        let mut pairs = Self {
            old_ids: index_vec![None; new_tree.queue_count()],
            new_ids: index_vec![None; old_tree.queue_count()],
        };
        match path_mapping {
            PathMapping::Identity => pairs.link_equal_paths(old_tree, new_tree),
            PathMapping::NewPaths(map_path) => pairs.link_new_paths(old_tree, new_tree, map_path),
            PathMapping::OldPaths(map_path) => pairs.link_old_paths(old_tree, new_tree, map_path),
        }
        pairs
    }

    pub(crate) fn get_old_id(&self, new_id: QueueId) -> Option<QueueId> {
        self.old_ids[new_id]
    }

    pub(crate) fn get_new_id(&self, old_id: QueueId) -> Option<QueueId> {
        self.new_ids[old_id]
    }

    /// The old and the new id of every queue: those of the new tree in its order, then the removed
    /// ones.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Option<QueueId>, Option<QueueId>)> {
        let current = self
            .old_ids
            .iter_enumerated()
            .map(|(new_id, &old_id)| (old_id, Some(new_id)));
        let removed = self
            .new_ids
            .indices()
            .filter(|&old_id| self.new_ids[old_id].is_none());
        current.chain(removed.map(|old_id| (Some(old_id), None)))
    }

    /// The new path of an old queue, which may be an auto-created one. `None` if it was removed.
    pub(crate) fn map_path(
        &self,
        old_tree: &QueueTree,
        new_tree: &QueueTree,
        old_path: &str,
    ) -> Option<String> {
        let old_id = old_tree.find_nearest_queue(old_path)?;
        let suffix = &old_path[old_tree[old_id].path.len()..];
        let new_id = self.get_new_id(old_id)?;
        Some(format!("{}{suffix}", new_tree[new_id].path))
    }

    /// New queues with a duplicate path may be paired with the same old queue.
    fn link_equal_paths(&mut self, old_tree: &QueueTree, new_tree: &QueueTree) {
        for new_id in new_tree.ids() {
            if let Some(old_id) = old_tree.find_matching_queue(new_tree, new_id) {
                self.old_ids[new_id] = Some(old_id);
                self.new_ids[old_id] = Some(new_id);
            }
        }
    }

    fn link_new_paths(
        &mut self,
        old_tree: &QueueTree,
        new_tree: &QueueTree,
        map_path: &dyn Fn(&str) -> Option<String>,
    ) {
        for old_id in old_tree.ids().filter(|&id| old_tree.is_last_duplicate(id)) {
            if let Some(path) = map_path(&old_tree[old_id].path)
                && let Some(new_id) = new_tree.find_queue_by_path(&path)
            {
                self.link_queues(old_id, new_id);
            }
        }
    }

    fn link_old_paths(
        &mut self,
        old_tree: &QueueTree,
        new_tree: &QueueTree,
        map_path: &dyn Fn(&str) -> Option<String>,
    ) {
        // Renamed and moved queues go first, because an added queue may reuse their old path.
        for new_id in new_tree.ids() {
            if let Some(path) = map_path(&new_tree[new_id].path)
                && let Some(old_id) = old_tree.find_queue_by_path(&path)
            {
                self.link_queues(old_id, new_id);
            }
        }
        for new_id in new_tree.ids() {
            if let Some(old_id) = old_tree.find_matching_queue(new_tree, new_id) {
                self.link_queues(old_id, new_id);
            }
        }
        self.link_queues_by_name(old_tree, new_tree);
    }

    /// Files do not record a move, so one is inferred where exactly one removed and one added queue
    /// have the same name.
    fn link_queues_by_name(&mut self, old_tree: &QueueTree, new_tree: &QueueTree) {
        let mut queues_by_name = FxHashMap::<&str, UnpairedQueues>::default();
        for old_id in old_tree.ids().filter(|&id| self.new_ids[id].is_none()) {
            let queues = queues_by_name.entry(old_tree[old_id].name()).or_default();
            queues.old_ids.push(old_id);
        }
        for new_id in new_tree.ids().filter(|&id| self.old_ids[id].is_none()) {
            let queues = queues_by_name.entry(new_tree[new_id].name()).or_default();
            queues.new_ids.push(new_id);
        }
        for queues in queues_by_name.into_values() {
            if let [old_id] = queues.old_ids[..]
                && let [new_id] = queues.new_ids[..]
            {
                self.link_queues(old_id, new_id);
            }
        }
    }

    /// Does nothing if either queue is paired already.
    fn link_queues(&mut self, old_id: QueueId, new_id: QueueId) {
        if self.old_ids[new_id].is_none() && self.new_ids[old_id].is_none() {
            self.old_ids[new_id] = Some(old_id);
            self.new_ids[old_id] = Some(new_id);
        }
    }
}
