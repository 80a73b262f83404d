//! `/ws/v1/cluster/nodes`, as groups of identical nodes, and `/ws/v1/cluster/get-node-labels`.
//!
//! Knows nothing of queues.

use rustc_hash::FxHashMap;

use super::element::{ResourceAmounts, ResponseElement};
use crate::resource::cluster::{Cluster, NodeGroup, NodeLabel};
use crate::{Error, Result};

pub(crate) fn parse_nodes(response: &ResponseElement) -> Result<Cluster> {
    let mut cluster = Cluster::default();
    let mut group_indexes = FxHashMap::default();
    let nodes = response.get_child("nodes").get_children("node");
    for (node, node_number) in nodes.into_iter().zip(1_usize..) {
        let resources = match node.get_child_text("state") {
            "RUNNING" => read_total_resource(node),
            // `AbstractYarnScheduler.nodeUpdate` lowers its total to its allocated resources.
            "DECOMMISSIONING" => read_used_resource(node).or_else(|| read_total_resource(node)),
            "" => {
                let message = format!("node {node_number} has no \"state\"");
                return Err(Error::invalid_input(message));
            }
            // The scheduler does not track a node in any other state.
            _ => continue,
        };
        let Some(resources) = resources else {
            let message = format!("node {node_number} has no readable \"totalResource\"");
            return Err(Error::invalid_input(message));
        };
        if resources.values().all(|&amount| amount == 0) {
            continue;
        }
        let label = node.get_child_text("nodeLabels");
        let group_index = *group_indexes
            .entry((label, resources.clone()))
            .or_insert(cluster.nodes.len());
        match cluster.nodes.get_mut(group_index) {
            Some(group) => group.count += 1,
            None => cluster.nodes.push(NodeGroup {
                label: label.into(),
                resources,
                ..NodeGroup::new(1, 0, 0)
            }),
        }
    }
    cluster.into_validated()
}

pub(crate) fn parse_labels(response: &ResponseElement) -> Vec<NodeLabel> {
    let list = if response.has_child("nodeLabelsInfo") {
        response.get_child("nodeLabelsInfo")
    } else {
        response
    };
    let mut labels = Vec::new();
    for label in list.get_children("nodeLabelInfo") {
        if label.has_child("name") {
            labels.push(NodeLabel {
                name: label.get_child_text("name").into(),
                exclusive: label.get_child_text("exclusivity") != "false",
            });
        }
    }
    labels
}

/// Older Hadoop versions report only the used and the available resources.
fn read_total_resource(node: &ResponseElement) -> Option<ResourceAmounts> {
    if node.has_child("totalResource") {
        return node.read_resource_amounts("totalResource");
    }
    let mut total = read_node_amounts(
        node,
        "availableResource",
        "availMemoryMB",
        "availableVirtualCores",
    )?;
    for (name, used) in read_used_resource(node).unwrap_or_default() {
        let sum = total.entry(name).or_default();
        *sum = sum.saturating_add(used);
    }
    Some(total)
}

fn read_used_resource(node: &ResponseElement) -> Option<ResourceAmounts> {
    read_node_amounts(node, "usedResource", "usedMemoryMB", "usedVirtualCores")
}

fn read_node_amounts(
    node: &ResponseElement,
    resource_field: &str,
    memory_field: &str,
    vcores_field: &str,
) -> Option<ResourceAmounts> {
    if let Some(amounts) = node.read_resource_amounts(resource_field) {
        return Some(amounts);
    }
    let memory = node.parse_child_number(memory_field)?;
    let vcores = node.parse_child_number(vcores_field).unwrap_or(0);
    Some(NodeGroup::new(1, memory, vcores).resources)
}
