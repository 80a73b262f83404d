//! Compares two analyses, queue by queue. Knows nothing of applications or commands.

mod acl;
mod analysis_diff;
mod effective_values;
mod partitions;
mod queue_pairs;
mod settings;
mod snapshot;
mod value_changes;

pub(crate) use acl::EffectiveAcl;
pub(crate) use analysis_diff::AnalysisDiff;
pub(crate) use effective_values::{
    compute_effective_lifetimes, compute_effective_max_parallel_apps,
    compute_effective_user_weights,
};
pub(crate) use partitions::PartitionComparison;
pub use partitions::{PartitionCapacity, PartitionDiff};
pub(crate) use queue_pairs::{PathMapping, QueueIdMapping};
pub(crate) use settings::{
    ComparedSetting, SettingDiff, SettingsComparison, compare_cluster_settings,
};
pub(crate) use snapshot::AnalysisSnapshot;
pub use value_changes::ValueChange;
