//! Searches for changes that give a job more resources, by simulating edited copies of a draft.
//!
//! Knows nothing of open files or the undo history.

mod candidates;
mod fix_search;
mod job_fix;
mod scratch_draft;

pub use fix_search::FixSearch;
pub use job_fix::{FixSearchResult, JobFix};
