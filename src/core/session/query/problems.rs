//! The problems of the draft, and the commands that fix them. Runs no lint rule itself.

use crate::config::keys::Key;
use crate::config::queue_tree::QueueRange;
use crate::edit::Command;
use crate::lint::excerpt::{self, SourceExcerpt};
use crate::lint::problem;
use crate::lint::problem::Problem;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::session::Session;
use crate::{HadoopVersion, lint};

/// At most `max_count` problems, the most severe first.
pub fn list_problems(session: &Session, max_count: usize) -> Vec<Problem> {
    problem::build_problems(
        session.build_lint_context(),
        session
            .get_or_build_lint_report()
            .groups
            .iter()
            .take(max_count),
    )
}

/// The most severe error or warning in any of `queues`.
pub fn find_most_severe_diagnostic(session: &Session, queues: QueueRange) -> Option<Diagnostic> {
    let item = session
        .get_or_build_lint_report()
        .find_most_severe_item(queues)?;
    Some(item.to_diagnostic(session.build_lint_context()).diagnostic)
}

/// Applies the fix named `title` in every queue that has the problem at `index`.
pub fn build_fix_command(session: &Session, index: usize, title: &str) -> Option<Command> {
    let items = session.get_or_build_lint_report().groups.get(index)?.iter();
    let fixes = items.flat_map(|item| item.to_diagnostic(session.build_lint_context()).fixes);
    let fixes: Vec<_> = fixes.filter(|fix| fix.title == title).collect();
    let should_repair = !fixes.iter().all(|fix| fix.is_safe);
    let mut commands: Vec<_> = fixes.into_iter().flat_map(|fix| fix.commands).collect();
    lint::prepare_sequential_rule_edits(&mut commands);
    if commands.is_empty() {
        return None;
    }
    Some(Command::Fix {
        commands,
        should_repair,
    })
}

/// Whether `problem` concerns placement rules that this Hadoop version does not read, and that the
/// rule table therefore omits.
pub fn is_ignored_rules_problem(problem: &Problem) -> bool {
    problem.code == DiagnosticCode::UnreadRules
        || (problem.code == DiagnosticCode::KeyTooNew
            && problem.key == Some(Key::MappingRuleJson.to_global_name()))
}

/// The source text of the problem at `index` in [`list_problems`].
pub fn find_problem_excerpt(session: &Session, index: usize) -> Option<SourceExcerpt<'_>> {
    let item = session
        .get_or_build_lint_report()
        .groups
        .get(index)?
        .first()?;
    excerpt::find_excerpt(session.build_lint_context(), item)
}

/// The sentence for files on which the ResourceManager of `version` does not start.
pub fn describe_start_failure(version: HadoopVersion) -> String {
    format!("Hadoop {version} does not start on these files.")
}
