//! Parses a property name into its queue path, label and key, and formats one from them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::KeyScope;
use super::table::Key;

pub const PREFIX: &str = "yarn.scheduler.capacity.";
const LABEL_INFIX: &str = ".accessible-node-labels.";
/// The maximum number of dots in the name of a queue key.
const MAX_KEY_DOTS: usize = 2;

/// The parts of a property name, whether or not its queue exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PropertyAddress<'a> {
    /// The path of a queue or a template. Empty for a global or site key.
    pub queue_path: &'a str,
    /// Empty for the default partition.
    pub(crate) label: &'a str,
    /// `None` if Hadoop reads no such key.
    pub key: Option<Key>,
    /// The name ends with the label, with no key after it.
    pub(crate) is_bare_label: bool,
}

impl<'a> PropertyAddress<'a> {
    pub fn parse(name: &'a str) -> Self {
        let build_address = |queue_path, key| Self {
            queue_path,
            label: "",
            key,
            is_bare_label: false,
        };
        let Some(rest) = name.strip_prefix(PREFIX) else {
            return build_address("", find_key(KeyScope::Site, name));
        };
        if let Some(offset) = find_label_infix(rest) {
            let tail = &rest[offset + LABEL_INFIX.len()..];
            let (label, suffix) = tail.split_once('.').unwrap_or((tail, ""));
            let key = find_key(KeyScope::Queue, suffix)
                .filter(|key| key.is_per_label() && !label.is_empty());
            return Self {
                queue_path: &rest[..offset],
                label,
                key,
                is_bare_label: label == tail,
            };
        }
        if !rest.starts_with("root.") {
            return build_address("", find_key(KeyScope::Global, rest));
        }
        if let Some((queue_path, _)) = rest
            .strip_suffix(".weight")
            .and_then(|rest| rest.split_once(".user-settings."))
        {
            return build_address(queue_path, Some(Key::UserWeight));
        }
        let mut longest_match = None;
        for (offset, _) in rest.rmatch_indices('.').take(MAX_KEY_DOTS + 1) {
            if let Some(key) = find_key(KeyScope::Queue, &rest[offset + 1..]) {
                longest_match = Some(build_address(&rest[..offset], Some(key)));
            }
        }
        longest_match.unwrap_or_else(|| {
            let (queue_path, _) = rest.rsplit_once('.').unwrap_or_default();
            build_address(queue_path, None)
        })
    }
}
/// Prepends [`PREFIX`] to `name`, unless it is already a full name.
pub fn qualify_property_name(name: &str) -> String {
    if name.starts_with("yarn.") {
        name.into()
    } else {
        format!("{PREFIX}{name}")
    }
}

/// The full name of `key` for the queue at `path`.
pub fn format_queue_key(path: &str, key: Key) -> String {
    format_label_key(path, "", key)
}

/// The full name of `key` for the queue at `path` and `label`, which is empty for the default
/// partition.
pub fn format_label_key(path: &str, label: &str, key: Key) -> String {
    match label {
        "" => [PREFIX, path, ".", key.name()].concat(),
        _ => [PREFIX, path, LABEL_INFIX, label, ".", key.name()].concat(),
    }
}

/// The common prefix of the keys of the queue at `path` and of its descendants.
pub fn format_key_prefix(path: &str) -> String {
    format!("{PREFIX}{path}.")
}

/// The full name of the key for the weight of `user` in the queue at `path`.
pub(crate) fn format_user_weight_key(path: &str, user: &str) -> String {
    format!("{PREFIX}{path}.user-settings.{user}.weight")
}

/// The full name of the key for the `max-parallel-apps` of `user`.
pub(crate) fn format_user_max_parallel_apps_key(user: &str) -> String {
    format!("{PREFIX}user.{user}.{}", Key::MaxParallelApps.name())
}

/// The user in the name of a `user-settings.<user>.weight` property.
pub(crate) fn parse_weight_user(name: &str) -> &str {
    name.split_once(".user-settings.")
        .and_then(|(_, rest)| rest.strip_suffix(".weight"))
        .unwrap_or_default()
}

fn find_label_infix(name: &str) -> Option<usize> {
    static FINDER: LazyLock<memchr::memmem::Finder> =
        LazyLock::new(|| memchr::memmem::Finder::new(LABEL_INFIX));
    FINDER.find(name.as_bytes())
}

/// Looks up `name` among the site keys, the global keys or all queue keys, depending on `scope`.
fn find_key(scope: KeyScope, name: &str) -> Option<Key> {
    static BY_NAME: LazyLock<[FxHashMap<&str, Key>; 3]> = LazyLock::new(|| {
        let mut groups: [FxHashMap<_, _>; 3] = Default::default();
        for &key in Key::ALL {
            groups[get_scope_index(key.info().scope)]
                .entry(key.name())
                .or_insert(key);
        }
        groups
    });
    BY_NAME[get_scope_index(scope)].get(name).copied()
}

fn get_scope_index(scope: KeyScope) -> usize {
    match scope {
        KeyScope::Site => 0,
        KeyScope::Global => 1,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_resolves_every_queue_key() {
        let queue_keys = Key::ALL
            .iter()
            .filter(|key| !matches!(key.info().scope, KeyScope::Site | KeyScope::Global));
        for &key in queue_keys {
            let name = format_queue_key("root.a", key);
            let address = PropertyAddress::parse(&name);
            assert_eq!(
                (address.queue_path, address.key.map(Key::name)),
                ("root.a", Some(key.name()))
            );
        }
    }

    #[test]
    fn parse_extracts_label_from_property_name() {
        let address = PropertyAddress::parse(
            "yarn.scheduler.capacity.root.a.accessible-node-labels.gpu.capacity",
        );
        assert_eq!(
            (address.queue_path, address.label, address.key),
            ("root.a", "gpu", Some(Key::Capacity))
        );
    }
}
