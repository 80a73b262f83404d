//! Summarizes the resource changes of an impact. It compares nothing itself.

use super::display::ResourceBound;
use super::{Impact, QueueDiff};
use crate::base::display::{format_label_suffix, pluralize};

/// The change of one queue on one partition, for the first resource that differs.
#[derive(Clone, Copy)]
struct ResourceChange<'a> {
    path: &'a str,
    label: &'a str,
    resource: usize,
    delta: i64,
}

impl Impact {
    /// A summary of the leaves that both sides have.
    pub fn summarize_resources(&self) -> String {
        let is_leaf_on_both_sides = |queue: &&QueueDiff| {
            queue
                .before
                .as_ref()
                .zip(queue.after.as_ref())
                .is_some_and(|(old, new)| !old.has_children && !new.has_children)
        };
        let list_partitions = || self.queues.iter().flat_map(|queue| &queue.partitions);
        if list_partitions().all(|partition| partition.before == partition.after) {
            return "No guarantee or maximum changes.".into();
        }
        if list_partitions()
            .flat_map(|partition| &partition.after)
            .all(|capacity| capacity.nominal.is_some())
        {
            return "There are no nodes, so only the settings are compared.".into();
        }
        let leaves = self.queues.iter().filter(is_leaf_on_both_sides);
        let guarantees = self.describe_largest_change(leaves, ResourceBound::Minimum, "leaf queue");
        if let Some(summary) = guarantees {
            return summary;
        }
        let is_removed_leaf = |queue: &QueueDiff| {
            queue.before.as_ref().is_some_and(|old| !old.has_children)
                && !is_leaf_on_both_sides(&queue)
        };
        if self.queues.iter().any(is_removed_leaf) {
            "The remaining leaf queues keep their guarantees.".into()
        } else {
            "The existing leaf queues keep their guarantees.".into()
        }
    }

    /// A summary of the maxima of the queues that both sides have. `None` if none changes.
    pub fn summarize_maxima(&self) -> Option<String> {
        self.describe_largest_change(self.queues.iter(), ResourceBound::Maximum, "queue")
    }

    /// Describes the largest change of the first resource type that has one, and counts the other
    /// changed queues.
    fn describe_largest_change<'a>(
        &self,
        queues: impl Iterator<Item = &'a QueueDiff>,
        bound: ResourceBound,
        queue_noun: &str,
    ) -> Option<String> {
        let mut changes = self.list_resource_changes(queues, bound);
        let largest = *changes
            .iter()
            .min_by_key(|change| (change.resource, -change.delta.abs()))?;
        let resource_type = &self.resource_types[largest.resource];
        let amount = match largest.delta.abs() {
            amount @ ..1024 => resource_type.format_exact_amount(amount),
            amount => resource_type.format_amount(amount),
        };
        let direction = if largest.delta < 0 { "falls" } else { "rises" };
        let mut summary = format!(
            "The {} of {}{} {direction} by {amount}.",
            bound.display_name(),
            largest.path,
            format_label_suffix(largest.label)
        );
        changes.dedup_by_key(|change| change.path);
        if changes.len() > 1 {
            let others = pluralize(changes.len() - 1, &format!("other {queue_noun}"));
            let verb = if changes.len() == 2 { "gets" } else { "get" };
            summary += &format!(
                " {others} also {verb} a different {}.",
                bound.display_name()
            );
        }
        Some(summary)
    }

    fn list_resource_changes<'a>(
        &self,
        queues: impl Iterator<Item = &'a QueueDiff>,
        bound: ResourceBound,
    ) -> Vec<ResourceChange<'a>> {
        let mut changes = Vec::new();
        for queue in queues {
            for partition in &queue.partitions {
                let (Some(before), Some(after)) = (&partition.before, &partition.after) else {
                    continue;
                };
                let old = bound.select_amounts(before);
                let new = bound.select_amounts(after);
                let mut resources = 0..self.resource_types.len();
                if let Some(resource) = resources.find(|&index| old[index] != new[index]) {
                    changes.push(ResourceChange {
                        path: queue.path(),
                        label: &partition.label,
                        resource,
                        delta: new[resource] - old[resource],
                    });
                }
            }
        }
        changes
    }
}
