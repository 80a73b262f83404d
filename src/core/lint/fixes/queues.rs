//! Fixes that add a queue to its parent's `queues`, or give a parent its children's capacity.

use super::Fix;
use crate::QueuePathExt;
use crate::base::java;
use crate::config::keys::{Key, format_label_key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::edit::{Command, format_absolute_resource};
use crate::lint::LintContext;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::Diagnostic;
use crate::model::settings::{CapacityValue, Settings, validate_syntax};
use crate::resource::{MEMORY, Resource};

/// For an `unlisted-queue` diagnostic, whose `group_key` is the path of the unlisted queue.
pub(crate) fn build_list_queue_fix(diagnostic: &Diagnostic, context: LintContext) -> Option<Fix> {
    let parent = diagnostic.queue?;
    let path = diagnostic.group_key.as_deref()?;
    let name = path.strip_ancestor(&context.analysis.tree()[parent].path)?;
    let command = build_list_queue_command(context, parent, name)?;
    Some(Fix::new("Add the queue to its parent", [command]))
}

/// Adds the unlisted children of `parent` whose percentages on `label` bring `sum` to 100: all of
/// them, or else a single one.
pub(super) fn build_missing_children_fix(
    context: LintContext,
    parent: QueueId,
    label: &str,
    sum: f64,
) -> Option<Fix> {
    const PERCENT_TOLERANCE: f64 = 0.05;
    if sum >= 100.0 {
        return None;
    }
    let parent_path = &context.analysis.tree()[parent].path;
    let read_percent = |name: &str| {
        let key = format_label_key(&parent_path.join_child(name), label, Key::Capacity);
        let text = context.configuration.get(&key);
        text.and_then(|text| java::parse_float(&text))
            .map_or(0.0, f64::from)
    };
    let is_remainder = |percent: f64| (sum + percent - 100.0).abs() < PERCENT_TOLERANCE;

    let mut names = find_unlisted_children(&context.analysis.settings, parent);
    names.retain(|name| read_percent(name) > 0.0);
    if is_remainder(names.iter().map(|name| read_percent(name)).sum()) {
        return build_unlisted_queues_fix(context, parent, &names);
    }
    let name = names
        .into_iter()
        .find(|name| is_remainder(read_percent(name)))?;
    build_unlisted_queues_fix(context, parent, &[name])
}

/// For a root without children.
pub(super) fn build_initial_queues_fix(context: LintContext) -> Fix {
    let names = find_unlisted_children(&context.analysis.settings, QueueId::ROOT);
    if let Some(fix) = build_unlisted_queues_fix(context, QueueId::ROOT, &names) {
        return fix;
    }
    let commands = [
        Command::set_property(format_queue_key("root", Key::Queues), "default"),
        Command::set_property(format_queue_key("root.default", Key::Capacity), "100"),
    ];
    Fix::new("Add a default queue", commands)
}

/// Gives each ancestor of `id` that has no capacity on `label` the sum of its descendants.
pub(super) fn build_ancestor_capacity_fix(settings: &Settings, id: QueueId, label: &str) -> Fix {
    let tree = &settings.tree;
    let mut commands = Vec::new();
    for ancestor in tree.iter_ancestors(id).skip(1) {
        if settings.queues[ancestor].find_partition(label).is_some() {
            continue;
        }
        let value = if ancestor == QueueId::ROOT {
            "100".into()
        } else {
            let resource = sum_label_resources(settings, ancestor, label);
            format_absolute_resource(&settings.types, &resource)
        };
        let name = format_label_key(&tree[ancestor].path, label, Key::Capacity);
        commands.push(Command::set_property(name, value));
    }
    Fix::new("Give the parent that capacity", commands)
}

fn sum_label_resources(settings: &Settings, id: QueueId, label: &str) -> Resource {
    if let Some(capacities) = settings.queues[id].find_partition(label)
        && let Some(minimum) = &capacities.absolute_min
    {
        return minimum.resource.clone();
    }
    let mut sum = settings.types.create_zero_resource();
    for child in settings.tree.iter_children(id) {
        sum = sum.add(&sum_label_resources(settings, child, label));
    }
    sum
}

fn build_unlisted_queues_fix(context: LintContext, parent: QueueId, names: &[&str]) -> Option<Fix> {
    if names.is_empty() {
        return None;
    }
    let mut commands = Vec::new();
    for name in names {
        commands.push(build_list_queue_command(context, parent, name)?);
    }
    Some(Fix::new("Add the unlisted queues", commands))
}

/// The sorted names of the children of `parent` that have properties but are not in its `queues`.
fn find_unlisted_children(settings: &Settings, parent: QueueId) -> Vec<&str> {
    let parent_path = &settings.tree[parent].path;
    let mut names = Vec::new();
    for (path, nearest_queue) in &settings.orphan_paths {
        if *nearest_queue == Some(parent)
            && let Some(name) = path.strip_ancestor(parent_path)
            && !name.contains('.')
            && !name.ends_with("template")
        {
            names.push(name);
        }
    }
    names.sort_unstable();
    names
}

/// `None` if listing the child `name` would cause an error that rebalancing cannot repair.
fn build_list_queue_command(context: LintContext, parent: QueueId, name: &str) -> Option<Command> {
    let settings = &context.analysis.settings;
    let is_valid_name = !name.is_empty() && !name.contains([',', ' ', '*']);
    if !is_valid_name || !can_add_child(context.analysis, parent) {
        return None;
    }
    let parent_path = &settings.tree[parent].path;
    let capacity_key = format_queue_key(&parent_path.join_child(name), Key::Capacity);
    let capacity = context.configuration.get(&capacity_key);
    let is_invalid_capacity = capacity.as_ref().is_some_and(|text| {
        let is_unsupported_weight =
            text.ends_with('w') && !settings.version.has_weights_and_vectors();
        is_unsupported_weight || validate_syntax(Key::Capacity, settings.version, text).is_err()
    });
    if is_invalid_capacity || !matches_capacity_mode(settings, parent, capacity.as_deref()) {
        return None;
    }
    Some(Command::ListQueue {
        parent: parent_path.to_string(),
        name: name.into(),
    })
}

/// A leaf that is the target of a placement rule must remain a leaf.
fn can_add_child(analysis: &Analysis, id: QueueId) -> bool {
    let tree = analysis.tree();
    match tree[id].kind {
        QueueKind::Parent => true,
        QueueKind::Leaf => !analysis
            .rules
            .iter_valid_rules()
            .filter_map(|(_, rule)| rule.build_target_pattern())
            .any(|target| tree.find_queue_by_reference(&target) == Some(id)),
        QueueKind::Managed | QueueKind::Plan | QueueKind::Reservation => false,
    }
}

/// Whether the queue mode allows a child of `parent` with this `capacity`.
fn matches_capacity_mode(settings: &Settings, parent: QueueId, capacity: Option<&str>) -> bool {
    if !settings.is_legacy_mode() {
        return true;
    }
    let is_absolute = capacity.is_some_and(|text| text.starts_with('['));
    let Some(sibling) = settings.tree.iter_children(parent).next() else {
        return parent == QueueId::ROOT || is_absolute == settings.is_absolute(parent);
    };
    let has_weights = settings
        .get_capacity_value(sibling, "", MEMORY)
        .has_same_mode(CapacityValue::WEIGHT);
    is_absolute == settings.is_absolute(sibling)
        && capacity.is_none_or(|text| text.ends_with('w') == has_weights)
}
