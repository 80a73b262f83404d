//! The total resources of the registered nodes, for the cluster and for each partition.
//!
//! Knows nothing of queues.

use super::{Cluster, NodeGroup};
use crate::base::display::pluralize;
use crate::base::spelling;
use crate::resource::types::ResourceTypes;
use crate::resource::vector::Resource;
use crate::resource::{MEMORY, VCORES};

#[derive(Clone, Debug, PartialEq)]
pub struct ClusterTotals {
    pub node_count: usize,
    /// If set, `node_count` counts each partition total as one node.
    pub(crate) has_unknown_nodes: bool,
    pub cluster_resource: Resource,
    /// The maximum of each resource type over all nodes.
    pub(crate) max_node_resource: Resource,
    /// The default partition, then each label.
    pub partitions: Vec<PartitionTotal>,
    /// The indexes of the node groups that the ResourceManager rejects for being smaller than the
    /// minimum allocation.
    pub(crate) rejected_groups: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionTotal {
    pub label: String,
    pub node_count: usize,
    pub resource: Resource,
}

impl ClusterTotals {
    /// The cluster's label that `label` is likely a typo of.
    pub(crate) fn find_similar_label(&self, label: &str) -> Option<String> {
        let partitions = self.partitions.iter().skip(1);
        let labels = partitions.map(|partition| partition.label.clone());
        Some(spelling::find_closest_match(label, labels)?.text)
    }

    pub(crate) fn find_partition_index(&self, label: &str) -> Option<usize> {
        self.partitions
            .iter()
            .position(|total| total.label == label)
    }

    pub(crate) fn from_cluster(
        cluster: &Cluster,
        types: &ResourceTypes,
        minimum_allocation: &Resource,
    ) -> Self {
        let labels = [""]
            .into_iter()
            .chain(cluster.labels.iter().map(|label| label.name.as_str()));
        let partitions = labels
            .map(|label| PartitionTotal {
                label: label.into(),
                node_count: 0,
                resource: types.create_zero_resource(),
            })
            .collect();
        let mut totals = Self {
            node_count: 0,
            has_unknown_nodes: cluster.has_unknown_nodes(),
            cluster_resource: types.create_zero_resource(),
            max_node_resource: types.create_zero_resource(),
            partitions,
            rejected_groups: vec![],
        };
        for (index, group) in cluster.nodes.iter().enumerate() {
            if group.count == 0 {
                continue;
            }
            let amounts = types
                .iter()
                .map(|resource_type| group.get_amount(&resource_type.name));
            let node_resource = types.create_resource(amounts);
            let is_undersized = node_resource[MEMORY] < minimum_allocation[MEMORY]
                || node_resource[VCORES] < minimum_allocation[VCORES];
            if is_undersized && !group.is_partition_total() {
                totals.rejected_groups.push(index);
            } else {
                totals.register_group(group, &node_resource, types);
            }
        }
        totals
    }

    pub fn find_partition(&self, label: &str) -> Option<&PartitionTotal> {
        self.partitions
            .iter()
            .find(|partition| partition.label == label)
    }

    /// Such as `3 nodes`, unless the nodes are unknown.
    pub fn describe_nodes(&self, node_count: usize) -> String {
        if self.has_unknown_nodes {
            "nodes unknown".into()
        } else {
            pluralize(node_count, "node")
        }
    }

    fn register_group(
        &mut self,
        group: &NodeGroup,
        node_resource: &Resource,
        types: &ResourceTypes,
    ) {
        let group_resource = types.create_resource(
            node_resource
                .iter()
                .map(|amount| amount.saturating_mul(group.count.into())),
        );
        self.node_count += group.count as usize;
        self.cluster_resource = self.cluster_resource.add(&group_resource);
        self.max_node_resource = self
            .max_node_resource
            .compute_componentwise_max(node_resource);
        if let Some(index) = self.find_partition_index(&group.label) {
            let partition = &mut self.partitions[index];
            partition.node_count += group.count as usize;
            partition.resource = partition.resource.add(&group_resource);
        }
    }
}
