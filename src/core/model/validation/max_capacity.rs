//! Validates each queue's capacity on one partition against its maximum and its parent's.

use crate::base::display::{format_label_suffix, format_percent};
use crate::config::keys::{Key, format_label_key};
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::model::capacity::StartupPartition;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::{AbsoluteResource, CapacityValue, QueueCapacities, Settings};
use crate::resource::{Resource, ResourceCalculator};

/// The inputs for comparing absolute resources. The totals are zero at startup.
#[derive(Clone, Copy)]
pub(super) struct ResourceComparisonContext<'a> {
    pub(crate) calculator: ResourceCalculator,
    pub(crate) cluster_total: &'a Resource,
    pub(crate) partition_total: &'a Resource,
}

pub(super) fn validate_max_capacities(
    startup: &StartupPartition,
    context: ResourceComparisonContext,
    errors: &mut Vec<Diagnostic>,
) {
    for (id, capacities) in startup.capacities.iter_enumerated() {
        let Some(capacities) = capacities else {
            continue;
        };
        let validator = MaxCapacityValidator {
            startup,
            settings: startup.settings,
            context,
            id,
            capacities,
        };
        errors.extend(
            validator
                .validate_max_within_parent()
                .or_else(|| validator.validate_min_within_max()),
        );
        errors.extend(validator.validate_capacity_within_max());
        if startup.settings.is_legacy_mode() {
            errors.extend(validator.validate_children_within_parent());
            errors.extend(validator.validate_label_in_parent());
        } else {
            errors.extend(validator.validate_max_is_not_weight());
            errors.extend(validator.validate_types_declared());
        }
    }
}

struct MaxCapacityValidator<'a> {
    startup: &'a StartupPartition<'a>,
    settings: &'a Settings,
    context: ResourceComparisonContext<'a>,
    id: QueueId,
    capacities: &'a QueueCapacities,
}

impl MaxCapacityValidator<'_> {
    fn validate_max_within_parent(&self) -> Option<Diagnostic> {
        let maximum = self.capacities.absolute_max.as_ref()?;
        let parent_maximum = self.startup.absolute_maxes[self.parent()?]?;
        if !self.is_greater(maximum, parent_maximum, self.context.cluster_total) {
            return None;
        }
        let cause = format!(
            "has a maximum-capacity of {}, above its parent's {}",
            self.format_resource(maximum),
            self.format_resource(parent_maximum)
        );
        Some(self.build_error(
            DiagnosticCode::MaximumAboveParent,
            Key::MaximumCapacity,
            &cause,
        ))
    }

    /// Compares absolute resources.
    fn validate_min_within_max(&self) -> Option<Diagnostic> {
        let is_inherited = self.capacities.absolute_max.is_none();
        if is_inherited && !self.settings.version.checks_inherited_maximum() {
            return None;
        }
        let maximum = self.startup.absolute_maxes[self.id]?;
        let types = &self.settings.types;
        let minimum = match &self.capacities.absolute_min {
            Some(minimum) => minimum,
            None => &AbsoluteResource::from_declared_units(types.create_zero_resource(), types),
        };
        if !self.is_greater(minimum, maximum, self.context.cluster_total) {
            return None;
        }
        let cause = format!(
            "is guaranteed {}, above its maximum of {}",
            self.format_resource(minimum),
            self.format_resource(maximum)
        );
        Some(self.build_error(DiagnosticCode::CapacityAboveMaximum, Key::Capacity, &cause))
    }

    /// Compares fractions of the partition, for the queue and then for its `leaf-queue-template`.
    fn validate_capacity_within_max(&self) -> Option<Diagnostic> {
        let startup = self.startup;
        let exceeds_maximum =
            |id: QueueId| startup.absolute_capacities[id] > startup.absolute_max_capacities[id];
        if !self.settings.version.checks_capacity_against_maximum()
            || self.parent().is_some_and(exceeds_maximum)
        {
            return None;
        }
        let capacity = startup.absolute_capacities[self.id];
        let maximum = startup.absolute_max_capacities[self.id];
        if capacity > maximum {
            return Some(self.report_excess_fraction("is guaranteed", capacity, maximum));
        }

        let templates = &self.settings.queues[self.id].template;
        let template = templates
            .iter()
            .find(|template| template.label == startup.label)?;
        let leaf_capacity = capacity * template.to_fraction();
        let leaf_maximum = maximum * template.to_maximum_fraction().max(0.0);
        if leaf_capacity > leaf_maximum {
            let predicate = "would guarantee an auto-created leaf";
            return Some(self.report_excess_fraction(predicate, leaf_capacity, leaf_maximum));
        }
        None
    }

    fn report_excess_fraction(&self, predicate: &str, capacity: f32, maximum: f32) -> Diagnostic {
        let cause = format!(
            "{predicate} {} of the partition, above its maximum of {}",
            format_percent(capacity.into()),
            format_percent(maximum.into())
        );
        self.build_error(
            DiagnosticCode::CapacityAboveMaximum,
            Key::MaximumCapacity,
            &cause,
        )
    }

    fn validate_children_within_parent(&self) -> Option<Diagnostic> {
        let minimum = self.capacities.absolute_min.as_ref()?;
        if !self.settings.tree.has_children(self.id) {
            return None;
        }
        let children_sum = self.startup.sum_children_absolute_min(self.id);
        if !self.is_greater(&children_sum, minimum, self.context.partition_total) {
            return None;
        }
        let cause = format!(
            "has a capacity of {}, but its children add up to {}",
            self.format_resource(minimum),
            self.format_resource(&children_sum)
        );
        Some(self.build_error(DiagnosticCode::ChildrenExceedParent, Key::Capacity, &cause))
    }

    fn validate_label_in_parent(&self) -> Option<Diagnostic> {
        let is_configured_in_parent = self.startup.capacities[self.parent()?].is_some();
        if is_configured_in_parent
            || !self.settings.is_absolute(self.id)
            || self.settings.version.uses_parent_labels()
        {
            return None;
        }
        let cause = "has absolute resources, but its parent has no capacity in that partition";
        Some(self.build_error(DiagnosticCode::LabelMissingInParent, Key::Capacity, cause))
    }

    fn validate_max_is_not_weight(&self) -> Option<Diagnostic> {
        let values = self.capacities.maximum_vector.as_ref()?.declared_values();
        let has_weight = values
            .iter()
            .any(|value| matches!(value, CapacityValue::Weight(_)));
        let is_calculated =
            self.capacities.vector.is_some() && self.startup.capacities[self.parent()?].is_some();
        if !has_weight || !is_calculated {
            return None;
        }
        let cause = "has a weight in maximum-capacity, which accepts only percentages and absolute \
                     resources";
        Some(self.build_error(DiagnosticCode::WeightAsMaximum, Key::MaximumCapacity, cause))
    }

    fn validate_types_declared(&self) -> Option<Diagnostic> {
        let tree = &self.settings.tree;
        let (type_name, _) = self
            .capacities
            .vector
            .as_ref()?
            .undeclared_values()
            .first()?;
        let is_checked = self.id != QueueId::ROOT
            && tree.has_children(self.id)
            && tree[self.id].kind != QueueKind::Managed;
        if !is_checked {
            return None;
        }
        let cause = format!(
            "has {type_name} in its capacity, which the open files do not declare as a resource \
             type. Hadoop accepts that only in a leaf"
        );
        Some(self.build_error(
            DiagnosticCode::UndeclaredTypeInParent,
            Key::Capacity,
            &cause,
        ))
    }

    fn parent(&self) -> Option<QueueId> {
        self.settings.tree[self.id].parent
    }

    /// Whether the resource calculator ranks `left` above `right`, as shares of `total`.
    fn is_greater(
        &self,
        left: &AbsoluteResource,
        right: &AbsoluteResource,
        total: &Resource,
    ) -> bool {
        let calculator = self.context.calculator;
        let ordering = if total.is_zero() {
            left.compare_at_startup(right, calculator)
        } else {
            calculator.compare_resources(total, &left.resource, &right.resource)
        };
        ordering.is_gt()
    }

    fn format_resource(&self, absolute: &AbsoluteResource) -> String {
        self.settings.types.format_resource(&absolute.resource)
    }

    /// `cause` continues the sentence after the queue's path and the label.
    fn build_error(&self, code: DiagnosticCode, key: Key, cause: &str) -> Diagnostic {
        let path = &self.settings.tree[self.id].path;
        let label = self.startup.label;
        let message = format!("{path}{} {cause}.", format_label_suffix(label));
        Diagnostic::new(code, message)
            .with_queue(self.id)
            .with_key(format_label_key(path, label, key))
    }
}
