//! Whether a running ResourceManager accepts a configuration in one `refreshQueues`.
//!
//! A refresh repeats the startup checks under other conditions: nodes have registered, and parents
//! and the resource calculator are kept. `transitions` has the checks that compare old and new.

use super::transitions::TransitionValidator;
use super::{has_absolute_resources, siblings, validate_partition_with_nodes};
use crate::config::configuration::Configuration;
use crate::config::keys::PREFIX;
use crate::config::keys::site::STARTUP_ONLY_KEYS;
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::diff::{AnalysisDiff, PathMapping};
use crate::model::settings::Settings;
use crate::resource::ResourceCalculator;

/// In ascending order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RefreshCompatibility {
    Accepted,
    /// A single refresh is rejected, but succeeds after some queues are stopped and drained.
    NeedsRollout,
    NeedsRestart,
    Rejected,
}

pub(crate) struct RefreshValidation {
    /// `None` if there is no running configuration.
    pub(crate) compatibility: Option<RefreshCompatibility>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// Validates a refresh from `running` to `analysis`. Without `running`, it reports only whether a
/// ResourceManager that started on `analysis` rejects a refresh to the same configuration.
pub(crate) fn check_refresh(
    configuration: &Configuration,
    analysis: &Analysis,
    running: Option<&Analysis>,
) -> RefreshValidation {
    let diff = AnalysisDiff::new(running.unwrap_or(analysis), analysis, PathMapping::Identity);
    let resource_errors = revalidate_resources(analysis, diff.before.settings.globals.calculator);
    let is_rejected = has_blocking_error(analysis, resource_errors.as_deref());

    let mut diagnostics = Vec::new();
    // Startup errors are already reported, and may be the cause of these.
    if analysis.is_error_free() {
        let code = match running {
            Some(_) => DiagnosticCode::RejectedAtRefresh,
            None => DiagnosticCode::CannotRefresh,
        };
        for error in resource_errors.unwrap_or_default() {
            diagnostics.push(build_refresh_error(
                error,
                code,
                "after nodes have registered",
            ));
        }
        for error in revalidate_siblings(&diff) {
            let condition = "in a running parent, which reorders its children and keeps its \
                             initial allow-zero-capacity-sum";
            diagnostics.push(build_refresh_error(error, code, condition));
        }
    }
    if running.is_none() {
        return RefreshValidation {
            compatibility: None,
            diagnostics,
        };
    }

    TransitionValidator::new(configuration, &diff).check_transitions(&mut diagnostics);
    let compatibility = if is_rejected {
        RefreshCompatibility::Rejected
    } else {
        diagnostics
            .iter()
            .map(|diagnostic| get_compatibility(diagnostic.code))
            .fold(RefreshCompatibility::Accepted, Ord::max)
    };
    RefreshValidation {
        compatibility: Some(compatibility),
        diagnostics,
    }
}

fn get_compatibility(code: DiagnosticCode) -> RefreshCompatibility {
    match code {
        DiagnosticCode::RemovesRunningQueue | DiagnosticCode::SplitsRunningQueue => {
            RefreshCompatibility::NeedsRollout
        }
        DiagnosticCode::ChangesParentKind | DiagnosticCode::ShrinksAllocation => {
            RefreshCompatibility::NeedsRestart
        }
        DiagnosticCode::RejectedAtRefresh | DiagnosticCode::StartsUnderStopped => {
            RefreshCompatibility::Rejected
        }
        _ => RefreshCompatibility::Accepted,
    }
}

fn build_refresh_error(error: Diagnostic, code: DiagnosticCode, condition: &str) -> Diagnostic {
    let message = format!(
        "{} Hadoop detects this only {condition}, so the ResourceManager starts but rejects \
         refreshQueues.",
        error.message
    );
    Diagnostic {
        code,
        message,
        original_code: Some(error.code),
        ..error
    }
}

/// `resource_errors`, if present, replace the startup errors about absolute resources.
fn has_blocking_error(analysis: &Analysis, resource_errors: Option<&[Diagnostic]>) -> bool {
    if resource_errors.is_some_and(|errors| !errors.is_empty()) {
        return true;
    }
    analysis.iter_errors().any(|error| {
        let is_revalidated = resource_errors.is_some() && is_absolute_resource_error(error.code);
        !is_revalidated && is_checked_at_refresh(error)
    })
}

fn is_absolute_resource_error(code: DiagnosticCode) -> bool {
    matches!(
        code,
        DiagnosticCode::CapacityAboveMaximum
            | DiagnosticCode::MaximumAboveParent
            | DiagnosticCode::ChildrenExceedParent
    )
}

/// False for an error in a property that Hadoop reads only at startup.
fn is_checked_at_refresh(error: &Diagnostic) -> bool {
    const STARTUP_ONLY_PREFIXES: [&str; 3] = [
        "resource-calculator",
        "multi-node-sorting.policy.",
        "schedule-asynchronously.",
    ];
    let Some(name) = error.key.as_deref() else {
        return true;
    };
    if STARTUP_ONLY_KEYS.contains(&name) {
        return false;
    }
    let Some(short_name) = name.strip_prefix(PREFIX) else {
        return true;
    };
    !STARTUP_ONLY_PREFIXES
        .iter()
        .any(|prefix| short_name.starts_with(prefix))
}

/// Validates absolute resources with registered nodes and `running_calculator`. `None` if the
/// result cannot differ from that at startup.
fn revalidate_resources(
    analysis: &Analysis,
    running_calculator: ResourceCalculator,
) -> Option<Vec<Diagnostic>> {
    let settings = &analysis.settings;
    let compares_only_memory = running_calculator == ResourceCalculator::Default
        && settings.globals.calculator == ResourceCalculator::Default;
    let mut capacities = settings.queues.iter().flat_map(|queue| &queue.partitions);
    if compares_only_memory || !capacities.any(has_absolute_resources) {
        return None;
    }
    let mut errors = Vec::new();
    for partition in &analysis.partitions {
        validate_partition_with_nodes(analysis, partition, running_calculator, &mut errors);
    }
    Some(errors)
}

/// A retained parent validates its children again, in `HashMap` order and with the
/// `allow-zero-capacity-sum` that it was created with.
fn revalidate_siblings(diff: &AnalysisDiff) -> Vec<Diagnostic> {
    let settings = &diff.after.settings;
    let mut errors = Vec::new();
    if !settings.is_legacy_mode() || !settings.version.checks_siblings_by_mode() {
        return errors;
    }
    for parent in settings.tree.iter_parent_ids() {
        let Some(old_id) = diff.find_retained_queue(parent) else {
            continue;
        };
        let allowed_zero_sum = diff.before.settings.queues[old_id].allows_zero_sum;
        let enables_zero_sum = settings.queues[parent].allows_zero_sum && !allowed_zero_sum;
        if enables_zero_sum || has_mixed_children(settings, parent) {
            let children = settings
                .tree
                .list_children_in_hash_order(parent)
                .into_iter();
            siblings::validate_children_in_order(
                settings,
                parent,
                allowed_zero_sum,
                children,
                &mut errors,
            );
        }
    }
    errors
}

/// Whether some but not all children of `parent` have absolute resources.
fn has_mixed_children(settings: &Settings, parent: QueueId) -> bool {
    let mut children = settings.tree.iter_children(parent);
    let Some(first_child) = children.next() else {
        return false;
    };
    let is_first_absolute = settings.is_absolute(first_child);
    children.any(|child| settings.is_absolute(child) != is_first_absolute)
}
