//! Validates one queue's settings, in isolation and against the values that it inherits.

use rustc_hash::FxHashSet;

use crate::base::{display, java};
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_label_key, format_queue_key, parse_weight_user};
use crate::config::queue_tree::{QueueId, QueueRange};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::{
    LabelAccess, QueueCapacities, QueueState, QueueTemplate, ResourceTypeField, Settings,
};
use crate::resource::{MEMORY, VCORES};

pub(super) fn validate_queue_settings(
    configuration: &Configuration,
    settings: &Settings,
    ids: QueueRange,
    errors: &mut Vec<Diagnostic>,
) {
    // Two checks traverse the ancestors of every leaf, so they run only if a queue sets their keys.
    let queues = &settings.queues;
    let has_default_labels = queues.iter().any(|queue| queue.default_label.is_some());
    let has_user_weights = queues.iter().any(|queue| !queue.user_weights.is_empty());
    for id in ids {
        let validator = QueueValidator { settings, id };
        let is_leaf = settings.tree[id].is_leaf();
        errors.extend_from_slice(&queues[id].diagnostics);
        errors.extend(validator.validate_state());
        errors.extend(validator.validate_maximum_allocation(configuration));
        errors.extend(validator.validate_lifetime());
        errors.extend(validator.validate_label_access());
        errors.extend(validator.validate_templates());
        if is_leaf && has_default_labels {
            errors.extend(validator.validate_default_label());
        }
        if is_leaf && has_user_weights {
            errors.extend(validator.validate_user_weights());
        }
    }
}

struct QueueValidator<'a> {
    settings: &'a Settings,
    id: QueueId,
}

/// One resource type of a queue's maximum allocation, and the key that sets it.
struct ConfiguredAllocation {
    resource_index: usize,
    amount: i64,
    key: Key,
}

impl QueueValidator<'_> {
    fn validate_state(&self) -> Option<Diagnostic> {
        let Self { settings, id } = *self;
        if settings.queues[id].state != Some(QueueState::Running) {
            return None;
        }
        let parent = settings.tree[id].parent?;
        let (ancestor, inherited_state) =
            settings.find_inherited_setting(parent, |queue| queue.state)?;
        if inherited_state != QueueState::Stopped {
            return None;
        }
        let message = format!(
            "{} is set to RUNNING under {}, which is STOPPED.",
            self.path(),
            settings.tree[ancestor].path
        );
        Some(self.build_error(DiagnosticCode::RunningUnderStopped, Key::State, message))
    }

    fn validate_maximum_allocation(&self, configuration: &Configuration) -> Option<Diagnostic> {
        let excess = self.find_excess_allocation()?;
        let resource_type = &self.settings.types[excess.resource_index];
        let cluster_maximum = self.settings.globals.maximum_allocation[excess.resource_index];
        let message = format!(
            "{} has a maximum allocation of {}, above the cluster's {}.",
            self.path(),
            resource_type.format_exact_amount(excess.amount),
            resource_type.format_exact_amount(cluster_maximum)
        );
        let diagnostic =
            self.build_error(DiagnosticCode::AllocationAboveCluster, excess.key, message);

        // The property of the resource type takes precedence over the scheduler's.
        let field = ResourceTypeField::MaximumAllocation;
        if configuration
            .get(&field.format_key(&resource_type.name))
            .is_none()
            && let Some(site_key) = field.to_scheduler_key(&resource_type.name)
        {
            return Some(diagnostic.with_assumed_default(site_key, configuration));
        }
        Some(diagnostic)
    }

    /// The first resource type whose maximum allocation exceeds the cluster's.
    fn find_excess_allocation(&self) -> Option<ConfiguredAllocation> {
        let limit = &self.settings.queues[self.id].allocation_limit;
        let cluster_maximum = &self.settings.globals.maximum_allocation;
        let find_excess = |resource_index: usize, amount: i64, key| {
            let allocation = ConfiguredAllocation {
                resource_index,
                amount,
                key,
            };
            (amount > cluster_maximum[resource_index]).then_some(allocation)
        };
        if let Some(resource) = &limit.resource {
            return (0..resource.len())
                .find_map(|index| find_excess(index, resource[index], Key::MaximumAllocation));
        }
        let memory_excess = limit
            .memory_mb
            .and_then(|amount| find_excess(MEMORY, amount.into(), Key::MaximumAllocationMb));
        memory_excess
            .or_else(|| find_excess(VCORES, limit.vcores?.into(), Key::MaximumAllocationVcores))
    }

    fn validate_lifetime(&self) -> Option<Diagnostic> {
        let Self { settings, id } = *self;
        let default = settings.queues[id].default_lifetime?;
        if id == QueueId::ROOT && !settings.version.checks_root_lifetime() {
            return None;
        }
        let (_, maximum) = settings.find_inherited_setting(id, |queue| queue.maximum_lifetime)?;
        if maximum <= 0 || default <= maximum {
            return None;
        }
        let message = format!(
            "{} has a default-application-lifetime of {default} s, above its \
             maximum-application-lifetime of {maximum} s.",
            self.path()
        );
        Some(self.build_error(
            DiagnosticCode::Lifetime,
            Key::DefaultApplicationLifetime,
            message,
        ))
    }

    fn validate_label_access(&self) -> Option<Diagnostic> {
        let Self { settings, id } = *self;
        let access = settings.queues[id].label_access.as_ref()?;
        let parent_access = settings.resolve_label_access(settings.tree[id].parent?);
        if *parent_access == LabelAccess::Any {
            return None;
        }
        let labels = match access {
            LabelAccess::Any => "every label".into(),
            LabelAccess::Only(labels) => {
                let label = labels
                    .iter()
                    .find(|label| !parent_access.allows_label(label))?;
                format!("the label {label}")
            }
        };
        let message = format!(
            "{} has access to {labels}, but its parent does not.",
            self.path()
        );
        Some(self.build_error(
            DiagnosticCode::LabelNotInParent,
            Key::AccessibleNodeLabels,
            message,
        ))
    }

    fn validate_default_label(&self) -> Option<Diagnostic> {
        let Self { settings, id } = *self;
        let (source_id, expression) = settings.resolve_default_label(id)?;
        let access = settings.resolve_label_access(id);
        let label = expression
            .split("&&")
            .map(java::trim_whitespace)
            .find(|label| !access.allows_label(label))?;
        let message = format!(
            "{} has {label} in its default-node-label-expression, but has no access to that label.",
            self.path()
        );
        let name = format_queue_key(
            &settings.tree[source_id].path,
            Key::DefaultNodeLabelExpression,
        );
        Some(self.build_property_error(DiagnosticCode::DefaultLabel, name, message))
    }

    fn validate_user_weights(&self) -> Option<Diagnostic> {
        let Self { settings, id } = *self;
        let max_weight = 100.0 / settings.resolve_user_limit_percent(id).min(100.0);
        // The weight that is nearest to the leaf overrides the others of the same user.
        let mut seen_users = FxHashSet::default();
        let ancestors = settings.tree.iter_ancestors(id);
        for (name, weight) in ancestors.flat_map(|id| &settings.queues[id].user_weights) {
            let user = parse_weight_user(name);
            let is_effective = seen_users.insert(user);
            if is_effective && (*weight < 0.0 || *weight > max_weight) {
                let message = format!(
                    "{user} has the weight {weight} in {}, but it must be from 0 to {} (100 \
                     divided by minimum-user-limit-percent).",
                    self.path(),
                    display::format_decimal(max_weight.into(), 3)
                );
                let name = name.to_string();
                return Some(self.build_property_error(DiagnosticCode::UserWeight, name, message));
            }
        }
        None
    }

    fn validate_templates(&self) -> Option<Diagnostic> {
        let templates = &self.settings.queues[self.id].template;
        templates
            .iter()
            .find_map(|template| self.validate_template(template))
    }

    fn validate_template(&self, template: &QueueCapacities) -> Option<Diagnostic> {
        let Self { settings, id } = *self;
        let label = &template.label;
        let cause = if settings.queues[id].find_partition(label).is_none() {
            format!("has a capacity on the label {label}, but the queue itself has none")
        } else if template.absolute_min.is_some()
            && !settings.is_absolute(id)
            && settings.version.checks_siblings_by_mode()
        {
            "uses absolute resources, but the queue itself does not".into()
        } else {
            return None;
        };
        let message = format!("The leaf-queue-template of {} {cause}.", self.path());
        let template_path = QueueTemplate::Managed.format_path(self.path());
        let name = format_label_key(&template_path, label, Key::Capacity);
        Some(self.build_property_error(DiagnosticCode::Template, name, message))
    }

    fn path(&self) -> &str {
        &self.settings.tree[self.id].path
    }

    fn build_error(&self, code: DiagnosticCode, key: Key, message: String) -> Diagnostic {
        self.build_property_error(code, format_queue_key(self.path(), key), message)
    }

    fn build_property_error(
        &self,
        code: DiagnosticCode,
        name: String,
        message: String,
    ) -> Diagnostic {
        Diagnostic::new(code, message)
            .with_queue(self.id)
            .with_key(name)
    }
}
