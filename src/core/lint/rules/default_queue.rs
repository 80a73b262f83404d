//! Rules for applications that specify no queue, where no leaf is named `default` and no placement
//! rule matches.

use std::cmp::Reverse;

use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::config::queue_tree::QueueId;
use crate::edit::{Command, RuleEdit};
use crate::lint::fixes::build_default_rule_fix;
use crate::lint::{FixableDiagnostic, LintContext};
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::location::FieldTarget;
use crate::model::placement_rules::{PlacementRule, RuleType};
use crate::resource::MEMORY;
use crate::scheduler::admission::{
    AdmissionResult, RejectionReason, Submission, find_default_leaf, resolve_queue,
};
use crate::scheduler::workload::Job;

/// The number of leaves, largest first, that are tried as the target of a mapping.
const MAX_CANDIDATE_LEAVES: usize = 20;

/// A warning for the first of `jobs` that is rejected because there is no default queue, or else a
/// hint that such an application would be.
pub(crate) fn lint_default_queue(context: LintContext, jobs: &[Job]) -> Option<FixableDiagnostic> {
    let LintContext {
        configuration,
        analysis,
        running,
    } = context;
    if !analysis.is_error_free() || find_default_leaf(analysis.tree()).is_some() {
        return None;
    }
    for (index, job) in jobs.iter().enumerate() {
        if is_rejected_without_queue(configuration, analysis, &job.submission) {
            return Some(report_rejected_job(context, job, index));
        }
    }
    // `loses-default` reports the same cause if the running configuration has the leaf.
    let is_reported = running.is_some_and(|running| find_default_leaf(running.tree()).is_some());
    if is_reported
        || !is_rejected_without_queue(configuration, analysis, &build_unmatched_submission())
    {
        return None;
    }
    let message = "No leaf is named default, so an application that specifies no queue and matches \
                   no placement rule is rejected.";
    Some(build_mapping_diagnostic(DiagnosticCode::NoDefaultQueue, message).into())
}

/// A warning if `context.running` has a default leaf, and its applications would now be rejected.
pub(crate) fn lint_removed_default_queue(context: LintContext) -> Option<FixableDiagnostic> {
    let LintContext {
        configuration,
        analysis,
        running,
    } = context;
    let old_tree = running?.tree();
    let tree = analysis.tree();
    let path = &old_tree[find_default_leaf(old_tree)?].path;
    if !analysis.is_error_free() || find_default_leaf(tree).is_some() {
        return None;
    }
    let submission = build_unmatched_submission();
    let admission = AdmissionResult::evaluate_submission(configuration, analysis, &submission);
    if !is_rejected_for_missing_leaf(&admission) {
        return None;
    }
    let message = format!(
        "Applications that specify no queue and match no placement rule were placed in {path}, and \
         would now be rejected. Add a rule for all users, or keep a leaf named default."
    );
    let fix = tree
        .find_queue_by_path(path)
        .and_then(|parent| build_default_rule_fix(tree, parent));
    let diagnostic = Diagnostic::new(DiagnosticCode::LosesDefault, message)
        .with_queue(tree.find_nearest_queue_or_root(path))
        .with_field(FieldTarget::AddRule);
    Some(diagnostic.with_fixes(Vec::from_iter(fix)))
}

/// The leaves that accept `submission` if it specifies them, in descending order of guaranteed
/// memory.
pub(crate) fn list_accepting_leaves(
    configuration: &Configuration,
    analysis: &Analysis,
    submission: &Submission,
) -> impl Iterator<Item = QueueId> {
    let tree = analysis.tree();
    let mut leaves: Vec<_> = tree.ids().filter(|&id| tree[id].is_leaf()).collect();
    leaves.sort_by_key(|&id| Reverse(analysis.default_partition().get_effective_min(id)[MEMORY]));
    leaves.truncate(MAX_CANDIDATE_LEAVES);
    leaves.into_iter().filter(move |&id| {
        let submission = Submission {
            queue: tree[id].path.to_string(),
            ..submission.clone()
        };
        let admission = AdmissionResult::evaluate_submission(configuration, analysis, &submission);
        admission.outcome.is_ok()
    })
}

pub(crate) fn build_user_mapping(user: &str, path: &str) -> Command {
    let rule = PlacementRule::from_mapping(RuleType::User, Some(user), path);
    Command::EditRules(RuleEdit::Add(rule))
}

fn report_rejected_job(context: LintContext, job: &Job, index: usize) -> FixableDiagnostic {
    let LintContext {
        configuration,
        analysis,
        ..
    } = context;
    let submission = &job.submission;
    let message = format!(
        "The ResourceManager rejects {} of {}: it specifies no queue, no placement rule places it, \
         and no leaf is named default.",
        job.format_title(index),
        submission.user
    );
    let diagnostic = build_mapping_diagnostic(DiagnosticCode::JobWithoutQueue, &message);
    if has_terminal_mapping(analysis, submission) || has_unread_mappings(configuration, analysis) {
        return diagnostic.into();
    }
    let Some(leaf) = list_accepting_leaves(configuration, analysis, submission).next() else {
        return diagnostic.into();
    };
    let command = build_user_mapping(&submission.user, &analysis.tree()[leaf].path);
    diagnostic.with_fix("Map the user to the largest leaf", [command])
}

fn build_mapping_diagnostic(code: DiagnosticCode, message: &str) -> Diagnostic {
    Diagnostic::new(code, message)
        .with_key(Key::QueueMappings.to_global_name())
        .with_field(FieldTarget::AddRule)
}

/// A submission without a queue, from a user that no rule matches by name.
fn build_unmatched_submission() -> Submission {
    Submission {
        user: "any-other-user".into(),
        ..Submission::default()
    }
}

/// Hadoop 3.3 stops at the first mapping for the user or for one of the user's groups, so an
/// appended mapping would never be evaluated.
fn has_terminal_mapping(analysis: &Analysis, submission: &Submission) -> bool {
    if analysis.settings.version.has_mapping_rules() {
        return false;
    }
    let groups = submission.resolve_groups();
    let mut rules = analysis.rules.iter_valid_rules();
    rules.any(|(_, rule)| match (rule.rule_type, &rule.matches) {
        (RuleType::User, Some(user)) => *user == submission.user,
        (RuleType::Group, Some(group)) => groups.contains(group),
        _ => false,
    })
}

/// On Hadoop 3.3, adding a mapping activates all of an unread `queue-mappings` ahead of it.
fn has_unread_mappings(configuration: &Configuration, analysis: &Analysis) -> bool {
    let entries = &analysis.rules.entries;
    let is_read = entries.iter().any(|entry| entry.key == Key::QueueMappings);
    let is_set = configuration
        .get(&Key::QueueMappings.to_global_name())
        .is_some_and(|text| text.contains(':'));
    !analysis.settings.version.has_mapping_rules() && is_set && !is_read
}

fn is_rejected_without_queue(
    configuration: &Configuration,
    analysis: &Analysis,
    submission: &Submission,
) -> bool {
    if !submission.queue.is_empty() || resolve_queue(configuration, analysis, submission).is_some()
    {
        return false;
    }
    let admission = AdmissionResult::evaluate_submission(configuration, analysis, submission);
    admission.route.trace.find_deciding_step().is_none() && is_rejected_for_missing_leaf(&admission)
}

fn is_rejected_for_missing_leaf(admission: &AdmissionResult) -> bool {
    matches!(
        admission.as_result(),
        Err(RejectionReason::NoSuchQueue | RejectionReason::NotALeaf)
    )
}
