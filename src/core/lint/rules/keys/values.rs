//! A value that Hadoop accepts, but interprets differently from its likely intent.

use rustc_hash::FxHashSet;

use super::PropertyLintContext;
use crate::base::display::format_decimal;
use crate::base::java;
use crate::config::configuration::{FileId, LookupScope};
use crate::config::keys::{Key, KeyValueType};
use crate::config::queue_tree::parse_child_names;
use crate::lint::{Fix, FixableDiagnostic};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::{parse_vector_entries, quote_value, try_parse_maximum_allocation};
use crate::resource::{MEMORY, Unit, VCORES};

pub(super) fn lint_property_value(property: PropertyLintContext) -> Option<FixableDiagnostic> {
    let value = property
        .configuration
        .expand_value(property.entry, LookupScope::All)?;
    // The analysis reports unknown variables, and the value can change once they are supplied.
    if !value.unknowns.is_empty() {
        return None;
    }
    let text = &*value.text;
    let linter = ValueLinter { property, text };
    // The search for one character is faster, and rules out most values.
    if text.contains('$') && text.contains("${") {
        let cause = "with a variable that the open files do not set";
        return Some(
            linter
                .build_diagnostic(DiagnosticCode::UnresolvedVariable, cause)
                .into(),
        );
    }
    let key = property.entry.key?;
    match key {
        Key::MaximumAllocation => linter.lint_maximum_allocation(),
        Key::Queues => linter.lint_queue_list(),
        Key::MaximumAmResourcePercent | Key::GlobalMaximumAmResourcePercent => {
            linter.lint_upper_bound(1.0, "but Hadoop reads it as a fraction: 0.1 is 10%")
        }
        Key::MinimumUserLimitPercent | Key::GlobalMinimumUserLimitPercent => {
            linter.lint_upper_bound(100.0, "but it is a percentage, at most 100")
        }
        _ => match key.info().value_type {
            KeyValueType::Boolean => linter.lint_boolean(),
            KeyValueType::Capacity if text.starts_with('[') => linter.lint_capacity_vector(),
            KeyValueType::Acl => linter.lint_acl(),
            _ => None,
        },
    }
}

struct ValueLinter<'a> {
    property: PropertyLintContext<'a>,
    /// The value with its variables expanded.
    text: &'a str,
}

impl ValueLinter<'_> {
    fn lint_boolean(&self) -> Option<FixableDiagnostic> {
        if java::parse_boolean(self.text).is_some() {
            return None;
        }
        let fix = match java::trim_whitespace(self.text)
            .to_ascii_lowercase()
            .as_str()
        {
            "yes" | "on" | "1" => self.build_rewrite_fix("Set it to true", "true"),
            "no" | "off" | "0" => self.build_rewrite_fix("Set it to false", "false"),
            _ => Fix::remove_property(self.property.name()),
        };
        let cause = "which Hadoop ignores: it accepts only true and false";
        let diagnostic = self.build_diagnostic(DiagnosticCode::IgnoredValue, cause);
        Some(diagnostic.with_fixes(vec![fix]))
    }

    fn lint_maximum_allocation(&self) -> Option<FixableDiagnostic> {
        let limit = try_parse_maximum_allocation(self.text, &self.property.settings.types)?;
        if limit[MEMORY] != 0 && limit[VCORES] != 0 {
            return None;
        }
        let cause = format!(
            "which Hadoop reads as {} MB and {} vcores. Specify both, as in \
             memory-mb=8192,vcores=4",
            limit[MEMORY], limit[VCORES]
        );
        let diagnostic = self.build_diagnostic(DiagnosticCode::MisreadUnit, &cause);
        Some(diagnostic.with_fixes(vec![Fix::remove_property(self.property.name())]))
    }

    fn lint_acl(&self) -> Option<FixableDiagnostic> {
        // After a leading space, every name is intended as a group.
        if self.text.starts_with(' ') || !self.text.trim_start().contains(", ") {
            return None;
        }
        let cause = "but Hadoop reads the names after the first space as groups";
        let diagnostic = self.build_diagnostic(DiagnosticCode::MisreadList, cause);
        let fix = self.build_rewrite_fix("Treat all names as users", self.text.replace(", ", ","));
        Some(diagnostic.with_fixes(vec![fix]))
    }

    fn lint_upper_bound(&self, maximum: f32, cause: &str) -> Option<FixableDiagnostic> {
        let value = java::parse_float(self.text).filter(|&value| value > maximum)?;
        let fix = if value > 100.0 {
            self.build_rewrite_fix("Use the maximum value", format_decimal(maximum.into(), 0))
        } else {
            let fraction = format_decimal(f64::from(value) / 100.0, 6);
            self.build_rewrite_fix("Convert it to a fraction", fraction)
        };
        let diagnostic = self.build_diagnostic(DiagnosticCode::MisreadUnit, cause);
        Some(diagnostic.with_fixes(vec![fix]))
    }

    fn lint_queue_list(&self) -> Option<FixableDiagnostic> {
        let name_with_space =
            parse_child_names(self.text).find(|name| name.contains(char::is_whitespace));
        if name_with_space.is_none() && !self.property.settings.tree.has_duplicates() {
            return None;
        }
        let mut seen_names = FxHashSet::default();
        let (unique_names, duplicates): (Vec<_>, Vec<_>) = parse_child_names(self.text)
            .flat_map(str::split_whitespace)
            .partition(|&name| seen_names.insert(name));
        let cause = match name_with_space {
            Some(name) => format!(
                "so Hadoop creates one queue named {}. A comma may be missing",
                quote_value(name)
            ),
            None => format!(
                "which lists {} twice, so its capacity is counted twice",
                duplicates.first()?
            ),
        };
        let diagnostic = self.build_diagnostic(DiagnosticCode::MisreadList, &cause);
        let fix = self.build_rewrite_fix("List each name once", unique_names.join(","));
        Some(diagnostic.with_fixes(vec![fix]))
    }

    fn lint_capacity_vector(&self) -> Option<FixableDiagnostic> {
        let PropertyLintContext {
            configuration,
            settings,
            ..
        } = self.property;
        let are_types_known =
            configuration.is_open(FileId::SITE) || configuration.is_open(FileId::RESOURCE_TYPES);
        for (type_name, value) in parse_vector_entries(self.text) {
            let unit = value.trim_start_matches(|character: char| !character.is_ascii_alphabetic());
            if unit != "w" && Unit::parse(unit).is_none() {
                let cause = format!("but Hadoop has no unit {unit} and misreads the value");
                return Some(
                    self.build_diagnostic(DiagnosticCode::MisreadUnit, &cause)
                        .into(),
                );
            }
            if are_types_known
                && settings
                    .types
                    .find_index_by_vector_name(type_name)
                    .is_none()
            {
                let cause = format!(
                    "but the open files declare no resource type {type_name}, so Hadoop ignores \
                     that entry"
                );
                let diagnostic = self.build_diagnostic(DiagnosticCode::UndeclaredType, &cause);
                return Some(diagnostic.with_group_key(type_name).into());
            }
        }
        None
    }

    /// `cause` continues the sentence after the property and its value.
    fn build_diagnostic(&self, code: DiagnosticCode, cause: &str) -> Diagnostic {
        let name = self.property.strip_name_prefix();
        let value = quote_value(self.text);
        Diagnostic::new(code, format!("{name} is {value}, {cause}."))
    }

    fn build_rewrite_fix(&self, title: &'static str, value: impl Into<String>) -> Fix {
        Fix::set_property(title, self.property.name(), value)
    }
}
