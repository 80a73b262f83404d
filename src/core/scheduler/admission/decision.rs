//! The admission steps after routing: queue auto-creation, queue state and application limits.
//!
//! Knows other applications only by their counts.

use std::borrow::Cow;

use super::auto_creation::QueueCreationPlan;
use super::rejection::{Rejection, RejectionReason};
use super::route::{QueuePlacement, SubmissionRoute};
use super::submission::Submission;
use crate::base::display::pluralize;
use crate::config::configuration::{Configuration, UnknownInput};
use crate::config::keys::Key;
use crate::config::queue_tree::{QueueId, QueueOrigin};
use crate::model::analysis::Analysis;
use crate::model::placement_rules::RuleFormat;
use crate::model::settings::QueueState;

/// The result of one submission to an idle cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct AdmissionResult {
    pub route: SubmissionRoute,
    /// The path of the queue that accepts the application.
    pub outcome: Result<String, Rejection>,
    pub creates_queue: bool,
    /// Set if the reason of `outcome` is [`RejectionReason::UnknownVariable`].
    pub(crate) unknown_variable: Option<UnknownInput>,
}

/// The numbers of applications that are already accepted.
#[derive(Clone, Copy, Default)]
pub(crate) struct ApplicationCounts {
    pub(crate) cluster: usize,
    /// In the destination queue.
    pub(crate) queue: usize,
    /// Of the submitting user in the destination queue.
    pub(crate) user: usize,
}

impl AdmissionResult {
    pub(crate) fn evaluate_submission(
        configuration: &Configuration,
        analysis: &Analysis,
        submission: &Submission,
    ) -> Self {
        let route = SubmissionRoute::route_submission(configuration, analysis, submission);
        let creates_queue = route
            .placement
            .as_ref()
            .is_ok_and(|placement| placement.creation.is_some());
        let mut analysis = Cow::Borrowed(analysis);
        let outcome = if let RuleFormat::JsonFile(file) = &analysis.rules.format {
            let message = format!("The rules are in {file}, which is not open.");
            Err(Rejection::new(RejectionReason::RulesUnavailable, message))
        } else {
            let counts = ApplicationCounts::default();
            admit_application(configuration, &mut analysis, &route, counts, false)
                .map(|id| analysis.tree()[id].path.to_string())
        };
        Self {
            route,
            outcome,
            creates_queue,
            unknown_variable: None,
        }
    }

    /// The queue's path, or `rejected`.
    pub fn format_summary(&self) -> String {
        self.outcome.as_deref().unwrap_or("rejected").into()
    }

    /// Sentences on how the application was placed, and on the ACL that admits it.
    pub fn format_explanation(&self, submission: &Submission, acls_enabled: bool) -> String {
        if let Err(rejection) = &self.outcome {
            return rejection.message.clone();
        }
        let trace = &self.route.trace;
        let placement = if let Some(step) = trace.find_deciding_step() {
            format!("Rule {} places the application", step.rule_index + 1)
        } else if submission.queue.is_empty() {
            "No rule places the application, so it goes to the queue named default".into()
        } else if trace.is_bypassed || !trace.steps.is_empty() {
            "The application keeps the requested queue".into()
        } else {
            "The application goes to the requested queue".into()
        };
        let creation = if self.creates_queue {
            ", which creates the queue"
        } else {
            ""
        };
        let access = match &self.route.grant {
            Some(grant) if acls_enabled => &grant.describe_access(&submission.user),
            Some(_) => "ACLs are off",
            None => "ACLs are off; with them on, it would be rejected",
        };
        format!("{placement}{creation}. {access}.")
    }

    /// The outcome without its message, for comparing two results.
    pub fn as_result(&self) -> Result<&str, RejectionReason> {
        self.outcome
            .as_deref()
            .map_err(|rejection| rejection.reason)
    }
}

/// Auto-creates the application's queue if necessary, and returns the queue if it accepts the
/// application. `has_am_label` is whether the AM request has a node label.
pub(crate) fn admit_application(
    configuration: &Configuration,
    analysis: &mut Cow<Analysis>,
    route: &SubmissionRoute,
    application_counts: ApplicationCounts,
    has_am_label: bool,
) -> Result<QueueId, Rejection> {
    let placement = route.placement.as_ref().map_err(Clone::clone)?;
    let path = route.path.as_deref().unwrap_or_default();
    let cluster_count = application_counts.cluster;
    if cluster_count as i64 >= analysis.settings.globals.maximum_applications.into() {
        let key = Key::GlobalMaximumApplications.to_global_name();
        return Err(build_limit_rejection("The cluster", cluster_count, "", key));
    }
    let id = match &placement.creation {
        Some(creation) => {
            let version = analysis.settings.version;
            if placement.is_partial_path && version.creates_queue_for_lifetime_check() {
                creation.create_queues(configuration, analysis.to_mut())?;
            }
            creation.create_queues(configuration, analysis.to_mut())?
        }
        None => analysis
            .tree()
            .find_queue_by_path(path)
            .expect("a route that creates no queue leads to an existing one"),
    };
    let is_managed_leaf = analysis.tree()[id].origin == QueueOrigin::Managed;
    if is_managed_leaf && route.trace.find_deciding_step().is_none() {
        return Err(QueueCreationPlan::build_missing_rule_rejection(path));
    }
    check_queue_state(configuration, analysis, id)?;
    check_application_limits(configuration, analysis, id, application_counts)
        .map_err(|rejection| rejection.with_queue(path))?;
    if is_am_lookup_failing(analysis, route, placement, id, has_am_label) {
        let message = format!(
            "{path} is created, but the application fails, as Hadoop then looks up the queue by \
             the name {}.",
            route.queue_name
        );
        return Err(Rejection::new(RejectionReason::NoSuchQueue, message).with_queue(path));
    }
    Ok(id)
}

/// To resolve the AM's label, Hadoop looks up the queue again by `route.queue_name`, which may not
/// resolve to the auto-created queue `id`.
fn is_am_lookup_failing(
    analysis: &Analysis,
    route: &SubmissionRoute,
    placement: &QueuePlacement,
    id: QueueId,
    has_am_label: bool,
) -> bool {
    let tree = analysis.tree();
    let uses_full_path =
        !placement.is_partial_path && analysis.settings.version.has_mapping_rules();
    if placement.creation.is_none()
        || uses_full_path
        || tree.find_queue_by_reference(&route.queue_name).is_some()
    {
        return false;
    }
    let has_same_name = |ancestor: QueueId| tree[ancestor].name() == route.queue_name;
    !has_am_label || tree.iter_ancestors(id).skip(1).any(has_same_name)
}

fn check_queue_state(
    configuration: &Configuration,
    analysis: &Analysis,
    id: QueueId,
) -> Result<(), Rejection> {
    let settings = &analysis.settings;
    let inherited_state = settings.find_inherited_setting(id, |queue| queue.state);
    let Some((stopped_queue, QueueState::Stopped)) = inherited_state else {
        return Ok(());
    };
    let path = &analysis.tree()[stopped_queue].path;
    let key = settings.resolve_property_name(configuration, stopped_queue, "", Key::State);
    let message = format!("{path} is stopped, and accepts no new applications.");
    let rejection = Rejection::new(RejectionReason::QueueStopped, message);
    Err(rejection.with_key(key).with_queue(path))
}

fn check_application_limits(
    configuration: &Configuration,
    analysis: &Analysis,
    id: QueueId,
    counts: ApplicationCounts,
) -> Result<(), Rejection> {
    let settings = &analysis.settings;
    let queue = &analysis.tree()[id];
    if queue.origin == QueueOrigin::Managed && settings.version.has_full_managed_leaf_config() {
        return Ok(());
    }
    let limits = analysis.compute_application_limits(id);
    if counts.queue as i64 >= limits.per_queue.into() {
        let key = find_queue_limit_key(configuration, analysis, id);
        return Err(build_limit_rejection(&queue.path, counts.queue, "", key));
    }
    if counts.user as i64 >= limits.per_user.into() {
        let is_limited_by_percent = settings.resolve_user_limit_percent(id) < 100.0
            && settings.resolve_user_limit_factor(id) >= 1.0;
        let key = if is_limited_by_percent {
            Key::MinimumUserLimitPercent
        } else {
            Key::UserLimitFactor
        };
        let key = settings.resolve_property_name(configuration, id, "", key);
        return Err(build_limit_rejection(
            &queue.path,
            counts.user,
            " from one user",
            key,
        ));
    }
    Ok(())
}

/// The property that determines the maximum number of applications in the queue `id`.
fn find_queue_limit_key(configuration: &Configuration, analysis: &Analysis, id: QueueId) -> String {
    let settings = &analysis.settings;
    let is_derived = matches!(settings.queues[id].maximum_applications, None | Some(..0));
    if is_derived && settings.globals.queue_max_applications.is_some() {
        Key::GlobalQueueMaxApplication.to_global_name()
    } else if is_derived && analysis.default_partition().get_absolute_capacity(id) > 0.0 {
        Key::GlobalMaximumApplications.to_global_name()
    } else {
        settings.resolve_property_name(configuration, id, "", Key::MaximumApplications)
    }
}

/// `subject` already has `count` applications. `scope` qualifies them, as in ` from one user`.
fn build_limit_rejection(subject: &str, count: usize, scope: &str, key: String) -> Rejection {
    let message = match count {
        0 => format!("{subject} accepts no applications{scope}: its limit is 0."),
        _ => format!(
            "{subject} already has {}{scope}, which is its limit.",
            pluralize(count, "application")
        ),
    };
    Rejection::new(RejectionReason::TooManyApplications, message).with_key(key)
}
