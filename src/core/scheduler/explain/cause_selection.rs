//! Selects the one cause of a pending request among the limits that bind.

use super::cause::{LimitKind, RecordedCause};
use super::limit_breakdown::LimitEvaluation;
use super::pending::PendingRequest;
use super::reason::PendingReason;
use crate::config::keys::Key;
use crate::scheduler::engine::{ActivationBlocker, ApplicationIndex, QueueIndex};
use crate::scheduler::simulation::Simulation;

impl Simulation {
    /// For an application with a pending request. Only the cause's evaluation stays binding.
    pub(super) fn find_cause(
        &self,
        job_index: usize,
        application_index: ApplicationIndex,
        evaluations: &mut [LimitEvaluation],
    ) -> RecordedCause {
        match self.scheduler.applications[application_index].activation_blocker {
            Some(ActivationBlocker::UserMaxParallelApps(limit)) => {
                let setting =
                    self.resolve_user_max_parallel_apps(&self.jobs[job_index].submission.user);
                let reason = PendingReason::UserMaxParallelApps(limit);
                return RecordedCause::new(LimitKind::MaxParallelApps, reason)
                    .with_global_key(setting.key);
            }
            Some(ActivationBlocker::QueueMaxParallelApps { queue_index, limit }) => {
                let id = self.scheduler.queues[queue_index].id;
                let key = self.find_effective_key(id, "", Key::MaxParallelApps);
                let reason = PendingReason::QueueMaxParallelApps { queue_index, limit };
                return RecordedCause::new(LimitKind::MaxParallelApps, reason)
                    .with_queue_key(queue_index, key);
            }
            _ => {}
        }
        if self.scheduler.nodes.node_count() == 0 {
            return RecordedCause::new(LimitKind::EmptyPartition, PendingReason::NoNodes);
        }
        match PendingRequest::new(self, job_index, application_index) {
            Some(request) => request.select_cause(evaluations),
            None => RecordedCause::new(LimitKind::UnknownLabel, PendingReason::UnknownLabel),
        }
    }
}

impl PendingRequest<'_> {
    fn select_cause(&self, evaluations: &mut [LimitEvaluation]) -> RecordedCause {
        let binding_kinds: Vec<_> = evaluations
            .iter()
            .filter(|evaluation| evaluation.is_binding)
            .map(|evaluation| self.classify_limit(&evaluation.detail))
            .collect();
        let partition_cause = self
            .find_unsuitable_partition()
            .or_else(|| self.find_exhausted_partition(&binding_kinds));
        let mut candidates = evaluations.iter();
        let cause_index = match &partition_cause {
            Some(cause) if cause.limit == LimitKind::NodeSize => {
                candidates.rposition(|candidate| candidate.is_binding)
            }
            Some(_) => {
                candidates.position(|candidate| candidate.detail.kind() == LimitKind::PartitionFull)
            }
            None => candidates.position(|candidate| candidate.is_binding),
        };
        for (index, evaluation) in evaluations.iter_mut().enumerate() {
            evaluation.is_binding = cause_index == Some(index);
        }
        if let Some(cause) = partition_cause {
            return cause;
        }
        let Some(cause_index) = cause_index else {
            return self.explain_blocker();
        };
        let mut cause = self.explain_limit(&evaluations[cause_index].detail);
        self.add_second_limit(&mut cause, &binding_kinds);
        cause
    }

    /// If the job alone has filled the partition, a higher user limit would give it nothing.
    fn find_exhausted_partition(&self, binding_kinds: &[LimitKind]) -> Option<RecordedCause> {
        if binding_kinds.first() != Some(&LimitKind::UserLimit)
            || !binding_kinds.contains(&LimitKind::PartitionFull)
        {
            return None;
        }
        let cause = self.explain_full_partition();
        cause.competing_job.is_none().then_some(cause)
    }

    /// Names the limit that would still stop the request if the first were raised.
    fn add_second_limit(&self, cause: &mut RecordedCause, binding_kinds: &[LimitKind]) {
        let first_kind = binding_kinds[0];
        if matches!(
            first_kind,
            LimitKind::PartitionFull | LimitKind::Fragmentation | LimitKind::NoCapacity
        ) {
            return;
        }
        match binding_kinds.iter().find(|&&kind| kind != first_kind) {
            Some(
                &kind @ (LimitKind::UserLimit
                | LimitKind::MaximumCapacity
                | LimitKind::Fragmentation),
            ) => {
                cause.reasons.push(PendingReason::AlsoLimitedBy(kind));
            }
            Some(LimitKind::PartitionFull) => {
                let available = self.compute_available_resource(QueueIndex::ROOT);
                let consumers = self.find_all_consumers(self.find_limiting_resource(&available));
                cause.competing_job = consumers.largest_competing_job;
                cause
                    .reasons
                    .push(PendingReason::PartitionAlsoFull(consumers));
            }
            _ => {}
        }
    }
}
