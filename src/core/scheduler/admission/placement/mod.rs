//! Evaluates the placement rules for one submission, and records what each rule did.
//!
//! Knows nothing of ACLs, and creates no queue.

mod mapping_rules;
mod queue_mappings;

pub(crate) use mapping_rules::validate_target_path;

use std::borrow::Cow;

use super::submission::Submission;
use crate::base::display::get_last_path_segment;
use crate::model::placement_rules::{PlacementRule, PlacementRules, RuleType};
use crate::model::settings::Settings;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlacementTrace {
    /// One for each rule that was evaluated, in order.
    pub(crate) steps: Vec<PlacementStep>,
    /// No rule was evaluated, because the application names a queue that the rules may not
    /// override.
    pub(crate) is_bypassed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacementStep {
    pub rule_index: usize,
    pub(crate) effect: RuleEffect,
    pub(crate) note: Cow<'static, str>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RuleEffect {
    Skip,
    Place(PlacementTarget),
    Reject,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlacementTarget {
    /// A full path or a short name.
    pub(crate) path: String,
    /// The leaf name at the end of `path`. In Hadoop 3.3 it may contain dots.
    pub(crate) leaf: String,
}

impl PlacementTarget {
    fn from_path(path: String) -> Self {
        Self {
            leaf: get_last_path_segment(&path).into(),
            path,
        }
    }
}

impl PlacementTrace {
    pub(crate) fn evaluate_rules(
        rules: &PlacementRules,
        settings: &Settings,
        submission: &Submission,
    ) -> Self {
        if settings.version.has_mapping_rules() {
            mapping_rules::trace_mapping_rules(rules, &settings.tree, submission)
        } else {
            queue_mappings::trace_queue_mappings(rules, &settings.tree, submission)
        }
    }

    /// The step that placed or rejected the application.
    pub fn find_deciding_step(&self) -> Option<&PlacementStep> {
        self.steps
            .last()
            .filter(|step| step.effect != RuleEffect::Skip)
    }

    /// Appends the step of one rule, and returns whether it decides the placement.
    fn record_step(&mut self, rule_index: usize, result: RuleResult) -> bool {
        self.steps.push(PlacementStep {
            rule_index,
            effect: result.effect,
            note: result.note,
        });
        self.find_deciding_step().is_some()
    }

    pub(crate) fn find_step(&self, rule_index: usize) -> Option<&PlacementStep> {
        let step_index = self
            .steps
            .binary_search_by_key(&rule_index, |step| step.rule_index)
            .ok()?;
        Some(&self.steps[step_index])
    }
}

/// What a rule does, and why.
struct RuleResult {
    effect: RuleEffect,
    note: Cow<'static, str>,
}

impl RuleResult {
    fn new(effect: RuleEffect, note: impl Into<Cow<'static, str>>) -> Self {
        Self {
            effect,
            note: note.into(),
        }
    }

    /// The result of a rule that matches, and rejects the application because of `cause`.
    fn from_rejection_cause(cause: &str) -> Self {
        let note = format!("Matches, but {cause}, so it rejects the application");
        Self::new(RuleEffect::Reject, note)
    }
}

fn skip_unmatched_rule(rule: &PlacementRule) -> RuleResult {
    let note = match rule.rule_type {
        RuleType::User => "Another user",
        RuleType::Group => "Not in that group",
        RuleType::Application => "Another name",
    };
    RuleResult::new(RuleEffect::Skip, note)
}
