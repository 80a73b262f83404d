//! The priority of an application (`CapacityScheduler.checkAndGetApplicationPriority`).
//!
//! Knows nothing of how priorities order applications.

use super::rejection::{Rejection, RejectionReason};
use super::submission::Submission;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueOrigin};
use crate::model::settings::{PriorityGrant, Settings, parse_priority_grants};

/// `queue` is the one that the application names after placement, if it exists.
pub(crate) fn resolve_application_priority(
    configuration: &Configuration,
    settings: &Settings,
    queue: Option<QueueId>,
    submission: &Submission,
) -> Result<i32, Rejection> {
    let cluster_max_priority = configuration.get_int(Key::MaxApplicationPriority);
    let Some(leaf) = queue.filter(|&id| settings.tree[id].is_leaf()) else {
        return Ok(submission.priority.unwrap_or(0).min(cluster_max_priority));
    };
    let user = &submission.user;
    let path = &settings.tree[leaf].path;
    let acl_name = format_queue_key(path, Key::AclApplicationMaxPriority);
    let reject = |message| {
        let rejection = Rejection::new(RejectionReason::PriorityDenied, message);
        Err(rejection.with_key(&acl_name).with_queue(path))
    };
    let grants = match settings.tree[leaf].origin {
        QueueOrigin::Static => read_priority_grants(configuration, &acl_name),
        _ => Vec::new(),
    };
    let user_grants = grants.iter().filter(|grant| {
        grant
            .acl
            .match_user(user, &submission.resolve_groups())
            .is_some()
    });
    let highest_grant = user_grants.clone().max_by_key(|grant| grant.max_priority);
    // The default priority is that of the last grant with the lowest maximum.
    let lowest_grant = user_grants
        .rev()
        .min_by_key(|grant| grant.max_priority.min(cluster_max_priority));

    let requested_priority = if let Some(priority) = submission.priority {
        priority
    } else if let Some(grant) = lowest_grant {
        let Some(priority) = grant.default_priority else {
            return reject(format!(
                "{path} gives {user} no default_priority, so Hadoop fails on an application \
                 without a priority."
            ));
        };
        priority
    } else {
        settings.get_int(configuration, leaf, Key::DefaultApplicationPriority)
    };
    let priority = requested_priority.min(cluster_max_priority);
    match highest_grant {
        None if !grants.is_empty() => reject(format!(
            "The priority ACL of {path} does not include {user}."
        )),
        Some(grant) if priority > grant.max_priority => reject(format!(
            "{path} allows {user} no priority above {}.",
            grant.max_priority
        )),
        _ => Ok(priority),
    }
}

/// Empty if ACLs are disabled, or if the property `acl_name` is unset or invalid.
fn read_priority_grants(configuration: &Configuration, acl_name: &str) -> Vec<PriorityGrant> {
    match configuration.get(acl_name) {
        Some(text) if configuration.is_enabled(Key::AclsEnabled) => {
            parse_priority_grants(&text).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
