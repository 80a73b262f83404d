//! The status bar item for the ResourceManager connection and the age of its snapshot.
//!
//! Sends no requests.

use gloo::timers::callback::Interval;
use headroom_core::base::display::pluralize;
use leptos::ev;
use leptos::prelude::*;

use crate::platform::dom;
use crate::platform::tab::get_timestamp_ms;
use crate::state::{EditorTab, Workspace};

const UPDATE_INTERVAL_MS: u32 = 15_000;

#[component]
pub fn ConnectionStatus() -> impl IntoView {
    let workspace = Workspace::from_context();
    move || {
        let address = workspace.app.live.snapshot.read().as_ref()?.address.clone();
        Some(render_connection_status(workspace, &address))
    }
}

/// Runs again for each new snapshot, so the age is measured from this call.
fn render_connection_status(workspace: Workspace, address: &str) -> AnyView {
    let fetched_at_ms = get_timestamp_ms();
    let age_minutes = RwSignal::new(0);
    let update_age = move || {
        age_minutes.try_set(get_timestamp_ms().saturating_sub(fetched_at_ms) / 60_000);
    };
    StoredValue::new_local(Interval::new(UPDATE_INTERVAL_MS, update_age));
    // Browsers throttle the timers of a background tab.
    dom::add_window_listener(ev::focus, move |_| update_age());
    let format_status = move || match age_minutes.get() as usize {
        0 => "Connected · read just now".to_owned(),
        minutes @ ..120 => format!("Connected · read {} ago", pluralize(minutes, "minute")),
        minutes => format!("Connected · read {} ago", pluralize(minutes / 60, "hour")),
    };
    view! {
        <button
            class="connection-status"
            title=format!("ResourceManager at {address}")
            on:click=move |_| workspace.view.tab.set(EditorTab::Changes)
        >
            {format_status}
        </button>
    }
    .into_any()
}
