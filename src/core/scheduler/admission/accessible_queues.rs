//! The queues that accept a user's application.
//!
//! Each entry comes from an [`AdmissionResult`], so this module knows nothing of the rules and
//! limits themselves.

use super::decision::AdmissionResult;
use super::grants::compute_queue_grants;
use super::rejection::RejectionReason;
use super::submission::Submission;
use crate::base::display::{format_integer, format_list, get_last_path_segment, pluralize};
use crate::config::configuration::{Configuration, UnknownInput};
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::model::analysis::Analysis;
use crate::model::settings::{ACL_KEYS, AclMatch};

/// In a tree with more queues that accept applications, the list omits those that ACLs deny, and
/// may stop after this many evaluations.
const MAX_EVALUATED_QUEUES: usize = 120;
/// Auto-creating a queue recalculates the tree, which counts as one more evaluation per this many
/// queues.
const QUEUES_PER_EVALUATION: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AccessibleQueues {
    /// Leaves and auto-creating parents, in the order of the tree.
    pub queues: Vec<QueueAccess>,
    /// `false` if queues that may be accessible were not evaluated.
    pub is_complete: bool,
    /// Such as `3 of 5 queues`.
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueueAccess {
    pub path: String,
    /// The application is accepted in this queue, or in a child that is auto-created for it.
    pub is_accessible: bool,
    /// The variable that decides whether the queue is accessible. `is_accessible` is then `false`.
    pub unknown_variable: Option<UnknownInput>,
    /// The queue that the application names to get this result. Empty if it names none.
    pub requested_queue: String,
    /// Why the application is accepted or rejected.
    pub note: String,
}

/// The result of submitting the user's application to `requested_queue`.
#[derive(Clone)]
struct SubmissionProbe {
    requested_queue: String,
    admission: AdmissionResult,
    /// The deepest existing queue on the path that the application is routed to.
    destination: Option<QueueId>,
}

/// Submits one user's application to different queues.
struct SubmissionProber<'a> {
    configuration: &'a Configuration,
    analysis: &'a Analysis,
    submission: &'a Submission,
}

impl AccessibleQueues {
    /// Uses the user, groups, name and priority of `submission`. `is_exhaustive` disables
    /// [`MAX_EVALUATED_QUEUES`].
    pub(crate) fn new(
        configuration: &Configuration,
        analysis: &Analysis,
        submission: &Submission,
        is_exhaustive: bool,
    ) -> Self {
        let tree = analysis.tree();
        let acls_enabled = configuration.is_enabled(Key::AclsEnabled);
        let prober = SubmissionProber {
            configuration,
            analysis,
            submission,
        };
        let mut result = Self {
            is_complete: true,
            ..Self::default()
        };
        let submitted_probe = prober.run_probe(&submission.queue);
        if submitted_probe.admission.as_result() == Err(RejectionReason::RulesUnavailable) {
            result.summary = "Unknown, as the placement rules are not open".into();
            return result;
        }
        let shared_probes = [submitted_probe, prober.run_probe("")];
        let ids: Vec<_> = tree
            .ids()
            .filter(|&id| tree[id].accepts_applications() && tree.is_last_duplicate(id))
            .collect();
        let is_large_tree = ids.len() > MAX_EVALUATED_QUEUES;
        let mut grants = None;
        if is_large_tree && acls_enabled && are_acls_known(analysis) {
            grants = Some(compute_queue_grants(
                configuration,
                &analysis.settings,
                submission,
            ));
        }
        let mut evaluation_cost = 0;
        for &id in &ids {
            let mut probes: Vec<_> = shared_probes
                .iter()
                .filter(|probe| probe.destination == Some(id))
                .cloned()
                .collect();
            if is_large_tree && probes.is_empty() {
                let creates_children = tree[id].can_auto_create_children();
                let is_denied = grants.as_ref().is_some_and(|grants| grants[id].is_none());
                // A template's ACL can admit a user whom the parent's ACLs do not.
                if is_denied && !creates_children {
                    continue;
                }
                if evaluation_cost >= MAX_EVALUATED_QUEUES && !is_exhaustive {
                    result.is_complete = false;
                    continue;
                }
                evaluation_cost += 1;
                if creates_children {
                    evaluation_cost += tree.queue_count() / QUEUES_PER_EVALUATION;
                }
            }
            prober.probe_queue_until_accepted(id, &mut probes);
            result
                .queues
                .push(summarize_probes(tree, id, &probes, acls_enabled));
        }
        result.summary = result.format_summary(analysis, ids.len(), acls_enabled);
        result
    }

    /// `queue_count` includes the queues that are not listed.
    fn format_summary(
        &self,
        analysis: &Analysis,
        queue_count: usize,
        acls_enabled: bool,
    ) -> String {
        let accessible_queues = self.queues.iter().filter(|queue| queue.is_accessible);
        let mut summary = format!(
            "{}{} of {}",
            if self.is_complete { "" } else { "At least " },
            format_integer(accessible_queues.count() as i64),
            pluralize(queue_count, "queue"),
        );
        if !acls_enabled && is_acl_enforcement_known(analysis) {
            summary += ", with ACLs off";
        }
        summary += &describe_unknown_queues(&self.queues);
        if !analysis.can_start() {
            summary += ", once the errors are fixed";
        }
        summary
    }
}

impl SubmissionProber<'_> {
    fn run_probe(&self, requested_queue: &str) -> SubmissionProbe {
        let submission = Submission {
            queue: requested_queue.into(),
            ..self.submission.clone()
        };
        let admission = AdmissionResult::evaluate_submission_strictly(
            self.configuration,
            self.analysis,
            &submission,
        );
        let routed_path = admission.route.path.as_deref();
        let destination =
            routed_path.and_then(|path| self.analysis.tree().find_nearest_queue(path));
        SubmissionProbe {
            requested_queue: submission.queue,
            admission,
            destination,
        }
    }

    /// Appends probes for the path and the short name of the queue `id`, until one is accepted in
    /// it.
    fn probe_queue_until_accepted(&self, id: QueueId, probes: &mut Vec<SubmissionProbe>) {
        let path = build_requested_path(self.analysis.tree(), id);
        // A rule can build a path from the short name, as in `root.users.%specified`.
        for requested_queue in [path.as_str(), get_last_path_segment(&path)] {
            if !probes.iter().any(|probe| probe.is_accepted_in(id)) {
                probes.push(self.run_probe(requested_queue));
            }
        }
    }
}

impl SubmissionProbe {
    fn is_accepted_in(&self, id: QueueId) -> bool {
        self.destination == Some(id) && self.admission.outcome.is_ok()
    }

    /// Counts from 1.
    fn find_deciding_rule_number(&self) -> Option<usize> {
        let step = self.admission.route.trace.find_deciding_step()?;
        Some(step.rule_index + 1)
    }
}

/// Whether `yarn.acl.enable` depends on no unknown variable.
fn is_acl_enforcement_known(analysis: &Analysis) -> bool {
    let is_enforcement_key = |name: &str| name == Key::AclsEnabled.name();
    analysis.find_unknown_variable(is_enforcement_key).is_none()
}

fn are_acls_known(analysis: &Analysis) -> bool {
    let is_queue_acl = |name: &str| ACL_KEYS.iter().any(|key| name.ends_with(key.name()));
    is_acl_enforcement_known(analysis) && analysis.find_unknown_variable(is_queue_acl).is_none()
}

/// Such as ` (2 unknown without the environment variable USERS)`, or empty.
fn describe_unknown_queues(queues: &[QueueAccess]) -> String {
    let mut unknown_count = 0;
    let mut descriptions = Vec::new();
    for variable in queues.iter().flat_map(|queue| &queue.unknown_variable) {
        unknown_count += 1;
        let description = variable.format_description();
        if !descriptions.contains(&description) {
            descriptions.push(description);
        }
    }
    if unknown_count == 0 {
        return String::new();
    }
    format!(
        " ({} unknown without {})",
        format_integer(unknown_count),
        format_list(descriptions)
    )
}

/// The path of the leaf `id`, or of a child that the parent `id` does not have yet.
fn build_requested_path(tree: &QueueTree, id: QueueId) -> String {
    let path = &tree[id].path;
    if tree[id].is_leaf() {
        return path.to_string();
    }
    (1..)
        .map(|number| format!("{path}.new-{number}"))
        .find(|child| tree.find_queue_by_path(child).is_none())
        .unwrap_or_default()
}

/// `probes` is not empty. If one of them is accepted in the queue `id`, any before it are not.
fn summarize_probes(
    tree: &QueueTree,
    id: QueueId,
    probes: &[SubmissionProbe],
    acls_enabled: bool,
) -> QueueAccess {
    let accepted_index = probes.iter().position(|probe| probe.is_accepted_in(id));
    let unknown_probe = probes.iter().find(|probe| probe.admission.is_unknown());
    if accepted_index.is_none()
        && let Some(probe) = unknown_probe
        && let Some(variable) = &probe.admission.unknown_variable
    {
        return QueueAccess {
            path: tree[id].path.to_string(),
            is_accessible: false,
            unknown_variable: Some(variable.clone()),
            requested_queue: probe.requested_queue.clone(),
            note: format!("Unknown: depends on {}", variable.format_description()),
        };
    }
    let probe = &probes[accepted_index.unwrap_or(0)];
    let note = match accepted_index {
        Some(0) => describe_acceptance(probe, acls_enabled),
        Some(_) if probe.requested_queue.is_empty() => "If submitted without a queue".into(),
        Some(_) => format!("If submitted to {}", probe.requested_queue),
        None => describe_denial(probe, id),
    };
    QueueAccess {
        path: tree[id].path.to_string(),
        is_accessible: accepted_index.is_some(),
        unknown_variable: None,
        requested_queue: probe.requested_queue.clone(),
        note,
    }
}

fn describe_acceptance(probe: &SubmissionProbe, acls_enabled: bool) -> String {
    let grant = probe.admission.route.grant.as_ref();
    if grant.is_none() && !acls_enabled {
        return "While ACLs are off".into();
    }
    if let Some(rule_number) = probe.find_deciding_rule_number() {
        return format!("By rule {rule_number}");
    }
    match grant.map(|grant| &grant.member) {
        Some(AclMatch::Everyone) => "Open to all".into(),
        Some(AclMatch::Group(group)) => format!("As {group}"),
        Some(AclMatch::User) | None => String::new(),
    }
}

/// Why `probe` is not accepted in the queue `id`.
fn describe_denial(probe: &SubmissionProbe, id: QueueId) -> String {
    let is_redirected = probe
        .destination
        .is_some_and(|destination| destination != id);
    match (&probe.admission.outcome, probe.find_deciding_rule_number()) {
        (_, Some(rule_number)) if is_redirected => format!("Redirected by rule {rule_number}"),
        (Ok(path), _) => format!("Redirected to {path}"),
        (Err(rejection), Some(rule_number))
            if rejection.reason == RejectionReason::PlacementRule =>
        {
            format!("Rejected by rule {rule_number}")
        }
        (Err(rejection), _) => rejection.reason.title().into(),
    }
}
