//! The settings of an auto-created queue, from its templates and Hadoop's defaults. Does not decide
//! whether the queue may be created.

use rustc_hash::FxHashSet;

use super::Settings;
use super::capacities::QueueCapacities;
use super::queue::QueueSettings;
use super::templates::QueueTemplate;
use super::vector::{CapacityValue, CapacityVector};
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, PREFIX, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind, QueueOrigin};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};

impl Settings {
    /// Appends an auto-created child to `parent`. Invalid template values become its diagnostics.
    pub(crate) fn create_queue(
        &mut self,
        configuration: &Configuration,
        parent: QueueId,
        name: &str,
        origin: QueueOrigin,
        is_leaf: bool,
    ) -> QueueId {
        let id = self.tree.insert_queue(parent, name, origin, is_leaf);
        let paths = self.list_key_paths(configuration, id);
        let mut seen_keys = FxHashSet::default();
        let entries = paths
            .iter()
            .flat_map(|path| configuration.iter_queue_entries(path));
        let effective_entries = entries.filter(|(entry, _)| {
            seen_keys.insert(&entry.name[PREFIX.len() + entry.queue_path.len()..])
        });
        let mut queue_settings = QueueSettings::read_keys(
            self.create_context(configuration),
            effective_entries,
            Some(self.tree[id].kind),
            false,
        );
        self.retain_known_labels(configuration, id, parent, &mut queue_settings);
        match origin {
            QueueOrigin::Flexible => {
                self.apply_flexible_defaults(configuration, id, parent, &mut queue_settings)
            }
            _ if !self.version.has_full_managed_leaf_config() => {
                for capacities in &mut queue_settings.partitions {
                    clear_ignored_capacity_settings(capacities);
                }
            }
            _ => {
                for capacities in &mut queue_settings.partitions {
                    // This differs from no maximum, since a percentage is rounded down.
                    let default_maximum = CapacityVector::Uniform(CapacityValue::Percent(100.0));
                    capacities.maximum_vector.get_or_insert(default_maximum);
                }
            }
        }
        self.queues.insert(id, queue_settings);
        id
    }

    /// Gives the auto-created queues of a `/scheduler` response the weights that Hadoop gave them
    /// without any key.
    pub(crate) fn apply_auto_created_defaults(&mut self) {
        for id in self.tree.ids().filter(|&id| self.tree[id].is_auto_created) {
            if let Some(parent) = self.tree[id].parent
                && self.tree[parent].kind != QueueKind::Managed
                && self.is_legacy_mode()
            {
                let (preceding, following) = self.queues.split_at_mut(id);
                add_parent_labels(&mut following[0], &preceding[parent]);
            }
        }
    }

    /// The first child of `parent` if no child has a weight, which prevents auto-creation in legacy
    /// queue mode.
    pub(crate) fn find_auto_creation_blocker(&self, parent: QueueId) -> Option<QueueId> {
        let has_weight = |child: QueueId| {
            let partitions = &self.queues[child].partitions;
            partitions
                .iter()
                .any(|capacities| capacities.weight.is_some())
        };
        if !self.is_legacy_mode() || self.tree.iter_children(parent).any(has_weight) {
            return None;
        }
        self.tree.iter_children(parent).next()
    }

    /// Reverts the last [`create_queue`](Self::create_queue).
    pub(crate) fn remove_auto_created_queue(&mut self, id: QueueId) {
        self.tree.remove_queue(id);
        self.queues.remove(id);
    }

    /// Hadoop takes the labels only from the parent's generic template or, if that names none, from
    /// the queue's own properties.
    fn retain_known_labels(
        &self,
        configuration: &Configuration,
        id: QueueId,
        parent: QueueId,
        queue_settings: &mut QueueSettings,
    ) {
        let template = if self.tree[id].origin == QueueOrigin::Managed {
            QueueTemplate::Managed
        } else {
            QueueTemplate::Any
        };
        let list_labels = |path: &str| -> Vec<_> {
            configuration
                .iter_queue_entries(path)
                .map(|(entry, _)| entry.label.clone())
                .filter(|label| !label.is_empty())
                .collect()
        };
        let template_labels = list_labels(&template.format_path(&self.tree[parent].path));
        let known_labels = if template_labels.is_empty() {
            list_labels(&self.tree[id].path)
        } else {
            template_labels
        };
        queue_settings.partitions.retain(|capacities| {
            capacities.label.is_empty() || known_labels.contains(&capacities.label)
        });
    }

    fn apply_flexible_defaults(
        &self,
        configuration: &Configuration,
        id: QueueId,
        parent: QueueId,
        queue_settings: &mut QueueSettings,
    ) {
        if self.tree[id].is_leaf() {
            // These two defaults overwrite the queue's own properties, and only a template
            // overwrites them.
            let resolve_value = |key, configured: Option<f32>, default: f32| {
                let is_set_on_queue = || {
                    let name = format_queue_key(&self.tree[id].path, key);
                    configuration.get_raw_value(&name).is_some()
                };
                match configured {
                    Some(value) if !is_set_on_queue() => Some(value),
                    _ => Some(default),
                }
            };
            let factor = &mut queue_settings.user_limit_factor;
            *factor = resolve_value(Key::UserLimitFactor, *factor, -1.0);
            let am_percent = &mut queue_settings.partitions[0].am_percent;
            *am_percent = resolve_value(Key::MaximumAmResourcePercent, *am_percent, 1.0);
        }
        if self.is_legacy_mode() {
            self.apply_legacy_weights(configuration, id, parent, queue_settings);
            return;
        }
        for capacities in &mut queue_settings.partitions {
            if capacities.vector.is_none() {
                capacities.vector = Some(CapacityVector::Uniform(CapacityValue::Weight(1.0)));
                capacities.maximum_vector = None;
            }
        }
    }

    /// Defaults to the weight 1 for each label of `parent`, and reports any other capacity mode.
    fn apply_legacy_weights(
        &self,
        configuration: &Configuration,
        id: QueueId,
        parent: QueueId,
        queue_settings: &mut QueueSettings,
    ) {
        add_parent_labels(queue_settings, &self.queues[parent]);
        for parent_capacities in &self.queues[parent].partitions {
            let label = &parent_capacities.label;
            let mut partitions = queue_settings.partitions.iter_mut();
            let Some(capacities) = partitions.find(|capacities| capacities.label == *label) else {
                continue;
            };
            capacities.weight.get_or_insert(1.0);
            if capacities.percent > 0.0 || capacities.has_absolute_syntax {
                let message = "In legacy queue mode its capacity must be a weight. \
                               Any other capacity stops the ResourceManager.";
                let name = self.resolve_property_name(configuration, id, label, Key::Capacity);
                let diagnostic = Diagnostic::new(DiagnosticCode::Template, message).with_key(name);
                queue_settings.diagnostics.push(diagnostic);
            }
        }
    }
}

/// In legacy mode an auto-created queue has the weight 1 on each label of its parent that it has no
/// key for.
fn add_parent_labels(queue_settings: &mut QueueSettings, parent: &QueueSettings) {
    for label in parent.partitions.iter().map(|capacities| &capacities.label) {
        if queue_settings.find_partition(label).is_none() {
            queue_settings.partitions.push(QueueCapacities {
                weight: Some(1.0),
                is_weight_only: true,
                maximum_percent: 0.0,
                ..QueueCapacities::new_unset(label.clone(), false)
            });
        }
    }
}

/// A managed leaf in Hadoop 3.3 ignores absolute resources and the global
/// `maximum-am-resource-percent`.
fn clear_ignored_capacity_settings(capacities: &mut QueueCapacities) {
    capacities.absolute_min = None;
    capacities.absolute_max = None;
    capacities.has_absolute_syntax = false;
    if capacities.label.is_empty() && capacities.am_percent.is_none() {
        capacities.am_percent = Key::MaximumAmResourcePercent.info().default.parse().ok();
    }
}
