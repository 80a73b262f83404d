//! Placement in Hadoop 3.4 and later (`CSMappingPlacementRule`), where queue mappings are rules
//! like any other.
//!
//! Works on parsed rules. Knows nothing of their syntax.

use super::{PlacementTarget, PlacementTrace, RuleEffect, RuleResult, skip_unmatched_rule};
use crate::QueuePathExt;
use crate::base::java;
use crate::config::queue_tree::{QueueLookup, QueueTree};
use crate::model::placement_rules::{
    FallbackResult, PlacementPolicy, PlacementRule, PlacementRules, RuleType,
};
use crate::scheduler::admission::submission::{DEFAULT_QUEUE, Submission};

/// Longest first, which is the order in which Hadoop replaces them.
const VARIABLES: [&str; 6] = [
    "%secondary_group",
    "%primary_group",
    "%application",
    "%specified",
    "%default",
    "%user",
];

pub(crate) fn trace_mapping_rules(
    rules: &PlacementRules,
    tree: &QueueTree,
    submission: &Submission,
) -> PlacementTrace {
    if submission.resolve_queue_name() != DEFAULT_QUEUE && !rules.overrides_requested_queue {
        return PlacementTrace {
            steps: Vec::new(),
            is_bypassed: true,
        };
    }
    let mut context = VariableContext {
        tree,
        submission,
        groups: &submission.resolve_groups(),
        default_queue: "root.default".into(),
    };
    let mut trace = PlacementTrace::default();
    for (index, rule) in rules.iter_valid_rules() {
        let result = if context.matches_rule(rule) {
            context.apply_rule(rule)
        } else {
            skip_unmatched_rule(rule)
        };
        if trace.record_step(index, result) {
            break;
        }
    }
    trace
}

/// Resolves the target `queue` of a rule to a full path. The error says why the rule cannot place
/// an application there.
pub(crate) fn validate_target_path(
    tree: &QueueTree,
    queue: &str,
    may_create: bool,
) -> Result<String, String> {
    if queue.is_empty() {
        return Err("it names no queue".into());
    }
    let is_blank = |segment: &str| java::trim_whitespace(segment).is_empty();
    if queue.split('.').any(is_blank) {
        return Err(format!("{queue} has an empty name in it"));
    }
    let (first_segment, rest) = queue.split_at(queue.find('.').unwrap_or(queue.len()));
    let path = match tree.resolve_reference(first_segment) {
        QueueLookup::Found(id) => format!("{}{rest}", tree[id].path),
        QueueLookup::Ambiguous => return Err(format!("several queues are named {first_segment}")),
        QueueLookup::NotFound => return Err(format!("there is no queue {first_segment}")),
    };
    match tree.find_queue_by_path(&path) {
        Some(id) if !tree[id].is_leaf() => Err(format!("{path} is not a leaf")),
        None if !can_auto_create(tree, &path) => Err(format!("there is no queue {path}")),
        None if !may_create => Err(format!(
            "there is no queue {path}, and the rule may not create it"
        )),
        _ => Ok(path),
    }
}

/// Whether the parent of `path` can create it, or else the grandparent can create both.
fn can_auto_create(tree: &QueueTree, path: &str) -> bool {
    let mut ancestors = path
        .iter_ancestor_paths()
        .map(|ancestor| tree.find_queue_by_path(ancestor));
    if let Some(parent) = ancestors.next().flatten() {
        return tree[parent].can_auto_create_children();
    }
    let grandparent = ancestors.next().flatten();
    grandparent.is_some_and(|id| tree[id].has_flexible_auto_creation)
}

/// The values of the variables in a rule, for one submission.
struct VariableContext<'a> {
    tree: &'a QueueTree,
    submission: &'a Submission,
    groups: &'a [String],
    default_queue: String,
}

impl VariableContext<'_> {
    fn matches_rule(&self, rule: &PlacementRule) -> bool {
        let Some(expected) = &rule.matches else {
            return true;
        };
        let is_expected = |name: &str| {
            if expected.contains('%') {
                self.replace_variables(expected) == name
            } else {
                expected == name
            }
        };
        match rule.rule_type {
            RuleType::User => is_expected(&self.submission.user),
            RuleType::Group => self.groups.iter().any(|group| is_expected(group)),
            RuleType::Application => is_expected(self.submission.resolve_application_name()),
        }
    }

    fn apply_rule(&mut self, rule: &PlacementRule) -> RuleResult {
        let Some(pattern) = rule.build_target_pattern() else {
            if rule.policy == PlacementPolicy::Reject {
                return RuleResult::new(RuleEffect::Reject, "Matches, and rejects the application");
            }
            self.default_queue = self.replace_variables(rule.queue.as_deref().unwrap_or_default());
            let note = format!("Makes {} the default queue", self.default_queue);
            return RuleResult::new(RuleEffect::Skip, note);
        };
        let may_create = rule.allows_creation && rule.policy != PlacementPolicy::DefaultQueue;
        let queue = self.replace_path_variables(&pattern);
        let cause = match validate_target_path(self.tree, &queue, may_create) {
            Ok(path) => {
                let note = if self.tree.find_queue_by_path(&path).is_some() {
                    "Matches, and the queue is a leaf"
                } else {
                    "Matches, and the queue can be created"
                };
                return RuleResult::new(RuleEffect::Place(PlacementTarget::from_path(path)), note);
            }
            Err(cause) => cause,
        };
        let cause = if pattern == "%specified" && queue.is_empty() {
            "no queue is requested"
        } else if pattern.contains("%secondary_group") && queue.split('.').any(str::is_empty) {
            "no secondary group has a queue there"
        } else {
            &cause
        };
        self.apply_fallback(rule, cause)
    }

    /// `cause` says why the target of `rule` is invalid.
    fn apply_fallback(&self, rule: &PlacementRule, cause: &str) -> RuleResult {
        match rule.fallback {
            FallbackResult::Skip => {
                RuleResult::new(RuleEffect::Skip, format!("Matches, but {cause}"))
            }
            FallbackResult::Reject => RuleResult::from_rejection_cause(cause),
            FallbackResult::Default => self.apply_default_placement(cause),
        }
    }

    fn apply_default_placement(&self, cause: &str) -> RuleResult {
        match validate_target_path(self.tree, &self.default_queue, false) {
            Ok(path) => {
                let note = format!("Matches, but {cause}, so it selects the default queue");
                RuleResult::new(RuleEffect::Place(PlacementTarget::from_path(path)), note)
            }
            Err(default_cause) if default_cause == cause => RuleResult::from_rejection_cause(cause),
            Err(default_cause) => {
                let note = format!("Matches, but {cause}, and for the default, {default_cause}");
                RuleResult::new(RuleEffect::Reject, note)
            }
        }
    }

    /// `None` if `variable` is unknown, or is a `%secondary_group` whose value depends on the path
    /// before it.
    fn resolve_variable(&self, variable: &str) -> Option<String> {
        Some(match variable {
            "%user" => escape_queue_name(&self.submission.user),
            "%primary_group" => escape_queue_name(self.groups.first()?),
            "%secondary_group" if self.groups.len() < 2 => String::new(),
            "%application" => self.submission.resolve_application_name().into(),
            "%specified" if self.submission.resolve_queue_name() == DEFAULT_QUEUE => String::new(),
            "%specified" => self.submission.resolve_queue_name().into(),
            "%default" => self.default_queue.clone(),
            _ => return None,
        })
    }

    fn replace_variables(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for variable in VARIABLES {
            if let Some(value) = self.resolve_variable(variable) {
                text = text.replace(variable, &value);
            }
        }
        text
    }

    /// In a path, only a whole segment can be a variable.
    fn replace_path_variables(&self, pattern: &str) -> String {
        let mut path = String::new();
        for segment in java::split_string(pattern, '.') {
            if let Some(value) = self.resolve_variable(segment) {
                path += &value;
            } else if segment == "%secondary_group" {
                path += &self.find_secondary_group(&path).unwrap_or_default();
            } else {
                path += segment;
            }
            path.push('.');
        }
        path.pop();
        path
    }

    /// The first secondary group that has a queue under `path_prefix`, which is empty or ends in a
    /// dot.
    fn find_secondary_group(&self, path_prefix: &str) -> Option<String> {
        let has_queue = |name: &String| {
            let path = format!("{path_prefix}{name}");
            self.tree.find_queue_by_reference(&path).is_some()
        };
        self.groups[1..]
            .iter()
            .map(|group| escape_queue_name(group))
            .find(has_queue)
    }
}

fn escape_queue_name(name: &str) -> String {
    name.replace('.', "_dot_")
}
