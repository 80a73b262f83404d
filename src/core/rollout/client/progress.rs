//! Derives a rollout's progress and remaining steps from the ResourceManager's properties.
//!
//! Sends no request.

use std::collections::BTreeMap;

use super::snapshot::ClusterSnapshot;
use super::state::{Rollout, RolloutCheckResult, RolloutStep, TemporaryValue};
use crate::config::PropertyMap;
use crate::config::diff::PropertyChange;
use crate::config::scheduler_properties::list_differing_property_names;
use crate::config::store::ConfigurationStore;
use crate::edit::{MergeChoice, RemoteChange};
use crate::model::assumption::DependentOperation;
use crate::rollout::merge::{MergeInput, ensure_conflicts_resolved, merge_properties};
use crate::rollout::mutation::SchedulerMutation;
use crate::rollout::plan::RolloutPlan;
use crate::rollout::step::PlanStepKind;
use crate::{Error, Result};

impl Rollout {
    /// Records `choice` for each of `conflicts`, and plans again from the last check's properties.
    pub fn resolve_conflicts(
        &mut self,
        conflicts: &[RemoteChange],
        choice: MergeChoice,
        snapshot: &ClusterSnapshot,
    ) -> Result<()> {
        for conflict in conflicts {
            self.resolutions.record_choice(conflict, choice);
        }
        match self.last_check.take() {
            Some(check) => self.recompute_plan(snapshot, check.current).map(drop),
            None => self.update_progress_from_snapshot(snapshot),
        }
    }

    /// Derives the progress and the remaining steps from the properties of `snapshot`.
    pub fn update_progress_from_snapshot(&mut self, snapshot: &ClusterSnapshot) -> Result<()> {
        let Some(current) = &snapshot.stored_properties else {
            return Err(Error::resource_manager(
                "the ResourceManager accepts no scheduler-conf requests from this user",
            ));
        };
        self.recompute_plan(snapshot, current.clone()).map(drop)
    }

    /// Returns whether the remaining requests are those that were expected.
    pub(super) fn recompute_plan(
        &mut self,
        snapshot: &ClusterSnapshot,
        current: PropertyMap,
    ) -> Result<bool> {
        let theirs = self.remove_temporary_values(&current);
        let is_change_applied = self.is_change_applied(&theirs);
        let merge = merge_properties(&MergeInput {
            base: &self.base,
            mine: &self.target,
            theirs: &theirs,
            renames: &self.renames,
            resolutions: &self.resolutions,
            is_applied: is_change_applied,
        });
        let mut conflicts = merge.remote_changes;
        conflicts.retain(|change| change.is_conflict);

        let expected_count = self.applied_count;
        self.is_response_pending = false;
        self.applied_count = self.count_applied_steps(&current, is_change_applied);
        let remaining = ensure_conflicts_resolved(&conflicts)
            .and_then(|()| self.plan_steps(snapshot, &current, &merge.properties));
        let is_planned = remaining.is_ok();
        self.last_check = Some(RolloutCheckResult {
            current,
            theirs,
            merged: merge.properties,
            conflicts,
            is_change_applied,
            is_planned,
        });
        Ok(self.replace_remaining_steps(remaining?, expected_count))
    }

    /// Hadoop applies a request atomically, so one property at its target value proves it arrived.
    fn is_change_applied(&self, theirs: &PropertyMap) -> bool {
        if !self.is_change_sent {
            return false;
        }
        let mut changed_names = list_differing_property_names(&self.base, &self.target);
        // A restart with the memory store also removes properties, so a removal counts only if the
        // change sets none.
        let is_set = |name: &&str| self.target.contains_key(*name);
        if changed_names.iter().any(is_set) {
            changed_names.retain(is_set);
        }
        changed_names
            .iter()
            .any(|&name| theirs.get(name) == self.target.get(name))
    }

    fn count_applied_steps(&self, current: &PropertyMap, is_change_applied: bool) -> usize {
        let is_in_effect = |mutation: &SchedulerMutation| {
            mutation
                .changes
                .iter()
                .all(|change| current.get(&change.name) == change.after.as_ref())
        };
        let change_index = (0..self.steps.len()).find(|&index| !self.is_stop_step(index));
        match change_index {
            Some(index) if is_change_applied => index + 1,
            _ => self
                .steps
                .iter()
                .take_while(|step| step.mutation.as_ref().is_some_and(is_in_effect))
                .count(),
        }
    }

    fn plan_steps(
        &self,
        snapshot: &ClusterSnapshot,
        current: &PropertyMap,
        merged: &PropertyMap,
    ) -> Result<Vec<RolloutStep>> {
        let running = snapshot.analyze_properties(current, &self.site_properties)?;
        let target = snapshot.analyze_properties(merged, &self.site_properties)?;
        let old = running.as_endpoint();
        let new = target.as_endpoint();
        if let Some(error) = new.analysis.iter_errors().next() {
            let cause = error.message.trim_end_matches('.');
            return Err(Error::rejected_command(format!(
                "merged with the cluster's changes, the result does not start. {cause}"
            )));
        }
        old.analysis
            .check_inputs_known(DependentOperation::Rollout)?;
        let store = ConfigurationStore::from_configuration(old.configuration);
        list_steps(RolloutPlan::from_endpoints(old, new, "", store)?)
    }

    /// Returns false if a request is new, or if one of the first `expected_count` steps must be
    /// sent again.
    fn replace_remaining_steps(
        &mut self,
        remaining: Vec<RolloutStep>,
        expected_count: usize,
    ) -> bool {
        if remaining.is_empty() && !self.is_change_sent {
            // The steps have become unnecessary, which is not the same as applied.
            self.steps.truncate(self.applied_count);
            return true;
        }
        let first_index = self.steps.len().saturating_sub(remaining.len());
        let planned_steps = &self.steps[first_index..];
        let is_already_planned = planned_steps.len() == remaining.len()
            && planned_steps
                .iter()
                .zip(&remaining)
                .all(|(old, new)| old.has_same_effect(new));
        if !is_already_planned {
            self.steps.truncate(self.applied_count);
            self.steps.extend(remaining);
            return false;
        }
        self.applied_count = first_index;
        let repeated = self
            .steps
            .get(first_index..expected_count)
            .unwrap_or_default();
        repeated.iter().all(|step| step.mutation.is_none())
    }
}

impl RolloutStep {
    /// Ignores the title and the order of properties, which depend on where the plan began.
    fn has_same_effect(&self, other: &Self) -> bool {
        match (&self.mutation, &other.mutation) {
            (Some(left), Some(right)) => index_changes(left) == index_changes(right),
            (None, None) => self.queues == other.queues,
            _ => false,
        }
    }
}

/// The values that `mutation` sets and that differ from `permanent_properties`.
pub(super) fn list_temporary_values(
    mutation: &SchedulerMutation,
    permanent_properties: &PropertyMap,
) -> Vec<TemporaryValue> {
    let mut values = Vec::new();
    for change in &mutation.changes {
        let replacement = permanent_properties.get(&change.name).cloned();
        if let Some(value) = change.after.clone()
            && change.after != replacement
        {
            values.push(TemporaryValue {
                name: change.name.clone(),
                value,
                replacement,
                is_inherited: false,
            });
        }
    }
    values
}

/// The drain steps and the non-empty requests of `plan`. Fails if the API cannot apply all of it.
pub(super) fn list_steps(plan: RolloutPlan) -> Result<Vec<RolloutStep>> {
    if let Some(limitation) = plan.find_api_limitation() {
        return Err(Error::rejected_command(limitation.trim_end_matches('.')));
    }
    let mut steps = Vec::new();
    for step in plan.steps {
        let mutation = step.mutation.as_ref();
        let has_changes = mutation.is_some_and(|mutation| !mutation.changes.is_empty());
        if has_changes || step.kind == PlanStepKind::Drain {
            steps.push(RolloutStep {
                title: step.title,
                mutation: step.mutation,
                queues: step.queues,
            });
        }
    }
    Ok(steps)
}

fn index_changes(mutation: &SchedulerMutation) -> BTreeMap<&str, &PropertyChange> {
    let changes = mutation.changes.iter();
    changes
        .map(|change| (change.name.as_str(), change))
        .collect()
}
