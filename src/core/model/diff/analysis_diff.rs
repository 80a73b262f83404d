//! Two analyses with their queues paired. Every before-and-after comparison starts here.

use super::queue_pairs::{PathMapping, QueueIdMapping};
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::settings::QueueState;

/// Only the pairing is computed eagerly. Each comparison reads the values that it needs.
pub(crate) struct AnalysisDiff<'a> {
    pub(crate) before: &'a Analysis,
    pub(crate) after: &'a Analysis,
    pub(crate) pairs: QueueIdMapping,
}

impl<'a> AnalysisDiff<'a> {
    pub(crate) fn new(
        before: &'a Analysis,
        after: &'a Analysis,
        path_mapping: PathMapping,
    ) -> Self {
        Self {
            before,
            after,
            pairs: QueueIdMapping::new(before.tree(), after.tree(), path_mapping),
        }
    }

    /// The old and the new id of each queue that both sides have, in the order of the new tree.
    pub(crate) fn iter_common_queues(&self) -> impl Iterator<Item = (QueueId, QueueId)> {
        let new_ids = self.after.tree().ids();
        new_ids.filter_map(|new_id| Some((self.pairs.get_old_id(new_id)?, new_id)))
    }

    /// The new queue that `old_id` is paired with, or else the one at its path, which the old tree
    /// may list twice.
    pub(crate) fn find_new_queue(&self, old_id: QueueId) -> Option<QueueId> {
        let path = &self.before.tree()[old_id].path;
        self.pairs
            .get_new_id(old_id)
            .or_else(|| self.after.tree().find_queue_by_path(path))
    }

    /// The old queue that a refresh keeps as `new_id`. Hadoop recreates a leaf that becomes a
    /// parent, or the reverse.
    pub(crate) fn find_retained_queue(&self, new_id: QueueId) -> Option<QueueId> {
        self.before
            .tree()
            .find_retained_queue(self.after.tree(), new_id)
    }

    /// Whether a retained queue is stopped before, and would be running after a restart.
    pub(crate) fn is_started_by_restart(&self, new_id: QueueId) -> bool {
        let Some(old_id) = self.find_retained_queue(new_id) else {
            return false;
        };
        self.before.settings.resolve_state(old_id) == QueueState::Stopped
            && self.after.settings.resolve_state(new_id) == QueueState::Running
    }

    /// A refresh starts a stopped queue only if the queue's own `state` is RUNNING.
    pub(crate) fn is_stopped_after_refresh(&self, new_id: QueueId) -> bool {
        self.after.settings.queues[new_id].state.is_none() && self.is_started_by_restart(new_id)
    }

    /// `None` if `old_path` and `new_path` are the same queue. Otherwise `old_path`, followed by
    /// that queue's new path if another queue now has the old one.
    pub(crate) fn describe_queue_mismatch(
        &self,
        old_path: &str,
        new_path: Option<&str>,
    ) -> Option<String> {
        let mapped_path = self
            .pairs
            .map_path(self.before.tree(), self.after.tree(), old_path);
        if new_path.is_some() && new_path == mapped_path.as_deref() {
            None
        } else if new_path == Some(old_path) {
            mapped_path.map(|path| format!("{old_path} (now {path})"))
        } else {
            Some(old_path.into())
        }
    }
}
