//! Differences between two configurations, by property and by line.

mod patch;
mod properties;

pub(crate) use patch::format_patch;
pub use properties::PropertyChange;
pub(crate) use properties::{diff_global_properties, diff_properties};
