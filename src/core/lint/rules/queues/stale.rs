//! Rules for capacities that survive a refresh, because Hadoop overwrites only the values that it
//! recomputes.

use super::{DiagnosticDetails, LintRule, QueueLintContext, RULE_APPLIES};
use crate::base::display::format_percent;
use crate::config::keys::Key;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::settings::{QueueCapacities, QueueSettings};

pub(super) const RULES: &[LintRule] = &[
    LintRule {
        code: DiagnosticCode::StaleShare,
        may_apply: can_have_stale_fraction,
        applies: |context| find_stale_fraction(context).is_some(),
        build_details: report_stale_fraction,
    },
    LintRule {
        code: DiagnosticCode::StaleShare,
        may_apply: can_be_skipped_by_refresh,
        applies: |context| is_skipped_by_refresh(context) && find_stale_fraction(context).is_none(),
        build_details: report_stale_resources,
    },
];

fn can_have_stale_fraction(context: &QueueLintContext) -> bool {
    let Some(running) = context.running else {
        return false;
    };
    if !context.settings.is_legacy_mode() {
        return true;
    }
    let has_weight = |queue: &QueueSettings| {
        queue
            .find_partition(context.label)
            .is_some_and(|capacities| capacities.weight.is_some())
    };
    running.settings.is_legacy_mode() && running.settings.queues.iter().any(has_weight)
}

/// The fraction of its parent that the queue keeps from the running configuration. In legacy queue
/// mode, Hadoop uses the larger of the percentage and the last normalized weight.
fn find_stale_fraction(context: &QueueLintContext) -> Option<f64> {
    if is_fraction_overwritten(context) {
        return None;
    }
    let running = context.running?;
    let old_id = running
        .tree()
        .find_retained_queue(context.tree, context.id)?;
    let old_capacities = running.settings.queues[old_id].find_partition(context.label)?;
    let old_partition = running.find_partition(context.label)?;
    let old_parent = running.tree()[old_id].parent?;
    let old_absolute_capacity = old_partition.get_absolute_capacity(old_id);
    let old_fraction = if context.settings.is_legacy_mode() {
        old_capacities.weight? / old_partition.weight_sums.get(&old_parent)?
    } else {
        old_absolute_capacity / old_partition.get_absolute_capacity(old_parent)
    };
    let new_fraction = context.capacities.map_or(0.0, QueueCapacities::to_fraction);
    let is_stale = old_fraction > new_fraction && old_absolute_capacity > 0.0;
    is_stale.then_some(old_fraction.into())
}

fn is_fraction_overwritten(context: &QueueLintContext) -> bool {
    let is_legacy = context.settings.is_legacy_mode();
    let Some(capacities) = context.capacities else {
        return is_legacy;
    };
    if !is_legacy {
        return capacities.vector.is_some();
    }
    capacities.weight.is_some_and(|weight| weight > 0.0) || context.settings.is_absolute(context.id)
}

fn report_stale_fraction(context: &QueueLintContext) -> DiagnosticDetails {
    let percent = format_percent(find_stale_fraction(context).expect(RULE_APPLIES));
    let cause = format!(
        "keeps its old {percent} of its parent after a refresh. The new capacity requires a restart"
    );
    context.build_diagnostic_details(Key::Capacity, &cause)
}

fn can_be_skipped_by_refresh(context: &QueueLintContext) -> bool {
    let settings = context.settings;
    context.running.is_some()
        && (!settings.is_legacy_mode() || settings.version.uses_parent_labels())
}

fn is_skipped_by_refresh(context: &QueueLintContext) -> bool {
    is_all_zero(context.partition.get_effective_max(context.id))
        && has_no_capacity_properties(context)
        && has_resources_before_refresh(context)
}

/// Whether the queue lacks the properties from which Hadoop computes resources on the partition.
fn has_no_capacity_properties(context: &QueueLintContext) -> bool {
    let Some(capacities) = context.capacities else {
        return true;
    };
    if !context.settings.is_legacy_mode() {
        return capacities.vector.is_none();
    }
    context
        .build_parent_context()
        .is_some_and(|parent| parent.capacities.is_none())
}

fn has_resources_before_refresh(context: &QueueLintContext) -> bool {
    if let Some(running) = context.running
        && let Some(old_id) = running.tree().find_retained_queue(context.tree, context.id)
        && let Some(old_partition) = running.find_partition(context.label)
    {
        return !is_all_zero(old_partition.get_effective_max(old_id));
    }
    false
}

fn is_all_zero(amounts: &[i64]) -> bool {
    amounts.iter().all(|&amount| amount == 0)
}

fn report_stale_resources(context: &QueueLintContext) -> DiagnosticDetails {
    let cause = "keeps its old effective resources after a refresh, because Hadoop does not \
                 recompute them. Clearing them requires a restart";
    context.build_diagnostic_details(Key::Capacity, cause)
}
