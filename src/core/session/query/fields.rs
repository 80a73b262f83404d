//! The keys that a queue offers, the values of their fields, and the commands of their controls.
//!
//! Knows nothing of rendering.

use super::QueueContext;
use crate::QueuePath;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::QueueKind;
use crate::edit::Command;
use crate::model::catalog;
use crate::model::settings::ResourceTypeField;
use crate::resource::{CSI_VOLUME_TAG, ResourceType};
use crate::session::Session;

/// The value of one key in one or more queues.
#[derive(Clone, Default, PartialEq)]
pub struct PropertyFieldState {
    /// Empty if the properties are unset or have different values.
    pub text: String,
    pub is_mixed: bool,
    pub is_changed: bool,
    /// The first property's value in the opened files.
    pub original_value: String,
}

impl PropertyFieldState {
    pub fn from_session(session: &Session, names: &[String]) -> Self {
        let get_raw_value = |name: &String| session.configuration().get_raw_value(name);
        let first = names.first();
        let first_value = first.and_then(get_raw_value);
        let is_mixed = names.iter().any(|name| get_raw_value(name) != first_value);
        Self {
            text: collapse_newlines(if is_mixed { None } else { first_value }),
            is_mixed,
            is_changed: names
                .iter()
                .any(|name| get_raw_value(name) != session.find_opened_value(name)),
            original_value: collapse_newlines(
                first.and_then(|name| session.find_opened_value(name)),
            ),
        }
    }
}

/// A single-line input cannot show newlines, so they become spaces.
fn collapse_newlines(text: Option<&str>) -> String {
    let text = text.unwrap_or_default();
    if text.contains('\n') {
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    } else {
        text.to_owned()
    }
}

/// The keys that all queues at `paths` offer, or the global keys if none of them exists.
pub fn list_common_keys(session: &Session, paths: &[QueuePath]) -> Vec<Key> {
    let settings = &session.analysis().settings;
    let mut ids = paths
        .iter()
        .filter_map(|path| settings.tree.find_queue_by_path(path));
    let Some(first_id) = ids.next() else {
        return catalog::list_global_keys(settings);
    };
    let mut common_keys = catalog::list_queue_keys(settings, first_id);
    for id in ids {
        let queue_keys = catalog::list_queue_keys(settings, id);
        common_keys.retain(|key| queue_keys.contains(key));
    }
    // A single queue has a separate section for its capacity.
    if paths.len() > 1 {
        common_keys.insert(0, Key::Capacity);
    }
    common_keys
}

/// The keys that enable the auto-creation of child queues.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AutoCreationKeys {
    pub enabled: Option<Key>,
    /// Those that the queue could have, including `enabled`.
    pub supported: Vec<Key>,
}

pub fn find_auto_creation_keys(queue: QueueContext) -> AutoCreationKeys {
    let tree = queue.analysis.tree();
    let enabled = if tree[queue.id].kind == QueueKind::Managed {
        Some(Key::AutoCreateChildQueue)
    } else if tree[queue.id].has_flexible_auto_creation {
        Some(Key::AutoQueueCreationV2)
    } else {
        None
    };
    let is_supported = |key: &Key| {
        Some(*key) == enabled
            || (key.is_read_by(queue.analysis.settings.version)
                && (*key == Key::AutoQueueCreationV2 || !tree.has_children(queue.id)))
    };
    let supported = [Key::AutoQueueCreationV2, Key::AutoCreateChildQueue]
        .into_iter()
        .filter(is_supported)
        .collect();
    AutoCreationKeys { enabled, supported }
}

/// Enables the auto-creation key named `key_name` for the queue at `path`, and removes any other.
pub fn build_auto_creation_command(path: &str, key_name: &str) -> Command {
    let commands = [Key::AutoCreateChildQueue, Key::AutoQueueCreationV2].map(|key| {
        let value = if key.name() == key_name { "true" } else { "" };
        Command::set_property(format_queue_key(path, key), value)
    });
    Command::Batch(commands.into())
}

/// Makes a countable type a CSI volume, or a CSI volume countable. Keeps its other tags.
pub fn build_csi_toggle_command(resource_type: &ResourceType) -> Command {
    let mut tags: Vec<_> = resource_type.tags.iter().map(String::as_str).collect();
    tags.retain(|&tag| tag != CSI_VOLUME_TAG);
    if resource_type.is_countable() {
        tags.push(CSI_VOLUME_TAG);
    }
    Command::SetTypeField {
        name: resource_type.name.clone(),
        field: ResourceTypeField::Tags,
        value: tags.join(","),
    }
}
