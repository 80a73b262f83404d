//! `/ws/v1/cluster/scheduler-conf`, which has the scheduler's properties, and `/conf`, which has
//! all the others.
//!
//! Knows nothing of the values of the properties.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::json_text::{self, JsonMembers};
use crate::base::text_slices::{get_slice_range, replace_slice};
use crate::config::configuration::FileId;
use crate::config::diff::PropertyChange;
use crate::config::keys::site::affects_scheduler;
use crate::config::keys::{Key, PREFIX, format_queue_key};
use crate::format::{ImportSection, PropertyPairs};
use crate::scheduler::EMR_KEY;
use crate::{Error, Result};

/// The properties, sorted by name, because the order of the response is unspecified.
pub(crate) fn parse_conf_response(text: &str) -> Result<PropertyPairs> {
    let mut pairs = PropertyPairs::new();
    for item in find_property_list(text)?.items {
        let Some(pair) = parse_property_item(item) else {
            let preceding_text = &text[..get_slice_range(text, item).start];
            let error = Error::invalid_input("this property has no name");
            return Err(error.with_position_after(preceding_text));
        };
        pairs.push(pair);
    }
    pairs.sort_by(|(left, _), (right, _)| left.cmp(right));
    Ok(pairs)
}

/// Keeps only the scheduling keys. The rest of `/conf` is Hadoop's defaults, and may contain
/// secrets.
pub(crate) fn split_pairs_into_sections(mut pairs: PropertyPairs) -> Vec<ImportSection> {
    pairs.retain(|(name, _)| is_scheduling_key(name));
    let root_queues_key = format_queue_key("root", Key::Queues);
    if pairs.iter().all(|(name, _)| *name != root_queues_key) {
        return vec![ImportSection::new(FileId::SITE, pairs)];
    }
    let (scheduler_pairs, site_pairs) = pairs
        .into_iter()
        .partition(|(name, _)| name.starts_with(PREFIX));
    vec![
        ImportSection::new(FileId::SITE, site_pairs),
        ImportSection::new(FileId::SCHEDULER, scheduler_pairs),
    ]
}

pub(crate) fn is_scheduling_key(name: &str) -> bool {
    affects_scheduler(name)
        || name.starts_with(PREFIX)
        || name.starts_with("yarn.resourcemanager.node-labels.am.")
        // These identify an EMR cluster, and only EMR reads the default AM label.
        || [EMR_KEY, "yarn.application.classpath"].contains(&name)
}

/// Applies `changes` to the response `text`. A new item copies the layout of the last one.
pub(crate) fn rewrite_conf_response(text: &str, changes: &[PropertyChange]) -> Result<String> {
    let ConfPropertyList { json, items } = find_property_list(text)?;
    if !json.starts_with('[') {
        let text_with_array = replace_slice(text, json, &format!("[{json}]"));
        return rewrite_conf_response(&text_with_array, changes);
    }
    let new_values: FxHashMap<_, _> = changes
        .iter()
        .map(|change| (&change.name, &change.after))
        .collect();
    let mut existing_names = FxHashSet::default();
    let mut ranges = Vec::new();
    let mut retained_items = Vec::new();
    for &item in &items {
        let name = parse_property_item(item).map_or_default(|(name, _)| name);
        retained_items.push(match new_values.get(&name) {
            Some(Some(value)) => {
                let members = [build_json_member("value", value)];
                Some(json_text::update_object_members(item, &members))
            }
            Some(None) => None,
            None => Some(item.into()),
        });
        ranges.push(get_slice_range(json, item));
        existing_names.insert(name);
    }
    let template_item = items.last().unwrap_or(&"{}");
    let name_field = JsonMembers::parse(template_item)
        .as_ref()
        .map_or("name", detect_name_field);
    let mut added_items = Vec::new();
    for change in changes {
        if let Some(value) = &change.after
            && !existing_names.contains(&change.name)
        {
            let members = [
                build_json_member(name_field, &change.name),
                build_json_member("value", value),
            ];
            added_items.push(json_text::update_object_members(template_item, &members));
        }
    }
    let new_json = json_text::update_container_elements(json, &ranges, retained_items, added_items);
    Ok(replace_slice(text, json, &new_json))
}

/// Slices of the response.
struct ConfPropertyList<'a> {
    /// An array, or an object: some Hadoop versions write a single item without an array.
    json: &'a str,
    items: Vec<&'a str>,
}

fn find_property_list(text: &str) -> Result<ConfPropertyList<'_>> {
    let json = JsonMembers::parse(text)
        .and_then(|members| members.get("property").or(members.get("properties")))
        .ok_or_else(|| Error::invalid_input("this is not a list of properties"))?;
    let items = json_text::parse_array_items(json).unwrap_or_else(|| vec![json]);
    Ok(ConfPropertyList { json, items })
}

/// The name and the value, or `None` if `item` has no name.
fn parse_property_item(item: &str) -> Option<(String, String)> {
    let members = JsonMembers::parse(item)?;
    let name = members.get_string(detect_name_field(&members))?;
    Some((name, members.get_string("value").unwrap_or_default()))
}

fn detect_name_field(item: &JsonMembers) -> &'static str {
    if item.get("key").is_some() {
        "key"
    } else {
        "name"
    }
}

fn build_json_member(name: &str, value: &str) -> (String, Option<String>) {
    (name.to_owned(), Some(json_text::quote_string(value)))
}
