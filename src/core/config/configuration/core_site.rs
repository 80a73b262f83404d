//! Reduces core-site.xml to the properties that affect the scheduler.
//!
//! The file often contains credentials, which must reach neither a stored draft nor any output.
//! Headroom never writes it.

use rustc_hash::FxHashSet;

use super::{Configuration, FileId, variables};
use crate::Result;
use crate::config::keys::PREFIX;
use crate::config::keys::site::affects_scheduler;
use crate::config::xml::{Document, SourceFile, escape_xml};

impl Configuration {
    /// Replaces core-site.xml, and the files that only it includes, with one reduced document.
    pub(crate) fn with_reduced_core_site(self) -> Result<Self> {
        let Some(core_site) = self.get_document(FileId::CORE_SITE) else {
            return Ok(self);
        };
        let reduced_text = self.format_reduced_core_site(core_site);
        let reduced = Document::parse(SourceFile::from_text(core_site.name(), &reduced_text))?;
        let mut core_files = FxHashSet::default();
        let mut other_files = FxHashSet::default();
        for location in self.entries.iter().flat_map(|entry| &entry.locations) {
            let files = if location.root_file == FileId::CORE_SITE {
                &mut core_files
            } else {
                &mut other_files
            };
            files.insert(location.file);
        }
        let mut documents = self.to_documents();
        for file in core_files.difference(&other_files) {
            documents[file.index()] = None;
        }
        documents[FileId::CORE_SITE.index()] = Some(reduced);
        self.reload_documents(documents)
    }

    /// Properties of `core_site` itself stay on their lines, so that diagnostics point into the
    /// real file.
    fn format_reduced_core_site(&self, core_site: &Document) -> String {
        let required_names = self.list_required_property_names();
        let lines = core_site.compute_line_numbers();
        let mut text = String::from("<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">");
        let mut line = 1;
        for entry in &self.entries {
            if !required_names.contains(entry.name.as_str()) {
                continue;
            }
            for (location, property) in self.iter_occurrences(entry) {
                if location.root_file != FileId::CORE_SITE {
                    continue;
                }
                while location.file == FileId::CORE_SITE
                    && line < lines.get_line_number(location.slot)
                {
                    text.push('\n');
                    line += 1;
                }
                let name = escape_xml(&property.name);
                let value = escape_xml(property.value.as_deref().unwrap_or_default());
                let is_final = property.is_final;
                line += value.matches('\n').count();
                text += &format!(
                    "<property><name>{name}</name><value>{value}</value>\
                     <final>{is_final}</final></property>"
                );
            }
        }
        for include in &self.missing_includes {
            if include.location.root_file != FileId::CORE_SITE {
                continue;
            }
            let href = escape_xml(&include.href).replace('"', "&quot;");
            let fallback = if include.has_fallback {
                "<xi:fallback/>"
            } else {
                ""
            };
            text += &format!("<xi:include href=\"{href}\">{fallback}</xi:include>");
        }
        text + "</configuration>"
    }

    /// The names that affect the scheduler, and those that their values refer to.
    fn list_required_property_names(&self) -> FxHashSet<String> {
        let mut names = FxHashSet::default();
        for entry in &self.entries {
            if !entry.name.starts_with(PREFIX) && !affects_scheduler(&entry.name) {
                continue;
            }
            let mut occurrences = self.iter_occurrences(entry);
            if occurrences.any(|(location, _)| location.root_file == FileId::CORE_SITE) {
                names.insert(entry.name.to_string());
            }
            let raw_value = self.get_raw_value(&entry.name).unwrap_or_default();
            variables::expand_variables(raw_value, &self.environment, |name| {
                names.insert(name.to_owned());
                self.get_raw_value(name)
            });
        }
        names
    }
}
