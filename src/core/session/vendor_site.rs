//! The yarn-site.xml settings of a vendor's file, when a complete yarn-site.xml is open too.
//!
//! Opening applies them over the other documents, so saving writes their edits only to the vendor's
//! file. Knows nothing of any vendor's format.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::config::configuration::{Configuration, FileId};
use crate::config::diff::PropertyChange;
use crate::config::xml::Document;
use crate::edit::Command;
use crate::format;

pub(super) struct VendorSiteOverlay {
    /// By property name, as in the opened vendor's file.
    values: BTreeMap<String, String>,
}

impl VendorSiteOverlay {
    /// Empty unless the scheduler file is a vendor's and yarn-site.xml is a complete file.
    pub(crate) fn new(configuration: &Configuration) -> Self {
        let origin = configuration
            .get_document(FileId::SCHEDULER)
            .and_then(Document::origin);
        let has_complete_site = configuration
            .get_document(FileId::SITE)
            .is_some_and(Document::is_user_xml_file);
        let values = match origin {
            Some(origin) if has_complete_site => {
                format::read_site_overlay(origin).into_iter().collect()
            }
            _ => BTreeMap::new(),
        };
        Self { values }
    }

    /// The command that applies these settings.
    pub(crate) fn to_command(&self) -> Command {
        let values = self.values.iter();
        let commands = values.map(|(name, value)| Command::set_property(name, value));
        Command::Batch(commands.collect())
    }

    /// The settings that `configuration` changes or removes.
    pub(crate) fn list_changes(&self, configuration: &Configuration) -> Vec<PropertyChange> {
        let mut changes = Vec::new();
        for (name, before) in &self.values {
            let after = configuration.get_raw_value(name);
            if after.unwrap_or_default() != before {
                let before = Some(before.clone());
                changes.push(PropertyChange {
                    name: name.clone(),
                    before,
                    after: after.map(Into::into),
                });
            }
        }
        changes
    }

    /// `document` without the values that the overlay wrote. A removal stays, because it applies to
    /// every file.
    pub(crate) fn revert_overlay<'a>(&self, document: &'a Document) -> Cow<'a, Document> {
        let mut reverted = Cow::Borrowed(document);
        for (slot, _) in document.iter_slots_with_includes() {
            let Some(property) = document.get_property(slot) else {
                continue;
            };
            if self.values.contains_key(property.name.as_str()) {
                let opened = document
                    .get_original_property(slot)
                    .filter(|opened| opened.name == property.name);
                reverted.to_mut().replace_property(slot, opened.cloned());
            }
        }
        reverted
    }
}
