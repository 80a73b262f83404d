//! Operations on a draft that was converted from a Fair Scheduler file.
//!
//! Knows nothing of the conversion rules.

use super::Session;
use crate::Result;
use crate::config::configuration::FileId;
use crate::config::xml::Document;
use crate::edit::DraftChange;
use crate::format::fair;
use crate::model::analysis::Analysis;

impl Session {
    pub fn is_converted(&self) -> bool {
        self.configuration().find_fair_scheduler_origin().is_some()
    }

    pub(crate) fn has_edited_queues(&self) -> bool {
        self.configuration()
            .get_document(FileId::SCHEDULER)
            .is_some_and(Document::is_changed)
    }

    /// Replaces the scheduler file with a new conversion, as one undo step.
    pub fn redo_conversion(&mut self) -> Result<()> {
        self.commit_transaction();
        let converted =
            fair::convert_configuration(self.configuration(), self.cluster(), self.version)?;
        let change = converted.map(|configuration| DraftChange::Files(Box::new(configuration)));
        self.apply_changes(Vec::from_iter(change))?;
        self.commit_transaction();
        Ok(())
    }

    /// The analysis of the draft on the saved cluster, without the what-if changes.
    pub fn analyze_saved_cluster(&self) -> Result<Analysis> {
        let saved_cluster = &self.clusters().baseline;
        match fair::convert_unedited_configuration(
            self.configuration(),
            saved_cluster,
            self.version,
        ) {
            Some(configuration) => Analysis::new(&configuration, saved_cluster, self.version),
            None => self.analyze_draft_on_cluster(saved_cluster),
        }
    }
}
