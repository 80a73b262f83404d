//! Finds the effective value of a property, and the properties that depend on a variable. Never
//! modifies a document.

use std::borrow::Cow;

use arcstr::Substr;
use rustc_hash::FxHashSet;

use super::{
    Configuration, ExpandedValue, FileId, LookupScope, PropertyEntry, PropertyLocation,
    RULES_FILE_CONTENT, find_default_value, variables,
};
use crate::base::java;
use crate::config::keys::site::affects_scheduler;
use crate::config::keys::{Key, PropertyAddress};
use crate::config::xml::XmlProperty;

impl Configuration {
    /// The effective value, with variables expanded.
    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        Some(
            self.expand_value(self.get_entry(name)?, LookupScope::All)?
                .text,
        )
    }

    /// The effective value, with variables unexpanded.
    pub fn get_raw_value(&self, name: &str) -> Option<&str> {
        self.get_raw_value_in_scope(self.get_entry(name)?, LookupScope::All)
    }

    /// `None` if the property is not set, or is neither `true` nor `false`.
    pub(crate) fn get_boolean(&self, name: &str) -> Option<bool> {
        java::parse_boolean(&self.get(name)?)
    }

    /// The file that contains the effective value.
    pub(crate) fn find_defining_file(&self, name: &str) -> Option<FileId> {
        let (location, _) = self.find_property_by_name(name)?;
        Some(location.file)
    }

    /// Whether the value comes from the scheduler file, or from one that it includes.
    pub(crate) fn is_set_in_scheduler_file(&self, name: &str) -> bool {
        self.find_property_by_name(name)
            .is_some_and(|(location, _)| location.root_file == FileId::SCHEDULER)
    }

    /// The names and unexpanded values of the effective properties in the scheduler file and its
    /// includes.
    pub(crate) fn collect_scheduler_properties(&self) -> Vec<(String, String)> {
        let mut properties = Vec::new();
        for entry in &self.entries {
            if let Some((location, property)) =
                self.find_effective_property(entry, LookupScope::All)
                && location.root_file == FileId::SCHEDULER
                && let Some(value) = &property.value
            {
                properties.push((property.name.to_string(), value.to_string()));
            }
        }
        properties
    }

    /// The name that the effective property had when its file was opened.
    pub(crate) fn find_original_name(&self, name: &str) -> Option<&str> {
        let (location, _) = self.find_property_by_name(name)?;
        let original = self
            .get_document(location.file)?
            .get_original_property(location.slot)?;
        Some(&original.name)
    }

    /// The path that the queue had in the opened files: `path`, unless it was renamed or moved.
    pub fn find_original_queue_path<'a>(&'a self, path: &'a str) -> &'a str {
        for (entry, _) in self.iter_queue_entries(path) {
            // Leaf-only keys move to the first child of a leaf, which is still a new queue.
            if !entry.key.is_some_and(Key::is_leaf_only)
                && let Some(name) = self.find_original_name(&entry.name)
            {
                return PropertyAddress::parse(name).queue_path;
            }
        }
        path
    }

    /// Whether any value contains `${name}`.
    pub fn is_referenced_as_variable(&self, name: &str) -> bool {
        let variable = format!("${{{name}}}");
        self.iter_variable_entries()
            .filter_map(|entry| self.get_raw_value_in_scope(entry, LookupScope::All))
            .any(|value| value.contains(&variable))
    }

    /// The values that affect the scheduler and have an unknown variable.
    pub(crate) fn list_values_with_unknowns(
        &self,
    ) -> impl Iterator<Item = (&PropertyEntry, ExpandedValue<'_>)> {
        self.iter_variable_entries()
            .filter(|entry| affects_scheduler(&entry.name))
            .filter_map(|entry| Some((entry, self.expand_value(entry, LookupScope::All)?)))
            .filter(|(_, value)| !value.unknowns.is_empty())
    }

    /// The name and the unexpanded value of each property that contains a variable.
    pub(crate) fn list_values_with_variables(&self) -> Vec<(Substr, String)> {
        let mut values = Vec::new();
        for entry in self.iter_variable_entries() {
            if let Some(raw_value) = self.get_raw_value_in_scope(entry, LookupScope::All) {
                values.push((entry.name.clone(), raw_value.to_owned()));
            }
        }
        values
    }

    /// The names whose values refer to one of `changed` through a variable.
    pub(crate) fn find_dependent_names(&self, changed: &[Substr]) -> Vec<Substr> {
        if self.variable_entry_indexes.is_empty() {
            return Vec::new();
        }
        let changed: FxHashSet<&str> = changed.iter().map(Substr::as_str).collect();
        let mut dependent_names = Vec::new();
        for entry in self.iter_variable_entries() {
            let raw_value = self
                .get_raw_value_in_scope(entry, LookupScope::All)
                .unwrap_or_default();
            let mut is_dependent = false;
            variables::expand_variables(raw_value, &self.environment, |name| {
                is_dependent |= changed.contains(name);
                self.get_raw_value(name)
            });
            if is_dependent {
                dependent_names.push(entry.name.clone());
            }
        }
        dependent_names
    }

    pub(crate) fn expand_value(
        &self,
        entry: &PropertyEntry,
        scope: LookupScope,
    ) -> Option<ExpandedValue<'_>> {
        let raw_value = self.get_raw_value_in_scope(entry, scope)?;
        if entry.name == RULES_FILE_CONTENT {
            return Some(ExpandedValue {
                text: raw_value.into(),
                exceeds_max_depth: false,
                unknowns: Vec::new(),
            });
        }
        let lookup = |name: &str| self.get_raw_value_in_scope(self.get_entry(name)?, scope);
        Some(variables::expand_variables(
            raw_value,
            &self.environment,
            lookup,
        ))
    }

    /// Every property with the name of `entry`, in load order.
    pub(crate) fn iter_occurrences<'a>(
        &'a self,
        entry: &PropertyEntry,
    ) -> impl Iterator<Item = (PropertyLocation, &'a XmlProperty)> {
        entry
            .locations
            .iter()
            .filter_map(|&location| Some((location, self.get_property_at(location)?)))
            .filter(|(_, property)| property.name == entry.name)
    }

    /// The last occurrence with a value, up to the first that is final.
    pub(crate) fn find_effective_property(
        &self,
        entry: &PropertyEntry,
        scope: LookupScope,
    ) -> Option<(PropertyLocation, &XmlProperty)> {
        let mut effective: Option<(PropertyLocation, &XmlProperty)> = None;
        for (location, property) in self.iter_occurrences(entry) {
            if scope == LookupScope::BeforeScheduler && location.root_file == FileId::SCHEDULER {
                continue;
            }
            // In this scope yarn-default.xml overrides core-site.xml, which the ResourceManager
            // reloads only later.
            if scope == LookupScope::BeforeScheduler
                && location.root_file == FileId::CORE_SITE
                && !property.is_final
                && find_default_value(&entry.name).is_some()
            {
                continue;
            }
            // It reloads yarn-site.xml too, so resource-types.xml wins only for the resource types.
            let is_overridden_by_reload = scope == LookupScope::All
                && location.root_file == FileId::RESOURCE_TYPES
                && !property.is_final
                && effective
                    .is_some_and(|(previous, _)| previous.root_file != FileId::RESOURCE_TYPES)
                && !entry.name.starts_with(Key::ResourceTypes.name());
            if property.value.is_some() && !is_overridden_by_reload {
                effective = Some((location, property));
            }
            if property.is_final {
                return effective.or(Some((location, property)));
            }
        }
        effective
    }

    pub(super) fn get_raw_value_in_scope(
        &self,
        entry: &PropertyEntry,
        scope: LookupScope,
    ) -> Option<&str> {
        let (_, property) = self.find_effective_property(entry, scope)?;
        property.value.as_deref()
    }

    /// The effective occurrence of `name` in all files.
    pub(super) fn find_property_by_name(
        &self,
        name: &str,
    ) -> Option<(PropertyLocation, &XmlProperty)> {
        self.find_effective_property(self.get_entry(name)?, LookupScope::All)
    }
}
