//! Converts an allocation file to Capacity Scheduler properties, and records what they omit.
//!
//! Knows nothing of XML.

use std::collections::BTreeMap;

use super::allocations::{AllocationFile, FairQueue, SchedulingPolicy};
use super::shares::QueueFairShare;
use super::{capacities, placement};
use crate::base::display::{format_decimal, format_list, get_last_path_segment};
use crate::config::keys::{Key, format_queue_key, format_user_max_parallel_apps_key};
use crate::format::PropertyPairs;
use crate::model::settings::{QueueTemplate, Settings};
use crate::resource::cluster::ClusterTotals;
use crate::resource::{Resource, ResourceCalculator};

const DEFAULT_MAX_AM_SHARE: f32 = 0.5;
/// In Hadoop 3.3, only a large `user-limit-factor` lets one user fill a queue.
pub(super) const LARGE_USER_LIMIT_FACTOR: &str = "1000";

pub(super) struct FairConverter<'a> {
    pub(crate) file: &'a AllocationFile,
    pub(crate) fair_shares: &'a [QueueFairShare],
    pub(crate) settings: &'a Settings,
    pub(crate) totals: &'a ClusterTotals,
    pub(crate) uses_dominant_calculator: bool,
    global_pairs: PropertyPairs,
    pairs_by_queue: Vec<PropertyPairs>,
    /// By message, the locations that it applies to.
    losses: BTreeMap<String, Vec<String>>,
}

/// Returns the properties, and one sentence for each loss.
pub(super) fn convert_allocation_file(
    file: &AllocationFile,
    fair_shares: &[QueueFairShare],
    settings: &Settings,
    totals: &ClusterTotals,
) -> (PropertyPairs, Vec<String>) {
    let is_dominant = |queue: &FairQueue| queue.policy == Some(SchedulingPolicy::Dominant);
    let has_custom_types = !settings.types.custom_types().is_empty();
    let mut converter = FairConverter {
        file,
        fair_shares,
        settings,
        totals,
        uses_dominant_calculator: has_custom_types || file.queues.iter().any(is_dominant),
        global_pairs: PropertyPairs::new(),
        pairs_by_queue: vec![PropertyPairs::new(); file.queues.len()],
        losses: BTreeMap::new(),
    };
    converter.convert_global_settings();
    for (index, queue) in file.queues.iter().enumerate() {
        let names: Vec<_> = queue
            .children
            .iter()
            .map(|&child| get_last_path_segment(&converter.format_queue_path(child)).to_owned())
            .collect();
        converter.set_queue_property(index, Key::Queues, names.join(","));
    }
    capacities::convert_capacities(&mut converter);
    for (index, queue) in file.queues.iter().enumerate() {
        converter.convert_queue_settings(index, queue);
    }
    placement::convert_placement_rules(&mut converter);
    converter.into_output()
}

impl FairConverter<'_> {
    pub(crate) fn format_queue_path(&self, index: usize) -> String {
        convert_queue_path(&self.file.queues[index].path)
    }

    pub(crate) fn has_weights(&self) -> bool {
        self.settings.version.has_weights_and_vectors()
    }

    pub(crate) fn set_queue_property(&mut self, index: usize, key: Key, value: impl ToString) {
        let name = format_queue_key(&self.format_queue_path(index), key);
        self.insert_queue_property(index, name, value.to_string());
    }

    /// Sets `key` for the auto-created children of the queue at `index`.
    pub(crate) fn set_template_property(&mut self, index: usize, key: Key, value: &str) {
        let template = if self.has_weights() {
            QueueTemplate::Leaf
        } else {
            QueueTemplate::Managed
        };
        let name = format_queue_key(&template.format_path(&self.format_queue_path(index)), key);
        self.insert_queue_property(index, name, value.into());
    }

    pub(crate) fn set_global_property(&mut self, key: Key, value: impl ToString) {
        let name = key.to_global_name();
        self.global_pairs.push((name, value.to_string()));
    }

    /// `message` is the start of a sentence that a list of locations completes.
    pub(crate) fn record_conversion_loss(&mut self, message: &str, location: &str) {
        let locations = self.losses.entry(message.into()).or_default();
        locations.push(location.into());
    }

    pub(crate) fn record_minimum_loss(&mut self, index: usize) {
        let message = if self.totals.node_count == 0 {
            "Without nodes, the effect of <minResources> is unknown, so it is omitted in"
        } else {
            "<minResources> is no longer a lower bound, so the share scales with the cluster, in"
        };
        self.record_conversion_loss(message, &self.file.queues[index].path);
    }

    /// Ignores an empty `value`, and a `name` that is already set.
    fn insert_queue_property(&mut self, index: usize, name: String, value: String) {
        let pairs = &mut self.pairs_by_queue[index];
        if !value.is_empty() && pairs.iter().all(|(other_name, _)| *other_name != name) {
            pairs.push((name, value));
        }
    }

    fn convert_global_settings(&mut self) {
        let file = self.file;
        if self.uses_dominant_calculator {
            let class_name = ResourceCalculator::Dominant.class_name();
            self.set_global_property(Key::ResourceCalculator, class_name);
        }
        // The Fair Scheduler has no user limit, and no application limit that depends on a queue's
        // capacity.
        if self.has_weights() {
            self.set_global_property(Key::LegacyQueueMode, false);
            self.set_global_property(Key::GlobalUserLimitFactor, -1);
        }
        let max_applications = Key::GlobalMaximumApplications.info().default;
        self.set_global_property(Key::GlobalQueueMaxApplication, max_applications);
        let am_share = format_am_share(file.defaults.max_am_share.unwrap_or(DEFAULT_MAX_AM_SHARE));
        self.set_global_property(Key::GlobalMaximumAmResourcePercent, am_share);
        if let Some(max_apps) = file.defaults.max_running_apps {
            self.set_global_property(Key::GlobalMaxParallelApps, max_apps);
        }
        if let Some(max_apps) = file.default_user_max_apps {
            self.set_global_property(Key::UserMaxParallelApps, max_apps);
        }
        for (user, max_apps) in &file.user_max_apps {
            let name = format_user_max_parallel_apps_key(user);
            self.global_pairs.push((name, max_apps.to_string()));
        }
        self.record_unsupported_elements(&file.defaults, "<allocations>");
    }

    fn convert_queue_settings(&mut self, index: usize, queue: &FairQueue) {
        if !queue.is_parent && queue.policy != Some(SchedulingPolicy::Fifo) {
            self.set_queue_property(index, Key::LeafOrderingPolicy, "fair");
        }
        if !queue.is_parent && !self.has_weights() {
            self.set_queue_property(index, Key::UserLimitFactor, LARGE_USER_LIMIT_FACTOR);
        }
        if let Some(max_apps) = queue.max_running_apps {
            self.set_queue_property(index, Key::MaxParallelApps, max_apps);
        }
        if let Some(share) = queue.max_am_share {
            self.set_queue_property(index, Key::MaximumAmResourcePercent, format_am_share(share));
        }
        if let Some(acl) = &queue.submit_acl {
            self.set_queue_property(index, Key::AclSubmitApplications, acl);
        }
        if let Some(acl) = &queue.administer_acl {
            self.set_queue_property(index, Key::AclAdministerQueue, acl);
        }
        if queue.is_preemption_disabled {
            self.set_queue_property(index, Key::DisablePreemption, true);
        }
        if let Some(maximum_allocation) = &queue.maximum_allocation {
            self.convert_maximum_allocation(index, maximum_allocation.clone());
        }
        if queue.path.contains(',') {
            self.record_conversion_loss("A comma becomes _ in the name of", &queue.path);
        }
        self.record_unsupported_elements(queue, &queue.path);
    }

    /// A negative amount in `requested` means no limit.
    fn convert_maximum_allocation(&mut self, index: usize, mut requested: Resource) {
        let types = &self.settings.types;
        for amount in requested.iter_mut().filter(|amount| **amount < 0) {
            *amount = i64::MAX;
        }
        let allowed = requested.compute_componentwise_min(&types.build_maximum_allocation());
        let is_reduced = requested
            .iter()
            .zip(allowed.countable_amounts())
            .any(|(&requested, &allowed)| requested > allowed && requested < i64::MAX);
        if is_reduced {
            self.record_conversion_loss(
                "<maxContainerAllocation> is reduced to the maximum allocation of yarn-site.xml in",
                &self.file.queues[index].path,
            );
        }
        let mut entries = Vec::new();
        for (resource_type, amount) in types.countable_types().iter().zip(allowed.iter()) {
            entries.push(format!("{}={amount}", resource_type.name));
        }
        self.set_queue_property(index, Key::MaximumAllocation, entries.join(","));
    }

    fn record_unsupported_elements(&mut self, queue: &FairQueue, location: &str) {
        for tag in &queue.unsupported_elements {
            let reason = if tag.contains("Preemption") {
                "as preemption is configured for the whole cluster"
            } else {
                "as reservations must be configured again"
            };
            self.record_conversion_loss(&format!("<{tag}> is omitted, {reason}, in"), location);
        }
    }

    fn into_output(self) -> (PropertyPairs, Vec<String>) {
        let mut pairs = self.global_pairs;
        pairs.extend(self.pairs_by_queue.into_iter().flatten());
        let mut losses = Vec::new();
        for (message, locations) in &self.losses {
            losses.push(format!("{message} {}.", format_list(locations)));
        }
        (pairs, losses)
    }
}

/// A comma separates the names in the `queues` key, so a name cannot contain one.
pub(super) fn convert_queue_path(path: &str) -> String {
    path.replace(',', "_")
}

/// A negative `share` disables the limit.
fn format_am_share(share: f32) -> String {
    let fraction = if (0.0..1.0).contains(&share) {
        share
    } else {
        1.0
    };
    format_decimal(fraction.into(), 6)
}
