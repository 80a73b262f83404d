//! The capacity of a leaf that a managed parent auto-creates from its `leaf-queue-template`
//! (`GuaranteedOrZeroCapacityOverTimePolicy`).
//!
//! Knows nothing of flexible auto-creation or of rejections.

use std::sync::Arc;

use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::settings::{CapacityValue, QueueCapacities};

const CAPACITY_TOLERANCE: f32 = 0.0001;

/// Absolute capacities in one partition, as fractions of that partition.
struct TemplateCapacities {
    /// What the template gives one leaf.
    leaf: f32,
    /// The sum over the existing leaves that have a guarantee.
    used: f32,
    parent: f32,
}

/// Whether a further leaf would exceed the capacity of `parent` in the default partition.
pub(crate) fn exceeds_parent_capacity(analysis: &Analysis, parent: QueueId) -> bool {
    let tree = analysis.tree();
    // Later Hadoop versions compute the template's capacity only when the first leaf is added.
    let has_children = tree.iter_children(parent).next().is_some();
    if !has_children && analysis.settings.version.has_full_managed_leaf_config() {
        return false;
    }
    let capacities = compute_template_capacities(analysis, parent, "");
    let mut children_capacity = 0.0;
    for child in tree.iter_children(parent) {
        children_capacity += analysis.default_partition().get_absolute_capacity(child);
    }
    capacities.leaf + children_capacity > capacities.parent
}

/// The labels for which a further leaf of `parent` still gets the template's capacity.
pub(crate) fn list_guaranteed_labels(analysis: &Analysis, parent: QueueId) -> Vec<String> {
    let mut labels = Vec::new();
    for template in &analysis.settings.queues[parent].template {
        let label = template.label.to_string();
        let capacities = compute_template_capacities(analysis, parent, &label);
        if capacities.parent - capacities.used + CAPACITY_TOLERANCE >= capacities.leaf {
            labels.push(label);
        }
    }
    labels
}

/// Sets the application limit of the new leaf `id`. In legacy queue mode, also sets its capacity to
/// 0 in each partition that is not in `guaranteed_labels`.
pub(crate) fn initialize_managed_leaf(
    analysis: &mut Analysis,
    parent: QueueId,
    id: QueueId,
    guaranteed_labels: &[String],
) {
    let leaf_capacity = compute_template_capacities(analysis, parent, "").leaf;
    let settings = Arc::make_mut(&mut analysis.settings);
    let has_explicit_limit = matches!(settings.queues[id].maximum_applications, Some(0..));
    if !has_explicit_limit && !settings.version.has_full_managed_leaf_config() {
        let globals = &settings.globals;
        let proportional_limit = (globals.maximum_applications as f32 * leaf_capacity) as i32;
        let limit = globals.queue_max_applications.unwrap_or(proportional_limit);
        settings.queues[id].maximum_applications = Some(limit);
    }
    if !settings.is_legacy_mode() {
        return;
    }
    for capacities in settings.queues[id].partitions.iter_mut() {
        if !guaranteed_labels
            .iter()
            .any(|label| capacities.label == *label)
        {
            capacities.percent = 0.0;
            capacities.absolute_min = None;
        }
    }
}

fn compute_template_capacities(
    analysis: &Analysis,
    parent: QueueId,
    label: &str,
) -> TemplateCapacities {
    let settings = &analysis.settings;
    let parent_capacity = analysis
        .find_partition(label)
        .map_or(0.0, |partition| partition.get_absolute_capacity(parent));
    let leaf_capacity = compute_template_fraction(analysis, parent, label) * parent_capacity;
    let mut used_capacity = 0.0;
    for child in settings.tree.iter_children(parent) {
        let value = settings.get_capacity_value(child, label, 0);
        let is_zero = value == CapacityValue::PERCENT || value == CapacityValue::ABSOLUTE;
        if !is_zero {
            used_capacity += leaf_capacity;
        }
    }
    TemplateCapacities {
        leaf: leaf_capacity,
        used: used_capacity,
        parent: parent_capacity,
    }
}

/// The template's capacity for `label`, as a fraction of the capacity of `parent`.
fn compute_template_fraction(analysis: &Analysis, parent: QueueId, label: &str) -> f32 {
    let settings = &analysis.settings;
    let parent_settings = &settings.queues[parent];
    let template = parent_settings
        .template
        .iter()
        .find(|template| template.label == label);
    if settings.version.has_full_managed_leaf_config()
        && let Some(template) = template
        && let Some(leaf_min) = &template.absolute_min
        && let Some(parent_capacities) = parent_settings.find_partition(label)
        && let Some(parent_min) = &parent_capacities.absolute_min
    {
        return settings.globals.calculator.divide_dominant_shares(
            &analysis.totals.cluster_resource,
            &leaf_min.resource,
            &parent_min.resource,
        );
    }
    template.map_or(0.0, QueueCapacities::to_fraction)
}
