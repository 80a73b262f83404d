//! Computes how much more each limit would allow an application, if it were the only limit.
//!
//! These are queries on an idle scheduler. They change no state and fill no cache.

use index_vec::IndexVec;

use super::application::{ResourceRequest, SchedulerApplication};
use super::index::{ApplicationIndex, PartitionIndex, QueueIndex, UserIndex};
use super::user_limit::{ActiveUsage, UserLimitCalculator};
use super::users::QueueUser;
use super::{CapacityScheduler, SchedulingMode};
use crate::base::bisection::find_partition_point;
use crate::resource::Resource;

/// The state in which the user limit stops a request.
#[derive(Clone)]
pub(crate) struct UserHeadroom {
    /// The number of further containers that the user limit allows.
    pub(crate) container_count: i64,
    /// The weighted limit and the user's usage, once those containers are allocated.
    pub(crate) limit: Resource,
    pub(crate) used: Resource,
    /// The limit is below the maximum user limit, so it varies with the usage of the queue.
    pub(crate) is_shared: bool,
    pub(crate) basis: UserLimitBasis,
    pub(crate) weight: f32,
}

/// The term of the user limit that determines its value.
#[derive(Clone)]
pub(crate) enum UserLimitBasis {
    /// The share of one among several active users.
    ActiveUsers {
        user_count: usize,
        minimum_percent: f32,
    },
    /// The queue's effective maximum.
    EffectiveMax,
    /// `user-limit-factor` times the queue's capacity.
    Factor {
        factor: f32,
        queue_capacity: Resource,
    },
}

/// Predicts the user limit for a user who gets more containers of one size.
struct UserProjection<'a> {
    calculator: UserLimitCalculator<'a>,
    usage: ActiveUsage<'a>,
    user: &'a QueueUser,
    partition: PartitionIndex,
    /// The application's reservations, which the new containers replace.
    reserved: &'a Resource,
    container_size: &'a Resource,
}

struct ProjectedUser {
    used: Resource,
    limit: Resource,
    is_shared: bool,
}

impl CapacityScheduler {
    /// The limit grows with the usage of the queue, so the container count is found by bisection.
    pub(crate) fn compute_user_headroom(
        &self,
        application: &SchedulerApplication,
        request: &ResourceRequest,
        partition: PartitionIndex,
    ) -> UserHeadroom {
        let users = &self.leaves[application.leaf_index].users;
        let user = self.get_user(application);
        let mode = SchedulingMode::RespectExclusivity;
        let projection = UserProjection {
            calculator: self.build_user_limit_calculator(application.leaf_index, partition, mode),
            usage: users.get_active_usage(partition),
            user,
            partition,
            reserved: &application.reserved[partition],
            container_size: &request.size,
        };
        let container_count = projection.count_allowed_containers();
        let projected = projection.project_user(container_count);
        let user_count = users.active_user_count + usize::from(!user.is_active());
        let calculator = &projection.calculator;
        let basis = if projected.is_shared && user_count > 1 {
            UserLimitBasis::ActiveUsers {
                user_count,
                minimum_percent: calculator.settings.minimum_percent,
            }
        } else if calculator.is_based_on_effective_max() {
            UserLimitBasis::EffectiveMax
        } else {
            UserLimitBasis::Factor {
                factor: calculator.settings.factor,
                queue_capacity: calculator.compute_queue_capacity().clone(),
            }
        };
        UserHeadroom {
            container_count,
            limit: projected.limit,
            used: projected.used,
            is_shared: projected.is_shared,
            basis,
            weight: user.weight,
        }
    }

    /// The queue's maximum minus its usage. The application's reservations count as available.
    pub(crate) fn compute_queue_available_resource(
        &self,
        queue_index: QueueIndex,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> Resource {
        let queue = self.get_queue_partition(queue_index, partition);
        let maximum = if queue_index == QueueIndex::ROOT {
            &self.partitions[partition].total
        } else {
            &queue.effective_max
        };
        maximum
            .subtract(&queue.used)
            .add(&application.reserved[partition])
    }

    /// The number of containers that fit on the nodes that no other application has reserved.
    pub(crate) fn count_fitting_containers(
        &self,
        application_index: ApplicationIndex,
        size: &Resource,
        partition: PartitionIndex,
    ) -> i64 {
        let calculator = self.resource_context.calculator;
        self.nodes
            .iter_nodes(partition)
            .filter(|&node| !self.nodes.is_reserved_by_other(node, application_index))
            .map(|node| {
                calculator
                    .compute_available_containers(size, self.nodes.get_available_amounts(node))
            })
            .fold(0, i64::saturating_add)
    }

    pub(crate) fn compute_reserved_by_others(
        &self,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> Resource {
        let root = self.get_queue_partition(QueueIndex::ROOT, partition);
        root.reserved.subtract(&application.reserved[partition])
    }

    /// Whether the queue's maximum is below its parent's in some enforced resource type.
    pub(crate) fn has_maximum_below_parent(
        &self,
        queue_index: QueueIndex,
        partition: PartitionIndex,
    ) -> bool {
        let Some(parent) = self.queues[queue_index].parent else {
            return false;
        };
        let parent_max = &self.get_queue_partition(parent, partition).effective_max;
        let queue_max = &self
            .get_queue_partition(queue_index, partition)
            .effective_max;
        !self
            .resource_context
            .calculator
            .fits_in(parent_max, queue_max)
    }

    /// The pending resources of a leaf's active applications, capped by each user's headroom
    /// (`getTotalPendingResourcesConsideringUserLimit`). Zero for a parent queue.
    pub(crate) fn compute_pending_within_user_limit(
        &self,
        queue_index: QueueIndex,
        partition: PartitionIndex,
        deducts_reserved: bool,
    ) -> Resource {
        let context = &self.resource_context;
        let mut total_pending = context.zero.clone();
        let Some(leaf_index) = self.queues[queue_index].leaf_index else {
            return total_pending;
        };
        let leaf = &self.leaves[leaf_index];
        let limit = self
            .build_user_limit_calculator(leaf_index, partition, SchedulingMode::RespectExclusivity)
            .compute_limit(leaf.users.get_active_usage(partition));
        let mut headrooms = IndexVec::<UserIndex, _>::with_capacity(leaf.users.entries.len());
        for user in &leaf.users.entries {
            let user_limit = limit.apply_weight(context, user.weight);
            let headroom = user_limit.subtract(&user.used[partition]);
            headrooms.push(headroom.compute_componentwise_max(&context.zero));
        }
        for &application_index in &leaf.active_applications {
            let application = &self.applications[application_index];
            if !application.has_pending_request(partition) {
                continue;
            }
            let mut pending = self.compute_pending_resource(application, partition);
            if deducts_reserved {
                pending = pending.subtract(&application.reserved[partition]);
            }
            let headroom = &mut headrooms[application.user_index];
            let allowed = headroom
                .compute_componentwise_min(&pending.compute_componentwise_max(&context.zero));
            *headroom = headroom.subtract(&allowed);
            total_pending = total_pending.add(&allowed);
        }
        total_pending
    }

    fn compute_pending_resource(
        &self,
        application: &SchedulerApplication,
        partition: PartitionIndex,
    ) -> Resource {
        let mut pending = self.resource_context.zero.clone();
        for request in application.iter_pending_requests() {
            if request.partition == Some(partition) {
                pending = pending.multiply_and_add(&request.size, request.pending_count as f64);
            }
        }
        pending
    }
}

impl UserProjection<'_> {
    /// A user gets another container as long as their usage does not exceed their limit.
    fn count_allowed_containers(&self) -> i64 {
        let context = self.calculator.context;
        let max_usage = self
            .calculator
            .compute_max_user_limit()
            .multiply(self.user.weight.max(1.0).into())
            .compute_componentwise_max(self.calculator.partition_total);
        let max_count = context
            .calculator
            .compute_available_containers(self.container_size, &max_usage)
            .min(i32::MAX.into());
        find_partition_point(0..max_count + 1, |container_count| {
            let user = self.project_user(container_count);
            context.compare_resources(&user.used, &user.limit).is_le()
        })
    }

    /// The state after `container_count` more containers, with the user counted as active.
    fn project_user(&self, container_count: i64) -> ProjectedUser {
        let context = self.calculator.context;
        let total = self.calculator.partition_total;
        let current_used = &self.user.used[self.partition];
        let used = current_used
            .subtract(self.reserved)
            .multiply_and_add(self.container_size, container_count as f64);
        let mut used_by_active_users = self.usage.used_by_active_users.add(&used);
        let mut active_weight = self.usage.active_weight;
        if self.user.is_active() {
            used_by_active_users = used_by_active_users.subtract(current_used);
        } else {
            active_weight += self.user.weight;
        }
        let ratio_increase = context.calculator.compute_ratio(&used, total)
            - context.calculator.compute_ratio(current_used, total);
        let limit = self.calculator.compute_limit(ActiveUsage {
            used_by_active_users: &used_by_active_users,
            active_weight,
            usage_ratio: self.usage.usage_ratio + ratio_increase,
        });
        ProjectedUser {
            used,
            limit: limit.apply_weight(context, self.user.weight),
            is_shared: limit.is_shared,
        }
    }
}
