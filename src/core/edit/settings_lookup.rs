//! Lookups in typed settings that several commands share. They know nothing of the editor.

use std::ops::Range;

use crate::config::queue_tree::QueueId;
use crate::model::settings::{CapacityValue, Settings};

/// The indexes of the countable resource types.
pub(super) fn list_resource_indexes(settings: &Settings) -> Range<usize> {
    0..settings.types.countable_types().len()
}

/// Whether queue `id` is configured on the partition of `label`.
pub(super) fn has_partition(settings: &Settings, id: QueueId, label: &str) -> bool {
    settings.queues[id].find_partition(label).is_some()
}

/// Whether the capacity of queue `id` for `resource` has the same type as `capacity_mode`.
pub(super) fn has_capacity_mode(
    settings: &Settings,
    id: QueueId,
    label: &str,
    resource: usize,
    capacity_mode: CapacityValue,
) -> bool {
    settings
        .get_capacity_value(id, label, resource)
        .has_same_mode(capacity_mode)
}
