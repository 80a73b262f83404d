//! Maintains the merge base that a draft has for each cluster: the properties that the two last had
//! in common, and the conflict resolutions since then.
//!
//! Knows nothing of how a merge works.

use super::Session;
use super::merging::LiveBaseline;
use crate::Result;
use crate::config::PropertyMap;
use crate::config::scheduler_properties::{
    list_differing_property_names, read_properties, set_property,
};
use crate::edit::{
    Command, ConflictResolutions, DraftChange, MergeChoice, PropertyOverrides, RemoteChange,
    RolloutBases,
};
use crate::rollout::client::Rollout;
use crate::rollout::ensure_conflicts_resolved;

impl Session {
    /// Records `choice` for each of `changes`. The draft's properties do not change.
    pub fn resolve_remote_changes(&mut self, changes: &[RemoteChange], choice: MergeChoice) {
        let Some(cluster_id) = self.find_live_cluster_id() else {
            return;
        };
        let base = self.draft.bases.entry(cluster_id).or_default();
        for change in changes {
            base.resolutions.record_choice(change, choice);
        }
        self.record_baseline_change();
    }

    /// Writes the merged result into the draft, as one undo step, so that it can be edited.
    pub fn rebase_draft(&mut self) -> Result<()> {
        let Some(live) = self.find_mergeable_baseline() else {
            return Ok(());
        };
        let merge = self.merge_draft_with_baseline(live);
        ensure_conflicts_resolved(&merge.remote_changes)?;
        let mut bases = self.draft.bases.clone();
        let base = bases.entry(live.source.cluster_id.clone()).or_default();
        base.overrides = self.compute_overrides(&live.read_remote_properties());
        base.resolutions = ConflictResolutions::default();

        let mine = read_properties(self.configuration());
        let build_command = |name: &str| match merge.properties.get(name) {
            Some(value) => Command::set_property(name, value),
            None => Command::unset_property(name),
        };
        let commands = list_differing_property_names(&mine, &merge.properties)
            .into_iter()
            .map(build_command)
            .collect();
        self.commit_changes_and_commands(vec![DraftChange::Bases(bases)], commands)
    }

    /// Records that `rollout`, created from this draft, is about to send its first request.
    pub fn begin_rollout(&mut self, rollout: &Rollout) {
        let Some(rollout_id) = rollout.id() else {
            return;
        };
        if rollout.is_derived_from_rollout()
            || self.find_live_cluster_id().as_deref() != Some(rollout.cluster_id())
        {
            return;
        }
        let after = self.compute_overrides(&read_properties(self.configuration()));
        let base = self
            .draft
            .bases
            .entry(rollout.cluster_id().into())
            .or_default();
        base.last_rollout = Some(RolloutBases {
            rollout_id,
            before: base.overrides.clone(),
            after,
        });
        self.record_baseline_change();
    }

    /// Sets the base to the result of a finished rollout or rollback. Ignores that of another
    /// draft.
    pub fn finish_rollout(&mut self, rollout: &Rollout) {
        let Some(base) = self.draft.bases.get_mut(rollout.cluster_id()) else {
            return;
        };
        let Some(last) = &base.last_rollout else {
            return;
        };
        if Some(last.rollout_id) != rollout.id() {
            return;
        }
        base.overrides = if rollout.is_rollback() {
            last.before.clone()
        } else {
            last.after.clone()
        };
        base.resolutions = ConflictResolutions::default();
        self.record_baseline_change();
    }

    /// Adds to the base those of the draft's changes that have reached the cluster by any means.
    pub(super) fn advance_merge_base(&mut self) {
        let Some(live) = self.find_mergeable_baseline() else {
            return;
        };
        let merge = self.merge_draft_with_baseline(live);
        let mine = read_properties(self.configuration());
        let theirs = live.read_remote_properties();
        let mut properties = self.read_base_properties(live);
        let mut resolutions = ConflictResolutions::from_changes(&merge.remote_changes);
        if merge.properties == theirs && ensure_conflicts_resolved(&merge.remote_changes).is_ok() {
            properties = mine;
            resolutions = ConflictResolutions::default();
        } else if self.list_renames().is_empty() {
            // The properties of a renamed queue must advance together, so a rename rules this out.
            let old_base = properties.clone();
            for name in list_differing_property_names(&old_base, &mine) {
                if mine.get(name) == theirs.get(name) {
                    set_property(&mut properties, name, mine.get(name).cloned());
                }
            }
        }
        let overrides = self.compute_overrides(&properties);
        let base = self
            .draft
            .bases
            .entry(live.source.cluster_id.clone())
            .or_default();
        base.overrides = overrides;
        base.resolutions = resolutions;
        self.record_baseline_change();
    }

    fn find_live_cluster_id(&self) -> Option<String> {
        Some(self.as_live_baseline()?.source.cluster_id.clone())
    }

    pub(super) fn read_base_properties(&self, live: &LiveBaseline) -> PropertyMap {
        let opened = read_properties(self.get_or_build_opened_configuration());
        match self.draft.bases.get(&live.source.cluster_id) {
            Some(base) => base.overrides.apply_to_properties(opened),
            None => opened,
        }
    }

    /// The overrides that turn the opened scheduler properties into `properties`.
    fn compute_overrides(&self, properties: &PropertyMap) -> PropertyOverrides {
        PropertyOverrides::from_diff(
            &read_properties(self.get_or_build_opened_configuration()),
            properties,
        )
    }
}
