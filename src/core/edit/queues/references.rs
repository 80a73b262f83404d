//! Updates the queue names in mappings and JSON placement rules after the tree has changed.
//!
//! It edits only the text of the names, and knows nothing of how a rule is evaluated.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::Result;
use crate::base::display::{format_list, pluralize};
use crate::base::json_text::JsonMembers;
use crate::base::text_slices::{get_slice_range, replace_list_items};
use crate::config::configuration::{FileId, RULES_FILE_CONTENT};
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueLookup, QueueTree};
use crate::edit::editor::Editor;
use crate::model::placement_rules::{
    MappingListKind, QueueMapping, split_json_rules, split_mappings,
};

/// Maps an old queue path to the new one. Returns `None` for a removed queue.
pub(crate) type PathMapper<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The keys whose values name queues.
const RULE_KEYS: [Key; 4] = [
    Key::QueueMappings,
    Key::AppNameMappings,
    Key::WorkflowPriorityMappings,
    Key::MappingRuleJson,
];

/// The name of each property whose value names queues, with the key that gives its syntax.
pub(crate) fn list_rule_properties() -> impl Iterator<Item = (String, Key)> {
    RULE_KEYS
        .into_iter()
        .map(|key| (key.to_global_name(), key))
        .chain([(RULES_FILE_CONTENT.into(), Key::MappingRuleJson)])
}

/// Call this after the tree has changed. A rule for a removed queue is removed too, because Hadoop
/// would reject it.
pub(crate) fn update_queue_references(editor: &mut Editor, map_path: PathMapper) -> Result<()> {
    let configuration = editor.configuration();
    let configured_properties: Vec<_> = list_rule_properties()
        .filter(|(name, _)| configuration.get_raw_value(name).is_some())
        .collect();
    let has_rules_file = configuration
        .get_raw_value(&Key::MappingRuleJsonFile.to_global_name())
        .is_some();
    if has_rules_file && configuration.get_document(FileId::RULES).is_none() {
        editor.add_message(
            "The file of mapping-rule-json-file is not open, so check its rules for this queue."
                .into(),
        );
    }
    if configured_properties.is_empty() {
        return Ok(());
    }
    let old_tree = editor.analysis.tree();
    let new_tree = editor.build_current_tree()?;
    let replacements = RefCell::new(BTreeSet::new());
    let replace_reference = |reference: &str| {
        let mapped = map_reference(reference, old_tree, &new_tree, map_path)?;
        if is_below_leaf(&new_tree, &mapped) && !is_below_leaf(old_tree, reference) {
            return None;
        }
        if mapped != reference {
            replacements
                .borrow_mut()
                .insert(format!("{mapped} where it had {reference}"));
        }
        Some(mapped)
    };
    for (name, key) in configured_properties {
        let expanded_text = editor.read_expanded_value(&name);
        let rewritten = rewrite_references(key, &expanded_text, &replace_reference);
        if rewritten.text == expanded_text {
            continue;
        }
        // Variables are kept, unless one of them expands to a name that changes.
        let raw_text = editor
            .configuration()
            .get_raw_value(&name)
            .unwrap_or_default();
        let rewritten_raw = rewrite_references(key, raw_text, &replace_reference);
        editor.set_property(&name, &rewritten_raw.text)?;
        if editor.read_expanded_value(&name) != rewritten.text {
            editor.set_property(&name, &rewritten.text)?;
        }
        let source_name = match editor.configuration().get_document(FileId::RULES) {
            Some(document) if name == RULES_FILE_CONTENT => document.file_name(),
            _ => key.name(),
        };
        let descriptions = replacements.take();
        let message = if rewritten.removed_count == 0 {
            format!("{source_name} now has {}.", format_list(descriptions))
        } else {
            let rules = pluralize(rewritten.removed_count, "rule");
            format!("{source_name} lost {rules} that placed applications there.")
        };
        editor.add_message(message);
    }
    Ok(())
}

pub(super) struct RewrittenRules {
    pub(crate) text: String,
    pub(crate) removed_count: usize,
}

/// Replaces each queue reference in `text`, the value of one of `RULE_KEYS`. A rule is removed if
/// `replace_reference` returns `None` for one of its references.
pub(super) fn rewrite_references(
    key: Key,
    text: &str,
    replace_reference: PathMapper,
) -> RewrittenRules {
    let rules = parse_rule_references(key, text);
    let rewrite_rule = |rule: &RuleReferences| {
        let mut new_text = rule.text.to_owned();
        // From the end, so that the earlier ranges stay valid.
        for &reference in rule.references.iter().rev() {
            let mut mapped = replace_reference(reference)?;
            if key == Key::MappingRuleJson && mapped != reference {
                mapped = mapped.replace('\\', "\\\\").replace('"', "\\\"");
            }
            new_text.replace_range(get_slice_range(rule.text, reference), &mapped);
        }
        Some(new_text)
    };
    let ranges: Vec<_> = rules
        .iter()
        .map(|rule| get_slice_range(text, rule.text))
        .collect();
    let items: Vec<_> = rules.iter().map(rewrite_rule).collect();
    let removed_count = items.iter().filter(|item| item.is_none()).count();
    let mut text = replace_list_items(text, &ranges, items);
    if text.trim().is_empty() {
        text.clear();
    }
    RewrittenRules {
        text,
        removed_count,
    }
}

/// The new text of `reference`. A short name stays short if it is still unambiguous.
pub(crate) fn map_reference(
    reference: &str,
    before: &QueueTree,
    after: &QueueTree,
    map_path: PathMapper,
) -> Option<String> {
    let Some(path) = resolve_full_path(reference, before) else {
        return Some(reference.into());
    };
    let path = map_path(&path)?;
    let segments: Vec<_> = path.split('.').collect();
    let start = segments.len().saturating_sub(reference.split('.').count());
    let short_name = segments[start..].join(".");
    let stays_short = !reference.starts_with("root.")
        && resolve_full_path(&short_name, after).as_ref() == Some(&path);
    Some(if stays_short { short_name } else { path })
}

fn resolve_full_path(reference: &str, tree: &QueueTree) -> Option<String> {
    let (first, rest) = reference.split_at(reference.find('.').unwrap_or(reference.len()));
    let QueueLookup::Found(id) = tree.resolve_reference(first) else {
        return None;
    };
    Some(format!("{}{rest}", tree[id].path))
}

fn is_below_leaf(tree: &QueueTree, reference: &str) -> bool {
    let path = resolve_full_path(reference, tree).unwrap_or_default();
    tree.find_nearest_queue(&path)
        .is_some_and(|id| tree[id].is_leaf() && tree[id].path != path)
}

struct RuleReferences<'a> {
    text: &'a str,
    /// The slices of `text` that name queues, in order.
    references: Vec<&'a str>,
}

fn parse_rule_references(key: Key, text: &str) -> Vec<RuleReferences<'_>> {
    let Some(list) = MappingListKind::ALL
        .into_iter()
        .find(|list| list.key() == key)
    else {
        let rules = split_json_rules(text).unwrap_or_default();
        return rules.into_iter().map(parse_json_references).collect();
    };
    let mut rules = Vec::new();
    for text in split_mappings(text) {
        let target = QueueMapping::parse(list, text).map(|mapping| mapping.target);
        rules.push(RuleReferences {
            text,
            references: Vec::from_iter(target),
        });
    }
    rules
}

fn parse_json_references(text: &str) -> RuleReferences<'_> {
    let mut references = Vec::new();
    if let Some(JsonMembers(members)) = JsonMembers::parse(text) {
        for (name, value) in members {
            if matches!(name.as_str(), "parentQueue" | "customPlacement" | "value") {
                references.extend(value.strip_circumfix('"', '"'));
            }
        }
    }
    RuleReferences { text, references }
}
