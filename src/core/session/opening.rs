//! Creates a session from files, and adds further files to one. Knows nothing of file formats.

use super::Session;
use super::vendor_site::VendorSiteOverlay;
use crate::base::display::pluralize;
use crate::config::configuration::{Configuration, FileId};
use crate::config::keys::Key;
use crate::config::queue_tree::parse_child_names;
use crate::config::xml::Document;
use crate::edit::{Command, Draft, DraftChange, WorkloadState};
use crate::format::InputFiles;
use crate::format::fair;
use crate::resource::cluster::ClusterScenario;
use crate::scheduler::workload::{JOBS_FILE, Workload};
use crate::{HadoopVersion, Result};

/// The result of opening further files in a session.
pub enum OpenOutcome {
    /// The files were added to the session as one undo step.
    Added {
        /// The names of the edited files that were replaced.
        replaced: Vec<String>,
    },
    /// The files include a scheduler file, so they form a new session.
    Replacement(Box<Session>),
}

/// Why the user must confirm before further files are opened. Each variant lists descriptions, such
/// as file names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OpeningConflict {
    /// The files include a scheduler file, possibly of another cluster, which would inherit these.
    Inherits(Vec<String>),
    /// The files would replace these, which have been edited.
    Replaces(Vec<String>),
}

impl Session {
    /// What [`open_additional_files`](Self::open_additional_files) would combine with `files` or
    /// replace with them.
    pub fn find_opening_conflict(&self, files: &InputFiles) -> Result<Option<OpeningConflict>> {
        let assigned_files = files
            .clone()
            .assign_file_slots(&mut self.configuration().to_documents())?;
        let has_scheduler = assigned_files.contains(&FileId::SCHEDULER);
        let mut inherited = Vec::new();
        let mut replaced = Vec::new();
        for (file, document) in self.configuration().iter_documents() {
            if !assigned_files.contains(&file) {
                // A vendor's file contains several documents, and has the name of none of them.
                let name = if document.origin().is_some() {
                    file.default_name()
                } else {
                    document.name()
                };
                inherited.push(name.to_owned());
            } else if document.is_changed() && !document.is_new() {
                replaced.push(format!("your edits to {}", document.name()));
            }
        }
        let cluster = self.cluster();
        let nodes = pluralize(cluster.count_nodes(), "node");
        if files.has_nodes() {
            if *cluster != self.clusters().original {
                replaced.push(format!("the {nodes} that you entered"));
            }
        } else if !cluster.nodes.is_empty() {
            inherited.push(nodes);
        } else if !cluster.labels.is_empty() {
            inherited.push(pluralize(cluster.labels.len(), "label"));
        }
        if files.workload.is_some() {
            if self.draft.workloads.is_changed() {
                replaced.push("your edits to the jobs and placement tests".into());
            }
        } else if *self.workload() != Workload::default() {
            inherited.push("the jobs and placement tests".into());
        }
        if self.configuration().environment().has_user_input() {
            inherited.push("the supplied variables and classes".into());
        }
        // A scheduler file starts a new session, so it discards nothing of this one.
        if has_scheduler && !inherited.is_empty() {
            Ok(Some(OpeningConflict::Inherits(inherited)))
        } else if !has_scheduler && !replaced.is_empty() {
            Ok(Some(OpeningConflict::Replaces(replaced)))
        } else {
            Ok(None)
        }
    }

    /// Fails unless `files` include a scheduler file.
    pub fn from_files(files: InputFiles, version: HadoopVersion) -> Result<Self> {
        let mut files = files.into_standalone()?;
        let Draft {
            configuration,
            clusters,
            workloads,
            ..
        } = files.take_draft()?;
        Self::from_configuration(configuration, clusters, workloads, version, &files)
    }

    /// Keeps the open files, the cluster and the workload unless `files` replace them.
    pub fn open_additional_files(&mut self, mut files: InputFiles) -> Result<OpenOutcome> {
        self.commit_transaction();
        let mut documents = self.configuration().to_documents();
        let assigned_files = files.assign_file_slots(&mut documents)?;
        let mut environment = self.configuration().environment().clone();
        environment.has_configuration_directory |= files.environment.has_configuration_directory;
        let configuration = Configuration::from_documents_and_environment(documents, &environment)?
            .with_reduced_core_site()?;
        let clusters = files.resolve_cluster_scenario(self.clusters())?;
        let workloads = files
            .workload
            .take()
            .map(WorkloadState::from_opened_workload);
        if assigned_files.contains(&FileId::SCHEDULER) {
            let clusters = clusters.unwrap_or_else(|| self.clusters().clone());
            let workloads = workloads.unwrap_or_else(|| self.draft.workloads.clone());
            let session =
                Self::from_configuration(configuration, clusters, workloads, self.version, &files)?;
            return Ok(OpenOutcome::Replacement(Box::new(session)));
        }

        let mut commands = Vec::new();
        if assigned_files.contains(&FileId::SITE) {
            commands.push(VendorSiteOverlay::new(&configuration).to_command());
        }
        let mut replaced = Vec::new();
        let mut carryover_commands = Vec::new();
        for &file in &assigned_files {
            let Some(document) = self.configuration().get_document(file) else {
                continue;
            };
            if document.is_new() {
                carryover_commands.extend(list_carryover_commands(document, &configuration));
            } else if document.is_changed() {
                replaced.push(document.name().into());
            }
        }
        commands.push(Command::Batch(carryover_commands));
        commands.push(files.build_overlay_command());
        if workloads.is_some() && self.draft.workloads.is_changed() {
            replaced.push(JOBS_FILE.into());
        }

        let mut changes = Vec::new();
        if !assigned_files.is_empty() {
            changes.push(DraftChange::Files(Box::new(configuration)));
        }
        changes.extend(clusters.map(Box::new).map(DraftChange::Clusters));
        changes.extend(workloads.map(DraftChange::Workloads));
        self.commit_changes_and_commands(changes, commands)?;
        Ok(OpenOutcome::Added { replaced })
    }

    fn from_configuration(
        configuration: Configuration,
        clusters: ClusterScenario,
        workloads: WorkloadState,
        version: HadoopVersion,
        files: &InputFiles,
    ) -> Result<Self> {
        let configuration =
            fair::convert_configuration(&configuration, &clusters.current, version)?
                .unwrap_or(configuration);
        let mut session = Self::new(configuration, clusters, workloads, version)?;
        session
            .workload_file_name
            .clone_from(&files.workload_file_name);
        session.apply_command(&files.build_overlay_command())?;
        Ok(session)
    }
}

/// A `new_document` was created by Headroom and contains only edits, so these commands repeat them
/// in the `opened` files. Resource types are appended, and any other value is replaced.
fn list_carryover_commands(new_document: &Document, opened: &Configuration) -> Vec<Command> {
    let mut commands = Vec::new();
    for property in new_document.iter_properties() {
        let name = property.name.as_str();
        let Some(value) = property.value.as_deref() else {
            continue;
        };
        if name == Key::ResourceTypes.name()
            && let Some(opened_types) = opened.get_raw_value(name)
        {
            let merged_types = append_resource_types(opened_types, value);
            commands.push(Command::set_property(name, merged_types));
        } else {
            commands.push(Command::set_property(name, value));
        }
    }
    commands
}

/// Both arguments are comma-separated lists. Skips the `new_types` that `opened_types` has.
fn append_resource_types(opened_types: &str, new_types: &str) -> String {
    let mut merged = opened_types.to_owned();
    for name in parse_child_names(new_types) {
        if parse_child_names(opened_types).all(|opened_name| opened_name != name) {
            merged.push(',');
            merged.push_str(name);
        }
    }
    merged
}
