//! Scheduler properties as a plain map, and the queue paths in their names.

use std::collections::{BTreeMap, BTreeSet};

use super::PropertyMap;
use super::configuration::Configuration;
use super::keys::{Key, PREFIX, format_queue_key};
use super::queue_tree::parse_child_names;
use crate::{QueuePathExt, Result};

/// New queue paths by old path.
pub(crate) type QueueRenames = BTreeMap<String, String>;

pub(crate) fn read_properties(configuration: &Configuration) -> PropertyMap {
    configuration
        .collect_scheduler_properties()
        .into_iter()
        .collect()
}

/// Edits `configuration` so that its scheduler properties equal `properties`. Preserves all other
/// text.
pub(crate) fn write_properties(
    configuration: &mut Configuration,
    properties: &PropertyMap,
) -> Result<()> {
    let current = read_properties(configuration);
    for name in list_differing_property_names(&current, properties) {
        match properties.get(name) {
            Some(value) => configuration.set_property(name, value)?,
            None => configuration.remove_property(name)?,
        }
    }
    Ok(())
}

pub(crate) fn list_differing_property_names<'a>(
    left: &'a PropertyMap,
    right: &'a PropertyMap,
) -> Vec<&'a str> {
    let names = left
        .keys()
        .chain(right.keys().filter(|&name| !left.contains_key(name)));
    names
        .filter(|&name| left.get(name) != right.get(name))
        .map(String::as_str)
        .collect()
}

/// `None` removes the property.
pub(crate) fn set_property(properties: &mut PropertyMap, name: &str, value: Option<String>) {
    match value {
        Some(value) => properties.insert(name.into(), value),
        None => properties.remove(name),
    };
}

pub(crate) fn invert_renames(renames: &QueueRenames) -> QueueRenames {
    renames
        .iter()
        .map(|(old_path, new_path)| (new_path.clone(), old_path.clone()))
        .collect()
}

/// The paths of all queues that can be reached from root.
pub(crate) fn list_queue_paths(properties: &PropertyMap) -> BTreeSet<String> {
    let mut queues = BTreeSet::new();
    let mut pending = vec!["root".to_owned()];
    while let Some(path) = pending.pop() {
        let list = properties.get(&format_queue_key(&path, Key::Queues));
        if queues.insert(path.clone())
            && let Some(list) = list
        {
            pending.extend(parse_child_names(list).map(|name| path.join_child(name)));
        }
    }
    queues
}

/// The queue paths that are prefixes of the property `name`, longest first.
pub(crate) fn list_owner_paths(name: &str) -> impl Iterator<Item = &str> {
    let relative_name = name.strip_prefix(PREFIX).unwrap_or_default();
    relative_name.iter_ancestor_paths()
}

/// Adds the queue at `path` to the list of its parent, or removes it.
pub(crate) fn update_child_list(properties: &mut PropertyMap, path: &str, is_listed: bool) {
    let Some((parent, name)) = path.split_parent() else {
        return;
    };
    let key = format_queue_key(parent, Key::Queues);
    let mut names: Vec<_> =
        parse_child_names(properties.get(&key).map_or("", String::as_str)).collect();
    if names.contains(&name) == is_listed {
        return;
    }
    if is_listed {
        names.push(name);
    } else {
        names.retain(|&other| other != name);
    }
    let list = if names.is_empty() {
        None
    } else {
        Some(names.join(","))
    };
    set_property(properties, &key, list);
}

/// Applies the entry of `renames` for `path`, or else for its nearest renamed ancestor.
pub(crate) fn rename_path(path: &str, renames: &QueueRenames) -> String {
    for old_path in [path].into_iter().chain(path.iter_ancestor_paths()) {
        if let Some(new_path) = renames.get(old_path) {
            return path.rebase_path(old_path, new_path);
        }
    }
    path.into()
}

/// Moves the properties of each renamed queue to its new path. The `queues` values do not change.
pub(crate) fn rename_queues(properties: &PropertyMap, renames: &QueueRenames) -> PropertyMap {
    let mut result = PropertyMap::new();
    let mut moved = Vec::new();
    for (name, value) in properties {
        match list_owner_paths(name).find_map(|path| renames.get_key_value(path)) {
            Some((old_path, new_path)) => {
                let suffix = &name[PREFIX.len() + old_path.len()..];
                moved.push((format!("{PREFIX}{new_path}{suffix}"), value.clone()));
            }
            None => {
                result.insert(name.clone(), value.clone());
            }
        }
    }
    result.extend(moved);
    result
}
