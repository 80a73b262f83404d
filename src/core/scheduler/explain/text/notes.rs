//! The notes on how the sizes of a job's containers are derived.

use std::ops::Range;

use crate::base::display::format_list;
use crate::config::queue_tree::QueueId;
use crate::resource::{MEMORY, VCORES};
use crate::scheduler::client::{ContainerGroup, Framework};
use crate::scheduler::simulation::Simulation;
use crate::scheduler::workload::ContainerRequest;

impl Simulation {
    /// The notes on resource types other than memory are about `request` only.
    pub(in crate::scheduler::explain) fn list_size_notes(
        &self,
        job_index: usize,
        queue: Option<QueueId>,
        request: &ContainerRequest,
    ) -> Vec<String> {
        let job = &self.jobs[job_index];
        let demand = job.demand();
        let framework = job.sizing.framework();
        let mut notes = Vec::new();
        for (index, group) in demand.groups.iter().enumerate() {
            let memory = self.describe_requested_memory(group, queue);
            notes.push(format!(
                "Each {} requests {memory}.",
                demand.describe_group(index)
            ));
        }
        if let Some(am) = &demand.am {
            let memory = self.describe_requested_memory(am, queue);
            notes.push(format!("The {} requests {memory}.", am.container_term));
        }
        notes.extend_from_slice(&demand.notes);
        if let Some(file) = framework.defaults_file() {
            notes.push(format!(
                "Headroom does not read {file}, so add its relevant settings to the job."
            ));
        }
        if job.has_stale_requests {
            notes.push(format!(
                "The file states other sizes in \"am\" or \"containers\", but the {} settings take \
                 precedence.",
                framework.title()
            ));
        }
        notes.extend(self.list_resource_type_notes(framework, request));
        notes
    }

    /// Such as `1,024 heap + 384 overhead = 1,408 MB, rounded up to 2,048 MB`.
    fn describe_requested_memory(&self, group: &ContainerGroup, queue: Option<QueueId>) -> String {
        let types = &self.analysis.settings.types;
        let requested_mb = group.request.to_resource(types)[MEMORY];
        let normalized_mb = self.compute_displayed_size(&group.request, queue)[MEMORY];
        let mut text = types[MEMORY].format_exact_amount(requested_mb);
        if !group.memory_terms.is_empty() {
            text = format!("{} = {text}", group.memory_terms);
        }
        if normalized_mb > requested_mb {
            text += &format!(
                ", rounded up to {}",
                types[MEMORY].format_exact_amount(normalized_mb)
            );
        }
        text
    }

    fn list_resource_type_notes(
        &self,
        framework: Framework,
        request: &ContainerRequest,
    ) -> Vec<String> {
        let settings = &self.analysis.settings;
        let requested = request.to_resource(&settings.types);
        let countable_count = settings.types.countable_types().len();
        // Every container has at least 1 vcore, so that amount needs no note.
        let describe_amounts = |resources: Range<usize>| {
            let amounts = resources
                .filter(|&resource_index| {
                    requested[resource_index] > i64::from(resource_index == VCORES)
                })
                .map(|resource_index| {
                    settings.types[resource_index].format_exact_amount(requested[resource_index])
                });
            format_list(amounts)
        };
        let mut notes = Vec::new();
        let undeclared = format_list(request.list_undeclared_types(&settings.types));
        if framework == Framework::Spark && !undeclared.is_empty() {
            notes.push(format!(
                "The cluster does not declare {undeclared}, so Spark leaves it out of the request."
            ));
        }
        let unenforced = describe_amounts(VCORES..countable_count);
        if !settings.globals.calculator.enforces_type(VCORES) && !unenforced.is_empty() {
            notes.push(format!(
                "DefaultResourceCalculator considers only memory, so a container is allocated \
                 1 vcore in place of {unenforced}."
            ));
        }
        let volumes = describe_amounts(countable_count..requested.len());
        if !volumes.is_empty() {
            notes.push(format!(
                "The job also requests {volumes}. The scheduler does not count volumes."
            ));
        }
        notes
    }
}
