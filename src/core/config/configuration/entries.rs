//! The index of property names, by name and by queue path. Does not decide which value takes
//! effect.

use arcstr::Substr;
use smallvec::SmallVec;

use super::{Configuration, ExpandedValue, FileId, LookupScope, PropertyEntry, PropertyLocation};
use crate::config::keys::PropertyAddress;
use crate::config::xml::XmlProperty;

impl Configuration {
    pub(crate) fn get_entry(&self, name: &str) -> Option<&PropertyEntry> {
        Some(&self.entries[*self.by_name.get(name)? as usize])
    }

    /// The entries that have a value, in load order and then in insertion order.
    pub(crate) fn iter_entries_with_values(&self) -> impl Iterator<Item = &PropertyEntry> {
        self.entries.iter().filter(|entry| {
            self.get_raw_value_in_scope(entry, LookupScope::All)
                .is_some()
        })
    }

    /// Includes the entries without a value and those whose properties were removed.
    pub(crate) fn iter_all_entries(&self) -> impl Iterator<Item = &PropertyEntry> {
        self.entries.iter()
    }

    /// The properties of the queue or template at `queue_path`, or the global ones if it is empty.
    pub(crate) fn iter_queue_entries(
        &self,
        queue_path: &str,
    ) -> impl Iterator<Item = (&PropertyEntry, ExpandedValue<'_>)> {
        let entries = self.iter_all_queue_entries(queue_path);
        entries.filter_map(|entry| Some((entry, self.expand_value(entry, LookupScope::All)?)))
    }

    /// Every queue path that occurs in a property name, whether or not the queue exists.
    pub(crate) fn iter_queue_paths(&self) -> impl Iterator<Item = &Substr> {
        self.by_queue_path.keys()
    }

    /// Whether the value of `name` has contained a variable since the files were loaded.
    pub(crate) fn is_indexed_with_variable(&self, name: &str) -> bool {
        self.by_name
            .get(name)
            .is_some_and(|index| self.variable_entry_indexes.binary_search(index).is_ok())
    }

    /// Each name whose unexpanded value differs in `updated`, with the old and the new value. Names
    /// that only `updated` has come last.
    pub(crate) fn diff_properties<'a>(
        &'a self,
        updated: &'a Self,
    ) -> Vec<(&'a str, [Option<&'a str>; 2])> {
        let mut differences = Vec::new();
        let mut is_matched = vec![false; updated.entries.len()];
        let mut next_index = 0;
        for entry in &self.entries {
            // Both sides mostly have the same order, which saves the hash lookup.
            let updated_index = match updated.entries.get(next_index) {
                Some(next) if next.name == entry.name => Some(next_index),
                _ => updated
                    .by_name
                    .get(&entry.name)
                    .map(|&index| index as usize),
            };
            let before = self.get_raw_value_in_scope(entry, LookupScope::All);
            let mut after = None;
            if let Some(index) = updated_index {
                after = updated.get_raw_value_in_scope(&updated.entries[index], LookupScope::All);
                is_matched[index] = true;
                next_index = index + 1;
            }
            if before != after {
                differences.push((entry.name.as_str(), [before, after]));
            }
        }
        for (entry, is_matched) in updated.entries.iter().zip(is_matched) {
            if !is_matched
                && let Some(after) = updated.get_raw_value_in_scope(entry, LookupScope::All)
            {
                differences.push((entry.name.as_str(), [None, Some(after)]));
            }
        }
        differences
    }

    /// Those of [`iter_all_entries`](Self::iter_all_entries) that belong to `queue_path`.
    pub(super) fn iter_all_queue_entries(
        &self,
        queue_path: &str,
    ) -> impl Iterator<Item = &PropertyEntry> + use<'_> {
        let indexes = self.by_queue_path.get(queue_path).into_iter().flatten();
        indexes.map(|&index| &self.entries[index as usize])
    }

    /// Adds `location` to the entry of `property`. A file that is included twice is indexed twice,
    /// but a slot that is edited twice is indexed once.
    pub(super) fn index_property(
        &mut self,
        property: &XmlProperty,
        location: PropertyLocation,
        is_loading: bool,
    ) {
        let index = *self
            .by_name
            .entry(property.name.clone())
            .or_insert_with(|| {
                let index = self.entries.len() as u32;
                let entry = PropertyEntry::new(&property.name);
                self.by_queue_path
                    .entry(entry.queue_path.clone())
                    .or_default()
                    .push(index);
                self.entries.push(entry);
                index
            });
        let locations = &mut self.entries[index as usize].locations;
        if is_loading
            || !locations
                .iter()
                .any(|existing| existing.has_same_slot(location))
        {
            locations.push(location);
        }
        let has_variable = location.file != FileId::RULES
            && property
                .value
                .as_ref()
                .is_some_and(|value| value.contains('$'));
        if has_variable && let Err(insert_index) = self.variable_entry_indexes.binary_search(&index)
        {
            self.variable_entry_indexes.insert(insert_index, index);
        }
    }

    pub(super) fn iter_variable_entries(&self) -> impl Iterator<Item = &PropertyEntry> {
        self.variable_entry_indexes
            .iter()
            .map(|&index| &self.entries[index as usize])
    }
}

impl PropertyEntry {
    fn new(name: &Substr) -> Self {
        let address = PropertyAddress::parse(name);
        // An empty part may be a literal, which is not a slice of `name`.
        let to_substr = |part: &str| {
            if part.is_empty() {
                Substr::new()
            } else {
                name.substr_from(part)
            }
        };
        Self {
            name: name.clone(),
            queue_path: to_substr(address.queue_path),
            label: to_substr(address.label),
            key: address.key,
            is_bare_label: address.is_bare_label,
            locations: SmallVec::new(),
        }
    }
}
