//! Rules that check one property in isolation.
//!
//! A diagnostic stays valid until its property or the queue hierarchy changes, so these rules must
//! not read effective resources.

mod shadowed;
mod templates;
mod unused;
mod values;

use std::sync::Arc;

use crate::config::configuration::{Configuration, PropertyEntry};
use crate::config::keys::PREFIX;
use crate::config::keys::spelling::KeySpellChecker;
use crate::lint::FixableDiagnostic;
use crate::model::settings::Settings;
use crate::model::unused_keys::PropertyLintContext;

/// At most one diagnostic for each of `entries`.
pub(crate) fn lint_properties<'a>(
    configuration: &Configuration,
    settings: &Settings,
    entries: impl Iterator<Item = &'a PropertyEntry>,
) -> Vec<Arc<FixableDiagnostic>> {
    let mut spell_checker = KeySpellChecker::default();
    let mut diagnostics = Vec::new();
    for entry in entries {
        // An entry outlives its properties, for example after a rename.
        if configuration.iter_occurrences(entry).next().is_none() {
            continue;
        }
        let property = PropertyLintContext {
            configuration,
            settings,
            entry,
        };
        if let Some(mut fixable) = lint_property(property, &mut spell_checker) {
            fixable.diagnostic.queue = settings.tree.find_nearest_queue(&entry.queue_path);
            fixable.diagnostic.key = Some(property.name().into());
            diagnostics.push(Arc::new(fixable));
        }
    }
    diagnostics
}

fn lint_property(
    property: PropertyLintContext,
    spell_checker: &mut KeySpellChecker,
) -> Option<FixableDiagnostic> {
    if let Some(diagnostic) = unused::lint_unused_key(property, spell_checker) {
        return Some(diagnostic);
    }
    let is_scheduler_key = property.entry.key.is_some() || property.name().starts_with(PREFIX);
    if !is_scheduler_key {
        return None;
    }
    shadowed::lint_shadowed_value(property)
        .or_else(|| templates::lint_template_value(property))
        .or_else(|| values::lint_property_value(property))
}
