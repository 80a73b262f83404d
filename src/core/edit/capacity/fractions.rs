//! A queue's guarantee as a fraction of its parent or its partition. Reads an analysis only.

use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::capacity::{CapacityAdjustment, PartitionResources, compute_nominal_fractions};

/// The fraction of `parent`, from 0 to 1, of each child.
///
/// Configured shares are preferred to effective resources, because they have no rounding error.
/// Returns `None` if effective resources are required and the partition has no nodes.
pub(crate) fn compute_parent_fractions(
    analysis: &Analysis,
    parent: QueueId,
    label: &str,
    resource: usize,
) -> Option<Vec<f64>> {
    let children = analysis.tree().iter_children(parent);
    let nominal = compute_nominal_fractions(&analysis.settings, parent, label, resource);
    let Some(partition) = analysis.find_partition_with_nodes(label) else {
        return nominal;
    };
    if nominal.is_some()
        && !children
            .clone()
            .any(|id| is_share_reduced(partition, id, resource))
    {
        return nominal;
    }
    let parent_amount = (partition.get_effective_min(parent)[resource] as f64).max(1.0);
    let compute_fraction = |id| partition.get_effective_min(id)[resource] as f64 / parent_amount;
    Some(children.map(compute_fraction).collect())
}

/// The fraction of the whole partition that queue `id` is guaranteed, or 0 if it is unknown.
pub(crate) fn compute_partition_fraction(
    analysis: &Analysis,
    id: QueueId,
    label: &str,
    resource: usize,
) -> f64 {
    let tree = analysis.tree();
    let mut product = 1.0;
    for ancestor in tree.iter_ancestors(id) {
        let queue = &tree[ancestor];
        if let Some(parent) = queue.parent {
            let fractions = compute_parent_fractions(analysis, parent, label, resource);
            product *= fractions.map_or(0.0, |fractions| fractions[queue.sibling_index]);
        }
    }
    product
}

/// Whether Hadoop gives queue `id` less than its configured share.
fn is_share_reduced(partition: &PartitionResources, id: QueueId, resource: usize) -> bool {
    let step = partition.get_calculation_step(id, resource);
    step.is_reduced_by_siblings() || step.adjustment == Some(CapacityAdjustment::ClampedToMaximum)
}
