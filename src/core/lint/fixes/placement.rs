//! Fixes for placement rules and workflow priority mappings.

use super::Fix;
use crate::QueuePathExt;
use crate::base::display::get_last_path_segment;
use crate::base::spelling;
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::edit::{Command, RuleEdit};
use crate::lint::LintContext;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::placement_rules::{
    MappingListKind, PlacementPolicy, PlacementRule, QueueMapping, RuleFormat, RuleType,
    split_mappings,
};
use crate::scheduler::admission::validate_target_path;

/// Among more queues than this, a similar name is likely to be a coincidence.
const MAX_QUEUES_COMPARED: usize = 200;

/// Adjusts `commands`, which edit the rules of one list in ascending order of index, so that they
/// can be applied in sequence.
pub(crate) fn prepare_sequential_rule_edits(commands: &mut [Command]) {
    if let Some(Command::EditRules(RuleEdit::Remove(_))) = commands.first() {
        commands.reverse();
    }
    for (moved_count, command) in commands.iter_mut().enumerate() {
        if let Command::EditRules(RuleEdit::Move { to, .. }) = command {
            *to += moved_count;
        }
    }
}

/// Replaces the literal `*` in the rule at `index` with a match of every application.
pub(crate) fn build_match_all_fix(index: usize, rule: &PlacementRule) -> Fix {
    // A group rule has no wildcard.
    let rule_type = match rule.rule_type {
        RuleType::Group => RuleType::User,
        rule_type => rule_type,
    };
    let replacement = PlacementRule {
        rule_type,
        matches: None,
        ..rule.clone()
    };
    build_rule_fix(
        "Match every application",
        RuleEdit::Replace(index, replacement),
    )
}

pub(crate) fn build_remove_rule_fix(index: usize) -> Fix {
    build_rule_fix("Remove the rule", RuleEdit::Remove(index))
}

/// Appends a rule that places every application in the first leaf below `parent`.
pub(crate) fn build_default_rule_fix(tree: &QueueTree, parent: QueueId) -> Option<Fix> {
    let leaf = tree.find_first_leaf(parent)?;
    let rule = PlacementRule::from_mapping(RuleType::User, None, &tree[leaf].path);
    Some(build_rule_fix(
        "Map all users to its first leaf",
        RuleEdit::Add(rule),
    ))
}

/// The fixes for a diagnostic with `code` on the rule at `index`.
pub(super) fn list_rule_fixes(analysis: &Analysis, index: usize, code: DiagnosticCode) -> Vec<Fix> {
    let rules = &analysis.rules;
    let mut fixes = Vec::new();
    if matches!(rules.format, RuleFormat::JsonFile(_)) {
        return fixes;
    }
    if code != DiagnosticCode::RuleNeverFires
        && let Some(entry) = rules.entries.get(index)
        && let Ok(rule) = &entry.rule
        && let Some(corrected) = correct_target_queue(analysis.tree(), rule)
    {
        let edit = RuleEdit::Replace(index, corrected);
        fixes.push(build_rule_fix("Use the closest queue name", edit));
    }
    fixes.push(build_remove_rule_fix(index));
    fixes
}

/// `None` unless `name` is `workflow-priority-mappings`. Malformed JSON rules have no such fix,
/// because removing the property would delete every rule.
pub(super) fn build_workflow_mappings_fix(context: LintContext, name: &str) -> Option<Fix> {
    if name != Key::WorkflowPriorityMappings.to_global_name() {
        return None;
    }
    let text = context.configuration.get(name)?;
    let valid_mappings: Vec<_> = split_mappings(&text)
        .filter(|mapping| QueueMapping::parse(MappingListKind::Workflows, mapping).is_some())
        .collect();
    Some(Fix::set_property(
        "Remove the malformed mappings",
        name,
        valid_mappings.join(","),
    ))
}

fn build_rule_fix(title: &'static str, edit: RuleEdit) -> Fix {
    Fix::new(title, [Command::EditRules(edit)])
}

/// `rule` with its misspelled literal target replaced, if exactly one leaf has the closest name.
fn correct_target_queue(tree: &QueueTree, rule: &PlacementRule) -> Option<PlacementRule> {
    if !matches!(
        rule.policy,
        PlacementPolicy::Custom | PlacementPolicy::SetDefaultQueue
    ) {
        return None;
    }
    let target = rule.queue.as_deref()?;
    if target.contains('%') || tree.find_queue_by_reference(target).is_some() {
        return None;
    }
    let id = find_closest_leaf(tree, target)?;
    let path = validate_target_path(tree, &tree[id].path, false).ok()?;
    let name = tree[id].name();
    let keeps_short_name = !target.contains('.') && tree.find_queue_by_reference(name) == Some(id);
    Some(PlacementRule {
        queue: Some(if keeps_short_name { name.into() } else { path }),
        ..rule.clone()
    })
}

/// Searches below the parent that `target` names, if that exists, or else in the whole tree.
fn find_closest_leaf(tree: &QueueTree, target: &str) -> Option<QueueId> {
    let parent = target
        .get_parent_path()
        .and_then(|parent| tree.find_queue_by_reference(parent));
    let scope = parent.map_or(tree.ids(), |parent| tree.get_subtree_ids(parent));
    if scope.len() > MAX_QUEUES_COMPARED {
        return None;
    }
    let leaves = scope.filter(|&id| tree[id].is_leaf());
    let names = leaves.clone().map(|id| tree[id].name().to_owned());
    let suggestion = spelling::find_closest_match(get_last_path_segment(target), names)?;
    let mut candidates = leaves.filter(|&id| tree[id].name() == suggestion.text);
    let id = candidates.next()?;
    let is_unique = candidates.next().is_none();
    is_unique.then_some(id)
}
