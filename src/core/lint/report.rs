//! Collects the diagnostics of validation and of every lint rule, and reports each cause once.

use std::sync::{Arc, OnceLock};

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::item::group_items_by_cause;
use super::rules::{self, DeferredDiagnostic};
use super::{FixableDiagnostic, LintContext, LintItem};
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::{QueueId, QueueRange};
use crate::model::analysis::{Analysis, PartitionIndex};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::model::validation::RefreshCompatibility;

pub struct LintReport {
    /// `None` if there is no valid running configuration to refresh from.
    pub refresh: Option<RefreshCompatibility>,
    /// In descending order of severity. The items of a group have one cause.
    pub(crate) groups: Vec<Vec<LintItem>>,
    /// The most severe error or warning of each queue.
    most_severe_items: IndexVec<QueueId, LintItemIndex>,
}

/// The diagnostics of each partition, computed on first use.
pub(crate) type PartitionDiagnostics = IndexVec<PartitionIndex, OnceLock<Vec<DeferredDiagnostic>>>;

/// An index into [`LintReport::groups`]. A lower one is at least as severe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LintItemIndex {
    group: u32,
    item: u32,
}

/// The properties that validation rejects, and the misspelled properties that cause some of those
/// errors.
struct RejectedProperties<'a> {
    names: FxHashSet<&'a str>,
    /// By the name of the rejected property, which the typo leaves unset.
    typos: FxHashMap<&'a str, &'a FixableDiagnostic>,
}

impl LintReport {
    /// `key_diagnostics` are those of [`lint_properties`](super::lint_properties) and
    /// [`lint_placement_rules`](super::lint_placement_rules). With `plans_rollouts`, a refresh
    /// error that a rollout avoids is reported as the warning `needs-rollout`.
    pub(crate) fn new(
        context: LintContext,
        key_diagnostics: &[Arc<FixableDiagnostic>],
        workload_diagnostics: Vec<FixableDiagnostic>,
        partition_diagnostics: &PartitionDiagnostics,
        plans_rollouts: bool,
    ) -> Self {
        let context = context.with_comparable_baseline();
        let analysis = context.analysis;
        let mut refresh = context.check_refresh();
        if plans_rollouts {
            downgrade_rollout_errors(&mut refresh.diagnostics);
        }

        let rejected = RejectedProperties::new(analysis, key_diagnostics);
        let mut items: Vec<_> = analysis
            .iter_diagnostics()
            .filter_map(|diagnostic| {
                rejected.report_diagnostic_with_cause(diagnostic, context.configuration)
            })
            .chain(refresh.diagnostics.into_iter().map(FixableDiagnostic::from))
            .chain(rules::lint_removed_default_queue(context))
            .chain(workload_diagnostics)
            .map(|diagnostic| LintItem::Evaluated(Arc::new(diagnostic)))
            .collect();
        for diagnostic in key_diagnostics {
            if !rejected.covers_diagnostic(diagnostic) {
                items.push(LintItem::Evaluated(Arc::clone(diagnostic)));
            }
        }
        // Warnings about provisional effective resources would only repeat the error.
        if !rejected.affects_capacities() {
            for (partition, cache) in partition_diagnostics.iter_enumerated() {
                let deferred =
                    cache.get_or_init(|| rules::lint_partition(context, partition, |_| true));
                items.extend(deferred.iter().copied().map(LintItem::Deferred));
            }
        }

        let groups = group_items_by_cause(&items);
        Self {
            refresh: refresh.compatibility,
            most_severe_items: index_most_severe_items(&groups, analysis.tree().queue_count()),
            groups,
        }
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    pub fn count_problems_by_severity(&self, severity: Severity) -> usize {
        self.groups
            .iter()
            .filter(|group| group[0].code().severity() == severity)
            .count()
    }

    /// The most severe error or warning in any of `queues`.
    pub(crate) fn find_most_severe_item(&self, queues: QueueRange) -> Option<&LintItem> {
        let index = self.most_severe_items[queues.to_range()].iter().min()?;
        let group = self.groups.get(index.group as usize)?;
        group.get(index.item as usize)
    }
}

impl LintItemIndex {
    /// Out of range, and sorts after every item.
    const NONE: Self = Self {
        group: u32::MAX,
        item: 0,
    };
}

impl<'a> RejectedProperties<'a> {
    fn new(analysis: &'a Analysis, key_diagnostics: &'a [Arc<FixableDiagnostic>]) -> Self {
        let mut rejected = Self {
            names: analysis
                .iter_errors()
                .filter_map(|error| error.key.as_deref())
                .collect(),
            typos: FxHashMap::default(),
        };
        for diagnostic in key_diagnostics {
            if let Some(name) = rejected.find_misspelled_unset_key(diagnostic) {
                rejected.typos.insert(name, diagnostic);
            }
        }
        rejected
    }

    /// The rejected property of which `typo.key` is a misspelling.
    fn find_misspelled_unset_key<'t>(&self, typo: &'t FixableDiagnostic) -> Option<&'t str> {
        // A rename is offered, before the removal, only if the suggested property is unset.
        let has_rename_fix = typo.fixes.len() > 1;
        if !has_rename_fix {
            return None;
        }
        typo.suggested_key
            .as_deref()
            .filter(|name| self.names.contains(name))
    }

    /// Whether an error already reports the property of `diagnostic`.
    fn covers_diagnostic(&self, diagnostic: &FixableDiagnostic) -> bool {
        let name = diagnostic.key.as_deref();
        name.is_some_and(|name| self.names.contains(name))
            || self.find_misspelled_unset_key(diagnostic).is_some()
    }

    fn affects_capacities(&self) -> bool {
        self.names.iter().any(|name| {
            matches!(
                PropertyAddress::parse(name).key,
                Some(Key::Capacity | Key::MaximumCapacity | Key::Queues)
            )
        })
    }

    /// `diagnostic` as it is reported, with the message and the rename of a typo that causes it.
    fn report_diagnostic_with_cause(
        &self,
        diagnostic: &Diagnostic,
        configuration: &Configuration,
    ) -> Option<FixableDiagnostic> {
        let name = diagnostic.key.as_deref();
        let Some(typo) = name.and_then(|name| self.typos.get(name)) else {
            let reported = diagnostic.clone().into_reported(configuration)?;
            return Some(reported.into());
        };
        let with_cause = Diagnostic {
            message: format!("{} {}", diagnostic.message, typo.message),
            key: typo.key.clone(),
            ..diagnostic.clone()
        };
        let reported = with_cause.into_reported(configuration)?;
        if reported.code == DiagnosticCode::UnconfirmedError {
            return Some(reported.into());
        }
        let rename_fix = typo.fixes[0].clone();
        Some(reported.with_fixes(vec![rename_fix]))
    }
}

fn downgrade_rollout_errors(diagnostics: &mut [Diagnostic]) {
    for diagnostic in diagnostics {
        if diagnostic.code.is_resolved_by_rollout() {
            diagnostic.original_code = Some(diagnostic.code);
            diagnostic.code = DiagnosticCode::NeedsRollout;
        }
    }
}

fn index_most_severe_items(
    groups: &[Vec<LintItem>],
    queue_count: usize,
) -> IndexVec<QueueId, LintItemIndex> {
    let mut indexes: IndexVec<QueueId, _> = index_vec![LintItemIndex::NONE; queue_count];
    // In reverse, so that a more severe group overwrites a less severe one.
    for (group_index, group) in groups.iter().enumerate().rev() {
        if group[0].code().severity() == Severity::Hint {
            continue;
        }
        for (item_index, item) in group.iter().enumerate() {
            if let Some(id) = item.queue() {
                indexes[id] = LintItemIndex {
                    group: group_index as u32,
                    item: item_index as u32,
                };
            }
        }
    }
    indexes
}
