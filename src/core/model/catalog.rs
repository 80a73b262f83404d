//! The keys that apply to a queue or to the scheduler, and the default of each. Knows nothing of
//! how they are displayed.

use super::settings::{QueueTemplate, Settings, list_template_paths};
use crate::config::configuration::{Configuration, PropertyEntry};
use crate::config::keys::{Key, KeyFallback, KeyScope, PREFIX, PropertyAddress, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind, QueueOrigin};
use crate::resource::{MEMORY, VCORES};

/// The effective value of an unset key, and its source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DefaultValue {
    pub value: String,
    /// `default`, `global`, `cluster`, or the name of an ancestor.
    pub source: String,
}

/// The keys that the Hadoop version reads for the queue, except `queues`, `capacity` and user
/// weights, which have their own editors.
pub fn list_queue_keys(settings: &Settings, id: QueueId) -> Vec<Key> {
    let queue = &settings.tree[id];
    let is_applicable = |key: &Key| match (key, key.info().scope) {
        (Key::Queues | Key::Capacity | Key::UserWeight, _) => false,
        (Key::MaximumCapacity | Key::AccessibleNodeLabels, _) => id != QueueId::ROOT,
        (Key::Reservable, _) => matches!(queue.kind, QueueKind::Leaf | QueueKind::Plan),
        (Key::MaximumAmResourcePercent, _) => queue.is_leaf(),
        (_, KeyScope::Queue) => true,
        (_, KeyScope::Leaf) => queue.is_leaf() || queue.kind == QueueKind::Plan,
        (_, KeyScope::Parent) => matches!(queue.kind, QueueKind::Parent | QueueKind::Managed),
        (_, KeyScope::Plan) => queue.kind == QueueKind::Plan,
        (_, KeyScope::AutoCreated | KeyScope::Global | KeyScope::Site) => false,
    };
    Key::ALL
        .iter()
        .copied()
        .filter(|key| key.is_read_by(settings.version))
        .filter(is_applicable)
        .collect()
}

/// The global keys and the site keys that the Hadoop version reads.
pub fn list_global_keys(settings: &Settings) -> Vec<Key> {
    let is_global = |key: &Key| {
        matches!(key.info().scope, KeyScope::Global | KeyScope::Site)
            && key.is_read_by(settings.version)
    };
    Key::ALL.iter().copied().filter(is_global).collect()
}

/// The value of `key` while it is unset on `queue`, or globally if `queue` is `None`.
pub fn resolve_default_value(
    configuration: &Configuration,
    settings: &Settings,
    queue: Option<QueueId>,
    key: Key,
) -> DefaultValue {
    if let Some(inherited) = find_inherited_value(configuration, settings, queue, key) {
        return inherited;
    }
    let get_cluster_maximum = |resource_index: usize| DefaultValue {
        value: settings.globals.maximum_allocation[resource_index].to_string(),
        source: "cluster".into(),
    };
    let value = match key {
        Key::MaximumAllocationMb => return get_cluster_maximum(MEMORY),
        Key::MaximumAllocationVcores => return get_cluster_maximum(VCORES),
        Key::AclSubmitApplications | Key::AclAdministerQueue if queue == Some(QueueId::ROOT) => "*",
        Key::ScheduleAsynchronously if !settings.version.enables_async_scheduling() => "false",
        _ => key.info().default,
    };
    DefaultValue {
        value: value.into(),
        source: "default".into(),
    }
}

/// The full names of the set properties that neither [`list_queue_keys`] nor [`list_global_keys`]
/// covers: user weights, templates and unread keys. Each belongs to the deepest queue whose path is
/// a prefix of its name.
pub fn list_generic_keys(
    configuration: &Configuration,
    settings: &Settings,
    queue: Option<QueueId>,
) -> Vec<String> {
    let listed_keys = queue.map_or_else(
        || list_global_keys(settings),
        |id| list_queue_keys(settings, id),
    );
    let queue_path = queue.map_or("", |id| &settings.tree[id].path);
    let has_dedicated_field = |name: &str| {
        let PropertyAddress {
            queue_path: owner,
            label,
            key,
            ..
        } = PropertyAddress::parse(name);
        let is_edited_elsewhere = |key: Key| {
            matches!(key, Key::Queues | Key::Capacity | Key::MaximumCapacity)
                || (!label.is_empty() && listed_keys.contains(&key))
        };
        owner == queue_path
            && key.is_some_and(|key| {
                is_edited_elsewhere(key)
                    || listed_keys.iter().any(|other| other.name() == key.name())
            })
    };
    let orphan_owners = settings
        .orphan_paths
        .iter()
        .filter(|&&(_, nearest_queue)| nearest_queue == queue)
        .map(|(owner, _)| owner.as_str());
    let templates = match queue {
        Some(id) if settings.tree[id].can_auto_create_children() => {
            list_templates(configuration, settings, id)
        }
        _ => Vec::new(),
    };
    let is_in_template = |entry: &PropertyEntry| {
        let mut matching_templates = templates.iter().filter(|template| {
            template.path == entry.queue_path.as_str() && entry.label.is_empty()
        });
        matching_templates.any(|template| entry.key.is_some_and(|key| template.keys.contains(&key)))
    };
    let entries = [queue_path]
        .into_iter()
        .chain(orphan_owners)
        .flat_map(|owner| configuration.iter_queue_entries(owner))
        .filter(|(entry, _)| !is_in_template(entry));
    let mut names: Vec<_> = entries
        .map(|(entry, _)| &entry.name)
        .filter(|name| name.starts_with(PREFIX) && !has_dedicated_field(name))
        .map(|name| name.to_string())
        .collect();
    names.sort_unstable();
    names
}

/// A template that applies to the auto-created descendants of a parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EffectiveTemplate {
    pub path: String,
    /// The keys that the template sets for the default partition, and the commonly set ones.
    pub keys: Vec<Key>,
    pub set_key_count: usize,
}

/// The templates for auto-created leaves, highest precedence first, then for auto-created parents,
/// then for the leaves below those.
pub fn list_templates(
    configuration: &Configuration,
    settings: &Settings,
    parent: QueueId,
) -> Vec<EffectiveTemplate> {
    let path = &settings.tree[parent].path;
    let mut paths = match settings.tree[parent].kind {
        QueueKind::Managed => list_template_paths(configuration, path, QueueOrigin::Managed, true),
        _ => {
            let list_paths = |parent_path: &str, is_leaf| {
                list_template_paths(configuration, parent_path, QueueOrigin::Flexible, is_leaf)
            };
            let mut paths = list_paths(path, true);
            paths.extend(list_paths(path, false));
            paths.extend(list_paths(&format!("{path}.*"), true));
            paths
        }
    };
    let mut seen_paths = rustc_hash::FxHashSet::default();
    paths.retain(|path| seen_paths.insert(path.clone()));
    paths
        .into_iter()
        .map(|path| read_template(configuration, path))
        .collect()
}

fn read_template(configuration: &Configuration, path: String) -> EffectiveTemplate {
    let common_keys: &[Key] = if path.ends_with(QueueTemplate::Parent.name()) {
        &[Key::Capacity, Key::MaximumCapacity]
    } else {
        &[
            Key::Capacity,
            Key::MaximumCapacity,
            Key::UserLimitFactor,
            Key::MaximumAmResourcePercent,
            Key::MaximumApplications,
        ]
    };
    let configured_keys: Vec<_> = configuration
        .iter_queue_entries(&path)
        .filter(|(entry, _)| entry.label.is_empty())
        .filter_map(|(entry, _)| entry.key)
        .collect();
    let is_listed = |key: &Key| {
        *key != Key::UserWeight && (common_keys.contains(key) || configured_keys.contains(key))
    };
    EffectiveTemplate {
        keys: Key::ALL.iter().copied().filter(is_listed).collect(),
        set_key_count: configured_keys.len(),
        path,
    }
}

/// The value that an ancestor of `queue` or a global key supplies for `key`.
fn find_inherited_value(
    configuration: &Configuration,
    settings: &Settings,
    queue: Option<QueueId>,
    key: Key,
) -> Option<DefaultValue> {
    let tree = &settings.tree;
    let read_value = |name: String, source: &str| {
        Some(DefaultValue {
            value: configuration.get(&name)?.into(),
            source: source.into(),
        })
    };
    let read_queue_value =
        |id: QueueId| read_value(format_queue_key(&tree[id].path, key), tree[id].name());
    match (key.info().fallback, queue) {
        (KeyFallback::Parent, Some(id)) if key == Key::DefaultNodeLabelExpression => {
            let (source, _) = settings.resolve_default_label(id)?;
            if source == id {
                None
            } else {
                read_queue_value(source)
            }
        }
        // Hadoop ignores the accessible labels of root.
        (KeyFallback::Parent, Some(id)) => tree
            .iter_ancestors(id)
            .skip(1)
            .filter(|&id| id != QueueId::ROOT || key != Key::AccessibleNodeLabels)
            .find_map(read_queue_value),
        (KeyFallback::Global(global), _) if global.is_read_by(settings.version) => {
            read_value(global.to_global_name(), "global")
        }
        _ => None,
    }
}
