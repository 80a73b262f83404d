//! The available resources and the reservation of each node. Knows nothing of queues or limits.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use super::application::ResourceRequestId;
use super::index::{ApplicationIndex, NodeGroupIndex, NodeIndex, PartitionIndex};
use crate::model::analysis::Analysis;
use crate::resource::Resource;
use crate::resource::cluster::Cluster;

pub(crate) struct NodeTracker {
    /// The groups that the ResourceManager accepted, in heartbeat order.
    pub(crate) groups: IndexVec<NodeGroupIndex, SchedulerNodeGroup>,
    /// The number of resource types that the calculator enforces. They come first in a `Resource`.
    enforced_type_count: usize,
    /// `enforced_type_count` amounts for each node, in one allocation as a round reads them all.
    available: Vec<i64>,
    reservations: IndexVec<NodeIndex, Option<ResourceRequestId>>,
    reserved_node_count: usize,
}

pub(crate) struct SchedulerNodeGroup {
    /// Its index in `Cluster::nodes`.
    pub(crate) cluster_index: usize,
    pub(crate) partition: PartitionIndex,
    pub(crate) node_resource: Resource,
    pub(crate) nodes: Range<NodeIndex>,
}

impl SchedulerNodeGroup {
    pub(crate) fn node_count(&self) -> usize {
        self.nodes.end.index() - self.nodes.start.index()
    }

    /// The number of entries of `nodes` that belong to this group.
    pub(crate) fn count_member_nodes(&self, nodes: &[NodeIndex]) -> usize {
        nodes
            .iter()
            .filter(|&node| self.nodes.contains(node))
            .count()
    }
}

impl NodeTracker {
    pub(super) fn new(analysis: &Analysis, cluster: &Cluster) -> Self {
        let types = &analysis.settings.types;
        let calculator = analysis.settings.globals.calculator;
        let enforced_type_count = (0..types.countable_types().len())
            .filter(|&resource| calculator.enforces_type(resource))
            .count();
        let mut groups = IndexVec::new();
        let mut available = Vec::new();
        let mut first_node = NodeIndex::new(0);
        for (cluster_index, group) in cluster.nodes.iter().enumerate() {
            if group.count == 0 || analysis.totals.rejected_groups.contains(&cluster_index) {
                continue;
            }
            let node_count = group.count as usize;
            let amounts = types
                .iter()
                .map(|resource| group.get_amount(&resource.name));
            let node_resource = types.create_resource(amounts);
            available.extend(node_resource[..enforced_type_count].repeat(node_count));
            groups.push(SchedulerNodeGroup {
                cluster_index,
                // Hadoop puts a node without a known label in the default partition.
                partition: PartitionIndex::from_label(analysis, &group.label)
                    .unwrap_or(PartitionIndex::DEFAULT),
                node_resource,
                nodes: first_node..first_node + node_count,
            });
            first_node += node_count;
        }
        Self {
            groups,
            enforced_type_count,
            available,
            reservations: index_vec![None; analysis.totals.node_count],
            reserved_node_count: 0,
        }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.reservations.len()
    }

    pub(crate) fn iter_groups(
        &self,
        partition: PartitionIndex,
    ) -> impl Iterator<Item = &SchedulerNodeGroup> {
        let groups = self.groups.iter();
        groups.filter(move |group| group.partition == partition)
    }

    pub(super) fn iter_nodes(&self, partition: PartitionIndex) -> impl Iterator<Item = NodeIndex> {
        self.iter_groups(partition)
            .flat_map(|group| group.nodes.start.index()..group.nodes.end.index())
            .map(NodeIndex::new)
    }

    /// The unallocated amount of each enforced type. A reservation does not reduce it.
    pub(super) fn get_available_amounts(&self, node: NodeIndex) -> &[i64] {
        &self.available[self.compute_amount_range(node)]
    }

    pub(super) fn can_fit_container(&self, node: NodeIndex, size: &[i64]) -> bool {
        let mut amounts = self.get_available_amounts(node).iter().zip(size);
        amounts.all(|(available, requested)| requested <= available)
    }

    pub(super) fn allocate_container(&mut self, node: NodeIndex, size: &[i64]) {
        let range = self.compute_amount_range(node);
        for (available, requested) in self.available[range].iter_mut().zip(size) {
            *available -= requested;
        }
    }

    pub(super) fn has_reservations(&self) -> bool {
        self.reserved_node_count > 0
    }

    pub(super) fn get_reservation(&self, node: NodeIndex) -> Option<ResourceRequestId> {
        self.reservations[node]
    }

    pub(super) fn is_reserved_by_other(
        &self,
        node: NodeIndex,
        application_index: ApplicationIndex,
    ) -> bool {
        self.reservations[node].is_some_and(|id| id.application_index != application_index)
    }

    pub(super) fn add_reservation(&mut self, node: NodeIndex, request_id: ResourceRequestId) {
        self.reservations[node] = Some(request_id);
        self.reserved_node_count += 1;
    }

    pub(super) fn remove_reservation(&mut self, node: NodeIndex) {
        self.reservations[node] = None;
        self.reserved_node_count -= 1;
    }

    fn compute_amount_range(&self, node: NodeIndex) -> Range<usize> {
        let start = node.index() * self.enforced_type_count;
        start..start + self.enforced_type_count
    }
}
