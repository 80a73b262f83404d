//! One diagnostic of a lint report, and the grouping of diagnostics that have the same cause.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rules::DeferredDiagnostic;
use super::{FixableDiagnostic, LintContext, fixes};
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::QueueId;
use crate::edit::Command;
use crate::model::analysis::PartitionIndex;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode, Severity};

#[derive(Clone)]
pub(crate) enum LintItem {
    Evaluated(Arc<FixableDiagnostic>),
    Deferred(DeferredDiagnostic),
}

/// Equal for items that have the same cause.
#[derive(PartialEq, Eq, Hash)]
struct LintGroupKey<'a> {
    code: DiagnosticCode,
    /// The diagnostic's `group_key`, or else the label in the name of its property.
    subject: &'a str,
    key: Option<Key>,
    partition: PartitionIndex,
}

impl LintItem {
    pub(crate) fn code(&self) -> DiagnosticCode {
        match self {
            Self::Evaluated(diagnostic) => diagnostic.code,
            Self::Deferred(deferred) => deferred.code(),
        }
    }

    pub(crate) fn queue(&self) -> Option<QueueId> {
        match self {
            Self::Evaluated(diagnostic) => diagnostic.queue,
            Self::Deferred(deferred) => Some(deferred.id),
        }
    }

    /// Builds the message and the fixes.
    pub(crate) fn to_diagnostic(&self, context: LintContext) -> FixableDiagnostic {
        let mut diagnostic = match self {
            Self::Evaluated(diagnostic) if diagnostic.fixes.is_empty() => {
                Diagnostic::clone(diagnostic).with_fixes(fixes::build_fixes(diagnostic, context))
            }
            Self::Evaluated(diagnostic) => FixableDiagnostic::clone(diagnostic),
            Self::Deferred(deferred) => deferred.to_diagnostic(context),
        };
        // This fix depends on other properties, so it cannot be cached with the diagnostic.
        if diagnostic.code == DiagnosticCode::UnlistedQueue
            && let Some(fix) = fixes::build_list_queue_fix(&diagnostic, context)
        {
            let removal_index = diagnostic.fixes.len().saturating_sub(1);
            diagnostic.fixes.insert(removal_index, fix);
        }
        // A cluster may be running a valid configuration, so a safe fix must then preserve every
        // effective value.
        if context.analysis.can_start() {
            let preserves_values =
                |command: &Command| matches!(command, Command::RemoveShadowedValues { .. });
            for fix in &mut diagnostic.fixes {
                fix.is_safe &= fix.commands.iter().all(preserves_values);
            }
        }
        diagnostic
    }

    fn build_group_key(&self) -> LintGroupKey<'_> {
        let mut group_key = LintGroupKey {
            code: self.code(),
            subject: "",
            key: None,
            partition: PartitionIndex::DEFAULT,
        };
        match self {
            Self::Deferred(deferred) => group_key.partition = deferred.partition,
            Self::Evaluated(diagnostic) => {
                if let Some(subject) = &diagnostic.group_key {
                    group_key.subject = subject;
                } else if let Some(name) = &diagnostic.key {
                    let address = PropertyAddress::parse(name);
                    group_key.subject = address.label;
                    group_key.key = address.key;
                }
            }
        }
        group_key
    }
}

/// The groups in descending order of severity. Items with one cause stay separate while they are
/// few.
pub(super) fn group_items_by_cause(items: &[LintItem]) -> Vec<Vec<LintItem>> {
    let mut items_by_cause = Vec::<Vec<LintItem>>::new();
    let mut cause_indexes = FxHashMap::default();
    for item in items {
        let new_index = items_by_cause.len();
        let index = *cause_indexes
            .entry(item.build_group_key())
            .or_insert(new_index);
        if index == new_index {
            items_by_cause.push(Vec::new());
        }
        items_by_cause[index].push(item.clone());
    }

    let mut groups = Vec::new();
    for group in items_by_cause {
        if group.len() > get_max_ungrouped_count(group[0].code()) {
            groups.push(group);
        } else {
            groups.extend(group.into_iter().map(|item| vec![item]));
        }
    }
    groups.sort_by_key(|group| {
        let code = group[0].code();
        (
            Reverse(code.severity()),
            code.is_refresh_error(),
            group[0].queue(),
        )
    });
    groups
}

fn get_max_ungrouped_count(code: DiagnosticCode) -> usize {
    if matches!(
        code,
        DiagnosticCode::UnlistedQueue | DiagnosticCode::UnenforcedResource
    ) {
        return 1;
    }
    match code.severity() {
        Severity::Error => 5,
        Severity::Warning => 3,
        Severity::Hint => 1,
    }
}
