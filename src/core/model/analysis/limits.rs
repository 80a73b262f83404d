//! The application limits, AM limit and maximum allocation of a leaf queue.
//!
//! They are computed on demand for one queue, so an edit costs time only for the displayed queues.

use std::cmp::Reverse;

use super::Analysis;
use super::resource_context::ResourceContext;
use crate::base::java;
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::model::capacity::{CapacityAdjustment, PartitionResources};
use crate::resource::{MEMORY, Resource};

/// The number of running and pending applications above which a leaf rejects submissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ApplicationLimits {
    pub per_queue: i32,
    pub(crate) per_user: i32,
}

impl Analysis {
    pub fn compute_application_limits(&self, leaf: QueueId) -> ApplicationLimits {
        let settings = &self.settings;
        let is_fixed_by_plan = settings.tree[leaf].kind == QueueKind::Reservation
            && !settings.version.recalculates_application_limits();
        let per_queue = match settings.queues[leaf].maximum_applications {
            _ if is_fixed_by_plan => self.compute_plan_max_apps(leaf),
            Some(limit @ 0..) => limit,
            configured if settings.version.recalculates_application_limits() => {
                self.compute_max_apps_across_labels(leaf, configured.unwrap_or(-1))
            }
            _ => self.compute_max_apps_for_one_label(leaf),
        };
        let factor = settings.resolve_user_limit_factor(leaf);
        let user_fraction = settings.resolve_user_limit_percent(leaf) / 100.0;
        let user_limit = (per_queue as f32 * user_fraction * factor) as i32;
        let is_unlimited = factor == -1.0 && settings.version.has_flexible_user_limits();
        let per_user = if is_fixed_by_plan {
            user_limit
        } else if is_unlimited {
            per_queue
        } else {
            user_limit.min(per_queue)
        };
        ApplicationLimits {
            per_queue,
            per_user,
        }
    }

    /// Whether the queue's capacity exceeds its maximum, which Hadoop accepts from 3.4.
    pub(crate) fn is_min_above_max(&self, partition: &PartitionResources, id: QueueId) -> bool {
        if self.settings.is_legacy_mode() {
            return partition.get_absolute_capacity(id)
                > partition.get_absolute_max_capacity(id) * 1.00001
                && !self.settings.is_absolute(id);
        }
        (0..partition.total.len()).any(|resource_index| {
            let step = partition.get_calculation_step(id, resource_index);
            step.adjustment == Some(CapacityAdjustment::ClampedToMaximum)
        })
    }

    /// The accessible labels with a nonzero effective maximum, by descending effective minimum
    /// memory.
    pub(crate) fn list_usable_labels(&self, id: QueueId) -> Vec<&str> {
        let is_usable = |partition: &&PartitionResources| {
            !partition.label.is_empty()
                && self
                    .settings
                    .resolve_label_access(id)
                    .allows_label(&partition.label)
                && !partition.get_effective_max_resource(id).is_zero()
        };
        let mut partitions: Vec<_> = self.partitions.iter().filter(is_usable).collect();
        partitions.sort_by_key(|partition| Reverse(partition.get_effective_min(id)[MEMORY]));
        partitions
            .into_iter()
            .map(|partition| partition.label.as_str())
            .collect()
    }

    /// The AM limit of `leaf` on an idle cluster.
    pub(crate) fn compute_am_limit(
        &self,
        leaf: QueueId,
        partition: &PartitionResources,
    ) -> Resource {
        self.compute_am_limit_within_parent(
            leaf,
            partition,
            &self.compute_idle_resource_limit(leaf),
        )
    }

    /// The AM limit of `leaf`, where `parent_limit` is the resource limit that its parent last
    /// passed to it.
    pub(crate) fn compute_am_limit_within_parent(
        &self,
        leaf: QueueId,
        partition: &PartitionResources,
        parent_limit: &Resource,
    ) -> Resource {
        let calculator = self.settings.globals.calculator;
        let minimum_allocation = self.settings.types.build_minimum_allocation();
        let effective_min = partition.get_effective_min_resource(leaf);
        let maximum = calculator.round_resource_down(
            &partition.get_effective_max_resource(leaf),
            &minimum_allocation,
        );
        // Only the default partition uses the queue's current limit. A label uses the effective
        // minimum.
        let current_limit = if partition.label.is_empty() {
            calculator
                .select_min_resource(&self.totals.cluster_resource, &maximum, parent_limit)
                .clone()
        } else {
            effective_min.to_zero()
        };
        let usable = if calculator.fits_in(&effective_min, &current_limit) {
            &current_limit
        } else {
            &effective_min
        };
        let percent = self.settings.resolve_am_percent(leaf, &partition.label);
        calculator.multiply_and_normalize_up(usable, percent.into(), &minimum_allocation)
    }

    /// The maximum allocation, limited by the queue, the cluster's properties and the largest node.
    pub fn compute_maximum_allocation(&self, leaf: QueueId) -> Resource {
        self.settings
            .resolve_maximum_allocation(leaf)
            .compute_componentwise_min(&self.compute_cluster_maximum_allocation())
    }

    pub(crate) fn compute_cluster_maximum_allocation(&self) -> Resource {
        let configured = self.settings.types.build_maximum_allocation();
        if self.totals.node_count == 0 {
            configured
        } else {
            configured.compute_componentwise_min(&self.totals.max_node_resource)
        }
    }

    /// The resource limit of `leaf` on an idle cluster: the cluster resource, limited by each
    /// maximum from root down and rounded down to the minimum allocation.
    pub(crate) fn compute_idle_resource_limit(&self, leaf: QueueId) -> Resource {
        let partition = self.default_partition();
        let context = ResourceContext::from_analysis(self);
        let ancestors: Vec<_> = self.settings.tree.iter_ancestors(leaf).collect();
        let mut limit = self.totals.cluster_resource.clone();
        for &[child, parent] in ancestors.array_windows().rev() {
            let parent_max = partition.get_effective_max_resource(parent);
            let child_max = partition.get_effective_max_resource(child);
            limit = context.compute_child_limit(&limit, [&parent_max, &child_max], &context.zero);
        }
        limit
    }

    fn compute_max_apps_across_labels(&self, leaf: QueueId, lower_bound: i32) -> i32 {
        let globals = &self.settings.globals;
        let base = globals
            .queue_max_applications
            .map_or(globals.maximum_applications, |limit| {
                limit.min(globals.maximum_applications)
            });
        let has_no_capacities =
            !self.settings.is_legacy_mode() && self.totals.cluster_resource.is_zero();
        if has_no_capacities
            || (globals.queue_max_applications.is_some() && !self.settings.is_absolute(leaf))
        {
            return base;
        }
        let labels = self.settings.queues[leaf]
            .partitions
            .iter()
            .filter(|configured| !configured.is_weight_only)
            .map(|configured| configured.label.as_str());
        labels
            .map(|label| self.scale_count_by_absolute_capacity(base, leaf, label))
            .fold(lower_bound, i32::max)
    }

    fn compute_max_apps_for_one_label(&self, leaf: QueueId) -> i32 {
        let globals = &self.settings.globals;
        let parent = match self.settings.tree[leaf].parent {
            Some(parent) if self.settings.is_absolute(leaf) && self.totals.node_count > 0 => parent,
            _ => {
                return globals.queue_max_applications.unwrap_or_else(|| {
                    self.scale_count_by_absolute_capacity(globals.maximum_applications, leaf, "")
                });
            }
        };
        // Each label of the parent overwrites the limit of an absolute queue, so the last in hash
        // order wins.
        let mut labels: Vec<_> = self.settings.queues[parent]
            .partitions
            .iter()
            .rev()
            .map(|configured| configured.label.as_str())
            .collect();
        java::sort_in_hash_order(&mut labels, |label| label);
        let base = globals
            .queue_max_applications
            .unwrap_or(globals.maximum_applications);
        self.scale_count_by_absolute_capacity(base, leaf, labels.last().unwrap_or(&""))
    }
    /// A plan ignores the global `maximum-applications`.
    fn compute_plan_max_apps(&self, leaf: QueueId) -> i32 {
        let plan = self.settings.tree[leaf].parent.unwrap_or(leaf);
        match self.settings.queues[plan].maximum_applications {
            Some(limit @ 0..) => limit,
            _ if self.settings.is_absolute(plan) => 0,
            _ => self.scale_count_by_absolute_capacity(10_000, plan, ""),
        }
    }

    /// Hadoop computes this product in `f32`, so 70% of 10000 is 7000.
    pub(crate) fn scale_count_by_absolute_capacity(
        &self,
        application_count: i32,
        id: QueueId,
        label: &str,
    ) -> i32 {
        self.find_partition(label).map_or(0, |partition| {
            (application_count as f32 * partition.get_absolute_capacity(id)) as i32
        })
    }
}
