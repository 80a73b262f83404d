//! Compares a queue's effective minimum and maximum on every partition.

use super::AnalysisSnapshot;
use crate::base::display::format_percent;
use crate::config::keys::{Key, format_label_key};
use crate::config::queue_tree::QueueId;
use crate::model::capacity::{NominalCapacities, PartitionResources, compute_nominal_capacities};
use crate::model::settings::QueueCapacities;
use crate::resource::{MEMORY, ResourceType};

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionDiff {
    /// Empty for the default partition.
    pub label: String,
    /// `None` on the side that has no such queue.
    pub before: Option<PartitionCapacity>,
    pub after: Option<PartitionCapacity>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionCapacity {
    /// The unexpanded values of the two properties. Empty if unset.
    pub capacity: String,
    pub maximum_capacity: String,
    pub effective_min: Vec<i64>,
    pub effective_max: Vec<i64>,
    /// Where neither side has nodes on the partition, this is compared instead of the effective
    /// resources.
    pub nominal: Option<NominalCapacity>,
}

/// Percentages of the partition, or the configured absolute resources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NominalCapacity {
    pub(crate) minimum: String,
    pub(crate) maximum: String,
}

impl PartitionDiff {
    /// The increase in the effective minimum of the resource type at `resource_index`.
    pub fn compute_guarantee_delta(&self, resource_index: usize) -> i64 {
        let get_minimum = |side: &Option<PartitionCapacity>| {
            side.as_ref()
                .map_or(0, |side| side.effective_min[resource_index])
        };
        get_minimum(&self.after) - get_minimum(&self.before)
    }
}

pub(crate) struct PartitionComparison<'a> {
    resource_types: Vec<ResourceType>,
    partitions: Vec<ComparedPartition<'a>>,
}

/// Returns a queue's effective minimum or maximum, by resource index.
type EffectiveResourceGetter = fn(&PartitionResources, QueueId) -> &[i64];

struct ComparedPartition<'a> {
    before: PartitionSnapshot<'a>,
    after: PartitionSnapshot<'a>,
}

struct PartitionSnapshot<'a> {
    snapshot: AnalysisSnapshot<'a>,
    label: &'a str,
    partition: Option<&'a PartitionResources>,
    /// For each compared resource type, its index on this side.
    resource_indexes: Vec<Option<usize>>,
    /// Present if neither side has nodes on the partition.
    nominal_shares: Option<NominalCapacities>,
}

impl<'a> PartitionComparison<'a> {
    pub(crate) fn new(before: AnalysisSnapshot<'a>, after: AnalysisSnapshot<'a>) -> Self {
        let new_types = &after.analysis.settings.types;
        let mut resource_types = new_types.countable_types().to_vec();
        for old_type in before.analysis.settings.types.countable_types() {
            if new_types.find_index(&old_type.name).is_none() {
                resource_types.push(old_type.clone());
            }
        }

        let old_partitions = before.analysis.partitions.iter();
        let removed_partitions = old_partitions
            .filter(|partition| after.analysis.find_partition(&partition.label).is_none());
        let mut partitions = Vec::new();
        for partition in after.analysis.partitions.iter().chain(removed_partitions) {
            let label = partition.label.as_str();
            let has_nodes = before.analysis.find_partition_with_nodes(label).is_some()
                || after.analysis.find_partition_with_nodes(label).is_some();
            partitions.push(ComparedPartition {
                before: PartitionSnapshot::new(before, label, &resource_types, has_nodes),
                after: PartitionSnapshot::new(after, label, &resource_types, has_nodes),
            });
        }
        Self {
            resource_types,
            partitions,
        }
    }

    /// The partitions on which the queue's configured or effective capacities differ. With
    /// `includes_equal`, also the others that it has properties for.
    pub(crate) fn compare_queue(
        &self,
        old_id: Option<QueueId>,
        new_id: Option<QueueId>,
        includes_equal: bool,
    ) -> Vec<PartitionDiff> {
        let mut diffs = Vec::new();
        for partition in &self.partitions {
            let ComparedPartition { before, after } = partition;
            let is_always_listed = includes_equal && after.get_capacities(new_id).is_some();
            if is_always_listed || !partition.is_queue_unchanged(old_id, new_id) {
                diffs.push(PartitionDiff {
                    label: after.label.into(),
                    before: old_id.map(|id| before.read_capacity(id)),
                    after: new_id.map(|id| after.read_capacity(id)),
                });
            }
        }
        diffs
    }

    pub(crate) fn into_resource_types(self) -> Vec<ResourceType> {
        self.resource_types
    }
}

impl ComparedPartition<'_> {
    fn is_queue_unchanged(&self, old_id: Option<QueueId>, new_id: Option<QueueId>) -> bool {
        let Self { before, after } = self;
        let are_amounts_equal = |get_amounts: EffectiveResourceGetter| {
            let old_amounts = before.read_amounts(old_id, get_amounts);
            old_amounts.eq(after.read_amounts(new_id, get_amounts))
        };
        before.get_capacities(old_id) == after.get_capacities(new_id)
            && are_amounts_equal(PartitionResources::get_effective_min)
            && are_amounts_equal(PartitionResources::get_effective_max)
            && before.compute_nominal_capacity(old_id) == after.compute_nominal_capacity(new_id)
    }
}

impl<'a> PartitionSnapshot<'a> {
    fn new(
        snapshot: AnalysisSnapshot<'a>,
        label: &'a str,
        resource_types: &[ResourceType],
        has_nodes: bool,
    ) -> Self {
        let settings = &snapshot.analysis.settings;
        Self {
            snapshot,
            label,
            partition: snapshot.analysis.find_partition(label),
            resource_indexes: resource_types
                .iter()
                .map(|resource_type| settings.types.find_index(&resource_type.name))
                .collect(),
            nominal_shares: (!has_nodes)
                .then(|| compute_nominal_capacities(settings, label, MEMORY)),
        }
    }

    fn get_capacities(&self, id: Option<QueueId>) -> Option<&'a QueueCapacities> {
        self.snapshot.analysis.settings.queues[id?].find_partition(self.label)
    }

    /// Yields 0 for a queue, partition or resource type that this side lacks.
    fn read_amounts(
        &self,
        id: Option<QueueId>,
        get_amounts: EffectiveResourceGetter,
    ) -> impl Iterator<Item = i64> {
        let amounts = self
            .partition
            .zip(id)
            .map(|(partition, id)| get_amounts(partition, id));
        self.resource_indexes
            .iter()
            .map(move |&index| match (amounts, index) {
                (Some(amounts), Some(index)) => amounts[index],
                _ => 0,
            })
    }

    /// `None` if the partition has nodes, or if the queue has no property for the label.
    fn compute_nominal_capacity(&self, id: Option<QueueId>) -> Option<NominalCapacity> {
        let shares = self.nominal_shares.as_ref()?;
        self.get_capacities(id)?;
        let id = id?;
        let partition = self.partition?;
        let settings = &self.snapshot.analysis.settings;
        let absolute_maximum = settings.find_inherited_setting(id, |queue| {
            queue.find_partition(self.label)?.absolute_max.as_ref()
        });
        let maximum = match absolute_maximum {
            Some((_, maximum)) => settings.types.format_resource(&maximum.resource),
            None if settings.is_absolute(id) => format_percent(1.0),
            None => format_percent(partition.get_absolute_max_capacity(id).into()),
        };
        let minimum = shares[id].map_or_else(|| self.read_key(id, Key::Capacity), format_percent);
        Some(NominalCapacity { minimum, maximum })
    }

    fn read_capacity(&self, id: QueueId) -> PartitionCapacity {
        let build_zero_capacity = || NominalCapacity {
            minimum: format_percent(0.0),
            maximum: format_percent(0.0),
        };
        let mut nominal = self.compute_nominal_capacity(Some(id));
        if self.nominal_shares.is_some() {
            nominal.get_or_insert_with(build_zero_capacity);
        }
        PartitionCapacity {
            capacity: self.read_key(id, Key::Capacity),
            maximum_capacity: self.read_key(id, Key::MaximumCapacity),
            effective_min: self
                .read_amounts(Some(id), PartitionResources::get_effective_min)
                .collect(),
            effective_max: self
                .read_amounts(Some(id), PartitionResources::get_effective_max)
                .collect(),
            nominal,
        }
    }

    fn read_key(&self, id: QueueId, key: Key) -> String {
        let name = format_label_key(&self.snapshot.analysis.tree()[id].path, self.label, key);
        self.snapshot
            .configuration
            .get_raw_value(&name)
            .unwrap_or_default()
            .trim()
            .into()
    }
}
