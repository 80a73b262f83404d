//! Fixes that raise a limit of one queue, starting from that queue's settings.
//!
//! Knows nothing of the other jobs' results.

use super::{FixCandidate, FixStep, list_multiples};
use crate::base::display::{format_decimal, format_label_suffix};
use crate::config::keys::{Key, format_user_weight_key};
use crate::config::queue_tree::{QueueId, QueueOrigin};
use crate::edit::{Command, format_absolute_resource};
use crate::model::settings::{CapacityValue, Settings};
use crate::resource::MEMORY;
use crate::scheduler::Simulation;
use crate::scheduler::admission::RejectionReason;
use crate::scheduler::explain::LimitKind;

pub(super) struct QueueFixBuilder<'a> {
    simulation: &'a Simulation,
    settings: &'a Settings,
    job_index: usize,
    /// The queue that the job's cause names.
    id: QueueId,
    /// The label that the job requests.
    label: &'a str,
}

impl<'a> QueueFixBuilder<'a> {
    pub(crate) fn new(simulation: &'a Simulation, job_index: usize, id: QueueId) -> Self {
        Self {
            simulation,
            settings: &simulation.analysis.settings,
            job_index,
            id,
            label: simulation.get_requested_label(job_index),
        }
    }

    /// `name` is the property that sets `limit`.
    pub(crate) fn list_fixes(&self, limit: LimitKind, name: &str) -> Vec<FixCandidate> {
        match limit {
            LimitKind::UserLimit if name.ends_with(Key::MinimumUserLimitPercent.name()) => {
                vec![
                    self.build_user_limit_percent_fix(),
                    self.build_user_weight_fix(),
                ]
            }
            LimitKind::UserLimit => vec![
                self.build_user_limit_factor_fix(),
                self.build_user_weight_fix(),
            ],
            LimitKind::AmLimit => vec![self.build_am_percent_fix()],
            LimitKind::UserAmLimit => vec![
                self.build_am_percent_fix(),
                self.build_user_limit_factor_fix(),
                self.build_user_limit_percent_fix(),
            ],
            LimitKind::MaximumCapacity => vec![self.build_maximum_capacity_fix(name)],
            LimitKind::NoCapacity => vec![self.build_capacity_fix(name)],
            LimitKind::MaxParallelApps => {
                vec![self.build_application_limit_fix(Key::MaxParallelApps, 1)]
            }
            LimitKind::Rejection(RejectionReason::TooManyApplications) => vec![
                self.build_application_limit_fix(Key::MaximumApplications, 10),
                self.build_user_limit_factor_fix(),
            ],
            LimitKind::Rejection(RejectionReason::InvalidLabel) => {
                vec![self.build_label_access_fix(name)]
            }
            _ => Vec::new(),
        }
    }

    /// Steps of 0.1 up to 10, then coarser ones. A factor of -1 gets every step, because it counts
    /// as 1 in the user AM limit.
    fn build_user_limit_factor_fix(&self) -> FixCandidate {
        let current = self.settings.resolve_user_limit_factor(self.id);
        let factors = list_multiples(0.0, 0.1, 100)
            .chain(list_multiples(10.0, 1.0, 100))
            .chain(list_multiples(100.0, 100.0, 100))
            .filter(|&factor| factor as f32 > current);
        self.build_numeric_fix(Key::UserLimitFactor, factors)
    }

    fn build_user_limit_percent_fix(&self) -> FixCandidate {
        let current = self.settings.resolve_user_limit_percent(self.id);
        let percentages = list_multiples(current, 1.0, 100);
        self.build_numeric_fix(Key::MinimumUserLimitPercent, percentages)
    }

    /// Has no step for a user whose weight is at least 1.
    fn build_user_weight_fix(&self) -> FixCandidate {
        let user = &self.simulation.jobs[self.job_index].submission.user;
        let name = format_user_weight_key(&self.settings.tree[self.id].path, user);
        let mut steps = Vec::new();
        if self.settings.get_user_weight(self.id, user) < 1.0 {
            let mut step = self.build_property_step(&name, "1");
            step.title = format!("set the weight of {user} to 1");
            steps.push(step);
        }
        FixCandidate::from_increase(&name, steps)
    }

    fn build_am_percent_fix(&self) -> FixCandidate {
        let current = self.settings.resolve_am_percent(self.id, self.label);
        let fractions = list_multiples(current, 0.01, 100);
        self.build_numeric_fix(Key::MaximumAmResourcePercent, fractions)
    }

    fn build_application_limit_fix(&self, key: Key, per_job: i64) -> FixCandidate {
        let name = self.resolve_property_name(key);
        self.simulation
            .build_application_limit_fix(self.job_index, &name, per_job)
    }

    /// Percentages of the parent's maximum, written as absolute resources if the queue uses those.
    fn build_maximum_capacity_fix(&self, name: &str) -> FixCandidate {
        let settings = self.settings;
        let queue = &settings.tree[self.id];
        let partition = self.simulation.analysis.find_partition(self.label);
        let (Some(partition), Some(parent)) = (partition, queue.parent) else {
            return FixCandidate::from_increase(name, Vec::new());
        };
        if !settings.is_absolute(self.id) {
            return self.build_maximum_percent_fix(name);
        }
        let parent_max = partition.get_effective_max_resource(parent);
        let current_max = partition.get_effective_max_resource(self.id);
        let build_step = |percent: i64| {
            let new_max = parent_max
                .multiply_and_round_up(percent as f64 / 100.0)
                .compute_componentwise_max(&current_max);
            let value = format_absolute_resource(&settings.types, &new_max);
            let amount = settings.format_enforced_resource(&new_max);
            let mut step = self.build_property_step(name, &value);
            step.title = format!("raise the maximum of {} to {amount}", queue.name());
            step
        };
        FixCandidate::from_increase(name, (1..=100).map(build_step).collect())
    }

    fn build_maximum_percent_fix(&self, name: &str) -> FixCandidate {
        let mut lower_bound = 0.0;
        if let Some(capacities) = self.settings.queues[self.id].find_partition(self.label)
            && capacities.absolute_max.is_none()
            && capacities.maximum_percent < 100.0
        {
            lower_bound = capacities.maximum_percent;
        }
        let percentages = list_multiples(lower_bound, 1.0, 100);
        self.simulation
            .build_numeric_fix(self.job_index, name, percentages)
    }

    /// Reduces the siblings' capacities in proportion.
    fn build_capacity_fix(&self, name: &str) -> FixCandidate {
        let queue = &self.settings.tree[self.id];
        let capacity = self
            .settings
            .get_capacity_value_or_zero(self.id, self.label, MEMORY);
        let unit = if capacity.has_same_mode(CapacityValue::WEIGHT) {
            "w"
        } else {
            "%"
        };
        let build_step = |value: f64| {
            let title = format!(
                "give {} {}{unit}{}",
                queue.name(),
                format_decimal(value, 0),
                format_label_suffix(self.label)
            );
            let resize = Command::Resize {
                queue: queue.path.to_string(),
                label: self.label.into(),
                resource: MEMORY,
                value,
                locked: Vec::new(),
            };
            FixStep::from_commands(title, vec![resize])
        };
        let steps = match queue.origin {
            QueueOrigin::Static if self.id == QueueId::ROOT => {
                vec![self.build_property_step(name, "100")]
            }
            QueueOrigin::Static if !capacity.has_same_mode(CapacityValue::ABSOLUTE) => {
                list_multiples(0.0, 1.0, 100).map(build_step).collect()
            }
            _ => Vec::new(),
        };
        FixCandidate::from_increase(name, steps)
    }

    fn build_label_access_fix(&self, name: &str) -> FixCandidate {
        let path = &self.settings.tree[self.id].path;
        let demand = self.simulation.resolve_demand(self.job_index);
        let mut commands = Vec::new();
        for request in demand.iter_requests() {
            if let Some(label) = &request.label
                && !label.is_empty()
            {
                commands.push(Command::SetAccess {
                    queue: path.to_string(),
                    label: label.clone(),
                    is_allowed: true,
                });
            }
        }
        let step = FixStep::from_commands(format!("give {path} access to the label"), commands);
        FixCandidate::from_increase(name, vec![step])
    }

    fn resolve_property_name(&self, key: Key) -> String {
        let label = if key.is_per_label() { self.label } else { "" };
        self.settings
            .resolve_property_name(&self.simulation.configuration, self.id, label, key)
    }

    fn build_property_step(&self, name: &str, value: &str) -> FixStep {
        self.simulation
            .build_property_step(self.job_index, name, value)
    }

    fn build_numeric_fix(&self, key: Key, values: impl Iterator<Item = f64>) -> FixCandidate {
        let name = self.resolve_property_name(key);
        self.simulation
            .build_numeric_fix(self.job_index, &name, values)
    }
}
