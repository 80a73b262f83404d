//! Loads documents in Hadoop's order and resolves the includes among them. Never fetches a file.

use rustc_hash::FxHashMap;

use super::environment::ProcessEnvironment;
use super::{Configuration, FileId, LookupScope, MissingInclude, PropertyLocation, variables};
use crate::base::input_limits;
use crate::config::xml::{
    Document, XmlInclude, compute_reserved_capacity, count_common_path_suffix,
};
use crate::{Error, Result};

impl Configuration {
    /// `documents` is indexed by [`FileId`].
    pub(crate) fn from_documents(documents: Vec<Option<Document>>) -> Result<Self> {
        Self::from_documents_and_environment(documents, &ProcessEnvironment::default())
    }

    pub(crate) fn from_documents_and_environment(
        documents: Vec<Option<Document>>,
        environment: &ProcessEnvironment,
    ) -> Result<Self> {
        let slot_count = documents
            .iter()
            .flatten()
            .map(|document| document.iter_slots_with_includes().count())
            .sum();
        let capacity = compute_reserved_capacity(slot_count);
        let mut configuration = Self {
            entries: Vec::with_capacity(capacity),
            ..Self::default()
        };
        configuration.set_environment(environment);
        configuration.by_name.reserve(capacity);

        let mut loader = ConfigurationLoader {
            documents: &documents,
            configuration,
            include_stack: Vec::new(),
            include_count: 0,
            href_by_file: FxHashMap::default(),
        };
        loader.load_file(FileId::CORE_SITE)?;
        for file in FileId::LOADED {
            loader.load_file(file)?;
        }
        loader.load_file(FileId::RULES)?;

        let mut configuration = loader.configuration;
        configuration.documents = documents;
        configuration.check_expansion_limit()?;
        Ok(configuration)
    }

    /// Loads `documents` in this configuration's environment.
    pub(crate) fn reload_documents(&self, documents: Vec<Option<Document>>) -> Result<Self> {
        Self::from_documents_and_environment(documents, &self.environment)
    }

    /// Loads only `document`, as the scheduler file.
    pub(crate) fn from_scheduler_document(document: Document) -> Result<Self> {
        Self::from_documents(vec![None, None, Some(document)])
    }

    pub(crate) fn to_documents(&self) -> Vec<Option<Document>> {
        self.documents.clone()
    }

    /// The configuration without any edits.
    pub(crate) fn to_original(&self) -> Result<Self> {
        let originals = self
            .documents
            .iter()
            .map(|document| document.as_ref().map(Document::to_original));
        self.reload_documents(originals.collect())
    }

    /// Fails if all variables together expand to more than `EXPANSION_BYTES`.
    pub(crate) fn check_expansion_limit(&self) -> Result<()> {
        let mut total_bytes = 0;
        for entry in self.iter_variable_entries() {
            let Some(raw_value) = self.get_raw_value_in_scope(entry, LookupScope::All) else {
                continue;
            };
            variables::expand_variables(raw_value, &self.environment, |name| {
                let value = self.get_raw_value(name)?;
                total_bytes += value.len();
                (total_bytes <= input_limits::EXPANSION_BYTES.maximum).then_some(value)
            });
            input_limits::EXPANSION_BYTES.check_count(total_bytes)?;
        }
        Ok(())
    }
}

struct ConfigurationLoader<'a> {
    documents: &'a [Option<Document>],
    configuration: Configuration,
    /// The files being read, outermost first.
    include_stack: Vec<FileId>,
    include_count: usize,
    /// The first `href` that resolved to each included file.
    href_by_file: FxHashMap<FileId, &'a str>,
}

impl<'a> ConfigurationLoader<'a> {
    fn load_file(&mut self, file: FileId) -> Result<()> {
        let Some(Some(document)) = self.documents.get(file.index()) else {
            return Ok(());
        };
        if self.include_stack.contains(&file) {
            return Err(Error::invalid_input("the file includes itself").with_file(document.name()));
        }
        self.include_stack.push(file);
        let root_file = self.include_stack[0];
        let mut includes = document.includes().iter().peekable();
        let mut is_include_resolved: Vec<bool> = Vec::new();
        for (slot, fallback_include) in document.iter_slots_with_includes() {
            let location = PropertyLocation {
                file,
                slot,
                root_file,
            };
            if let Some(property) = document.get_property(slot)
                && fallback_include.is_none_or(|index| !is_include_resolved[index])
            {
                self.configuration.index_property(property, location, true);
            }
            if let Some(include) = includes.next_if(|include| include.preceding_slot == slot) {
                self.include_count += 1;
                input_limits::INCLUDES
                    .check_count(self.include_count)
                    .map_err(|error| error.with_file(document.name()))?;
                is_include_resolved.push(self.load_include(include, location)?);
            }
        }
        self.include_stack.pop();
        Ok(())
    }

    /// Returns whether the included file is open. If not, records `include` as missing.
    fn load_include(
        &mut self,
        include: &'a XmlInclude,
        location: PropertyLocation,
    ) -> Result<bool> {
        if let Some(file) = self.resolve_include(&include.href) {
            self.load_file(file)?;
            return Ok(true);
        }
        self.configuration.missing_includes.push(MissingInclude {
            href: include.href.clone(),
            has_fallback: include.has_fallback,
            location,
        });
        Ok(false)
    }

    /// The file whose path has the longest common suffix with `href`. One file cannot match both
    /// `a/queues.xml` and `b/queues.xml`.
    fn resolve_include(&mut self, href: &'a str) -> Option<FileId> {
        let mut best_match = None;
        let mut best_length = 1;
        for (file, document) in (0..).map(FileId).zip(self.documents) {
            let Some(document) = document else { continue };
            let match_length = count_common_path_suffix(document.name(), href);
            // The later file wins a tie.
            if match_length >= best_length {
                best_match = Some(file);
                best_length = match_length;
            }
        }
        let file = best_match?;
        let first_href = *self.href_by_file.entry(file).or_insert(href);
        let count_components = |path| count_common_path_suffix(path, path);
        let shorter_length = count_components(first_href).min(count_components(href));
        (count_common_path_suffix(first_href, href) >= shorter_length).then_some(file)
    }
}
