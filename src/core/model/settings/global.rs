//! The settings that belong to no queue.

use super::classes::CustomClass;
use super::policies::validate_node_sorting_policies;
use super::resource_types::{read_allocation_limits, read_long};
use super::scalar::strip_scheduler_prefix;
use super::{SettingsContext, scalar};
use crate::base::java;
use crate::config::configuration::{Configuration, LookupScope, PropertyEntry};
use crate::config::keys::Key;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::resource::{Resource, ResourceCalculator};

#[derive(Clone, Debug, PartialEq)]
pub struct GlobalSettings {
    pub calculator: ResourceCalculator,
    /// The value of `legacy-queue-mode.enabled`, which Hadoop 3.3 does not read.
    pub(crate) is_legacy_mode: bool,
    pub(crate) maximum_applications: i32,
    /// `global-queue-max-application`. `None` unless it is positive.
    pub(crate) queue_max_applications: Option<i32>,
    pub(crate) am_percent: f32,
    pub(crate) user_limit_percent: f32,
    pub(crate) user_limit_factor: f32,
    /// The maximum allocation that root inherits. Unlike that of the resource types, it includes
    /// overrides in the scheduler file.
    pub(crate) maximum_allocation: Resource,
    /// A node with less memory or fewer vcores may not register.
    pub(crate) min_node_resource: Resource,
}

impl GlobalSettings {
    pub(crate) fn from_context(
        context: SettingsContext,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let configuration = context.configuration;
        let types = context.types;
        validate_global_properties(context, diagnostics);
        validate_node_sorting_policies(configuration, diagnostics);
        let calculator = read_calculator(configuration).unwrap_or_else(|diagnostic| {
            diagnostics.push(diagnostic);
            ResourceCalculator::Dominant
        });
        let read_int = |key| read_global_value(context, key, java::parse_int);
        let read_float = |key| read_global_value(context, key, java::parse_float);
        let queue_max_applications = read_int(Key::GlobalQueueMaxApplication);
        let maximum_amounts = types.iter().map(|resource_type| {
            read_allocation_limits(
                configuration,
                &resource_type.name,
                LookupScope::All,
                &mut Vec::new(),
            )
            .maximum
        });
        let minimum_amounts = [Key::MinimumAllocationMb, Key::MinimumAllocationVcores]
            .map(|key| read_long(configuration, key, LookupScope::BeforeScheduler));
        Self {
            calculator,
            is_legacy_mode: read_global_value(context, Key::LegacyQueueMode, java::parse_boolean),
            maximum_applications: read_int(Key::GlobalMaximumApplications),
            queue_max_applications: (queue_max_applications > 0).then_some(queue_max_applications),
            am_percent: read_float(Key::GlobalMaximumAmResourcePercent),
            user_limit_percent: read_float(Key::GlobalMinimumUserLimitPercent),
            user_limit_factor: read_float(Key::GlobalUserLimitFactor),
            maximum_allocation: types.create_resource(maximum_amounts),
            min_node_resource: types.create_resource(minimum_amounts),
        }
    }
}

pub(crate) fn report_label_without_key(entry: &PropertyEntry) -> Diagnostic {
    let message = format!(
        "{} ends with a node label. Add a key after it, such as .capacity.",
        strip_scheduler_prefix(&entry.name)
    );
    Diagnostic::new(DiagnosticCode::BareLabel, message).with_key(entry.name.as_str())
}

fn validate_global_properties(context: SettingsContext, diagnostics: &mut Vec<Diagnostic>) {
    let configuration = context.configuration;
    for (entry, value) in configuration.iter_queue_entries("") {
        if let Some(key) = entry.key
            && is_read_at_startup(key, context)
        {
            diagnostics.extend(scalar::validate_value(
                &entry.name,
                key,
                context.version,
                &value,
            ));
        }
    }
    // From Hadoop 3.4 this is fatal even under a queue that does not exist.
    if !context.version.uses_parent_labels() {
        let bare_labels = configuration
            .iter_entries_with_values()
            .filter(|entry| entry.is_bare_label);
        diagnostics.extend(bare_labels.map(report_label_without_key));
    }
}

fn is_read_at_startup(key: Key, context: SettingsContext) -> bool {
    let is_asynchronous = || {
        let is_enabled = context
            .configuration
            .get_boolean(&Key::ScheduleAsynchronously.to_global_name());
        is_enabled.unwrap_or(context.version.enables_async_scheduling())
    };
    match key {
        Key::AsyncMaximumThreads | Key::AsyncSchedulingInterval
            if context.version.always_reads_asynchronous_keys() =>
        {
            true
        }
        Key::AsyncMaximumThreads
        | Key::AsyncMaximumPendingBacklogs
        | Key::AsyncSchedulingInterval => is_asynchronous(),
        // Only the preemption policy reads it, so `validation::site` validates it with that
        // policy's other properties.
        Key::MaxIgnoredOverCapacity => false,
        _ => key.is_read_by(context.version) && !key.info().is_read_lazily,
    }
}

/// The value of `key`, or its default if it is unset, invalid or not read by the Hadoop version.
fn read_global_value<T: Default>(
    context: SettingsContext,
    key: Key,
    parse: fn(&str) -> Option<T>,
) -> T {
    if key.is_read_by(context.version)
        && let Some(text) = context.configuration.get(&key.to_global_name())
        && let Some(value) = parse(&text)
    {
        return value;
    }
    parse(key.info().default).unwrap_or_default()
}

fn read_calculator(configuration: &Configuration) -> Result<ResourceCalculator, Diagnostic> {
    let name = Key::ResourceCalculator.to_global_name();
    let Some(class) = configuration.get(&name) else {
        return Ok(ResourceCalculator::Default);
    };
    let known = ResourceCalculator::ALL
        .into_iter()
        .find(|calculator| calculator.class_name() == java::trim_whitespace(&class));
    known.ok_or_else(|| {
        let known_classes = ResourceCalculator::ALL.map(ResourceCalculator::class_name);
        let class = CustomClass {
            property_name: &name,
            class_name: java::trim_whitespace(&class),
            known_classes: &known_classes,
            choices: &known_classes.join(" or "),
            fallback_note: "Resources are computed with DominantResourceCalculator.",
        };
        class.validate_class(configuration)
    })
}
