//! The cause that a binding limit stands for, and the property that defines it.

use super::cause::{LimitKind, RecordedCause};
use super::limit_breakdown::LimitDetail;
use super::pending::PendingRequest;
use super::reason::{PendingReason, UserLimitUsage};
use crate::config::keys::{Key, KeyFallback, format_user_weight_key};
use crate::config::queue_tree::QueueId;
use crate::scheduler::engine::{QueueIndex, UserLimitBasis};
use crate::scheduler::simulation::Simulation;

impl Simulation {
    /// The property whose value applies to the queue, or the queue's own if none is set.
    pub(super) fn find_effective_key(&self, id: QueueId, label: &str, key: Key) -> String {
        let settings = &self.analysis.settings;
        let configuration = &self.configuration;
        let queue_key = settings.resolve_property_name(configuration, id, label, key);
        match settings.resolve_property(configuration, id, key) {
            Some((source_key, _)) if configuration.get_raw_value(&queue_key).is_none() => {
                source_key
            }
            _ => queue_key,
        }
    }
}

impl PendingRequest<'_> {
    /// The kind of the limit, unless the limit only follows from another setting.
    pub(crate) fn classify_limit(&self, detail: &LimitDetail) -> LimitKind {
        match detail {
            LimitDetail::Partition(_) | LimitDetail::Nodes { .. } => detail.kind(),
            _ if self.find_queue_without_capacity().is_some() => LimitKind::NoCapacity,
            LimitDetail::UserLimit(usage) if equals_effective_max(usage) => {
                LimitKind::MaximumCapacity
            }
            _ => detail.kind(),
        }
    }

    pub(crate) fn explain_limit(&self, detail: &LimitDetail) -> RecordedCause {
        match (detail, self.find_queue_without_capacity()) {
            (LimitDetail::Partition(_), _) => self.explain_full_partition(),
            (LimitDetail::Nodes { .. }, _) => self.explain_fragmentation(),
            (_, Some(queue_index)) => {
                let key = self.resolve_queue_key(queue_index, Key::Capacity);
                let reason = PendingReason::NoCapacity {
                    queue_index,
                    key: key.clone(),
                };
                RecordedCause::new(LimitKind::NoCapacity, reason).with_queue_key(queue_index, key)
            }
            (LimitDetail::AmLimit(usage), None) => {
                RecordedCause::new(detail.kind(), PendingReason::AmLimit(*usage))
                    .with_queue_key(self.application.queue_index, self.find_am_percent_key())
            }
            (LimitDetail::UserLimit(usage), None) => self.explain_user_limit(usage),
            (LimitDetail::MaximumCapacity(usage), None) => RecordedCause {
                competing_job: usage.consumers.largest_competing_job,
                ..self.build_maximum_cause(
                    usage.queue_index,
                    PendingReason::MaximumCapacity(usage.clone()),
                )
            },
        }
    }

    pub(crate) fn build_maximum_cause(
        &self,
        queue_index: QueueIndex,
        reason: PendingReason,
    ) -> RecordedCause {
        let key = self.resolve_queue_key(queue_index, Key::MaximumCapacity);
        RecordedCause::new(LimitKind::MaximumCapacity, reason).with_queue_key(queue_index, key)
    }

    fn explain_user_limit(&self, usage: &UserLimitUsage) -> RecordedCause {
        let leaf = self.application.queue_index;
        let reason = PendingReason::UserLimit(Box::new(usage.clone()));
        if equals_effective_max(usage) {
            return self.build_maximum_cause(self.find_limiting_queue().unwrap_or(leaf), reason);
        }
        let key = match usage.headroom.basis {
            UserLimitBasis::ActiveUsers { .. } => self.find_leaf_key(Key::MinimumUserLimitPercent),
            UserLimitBasis::Factor { .. } => self.find_leaf_key(Key::UserLimitFactor),
            UserLimitBasis::EffectiveMax => {
                let user = &self.simulation.jobs[self.job_index].submission.user;
                format_user_weight_key(&self.queue().path, user)
            }
        };
        RecordedCause::new(LimitKind::UserLimit, reason).with_queue_key(leaf, key)
    }

    fn find_leaf_key(&self, key: Key) -> String {
        let label = if key.is_per_label() { self.label() } else { "" };
        self.simulation
            .find_effective_key(self.queue().id, label, key)
    }

    /// The global property, unless the queue overrides it.
    fn find_am_percent_key(&self) -> String {
        let key = Key::MaximumAmResourcePercent;
        let name = self.find_leaf_key(key);
        let is_set = self.simulation.configuration.get_raw_value(&name).is_some();
        match key.info().fallback {
            KeyFallback::Global(global_key) if !is_set => global_key.to_global_name(),
            _ => name,
        }
    }

    /// If the leaf's maximum is zero, the highest ancestor without a capacity for the partition.
    fn find_queue_without_capacity(&self) -> Option<QueueIndex> {
        let leaf = self.application.queue_index;
        if !self.get_queue_state(leaf).effective_max.is_zero() {
            return None;
        }
        let has_no_capacity = |&ancestor: &QueueIndex| {
            let id = self.scheduler.queues[ancestor].id;
            self.simulation.analysis.settings.queues[id]
                .find_partition(self.label())
                .is_none_or(|capacities| capacities.is_weight_only)
        };
        self.scheduler
            .iter_ancestors(leaf)
            .filter(has_no_capacity)
            .last()
    }
}

/// Whether the user limit is the queue's maximum, and no user weight lowers it.
fn equals_effective_max(usage: &UserLimitUsage) -> bool {
    let is_lowered = usage.headroom.weight < 1.0;
    matches!(usage.headroom.basis, UserLimitBasis::EffectiveMax) && !is_lowered
}
