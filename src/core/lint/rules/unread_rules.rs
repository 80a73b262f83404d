//! Placement rules in a property or file that Hadoop does not read.

use crate::config::configuration::{Configuration, FileId};
use crate::config::keys::Key;
use crate::lint::{Fix, FixableDiagnostic};
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::placement_rules::RuleFormat;

pub(super) fn lint_unread_rules(
    configuration: &Configuration,
    analysis: &Analysis,
) -> Vec<FixableDiagnostic> {
    let mut diagnostics = Vec::new();
    for key in [
        Key::QueueMappings,
        Key::AppNameMappings,
        Key::MappingRuleJson,
    ] {
        if is_unread_rule_list(configuration, analysis, key) {
            diagnostics.push(report_unread_rule_list(analysis, key));
        }
    }
    diagnostics.extend(lint_unread_rules_file(configuration, analysis));
    diagnostics
}

fn is_unread_rule_list(configuration: &Configuration, analysis: &Analysis, key: Key) -> bool {
    let rules = &analysis.rules;
    let has_rules = configuration
        .get(&key.to_global_name())
        .is_some_and(|text| text.contains(':'));
    let is_read = rules.entries.iter().any(|entry| entry.key == key)
        || (key == Key::MappingRuleJson && rules.format == RuleFormat::Json);
    has_rules
        && key.is_read_by(analysis.settings.version)
        && !is_read
        && rules.parse_error.is_none()
}

fn report_unread_rule_list(analysis: &Analysis, key: Key) -> FixableDiagnostic {
    let mut fixes = Vec::new();
    let cause = if !analysis.settings.version.has_mapping_rules() {
        let name = Key::QueuePlacementRules.name();
        fixes.push(Fix::set_property(
            "Enable user-group and app-name",
            name,
            "user-group,app-name",
        ));
        format!("{name} does not list their type")
    } else if key == Key::MappingRuleJson {
        "mapping-rule-format is not json".into()
    } else {
        "mapping-rule-format is json".into()
    };
    fixes.push(Fix::remove_property(&key.to_global_name()));
    build_unread_diagnostic(key.name(), &cause, key).with_fixes(fixes)
}

fn lint_unread_rules_file(
    configuration: &Configuration,
    analysis: &Analysis,
) -> Option<FixableDiagnostic> {
    let document = configuration.get_document(FileId::RULES)?;
    let cause = if analysis.rules.format != RuleFormat::Json {
        "this Hadoop version and mapping-rule-format do not use JSON rules"
    } else if configuration.uses_open_rules_file() {
        return None;
    } else if configuration
        .get(&Key::MappingRuleJson.to_global_name())
        .is_some()
    {
        "mapping-rule-json takes precedence"
    } else {
        "mapping-rule-json-file is not set"
    };
    Some(build_unread_diagnostic(document.name(), cause, Key::MappingRuleJsonFile).into())
}

fn build_unread_diagnostic(source: &str, cause: &str, key: Key) -> Diagnostic {
    let message = format!("Hadoop ignores the rules in {source}, because {cause}.");
    Diagnostic::new(DiagnosticCode::UnreadRules, message).with_key(key.to_global_name())
}
