//! The state of one partition at startup, before any node has registered.
//!
//! Startup validation reads it, and the calculation of effective resources continues from it.

use index_vec::{IndexVec, index_vec};

use crate::config::queue_tree::QueueId;
use crate::model::settings::{AbsoluteResource, QueueCapacities, Settings};

pub(crate) struct StartupPartition<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) label: &'a str,
    pub(crate) capacities: IndexVec<QueueId, Option<&'a QueueCapacities>>,
    /// A queue's own absolute maximum, or else its parent's if the queue has an absolute minimum.
    pub(crate) absolute_maxes: IndexVec<QueueId, Option<&'a AbsoluteResource>>,
    /// The percentages multiplied down the tree.
    pub(crate) absolute_capacities: IndexVec<QueueId, f32>,
    pub(crate) absolute_max_capacities: IndexVec<QueueId, f32>,
}

impl<'a> StartupPartition<'a> {
    pub(crate) fn new(settings: &'a Settings, label: &'a str) -> Self {
        let capacities: IndexVec<QueueId, _> = settings
            .queues
            .iter()
            .map(|queue| queue.find_partition(label))
            .collect();
        let queue_count = capacities.len();
        let mut absolute_maxes: IndexVec<QueueId, _> = index_vec![None; queue_count];
        let mut absolute_capacities = index_vec![0.0; queue_count];
        let mut absolute_max_capacities = index_vec![0.0; queue_count];
        for (id, queue_capacities) in capacities.iter_enumerated() {
            let Some(queue_capacities) = queue_capacities else {
                continue;
            };
            let parent = settings.tree[id].parent;
            let scale_by_parent = |fraction: f32, absolute_capacities: &IndexVec<QueueId, f32>| {
                if fraction > 0.0 {
                    fraction * parent.map_or(1.0, |parent| absolute_capacities[parent])
                } else {
                    0.0
                }
            };
            absolute_capacities[id] =
                scale_by_parent(queue_capacities.to_fraction(), &absolute_capacities);
            absolute_max_capacities[id] = scale_by_parent(
                queue_capacities.to_maximum_fraction(),
                &absolute_max_capacities,
            );
            absolute_maxes[id] = match (&queue_capacities.absolute_max, parent) {
                (Some(configured), _) => Some(configured.as_ref()),
                (None, Some(parent)) if queue_capacities.absolute_min.is_some() => {
                    absolute_maxes[parent]
                }
                (None, _) => None,
            };
        }
        Self {
            settings,
            label,
            capacities,
            absolute_maxes,
            absolute_capacities,
            absolute_max_capacities,
        }
    }

    pub(crate) fn get_absolute_min(&self, id: QueueId) -> Option<&'a AbsoluteResource> {
        self.capacities[id]?.absolute_min.as_deref()
    }

    /// The sum of the absolute minimums of the children of `parent`.
    pub(crate) fn sum_children_absolute_min(&self, parent: QueueId) -> AbsoluteResource {
        let types = &self.settings.types;
        let mut sum = types.create_zero_resource();
        for child in self.settings.tree.iter_children(parent) {
            if let Some(absolute_min) = self.get_absolute_min(child) {
                sum = sum.add(&absolute_min.resource);
            }
        }
        AbsoluteResource::from_declared_units(sum, types)
    }
}
