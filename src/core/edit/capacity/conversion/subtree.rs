//! Writes the converted capacities of one subtree on one partition. It does not validate them.

use index_vec::{IndexVec, index_vec};

use super::{ConversionTarget, MAX_RELATIVE_ERROR};
use crate::Result;
use crate::base::java;
use crate::config::keys::{Key, format_label_key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::edit::capacity::fractions::compute_parent_fractions;
use crate::edit::capacity::rounding::{
    RoundingTolerance, round_up_to_shortest_decimal, round_values_preserving_sum,
};
use crate::edit::capacity::serialization::{format_absolute_resource, format_capacity};
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::{has_partition, list_resource_indexes};
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::model::settings::{CapacityValue, CapacityVector};
use crate::resource::{MEMORY, Resource};

pub(super) struct SubtreeConversion<'a> {
    analysis: &'a Analysis,
    partition: &'a PartitionResources,
    target: ConversionTarget,
    /// Whether the queue or one of its descendants is configured on the partition.
    is_configured: IndexVec<QueueId, bool>,
    /// The absolute resources that have been written for the queue.
    written_resources: IndexVec<QueueId, Option<Resource>>,
    /// The rounding error that one tree level may add, as a fraction of the partition.
    level_tolerance: f64,
}

impl<'a> SubtreeConversion<'a> {
    pub(crate) fn new(
        analysis: &'a Analysis,
        partition: &'a PartitionResources,
        target: ConversionTarget,
    ) -> Self {
        let tree = analysis.tree();
        let mut is_configured: IndexVec<QueueId, _> = tree
            .ids()
            .map(|id| has_partition(&analysis.settings, id, &partition.label))
            .collect();
        for id in tree.ids().rev() {
            if let Some(parent) = tree[id].parent {
                is_configured[parent] |= is_configured[id];
            }
        }
        let root_depth = tree[target.subtree_root].depth;
        let depths = tree
            .get_subtree_ids(target.subtree_root)
            .map(|id| tree[id].depth - root_depth);
        let level_count = depths.max().unwrap_or(1);
        Self {
            analysis,
            partition,
            target,
            is_configured,
            written_resources: index_vec![None; tree.queue_count()],
            level_tolerance: MAX_RELATIVE_ERROR / 2.0 / level_count as f64,
        }
    }

    pub(crate) fn write_capacities(mut self, editor: &mut Editor) -> Result<()> {
        // Hadoop scales absolute resources that exceed the parent, so rewriting a subtree that is
        // already converted would replace its configured amounts with the scaled ones.
        if self.is_already_converted() {
            return Ok(());
        }
        let tree = self.analysis.tree();
        for parent in tree.get_subtree_ids(self.target.subtree_root) {
            if tree[parent].kind == QueueKind::Plan {
                continue;
            }
            let children: Vec<_> = tree
                .iter_children(parent)
                .filter(|&child| self.is_configured[child])
                .collect();
            if children.is_empty() {
                continue;
            }
            if self.has_target_capacity_mode(CapacityValue::ABSOLUTE) {
                self.write_absolute_capacities(editor, parent, &children)?;
            } else {
                self.write_relative_capacities(editor, parent, &children)?;
            }
        }
        Ok(())
    }

    fn is_already_converted(&self) -> bool {
        let settings = &self.analysis.settings;
        let label = &self.partition.label;
        let is_converted = |id| {
            list_resource_indexes(settings).all(|resource| {
                self.has_target_capacity_mode(
                    settings.get_capacity_value_or_zero(id, label, resource),
                )
            })
        };
        !self.changes_queue_mode()
            && settings
                .tree
                .get_descendant_ids(self.target.subtree_root)
                .all(is_converted)
    }

    fn write_absolute_capacities(
        &mut self,
        editor: &mut Editor,
        parent: QueueId,
        children: &[QueueId],
    ) -> Result<()> {
        let types = &self.analysis.settings.types;
        let partition = editor.require_partition_with_nodes(&self.partition.label)?;
        let available = self.written_resources[parent]
            .take()
            .unwrap_or_else(|| partition.get_effective_min_resource(parent));
        let mut guarantees: Vec<_> = children
            .iter()
            .map(|&child| partition.get_effective_min_resource(child))
            .collect();
        for resource in 0..available.countable_amounts().len() {
            scale_guarantees_to_limit(&mut guarantees, resource, available[resource]);
        }
        for (&child, guarantee) in children.iter().zip(guarantees) {
            let key = self.format_key(child, Key::Capacity);
            editor.set_property(&key, &format_absolute_resource(types, &guarantee))?;
            if self.has_explicit_maximum(child) {
                let parent_max = partition
                    .get_effective_max_resource(parent)
                    .compute_componentwise_max(&available);
                let maximum = partition
                    .get_effective_max_resource(child)
                    .compute_componentwise_min(&parent_max)
                    .compute_componentwise_max(&guarantee);
                let key = self.format_key(child, Key::MaximumCapacity);
                editor.set_property(&key, &format_absolute_resource(types, &maximum))?;
            }
            self.written_resources[child] = Some(guarantee);
        }
        Ok(())
    }

    fn has_explicit_maximum(&self, id: QueueId) -> bool {
        let queue = &self.analysis.settings.queues[id];
        let Some(capacities) = queue.find_partition(&self.partition.label) else {
            return false;
        };
        capacities.maximum_percent != 100.0
            || matches!(
                capacities.maximum_vector,
                Some(CapacityVector::Mixed { .. })
            )
            || capacities.absolute_max.is_some()
    }

    fn write_relative_capacities(
        &self,
        editor: &mut Editor,
        parent: QueueId,
        children: &[QueueId],
    ) -> Result<()> {
        let settings = &self.analysis.settings;
        let capacity_mode = self.target.capacity_mode;
        let values_by_resource = self.compute_values_by_resource(parent, children)?;
        for (index, &child) in children.iter().enumerate() {
            let shares: Vec<_> = values_by_resource
                .iter()
                .map(|values| capacity_mode.with_value(values[index]))
                .collect();
            let is_unchanged = shares.iter().enumerate().all(|(resource, share)| {
                let parsed_share = share.with_value(f64::from(share.value() as f32));
                settings.get_capacity_value(child, &self.partition.label, resource) == parsed_share
            });
            if !is_unchanged || self.changes_queue_mode() {
                let key = self.format_key(child, Key::Capacity);
                editor.set_property(&key, &format_capacity(&settings.types, &shares))?;
            }
            self.write_relative_maximum(editor, parent, child)?;
        }
        let is_sum_zero = values_by_resource[MEMORY].iter().sum::<f64>() == 0.0;
        self.set_allow_zero_capacity_sum(editor, parent, is_sum_zero)
    }

    /// By resource index, the new value of each of `children`. A resource reuses the values for
    /// memory unless that is off by more than one unit and the queue mode allows vectors.
    fn compute_values_by_resource(
        &self,
        parent: QueueId,
        children: &[QueueId],
    ) -> Result<Vec<Vec<f64>>> {
        let resource_count = self.analysis.settings.types.countable_types().len();
        let memory_fractions = self.compute_child_fractions(parent, children, MEMORY)?;
        let memory_values = self.compute_relative_values(parent, &memory_fractions);
        let mut values_by_resource = vec![memory_values; resource_count];
        if self.target.is_legacy {
            return Ok(values_by_resource);
        }
        for (resource, values) in values_by_resource.iter_mut().enumerate().skip(1) {
            let fractions = self.compute_child_fractions(parent, children, resource)?;
            let parent_amount = self.partition.get_effective_min(parent)[resource] as f64;
            let mut pairs = fractions.iter().zip(&memory_fractions);
            if pairs.any(|(fraction, memory)| (fraction - memory).abs() * parent_amount > 1.0) {
                *values = self.compute_relative_values(parent, &fractions);
            }
        }
        Ok(values_by_resource)
    }

    fn compute_child_fractions(
        &self,
        parent: QueueId,
        children: &[QueueId],
        resource: usize,
    ) -> Result<Vec<f64>> {
        let tree = self.analysis.tree();
        let label = &self.partition.label;
        let fractions = compute_parent_fractions(self.analysis, parent, label, resource)
            .ok_or_else(|| Editor::build_no_nodes_error(label))?;
        Ok(children
            .iter()
            .map(|&child| fractions[tree[child].sibling_index])
            .collect())
    }

    /// The percentages or weights that give `fractions` of `parent`.
    fn compute_relative_values(&self, parent: QueueId, fractions: &[f64]) -> Vec<f64> {
        let is_weight = self.has_target_capacity_mode(CapacityValue::WEIGHT);
        let sum: f64 = fractions.iter().sum();
        let absolute_capacity = f64::from(self.partition.get_absolute_capacity(parent));
        let parent_fraction = if absolute_capacity > 0.0 {
            absolute_capacity
        } else {
            1.0
        };
        let fills_parent = self.target.is_legacy
            || is_weight
            || (1.0 - sum).abs() * parent_fraction < self.level_tolerance;
        let scale = if fills_parent && sum > 0.0 {
            100.0 / sum
        } else {
            100.0
        };
        let percentages: Vec<_> = fractions.iter().map(|fraction| fraction * scale).collect();
        if is_weight && let Some(weights) = find_smallest_weights(&percentages) {
            return weights;
        }
        let tolerance = RoundingTolerance {
            absolute: 100.0 * self.level_tolerance / parent_fraction,
        };
        round_values_preserving_sum(CapacityValue::PERCENT, &percentages, tolerance)
    }

    /// Converts a maximum that is a vector, or that absolute mode ignored, to a percentage of the
    /// parent's maximum.
    fn write_relative_maximum(
        &self,
        editor: &mut Editor,
        parent: QueueId,
        child: QueueId,
    ) -> Result<()> {
        let settings = &self.analysis.settings;
        let partition = self.partition;
        let key = self.format_key(child, Key::MaximumCapacity);
        let was_ignored = settings.is_legacy_mode() && settings.is_absolute(child);
        let needs_conversion = editor
            .configuration()
            .get(&key)
            .is_some_and(|text| was_ignored || text.contains('['));
        if !needs_conversion {
            return Ok(());
        }
        editor.require_partition_with_nodes(&partition.label)?;
        let parent_max = partition.get_effective_max(parent);
        let compute_share = |resource: usize| {
            let uses_memory = self.target.is_legacy || parent_max[resource] == 0;
            let resource = if uses_memory { MEMORY } else { resource };
            // Rounding may raise the guarantee, which must stay within the maximum.
            let margin = 2.0 * self.level_tolerance * partition.total[resource] as f64;
            let guarantee = partition.get_effective_min(child)[resource] as f64 + margin;
            let maximum = guarantee.max(partition.get_effective_max(child)[resource] as f64);
            let percent =
                round_up_to_shortest_decimal(100.0 * maximum / parent_max[resource].max(1) as f64);
            CapacityValue::Percent(percent.min(100.0))
        };
        let shares: Vec<_> = list_resource_indexes(settings).map(compute_share).collect();
        editor.set_property(&key, &format_capacity(&settings.types, &shares))
    }

    /// Sets `allow-zero-capacity-sum` where legacy queue mode requires it: if percentages add up to
    /// 0 under a parent with capacity, or to 100 under a parent without.
    fn set_allow_zero_capacity_sum(
        &self,
        editor: &mut Editor,
        parent: QueueId,
        is_sum_zero: bool,
    ) -> Result<()> {
        if !self.target.is_legacy
            || !self.has_target_capacity_mode(CapacityValue::PERCENT)
            || !Key::AllowZeroCapacitySum.is_read_by(self.analysis.settings.version)
        {
            return Ok(());
        }
        let parent_percent = if parent == QueueId::ROOT {
            Some(100.0)
        } else {
            let text = editor
                .configuration()
                .get(&self.format_key(parent, Key::Capacity));
            text.map_or(Some(0.0), |text| java::parse_float(&text))
        };
        if parent_percent.is_some_and(|percent| (percent > 0.0) == is_sum_zero) {
            let path = &self.analysis.tree()[parent].path;
            editor.set_property(&format_queue_key(path, Key::AllowZeroCapacitySum), "true")?;
        }
        Ok(())
    }

    fn has_target_capacity_mode(&self, share: CapacityValue) -> bool {
        self.target.capacity_mode.has_same_mode(share)
    }

    fn changes_queue_mode(&self) -> bool {
        self.target.is_legacy != self.analysis.settings.is_legacy_mode()
    }

    fn format_key(&self, id: QueueId, key: Key) -> String {
        format_label_key(&self.analysis.tree()[id].path, &self.partition.label, key)
    }
}

/// Scales `resource` in `guarantees` down if rounding has raised its sum above `limit`.
fn scale_guarantees_to_limit(guarantees: &mut [Resource], resource: usize, limit: i64) {
    let sum: i64 = guarantees.iter().map(|guarantee| guarantee[resource]).sum();
    if sum <= limit {
        return;
    }
    let exact_amounts: Vec<_> = guarantees
        .iter()
        .map(|guarantee| guarantee[resource] as f64 * limit as f64 / sum as f64)
        .collect();
    let tolerance = RoundingTolerance::RELATIVE_ONLY;
    let amounts = round_values_preserving_sum(CapacityValue::ABSOLUTE, &exact_amounts, tolerance);
    for (guarantee, amount) in guarantees.iter_mut().zip(amounts) {
        guarantee[resource] = amount as i64;
    }
}

/// Small integer weights in the ratio of `percentages`, if any: 50, 30 and 20 give 5, 3 and 2.
fn find_smallest_weights(percentages: &[f64]) -> Option<Vec<f64>> {
    let positive_count = percentages.iter().filter(|&&percent| percent > 0.0).count();
    let is_integer = |weight: f64| (weight - weight.round()).abs() <= 1e-5 * weight;
    for weight_sum in positive_count.max(1)..positive_count + 100 {
        let weights = percentages
            .iter()
            .map(|percent| percent * weight_sum as f64 / 100.0);
        if weights.clone().all(is_integer) {
            return Some(weights.map(f64::round).collect());
        }
    }
    None
}
