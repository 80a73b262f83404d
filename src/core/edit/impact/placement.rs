//! Compares where queue names and placement rules place applications.
//!
//! Knows no real users or groups, so it evaluates the names that the rules and the queue tree
//! imply.

use rustc_hash::FxHashSet;

use crate::QueuePathExt;
use crate::config::queue_tree::{QueueId, QueueLookup, QueueTree};
use crate::model::diff::{AnalysisDiff, AnalysisSnapshot};
use crate::model::placement_rules::{PlacementRule, RuleType};
use crate::scheduler::admission::{Submission, resolve_queue};

/// Placeholders for a user and a group that no rule and no queue names.
const OTHER_USER: &str = "<user>";
const OTHER_GROUP: &str = "<group>";
const REJECTED: &str = "rejected";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlacementDiff {
    /// Describes the affected applications.
    pub(crate) subject: String,
    /// A queue's path, or `rejected`.
    pub(crate) before: String,
    pub(crate) after: String,
}

pub(crate) fn compare_placements(
    before: AnalysisSnapshot,
    after: AnalysisSnapshot,
    analysis_diff: &AnalysisDiff,
) -> Vec<PlacementDiff> {
    let old_tree = before.analysis.tree();
    let new_tree = after.analysis.tree();
    let is_same_queue = |old_id: QueueId, new_id: QueueId| {
        let old = &old_tree[old_id];
        let new = &new_tree[new_id];
        old.path == new.path
            && old.kind == new.kind
            && old.has_flexible_auto_creation == new.has_flexible_auto_creation
    };
    let has_same_tree = analysis_diff.pairs.iter().all(|(old, new)| {
        old.zip(new)
            .is_some_and(|(old, new)| is_same_queue(old, new))
    });
    if has_same_tree && before.analysis.rules == after.analysis.rules {
        return Vec::new();
    }

    let mut submissions = vec![build_generic_submission()];
    for side in [before, after] {
        for (_, rule) in side.analysis.rules.iter_valid_rules() {
            add_rule_submissions(rule, side.analysis.tree(), &mut submissions);
        }
    }
    for queue in list_changed_queue_names(analysis_diff) {
        submissions.push(Submission {
            queue,
            ..build_generic_submission()
        });
    }

    let mut diffs = Vec::new();
    let mut seen = FxHashSet::default();
    for submission in submissions {
        let subject = describe_submission(&submission);
        if !seen.insert(subject.clone()) {
            continue;
        }
        let old_path = resolve_queue(before.configuration, before.analysis, &submission);
        let new_path = resolve_queue(after.configuration, after.analysis, &submission);
        let changed_from = match &old_path {
            Some(path) => analysis_diff.describe_queue_mismatch(path, new_path.as_deref()),
            None => new_path.is_some().then(|| REJECTED.into()),
        };
        if let Some(before) = changed_from {
            diffs.push(PlacementDiff {
                subject,
                before,
                after: new_path.unwrap_or_else(|| REJECTED.into()),
            });
        }
    }
    diffs
}

fn build_generic_submission() -> Submission {
    Submission {
        user: OTHER_USER.into(),
        groups: vec![OTHER_GROUP.into()],
        ..Submission::default()
    }
}

/// The full paths and short names of old leaves that no longer resolve to the same leaf.
fn list_changed_queue_names(analysis_diff: &AnalysisDiff) -> Vec<String> {
    let old_tree = analysis_diff.before.tree();
    let new_tree = analysis_diff.after.tree();
    let mut names = Vec::new();
    for old_id in old_tree.ids().filter(|&id| old_tree[id].is_leaf()) {
        let queue = &old_tree[old_id];
        let expected = analysis_diff
            .pairs
            .get_new_id(old_id)
            .filter(|&id| new_tree[id].is_leaf())
            .map(QueueLookup::Found);
        for name in [queue.path.as_str(), queue.name()] {
            if old_tree.resolve_reference(name) == QueueLookup::Found(old_id)
                && Some(new_tree.resolve_reference(name)) != expected
            {
                names.push(name.to_owned());
            }
        }
    }
    names
}

/// Adds a submission that `rule` matches, and one for each queue that its variables can select.
fn add_rule_submissions(rule: &PlacementRule, tree: &QueueTree, submissions: &mut Vec<Submission>) {
    let mut matching = build_generic_submission();
    match (rule.rule_type, &rule.matches) {
        (_, None) => {}
        (RuleType::User, Some(user)) => matching.user.clone_from(user),
        (RuleType::Group, Some(group)) => matching.groups.push(group.clone()),
        (RuleType::Application, Some(name)) => matching.name.clone_from(name),
    }
    let pattern = rule
        .build_target_pattern()
        .filter(|pattern| pattern.contains('%'));
    if let Some(pattern) = pattern {
        // Only queues below the pattern's fixed prefix can match it.
        let prefix = pattern
            .split('%')
            .next()
            .unwrap_or_default()
            .trim_end_matches('.');
        let candidates = tree
            .find_queue_by_reference(prefix)
            .map_or(tree.ids(), |id| tree.get_subtree_ids(id));
        for queue in candidates.map(|id| &tree[id]) {
            // A name that selects a parent decides the outcome too, by rejecting the application.
            submissions.extend(bind_variables(&pattern, &queue.path, rule, &matching));
            if queue.can_auto_create_children() {
                submissions.extend(bind_variables(
                    &pattern,
                    &queue.path.join_child(OTHER_USER),
                    rule,
                    &matching,
                ));
            }
        }
    }
    submissions.push(matching);
}

/// The submission for which `pattern` expands to the end of `path`, if there is one.
fn bind_variables(
    pattern: &str,
    path: &str,
    rule: &PlacementRule,
    matching: &Submission,
) -> Option<Submission> {
    let mut submission = matching.clone();
    let is_fixed = |subject| rule.rule_type == subject && rule.matches.is_some();
    let mut names = path.rsplit('.');
    for segment in pattern.rsplit('.') {
        let name = names.next()?;
        match segment {
            "%user" if !is_fixed(RuleType::User) => submission.user = name.into(),
            "%application" if !is_fixed(RuleType::Application) => submission.name = name.into(),
            "%primary_group" => submission.groups[0] = name.into(),
            "%secondary_group" => submission.groups.insert(1, name.into()),
            _ if segment == name => {}
            _ => return None,
        }
    }
    Some(submission)
}

fn describe_submission(submission: &Submission) -> String {
    let mut conditions = Vec::new();
    if submission.user != OTHER_USER {
        conditions.push(format!("user {}", submission.user));
    }
    for (index, group) in submission.groups.iter().enumerate() {
        if group != OTHER_GROUP {
            let prefix = if index == 0 { "primary " } else { "" };
            conditions.push(format!("{prefix}group {group}"));
        }
    }
    if !submission.name.is_empty() {
        conditions.push(format!("name {}", submission.name));
    }
    if !submission.queue.is_empty() {
        conditions.push(format!("requested queue {}", submission.queue));
    }
    if conditions.is_empty() {
        return "applications that request no queue".into();
    }
    format!("applications with {}", conditions.join(" and "))
}
