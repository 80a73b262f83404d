//! The node groups and labels for which effective resources are computed.
//!
//! Knows nothing of queues.

mod input;
mod scenario;
mod totals;

pub use input::{format_node_amount, parse_node_count, parse_node_resource_value};
pub(crate) use scenario::ClusterScenario;
pub(crate) use totals::ClusterTotals;

use std::collections::{BTreeMap, BTreeSet};

use super::types::ResourceTypes;
use crate::base::input_limits;
use crate::{Error, Result};

pub(crate) const CLUSTER_FILE: &str = "cluster.json";
/// The name of a group that stands for all nodes of a partition. Stored drafts and cluster.json
/// contain it, so it must not be reworded.
const PARTITION_TOTAL: &str = "partition total";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    pub labels: Vec<NodeLabel>,
    pub nodes: Vec<NodeGroup>,
    /// Fields of cluster.json that Headroom does not read, preserved for saving.
    pub(crate) unknown_fields: BTreeMap<String, serde_json::Value>,
}

/// A partition of the cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeLabel {
    pub name: String,
    /// Requests without the label cannot use its idle nodes.
    pub exclusive: bool,
}

/// Nodes of one size and label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeGroup {
    pub name: String,
    pub count: u32,
    /// Empty for the default partition.
    pub label: String,
    /// The resources of each node by type name, in the unit that the type declares.
    pub resources: BTreeMap<String, i64>,
}

impl Cluster {
    /// The resource types that nodes have and `types` does not declare, and that are therefore
    /// ignored.
    pub fn find_undeclared_types(&self, types: &ResourceTypes) -> BTreeSet<String> {
        let amounts = self.nodes.iter().flat_map(|group| &group.resources);
        let undeclared =
            amounts.filter(|&(name, &amount)| amount > 0 && types.find_index(name).is_none());
        undeclared.map(|(name, _)| name.clone()).collect()
    }

    /// Adds the labels that only node groups name, then validates the cluster.
    pub(crate) fn into_validated(mut self) -> Result<Self> {
        input_limits::NODE_GROUPS.check_count(self.nodes.len())?;
        for group in std::mem::take(&mut self.nodes) {
            input_limits::LABELS.check_count(self.labels.len())?;
            self.add_node_group(group);
        }
        self.validate_nodes_and_labels()?;
        Ok(self)
    }

    /// Adds `labels`, replacing existing labels of the same names.
    pub(crate) fn with_labels(mut self, labels: &[NodeLabel]) -> Result<Self> {
        input_limits::LABELS.check_count(labels.len())?;
        self.labels
            .retain(|existing| labels.iter().all(|label| label.name != existing.name));
        self.labels.extend_from_slice(labels);
        self.into_validated()
    }

    /// Whether a partition has only its total, from a `/scheduler` response, so that its nodes are
    /// unknown.
    pub(crate) fn has_unknown_nodes(&self) -> bool {
        self.nodes.iter().any(NodeGroup::is_partition_total)
    }

    /// Whether the cluster has nodes that a file or the user described.
    pub(crate) fn has_known_nodes(&self) -> bool {
        self.count_nodes() > 0 && !self.has_unknown_nodes()
    }

    pub fn count_nodes(&self) -> usize {
        self.nodes
            .iter()
            .fold(0, |count, group| count.saturating_add(group.count as usize))
    }

    /// Also adds the group's label if the cluster does not have it.
    pub fn add_node_group(&mut self, group: NodeGroup) {
        if !group.label.is_empty() && self.labels.iter().all(|label| label.name != group.label) {
            self.labels.push(NodeLabel {
                name: group.label.clone(),
                exclusive: true,
            });
        }
        self.nodes.push(group);
    }

    /// Removes a label. Its nodes join the default partition.
    pub fn remove_label(&mut self, name: &str) {
        self.labels.retain(|label| label.name != name);
        for group in &mut self.nodes {
            if group.label == name {
                group.label.clear();
            }
        }
    }

    /// The name of the node group at `index`, or its default name if it has none.
    pub(crate) fn format_group_name(&self, index: usize) -> String {
        match self.nodes.get(index) {
            Some(group) if !group.name.is_empty() => group.name.clone(),
            _ => NodeGroup::format_default_name(index),
        }
    }

    pub(crate) fn validate_nodes_and_labels(&self) -> Result<()> {
        input_limits::NODES.check_count(self.count_nodes())?;
        input_limits::LABELS.check_count(self.labels.len())?;
        for (index, label) in self.labels.iter().enumerate() {
            validate_label_name(&label.name)?;
            if self.labels[..index]
                .iter()
                .any(|previous| previous.name == label.name)
            {
                return Err(Error::invalid_input(format!(
                    "there are two labels named {}",
                    label.name
                )));
            }
        }
        self.validate_node_resources()
    }

    fn validate_node_resources(&self) -> Result<()> {
        let mut totals = BTreeMap::<&str, i128>::new();
        for (index, group) in self.nodes.iter().enumerate() {
            let reject = |cause: String| {
                Err(Error::invalid_input(format!(
                    "the nodes of {} {cause}",
                    self.format_group_name(index)
                )))
            };
            if let Some(missing) = ["memory-mb", "vcores"]
                .into_iter()
                .find(|&name| !group.resources.contains_key(name))
            {
                return reject(format!("need an amount of \"{missing}\""));
            }
            for (name, &amount) in &group.resources {
                let total = totals.entry(name).or_default();
                *total += i128::from(amount) * i128::from(group.count);
                let maximum = if name == "vcores" {
                    i32::MAX.into()
                } else {
                    i128::from(i64::MAX)
                };
                if amount < 0 {
                    return reject(format!("have a negative amount of {name}"));
                } else if *total > maximum {
                    return reject(format!(
                        "raise the total of {name} above Hadoop's maximum of {maximum}"
                    ));
                }
            }
        }
        Ok(())
    }
}

impl NodeGroup {
    pub fn new(count: u32, memory_mb: i64, vcores: i64) -> Self {
        let resources = [("memory-mb".into(), memory_mb), ("vcores".into(), vcores)].into();
        Self {
            name: String::new(),
            count,
            label: String::new(),
            resources,
        }
    }

    pub(crate) fn from_partition_total(label: &str, resources: BTreeMap<String, i64>) -> Self {
        Self {
            name: PARTITION_TOTAL.into(),
            label: label.into(),
            resources,
            ..Self::new(1, 0, 0)
        }
    }

    pub(crate) fn is_partition_total(&self) -> bool {
        self.name == PARTITION_TOTAL
    }

    /// The name of an unnamed node group at `index`.
    pub fn format_default_name(index: usize) -> String {
        format!("group {}", index + 1)
    }

    pub fn get_amount(&self, type_name: &str) -> i64 {
        self.resources.get(type_name).copied().unwrap_or(0)
    }
}

fn validate_label_name(name: &str) -> Result<()> {
    let is_valid = name.len() <= 255
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "-_".contains(character));
    if !is_valid {
        return Err(Error::invalid_input(format!(
            "\"{name}\" is not a valid label: Hadoop allows up to 255 letters, digits, - and _, \
             starting with a letter or digit"
        )));
    }
    Ok(())
}
