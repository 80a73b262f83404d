//! The output that several commands share. Knows nothing of any one command, or of files.

pub mod assumptions;
mod excerpt;
pub mod failure;
pub mod github;
pub mod impact;
pub mod json;
pub mod problems;
pub mod streams;
pub mod table;
