//! Fixes that move a request to another partition, by the queue's default label or the job's label.
//!
//! Knows nothing of capacities.

use super::job_edit::JobEdit;
use super::{FixCandidate, FixStep};
use crate::config::keys::Key;
use crate::model::analysis::PartitionIndex;
use crate::scheduler::Simulation;
use crate::scheduler::client::ContainerRole;

const MAX_LABEL_COUNT: usize = 2;
const SUBJECT: &str = "label";

impl Simulation {
    /// Replaces the job's first unknown label with the cluster's most similar one.
    pub(super) fn list_label_corrections(&self, job_index: usize) -> Vec<FixCandidate> {
        let totals = &self.analysis.totals;
        let demand = self.resolve_demand(job_index);
        let mut labels = demand
            .iter_requests()
            .filter_map(|request| request.label.as_deref());
        let Some(unknown) = labels.find(|label| totals.find_partition(label).is_none()) else {
            return Vec::new();
        };
        let Some(suggestion) = totals.find_similar_label(unknown) else {
            return Vec::new();
        };
        let settings = self.jobs[job_index].sizing.properties().iter();
        let keys = settings
            .filter(|(key, value)| is_label_key(key) && value.trim() == unknown)
            .map(|(key, _)| key.clone());
        let title = format!("change the job's label to {suggestion}");
        let edit = JobEdit::SetSettings {
            keys: keys.collect(),
            value: suggestion,
        };
        vec![FixCandidate::from_restriction(
            SUBJECT,
            vec![FixStep::from_job_edit(title, edit)],
        )]
    }

    /// One fix for each of the first partitions that have a node large enough for the request.
    pub(super) fn list_partition_fixes(&self, job_index: usize) -> Vec<FixCandidate> {
        let Some(application) = self.get_application(job_index) else {
            return Vec::new();
        };
        let id = self.scheduler.queues[application.queue_index].id;
        let demand = self.resolve_demand(job_index);
        let mut labels = self.analysis.list_usable_labels(id);
        labels.push("");
        let size = &application.find_current_request().size;
        labels.retain(|label| {
            PartitionIndex::from_label(&self.analysis, label)
                .is_some_and(|partition| self.scheduler.fits_empty_node(size, partition))
        });
        // The labels that the job already uses come first.
        labels.sort_by_key(|&label| {
            let mut requests = demand.iter_requests();
            !requests.any(|request| request.label.as_deref() == Some(label))
        });
        let has_explicit_label = demand
            .get_group(application.find_current_role())
            .is_some_and(|group| group.request.label.is_some());
        let is_partition_empty = self
            .analysis
            .totals
            .find_partition(self.get_requested_label(job_index))
            .is_some_and(|total| total.node_count == 0);
        let mut candidates = Vec::new();
        for label in labels.into_iter().take(MAX_LABEL_COUNT) {
            // A default label moves all of the queue's applications, so it is proposed only if
            // their partition has no nodes.
            let step = if is_partition_empty && !has_explicit_label {
                let name = self.analysis.settings.resolve_property_name(
                    &self.configuration,
                    id,
                    "",
                    Key::DefaultNodeLabelExpression,
                );
                Some(self.build_property_step(job_index, &name, label))
            } else {
                self.build_label_edit(job_index, application.find_current_role(), label)
            };
            candidates.push(FixCandidate::from_restriction(
                SUBJECT,
                Vec::from_iter(step),
            ));
        }
        candidates
    }

    /// Sets the first label setting that gives `label` to `role` and, for any other role than the
    /// AM, leaves the AM unchanged.
    fn build_label_edit(
        &self,
        job_index: usize,
        role: ContainerRole,
        label: &str,
    ) -> Option<FixStep> {
        let sizing = &self.jobs[job_index].sizing;
        let has_effect = |key: &String| {
            let Ok(edited) = sizing.with_setting(key, label) else {
                return false;
            };
            let keeps_am = role == ContainerRole::Am || edited.demand().am == sizing.demand().am;
            keeps_am
                && edited.demand().get_group(role).is_some_and(|group| {
                    group.request.label.as_deref().unwrap_or_default() == label
                })
        };
        let keys = sizing
            .list_form_fields(&self.analysis.settings.types)
            .into_iter()
            .map(|field| field.key);
        let key = keys.filter(|key| is_label_key(key)).find(has_effect)?;
        let edit = JobEdit::SetSettings {
            keys: vec![key],
            value: label.into(),
        };
        let title = if label.is_empty() {
            "request no label".into()
        } else {
            format!("request the label {label}")
        };
        Some(FixStep::from_job_edit(title, edit))
    }
}

fn is_label_key(key: &str) -> bool {
    key.to_ascii_lowercase().contains("label")
}
