//! Accepts an application in a leaf queue and activates it, within `max-parallel-apps` and the AM
//! limits. Knows nothing of placement rules, ACLs or individual nodes.
//!
//! As in Hadoop, a leaf retries its pending applications only when another is submitted to it or a
//! queue is auto-created near it.

use index_vec::index_vec;

use super::application::{ActivationBlocker, ResourceRequest, SchedulerApplication};
use super::index::{ApplicationIndex, LeafIndex, PartitionIndex, QueueIndex};
use super::{CapacityScheduler, PerPartition};
use crate::model::analysis::Analysis;
use crate::resource::Resource;
use crate::scheduler::admission::ApplicationCounts;

/// An application that has passed admission.
pub(crate) struct ApplicationSubmission<'a> {
    /// A leaf queue.
    pub(crate) queue_index: QueueIndex,
    pub(crate) user: &'a str,
    pub(crate) user_max_parallel_apps: i32,
    pub(crate) priority: i32,
    /// An unmanaged ApplicationMaster has a count of 0, and only counts toward the AM limits.
    pub(crate) am_request: ResourceRequest,
    /// The requests that the ApplicationMaster sends once it runs, the highest priority first.
    pub(crate) group_requests: Vec<ResourceRequest>,
}

/// The resources that an application adds to `am_used` when it is activated.
struct AmDemand {
    partition: PartitionIndex,
    size: Resource,
}

impl CapacityScheduler {
    /// The counts that admission compares with `maximum-applications`.
    pub(crate) fn count_applications(&self, path: &str, user: &str) -> ApplicationCounts {
        let mut counts = ApplicationCounts {
            cluster: self.applications.len(),
            queue: 0,
            user: 0,
        };
        if let Some(queue_index) = self.find_queue_index(path)
            && let Some(leaf_index) = self.queues[queue_index].leaf_index
        {
            let leaf = &self.leaves[leaf_index];
            counts.queue = leaf.application_count;
            if let Some(user_index) = leaf.users.find_user(user) {
                let user = &leaf.users.entries[user_index];
                counts.user = user.pending_application_count + user.active_application_count;
            }
        }
        counts
    }

    pub(crate) fn submit_application(
        &mut self,
        analysis: &Analysis,
        submission: ApplicationSubmission,
    ) -> ApplicationIndex {
        let user = submission.user;
        let is_am_unmanaged = submission.am_request.pending_count == 0;
        let blocker = self.find_parallel_apps_blocker(&submission);
        let application_index = self.add_application(analysis, submission);
        if blocker.is_some() {
            self.applications[application_index].activation_blocker = blocker;
        } else {
            self.add_runnable_application(application_index, user);
            self.activate_applications(analysis, self.applications[application_index].leaf_index);
        }
        if is_am_unmanaged {
            self.launch_am(application_index);
        } else {
            self.register_pending_requests(application_index);
        }
        self.heartbeats.restart_heartbeats();
        application_index
    }

    /// Passes new limits down from a queue whose children have changed (`updateClusterResource`).
    pub(crate) fn update_cluster_resource(
        &mut self,
        analysis: &Analysis,
        subtree_root: QueueIndex,
    ) {
        let partition = PartitionIndex::DEFAULT;
        let mut stack = vec![(subtree_root, self.resource_context.cluster.clone())];
        while let Some((queue_index, limit)) = stack.pop() {
            for &child in &self.get_queue_partition(queue_index, partition).children {
                let zero = &self.resource_context.zero;
                let child_limit =
                    self.compute_child_limit(queue_index, child, partition, &limit, zero);
                stack.push((child, child_limit));
            }
            if let Some(leaf_index) = self.queues[queue_index].leaf_index {
                self.leaves[leaf_index].current_limit = limit;
                self.activate_applications(analysis, leaf_index);
                self.leaves[leaf_index].users.invalidate_limits();
            }
        }
    }

    /// The checks of `CSMaxRunningAppsEnforcer.checkRunnabilityWithUpdate`.
    fn find_parallel_apps_blocker(
        &self,
        submission: &ApplicationSubmission,
    ) -> Option<ActivationBlocker> {
        let user_limit = submission.user_max_parallel_apps;
        let runnable_count = self.runnable_app_counts_by_user.get(submission.user);
        if runnable_count.copied().unwrap_or(0) >= user_limit {
            return Some(ActivationBlocker::UserMaxParallelApps(user_limit));
        }
        for queue_index in self.iter_ancestors(submission.queue_index) {
            let limit = self.queues[queue_index].max_parallel_apps;
            if self.queues[queue_index].runnable_app_count >= limit {
                return Some(ActivationBlocker::QueueMaxParallelApps { queue_index, limit });
            }
        }
        None
    }

    fn add_application(
        &mut self,
        analysis: &Analysis,
        submission: ApplicationSubmission,
    ) -> ApplicationIndex {
        let zero = &self.resource_context.zero;
        let queue = &self.queues[submission.queue_index];
        let leaf_index = queue
            .leaf_index
            .expect("admission accepts only leaf queues");
        let leaf = &mut self.leaves[leaf_index];
        leaf.application_count += 1;
        let user_index = leaf.users.find_user(submission.user).unwrap_or_else(|| {
            let weight = analysis.settings.get_user_weight(queue.id, submission.user);
            leaf.users.add_user(submission.user, weight, zero)
        });
        let requests = std::iter::once(submission.am_request).chain(submission.group_requests);
        self.applications.push(SchedulerApplication {
            queue_index: submission.queue_index,
            leaf_index,
            user_index,
            priority: submission.priority,
            requests: requests.collect(),
            // `activate_applications` replaces this if the cluster has nodes.
            activation_blocker: Some(ActivationBlocker::NoNodes),
            container_nodes: Vec::new(),
            non_exclusive_count: 0,
            is_launched: false,
            is_counted_as_active: false,
            reserved: index_vec![zero.clone(); self.partitions.len()],
            used: index_vec![zero.clone(); self.partitions.len()],
        })
    }

    fn add_runnable_application(&mut self, application_index: ApplicationIndex, user: &str) {
        let application = &self.applications[application_index];
        let leaf = &mut self.leaves[application.leaf_index];
        leaf.users.entries[application.user_index].pending_application_count += 1;
        leaf.add_pending_application(&self.applications, application_index);
        let counts_by_user = &mut self.runnable_app_counts_by_user;
        *counts_by_user.entry(user.into()).or_default() += 1;
        self.update_ancestors(application.queue_index, |scheduler, ancestor| {
            scheduler.queues[ancestor].runnable_app_count += 1;
        });
    }

    /// A blocked application does not block later ones (`AbstractLeafQueue.activateApplications`).
    fn activate_applications(&mut self, analysis: &Analysis, leaf_index: LeafIndex) {
        if self.resource_context.cluster.is_zero() {
            return;
        }
        let mut user_am_limits = index_vec![None; self.partitions.len()];
        for application_index in std::mem::take(&mut self.leaves[leaf_index].pending_applications) {
            let application = &self.applications[application_index];
            let am = self.compute_am_demand(application);
            let blocker = self.find_am_blocker(analysis, application, &am, &mut user_am_limits);
            if blocker.is_some() {
                let leaf = &mut self.leaves[leaf_index];
                leaf.pending_applications.push(application_index);
            } else {
                self.activate_application(application_index, &am);
            }
            self.applications[application_index].activation_blocker = blocker;
        }
    }

    fn compute_am_demand(&self, application: &SchedulerApplication) -> AmDemand {
        let request = application.am_request();
        match request.partition {
            Some(partition) => AmDemand {
                partition,
                size: request.size.clone(),
            },
            // A request for an unknown label uses nothing in any partition of the cluster.
            None => AmDemand {
                partition: PartitionIndex::DEFAULT,
                size: self.resource_context.zero.clone(),
            },
        }
    }

    /// `user_am_limits` caches one limit for each partition during a pass, as Hadoop does. The
    /// weight of the first user therefore applies to all users.
    fn find_am_blocker(
        &self,
        analysis: &Analysis,
        application: &SchedulerApplication,
        am: &AmDemand,
        user_am_limits: &mut PerPartition<Option<Resource>>,
    ) -> Option<ActivationBlocker> {
        let context = &self.resource_context;
        let queue_am_used = self.get_queue_am_used(application, am.partition);
        // The queue's first ApplicationMaster in a partition is activated whatever its size.
        let is_exempt = am.size.is_zero() || !context.is_positive(queue_am_used);
        let exceeds_limit = |used: &Resource, limit: &Resource| {
            !is_exempt && !context.calculator.fits_in(&used.add(&am.size), limit)
        };
        let am_limit = self.compute_am_limit(analysis, application, am.partition);
        if exceeds_limit(queue_am_used, &am_limit) {
            return Some(ActivationBlocker::AmLimit(am_limit));
        }
        let user_am_limit = user_am_limits[am.partition]
            .get_or_insert_with(|| self.compute_user_am_limit(analysis, application, am.partition));
        let user_am_used = self.get_user_am_used(application, am.partition);
        if exceeds_limit(user_am_used, user_am_limit) {
            return Some(ActivationBlocker::UserAmLimit(user_am_limit.clone()));
        }
        None
    }

    fn activate_application(&mut self, application_index: ApplicationIndex, am: &AmDemand) {
        let application = &self.applications[application_index];
        let leaf = &mut self.leaves[application.leaf_index];
        let user = &mut leaf.users.entries[application.user_index];
        user.pending_application_count -= 1;
        user.active_application_count += 1;
        user.am_used[am.partition] = user.am_used[am.partition].add(&am.size);
        leaf.am_used[am.partition] = leaf.am_used[am.partition].add(&am.size);
        leaf.add_active_application(&self.applications, application_index);
    }
}
