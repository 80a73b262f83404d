//! Supplies the lint inputs that only a session has, and applies safe fixes.
//!
//! Knows nothing of individual lint rules, except for placement tests.

use rustc_hash::FxHashSet;

use super::{Session, query};
use crate::edit::Command;
use crate::lint::{Fix, FixableDiagnostic, LintContext, LintItem};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::location::FieldTarget;

struct SafeFix {
    /// The message of the diagnostic that `fix` resolves.
    message: String,
    fix: Fix,
}

impl Session {
    /// Applies every safe fix as one undo step. Returns the messages of the fixed diagnostics.
    pub fn apply_safe_fixes(&mut self) -> Vec<String> {
        self.commit_transaction();
        let mut fixed_messages = Vec::new();
        let mut attempted_messages = FxHashSet::default();
        loop {
            let mut fixes = self.list_safe_fixes();
            fixes.retain(|safe_fix| attempted_messages.insert(safe_fix.message.clone()));
            if fixes.is_empty() {
                self.commit_transaction();
                return fixed_messages;
            }
            self.apply_valid_fixes(&fixes, &mut fixed_messages);
        }
    }

    fn list_safe_fixes(&self) -> Vec<SafeFix> {
        let mut safe_fixes = Vec::new();
        for item in self.get_or_build_lint_report().groups.iter().flatten() {
            if !matches!(item, LintItem::Evaluated(_)) {
                continue;
            }
            let FixableDiagnostic { diagnostic, fixes } =
                item.to_diagnostic(self.build_lint_context());
            if let Some(fix) = fixes.into_iter().find(|fix| fix.is_safe) {
                let message = diagnostic.message;
                safe_fixes.push(SafeFix { message, fix });
            }
        }
        safe_fixes
    }

    /// Applies `fixes` as one command. If that fails, bisects them to apply those that succeed.
    fn apply_valid_fixes(&mut self, fixes: &[SafeFix], fixed_messages: &mut Vec<String>) {
        let commands = fixes
            .iter()
            .flat_map(|safe_fix| safe_fix.fix.commands.clone())
            .collect();
        let command = Command::Fix {
            commands,
            should_repair: false,
        };
        if self.preview_command(&command).is_ok() {
            fixed_messages.extend(fixes.iter().map(|safe_fix| safe_fix.message.clone()));
        } else if fixes.len() > 1 {
            for half in fixes.chunks(fixes.len().div_ceil(2)) {
                self.apply_valid_fixes(half, fixed_messages);
            }
        }
    }

    pub(super) fn check_placement_tests(&self) -> Vec<FixableDiagnostic> {
        if !self.analysis.is_error_free() {
            return Vec::new();
        }
        let mut diagnostics = Vec::new();
        for (index, test) in self.workload().tests.iter().enumerate() {
            let Some(expected) = &test.expected else {
                continue;
            };
            let result = query::evaluate_submission(self, &test.submission);
            if result.is_unknown() || result.format_summary() == *expected {
                continue;
            }
            let actual = match &result.outcome {
                Ok(path) => format!("is placed in {path}."),
                Err(rejection) => format!("is rejected. {}", rejection.message),
            };
            let user = &test.submission.user;
            let message = format!(
                "The placement test of {user} expects {expected}, but the application {actual}"
            );
            let diagnostic = Diagnostic::new(DiagnosticCode::PlacementTestFails, message)
                .with_field(FieldTarget::PlacementTest(index));
            let update = Command::SetTestExpectation {
                index,
                expected: result.format_summary(),
            };
            diagnostics.push(
                diagnostic
                    .with_display_name(&format!("the test of {user}"))
                    .with_fix("Expect this result", [update]),
            );
        }
        diagnostics
    }

    pub(super) fn build_lint_context(&self) -> LintContext<'_> {
        LintContext {
            configuration: self.configuration(),
            analysis: &self.analysis,
            running: self.select_running_analysis(),
        }
    }
}
