//! Rewrites the capacities of one parent's children until Hadoop gives each its target guarantee.
//!
//! A capacity that already gives its target keeps its text, and only a weight ever changes its
//! type. The caller chooses the targets.

use index_vec::IndexVec;

use super::rounding::{RoundingTolerance, round_value_within_tolerance};
use super::share::{clamp_absolute_memory, write_shares};
use super::value_search::{compute_percent_range, find_shortest_decimal, intersect_ranges};
use crate::Result;
use crate::config::queue_tree::{QueueId, QueueRange};
use crate::edit::editor::Editor;
use crate::edit::incremental_analysis::IncrementalAnalysis;
use crate::edit::settings_lookup::{has_capacity_mode, has_partition, list_resource_indexes};
use crate::model::analysis::Analysis;
use crate::model::capacity::{CapacityAdjustment, PartitionResources};
use crate::model::settings::{CapacityValue, Settings};
use crate::resource::{MEMORY, Resource};

/// The error, in resource units, of a scaled absolute resource. Hadoop rounds down at each level.
const SCALING_TOLERANCE: i64 = 2;

/// Hadoop computes absolute resources first, then percentages of the remainder, then weights.
const FIT_STAGES: [CapacityFitStage; 7] = [
    CapacityFitStage::Absolute,
    CapacityFitStage::Percent { margin: 0.0 },
    CapacityFitStage::Percent { margin: 0.25 },
    CapacityFitStage::Weight,
    CapacityFitStage::ReplaceWeights,
    CapacityFitStage::Percent { margin: 0.0 },
    CapacityFitStage::Percent { margin: 0.25 },
];

/// Children for which `is_exempt` is true need not reach their targets, and keep their percentages.
/// Changes nothing if the result is no closer to `targets`, or adds an error.
pub(crate) fn fit_child_capacities(
    editor: &mut Editor,
    analysis: &mut IncrementalAnalysis,
    parent: QueueId,
    label: &str,
    targets: &IndexVec<QueueId, Resource>,
    is_exempt: &dyn Fn(QueueId) -> bool,
) -> Result<()> {
    let fitter = &CapacityFitter {
        parent,
        label,
        targets,
        is_exempt,
    };
    let deviation = fitter.measure_deviation(analysis.update_analysis(editor)?);
    if deviation == 0.0 {
        return Ok(());
    }
    let edits = FIT_STAGES.map(|stage| move |editor: &mut Editor| fitter.run_stage(editor, stage));
    analysis.try_edits(editor, edits, |after| {
        fitter.measure_deviation(after) < deviation
    })
}

#[derive(Clone, Copy)]
enum CapacityFitStage {
    Absolute,
    Percent { margin: f64 },
    Weight,
    ReplaceWeights,
}

struct CapacityFitter<'a> {
    parent: QueueId,
    label: &'a str,
    targets: &'a IndexVec<QueueId, Resource>,
    is_exempt: &'a dyn Fn(QueueId) -> bool,
}

impl CapacityFitter<'_> {
    fn run_stage(&self, editor: &mut Editor, stage: CapacityFitStage) -> Result<()> {
        let Some(partition) = editor.analysis.find_partition(self.label) else {
            return Ok(());
        };
        let is_legacy = editor.analysis.settings.is_legacy_mode();
        match stage {
            CapacityFitStage::Absolute => self.fit_absolute_resources(editor, partition),
            CapacityFitStage::Percent { margin } => self.fit_percentages(editor, partition, margin),
            // Legacy queue mode has one weight for all resources, so no weight can correct the
            // rounding of each.
            CapacityFitStage::Weight | CapacityFitStage::ReplaceWeights if is_legacy => Ok(()),
            CapacityFitStage::Weight => self.fit_weights(editor, partition),
            CapacityFitStage::ReplaceWeights => self.replace_weights(editor, partition),
        }
    }

    fn fit_absolute_resources(
        &self,
        editor: &mut Editor,
        partition: &PartitionResources,
    ) -> Result<()> {
        let settings = &editor.analysis.settings;
        let is_legacy = settings.is_legacy_mode();
        let is_off_target = |id, resource| {
            let adjustment = partition.get_calculation_step(id, resource).adjustment;
            let is_scaled = adjustment == Some(CapacityAdjustment::Scaled);
            let tolerance = if is_scaled && is_legacy {
                SCALING_TOLERANCE
            } else {
                0
            };
            self.compute_surplus(partition, id, resource).abs() > tolerance
        };
        // Hadoop scales siblings together, so if one is off target, all must be rewritten.
        let needs_rewrite: Vec<_> = list_resource_indexes(settings)
            .map(|resource| {
                self.list_children_by_capacity_mode(settings, resource, CapacityValue::ABSOLUTE)
                    .any(|id| is_off_target(id, resource))
            })
            .collect();
        if !needs_rewrite.contains(&true) {
            return Ok(());
        }
        for child in self.list_children(settings) {
            // In legacy queue mode, children must not be configured with more than their parent.
            let ids = if is_legacy {
                settings.tree.get_subtree_ids(child)
            } else {
                QueueRange::from_id(child)
            };
            for id in ids.filter(|&id| has_partition(settings, id, self.label)) {
                write_shares(editor, id, self.label, |resource| {
                    let is_absolute = has_capacity_mode(
                        settings,
                        id,
                        self.label,
                        resource,
                        CapacityValue::ABSOLUTE,
                    );
                    if !is_absolute || !(needs_rewrite[resource] || is_legacy) {
                        return None;
                    }
                    let target = CapacityValue::Absolute(self.targets[id][resource] as f64);
                    Some(clamp_absolute_memory(settings, id, resource, target))
                })?;
            }
        }
        Ok(())
    }

    fn fit_percentages(
        &self,
        editor: &mut Editor,
        partition: &PartitionResources,
        margin: f64,
    ) -> Result<()> {
        let settings = &editor.analysis.settings;
        let base_amounts: Vec<_> = list_resource_indexes(settings)
            .map(|resource| self.compute_percent_base(settings, partition, resource))
            .collect();
        for id in self.list_children(settings) {
            let is_off_target = |resource| {
                has_capacity_mode(settings, id, self.label, resource, CapacityValue::PERCENT)
                    && self.compute_surplus(partition, id, resource) != 0
            };
            if (self.is_exempt)(id) || !list_resource_indexes(settings).any(is_off_target) {
                continue;
            }
            let compute_range = |resource: usize| {
                compute_percent_range(self.targets[id][resource], base_amounts[resource], margin)
            };
            let ranges: Vec<_> = list_resource_indexes(settings).map(compute_range).collect();
            let intersection = intersect_ranges(&ranges);
            let stays_uniform = settings.is_legacy_mode()
                || (settings.has_uniform_capacity(id, self.label) && !intersection.is_empty());
            write_shares(editor, id, self.label, |resource| {
                let range = if stays_uniform && intersection.is_empty() {
                    &ranges[MEMORY]
                } else if stays_uniform {
                    &intersection
                } else if is_off_target(resource) {
                    &ranges[resource]
                } else {
                    return None;
                };
                let percent = find_shortest_decimal(range.clone()).min(100.0);
                Some(CapacityValue::Percent(percent))
            })?;
        }
        Ok(())
    }

    /// The amount that a share of 100% gives.
    fn compute_percent_base(
        &self,
        settings: &Settings,
        partition: &PartitionResources,
        resource: usize,
    ) -> f64 {
        if settings.is_legacy_mode() {
            return partition.compute_unrounded_min(self.parent, resource);
        }
        let absolute_amount: i64 = self
            .list_children_by_capacity_mode(settings, resource, CapacityValue::ABSOLUTE)
            .map(|id| partition.get_effective_min(id)[resource])
            .sum();
        (partition.get_effective_min(self.parent)[resource] - absolute_amount) as f64
    }

    fn fit_weights(&self, editor: &mut Editor, partition: &PartitionResources) -> Result<()> {
        let settings = &editor.analysis.settings;
        let weights_per_unit: Vec<_> = list_resource_indexes(settings)
            .map(|resource| self.compute_weight_per_unit(settings, partition, resource))
            .collect();
        for id in self.list_children(settings) {
            write_shares(editor, id, self.label, |resource| {
                if !has_capacity_mode(settings, id, self.label, resource, CapacityValue::WEIGHT) {
                    return None;
                }
                let weight_per_unit = weights_per_unit[resource]?;
                let exact = self.targets[id][resource] as f64 * weight_per_unit;
                let tolerance = RoundingTolerance {
                    absolute: 0.1 * weight_per_unit,
                };
                Some(CapacityValue::Weight(round_value_within_tolerance(
                    exact, tolerance,
                )))
            })?;
        }
        Ok(())
    }

    /// The ratio at which the child with the largest target keeps its weight. `None` if all
    /// children with weights are on target.
    fn compute_weight_per_unit(
        &self,
        settings: &Settings,
        partition: &PartitionResources,
        resource: usize,
    ) -> Option<f64> {
        let list_weighted =
            || self.list_children_by_capacity_mode(settings, resource, CapacityValue::WEIGHT);
        if list_weighted().all(|id| self.compute_surplus(partition, id, resource) == 0) {
            return None;
        }
        let largest = list_weighted().max_by_key(|&id| self.targets[id][resource])?;
        let configured_weight = settings
            .get_capacity_value(largest, self.label, resource)
            .value();
        let weight = if configured_weight > 0.0 {
            configured_weight
        } else {
            1.0
        };
        Some(weight / self.targets[largest][resource].max(1) as f64)
    }

    /// Weights divide the whole remainder, so they become percentages if the targets leave capacity
    /// unassigned.
    fn replace_weights(&self, editor: &mut Editor, partition: &PartitionResources) -> Result<()> {
        let settings = &editor.analysis.settings;
        let has_surplus = |resource| {
            let surplus: i64 = self
                .list_children_by_capacity_mode(settings, resource, CapacityValue::WEIGHT)
                .map(|id| self.compute_surplus(partition, id, resource))
                .sum();
            surplus > 1
        };
        let is_replaced: Vec<_> = list_resource_indexes(settings).map(has_surplus).collect();
        for id in self.list_children(settings) {
            write_shares(editor, id, self.label, |resource| {
                let is_weight =
                    has_capacity_mode(settings, id, self.label, resource, CapacityValue::WEIGHT);
                (is_weight && is_replaced[resource]).then_some(CapacityValue::PERCENT)
            })?;
        }
        Ok(())
    }

    /// The sum of the children's distances from their targets, as fractions of the partition.
    fn measure_deviation(&self, analysis: &Analysis) -> f64 {
        let Some(partition) = analysis.find_partition(self.label) else {
            return 0.0;
        };
        let mut deviation = 0.0;
        for id in self.list_children(&analysis.settings) {
            if (self.is_exempt)(id) {
                continue;
            }
            for resource in list_resource_indexes(&analysis.settings) {
                let distance = self.compute_surplus(partition, id, resource).unsigned_abs();
                deviation += distance as f64 / partition.total[resource].max(1) as f64;
            }
        }
        deviation
    }

    /// The effective minimum of queue `id` minus its target.
    fn compute_surplus(&self, partition: &PartitionResources, id: QueueId, resource: usize) -> i64 {
        partition.get_effective_min(id)[resource] - self.targets[id][resource]
    }

    /// The children that are configured on the partition.
    fn list_children(&self, settings: &Settings) -> impl Iterator<Item = QueueId> {
        let children = settings.tree.iter_children(self.parent);
        children.filter(|&id| has_partition(settings, id, self.label))
    }

    fn list_children_by_capacity_mode(
        &self,
        settings: &Settings,
        resource: usize,
        capacity_mode: CapacityValue,
    ) -> impl Iterator<Item = QueueId> {
        self.list_children(settings)
            .filter(move |&id| has_capacity_mode(settings, id, self.label, resource, capacity_mode))
    }
}
