//! Keys that no effective resource depends on. They are looked up on demand, so that an edit does
//! not parse them.

use std::borrow::Cow;

use super::Settings;
use super::templates::list_template_paths;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, KeyFallback, format_label_key, parse_weight_user};
use crate::config::queue_tree::{QueueId, QueueOrigin};

impl Settings {
    /// The paths whose properties apply to the queue, highest precedence first. A static queue has
    /// only its own.
    pub(crate) fn list_key_paths(&self, configuration: &Configuration, id: QueueId) -> Vec<String> {
        let queue = &self.tree[id];
        let parent = match queue.parent {
            Some(parent) if queue.origin != QueueOrigin::Static => parent,
            _ => return vec![queue.path.to_string()],
        };
        let mut paths = list_template_paths(
            configuration,
            &self.tree[parent].path,
            queue.origin,
            queue.is_leaf(),
        );
        match queue.origin {
            QueueOrigin::Flexible => paths.insert(0, queue.path.to_string()),
            _ if self.version.has_full_managed_leaf_config() => paths.push(queue.path.to_string()),
            _ => {}
        }
        paths
    }

    /// The name of the property that sets `key` for the queue or, if none does, the name to set.
    /// For an auto-created queue that is in a template.
    pub(crate) fn resolve_property_name(
        &self,
        configuration: &Configuration,
        id: QueueId,
        label: &str,
        key: Key,
    ) -> String {
        let paths = self.list_key_paths(configuration, id);
        let mut names: Vec<_> = paths
            .iter()
            .map(|path| format_label_key(path, label, key))
            .collect();
        let set_index = names
            .iter()
            .position(|name| configuration.get_raw_value(name).is_some());
        // The first path of a flexible queue is its own, and the second a template's.
        let default_index = usize::from(self.tree[id].origin == QueueOrigin::Flexible);
        names.swap_remove(set_index.unwrap_or(default_index))
    }
    /// The name and value of the effective property: the queue's own, or else the one that the
    /// [`KeyFallback`] of `key` selects.
    pub(crate) fn resolve_property<'a>(
        &self,
        configuration: &'a Configuration,
        id: QueueId,
        key: Key,
    ) -> Option<(String, Cow<'a, str>)> {
        let fallback = key.info().fallback;
        let max_levels = if fallback == KeyFallback::Parent {
            usize::MAX
        } else {
            1
        };
        for ancestor in self.tree.iter_ancestors(id).take(max_levels) {
            let name = self.resolve_property_name(configuration, ancestor, "", key);
            if let Some(value) = configuration.get(&name) {
                return Some((name, value));
            }
        }
        match fallback {
            KeyFallback::Global(global) if global.is_read_by(self.version) => {
                let name = global.to_global_name();
                let value = configuration.get(&name)?;
                Some((name, value))
            }
            _ => None,
        }
    }

    pub(crate) fn get_string<'a>(
        &self,
        configuration: &'a Configuration,
        id: QueueId,
        key: Key,
    ) -> Cow<'a, str> {
        self.resolve_property(configuration, id, key)
            .map_or(key.info().default.into(), |(_, value)| value)
    }

    pub(crate) fn get_int(&self, configuration: &Configuration, id: QueueId, key: Key) -> i32 {
        java::parse_int(&self.get_string(configuration, id, key))
            .or_else(|| key.info().default.parse().ok())
            .unwrap_or(0)
    }

    pub(crate) fn is_enabled_for_queue(
        &self,
        configuration: &Configuration,
        id: QueueId,
        key: Key,
    ) -> bool {
        java::parse_boolean(&self.get_string(configuration, id, key))
            .unwrap_or(key.info().default == "true")
    }

    pub(crate) fn get_user_weight(&self, id: QueueId, user: &str) -> f32 {
        let mut weights = self
            .tree
            .iter_ancestors(id)
            .flat_map(|id| &self.queues[id].user_weights);
        let weight = weights.find(|(name, _)| parse_weight_user(name) == user);
        weight.map_or(1.0, |&(_, weight)| weight)
    }
}

impl Configuration {
    /// The value of a global or site boolean key, or its default.
    pub fn is_enabled(&self, key: Key) -> bool {
        self.get(&key.to_global_name())
            .and_then(|text| java::parse_boolean(&text))
            .unwrap_or(key.info().default == "true")
    }

    /// The value of a global or site integer key, or its default.
    pub(crate) fn get_int(&self, key: Key) -> i32 {
        let configured = self
            .get(&key.to_global_name())
            .and_then(|text| java::parse_int(&text));
        configured
            .or_else(|| key.info().default.parse().ok())
            .unwrap_or(0)
    }
}
