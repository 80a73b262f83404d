//! Fixes that reduce the memory of the job's containers. Changes no property.

use super::job_edit::JobEdit;
use super::{FixCandidate, FixStep};
use crate::base::display::{format_integer, format_list};
use crate::resource::MEMORY;
use crate::scheduler::Simulation;
use crate::scheduler::client::ContainerRole;

const MAX_STEP_COUNT: i64 = 256;
const SUBJECT: &str = "memory";

impl Simulation {
    /// Reduces by up to half if the request gets no container. Otherwise reduces by up to a
    /// quarter, and only until one more container fits on each node, because any job gets more
    /// containers if they are much smaller.
    pub(super) fn build_memory_reduction_fix(&self, job_index: usize) -> Option<FixCandidate> {
        let application = self.get_application(job_index)?;
        let request = application.find_current_request();
        let current_mb = request.size[MEMORY];
        let partition = &self.analysis.totals.partitions[request.partition?.index()];
        let containers_per_node = request.allocated_count / partition.node_count.max(1);
        let divisor = if request.allocated_count == 0 {
            2
        } else {
            (containers_per_node as i64 + 1).max(4)
        };
        // An AM of the same size as the containers displaces one, so it is reduced with them.
        let mut roles = vec![application.find_current_role()];
        if application.find_current_role() != ContainerRole::Am
            && application.am_request().size[MEMORY] == current_mb
        {
            roles.push(ContainerRole::Am);
        }
        let increment = self.compute_memory_increment();
        let largest_mb = current_mb - increment;
        let smallest_mb = current_mb - current_mb / divisor;
        Some(self.build_resize_candidate(job_index, &roles, largest_mb, smallest_mb))
    }

    pub(super) fn build_max_allocation_resize_fix(&self, job_index: usize) -> Option<FixCandidate> {
        let tree = self.analysis.tree();
        let name = self
            .get_queue_path(job_index)
            .unwrap_or(&self.jobs[job_index].submission.queue);
        let maximum = match tree.find_queue_by_reference(name) {
            Some(id) if tree[id].is_leaf() => self.analysis.compute_maximum_allocation(id),
            _ => self.analysis.compute_cluster_maximum_allocation(),
        };
        self.build_memory_limit_resize_fix(job_index, maximum[MEMORY])
    }

    pub(super) fn build_largest_node_resize_fix(&self, job_index: usize) -> Option<FixCandidate> {
        let partition = self
            .get_application(job_index)?
            .find_current_request()
            .partition?;
        let groups = self.scheduler.nodes.iter_groups(partition);
        self.build_memory_limit_resize_fix(
            job_index,
            groups.map(|group| group.node_resource[MEMORY]).max()?,
        )
    }

    /// The largest size up to `maximum_mb`, then smaller ones that leave memory for the AM.
    fn build_memory_limit_resize_fix(
        &self,
        job_index: usize,
        maximum_mb: i64,
    ) -> Option<FixCandidate> {
        let increment = self.compute_memory_increment();
        let memory_mb = maximum_mb / increment * increment;
        let demand = self.jobs[job_index].demand();
        let mut roles: Vec<_> = (0..demand.groups.len())
            .map(ContainerRole::Group)
            .chain([ContainerRole::Am])
            .collect();
        roles.retain(|&role| {
            demand
                .get_group(role)
                .is_some_and(|group| group.request.memory_mb() > memory_mb)
        });
        if memory_mb == 0 || roles.is_empty() {
            return None;
        }
        Some(self.build_resize_candidate(job_index, &roles, memory_mb, memory_mb - memory_mb / 4))
    }

    fn compute_memory_increment(&self) -> i64 {
        let memory_type = &self.analysis.settings.types[MEMORY];
        memory_type.minimum_allocation.max(1)
    }

    /// From `largest_mb` down to `smallest_mb`, in multiples of the minimum allocation.
    fn build_resize_candidate(
        &self,
        job_index: usize,
        roles: &[ContainerRole],
        largest_mb: i64,
        smallest_mb: i64,
    ) -> FixCandidate {
        let increment = self.compute_memory_increment();
        let step_mb =
            increment * (1 + (largest_mb - smallest_mb).max(0) / increment / MAX_STEP_COUNT);
        let sizes = (smallest_mb.max(1)..=largest_mb)
            .rev()
            .step_by(step_mb as usize);
        let steps = sizes.map(|memory_mb| self.build_resize_step(job_index, roles, memory_mb));
        FixCandidate::from_restriction(SUBJECT, steps.collect())
    }

    /// Skips the `roles` that already request at most `memory_mb`.
    fn build_resize_step(
        &self,
        job_index: usize,
        roles: &[ContainerRole],
        memory_mb: i64,
    ) -> FixStep {
        let demand = self.jobs[job_index].demand();
        let mut subjects = Vec::new();
        let mut resized = Vec::new();
        for &role in roles {
            let Some(group) = demand.get_group(role) else {
                continue;
            };
            if group.request.memory_mb() <= memory_mb {
                continue;
            }
            resized.push(role);
            subjects.push(match role {
                ContainerRole::Am => format!("the {}", group.container_term),
                ContainerRole::Group(index) => format!("each {}", demand.describe_group(index)),
            });
        }
        let title = format!(
            "reduce {} to {} MB",
            format_list(subjects),
            format_integer(memory_mb)
        );
        FixStep::from_job_edit(
            title,
            JobEdit::Resize {
                roles: resized,
                memory_mb,
            },
        )
    }
}
