//! Turns input files into documents, a cluster and overlay commands.
//!
//! Knows nothing of history or of sessions.

use std::collections::BTreeSet;

use super::{ConfigurationInput, InputFiles};
use crate::config::configuration::{Configuration, FileId, RULES_FILE_CONTENT};
use crate::config::xml::Document;
use crate::edit::{Command, Draft, WorkloadState};
use crate::format::file_roles::{allocate_include_slot, detect_file_id};
use crate::format::{SettingsImport, build_document};
use crate::resource::cluster::{Cluster, ClusterScenario};
use crate::{Error, Result};

impl InputFiles {
    /// Loads the files, of which one must be a scheduler file. Overlays are not applied.
    pub(crate) fn take_draft(&mut self) -> Result<Draft> {
        let mut documents = Vec::new();
        let assigned_files = self.assign_file_slots(&mut documents)?;
        if !assigned_files.contains(&FileId::SCHEDULER) {
            return Err(self.build_missing_scheduler_error());
        }
        let cluster = self.resolve_cluster(&Cluster::default())?;
        let clusters = ClusterScenario::from_original(cluster.unwrap_or_default());
        let workloads =
            WorkloadState::from_opened_workload(self.workload.take().unwrap_or_default());
        let configuration =
            Configuration::from_documents_and_environment(documents, &self.environment)?
                .with_reduced_core_site()?;
        Ok(Draft::new(configuration, clusters, workloads))
    }

    fn build_missing_scheduler_error(&self) -> Error {
        match self.overlays.first() {
            Some(overlay) => Error::invalid_input(
                "this lists no queues, so it is a partial overlay. Also provide the \
                 capacity-scheduler.xml that it applies to",
            )
            .with_file(&overlay.origin.source.name),
            None => Error::invalid_input(
                "there is no capacity-scheduler.xml, and no response of /ws/v1/cluster/scheduler, \
                 among these files",
            ),
        }
    }

    /// `None` if these files leave the cluster as it is.
    pub(crate) fn resolve_cluster(&self, current: &Cluster) -> Result<Option<Cluster>> {
        let cluster = self.select_cluster(current);
        if cluster.is_none() && self.labels.is_empty() {
            return Ok(None);
        }
        let cluster = cluster.unwrap_or(current).clone();
        cluster.with_labels(&self.labels).map(Some)
    }

    /// The partition totals of a `/scheduler` response are used only if no real nodes are known.
    fn select_cluster(&self, current: &Cluster) -> Option<&Cluster> {
        if self.cluster.is_some() || current.has_known_nodes() {
            return self.cluster.as_ref();
        }
        self.response.as_ref().map(|response| &response.totals)
    }

    /// Labels without nodes neither end a what-if nor mark entered nodes as saved.
    pub(crate) fn resolve_cluster_scenario(
        &self,
        current: &ClusterScenario,
    ) -> Result<Option<ClusterScenario>> {
        let Some(cluster) = self.resolve_cluster(&current.current)? else {
            return Ok(None);
        };
        if self.select_cluster(&current.current).is_some() {
            return Ok(Some(ClusterScenario::from_original(cluster)));
        }
        let mut clusters = current.clone();
        clusters.current = cluster;
        clusters.baseline = clusters.baseline.with_labels(&self.labels)?;
        clusters.original = clusters.original.with_labels(&self.labels)?;
        Ok(Some(clusters))
    }

    pub(crate) fn build_overlay_command(&self) -> Command {
        Command::Batch(
            self.overlays
                .iter()
                .flat_map(SettingsImport::iter_pairs)
                .map(|(name, value)| Command::set_property(name, value))
                .collect(),
        )
    }

    /// Moves each document into `slots`, which is indexed by [`FileId`], and returns the files that
    /// it assigned.
    ///
    /// A Fair Scheduler file gets an empty document, as its conversion needs all the others.
    pub(crate) fn assign_file_slots(
        &mut self,
        slots: &mut Vec<Option<Document>>,
    ) -> Result<Vec<FileId>> {
        let included = self.collect_included_names(slots);
        let is_site =
            |document: &Document| detect_file_id(document, &included) == Ok(Some(FileId::SITE));
        slots.resize(slots.len().max(FileId::FIRST_INCLUDED.0.into()), None);
        let has_site = slots[0].as_ref().is_some_and(Document::is_user_xml_file)
            || self.iter_documents().any(is_site);
        let mut assigned_files = Vec::new();
        if let Some(source) = self.select_rules_file() {
            slots[usize::from(FileId::RULES.0)] =
                Some(Document::from_verbatim(source.clone(), RULES_FILE_CONTENT));
            assigned_files.push(FileId::RULES);
        }
        for input in std::mem::take(&mut self.inputs) {
            for (file, document) in self.load_input(input, slots, &included, has_site)? {
                let slot = &mut slots[usize::from(file.0)];
                // A file that is inferred from a /scheduler response never replaces an opened one.
                let is_opened = |other: &Document| !other.is_inferred() && !other.is_new();
                if file != FileId::SCHEDULER
                    && document.is_inferred()
                    && slot.as_ref().is_some_and(is_opened)
                {
                    continue;
                }
                *slot = Some(document);
                assigned_files.push(file);
            }
        }
        Ok(assigned_files)
    }

    /// The documents of `input`. Its properties that only modify other files become overlays.
    fn load_input(
        &mut self,
        input: ConfigurationInput,
        slots: &mut Vec<Option<Document>>,
        included_names: &BTreeSet<String>,
        has_site: bool,
    ) -> Result<Vec<(FileId, Document)>> {
        match input {
            ConfigurationInput::Xml(document) => {
                let file = detect_file_id(&document, included_names)?
                    .unwrap_or_else(|| allocate_include_slot(slots, &document));
                Ok(vec![(file, *document)])
            }
            ConfigurationInput::Import(mut import) => {
                let is_assigned = |file: FileId| slots[usize::from(file.0)].is_some();
                if is_assigned(FileId::SCHEDULER) && import.has_unconfigured_queues() {
                    self.overlays.push(import);
                    return Ok(Vec::new());
                }
                if has_site && let Some(overlay) = import.take_site_overlay() {
                    self.overlays.insert(0, overlay);
                }
                if !has_site && !is_assigned(FileId::SITE) {
                    import.include_cloudera_defaults();
                }
                import.build_documents(!has_site)
            }
            ConfigurationInput::Fair(origin) => {
                let document = build_document(&origin, &Vec::new())?;
                Ok(vec![(FileId::SCHEDULER, document)])
            }
        }
    }
}
