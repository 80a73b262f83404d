//! What a `/scheduler` response provides besides properties, and the notes on what it omits.
//!
//! Knows nothing of how a configuration is inferred.

use rustc_hash::FxHashSet;

use super::inference::InferenceCandidate;
use super::scheduler::ResponseQueue;
use crate::HadoopVersion;
use crate::base::display::{format_label_suffix, format_list, get_last_path_segment, pluralize};
use crate::resource::cluster::Cluster;

/// The fields that older Hadoop versions omit, each with the setting that it reports.
const VERSION_DEPENDENT_FIELDS: [(&str, &str); 4] = [
    ("maxParallelApps", "max-parallel-apps"),
    ("queueAcls", "ACLs"),
    ("maximumAllocation", "maximum allocations"),
    ("maxApplicationLifetime", "application lifetimes"),
];

#[derive(Clone)]
pub(crate) struct ResponseSummary {
    pub(crate) version: HadoopVersion,
    pub(crate) totals: Cluster,
    pub(super) has_minimum_allocation: bool,
    pub(super) inference_notes: Vec<String>,
}

impl ResponseSummary {
    /// `has_nodes` and `has_site` are whether nodes, and a yarn-site.xml or `/conf`, are opened
    /// with the response.
    pub(crate) fn list_notes(&self, has_nodes: bool, has_site: bool) -> Vec<String> {
        let mut notes = self.inference_notes.clone();
        if !has_site {
            let minimum = if self.has_minimum_allocation {
                ""
            } else {
                " the minimum allocation or"
            };
            notes.push(format!(
                "The response does not report{minimum} whether ACLs are enforced: add /conf or \
                 yarn-site.xml."
            ));
        }
        if !has_nodes && !self.totals.nodes.is_empty() {
            let labels = if self.totals.labels.is_empty() {
                ""
            } else {
                " and /get-node-labels"
            };
            notes.push(format!(
                "Without /nodes{labels}, a simulation treats each partition as one node."
            ));
        }
        notes
    }
}

/// `ties` are the candidates with the same score as `best`.
pub(super) fn list_inference_notes(
    queues: &[ResponseQueue],
    version: HadoopVersion,
    best: &InferenceCandidate,
    ties: &[InferenceCandidate],
) -> Vec<String> {
    let mut notes = vec![format!(
        "This /scheduler response, in the format of Hadoop {version}, lacks the placement rules \
         and most global settings, so do not deploy a file generated from it."
    )];
    notes.extend(describe_missing_settings(queues));
    notes.extend(describe_startup_error(queues, best));
    notes.extend(describe_assumptions(best, ties));
    notes.extend(describe_mismatches(queues, best));
    notes
}

/// The queue settings that this Hadoop version omits from the response.
fn describe_missing_settings(queues: &[ResponseQueue]) -> Option<String> {
    let mut settings = Vec::new();
    for (field, setting) in VERSION_DEPENDENT_FIELDS {
        if !queues.iter().any(|queue| queue.element.has_child(field)) {
            settings.push(setting);
        }
    }
    let has_auto_creation = |queue: &ResponseQueue| {
        queue.element.is_child_true("autoCreateChildQueueEnabled")
            || queue.element.get_child_text("autoCreationEligibility") == "flexible"
    };
    if queues.iter().any(has_auto_creation) {
        settings.push("the limits on auto-creation");
    }
    if settings.is_empty() {
        return None;
    }
    Some(format!(
        "It also lacks {}, so Hadoop's defaults apply.",
        format_list(settings)
    ))
}

fn describe_startup_error(queues: &[ResponseQueue], best: &InferenceCandidate) -> Option<String> {
    // An auto-created queue does not exist at startup, and Hadoop validates it against its parent
    // by other rules.
    let mut exempt_paths = FxHashSet::default();
    for queue in queues.iter().filter(|queue| queue.is_auto_created()) {
        exempt_paths.insert(queue.path.as_str());
        exempt_paths.extend(queue.parent.map(|parent| queues[parent].path.as_str()));
    }
    let is_exempt = |id| exempt_paths.contains(best.analysis.tree()[id].path.as_str());
    let mut errors = best.analysis.iter_errors();
    let error = errors.find(|error| !error.queue.is_some_and(is_exempt))?;
    Some(format!(
        "The cluster runs, but Hadoop would reject the inferred settings at startup: {}",
        error.message
    ))
}

fn describe_assumptions(best: &InferenceCandidate, ties: &[InferenceCandidate]) -> Option<String> {
    let selected = &best.hypothesis;
    let iter_alternatives = || ties.iter().map(|tie| &tie.hypothesis);
    let mut assumptions = Vec::new();
    if iter_alternatives().any(|other| other.is_legacy != selected.is_legacy) {
        assumptions.push("legacy queue mode");
    }
    if iter_alternatives().any(|other| other.calculator != selected.calculator) {
        assumptions.push(get_last_path_segment(selected.calculator.class_name()));
    }
    if assumptions.is_empty() {
        return None;
    }
    Some(format!(
        "Headroom assumes {}, which the response does not report.",
        format_list(assumptions)
    ))
}

fn describe_mismatches(queues: &[ResponseQueue], best: &InferenceCandidate) -> Option<String> {
    let first = best.mismatches.first()?;
    let resource_type = &best.analysis.settings.types[first.type_index];
    let bound = if first.is_maximum {
        "maximum"
    } else {
        "guarantee"
    };
    Some(format!(
        "The inferred settings do not reproduce {}: the response reports a {bound} of {} for \
         {}{}, and they give {}.",
        pluralize(best.mismatches.len(), "effective resource"),
        resource_type.format_exact_amount(first.reported),
        queues[first.queue_index].path,
        format_label_suffix(&first.label),
        resource_type.format_exact_amount(first.calculated)
    ))
}
