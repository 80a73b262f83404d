//! Adds fixes to the diagnostic for a property that Hadoop does not read.

use crate::config::configuration::ProcessEnvironment;
use crate::config::keys::spelling::KeySpellChecker;
use crate::config::keys::{Key, PropertyAddress};
use crate::edit::Command;
use crate::lint::{Fix, FixableDiagnostic};
use crate::model::unused_keys::{PropertyLintContext, check_unused_key};
use crate::scheduler;

pub(super) fn lint_unused_key(
    property: PropertyLintContext,
    spell_checker: &mut KeySpellChecker,
) -> Option<FixableDiagnostic> {
    if property.name() == scheduler::EMR_KEY {
        return lint_emr_key(property);
    }
    let diagnostic = check_unused_key(property, spell_checker)?;
    let mut fixes = Vec::new();
    if let Some(new_key) = &diagnostic.suggested_key
        && property.configuration.get_raw_value(new_key).is_none()
    {
        let command = Command::RenameKey {
            key: property.name().into(),
            new_key: new_key.clone(),
        };
        let mut rename_fix = Fix::new("Rename the key", [command]);
        // Activating any other key than `capacity` would change the behavior of a working cluster.
        rename_fix.is_safe = diagnostic.is_suggestion_certain
            && PropertyAddress::parse(new_key).key == Some(Key::Capacity);
        fixes.push(rename_fix);
    }
    fixes.push(Fix::remove_property(property.name()));
    Some(diagnostic.with_fixes(fixes))
}

fn lint_emr_key(property: PropertyLintContext) -> Option<FixableDiagnostic> {
    let configuration = property.configuration;
    let diagnostic = scheduler::check_ignored_label(configuration)?;
    if configuration.is_referenced_as_variable(property.name()) {
        return None;
    }
    let environment = ProcessEnvironment {
        is_emr: true,
        ..configuration.environment().clone()
    };
    Some(diagnostic.with_fix(
        "This is an EMR cluster",
        [Command::SetEnvironment(environment)],
    ))
}
