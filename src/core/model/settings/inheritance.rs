//! Resolves the settings that a queue inherits from its ancestors or from global keys. Parses no
//! properties.

use super::Settings;
use super::queue::{QueueSettings, QueueState};
use crate::base::java;
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::resource::Resource;

/// The accessible node labels of a queue. The default partition is always accessible.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LabelAccess {
    Any,
    Only(Vec<String>),
}

impl LabelAccess {
    pub fn allows_label(&self, label: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Only(labels) => label.is_empty() || labels.iter().any(|allowed| allowed == label),
        }
    }

    /// The accessible elements of `labels`, in their order.
    pub(crate) fn filter_allowed_labels(&self, labels: &[String]) -> Vec<String> {
        labels
            .iter()
            .filter(|label| self.allows_label(label))
            .cloned()
            .collect()
    }

    pub(crate) fn parse(text: &str) -> Self {
        let labels: Vec<_> = text
            .split(',')
            .map(java::trim_whitespace)
            .filter(|label| !label.is_empty())
            .map(str::to_owned)
            .collect();
        if labels.iter().any(|label| label == "*") {
            Self::Any
        } else {
            Self::Only(labels)
        }
    }

    /// Compares the lists literally, so `*` contains only `*`.
    fn contains_all_labels(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, Self::Any) => true,
            (Self::Any, Self::Only(labels)) => labels.is_empty(),
            (Self::Only(_), Self::Any) => false,
            (Self::Only(_), Self::Only(labels)) => {
                labels.iter().all(|label| self.allows_label(label))
            }
        }
    }
}

impl Settings {
    /// The value of `id` or of its nearest ancestor that has one, with the queue that sets it.
    pub(crate) fn find_inherited_setting<'a, T>(
        &'a self,
        id: QueueId,
        get_value: impl Fn(&'a QueueSettings) -> Option<T>,
    ) -> Option<(QueueId, T)> {
        self.tree
            .iter_ancestors(id)
            .find_map(|id| Some((id, get_value(&self.queues[id])?)))
    }

    /// The queue's state after startup.
    pub fn resolve_state(&self, id: QueueId) -> QueueState {
        self.find_inherited_setting(id, |queue| queue.state)
            .map_or(QueueState::Running, |(_, state)| state)
    }

    pub fn resolve_label_access(&self, id: QueueId) -> &LabelAccess {
        self.find_inherited_setting(id, |queue| queue.label_access.as_ref())
            .map_or(&LabelAccess::Any, |(_, access)| access)
    }

    /// The effective `default-node-label-expression`, with the queue that sets it. A queue inherits
    /// it only if it can access all of its parent's labels.
    pub(crate) fn resolve_default_label(&self, id: QueueId) -> Option<(QueueId, &str)> {
        for id in self.tree.iter_ancestors(id) {
            if let Some(label) = &self.queues[id].default_label {
                return Some((id, label));
            }
            let parent = self.tree[id].parent?;
            if let Some(access) = &self.queues[id].label_access
                && !access.contains_all_labels(self.resolve_label_access(parent))
            {
                return None;
            }
        }
        None
    }

    /// The configured maximum allocation, regardless of node sizes.
    pub(crate) fn resolve_maximum_allocation(&self, id: QueueId) -> Resource {
        let ancestors: Vec<_> = self.tree.iter_ancestors(id).collect();
        let mut limit = self.globals.maximum_allocation.clone();
        for &ancestor in ancestors.iter().rev() {
            limit = self.queues[ancestor]
                .allocation_limit
                .apply_overrides(limit);
        }
        limit
    }

    pub(crate) fn resolve_user_limit_percent(&self, id: QueueId) -> f32 {
        self.get_user_limit_settings(id)
            .user_limit_percent
            .unwrap_or(self.globals.user_limit_percent)
    }

    pub(crate) fn resolve_user_limit_factor(&self, id: QueueId) -> f32 {
        self.get_user_limit_settings(id)
            .user_limit_factor
            .unwrap_or(self.globals.user_limit_factor)
    }

    /// The effective `maximum-am-resource-percent`. It is 0 if no property of the queue names
    /// `label`.
    pub(crate) fn resolve_am_percent(&self, id: QueueId, label: &str) -> f32 {
        let queue = &self.queues[id];
        let Some(capacities) = queue.find_partition(label) else {
            return 0.0;
        };
        capacities
            .am_percent
            .or(queue.default_partition().am_percent)
            .unwrap_or(self.globals.am_percent)
    }

    /// The children of a plan use the plan's user limits.
    fn get_user_limit_settings(&self, id: QueueId) -> &QueueSettings {
        match self.tree[id].parent {
            Some(plan) if self.tree[id].kind == QueueKind::Reservation => &self.queues[plan],
            _ => &self.queues[id],
        }
    }
}
