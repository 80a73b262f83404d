//! The normalized sizes of a job's containers, and how many of them fit on an empty node.

use crate::config::queue_tree::QueueId;
use crate::resource::Resource;
use crate::scheduler::client::ContainerRole;
use crate::scheduler::simulation::Simulation;
use crate::scheduler::workload::ContainerRequest;

#[derive(Clone, Debug, PartialEq)]
pub struct ContainerSizes {
    /// Zero for an unmanaged ApplicationMaster.
    pub am: Resource,
    /// The size of the first pending group or, if none is pending, of the first group.
    pub container: Option<Resource>,
    /// How the sizes are derived, and what they assume.
    pub notes: Vec<String>,
    /// One for each node group that the containers may run on.
    pub packings: Vec<NodePacking>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodePacking {
    pub group: String,
    pub node_count: usize,
    pub containers_per_node: i64,
    /// What `containers_per_node` containers leave of a node.
    pub remaining: Resource,
    /// The job's containers on these nodes in the simulation, including its ApplicationMaster.
    pub allocated_count: usize,
}

impl Simulation {
    pub fn compute_container_sizes(&self, job_index: usize) -> ContainerSizes {
        let demand = self.resolve_demand(job_index);
        let application = self.get_application(job_index);
        let queue =
            application.map(|application| self.scheduler.queues[application.queue_index].id);
        let group = match application.map(|application| application.find_current_role()) {
            Some(ContainerRole::Group(index)) => demand.groups.get(index),
            _ => demand.groups.first(),
        };
        let mut sizes = ContainerSizes {
            am: match &demand.am {
                Some(am) => self.compute_displayed_size(&am.request, queue),
                None => self.analysis.settings.types.create_zero_resource(),
            },
            container: group.map(|group| self.compute_displayed_size(&group.request, queue)),
            notes: Vec::new(),
            packings: Vec::new(),
        };
        let Some(packed_group) = group.or(demand.am.as_ref()) else {
            sizes.notes.clone_from(&demand.notes);
            return sizes;
        };
        let size = sizes.container.as_ref().unwrap_or(&sizes.am);
        let label = packed_group.request.resolve_label(&self.analysis, queue);
        sizes.packings = self.list_packings(job_index, size, label);
        sizes.notes = self.list_size_notes(job_index, queue, &packed_group.request);
        sizes
    }

    /// The normalized size without its cap at the maximum allocation, which would hide the size of
    /// a rejected request.
    pub(super) fn compute_displayed_size(
        &self,
        request: &ContainerRequest,
        queue: Option<QueueId>,
    ) -> Resource {
        let settings = &self.analysis.settings;
        let requested = request.to_resource(&settings.types);
        let mut size = request.normalize_resource(&self.analysis, queue);
        for resource_index in 0..requested.countable_amounts().len() {
            if settings.globals.calculator.enforces_type(resource_index) {
                size[resource_index] = size[resource_index].max(requested[resource_index]);
            }
        }
        size
    }

    fn list_packings(&self, job_index: usize, size: &Resource, label: &str) -> Vec<NodePacking> {
        let calculator = self.analysis.settings.globals.calculator;
        let application = self.get_application(job_index);
        let mut packings = Vec::new();
        for group in &self.scheduler.nodes.groups {
            let is_usable = self.get_label(group.partition) == label
                || label.is_empty() && self.scheduler.partitions[group.partition].is_non_exclusive;
            if !is_usable {
                continue;
            }
            let containers_per_node =
                calculator.compute_available_containers(size, &group.node_resource);
            let packed = size.multiply(containers_per_node as f64);
            packings.push(NodePacking {
                group: self.cluster.format_group_name(group.cluster_index),
                node_count: group.node_count(),
                containers_per_node,
                remaining: group.node_resource.subtract(&packed),
                allocated_count: application.map_or(0, |application| {
                    group.count_member_nodes(&application.container_nodes)
                }),
            });
        }
        packings
    }
}
