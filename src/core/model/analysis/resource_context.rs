//! The resource calculator with the cluster resource and the minimum allocation that its operations
//! need. Knows nothing of queues.

use std::cmp::Ordering;

use super::Analysis;
use crate::HadoopVersion;
use crate::resource::{Resource, ResourceCalculator};

#[derive(Clone)]
pub(crate) struct ResourceContext {
    pub(crate) version: HadoopVersion,
    pub(crate) calculator: ResourceCalculator,
    /// The total of all partitions.
    pub(crate) cluster: Resource,
    pub(crate) minimum_allocation: Resource,
    pub(crate) zero: Resource,
}

impl ResourceContext {
    pub(crate) fn from_analysis(analysis: &Analysis) -> Self {
        let settings = &analysis.settings;
        Self {
            version: settings.version,
            calculator: settings.globals.calculator,
            cluster: analysis.totals.cluster_resource.clone(),
            minimum_allocation: settings.types.build_minimum_allocation(),
            zero: settings.types.create_zero_resource(),
        }
    }

    pub(crate) fn compare_resources(&self, left: &Resource, right: &Resource) -> Ordering {
        self.calculator
            .compare_resources(&self.cluster, left, right)
    }

    pub(crate) fn select_min_resource<'a>(
        &self,
        left: &'a Resource,
        right: &'a Resource,
    ) -> &'a Resource {
        self.calculator
            .select_min_resource(&self.cluster, left, right)
    }

    pub(crate) fn select_max_resource<'a>(
        &self,
        left: &'a Resource,
        right: &'a Resource,
    ) -> &'a Resource {
        self.calculator
            .select_max_resource(&self.cluster, left, right)
    }

    pub(crate) fn is_positive(&self, resource: &Resource) -> bool {
        self.compare_resources(resource, &self.zero).is_gt()
    }

    pub(crate) fn round_resource_down(&self, resource: &Resource) -> Resource {
        self.calculator
            .round_resource_down(resource, &self.minimum_allocation)
    }

    /// The resource limit of a child, where `limit` is its parent's (`getResourceLimitsOfChild`).
    pub(crate) fn compute_child_limit(
        &self,
        limit: &Resource,
        [parent_maximum, child_maximum]: [&Resource; 2],
        used_by_siblings: &Resource,
    ) -> Resource {
        if self.version.uses_parent_labels() {
            let available = limit.subtract(used_by_siblings);
            let maximum = self.round_resource_down(child_maximum);
            self.round_resource_down(self.select_min_resource(&available, &maximum))
        } else {
            let parent_limit = self.select_min_resource(limit, parent_maximum);
            self.round_resource_down(&parent_limit.subtract(used_by_siblings))
        }
    }
}
