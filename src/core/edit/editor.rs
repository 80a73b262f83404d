//! The primitive edits that all commands consist of. Knows nothing of individual commands.

use super::draft::{Draft, WorkloadState};
use super::history::{DraftChange, UndoHistory};
use crate::base::display::format_label_suffix;
use crate::config::configuration::{Configuration, ProcessEnvironment, PropertyPatch};
use crate::config::queue_tree::{QueueId, QueueKind, QueueTree};
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::resource::cluster::ClusterScenario;
use crate::scheduler::workload::Workload;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Editor<'a> {
    pub(crate) draft: &'a mut Draft,
    /// The analysis from before the command. Edits do not update it.
    pub(crate) analysis: &'a Analysis,
    pub(crate) history: &'a UndoHistory,
    /// The inverse of each edit so far.
    pub(crate) changes: &'a mut Vec<DraftChange>,
    /// Notes on changes that the user did not request.
    pub(crate) messages: &'a mut Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Savepoint {
    change_count: usize,
    message_count: usize,
}

impl<'a> Editor<'a> {
    pub(crate) fn configuration(&self) -> &Configuration {
        &self.draft.configuration
    }

    pub(crate) fn find_queue(&self, path: &str) -> Result<QueueId> {
        self.analysis
            .tree()
            .find_queue_by_path(path)
            .ok_or_else(|| Error::queue_not_found(path))
    }

    /// Returns the queue at `path` and its parent. Rejects root and reservation queues, with `verb`
    /// in the error message.
    pub(crate) fn find_configured_queue(
        &self,
        path: &str,
        verb: &str,
    ) -> Result<(QueueId, QueueId)> {
        let id = self.find_queue(path)?;
        let queue = &self.analysis.tree()[id];
        match queue.parent {
            Some(parent) if queue.kind != QueueKind::Reservation => Ok((id, parent)),
            _ => Err(Error::rejected_command(format!(
                "{path} is created by Hadoop, and cannot be {verb}"
            ))),
        }
    }

    /// The value of property `name` with its variables expanded. Empty if it is not set.
    pub(crate) fn read_expanded_value(&self, name: &str) -> String {
        self.configuration()
            .get(name)
            .unwrap_or_default()
            .into_owned()
    }

    /// The queue tree with the edits so far.
    pub(crate) fn build_current_tree(&self) -> Result<QueueTree> {
        QueueTree::from_configuration(self.configuration(), self.analysis.settings.version)
    }

    pub(crate) fn require_partition_with_nodes(
        &self,
        label: &str,
    ) -> Result<&'a PartitionResources> {
        self.analysis
            .find_partition_with_nodes(label)
            .ok_or_else(|| Self::build_no_nodes_error(label))
    }

    /// The parent whose resources an edit of the capacity of `id` divides.
    pub(crate) fn require_parent(&self, id: QueueId) -> Result<QueueId> {
        self.analysis.tree()[id]
            .parent
            .ok_or_else(|| Error::new(ErrorKind::FixedRootCapacity))
    }

    pub(crate) fn build_no_nodes_error(label: &str) -> Error {
        Error::rejected_command(format!(
            "add nodes{} first, because the effective resources are unknown",
            format_label_suffix(label)
        ))
    }

    /// Analyzes the draft with the edits so far.
    pub(crate) fn analyze_draft(&self) -> Result<Analysis> {
        Analysis::new(
            self.configuration(),
            &self.draft.clusters.current,
            self.analysis.settings.version,
        )
    }

    /// Saves the session from repeating `analyze_draft`. The next edit clears the cache.
    pub(crate) fn cache_analysis(&mut self, analysis: Analysis) {
        self.draft.cached_analysis = Some(analysis);
    }

    /// An editor of the same draft that reads `analysis`.
    pub(crate) fn with_analysis<'b>(&'b mut self, analysis: &'b Analysis) -> Editor<'b> {
        Editor {
            draft: self.draft,
            analysis,
            history: self.history,
            changes: self.changes,
            messages: self.messages,
        }
    }

    /// Runs `edit`, and reverts its changes if it fails.
    pub(crate) fn try_edit(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let savepoint = self.create_savepoint();
        edit(self).inspect_err(|_| self.roll_back_to_savepoint(savepoint))
    }

    pub(crate) fn create_savepoint(&self) -> Savepoint {
        Savepoint {
            change_count: self.changes.len(),
            message_count: self.messages.len(),
        }
    }

    /// Reverts the edits and drops the messages added since `savepoint`.
    pub(crate) fn roll_back_to_savepoint(&mut self, savepoint: Savepoint) {
        self.draft
            .revert_changes(&mut self.changes.split_off(savepoint.change_count));
        self.messages.truncate(savepoint.message_count);
    }

    pub(crate) fn add_message(&mut self, message: String) {
        self.messages.push(message);
    }

    /// An empty `value` removes the property, because Hadoop would skip it and read an earlier one.
    pub(crate) fn set_property(&mut self, name: &str, value: &str) -> Result<()> {
        if value.is_empty() {
            return self.unset_property(name);
        }
        self.restore_property(name, Some(value))
    }

    /// Like `set_property`, but also writes an empty `value`. `None` removes the property.
    pub(crate) fn restore_property(&mut self, name: &str, value: Option<&str>) -> Result<()> {
        let Some(value) = value else {
            return self.unset_property(name);
        };
        if self.configuration().get_raw_value(name) != Some(value) {
            let patch = self.draft.configuration.build_set_patch(name, value)?;
            self.apply_patches([patch]);
        }
        Ok(())
    }

    /// Applies `edit` to the raw value, which keeps its variables. If that changes nothing, applies
    /// it to the expanded value.
    pub(crate) fn edit_property_value(
        &mut self,
        name: &str,
        edit: impl Fn(&str) -> String,
    ) -> Result<()> {
        let raw_value = self.configuration().get_raw_value(name).unwrap_or_default();
        let mut value = edit(raw_value);
        if value == raw_value {
            value = edit(&self.configuration().get(name).unwrap_or_default());
        }
        self.set_property(name, &value)
    }

    pub(crate) fn unset_property(&mut self, name: &str) -> Result<()> {
        // In reverse order, so that undo restores duplicates in their original order.
        let patches = self.configuration().build_unset_patches(name)?;
        self.apply_patches(patches.into_iter().rev());
        Ok(())
    }

    pub(crate) fn move_property_to_default_file(&mut self, name: &str) -> Result<()> {
        let Some(value) = self.configuration().get_raw_value(name).map(str::to_owned) else {
            return Ok(());
        };
        self.unset_property(name)?;
        let patch = self
            .draft
            .configuration
            .build_add_patch(name, &value, None)?;
        self.apply_patches([patch]);
        Ok(())
    }

    pub(crate) fn remove_shadowed_values(&mut self, name: &str) -> Result<()> {
        let patches = self.configuration().build_deduplicate_patches(name)?;
        self.apply_patches(patches.into_iter().rev());
        Ok(())
    }

    /// Removes any property that is already named `new_name`.
    pub(crate) fn rename_property(&mut self, name: &str, new_name: &str) -> Result<()> {
        let patches = self.configuration().build_rename_patches(name, new_name)?;
        if !patches.is_empty() && name != new_name {
            self.unset_property(new_name)?;
            self.apply_patches(patches);
        }
        Ok(())
    }

    pub(crate) fn set_clusters(
        &mut self,
        change: impl FnOnce(&ClusterScenario) -> ClusterScenario,
    ) -> Result<()> {
        let scenario = change(&self.draft.clusters);
        scenario.current.validate_nodes_and_labels()?;
        if scenario != self.draft.clusters {
            self.apply_change(DraftChange::Clusters(Box::new(scenario)));
        }
        Ok(())
    }

    pub(crate) fn set_environment(&mut self, environment: &ProcessEnvironment) {
        if environment != self.configuration().environment() {
            let mut configuration = self.configuration().clone();
            configuration.set_environment(environment);
            self.apply_change(DraftChange::Files(Box::new(configuration)));
        }
    }

    pub(crate) fn set_workload(&mut self, workload: &Workload) -> Result<()> {
        workload.check_input_limits()?;
        if *workload != *self.draft.workloads.current {
            self.apply_change(DraftChange::Workloads(WorkloadState {
                current: workload.clone().into(),
                ..self.draft.workloads.clone()
            }));
        }
        Ok(())
    }

    pub(crate) fn set_test_expectation(&mut self, index: usize, expected: &str) -> Result<()> {
        let mut workload = Workload::clone(&self.draft.workloads.current);
        let Some(test) = workload.tests.get_mut(index) else {
            return Err(Error::rejected_command(format!(
                "there is no placement test {}",
                index + 1
            )));
        };
        test.expected = Some(expected.into());
        self.set_workload(&workload)
    }

    pub(crate) fn apply_patches(&mut self, patches: impl IntoIterator<Item = PropertyPatch>) {
        for patch in patches {
            self.apply_change(DraftChange::Property(patch));
        }
    }

    fn apply_change(&mut self, mut change: DraftChange) {
        self.draft.apply_change(&mut change);
        self.changes.push(change);
    }
}
