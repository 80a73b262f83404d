//! The limit breakdown: how many containers each limit would allow, if it were the only limit.
//!
//! Does not decide which limit is the cause.

use super::cause::LimitKind;
use super::pending::PendingRequest;
use super::reason::{AmLimitUsage, MaxCapacityUsage, PartitionAvailability, UserLimitUsage};
use crate::scheduler::engine::{ActivationBlocker, QueueIndex, SchedulerApplication};

/// One row of the limit breakdown, for display.
#[derive(Clone, Debug, PartialEq)]
pub struct LimitCheck {
    /// Includes the job's containers. While the job waits, it counts ApplicationMasters.
    pub allowed_count: i64,
    /// See [`LimitKind::id`].
    pub(crate) id: &'static str,
    pub title: &'static str,
    pub reason: String,
    pub is_binding: bool,
}

/// The values from which a [`LimitCheck`] is rendered.
pub(super) struct LimitEvaluation {
    pub(crate) detail: LimitDetail,
    pub(crate) allowed_count: i64,
    pub(crate) is_binding: bool,
}

pub(super) enum LimitDetail {
    AmLimit(AmLimitUsage),
    UserLimit(Box<UserLimitUsage>),
    MaximumCapacity(MaxCapacityUsage),
    Partition(PartitionAvailability),
    Nodes { excludes_reserved_nodes: bool },
}

impl LimitEvaluation {
    fn new(detail: LimitDetail, allowed_count: i64) -> Self {
        Self {
            detail,
            allowed_count,
            is_binding: allowed_count == 0,
        }
    }
}

impl LimitDetail {
    pub(crate) fn kind(&self) -> LimitKind {
        match self {
            Self::AmLimit(usage) if usage.is_user_limit => LimitKind::UserAmLimit,
            Self::AmLimit(_) => LimitKind::AmLimit,
            Self::UserLimit(_) => LimitKind::UserLimit,
            Self::MaximumCapacity(_) => LimitKind::MaximumCapacity,
            Self::Partition(_) => LimitKind::PartitionFull,
            Self::Nodes { .. } => LimitKind::Fragmentation,
        }
    }
}

impl PendingRequest<'_> {
    /// Marks every limit that allows a pending request no further container as binding.
    pub(crate) fn evaluate_limits(&self) -> Vec<LimitEvaluation> {
        let mut evaluations = Vec::new();
        if self.application.is_launched && self.application.group_requests().is_empty() {
            return evaluations;
        }
        match &self.application.activation_blocker {
            None => {}
            Some(ActivationBlocker::AmLimit(_) | ActivationBlocker::UserAmLimit(_)) => {
                evaluations.push(self.evaluate_am_limit(LimitKind::AmLimit));
                evaluations.push(self.evaluate_am_limit(LimitKind::UserAmLimit));
            }
            Some(_) => return evaluations,
        }
        let maximum_capacity = self.evaluate_maximum_capacity();
        evaluations.push(self.evaluate_user_limit(&maximum_capacity));
        evaluations.push(maximum_capacity);
        evaluations.push(self.evaluate_partition());
        evaluations.push(self.evaluate_nodes());
        let allocated_count = self.request.allocated_count as i64;
        for evaluation in &mut evaluations {
            evaluation.allowed_count = evaluation.allowed_count.saturating_add(allocated_count);
            evaluation.is_binding &= self.request.pending_count > 0;
        }
        evaluations
    }

    /// The ancestor with the tightest maximum. The higher queue wins a tie, since its descendants
    /// inherit its maximum.
    pub(crate) fn find_limiting_queue(&self) -> Option<QueueIndex> {
        let scheduler = self.scheduler;
        scheduler
            .iter_ancestors(self.application.queue_index)
            .filter(|&ancestor| scheduler.has_maximum_below_parent(ancestor, self.partition))
            .min_by_key(|&ancestor| {
                let allowed_count =
                    self.count_fitting_containers(&self.compute_available_resource(ancestor));
                (allowed_count, ancestor)
            })
    }

    /// The limit that blocked the activation is shown with the value that it had at the time.
    fn evaluate_am_limit(&self, kind: LimitKind) -> LimitEvaluation {
        let scheduler = self.scheduler;
        let application = self.application;
        let analysis = self.simulation.analysis();
        let size = &application.am_request().size;
        let partition = application.am_request().partition.unwrap_or(self.partition);
        let is_user_limit = kind == LimitKind::UserAmLimit;
        let blocking_limit = match &application.activation_blocker {
            Some(ActivationBlocker::AmLimit(limit)) if !is_user_limit => Some(limit),
            Some(ActivationBlocker::UserAmLimit(limit)) if is_user_limit => Some(limit),
            _ => None,
        };
        let limit = match blocking_limit {
            Some(limit) => limit.clone(),
            None if is_user_limit => {
                scheduler.compute_user_am_limit(analysis, application, partition)
            }
            None => scheduler.compute_am_limit(analysis, application, partition),
        };
        let used = if is_user_limit {
            scheduler.get_user_am_used(application, partition)
        } else {
            scheduler.get_queue_am_used(application, partition)
        };
        let available = limit.subtract(used);
        let resource_index = scheduler.find_limiting_resource(size, &available);
        let id = self.queue().id;
        let idle_limit = analysis.compute_am_limit(id, &analysis.partitions[partition]);
        let calculator = scheduler.resource_context.calculator;
        LimitEvaluation {
            detail: LimitDetail::AmLimit(AmLimitUsage {
                is_user_limit,
                am_percent: analysis.settings.resolve_am_percent(id, self.label()),
                resource_index,
                limit: limit[resource_index],
                used: used[resource_index],
                am_size: size[resource_index],
                idle_limit: idle_limit[resource_index],
            }),
            allowed_count: calculator.compute_available_containers(size, &available),
            is_binding: blocking_limit.is_some(),
        }
    }

    fn evaluate_user_limit(&self, maximum_capacity: &LimitEvaluation) -> LimitEvaluation {
        let headroom =
            self.scheduler
                .compute_user_headroom(self.application, self.request, self.partition);
        // The calculator compares dominant shares, so the dominant type is what reaches the limit.
        let used_resource = self.find_dominant_resource(&headroom.used);
        let excess = headroom.used[used_resource] - headroom.limit[used_resource];
        // The usage gets past the limit in that type if the limit's dominant type is another.
        let exceeds_limit = excess > self.request.size[used_resource];
        let limit_resource = if exceeds_limit {
            self.find_dominant_resource(&headroom.limit)
        } else {
            used_resource
        };
        let is_of_user =
            |other: &SchedulerApplication| other.has_same_queue_and_user(self.application);
        let allowed_count = headroom.container_count;
        let detail = LimitDetail::UserLimit(Box::new(UserLimitUsage {
            headroom,
            used_resource,
            limit_resource,
            exceeds_limit,
            consumers: self.find_consumers(used_resource, &is_of_user),
        }));
        let mut evaluation = LimitEvaluation::new(detail, allowed_count);
        // A user limit that only mirrors an exhausted maximum is not a limit of its own.
        if maximum_capacity.allowed_count <= 0
            && self.classify_limit(&evaluation.detail) == LimitKind::MaximumCapacity
        {
            evaluation.is_binding = false;
        }
        evaluation
    }

    fn evaluate_maximum_capacity(&self) -> LimitEvaluation {
        let limiting_queue = self.find_limiting_queue();
        let queue_index = limiting_queue.unwrap_or(self.application.queue_index);
        let maximum = &self.get_queue_state(queue_index).effective_max;
        let available = self.compute_available_resource(queue_index);
        let resource_index = self.find_limiting_resource(&available);
        let deficit = self.request.size[resource_index] - available[resource_index];
        let is_competing = |other: &SchedulerApplication| {
            let mut ancestors = self.scheduler.iter_ancestors(other.queue_index);
            deficit > 0 && ancestors.any(|ancestor| ancestor == queue_index)
        };
        let detail = LimitDetail::MaximumCapacity(MaxCapacityUsage {
            queue_index,
            resource_index,
            maximum: maximum[resource_index],
            deficit,
            consumers: self.find_consumers(resource_index, &is_competing),
        });
        let mut evaluation =
            LimitEvaluation::new(detail, self.count_fitting_containers(&available));
        // A maximum that equals the whole partition is not a limit of its own.
        evaluation.is_binding &= limiting_queue.is_some() || maximum.is_zero();
        evaluation
    }

    fn evaluate_partition(&self) -> LimitEvaluation {
        let available = self.compute_available_resource(QueueIndex::ROOT);
        let resource_index = self.find_limiting_resource(&available);
        let detail = LimitDetail::Partition(PartitionAvailability {
            resource_index,
            available: available[resource_index],
            reserved_by_application: self.application.reserved[self.partition][resource_index],
            reserved_by_others: self.compute_reserved_by_others()[resource_index],
        });
        LimitEvaluation::new(detail, self.count_fitting_containers(&available))
    }

    fn evaluate_nodes(&self) -> LimitEvaluation {
        let detail = LimitDetail::Nodes {
            excludes_reserved_nodes: !self.compute_reserved_by_others().is_zero(),
        };
        let size = &self.request.size;
        let allowed_count =
            self.scheduler
                .count_fitting_containers(self.application_index, size, self.partition);
        LimitEvaluation::new(detail, allowed_count)
    }
}
