//! The duration of the highlight on a changed value.
//!
//! All highlights share one timer, because a CSS animation per value adds work to every frame.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;

const HIGHLIGHT_MS: u32 = 600;

#[derive(Clone, Copy)]
pub struct ChangeHighlight {
    /// Incremented whenever all highlights expire.
    pub generation: RwSignal<u32>,
    timer: StoredValue<Option<Timeout>, LocalStorage>,
}

impl ChangeHighlight {
    pub(super) fn new() -> Self {
        Self {
            generation: RwSignal::new(0),
            timer: StoredValue::new_local(None),
        }
    }

    /// Restarts the timer, and returns the `generation` during which the highlight is visible.
    pub fn start_highlight(self) -> u32 {
        let expire_highlights = move || self.generation.update(|generation| *generation += 1);
        let timer = Timeout::new(HIGHLIGHT_MS, expire_highlights);
        self.timer.set_value(Some(timer));
        self.generation.get_untracked()
    }
}
