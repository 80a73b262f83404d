//! Validates and sends a rollout's requests through /scheduler-conf.
//!
//! Knows nothing of timers or storage: the caller stores the rollout after each call.

use rustc_hash::FxHashSet;

use super::progress::list_temporary_values;
use super::snapshot::{ClusterSnapshot, fetch_stored_properties};
use super::state::Rollout;
use super::{HttpClient, SCHEDULER_CONF_PATH, SCHEDULER_PATH, VALIDATION_PATH, fetch_body};
use crate::config::PropertyMap;
use crate::edit::ConflictResolutions;
use crate::format::rest;
use crate::format::rest::ResponseElement;
use crate::{Error, Result};

/// What the caller does next, once it has stored the rollout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RolloutAction {
    Check,
    Send,
    /// This many applications are left in the queues. Check again after a delay.
    Wait(usize),
    /// The remaining requests differ from those that the user confirmed. Confirm them, then check.
    Confirm,
    Finish,
}

impl Rollout {
    /// Reads the ResourceManager's properties and validates the next step, without changing them.
    ///
    /// `snapshot` supplies the Hadoop version, the nodes and yarn-site.xml. It may be older than
    /// the last request.
    pub async fn check_next_step(
        &mut self,
        client: &impl HttpClient,
        snapshot: &ClusterSnapshot,
    ) -> Result<RolloutAction> {
        let current = fetch_current_properties(client).await?;
        let is_unchanged = self
            .last_check
            .as_ref()
            .is_some_and(|check| check.is_planned && check.current == current);
        if (!is_unchanged || self.is_response_pending) && !self.recompute_plan(snapshot, current)? {
            return Ok(RolloutAction::Confirm);
        }
        while let Some(step) = self.steps.get(self.applied_count) {
            let Some(mutation) = &step.mutation else {
                let application_count = count_applications(client, &step.queues).await?;
                if application_count > 0 {
                    return Ok(RolloutAction::Wait(application_count));
                }
                self.applied_count += 1;
                continue;
            };
            validate_request(client, &mutation.body).await?;
            // Hadoop has no conditional update, and validation can take seconds.
            let latest = fetch_current_properties(client).await?;
            if self
                .last_check
                .as_ref()
                .is_none_or(|check| check.current != latest)
            {
                return Ok(RolloutAction::Check);
            }
            self.record_request();
            return Ok(RolloutAction::Send);
        }
        self.is_finished = true;
        self.temporary_values.clear();
        Ok(RolloutAction::Finish)
    }

    /// Sends the request that [`check_next_step`](Self::check_next_step) has validated.
    pub async fn send_next_request(&mut self, client: &impl HttpClient) -> Result<RolloutAction> {
        let mutation = self
            .steps
            .get(self.applied_count)
            .and_then(|step| step.mutation.as_ref());
        let Some(mutation) = mutation else {
            return Ok(RolloutAction::Check);
        };
        if !self.is_response_pending {
            return Ok(RolloutAction::Check);
        }
        let response = client
            .send_request("PUT", SCHEDULER_CONF_PATH, Some(&mutation.body))
            .await?;
        // After a 5xx status, such as a gateway's, the request may or may not be applied.
        self.is_response_pending = response.status >= 500;
        if (400..500).contains(&response.status) {
            self.revert_request_record();
        }
        response.into_success_body()?;
        self.applied_count += 1;
        if let Some(check) = &mut self.last_check {
            check.is_planned = false;
        }
        Ok(RolloutAction::Check)
    }

    /// Records what the next request writes before it is sent, as its response may never arrive.
    fn record_request(&mut self) {
        let is_stop_step = self.is_stop_step(self.applied_count);
        let Some(check) = &self.last_check else {
            return;
        };
        let Some(mutation) = &self.steps[self.applied_count].mutation else {
            return;
        };
        let permanent_properties = if is_stop_step {
            &check.theirs
        } else {
            &check.merged
        };
        for new in list_temporary_values(mutation, permanent_properties) {
            self.temporary_values
                .retain(|old| old.name != new.name || old.value != new.value);
            self.temporary_values.push(new);
        }
        if !is_stop_step && !check.is_change_applied {
            // A rollback must restore all that this request overwrites, including remote changes.
            self.base = check.theirs.clone();
            self.target = check.merged.clone();
            self.resolutions = ConflictResolutions::default();
            self.is_change_sent = true;
        }
        self.is_response_pending = true;
    }

    /// Reverts [`record_request`](Self::record_request) for a request that Hadoop has rejected.
    fn revert_request_record(&mut self) {
        let is_stop_step = self.is_stop_step(self.applied_count);
        let Some(check) = &self.last_check else {
            return;
        };
        let Some(mutation) = &self.steps[self.applied_count].mutation else {
            return;
        };
        for change in &mutation.changes {
            self.temporary_values.retain(|temporary| {
                temporary.name != change.name || Some(&temporary.value) != change.after.as_ref()
            });
        }
        if !is_stop_step && !check.is_change_applied {
            self.is_change_sent = false;
        }
    }
}

async fn validate_request(client: &impl HttpClient, body: &str) -> Result<()> {
    let response = client
        .send_request("POST", VALIDATION_PATH, Some(body))
        .await?;
    // With the memory store, Hadoop validates against the file that it started on, and so misses
    // that a queue has been stopped since. It checks the request itself against the running
    // queues, and rejects it atomically.
    if !response.body.contains("not yet in stopped state") {
        response.into_success_body()?;
    }
    Ok(())
}

async fn fetch_current_properties(client: &impl HttpClient) -> Result<PropertyMap> {
    let properties = fetch_stored_properties(client).await?;
    properties.map_err(|cause| {
        Error::resource_manager(format!(
            "the ResourceManager accepts no scheduler-conf requests. {cause}"
        ))
    })
}

async fn count_applications(client: &impl HttpClient, paths: &[String]) -> Result<usize> {
    let response = ResponseElement::from_json(&fetch_body(client, SCHEDULER_PATH).await?)?;
    let paths = FxHashSet::from_iter(paths);
    let mut application_count = 0;
    for queue in rest::list_queues(&response)? {
        if paths.contains(&queue.path)
            && let Some(count) = queue.element.parse_child_number::<usize>("numApplications")
        {
            application_count += count;
        }
    }
    Ok(application_count)
}
