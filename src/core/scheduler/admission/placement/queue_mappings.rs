//! Placement in Hadoop 3.3 (`UserGroupMappingPlacementRule` and `AppNameMappingPlacementRule`).
//!
//! In each of the two lists, evaluation stops at the first mapping that matches, even if it finds
//! no queue. Works on parsed rules, and knows nothing of their syntax.

use super::{PlacementTarget, PlacementTrace, RuleEffect, RuleResult, skip_unmatched_rule};
use crate::QueuePathExt;
use crate::base::java;
use crate::config::queue_tree::{QueueKind, QueueLookup, QueueNode, QueueTree};
use crate::model::placement_rules::{PlacementRule, PlacementRules, RuleType};
use crate::scheduler::admission::submission::{DEFAULT_QUEUE, Submission};

pub(crate) fn trace_queue_mappings(
    rules: &PlacementRules,
    tree: &QueueTree,
    submission: &Submission,
) -> PlacementTrace {
    let context = MappingContext {
        tree,
        submission,
        groups: &submission.resolve_groups(),
        overrides_requested_queue: rules.overrides_requested_queue,
    };
    let mut trace = PlacementTrace::default();
    let mut finished_list_key = None;
    for (index, rule) in rules.iter_valid_rules() {
        let list_key = rules.entries[index].key;
        if finished_list_key == Some(list_key) {
            continue;
        }
        let is_match = context.matches_rule(rule);
        let result = if is_match {
            context.apply_rule(rule)
        } else {
            skip_unmatched_rule(rule)
        };
        if trace.record_step(index, result) {
            break;
        }
        finished_list_key = is_match.then_some(list_key);
    }
    trace
}

struct MappingContext<'a> {
    tree: &'a QueueTree,
    submission: &'a Submission,
    groups: &'a [String],
    overrides_requested_queue: bool,
}

impl MappingContext<'_> {
    fn matches_rule(&self, rule: &PlacementRule) -> bool {
        let Some(expected) = &rule.matches else {
            return true;
        };
        match rule.rule_type {
            RuleType::User => *expected == self.submission.user,
            RuleType::Group => self.groups.contains(expected),
            RuleType::Application => expected == self.submission.resolve_application_name(),
        }
    }

    fn apply_rule(&self, rule: &PlacementRule) -> RuleResult {
        let target = match self.resolve_target(rule) {
            Ok(target) => target,
            Err(result) => return result,
        };
        let requested_queue = self.submission.resolve_queue_name();
        if self.overrides_requested_queue
            || requested_queue == DEFAULT_QUEUE
            || requested_queue == target.leaf
        {
            return RuleResult::new(RuleEffect::Place(target), "Matches");
        }
        let note = "Matches, but may not override the requested queue";
        RuleResult::new(RuleEffect::Skip, note)
    }

    /// The error is the result of a rule that has no valid target.
    fn resolve_target(&self, rule: &PlacementRule) -> Result<PlacementTarget, RuleResult> {
        let target = rule.queue.as_deref().unwrap_or_default();
        let (parent, leaf) = match target.split_parent() {
            Some((parent, leaf)) => (
                Some(java::trim_whitespace(parent)),
                java::trim_whitespace(leaf),
            ),
            None => (None, target),
        };
        let user = self.submission.user.as_str();
        let is_wildcard = rule.matches.is_none();
        // The supported variables depend on the type of the mapping.
        let leaf = match (rule.rule_type, leaf) {
            (RuleType::User, "%user") if is_wildcard => match parent {
                Some(variable @ ("%primary_group" | "%secondary_group")) => {
                    let group = self.resolve_group_variable(variable)?;
                    return self.resolve_user_queue_in_group(group);
                }
                _ => user,
            },
            (RuleType::User, "%primary_group" | "%secondary_group") => {
                self.resolve_group_variable(leaf)?
            }
            (RuleType::Group, "%user") => user,
            (RuleType::Application, "%application") if is_wildcard => {
                self.submission.resolve_application_name()
            }
            _ => leaf,
        };
        Ok(PlacementTarget {
            path: self.resolve_target_path(rule, parent, leaf)?,
            leaf: leaf.into(),
        })
    }

    fn resolve_target_path(
        &self,
        rule: &PlacementRule,
        parent: Option<&str>,
        leaf: &str,
    ) -> Result<String, RuleResult> {
        if parent.is_none() && self.tree.resolve_reference(leaf) == QueueLookup::Ambiguous {
            let cause = format!("several queues are named {leaf}");
            return Err(RuleResult::from_rejection_cause(&cause));
        }
        // A mapping by application name does not check that its queue exists.
        if rule.rule_type == RuleType::Application {
            return Ok(match parent {
                Some(parent) => parent.join_child(leaf),
                None => leaf.into(),
            });
        }
        let Some(parent) = parent else {
            return Ok(self.find_queue(leaf)?.path.to_string());
        };
        let parent = self.find_queue(parent)?;
        let path = parent.path.join_child(leaf);
        if parent.kind != QueueKind::Managed && self.tree.find_queue_by_path(&path).is_none() {
            return Err(skip_missing_queue(&path));
        }
        Ok(path)
    }

    /// `%secondary_group` is the first secondary group that is the name of a queue.
    fn resolve_group_variable(&self, variable: &str) -> Result<&str, RuleResult> {
        let has_queue = |group: &&String| self.tree.find_queue_by_reference(group).is_some();
        let group = if variable == "%primary_group" {
            self.groups.first()
        } else {
            self.groups.iter().skip(1).find(has_queue)
        };
        let Some(group) = group else {
            let note = "Matches, but no secondary group has a queue";
            return Err(RuleResult::new(RuleEffect::Skip, note));
        };
        Ok(group)
    }

    fn resolve_user_queue_in_group(&self, group: &str) -> Result<PlacementTarget, RuleResult> {
        let parent = self.find_queue(group)?;
        let path = parent.path.join_child(&self.submission.user);
        let is_usable = parent.kind == QueueKind::Managed
            || self
                .tree
                .find_queue_by_path(&path)
                .is_some_and(|id| self.tree[id].is_leaf());
        if !is_usable {
            let cause = format!("there is no leaf {path}");
            return Err(RuleResult::from_rejection_cause(&cause));
        }
        Ok(PlacementTarget {
            path,
            leaf: self.submission.user.clone(),
        })
    }

    /// `reference` is a full path or a short name.
    fn find_queue(&self, reference: &str) -> Result<&QueueNode, RuleResult> {
        match self.tree.find_queue_by_reference(reference) {
            Some(id) => Ok(&self.tree[id]),
            None => Err(skip_missing_queue(reference)),
        }
    }
}

fn skip_missing_queue(name: &str) -> RuleResult {
    let note = format!("Matches, but there is no queue {name}. That ends the list");
    RuleResult::new(RuleEffect::Skip, note)
}
