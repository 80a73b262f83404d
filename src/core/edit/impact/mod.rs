//! Compares a cluster before and after a change: resources, inherited settings, ACLs and placement.
//!
//! Works on two analyses and a mapping of their queues. Knows nothing of commands or rollouts.

mod applications;
mod display;
mod placement;
mod summary;

pub use display::{ImpactCategory, ImpactRow};

use crate::QueuePath;
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::diff;
use crate::model::diff::{
    AnalysisDiff, AnalysisSnapshot, PartitionDiff, PathMapping, SettingDiff, SettingsComparison,
};
use crate::resource::ResourceType;
use crate::scheduler::workload::Workload;
use applications::ApplicationDiff;
use index_vec::{IndexVec, index_vec};
use placement::PlacementDiff;

/// Both sides have the same jobs and tests in the same order, but their queue names may differ.
#[derive(Clone, Copy)]
pub(crate) struct ComparedWorkloads<'a> {
    pub(crate) before: &'a Workload,
    pub(crate) after: &'a Workload,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Impact {
    /// The countable types of both sides, in the order of every vector in this impact.
    pub resource_types: Vec<ResourceType>,
    /// The queues that differ in anything, in tree order, with the removed ones last.
    pub queues: Vec<QueueDiff>,
    /// The global settings that affect admission.
    pub(crate) cluster_settings: Vec<SettingDiff>,
    pub(crate) placements: Vec<PlacementDiff>,
    /// Saved jobs and placement tests.
    pub applications: Vec<ApplicationDiff>,
    /// The first new startup error.
    pub start_error: Option<String>,
    /// The number of queues that are a leaf on either side.
    pub(crate) leaf_count: usize,
    /// The resource types that the earlier side does not count.
    pub(crate) new_type_names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueueDiff {
    /// `None` for an added queue.
    pub(crate) before: Option<QueueIdentity>,
    /// `None` for a removed queue.
    pub(crate) after: Option<QueueIdentity>,
    pub partitions: Vec<PartitionDiff>,
    pub(crate) settings: Vec<SettingDiff>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueueIdentity {
    pub(crate) path: QueuePath,
    pub(crate) has_children: bool,
}

impl Impact {
    pub(crate) fn from_snapshots(
        before: AnalysisSnapshot,
        after: AnalysisSnapshot,
        path_mapping: PathMapping,
        workloads: ComparedWorkloads,
    ) -> Self {
        let analysis_diff = AnalysisDiff::new(before.analysis, after.analysis, path_mapping);
        let pairs = &analysis_diff.pairs;
        let partition_comparison = diff::PartitionComparison::new(before, after);
        let settings_comparison = SettingsComparison::new(before, after, pairs);
        let tree = after.analysis.tree();
        let mut queues = Vec::new();
        let mut leaf_count = 0;
        let mut has_resource_change: IndexVec<QueueId, _> = index_vec![false; tree.queue_count()];
        for (old_id, new_id) in pairs.iter() {
            let mut diff = QueueDiff {
                before: old_id.map(|id| QueueIdentity::from_analysis(before.analysis, id)),
                after: new_id.map(|id| QueueIdentity::from_analysis(after.analysis, id)),
                partitions: Vec::new(),
                settings: Vec::new(),
            };
            diff.partitions =
                partition_comparison.compare_queue(old_id, new_id, diff.before != diff.after);
            if let Some(new_id) = new_id {
                let is_inherited = tree[new_id]
                    .parent
                    .is_some_and(|parent| has_resource_change[parent]);
                has_resource_change[new_id] = is_inherited || !diff.partitions.is_empty();
                diff.settings = settings_comparison.compare_queue(new_id);
                diff.settings.extend(
                    settings_comparison.compare_derived_limits(new_id, has_resource_change[new_id]),
                );
            }
            let mut sides = diff.before.iter().chain(&diff.after);
            if sides.any(|queue| !queue.has_children) {
                leaf_count += 1;
            }
            if diff.before != diff.after || !diff.partitions.is_empty() || !diff.settings.is_empty()
            {
                queues.push(diff);
            }
        }
        let resource_types = partition_comparison.into_resource_types();
        let mut new_type_names: Vec<_> = resource_types
            .iter()
            .map(|resource| resource.name.clone())
            .collect();
        new_type_names.retain(|name| before.analysis.settings.types.find_index(name).is_none());
        let first_new_error = after.analysis.list_new_errors(before.analysis).next();
        Self {
            resource_types,
            queues,
            cluster_settings: diff::compare_cluster_settings(before, after),
            placements: placement::compare_placements(before, after, &analysis_diff),
            applications: applications::compare_admission(before, after, &analysis_diff, workloads),
            start_error: first_new_error.map(|error| error.message.clone()),
            leaf_count,
            new_type_names,
        }
    }
}

impl QueueDiff {
    /// The path after the change, or the last one of a removed queue.
    pub fn path(&self) -> &str {
        self.after
            .as_ref()
            .or(self.before.as_ref())
            .map_or("", |queue| &queue.path)
    }

    /// The earlier path of a queue that was renamed or moved.
    pub(crate) fn find_previous_path(&self) -> Option<&QueuePath> {
        let (before, after) = self.before.as_ref().zip(self.after.as_ref())?;
        (before.path != after.path).then_some(&before.path)
    }
}

impl QueueIdentity {
    fn from_analysis(analysis: &Analysis, id: QueueId) -> Self {
        let tree = analysis.tree();
        Self {
            path: tree[id].path.clone(),
            has_children: tree.has_children(id),
        }
    }
}
