//! The baseline: the configuration that the ResourceManager is assumed to be running.
//!
//! Knows nothing of plans or of how a merge works.

use super::Session;
use super::cache::ChangedInput;
use super::merging::LiveBaseline;
use super::opening::OpenOutcome;
use crate::config::configuration::FileId;
use crate::format::InputFiles;
use crate::model::analysis::Analysis;
use crate::resource::cluster::ClusterScenario;
use crate::rollout::PlanEndpoint;
use crate::{Error, Result};

#[derive(Default)]
pub enum Baseline {
    /// The draft is compared with the opened files, but no refresh is validated.
    #[default]
    Unknown,
    OpenedFiles,
    /// Other files, with their display name.
    Other(String, Box<Session>),
    /// A live cluster. A rollout merges the draft with it, where it replaces any other baseline.
    Live(Box<LiveBaseline>),
}

impl Baseline {
    /// `None` for the opened files.
    pub(super) fn as_session(&self) -> Option<&Session> {
        match self {
            Self::Unknown | Self::OpenedFiles => None,
            Self::Other(_, other) => Some(other),
            Self::Live(live) => Some(&live.running),
        }
    }
}

impl Session {
    pub fn set_baseline(&mut self, baseline: Baseline) {
        // The files of a baseline are stored with the opened ones.
        if baseline.as_session().is_some() || self.baseline.as_session().is_some() {
            self.files_revision += 1;
        }
        self.baseline = baseline;
        self.record_baseline_change();
    }

    /// Reports a change that needs more than one refresh as a warning instead of an error, for a
    /// caller that shows the rollout plan.
    pub fn enable_rollout_planning(&mut self) {
        self.plans_rollouts = true;
        self.invalidate_cache(ChangedInput::Baseline);
    }

    /// Sets `files` as the baseline. The opened files supply any file that `files` lack.
    pub fn set_file_baseline(&mut self, name: &str, files: InputFiles) -> Result<()> {
        let clusters = ClusterScenario::from_original(self.clusters().original.clone());
        let mut other = Self::new(
            self.get_or_build_opened_configuration().clone(),
            clusters,
            Default::default(),
            self.version,
        )?;
        let outcome = other.open_additional_files(files.into_standalone()?)?;
        let OpenOutcome::Replacement(baseline) = outcome else {
            let error = Error::invalid_input("this is not a complete scheduler configuration");
            return Err(error.with_file(name));
        };
        self.set_baseline(Baseline::Other(name.into(), baseline));
        Ok(())
    }

    /// `None` if the baseline is the opened files.
    pub fn find_baseline_name(&self) -> Option<&str> {
        if let Baseline::Other(name, _) = &self.baseline {
            Some(name)
        } else {
            self.find_live_address()
        }
    }

    /// Where a rollout starts.
    pub(super) fn build_baseline_endpoint(&self) -> PlanEndpoint<'_> {
        let nodes = self.cluster();
        match self.baseline.as_session() {
            Some(baseline) => PlanEndpoint {
                configuration: baseline.configuration(),
                analysis: &baseline.analysis,
                cluster: baseline.cluster(),
                nodes,
            },
            None => PlanEndpoint {
                configuration: self.get_or_build_opened_configuration(),
                analysis: self.get_or_build_opened_analysis(),
                cluster: &self.clusters().original,
                nodes,
            },
        }
    }

    /// Where a rollout ends: the draft, merged with the remote changes of a live baseline.
    pub fn build_target_endpoint(&self) -> PlanEndpoint<'_> {
        let mut endpoint = PlanEndpoint {
            configuration: self.configuration(),
            analysis: &self.analysis,
            cluster: self.select_target_cluster(),
            nodes: self.cluster(),
        };
        if let Some(Ok(merged)) = self.get_or_build_merged_draft() {
            endpoint.configuration = &merged.configuration;
            endpoint.analysis = &merged.analysis;
        }
        endpoint
    }

    /// Whether the baseline was inferred from /scheduler, which lacks most properties.
    pub(crate) fn is_baseline_partial(&self) -> bool {
        self.baseline
            .as_session()
            .unwrap_or(self)
            .configuration()
            .is_partial(FileId::SCHEDULER)
    }

    /// The analysis that the draft's refresh is validated against. It excludes remote changes,
    /// which are not part of the draft.
    pub(super) fn select_running_analysis(&self) -> Option<&Analysis> {
        match &self.baseline {
            Baseline::Unknown => None,
            Baseline::OpenedFiles => Some(self.get_or_build_opened_analysis()),
            Baseline::Other(_, other) => Some(&other.analysis),
            Baseline::Live(_) if self.is_baseline_partial() => {
                Some(self.get_or_build_opened_analysis())
            }
            Baseline::Live(live) => Some(
                live.diverged_base
                    .as_ref()
                    .unwrap_or(&live.running.analysis),
            ),
        }
    }

    /// Analyzes the baseline with the draft's Hadoop version and nodes. Keeps the previous analysis
    /// if that exceeds an input limit.
    pub(super) fn update_baseline_analysis(&mut self) {
        let other = match &mut self.baseline {
            Baseline::Unknown | Baseline::OpenedFiles => return,
            Baseline::Other(_, other) => &mut **other,
            Baseline::Live(live) => &mut live.running,
        };
        other
            .draft
            .configuration
            .set_environment(self.draft.configuration.environment());
        if let Ok(analysis) = Analysis::new(
            other.configuration(),
            &self.draft.clusters.current,
            self.version,
        ) {
            other.analysis = analysis;
        }
        let diverged_base = self.analyze_diverged_base();
        if let Baseline::Live(live) = &mut self.baseline {
            live.diverged_base = diverged_base;
        }
    }

    pub(super) fn record_baseline_change(&mut self) {
        self.update_baseline_analysis();
        self.invalidate_cache(ChangedInput::Baseline);
        self.revision += 1;
    }
}
