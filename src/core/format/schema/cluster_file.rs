//! `cluster.json`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::default_count;
use crate::Result;
use crate::base::json_path::deserialize_json_with_error_path;
use crate::resource::cluster::{Cluster, NodeGroup, NodeLabel};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a cluster object")]
pub struct ClusterRecord<'a> {
    #[serde(rename = "labels", default)]
    pub(crate) labels: Vec<LabelRecord<'a>>,
    #[serde(rename = "nodes")]
    pub(crate) nodes: Vec<NodeGroupRecord<'a>>,
    #[serde(flatten)]
    pub(crate) unknown_fields: Cow<'a, BTreeMap<String, serde_json::Value>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a label object")]
pub struct LabelRecord<'a> {
    #[serde(rename = "name")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "exclusive", default = "default_exclusive")]
    pub(crate) exclusive: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a node group object")]
pub struct NodeGroupRecord<'a> {
    #[serde(rename = "name", default, skip_serializing_if = "str::is_empty")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "count", default = "default_count")]
    pub(crate) count: u32,
    #[serde(rename = "label", default, skip_serializing_if = "str::is_empty")]
    pub(crate) label: Cow<'a, str>,
    #[serde(rename = "resources")]
    pub(crate) resources: Cow<'a, BTreeMap<String, i64>>,
}

impl Cluster {
    pub fn from_json(text: &str) -> Result<Self> {
        let record: ClusterRecord = deserialize_json_with_error_path(text)?;
        Self::from(record).into_validated()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&ClusterRecord::from(self)).unwrap_or_default() + "\n"
    }
}

impl<'a> From<&'a Cluster> for ClusterRecord<'a> {
    fn from(cluster: &'a Cluster) -> Self {
        Self {
            labels: cluster.labels.iter().map(Into::into).collect(),
            nodes: cluster.nodes.iter().map(Into::into).collect(),
            unknown_fields: Cow::Borrowed(&cluster.unknown_fields),
        }
    }
}

impl From<ClusterRecord<'_>> for Cluster {
    fn from(record: ClusterRecord) -> Self {
        Self {
            labels: record.labels.into_iter().map(Into::into).collect(),
            nodes: record.nodes.into_iter().map(Into::into).collect(),
            unknown_fields: record.unknown_fields.into_owned(),
        }
    }
}

impl<'a> From<&'a NodeLabel> for LabelRecord<'a> {
    fn from(label: &'a NodeLabel) -> Self {
        Self {
            name: Cow::Borrowed(&label.name),
            exclusive: label.exclusive,
        }
    }
}

impl From<LabelRecord<'_>> for NodeLabel {
    fn from(record: LabelRecord) -> Self {
        Self {
            name: record.name.into_owned(),
            exclusive: record.exclusive,
        }
    }
}

impl<'a> From<&'a NodeGroup> for NodeGroupRecord<'a> {
    fn from(group: &'a NodeGroup) -> Self {
        Self {
            name: Cow::Borrowed(&group.name),
            count: group.count,
            label: Cow::Borrowed(&group.label),
            resources: Cow::Borrowed(&group.resources),
        }
    }
}

impl From<NodeGroupRecord<'_>> for NodeGroup {
    fn from(record: NodeGroupRecord) -> Self {
        Self {
            name: record.name.into_owned(),
            count: record.count,
            label: record.label.into_owned(),
            resources: record.resources.into_owned(),
        }
    }
}

fn default_exclusive() -> bool {
    true
}
