//! The crash screen, which offers the files of the active draft for download.
//!
//! Uses only the DOM, because signals may be inconsistent after a panic.

use std::cell::RefCell;

use gloo::file::{Blob, ObjectUrl};
use headroom_core::session::StoredDraft;
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;

use super::{dom, tab};

thread_local! {
    static RECOVERY_DRAFT: RefCell<Option<RecoveryDraft>> = const { RefCell::new(None) };
}

/// The draft that was last loaded or submitted to the database.
struct RecoveryDraft {
    draft: StoredDraft,
    files_json: String,
}

pub fn install_crash_handlers() {
    std::panic::set_hook(Box::new(|panic| show_crash_screen(&panic.to_string())));
    // Memory exhaustion and stack overflow are WebAssembly traps, which bypass the panic hook.
    let on_error = Closure::<dyn Fn(web_sys::ErrorEvent)>::new(|event: web_sys::ErrorEvent| {
        let error = event.error();
        if error.is_instance_of::<js_sys::WebAssembly::RuntimeError>() {
            show_crash_screen(&event.message());
        }
    });
    window()
        .add_event_listener_with_callback("error", on_error.into_js_value().unchecked_ref())
        .ok();
}

/// Caches `draft` for the crash screen. Calls `serialize_files` only if its `files_id` has changed.
pub fn cache_recovery_draft(draft: &StoredDraft, serialize_files: impl FnOnce() -> String) {
    RECOVERY_DRAFT.with_borrow_mut(|cache| {
        let files_json = match cache.take() {
            Some(previous) if previous.draft.metadata.files_id == draft.metadata.files_id => {
                previous.files_json
            }
            _ => serialize_files(),
        };
        *cache = Some(RecoveryDraft {
            draft: draft.clone(),
            files_json,
        });
    });
}

pub fn clear_recovery_draft() {
    RECOVERY_DRAFT.take();
}

pub fn show_crash_screen(cause: &str) {
    if dom::find_element(".crash").is_none() {
        // Restoring the draft that caused the crash would repeat it on every reload.
        tab::set_session_item(tab::ACTIVE_DRAFT_KEY, "");
        render_crash_screen(cause).ok();
    }
}

fn render_crash_screen(cause: &str) -> Result<(), JsValue> {
    let screen = document().create_element("dialog")?;
    screen.set_class_name("dialog crash");
    screen.set_attribute("aria-label", "Headroom has crashed")?;
    let append_element = |tag: &str, text: &str| {
        let element = document().create_element(tag)?;
        element.set_text_content(Some(text));
        screen.append_child(&element).map(|_| element)
    };
    append_element("h2", "Headroom has crashed")?;
    append_element(
        "p",
        "This is a bug in Headroom. Download any files listed below, then reload the page.",
    )?;
    append_element("pre", cause)?;
    let body = document().body().ok_or(JsValue::NULL)?;
    body.append_child(&screen)?;
    screen
        .unchecked_ref::<web_sys::HtmlDialogElement>()
        .show_modal()?;

    let files = RECOVERY_DRAFT.with(|cache| {
        // The panic may have occurred while the cache was borrowed.
        let cache = cache.try_borrow().ok()?;
        let recovery = cache.as_ref()?;
        recovery.draft.recover_files(&recovery.files_json).ok()
    });
    for (name, bytes) in files.unwrap_or_default() {
        let link = append_element("a", &format!("Download {name}"))?;
        let object_url = ObjectUrl::from(Blob::new(&bytes[..]));
        link.set_class_name("button");
        link.set_attribute("href", &object_url)?;
        link.set_attribute("download", &name)?;
        // Dropping `object_url` would revoke it.
        std::mem::forget(object_url);
    }
    Ok(())
}
