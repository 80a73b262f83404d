//! After a move, writes the explicit values that keep every queue's effective values.
//!
//! It does not report what the configuration cannot express: the command's impact does.

mod resources;
mod settings;

use crate::Result;
use crate::config::queue_tree::QueueId;
use crate::edit::editor::Editor;
use crate::edit::incremental_analysis::IncrementalAnalysis;
use crate::model::diff::{AnalysisSnapshot, QueueIdMapping};

pub(super) struct MovePreserver<'a> {
    pub(crate) before: AnalysisSnapshot<'a>,
    pub(crate) id_mapping: &'a QueueIdMapping,
    /// The moved queue, in the old tree.
    pub(crate) old_id: QueueId,
    /// The moved queue, in the new tree.
    pub(crate) new_id: QueueId,
}

impl MovePreserver<'_> {
    pub(crate) fn preserve_effective_values(&self, editor: &mut Editor) -> Result<()> {
        let mut analysis = IncrementalAnalysis::new(editor)?;
        self.preserve_settings(editor, &mut analysis)?;
        for partition in &self.before.analysis.partitions {
            self.preserve_resources(editor, &mut analysis, partition)?;
        }
        Ok(())
    }
}
