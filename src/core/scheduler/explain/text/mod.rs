//! Every title and sentence of an explanation. Formats recorded values and decides nothing.

mod limits;
mod notes;
mod outcome;
mod reasons;

use super::cause::{LimitCause, LimitKind};
use super::limit_breakdown::LimitCheck;
use super::reason::{ResourceConsumer, ResourceConsumers};
use super::recording::JobExplanation;
use crate::base::display::{format_label_suffix, format_list, pluralize};
use crate::resource::Resource;
use crate::scheduler::client::ContainerRole;
use crate::scheduler::engine::{
    ApplicationIndex, PartitionIndex, QueueIndex, SchedulerApplication,
};
use crate::scheduler::simulation::Simulation;

const MB_PER_GB: i64 = 1024;

pub(super) struct ExplanationRenderer<'a> {
    simulation: &'a Simulation,
    job_index: usize,
    explanation: &'a JobExplanation,
    application: &'a SchedulerApplication,
    /// The size of the request that is explained.
    size: &'a Resource,
}

impl LimitKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Rejection(reason) => reason.title(),
            Self::MaxParallelApps => "Parallel applications",
            Self::AmLimit => "AM limit",
            Self::UserAmLimit => "User AM limit",
            Self::UserLimit => "User limit",
            Self::MaximumCapacity => "Maximum capacity",
            Self::NoCapacity => "No capacity",
            Self::PartitionFull => "Available in partition",
            Self::UnknownLabel => "Unknown node label",
            Self::EmptyPartition => "Empty partition",
            Self::AbsentResource => "Missing resource type",
            Self::NodeSize => "Node size",
            Self::ReservedNodes => "Reserved containers",
            Self::OtherQueueOverCapacity => "Other queue over capacity",
            Self::NonExclusiveAllocation => "Non-exclusive allocation",
            Self::MinimumAllocation => "Minimum allocation",
            Self::Fragmentation => "Node fragmentation",
            Self::SchedulingOrder => "Ordering policy",
        }
    }
}

impl<'a> ExplanationRenderer<'a> {
    pub(crate) fn new(
        simulation: &'a Simulation,
        job_index: usize,
        explanation: &'a JobExplanation,
    ) -> Self {
        let application = &simulation.scheduler.applications[explanation.application_index];
        Self {
            simulation,
            job_index,
            explanation,
            application,
            size: &application.get_request(explanation.role).size,
        }
    }

    pub(crate) fn render_cause(&self) -> Option<LimitCause> {
        let cause = self.explanation.cause.as_ref()?;
        let sentences: Vec<_> = cause
            .reasons
            .iter()
            .map(|reason| self.describe_reason(reason))
            .collect();
        let queue_index = cause.queue_index.unwrap_or(self.application.queue_index);
        Some(LimitCause {
            limit: cause.limit,
            key: cause.key.clone(),
            queue: Some(self.get_queue_path(queue_index).into()),
            message: sentences.join(" "),
            competing_job: cause.competing_job,
            is_fragmented: cause.is_fragmented,
        })
    }

    pub(crate) fn render_limit_checks(&self) -> Vec<LimitCheck> {
        let evaluations = self.explanation.evaluations.iter();
        evaluations
            .map(|evaluation| LimitCheck {
                id: evaluation.detail.kind().id(),
                title: evaluation.detail.kind().title(),
                allowed_count: evaluation.allowed_count,
                reason: self.describe_limit(&evaluation.detail),
                is_binding: evaluation.is_binding,
            })
            .collect()
    }

    fn find_requested_partition(&self) -> PartitionIndex {
        let request = self.application.get_request(self.explanation.role);
        request
            .partition
            .expect("only a request for a known label has reasons about its partition")
    }

    fn find_requested_label(&self) -> &'a str {
        self.simulation.get_label(self.find_requested_partition())
    }

    fn leaf_path(&self) -> &'a str {
        self.get_queue_path(self.application.queue_index)
    }

    fn get_queue_path(&self, queue_index: QueueIndex) -> &'a str {
        &self.simulation.scheduler.queues[queue_index].path
    }

    /// `root.a`, or `root.a on the label gpu`.
    fn describe_queue(&self, queue_index: QueueIndex) -> String {
        format!(
            "{}{}",
            self.get_queue_path(queue_index),
            format_label_suffix(self.find_requested_label())
        )
    }

    /// `the ApplicationMaster`, or `the next executor`.
    fn describe_next_container(&self) -> String {
        let demand = self.simulation.jobs[self.job_index].demand();
        match self.explanation.role {
            ContainerRole::Am => "the ApplicationMaster".into(),
            ContainerRole::Group(index) => format!("the next {}", demand.describe_group(index)),
        }
    }

    /// `job 1 (user ana)`, or `this job`.
    fn describe_job(&self, application_index: ApplicationIndex) -> String {
        if application_index == self.explanation.application_index {
            return "this job".into();
        }
        let index = self.simulation.find_job_index(application_index);
        let job = &self.simulation.jobs[index];
        format!(
            "{} ({})",
            job.format_title(index),
            job.submission.format_user()
        )
    }

    /// Clauses such as `job 1 (user ana) uses 24 GB`.
    fn describe_consumers(&self, consumers: &ResourceConsumers) -> String {
        let mut clauses = Vec::new();
        for consumer in &consumers.largest {
            clauses.push(self.describe_consumer(consumer, consumers.resource_index));
        }
        if consumers.other_count > 0 {
            let jobs = pluralize(consumers.other_count, "more job");
            let used = self.format_amount(consumers.resource_index, consumers.other_used);
            clauses.push(format!("{jobs} use {used}"));
        }
        format_list(clauses)
    }

    /// The end of a sentence on a shortage. Empty if there are no consumers.
    fn format_consumer_suffix(&self, consumers: &ResourceConsumers) -> String {
        if consumers.largest.is_empty() {
            return String::new();
        }
        format!(", while {}", self.describe_consumers(consumers))
    }

    fn describe_consumer(&self, consumer: &ResourceConsumer, resource_index: usize) -> String {
        let job = self.describe_job(consumer.application_index);
        let allocated = self.format_amount(resource_index, consumer.allocated);
        if consumer.reserved <= 0 {
            return format!("{job} uses {allocated}");
        }
        let reserved = self.format_amount(resource_index, consumer.reserved);
        let nodes = pluralize(consumer.reserved_node_count, "node");
        format!("{job} uses {allocated} plus {reserved} reserved on {nodes}")
    }

    fn format_resource(&self, resource: &Resource) -> String {
        self.simulation
            .analysis
            .settings
            .format_enforced_resource(resource)
    }

    fn format_amount(&self, resource_index: usize, amount: i64) -> String {
        self.simulation.analysis.settings.types[resource_index].format_amount(amount.max(0))
    }

    /// Formats the amounts of a comparison that fails by `deficit`. Memory is in MB where rounding
    /// to GB could hide the deficit.
    fn format_comparison<const N: usize>(
        &self,
        resource_index: usize,
        amounts: [i64; N],
        deficit: i64,
    ) -> [String; N] {
        let resource_type = &self.simulation.analysis.settings.types[resource_index];
        let is_small_deficit = (1..MB_PER_GB).contains(&deficit);
        if is_small_deficit && amounts.iter().any(|amount| amount % MB_PER_GB != 0) {
            return amounts.map(|amount| resource_type.format_exact_amount(amount.max(0)));
        }
        amounts.map(|amount| self.format_amount(resource_index, amount))
    }
}
