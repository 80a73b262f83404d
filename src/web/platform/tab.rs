//! Per-tab session storage, messages between tabs, and the ids and timestamps of stored records.

use leptos::prelude::window;

/// The session storage key for the id of the draft that is open in this tab.
pub const ACTIVE_DRAFT_KEY: &str = "headroom.shown";

/// The session storage key for the editor tab and the partition that were selected at unload.
pub const SCREEN_KEY: &str = "headroom.screen";

/// Does nothing if session storage is blocked. A reload then shows the start screen.
pub fn set_session_item(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().session_storage() {
        storage.set_item(key, value).ok();
    }
}

/// Returns an empty string if `key` is unset or session storage is blocked.
pub fn get_session_item(key: &str) -> String {
    let Ok(Some(storage)) = window().session_storage() else {
        return String::new();
    };
    storage.get_item(key).ok().flatten().unwrap_or_default()
}

/// A message to the other tabs of the same origin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CrossTabMessage {
    DraftsDeleted,
    DraftRestored,
}

impl CrossTabMessage {
    /// Uses the `storage` event, which unlike Web Locks also works outside a secure context.
    pub fn broadcast_to_tabs(self) {
        if let Ok(Some(storage)) = window().local_storage() {
            storage.set_item(self.storage_key(), "sent").ok();
            storage.remove_item(self.storage_key()).ok();
        }
    }

    pub fn from_event(event: &web_sys::StorageEvent) -> Option<Self> {
        // `broadcast_to_tabs` fires a second event, without a value, when it removes the key.
        event.new_value()?;
        let key = event.key()?;
        [Self::DraftsDeleted, Self::DraftRestored]
            .into_iter()
            .find(|message| message.storage_key() == key)
    }

    fn storage_key(self) -> &'static str {
        match self {
            Self::DraftsDeleted => "headroom.drafts-deleted",
            Self::DraftRestored => "headroom.draft-restored",
        }
    }
}

pub fn generate_id() -> String {
    let random_bits = (js_sys::Math::random() * 2f64.powi(52)) as u64;
    format!("{:x}-{random_bits:x}", get_timestamp_ms())
}

/// Milliseconds since the Unix epoch.
pub fn get_timestamp_ms() -> u64 {
    js_sys::Date::now() as u64
}

/// Formats `timestamp_ms` for the locale and time zone of the browser.
pub fn format_timestamp(timestamp_ms: u64) -> String {
    const OPTIONS_JSON: &str = r#"{"dateStyle": "medium", "timeStyle": "short"}"#;
    let options = js_sys::JSON::parse(OPTIONS_JSON).unwrap_or_default();
    let date = js_sys::Date::new(&(timestamp_ms as f64).into());
    date.to_locale_string("default", &options).into()
}
