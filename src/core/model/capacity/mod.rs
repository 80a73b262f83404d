//! The effective resources of each queue in each partition, after the nodes have registered.
//!
//! Works on typed settings and partition totals, and computes results even for settings that Hadoop
//! rejects. Knows nothing of XML or of diagnostics.

mod legacy;
mod nominal;
mod partition;
mod startup;
#[cfg(test)]
mod tests;
mod vectors;

pub(crate) use nominal::compute_nominal_fractions;
pub use nominal::{NominalCapacities, compute_nominal_capacities};
pub use partition::PartitionResources;
pub(crate) use partition::{CalculationBasis, CapacityAdjustment};
pub(crate) use startup::StartupPartition;

use super::settings::Settings;
use crate::Result;
use crate::base::input_limits;
use crate::resource::cluster::ClusterTotals;

/// A warning of the vector calculation (`QueueUpdateWarning.QueueUpdateWarningType`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum QueueUpdateWarning {
    /// The children's absolute resources were scaled down to fit the parent.
    BranchDownscaled,
    /// Part of the queue's effective minimum is assigned to no child.
    BranchUnderutilized,
    /// The effective minimum was reduced to the effective maximum.
    QueueExceedsMaxResource,
    /// The effective maximum was reduced to the parent's.
    QueueMaxResourceExceedsParent,
    /// The effective minimum was reduced to the remainder after earlier siblings.
    QueueOverutilized,
    /// The effective minimum of some resource type is 0.
    QueueZeroResource,
}

/// The default partition, the cluster's labels, then the labels that only keys name.
pub(crate) fn list_partition_labels<'a>(
    settings: &'a Settings,
    totals: &'a ClusterTotals,
) -> Result<Vec<&'a str>> {
    let labels_without_nodes = settings
        .labels
        .iter()
        .map(|label| label.as_str())
        .filter(|label| totals.find_partition(label).is_none());
    let labels: Vec<_> = totals
        .partitions
        .iter()
        .map(|partition| partition.label.as_str())
        .chain(labels_without_nodes)
        .collect();
    let values_per_queue = labels.len() * settings.types.len();
    let value_count = settings.tree.queue_count().saturating_mul(values_per_queue);
    input_limits::EFFECTIVE_RESOURCE_VALUES.check_count(value_count)?;
    Ok(labels)
}

pub(crate) fn compute_partition_resources(
    startup: &StartupPartition,
    totals: &ClusterTotals,
) -> PartitionResources {
    let settings = startup.settings;
    let total = totals.find_partition(startup.label).map_or_else(
        || settings.types.create_zero_resource(),
        |partition| partition.resource.clone(),
    );
    let mut partition = PartitionResources::from_startup(startup, total);
    if !settings.is_legacy_mode() {
        vectors::compute_vector_resources(startup, &mut partition);
    } else if totals.node_count > 0 || !settings.version.uses_parent_labels() {
        legacy::compute_legacy_resources(startup, &totals.cluster_resource, &mut partition);
    }
    partition
}

impl QueueUpdateWarning {
    pub(crate) const ALL: [Self; 6] = [
        Self::BranchDownscaled,
        Self::BranchUnderutilized,
        Self::QueueExceedsMaxResource,
        Self::QueueMaxResourceExceedsParent,
        Self::QueueOverutilized,
        Self::QueueZeroResource,
    ];

    /// The name of Hadoop's enum constant.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BranchDownscaled => "BRANCH_DOWNSCALED",
            Self::BranchUnderutilized => "BRANCH_UNDERUTILIZED",
            Self::QueueExceedsMaxResource => "QUEUE_EXCEEDS_MAX_RESOURCE",
            Self::QueueMaxResourceExceedsParent => "QUEUE_MAX_RESOURCE_EXCEEDS_PARENT",
            Self::QueueOverutilized => "QUEUE_OVERUTILIZED",
            Self::QueueZeroResource => "QUEUE_ZERO_RESOURCE",
        }
    }
}
