//! A value that is overridden by another occurrence of the same property.

use super::PropertyLintContext;
use crate::config::configuration::{FileId, LookupScope};
use crate::config::keys::KeyValueType;
use crate::edit::Command;
use crate::lint::{Fix, FixableDiagnostic};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::quote_value;

pub(super) fn lint_shadowed_value(property: PropertyLintContext) -> Option<FixableDiagnostic> {
    let PropertyLintContext {
        configuration,
        entry,
        ..
    } = property;
    // Most properties occur once.
    configuration.iter_occurrences(entry).nth(1)?;
    let (location, effective) = configuration.find_effective_property(entry, LookupScope::All)?;
    let (shadowed_location, shadowed) = configuration
        .iter_occurrences(entry)
        .find(|(_, other)| other.value.is_some() && other.value != effective.value)?;
    let shadowed_value = shadowed.value.as_deref()?;
    let is_same_file = shadowed_location.file == location.file;

    let effective_value = match effective.value.as_deref() {
        Some(value) => quote_value(value),
        None => "The empty value".into(),
    };
    let file_suffix = match configuration.get_document(shadowed_location.file) {
        Some(document) if !is_same_file => format!(" in {}", document.name()),
        _ => String::new(),
    };
    let reason = if effective.is_final {
        "is final"
    } else {
        "is loaded last"
    };
    let message = format!(
        "{} is set more than once. {effective_value} {reason}, so it overrides {}{file_suffix}.",
        property.strip_name_prefix(),
        quote_value(shadowed_value),
    );
    let diagnostic = Diagnostic::new(DiagnosticCode::HiddenValue, message).with_group_key("");

    // Both fixes would have to change core-site.xml, which is read-only.
    let mut occurrences = configuration.iter_occurrences(entry);
    if occurrences.any(|(location, _)| location.file == FileId::CORE_SITE) {
        return Some(diagnostic.into());
    }
    // An overridden ACL, or a value after a final one, may be the only record of a change that
    // never took effect.
    let is_acl = entry
        .key
        .is_some_and(|key| key.info().value_type == KeyValueType::Acl);
    let is_removal_safe = is_same_file && !effective.is_final && !is_acl;
    Some(diagnostic.with_fixes(build_shadowing_fixes(
        property.name(),
        shadowed_value,
        is_removal_safe,
    )))
}

fn build_shadowing_fixes(name: &str, shadowed_value: &str, is_removal_safe: bool) -> Vec<Fix> {
    let removal = Command::RemoveShadowedValues { key: name.into() };
    let assignment = Command::set_property(name, shadowed_value);
    let mut removal_fix = Fix::new("Remove the overridden value", [removal.clone()]);
    removal_fix.is_safe = is_removal_safe;
    vec![
        removal_fix,
        Fix::new("Use the overridden value", [removal, assignment]),
    ]
}
