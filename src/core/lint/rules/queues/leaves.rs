//! Rules for queues whose applications get less than the configured capacity suggests.

use super::{DiagnosticDetails, LintRule, QueueLintContext, RULE_APPLIES};
use crate::base::display::{format_decimal, format_percent};
use crate::config::keys::Key;
use crate::config::queue_tree::QueueKind;
use crate::model::capacity::CapacityAdjustment;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::settings::QueueState;

/// A required `user-limit-factor` within this ratio of the configured one is rounding error.
const FACTOR_TOLERANCE: f32 = 1.001;

pub(super) const RULES: &[LintRule] = &[
    LintRule {
        code: DiagnosticCode::RoundsToNothing,
        may_apply: |context| context.has_nodes() && context.list_enforced_resources().len() > 1,
        applies: |context| find_resource_rounded_to_zero(context).is_some(),
        build_details: report_resource_rounded_to_zero,
    },
    LintRule {
        code: DiagnosticCode::NoApplications,
        may_apply: has_known_default_capacities,
        applies: rejects_all_applications,
        build_details: report_zero_application_limit,
    },
    LintRule {
        code: DiagnosticCode::UserBelowMaximum,
        may_apply: has_known_default_capacities,
        applies: |context| compute_required_user_limit_factor(context).is_some(),
        build_details: report_low_user_limit,
    },
];

/// The index of an enforced resource type other than memory whose effective minimum rounds to 0.
fn find_resource_rounded_to_zero(context: &QueueLintContext) -> Option<usize> {
    let QueueLintContext { partition, id, .. } = *context;
    context
        .list_enforced_resources()
        .skip(1)
        .find(|&resource_index| {
            partition.get_effective_min(id)[resource_index] == 0
                && partition
                    .get_calculation_step(id, resource_index)
                    .adjustment
                    == Some(CapacityAdjustment::RoundedDown)
        })
}

fn report_resource_rounded_to_zero(context: &QueueLintContext) -> DiagnosticDetails {
    let resource_index = find_resource_rounded_to_zero(context).expect(RULE_APPLIES);
    let type_name = context.settings.types[resource_index].display_name();
    let cause = format!("is guaranteed no {type_name}: its capacity rounds down to 0");
    context.build_diagnostic_details(Key::Capacity, &cause)
}

/// Whether this is the default partition and each queue's fraction of it is known. Without nodes,
/// that is true only for legacy percentages and weights.
fn has_known_default_capacities(context: &QueueLintContext) -> bool {
    if !context.is_default_partition() {
        return false;
    }
    let settings = context.settings;
    context.has_nodes()
        || (settings.is_legacy_mode() && !context.tree.ids().any(|id| settings.is_absolute(id)))
}

fn is_leaf_queue(context: &QueueLintContext) -> bool {
    context.tree[context.id].kind == QueueKind::Leaf
}

fn rejects_all_applications(context: &QueueLintContext) -> bool {
    is_leaf_queue(context)
        && context
            .analysis
            .compute_application_limits(context.id)
            .per_user
            <= 0
        && context.settings.resolve_state(context.id) == QueueState::Running
}

fn report_zero_application_limit(context: &QueueLintContext) -> DiagnosticDetails {
    let limits = context.analysis.compute_application_limits(context.id);
    if limits.per_queue > 0 {
        let cause = "rejects every application: its user limits allow 0 applications per user";
        let commands = [
            context.build_set_command(Key::UserLimitFactor, "1"),
            context.build_set_command(Key::MinimumUserLimitPercent, "100"),
        ];
        return context
            .build_diagnostic_details(Key::UserLimitFactor, cause)
            .with_fix("Reset the user limits", commands);
    }
    let cause = if context.settings.queues[context.id].maximum_applications == Some(0) {
        "rejects every application: its maximum-applications is 0"
    } else {
        "rejects every application: its maximum-applications, derived from its capacity, is 0"
    };
    let command = context.build_set_command(Key::MaximumApplications, "1000");
    context
        .build_diagnostic_details(Key::MaximumApplications, cause)
        .with_fix("Allow 1,000 applications", [command])
}

/// The `user-limit-factor` at which one user reaches the queue's maximum, if the configured one is
/// lower.
fn compute_required_user_limit_factor(context: &QueueLintContext) -> Option<f32> {
    if !is_leaf_queue(context) {
        return None;
    }
    let max_capacity = context
        .partition
        .get_absolute_max_capacity(context.id)
        .min(1.0);
    let required_factor = max_capacity / context.partition.get_absolute_capacity(context.id);
    let factor = context.settings.resolve_user_limit_factor(context.id);
    let is_too_low =
        factor > 0.0 && required_factor.is_finite() && required_factor > factor * FACTOR_TOLERANCE;
    is_too_low.then_some(required_factor)
}

fn report_low_user_limit(context: &QueueLintContext) -> DiagnosticDetails {
    let max_capacity = context
        .partition
        .get_absolute_max_capacity(context.id)
        .min(1.0);
    let factor = context.settings.resolve_user_limit_factor(context.id);
    let user_limit = context.partition.get_absolute_capacity(context.id) * factor;
    let cause = format!(
        "has a maximum of {} of the cluster, but user-limit-factor limits one user to {}",
        format_percent(max_capacity.into()),
        format_percent(user_limit.into())
    );
    let required_factor = compute_required_user_limit_factor(context).expect(RULE_APPLIES);
    let value = format_decimal(required_factor.ceil().into(), 0);
    let command = context.build_set_command(Key::UserLimitFactor, &value);
    context
        .build_diagnostic_details(Key::UserLimitFactor, &cause)
        .with_fix("Raise user-limit-factor", [command])
}
