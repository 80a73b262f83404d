//! Rules for a `maximum-capacity` that is ignored, unreachable or too low.

use super::{DiagnosticDetails, LintRule, QueueLintContext};
use crate::config::configuration::FileId;
use crate::config::keys::Key;
use crate::edit::Command;
use crate::model::capacity::QueueUpdateWarning;
use crate::model::diagnostic::DiagnosticCode;
use crate::resource::MEMORY;

pub(super) const RULES: &[LintRule] = &[
    LintRule {
        code: DiagnosticCode::GuaranteeAboveMaximum,
        may_apply: |_| true,
        applies: is_min_above_max,
        build_details: report_min_above_max,
    },
    LintRule {
        code: DiagnosticCode::MaximumOutOfReach,
        may_apply: |_| true,
        applies: is_max_above_parent,
        build_details: report_max_above_parent,
    },
    LintRule {
        code: DiagnosticCode::IgnoredMaximum,
        may_apply: |context| context.settings.is_legacy_mode(),
        applies: is_max_ignored,
        build_details: report_ignored_max,
    },
    LintRule {
        code: DiagnosticCode::MaximumBelowContainer,
        may_apply: |context| context.has_nodes(),
        applies: is_topmost_below_minimum_allocation,
        build_details: report_max_below_minimum_allocation,
    },
];

fn is_min_above_max(context: &QueueLintContext) -> bool {
    context
        .analysis
        .is_min_above_max(context.partition, context.id)
}

fn report_min_above_max(context: &QueueLintContext) -> DiagnosticDetails {
    let repair = Command::Repair {
        code: DiagnosticCode::GuaranteeAboveMaximum,
        queue: context.queue_path().into(),
        label: context.label.into(),
    };
    let cause = "has a maximum-capacity below its capacity, so it can never use its full guarantee";
    context
        .build_diagnostic_details(Key::MaximumCapacity, cause)
        .with_fix("Raise the maximum", [repair])
}

fn is_max_above_parent(context: &QueueLintContext) -> bool {
    if context.settings.is_legacy_mode() {
        return context
            .capacities
            .is_some_and(|capacities| capacities.maximum_percent > 100.0);
    }
    let warning = QueueUpdateWarning::QueueMaxResourceExceedsParent;
    context.has_nodes() && context.partition.has_warning(context.id, warning)
}

fn report_max_above_parent(context: &QueueLintContext) -> DiagnosticDetails {
    let cause = "has a maximum-capacity above its parent's, which it can never reach";
    build_remove_maximum_details(context, cause)
}

fn is_max_ignored(context: &QueueLintContext) -> bool {
    let Some(capacities) = context.capacities else {
        return false;
    };
    if context.is_root() {
        false
    } else if context.settings.is_absolute(context.id) {
        capacities.maximum_percent < 100.0
    } else {
        capacities.absolute_max.is_some() && !context.has_absolute_child()
    }
}

fn report_ignored_max(context: &QueueLintContext) -> DiagnosticDetails {
    let cause = "has a maximum-capacity that Hadoop ignores: legacy queue mode does not mix \
                 absolute resources and percentages";
    build_remove_maximum_details(context, cause)
}

fn is_topmost_below_minimum_allocation(context: &QueueLintContext) -> bool {
    context.has_capacity()
        && is_below_minimum_allocation(context)
        && !is_min_above_max(context)
        && context
            .build_parent_context()
            .is_some_and(|parent| !is_below_minimum_allocation(&parent))
}

/// Without yarn-site.xml the minimum allocation is unknown, and only a maximum of zero is below it.
fn is_below_minimum_allocation(context: &QueueLintContext) -> bool {
    let minimum_allocation = if context.configuration.is_open(FileId::SITE) {
        context.settings.types[MEMORY].minimum_allocation
    } else {
        1
    };
    context.partition.get_effective_max(context.id)[MEMORY] < minimum_allocation
}

fn report_max_below_minimum_allocation(context: &QueueLintContext) -> DiagnosticDetails {
    let effective_max = context.partition.get_effective_max(context.id)[MEMORY];
    let cause = format!(
        "has a maximum of {}, which is below the minimum allocation of a container",
        context.format_amount(MEMORY, effective_max)
    );
    build_remove_maximum_details(context, &cause)
}

fn build_remove_maximum_details(context: &QueueLintContext, cause: &str) -> DiagnosticDetails {
    let removal = Command::unset_property(context.format_key(Key::MaximumCapacity));
    context
        .build_diagnostic_details(Key::MaximumCapacity, cause)
        .with_fix("Remove the maximum", [removal])
}
