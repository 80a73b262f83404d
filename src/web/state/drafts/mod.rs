//! Persists every draft to IndexedDB as it changes.
//!
//! A tab writes only records that it created. Any other draft is copied on its first change, so two
//! tabs never overwrite each other. If another tab deletes the active draft, it is stored again.

mod store_state;

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use headroom_core::session::{
    DraftMetadata, Session, StoredDraft, UnreadableDraft, build_recovery_archive,
};
use headroom_core::{Error, ErrorKind, Result};
use leptos::prelude::*;
use leptos::task::spawn_local;

use self::store_state::{DraftStoreState, DraftWrite, WriteOutcome};
use crate::platform::crash;
use crate::platform::database::{DraftDatabase, JsonRecord, StorageError, StorageInventory};
use crate::platform::tab::{self, ACTIVE_DRAFT_KEY, CrossTabMessage};

/// The session storage key for the ids of the drafts that this tab owns. It is set only at unload,
/// so that a duplicate of an open tab does not inherit them.
const OWNED_DRAFTS_KEY: &str = "headroom.owned";
/// Keeps the write out of the frame that renders a keystroke.
const FLUSH_DELAY_MS: u32 = 100;

#[derive(Clone, Copy)]
pub struct DraftStore {
    /// Drafts and named versions, newest first, as of the last [`Self::refresh_draft_list`].
    pub list: RwSignal<Vec<StoredDraft>>,
    /// The stored records that cannot be opened.
    pub unreadable: RwSignal<Vec<UnreadableDraft>>,
    pub storage_error: RwSignal<Option<StorageError>>,
    state: StoredValue<DraftStoreState, LocalStorage>,
}

impl DraftStore {
    pub fn is_active(self, draft: &StoredDraft) -> bool {
        draft.metadata.id == read_active_draft_id()
    }

    pub async fn refresh_draft_list(self) {
        self.flush_changes();
        let inventory = match self.database() {
            Some(database) => {
                let result = database.read_inventory().await;
                self.record_error(result).unwrap_or_default()
            }
            None => StorageInventory::default(),
        };
        if let Some(listing) = self
            .state
            .try_with_value(|state| state.list_drafts(&inventory))
        {
            self.list.set(listing.readable);
            self.unreadable.set(listing.unreadable);
        }
    }

    /// Loads `draft` without making it the active draft, for use as a baseline.
    pub async fn load_session(self, draft: &StoredDraft) -> Result<Session> {
        Session::from_stored(draft, &self.read_files_json(draft).await?)
    }

    /// Builds a zip archive of the draft record with `id` and the files records that it may own.
    pub async fn export_records(self, id: &str) -> Result<Vec<u8>> {
        let build_read_error = || Error::stored_data("the browser's storage cannot be read");
        let database = self.database().ok_or_else(build_read_error)?;
        let inventory = database
            .read_inventory()
            .await
            .map_err(|_| build_read_error())?;
        let Some(record) = inventory.draft_records.get(id) else {
            return Err(Error::stored_data("this draft has been deleted"));
        };
        let mut files_records = Vec::new();
        for files_id in inventory.list_candidate_files_ids(record) {
            let result = database.read_files_record(files_id).await;
            files_records.extend(result.map_err(|_| build_read_error())?);
        }
        build_recovery_archive(record, &files_records)
    }

    pub fn save_named_version(self, note: String) {
        if let Some(write) = self
            .state
            .with_value(|state| state.build_named_version(note))
        {
            self.list.update(|list| list.insert(0, write.draft.clone()));
            self.write_draft(write);
        }
    }

    pub fn delete_draft(self, id: String) {
        self.state
            .update_value(|state| state.discard_failed_write(&id));
        self.list
            .update(|list| list.retain(|draft| draft.metadata.id != id));
        self.unreadable
            .update(|list| list.retain(|draft| draft.id != id));
        if let Some(database) = self.database() {
            spawn_local(async move {
                self.record_error(database.delete_draft(Some(&id)).await);
                CrossTabMessage::DraftsDeleted.broadcast_to_tabs();
                self.retry_failed_write();
            });
        }
    }

    pub(super) fn new() -> Self {
        let owned_ids = tab::get_session_item(OWNED_DRAFTS_KEY)
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        Self::reclaim_ownership();
        Self {
            list: RwSignal::default(),
            unreadable: RwSignal::default(),
            storage_error: RwSignal::new(None),
            state: StoredValue::new_local(DraftStoreState::new(owned_ids)),
        }
    }

    pub(super) fn has_draft_to_restore() -> bool {
        !read_active_draft_id().is_empty()
    }

    /// Returns the draft that was active in this tab before a reload.
    pub(super) async fn open_database(self) -> Option<StoredDraft> {
        let database = self.record_error(DraftDatabase::open().await)?;
        self.state
            .try_update_value(|state| state.database = Some(Rc::new(database)));
        self.refresh_draft_list().await;
        self.find_listed_draft(&read_active_draft_id())
    }

    /// Loads `draft` for editing. It becomes the recovery draft first, since loading may crash.
    pub(super) async fn resume_session(self, draft: &StoredDraft) -> Result<Session> {
        let files_json = self.read_files_json(draft).await?;
        crash::cache_recovery_draft(draft, || files_json.clone());
        let result = Session::from_stored(draft, &files_json);
        if let Err(error) = &result {
            self.state
                .try_update_value(|state| state.record_open_error(draft, error));
            self.refresh_draft_list().await;
        }
        result
    }

    /// Rereads `draft`, which another tab may have changed since it was listed.
    pub(super) async fn read_latest_record(self, draft: StoredDraft) -> StoredDraft {
        self.refresh_draft_list().await;
        self.find_listed_draft(&draft.metadata.id).unwrap_or(draft)
    }

    /// The reason why the draft that was active before a reload cannot be opened.
    pub(super) fn find_restore_failure(self) -> Option<String> {
        let active_id = read_active_draft_id();
        let unreadable = self.unreadable.try_read_untracked()?;
        let draft = unreadable.iter().find(|draft| draft.id == active_id)?;
        Some(draft.cause.clone())
    }

    /// Stores the active draft again if another tab has deleted its record.
    pub(super) async fn restore_deleted_draft(self) {
        self.flush_changes();
        if self.is_active_draft_stored().await != Some(false) {
            return;
        }
        self.state
            .try_update_value(DraftStoreState::invalidate_active_record);
        self.flush_changes();
        // IndexedDB runs this read after the write above.
        if self.is_active_draft_stored().await == Some(true) {
            CrossTabMessage::DraftRestored.broadcast_to_tabs();
        }
    }

    /// Starts persisting `session`. `origin` identifies the record that it was loaded from.
    pub(super) fn set_active_draft(
        self,
        session: ArcRwSignal<Session>,
        origin: Option<&DraftMetadata>,
        is_example: bool,
    ) {
        self.flush_changes();
        self.state
            .update_value(|state| state.activate_draft(session, origin, is_example));
        self.schedule_flush();
    }

    /// Stops persisting the active draft. Its record remains.
    pub(super) fn clear_active_draft(self) {
        self.flush_changes();
        self.state.update_value(|state| state.active = None);
        tab::set_session_item(ACTIVE_DRAFT_KEY, "");
    }

    pub(super) fn schedule_flush(self) {
        self.state.update_value(|state| {
            if state.flush_timer.is_none() {
                let timer = Timeout::new(FLUSH_DELAY_MS, move || self.flush_changes());
                state.flush_timer = Some(timer);
            }
        });
    }

    /// Starts writing the active draft immediately, if it has changed.
    pub(super) fn flush_changes(self) {
        if let Some(Some(write)) = self.state.try_update_value(DraftStoreState::take_changes) {
            self.write_draft(write);
        }
    }

    /// Passes the owned drafts to the next page that loads in this tab.
    pub(super) fn release_ownership(self) {
        self.flush_changes();
        let owned_ids = self.state.with_value(|state| state.owned_ids.join(" "));
        tab::set_session_item(OWNED_DRAFTS_KEY, &owned_ids);
    }

    /// Reverts `release_ownership`, on load and on return from the back/forward cache.
    pub(super) fn reclaim_ownership() {
        tab::set_session_item(OWNED_DRAFTS_KEY, "");
    }

    /// Whether closing the tab would lose edits.
    pub(super) fn has_unpersisted_edits(self) -> bool {
        self.state.with_value(|state| {
            state
                .failed_writes
                .values()
                .any(|write| write.draft.has_changes())
        })
    }

    pub(super) fn delete_all_drafts(self) {
        crash::clear_recovery_draft();
        self.state.update_value(DraftStoreState::clear_drafts);
        tab::set_session_item(ACTIVE_DRAFT_KEY, "");
        self.list.set(Vec::new());
        self.unreadable.set(Vec::new());
        if let Some(database) = self.database() {
            spawn_local(async move {
                self.record_error(database.clear_stores().await);
                CrossTabMessage::DraftsDeleted.broadcast_to_tabs();
            });
        }
    }

    pub(super) fn database(self) -> Option<Rc<DraftDatabase>> {
        self.state.try_with_value(|state| state.database.clone())?
    }

    /// Sets `storage_error` if `result` is an error.
    pub(super) fn record_error<T>(self, result: Result<T, StorageError>) -> Option<T> {
        if let Err(error) = result {
            self.storage_error.try_set(Some(error));
        }
        result.ok()
    }

    fn find_listed_draft(self, id: &str) -> Option<StoredDraft> {
        let list = self.list.try_read_untracked()?;
        list.iter().find(|draft| draft.metadata.id == id).cloned()
    }

    /// Returns `None` if there is no active draft or the database cannot be read.
    async fn is_active_draft_stored(self) -> Option<bool> {
        if !self.state.try_with_value(|state| state.active.is_some())? {
            return None;
        }
        self.database()?
            .has_draft(&read_active_draft_id())
            .await
            .ok()
    }

    async fn read_files_json(self, draft: &StoredDraft) -> Result<String> {
        let mut files_json = self.state.with_value(|state| {
            let write = state.failed_writes.get(&draft.metadata.id)?;
            Some(write.files_json.clone())
        });
        if files_json.is_none()
            && let Some(database) = self.database()
        {
            let result = database.read_files_record(&draft.metadata.files_id).await;
            files_json = self.record_error(result).flatten();
        }
        files_json.ok_or_else(|| Error::new(ErrorKind::MissingDraftFiles))
    }

    /// Starts the transaction synchronously, because no task runs after unload.
    fn write_draft(self, write: DraftWrite) {
        let database = self.database();
        let pending_commit = database
            .as_deref()
            .map(|database| start_database_write(database, &write));
        spawn_local(async move {
            let previous_error = self.storage_error.try_get_untracked().flatten();
            let outcome = if let Some(database) = &database
                && let Some(pending_commit) = pending_commit
            {
                let commit_result = pending_commit.await;
                let has_files = database
                    .has_files_record(&write.draft.metadata.files_id)
                    .await;
                match commit_result.and(has_files) {
                    Ok(true) => WriteOutcome::Stored,
                    Ok(false) => WriteOutcome::FilesMissing,
                    Err(error) => WriteOutcome::Failed(error),
                }
            } else {
                WriteOutcome::Failed(previous_error.unwrap_or(StorageError::Blocked))
            };
            self.finish_write(write, outcome, previous_error).await;
        });
    }

    async fn finish_write(
        self,
        write: DraftWrite,
        outcome: WriteOutcome,
        previous_error: Option<StorageError>,
    ) {
        let has_replaced_files =
            write.files_json.is_some() && !matches!(outcome, WriteOutcome::Failed(_));
        let has_failed_writes = self.state.try_update_value(|state| {
            state.record_write_outcome(write, outcome);
            !state.failed_writes.is_empty()
        });
        let current_error = match outcome {
            WriteOutcome::Failed(error) => Some(error),
            _ if has_failed_writes == Some(true) => previous_error,
            _ => None,
        };
        self.storage_error
            .maybe_update(|error| std::mem::replace(error, current_error) != current_error);

        if has_replaced_files && let Some(database) = self.database() {
            // Deletes only the files records that are now orphaned.
            self.record_error(database.delete_draft(None).await);
        }
        match outcome {
            WriteOutcome::Stored => self.retry_failed_write(),
            WriteOutcome::FilesMissing => self.flush_changes(),
            WriteOutcome::Failed(_) => {}
        }
    }

    /// Retries one failed write, since quota may be available again. Its success retries the next.
    fn retry_failed_write(self) {
        if let Some(Some(write)) = self
            .state
            .try_with_value(DraftStoreState::build_retry_write)
        {
            self.write_draft(write);
        }
    }
}

/// Returns an empty string if no draft is active.
fn read_active_draft_id() -> String {
    tab::get_session_item(ACTIVE_DRAFT_KEY)
}

fn start_database_write(
    database: &DraftDatabase,
    write: &DraftWrite,
) -> impl Future<Output = Result<(), StorageError>> + use<> {
    let metadata = &write.draft.metadata;
    let draft_record = JsonRecord {
        id: &metadata.id,
        json: &write.draft.to_json(),
    };
    let files_record = write.files_json.as_deref().map(|json| JsonRecord {
        id: &metadata.files_id,
        json,
    });
    database.put_draft(draft_record, files_record)
}
