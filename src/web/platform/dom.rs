//! DOM queries, focus, event targets and window listeners.

use leptos::ev::EventDescriptor;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

const INVALID_FIELD_SELECTOR: &str = ".field input[aria-invalid]";

/// Registers `handler` until the current reactive owner is disposed.
pub fn add_window_listener<E: EventDescriptor + 'static>(
    event: E,
    handler: impl Fn(E::EventType) + 'static,
) where
    E::EventType: JsCast,
{
    let listener = window_event_listener(event, handler);
    on_cleanup(move || listener.remove());
}

pub fn find_element(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

pub fn focus_element(selector: &str) {
    if let Some(element) = find_element(selector) {
        element.focus().ok();
    }
}

/// Whether the target of `event`, or one of its ancestors, matches `selector`.
pub fn is_event_within(event: &web_sys::Event, selector: &str) -> bool {
    find_closest_element(event, selector).is_some()
}

pub fn is_field_event(event: &web_sys::Event) -> bool {
    is_event_within(event, "input:not([type=file]), textarea, select")
}

pub fn matches_selector(element: &Element, selector: &str) -> bool {
    element.matches(selector).unwrap_or(false)
}

/// Commits the pending text of the focused field. If any field contains rejected text, focuses that
/// field and returns `false`.
pub fn commit_focused_field() -> bool {
    if let Some(field) = find_element("input.is-typing:focus") {
        field.blur().ok();
        field.focus().ok();
    }
    let Some(invalid_field) = find_element(INVALID_FIELD_SELECTOR) else {
        return true;
    };
    invalid_field.focus().ok();
    false
}

/// The label of the invalid field that [`commit_focused_field`] could not focus, because it is hidden or
/// behind a dialog.
pub fn find_unreachable_invalid_field() -> Option<String> {
    let field = find_element(INVALID_FIELD_SELECTOR)?;
    if document().active_element().as_ref() == Some(&field) {
        None
    } else {
        field.get_attribute("aria-label")
    }
}

/// The attribute `name` of the target of `event`, or of its nearest ancestor that has one.
pub fn find_closest_attribute(event: &web_sys::Event, name: &str) -> Option<String> {
    find_closest_element(event, &format!("[{name}]"))?.get_attribute(name)
}

/// The target of `event`, or its nearest ancestor, that matches `selector`.
pub fn find_closest_element(event: &web_sys::Event, selector: &str) -> Option<Element> {
    let target: Element = event.target()?.dyn_into().ok()?;
    target.closest(selector).ok()?
}

pub fn is_mobile_viewport() -> bool {
    matches!(window().match_media("(width < 640px)"), Ok(Some(query)) if query.matches())
}

pub fn read_window_height() -> f64 {
    let height = window().inner_height().unwrap_or_default();
    height.as_f64().unwrap_or_default()
}
