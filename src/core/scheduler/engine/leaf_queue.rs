//! The applications of a leaf queue and their order, as in Hadoop's `AbstractLeafQueue`.
//!
//! Knows nothing of nodes or of other queues.

use index_vec::{IndexVec, index_vec};

use super::PerPartition;
use super::application::SchedulerApplication;
use super::index::{ApplicationIndex, QueueIndex};
use super::user_limit::UserLimitSettings;
use super::users::UsersManager;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueId, QueueOrigin};
use crate::model::analysis::Analysis;
use crate::model::settings::Settings;
use crate::resource::Resource;

type ApplicationTable = IndexVec<ApplicationIndex, SchedulerApplication>;

pub(super) struct LeafQueueState {
    pub(crate) queue_index: QueueIndex,
    pub(crate) users: UsersManager,
    pub(crate) user_limit_settings: UserLimitSettings,
    /// In assignment order.
    pub(crate) active_applications: Vec<ApplicationIndex>,
    /// The runnable applications that are not yet activated, in activation order.
    pub(crate) pending_applications: Vec<ApplicationIndex>,
    /// Includes the applications that `max-parallel-apps` blocks.
    pub(crate) application_count: usize,
    pub(crate) am_used: PerPartition<Resource>,
    /// The limit that its parent last passed down. The AM limit depends on it
    /// (`updateCurrentResourceLimits`).
    pub(crate) current_limit: Resource,
    pub(crate) maximum_allocation: Resource,
    ordering_policy: OrderingPolicy,
}

#[derive(Clone, Copy, PartialEq)]
enum OrderingPolicy {
    Fifo,
    Fair { size_based_weight: bool },
}

impl LeafQueueState {
    pub(crate) fn new(
        configuration: &Configuration,
        analysis: &Analysis,
        id: QueueId,
        queue_index: QueueIndex,
    ) -> Self {
        let settings = &analysis.settings;
        let partition_count = analysis.totals.partitions.len();
        let zero = settings.types.create_zero_resource();
        // Older versions pass no limit down to a leaf that a managed parent has just created.
        let is_initially_unlimited = settings.tree[id].origin == QueueOrigin::Managed
            && !settings.version.has_full_managed_leaf_config();
        let current_limit = if is_initially_unlimited {
            analysis.totals.cluster_resource.clone()
        } else {
            analysis.compute_idle_resource_limit(id)
        };
        Self {
            queue_index,
            users: UsersManager::new(partition_count, &zero),
            user_limit_settings: UserLimitSettings::from_settings(settings, id),
            active_applications: Vec::new(),
            pending_applications: Vec::new(),
            application_count: 0,
            am_used: index_vec![zero; partition_count],
            current_limit,
            maximum_allocation: settings.resolve_maximum_allocation(id),
            ordering_policy: OrderingPolicy::from_settings(configuration, settings, id),
        }
    }

    /// Activation is by priority and then by submission, under either ordering policy.
    pub(crate) fn add_pending_application(
        &mut self,
        applications: &ApplicationTable,
        application_index: ApplicationIndex,
    ) {
        let priority = applications[application_index].priority;
        let index = self
            .pending_applications
            .partition_point(|&other| applications[other].priority >= priority);
        self.pending_applications.insert(index, application_index);
    }

    /// The order of submission breaks a tie in the ordering policy.
    pub(crate) fn add_active_application(
        &mut self,
        applications: &ApplicationTable,
        application_index: ApplicationIndex,
    ) {
        let policy = self.ordering_policy;
        let sort_key = policy.compute_sort_key(&applications[application_index]);
        let index = self.active_applications.partition_point(|&other| {
            (policy.compute_sort_key(&applications[other]), other) < (sort_key, application_index)
        });
        self.active_applications.insert(index, application_index);
    }

    /// Call it when the usage or the demand of an active application changes.
    pub(crate) fn reorder_application(
        &mut self,
        applications: &ApplicationTable,
        application_index: ApplicationIndex,
    ) {
        if self.ordering_policy == OrderingPolicy::Fifo {
            return;
        }
        self.active_applications
            .retain(|&other| other != application_index);
        self.add_active_application(applications, application_index);
    }
}

impl OrderingPolicy {
    fn from_settings(configuration: &Configuration, settings: &Settings, id: QueueId) -> Self {
        let name = settings.get_string(configuration, id, Key::LeafOrderingPolicy);
        if java::trim_whitespace(&name) != "fair" && !name.ends_with(".FairOrderingPolicy") {
            return Self::Fifo;
        }
        let size_based_weight =
            settings.is_enabled_for_queue(configuration, id, Key::SizeBasedWeight);
        Self::Fair { size_based_weight }
    }

    /// The application with the lowest key is served first.
    fn compute_sort_key(self, application: &SchedulerApplication) -> f64 {
        match self {
            Self::Fifo => -f64::from(application.priority),
            Self::Fair { size_based_weight } => application.compute_magnitude(size_based_weight),
        }
    }
}
