//! Makes siblings add up again while keeping the capacities that the user has just edited.
//!
//! The undo history selects those capacities. The arithmetic is in `sibling_group`.

use rustc_hash::FxHashSet;

use super::rounding::{RoundingTolerance, round_value_within_tolerance};
use super::sibling_group::{RedistributionOptions, ShareUpdate, SiblingGroup};
use super::siblings::{rebalance_siblings, write_share_updates};
use super::value_search::{CandidateMeasurement, write_closest_value};
use crate::base::display::{format_list, format_percent};
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::edit::command::RedistributionMode;
use crate::edit::editor::Editor;
use crate::edit::queues::validate_child_path;
use crate::edit::settings_lookup::has_capacity_mode;
use crate::model::analysis::Analysis;
use crate::model::settings::CapacityValue;
use crate::resource::MEMORY;
use crate::{Error, Result};

pub(crate) fn rebalance_children(
    editor: &mut Editor,
    parent: QueueId,
    label: &str,
    options: RedistributionOptions,
) -> Result<()> {
    let analysis = editor.analysis;
    let tree = analysis.tree();
    let mut edited = list_recently_edited_children(editor, parent, label);
    let step_count = edited.len();
    let mut seen = FxHashSet::default();
    edited.retain(|&id| seen.insert(id));
    if let RedistributionMode::SingleSibling(path) = options.mode {
        validate_child_path(tree, parent, path)?;
        edited.retain(|&id| tree[id].path != *path);
    }

    let weights = SiblingGroup::new(analysis, parent, label, MEMORY, CapacityValue::WEIGHT);
    let has_selected_donors = match options.mode {
        RedistributionMode::SingleSibling(_) => true,
        RedistributionMode::Proportional => tree
            .iter_children(parent)
            .any(|id| options.is_locked(&tree[id].path) && !edited.contains(&id)),
        RedistributionMode::Equal | RedistributionMode::Disabled => false,
    };
    if weights.sum_capacity_values() > 0.0 && has_selected_donors {
        return rebalance_weights(editor, parent, label, options, &edited, step_count);
    }

    // If not all edited values can be kept, the oldest edits are overridden first.
    for preserved_count in (1..=edited.len()).rev() {
        let (preserved, overridden) = edited.split_at(preserved_count);
        let locked = extend_locked_paths(tree, options, preserved);
        let options = RedistributionOptions {
            mode: options.mode,
            locked: &locked,
        };
        let result = editor.try_edit(|editor| rebalance_siblings(editor, parent, label, options));
        if result.is_ok() {
            report_overridden_edits(editor, overridden, options);
            return Ok(());
        }
    }
    rebalance_siblings(editor, parent, label, options)?;
    report_overridden_edits(editor, &edited, options);
    Ok(())
}

/// The child that each recent undo step edited, newest first. The list ends at the first step that
/// changed anything but one child's `capacity` on `label`.
fn list_recently_edited_children(editor: &Editor, parent: QueueId, label: &str) -> Vec<QueueId> {
    let tree = editor.analysis.tree();
    let mut children = Vec::new();
    for names in editor.history.iter_changed_names(editor.configuration()) {
        let [name] = names.as_slice() else { break };
        let address = PropertyAddress::parse(name);
        if address.key != Some(Key::Capacity) || address.label != label {
            break;
        }
        match tree.find_queue_by_path(address.queue_path) {
            Some(id) if tree[id].parent == Some(parent) => children.push(id),
            _ => break,
        }
    }
    children
}

/// The locked paths of `options`, followed by the paths of `ids`.
fn extend_locked_paths(
    tree: &QueueTree,
    options: RedistributionOptions,
    ids: &[QueueId],
) -> Vec<String> {
    let paths = ids.iter().map(|&id| tree[id].path.to_string());
    options.locked.iter().cloned().chain(paths).collect()
}

fn report_overridden_edits(
    editor: &mut Editor,
    edited: &[QueueId],
    options: RedistributionOptions,
) {
    let tree = editor.analysis.tree();
    let paths: Vec<_> = edited
        .iter()
        .map(|&id| tree[id].path.as_str())
        .filter(|path| options.can_change_queue(path))
        .collect();
    if !paths.is_empty() {
        let paths = format_list(paths);
        editor.add_message(format!("The edited capacity of {paths} had to change too."));
    }
}

/// An edited weight changes the guarantee of every sibling. This keeps the guarantees of `edited`,
/// restores those that the non-donors had `step_count` undo steps ago, and takes the difference
/// from the donors.
fn rebalance_weights(
    editor: &mut Editor,
    parent: QueueId,
    label: &str,
    options: RedistributionOptions,
    edited: &[QueueId],
    step_count: usize,
) -> Result<()> {
    let current = editor.analysis;
    let tree = current.tree();
    let Some(&last_edited) = edited.first() else {
        return Err(Error::rejected_command(format!(
            "the weights below {} always add up; edit another queue's capacity first",
            tree[parent].path
        )));
    };
    let earlier_configuration = editor
        .history
        .rewind_configuration(editor.configuration(), step_count);
    let cluster = &editor.draft.clusters.current;
    let earlier = Analysis::new(&earlier_configuration, cluster, current.settings.version)?;
    let locked = extend_locked_paths(tree, options, edited);
    let rebalancer = WeightRebalancer {
        current,
        earlier: &earlier,
        parent,
        label,
        options: RedistributionOptions {
            mode: options.mode,
            locked: &locked,
        },
        edited,
        last_edited,
    };
    rebalancer.write_closest_weights(editor)
}

/// Restores the sum that the weights of one parent's children had before the recent edits.
struct WeightRebalancer<'a> {
    current: &'a Analysis,
    /// The analysis before the recent edits.
    earlier: &'a Analysis,
    parent: QueueId,
    label: &'a str,
    /// Locks the edited queues too.
    options: RedistributionOptions<'a>,
    edited: &'a [QueueId],
    last_edited: QueueId,
}

impl<'a> WeightRebalancer<'a> {
    /// Where effective resources are known, searches for the weight of `last_edited` that changes
    /// the fewest guarantees after Hadoop's rounding.
    fn write_closest_weights(&self, editor: &mut Editor) -> Result<()> {
        let Self {
            parent,
            label,
            last_edited,
            ..
        } = *self;
        let settings = &self.current.settings;
        let tree = &settings.tree;
        let has_uniform_weight = |id| {
            settings.has_uniform_capacity(id, label)
                && has_capacity_mode(settings, id, label, MEMORY, CapacityValue::WEIGHT)
        };
        if !tree.iter_children(parent).all(has_uniform_weight) {
            return self.write_weights(editor, None);
        }
        let partition = self.current.find_partition_with_nodes(label);
        let Some((partition, earlier)) = partition.zip(self.earlier.find_partition(label)) else {
            return self.write_weights(editor, None);
        };
        let weight_sum = self
            .build_weight_group(self.earlier, MEMORY)
            .sum_capacity_values();
        let weight_per_unit =
            weight_sum / partition.get_effective_min(parent)[MEMORY].max(1) as f64;
        let is_non_donor = |id: &QueueId| {
            !self.edited.contains(id) && !self.options.can_change_queue(&tree[*id].path)
        };
        let guarantee = partition.get_effective_min(last_edited);
        let measure_result = |after: &Analysis| {
            let after = after.find_partition(label).unwrap_or(partition);
            let changed_non_donor_count = tree
                .iter_children(parent)
                .filter(is_non_donor)
                .filter(|&id| after.get_effective_min(id) != earlier.get_effective_min(id))
                .count();
            let new_guarantee = after.get_effective_min(last_edited);
            let is_guarantee_changed = new_guarantee != guarantee;
            CandidateMeasurement {
                amount: new_guarantee[MEMORY],
                side_effect_count: changed_non_donor_count + usize::from(is_guarantee_changed),
            }
        };
        write_closest_value(
            editor,
            guarantee[MEMORY],
            |amount| amount * weight_per_unit,
            |editor, weight| self.write_weights(editor, Some(weight)),
            measure_result,
        )?;
        Ok(())
    }

    /// `last_edited_weight` overrides the scaled weight of `last_edited`.
    fn write_weights(&self, editor: &mut Editor, last_edited_weight: Option<f64>) -> Result<()> {
        write_share_updates(editor, self.label, None, |resource| {
            self.compute_weights(resource, last_edited_weight)
        })
    }

    fn compute_weights(
        &self,
        resource: usize,
        last_edited_weight: Option<f64>,
    ) -> Result<Vec<ShareUpdate>> {
        let settings = &self.current.settings;
        let group = self.build_weight_group(self.current, resource);
        let current_sum = group.sum_capacity_values();
        let target_sum = self
            .build_weight_group(self.earlier, resource)
            .sum_capacity_values();
        if target_sum == 0.0 || current_sum == 0.0 {
            return Ok(Vec::new());
        }
        let mut updates = Vec::new();
        let mut donor_change = target_sum - current_sum;
        for &id in self.edited {
            if !has_capacity_mode(settings, id, self.label, resource, CapacityValue::WEIGHT) {
                continue;
            }
            let weight = match last_edited_weight {
                Some(weight) if id == self.last_edited => weight,
                _ => {
                    let exact = group.get_member_value(id) * target_sum / current_sum;
                    round_value_within_tolerance(
                        exact,
                        RoundingTolerance {
                            absolute: exact * 1e-7,
                        },
                    )
                }
            };
            donor_change += group.get_member_value(id) - weight;
            updates.push(group.build_update(id, weight));
        }
        let donors = group.list_adjustable_members(None, self.options);
        let available: f64 = donors.iter().map(|donor| donor.value).sum();
        if donors.is_empty() || available + donor_change < -1e-4 {
            return Err(Error::rejected_command(format!(
                "the unlocked queues have a shortfall of {} of {}",
                format_percent((-donor_change - available).abs() / target_sum),
                settings.tree[self.parent].path
            )));
        }
        updates.extend(group.distribute_change_to_members(
            &donors,
            donor_change,
            self.options.mode,
        ));
        Ok(updates)
    }

    fn build_weight_group(&self, analysis: &'a Analysis, resource: usize) -> SiblingGroup<'a> {
        SiblingGroup::new(
            analysis,
            self.parent,
            self.label,
            resource,
            CapacityValue::WEIGHT,
        )
    }
}
