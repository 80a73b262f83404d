//! The views for a connected ResourceManager.
//!
//! The dialogs do not depend on a draft, so they can open on any screen.

mod apply;
mod connect;
mod connection;
mod remote_changes;

pub use connection::ConnectionSection;
pub use remote_changes::RemoteChangesSection;

use leptos::prelude::*;

use crate::components::TextInput;
use crate::platform::dom;
use crate::state::AppState;

#[component]
pub fn ConnectionDialogs() -> impl IntoView {
    let live = AppState::from_context().live;
    // The request of "Read again" has no dialog that would handle Escape.
    dom::add_window_listener(leptos::ev::keydown, move |event| {
        if event.key() == "Escape"
            && live.is_fetching.get_untracked()
            && dom::find_element("dialog[open]").is_none()
        {
            live.cancel_requests();
        }
    });
    let has_rollout = Memo::new(move |_| live.rollout.read().is_some());
    (
        move || live.shows_connect_dialog.get().then(connect::ConnectDialog),
        move || has_rollout.get().then(apply::ApplyRolloutDialog),
    )
}

#[component]
fn UserNameInput() -> impl IntoView {
    let user = AppState::from_context().live.user;
    view! {
        <TextInput
            label="User name"
            value=user
            on_input=move |text| user.set(text)
            placeholder="Empty with Kerberos"
        />
    }
}
