//! The Headroom page. It displays the results of the core, and sends it every edit as a command.
//!
//! Contains no scheduling rules.

#![cfg(target_arch = "wasm32")]

pub mod components;
mod platform;
mod state;
mod views;

pub use platform::crash::show_crash_screen;
pub use views::HeadroomApp;

/// Replaces the loading placeholder of `index.html` with the application.
pub fn mount_app() {
    platform::crash::install_crash_handlers();
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(HeadroomApp);
}
