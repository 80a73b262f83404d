//! Rules for child capacities that exceed or do not fill their parent's, or are not enforced.

use super::{DiagnosticDetails, LintRule, QueueLintContext, RULE_APPLIES};
use crate::base::display::{format_decimal, format_percent};
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::edit::{Command, RedistributionMode};
use crate::lint::fixes::build_dominant_calculator_fix;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::settings::CapacityValue;
use crate::resource::{MEMORY, ResourceCalculator, VCORES};

/// An imbalance below this fraction of the parent is not reported.
const RELATIVE_TOLERANCE: f64 = 0.001;

pub(super) const RULES: &[LintRule] = &[
    LintRule {
        code: DiagnosticCode::OverCommitted,
        may_apply: can_have_capacity_imbalance,
        applies: |context| find_overcommitment(context).is_some(),
        build_details: report_overcommitment,
    },
    LintRule {
        code: DiagnosticCode::Unassigned,
        may_apply: |context| {
            can_have_capacity_imbalance(context) || !context.is_default_partition()
        },
        applies: |context| {
            find_unassigned_capacity(context).is_some() && find_overcommitment(context).is_none()
        },
        build_details: report_unassigned_capacity,
    },
    LintRule {
        code: DiagnosticCode::UnenforcedResource,
        may_apply: |context| {
            context.is_default_partition()
                && context.settings.globals.calculator == ResourceCalculator::Default
        },
        applies: has_absolute_vcores,
        build_details: report_unenforced_vcores,
    },
];

enum CapacityImbalance {
    /// The sum of the children's percentages.
    Percent(f64),
    /// The excess or the remainder of one resource type.
    Absolute { resource_index: usize, amount: i64 },
}

/// The children's configured capacities of one resource type, summed by capacity mode.
#[derive(Clone, Copy, Default)]
struct ChildCapacitySums {
    percent: f64,
    weight: f64,
    absolute: f64,
}

impl ChildCapacitySums {
    fn new(context: &QueueLintContext, resource_index: usize) -> Self {
        let mut sums = Self::default();
        for child in context.tree.iter_children(context.id) {
            match context
                .settings
                .get_capacity_value(child, context.label, resource_index)
            {
                CapacityValue::Percent(value) => sums.percent += value,
                CapacityValue::Weight(value) => sums.weight += value,
                CapacityValue::Absolute(value) => sums.absolute += value,
            }
        }
        sums
    }

    /// Weights take whatever the other children leave.
    fn uses_all_parent_capacity(self) -> bool {
        self.weight > 0.0 || self.percent >= 100.0 * (1.0 - RELATIVE_TOLERANCE)
    }

    /// A percentage applies to all of `parent_amount` in legacy queue mode, and otherwise to what
    /// the absolute resources leave.
    fn compute_remainder(self, parent_amount: f64, is_legacy: bool) -> f64 {
        let after_absolute = parent_amount - self.absolute;
        let percent_base = if is_legacy {
            parent_amount
        } else {
            after_absolute
        };
        after_absolute - self.percent / 100.0 * percent_base
    }
}

/// Legacy percentages and weights either add up or fail validation.
fn can_have_capacity_imbalance(root: &QueueLintContext) -> bool {
    !root.settings.is_legacy_mode() || root.has_absolute_child()
}

fn get_effective_min(context: &QueueLintContext, resource_index: usize) -> f64 {
    context.partition.get_effective_min(context.id)[resource_index] as f64
}

fn find_overcommitment(context: &QueueLintContext) -> Option<CapacityImbalance> {
    if !context.tree.has_children(context.id) {
        return None;
    }
    for resource_index in context.list_enforced_resources() {
        let sums = ChildCapacitySums::new(context, resource_index);
        if sums.percent > 100.0 * (1.0 + RELATIVE_TOLERANCE) {
            return Some(CapacityImbalance::Percent(sums.percent));
        }
        let parent_amount = get_effective_min(context, resource_index);
        let remainder = sums.compute_remainder(parent_amount, context.settings.is_legacy_mode());
        let excess = (sums.absolute - parent_amount).max(-remainder);
        if parent_amount > 0.0 && excess > parent_amount * RELATIVE_TOLERANCE + 1.0 {
            return Some(CapacityImbalance::Absolute {
                resource_index,
                amount: excess as i64,
            });
        }
    }
    None
}

fn report_overcommitment(context: &QueueLintContext) -> DiagnosticDetails {
    let cause = match find_overcommitment(context).expect(RULE_APPLIES) {
        CapacityImbalance::Percent(sum) => format!(
            "has children that add up to {}%. The last ones get less than their capacity, and a \
             refresh changes their order",
            format_decimal(sum, 3)
        ),
        CapacityImbalance::Absolute {
            resource_index,
            amount,
        } => format!(
            "has children whose capacities exceed its own by {}, so Hadoop scales them down",
            context.format_amount(resource_index, amount)
        ),
    };
    build_rebalance_details(context, &cause)
}

fn find_unassigned_capacity(context: &QueueLintContext) -> Option<CapacityImbalance> {
    let queue = &context.tree[context.id];
    let allows_unassigned = queue.kind != QueueKind::Parent
        || queue.has_flexible_auto_creation
        || context.settings.queues[context.id].allows_zero_sum;
    if allows_unassigned || (!context.is_root() && !context.has_capacity()) {
        return None;
    }
    // In legacy queue mode, a percentage or a weight is the same for every resource type.
    let is_uniform = context.settings.is_legacy_mode() && !context.has_absolute_child();
    if is_uniform && ChildCapacitySums::new(context, MEMORY).uses_all_parent_capacity() {
        return None;
    }
    context
        .list_enforced_resources()
        .find_map(|resource_index| find_unassigned_resource(context, resource_index))
}

fn find_unassigned_resource(
    context: &QueueLintContext,
    resource_index: usize,
) -> Option<CapacityImbalance> {
    let sums = ChildCapacitySums::new(context, resource_index);
    if sums.uses_all_parent_capacity() {
        return None;
    }
    if !context.has_nodes() {
        let is_known = resource_index == MEMORY && sums.absolute == 0.0 && sums.percent > 0.0;
        return is_known.then_some(CapacityImbalance::Percent(sums.percent));
    }
    let parent_amount = get_effective_min(context, resource_index);
    let remainder = sums.compute_remainder(parent_amount, context.settings.is_legacy_mode());
    // Each child can lose one MB or vcore to rounding. One whole unit of a custom type, such as a
    // GPU, is always reported.
    let rounding_tolerance = if resource_index <= VCORES {
        context.tree.iter_children(context.id).count() as f64
    } else {
        0.999
    };
    let tolerance = rounding_tolerance.max(parent_amount * RELATIVE_TOLERANCE);
    (remainder > tolerance).then_some(CapacityImbalance::Absolute {
        resource_index,
        amount: remainder as i64,
    })
}

fn report_unassigned_capacity(context: &QueueLintContext) -> DiagnosticDetails {
    let remainder = match find_unassigned_capacity(context).expect(RULE_APPLIES) {
        CapacityImbalance::Percent(sum) => format_percent(1.0 - sum / 100.0),
        CapacityImbalance::Absolute {
            resource_index,
            amount,
        } => context.format_amount(resource_index, amount),
    };
    let cause = format!("has {remainder} that none of its children is guaranteed");
    build_rebalance_details(context, &cause)
}

/// Points to the first child with a capacity, or else to the parent's `queues`.
fn build_rebalance_details(context: &QueueLintContext, cause: &str) -> DiagnosticDetails {
    let mut details = context.build_diagnostic_details(Key::Queues, cause);
    let mut children = context
        .tree
        .iter_children(context.id)
        .map(|id| context.with_queue(id));
    let Some(first_child) = children.find(QueueLintContext::has_capacity) else {
        return details;
    };
    details.key = first_child.format_key(Key::Capacity);
    if !can_rebalance_children(context) {
        return details;
    }
    let command = Command::Rebalance {
        parent: context.queue_path().into(),
        label: context.label.into(),
        redistribution: RedistributionMode::Proportional,
        locked: Vec::new(),
    };
    details.with_fix("Rebalance proportionally", [command])
}

/// Rebalancing changes only the capacity mode that Hadoop assigns last, so the others must fit.
fn can_rebalance_children(context: &QueueLintContext) -> bool {
    let is_legacy = context.settings.is_legacy_mode();
    // Outside legacy queue mode, Hadoop guarantees a plan queue nothing, whatever its capacity.
    let is_plan = |id: QueueId| context.tree[id].kind == QueueKind::Plan;
    if !is_legacy && context.tree.iter_children(context.id).any(is_plan) {
        return false;
    }
    context.list_enforced_resources().all(|resource_index| {
        let sums = ChildCapacitySums::new(context, resource_index);
        let percent_fits = sums.weight == 0.0 || sums.percent <= 100.0;
        let absolute_fits = sums.absolute == 0.0
            || sums.percent + sums.weight == 0.0
            || (!is_legacy && sums.absolute <= get_effective_min(context, resource_index));
        percent_fits && absolute_fits
    })
}

fn has_absolute_vcores(context: &QueueLintContext) -> bool {
    context
        .capacities
        .and_then(|capacities| capacities.absolute_min.as_ref())
        .is_some_and(|minimum| minimum.resource[VCORES] > 0)
}

fn report_unenforced_vcores(context: &QueueLintContext) -> DiagnosticDetails {
    let cause = "has vcores in its capacity, but DefaultResourceCalculator enforces only memory";
    let mut details = context.build_diagnostic_details(Key::Capacity, cause);
    details.fixes.push(build_dominant_calculator_fix());
    details
}
