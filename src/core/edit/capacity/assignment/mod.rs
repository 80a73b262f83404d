//! Gives a new queue its requested capacity on one partition, from the unassigned capacity and from
//! the donors, which are the siblings that may be reduced.
//!
//! A request is met exactly, or rejected with the shortfall. A value is in the unit of the queue's
//! capacity mode, and an amount is an effective resource. The queue is already in the tree.

mod amounts;
mod availability;
mod validation;

use std::ops::Range;

use super::request::CapacityRequest;
use super::rounding::{
    MAX_DECIMALS, RoundingTolerance, convert_share_to_decimal, round_value_within_tolerance,
};
use super::serialization::format_capacity;
use super::share::clamp_absolute_memory;
use super::sibling_group::{RedistributionOptions, SiblingGroup};
use super::siblings::write_share_updates;
use crate::Result;
use crate::base::display::format_percent;
use crate::config::keys::{Key, format_label_key};
use crate::config::queue_tree::QueueId;
use crate::edit::command::RedistributionMode;
use crate::edit::editor::Editor;
use crate::edit::settings_lookup::{has_capacity_mode, has_partition};
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::model::settings::CapacityValue;
use crate::resource::MEMORY;

const EPSILON: f64 = 1e-6;

pub(crate) struct CapacityAssignment<'a> {
    /// Contains the new queue, with a capacity of zero.
    pub(crate) analysis: &'a Analysis,
    pub(crate) id: QueueId,
    pub(crate) parent: QueueId,
    pub(crate) label: &'a str,
    pub(crate) options: RedistributionOptions<'a>,
    /// The capacity mode that the queue must use, by resource index.
    pub(crate) capacity_modes: Vec<CapacityValue>,
}

impl<'a> CapacityAssignment<'a> {
    pub(crate) fn assign_capacity(
        &self,
        editor: &mut Editor,
        request: &CapacityRequest,
    ) -> Result<()> {
        match (request, self.find_partition_with_nodes()) {
            (CapacityRequest::Weight(weight), _) => {
                let weight = round_share_to_precision(editor, CapacityValue::Weight(*weight));
                self.assign_weight(editor, weight)
            }
            (_, Some(partition)) if self.needs_amount_transfer(request) => {
                self.transfer_amounts(editor, partition, request)
            }
            (CapacityRequest::EqualShare, _) => self.assign_equal_share(editor),
            (CapacityRequest::Percent(percent), _) => {
                let percent = round_share_to_precision(editor, CapacityValue::Percent(*percent));
                self.assign_percent(editor, percent)
            }
            (CapacityRequest::Amounts(amounts), _) => self.assign_amounts(editor, amounts),
        }
    }

    fn assign_equal_share(&self, editor: &mut Editor) -> Result<()> {
        let fraction = self.compute_equal_fraction();
        let compute_value = |resource: usize| {
            let exact = self.convert_fraction_to_value(resource, fraction);
            match self.capacity_modes[resource] {
                CapacityValue::Weight(_)
                    if *self.options.mode == RedistributionMode::Disabled
                        || self.sum_sibling_values(resource) == 0.0 =>
                {
                    1.0
                }
                CapacityValue::Absolute(_) => exact.floor(),
                _ => round_value_within_tolerance(exact, RoundingTolerance::RELATIVE_ONLY),
            }
        };
        let values: Vec<_> = self.list_resource_indexes().map(compute_value).collect();
        // An equal share from a single donor must not be capped silently.
        if self.has_single_donor() {
            self.validate_available_share(MEMORY, values[MEMORY], &format_percent(fraction))?;
        }
        self.write_capacity_values(editor, &values)
    }

    fn assign_percent(&self, editor: &mut Editor, percent: f64) -> Result<()> {
        let fraction = percent / 100.0;
        let mut values = Vec::new();
        for resource in self.list_resource_indexes() {
            let exact = self.convert_fraction_to_value(resource, fraction);
            let value = match self.capacity_modes[resource] {
                CapacityValue::Percent(_) => percent,
                CapacityValue::Weight(_) => {
                    self.validate_weight_fraction(resource, fraction)?;
                    round_value_within_tolerance(
                        exact,
                        RoundingTolerance {
                            absolute: exact * 1e-7,
                        },
                    )
                }
                CapacityValue::Absolute(_) if self.compute_absolute_total(resource).is_none() => {
                    return Err(Editor::build_no_nodes_error(self.label));
                }
                CapacityValue::Absolute(_) => (exact + EPSILON).floor(),
            };
            values.push(value);
        }
        let request_text = format!("{percent}%");
        for resource in self.list_resource_indexes() {
            self.validate_available_share(resource, values[resource], &request_text)?;
        }
        self.write_capacity_values(editor, &values)
    }

    fn assign_weight(&self, editor: &mut Editor, weight: f64) -> Result<()> {
        let settings = &self.analysis.settings;
        let is_first_child = self.list_siblings().next().is_none();
        let accepts_weight = (is_first_child && settings.version.has_weights_and_vectors())
            || !settings.is_legacy_mode()
            || self.capacity_modes[MEMORY].has_same_mode(CapacityValue::WEIGHT);
        let request_text = format!("{weight}w");
        if !accepts_weight {
            return Err(self.build_rejection(&request_text, "its siblings do not use weights"));
        }
        let resource_count = self.capacity_modes.len();
        let weighted = Self {
            capacity_modes: vec![CapacityValue::WEIGHT; resource_count],
            ..*self
        };
        let available = weighted.compute_available_share(MEMORY);
        if weight > available + EPSILON {
            let format_weight = |value| CapacityValue::Weight(value).format_number() + "w";
            return Err(self.build_shortfall_rejection(
                &request_text,
                &format_weight(available),
                &format_weight(weight - available),
            ));
        }
        weighted.write_capacity_values(editor, &vec![weight; resource_count])
    }

    /// Writes the queue's capacity from `values`, each capped at the available value, and reduces
    /// the donors accordingly.
    fn write_capacity_values(&self, editor: &mut Editor, values: &[f64]) -> Result<()> {
        let settings = &self.analysis.settings;
        let compute_capped_value =
            |resource: usize| values[resource].min(self.compute_available_share(resource));
        write_share_updates(editor, self.label, None, |resource| {
            let donated = compute_capped_value(resource) - self.compute_unassigned_share(resource);
            if donated <= 0.0 || self.scales_siblings_implicitly(resource) {
                return Ok(Vec::new());
            }
            let group = self.build_sibling_group(resource);
            let donors = group.list_adjustable_members(Some(self.id), self.options);
            Ok(group.distribute_change_to_members(&donors, -donated, self.options.mode))
        })?;
        // The new queue has no mode yet, so it takes that of a sibling or the parent.
        let reference_queue = self.list_siblings().next().unwrap_or(self.parent);
        let build_share = |resource: usize| {
            let share = self.capacity_modes[resource].with_value(compute_capped_value(resource));
            clamp_absolute_memory(settings, reference_queue, resource, share)
        };
        let shares: Vec<_> = self.list_resource_indexes().map(build_share).collect();
        editor.set_property(
            &self.format_capacity_key(),
            &format_capacity(&settings.types, &shares),
        )
    }

    /// Whether no single capacity mode can express both `request` and the siblings' capacities.
    fn needs_amount_transfer(&self, request: &CapacityRequest) -> bool {
        let settings = &self.analysis.settings;
        if settings.is_legacy_mode() {
            return false;
        }
        if matches!(request, CapacityRequest::Amounts(amounts) if amounts.len() > 1) {
            return true;
        }
        let capacity_mode = self.capacity_modes[MEMORY];
        let is_absolute = capacity_mode.has_same_mode(CapacityValue::ABSOLUTE);
        let is_compatible = |id| {
            let has_same_type =
                |resource| has_capacity_mode(settings, id, self.label, resource, capacity_mode);
            self.list_resource_indexes().all(has_same_type)
                && (is_absolute || settings.has_uniform_capacity(id, self.label))
        };
        !self.list_configured_siblings().all(is_compatible)
    }

    fn compute_equal_fraction(&self) -> f64 {
        let queue_count = 1 + self.list_configured_siblings().count();
        1.0 / queue_count as f64
    }

    fn has_single_donor(&self) -> bool {
        matches!(self.options.mode, RedistributionMode::SingleSibling(_))
    }

    fn is_donor(&self, id: QueueId) -> bool {
        *self.options.mode != RedistributionMode::Disabled
            && self
                .options
                .can_change_queue(&self.analysis.tree()[id].path)
    }

    fn build_sibling_group(&self, resource: usize) -> SiblingGroup<'a> {
        let capacity_mode = self.capacity_modes[resource];
        SiblingGroup::new(
            self.analysis,
            self.parent,
            self.label,
            resource,
            capacity_mode,
        )
    }

    fn sum_sibling_values(&self, resource: usize) -> f64 {
        self.build_sibling_group(resource).sum_capacity_values()
    }

    fn list_siblings(&self) -> impl Iterator<Item = QueueId> {
        let children = self.analysis.tree().iter_children(self.parent);
        children.filter(|&id| id != self.id)
    }

    fn list_configured_siblings(&self) -> impl Iterator<Item = QueueId> {
        self.list_siblings()
            .filter(|&id| has_partition(&self.analysis.settings, id, self.label))
    }

    fn list_resource_indexes(&self) -> Range<usize> {
        0..self.capacity_modes.len()
    }

    fn find_partition_with_nodes(&self) -> Option<&'a PartitionResources> {
        self.analysis.find_partition_with_nodes(self.label)
    }

    fn format_capacity_key(&self) -> String {
        let path = &self.analysis.tree()[self.id].path;
        format_label_key(path, self.label, Key::Capacity)
    }
}

/// Rounds `share` to the precision that Hadoop reads, so that the donors lose exactly that value.
fn round_share_to_precision(editor: &mut Editor, share: CapacityValue) -> f64 {
    let scale = 10f64.powi(MAX_DECIMALS);
    let rounded = (convert_share_to_decimal(share) * scale).round() / scale;
    if rounded != share.value() {
        editor.add_message(format!(
            "{} is rounded to {rounded}, because Hadoop reads it in single precision.",
            share.value()
        ));
    }
    rounded
}
