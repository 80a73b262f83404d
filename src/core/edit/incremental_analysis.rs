//! An analysis that is updated with a command's edits while it runs. Knows no specific command.

use super::editor::Editor;
use crate::Result;
use crate::model::analysis::Analysis;

pub(crate) struct IncrementalAnalysis {
    analysis: Analysis,
    /// The number of the draft's changed names that `analysis` reflects.
    name_count: usize,
}

impl IncrementalAnalysis {
    pub(crate) fn new(editor: &Editor) -> Result<Self> {
        Ok(Self {
            analysis: editor.analyze_draft()?,
            name_count: editor.draft.changed_names().len(),
        })
    }

    /// Returns the analysis of the draft with the edits so far. Reverted edits count as changes.
    pub(crate) fn update_analysis(&mut self, editor: &Editor) -> Result<&Analysis> {
        let mut names = editor.draft.changed_names()[self.name_count..].to_vec();
        self.name_count += names.len();
        names.extend(editor.configuration().find_dependent_names(&names));
        if !names.is_empty() {
            let update = self
                .analysis
                .apply_property_changes(editor.configuration(), &names);
            if update.is_none() {
                self.analysis = editor.analyze_draft()?;
            }
        }
        Ok(&self.analysis)
    }

    /// Runs `edit` on the updated analysis, and reverts it if it adds an error.
    pub(crate) fn try_edit(
        &mut self,
        editor: &mut Editor,
        edit: impl FnOnce(&mut Editor) -> Result<()>,
    ) -> Result<()> {
        self.try_edits(editor, [edit], |_| true)
    }

    /// Runs each of `edits` on the analysis of the previous ones. Reverts all of them if they add
    /// an error or `is_accepted` returns false.
    pub(crate) fn try_edits(
        &mut self,
        editor: &mut Editor,
        edits: impl IntoIterator<Item = impl FnOnce(&mut Editor) -> Result<()>>,
        is_accepted: impl FnOnce(&Analysis) -> bool,
    ) -> Result<()> {
        let savepoint = editor.create_savepoint();
        let mut current = self.update_analysis(editor)?;
        let error_count = current.iter_errors().count();
        for edit in edits {
            edit(&mut editor.with_analysis(current))?;
            current = self.update_analysis(editor)?;
        }
        if current.iter_errors().count() > error_count || !is_accepted(current) {
            editor.roll_back_to_savepoint(savepoint);
        }
        Ok(())
    }
}
