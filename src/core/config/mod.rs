//! Configuration files as text: XML documents, the key table, effective values and the queue tree.
//!
//! Knows nothing of capacities or diagnostics.

pub mod configuration;
pub mod diff;
pub mod keys;
mod queue_id;
pub mod queue_tree;
pub(crate) mod scheduler_properties;
pub(crate) mod store;
pub(crate) mod vendor_properties;
pub mod xml;

/// Unexpanded values by full property name.
pub type PropertyMap = std::collections::BTreeMap<String, String>;
