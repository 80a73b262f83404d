//! The state of a rollout from one set of scheduler properties to another. Knows nothing of HTTP.
//!
//! A rollout records its base and its target. Before each request it merges them with the
//! ResourceManager's properties and plans again, so its progress never depends on a stored counter.

use std::hash::BuildHasher;

use super::progress::list_steps;
use super::snapshot::ClusterSnapshot;
use crate::Result;
use crate::base::display::pluralize;
use crate::config::PropertyMap;
use crate::config::scheduler_properties::{
    QueueRenames, invert_renames, read_properties, set_property,
};
use crate::edit::{ConflictResolutions, RemoteChange};
use crate::model::endpoint::PlanEndpoint;
use crate::rollout::mutation::SchedulerMutation;
use crate::rollout::plan::RolloutPlan;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rollout {
    pub(super) address: String,
    pub(super) cluster_id: String,
    /// Shared with its rollback. `None` if no draft's base depends on it.
    pub(super) id: Option<u64>,
    /// 0 for a rollout, 1 for its rollback, 2 for the rollback of that, and so on.
    pub(super) reversal_count: u32,
    /// The cluster's properties without the change.
    pub(super) base: PropertyMap,
    pub(super) target: PropertyMap,
    pub(super) renames: QueueRenames,
    /// Replaces /conf if the ResourceManager does not serve it.
    pub(super) site_properties: PropertyMap,
    pub(super) resolutions: ConflictResolutions,
    pub(super) temporary_values: Vec<TemporaryValue>,
    /// The request that makes the change may have reached the ResourceManager.
    pub(super) is_change_sent: bool,
    pub(super) steps: Vec<RolloutStep>,
    /// As of the last check.
    pub(super) applied_count: usize,
    /// The next step's request was sent, and neither a response nor a check has shown its outcome.
    pub(super) is_response_pending: bool,
    pub(super) is_finished: bool,
    pub(super) last_check: Option<RolloutCheckResult>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RolloutStep {
    pub title: String,
    /// `None` for a step that waits until `queues` have no applications.
    pub mutation: Option<SchedulerMutation>,
    pub(super) queues: Vec<String>,
}

/// A queue state that one step sets and a later step removes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct TemporaryValue {
    pub(crate) name: String,
    pub(crate) value: String,
    /// The property's value without the temporary one.
    pub(crate) replacement: Option<String>,
    /// It was set by the rollout that this one reverts.
    pub(crate) is_inherited: bool,
}

/// The result of the last read of /scheduler-conf.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RolloutCheckResult {
    pub(crate) current: PropertyMap,
    /// `current` without temporary values.
    pub(crate) theirs: PropertyMap,
    pub(crate) merged: PropertyMap,
    pub(crate) conflicts: Vec<RemoteChange>,
    pub(crate) is_change_applied: bool,
    /// The remaining steps lead from `current` to `merged`.
    pub(crate) is_planned: bool,
}

impl Rollout {
    /// The rollout that reverts what this one has sent. It has no steps before
    /// [`update_progress_from_snapshot`](Self::update_progress_from_snapshot).
    pub fn to_rollback(&self) -> Self {
        let mut rollback = Self {
            address: self.address.clone(),
            cluster_id: self.cluster_id.clone(),
            reversal_count: self.reversal_count + 1,
            base: self.base.clone(),
            target: self.base.clone(),
            site_properties: self.site_properties.clone(),
            temporary_values: self.temporary_values.clone(),
            ..Self::default()
        };
        for value in &mut rollback.temporary_values {
            value.is_inherited = true;
        }
        if self.is_change_sent {
            rollback.id = self.id;
            rollback.base = self.target.clone();
            rollback.renames = invert_renames(&self.renames);
        }
        rollback
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn steps(&self) -> &[RolloutStep] {
        &self.steps
    }

    pub fn applied_count(&self) -> usize {
        self.applied_count
    }

    pub fn is_rollback(&self) -> bool {
        self.reversal_count % 2 == 1
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Whether any request may have reached the ResourceManager.
    pub fn has_started(&self) -> bool {
        self.is_change_sent
            || self
                .temporary_values
                .iter()
                .any(|value| !value.is_inherited)
    }

    /// Whether it has sent a permanent change, which a rollback would revert.
    pub fn has_sent_change(&self) -> bool {
        self.is_change_sent && self.base != self.target
    }

    /// The conflicts of the last check, resolved or not.
    pub fn conflicts(&self) -> &[RemoteChange] {
        self.last_check
            .as_ref()
            .map_or(&[], |check| &check.conflicts)
    }

    pub fn describe_progress(&self) -> String {
        let step_count = self.steps.len();
        let last_check = self.last_check.as_ref();
        let is_planned = last_check.is_some_and(|check| check.is_planned);
        let progress = match self.applied_count {
            0 if step_count == 0 && is_planned => "The ResourceManager needs no request.".into(),
            0 => "No step is applied.".into(),
            count if count == step_count => {
                let steps = pluralize(count, "step");
                format!("Every step is applied, {steps} in all.")
            }
            1 => format!("Step 1 of {step_count} is applied."),
            count => format!("Steps 1 to {count} of {step_count} are applied."),
        };
        if !self.is_response_pending {
            return progress;
        }
        format!(
            "{progress} Step {} was sent and not answered, so it may be applied too.",
            self.applied_count + 1
        )
    }

    /// `plan` leads from the `running` configuration of `snapshot` to the `merged` draft.
    pub(crate) fn new(
        snapshot: &ClusterSnapshot,
        plan: RolloutPlan,
        running: PlanEndpoint,
        merged: PlanEndpoint,
        renames: QueueRenames,
        site_properties: PropertyMap,
    ) -> Result<Self> {
        let steps = list_steps(plan)?;
        let base = read_properties(running.configuration);
        let target = read_properties(merged.configuration);
        Ok(Self {
            address: snapshot.address.clone(),
            cluster_id: snapshot.cluster_id.clone(),
            id: Some(rustc_hash::FxBuildHasher.hash_one((&base, &target))),
            renames,
            site_properties,
            base,
            target,
            steps,
            ..Self::default()
        })
    }

    pub(crate) fn id(&self) -> Option<u64> {
        self.id
    }

    pub(crate) fn cluster_id(&self) -> &str {
        &self.cluster_id
    }

    /// Whether it was created from another rollout instead of a draft.
    pub(crate) fn is_derived_from_rollout(&self) -> bool {
        self.reversal_count > 0
    }

    pub(crate) fn remove_temporary_values(&self, current: &PropertyMap) -> PropertyMap {
        let mut properties = current.clone();
        for temporary in &self.temporary_values {
            let name = &temporary.name;
            if current.get(name) == Some(&temporary.value) {
                set_property(&mut properties, name, temporary.replacement.clone());
            }
        }
        properties
    }

    /// Whether the step at `index` only stops or drains queues, before the change itself.
    pub(super) fn is_stop_step(&self, index: usize) -> bool {
        self.steps[index..]
            .iter()
            .any(|step| step.mutation.is_none())
    }
}
