//! The text of `capacity` and `maximum-capacity` values. Knows nothing of queues or drafts.

use crate::base::java;
use crate::edit::list;
use crate::model::settings::CapacityValue;
use crate::resource::{MEMORY, Resource, ResourceType, ResourceTypes};

/// Formats the countable amounts of `resource` as a vector such as `[memory=1024,vcores=1]`.
pub(crate) fn format_absolute_resource(types: &ResourceTypes, resource: &Resource) -> String {
    let shares: Vec<_> = resource
        .countable_amounts()
        .iter()
        .map(|&amount| CapacityValue::Absolute(amount as f64))
        .collect();
    format_capacity(types, &shares)
}

/// The shortest text for `shares`, which has one share for each countable resource type.
pub(crate) fn format_capacity(types: &ResourceTypes, shares: &[CapacityValue]) -> String {
    if CapacityValue::is_uniform_vector(shares) {
        let share = shares[MEMORY];
        match share {
            CapacityValue::Percent(_) => return share.format_number(),
            CapacityValue::Weight(_) => return share.format_number() + "w",
            CapacityValue::Absolute(_) => {}
        }
    }
    let entries: Vec<_> = types
        .iter()
        .zip(shares)
        .map(|(resource_type, &share)| format_vector_entry(resource_type, share))
        .collect();
    format!("[{}]", entries.join(","))
}

/// Replaces or appends the entry for `resource` in `entries`, a vector without its brackets.
pub(super) fn set_vector_entry(
    entries: &str,
    types: &ResourceTypes,
    resource: usize,
    share: CapacityValue,
) -> String {
    let matches_resource = |entry: &str| {
        entry.split_once('=').is_some_and(|(name, _)| {
            types.find_index_by_vector_name(java::trim_whitespace(name)) == Some(resource)
        })
    };
    let new_entry = format_vector_entry(&types[resource], share);
    if !entries.split(',').any(matches_resource) {
        return list::append_list_item(entries, &new_entry);
    }
    list::rewrite_list_items(entries, |entry| {
        let text = if matches_resource(entry) {
            &new_entry
        } else {
            entry
        };
        Some(text.into())
    })
}

fn format_vector_entry(resource_type: &ResourceType, share: CapacityValue) -> String {
    let suffix = match share {
        CapacityValue::Percent(_) => "%",
        CapacityValue::Weight(_) => "w",
        CapacityValue::Absolute(_) => "",
    };
    format!(
        "{}={}{suffix}",
        resource_type.vector_name(),
        share.format_number()
    )
}
