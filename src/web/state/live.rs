//! The connection to a ResourceManager, and the selection of the draft's baseline.
//!
//! Knows nothing of rollout steps, which `rollout` runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_core::base::display::pluralize;
use headroom_core::config::diff::PropertyChange;
use headroom_core::edit::{MergeChoice, RemoteChange};
use headroom_core::rollout::client::{ClusterSnapshot, Rollout};
use headroom_core::session::{Baseline, Session};
use headroom_core::{Error, Result};
use leptos::prelude::*;
use web_sys::AbortController;

use super::{AppState, RolloutStatus};
use crate::platform::http::FetchClient;

#[derive(Clone, Copy, Default)]
pub struct ConnectionState {
    /// The address as the user entered it.
    pub address: RwSignal<String>,
    /// The user name for simple authentication. It is never stored.
    pub user: RwSignal<String>,
    /// The latest snapshot, while it is the baseline of the open draft.
    pub snapshot: RwSignal<Option<Arc<ClusterSnapshot>>>,
    pub is_fetching: RwSignal<bool>,
    pub shows_connect_dialog: RwSignal<bool>,
    /// The rollout in the dialog.
    pub rollout: RwSignal<Option<Rollout>>,
    pub rollout_status: RwSignal<RolloutStatus>,
    /// By address, the rollouts that have started but not finished, including stored ones.
    pub unfinished_rollouts: RwSignal<BTreeMap<String, Rollout>>,
    /// By address, the last finished rollout that changed the cluster.
    pub finished_rollouts: RwSignal<BTreeMap<String, Rollout>>,
    /// The snapshot that `rollout` was last checked against.
    pub(super) rollout_snapshot: StoredValue<Option<Arc<ClusterSnapshot>>>,
    /// Incremented when the dialog closes or shows another rollout, which cancels its task.
    pub(super) dialog_generation: StoredValue<u64>,
    abort_controller: StoredValue<Option<AbortController>, LocalStorage>,
}

impl ConnectionState {
    /// Aborts the request in flight, and all later requests of the same client.
    pub fn cancel_requests(self) {
        if let Some(Some(controller)) = self.abort_controller.try_update_value(Option::take) {
            controller.abort();
        }
    }

    /// Only one client is active at a time, so this cancels the requests of the previous one.
    pub(super) fn open_client(self, address: &str) -> Result<FetchClient> {
        self.cancel_requests();
        let controller =
            AbortController::new().map_err(|_| Error::io("this browser has no AbortController"))?;
        let signal = controller.signal();
        self.abort_controller.set_value(Some(controller));
        FetchClient::new(address, &self.user.get_untracked(), signal)
    }

    /// Makes the dialog ignore the result of its running task, and resets its status.
    pub(super) fn reset_rollout_dialog(self) {
        self.dialog_generation
            .update_value(|generation| *generation += 1);
        self.rollout_status.set(RolloutStatus::AwaitingConfirmation);
    }

    pub(super) fn clear_rollouts(self) {
        self.unfinished_rollouts.update(BTreeMap::clear);
        self.finished_rollouts.update(BTreeMap::clear);
    }
}

pub(super) async fn fetch_snapshot(client: &FetchClient) -> Result<Arc<ClusterSnapshot>> {
    let snapshot = ClusterSnapshot::fetch_snapshot(client).await;
    // Some responses are optional, so a canceled request may have been treated as a missing one.
    client.check_cancellation()?;
    snapshot.map(Arc::new)
}

impl AppState {
    /// Fetches a snapshot and makes it the baseline. The draft is the open one if `keeps_draft` is
    /// set, and otherwise a new one with the configuration of the cluster.
    pub async fn connect_to_cluster(self, keeps_draft: bool) -> Result<()> {
        let client = self.live.open_client(&self.live.address.get_untracked())?;
        self.live.is_fetching.set(true);
        let snapshot = fetch_snapshot(&client).await;
        self.live.is_fetching.try_set(false);
        let snapshot = snapshot?;

        let unfinished_rollout = self.update_unfinished_rollout(&snapshot);
        if keeps_draft && let Some(session) = self.find_current_session() {
            session
                .write()
                .set_cluster_baseline(&snapshot, unfinished_rollout.as_ref())?;
        } else {
            let mut session = Session::from_snapshot(&snapshot)?;
            session.set_cluster_baseline(&snapshot, unfinished_rollout.as_ref())?;
            self.start_session(session, None, false);
        }
        self.version.set(snapshot.hadoop_version);
        self.show_message(self.describe_snapshot(&snapshot));
        self.live.snapshot.set(Some(snapshot));
        Ok(())
    }

    pub fn disconnect_cluster(self) {
        self.live.snapshot.set(None);
    }

    pub fn resolve_remote_changes(self, changes: &[RemoteChange], choice: MergeChoice) {
        self.update_session(|session| {
            session.resolve_remote_changes(changes, choice);
            Ok(())
        });
    }

    pub fn rebase_draft(self) {
        self.update_session(Session::rebase_draft);
    }

    pub fn revert_property(self, change: &PropertyChange) {
        self.update_session(|session| session.revert_property(change));
    }

    /// Runs `set_baseline` on the open session, and disconnects from the cluster if it succeeds.
    pub fn change_baseline(self, set_baseline: impl FnOnce(&mut Session) -> Result<()>) {
        if self.update_session(set_baseline) {
            self.live.cancel_requests();
            self.disconnect_cluster();
        }
    }

    pub fn set_baseline_to_opened_files(self) {
        self.change_baseline(|session| {
            session.set_baseline(Baseline::OpenedFiles);
            Ok(())
        });
    }

    /// Runs `update` on the open session, if any. If it fails, shows the error and returns `false`.
    fn update_session(self, update: impl FnOnce(&mut Session) -> Result<()>) -> bool {
        let result = self
            .find_current_session()
            .and_then(|session| session.try_update(update));
        self.report_error(result.transpose()).is_some()
    }

    fn describe_snapshot(self, snapshot: &ClusterSnapshot) -> String {
        let mut sentences = vec![format!(
            "Read Hadoop {} at {}.",
            snapshot.reported_version, snapshot.address
        )];
        if snapshot.mismatches.is_empty() {
            sentences.push("Its reported values match Headroom's.".into());
        } else {
            sentences.push(format!(
                "It differs from Headroom in {}, listed under Changes.",
                pluralize(snapshot.mismatches.len(), "value")
            ));
        }
        let remote_change_count = self.find_current_session().map_or(0, |session| {
            session.read_untracked().list_remote_changes().len()
        });
        if remote_change_count > 0 {
            sentences.push(format!(
                "It has {} that your draft lacks, listed under Changes.",
                pluralize(remote_change_count, "change")
            ));
        }
        sentences.extend(snapshot.notes.iter().cloned());
        sentences.join(" ")
    }
}
