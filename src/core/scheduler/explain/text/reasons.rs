//! The sentences for each [`PendingReason`].

use super::ExplanationRenderer;
use crate::base::display::{format_decimal, format_label_suffix, pluralize};
use crate::model::settings::strip_scheduler_prefix;
use crate::resource::{MEMORY, ResourceCalculator};
use crate::scheduler::engine::{ApplicationIndex, PartitionIndex, QueueIndex};
use crate::scheduler::explain::cause::LimitKind;
use crate::scheduler::explain::reason::{PendingReason, PreemptionPrediction, ResourceConsumers};
use crate::scheduler::preemption::PreemptionBlocker;

impl PreemptionBlocker {
    /// A clause of a sentence.
    pub fn description(self) -> &'static str {
        match self {
            Self::MonitorDisabled => "scheduler.monitor.enable is false",
            Self::PolicyNotListed => {
                "monitor.policies does not list ProportionalCapacityPreemptionPolicy"
            }
            Self::ObserveOnly => "preemption.observe_only is true",
        }
    }
}

impl ExplanationRenderer<'_> {
    pub(super) fn describe_reason(&self, reason: &PendingReason) -> String {
        match *reason {
            PendingReason::UserMaxParallelApps(limit) => describe_parallel_limit(
                &self.simulation.jobs[self.job_index].submission.user,
                limit,
            ),
            PendingReason::QueueMaxParallelApps { queue_index, limit } => {
                describe_parallel_limit(self.get_queue_path(queue_index), limit)
            }
            PendingReason::NoNodes => "The cluster has no nodes.".into(),
            PendingReason::UnknownLabel => self.describe_unknown_label(),
            PendingReason::AmLimit(ref usage) => self.describe_am_limit(usage),
            PendingReason::UserLimit(ref usage) => self.describe_user_limit(usage),
            PendingReason::MaximumCapacity(ref usage) => self.describe_maximum_capacity(usage),
            PendingReason::NoCapacity {
                queue_index,
                ref key,
            } => format!(
                "{} has no capacity{}, because {} is not set.",
                self.get_queue_path(queue_index),
                format_label_suffix(self.find_requested_label()),
                strip_scheduler_prefix(key)
            ),
            PendingReason::AlsoLimitedBy(LimitKind::UserLimit) => {
                "The user limit is also reached.".into()
            }
            PendingReason::AlsoLimitedBy(LimitKind::MaximumCapacity) => {
                "The maximum capacity is also reached.".into()
            }
            PendingReason::AlsoLimitedBy(_) => "The container also fits on no single node.".into(),
            PendingReason::PartitionAlsoFull(ref consumers) => {
                format!(
                    "The partition is also full{}.",
                    self.format_consumer_suffix(consumers)
                )
            }
            PendingReason::EmptyPartition => self.describe_empty_partition(),
            PendingReason::AbsentResource {
                resource_index,
                alternative,
            } => self.describe_absent_resource(resource_index, alternative),
            PendingReason::NodeSize => format!(
                "No node {} is large enough for {}, which needs {}.",
                self.describe_node_label(),
                self.describe_next_container(),
                self.format_resource(self.size)
            ),
            PendingReason::OnlyNonExclusiveNodes => {
                "The job can use only idle resources of non-exclusive partitions.".into()
            }
            PendingReason::PartitionFull {
                available,
                is_reserved,
                ref consumers,
            } => self.describe_full_partition(available, is_reserved, consumers),
            PendingReason::AmUsage {
                resource_index,
                used,
            } => format!(
                "The queue's ApplicationMasters alone use {}.",
                self.format_amount(resource_index, used)
            ),
            PendingReason::FittingNodesReserved(ref consumers) => format!(
                "Every node that {} fits on is reserved for another job{}.",
                self.describe_next_container(),
                self.format_consumer_suffix(consumers)
            ),
            PendingReason::NoNodeFitsAllTypes(ref consumers) => format!(
                "No single node has all of the {} that {} needs{}.",
                self.format_resource(self.size),
                self.describe_next_container(),
                self.format_consumer_suffix(consumers)
            ),
            PendingReason::NoNodeFits {
                available,
                ref consumers,
            } => self.describe_fragmentation(available, consumers),
            PendingReason::QueueFull {
                queue_index,
                resource_index,
                used,
                limit,
            } => self.describe_full_queue(queue_index, resource_index, used, limit),
            PendingReason::Headroom {
                resource_index,
                available,
            } => self.describe_headroom(resource_index, available),
            PendingReason::BlockedBy(other) => self.describe_blocking_application(other),
            PendingReason::OwnReservations {
                ref reserved,
                node_count,
            } => format!(
                "The job has reserved {} on {} where its containers do not fit yet, and that \
                 exhausts the limit of its queue or its user.",
                self.format_resource(reserved),
                pluralize(node_count, "node")
            ),
            PendingReason::Undetermined => {
                "No single limit is reached, and Headroom cannot determine the cause.".into()
            }
            PendingReason::NonExclusiveUsage(count) => format!(
                "The partition is non-exclusive, and runs {} without a label.",
                pluralize(count, "container")
            ),
            PendingReason::OwnNonExclusiveUsage(count) => {
                format!(
                    "The job has {} in non-exclusive partitions.",
                    pluralize(count, "container")
                )
            }
            PendingReason::OverCapacity {
                queue_index,
                preemption,
            } => self.describe_over_capacity(queue_index, preemption),
            PendingReason::IntraQueuePreemption => {
                "Intra-queue preemption is enabled and may later move \
                resources to this job, which is not simulated."
                    .into()
            }
            PendingReason::Normalization { requested_mb } => {
                self.describe_normalization(requested_mb)
            }
            PendingReason::MisspelledMaximum(ref diagnostic) => {
                format!(
                    "maximum-capacity is not set for {}. {}",
                    self.leaf_path(),
                    diagnostic.message
                )
            }
        }
    }

    fn describe_unknown_label(&self) -> String {
        let simulation = self.simulation;
        let queue = simulation.scheduler.queues[self.application.queue_index].id;
        let demand = simulation.resolve_demand(self.job_index);
        let label = demand
            .get_group(self.explanation.role)
            .expect("an unmanaged ApplicationMaster has no pending request")
            .request
            .resolve_label(&simulation.analysis, Some(queue));
        format!("The job requests the label {label}, which the cluster does not have.")
    }

    fn describe_empty_partition(&self) -> String {
        let container = self.describe_next_container();
        match self.find_requested_label() {
            "" => format!(
                "The default partition has no nodes: every node has a label, and {container} \
                 requests none."
            ),
            label => format!("No node has the label {label}, which {container} requests."),
        }
    }

    fn describe_absent_resource(
        &self,
        resource_index: usize,
        alternative: Option<PartitionIndex>,
    ) -> String {
        let name = self.simulation.analysis.settings.types[resource_index].display_name();
        let hint = match alternative.map(|partition| self.simulation.get_label(partition)) {
            Some("") => " Request no label.".into(),
            Some(label) => format!(" Request the label {label}."),
            None => String::new(),
        };
        format!(
            "The nodes {} have no {name}.{hint}",
            self.describe_node_label()
        )
    }

    fn describe_node_label(&self) -> String {
        match self.find_requested_label() {
            "" => "without a label".into(),
            label => format!("with the label {label}"),
        }
    }

    fn describe_full_partition(
        &self,
        available: i64,
        is_reserved: bool,
        consumers: &ResourceConsumers,
    ) -> String {
        let resource_index = consumers.resource_index;
        let total = self.simulation.scheduler.partitions[self.find_requested_partition()].total
            [resource_index];
        let size = self.size[resource_index];
        let [available, total, size] =
            self.format_comparison(resource_index, [available, total, size], size - available);
        let partition = match self.find_requested_label() {
            "" => "The default partition".into(),
            label => format!("The partition {label}"),
        };
        let state = if is_reserved {
            "full or reserved"
        } else {
            "full"
        };
        format!(
            "{partition} is {state}: it has {available} of {total} available and {} needs \
             {size}{}.",
            self.describe_next_container(),
            self.format_consumer_suffix(consumers)
        )
    }

    fn describe_fragmentation(&self, available: i64, consumers: &ResourceConsumers) -> String {
        let size = self.size[consumers.resource_index];
        let [size, available] = self.format_comparison(
            consumers.resource_index,
            [size, available],
            size - available,
        );
        format!(
            "No single node can fit {}: it needs {size} and the best node has {available} \
             available{}.",
            self.describe_next_container(),
            self.format_consumer_suffix(consumers)
        )
    }

    fn describe_full_queue(
        &self,
        queue_index: QueueIndex,
        resource_index: usize,
        used: i64,
        limit: i64,
    ) -> String {
        let rule = match self.simulation.scheduler.resource_context.calculator {
            ResourceCalculator::Dominant => {
                "DominantResourceCalculator then assigns it no resource of any type."
            }
            ResourceCalculator::Default => {
                "The limit is rounded down to a multiple of the minimum allocation."
            }
        };
        format!(
            "{} counts as full: it uses {}, and its limit is {}. {rule}",
            self.describe_queue(queue_index),
            self.format_amount(resource_index, used),
            self.format_amount(resource_index, limit)
        )
    }

    fn describe_headroom(&self, resource_index: usize, available: i64) -> String {
        let size = self.size[resource_index];
        let [available, size] =
            self.format_comparison(resource_index, [available, size], size - available);
        format!(
            "The headroom of {} is {available} once its limit is rounded down, and {} needs \
             {size}.",
            self.describe_queue(self.application.queue_index),
            self.describe_next_container()
        )
    }

    fn describe_blocking_application(&self, other: ApplicationIndex) -> String {
        let queue_index = self.simulation.scheduler.applications[other].queue_index;
        let mut text = format!(
            "The job waits behind {}, which is served first and needs more than the \
             headroom of {}.",
            self.describe_job(other),
            self.get_queue_path(queue_index)
        );
        if queue_index != self.application.queue_index {
            text += " Hadoop withholds that headroom from the queues that are served later.";
        }
        text
    }

    fn describe_over_capacity(
        &self,
        queue_index: QueueIndex,
        preemption: PreemptionPrediction,
    ) -> String {
        let outlook = match preemption {
            PreemptionPrediction::Blocked(blocker) => {
                format!("Nothing is preempted, because {}.", blocker.description())
            }
            PreemptionPrediction::DisabledForQueue => {
                "It is not preempted, because disable_preemption is true for it.".into()
            }
            PreemptionPrediction::ExcessIgnored => {
                let fraction = self
                    .simulation
                    .build_preemption_policy()
                    .read_max_ignored_over_capacity();
                format!(
                    "It is not preempted, because max_ignored_over_capacity is {}.",
                    format_decimal(fraction, 3)
                )
            }
            PreemptionPrediction::Expected => "Preemption will reclaim them.".into(),
        };
        format!(
            "{} is over its capacity, and uses resources that are guaranteed to {}. {outlook}",
            self.get_queue_path(queue_index),
            self.leaf_path()
        )
    }

    fn describe_normalization(&self, requested_mb: i64) -> String {
        let memory = &self.simulation.analysis.settings.types[MEMORY];
        format!(
            "Each request for {} is rounded up to {}, a multiple of the minimum allocation of {}.",
            memory.format_exact_amount(requested_mb),
            memory.format_exact_amount(self.size[MEMORY]),
            memory.format_exact_amount(memory.minimum_allocation)
        )
    }
}

/// `owner` is a user or a queue.
fn describe_parallel_limit(owner: &str, limit: i32) -> String {
    let applications = pluralize(limit.max(0) as usize, "application");
    format!("max-parallel-apps limits {owner} to {applications} at a time.")
}
