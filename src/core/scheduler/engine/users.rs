//! The users of one leaf queue and their usage, as in Hadoop's `UsersManager`.
//!
//! Keeps the inputs of the user limit and caches its result. `user_limit` computes it.

use index_vec::{IndexVec, index_vec};

use super::index::{PartitionIndex, UserIndex};
use super::user_limit::{ActiveUsage, UserLimit};
use super::{PerPartition, SchedulingMode};
use crate::resource::Resource;

pub(super) struct UsersManager {
    pub(crate) entries: IndexVec<UserIndex, QueueUser>,
    /// The number of users with pending requests.
    pub(crate) active_user_count: usize,
    /// The number of users who had no activated application when a user limit was last computed.
    pub(crate) pending_only_user_count: usize,
    /// The sum of the active users' weights.
    active_weight: f32,
    partitions: PerPartition<PartitionUsage>,
}

pub(super) struct QueueUser {
    pub(crate) name: String,
    pub(crate) weight: f32,
    /// The number of runnable applications that are not yet activated.
    pub(crate) pending_application_count: usize,
    pub(crate) active_application_count: usize,
    pub(crate) used: PerPartition<Resource>,
    pub(crate) am_used: PerPartition<Resource>,
    /// The number of applications with pending requests.
    requesting_application_count: usize,
    /// The dominant share of `used` in each partition.
    usage_ratios: PerPartition<f32>,
}

#[derive(Clone)]
struct PartitionUsage {
    used_by_active_users: Resource,
    /// The sum of all users' usage ratios.
    usage_ratio: f32,
    /// The cached limit for each scheduling mode.
    exclusive_limit: Option<UserLimit>,
    non_exclusive_limit: Option<UserLimit>,
}

impl QueueUser {
    /// Whether the user has pending requests, and so shares the queue with the other active users.
    pub(crate) fn is_active(&self) -> bool {
        self.requesting_application_count > 0
    }
}

impl UsersManager {
    pub(crate) fn new(partition_count: usize, zero: &Resource) -> Self {
        let usage = PartitionUsage {
            used_by_active_users: zero.clone(),
            usage_ratio: 0.0,
            exclusive_limit: None,
            non_exclusive_limit: None,
        };
        Self {
            entries: IndexVec::new(),
            active_user_count: 0,
            pending_only_user_count: 0,
            active_weight: 0.0,
            partitions: index_vec![usage; partition_count],
        }
    }

    pub(crate) fn find_user(&self, name: &str) -> Option<UserIndex> {
        self.entries.position(|user| user.name == name)
    }

    pub(crate) fn add_user(&mut self, name: &str, weight: f32, zero: &Resource) -> UserIndex {
        let partition_count = self.partitions.len();
        self.entries.push(QueueUser {
            name: name.into(),
            weight,
            pending_application_count: 0,
            active_application_count: 0,
            used: index_vec![zero.clone(); partition_count],
            am_used: index_vec![zero.clone(); partition_count],
            requesting_application_count: 0,
            usage_ratios: index_vec![0.0; partition_count],
        })
    }

    pub(crate) fn get_active_usage(&self, partition: PartitionIndex) -> ActiveUsage<'_> {
        let usage = &self.partitions[partition];
        ActiveUsage {
            used_by_active_users: &usage.used_by_active_users,
            active_weight: self.active_weight,
            usage_ratio: usage.usage_ratio,
        }
    }

    pub(crate) fn get_cached_limit(
        &self,
        partition: PartitionIndex,
        mode: SchedulingMode,
    ) -> Option<&UserLimit> {
        let usage = &self.partitions[partition];
        match mode {
            SchedulingMode::RespectExclusivity => usage.exclusive_limit.as_ref(),
            SchedulingMode::IgnoreExclusivity => usage.non_exclusive_limit.as_ref(),
        }
    }

    /// Also updates `pending_only_user_count`, as Hadoop does so only when it recomputes a limit
    /// (`computeNumActiveUsersWithOnlyPendingApps`).
    pub(crate) fn cache_limit(
        &mut self,
        partition: PartitionIndex,
        mode: SchedulingMode,
        limit: UserLimit,
    ) {
        let usage = &mut self.partitions[partition];
        match mode {
            SchedulingMode::RespectExclusivity => usage.exclusive_limit = Some(limit),
            SchedulingMode::IgnoreExclusivity => usage.non_exclusive_limit = Some(limit),
        }
        self.pending_only_user_count = self
            .entries
            .iter()
            .filter(|user| user.pending_application_count > 0 && user.active_application_count == 0)
            .count();
    }

    pub(crate) fn invalidate_limits(&mut self) {
        for usage in &mut self.partitions {
            usage.exclusive_limit = None;
            usage.non_exclusive_limit = None;
        }
    }

    /// The user becomes active with their first application that has pending requests.
    pub(crate) fn add_requesting_application(&mut self, user_index: UserIndex) {
        let user = &mut self.entries[user_index];
        user.requesting_application_count += 1;
        if user.requesting_application_count > 1 {
            return;
        }
        for (usage, used) in self.partitions.iter_mut().zip(&user.used) {
            usage.used_by_active_users = usage.used_by_active_users.add(used);
        }
        self.recount_active_users();
    }

    pub(crate) fn remove_requesting_application(&mut self, user_index: UserIndex) {
        let user = &mut self.entries[user_index];
        user.requesting_application_count -= 1;
        if user.is_active() {
            return;
        }
        for (usage, used) in self.partitions.iter_mut().zip(&user.used) {
            usage.used_by_active_users = usage.used_by_active_users.subtract(used);
        }
        self.recount_active_users();
    }

    /// `delta` is negative for a release. `compute_ratio` gives a dominant share of the partition.
    pub(crate) fn update_used_resource(
        &mut self,
        user_index: UserIndex,
        partition: PartitionIndex,
        delta: &Resource,
        compute_ratio: impl FnOnce(&Resource) -> f32,
    ) {
        let user = &mut self.entries[user_index];
        let usage = &mut self.partitions[partition];
        user.used[partition] = user.used[partition].add(delta);
        if user.is_active() {
            usage.used_by_active_users = usage.used_by_active_users.add(delta);
        }
        // Hadoop adds up the differences as floats (`updateUsageRatio`), with rounding errors.
        let ratio = compute_ratio(&user.used[partition]);
        usage.usage_ratio += ratio - user.usage_ratios[partition];
        user.usage_ratios[partition] = ratio;
        self.invalidate_limits();
    }

    fn recount_active_users(&mut self) {
        self.active_user_count = 0;
        self.active_weight = 0.0;
        for user in self.entries.iter().filter(|user| user.is_active()) {
            self.active_user_count += 1;
            self.active_weight += user.weight;
        }
        self.invalidate_limits();
    }
}
