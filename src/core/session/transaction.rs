//! Applies commands in transactions, undoes them, and keeps the analysis up to date.
//!
//! Knows nothing of what a command changes.

use arcstr::Substr;

use super::Session;
use super::cache::ChangedInput;
use crate::Result;
use crate::edit::{Command, DraftChange, Editor};
use crate::format::fair;
use crate::model::analysis::Analysis;

impl Session {
    /// Applies `command` as one undo step, and returns notes on its side effects. A failure changes
    /// nothing.
    pub fn apply_command(&mut self, command: &Command) -> Result<Vec<String>> {
        self.commit_transaction();
        let notes = self.preview_command(command)?;
        self.commit_transaction();
        Ok(notes)
    }

    /// Applies `command` as part of the open transaction, which
    /// [`commit_transaction`](Self::commit_transaction) turns into one undo step.
    pub fn preview_command(&mut self, command: &Command) -> Result<Vec<String>> {
        let mut changes = Vec::new();
        let mut notes = Vec::new();
        let mut editor = Editor {
            draft: &mut self.draft,
            analysis: &self.analysis,
            history: &self.history,
            changes: &mut changes,
            messages: &mut notes,
        };
        let result = editor.execute_command(command);
        self.analyze_or_revert_changes(changes, result)?;
        Ok(notes)
    }

    /// Replaces the open transaction with `command`, as each frame of a drag does.
    pub fn replace_preview(&mut self, command: &Command) -> Result<Vec<String>> {
        self.cancel_transaction();
        self.preview_command(command)
    }

    pub fn commit_transaction(&mut self) {
        let step = std::mem::take(&mut self.history.transaction);
        if !self.draft.is_unchanged_by(&step) {
            self.history.record_step(step);
        }
    }

    /// Reverts the open transaction.
    pub fn cancel_transaction(&mut self) {
        let mut step = std::mem::take(&mut self.history.transaction);
        self.revert_changes(&mut step);
    }

    pub fn can_undo(&self) -> bool {
        !self.history.undo_stack.is_empty() || !self.history.transaction.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.history.redo_stack.is_empty() && self.history.transaction.is_empty()
    }

    pub fn undo(&mut self) {
        self.commit_transaction();
        if let Some(mut step) = self.history.undo_stack.pop_back() {
            self.revert_changes(&mut step);
            self.history.redo_stack.push(step);
        }
    }

    pub fn redo(&mut self) {
        self.commit_transaction();
        if let Some(mut step) = self.history.redo_stack.pop() {
            self.revert_changes(&mut step);
            self.history.undo_stack.push_back(step);
        }
    }

    /// Applies `changes` as part of the open transaction.
    pub(super) fn apply_changes(&mut self, mut changes: Vec<DraftChange>) -> Result<()> {
        for change in &mut changes {
            self.draft.apply_change(change);
        }
        self.analyze_or_revert_changes(changes, Ok(()))
    }

    /// Applies `changes` and then `commands` as one undo step. A failure changes nothing.
    pub(super) fn commit_changes_and_commands(
        &mut self,
        changes: Vec<DraftChange>,
        commands: Vec<Command>,
    ) -> Result<()> {
        self.commit_transaction();
        self.apply_changes(changes)?;
        if let Err(error) = self.preview_command(&Command::Batch(commands)) {
            self.cancel_transaction();
            return Err(error);
        }
        self.commit_transaction();
        Ok(())
    }

    /// Adds the applied `changes` to the transaction if `result` is `Ok` and the analysis succeeds.
    /// Otherwise reverts them.
    fn analyze_or_revert_changes(
        &mut self,
        mut changes: Vec<DraftChange>,
        result: Result<()>,
    ) -> Result<()> {
        if result.is_ok() {
            fair::update_conversion(&mut self.draft, &mut changes, self.version);
        }
        let result = result
            .and_then(|()| self.configuration().check_expansion_limit())
            .and_then(|()| self.update_analysis());
        match result {
            Ok(()) => self.history.transaction.append(&mut changes),
            Err(_) => self.revert_changes(&mut changes),
        }
        result
    }

    fn revert_changes(&mut self, changes: &mut [DraftChange]) {
        self.draft.revert_changes(changes);
        // Only an input limit fails an analysis, and this state was within the limits before.
        self.update_analysis().ok();
    }

    fn update_analysis(&mut self) -> Result<()> {
        let mut stale = std::mem::take(&mut self.draft.stale);
        let cached_analysis = self.draft.cached_analysis.take();
        if stale.names.is_empty() && !stale.cluster && !stale.files {
            if stale.workload {
                self.revision += 1;
                self.invalidate_cache(ChangedInput::Workload);
            }
            return Ok(());
        }
        self.revision += 1;
        if stale.files {
            self.invalidate_cache(ChangedInput::Files);
            self.files_revision += 1;
            self.update_baseline_analysis();
        } else if stale.cluster {
            self.invalidate_cache(ChangedInput::Cluster);
            self.update_baseline_analysis();
        }
        if stale.names.is_empty() && !stale.files {
            self.analysis = self.analyze_draft_on_cluster(self.cluster())?;
            return Ok(());
        }
        let dependent_names = self.configuration().find_dependent_names(&stale.names);
        stale.names.extend(dependent_names);
        // With more names than queues, patching would read each queue several times.
        let should_patch = !stale.files
            && !stale.cluster
            && cached_analysis.is_none()
            && stale.names.len() <= self.analysis.tree().queue_count();
        if should_patch && self.patch_analysis(&stale.names) {
            return Ok(());
        }
        self.replace_analysis(cached_analysis)
    }

    /// Returns false if the changes to the properties `names` require a new analysis.
    fn patch_analysis(&mut self, names: &[Substr]) -> bool {
        let configuration = &self.draft.configuration;
        let Some(partitions) = self.analysis.apply_property_changes(configuration, names) else {
            return false;
        };
        self.invalidate_cache(ChangedInput::Properties {
            names,
            recomputed_partitions: &partitions,
        });
        true
    }

    fn replace_analysis(&mut self, cached_analysis: Option<Analysis>) -> Result<()> {
        self.invalidate_cache(ChangedInput::Structure);
        // A failure leaves the analysis partly patched, so the revert must not patch it further.
        self.draft.stale.files = true;
        self.structure_revision += 1;
        self.analysis = match cached_analysis {
            Some(analysis) => analysis,
            None => Analysis::new(self.configuration(), self.cluster(), self.version)?,
        };
        self.draft.stale.files = false;
        Ok(())
    }
}
