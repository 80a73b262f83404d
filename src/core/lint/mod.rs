//! The errors, warnings and hints of a configuration, grouped by cause, and their fixes.
//!
//! Linting runs at every keystroke, so a rule about effective resources only records where it
//! applies. Messages and fixes are built for the items that are displayed. Knows nothing of
//! sessions or output formats.

pub mod excerpt;
mod fixes;
mod item;
pub mod problem;
mod report;
mod rules;

pub(crate) use fixes::{Fix, FixableDiagnostic, prepare_sequential_rule_edits};
pub(crate) use item::LintItem;
pub use report::LintReport;
pub(crate) use report::PartitionDiagnostics;
pub use rules::list_rule_problems;
pub(crate) use rules::{
    build_user_mapping, lint_default_queue, lint_placement_rules, lint_properties,
    list_accepting_leaves,
};

use crate::config::configuration::Configuration;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::validation::{self, RefreshCompatibility, RefreshValidation};

/// The inputs of the lint rules.
#[derive(Clone, Copy)]
pub(crate) struct LintContext<'a> {
    pub(crate) configuration: &'a Configuration,
    pub(crate) analysis: &'a Analysis,
    /// The configuration that the ResourceManager runs, if a refresh from it is validated.
    pub(crate) running: Option<&'a Analysis>,
}

/// `None` if `context.running` is absent or invalid, or if the result depends on an unknown input.
pub(crate) fn validate_refresh(context: LintContext) -> Option<RefreshCompatibility> {
    context
        .with_comparable_baseline()
        .check_refresh()
        .compatibility
}

/// The reasons why a refresh from `context.running` is rejected or leaves stale values.
pub(crate) fn collect_refresh_diagnostics(context: LintContext) -> Vec<Diagnostic> {
    let mut diagnostics = context.check_refresh().diagnostics;
    let is_stale_share = |code| code == DiagnosticCode::StaleShare;
    for partition in context.analysis.partitions.indices() {
        for deferred in rules::lint_partition(context, partition, is_stale_share) {
            diagnostics.push(deferred.to_diagnostic(context).diagnostic);
        }
    }
    diagnostics
}

impl LintContext<'_> {
    /// Drops `running` if it has errors, or if `analysis` depends on an unknown input.
    fn with_comparable_baseline(self) -> Self {
        let running = self
            .running
            .filter(|running| running.is_error_free() && !self.analysis.is_undetermined());
        Self { running, ..self }
    }

    fn check_refresh(self) -> RefreshValidation {
        validation::check_refresh(self.configuration, self.analysis, self.running)
    }
}
