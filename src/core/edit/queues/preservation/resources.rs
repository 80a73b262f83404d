//! Keeps every queue's effective minimum and maximum across a move. It changes no other setting.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};

use super::MovePreserver;
use crate::Result;
use crate::config::keys::{Key, format_label_key};
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::edit::capacity;
use crate::edit::capacity::{RoundingTolerance, fit_child_capacities};
use crate::edit::editor::Editor;
use crate::edit::incremental_analysis::IncrementalAnalysis;
use crate::edit::settings_lookup::has_partition;
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::model::settings::CapacityValue;
use crate::resource::{MEMORY, Resource};

/// The margin of each attempt to write a maximum. The first prefers short numbers, which Hadoop may
/// round down by one unit.
const MARGINS: [f64; 2] = [0.0, 0.25];

/// Whether the moved queue enters a queue's subtree, or leaves it.
#[derive(PartialEq, Eq)]
enum GuaranteeChange {
    Increase,
    Decrease,
    Unchanged,
}

impl MovePreserver<'_> {
    pub(super) fn preserve_resources(
        &self,
        editor: &mut Editor,
        analysis: &mut IncrementalAnalysis,
        old_partition: &PartitionResources,
    ) -> Result<()> {
        let current = analysis.update_analysis(editor)?;
        let is_legacy_relative =
            current.settings.is_legacy_mode() && !current.settings.is_absolute(self.new_id);
        let tree = current.tree().clone();
        let guarantees: IndexVec<QueueId, _> = tree
            .ids()
            .map(|id| self.compute_target_guarantee(&tree, old_partition, id))
            .collect();
        self.preserve_maxima(editor, analysis, old_partition, &guarantees)?;
        if old_partition.total.is_zero() {
            return Ok(());
        }
        // Legacy percentages multiply unrounded shares, so a parent's rounded amounts have no
        // effect.
        let is_exempt = |id| {
            is_legacy_relative
                && self.classify_guarantee_change(&tree, id) != GuaranteeChange::Unchanged
        };
        for parent in self.list_affected_parents(&tree) {
            fit_child_capacities(
                editor,
                analysis,
                parent,
                &old_partition.label,
                &guarantees,
                &is_exempt,
            )?;
        }
        Ok(())
    }

    /// Works top-down, because a maximum is a percentage of the parent's.
    fn preserve_maxima(
        &self,
        editor: &mut Editor,
        analysis: &mut IncrementalAnalysis,
        old_partition: &PartitionResources,
        guarantees: &IndexVec<QueueId, Resource>,
    ) -> Result<()> {
        let mut attempt_counts: IndexVec<QueueId, _> = index_vec![0; guarantees.len()];
        loop {
            let current = analysis.update_analysis(editor)?;
            let mut pending = Vec::new();
            let tree = current.tree();
            let mut ids = tree.get_descendant_ids(QueueId::ROOT);
            while let Some(id) = ids.next() {
                if attempt_counts[id] < MARGINS.len()
                    && self.has_changed_maximum(current, old_partition, id, &guarantees[id])
                {
                    pending.push((id, MARGINS[attempt_counts[id]]));
                    attempt_counts[id] += 1;
                    ids.skip_past(&tree.get_subtree_ids(id));
                }
            }
            if pending.is_empty() {
                return Ok(());
            }
            let write_pending = |editor: &mut Editor| {
                for &(id, margin) in &pending {
                    self.write_maximum(editor, old_partition, id, &guarantees[id], margin)?;
                }
                Ok(())
            };
            analysis.try_edit(editor, write_pending)?;
        }
    }

    fn has_changed_maximum(
        &self,
        current: &Analysis,
        old_partition: &PartitionResources,
        id: QueueId,
        guarantee: &Resource,
    ) -> bool {
        let label = &old_partition.label;
        let Some(old_id) = self.id_mapping.get_old_id(id) else {
            return false;
        };
        let Some(partition) = current.find_partition(label) else {
            return false;
        };
        let old_settings = &self.before.analysis.settings;
        if !has_partition(old_settings, old_id, label)
            || !has_partition(&current.settings, id, label)
        {
            return false;
        }
        if old_partition.total.is_zero() {
            // Without nodes, only the moved queue is restored: any other maximum may have been
            // raised by a repair.
            return id == self.new_id
                && self
                    .compute_nominal_maximum(current, old_partition, partition)
                    .is_some();
        }
        let is_raised = self.classify_guarantee_change(current.tree(), id)
            == GuaranteeChange::Increase
            && !guarantee.fits_in(&old_partition.get_effective_max_resource(old_id));
        if (is_raised && current.settings.is_legacy_mode())
            || partition.get_effective_max(id) == old_partition.get_effective_max(old_id)
        {
            return false;
        }
        let target =
            self.compute_target_maximum(current.tree(), old_partition, partition, id, guarantee);
        target[MEMORY] > 0 && target != partition.get_effective_max_resource(id)
    }

    fn write_maximum(
        &self,
        editor: &mut Editor,
        old_partition: &PartitionResources,
        id: QueueId,
        guarantee: &Resource,
        margin: f64,
    ) -> Result<()> {
        let current = editor.analysis;
        let Some(partition) = current.find_partition(&old_partition.label) else {
            return Ok(());
        };
        if !old_partition.total.is_zero() {
            let target = self.compute_target_maximum(
                current.tree(),
                old_partition,
                partition,
                id,
                guarantee,
            );
            return capacity::write_target_maximum(editor, id, partition, &target, margin);
        }
        let Some(text) = self.compute_nominal_maximum(current, old_partition, partition) else {
            return Ok(());
        };
        let path = &current.tree()[id].path;
        let key = format_label_key(path, &partition.label, Key::MaximumCapacity);
        editor.set_property(&key, &text)
    }

    /// Without nodes, the `maximum-capacity` that the moved queue needs. `None` if it needs no
    /// edit.
    fn compute_nominal_maximum(
        &self,
        current: &Analysis,
        old_partition: &PartitionResources,
        partition: &PartitionResources,
    ) -> Option<String> {
        let old_settings = &self.before.analysis.settings;
        let label = &partition.label;
        let settings = &current.settings;
        let old_max = old_settings.find_inherited_setting(self.old_id, |queue| {
            queue.find_partition(label)?.absolute_max.as_ref()
        });
        if let Some((_, old_max)) = old_max {
            let new_max = settings.find_inherited_setting(self.new_id, |queue| {
                queue.find_partition(label)?.absolute_max.as_ref()
            });
            let is_increased = new_max.is_none_or(|(_, new_max)| {
                new_max != old_max && old_max.resource.fits_in(&new_max.resource)
            });
            if !is_increased {
                return None;
            }
            return Some(capacity::format_absolute_resource(
                &settings.types,
                &old_max.resource,
            ));
        }
        let parent = current.tree()[self.new_id].parent?;
        let parent_fraction = f64::from(partition.get_absolute_max_capacity(parent));
        let old_fraction = f64::from(old_partition.get_absolute_max_capacity(self.old_id));
        let exact = (100.0 * old_fraction / parent_fraction).min(100.0);
        let capacities = settings.queues[self.new_id].find_partition(label)?;
        let needs_edit = !settings.is_absolute(self.new_id)
            && parent_fraction > 0.0
            && (exact - f64::from(capacities.maximum_percent)).abs() > 1e-4;
        if !needs_edit {
            return None;
        }
        let percent =
            capacity::round_value_within_tolerance(exact, RoundingTolerance { absolute: 5e-5 });
        Some(CapacityValue::Percent(percent).format_number())
    }

    /// The old maximum, raised to cover an increased guarantee and capped at the parent's.
    fn compute_target_maximum(
        &self,
        tree: &QueueTree,
        old_partition: &PartitionResources,
        partition: &PartitionResources,
        id: QueueId,
        guarantee: &Resource,
    ) -> Resource {
        let mut target = match self.id_mapping.get_old_id(id) {
            Some(old_id) => old_partition.get_effective_max_resource(old_id),
            None => guarantee.clone(),
        };
        if self.classify_guarantee_change(tree, id) == GuaranteeChange::Increase {
            target = target.compute_componentwise_max(guarantee);
        }
        target.compute_componentwise_min(
            &partition.get_effective_max_resource(tree[id].parent.unwrap_or(id)),
        )
    }

    fn compute_target_guarantee(
        &self,
        tree: &QueueTree,
        old_partition: &PartitionResources,
        id: QueueId,
    ) -> Resource {
        let Some(old_id) = self.id_mapping.get_old_id(id) else {
            return old_partition.total.to_zero();
        };
        let old = old_partition.get_effective_min_resource(old_id);
        let moved = old_partition.get_effective_min_resource(self.old_id);
        match self.classify_guarantee_change(tree, id) {
            GuaranteeChange::Increase => old.add(&moved),
            GuaranteeChange::Decrease => old
                .subtract(&moved)
                .compute_componentwise_max(&old.to_zero()),
            GuaranteeChange::Unchanged => old,
        }
    }

    fn classify_guarantee_change(&self, tree: &QueueTree, id: QueueId) -> GuaranteeChange {
        let old_tree = self.before.analysis.tree();
        let was_ancestor = self
            .id_mapping
            .get_old_id(id)
            .is_some_and(|old_id| old_tree.get_subtree_ids(old_id).contains(&self.old_id));
        let is_ancestor = tree.get_subtree_ids(id).contains(&self.new_id);
        if is_ancestor == was_ancestor {
            GuaranteeChange::Unchanged
        } else if is_ancestor {
            GuaranteeChange::Increase
        } else {
            GuaranteeChange::Decrease
        }
    }

    /// The old and the new ancestors of the moved queue, parents first.
    fn list_affected_parents(&self, tree: &QueueTree) -> BTreeSet<QueueId> {
        let old_ancestors = self
            .before
            .analysis
            .tree()
            .iter_ancestors(self.old_id)
            .skip(1);
        let ancestors = old_ancestors
            .filter_map(|id| self.id_mapping.get_new_id(id))
            .chain(tree.iter_ancestors(self.new_id).skip(1));
        let is_affected = |&id: &QueueId| {
            self.classify_guarantee_change(tree, id) != GuaranteeChange::Unchanged
                || tree.iter_children(id).any(|child| {
                    child == self.new_id
                        || self.classify_guarantee_change(tree, child) != GuaranteeChange::Unchanged
                })
        };
        ancestors.filter(is_affected).collect()
    }
}
