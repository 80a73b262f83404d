//! The user limit (`UsersManager.computeUserLimit`).
//!
//! Assignment, preemption and explanations all get the limit from [`UserLimitCalculator`], which
//! works on plain values and knows nothing of requests or nodes.

use super::index::{ApplicationIndex, LeafIndex, PartitionIndex};
use super::{CapacityScheduler, SchedulingMode};
use crate::config::queue_tree::QueueId;
use crate::model::analysis::ResourceContext;
use crate::model::settings::Settings;
use crate::resource::Resource;

#[derive(Clone, Copy)]
pub(crate) struct UserLimitSettings {
    /// `minimum-user-limit-percent`, from 0 to 100.
    pub(crate) minimum_percent: f32,
    /// `user-limit-factor`.
    pub(crate) factor: f32,
    /// `factor` is -1, in a Hadoop version that reads this as unlimited.
    pub(crate) is_unlimited: bool,
}

/// Computes the user limit of one leaf queue in one partition.
pub(crate) struct UserLimitCalculator<'a> {
    pub(crate) context: &'a ResourceContext,
    pub(crate) settings: UserLimitSettings,
    pub(crate) partition_total: &'a Resource,
    pub(crate) effective_min: &'a Resource,
    pub(crate) effective_max: &'a Resource,
    pub(crate) mode: SchedulingMode,
}

/// The usage of a leaf queue's users in one partition.
#[derive(Clone, Copy)]
pub(super) struct ActiveUsage<'a> {
    pub(crate) used_by_active_users: &'a Resource,
    /// The sum of the active users' weights.
    pub(crate) active_weight: f32,
    /// The sum of all users' dominant shares of the partition.
    pub(crate) usage_ratio: f32,
}

#[derive(Clone)]
pub(super) struct UserLimit {
    /// The limit for a user weight of 1.
    unweighted: Resource,
    /// The share among the active users is below the maximum user limit, and so is the limit.
    pub(crate) is_shared: bool,
}

impl UserLimitSettings {
    pub(crate) fn from_settings(settings: &Settings, id: QueueId) -> Self {
        let factor = settings.resolve_user_limit_factor(id);
        Self {
            minimum_percent: settings.resolve_user_limit_percent(id),
            factor,
            is_unlimited: factor == -1.0 && settings.version.has_flexible_user_limits(),
        }
    }
}

impl UserLimit {
    pub(crate) fn apply_weight(&self, context: &ResourceContext, weight: f32) -> Resource {
        context.calculator.multiply_and_normalize_down(
            &self.unweighted,
            weight.into(),
            &context.minimum_allocation,
        )
    }
}

impl UserLimitCalculator<'_> {
    /// The smaller of the user's share and the maximum user limit, rounded up.
    pub(super) fn compute_limit(&self, usage: ActiveUsage) -> UserLimit {
        let calculator = self.context.calculator;
        let share = self.compute_user_share(usage);
        let maximum = self.compute_max_user_limit();
        let ordering = calculator.compare_resources(self.partition_total, &share, &maximum);
        let limit = if ordering.is_le() { &share } else { &maximum };
        UserLimit {
            unweighted: calculator.round_resource_up(limit, &self.context.minimum_allocation),
            is_shared: ordering.is_lt(),
        }
    }

    /// The upper bound of the limit, however few users are active.
    pub(crate) fn compute_max_user_limit(&self) -> Resource {
        if self.mode == SchedulingMode::IgnoreExclusivity {
            return self.partition_total.clone();
        }
        if self.is_based_on_effective_max() {
            return self.context.round_resource_down(self.effective_max);
        }
        self.compute_queue_capacity()
            .multiply(self.settings.factor.into())
    }

    /// Whether the queue's maximum replaces `user-limit-factor` in the maximum user limit.
    pub(super) fn is_based_on_effective_max(&self) -> bool {
        let version = self.context.version;
        self.settings.is_unlimited
            || self.effective_min.is_zero() && version.uses_max_as_zero_capacity_user_limit()
    }

    /// The guarantee, raised to the minimum allocation so that a tiny queue can run a container.
    pub(super) fn compute_queue_capacity(&self) -> &Resource {
        self.context.calculator.select_max_resource(
            self.partition_total,
            self.effective_min,
            &self.context.minimum_allocation,
        )
    }

    /// The larger of an equal share of the active users' usage and `minimum-user-limit-percent` of
    /// the current capacity. One minimum allocation is added, so that the share can grow.
    fn compute_user_share(&self, usage: ActiveUsage) -> Resource {
        let calculator = self.context.calculator;
        let total = self.partition_total;
        let minimum_allocation = &self.context.minimum_allocation;
        let queue_capacity = self.compute_queue_capacity();
        let usage_ratio = usage.usage_ratio.into();
        let consumed = calculator.multiply_and_normalize_up(total, usage_ratio, minimum_allocation);
        let ordering = calculator.compare_resources(total, &consumed, queue_capacity);
        let current_capacity = if ordering.is_lt() {
            queue_capacity
        } else {
            &consumed.add(minimum_allocation)
        };
        let scaled_capacity = current_capacity.multiply(self.settings.minimum_percent.into());
        let minimum_share = calculator.divide_and_ceil(&scaled_capacity, 100);
        let required = usage.used_by_active_users.add(minimum_allocation);
        let equal_share = calculator.divide_by_float_and_ceil(&required, usage.active_weight);
        calculator
            .select_max_resource(total, &equal_share, &minimum_share)
            .clone()
    }
}

impl CapacityScheduler {
    /// The weighted limit of the application's user (`getComputedResourceLimitForActiveUsers`).
    /// A cache miss has a side effect on the user AM limit: see `UsersManager::cache_limit`.
    pub(super) fn resolve_user_limit(
        &mut self,
        application_index: ApplicationIndex,
        partition: PartitionIndex,
        mode: SchedulingMode,
    ) -> Resource {
        let application = &self.applications[application_index];
        let leaf_index = application.leaf_index;
        let weight = self.get_user(application).weight;
        let users = &self.leaves[leaf_index].users;
        if let Some(limit) = users.get_cached_limit(partition, mode) {
            return limit.apply_weight(&self.resource_context, weight);
        }
        let limit = self
            .build_user_limit_calculator(leaf_index, partition, mode)
            .compute_limit(users.get_active_usage(partition));
        let weighted_limit = limit.apply_weight(&self.resource_context, weight);
        let users = &mut self.leaves[leaf_index].users;
        users.cache_limit(partition, mode, limit);
        weighted_limit
    }

    pub(super) fn build_user_limit_calculator(
        &self,
        leaf_index: LeafIndex,
        partition: PartitionIndex,
        mode: SchedulingMode,
    ) -> UserLimitCalculator<'_> {
        let leaf = &self.leaves[leaf_index];
        let queue = self.get_queue_partition(leaf.queue_index, partition);
        UserLimitCalculator {
            context: &self.resource_context,
            settings: leaf.user_limit_settings,
            partition_total: &self.partitions[partition].total,
            effective_min: &queue.effective_min,
            effective_max: &queue.effective_max,
            mode,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::MEMORY;
    use crate::scheduler::engine::test_support::{EQUAL_QUEUES, TestCluster};

    /// In a queue with a guarantee of 50 GB of 100 GB, whose active users use `used_gb` together.
    fn compute_limit_mb(properties: &str, active_weight: f32, used_gb: i64, weight: f32) -> i64 {
        let mut cluster = TestCluster::new(&format!("{EQUAL_QUEUES} \n {properties}"), 10, 10_240);
        cluster.submit_unmanaged_application("root.a", "ana", 0, 1024);
        let scheduler = &cluster.scheduler;
        let usage = ActiveUsage {
            used_by_active_users: &cluster.create_resource(used_gb * 1024),
            active_weight,
            usage_ratio: used_gb as f32 / 100.0,
        };
        let mode = SchedulingMode::RespectExclusivity;
        scheduler
            .build_user_limit_calculator(LeafIndex::new(0), PartitionIndex::DEFAULT, mode)
            .compute_limit(usage)
            .apply_weight(&scheduler.resource_context, weight)[MEMORY]
    }

    #[test]
    fn factor_caps_limit_at_multiple_of_guarantee() {
        assert_eq!(compute_limit_mb("", 1.0, 60, 1.0), 51_200);
        let factor = "root.a.user-limit-factor = 0.5";
        assert_eq!(compute_limit_mb(factor, 1.0, 60, 1.0), 25_600);
    }

    #[test]
    fn unlimited_factor_caps_limit_at_queue_maximum() {
        let properties = "root.a.user-limit-factor = -1 \n root.a.maximum-capacity = 75";
        assert_eq!(compute_limit_mb(properties, 1.0, 75, 1.0), 76_800);
    }

    #[test]
    fn limit_above_guarantee_is_usage_plus_minimum_allocation() {
        let factor = "root.a.user-limit-factor = 2";
        assert_eq!(compute_limit_mb(factor, 1.0, 75, 1.0), 77_824);
    }

    #[test]
    fn share_is_larger_of_minimum_percent_and_equal_share() {
        let percent = "root.a.minimum-user-limit-percent = 25";
        // 25% of 50 GB is 12.5 GB, and half of 20 + 1 GB is 10.5 GB.
        assert_eq!(compute_limit_mb(percent, 2.0, 20, 1.0), 13_312);
        // Half of 40 + 1 GB is 20.5 GB.
        assert_eq!(compute_limit_mb(percent, 2.0, 40, 1.0), 21_504);
    }

    #[test]
    fn weighted_limit_is_rounded_down() {
        let percent = "root.a.minimum-user-limit-percent = 25";
        // Half of 13 GB is 6.5 GB.
        assert_eq!(compute_limit_mb(percent, 2.0, 20, 0.5), 6144);
    }

    #[test]
    fn last_container_may_exceed_limit() {
        let mut cluster = TestCluster::new(EQUAL_QUEUES, 10, 10_240);
        let index = cluster.submit_unmanaged_application("root.a", "ana", 100, 1024);
        assert_eq!(
            cluster.scheduler.applications[index].count_allocated_containers(),
            51
        );
    }
}
