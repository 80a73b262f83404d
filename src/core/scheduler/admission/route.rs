//! The admission steps that change no state: placement rules, queue lookup, ACLs and priority
//! (`RMAppManager` and `CapacityScheduler.addApplication`).
//!
//! Knows nothing of other applications.

use super::auto_creation::QueueCreationPlan;
use super::grants::{AclGrant, QueueAcls, collect_path_acls};
use super::placement::{PlacementTarget, PlacementTrace, RuleEffect};
use super::priority::resolve_application_priority;
use super::rejection::{Rejection, RejectionReason};
use super::submission::Submission;
use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueId, QueueKind, QueueLookup, QueueOrigin, QueueTree};
use crate::model::analysis::Analysis;

#[derive(Clone, Debug, PartialEq)]
pub struct SubmissionRoute {
    pub trace: PlacementTrace,
    /// The destination queue, if it exists or can be auto-created.
    pub path: Option<String>,
    /// The ACLs along `path`, from root down, even if ACLs are disabled.
    pub(crate) path_acls: Vec<QueueAcls>,
    pub(crate) grant: Option<AclGrant>,
    /// The queue name with which Hadoop validates the AM request. It may match no queue.
    pub(crate) queue_name: String,
    pub(crate) placement: Result<QueuePlacement, Rejection>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueuePlacement {
    pub(crate) priority: i32,
    /// `None` if the queue exists.
    pub(crate) creation: Option<QueueCreationPlan>,
    /// The application names its queue without the `root.` prefix, and no rule has placed it.
    pub(crate) is_partial_path: bool,
}

/// The queue that a submission resolves to.
struct DestinationQueue {
    path: String,
    /// `None` if the queue exists.
    creation: Option<QueueCreationPlan>,
}

impl SubmissionRoute {
    pub(crate) fn route_submission(
        configuration: &Configuration,
        analysis: &Analysis,
        submission: &Submission,
    ) -> Self {
        let settings = &*analysis.settings;
        let trace = PlacementTrace::evaluate_rules(&analysis.rules, settings, submission);
        let queue_name = resolve_placed_queue_name(analysis, &trace, submission).to_owned();
        let destination = resolve_trace_destination(configuration, analysis, &trace, &queue_name);
        let is_partial_path =
            find_placement_target(&trace).is_none() && !queue_name.starts_with("root.");
        let path_acls = match &destination {
            // Hadoop looks up ACLs along the name as it was submitted, so a partial path has none.
            Ok(queue) if is_partial_path && queue.creation.is_some() => Vec::new(),
            Ok(queue) => collect_path_acls(configuration, settings, &queue.path),
            Err(_) => Vec::new(),
        };
        let grant = path_acls
            .iter()
            .rev()
            .find_map(|queue_acls| queue_acls.find_grant(submission));
        let path = destination.as_ref().ok().map(|queue| queue.path.clone());
        let placement = destination.and_then(|DestinationQueue { path, creation }| {
            let skips_acls =
                is_partial_path && creation.as_ref().is_some_and(QueueCreationPlan::is_managed);
            if grant.is_none() && !skips_acls && configuration.is_enabled(Key::AclsEnabled) {
                if is_partial_path && creation.is_some() {
                    return Err(reject_partial_path(&path, &queue_name));
                }
                return Err(build_acl_rejection(&path, path_acls.last(), submission));
            }
            let queue = settings.tree.find_queue_by_reference(&queue_name);
            Ok(QueuePlacement {
                priority: resolve_application_priority(configuration, settings, queue, submission)?,
                creation,
                is_partial_path,
            })
        });
        Self {
            trace,
            path,
            path_acls,
            grant,
            queue_name,
            placement,
        }
    }
}

/// The path of the queue that `submission` is placed in, before ACLs and limits are checked.
pub(crate) fn resolve_queue(
    configuration: &Configuration,
    analysis: &Analysis,
    submission: &Submission,
) -> Option<String> {
    let trace = PlacementTrace::evaluate_rules(&analysis.rules, &analysis.settings, submission);
    let queue_name = resolve_placed_queue_name(analysis, &trace, submission);
    let destination =
        resolve_trace_destination(configuration, analysis, &trace, queue_name).ok()?;
    Some(destination.path)
}

fn find_placement_target(trace: &PlacementTrace) -> Option<&PlacementTarget> {
    match &trace.find_deciding_step()?.effect {
        RuleEffect::Place(target) => Some(target),
        RuleEffect::Skip | RuleEffect::Reject => None,
    }
}

/// A placement replaces the requested queue name unless that equals the target's leaf name,
/// ignoring case.
fn resolve_placed_queue_name<'a>(
    analysis: &Analysis,
    trace: &'a PlacementTrace,
    submission: &'a Submission,
) -> &'a str {
    let requested_queue = submission.resolve_queue_name();
    let Some(target) = find_placement_target(trace) else {
        return requested_queue;
    };
    if target.leaf.eq_ignore_ascii_case(requested_queue) {
        requested_queue
    } else if analysis.settings.version.has_mapping_rules() {
        &target.path
    } else {
        &target.leaf
    }
}

/// `queue_name` is the result of [`resolve_placed_queue_name`].
fn resolve_trace_destination(
    configuration: &Configuration,
    analysis: &Analysis,
    trace: &PlacementTrace,
    queue_name: &str,
) -> Result<DestinationQueue, Rejection> {
    if let Some(step) = trace.find_deciding_step()
        && step.effect == RuleEffect::Reject
    {
        let (first_letter, rest) = step.note.split_at(step.note.ceil_char_boundary(1));
        let rule_number = step.rule_index + 1;
        let message = format!("Rule {rule_number} {}{rest}.", first_letter.to_lowercase());
        let key = analysis.rules.entries[step.rule_index].key.to_global_name();
        return Err(Rejection::new(RejectionReason::PlacementRule, message).with_key(key));
    }
    let target = find_placement_target(trace);
    let queue_name = match target {
        Some(target) if analysis.settings.version.has_mapping_rules() => &target.path,
        // Hadoop 3.3 passes the scheduler only the short name of the queue that a mapping selects.
        _ => queue_name,
    };
    resolve_destination(configuration, analysis, queue_name, target)
}

/// Finds the queue `name`, or else plans its auto-creation.
fn resolve_destination(
    configuration: &Configuration,
    analysis: &Analysis,
    name: &str,
    target: Option<&PlacementTarget>,
) -> Result<DestinationQueue, Rejection> {
    let tree = analysis.tree();
    let name = match tree.find_queue_by_reference(name) {
        Some(id) if tree[id].kind == QueueKind::Plan => &format!("{name}-default"),
        _ => name,
    };
    let lookup = tree.resolve_reference(name);
    if let QueueLookup::Found(id) = lookup {
        check_existing_queue(tree, id, target)?;
        return Ok(DestinationQueue {
            path: tree[id].path.to_string(),
            creation: None,
        });
    }
    let creation_path = match target {
        Some(target) => Some(target.path.as_str()),
        None if analysis.settings.version.has_mapping_rules() => Some(name),
        None => None,
    };
    let creation_path = creation_path.filter(|path| path.contains('.'));
    let is_static_queue = |path| {
        tree.find_queue_by_path(path)
            .is_some_and(|id| tree[id].origin == QueueOrigin::Static)
    };
    if lookup == QueueLookup::Ambiguous && creation_path.is_none_or(is_static_queue) {
        return Err(reject_ambiguous_queue(name, target));
    }
    let Some(path) = creation_path else {
        return Err(reject_unknown_queue(tree, name));
    };
    let leaf_name = target.map(|target| target.leaf.as_str());
    match QueueCreationPlan::plan_creation(configuration, analysis, path, leaf_name)? {
        Some(creation) => Ok(DestinationQueue {
            path: creation.build_path(tree),
            creation: Some(creation),
        }),
        None => Err(reject_unknown_queue(tree, path)),
    }
}

/// The queue `id` must be a leaf. If a managed parent created it, `target` must name that parent.
fn check_existing_queue(
    tree: &QueueTree,
    id: QueueId,
    target: Option<&PlacementTarget>,
) -> Result<(), Rejection> {
    let path = &tree[id].path;
    if !tree[id].is_leaf() {
        let message = format!("{path} is a parent queue, and applications run only in leaves.");
        return Err(Rejection::new(RejectionReason::NotALeaf, message).with_queue(path));
    }
    let names_parent =
        |target: &PlacementTarget| path.ends_with(&target.path) && target.path != target.leaf;
    if tree[id].origin == QueueOrigin::Managed && !target.is_some_and(names_parent) {
        return Err(QueueCreationPlan::build_missing_rule_rejection(path));
    }
    Ok(())
}

fn reject_ambiguous_queue(name: &str, target: Option<&PlacementTarget>) -> Rejection {
    let message = match target {
        Some(PlacementTarget { path, .. }) => format!(
            "A mapping selects {path}, but Hadoop 3.3 then uses only the short name {name}, which \
             several queues have."
        ),
        None => format!("Several queues are named {name}. Use the full path."),
    };
    Rejection::new(RejectionReason::NoSuchQueue, message)
}

fn reject_unknown_queue(tree: &QueueTree, name: &str) -> Rejection {
    let suffix = format!(".{name}");
    // Only a partial path can end another queue's path, and the search takes a pass over the tree.
    let is_partial_path = name.contains('.') && !name.starts_with("root.");
    let similar_queue = if is_partial_path {
        tree.ids().find(|&id| tree[id].path.ends_with(&suffix))
    } else {
        None
    };
    let hint = match similar_queue {
        Some(id) => format!(
            " Hadoop accepts a full path or a short name, so write {}.",
            tree[id].path
        ),
        None if name == "default" => {
            " An application goes there if it names no queue and no rule places it.".into()
        }
        None => String::new(),
    };
    Rejection::new(
        RejectionReason::NoSuchQueue,
        format!("There is no queue {name}.{hint}"),
    )
}

fn reject_partial_path(path: &str, name: &str) -> Rejection {
    let message = format!(
        "For a queue that is yet to be created, Hadoop finds no ACL under the partial path \
         {name}. Submit to {path}."
    );
    Rejection::new(RejectionReason::AccessDenied, message).with_queue(path)
}

fn build_acl_rejection(
    path: &str,
    nearest_acls: Option<&QueueAcls>,
    submission: &Submission,
) -> Rejection {
    let user = &submission.user;
    let message =
        format!("No ACL from root down to {path} includes {user} or any of their groups.");
    Rejection {
        key: nearest_acls.map(|queue_acls| queue_acls.submit.name.clone()),
        ..Rejection::new(RejectionReason::AccessDenied, message).with_queue(path)
    }
}
