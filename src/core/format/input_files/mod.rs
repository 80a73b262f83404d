//! A set of parsed files that is not yet part of a session.
//!
//! Knows nothing of the file system or of sessions.

mod loading;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::display::{format_list, pluralize};
use crate::config::configuration::{FileId, ProcessEnvironment};
use crate::config::keys::Key;
use crate::config::keys::site::SCHEDULER_CLASS;
use crate::config::xml::{Document, DocumentOrigin, SourceFile, SourceFormat, get_file_name};
use crate::format::fair::ALLOCATION_FILE;
use crate::format::file_roles::detect_file_id;
use crate::format::rest::ResponseSummary;
use crate::format::{ParsedFile, SettingsImport};
use crate::resource::cluster::{CLUSTER_FILE, Cluster, NodeLabel};
use crate::scheduler::workload::{JOBS_FILE, Workload};
use crate::{Error, HadoopVersion, Result, format};

/// Files that are not yet part of a session. A later file replaces an earlier one of its type.
#[derive(Clone, Default)]
pub struct InputFiles {
    inputs: Vec<ConfigurationInput>,
    overlays: Vec<SettingsImport>,
    cluster: Option<Cluster>,
    labels: Vec<NodeLabel>,
    response: Option<ResponseSummary>,
    pub(crate) workload: Option<Workload>,
    pub(crate) workload_file_name: Option<String>,
    rules_files: Vec<RulesFile>,
    pub(crate) environment: ProcessEnvironment,
}

#[derive(Clone)]
struct RulesFile {
    source: SourceFile,
    /// Whether it was selected by its name, and so cannot substitute for a file with another name.
    is_from_directory: bool,
}

#[derive(Clone)]
enum ConfigurationInput {
    Xml(Box<Document>),
    Import(SettingsImport),
    Fair(Arc<DocumentOrigin>),
}

impl InputFiles {
    pub fn from_sources(sources: impl IntoIterator<Item = SourceFile>) -> Result<Self> {
        let mut files = Self::default();
        for source in sources {
            files.add_source(source)?;
        }
        Ok(files)
    }

    /// Parses the files of a directory that affect scheduling, and ignores the others.
    pub fn from_directory(sources: Vec<SourceFile>) -> Result<Self> {
        let has_file = |name| sources.iter().any(|source| source.file_name() == name);
        let names = Self::select_directory_files(has_file);
        let mut remaining_sources = sources;
        let mut files = Self::from_sources(
            remaining_sources.extract_if(.., |source| names.contains(&source.file_name())),
        )?;
        loop {
            let included: BTreeSet<_> = files
                .iter_documents()
                .flat_map(iter_included_names)
                .map(str::to_owned)
                .collect();
            let Some(index) = remaining_sources
                .iter()
                .position(|source| included.contains(source.file_name()))
            else {
                break;
            };
            files.add_source(remaining_sources.remove(index))?;
        }
        if let Some(path) = files.find_missing_rules_path()
            && let Some(source) = remaining_sources
                .into_iter()
                .find(|source| source.file_name() == get_file_name(&path))
        {
            files.add_rules_from_directory(source);
        }
        files.environment.has_configuration_directory = true;
        Ok(files)
    }

    pub fn with_environment(self, environment: ProcessEnvironment) -> Self {
        Self {
            environment,
            ..self
        }
    }

    /// The value of `mapping-rule-json-file`, as it is written, unless that file is among these.
    pub fn find_missing_rules_path(&self) -> Option<String> {
        if self.select_rules_file().is_some() {
            return None;
        }
        self.find_rules_path()
    }

    /// Adds the file that `mapping-rule-json-file` names. It need not be valid JSON.
    pub fn add_rules_from_directory(&mut self, source: SourceFile) {
        self.rules_files.push(RulesFile {
            source,
            is_from_directory: true,
        });
    }

    fn find_rules_path(&self) -> Option<String> {
        let name = Key::MappingRuleJsonFile.to_global_name();
        let path = self.inputs.iter().rev().find_map(|input| match input {
            ConfigurationInput::Xml(document) => document
                .iter_properties()
                .filter(|property| property.name == name)
                .last()?
                .value
                .as_deref(),
            ConfigurationInput::Import(import) => import
                .iter_pairs()
                .find(|(property_name, _)| *property_name == name)
                .map(|(_, value)| value.as_str()),
            ConfigurationInput::Fair(_) => None,
        });
        Some(path?.trim().to_owned())
    }

    fn select_rules_file(&self) -> Option<&SourceFile> {
        if self.rules_files.is_empty() {
            return None;
        }
        let path = self.find_rules_path().unwrap_or_default();
        let is_eligible = |file: &&RulesFile| {
            !file.is_from_directory || file.source.file_name() == get_file_name(&path)
        };
        Some(&self.rules_files.iter().rfind(is_eligible)?.source)
    }

    /// The names of the files to read from a configuration directory, without their includes.
    pub fn select_directory_files(has_file: impl Fn(&'static str) -> bool) -> Vec<&'static str> {
        let scheduler = [FileId::SCHEDULER.default_name(), ALLOCATION_FILE]
            .into_iter()
            .find(|&name| has_file(name));
        let other_names = [
            FileId::RESOURCE_TYPES.default_name(),
            FileId::SITE.default_name(),
            FileId::CORE_SITE.default_name(),
            CLUSTER_FILE,
            JOBS_FILE,
        ];
        scheduler
            .into_iter()
            .chain(other_names.into_iter().filter(|&name| has_file(name)))
            .collect()
    }

    pub fn add_source(&mut self, source: SourceFile) -> Result<()> {
        let name = source.name.clone();
        match format::parse_file(source)? {
            ParsedFile::Xml(document) => self.inputs.push(ConfigurationInput::Xml(document)),
            ParsedFile::Settings(import) if import.is_overlay() => self.overlays.push(import),
            ParsedFile::Settings(import) => self.inputs.push(ConfigurationInput::Import(import)),
            ParsedFile::SchedulerResponse(import, summary) => {
                self.inputs.push(ConfigurationInput::Import(import));
                self.response = Some(summary);
            }
            ParsedFile::Fair(origin) => self.inputs.push(ConfigurationInput::Fair(origin)),
            ParsedFile::Cluster(cluster) => self.cluster = Some(cluster),
            ParsedFile::Rules(source) => self.rules_files.push(RulesFile {
                source,
                is_from_directory: false,
            }),
            ParsedFile::Labels(labels) => self.labels = labels,
            ParsedFile::Workload(workload) => {
                self.workload = Some(workload);
                self.workload_file_name = Some(name);
            }
        }
        Ok(())
    }

    /// These files, and then those of `later`.
    pub fn merge_files(mut self, later: Self) -> Self {
        self.inputs.extend(later.inputs);
        self.overlays.extend(later.overlays);
        self.rules_files.extend(later.rules_files);
        self.environment.has_configuration_directory |=
            later.environment.has_configuration_directory;
        self.environment.is_emr |= later.environment.is_emr;
        Self {
            cluster: later.cluster.or(self.cluster),
            labels: if later.labels.is_empty() {
                self.labels
            } else {
                later.labels
            },
            response: later.response.or(self.response),
            workload: later.workload.or(self.workload),
            workload_file_name: later.workload_file_name.or(self.workload_file_name),
            ..self
        }
    }

    /// Removes the files that only modify others, except the last input.
    pub fn remove_overlays(mut self) -> Self {
        let mut last_input = self.inputs.pop();
        let mut is_last_standalone = false;
        if let Some(ConfigurationInput::Import(import)) = &mut last_input {
            is_last_standalone = import.is_standalone;
            if import.origin.format == SourceFormat::Cloudera
                && self.remove_imports(SettingsImport::has_cloudera_site)
            {
                import.include_cloudera_defaults();
            }
        }
        // A vendor's file has all of a cluster's settings, so it inherits no yarn-site section.
        self.remove_imports(|import| {
            import.has_unconfigured_queues() || (is_last_standalone && import.can_be_standalone())
        });
        self.inputs.extend(last_input);
        self.overlays.clear();
        self
    }

    /// Returns whether any import matched `predicate`.
    fn remove_imports(&mut self, predicate: impl Fn(&SettingsImport) -> bool) -> bool {
        let old_count = self.inputs.len();
        self.inputs
            .retain(|input| !input.as_import().is_some_and(&predicate));
        self.inputs.len() < old_count
    }

    /// Makes the first EMR or Dataproc file the scheduler file, unless these files have another.
    pub fn into_standalone(mut self) -> Result<Self> {
        let scheduler_count = self.list_scheduler_inputs()?.len();
        if scheduler_count == 0
            && let Some(index) = self
                .overlays
                .iter()
                .position(SettingsImport::can_be_standalone)
        {
            self.inputs
                .push(ConfigurationInput::Import(self.overlays.remove(index)));
        }
        for input in &mut self.inputs {
            if let ConfigurationInput::Import(import) = input
                && scheduler_count <= 1
            {
                import.is_standalone = import.can_be_standalone();
            }
        }
        Ok(self)
    }

    /// The Hadoop version that a `/scheduler` response among these files shows.
    pub fn detect_version(&self) -> Option<HadoopVersion> {
        self.response.as_ref().map(|response| response.version)
    }

    /// Whether these files could begin a session.
    pub fn has_scheduler(&self) -> Result<bool> {
        Ok(!self.list_scheduler_inputs()?.is_empty()
            || self.overlays.iter().any(SettingsImport::can_be_standalone))
    }

    /// Rejects several complete scheduler files, because files selected together have no order.
    pub fn require_single_scheduler(self) -> Result<Self> {
        let mut inputs = self.list_scheduler_inputs()?;
        inputs.retain(|input| {
            !input
                .as_import()
                .is_some_and(SettingsImport::has_unconfigured_queues)
        });
        if inputs.len() > 1 {
            let names = format_list(inputs.into_iter().map(ConfigurationInput::name));
            return Err(Error::invalid_input(format!(
                "{names} are each a scheduler configuration. Open one at a time"
            )));
        }
        Ok(self)
    }

    pub fn describe_contents(&self) -> String {
        let mut items: Vec<String> = self
            .inputs
            .iter()
            .map(|input| input.name().into())
            .collect();
        if let Some(source) = self.select_rules_file() {
            items.push(source.name.clone());
        }
        for overlay in &self.overlays {
            let settings = pluralize(overlay.iter_pairs().count(), "setting");
            items.push(format!("a partial overlay of {settings}"));
        }
        if let Some(cluster) = &self.cluster {
            let nodes = pluralize(cluster.count_nodes(), "node");
            items.push(format!("a cluster of {nodes}"));
        }
        if !self.labels.is_empty() {
            items.push(pluralize(self.labels.len(), "label"));
        }
        if let Some(workload) = &self.workload {
            items.push(pluralize(workload.jobs.len(), "job"));
        }
        format_list(items)
    }

    /// The caveats of the formats that these files are in.
    pub fn list_notes(&self) -> Vec<String> {
        let mut notes: Vec<_> = self
            .iter_imports()
            .filter_map(SettingsImport::describe_format_limitation)
            .collect();
        let is_allocation_file = |input: &_| matches!(input, ConfigurationInput::Fair(_));
        if !self.inputs.iter().any(is_allocation_file) && self.has_fair_scheduler_class() {
            let note = "yarn-site.xml selects the Fair Scheduler, so the cluster runs on \
                        fair-scheduler.xml. Open that file to see its queues.";
            notes.push(note.into());
        }
        if let Some(response) = &self.response {
            notes.extend(response.list_notes(self.has_nodes(), self.has_site()));
        }
        notes
    }

    fn has_fair_scheduler_class(&self) -> bool {
        let is_fair_class = |name: &str, value: &str| {
            name == SCHEDULER_CLASS && value.trim().ends_with(".FairScheduler")
        };
        let mut properties = self.iter_documents().flat_map(Document::iter_properties);
        let mut pairs = self.iter_imports().flat_map(SettingsImport::iter_pairs);
        properties.any(|property| {
            is_fair_class(
                &property.name,
                property.value.as_deref().unwrap_or_default(),
            )
        }) || pairs.any(|(name, value)| is_fair_class(name, value))
    }

    fn iter_imports(&self) -> impl Iterator<Item = &SettingsImport> {
        let imports = self.inputs.iter().filter_map(ConfigurationInput::as_import);
        imports.chain(&self.overlays)
    }

    /// The `href` of every include in these files.
    pub fn collect_include_hrefs(&self) -> BTreeSet<String> {
        self.iter_documents()
            .flat_map(Document::includes)
            .map(|include| include.href.clone())
            .collect()
    }

    /// The path of each XML file.
    pub fn iter_xml_paths(&self) -> impl Iterator<Item = &str> {
        self.iter_documents().map(Document::name)
    }

    pub(crate) fn has_nodes(&self) -> bool {
        self.cluster.is_some()
    }

    fn has_site(&self) -> bool {
        self.inputs.iter().any(|input| match input {
            ConfigurationInput::Xml(document) => {
                detect_file_id(document, &BTreeSet::new()) == Ok(Some(FileId::SITE))
            }
            ConfigurationInput::Import(import) => import.origin.format == SourceFormat::Conf,
            ConfigurationInput::Fair(_) => false,
        })
    }

    fn list_scheduler_inputs(&self) -> Result<Vec<&ConfigurationInput>> {
        let included = self.collect_included_names(&[]);
        let mut scheduler_inputs = Vec::new();
        for input in &self.inputs {
            let is_scheduler = match input {
                ConfigurationInput::Xml(document) => {
                    detect_file_id(document, &included)? == Some(FileId::SCHEDULER)
                }
                ConfigurationInput::Import(import) => {
                    import.has_queues()
                        || import.is_standalone
                        || import.origin.format == SourceFormat::Scheduler
                }
                ConfigurationInput::Fair(_) => true,
            };
            if is_scheduler {
                scheduler_inputs.push(input);
            }
        }
        Ok(scheduler_inputs)
    }

    fn iter_documents(&self) -> impl Iterator<Item = &Document> {
        self.inputs.iter().filter_map(|input| {
            if let ConfigurationInput::Xml(document) = input {
                Some(&**document)
            } else {
                None
            }
        })
    }

    fn collect_included_names(&self, slots: &[Option<Document>]) -> BTreeSet<String> {
        slots
            .iter()
            .flatten()
            .chain(self.iter_documents())
            .flat_map(iter_included_names)
            .map(str::to_owned)
            .collect()
    }
}

impl ConfigurationInput {
    fn as_import(&self) -> Option<&SettingsImport> {
        match self {
            Self::Import(import) => Some(import),
            _ => None,
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Xml(document) => document.name(),
            Self::Import(SettingsImport { origin, .. }) | Self::Fair(origin) => &origin.source.name,
        }
    }
}

fn iter_included_names(document: &Document) -> impl Iterator<Item = &str> {
    document
        .includes()
        .iter()
        .map(|include| include.file_name())
}
