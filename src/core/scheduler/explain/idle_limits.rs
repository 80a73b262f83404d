//! The limits of a leaf queue before any application is submitted. Needs no simulation.

use crate::config::queue_tree::QueueId;
use crate::model::analysis::{Analysis, ResourceContext};
use crate::model::capacity::PartitionResources;
use crate::resource::Resource;
use crate::scheduler::engine::{
    SchedulingMode, UserAmLimitInput, UserLimitCalculator, UserLimitSettings,
};
use crate::scheduler::workload::ContainerRequest;

#[derive(Clone, Debug, PartialEq)]
pub struct IdleQueueLimits {
    /// For a single user. Their last container may exceed it.
    pub(crate) user_limit: Resource,
    /// The AM limit while other queues fill the cluster.
    pub(crate) full_cluster_am_limit: Resource,
    /// The normalized size of the ApplicationMaster that `am_counts` counts.
    pub(crate) am_resource: Resource,
    pub(crate) am_counts: ConcurrentAmCounts,
}

/// How many ApplicationMasters of one size can run at the same time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConcurrentAmCounts {
    pub(crate) idle_cluster: i64,
    pub(crate) full_cluster: i64,
    pub(crate) single_user: i64,
}

impl IdleQueueLimits {
    pub(crate) fn new(
        analysis: &Analysis,
        leaf: QueueId,
        partition: &PartitionResources,
        am_request: &ContainerRequest,
    ) -> Self {
        let context = &ResourceContext::from_analysis(analysis);
        let calculator = context.calculator;
        let settings = UserLimitSettings::from_settings(&analysis.settings, leaf);
        let effective_min = &partition.get_effective_min_resource(leaf);
        let effective_max = &partition.get_effective_max_resource(leaf);
        let user_limit_calculator = UserLimitCalculator {
            context,
            settings,
            partition_total: &partition.total,
            effective_min,
            effective_max,
            mode: SchedulingMode::RespectExclusivity,
        };
        let max_user_limit = user_limit_calculator.compute_max_user_limit();
        let idle_am_limit = analysis.compute_am_limit(leaf, partition);
        let full_cluster_am_limit =
            analysis.compute_am_limit_within_parent(leaf, partition, effective_min);
        let single_user = UserAmLimitInput {
            settings,
            am_percent: analysis.settings.resolve_am_percent(leaf, &partition.label),
            effective_min,
            queue_am_limit: &idle_am_limit,
            user_count: 1,
            user_weight: 1.0,
        };
        let am_resource = am_request.normalize_resource(analysis, Some(leaf));
        // The first ApplicationMaster is activated whatever the limit.
        let count_ams = |limit: &Resource| {
            calculator
                .compute_available_containers(&am_resource, limit)
                .max(1)
        };
        Self {
            user_limit: calculator
                .round_resource_up(&max_user_limit, &context.minimum_allocation)
                .compute_componentwise_min(effective_max),
            am_counts: ConcurrentAmCounts {
                idle_cluster: count_ams(&idle_am_limit),
                full_cluster: count_ams(&full_cluster_am_limit),
                single_user: count_ams(&single_user.compute_limit(context)),
            },
            full_cluster_am_limit,
            am_resource,
        }
    }
}
