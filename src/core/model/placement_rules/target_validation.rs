//! Validates the target queue of a placement rule, as Hadoop does at startup.
//!
//! An error is a predicate whose subject is the rule.

use super::rule::RuleType;
use crate::QueuePathExt;
use crate::base::java;
use crate::config::queue_tree::{QueueId, QueueKind, QueueLookup, QueueTree};
use crate::model::settings::Settings;

const GROUP_VARIABLES: [&str; 2] = ["%primary_group", "%secondary_group"];
const VARIABLES: [&str; 6] = [
    "%user",
    "%primary_group",
    "%secondary_group",
    "%application",
    "%specified",
    "%default",
];

pub(crate) fn validate_rule_target(
    settings: &Settings,
    rule_type: RuleType,
    target: &str,
) -> Result<(), String> {
    if settings.version.has_mapping_rules() {
        validate_mapping_rule_target(&settings.tree, target)
    } else {
        validate_legacy_mapping_target(&settings.tree, rule_type, target)
    }
}

/// Follows `UserGroupMappingPlacementRule` and `AppNameMappingPlacementRule` of Hadoop 3.3.
fn validate_legacy_mapping_target(
    tree: &QueueTree,
    rule_type: RuleType,
    target: &str,
) -> Result<(), String> {
    let (parent, leaf) = match target.split_parent() {
        Some((parent, leaf)) => (
            Some(java::trim_whitespace(parent)),
            java::trim_whitespace(leaf),
        ),
        None => (None, target),
    };
    // Hadoop 3.3 has only the user and group variables.
    let is_static = !VARIABLES[..3]
        .iter()
        .any(|variable| leaf.contains(variable));
    if is_static {
        let path = parent.map_or_else(|| leaf.into(), |parent| parent.join_child(leaf));
        match tree.resolve_reference_at_startup(&path) {
            QueueLookup::Found(id) => return require_leaf(tree, id),
            QueueLookup::Ambiguous => return Err(describe_ambiguous_queue(target)),
            QueueLookup::NotFound if parent.is_none() => {
                return Err(describe_missing_queue(target));
            }
            QueueLookup::NotFound => {}
        }
    }
    let Some(parent) = parent else {
        return Ok(());
    };
    if rule_type != RuleType::Application && GROUP_VARIABLES.contains(&parent) {
        return Ok(());
    }
    match tree.resolve_reference_at_startup(parent) {
        QueueLookup::Found(id) if tree[id].kind == QueueKind::Managed => Ok(()),
        QueueLookup::Found(id) => Err(describe_uncreatable_queue(&tree[id].path, leaf)),
        QueueLookup::Ambiguous => Err(describe_ambiguous_queue(parent)),
        QueueLookup::NotFound => Err(describe_missing_queue(parent)),
    }
}

/// Follows `MappingRuleValidationContextImpl`.
fn validate_mapping_rule_target(tree: &QueueTree, target: &str) -> Result<(), String> {
    let parts: Vec<_> = java::split_string(target, '.').collect();
    let first_variable_index = parts.iter().position(|part| VARIABLES.contains(part));
    let static_parts = &parts[..first_variable_index.unwrap_or(parts.len())];
    if parts.is_empty() || static_parts.contains(&"") {
        return Err("has an empty name in its path".into());
    }
    let Some((&first, rest)) = static_parts.split_first() else {
        return Ok(());
    };
    let start = match tree.resolve_reference_at_startup(first) {
        QueueLookup::Found(id) => tree[id].path.as_str(),
        QueueLookup::Ambiguous => return Err(describe_ambiguous_queue(first)),
        QueueLookup::NotFound => return Err(describe_missing_queue(first)),
    };
    let format_ancestor_path = |levels: usize| {
        let segments = &rest[..rest.len().checked_sub(levels)?];
        Some([&[start], segments].concat().join("."))
    };
    let find_ancestor = |levels| tree.find_queue_by_path(&format_ancestor_path(levels)?);
    let is_static = static_parts.len() == parts.len();
    match (find_ancestor(0), find_ancestor(1)) {
        (Some(id), _) if is_static => require_leaf(tree, id),
        (Some(id), _) if tree[id].is_leaf() => Err(format!(
            "places applications below {}, which is a leaf queue",
            tree[id].path
        )),
        (Some(_), _) => Ok(()),
        (None, Some(parent)) if tree[parent].can_auto_create_children() => Ok(()),
        (None, Some(parent)) => Err(describe_uncreatable_queue(
            &tree[parent].path,
            rest.last().unwrap_or(&first),
        )),
        (None, None)
            if is_static
                && find_ancestor(2).is_some_and(|id| tree[id].has_flexible_auto_creation) =>
        {
            Ok(())
        }
        (None, None) => Err(describe_missing_queue(
            &format_ancestor_path(1).unwrap_or_default(),
        )),
    }
}

fn require_leaf(tree: &QueueTree, id: QueueId) -> Result<(), String> {
    if tree[id].is_leaf() {
        Ok(())
    } else {
        Err(format!(
            "names {}, which is not a leaf queue",
            tree[id].path
        ))
    }
}

fn describe_ambiguous_queue(name: &str) -> String {
    format!("names {name}, which matches several queues. Use the full path")
}

fn describe_missing_queue(name: &str) -> String {
    format!("names {name}, but there is no such queue")
}

fn describe_uncreatable_queue(parent: &str, leaf: &str) -> String {
    format!("needs the queue {leaf} under {parent}, which neither lists nor auto-creates it")
}
