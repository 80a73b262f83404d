//! Placement rules that Hadoop accepts, but that are unreachable or have an invalid target.

use rustc_hash::{FxHashMap, FxHashSet};

use super::unread_rules::lint_unread_rules;
use crate::base::display::get_last_path_segment;
use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueLookup, QueueTree};
use crate::edit::{Command, RuleEdit};
use crate::lint::fixes::{build_match_all_fix, build_remove_rule_fix};
use crate::lint::{Fix, FixableDiagnostic};
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{DiagnosticCode, Severity};
use crate::model::placement_rules::{
    FallbackResult, PlacementPolicy, PlacementRule, PlacementRules, RuleType,
};
use crate::scheduler::admission::validate_target_path;

/// The code of each rule's problem, and the rest of a sentence whose subject is the rule.
pub fn list_rule_problems(analysis: &Analysis) -> Vec<Option<(DiagnosticCode, String)>> {
    analyze_rules(analysis).problems
}

/// The result stays valid until a global property or the queue hierarchy changes.
pub(crate) fn lint_placement_rules(
    configuration: &Configuration,
    analysis: &Analysis,
) -> Vec<FixableDiagnostic> {
    let mut diagnostics = lint_unread_rules(configuration, analysis);
    let mut report = analyze_rules(analysis);
    for (index, problem) in report.problems.into_iter().enumerate() {
        let Some((code, cause)) = problem else {
            continue;
        };
        // Validation reports the errors.
        if code.severity() == Severity::Error {
            continue;
        }
        let fixes = match report.fixes.remove(&index) {
            Some(fix) => vec![fix, build_remove_rule_fix(index)],
            None => Vec::new(),
        };
        let diagnostic = analysis.rules.build_diagnostic(index, code, &cause);
        diagnostics.push(diagnostic.with_fixes(fixes));
    }
    diagnostics
}

struct RuleLintReport {
    problems: Vec<Option<(DiagnosticCode, String)>>,
    /// By the index of an unreachable rule, the edit that makes it reachable.
    fixes: FxHashMap<usize, Fix>,
}

/// The applications that a rule matches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RuleMatcher<'a> {
    /// The property of the rule on Hadoop 3.3, which evaluates each list separately.
    list: Option<Key>,
    /// `None` matches every application.
    condition: Option<(RuleType, &'a str)>,
}

/// The state of a pass over the rules in evaluation order.
struct RuleLinter<'a> {
    analysis: &'a Analysis,
    /// For each matcher, the index of the first rule after which no other is evaluated.
    terminal_rules: FxHashMap<RuleMatcher<'a>, usize>,
    seen_matchers: FxHashSet<RuleMatcher<'a>>,
    /// `None` once the default queue depends on the application.
    default_queue: Option<&'a str>,
    report: RuleLintReport,
}

fn analyze_rules(analysis: &Analysis) -> RuleLintReport {
    let rules = &analysis.rules;
    let mut linter = RuleLinter {
        analysis,
        terminal_rules: FxHashMap::default(),
        seen_matchers: FxHashSet::default(),
        default_queue: Some("root.default"),
        report: RuleLintReport {
            problems: vec![None; rules.entries.len()],
            fixes: FxHashMap::default(),
        },
    };
    for (index, rule) in rules.iter_valid_rules() {
        linter.lint_rule(index, rule);
    }
    let mut report = linter.report;
    for (index, problem) in report.problems.iter_mut().enumerate() {
        if let Some(error) = rules.find_rule_error(index, &analysis.settings) {
            *problem = Some(error);
        }
    }
    report
}

impl<'a> RuleLinter<'a> {
    fn lint_rule(&mut self, index: usize, rule: &'a PlacementRule) {
        let tree = self.analysis.tree();
        let has_mapping_rules = self.analysis.settings.version.has_mapping_rules();
        let matcher = RuleMatcher {
            list: (!has_mapping_rules).then_some(self.analysis.rules.entries[index].key),
            condition: rule.matches.as_deref().map(|name| (rule.rule_type, name)),
        };
        if let Some(cause) = self.check_reachability(index, rule, matcher) {
            let message = format!("is unreachable: {cause}");
            self.report.problems[index] = Some((DiagnosticCode::RuleNeverFires, message));
        } else {
            let target_error = if has_mapping_rules {
                find_target_error(tree, rule, self.default_queue)
            } else {
                find_short_name_error(tree, rule)
            };
            self.report.problems[index] =
                target_error.map(|cause| (DiagnosticCode::RuleTarget, cause));
            if !has_mapping_rules || is_terminal_rule(tree, rule) {
                self.terminal_rules.entry(matcher).or_insert(index);
            }
        }
        if rule.policy == PlacementPolicy::SetDefaultQueue {
            self.default_queue = match rule.matches {
                Some(_) => None,
                None => rule.queue.as_deref(),
            };
        }
    }

    /// Returns why the rule at `index` is unreachable, and records its fix if there is one.
    fn check_reachability(
        &mut self,
        index: usize,
        rule: &PlacementRule,
        matcher: RuleMatcher<'a>,
    ) -> Option<String> {
        let rules = &self.analysis.rules;
        let is_first_for_name = self.seen_matchers.insert(matcher) && rule.matches.is_some();
        let has_literal_asterisk = rule.matches.as_deref() == Some("*");
        let needs_override = needs_mapping_override(rules, rule);

        if let Some(earlier) = self.find_terminal_rule(matcher) {
            let is_same_list = rules.entries[earlier].key == rules.entries[index].key;
            if is_first_for_name && is_same_list && !has_literal_asterisk && !needs_override {
                let command = Command::EditRules(RuleEdit::Move {
                    from: index,
                    to: earlier,
                });
                self.report
                    .fixes
                    .insert(index, Fix::new("Move the rule up", [command]));
            }
            return Some(format!(
                "rule {} comes first and handles every application that this one matches",
                earlier + 1
            ));
        }
        if has_literal_asterisk {
            // A rule that matches every application would make later rules unreachable.
            if index + 1 == rules.entries.len() && !needs_override {
                self.report
                    .fixes
                    .insert(index, build_match_all_fix(index, rule));
            }
            return Some(describe_literal_asterisk(rule.rule_type));
        }
        if needs_override {
            let name = Key::QueueMappingsOverride.to_global_name();
            let fix = Fix::set_property("Enable the mapping override", &name, "true");
            self.report.fixes.insert(index, fix);
            let cause = "an application that specifies a queue skips all rules, because \
                         queue-mappings-override.enable is false";
            return Some(cause.into());
        }
        None
    }

    fn find_terminal_rule(&self, matcher: RuleMatcher<'a>) -> Option<usize> {
        let wildcard = RuleMatcher {
            condition: None,
            ..matcher
        };
        let index = self
            .terminal_rules
            .get(&wildcard)
            .or_else(|| self.terminal_rules.get(&matcher));
        index.copied()
    }
}

fn describe_literal_asterisk(rule_type: RuleType) -> String {
    let advice = match rule_type {
        RuleType::User => "every user, write %user",
        RuleType::Group => "every user, write u:%user",
        RuleType::Application => "every application, write %application",
    };
    format!("* is a literal name here. To match {advice}")
}

/// With another fallback than `skip`, such a rule still handles applications that specify no queue.
fn needs_mapping_override(rules: &PlacementRules, rule: &PlacementRule) -> bool {
    !rules.overrides_requested_queue
        && rule.policy == PlacementPolicy::Specified
        && rule.fallback == FallbackResult::Skip
}

/// Whether evaluation ends at `rule` for every application that it matches.
fn is_terminal_rule(tree: &QueueTree, rule: &PlacementRule) -> bool {
    if rule.policy == PlacementPolicy::Reject {
        return true;
    }
    if !rule.policy.has_target_queue() {
        return false;
    }
    let is_valid_literal = |target: String| {
        !target.contains('%') && validate_target_path(tree, &target, rule.allows_creation).is_ok()
    };
    rule.fallback != FallbackResult::Skip
        || rule.build_target_pattern().is_some_and(is_valid_literal)
}

fn find_target_error(
    tree: &QueueTree,
    rule: &PlacementRule,
    default_queue: Option<&str>,
) -> Option<String> {
    let mut allows_creation = false;
    let target = match rule.policy {
        PlacementPolicy::DefaultQueue => default_queue?.to_owned(),
        PlacementPolicy::SetDefaultQueue => rule.queue.clone()?,
        _ => {
            allows_creation = rule.allows_creation;
            rule.build_target_pattern()?
        }
    };
    if target.contains('%') {
        return None;
    }
    let error = validate_target_path(tree, &target, allows_creation).err()?;
    Some(format!("has an invalid target: {error}"))
}

/// Hadoop 3.3 resolves the target of a mapping by the last segment of its path.
fn find_short_name_error(tree: &QueueTree, rule: &PlacementRule) -> Option<String> {
    let name = get_last_path_segment(rule.queue.as_deref()?);
    let is_unexpanded_variable = match rule.rule_type {
        RuleType::User => rule.matches.is_some() && name == "%user",
        RuleType::Group => matches!(name, "%primary_group" | "%secondary_group"),
        RuleType::Application => false,
    };
    if is_unexpanded_variable {
        return Some(format!(
            "has an invalid target: in this type of mapping, Hadoop 3.3 reads {name} as a literal \
             queue name"
        ));
    }
    if tree.resolve_reference(name) == QueueLookup::Ambiguous {
        return Some(format!(
            "has an ambiguous target, so its applications are rejected: Hadoop 3.3 uses only the \
             short name {name}, which several queues have"
        ));
    }
    None
}
