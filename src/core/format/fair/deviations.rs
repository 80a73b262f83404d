//! The leaves whose effective minimum in the converted file differs from their steady fair share
//! by more than rounding, with the cause.
//!
//! Knows nothing of how the capacities were selected.

use super::allocations::AllocationFile;
use super::shares::{ConvertedResources, QueueFairShare, count_shared_types};
use crate::base::display::format_integer;
use crate::model::analysis::Analysis;
use crate::resource::MEMORY;

#[derive(Clone, Debug, PartialEq)]
pub struct ShareDeviation {
    pub queue: String,
    pub resource: String,
    pub steady_fair_share: i64,
    pub effective_min: i64,
    pub(crate) cause: String,
}

/// The constraints of a queue's ancestors, for one resource type.
#[derive(Clone, Copy, Default)]
struct AncestorConstraints {
    /// The maximum rounding error, summed over the ancestors.
    tolerance: i64,
    /// The nearest ancestor whose children's steady shares exceed its own.
    oversubscribed: Option<usize>,
    /// The nearest ancestor whose steady share exceeds its maximum, which root's
    /// `<maxResources>` or a minimum can cause.
    capped: Option<usize>,
}

impl ShareDeviation {
    pub(super) fn format_message(&self) -> String {
        let Self {
            queue,
            resource,
            cause,
            ..
        } = self;
        let share = format_integer(self.steady_fair_share);
        let effective_min = format_integer(self.effective_min);
        format!(
            "{queue} is guaranteed {effective_min} {resource} instead of its steady share of \
             {share}, as {cause}."
        )
    }
}

/// `analysis` is that of the converted file. A parent without children counts as a leaf, because
/// its children are auto-created.
pub(super) fn list_deviations(
    file: &AllocationFile,
    fair_shares: &[QueueFairShare],
    analysis: &Analysis,
) -> Vec<ShareDeviation> {
    let mut deviations = Vec::new();
    if analysis.totals.node_count == 0 {
        return deviations;
    }
    let types = analysis.settings.types.countable_types();
    for (type_index, resource_type) in types.iter().enumerate() {
        let constraints_by_queue =
            list_ancestor_constraints(file, fair_shares, analysis, type_index);
        for (index, queue) in file.queues.iter().enumerate() {
            let is_shared = queue.parent.is_some_and(|parent| {
                type_index < count_shared_types(fair_shares[parent].policy, types.len())
            });
            if !is_shared || !queue.children.is_empty() {
                continue;
            }
            let fair_share = &fair_shares[index];
            let Some(converted) = fair_share.find_converted_resources(analysis, type_index) else {
                continue;
            };
            let constraints = constraints_by_queue[index];
            let steady_fair_share = fair_share.share[type_index];
            if (converted.effective_min - steady_fair_share).abs() > constraints.tolerance {
                deviations.push(ShareDeviation {
                    queue: fair_share.path.clone(),
                    resource: resource_type.name.clone(),
                    steady_fair_share,
                    effective_min: converted.effective_min,
                    cause: describe_deviation_cause(
                        fair_shares,
                        index,
                        converted,
                        constraints,
                        analysis,
                        type_index,
                    ),
                });
            }
        }
    }
    deviations
}

/// By queue. The tolerance is 1 MB of memory for each sibling, and one unit of any other type for
/// each level.
fn list_ancestor_constraints(
    file: &AllocationFile,
    fair_shares: &[QueueFairShare],
    analysis: &Analysis,
    type_index: usize,
) -> Vec<AncestorConstraints> {
    // Amounts are rounded to `f32`, and percentages for Hadoop 3.3 to three decimal places.
    let precision = if analysis.settings.version.has_weights_and_vectors() {
        1_000_000
    } else {
        100_000
    };
    let mut constraints_by_queue = vec![AncestorConstraints::default(); file.queues.len()];
    for (index, queue) in file.queues.iter().enumerate() {
        let parent_share = fair_shares[index].share[type_index];
        let child_count = queue.children.len() as i64;
        let child_total = queue
            .children
            .iter()
            .map(|&child| fair_shares[child].share[type_index])
            .fold(0, i64::saturating_add);
        let mut constraints = constraints_by_queue[index];
        let rounding_error = if type_index == MEMORY { child_count } else { 1 };
        constraints.tolerance += rounding_error + parent_share / precision;
        if child_total > parent_share.saturating_add(child_count) {
            constraints.oversubscribed = Some(index);
        }
        let maximum = fair_shares[index]
            .find_converted_resources(analysis, type_index)
            .map_or(i64::MAX, |converted| converted.effective_max);
        if parent_share - constraints.tolerance > maximum {
            constraints.capped = Some(index);
        }
        for &child in &queue.children {
            constraints_by_queue[child] = constraints;
        }
    }
    constraints_by_queue
}

fn describe_deviation_cause(
    fair_shares: &[QueueFairShare],
    index: usize,
    converted: ConvertedResources,
    constraints: AncestorConstraints,
    analysis: &Analysis,
    type_index: usize,
) -> String {
    let fair_share = &fair_shares[index];
    let effective_min = converted.effective_min;
    let is_capped = effective_min >= converted.effective_max || constraints.capped.is_some();
    let has_memory = fair_share
        .find_converted_resources(analysis, MEMORY)
        .is_some_and(|memory| memory.effective_min > 0);
    let default_total = analysis
        .find_partition("")
        .map_or(0, |partition| partition.total[type_index]);
    let is_below_share = effective_min < fair_share.share[type_index];
    if is_below_share && default_total < analysis.totals.cluster_resource[type_index] {
        "the labeled nodes are outside the default partition".into()
    } else if is_below_share && is_capped {
        "a guarantee cannot exceed the maximum of an ancestor".into()
    } else if is_below_share && let Some(ancestor) = constraints.oversubscribed {
        format!(
            "the <minResources> below {} add up to more than it has",
            fair_shares[ancestor].path
        )
    } else if type_index != MEMORY && is_below_share && !has_memory {
        "a queue without memory is guaranteed no other resource".into()
    } else if !analysis.settings.version.has_weights_and_vectors() {
        "Hadoop 3.3 has one percentage for all resources, and those of siblings must add up to 100"
            .into()
    } else if !fair_share.is_leaf {
        "the <minResources> of declared leaves are met first".into()
    } else {
        "the Fair Scheduler's rounded shares add up to more or less than the parent has".into()
    }
}
