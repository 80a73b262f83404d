//! Lint rules: settings that the ResourceManager accepts, but that are likely mistakes.
//!
//! Knows nothing of how diagnostics are grouped, cached or displayed.

mod default_queue;
mod keys;
mod placement;
mod queues;
mod unread_rules;

pub(super) use default_queue::lint_removed_default_queue;
pub(crate) use default_queue::{build_user_mapping, lint_default_queue, list_accepting_leaves};
pub(crate) use keys::lint_properties;
pub(crate) use placement::lint_placement_rules;
pub use placement::list_rule_problems;
pub(super) use queues::{DeferredDiagnostic, lint_partition};
