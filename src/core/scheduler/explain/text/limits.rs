//! The sentences on the limits of the breakdown, as a row and as a cause.

use super::ExplanationRenderer;
use crate::base::display::{format_decimal, pluralize};
use crate::scheduler::engine::UserLimitBasis;
use crate::scheduler::explain::limit_breakdown::LimitDetail;
use crate::scheduler::explain::reason::{
    AmLimitUsage, MaxCapacityUsage, PartitionAvailability, UserLimitUsage,
};

impl ExplanationRenderer<'_> {
    /// The text of a row of the limit breakdown.
    pub(super) fn describe_limit(&self, detail: &LimitDetail) -> String {
        match detail {
            LimitDetail::AmLimit(usage) => {
                let [limit, used, ..] = self.format_am_amounts(usage);
                format!("ApplicationMasters use {used} of {limit}.")
            }
            LimitDetail::UserLimit(usage) => self.describe_user_limit_row(usage),
            LimitDetail::MaximumCapacity(usage) => {
                let [maximum, _] = self.format_maximum_amounts(usage);
                format!(
                    "The maximum of {} is {maximum}.",
                    self.get_queue_path(usage.queue_index)
                )
            }
            LimitDetail::Partition(availability) => self.describe_availability(availability),
            LimitDetail::Nodes {
                excludes_reserved_nodes,
            } => {
                let node = if *excludes_reserved_nodes {
                    "unreserved node"
                } else {
                    "node"
                };
                let time = self.describe_recording_time();
                format!(
                    "This counts the job's containers and the whole containers that still fit on \
                     each {node}{time}."
                )
            }
        }
    }

    pub(super) fn describe_am_limit(&self, usage: &AmLimitUsage) -> String {
        let [limit, used, size, idle_limit] = self.format_am_amounts(usage);
        let percent = format_setting_value(usage.am_percent);
        let name = if usage.is_user_limit {
            "user AM limit"
        } else {
            "AM limit"
        };
        let owner = if usage.is_user_limit { "user" } else { "queue" };
        let mut text = format!(
            "maximum-am-resource-percent is {percent} for {}, so the {name} is {limit}. \
             The {owner}'s ApplicationMasters use {used}, and this one needs {size}.",
            self.leaf_path()
        );
        if usage.limit != usage.idle_limit {
            let basis = if usage.is_user_limit {
                "the queue's guarantee and its user limit settings"
            } else {
                "what other queues leave available, or on the guarantee if that is more"
            };
            text += &format!(
                " This limit is based on {basis}. \
                 On an idle cluster the queue's AM limit is {idle_limit}."
            );
        }
        text
    }

    pub(super) fn describe_user_limit(&self, usage: &UserLimitUsage) -> String {
        let path = self.leaf_path();
        let limit = self.format_user_limit(usage);
        let mut text = match usage.headroom.basis {
            UserLimitBasis::ActiveUsers {
                user_count,
                minimum_percent,
            } => format!(
                "minimum-user-limit-percent is {} for {path}, so with {} the user limit \
                 is {limit}.",
                format_setting_value(minimum_percent),
                pluralize(user_count, "active user")
            ),
            UserLimitBasis::EffectiveMax => {
                format!("The user limit of {path} is based on the queue's maximum, and is {limit}.")
            }
            UserLimitBasis::Factor { factor, .. } => format!(
                "user-limit-factor is {} for {path}, so the user limit is {limit}.",
                format_setting_value(factor)
            ),
        };
        if usage.limit_resource != usage.used_resource {
            let used = usage.headroom.used[usage.used_resource];
            text += &format!(
                " The resource calculator compares only dominant shares, and the user's {} are a \
                 larger share of the partition.",
                self.format_amount(usage.used_resource, used)
            );
        }
        if usage.consumers.largest_competing_job.is_some() {
            let consumers = self.describe_consumers(&usage.consumers);
            text += &format!(" Of this user's jobs, {consumers}.");
        }
        text
    }

    pub(super) fn describe_maximum_capacity(&self, usage: &MaxCapacityUsage) -> String {
        let [maximum, required] = self.format_maximum_amounts(usage);
        let mut suffix = String::new();
        if usage.consumers.largest_competing_job.is_some() {
            suffix = self.format_consumer_suffix(&usage.consumers);
        }
        format!(
            "maximum-capacity limits {} to {maximum}, and {} would raise its usage to \
             {required}{suffix}.",
            self.describe_queue(usage.queue_index),
            self.describe_next_container()
        )
    }

    fn describe_user_limit_row(&self, usage: &UserLimitUsage) -> String {
        let basis = match &usage.headroom.basis {
            UserLimitBasis::ActiveUsers { user_count, .. } => {
                format!("a share among {}", pluralize(*user_count, "active user"))
            }
            UserLimitBasis::EffectiveMax => "the queue's maximum".into(),
            UserLimitBasis::Factor {
                factor,
                queue_capacity,
            } => {
                let resource_index = usage.limit_resource;
                let capacity = self.format_amount(resource_index, queue_capacity[resource_index]);
                format!(
                    "{capacity} × user-limit-factor {}",
                    format_setting_value(*factor)
                )
            }
        };
        let caveat: &str = if usage.limit_resource != usage.used_resource {
            let limit = usage.headroom.limit[usage.used_resource];
            &format!(
                "Hadoop compares only dominant shares, so it allows this count although that \
                 exceeds the limit's {}.",
                self.format_amount(usage.used_resource, limit)
            )
        } else if usage.exceeds_limit && usage.headroom.is_shared {
            "It was higher when these containers were allocated."
        } else {
            "The last container may exceed it."
        };
        format!(
            "The limit is {} ({basis}). {caveat}",
            self.format_user_limit(usage)
        )
    }

    fn describe_availability(&self, availability: &PartitionAvailability) -> String {
        let resource_index = availability.resource_index;
        let deficit = self.size[resource_index] - availability.available;
        let [available] = self.format_comparison(resource_index, [availability.available], deficit);
        let time = self.describe_recording_time();
        let mut text = format!(
            "Besides this job's containers, the partition has {available} available{time}."
        );
        if availability.reserved_by_application > 0 {
            let reserved = self.format_amount(resource_index, availability.reserved_by_application);
            text += &format!(" This job has reserved {reserved} of that.");
        }
        if availability.reserved_by_others > 0 {
            let reserved = self.format_amount(resource_index, availability.reserved_by_others);
            text += &format!(" Other jobs have reserved another {reserved}.");
        }
        text
    }

    /// The end of a clause. Empty if all jobs had been submitted.
    fn describe_recording_time(&self) -> String {
        let index = self.explanation.submitted_job_count;
        let next_job = self.simulation.jobs.get(index);
        next_job.map_or_default(|job| format!(" before {} is submitted", job.format_title(index)))
    }

    fn format_am_amounts(&self, usage: &AmLimitUsage) -> [String; 4] {
        let amounts = [usage.limit, usage.used, usage.am_size, usage.idle_limit];
        self.format_comparison(
            usage.resource_index,
            amounts,
            usage.used + usage.am_size - usage.limit,
        )
    }

    fn format_maximum_amounts(&self, usage: &MaxCapacityUsage) -> [String; 2] {
        let amounts = [usage.maximum, usage.maximum + usage.deficit];
        self.format_comparison(usage.resource_index, amounts, usage.deficit)
    }

    /// `24 GB`, or `12 GB at a user weight of 0.5`.
    fn format_user_limit(&self, usage: &UserLimitUsage) -> String {
        let headroom = &usage.headroom;
        let excess = headroom.used[usage.used_resource] - headroom.limit[usage.used_resource];
        let amount = headroom.limit[usage.limit_resource];
        let [limit] = self.format_comparison(usage.limit_resource, [amount], excess);
        if headroom.weight == 1.0 {
            return limit;
        }
        format!(
            "{limit} at a user weight of {}",
            format_setting_value(headroom.weight)
        )
    }
}

fn format_setting_value(value: f32) -> String {
    format_decimal(value.into(), 3)
}
