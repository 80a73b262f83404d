//! Lists every computed value that differs between two analyses, such as for two Hadoop versions.

use std::collections::BTreeMap;

use super::AnalysisDiff;
use crate::base::display::{format_integer, format_label_suffix};
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::resource::Resource;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueChange {
    pub queue: String,
    pub attribute: String,
    pub before: String,
    pub after: String,
}

impl AnalysisDiff<'_> {
    /// The changes in the queues that both analyses have.
    pub(crate) fn iter_value_changes(&self) -> impl Iterator<Item = ValueChange> {
        self.iter_common_queues().flat_map(|(old_id, new_id)| {
            // Of two queues with one path, Hadoop keeps the later.
            let old_tree = self.before.tree();
            let old_id = old_tree
                .find_queue_by_path(&old_tree[old_id].path)
                .unwrap_or(old_id);
            let comparison = QueueValueComparison {
                old: self.before,
                new: self.after,
                old_id,
                new_id,
                changes: Vec::new(),
            };
            comparison.collect_changes()
        })
    }
}

struct QueueValueComparison<'a> {
    old: &'a Analysis,
    new: &'a Analysis,
    old_id: QueueId,
    new_id: QueueId,
    changes: Vec<ValueChange>,
}

impl QueueValueComparison<'_> {
    fn collect_changes(mut self) -> Vec<ValueChange> {
        let old_state = self.old.settings.resolve_state(self.old_id);
        let new_state = self.new.settings.resolve_state(self.new_id);
        if old_state != new_state {
            self.add_change(
                "State".into(),
                format!("{old_state:?}"),
                format!("{new_state:?}"),
            );
        }
        if self.is_leaf_in_both_trees() {
            self.compare_leaf_limits();
        }
        self.compare_partitions();
        self.changes
    }

    fn is_leaf_in_both_trees(&self) -> bool {
        self.old.tree()[self.old_id].is_leaf() && self.new.tree()[self.new_id].is_leaf()
    }

    fn compare_leaf_limits(&mut self) {
        let old_limits = self.old.compute_application_limits(self.old_id);
        let new_limits = self.new.compute_application_limits(self.new_id);
        self.compare_counts(
            "Maximum applications",
            old_limits.per_queue,
            new_limits.per_queue,
        );
        self.compare_counts(
            "Maximum applications per user",
            old_limits.per_user,
            new_limits.per_user,
        );
        let old_allocation = self.old.compute_maximum_allocation(self.old_id);
        let new_allocation = self.new.compute_maximum_allocation(self.new_id);
        self.compare_resources("Maximum allocation", "", old_allocation, new_allocation);
    }

    fn compare_partitions(&mut self) {
        let Self {
            old,
            new,
            old_id,
            new_id,
            ..
        } = *self;
        let partitions_by_label: BTreeMap<_, _> = new
            .partitions
            .iter()
            .map(|partition| (partition.label.as_str(), partition))
            .collect();
        for (label, new_partition) in partitions_by_label {
            let Some(old_partition) = old.find_partition(label) else {
                continue;
            };
            let old_minimum = old_partition.get_effective_min_resource(old_id);
            let new_minimum = new_partition.get_effective_min_resource(new_id);
            self.compare_resources("Guaranteed", label, old_minimum, new_minimum);
            let old_maximum = old_partition.get_effective_max_resource(old_id);
            let new_maximum = new_partition.get_effective_max_resource(new_id);
            self.compare_resources("Maximum", label, old_maximum, new_maximum);
            if self.is_leaf_in_both_trees() {
                let old_limit = old.compute_am_limit(old_id, old_partition);
                let new_limit = new.compute_am_limit(new_id, new_partition);
                self.compare_resources("AM limit", label, old_limit, new_limit);
            }
        }
    }

    fn compare_counts(&mut self, title: &str, before: i32, after: i32) {
        if before != after {
            self.add_change(
                title.into(),
                format_integer(before.into()),
                format_integer(after.into()),
            );
        }
    }

    fn compare_resources(&mut self, title: &str, label: &str, before: Resource, after: Resource) {
        if before != after {
            self.add_change(
                format!("{title}{}", format_label_suffix(label)),
                self.old.settings.types.format_resource(&before),
                self.new.settings.types.format_resource(&after),
            );
        }
    }

    fn add_change(&mut self, attribute: String, before: String, after: String) {
        let queue = self.new.tree()[self.new_id].path.to_string();
        self.changes.push(ValueChange {
            queue,
            attribute,
            before,
            after,
        });
    }
}
