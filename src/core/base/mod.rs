//! Errors, Hadoop versions, input limits, queue paths, Java semantics, JSON editing and text
//! formatting.
//!
//! Knows nothing of queue trees or configurations.

pub(crate) mod bisection;
pub mod display;
pub(crate) mod error;
pub(crate) mod hadoop_version;
pub mod input_limits;
pub(crate) mod java;
pub(crate) mod json_path;
pub(crate) mod json_text;
pub(crate) mod queue_path;
pub(crate) mod spelling;
pub(crate) mod text_slices;
pub(crate) mod version_match;
pub(crate) mod zip;
