//! Plans and runs the steps that take a ResourceManager from one configuration to another.
//!
//! Knows nothing of sessions or of where either configuration came from. Does no I/O: the caller of
//! [`client`] supplies the HTTP client.

mod bundle;
mod capacity_diff;
pub mod client;
mod cluster_steps;
mod installation;
mod merge;
mod mutation;
mod plan;
mod queue_states;
mod request_body;
mod restart_reasons;
mod step;

pub use crate::model::endpoint::PlanEndpoint;
pub use bundle::ChangeBundle;
pub use capacity_diff::{
    CapacityDiff, CapacityDiffTable, EffectiveBounds, format_capacity_diffs_csv,
};
pub(crate) use merge::{MergeInput, MergeResult, ensure_conflicts_resolved, merge_properties};
pub use mutation::MUTATION_INSTRUCTIONS;
pub use plan::RolloutPlan;
pub(crate) use restart_reasons::requires_restart;
pub use step::{PlanStep, StepFile};
