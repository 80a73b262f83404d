//! Builds and applies the patches that set, remove, rename and copy properties. Keeps no history.

use arcstr::Substr;

use super::{Configuration, FileId, LookupScope, PropertyEntry, PropertyLocation};
use crate::config::keys::{Key, PREFIX, PropertyAddress};
use crate::config::xml::{Document, SlotId, XmlProperty};
use crate::{Error, Result};

/// The new content of one slot. Applying a patch turns it into its inverse.
#[derive(Clone)]
pub(crate) struct PropertyPatch {
    location: PropertyLocation,
    property: Option<XmlProperty>,
}

impl PropertyPatch {
    /// The first of `patches` for each slot.
    pub(crate) fn filter_first_patch_per_slot<'a>(
        patches: impl Iterator<Item = &'a Self>,
    ) -> impl Iterator<Item = &'a Self> {
        let mut seen = rustc_hash::FxHashSet::default();
        patches.filter(move |patch| seen.insert((patch.location.file, patch.location.slot)))
    }

    pub(crate) fn has_name_prefix(&self, prefix: &str) -> bool {
        self.property
            .as_ref()
            .is_some_and(|property| property.name.starts_with(prefix))
    }

    fn clone_name(&self) -> Option<Substr> {
        self.property.as_ref().map(|property| property.name.clone())
    }
}

impl Configuration {
    /// Swaps the property of `patch` with that of its slot, and returns the affected names.
    pub(crate) fn apply_patch(
        &mut self,
        patch: &mut PropertyPatch,
    ) -> impl Iterator<Item = Substr> + use<> {
        let added_name = patch.clone_name();
        self.swap_property(patch);
        let removed_name = patch
            .clone_name()
            .filter(|name| Some(name) != added_name.as_ref());
        added_name.into_iter().chain(removed_name)
    }

    /// The name of the property that an applied patch changed, added or removed.
    pub(crate) fn get_patched_name<'a>(&'a self, patch: &'a PropertyPatch) -> Option<&'a str> {
        let property = patch
            .property
            .as_ref()
            .or_else(|| self.get_property_at(patch.location))?;
        Some(&property.name)
    }

    /// Whether applying `patches` in reverse order would leave every slot unchanged.
    pub(crate) fn is_unchanged_by<'a>(
        &self,
        patches: impl Iterator<Item = &'a PropertyPatch>,
    ) -> bool {
        PropertyPatch::filter_first_patch_per_slot(patches)
            .all(|patch| self.get_property_at(patch.location) == patch.property.as_ref())
    }

    /// The patch that makes `value` take effect.
    pub(crate) fn build_set_patch(&mut self, name: &str, value: &str) -> Result<PropertyPatch> {
        validate_xml_characters(name)?;
        validate_xml_characters(value)?;
        let existing = self
            .find_property_by_name(name)
            .or_else(|| self.find_last_occurrence(self.get_entry(name)?));
        let Some((location, property)) = existing else {
            return self.build_add_patch(name, value, None);
        };
        if location.file == FileId::CORE_SITE {
            if property.is_final {
                return Err(Error::rejected_command(format!(
                    "{name} is final in core-site.xml, which Headroom does not change"
                )));
            }
            return self.build_add_patch(name, value, None);
        }
        // Restoring the original value also restores its original text.
        let original = self
            .get_document(location.file)
            .and_then(|document| document.get_original_property(location.slot));
        let restored = original.filter(|original| {
            original.name == name && original.value.as_deref().unwrap_or_default() == value
        });
        if let Some(property) = restored.cloned().or_else(|| property.with_value(value)) {
            return Ok(PropertyPatch {
                location,
                property: Some(property),
            });
        }
        if property.is_final {
            return Err(Error::rejected_command(format!(
                "{name} is final in an element that Headroom cannot edit. Edit the file by hand"
            )));
        }
        self.build_add_patch(name, value, Some(location.root_file))
    }

    /// The patch that adds a property at the end of the file `overridden`, or else in the default
    /// file for `name`.
    pub(crate) fn build_add_patch(
        &mut self,
        name: &str,
        value: &str,
        overridden: Option<FileId>,
    ) -> Result<PropertyPatch> {
        let file = overridden.unwrap_or_else(|| self.select_default_file(name));
        let anchor = if overridden.is_some() {
            None
        } else {
            self.find_insertion_slot(name, file)
        };
        let document = self.get_or_create_document(file)?;
        let anchor = anchor.unwrap_or_else(|| document.find_last_slot());
        let property = document.create_property(name, value, anchor);
        let slot = document.add_slot(anchor);
        Ok(PropertyPatch {
            location: PropertyLocation {
                file,
                slot,
                root_file: file,
            },
            property: Some(property),
        })
    }

    /// Sets a value without recording the patch for undo.
    pub(crate) fn set_property(&mut self, name: &str, value: &str) -> Result<()> {
        let mut patch = self.build_set_patch(name, value)?;
        self.swap_property(&mut patch);
        Ok(())
    }

    /// Removes a property without recording the patches for undo.
    pub(crate) fn remove_property(&mut self, name: &str) -> Result<()> {
        for mut patch in self.build_unset_patches(name)? {
            self.swap_property(&mut patch);
        }
        Ok(())
    }

    /// The patches that remove every occurrence of `name`, since an overridden one would otherwise
    /// take effect.
    pub(crate) fn build_unset_patches(&self, name: &str) -> Result<Vec<PropertyPatch>> {
        self.build_rewrite_patches(name, |_| Some(None))
    }

    /// The patches that remove every occurrence but the one that takes effect.
    pub(crate) fn build_deduplicate_patches(&self, name: &str) -> Result<Vec<PropertyPatch>> {
        let mut patches = self.build_unset_patches(name)?;
        let Some((effective_location, _)) = self.find_property_by_name(name) else {
            return Ok(Vec::new());
        };
        patches.retain(|patch| !patch.location.has_same_slot(effective_location));
        Ok(patches)
    }

    /// The patches that rename every occurrence of `name` in its slot.
    pub(crate) fn build_rename_patches(
        &self,
        name: &str,
        new_name: &str,
    ) -> Result<Vec<PropertyPatch>> {
        validate_xml_characters(new_name)?;
        self.build_rewrite_patches(name, |property| property.with_name(new_name).map(Some))
    }

    /// Every name, with or without a value, that begins with `prefix`.
    pub(crate) fn list_names_with_prefix(&self, prefix: &str) -> Vec<Substr> {
        self.iter_entries_with_prefix(prefix)
            .filter(|entry| self.iter_occurrences(entry).next().is_some())
            .map(|entry| entry.name.clone())
            .collect()
    }

    /// The patches that restore every property under `prefix` to its state in this configuration.
    pub(crate) fn build_restore_patches(&self, prefix: &str) -> Vec<PropertyPatch> {
        self.iter_entries_with_prefix(prefix)
            .flat_map(|entry| self.iter_occurrences(entry))
            .map(|(location, property)| PropertyPatch {
                location,
                property: Some(property.clone()),
            })
            .collect()
    }

    /// Gives a new slot to each of `patches` whose slot is occupied by a renamed property.
    pub(crate) fn reassign_occupied_slots(
        &mut self,
        mut patches: Vec<PropertyPatch>,
    ) -> Vec<PropertyPatch> {
        for PropertyPatch { location, property } in &mut patches {
            if let Some(Some(document)) = self.documents.get_mut(location.file.index())
                && let Some(existing) = document.get_property(location.slot)
                && let Some(incoming) = property
                && existing.name != incoming.name
            {
                location.slot = document.add_slot(location.slot);
            }
        }
        patches
    }

    /// The patches that copy the effective properties under `prefix` to `new_prefix`, directly
    /// after the originals in the scheduler file.
    pub(crate) fn build_copy_patches(
        &mut self,
        prefix: &str,
        new_prefix: &str,
    ) -> Result<Vec<PropertyPatch>> {
        validate_xml_characters(new_prefix)?;
        let file = FileId::SCHEDULER;
        let anchor = self.find_last_slot(self.iter_entries_with_prefix(prefix), file);
        let originals: Vec<_> = self
            .iter_entries_with_prefix(prefix)
            .filter_map(|entry| self.find_effective_property(entry, LookupScope::All))
            .map(|(_, property)| property.clone())
            .collect();
        let document = self.get_or_create_document(file)?;
        let mut slot = anchor.unwrap_or_else(|| document.find_last_slot());
        let mut patches = Vec::new();
        for original in originals {
            let name = original.name.replacen(prefix, new_prefix, 1);
            let value = original.value.as_deref().unwrap_or_default();
            let copy = original
                .with_name(&name)
                .unwrap_or_else(|| document.create_property(&name, value, slot));
            slot = document.add_slot(slot);
            patches.push(PropertyPatch {
                location: PropertyLocation {
                    file,
                    slot,
                    root_file: file,
                },
                property: Some(copy),
            });
        }
        Ok(patches)
    }

    pub(crate) fn get_property_at(&self, location: PropertyLocation) -> Option<&XmlProperty> {
        self.get_document(location.file)?
            .get_property(location.slot)
    }

    fn swap_property(&mut self, patch: &mut PropertyPatch) {
        if let Some(property) = &patch.property {
            self.index_property(property, patch.location, false);
        }
        if let Some(Some(document)) = self.documents.get_mut(patch.location.file.index()) {
            patch.property = document.replace_property(patch.location.slot, patch.property.take());
        }
    }

    fn iter_entries_with_prefix(&self, prefix: &str) -> impl Iterator<Item = &PropertyEntry> {
        self.entries
            .iter()
            .filter(move |entry| entry.name.starts_with(prefix))
    }

    /// `rewrite` returns the new content of an occurrence's slot, or `None` if it cannot edit the
    /// occurrence.
    fn build_rewrite_patches(
        &self,
        name: &str,
        rewrite: impl Fn(&XmlProperty) -> Option<Option<XmlProperty>>,
    ) -> Result<Vec<PropertyPatch>> {
        let mut patches = Vec::new();
        let Some(entry) = self.get_entry(name) else {
            return Ok(patches);
        };
        for (location, property) in self.iter_occurrences(entry) {
            if location.file == FileId::CORE_SITE {
                return Err(Error::rejected_command(format!(
                    "{name} is set in core-site.xml, which Headroom does not change"
                )));
            }
            if property.is_editable()
                && let Some(property) = rewrite(property)
            {
                patches.push(PropertyPatch { location, property });
            } else {
                return Err(Error::rejected_command(format!(
                    "{name} comes from an XML entity or a nested property. Edit the file by hand"
                )));
            }
        }
        Ok(patches)
    }

    /// The last occurrence of `entry`, which may have no value, or else one that an edit removed
    /// from the opened file.
    fn find_last_occurrence(
        &self,
        entry: &PropertyEntry,
    ) -> Option<(PropertyLocation, &XmlProperty)> {
        if let Some(occurrence) = self.iter_occurrences(entry).last() {
            return Some(occurrence);
        }
        for &location in entry.locations.iter().rev() {
            if let Some(document) = self.get_document(location.file)
                && document.get_property(location.slot).is_none()
                && let Some(original) = document.get_original_property(location.slot)
                && original.name == entry.name
            {
                return Some((location, original));
            }
        }
        None
    }

    fn select_default_file(&self, name: &str) -> FileId {
        let types_key = Key::ResourceTypes.name();
        if name.starts_with(PREFIX) {
            FileId::SCHEDULER
        } else if name.starts_with(types_key)
            && self.find_defining_file(types_key) != Some(FileId::SITE)
        {
            FileId::RESOURCE_TYPES
        } else {
            FileId::SITE
        }
    }

    /// The slot of the queue's last property. If it has none, the last slot in the subtree of the
    /// nearest ancestor that has properties.
    fn find_insertion_slot(&self, name: &str, file: FileId) -> Option<SlotId> {
        let queue_path = PropertyAddress::parse(name).queue_path;
        if let Some(slot) = self.find_last_slot(self.iter_all_queue_entries(queue_path), file) {
            return Some(slot);
        }
        queue_path.rmatch_indices('.').find_map(|(offset, _)| {
            let ancestor_prefix = &name[..PREFIX.len() + offset + 1];
            self.find_last_slot(self.iter_entries_with_prefix(ancestor_prefix), file)
        })
    }

    fn find_last_slot<'a>(
        &self,
        entries: impl Iterator<Item = &'a PropertyEntry>,
        file: FileId,
    ) -> Option<SlotId> {
        let document = self.get_document(file)?;
        let locations = entries
            .flat_map(|entry| self.iter_occurrences(entry))
            .map(|(location, _)| location);
        let anchors = locations
            .filter(|location| location.file == file && document.can_insert_after(location.slot));
        anchors
            .map(|location| location.slot)
            .max_by_key(|&slot| document.get_sort_key(slot))
    }

    fn get_or_create_document(&mut self, file: FileId) -> Result<&mut Document> {
        let index = file.index();
        if self.documents.len() <= index {
            self.documents.resize(index + 1, None);
        }
        let document = match self.documents[index].take() {
            Some(document) => document,
            None => Document::new_empty(file.default_name())?,
        };
        Ok(self.documents[index].insert(document))
    }
}

pub(crate) fn validate_xml_characters(text: &str) -> Result<()> {
    let is_forbidden = |character: &char| match character {
        '\t' | '\n' | '\r' => false,
        '\0'..='\x1F' | '\u{FFFE}' | '\u{FFFF}' => true,
        _ => false,
    };
    match text.chars().find(is_forbidden) {
        Some(character) => Err(Error::invalid_value(format!(
            "XML does not allow the character U+{:04X}",
            character as u32
        ))),
        None => Ok(()),
    }
}
