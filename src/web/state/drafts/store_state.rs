//! Tracks which drafts this tab owns, and which of their changes are not yet stored.
//!
//! Decides what to write. It starts no database transaction and sets no signal.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use headroom_core::session::{DraftMetadata, FilesRevision, Session, StoredDraft, UnreadableDraft};
use headroom_core::{Error, ErrorKind, Result};
use leptos::prelude::*;

use crate::platform::crash;
use crate::platform::database::{
    DraftDatabase, StorageError, StorageInventory, request_persistence,
};
use crate::platform::tab::{self, ACTIVE_DRAFT_KEY};

#[derive(Default)]
pub(super) struct DraftStoreState {
    pub database: Option<Rc<DraftDatabase>>,
    pub owned_ids: Vec<String>,
    pub active: Option<ActiveDraft>,
    pub flush_timer: Option<Timeout>,
    /// By draft id. These drafts exist only in memory, and are lost when the tab closes.
    pub failed_writes: HashMap<String, FailedWrite>,
    /// The errors of drafts that parse but do not open, by draft id and `stored_at`.
    open_errors: HashMap<(String, u64), Error>,
    has_requested_persistence: bool,
}

pub(super) struct ActiveDraft {
    session: ArcRwSignal<Session>,
    metadata: DraftMetadata,
    /// The `Session::revision` of the last write.
    revision: Option<u64>,
    /// The `Session::compute_files_revision` of the last write.
    files_revision: Option<FilesRevision>,
    /// While this is `false`, every write includes the files, so that no complete record is
    /// replaced by one whose files are missing.
    are_files_persisted: bool,
    /// The session as it was loaded, with default metadata, until the first write. The draft is not
    /// copied while it equals this.
    loaded_content: Option<StoredDraft>,
}

pub(super) struct DraftWrite {
    pub draft: StoredDraft,
    /// `None` if the files record is already stored.
    pub files_json: Option<String>,
}

pub(super) struct FailedWrite {
    pub draft: StoredDraft,
    pub files_json: String,
}

#[derive(Clone, Copy)]
pub(super) enum WriteOutcome {
    Stored,
    /// The draft record is stored, but another tab has deleted its files record.
    FilesMissing,
    Failed(StorageError),
}

pub(super) struct DraftListing {
    /// Newest first.
    pub readable: Vec<StoredDraft>,
    pub unreadable: Vec<UnreadableDraft>,
}

impl DraftStoreState {
    pub fn new(owned_ids: Vec<String>) -> Self {
        Self {
            owned_ids,
            ..Self::default()
        }
    }

    /// Resets everything except the database connection.
    pub fn clear_drafts(&mut self) {
        *self = Self {
            database: self.database.take(),
            ..Self::default()
        };
    }

    /// Reuses the id of `origin` only if this tab owns that record.
    pub fn activate_draft(
        &mut self,
        session: ArcRwSignal<Session>,
        origin: Option<&DraftMetadata>,
        is_example: bool,
    ) {
        let id = match origin {
            Some(origin) if self.owned_ids.contains(&origin.id) => origin.id.clone(),
            _ => tab::generate_id(),
        };
        let metadata = DraftMetadata {
            id,
            is_example,
            note: None,
            ..origin.cloned().unwrap_or_default()
        };
        tab::set_session_item(ACTIVE_DRAFT_KEY, &origin.unwrap_or(&metadata).id);

        let mut active = ActiveDraft {
            session,
            metadata,
            revision: None,
            files_revision: None,
            are_files_persisted: false,
            loaded_content: None,
        };
        if let Some(origin) = origin {
            let session = active.session.read_untracked();
            active.revision = Some(session.revision());
            active.files_revision = Some(session.compute_files_revision());
            active.are_files_persisted = !self.failed_writes.contains_key(&origin.id);
            active.loaded_content = Some(session.to_stored_draft(DraftMetadata::default()));
        }
        self.active = Some(active);
    }

    /// Makes the next flush write the active draft and its files.
    pub fn invalidate_active_record(&mut self) {
        if let Some(active) = &mut self.active {
            active.invalidate_record();
        }
    }

    /// Lists the records of `inventory` and the failed writes, which take precedence.
    pub fn list_drafts(&self, inventory: &StorageInventory) -> DraftListing {
        let failed_writes = self.failed_writes.values();
        let mut readable: Vec<_> = failed_writes.map(|write| write.draft.clone()).collect();
        let mut unreadable = Vec::new();
        for (id, record) in &inventory.draft_records {
            if self.failed_writes.contains_key(id) {
                continue;
            }
            match self.parse_record(id, record, inventory) {
                Ok(draft) => readable.push(draft),
                Err(error) => unreadable.push(UnreadableDraft::new(id, record, &error)),
            }
        }
        readable.sort_by_key(|draft| Reverse(draft.metadata.stored_at));
        DraftListing {
            readable,
            unreadable,
        }
    }

    /// Cancels the flush timer, and returns the write for the active draft if it has changed.
    pub fn take_changes(&mut self) -> Option<DraftWrite> {
        self.flush_timer = None;
        let active = self.active.as_mut()?;
        let session = active.session.try_read_untracked()?;
        if active.revision == Some(session.revision()) {
            return None;
        }
        active.revision = Some(session.revision());

        let mut draft = session.to_stored_draft(DraftMetadata::default());
        if active.files_revision != Some(session.compute_files_revision()) {
            active.files_revision = Some(session.compute_files_revision());
            active.metadata.files_id = tab::generate_id();
            active.are_files_persisted = false;
        } else if active.loaded_content.as_ref() == Some(&draft) {
            return None;
        }
        active.loaded_content = None;
        if !self.owned_ids.contains(&active.metadata.id) {
            self.owned_ids.push(active.metadata.id.clone());
            tab::set_session_item(ACTIVE_DRAFT_KEY, &active.metadata.id);
        }
        active.metadata.summary = session.summarize_queues();
        draft.metadata = DraftMetadata {
            stored_at: tab::get_timestamp_ms(),
            ..active.metadata.clone()
        };

        // Firefox prompts the user for persistence, so the request waits for the first edit.
        if !self.has_requested_persistence && draft.has_changes() {
            self.has_requested_persistence = true;
            request_persistence();
        }
        let files_json = (!active.are_files_persisted).then(|| session.serialize_opened_files());
        crash::cache_recovery_draft(&draft, || match &files_json {
            Some(files_json) => files_json.clone(),
            None => session.serialize_opened_files(),
        });
        Some(DraftWrite { draft, files_json })
    }

    /// Builds a copy of the active draft with new ids, named `note`.
    pub fn build_named_version(&self, note: String) -> Option<DraftWrite> {
        let active = self.active.as_ref()?;
        let metadata = DraftMetadata {
            id: tab::generate_id(),
            files_id: tab::generate_id(),
            stored_at: tab::get_timestamp_ms(),
            note: Some(note),
            ..active.metadata.clone()
        };
        let session = active.session.read_untracked();
        Some(DraftWrite {
            draft: session.to_stored_draft(metadata),
            files_json: Some(session.serialize_opened_files()),
        })
    }

    /// Builds the write for any one of `failed_writes`.
    pub fn build_retry_write(&self) -> Option<DraftWrite> {
        let failed_write = self.failed_writes.values().next()?;
        Some(DraftWrite {
            draft: failed_write.draft.clone(),
            files_json: Some(failed_write.files_json.clone()),
        })
    }

    pub fn discard_failed_write(&mut self, id: &str) {
        self.failed_writes.remove(id);
    }

    pub fn record_open_error(&mut self, draft: &StoredDraft, error: &Error) {
        let key = (draft.metadata.id.clone(), draft.metadata.stored_at);
        self.open_errors.insert(key, error.clone());
    }

    pub fn record_write_outcome(&mut self, write: DraftWrite, outcome: WriteOutcome) {
        let DraftWrite { draft, files_json } = write;
        let id = draft.metadata.id.clone();
        let previous_failure = self.failed_writes.remove(&id);
        let active = self
            .active
            .as_mut()
            .filter(|active| active.metadata.id == id);
        match (outcome, active) {
            (WriteOutcome::Stored, Some(active)) => {
                active.are_files_persisted |= active.metadata.files_id == draft.metadata.files_id;
            }
            (WriteOutcome::Stored, None) => {}
            (WriteOutcome::FilesMissing, Some(active)) => active.invalidate_record(),
            (WriteOutcome::FilesMissing | WriteOutcome::Failed(_), active) => {
                let files_json = files_json
                    .or(previous_failure.map(|failure| failure.files_json))
                    .or_else(|| Some(active?.session.read_untracked().serialize_opened_files()));
                if let Some(files_json) = files_json {
                    self.failed_writes
                        .insert(id, FailedWrite { draft, files_json });
                }
            }
        }
    }

    fn parse_record(
        &self,
        id: &str,
        record: &str,
        inventory: &StorageInventory,
    ) -> Result<StoredDraft> {
        let mut draft = StoredDraft::from_json(record)?;
        draft.metadata.id = id.into();
        if !inventory.files_ids.contains(&draft.metadata.files_id) {
            return Err(Error::new(ErrorKind::MissingDraftFiles));
        }
        match self.open_errors.get(&(id.into(), draft.metadata.stored_at)) {
            Some(error) => Err(error.clone()),
            None => Ok(draft),
        }
    }
}

impl ActiveDraft {
    fn invalidate_record(&mut self) {
        self.revision = None;
        self.are_files_persisted = false;
        self.loaded_content = None;
    }
}
