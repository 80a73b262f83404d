//! Compares the analyses before and after a conversion. Knows nothing of the editor.

use super::MAX_RELATIVE_ERROR;
use crate::base::display::format_label_suffix;
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::edit::settings_lookup::has_capacity_mode;
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::model::settings::{CapacityValue, Settings};
use crate::resource::MEMORY;
use crate::{Error, Result};

/// The change that a leaf may always have, however small the partition is.
const MIN_TOLERANCE_MB: f64 = 2.0;
/// The relative error that Hadoop allows in a sum of percentages. Weights cannot express it.
const SUM_PRECISION: f64 = 5e-4;

/// Rejects a conversion that adds a startup error.
pub(super) fn validate_conversion_startup(before: &Analysis, after: &Analysis) -> Result<()> {
    let Some(diagnostic) = after.list_new_errors(before).next() else {
        return Ok(());
    };
    let version = after.settings.version;
    let stays_legacy = before.settings.is_legacy_mode() && after.settings.is_legacy_mode();
    let suggestion = if stays_legacy && version.has_weights_and_vectors() {
        "; convert from root, or disable legacy queue mode"
    } else {
        ""
    };
    Err(Error::rejected_command(format!(
        "Hadoop {version} would reject the result. {}{suggestion}",
        diagnostic.message.trim_end_matches('.')
    )))
}

/// Rejects a conversion that changes a leaf's guaranteed memory on `old_partition`.
pub(super) fn validate_leaf_guarantees(
    before: &Analysis,
    old_partition: &PartitionResources,
    after: &Analysis,
    subtree_root: QueueId,
) -> Result<()> {
    let Some(new_partition) = after.find_partition(&old_partition.label) else {
        return Ok(());
    };
    let tree = before.tree();
    let memory_type = &before.settings.types[MEMORY];
    for leaf in tree
        .get_subtree_ids(subtree_root)
        .filter(|&id| !tree.has_children(id))
    {
        let old_memory = old_partition.get_effective_min(leaf)[MEMORY];
        let new_memory = new_partition.get_effective_min(leaf)[MEMORY];
        let tolerance = compute_leaf_tolerance(&before.settings, old_partition, leaf);
        if new_memory.abs_diff(old_memory) as f64 <= tolerance {
            continue;
        }
        let mut message = format!(
            "the guarantee of {}{} would change from {} to {}",
            tree[leaf].path,
            format_label_suffix(&old_partition.label),
            memory_type.format_exact_amount(old_memory),
            memory_type.format_exact_amount(new_memory)
        );
        let compute_unassigned = |id| compute_unassigned_memory(tree, old_partition, id);
        let ancestors = tree
            .iter_ancestors(leaf)
            .skip(1)
            .filter(|&id| id >= subtree_root);
        if let Some(ancestor) = ancestors.max_by_key(|&id| compute_unassigned(id))
            && compute_unassigned(ancestor) > 0
        {
            message += &format!(
                ", because this capacity mode cannot leave {} of {} unassigned",
                memory_type.format_exact_amount(compute_unassigned(ancestor)),
                tree[ancestor].path
            );
        }
        return Err(Error::rejected_command(message));
    }
    Ok(())
}

/// The number of MB by which the guarantee of `leaf` may change.
fn compute_leaf_tolerance(
    settings: &Settings,
    partition: &PartitionResources,
    leaf: QueueId,
) -> f64 {
    let is_legacy_percent = |&id: &QueueId| {
        id != QueueId::ROOT
            && settings.is_legacy_mode()
            && has_capacity_mode(
                settings,
                id,
                &partition.label,
                MEMORY,
                CapacityValue::PERCENT,
            )
    };
    let level_count = settings
        .tree
        .iter_ancestors(leaf)
        .filter(is_legacy_percent)
        .count();
    let sum_error =
        SUM_PRECISION * level_count as f64 * partition.get_effective_min(leaf)[MEMORY] as f64;
    let rounding_error = MAX_RELATIVE_ERROR * partition.total[MEMORY] as f64;
    rounding_error.max(MIN_TOLERANCE_MB).max(sum_error)
}

fn compute_unassigned_memory(
    tree: &QueueTree,
    partition: &PartitionResources,
    parent: QueueId,
) -> i64 {
    let get_memory = |id| partition.get_effective_min(id)[MEMORY];
    get_memory(parent) - tree.iter_children(parent).map(get_memory).sum::<i64>()
}
