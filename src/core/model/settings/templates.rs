//! The templates from which an auto-created queue takes its properties. Does not parse their
//! values.

use crate::QueuePathExt;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::QueueOrigin;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum QueueTemplate {
    /// The template of `auto-create-child-queue`. The others belong to `auto-queue-creation-v2`.
    Managed,
    Any,
    Leaf,
    Parent,
}

impl QueueTemplate {
    pub(crate) const ALL: [Self; 4] = [Self::Managed, Self::Any, Self::Leaf, Self::Parent];

    /// The part of a property name between the parent's path and the key.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Managed => "leaf-queue-template",
            Self::Any => "auto-queue-creation-v2.template",
            Self::Leaf => "auto-queue-creation-v2.leaf-template",
            Self::Parent => "auto-queue-creation-v2.parent-template",
        }
    }

    /// The queue path in the names of the template's properties.
    pub(crate) fn format_path(self, parent: &str) -> String {
        parent.join_child(self.name())
    }
}

/// The paths of the templates for a new child of `parent`, highest precedence first, whether or not
/// they have properties.
pub(crate) fn list_template_paths(
    configuration: &Configuration,
    parent: &str,
    origin: QueueOrigin,
    is_leaf: bool,
) -> Vec<String> {
    if origin == QueueOrigin::Managed {
        return vec![QueueTemplate::Managed.format_path(parent)];
    }
    let segments: Vec<_> = parent.split('.').collect();
    let max_depth = get_max_queue_depth(configuration, parent).max(0) as usize;
    // A wildcard never replaces root.
    let max_wildcards = max_depth.min(segments.len() - 1);
    let specific_template = if is_leaf {
        QueueTemplate::Leaf
    } else {
        QueueTemplate::Parent
    };
    let mut paths = Vec::new();
    for template in [specific_template, QueueTemplate::Any] {
        for wildcard_count in 0..=max_wildcards {
            let literal_segments = &segments[..segments.len() - wildcard_count];
            let pattern = literal_segments.join(".") + &".*".repeat(wildcard_count);
            paths.push(template.format_path(&pattern));
        }
    }
    paths
}
/// The effective `maximum-queue-depth` of the queue at `path`.
pub(crate) fn get_max_queue_depth(configuration: &Configuration, path: &str) -> i32 {
    let names = [
        format_queue_key(path, Key::MaximumQueueDepth),
        Key::GlobalMaximumQueueDepth.to_global_name(),
    ];
    names
        .iter()
        .find_map(|name| java::parse_int(&configuration.get(name)?))
        .unwrap_or(2)
}
