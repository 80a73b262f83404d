//! The properties of one file that is not Hadoop's XML, and the documents that are built from them.
//!
//! Knows nothing of the syntax of any format.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::vendor::{cloudera, default_file};
use super::{ParsedFile, PropertyPairs, format_configuration_xml, parse_file};
use crate::Result;
use crate::config::configuration::{FileId, validate_xml_characters};
use crate::config::keys::{Key, KeyScope, PREFIX, PropertyAddress, format_queue_key};
use crate::config::queue_tree::parse_child_names;
use crate::config::xml::{Document, DocumentOrigin, SourceFile, SourceFormat};

#[derive(Clone)]
pub(crate) struct SettingsImport {
    pub(crate) origin: Arc<DocumentOrigin>,
    pub(crate) sections: Vec<ImportSection>,
    /// Whether it is applied over Hadoop's default file, instead of as an overlay on another
    /// scheduler file.
    pub(crate) is_standalone: bool,
}

#[derive(Clone)]
pub(crate) struct ImportSection {
    /// `None` for a flat list, which may mix the settings of several files.
    pub(crate) file: Option<FileId>,
    pub(crate) pairs: PropertyPairs,
}

impl ImportSection {
    pub(crate) fn new(file: FileId, pairs: PropertyPairs) -> Self {
        Self {
            file: Some(file),
            pairs,
        }
    }
}

impl SettingsImport {
    pub(crate) fn has_queues(&self) -> bool {
        let name = format_queue_key("root", Key::Queues);
        self.iter_pairs()
            .any(|(property_name, _)| *property_name == name)
    }

    /// Whether it sets only some properties, and needs a scheduler file for the others.
    pub(crate) fn is_overlay(&self) -> bool {
        self.origin.format.is_writable() && !self.has_queues() && !self.is_standalone
    }

    /// Whether it needs no scheduler file, as its vendor applies it over Hadoop's default one.
    pub(crate) fn can_be_standalone(&self) -> bool {
        self.origin.format.default_file_vendor().is_some()
    }

    /// Removes a vendor's settings for yarn-site.xml, which are only a part of that file, and
    /// returns them as an overlay.
    pub(crate) fn take_site_overlay(&mut self) -> Option<Self> {
        if !self.origin.format.has_partial_site() {
            return None;
        }
        let sections = self
            .sections
            .extract_if(.., |section| section.file == Some(FileId::SITE))
            .collect();
        Some(Self {
            origin: self.origin.clone(),
            sections,
            is_standalone: false,
        })
    }

    /// Whether it is Cloudera Manager's, and sets any property of yarn-site.xml.
    pub(crate) fn has_cloudera_site(&self) -> bool {
        self.origin.format == SourceFormat::Cloudera
            && self
                .sections
                .iter()
                .any(|section| section.file == Some(FileId::SITE))
    }

    /// Makes the parameter defaults apply to a Cloudera Manager file that sets no parameter.
    pub(crate) fn include_cloudera_defaults(&mut self) {
        if self.origin.format == SourceFormat::Cloudera && !self.has_cloudera_site() {
            let section = ImportSection::new(FileId::SITE, PropertyPairs::new());
            self.sections.push(section);
        }
    }

    /// Whether it lists a child of root without any property for it, as a snippet that adds a queue
    /// does.
    pub(crate) fn has_unconfigured_queues(&self) -> bool {
        if !self.origin.format.is_writable() || self.is_standalone {
            return false;
        }
        let root_queues_key = format_queue_key("root", Key::Queues);
        let configured_names: FxHashSet<_> = self
            .iter_pairs()
            .filter_map(|(name, _)| name.strip_prefix(PREFIX)?.split('.').nth(1))
            .collect();
        self.iter_pairs()
            .filter(|(name, _)| *name == root_queues_key)
            .flat_map(|(_, value)| parse_child_names(value))
            .any(|child| !configured_names.contains(child))
    }

    pub(crate) fn describe_format_limitation(&self) -> Option<String> {
        let format = self.origin.format;
        let SourceFile { name, text, .. } = &self.origin.source;
        if let Some(vendor) = format.default_file_vendor() {
            let alternative = if self.is_overlay() || self.has_unconfigured_queues() {
                ", or as a partial overlay over any other scheduler file"
            } else {
                ""
            };
            Some(format!(
                "{name} is applied over Hadoop's default capacity-scheduler.xml, where \
                 root.default has a capacity of 100{alternative}. {vendor} may add settings of \
                 its own, which the files in the cluster's /etc/hadoop/conf show."
            ))
        } else if self.is_overlay() {
            Some(format!(
                "{name} lists no queues, so it is a partial overlay: its settings override the \
                 others."
            ))
        } else if self.has_unconfigured_queues() {
            Some(format!(
                "{name} lists queues that it has no settings for, so it is a partial overlay on \
                 any other scheduler file."
            ))
        } else if format == SourceFormat::VendorJson && text.contains("\"desired_config\"") {
            let limitation =
                "Ambari accepts each tag once, so change it in the saved file, or use Export.";
            Some(limitation.into())
        } else if format == SourceFormat::Cloudera && !text.contains("\"relatedName\"") {
            Some(format!(
                "{name} lacks the parameters that have Cloudera Manager's default, such as the \
                 resource calculator. The API's ?view=full includes them."
            ))
        } else {
            None
        }
    }

    pub(crate) fn iter_pairs(&self) -> impl Iterator<Item = &(String, String)> {
        self.sections.iter().flat_map(|section| &section.pairs)
    }

    /// With `can_add_site`, the yarn-site.xml properties of a flat list become a separate document.
    pub(crate) fn build_documents(&self, can_add_site: bool) -> Result<Vec<(FileId, Document)>> {
        let mut pairs_by_file = Vec::new();
        for ImportSection { file, pairs } in &self.sections {
            match file {
                None if can_add_site && pairs.iter().any(is_site_property) => {
                    let (site_pairs, scheduler_pairs) =
                        pairs.iter().cloned().partition(is_site_property);
                    pairs_by_file.push((FileId::SITE, site_pairs));
                    pairs_by_file.push((FileId::SCHEDULER, scheduler_pairs));
                }
                Some(FileId::SITE) if self.origin.format == SourceFormat::Cloudera => {
                    pairs_by_file.push((FileId::SITE, cloudera::merge_role_defaults(pairs)));
                }
                _ => pairs_by_file.push((file.unwrap_or(FileId::SCHEDULER), pairs.clone())),
            }
        }
        if self.can_be_standalone() {
            let scheduler_pairs = pairs_by_file
                .extract_if(.., |(file, _)| *file == FileId::SCHEDULER)
                .flat_map(|(_, pairs)| pairs)
                .collect();
            let merged_pairs = default_file::merge_default_properties(&scheduler_pairs);
            pairs_by_file.push((FileId::SCHEDULER, merged_pairs));
        }
        let mut documents = Vec::new();
        for (file, pairs) in pairs_by_file {
            documents.push((file, build_document(&self.origin, &pairs)?));
        }
        Ok(documents)
    }
}

/// The pairs that [`SettingsImport::take_site_overlay`] returns for the source of `origin`, if any.
pub(crate) fn read_site_overlay(origin: &DocumentOrigin) -> PropertyPairs {
    if !origin.format.has_partial_site() {
        return PropertyPairs::new();
    }
    let Ok(ParsedFile::Settings(mut import)) = parse_file(origin.source.clone()) else {
        return PropertyPairs::new();
    };
    import
        .take_site_overlay()
        .map_or_default(|overlay| overlay.iter_pairs().cloned().collect())
}

pub(crate) fn build_document(
    origin: &Arc<DocumentOrigin>,
    pairs: &PropertyPairs,
) -> Result<Document> {
    let file_name = &origin.source.name;
    for text in pairs.iter().flat_map(|(name, value)| [name, value]) {
        validate_xml_characters(text).map_err(|error| error.with_file(file_name))?;
    }
    Document::parse(SourceFile {
        origin: Some(origin.clone()),
        ..SourceFile::from_text(file_name, &format_configuration_xml(pairs))
    })
}

/// An unknown key stays in the scheduler file, so that a typo is still reported.
fn is_site_property((name, _): &(String, String)) -> bool {
    if name.starts_with(Key::ResourceTypes.name()) {
        return true;
    }
    let key = PropertyAddress::parse(name).key;
    key.is_some_and(|key| key.info().scope == KeyScope::Site)
}
