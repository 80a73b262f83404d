//! The AM limit of a leaf queue and of each of its users.
//!
//! Computes the limits only. `activation` applies them.

use super::CapacityScheduler;
use super::application::SchedulerApplication;
use super::index::PartitionIndex;
use super::user_limit::UserLimitSettings;
use crate::model::analysis::{Analysis, ResourceContext};
use crate::resource::Resource;

pub(crate) struct UserAmLimitInput<'a> {
    pub(crate) settings: UserLimitSettings,
    /// `maximum-am-resource-percent`, from 0 to 1.
    pub(crate) am_percent: f32,
    pub(crate) effective_min: &'a Resource,
    pub(crate) queue_am_limit: &'a Resource,
    /// The number of users who are active or have only applications that are not activated.
    pub(crate) user_count: usize,
    pub(crate) user_weight: f32,
}

impl UserAmLimitInput<'_> {
    /// Unlike the queue's AM limit, this is a fraction of the guarantee even on an idle cluster
    /// (`AbstractLeafQueue.getUserAMResourceLimitPerPartition`).
    pub(crate) fn compute_limit(&self, context: &ResourceContext) -> Resource {
        let equal_share = 1.0 / self.user_count.max(1) as f32;
        let user_share = (self.settings.minimum_percent / 100.0).max(equal_share);
        let fraction = if self.settings.is_unlimited {
            self.am_percent
        } else {
            self.am_percent * (user_share * self.user_weight).min(1.0) * self.settings.factor
        };
        let limit = context.calculator.multiply_and_normalize_up(
            self.effective_min,
            fraction.into(),
            &context.minimum_allocation,
        );
        context
            .select_min_resource(&limit, self.queue_am_limit)
            .clone()
    }
}

impl CapacityScheduler {
    /// The AM limit of the application's queue (`calculateAndGetAMResourceLimitPerPartition`).
    pub(crate) fn compute_am_limit(
        &self,
        analysis: &Analysis,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> Resource {
        analysis.compute_am_limit_within_parent(
            self.queues[application.queue_index].id,
            &analysis.partitions[partition],
            &self.leaves[application.leaf_index].current_limit,
        )
    }

    /// The AM limit of the application's user in its queue.
    pub(crate) fn compute_user_am_limit(
        &self,
        analysis: &Analysis,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> Resource {
        let queue = &self.queues[application.queue_index];
        let leaf = &self.leaves[application.leaf_index];
        let label = &analysis.partitions[partition].label;
        let input = UserAmLimitInput {
            settings: leaf.user_limit_settings,
            am_percent: analysis.settings.resolve_am_percent(queue.id, label),
            effective_min: &queue.partitions[partition].effective_min,
            queue_am_limit: &self.compute_am_limit(analysis, application, partition),
            user_count: leaf.users.active_user_count + leaf.users.pending_only_user_count,
            user_weight: self.get_user(application).weight,
        };
        input.compute_limit(&self.resource_context)
    }

    /// The resources of the activated ApplicationMasters in the application's queue.
    pub(crate) fn get_queue_am_used(
        &self,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> &Resource {
        &self.leaves[application.leaf_index].am_used[partition]
    }

    /// The part of [`get_queue_am_used`](Self::get_queue_am_used) of the application's user.
    pub(crate) fn get_user_am_used(
        &self,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> &Resource {
        &self.get_user(application).am_used[partition]
    }
}

#[cfg(test)]
mod tests {
    use crate::scheduler::engine::ActivationBlocker;
    use crate::scheduler::engine::test_support::{EQUAL_QUEUES, TestCluster};

    /// `root.a` has a guarantee of 50 GB of 100 GB.
    fn create_cluster(am_percent: f32) -> TestCluster {
        let properties = format!(
            "{EQUAL_QUEUES} \n maximum-am-resource-percent = {am_percent}
            root.b.user-limit-factor = 2"
        );
        TestCluster::new(&properties, 10, 10_240)
    }

    /// Submits a 4 GB ApplicationMaster for each user. Only the last may be blocked.
    fn submit_ams<'a>(cluster: &'a mut TestCluster, users: &[&str]) -> &'a ActivationBlocker {
        let mut indexes = Vec::new();
        for user in users {
            indexes.push(cluster.submit_am("root.a", user, 4096));
        }
        let applications = &cluster.scheduler.applications;
        let (&last, earlier) = indexes.split_last().unwrap();
        assert!(earlier.iter().all(|&index| applications[index].is_launched));
        applications[last].activation_blocker.as_ref().unwrap()
    }

    #[test]
    fn am_limit_on_idle_cluster_is_fraction_of_maximum() {
        let mut cluster = create_cluster(0.25);
        let expected = ActivationBlocker::AmLimit(cluster.create_resource(25_600));
        let users = ["u1", "u2", "u3", "u4", "u5", "u6", "u7"];
        assert_eq!(submit_ams(&mut cluster, &users), &expected);
    }

    #[test]
    fn am_limit_on_busy_cluster_is_fraction_of_guarantee() {
        let mut cluster = create_cluster(0.25);
        cluster.submit_unmanaged_application("root.b", "bo", 50, 1024);
        // 12.5 GB, rounded up.
        let expected = ActivationBlocker::AmLimit(cluster.create_resource(13_312));
        let users = ["u1", "u2", "u3", "u4"];
        assert_eq!(submit_ams(&mut cluster, &users), &expected);
    }

    #[test]
    fn user_am_limit_is_fraction_of_guarantee() {
        let mut cluster = create_cluster(0.25);
        let expected = ActivationBlocker::UserAmLimit(cluster.create_resource(13_312));
        assert_eq!(submit_ams(&mut cluster, &["ana"; 4]), &expected);
    }

    #[test]
    fn first_am_is_activated_above_limit() {
        let mut cluster = create_cluster(0.01);
        let expected = ActivationBlocker::AmLimit(cluster.create_resource(1024));
        assert_eq!(submit_ams(&mut cluster, &["ana", "bo"]), &expected);
    }
}
