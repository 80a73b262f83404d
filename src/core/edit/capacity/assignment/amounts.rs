//! Assignments in effective resources: requests for amounts, and siblings in mixed capacity modes.

use index_vec::IndexVec;

use super::{CapacityAssignment, EPSILON};
use crate::Result;
use crate::config::queue_tree::QueueId;
use crate::edit::capacity::guarantee_fit::fit_child_capacities;
use crate::edit::capacity::request::CapacityRequest;
use crate::edit::capacity::serialization::format_absolute_resource;
use crate::edit::capacity::sibling_group::distribute_change;
use crate::edit::capacity::value_search::{CandidateMeasurement, write_closest_value};
use crate::edit::editor::Editor;
use crate::edit::incremental_analysis::IncrementalAnalysis;
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::model::settings::CapacityValue;
use crate::resource::{MEMORY, Resource};

impl CapacityAssignment<'_> {
    /// Searches for the value, in the siblings' capacity mode, that gives the first of `amounts`.
    pub(super) fn assign_amounts(
        &self,
        editor: &mut Editor,
        amounts: &[(usize, i64)],
    ) -> Result<()> {
        let Some(&(resource, requested)) = amounts.first() else {
            return self.assign_equal_share(editor);
        };
        let is_absolute = self
            .capacity_modes
            .iter()
            .all(|share| share.has_same_mode(CapacityValue::ABSOLUTE));
        let Some(partition) = self.find_partition_with_nodes() else {
            if is_absolute {
                return self.assign_configured_amounts(editor, amounts);
            }
            return Err(Editor::build_no_nodes_error(self.label));
        };
        if !is_absolute && amounts.len() > 1 {
            let cause = "in legacy queue mode one percentage or weight applies to all resources";
            return Err(self.build_rejection("separate amounts", cause));
        }
        self.validate_available_amounts(partition, amounts)?;
        let estimate_value = |resource, amount: f64| {
            let fraction = amount / self.compute_parent_amount(partition, resource);
            self.convert_fraction_to_value(resource, fraction)
        };
        let write_value = |editor: &mut Editor, value: f64| {
            if !is_absolute {
                return self.write_capacity_values(editor, &vec![value; self.capacity_modes.len()]);
            }
            let fraction = requested as f64 / self.compute_parent_amount(partition, resource);
            let mut values: Vec<_> = self
                .list_resource_indexes()
                .map(|other| (self.convert_fraction_to_value(other, fraction) + EPSILON).floor())
                .collect();
            for &(other, amount) in amounts {
                values[other] = (estimate_value(other, amount as f64) - EPSILON).ceil();
            }
            values[resource] = value.ceil();
            self.write_capacity_values(editor, &values)
        };
        write_closest_value(
            editor,
            requested,
            |amount| estimate_value(resource, amount),
            write_value,
            |after| self.measure_candidate(partition, after, resource),
        )?;
        Ok(())
    }

    /// Values of different capacity modes are not comparable, so this computes each sibling's
    /// target in effective resources and fits the capacities to those.
    pub(super) fn transfer_amounts(
        &self,
        editor: &mut Editor,
        partition: &PartitionResources,
        request: &CapacityRequest,
    ) -> Result<()> {
        let guarantee = self.resolve_requested_resource(partition, request)?;
        let donors: Vec<_> = self
            .list_siblings()
            .filter(|&id| self.is_donor(id))
            .collect();
        let text = match request {
            CapacityRequest::Amounts(_) => {
                format_absolute_resource(&self.analysis.settings.types, &guarantee)
            }
            _ => "0".into(),
        };
        editor.set_property(&self.format_capacity_key(), &text)?;
        let mut targets = self.compute_target_guarantees(partition, &donors, guarantee);
        let Self {
            id, parent, label, ..
        } = *self;
        let mut analysis = IncrementalAnalysis::new(editor)?;
        fit_child_capacities(editor, &mut analysis, parent, label, &targets, &|_| false)?;

        // Single precision can round large amounts up until their sum exceeds the parent, and
        // Hadoop then scales all of them down. The largest donor absorbs that error.
        let after = analysis.update_analysis(editor)?.find_partition(label);
        let actual = after.map_or(0, |after| after.get_effective_min(id)[MEMORY]);
        if actual < targets[id][MEMORY]
            && let Some(donor) = donors
                .into_iter()
                .max_by_key(|&donor| targets[donor][MEMORY])
        {
            let margin = partition.get_effective_min(parent)[MEMORY] >> (f32::MANTISSA_DIGITS - 2);
            targets[donor][MEMORY] = (targets[donor][MEMORY] - margin).max(0);
            fit_child_capacities(editor, &mut analysis, parent, label, &targets, &|_| false)?;
        }
        Ok(())
    }

    /// Without nodes there are no effective resources, so configured amounts are compared.
    fn assign_configured_amounts(
        &self,
        editor: &mut Editor,
        amounts: &[(usize, i64)],
    ) -> Result<()> {
        let (first_resource, first_amount) = amounts[0];
        let total = self
            .compute_absolute_total(first_resource)
            .unwrap_or(f64::INFINITY);
        let fraction = first_amount as f64 / total.max(1.0);
        let mut values: Vec<_> = self
            .list_resource_indexes()
            .map(|resource| self.convert_fraction_to_value(resource, fraction).floor())
            .collect();
        for &(resource, amount) in amounts {
            let available = self.compute_available_share(resource) as i64;
            self.validate_amount(resource, amount, available)?;
            values[resource] = amount as f64;
        }
        self.write_capacity_values(editor, &values)
    }

    /// Converts `request` to amounts. An explicit amount above the available one is rejected, and
    /// an implied one is capped.
    fn resolve_requested_resource(
        &self,
        partition: &PartitionResources,
        request: &CapacityRequest,
    ) -> Result<Resource> {
        let parent_resource = partition.get_effective_min_resource(self.parent);
        let mut requested = match request {
            CapacityRequest::Percent(percent) => parent_resource.multiply(percent / 100.0),
            CapacityRequest::Amounts(amounts) => {
                self.validate_available_amounts(partition, amounts)?;
                let (first_resource, first_amount) = amounts[0];
                let fraction = first_amount as f64 / parent_resource[first_resource].max(1) as f64;
                let mut requested = parent_resource.multiply(fraction);
                for &(resource, amount) in amounts {
                    requested[resource] = amount;
                }
                requested
            }
            _ => parent_resource.multiply(self.compute_equal_fraction()),
        };
        let requires_all_resources = matches!(request, CapacityRequest::Percent(_));
        let requires_memory = *request != CapacityRequest::EqualShare || self.has_single_donor();
        for resource in self.list_resource_indexes() {
            let available = self.compute_available_amount(partition, resource);
            if requires_all_resources || (requires_memory && resource == MEMORY) {
                self.validate_amount(resource, requested[resource], available)?;
            }
            requested[resource] = requested[resource].min(available);
        }
        Ok(requested)
    }

    /// The effective minimum of every queue once the new queue has `guarantee`.
    fn compute_target_guarantees(
        &self,
        partition: &PartitionResources,
        donors: &[QueueId],
        guarantee: Resource,
    ) -> IndexVec<QueueId, Resource> {
        let ids = self.analysis.tree().ids();
        let mut targets: IndexVec<QueueId, _> = ids
            .map(|id| partition.get_effective_min_resource(id))
            .collect();
        for resource in self.list_resource_indexes() {
            let unassigned = self.compute_unassigned_amount(partition, resource);
            let change = -((guarantee[resource] - unassigned).max(0) as f64);
            let amounts: Vec<_> = donors
                .iter()
                .map(|&id| targets[id][resource] as f64)
                .collect();
            let new_amounts =
                distribute_change(CapacityValue::ABSOLUTE, &amounts, change, self.options.mode);
            for (&id, amount) in donors.iter().zip(new_amounts) {
                targets[id][resource] = amount as i64;
            }
        }
        targets[self.id] = guarantee;
        targets
    }

    fn measure_candidate(
        &self,
        before: &PartitionResources,
        after: &Analysis,
        resource: usize,
    ) -> CandidateMeasurement {
        let Some(after) = after.find_partition(self.label) else {
            return CandidateMeasurement {
                amount: 0,
                side_effect_count: 0,
            };
        };
        let amount = after.get_effective_min(self.id)[resource];
        let mut side_effect_count = 0;
        let mut donated = 0;
        for id in self.list_siblings() {
            if !self.is_donor(id) && before.get_effective_min(id) != after.get_effective_min(id) {
                side_effect_count += 1;
            }
            donated +=
                before.get_effective_min(id)[resource] - after.get_effective_min(id)[resource];
        }
        // Hadoop rounds each sibling down, so together they can lose more than the new queue gets.
        if donated > amount {
            side_effect_count += 1;
        }
        CandidateMeasurement {
            amount,
            side_effect_count,
        }
    }
}
