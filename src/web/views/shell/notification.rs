//! The busy indicator, and the notification bar with the result of the last action.
//!
//! Both only display signals of the `AppState`.

use gloo::timers::callback::Timeout;
use leptos::html;
use leptos::prelude::*;

use crate::components::{Icon, IconButton, render_breakable_text};
use crate::state::{AppState, EditorTab, Notification};

const BASE_DURATION_MS: u32 = 5_000;
const MS_PER_CHAR: u32 = 60;

/// Keeps a notification that arrives together with the change of `tab`: it belongs to the new tab.
pub fn clear_notification_on_tab_change(app: AppState, tab: Memo<EditorTab>) {
    Effect::new(move |previous: Option<(EditorTab, Option<Notification>)>| {
        let current_tab = tab.get();
        let notification = app.notification.get();
        if let Some((previous_tab, previous_notification)) = previous
            && previous_tab != current_tab
            && previous_notification == notification
        {
            app.notification.set(None);
            return (current_tab, None);
        }
        (current_tab, notification)
    });
}

/// A popover, so that it is displayed above a modal dialog.
#[component]
pub fn BusyIndicator() -> impl IntoView {
    let busy_message = AppState::from_context().busy_message;
    let popover = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        if let Some(popover) = popover.get() {
            popover
                .toggle_popover_with_force(busy_message.get().is_some())
                .ok();
        }
    });
    view! {
        <div class="busy-indicator" popover="manual" role="status" node_ref=popover>
            {busy_message}
        </div>
    }
}

#[component]
pub fn NotificationBar() -> impl IntoView {
    let app = AppState::from_context();
    // The effect owns the timeout, so the next notification cancels it.
    Effect::new(move |_: Option<Option<Timeout>>| {
        let notification = app.notification.get()?;
        // An error stays until it is dismissed.
        if notification.is_error {
            return None;
        }
        let duration_ms = BASE_DURATION_MS + MS_PER_CHAR * notification.text.len() as u32;
        Some(Timeout::new(duration_ms, move || {
            app.notification.set(None)
        }))
    });
    let render_notification = move |Notification { text, is_error }| {
        let icon = if is_error { Icon::Error } else { Icon::Check };
        view! {
            <div class="notification" class:is-error=is_error role=is_error.then_some("alert")>
                {icon.render_svg()}
                <span>{render_breakable_text(text)}</span>
                <IconButton
                    icon=Icon::Close
                    label="Dismiss"
                    on_click=move || app.notification.set(None)
                />
            </div>
        }
    };
    view! {
        <div class="notifications" role="status">
            {move || app.notification.get().map(render_notification)}
        </div>
    }
}
