//! Wrappers for browser APIs. They know nothing of the application state or the views.

pub mod crash;
pub mod database;
pub mod dom;
pub mod files;
pub mod http;
pub mod tab;
pub mod time_slicing;
