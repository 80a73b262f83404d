//! The open files, their undo history, and the values derived from them.
//!
//! The draft is the only source of truth. It changes only through commands, each of which updates
//! the analysis. Knows nothing of the page, the CLI or storage.

mod baseline;
mod cache;
mod draft_list;
mod draft_record;
mod impact;
mod live;
mod merge_base;
mod merging;
mod migration;
mod opening;
mod origin;
mod problems;
pub mod query;
mod stored;
mod transaction;
mod vendor_site;

pub use crate::format::InputFiles;
pub use baseline::Baseline;
pub use draft_list::{UnreadableDraft, assign_draft_names, build_recovery_archive};
pub use impact::CommandImpact;
pub use opening::{OpenOutcome, OpeningConflict};
pub use stored::{DraftMetadata, FilesRevision, StoredDraft};

use self::cache::{ChangedInput, DerivedCache};
use crate::config::configuration::Configuration;
use crate::edit::{Draft, UndoHistory, WorkloadState};
use crate::model::analysis::Analysis;
use crate::resource::cluster::{Cluster, ClusterScenario};
use crate::scheduler::workload::Workload;
use crate::{HadoopVersion, Result};

pub struct Session {
    draft: Draft,
    version: HadoopVersion,
    analysis: Analysis,
    history: UndoHistory,
    baseline: Baseline,
    plans_rollouts: bool,
    cache: DerivedCache,
    /// The path of the jobs file that the session was opened with.
    workload_file_name: Option<String>,

    revision: u64,
    structure_revision: u64,
    files_revision: u64,
}

impl Session {
    pub fn configuration(&self) -> &Configuration {
        &self.draft.configuration
    }

    pub fn cluster(&self) -> &Cluster {
        &self.draft.clusters.current
    }

    pub fn clusters(&self) -> &ClusterScenario {
        &self.draft.clusters
    }

    pub fn workload(&self) -> &Workload {
        &self.draft.workloads.current
    }

    /// Whether any file differs from the one that was opened.
    pub fn is_changed(&self) -> bool {
        self.configuration()
            .iter_documents()
            .any(|(_, document)| document.is_changed())
            || *self.cluster() != self.clusters().original
            || self.draft.workloads.is_changed()
    }

    pub fn version(&self) -> HadoopVersion {
        self.version
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// Analyzes the draft's configuration on `cluster`.
    fn analyze_draft_on_cluster(&self, cluster: &Cluster) -> Result<Analysis> {
        Analysis::from_settings(
            self.analysis.settings.clone(),
            self.configuration(),
            cluster,
        )
    }

    /// Whether an operation on the whole draft, such as a move or a plan, has a noticeable latency.
    pub fn is_large(&self) -> bool {
        const LARGE_DRAFT_THRESHOLD: usize = 10_000;
        self.analysis.tree().queue_count() * self.analysis.partitions.len() > LARGE_DRAFT_THRESHOLD
    }

    /// Increases with every change, including an undo.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Increases whenever the queue tree, and so the queue ids, may have changed.
    pub fn structure_revision(&self) -> u64 {
        self.structure_revision
    }

    pub fn set_version(&mut self, version: HadoopVersion) -> Result<()> {
        self.analysis = Analysis::new(self.configuration(), self.cluster(), version)?;
        self.version = version;
        self.invalidate_cache(ChangedInput::Version);
        self.update_baseline_analysis();
        self.structure_revision += 1;
        self.revision += 1;
        Ok(())
    }

    fn new(
        configuration: Configuration,
        clusters: ClusterScenario,
        workloads: WorkloadState,
        version: HadoopVersion,
    ) -> Result<Self> {
        let draft = Draft::new(configuration, clusters, workloads);
        let analysis = draft.analyze(version)?;
        Ok(Self::from_draft(draft, analysis))
    }

    /// A copy of the draft without its undo history, baseline or merge bases.
    fn clone_without_history(&self) -> Self {
        let Draft {
            configuration,
            clusters,
            workloads,
            ..
        } = &self.draft;
        Self::from_draft(
            Draft::new(configuration.clone(), clusters.clone(), workloads.clone()),
            self.analysis.deep_clone(),
        )
    }

    fn from_draft(draft: Draft, analysis: Analysis) -> Self {
        Self {
            version: analysis.settings.version,
            analysis,
            draft,
            history: UndoHistory::default(),
            baseline: Baseline::Unknown,
            plans_rollouts: false,
            cache: DerivedCache::default(),
            workload_file_name: None,
            revision: 0,
            structure_revision: 0,
            files_revision: 0,
        }
    }
}
