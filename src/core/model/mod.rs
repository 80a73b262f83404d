//! What a ResourceManager computes at startup: typed settings, effective resources and validation.
//!
//! Knows nothing of applications or edits.

pub mod analysis;
pub mod assumption;
pub mod capacity;
pub mod catalog;
pub mod diagnostic;
pub mod diff;
pub(crate) mod endpoint;
pub mod location;
pub mod placement_rules;
pub mod settings;
#[cfg(test)]
mod test_support;
pub(crate) mod unused_keys;
pub mod validation;
