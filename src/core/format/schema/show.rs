//! The output of `show`: every queue's resources and limits, under Hadoop's names.

use std::collections::{BTreeMap, BTreeSet};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::problems::{ProblemReport, StartupReport};
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::capacity::{PartitionResources, QueueUpdateWarning};
use crate::model::settings::QueueState;
use crate::resource::{Resource, ResourceTypes};

#[derive(Serialize)]
pub struct ShowReport<'a> {
    #[serde(flatten)]
    pub report: CapacityReport<'a>,
    #[serde(rename = "problems")]
    pub problems: Vec<ProblemReport<'a>>,
}

#[derive(Serialize)]
pub struct CapacityReport<'a> {
    #[serde(flatten)]
    pub(crate) startup: StartupReport,
    /// By path. Provisional unless the ResourceManager starts.
    #[serde(rename = "queues")]
    pub(crate) queues: BTreeMap<&'a str, QueueReport<'a>>,
    /// `KIND queue`, sorted.
    #[serde(rename = "warnings")]
    pub(crate) warnings: BTreeSet<String>,
}

#[derive(Serialize)]
pub(crate) struct QueueReport<'a> {
    #[serde(rename = "leaf")]
    pub(crate) is_leaf: bool,
    #[serde(rename = "autoCreated", skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_auto_created: bool,
    #[serde(rename = "state")]
    pub(crate) state: &'static str,
    #[serde(rename = "maxApplications", skip_serializing_if = "Option::is_none")]
    pub(crate) max_applications: Option<i32>,
    #[serde(
        rename = "maxApplicationsPerUser",
        skip_serializing_if = "Option::is_none"
    )]
    pub(crate) max_applications_per_user: Option<i32>,
    #[serde(rename = "maximumAllocation", skip_serializing_if = "Option::is_none")]
    pub(crate) maximum_allocation: Option<NamedResource<'a>>,
    #[serde(rename = "partitions")]
    pub(crate) partitions: BTreeMap<&'a str, PartitionReport<'a>>,
}

#[derive(Serialize)]
pub(crate) struct PartitionReport<'a> {
    #[serde(rename = "effectiveMin")]
    pub(crate) effective_min: NamedResource<'a>,
    #[serde(rename = "effectiveMax")]
    pub(crate) effective_max: NamedResource<'a>,
    #[serde(rename = "absoluteCapacity")]
    pub(crate) absolute_capacity: f32,
    #[serde(rename = "absoluteMaxCapacity")]
    pub(crate) absolute_max_capacity: f32,
    #[serde(rename = "amLimit", skip_serializing_if = "Option::is_none")]
    pub(crate) am_limit: Option<NamedResource<'a>>,
}

/// A vector that serializes as an object, in the types' order.
pub(crate) struct NamedResource<'a> {
    types: &'a ResourceTypes,
    amounts: Resource,
}

impl<'a> CapacityReport<'a> {
    pub fn from_analysis(analysis: &'a Analysis) -> Self {
        let tree = analysis.tree();
        let mut queues = BTreeMap::new();
        let mut warnings = BTreeSet::new();
        for id in tree.ids() {
            let path = tree[id].path.as_str();
            queues.insert(path, QueueReport::new(analysis, id));
            for warning in QueueUpdateWarning::ALL {
                let mut partitions = analysis.partitions.iter();
                if partitions.any(|partition| partition.has_warning(id, warning)) {
                    warnings.insert(format!("{} {path}", warning.name()));
                }
            }
        }
        Self {
            startup: StartupReport::from_analysis(analysis),
            queues,
            warnings,
        }
    }
}

impl<'a> QueueReport<'a> {
    fn new(analysis: &'a Analysis, id: QueueId) -> Self {
        let is_leaf = analysis.tree()[id].is_leaf();
        let limits = is_leaf.then(|| analysis.compute_application_limits(id));
        let to_named = |amounts| NamedResource::new(&analysis.settings.types, amounts);
        let build_report = |partition: &PartitionResources| PartitionReport {
            effective_min: to_named(partition.get_effective_min_resource(id)),
            effective_max: to_named(partition.get_effective_max_resource(id)),
            absolute_capacity: partition.get_absolute_capacity(id),
            absolute_max_capacity: partition.get_absolute_max_capacity(id),
            am_limit: is_leaf.then(|| to_named(analysis.compute_am_limit(id, partition))),
        };
        Self {
            is_leaf,
            is_auto_created: analysis.tree()[id].is_auto_created,
            state: encode_queue_state(analysis.settings.resolve_state(id)),
            max_applications: limits.map(|limits| limits.per_queue),
            max_applications_per_user: limits.map(|limits| limits.per_user),
            maximum_allocation: is_leaf.then(|| to_named(analysis.compute_maximum_allocation(id))),
            partitions: analysis
                .partitions
                .iter()
                .map(|partition| (partition.label.as_str(), build_report(partition)))
                .collect(),
        }
    }
}

impl<'a> NamedResource<'a> {
    pub(super) fn new(types: &'a ResourceTypes, amounts: Resource) -> Self {
        Self { types, amounts }
    }
}

impl Serialize for NamedResource<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.types.len()))?;
        for (name, amount) in self.types.iter_named_amounts(&self.amounts) {
            map.serialize_entry(name, &amount)?;
        }
        map.end()
    }
}

fn encode_queue_state(state: QueueState) -> &'static str {
    match state {
        QueueState::Running => "RUNNING",
        QueueState::Stopped => "STOPPED",
    }
}
