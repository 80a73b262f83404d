//! The ordered placement rules of a configuration, and their validation at startup.

use std::ops::Range;

use super::mapping::{MappingListKind, QueueMapping, split_mappings};
use super::rule::PlacementRule;
use super::{json, target_validation};
use crate::base::java;
use crate::config::configuration::{
    Configuration, FileId, LookupScope, PropertyLocation, UnknownInput, UnknownInputKind,
};
use crate::config::keys::Key;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::model::location::FieldTarget;
use crate::model::settings::{CustomClass, Settings};
use crate::{Error, HadoopVersion};

const RULE_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.placement.";

#[derive(Clone, Debug, PartialEq)]
pub struct PlacementRules {
    pub format: RuleFormat,
    pub entries: Vec<PlacementRuleEntry>,
    /// `queue-mappings-override.enable` is true.
    pub overrides_requested_queue: bool,
    /// An error that prevents reading any rule.
    pub parse_error: Option<Diagnostic>,
    /// Where the rules are, if they come from an open rules file.
    file_location: Option<PropertyLocation>,
    /// The diagnostics on custom rule classes and on a rules file that is not open.
    assumptions: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleFormat {
    Mappings,
    Json,
    /// The path of a rules file on the ResourceManager that is not open.
    JsonFile(String),
}

/// A rule and where it is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlacementRuleEntry {
    pub(crate) key: Key,
    /// The zero-based index among the rules of `key`.
    pub(crate) index: usize,
    pub text: String,
    /// An error is a predicate whose subject is the rule.
    pub rule: Result<PlacementRule, String>,
}

impl PlacementRules {
    pub(crate) fn from_configuration(
        configuration: &Configuration,
        version: HadoopVersion,
    ) -> Self {
        let overrides_requested_queue = configuration.is_enabled(Key::QueueMappingsOverride);
        let mut rules = Self {
            format: RuleFormat::Mappings,
            entries: Vec::new(),
            overrides_requested_queue,
            parse_error: None,
            file_location: None,
            assumptions: Vec::new(),
        };
        rules.parse_error = rules.read_rules(configuration, version).err();
        rules
    }

    /// Fails if the rules are in a file that is not open.
    pub(crate) fn check_rules_available(&self) -> crate::Result<()> {
        match &self.format {
            RuleFormat::JsonFile(path) => Err(Error::invalid_input(format!(
                "the placement rules are in {path}, which is not open. Open that file too"
            ))),
            _ => Ok(()),
        }
    }

    /// The name of the rule at `index`, as the subject of a sentence.
    pub fn format_rule_title(&self, index: usize) -> String {
        match self.format {
            RuleFormat::Mappings => format!("The mapping {}", self.entries[index].text),
            _ => format!("JSON rule {}", index + 1),
        }
    }

    /// The range of the rule at `index` in `source`, which is the source text of its property's
    /// value. `None` if an escape or a variable makes the source differ from the rule.
    pub(crate) fn find_rule_span(&self, index: usize, source: &str) -> Option<Range<usize>> {
        let entry = self.entries.get(index)?;
        let start = if self.format == RuleFormat::Mappings {
            let item = split_mappings(source).nth(entry.index)?;
            if item != entry.text {
                return None;
            }
            item.as_ptr().addr() - source.as_ptr().addr()
        } else {
            let earlier_entries = self.entries[..index].iter();
            let duplicate_count = earlier_entries
                .filter(|other| other.text == entry.text)
                .count();
            source.match_indices(&entry.text).nth(duplicate_count)?.0
        };
        Some(start..start + entry.text.len())
    }

    /// The rules without a syntax error, with their indexes.
    pub(crate) fn iter_valid_rules(&self) -> impl Iterator<Item = (usize, &PlacementRule)> + Clone {
        self.entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((index, entry.rule.as_ref().ok()?)))
    }

    pub(crate) fn build_diagnostic(
        &self,
        index: usize,
        code: DiagnosticCode,
        cause: &str,
    ) -> Diagnostic {
        let entry = &self.entries[index];
        let title = self.format_rule_title(index);
        let diagnostic = Diagnostic::new(code, format!("{title} {cause}."));
        let display_name = if self.format == RuleFormat::Mappings {
            &entry.text
        } else {
            &title
        };
        self.locate_diagnostic(diagnostic, entry.key)
            .with_field(FieldTarget::Rule(index))
            .with_display_name(display_name)
    }

    fn locate_diagnostic(&self, diagnostic: Diagnostic, key: Key) -> Diagnostic {
        let key = if self.file_location.is_some() {
            Key::MappingRuleJsonFile
        } else {
            key
        };
        Diagnostic {
            location: self.file_location,
            ..diagnostic.with_key(key.to_global_name())
        }
    }

    /// The reason that Hadoop rejects the rule at `index` at startup, as a predicate whose subject
    /// is the rule.
    pub(crate) fn find_rule_error(
        &self,
        index: usize,
        settings: &Settings,
    ) -> Option<(DiagnosticCode, String)> {
        let rule = match &self.entries[index].rule {
            Ok(rule) => rule,
            Err(cause) => return Some((DiagnosticCode::MappingSyntax, cause.clone())),
        };
        let target = rule.build_target_pattern()?;
        let result = target_validation::validate_rule_target(settings, rule.rule_type, &target);
        Some((DiagnosticCode::MappingTarget, result.err()?))
    }

    pub(crate) fn validate_rules(
        &self,
        configuration: &Configuration,
        settings: &Settings,
    ) -> Vec<Diagnostic> {
        let rule_diagnostics = (0..self.entries.len()).filter_map(|index| {
            self.find_rule_error(index, settings)
                .map(|(code, cause)| self.build_diagnostic(index, code, &cause))
        });
        self.parse_error
            .iter()
            .chain(&self.assumptions)
            .cloned()
            .chain(rule_diagnostics)
            .chain(validate_workflow_mappings(configuration))
            .collect()
    }

    fn read_rules(
        &mut self,
        configuration: &Configuration,
        version: HadoopVersion,
    ) -> Result<(), Diagnostic> {
        let lists = read_enabled_mapping_lists(configuration, version, &mut self.assumptions)?;
        let name = Key::MappingRuleFormat.to_global_name();
        match configuration.get(&name).as_deref() {
            _ if !version.has_mapping_rules() => {
                for list in lists {
                    self.add_mappings(configuration, list);
                }
            }
            // With only custom rule classes, Hadoop reads no mappings.
            _ if lists.is_empty() => {}
            None | Some("legacy") => {
                self.add_mappings(configuration, MappingListKind::UsersAndGroups);
                self.add_mappings(configuration, MappingListKind::ApplicationNames);
            }
            Some("json") => self.add_json_rules(configuration)?,
            Some(other) => {
                let message =
                    format!("mapping-rule-format is {other:?}. It must be legacy or json.");
                return Err(Diagnostic::new(DiagnosticCode::BadValue, message).with_key(name));
            }
        }
        Ok(())
    }

    fn add_mappings(&mut self, configuration: &Configuration, list: MappingListKind) {
        let text = configuration
            .get(&list.key().to_global_name())
            .unwrap_or_default();
        let parse = |item: &str| {
            QueueMapping::parse(list, item)
                .map(QueueMapping::into_rule)
                .ok_or_else(|| format!("must have the format {}", list.syntax_example()))
        };
        self.add_rules(list.key(), split_mappings(&text).collect(), parse);
    }

    fn add_json_rules(&mut self, configuration: &Configuration) -> Result<(), Diagnostic> {
        self.format = RuleFormat::Json;
        let name = configuration.get_rules_property_name(Key::MappingRuleJson);
        let text = configuration.get(&name).unwrap_or_default();
        let source_name = match configuration.find_rules_file_path() {
            Some(path) if configuration.get_document(FileId::RULES).is_none() => {
                self.assumptions
                    .push(report_missing_file(configuration, &path));
                self.format = RuleFormat::JsonFile(path);
                return Ok(());
            }
            Some(path) => {
                let content = configuration.get_entry(&name).and_then(|entry| {
                    configuration.find_effective_property(entry, LookupScope::All)
                });
                self.file_location = content.map(|(location, _)| location);
                path
            }
            None if text.is_empty() => return Ok(()),
            None => Key::MappingRuleJson.name().into(),
        };
        let items = json::split_json_rules(&text).map_err(|cause| {
            let message = format!("{source_name} {cause}.");
            let diagnostic = Diagnostic::new(DiagnosticCode::MappingSyntax, message);
            self.locate_diagnostic(diagnostic, Key::MappingRuleJson)
        })?;
        self.add_rules(Key::MappingRuleJson, items, json::parse_json_rule);
        Ok(())
    }

    fn add_rules(
        &mut self,
        key: Key,
        items: Vec<&str>,
        parse: impl Fn(&str) -> Result<PlacementRule, String>,
    ) {
        self.entries.reserve(items.len());
        for (index, item) in items.into_iter().enumerate() {
            self.entries.push(PlacementRuleEntry {
                key,
                index,
                text: item.into(),
                rule: parse(item),
            });
        }
    }
}

fn report_missing_file(configuration: &Configuration, path: &str) -> Diagnostic {
    let subject = format!("The placement rules are in {path}, which is not among the open files.");
    let diagnostic = if configuration.environment().is_complete {
        Diagnostic::new(DiagnosticCode::MissingRulesFile, subject)
    } else {
        Diagnostic::new(
            DiagnosticCode::UnresolvedRulesFile,
            format!("{subject} This assumes that it exists and is valid."),
        )
        .with_unknown(UnknownInput::new(UnknownInputKind::File, path))
    };
    diagnostic.with_key(Key::MappingRuleJsonFile.to_global_name())
}

fn validate_workflow_mappings(configuration: &Configuration) -> Vec<Diagnostic> {
    let list = MappingListKind::Workflows;
    let name = list.key().to_global_name();
    let text = configuration.get(&name).unwrap_or_default();
    let mut diagnostics = Vec::new();
    for item in split_mappings(&text) {
        if QueueMapping::parse(list, item).is_none() {
            let syntax = list.syntax_example();
            let message = format!("The mapping {item} must have the format {syntax}.");
            diagnostics
                .push(Diagnostic::new(DiagnosticCode::MappingSyntax, message).with_key(&name));
        }
    }
    diagnostics
}

/// The mapping lists that `queue-placement-rules` enables. From Hadoop 3.4, either enables both.
///
/// Appends the nonfatal diagnostics on custom rule classes to `assumptions`.
pub(crate) fn read_enabled_mapping_lists(
    configuration: &Configuration,
    version: HadoopVersion,
    assumptions: &mut Vec<Diagnostic>,
) -> Result<Vec<MappingListKind>, Diagnostic> {
    const KNOWN_CLASSES: [&str; 3] = [
        "UserGroupMappingPlacementRule",
        "CSMappingPlacementRule",
        "AppNameMappingPlacementRule",
    ];
    let key = Key::QueuePlacementRules.name();
    let text = configuration.get(key).unwrap_or_default();
    let mut names: Vec<_> = java::split_tokens(&text, ',').collect();
    if names.is_empty() {
        names.push("user-group");
    }
    let mut lists = Vec::new();
    for (index, &name) in names.iter().enumerate() {
        if names[..index].contains(&name) {
            let message = format!("{key} lists \"{name}\" twice.");
            return Err(Diagnostic::new(DiagnosticCode::BadValue, message).with_key(key));
        }
        // From 3.4 on, one class replaces the other two.
        let is_in_version =
            |class: &str| (class == "CSMappingPlacementRule") == version.has_mapping_rules();
        let known_class = name
            .strip_prefix(RULE_PACKAGE)
            .filter(|class| KNOWN_CLASSES.contains(class) && is_in_version(class));
        if name == "app-name" || known_class == Some("AppNameMappingPlacementRule") {
            lists.push(MappingListKind::ApplicationNames);
        } else if name == "user-group" || known_class.is_some() {
            lists.push(MappingListKind::UsersAndGroups);
        } else {
            let class = CustomClass {
                property_name: key,
                class_name: name,
                known_classes: &KNOWN_CLASSES,
                choices: "user-group or app-name",
                fallback_note: "Placement is computed as if that rule matched no application.",
            };
            let diagnostic = class.validate_class(configuration);
            if diagnostic.code.severity() == Severity::Error {
                return Err(diagnostic);
            }
            assumptions.push(diagnostic);
        }
    }
    Ok(lists)
}
