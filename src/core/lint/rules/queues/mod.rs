//! Rules that check one queue on one partition.
//!
//! A rule's predicates run at every keystroke and must be cheap. Its message and fixes are built
//! only when the diagnostic is displayed.

mod access;
mod child_capacities;
mod labels;
mod leaves;
mod max_capacity;
mod stale;

use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use crate::base::display::format_label_suffix;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_label_key};
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::edit::Command;
use crate::lint::{Fix, FixableDiagnostic, LintContext};
use crate::model::analysis::{Analysis, PartitionIndex};
use crate::model::capacity::PartitionResources;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::{QueueCapacities, Settings};
use crate::resource::{MEMORY, ResourceCalculator};

const RULES: [&[LintRule]; 6] = [
    access::RULES,
    max_capacity::RULES,
    child_capacities::RULES,
    labels::RULES,
    leaves::RULES,
    stale::RULES,
];

/// The reason for an `expect` in `build_details` on a value that `applies` has found.
const RULE_APPLIES: &str = "details are built only where the rule applies";

/// A queue and partition to which a rule applies.
#[derive(Clone, Copy)]
pub(crate) struct DeferredDiagnostic {
    rule: &'static LintRule,
    pub(crate) partition: PartitionIndex,
    pub(crate) id: QueueId,
}

struct LintRule {
    code: DiagnosticCode,
    /// Evaluated once for each partition, on root, to skip the rule for all queues.
    may_apply: fn(&QueueLintContext) -> bool,
    applies: fn(&QueueLintContext) -> bool,
    build_details: fn(&QueueLintContext) -> DiagnosticDetails,
}

struct DiagnosticDetails {
    message: String,
    /// The full name of the property that the diagnostic points to.
    key: String,
    fixes: Vec<Fix>,
}

/// One queue on one partition.
#[derive(Clone, Copy)]
struct QueueLintContext<'a> {
    configuration: &'a Configuration,
    analysis: &'a Analysis,
    running: Option<&'a Analysis>,
    settings: &'a Settings,
    tree: &'a QueueTree,
    partition: &'a PartitionResources,
    label: &'a str,
    id: QueueId,
    /// `None` if the queue has no property for `label`.
    capacities: Option<&'a QueueCapacities>,
}

/// Evaluates the rules whose codes pass `is_enabled` for every queue on `partition`.
pub(crate) fn lint_partition(
    lint_context: LintContext,
    partition: PartitionIndex,
    is_enabled: fn(DiagnosticCode) -> bool,
) -> Vec<DeferredDiagnostic> {
    let root = QueueLintContext::new(lint_context, partition, QueueId::ROOT);
    let rules: Vec<_> = RULES
        .into_iter()
        .flatten()
        .filter(|rule| is_enabled(rule.code) && (rule.may_apply)(&root))
        .collect();
    let mut diagnostics = Vec::new();
    // For each queue, one bit for each of `rules` that applies.
    let mut rule_masks: IndexVec<QueueId, _> = index_vec![0_u32; root.tree.queue_count()];
    for id in root.tree.ids() {
        let context = root.with_queue(id);
        let parent_mask = root.tree[id].parent.map_or(0, |parent| rule_masks[parent]);
        for (rule_index, &rule) in rules.iter().enumerate() {
            if !(rule.applies)(&context) {
                continue;
            }
            let rule_bit = 1 << rule_index;
            rule_masks[id] |= rule_bit;
            let applies_to_parent = parent_mask & rule_bit != 0;
            if !applies_to_parent || !is_inherited_by_children(rule.code) {
                diagnostics.push(DeferredDiagnostic {
                    rule,
                    partition,
                    id,
                });
            }
        }
    }
    diagnostics
}

/// Such a problem in a parent causes the same in its children, so only the topmost is reported.
fn is_inherited_by_children(code: DiagnosticCode) -> bool {
    matches!(
        code,
        DiagnosticCode::AclDefeated
            | DiagnosticCode::OverCommitted
            | DiagnosticCode::GuaranteeAboveMaximum
            | DiagnosticCode::CapacityWithoutAccess
    )
}

impl DeferredDiagnostic {
    pub(crate) fn code(self) -> DiagnosticCode {
        self.rule.code
    }

    pub(crate) fn to_diagnostic(self, lint_context: LintContext) -> FixableDiagnostic {
        let context = QueueLintContext::new(lint_context, self.partition, self.id);
        let details = (self.rule.build_details)(&context);
        Diagnostic::new(self.rule.code, details.message)
            .with_queue(self.id)
            .with_key(details.key)
            .with_fixes(details.fixes)
    }
}

impl DiagnosticDetails {
    fn new(message: String, key: String) -> Self {
        Self {
            message,
            key,
            fixes: Vec::new(),
        }
    }

    fn with_fix(
        mut self,
        title: &'static str,
        commands: impl IntoIterator<Item = Command>,
    ) -> Self {
        self.fixes.push(Fix::new(title, commands));
        self
    }
}

impl<'a> QueueLintContext<'a> {
    fn new(lint_context: LintContext<'a>, partition: PartitionIndex, id: QueueId) -> Self {
        let LintContext {
            configuration,
            analysis,
            running,
        } = lint_context;
        let settings = &*analysis.settings;
        let partition = &analysis.partitions[partition];
        Self {
            configuration,
            analysis,
            running,
            settings,
            tree: &settings.tree,
            partition,
            label: &partition.label,
            id,
            capacities: settings.queues[id].find_partition(&partition.label),
        }
    }

    fn with_queue(&self, id: QueueId) -> Self {
        Self {
            id,
            capacities: self.settings.queues[id].find_partition(self.label),
            ..*self
        }
    }

    fn build_parent_context(&self) -> Option<Self> {
        Some(self.with_queue(self.tree[self.id].parent?))
    }

    fn queue_path(&self) -> &'a str {
        &self.tree[self.id].path
    }

    fn is_root(&self) -> bool {
        self.id == QueueId::ROOT
    }

    fn is_default_partition(&self) -> bool {
        self.label.is_empty()
    }

    fn has_nodes(&self) -> bool {
        !self.partition.total.is_zero()
    }

    /// Whether the queue's configured memory capacity on the partition is above zero.
    fn has_capacity(&self) -> bool {
        let is_legacy = self.settings.is_legacy_mode();
        self.capacities
            .and_then(|capacities| capacities.get_capacity_value(MEMORY, is_legacy))
            .is_some_and(|capacity| capacity.value() > 0.0)
    }

    fn has_absolute_child(&self) -> bool {
        let mut children = self.tree.iter_children(self.id);
        children.any(|child| self.settings.is_absolute(child))
    }

    /// The indexes of the resource types that the resource calculator enforces.
    fn list_enforced_resources(&self) -> Range<usize> {
        match self.settings.globals.calculator {
            ResourceCalculator::Dominant => 0..self.settings.types.countable_types().len(),
            ResourceCalculator::Default => MEMORY..MEMORY + 1,
        }
    }

    fn format_amount(&self, resource_index: usize, amount: i64) -> String {
        self.settings.types[resource_index].format_exact_amount(amount)
    }

    fn format_key(&self, key: Key) -> String {
        let label = if key.is_per_label() { self.label } else { "" };
        format_label_key(self.queue_path(), label, key)
    }

    fn build_set_command(&self, key: Key, value: &str) -> Command {
        Command::set_property(self.format_key(key), value)
    }

    /// `cause` continues the sentence after the queue's path and the label.
    fn build_diagnostic_details(&self, key: Key, cause: &str) -> DiagnosticDetails {
        let label_suffix = format_label_suffix(self.label);
        let message = format!("{}{label_suffix} {cause}.", self.queue_path());
        DiagnosticDetails::new(message, self.format_key(key))
    }
}
