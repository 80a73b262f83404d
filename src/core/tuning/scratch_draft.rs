//! A copy of a draft on which a search applies one trial at a time. Knows nothing of candidates.

use crate::Result;
use crate::config::configuration::Configuration;
use crate::edit::{self, Command, Draft, DraftChange, Editor, UndoHistory};
use crate::format::fair;
use crate::model::analysis::Analysis;
use crate::scheduler::Simulation;

pub(super) struct ScratchDraft {
    draft: Draft,
    /// The analysis of the draft without `changes`.
    base_analysis: Analysis,
    /// The inverse of each edit of the current trial.
    changes: Vec<DraftChange>,
}

impl ScratchDraft {
    pub(crate) fn new(draft: &Draft, analysis: &Analysis) -> Self {
        Self {
            draft: draft.with_configuration(draft.configuration.clone()),
            base_analysis: analysis.deep_clone(),
            changes: Vec::new(),
        }
    }

    pub(crate) fn configuration(&self) -> &Configuration {
        &self.draft.configuration
    }

    /// Reverts the previous trial, applies `commands`, and creates a simulation of the jobs.
    pub(crate) fn create_simulation(&mut self, commands: &[Command]) -> Result<Simulation> {
        let analysis = self.apply_commands(commands)?;
        Simulation::new_checked(
            &self.draft.configuration,
            &analysis,
            &self.draft.clusters.current,
            &self.draft.workloads.current.jobs,
        )
    }

    /// Reverts the previous trial, applies `commands` as one fix, and returns the new analysis.
    pub(crate) fn apply_commands(&mut self, commands: &[Command]) -> Result<Analysis> {
        self.revert_changes();
        let mut editor = Editor {
            draft: &mut self.draft,
            analysis: &self.base_analysis,
            history: &UndoHistory::default(),
            changes: &mut self.changes,
            messages: &mut Vec::new(),
        };
        let mut analysis = edit::apply_fix(&mut editor, commands, false)?;
        let version = analysis.settings.version;
        if fair::update_conversion(&mut self.draft, &mut self.changes, version) {
            analysis = self.draft.analyze(version)?;
        }
        self.draft.configuration.check_expansion_limit()?;
        Ok(analysis)
    }

    pub(crate) fn revert_changes(&mut self) {
        self.draft.revert_changes(&mut self.changes);
        self.changes.clear();
        self.draft.stale = Default::default();
    }
}
