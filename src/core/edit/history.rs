//! The undo and redo stacks. Knows nothing of commands.
//!
//! A step is a list of changes. Applying a change replaces it with its inverse.

use std::collections::VecDeque;

use crate::config::configuration::{Configuration, PropertyPatch};
use crate::resource::cluster::ClusterScenario;

const MAX_UNDO_STEPS: usize = 1_000;

pub(crate) enum DraftChange {
    Property(PropertyPatch),
    Clusters(Box<ClusterScenario>),
    Workloads(super::draft::WorkloadState),
    /// The configuration was replaced, for example by opening more files.
    Files(Box<Configuration>),
    /// The draft was rebased onto a cluster.
    Bases(super::MergeBases),
}

pub(crate) type UndoStep = Vec<DraftChange>;

#[derive(Default)]
pub(crate) struct UndoHistory {
    pub(crate) undo_stack: VecDeque<UndoStep>,
    pub(crate) redo_stack: Vec<UndoStep>,
    /// The changes of the uncommitted step, such as the keystrokes in one field.
    pub(crate) transaction: UndoStep,
}

impl DraftChange {
    pub(crate) fn replaces_files(&self) -> bool {
        matches!(self, Self::Files(_))
    }

    pub(crate) fn as_patch(&self) -> Option<&PropertyPatch> {
        if let Self::Property(patch) = self {
            Some(patch)
        } else {
            None
        }
    }
}

impl UndoHistory {
    /// The number of steps after the last one that changed or removed a property under `prefix`.
    pub(crate) fn count_steps_since_change(&self, prefix: &str) -> Option<usize> {
        self.iter_recent_steps().position(|step| {
            step.iter()
                .filter_map(DraftChange::as_patch)
                .any(|patch| patch.has_name_prefix(prefix))
        })
    }

    /// The property names that each step changed, newest step first. `current` is the draft's
    /// configuration.
    pub(crate) fn iter_changed_names<'a>(
        &'a self,
        current: &'a Configuration,
    ) -> impl Iterator<Item = Vec<&'a str>> {
        self.iter_recent_steps().map(|step| {
            let mut names: Vec<_> = step
                .iter()
                .filter_map(DraftChange::as_patch)
                .filter_map(|patch| current.get_patched_name(patch))
                .collect();
            names.sort_unstable();
            names.dedup();
            names
        })
    }

    /// The configuration `step_count` steps before `current`.
    pub(crate) fn rewind_configuration(
        &self,
        current: &Configuration,
        step_count: usize,
    ) -> Configuration {
        let mut configuration = current.clone();
        for step in self.iter_recent_steps().take(step_count) {
            for patch in step.iter().rev().filter_map(DraftChange::as_patch) {
                let _changed_names = configuration.apply_patch(&mut patch.clone());
            }
        }
        configuration
    }

    /// Newest first. Stops where the files were replaced, because older patches refer to other
    /// property slots.
    fn iter_recent_steps(&self) -> impl Iterator<Item = &UndoStep> {
        let steps = self.undo_stack.iter().rev();
        steps.take_while(|step| !step.iter().any(DraftChange::replaces_files))
    }

    pub(crate) fn record_step(&mut self, step: UndoStep) {
        self.redo_stack.clear();
        self.undo_stack.push_back(step);
        if self.undo_stack.len() > MAX_UNDO_STEPS {
            self.undo_stack.pop_front();
        }
    }
}
