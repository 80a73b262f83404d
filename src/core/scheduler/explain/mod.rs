//! Explains the result of a simulation. Reads the state of the engine and never changes it.
//!
//! `recording` stores the limit breakdown and the cause of each job as values. Only `text` turns
//! them into sentences. Knows nothing of fixes or of output formats.

mod blocker_cause;
mod cause;
mod cause_selection;
mod contention;
mod idle_limits;
mod limit_breakdown;
mod limit_cause;
mod outcome;
mod packing;
mod partition_cause;
mod pending;
mod reason;
mod recording;
mod text;
mod underlying_cause;

pub(crate) use cause::LimitCause;
pub use cause::LimitKind;
pub use contention::{PartitionContention, QueueResourceUsage};
pub use idle_limits::{ConcurrentAmCounts, IdleQueueLimits};
pub use limit_breakdown::LimitCheck;
pub(crate) use outcome::GroupOutcome;
pub use outcome::{JobOutcome, JobState};
pub use packing::ContainerSizes;
pub(crate) use recording::ExplanationCache;
