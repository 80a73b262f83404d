//! Detects a property that Hadoop does not read, and suggests the intended name.
//!
//! Knows nothing of fixes.

use super::diagnostic::{Diagnostic, DiagnosticCode};
use super::settings::{QueueTemplate, Settings, strip_scheduler_prefix};
use crate::QueuePathExt;
use crate::base::spelling::{self, SpellingSuggestion};
use crate::config::configuration::{Configuration, FileId, PropertyEntry};
use crate::config::keys::spelling::KeySpellChecker;
use crate::config::keys::{Key, KeyFallback, KeyScope, PREFIX, PropertyAddress, format_key_prefix};
use crate::config::queue_tree::{QueueId, QueueKind, QueueLookup, QueueTree};

/// Among more siblings than this, a similar name is likely to be a coincidence.
const MAX_SIBLINGS_COMPARED: usize = 100;

/// The property to check, and the configuration that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct PropertyLintContext<'a> {
    pub(crate) configuration: &'a Configuration,
    pub(crate) settings: &'a Settings,
    pub(crate) entry: &'a PropertyEntry,
}

impl PropertyLintContext<'_> {
    pub(crate) fn name(&self) -> &str {
        &self.entry.name
    }

    /// The name without `yarn.scheduler.capacity.`.
    pub(crate) fn strip_name_prefix(&self) -> &str {
        strip_scheduler_prefix(self.name())
    }
}

/// A diagnostic for each property that is not one of Hadoop's keys.
pub(crate) fn check_unknown_keys(
    configuration: &Configuration,
    settings: &Settings,
) -> Vec<Diagnostic> {
    let mut spell_checker = KeySpellChecker::default();
    let mut diagnostics = Vec::new();
    for entry in configuration.iter_entries_with_values() {
        if entry.key.is_none() {
            let property = PropertyLintContext {
                configuration,
                settings,
                entry,
            };
            diagnostics.extend(check_unused_key(property, &mut spell_checker));
        }
    }
    diagnostics
}

/// `None` if Hadoop reads the property, if it has no value, or if it is used as a variable.
pub(crate) fn check_unused_key(
    property: PropertyLintContext,
    spell_checker: &mut KeySpellChecker,
) -> Option<Diagnostic> {
    let diagnostic = check_property_name(property, spell_checker)?;
    let configuration = property.configuration;
    let name = property.name();
    if configuration.get_raw_value(name).is_none() || configuration.is_referenced_as_variable(name)
    {
        return None;
    }
    Some(diagnostic)
}

fn check_property_name(
    property: PropertyLintContext,
    spell_checker: &mut KeySpellChecker,
) -> Option<Diagnostic> {
    let entry = property.entry;
    if let Some(key) = entry.key {
        let id = property.settings.tree.find_queue_by_path(&entry.queue_path);
        if id.is_some() || entry.queue_path.is_empty() {
            return check_known_key(property, key, id);
        }
    }
    let Some(short_name) = property.name().strip_prefix(PREFIX) else {
        return check_unprefixed_key(property);
    };
    if short_name.starts_with("root.") {
        check_queue_key(property, short_name, spell_checker)
    } else {
        check_global_key(property, short_name, spell_checker)
    }
}

/// `id` is the queue of the property, or `None` for a global one.
fn check_known_key(
    property: PropertyLintContext,
    key: Key,
    id: Option<QueueId>,
) -> Option<Diagnostic> {
    let settings = property.settings;
    let name = property.strip_name_prefix();
    if !key.is_read_by(settings.version) {
        let message = format!(
            "Hadoop {} does not read {name}, which was added in {}.",
            settings.version,
            key.info().since
        );
        return Some(Diagnostic::new(DiagnosticCode::KeyTooNew, message));
    }
    let is_leaf_only = key.info().scope == KeyScope::Leaf && key != Key::LeafOrderingPolicy;
    if !is_leaf_only || settings.tree[id?].kind != QueueKind::Parent {
        return None;
    }
    let alternative = match key.info().fallback {
        KeyFallback::Global(global) if global.is_read_by(settings.version) => ", or globally",
        _ => "",
    };
    let message = format!(
        "{name} has no effect on a parent, and its children do not inherit it. Set it on each \
         leaf{alternative}."
    );
    let diagnostic = Diagnostic::new(DiagnosticCode::KeyForLeaves, message);
    Some(diagnostic.with_group_key("").with_display_name(name))
}

/// `short_name` starts with `root.`, but is not a known key of an existing queue.
fn check_queue_key(
    property: PropertyLintContext,
    short_name: &str,
    spell_checker: &mut KeySpellChecker,
) -> Option<Diagnostic> {
    let tree = &property.settings.tree;
    let (queue_path, _) = short_name.rsplit_once('.')?;
    let id = tree.find_nearest_queue(queue_path)?;
    let path = &tree[id].path;
    let suffix = &short_name[path.len() + 1..];
    for template in QueueTemplate::ALL {
        if let Some((_, remainder)) = suffix.split_once(template.name())
            && let Some(key_name) = remainder.strip_prefix('.')
        {
            return check_template_key(property, template, key_name, spell_checker);
        }
    }

    let suggestion = spell_checker.suggest_key(suffix, false);
    let is_typo = suggestion
        .as_ref()
        .is_some_and(|suggestion| suggestion.is_certain);
    if !is_typo {
        if property.entry.key.is_some() {
            return check_unlisted_queue_key(property, id, suffix);
        }
        let global_name = format!("{PREFIX}{suffix}");
        let address = PropertyAddress::parse(&global_name);
        if address.queue_path.is_empty() && address.key.is_some() {
            let suggestion = SpellingSuggestion {
                text: global_name,
                is_certain: false,
            };
            return Some(report_unknown_key(property, suffix, Some(suggestion)));
        }
    }
    // A custom ordering policy may read any property below this prefix.
    if suggestion.is_none() && suffix.starts_with("ordering-policy.") {
        return None;
    }
    let suggestion = prepend_suggestion_prefix(&format_key_prefix(path), suggestion);
    Some(report_unknown_key(property, suffix, suggestion))
}

/// `key_name` is the part of the property's name that follows `template`.
fn check_template_key(
    property: PropertyLintContext,
    template: QueueTemplate,
    key_name: &str,
    spell_checker: &mut KeySpellChecker,
) -> Option<Diagnostic> {
    let name_on_root = format!("{PREFIX}root.{key_name}");
    if PropertyAddress::parse(&name_on_root).key.is_some() {
        return None;
    }
    let prefix = property.name().strip_suffix(key_name)?;
    let suggestion = prepend_suggestion_prefix(prefix, spell_checker.suggest_key(key_name, false));
    Some(report_unknown_key(property, template.name(), suggestion))
}

/// `suffix` starts with a name that is not in the `queues` of `parent`.
fn check_unlisted_queue_key(
    property: PropertyLintContext,
    parent: QueueId,
    suffix: &str,
) -> Option<Diagnostic> {
    let PropertyLintContext {
        configuration,
        settings,
        entry,
    } = property;
    let tree = &settings.tree;
    // A refresh removes a running queue only if the new configuration marks it STOPPED.
    let marks_removal = entry.key == Some(Key::State)
        && configuration.get_raw_value(&entry.name) == Some("STOPPED");
    if tree[parent].can_auto_create_children() || marks_removal {
        return None;
    }
    let (queue_name, key_name) = suffix.split_once('.')?;
    let parent_path = &tree[parent].path;
    let suggestion = suggest_queue_path(tree, parent, queue_name).map(|path| SpellingSuggestion {
        text: format!("{PREFIX}{path}.{key_name}"),
        is_certain: false,
    });
    let message = format!(
        "Hadoop does not read {}, because {parent_path}.queues does not list {queue_name}.",
        property.strip_name_prefix()
    );
    let diagnostic = Diagnostic::new(DiagnosticCode::UnlistedQueue, message)
        .with_group_key(&parent_path.join_child(queue_name));
    Some(add_key_suggestion(diagnostic, property, suggestion))
}

/// The path of the only queue called `name`, or else of the child of `parent` with the closest
/// name.
fn suggest_queue_path(tree: &QueueTree, parent: QueueId, name: &str) -> Option<String> {
    if let QueueLookup::Found(id) = tree.resolve_reference(name) {
        return Some(tree[id].path.to_string());
    }
    let sibling_names = tree
        .iter_children(parent)
        .take(MAX_SIBLINGS_COMPARED)
        .map(|id| tree[id].name().to_owned());
    let suggestion = spelling::find_closest_match(name, sibling_names)?;
    Some(tree[parent].path.join_child(&suggestion.text))
}

fn check_global_key(
    property: PropertyLintContext,
    short_name: &str,
    spell_checker: &mut KeySpellChecker,
) -> Option<Diagnostic> {
    let has_affixes = |prefix: &str, suffix: &str| {
        short_name
            .strip_prefix(prefix)
            .is_some_and(|remainder| remainder.ends_with(suffix))
    };
    let has_user_or_policy_name = has_affixes("user.", ".max-parallel-apps")
        || has_affixes("multi-node-sorting.policy.", ".class")
        || has_affixes("multi-node-sorting.policy.", ".sorting-interval.ms");
    if has_user_or_policy_name {
        return None;
    }

    let suggestion = spell_checker.suggest_key(short_name, true);
    let is_typo = suggestion
        .as_ref()
        .is_some_and(|suggestion| suggestion.is_certain);
    let name_with_root = format!("{PREFIX}root.{short_name}");
    let address = PropertyAddress::parse(&name_with_root);
    let tree = &property.settings.tree;
    let lacks_root = address.key.is_some() && tree.find_queue_by_path(address.queue_path).is_some();
    if lacks_root && !is_typo {
        let is_certain = address.queue_path != "root";
        let suggestion = SpellingSuggestion {
            text: name_with_root,
            is_certain,
        };
        return Some(report_unknown_key(property, "root.", Some(suggestion)));
    }
    Some(report_unknown_key(
        property,
        short_name,
        prepend_suggestion_prefix(PREFIX, suggestion),
    ))
}

/// A property outside `yarn.scheduler.capacity.` may belong to another program. It is reported only
/// if it is in the scheduler file and is a known key with a missing or misspelled prefix.
fn check_unprefixed_key(property: PropertyLintContext) -> Option<Diagnostic> {
    let name = property.name();
    if property.configuration.find_defining_file(name) != Some(FileId::SCHEDULER) {
        return None;
    }
    let prefix_length = match name.find("root.") {
        Some(index) => index,
        None => {
            let (third_dot_index, _) = name.match_indices('.').nth(2)?;
            third_dot_index + 1
        }
    };
    let (prefix, short_name) = name.split_at(prefix_length);
    let is_certain = if prefix.is_empty() {
        false
    } else {
        spelling::find_closest_match(prefix, [PREFIX.into()].into_iter())?.is_certain
    };
    let corrected_name = format!("{PREFIX}{short_name}");
    PropertyAddress::parse(&corrected_name).key?;
    let suggestion = SpellingSuggestion {
        text: corrected_name,
        is_certain,
    };
    Some(report_unknown_key(property, prefix, Some(suggestion)))
}

fn prepend_suggestion_prefix(
    prefix: &str,
    suggestion: Option<SpellingSuggestion>,
) -> Option<SpellingSuggestion> {
    let mut suggestion = suggestion?;
    suggestion.text.insert_str(0, prefix);
    Some(suggestion)
}

/// `suggestion` is a full property name.
fn report_unknown_key(
    property: PropertyLintContext,
    group_key: &str,
    suggestion: Option<SpellingSuggestion>,
) -> Diagnostic {
    let message = format!("Hadoop does not read {}.", property.strip_name_prefix());
    let diagnostic = Diagnostic::new(DiagnosticCode::UnknownKey, message).with_group_key(group_key);
    add_key_suggestion(diagnostic, property, suggestion)
}

/// `suggestion` is a full property name.
fn add_key_suggestion(
    diagnostic: Diagnostic,
    property: PropertyLintContext,
    suggestion: Option<SpellingSuggestion>,
) -> Diagnostic {
    let mut diagnostic = diagnostic.with_display_name(property.strip_name_prefix());
    let Some(SpellingSuggestion {
        text: name,
        is_certain,
    }) = suggestion
    else {
        return diagnostic;
    };
    // The prefix is shown where it is the mistake.
    let display_name = if property.name().starts_with(PREFIX) {
        strip_scheduler_prefix(&name)
    } else {
        &name
    };
    if property.configuration.get_raw_value(&name).is_some() {
        diagnostic.message += &format!(" It resembles {display_name}, which is already set.");
    } else {
        diagnostic.message += &format!(" Did you mean {display_name}?");
    }
    diagnostic.suggested_key = Some(name);
    diagnostic.is_suggestion_certain = is_certain;
    diagnostic
}
