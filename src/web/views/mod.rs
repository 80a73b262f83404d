//! The screens, one directory each, and the views that several screens share.
//!
//! A view displays what the core computes and sends each edit as a `Command`. It contains no
//! scheduler logic.

mod access;
mod amounts;
mod change_dialog;
mod changes;
mod cluster;
mod drafts;
mod fields;
mod groups_note;
mod impact;
mod impact_preview;
mod jobs;
mod live;
mod navigation;
mod pickers;
mod problems;
mod queue_names;
mod queues;
mod shell;
mod start;
mod status;

pub use shell::HeadroomApp;
