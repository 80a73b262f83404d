//! Fixes that raise the limit that a cause names. Knows nothing of the other jobs' results.

use super::queue_limits::QueueFixBuilder;
use super::{FixCandidate, list_multiples};
use crate::config::keys::site::NODE_LABELS_ENABLED;
use crate::config::keys::{Key, PropertyAddress};
use crate::edit::Command;
use crate::model::settings::{Acl, ResourceTypeField};
use crate::resource::{MEMORY, VCORES};
use crate::scheduler::Simulation;
use crate::scheduler::admission::RejectionReason;
use crate::scheduler::explain::{LimitCause, LimitKind};

const LOWEST_MINIMUM_ALLOCATION_MB: i64 = 32;

impl Simulation {
    pub(super) fn list_increase_fixes(
        &self,
        job_index: usize,
        cause: &LimitCause,
    ) -> Vec<FixCandidate> {
        let Some(name) = cause.key.as_deref() else {
            return Vec::new();
        };
        if let Some(candidate) = self.build_key_fix(job_index, cause.limit, name) {
            return vec![candidate];
        }
        let path = cause.queue.as_deref();
        match path.and_then(|path| self.analysis.tree().find_nearest_queue(path)) {
            Some(id) => QueueFixBuilder::new(self, job_index, id).list_fixes(cause.limit, name),
            // The cluster-wide limit belongs to no queue.
            None if cause.limit == LimitKind::Rejection(RejectionReason::TooManyApplications) => {
                vec![self.build_application_limit_fix(job_index, name, 1)]
            }
            None => Vec::new(),
        }
    }

    /// Tries values up to `per_job` times the job count, because one user may be limited to a
    /// fraction of the queue's limit.
    pub(super) fn build_application_limit_fix(
        &self,
        job_index: usize,
        name: &str,
        per_job: i64,
    ) -> FixCandidate {
        let limits = list_multiples(0.0, 1.0, self.jobs.len() as i64 * per_job);
        self.build_numeric_fix(job_index, name, limits)
    }

    /// The fix for a `limit` that depends only on the property `name`. `None` if the fix needs the
    /// settings of a queue.
    fn build_key_fix(
        &self,
        job_index: usize,
        limit: LimitKind,
        name: &str,
    ) -> Option<FixCandidate> {
        let has_key = |key: Key| PropertyAddress::parse(name).key == Some(key);
        let candidate = match limit {
            LimitKind::SchedulingOrder if has_key(Key::LeafOrderingPolicy) => {
                self.build_value_fix(job_index, name, "fair")
            }
            LimitKind::MaxParallelApps if !has_key(Key::GlobalMaxParallelApps) => {
                self.build_application_limit_fix(job_index, name, 1)
            }
            LimitKind::MinimumAllocation => self.build_minimum_allocation_fix(job_index, name),
            LimitKind::Rejection(RejectionReason::QueueStopped) => {
                self.build_value_fix(job_index, name, "RUNNING")
            }
            LimitKind::Rejection(RejectionReason::ExceedsMaximumAllocation(requested)) => {
                self.build_maximum_allocation_fix(job_index, name, requested)
            }
            LimitKind::Rejection(RejectionReason::AccessDenied) => {
                self.build_acl_fix(job_index, name)
            }
            LimitKind::Rejection(RejectionReason::InvalidLabel) if name == NODE_LABELS_ENABLED => {
                self.build_value_fix(job_index, name, "true")
            }
            _ => return None,
        };
        Some(candidate)
    }

    fn build_value_fix(&self, job_index: usize, name: &str, value: &str) -> FixCandidate {
        FixCandidate::from_increase(name, vec![self.build_property_step(job_index, name, value)])
    }

    fn build_minimum_allocation_fix(&self, job_index: usize, name: &str) -> FixCandidate {
        let current_mb = self.analysis.settings.types[MEMORY].minimum_allocation;
        let sizes = std::iter::successors(Some(current_mb / 2), |size| Some(size / 2))
            .take_while(|&size| size >= LOWEST_MINIMUM_ALLOCATION_MB)
            .map(|size| size as f64);
        let mut candidate = self.build_numeric_fix(job_index, name, sizes);
        // It affects every container in the cluster, so it never extends a fix for another limit.
        candidate.is_increase = false;
        candidate
    }

    /// Also raises the cluster's maximum allocation if the queue's would exceed it.
    fn build_maximum_allocation_fix(
        &self,
        job_index: usize,
        name: &str,
        requested: i64,
    ) -> FixCandidate {
        let mut step = self.build_property_step(job_index, name, &requested.to_string());
        let type_index = match PropertyAddress::parse(name).key {
            Some(Key::MaximumAllocation) => return FixCandidate::from_increase(name, Vec::new()),
            Some(Key::MaximumAllocationMb) => MEMORY,
            Some(Key::MaximumAllocationVcores) => VCORES,
            _ => return FixCandidate::from_increase(name, vec![step]),
        };
        let resource_type = &self.analysis.settings.types[type_index];
        if requested > resource_type.maximum_allocation {
            let cluster_key = ResourceTypeField::MaximumAllocation
                .find_effective_key(&resource_type.name, &self.configuration);
            step.title += ", for the cluster too";
            step.commands
                .push(Command::set_property(cluster_key, requested.to_string()));
        }
        FixCandidate::from_increase(name, vec![step])
    }

    fn build_acl_fix(&self, job_index: usize, name: &str) -> FixCandidate {
        let user = &self.jobs[job_index].submission.user;
        let value = match self.configuration.get_raw_value(name) {
            // The variable stays unexpanded. It may contain groups, so the user goes before it.
            Some(text) if text.contains("${") => format!("{user},{text}"),
            _ => {
                let mut acl = Acl::from_property(&self.configuration, name);
                acl.users.push(user.clone());
                acl.to_property_value()
            }
        };
        let path = PropertyAddress::parse(name).queue_path;
        let mut step = self.build_property_step(job_index, name, &value);
        step.title = format!("add {user} to the submit ACL of {path}");
        FixCandidate::from_increase(name, vec![step])
    }
}
