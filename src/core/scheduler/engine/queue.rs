//! The state of a queue in each partition, and the registration of queues with the scheduler.
//!
//! Copies effective resources from the analysis and never computes them.

use super::index::{LeafIndex, QueueIndex};
use super::leaf_queue::LeafQueueState;
use super::{CapacityScheduler, PerPartition};
use crate::QueuePath;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueId, QueueNode};
use crate::model::analysis::Analysis;
use crate::model::settings::Settings;
use crate::resource::Resource;

pub(crate) struct SchedulerQueue {
    pub(crate) path: QueuePath,
    /// Its id in the current analysis.
    pub(crate) id: QueueId,
    pub(crate) parent: Option<QueueIndex>,
    /// 0 unless the parent's ordering policy is `priority-utilization`.
    pub(crate) priority: i32,
    pub(crate) partitions: PerPartition<QueuePartitionState>,
    /// `None` for a parent queue.
    pub(super) leaf_index: Option<LeafIndex>,
    pub(super) max_parallel_apps: i32,
    pub(super) runnable_app_count: i32,
}

pub(crate) struct QueuePartitionState {
    pub(crate) effective_min: Resource,
    pub(crate) effective_max: Resource,
    pub(crate) absolute_capacity: f32,
    /// Includes `reserved`.
    pub(crate) used: Resource,
    pub(crate) reserved: Resource,
    /// The registered children, in assignment order.
    pub(crate) children: Vec<QueueIndex>,
    /// Zero unless the capacity is configured as an absolute resource.
    pub(super) configured_min: Resource,
    pub(super) has_access: bool,
    /// The number of pending requests at or below the queue.
    pub(super) pending_request_count: usize,
    /// `used` as a fraction of the guarantee or, for a queue without capacity, of the partition.
    pub(super) utilization: f32,
}

impl CapacityScheduler {
    /// Registers the queue and its ancestors, unless they are registered already.
    pub(crate) fn register_queue(
        &mut self,
        configuration: &Configuration,
        analysis: &Analysis,
        id: QueueId,
    ) -> QueueIndex {
        let tree = analysis.tree();
        let ancestors: Vec<_> = tree.iter_ancestors(id).collect();
        let mut deepest = None;
        for &ancestor in ancestors.iter().rev() {
            let queue_index = match self.find_registered_queue(&tree[ancestor]) {
                Some(queue_index) => queue_index,
                None => self.add_queue(configuration, analysis, ancestor, deepest),
            };
            deepest = Some(queue_index);
        }
        deepest.expect("the ancestors include the queue itself")
    }

    /// Updates the id and the effective resources of every queue after a queue was auto-created.
    pub(crate) fn update_from_analysis(&mut self, analysis: &Analysis) {
        // The ordering of siblings compares ids, so all ids are updated first.
        for queue in &mut self.queues {
            let id = analysis.tree().find_queue_by_path(&queue.path);
            queue.id = id.expect("auto-creation removes no queue");
        }
        for queue_index in self.queues.indices() {
            self.update_effective_resources(analysis, queue_index);
        }
    }

    /// A partial path can auto-create a leaf at the path of a parent, or the reverse, so the path
    /// alone does not identify `node`.
    fn find_registered_queue(&self, node: &QueueNode) -> Option<QueueIndex> {
        let has_same_type = |queue: &SchedulerQueue| queue.leaf_index.is_some() == node.is_leaf();
        let queue_index = self.find_queue_index(&node.path)?;
        if has_same_type(&self.queues[queue_index]) {
            return Some(queue_index);
        }
        self.queues
            .position(|queue| queue.path == node.path && has_same_type(queue))
    }

    fn add_queue(
        &mut self,
        configuration: &Configuration,
        analysis: &Analysis,
        id: QueueId,
        parent: Option<QueueIndex>,
    ) -> QueueIndex {
        let settings = &analysis.settings;
        let node = &settings.tree[id];
        let queue_index = self.queues.next_idx();
        let mut leaf_index = None;
        if node.is_leaf() {
            let leaf = LeafQueueState::new(configuration, analysis, id, queue_index);
            leaf_index = Some(self.leaves.push(leaf));
        }
        let totals = analysis.totals.partitions.iter();
        self.queues.push(SchedulerQueue {
            path: node.path.clone(),
            id,
            parent,
            priority: read_priority(configuration, settings, id),
            partitions: totals
                .map(|total| QueuePartitionState::new(settings, id, &total.label))
                .collect(),
            leaf_index,
            max_parallel_apps: settings.get_int(configuration, id, Key::MaxParallelApps),
            runnable_app_count: 0,
        });
        self.queue_indexes_by_path
            .insert(node.path.clone(), queue_index);
        // This also inserts the queue into its parent's `children`.
        self.update_effective_resources(analysis, queue_index);
        queue_index
    }

    fn update_effective_resources(&mut self, analysis: &Analysis, queue_index: QueueIndex) {
        let id = self.queues[queue_index].id;
        for partition in self.partitions.indices() {
            let resources = &analysis.partitions[partition];
            let state = &mut self.queues[queue_index].partitions[partition];
            state.effective_min = resources.get_effective_min_resource(id);
            state.effective_max = resources.get_effective_max_resource(id);
            state.absolute_capacity = resources.get_absolute_capacity(id);
            self.reorder_queue(queue_index, partition);
        }
    }
}

impl QueuePartitionState {
    fn new(settings: &Settings, id: QueueId, label: &str) -> Self {
        let zero = settings.types.create_zero_resource();
        let absolute_min = settings.queues[id]
            .find_partition(label)
            .and_then(|capacities| capacities.absolute_min.as_ref());
        Self {
            effective_min: zero.clone(),
            effective_max: zero.clone(),
            absolute_capacity: 0.0,
            used: zero.clone(),
            reserved: zero.clone(),
            children: Vec::new(),
            configured_min: absolute_min.map_or(zero, |minimum| minimum.resource.clone()),
            has_access: label.is_empty() || settings.resolve_label_access(id).allows_label(label),
            pending_request_count: 0,
            utilization: 0.0,
        }
    }
}

fn read_priority(configuration: &Configuration, settings: &Settings, id: QueueId) -> i32 {
    let respects_priority = settings.tree[id].parent.is_some_and(|parent| {
        let policy = settings.get_string(configuration, parent, Key::ParentOrderingPolicy);
        java::trim_whitespace(&policy) == "priority-utilization"
    });
    if respects_priority {
        settings.get_int(configuration, id, Key::Priority)
    } else {
        0
    }
}
