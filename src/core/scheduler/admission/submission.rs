//! The user, queue, name and priority with which an application is submitted.
//!
//! Knows nothing of its containers.

use std::borrow::Cow;

use crate::config::queue_tree::{QueueId, QueueLookup, QueueTree};

/// The queue that Hadoop assumes for an application that names none.
pub(crate) const DEFAULT_QUEUE: &str = "default";

/// An empty string is a value that was not given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Submission {
    pub user: String,
    /// The primary group first.
    pub groups: Vec<String>,
    pub queue: String,
    pub name: String,
    pub priority: Option<i32>,
}

impl Submission {
    /// `user ana`. The default name is quoted, so that it does not read as a repeated word.
    pub fn format_user(&self) -> String {
        match self.user.as_str() {
            "user" => "user \"user\"".into(),
            name => format!("user {name}"),
        }
    }

    /// If `groups` is empty, the user is in one group with the same name as the user.
    pub(crate) fn resolve_groups(&self) -> Cow<'_, [String]> {
        if self.groups.is_empty() {
            vec![self.user.clone()].into()
        } else {
            self.groups.as_slice().into()
        }
    }

    pub(crate) fn resolve_queue_name(&self) -> &str {
        if self.queue.is_empty() {
            DEFAULT_QUEUE
        } else {
            &self.queue
        }
    }

    pub(crate) fn resolve_application_name(&self) -> &str {
        if self.name.is_empty() {
            "job"
        } else {
            &self.name
        }
    }
}

/// The queue of an application that names no queue and matches no placement rule.
pub(crate) fn find_default_leaf(tree: &QueueTree) -> Option<QueueId> {
    match tree.resolve_reference(DEFAULT_QUEUE) {
        QueueLookup::Found(id) if tree[id].is_leaf() => Some(id),
        _ => None,
    }
}
