//! Rules for a node label on which access, capacity and nodes are inconsistent.

use super::{DiagnosticDetails, LintRule, QueueLintContext, RULE_APPLIES};
use crate::config::keys::Key;
use crate::edit::Command;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::settings::LabelAccess;
use crate::scheduler;

pub(super) const RULES: &[LintRule] = &[
    LintRule {
        code: DiagnosticCode::AccessWithoutCapacity,
        may_apply: |context| is_labeled_partition(context) && context.has_nodes(),
        applies: has_access_without_capacity,
        build_details: report_access_without_capacity,
    },
    LintRule {
        code: DiagnosticCode::CapacityWithoutAccess,
        may_apply: is_labeled_partition,
        applies: has_capacity_without_access,
        build_details: report_capacity_without_access,
    },
    LintRule {
        code: DiagnosticCode::ZeroAncestor,
        may_apply: is_labeled_partition,
        applies: |context| {
            is_topmost_without_capacity(context) && find_descendant_with_capacity(context).is_some()
        },
        build_details: report_zero_capacity_ancestor,
    },
    LintRule {
        code: DiagnosticCode::LabelWithoutNodes,
        may_apply: |context| {
            is_labeled_partition(context) && has_nodes_only_in_other_partitions(context)
        },
        applies: |context| context.is_root() && find_descendant_with_capacity(context).is_some(),
        build_details: report_label_without_nodes,
    },
    LintRule {
        code: DiagnosticCode::DefaultPartitionEmpty,
        may_apply: is_empty_default_partition,
        applies: is_leaf_without_default_label,
        build_details: report_missing_default_label,
    },
];

fn is_labeled_partition(context: &QueueLintContext) -> bool {
    !context.is_default_partition()
}

/// Whether the cluster has nodes, but none in this partition.
fn has_nodes_only_in_other_partitions(context: &QueueLintContext) -> bool {
    !context.has_nodes() && context.analysis.totals.node_count > 0
}

fn has_access_without_capacity(context: &QueueLintContext) -> bool {
    let lists_label = match &context.settings.queues[context.id].label_access {
        Some(access @ LabelAccess::Only(_)) => access.allows_label(context.label),
        _ => false,
    };
    lists_label && context.tree[context.id].is_leaf() && context.capacities.is_none()
}

fn report_access_without_capacity(context: &QueueLintContext) -> DiagnosticDetails {
    let cause = "has access but no capacity, so its requests in that partition stay pending";
    let command = build_access_command(context, false);
    context
        .build_diagnostic_details(Key::AccessibleNodeLabels, cause)
        .with_fix("Remove access to the label", [command])
}

fn has_capacity_without_access(context: &QueueLintContext) -> bool {
    context.has_capacity()
        && !context
            .settings
            .resolve_label_access(context.id)
            .allows_label(context.label)
}

fn report_capacity_without_access(context: &QueueLintContext) -> DiagnosticDetails {
    let cause =
        "has capacity that it cannot use, because its accessible-node-labels lacks the label";
    let command = build_access_command(context, true);
    context
        .build_diagnostic_details(Key::Capacity, cause)
        .with_fix("Give it access", [command])
}

fn is_topmost_without_capacity(context: &QueueLintContext) -> bool {
    if context.is_root() {
        return context.capacities.is_none();
    }
    !context.has_capacity()
        && context
            .build_parent_context()
            .is_some_and(|parent| parent.has_capacity() || parent.is_root())
}

fn report_zero_capacity_ancestor(context: &QueueLintContext) -> DiagnosticDetails {
    let descendant = find_descendant_with_capacity(context).expect(RULE_APPLIES);
    let cause = format!(
        "has no capacity, so {} is guaranteed nothing in that partition",
        descendant.queue_path()
    );
    let details = context.build_diagnostic_details(Key::Capacity, &cause);
    if !context.is_root() {
        return details;
    }
    let command = context.build_set_command(Key::Capacity, "100");
    details.with_fix("Set root's capacity to 100", [command])
}

fn report_label_without_nodes(context: &QueueLintContext) -> DiagnosticDetails {
    let descendant = find_descendant_with_capacity(context).expect(RULE_APPLIES);
    let message = format!(
        "No node has the label {}, so {} and other queues get no resources in that partition.",
        context.label,
        descendant.queue_path()
    );
    DiagnosticDetails::new(message, descendant.format_key(Key::Capacity))
}

/// Whether the default partition has no nodes, and no cluster-wide default label redirects AMs.
fn is_empty_default_partition(context: &QueueLintContext) -> bool {
    context.is_default_partition()
        && has_nodes_only_in_other_partitions(context)
        && scheduler::resolve_default_am_label(context.configuration, context.settings.version)
            .is_none()
}

fn is_leaf_without_default_label(context: &QueueLintContext) -> bool {
    if !context.tree[context.id].is_leaf() {
        return false;
    }
    let default_label = context.settings.resolve_default_label(context.id);
    default_label.is_none_or(|(_, label)| label.is_empty())
}

fn report_missing_default_label(context: &QueueLintContext) -> DiagnosticDetails {
    let key = Key::DefaultNodeLabelExpression;
    let cause = "has no default-node-label-expression and every node has a label, so an AM that \
                 requests no label is never allocated";
    let details = context.build_diagnostic_details(key, cause);
    let labels = context.analysis.list_usable_labels(context.id);
    let Some(label) = labels.first() else {
        return details;
    };
    let command = context.build_set_command(key, label);
    details.with_fix("Default to its largest partition", [command])
}

fn find_descendant_with_capacity<'a>(
    context: &QueueLintContext<'a>,
) -> Option<QueueLintContext<'a>> {
    context
        .tree
        .get_descendant_ids(context.id)
        .map(|id| context.with_queue(id))
        .find(QueueLintContext::has_capacity)
}

fn build_access_command(context: &QueueLintContext, is_allowed: bool) -> Command {
    Command::SetAccess {
        queue: context.queue_path().into(),
        label: context.label.into(),
        is_allowed,
    }
}
