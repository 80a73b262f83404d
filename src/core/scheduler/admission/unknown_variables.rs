//! Whether the result of a submission depends on a variable whose value is not known.
//!
//! A variable can expand to any text, including separators, so only the part of a value before its
//! first variable is certain. Knows nothing of effective resources.

use super::decision::AdmissionResult;
use super::rejection::{Rejection, RejectionReason};
use super::submission::Submission;
use crate::config::configuration::{Configuration, UnknownInput};
use crate::config::keys::{Key, format_queue_key};
use crate::model::analysis::Analysis;
use crate::model::placement_rules::RuleFormat;
use crate::model::settings::{Acl, AclMatch};

impl AdmissionResult {
    /// Like [`evaluate_submission`](Self::evaluate_submission), but the outcome is
    /// [`RejectionReason::UnknownVariable`] if an unknown variable could change it.
    pub(crate) fn evaluate_submission_strictly(
        configuration: &Configuration,
        analysis: &Analysis,
        submission: &Submission,
    ) -> Self {
        let mut result = Self::evaluate_submission(configuration, analysis, submission);
        if result.is_unknown() || analysis.find_unknown_variable(|_| true).is_none() {
            return result;
        }
        let search = VariableDependencySearch {
            configuration,
            analysis,
            submission,
            result: &result,
        };
        let dependency = search
            .find_placement_dependency()
            .or_else(|| search.find_acl_dependency());
        if let Some(VariableDependency {
            property_name,
            variable,
        }) = dependency
        {
            let message = format!(
                "The result depends on {} in {property_name}. Supply its value.",
                variable.format_description()
            );
            let rejection = Rejection::new(RejectionReason::UnknownVariable, message);
            result.outcome = Err(rejection.with_key(property_name));
            result.unknown_variable = Some(variable);
        }
        result
    }

    /// Whether `outcome` is neither an acceptance nor a rejection.
    pub fn is_unknown(&self) -> bool {
        matches!(
            self.as_result(),
            Err(RejectionReason::RulesUnavailable | RejectionReason::UnknownVariable)
        )
    }
}

struct VariableDependency {
    property_name: String,
    variable: UnknownInput,
}

struct VariableDependencySearch<'a> {
    configuration: &'a Configuration,
    analysis: &'a Analysis,
    submission: &'a Submission,
    /// The result with each unknown variable unexpanded, or replaced by its default.
    result: &'a AdmissionResult,
}

impl VariableDependencySearch<'_> {
    fn find_placement_dependency(&self) -> Option<VariableDependency> {
        let find_in_key = |key: Key| self.find_dependency(&key.to_global_name());
        let rules = &self.analysis.rules;
        if !self.submission.queue.is_empty()
            && !rules.entries.is_empty()
            && let Some(dependency) = find_in_key(Key::QueueMappingsOverride)
        {
            return Some(dependency);
        }
        if self.result.route.trace.is_bypassed {
            return None;
        }
        let list_keys = match rules.format {
            RuleFormat::Mappings => [Key::QueueMappings, Key::AppNameMappings],
            _ => [Key::MappingRuleJson, Key::MappingRuleJsonFile],
        };
        let list_keys = list_keys
            .into_iter()
            .filter(|&key| !self.is_placed_before_variables(key));
        [Key::MappingRuleFormat, Key::QueuePlacementRules]
            .into_iter()
            .chain(list_keys)
            .find_map(find_in_key)
    }

    /// Whether the deciding rule is a mapping that precedes every variable in the list `key`.
    fn is_placed_before_variables(&self, key: Key) -> bool {
        let rules = &self.analysis.rules;
        let Some(step) = self.result.route.trace.find_deciding_step() else {
            return false;
        };
        if rules.format != RuleFormat::Mappings {
            return false;
        }
        let deciding_entry = &rules.entries[step.rule_index];
        if deciding_entry.key != key {
            let later_entries = &rules.entries[step.rule_index..];
            return later_entries.iter().any(|entry| entry.key == key);
        }
        self.extract_literal_prefix(&key.to_global_name(), &[','])
            .split(',')
            .any(|mapping| mapping.trim() == deciding_entry.text)
    }

    fn find_acl_dependency(&self) -> Option<VariableDependency> {
        // Any other rejection applies whatever the ACLs are.
        let is_decided_by_acls = matches!(
            self.result.as_result(),
            Ok(_) | Err(RejectionReason::AccessDenied | RejectionReason::PriorityDenied)
        );
        let enabled_dependency = self.find_dependency(Key::AclsEnabled.name());
        let may_enforce_acls =
            enabled_dependency.is_some() || self.configuration.is_enabled(Key::AclsEnabled);
        if !is_decided_by_acls || !may_enforce_acls {
            return None;
        }
        let route = &self.result.route;
        let mut acl_names = route
            .path_acls
            .iter()
            .flat_map(|acls| acls.iter_property_names());
        if !acl_names
            .clone()
            .any(|name| self.is_granted_unconditionally(name))
        {
            return acl_names
                .find_map(|name| self.find_dependency(name))
                .or(enabled_dependency);
        }
        let priority_acl_name =
            format_queue_key(route.path.as_ref()?, Key::AclApplicationMaxPriority);
        self.configuration.get_raw_value(&priority_acl_name)?;
        self.find_dependency(&priority_acl_name)
            .or(enabled_dependency)
    }

    fn is_granted_unconditionally(&self, acl_name: &str) -> bool {
        let user = &self.submission.user;
        let groups = self.submission.resolve_groups();
        if self.find_dependency(acl_name).is_none() {
            let acl = Acl::from_property(self.configuration, acl_name);
            return acl.match_user(user, &groups).is_some();
        }
        // A `*` is a wildcard only if no name follows it.
        let acl = Acl::parse(self.extract_literal_prefix(acl_name, &[',', ' ']));
        matches!(
            acl.match_user(user, &groups),
            Some(AclMatch::User | AclMatch::Group(_))
        )
    }

    /// The complete items of a property's raw value that precede its first variable.
    fn extract_literal_prefix(&self, property_name: &str, separators: &[char]) -> &str {
        let raw_value = self
            .configuration
            .get_raw_value(property_name)
            .unwrap_or_default();
        let Some((prefix, _)) = raw_value.split_once("${") else {
            return raw_value;
        };
        prefix
            .rsplit_once(separators)
            .map_or("", |(items, _)| items)
    }

    fn find_dependency(&self, property_name: &str) -> Option<VariableDependency> {
        let variable = self
            .analysis
            .find_unknown_variable(|name| name == property_name)?;
        Some(VariableDependency {
            property_name: property_name.into(),
            variable: variable.clone(),
        })
    }
}
