//! The edited files, cluster and workload, and which of them changed since the last analysis.
//!
//! Knows nothing of commands.

use std::sync::Arc;

use arcstr::Substr;

use super::history::DraftChange;
use crate::config::configuration::{Configuration, FileId};
use crate::model::analysis::Analysis;
use crate::resource::cluster::ClusterScenario;
use crate::scheduler::workload::Workload;
use crate::{HadoopVersion, Result};

pub(crate) struct Draft {
    pub(crate) configuration: Configuration,
    pub(crate) clusters: ClusterScenario,
    pub(crate) workloads: WorkloadState,
    pub(crate) bases: super::MergeBases,
    pub(crate) stale: StaleInputs,
    /// The analysis that a command made after its last edit, for the session to reuse.
    pub(crate) cached_analysis: Option<Analysis>,
}

/// The workloads are shared, so that the undo history does not copy unchanged ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WorkloadState {
    pub(crate) current: Arc<Workload>,
    pub(crate) opened: Arc<Workload>,
}

impl WorkloadState {
    pub(crate) fn from_opened_workload(workload: Workload) -> Self {
        let current = Arc::new(workload);
        Self {
            opened: current.clone(),
            current,
        }
    }

    pub(crate) fn is_changed(&self) -> bool {
        !Arc::ptr_eq(&self.current, &self.opened) && self.current != self.opened
    }
}

/// The inputs that changed since the last analysis.
#[derive(Default)]
pub(crate) struct StaleInputs {
    pub(crate) names: Vec<Substr>,
    pub(crate) cluster: bool,
    pub(crate) files: bool,
    pub(crate) workload: bool,
}

impl Draft {
    pub(crate) fn new(
        configuration: Configuration,
        clusters: ClusterScenario,
        workloads: WorkloadState,
    ) -> Self {
        Self {
            configuration,
            clusters,
            workloads,
            bases: Default::default(),
            stale: StaleInputs::default(),
            cached_analysis: None,
        }
    }

    /// Analyzes the draft on its current cluster. An error names the scheduler file.
    pub(crate) fn analyze(&self, version: HadoopVersion) -> Result<Analysis> {
        let scheduler_file = self.configuration.get_document(FileId::SCHEDULER);
        Analysis::new(&self.configuration, &self.clusters.current, version).map_err(|error| {
            match scheduler_file {
                Some(document) => error.with_file(document.name()),
                None => error,
            }
        })
    }

    /// The same nodes and jobs with another configuration.
    pub(crate) fn with_configuration(&self, configuration: Configuration) -> Self {
        Self::new(configuration, self.clusters.clone(), self.workloads.clone())
    }

    /// The names of the properties changed since the session last analyzed the draft, in order.
    pub(crate) fn changed_names(&self) -> &[Substr] {
        &self.stale.names
    }

    /// Applies `change`, and replaces it with its inverse.
    pub(crate) fn apply_change(&mut self, change: &mut DraftChange) {
        self.cached_analysis = None;
        match change {
            DraftChange::Property(patch) => {
                let names = self.configuration.apply_patch(patch);
                self.stale.names.extend(names);
            }
            DraftChange::Clusters(clusters) => {
                std::mem::swap(&mut self.clusters, clusters);
                self.stale.cluster = true;
            }
            DraftChange::Workloads(workloads) => {
                std::mem::swap(&mut self.workloads, workloads);
                self.stale.workload = true;
            }
            DraftChange::Bases(bases) => {
                std::mem::swap(&mut self.bases, bases);
                self.stale.files = true;
            }
            DraftChange::Files(configuration) => {
                std::mem::swap(&mut self.configuration, configuration);
                self.stale.files = true;
            }
        }
    }

    /// Reverts the applied `changes`, and replaces them with the list that would redo them.
    pub(crate) fn revert_changes(&mut self, changes: &mut [DraftChange]) {
        changes.reverse();
        for change in changes {
            self.apply_change(change);
        }
    }

    /// Whether the applied `changes` cancel out.
    pub(crate) fn is_unchanged_by(&self, changes: &[DraftChange]) -> bool {
        let patches = changes.iter().filter_map(DraftChange::as_patch);
        // A patch refers to property slots, which are invalid once the files are replaced.
        let has_patches = patches.clone().next().is_some();
        if has_patches && changes.iter().any(DraftChange::replaces_files) {
            return false;
        }
        let is_unchanged = |change: &DraftChange| match change {
            DraftChange::Clusters(clusters) => **clusters == self.clusters,
            DraftChange::Workloads(workloads) => *workloads == self.workloads,
            _ => false,
        };
        let find_first = |predicate: fn(&&DraftChange) -> bool| changes.iter().find(predicate);
        let first_changes = [
            find_first(|change| matches!(change, DraftChange::Clusters(_) | DraftChange::Files(_))),
            find_first(|change| matches!(change, DraftChange::Workloads(_))),
        ];
        let are_others_unchanged = first_changes.into_iter().flatten().all(is_unchanged);
        are_others_unchanged && self.configuration.is_unchanged_by(patches)
    }
}
