//! Simulates jobs: what they request, what the scheduler allocates, and which limit stops them.
//!
//! The model has no time and no locality, and no job finishes. Jobs are submitted in order, and
//! after each one the nodes send heartbeats until the scheduler is idle. This layer reads the
//! configuration and its analysis. It knows nothing of edits, fixes or file formats.

pub mod admission;
mod am_label;
pub mod client;
pub mod command_line;
mod engine;
pub mod explain;
pub mod localization;
mod preconditions;
pub mod preemption;
mod simulation;
pub mod workload;

pub(crate) use am_label::{EMR_KEY, check_ignored_label, resolve_default_am_label};
pub use simulation::Simulation;
