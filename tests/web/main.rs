//! Components, and the page as a whole, in a headless browser.

#![cfg(target_arch = "wasm32")]
#![allow(clippy::unwrap_used)]

mod access;
mod assumptions;
mod changes;
mod drafts;
mod fetch_stub;
mod field;
mod focus;
mod harness;
mod impact;
mod jobs;
mod page;
mod responses;
mod rollout;
#[path = "../support/simulated_cluster.rs"]
mod simulated_cluster;
mod vendors;
mod virtual_list;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
