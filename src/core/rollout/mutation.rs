//! A plan's refresh steps as requests to the ResourceManager's `scheduler-conf` API.
//!
//! Knows nothing of HTTP.

use super::plan::RolloutPlan;
use super::request_body::format_request_body;
use super::step::PlanStepKind;
use crate::config::diff::{PropertyChange, diff_properties};
use crate::config::store::ConfigurationStore;
use crate::format::ExportOutput;
use crate::model::endpoint::{PlanEndpoint, is_scheduler_property};
use crate::{Error, Result};

pub const MUTATION_INSTRUCTIONS: &str =
    "PUT each <sched-conf> in order to /ws/v1/cluster/scheduler-conf, as application/xml.";

#[derive(Clone, Debug, PartialEq)]
pub struct SchedulerMutation {
    /// Only the properties of the scheduler file.
    pub changes: Vec<PropertyChange>,
    /// A `<sched-conf>` element.
    pub body: String,
    /// Another file changes too, and the API cannot update it.
    pub(crate) is_partial: bool,
}

impl SchedulerMutation {
    pub(super) fn from_endpoints(old: PlanEndpoint, new: PlanEndpoint) -> Self {
        let mut changes = diff_properties(old.configuration, new.configuration);
        let total_count = changes.len();
        changes.retain(|change| is_scheduler_property([old, new], &change.name));
        Self {
            body: format_request_body(old, new, &changes),
            is_partial: changes.len() < total_count,
            changes,
        }
    }
}

impl RolloutPlan {
    /// The body of each request in order, with a comment where the queues must drain.
    pub fn export_requests(&self) -> Result<ExportOutput> {
        if let Some(reason) = self.describe_required_restart() {
            return Err(Error::rejected_command(reason.trim_end_matches('.')));
        }
        let request_count = self.iter_mutations().count();
        let mut text = String::new();
        for step in &self.steps {
            if let Some(mutation) = &step.mutation {
                text += &mutation.body;
            } else if step.kind == PlanStepKind::Drain && request_count > 1 {
                text += "<!-- Wait until the stopped queues have no applications. -->\n";
            }
        }
        if text.is_empty() {
            text += "<sched-conf>\n</sched-conf>\n";
        }
        Ok(ExportOutput {
            text,
            warnings: self.find_api_limitation().into_iter().collect(),
        })
    }

    /// The first part of the plan that the `scheduler-conf` API cannot apply, as a sentence.
    pub fn find_api_limitation(&self) -> Option<String> {
        if let Some(reason) = self.describe_required_restart() {
            return Some(reason);
        }
        if self.store == ConfigurationStore::File {
            return Some(
                "The ResourceManager has no configuration store, so it rejects scheduler-conf \
                 requests."
                    .into(),
            );
        }
        let mut steps = self.steps.iter();
        if let Some(step) = steps.find(|step| step.kind == PlanStepKind::Cluster) {
            return Some(format!(
                "The scheduler-conf API cannot apply the step \"{}\".",
                step.title
            ));
        }
        if self.iter_mutations().any(|mutation| mutation.is_partial) {
            return Some(
                "The scheduler-conf API cannot change yarn-site.xml, resource-types.xml or a \
                 placement rules file."
                    .into(),
            );
        }
        None
    }

    /// `None` unless the change requires a restart, which rules out the API.
    pub(super) fn describe_required_restart(&self) -> Option<String> {
        if self.is_restart_optional {
            return None;
        }
        let reason = self.restart_reasons.first()?;
        Some(format!(
            "The scheduler-conf API cannot apply this change. {reason}"
        ))
    }

    pub(super) fn iter_mutations(&self) -> impl Iterator<Item = &SchedulerMutation> {
        self.steps.iter().filter_map(|step| step.mutation.as_ref())
    }

    /// `number` counts the refresh steps from 1.
    pub(super) fn format_request_file_name(&self, number: usize) -> String {
        format!("{}sched-conf-{number}.xml", self.file_prefix)
    }
}
