//! Reads the input files and writes the output files. Knows nothing of any one command's result.

pub mod bundle;
mod identity;
pub mod in_place;
pub mod input;
pub mod session;
mod transaction;
