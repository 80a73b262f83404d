//! The conditions under which the ResourceManager rejects a configuration, at startup or refresh.
//!
//! Hadoop stops at the first error. These checks continue, and omit errors that only repeat an
//! earlier cause. Knows nothing of fixes or line numbers.

pub(crate) mod fair_policies;
mod global;
mod max_capacity;
mod queue;
mod refresh;
mod siblings;
mod site;
mod transitions;

pub use refresh::RefreshCompatibility;
pub(crate) use refresh::{RefreshValidation, check_refresh};
pub(crate) use site::CAPACITY_SCHEDULER;

use super::analysis::Analysis;
use super::capacity::{PartitionResources, StartupPartition};
use super::diagnostic::{Diagnostic, Severity};
use super::placement_rules::PlacementRules;
use super::settings::{QueueCapacities, Settings};
use crate::config::configuration::Configuration;
use crate::config::queue_tree::{QueueId, QueueRange};
use crate::resource::ResourceCalculator;
use max_capacity::ResourceComparisonContext;

/// The errors that do not depend on the value of a single queue's property.
pub(crate) fn validate_structure(
    configuration: &Configuration,
    settings: &Settings,
    rules: &PlacementRules,
) -> Vec<Diagnostic> {
    let mut errors = settings.diagnostics.clone();
    global::validate_global_settings(configuration, settings, &mut errors);
    errors.extend(site::validate_site(configuration, settings.version));
    errors.extend(rules.validate_rules(configuration, settings));
    errors
}

/// The errors in queue settings, except those of [`validate_partition`].
pub(crate) fn validate_queues(
    configuration: &Configuration,
    settings: &Settings,
) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    queue::validate_queue_settings(configuration, settings, settings.tree.ids(), &mut errors);
    siblings::validate_siblings(settings, &mut errors);
    errors
}

/// The errors in one partition's capacities at startup, before any node has registered.
pub(crate) fn validate_partition(startup: &StartupPartition) -> Vec<Diagnostic> {
    let zero = startup.settings.types.create_zero_resource();
    let context = ResourceComparisonContext {
        calculator: startup.settings.globals.calculator,
        cluster_total: &zero,
        partition_total: &zero,
    };
    let mut errors = Vec::new();
    max_capacity::validate_max_capacities(startup, context, &mut errors);
    errors
}

/// The first error that prevents Hadoop from initializing the auto-created queue `id`.
pub(crate) fn validate_auto_created_queue(
    configuration: &Configuration,
    analysis: &Analysis,
    id: QueueId,
) -> Option<Diagnostic> {
    let settings = &analysis.settings;
    let mut errors = Vec::new();
    queue::validate_queue_settings(
        configuration,
        settings,
        QueueRange::from_id(id),
        &mut errors,
    );
    for capacities in &settings.queues[id].partitions {
        if has_absolute_resources(capacities)
            && let Some(partition) = analysis.find_partition(&capacities.label)
        {
            validate_partition_with_nodes(
                analysis,
                partition,
                settings.globals.calculator,
                &mut errors,
            );
        }
    }
    errors
        .into_iter()
        .find(|error| error.queue == Some(id) && error.code.severity() == Severity::Error)
}

/// The checks of [`validate_partition`] as a running ResourceManager applies them.
fn validate_partition_with_nodes(
    analysis: &Analysis,
    partition: &PartitionResources,
    calculator: ResourceCalculator,
    errors: &mut Vec<Diagnostic>,
) {
    let startup = StartupPartition::new(&analysis.settings, &partition.label);
    let context = ResourceComparisonContext {
        calculator,
        cluster_total: &analysis.totals.cluster_resource,
        partition_total: &partition.total,
    };
    max_capacity::validate_max_capacities(&startup, context, errors);
}

fn has_absolute_resources(capacities: &QueueCapacities) -> bool {
    capacities.absolute_min.is_some() || capacities.absolute_max.is_some()
}
