//! External resources, through which a TaskManager requests custom YARN resource types
//! (`ExternalResourceUtils`).
//!
//! Knows nothing of the types that the cluster declares.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::split_list;
use crate::Result;
use crate::base::java;
use crate::config::PropertyMap;
use crate::scheduler::client::reader::SettingsReader;
use crate::scheduler::client::set_property;

const RESOURCE_LIST_KEY: &str = "external-resources";
/// The value of [`RESOURCE_LIST_KEY`] that lists nothing.
const EMPTY_LIST: &str = "<none>";
const PREFIX: &str = "external-resource.";
const AMOUNT_SUFFIX: &str = ".amount";
const TYPE_SUFFIX: &str = ".yarn.config-key";

pub(crate) fn is_external_key(key: &str) -> bool {
    key == RESOURCE_LIST_KEY
        || (key.starts_with(PREFIX) && (key.ends_with(AMOUNT_SUFFIX) || key.ends_with(TYPE_SUFFIX)))
}

/// The amount that each TaskManager requests, by YARN's name for the resource type.
pub(crate) fn read_amounts(settings: SettingsReader<'_>) -> Result<BTreeMap<&str, i64>> {
    let mut amounts = BTreeMap::new();
    for (resource_type, name) in map_types_to_names(settings) {
        if let Some(amount @ 1..) = read_amount(settings, name)? {
            amounts.insert(resource_type, amount);
        }
    }
    Ok(amounts)
}

/// The client also parses the amount of a resource that has no YARN type.
pub(crate) fn check_amounts(settings: SettingsReader) -> Result<()> {
    for name in list_resource_names(settings) {
        read_amount(settings, name)?;
    }
    Ok(())
}

/// The keys of amounts that no TaskManager requests, as their resource is not listed or has no YARN
/// type.
pub(crate) fn list_ignored_keys(settings: SettingsReader<'_>) -> impl Iterator<Item = &str> {
    let requested_names: BTreeSet<_> = map_types_to_names(settings).into_values().collect();
    let is_ignored = move |key: &&str| {
        key.strip_circumfix(PREFIX, AMOUNT_SUFFIX)
            .is_some_and(|name| !requested_names.contains(name))
    };
    settings.keys().filter(is_ignored)
}

pub(crate) fn find_amount_key(settings: SettingsReader, resource_type: &str) -> String {
    format_amount_key(&find_resource_name(settings, resource_type))
}

/// Also lists the resource and maps it to `resource_type`. Empty `amount` removes all three
/// settings.
pub(crate) fn set_amount(properties: &mut PropertyMap, resource_type: &str, amount: &str) {
    let settings = SettingsReader(properties);
    let name = find_resource_name(settings, resource_type);
    let mut names: Vec<_> = list_resource_names(settings)
        .filter(|existing| *existing != name)
        .collect();
    if !amount.is_empty() {
        names.push(&name);
    }
    let list = names.join(";");
    set_property(properties, RESOURCE_LIST_KEY, &list);
    let mapped_type = if amount.is_empty() { "" } else { resource_type };
    set_property(properties, &format_type_key(&name), mapped_type);
    set_property(properties, &format_amount_key(&name), amount);
}

/// Flink's name for `resource_type`: the one that is mapped to it, or else a new one.
fn find_resource_name(settings: SettingsReader, resource_type: &str) -> String {
    let names = map_types_to_names(settings);
    if let Some(name) = names.get(resource_type) {
        return (*name).into();
    }
    let short_name = resource_type.rsplit('/').next().unwrap_or(resource_type);
    let is_in_use = names.values().any(|name| *name == short_name);
    if is_in_use {
        resource_type.replace(['.', '/'], "-")
    } else {
        short_name.into()
    }
}

fn list_resource_names(settings: SettingsReader<'_>) -> impl Iterator<Item = &str> {
    let list = match settings.get_trimmed_value(RESOURCE_LIST_KEY) {
        None | Some(EMPTY_LIST) => "",
        Some(list) => list,
    };
    split_list(list)
}

/// Of two resources with one YARN type, Flink keeps the later one in the order of its `HashSet`.
fn map_types_to_names(settings: SettingsReader<'_>) -> BTreeMap<&str, &str> {
    let mut names: Vec<_> = list_resource_names(settings).collect();
    java::sort_in_hash_order(&mut names, |name| name);
    let mut names_by_type = BTreeMap::new();
    for name in names {
        if let Some(resource_type) = settings.get_trimmed_value(&format_type_key(name))
            && !resource_type.is_empty()
        {
            names_by_type.insert(resource_type, name);
        }
    }
    names_by_type
}

fn read_amount(settings: SettingsReader, name: &str) -> Result<Option<i64>> {
    let key = format_amount_key(name);
    settings.parse_value(&key, "a whole number", |text| text.parse().ok())
}

fn format_amount_key(resource_name: &str) -> String {
    format!("{PREFIX}{resource_name}{AMOUNT_SUFFIX}")
}

fn format_type_key(resource_name: &str) -> String {
    format!("{PREFIX}{resource_name}{TYPE_SUFFIX}")
}
