//! IndexedDB storage for drafts, their opened files and rollouts.
//!
//! Every record is JSON text, which this module never parses.

use std::collections::BTreeMap;

use idb::{
    DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, Query, Transaction, TransactionMode,
};
use js_sys::{Function, Reflect};
use wasm_bindgen::{JsCast, JsValue};

const DATABASE_NAME: &str = "headroom";
const DRAFTS_STORE: &str = "drafts";
const FILES_STORE: &str = "files";
const ROLLOUTS_STORE: &str = "rollouts";
const STORE_NAMES: [&str; 3] = [DRAFTS_STORE, FILES_STORE, ROLLOUTS_STORE];

pub struct DraftDatabase(idb::Database);

/// A record to write, with its key in the object store.
#[derive(Clone, Copy)]
pub struct JsonRecord<'a> {
    pub id: &'a str,
    pub json: &'a str,
}

/// The draft records and the ids of the files records, read in one transaction.
#[derive(Default)]
pub struct StorageInventory {
    /// JSON text by draft id. A record may be corrupt or have a newer format version.
    pub draft_records: BTreeMap<String, String>,
    pub files_ids: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageError {
    QuotaExceeded,
    Blocked,
}

type StorageResult<T> = Result<T, StorageError>;

impl DraftDatabase {
    pub async fn open() -> StorageResult<Self> {
        // An explicit version would fail on a database that a newer Headroom has upgraded, and
        // hide its drafts.
        let mut request = Factory::new()?.open(DATABASE_NAME, None)?;
        request.on_upgrade_needed(|event| {
            let Ok(database) = event.database() else {
                return;
            };
            for name in STORE_NAMES {
                // If this fails, the first transaction on the store reports the error.
                database
                    .create_object_store(name, ObjectStoreParams::new())
                    .ok();
            }
        });
        Ok(Self(request.await?))
    }

    /// Starts the write before the future is polled, so that it completes even during unload.
    pub fn put_draft(
        &self,
        draft: JsonRecord,
        files: Option<JsonRecord>,
    ) -> impl Future<Output = StorageResult<()>> + use<> {
        let transaction = self.start_draft_write(draft, files);
        async move { await_commit(transaction?).await }
    }

    pub async fn read_inventory(&self) -> StorageResult<StorageInventory> {
        let transaction = self.begin_transaction(TransactionMode::ReadOnly)?;
        let drafts = transaction.object_store(DRAFTS_STORE)?;
        let files = transaction.object_store(FILES_STORE)?;
        StorageInventory::from_stores(&drafts, &files).await
    }

    pub async fn has_draft(&self, id: &str) -> StorageResult<bool> {
        self.has_record(DRAFTS_STORE, id).await
    }

    pub async fn has_files_record(&self, id: &str) -> StorageResult<bool> {
        self.has_record(FILES_STORE, id).await
    }

    pub async fn read_files_record(&self, id: &str) -> StorageResult<Option<String>> {
        let files = self.open_read_only_store(FILES_STORE)?;
        let record = files.get(JsValue::from(id))?.await?;
        Ok(record.as_ref().map(stringify_js_value))
    }

    /// Deletes the draft with `draft_id`, if given, and the files records that no draft can need.
    pub async fn delete_draft(&self, draft_id: Option<&str>) -> StorageResult<()> {
        let transaction = self.begin_transaction(TransactionMode::ReadWrite)?;
        let drafts = transaction.object_store(DRAFTS_STORE)?;
        let files = transaction.object_store(FILES_STORE)?;
        let mut inventory = StorageInventory::from_stores(&drafts, &files).await?;
        let mut deleted_record = String::new();
        if let Some(id) = draft_id {
            deleted_record = inventory.draft_records.remove(id).unwrap_or_default();
            drafts.delete(JsValue::from(id))?;
        }
        // A corrupt draft that references no files record may own any of the orphaned ones.
        let has_corrupt_draft = inventory
            .draft_records
            .values()
            .any(|record| inventory.list_referenced_files_ids(record).is_empty());
        for id in inventory.list_orphaned_files_ids() {
            if !has_corrupt_draft || deleted_record.contains(id) {
                files.delete(JsValue::from(id))?;
            }
        }
        await_commit(transaction).await
    }

    pub async fn clear_stores(&self) -> StorageResult<()> {
        let transaction = self.begin_transaction(TransactionMode::ReadWrite)?;
        for name in STORE_NAMES {
            transaction.object_store(name)?.clear()?;
        }
        await_commit(transaction).await
    }

    pub async fn read_rollouts(&self) -> StorageResult<Vec<String>> {
        let rollouts = self.open_read_only_store(ROLLOUTS_STORE)?;
        let records = rollouts.get_all(None, None)?.await?;
        Ok(records.iter().filter_map(JsValue::as_string).collect())
    }

    /// Writes `json` under `key`, or deletes that record if `json` is `None`.
    pub async fn put_rollout(&self, key: &str, json: Option<&str>) -> StorageResult<()> {
        let transaction = self.begin_transaction(TransactionMode::ReadWrite)?;
        let rollouts = transaction.object_store(ROLLOUTS_STORE)?;
        if let Some(json) = json {
            put_record(&rollouts, JsonRecord { id: key, json })?;
        } else {
            rollouts.delete(JsValue::from(key))?;
        }
        await_commit(transaction).await
    }

    fn start_draft_write(
        &self,
        draft: JsonRecord,
        files: Option<JsonRecord>,
    ) -> StorageResult<Transaction> {
        let transaction = self.begin_transaction(TransactionMode::ReadWrite)?;
        if let Some(files) = files {
            put_record(&transaction.object_store(FILES_STORE)?, files)?;
        }
        put_record(&transaction.object_store(DRAFTS_STORE)?, draft)?;
        Ok(transaction.commit()?)
    }

    async fn has_record(&self, store_name: &str, id: &str) -> StorageResult<bool> {
        let store = self.open_read_only_store(store_name)?;
        let record_count = store.count(Some(Query::Key(id.into())))?.await?;
        Ok(record_count > 0)
    }

    fn open_read_only_store(&self, name: &str) -> StorageResult<ObjectStore> {
        let transaction = self.begin_transaction(TransactionMode::ReadOnly)?;
        Ok(transaction.object_store(name)?)
    }

    /// Every transaction spans all stores, so a read waits for all earlier writes.
    fn begin_transaction(&self, mode: TransactionMode) -> StorageResult<Transaction> {
        Ok(self.0.transaction(&STORE_NAMES, mode)?)
    }
}

impl StorageInventory {
    /// The ids of the files records that may belong to `draft_record`.
    pub fn list_candidate_files_ids(&self, draft_record: &str) -> Vec<&str> {
        let referenced_ids = self.list_referenced_files_ids(draft_record);
        if referenced_ids.is_empty() {
            self.list_orphaned_files_ids()
        } else {
            referenced_ids
        }
    }

    async fn from_stores(drafts: &ObjectStore, files: &ObjectStore) -> StorageResult<Self> {
        let draft_ids = drafts.get_all_keys(None, None)?.await?;
        let records = drafts.get_all(None, None)?.await?;
        let files_ids = files.get_all_keys(None, None)?.await?;
        Ok(Self {
            draft_records: draft_ids
                .iter()
                .map(stringify_js_value)
                .zip(records.iter().map(stringify_js_value))
                .collect(),
            files_ids: files_ids.iter().map(stringify_js_value).collect(),
        })
    }

    /// Uses a substring search, so that `draft_record` may be corrupt or in any format version.
    fn list_referenced_files_ids(&self, draft_record: &str) -> Vec<&str> {
        self.files_ids
            .iter()
            .map(String::as_str)
            .filter(|id| draft_record.contains(id))
            .collect()
    }

    fn list_orphaned_files_ids(&self) -> Vec<&str> {
        let is_orphaned = |id: &&str| {
            self.draft_records
                .values()
                .all(|record| !record.contains(id))
        };
        self.files_ids
            .iter()
            .map(String::as_str)
            .filter(is_orphaned)
            .collect()
    }
}

/// Asks the browser not to evict the database when disk space is low. Returns `None` if the request
/// cannot be made: `navigator.storage` exists only in a secure context.
pub fn request_persistence() -> Option<()> {
    let navigator = leptos::prelude::window().navigator();
    let storage = Reflect::get(&navigator, &"storage".into()).ok()?;
    let persist = Reflect::get(&storage, &"persist".into()).ok()?;
    persist.dyn_ref::<Function>()?.call0(&storage).ok()?;
    Some(())
}

fn put_record(store: &ObjectStore, record: JsonRecord) -> StorageResult<()> {
    store.put(&record.json.into(), Some(&record.id.into()))?;
    Ok(())
}

/// Returns a string `value` unchanged, and serializes any other as JSON.
fn stringify_js_value(value: &JsValue) -> String {
    value
        .as_string()
        .or_else(|| js_sys::JSON::stringify(value).ok()?.as_string())
        .unwrap_or_default()
}

/// Reports an abort as `QuotaExceeded`, since the browser aborts a transaction that exceeds the
/// quota.
async fn await_commit(transaction: Transaction) -> StorageResult<()> {
    if transaction.await?.is_committed() {
        Ok(())
    } else {
        Err(StorageError::QuotaExceeded)
    }
}

impl From<idb::Error> for StorageError {
    fn from(error: idb::Error) -> Self {
        let is_quota_error = |cause: &JsValue| {
            cause
                .dyn_ref::<web_sys::DomException>()
                .is_some_and(|cause| cause.name() == "QuotaExceededError")
        };
        match error {
            idb::Error::DomException(cause) if is_quota_error(&cause) => Self::QuotaExceeded,
            idb::Error::UpdateFailed(cause) if is_quota_error(&cause) => Self::QuotaExceeded,
            _ => Self::Blocked,
        }
    }
}
