//! Suppresses the second click of a double-click on a button.
//!
//! The first click often moves another control under the pointer, such as the Remove button of the
//! next item.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use crate::platform::dom;

/// Buttons for which every click counts.
const REPEATABLE_SELECTOR: &str =
    "[data-repeatable], [role=switch], [aria-pressed], [aria-expanded]";

/// Register its filters in the capture phase of an element that contains every button.
#[derive(Clone, Copy, Default)]
pub struct DoubleClickGuard {
    ignores_repeats: StoredValue<bool>,
}

impl DoubleClickGuard {
    pub fn filter_click(self, event: &MouseEvent) {
        // `detail` is the click count. It is 0 for a click from the keyboard or a script.
        match event.detail() {
            0 => {}
            1 => self
                .ignores_repeats
                .set_value(is_non_repeatable_button_event(event)),
            _ if self.ignores_repeats.get_value() => {
                event.prevent_default();
                event.stop_propagation();
            }
            _ => {}
        }
    }

    /// Suppresses the clicks that an auto-repeating Enter key would generate.
    pub fn suppress_key_repeat(event: &KeyboardEvent) {
        if event.repeat() && event.key() == "Enter" && is_non_repeatable_button_event(event) {
            event.prevent_default();
        }
    }
}

fn is_non_repeatable_button_event(event: &web_sys::Event) -> bool {
    dom::find_closest_element(event, "button")
        .is_some_and(|button| !dom::matches_selector(&button, REPEATABLE_SELECTOR))
}
