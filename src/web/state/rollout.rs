//! Runs the rollout that the dialog shows, and stores it after each request.
//!
//! The core decides which request comes next.

use gloo::timers::future::TimeoutFuture;
use headroom_core::edit::{MergeChoice, RemoteChange};
use headroom_core::rollout::client::{ClusterSnapshot, Rollout, RolloutAction};
use headroom_core::{Error, Result};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::AppState;
use super::live::fetch_snapshot;

const DRAIN_POLL_INTERVAL_MS: u32 = 2_000;

#[derive(Clone, Default, PartialEq)]
pub enum RolloutStatus {
    /// Nothing is sent until the user confirms.
    #[default]
    AwaitingConfirmation,
    /// Like `AwaitingConfirmation`, for a stored rollout that has not been checked against the
    /// ResourceManager.
    Restored,
    /// Like `AwaitingConfirmation`, after the remaining requests have changed.
    Replanned,
    InProgress,
    /// Waiting for this number of applications to finish.
    Draining(usize),
    Failed(String),
    Finished,
}

impl RolloutStatus {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::InProgress | Self::Draining(_))
    }
}

impl AppState {
    /// Shows a rollout for the user to confirm.
    pub fn show_rollout_confirmation(self, rollout: Rollout) {
        self.live.reset_rollout_dialog();
        self.live.rollout.set(Some(rollout));
    }

    /// Shows `rollout`, and updates its progress and remaining steps from a new snapshot.
    pub fn preview_rollout(self, rollout: Rollout) {
        let address = rollout.address().to_owned();
        self.show_rollout_confirmation(rollout);
        self.spawn_dialog_task(async move {
            let client = self.live.open_client(&address)?;
            let snapshot = fetch_snapshot(&client).await?;
            self.live.rollout_snapshot.set_value(Some(snapshot.clone()));
            if let Some(rollout) = self.live.rollout.write().as_mut() {
                rollout.update_progress_from_snapshot(&snapshot)?;
            }
            Ok(RolloutStatus::AwaitingConfirmation)
        });
    }

    pub fn preview_rollback(self) {
        if let Some(rollout) = self.live.rollout.get_untracked() {
            self.preview_rollout(rollout.to_rollback());
        }
    }

    pub fn resolve_rollout_conflicts(self, conflicts: &[RemoteChange], choice: MergeChoice) {
        if self.live.rollout_status.read_untracked().is_busy() {
            return;
        }
        let Some(snapshot) = self.live.rollout_snapshot.get_value() else {
            return;
        };
        let Some(mut rollout) = self.live.rollout.get_untracked() else {
            return;
        };
        let result = rollout.resolve_conflicts(conflicts, choice, &snapshot);
        self.live.rollout.set(Some(rollout));
        self.live.rollout_status.set(match result {
            Ok(()) => RolloutStatus::AwaitingConfirmation,
            Err(error) => RolloutStatus::Failed(error.to_sentence()),
        });
    }

    pub fn apply_rollout(self) {
        let Some(rollout) = self.live.rollout.get_untracked() else {
            return;
        };
        if !self.live.rollout_status.read_untracked().is_busy() {
            self.spawn_dialog_task(self.run_rollout(rollout));
        }
    }

    /// Cancels all requests. Closes the dialog unless one was in flight, in which case it stays
    /// open to show the progress.
    pub fn close_rollout_dialog(self) {
        self.live.cancel_requests();
        if *self.live.rollout_status.read_untracked() != RolloutStatus::InProgress {
            self.live.reset_rollout_dialog();
            self.live.rollout.set(None);
        }
    }

    /// Deletes the record of an unfinished rollout without changing the ResourceManager.
    pub fn discard_rollout(self) {
        let Some(rollout) = self.live.rollout.get_untracked() else {
            return;
        };
        self.close_rollout_dialog();
        spawn_local(async move { self.store_unfinished_rollout(rollout.address(), None).await });
    }

    /// Loads the stored rollouts, and shows one that a closed tab left unfinished.
    pub(super) async fn load_stored_rollouts(self) {
        let Some(database) = self.drafts.database() else {
            return;
        };
        let result = database.read_rollouts().await;
        for json in self.drafts.record_error(result).unwrap_or_default() {
            let Some(rollout) = self.report_error(parse_stored_rollout(&json)) else {
                continue;
            };
            let rollouts = if rollout.is_finished() {
                self.live.finished_rollouts
            } else {
                self.live.unfinished_rollouts
            };
            rollouts.try_update(|rollouts| rollouts.insert(rollout.address().into(), rollout));
        }
        let first_unfinished = self
            .live
            .unfinished_rollouts
            .try_with_untracked(|rollouts| rollouts.values().next().cloned());
        if let Some(Some(rollout)) = first_unfinished {
            self.show_rollout_confirmation(rollout);
            self.live.rollout_status.set(RolloutStatus::Restored);
        }
    }

    /// Updates and returns the unfinished rollout for the address of `snapshot`, if there is one.
    pub(super) fn update_unfinished_rollout(self, snapshot: &ClusterSnapshot) -> Option<Rollout> {
        let mut rollouts = self.live.unfinished_rollouts.write();
        let rollout = rollouts.get_mut(&snapshot.address)?;
        // The dialog reports this error when the user resumes the rollout.
        rollout.update_progress_from_snapshot(snapshot).ok();
        Some(rollout.clone())
    }

    fn spawn_dialog_task(self, task: impl Future<Output = Result<RolloutStatus>> + 'static) {
        let generation = self.live.dialog_generation.get_value();
        self.live.rollout_status.set(RolloutStatus::InProgress);
        spawn_local(async move {
            let status = task
                .await
                .unwrap_or_else(|error| RolloutStatus::Failed(error.to_sentence()));
            if self.live.dialog_generation.try_get_value() == Some(generation) {
                self.live.rollout_status.set(status);
            }
        });
    }

    async fn run_rollout(self, mut rollout: Rollout) -> Result<RolloutStatus> {
        let live = self.live;
        let generation = live.dialog_generation.get_value();
        let is_closed = move || live.dialog_generation.try_get_value() != Some(generation);
        let address = rollout.address().to_owned();
        // Until a rollback sends its first request, the rollout that it reverts remains stored.
        let previous_record = if rollout.has_started() {
            None
        } else {
            live.unfinished_rollouts
                .read_untracked()
                .get(&address)
                .cloned()
        };
        let client = live.open_client(&address)?;
        let snapshot = fetch_snapshot(&client).await?;
        live.rollout_snapshot.set_value(Some(snapshot.clone()));
        let mut action = RolloutAction::Check;
        loop {
            let had_started = rollout.has_started();
            let result = if action == RolloutAction::Send {
                rollout.send_next_request(&client).await
            } else {
                rollout.check_next_step(&client, &snapshot).await
            };
            if is_closed() {
                return Ok(RolloutStatus::AwaitingConfirmation);
            }
            if !matches!(result, Ok(RolloutAction::Wait(_))) {
                live.rollout_status.set(RolloutStatus::InProgress);
            }
            if !had_started
                && rollout.has_started()
                && let Some(session) = self.find_current_session()
            {
                session.write().begin_rollout(&rollout);
                self.drafts.flush_changes();
            }
            live.rollout.set(Some(rollout.clone()));
            if result == Ok(RolloutAction::Finish) {
                return self.finish_rollout(rollout).await;
            }
            let record = if rollout.has_started() {
                Some(&rollout)
            } else {
                previous_record.as_ref()
            };
            self.store_unfinished_rollout(&address, record).await;
            action = result?;
            match action {
                RolloutAction::Confirm => return Ok(RolloutStatus::Replanned),
                RolloutAction::Wait(_) if is_closed() => {
                    return Ok(RolloutStatus::AwaitingConfirmation);
                }
                RolloutAction::Wait(application_count) => {
                    client.check_cancellation()?;
                    live.rollout_status
                        .set(RolloutStatus::Draining(application_count));
                    TimeoutFuture::new(DRAIN_POLL_INTERVAL_MS).await;
                }
                RolloutAction::Check | RolloutAction::Send | RolloutAction::Finish => {}
            }
        }
    }

    async fn finish_rollout(self, rollout: Rollout) -> Result<RolloutStatus> {
        let address = rollout.address().to_owned();
        let mut is_baseline = false;
        if let Some(session) = self.find_current_session() {
            session.write().finish_rollout(&rollout);
            self.drafts.flush_changes();
            is_baseline = session.read_untracked().find_live_address() == Some(&address);
        }
        if rollout.has_sent_change() {
            let key = format!("finished {address}");
            self.write_rollout(&key, Some(&rollout)).await;
            self.live
                .finished_rollouts
                .write()
                .insert(address.clone(), rollout);
        }
        self.store_unfinished_rollout(&address, None).await;
        if is_baseline {
            self.disconnect_cluster();
            self.live.address.set(address);
            self.connect_to_cluster(true).await.map_err(|error| {
                Error::resource_manager(format!("the result cannot be read back: {error}"))
            })?;
        }
        Ok(RolloutStatus::Finished)
    }

    /// Stores `rollout` as the unfinished one for `address`. `None` deletes that record.
    async fn store_unfinished_rollout(self, address: &str, rollout: Option<&Rollout>) {
        let rollouts = self.live.unfinished_rollouts;
        if rollouts.read_untracked().get(address) == rollout {
            return;
        }
        if let Some(rollout) = rollout {
            rollouts.write().insert(address.into(), rollout.clone());
        } else {
            rollouts.write().remove(address);
        }
        self.write_rollout(address, rollout).await;
    }

    async fn write_rollout(self, key: &str, rollout: Option<&Rollout>) {
        if let Some(database) = self.drafts.database() {
            let json = rollout.map(Rollout::to_json);
            let result = database.put_rollout(key, json.as_deref()).await;
            self.drafts.record_error(result);
        }
    }
}

fn parse_stored_rollout(json: &str) -> Result<Rollout> {
    Rollout::from_json(json).map_err(|error| {
        let cause = error.kind();
        Error::stored_data(format!("a stored rollout cannot be opened: {cause}"))
    })
}
