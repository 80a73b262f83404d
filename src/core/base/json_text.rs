//! JSON as slices of its text, so that an edit preserves the order, white space and spelling of
//! everything else.
//!
//! Knows nothing of any schema.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::text_slices::{get_slice_range, replace_list_items};

/// The name and the raw value of each member of an object, in document order.
pub(crate) struct JsonMembers<'a>(pub Vec<(String, &'a str)>);

impl<'a> JsonMembers<'a> {
    pub(crate) fn parse(object: &'a str) -> Option<Self> {
        serde_json::Deserializer::from_str(object)
            .deserialize_map(Self(Vec::new()))
            .ok()
    }

    /// Of duplicate members, the last one applies.
    pub(crate) fn get(&self, name: &str) -> Option<&'a str> {
        self.0
            .iter()
            .rfind(|(member_name, _)| member_name == name)
            .map(|&(_, value)| value)
    }

    pub(crate) fn get_string(&self, name: &str) -> Option<String> {
        parse_scalar(self.get(name)?)
    }
}

pub(crate) fn parse_array_items(array: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(array).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

/// The content of a string, or the raw text of a number or a boolean.
pub(crate) fn parse_scalar(value: &str) -> Option<String> {
    match value.as_bytes().first()? {
        b'"' => serde_json::from_str(value).ok(),
        b'{' | b'[' | b'n' => None,
        _ => Some(value.into()),
    }
}

pub(crate) fn quote_string(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Each of `changes` is a member name and its new value as JSON, or `None` to remove the member.
pub(crate) fn update_object_members(object: &str, changes: &[(String, Option<String>)]) -> String {
    let Some(JsonMembers(members)) = JsonMembers::parse(object) else {
        return object.into();
    };
    let changes_by_name: FxHashMap<_, _> =
        changes.iter().map(|(name, value)| (name, value)).collect();
    let mut ranges = Vec::new();
    let mut retained = Vec::new();
    let mut previous_end = 0;
    let mut name_separator = ": ";
    for (name, value) in &members {
        // A member starts at the first quotation mark after the previous member.
        let start = previous_end + object[previous_end..].find('"').unwrap_or(0);
        let value_range = get_slice_range(object, value);
        let member_prefix = &object[start..value_range.start];
        retained.push(match changes_by_name.get(name) {
            Some(Some(new_value)) => Some(format!("{member_prefix}{new_value}")),
            Some(None) => None,
            None => Some(object[start..value_range.end].into()),
        });
        ranges.push(start..value_range.end);
        previous_end = value_range.end;
        name_separator = member_prefix.rsplit('"').next().unwrap_or(name_separator);
    }
    let existing_names: FxHashSet<_> = members.iter().map(|(name, _)| name).collect();
    let mut added = Vec::new();
    for (name, value) in changes {
        if let Some(value) = value
            && !existing_names.contains(name)
        {
            added.push(format!("{}{name_separator}{value}", quote_string(name)));
        }
    }
    update_container_elements(object, &ranges, retained, added)
}

/// Replaces or removes the elements at `ranges` of an object or array, and appends `added` with the
/// indentation of the last element.
pub(crate) fn update_container_elements(
    container: &str,
    ranges: &[Range<usize>],
    mut retained: Vec<Option<String>>,
    added: Vec<String>,
) -> String {
    let Some(last) = ranges.last() else {
        return format!("{}{}{}", &container[..1], added.join(", "), &container[1..]);
    };
    let indentation = &container[container[..last.start].trim_end().len()..last.start];
    let separator = if indentation.is_empty() && ranges.len() == 1 {
        ", ".into()
    } else {
        format!(",{indentation}")
    };
    if !added.is_empty()
        && let Some(last_element) = retained.last_mut()
    {
        let elements: Vec<_> = last_element.take().into_iter().chain(added).collect();
        *last_element = Some(elements.join(&separator));
    }
    replace_list_items(container, ranges, retained)
}

impl<'a> Visitor<'a> for JsonMembers<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            self.0.push((name, value.get()));
        }
        Ok(self)
    }
}
