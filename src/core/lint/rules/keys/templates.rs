//! An invalid value in an auto-creation template, which Hadoop parses only when it creates a queue.

use super::PropertyLintContext;
use crate::base::java;
use crate::config::keys::Key;
use crate::lint::fixes::normalize_property_value;
use crate::lint::{Fix, FixableDiagnostic};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::{QueueTemplate, quote_value, validate_syntax};

pub(super) fn lint_template_value(property: PropertyLintContext) -> Option<FixableDiagnostic> {
    let PropertyLintContext {
        configuration,
        settings,
        entry,
    } = property;
    let key = entry.key?;
    if !entry.queue_path.ends_with("template") {
        return None;
    }
    let template = QueueTemplate::ALL
        .into_iter()
        .find(|template| entry.queue_path.ends_with(template.name()))?;
    let name = property.name();
    let text = configuration.get(name)?;
    let needs_weight = key == Key::Capacity
        && template != QueueTemplate::Managed
        && settings.is_legacy_mode()
        && settings.version.has_weights_and_vectors();
    let expected_format = match validate_syntax(key, settings.version, &text) {
        Err(expected_format) => expected_format,
        Ok(()) if needs_weight && !text.ends_with('w') && java::parse_float(&text) != Some(0.0) => {
            "a weight in legacy queue mode"
        }
        Ok(()) => return None,
    };
    let message = format!(
        "{} is {}, but must be {expected_format}. The first application that auto-creates a queue \
         from it can crash the ResourceManager.",
        property.strip_name_prefix(),
        quote_value(&text)
    );

    let mut fixes = Vec::new();
    let corrected =
        normalize_property_value(key, &text, settings.version).unwrap_or_else(|| text.to_string());
    if needs_weight && java::parse_float(&corrected).is_some() {
        let weight = format!("{}w", java::trim_whitespace(&corrected));
        fixes.push(Fix::set_property("Convert it to a weight", name, weight));
    } else if corrected != text && (!needs_weight || corrected.ends_with('w')) {
        fixes.push(Fix::set_property("Correct the syntax", name, corrected));
    }
    fixes.push(Fix::remove_property(name));
    Some(Diagnostic::new(DiagnosticCode::CreatesNothing, message).with_fixes(fixes))
}
