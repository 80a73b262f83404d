//! Edits placement rules in their source text. Knows nothing of how a rule is evaluated.

use super::editor::Editor;
use crate::base::json_text::JsonMembers;
use crate::base::text_slices::{get_slice_range, replace_list_items, replace_slice};
use crate::config::configuration::FileId;
use crate::config::keys::Key;
use crate::model::placement_rules::{
    MappingListKind, PlacementPolicy, PlacementRule, PlacementRuleEntry, PlacementRules,
    QueueMapping, RuleFormat, RuleType, format_mapping, read_enabled_mapping_lists, serialize_rule,
    split_json_rules, split_mappings, update_rule_json,
};
use crate::{Error, Result};

/// A rule is identified by its index among all rules in effect.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleEdit {
    /// Appends the rule to its list. A rule with a `matches` goes before the first catch-all rule.
    Add(PlacementRule),
    Replace(usize, PlacementRule),
    Remove(usize),
    /// Moves a rule to the index of another rule in the same list.
    Move {
        from: usize,
        to: usize,
    },
    /// Writes the mappings as JSON rules with the same outcomes.
    ConvertToJson,
}

pub(crate) fn apply_rule_edit(editor: &mut Editor, edit: &RuleEdit) -> Result<()> {
    let rules = &*editor.analysis.rules;
    rules.check_rules_available()?;
    let get_rule = |index: usize| {
        rules
            .entries
            .get(index)
            .ok_or_else(|| Error::rejected_command(format!("there is no rule {}", index + 1)))
    };
    match edit {
        RuleEdit::Add(rule) => add_rule(editor, rules, rule),
        RuleEdit::Remove(index) => remove_rule(editor, get_rule(*index)?),
        RuleEdit::Replace(index, rule) => replace_rule(editor, rules, get_rule(*index)?, rule),
        RuleEdit::Move { from, to } => move_rule(editor, get_rule(*from)?, get_rule(*to)?),
        RuleEdit::ConvertToJson => convert_mappings_to_json(editor, rules),
    }
}

fn add_rule(editor: &mut Editor, rules: &PlacementRules, rule: &PlacementRule) -> Result<()> {
    let (key, text) = serialize_rule_list_item(rules, rule)?;
    enable_mapping_list(editor, key)?;
    let is_catch_all = |other: &PlacementRule| {
        other.matches.is_none()
            && !matches!(
                other.policy,
                PlacementPolicy::Specified | PlacementPolicy::SetDefaultQueue
            )
    };
    let catch_all = rules.entries.iter().find(|entry| {
        entry.key == key && rule.matches.is_some() && entry.rule.as_ref().is_ok_and(is_catch_all)
    });
    rewrite_rule_list(editor, key, |items| {
        let index = catch_all.map_or(items.len(), |entry| entry.index);
        items.insert(index, Some(text.clone()));
    })
}

/// Hadoop 3.3 reads the mappings of `key` only if `queue-placement-rules` lists their type.
fn enable_mapping_list(editor: &mut Editor, key: Key) -> Result<()> {
    let version = editor.analysis.settings.version;
    if version.has_mapping_rules() {
        return Ok(());
    }
    let enabled_lists =
        read_enabled_mapping_lists(editor.configuration(), version, &mut Vec::new());
    if enabled_lists.is_ok_and(|lists| lists.iter().any(|list| list.key() == key)) {
        return Ok(());
    }
    let name = Key::QueuePlacementRules.name();
    let required_list = if key == Key::AppNameMappings {
        "app-name"
    } else {
        "user-group"
    };
    let configured_lists = editor
        .configuration()
        .get(name)
        .unwrap_or("user-group".into());
    let value = format!("{configured_lists},{required_list}");
    editor.set_property(name, &value)?;
    editor.add_message(format!(
        "{name} now lists {required_list}, without which Hadoop would not read the mapping."
    ));
    Ok(())
}

fn move_rule(
    editor: &mut Editor,
    from: &PlacementRuleEntry,
    to: &PlacementRuleEntry,
) -> Result<()> {
    if from.key != to.key {
        return Err(Error::rejected_command(
            "application name mappings are a separate list, so they cannot be ordered among the \
             others; convert the mappings to JSON rules first",
        ));
    }
    rewrite_rule_list(editor, from.key, |items| {
        let item = items.remove(from.index);
        items.insert(to.index, item);
    })
}

fn remove_rule(editor: &mut Editor, old: &PlacementRuleEntry) -> Result<()> {
    rewrite_rule_list(editor, old.key, |items| items[old.index] = None)
}

fn replace_rule(
    editor: &mut Editor,
    rules: &PlacementRules,
    old: &PlacementRuleEntry,
    rule: &PlacementRule,
) -> Result<()> {
    let (key, text) = serialize_rule_list_item(rules, rule)?;
    if old.rule.as_ref() == Ok(rule) {
        return Ok(());
    }
    if key == Key::MappingRuleJson {
        return rewrite_rule_list(editor, old.key, |items| {
            if let Some(item) = &mut items[old.index] {
                *item = update_rule_json(item, old.rule.as_ref().ok(), rule);
            }
        });
    }
    if key == old.key {
        return rewrite_rule_list(editor, key, |items| items[old.index] = Some(text.clone()));
    }
    remove_rule(editor, old)?;
    add_rule(editor, rules, rule)
}

/// The key that `rule` belongs under in the current format, and its text there.
fn serialize_rule_list_item(rules: &PlacementRules, rule: &PlacementRule) -> Result<(Key, String)> {
    let needs_queue =
        rule.policy.queue_field().is_some() && rule.policy.relative_pattern().is_none();
    if rule.matches.as_deref() == Some("")
        || (rule.matches.is_none() && rule.rule_type == RuleType::Group)
    {
        return Err(Error::rejected_command(format!(
            "name the {} that the rule is for",
            rule.rule_type.title()
        )));
    }
    if needs_queue && rule.queue.as_deref().unwrap_or_default().is_empty() {
        return Err(Error::rejected_command("name the queue"));
    }
    if rules.format == RuleFormat::Json {
        return Ok((Key::MappingRuleJson, serialize_rule(rule)));
    }
    let (list, text) = format_mapping(rule);
    let is_one_mapping =
        split_mappings(&text).count() == 1 && QueueMapping::parse(list, &text).is_some();
    if !is_one_mapping {
        return Err(Error::rejected_command(
            "a mapping cannot have a comma or a colon in a name",
        ));
    }
    Ok((list.key(), text))
}

/// Applies `change` to the rules of `key`; `None` removes a rule. Separators are kept, and so are
/// variables unless they expand to whole rules.
fn rewrite_rule_list(
    editor: &mut Editor,
    key: Key,
    change: impl Fn(&mut Vec<Option<String>>),
) -> Result<()> {
    let name = editor.configuration().get_rules_property_name(key);
    let raw_text = editor
        .configuration()
        .get_raw_value(&name)
        .unwrap_or_default();
    let expanded_text = editor.configuration().get(&name).unwrap_or_default();
    let count_rules = |text| split_rule_items(key, text).map(|items| items.len());
    let text = if count_rules(raw_text) == count_rules(&expanded_text) {
        raw_text
    } else {
        &expanded_text
    };
    let old_items = split_rule_items(key, text).map_err(|cause| {
        Error::rejected_command(format!("{} {cause}. Fix that first", key.name()))
    })?;
    let mut items: Vec<_> = old_items
        .iter()
        .map(|item| Some(item.to_string()))
        .collect();
    change(&mut items);
    let new_text = replace_rule_items(key, text, &old_items, items);
    if key != Key::MappingRuleJson && split_mappings(&new_text).next().is_none() {
        return editor.unset_property(&name);
    }
    editor.set_property(&name, &new_text)
}

/// Replaces `old_items`, which are slices of `text`, with `items`, which may have more entries.
fn replace_rule_items(
    key: Key,
    text: &str,
    old_items: &[&str],
    mut items: Vec<Option<String>>,
) -> String {
    let added: Vec<_> = items
        .split_off(old_items.len())
        .into_iter()
        .flatten()
        .collect();
    if old_items.is_empty() {
        if key != Key::MappingRuleJson {
            return added.join(",");
        }
        return match JsonMembers::parse(text).and_then(|members| members.get("rules")) {
            Some(array) => replace_slice(text, array, &format!("[{}]", added.join(", "))),
            None => format_json_rules(&added),
        };
    }
    let ranges: Vec<_> = old_items
        .iter()
        .map(|item| get_slice_range(text, item))
        .collect();
    if let Some(Some(last_item)) = items.last_mut() {
        let separator = match ranges.as_slice() {
            [.., previous, last] => &text[previous.end..last.start],
            _ => ",",
        };
        for item in &added {
            last_item.push_str(separator);
            last_item.push_str(item);
        }
    }
    replace_list_items(text, &ranges, items)
}

fn split_rule_items(key: Key, text: &str) -> Result<Vec<&str>, String> {
    if key == Key::MappingRuleJson && !text.is_empty() {
        split_json_rules(text)
    } else {
        Ok(split_mappings(text).collect())
    }
}

fn format_json_rules(rules: &[String]) -> String {
    format!("{{\"rules\": [\n      {}\n    ]}}", rules.join(",\n      "))
}

fn convert_mappings_to_json(editor: &mut Editor, rules: &PlacementRules) -> Result<()> {
    if rules.format != RuleFormat::Mappings || !editor.analysis.settings.version.has_mapping_rules()
    {
        return Err(Error::rejected_command(
            "only mappings can be converted, and only for Hadoop 3.4 or later",
        ));
    }
    let mut texts = Vec::new();
    for (index, entry) in rules.entries.iter().enumerate() {
        let title = rules.format_rule_title(index);
        let rule = entry
            .rule
            .as_ref()
            .map_err(|cause| Error::rejected_command(format!("{title} {cause}")))?;
        // A mapping matches `*` literally, but a JSON rule would match everyone.
        if rule.matches.as_deref() == Some("*") && rule.rule_type != RuleType::Application {
            editor.add_message(format!("{title} matched no application, so it is omitted."));
        } else {
            texts.push(serialize_rule(&rule.with_named_policy()));
        }
    }
    let json_key = Key::MappingRuleJson.to_global_name();
    if editor.configuration().get_raw_value(&json_key).is_some() {
        editor.add_message(
            "These rules replace those in mapping-rule-json, which were not in use.".into(),
        );
    }
    editor.set_property(&Key::MappingRuleFormat.to_global_name(), "json")?;
    editor.set_property(&json_key, &format_json_rules(&texts))?;
    // A list in yarn-site.xml is now ignored, and removing it would require a restart.
    for list in [
        MappingListKind::UsersAndGroups,
        MappingListKind::ApplicationNames,
    ] {
        let name = list.key().to_global_name();
        if editor.configuration().find_defining_file(&name) == Some(FileId::SCHEDULER) {
            editor.unset_property(&name)?;
        }
    }
    Ok(())
}
