//! The change in each leaf's effective minimum and maximum, for one resource type on one partition.
//!
//! Reads an [`Impact`]. Knows nothing of properties or plans.

use std::collections::BTreeSet;

use crate::QueuePath;
use crate::base::display::{format_label_suffix, pluralize};
use crate::edit::impact::{Impact, QueueIdentity};
use crate::format::report::format_csv;
use crate::model::diff::PartitionCapacity;
use crate::resource::ResourceType;

/// Has only queues without children, so that no amount is counted twice.
#[derive(Clone, Debug, PartialEq)]
pub struct CapacityDiffTable {
    pub(crate) label: String,
    pub resource_type: ResourceType,
    /// Sorted from the largest gain to the largest loss.
    pub rows: Vec<CapacityDiff>,
    pub unchanged_count: usize,
    /// The old configuration does not declare the resource type, so its amounts are all 0.
    is_new_resource_type: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CapacityDiff {
    pub path: QueuePath,
    /// Set if the queue was renamed or moved.
    pub previous_path: Option<QueuePath>,
    /// `None` if the old configuration has no such leaf.
    pub before: Option<EffectiveBounds>,
    /// `None` if the new configuration has no such leaf.
    pub after: Option<EffectiveBounds>,
}

/// A queue's effective minimum and maximum of one resource type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EffectiveBounds {
    pub min: i64,
    pub max: i64,
}

impl CapacityDiff {
    pub fn compute_min_delta(&self) -> i64 {
        self.after.unwrap_or_default().min - self.before.unwrap_or_default().min
    }
}

impl Impact {
    pub fn build_capacity_diff_table(
        &self,
        label: &str,
        resource_type: &ResourceType,
    ) -> CapacityDiffTable {
        let type_index = self
            .resource_types
            .iter()
            .position(|compared| compared.name == resource_type.name);
        let mut rows = Vec::new();
        for queue in &self.queues {
            let partition = queue
                .partitions
                .iter()
                .find(|partition| partition.label == label);
            let old_capacity = partition.and_then(|partition| partition.before.as_ref());
            let new_capacity = partition.and_then(|partition| partition.after.as_ref());
            let before = get_leaf_bounds(queue.before.as_ref(), old_capacity, type_index);
            let after = get_leaf_bounds(queue.after.as_ref(), new_capacity, type_index);
            let is_restructured =
                label.is_empty() && queue.before != queue.after && before.or(after).is_some();
            if is_restructured || before.unwrap_or_default() != after.unwrap_or_default() {
                rows.push(CapacityDiff {
                    path: queue.path().into(),
                    previous_path: queue.find_previous_path().cloned(),
                    before,
                    after,
                });
            }
        }
        rows.sort_by_key(|row| -row.compute_min_delta());
        CapacityDiffTable {
            label: label.into(),
            resource_type: resource_type.clone(),
            unchanged_count: self.leaf_count - rows.len(),
            rows,
            is_new_resource_type: self.new_type_names.contains(&resource_type.name),
        }
    }

    /// One table per resource type, for the default partition and each one where a queue differs.
    pub fn list_capacity_diffs(&self) -> Vec<CapacityDiffTable> {
        let mut labels = BTreeSet::from([""]);
        for partition in self.queues.iter().flat_map(|queue| &queue.partitions) {
            labels.insert(partition.label.as_str());
        }
        let mut tables = Vec::new();
        for label in labels {
            for resource_type in self.resource_types.iter() {
                tables.push(self.build_capacity_diff_table(label, resource_type));
            }
        }
        tables
    }
}

impl CapacityDiffTable {
    /// `None` if no effective minimum changes.
    pub fn format_summary(&self) -> Option<String> {
        let mut clauses = Vec::new();
        clauses.extend(self.describe_deltas(1, "gain"));
        clauses.extend(self.describe_deltas(-1, "lose"));
        if clauses.is_empty() {
            return None;
        }
        let changes = clauses.join(", and ");
        let label_suffix = format_label_suffix(&self.label);
        let type_note = if self.is_new_resource_type {
            ", which the old files do not declare"
        } else {
            ""
        };
        Some(format!("{changes}{label_suffix}{type_note}."))
    }

    /// A clause with `verb` for the rows whose delta has `sign`.
    fn describe_deltas(&self, sign: i64, verb: &str) -> Option<String> {
        let rows: Vec<_> = self
            .rows
            .iter()
            .filter(|row| row.compute_min_delta().signum() == sign)
            .collect();
        let total = rows.iter().map(|row| row.compute_min_delta().abs()).sum();
        let amount = self.resource_type.format_amount(total);
        match rows[..] {
            [] => None,
            [row] => Some(format!("{} {verb}s {amount}", row.path)),
            _ => {
                let queues = pluralize(rows.len(), "queue");
                Some(format!("{queues} {verb} {amount}"))
            }
        }
    }
}

pub fn format_capacity_diffs_csv(tables: &[CapacityDiffTable]) -> String {
    let header = [
        "queue",
        "label",
        "resource",
        "minBefore",
        "minAfter",
        "maxBefore",
        "maxAfter",
    ];
    let rows = tables
        .iter()
        .flat_map(|table| table.rows.iter().map(|row| build_csv_row(table, row)));
    format_csv(&header, rows)
}

fn build_csv_row(table: &CapacityDiffTable, row: &CapacityDiff) -> Vec<String> {
    vec![
        row.path.to_string(),
        table.label.clone(),
        table.resource_type.name.clone(),
        row.before.map_or_default(|bounds| bounds.min.to_string()),
        row.after.map_or_default(|bounds| bounds.min.to_string()),
        row.before.map_or_default(|bounds| bounds.max.to_string()),
        row.after.map_or_default(|bounds| bounds.max.to_string()),
    ]
}

/// `None` if the queue does not exist or has children.
fn get_leaf_bounds(
    identity: Option<&QueueIdentity>,
    capacity: Option<&PartitionCapacity>,
    type_index: Option<usize>,
) -> Option<EffectiveBounds> {
    if identity?.has_children {
        return None;
    }
    let (Some(capacity), Some(index)) = (capacity, type_index) else {
        return Some(EffectiveBounds::default());
    };
    Some(EffectiveBounds {
        min: capacity.effective_min[index],
        max: capacity.effective_max[index],
    })
}
