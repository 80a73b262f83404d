//! The commands that a user can apply to a draft, and the document edits that each makes.
//!
//! No command has undo code: the editor records the inverse of every edit. This layer knows nothing
//! of file formats, lint rules or the session.

mod capacity;
mod command;
mod dispatch;
mod draft;
mod editor;
mod fix;
mod history;
pub mod impact;
mod incremental_analysis;
mod labels;
mod list;
mod merge_base;
mod preemption;
mod queues;
mod resolutions;
mod resource_types;
mod rules;
mod settings_lookup;

pub(crate) use capacity::format_absolute_resource;
pub use capacity::{CapacityRequest, NewQueueRequest, SiblingGroup};
pub use command::{Command, RedistributionMode};
pub(crate) use draft::{Draft, WorkloadState};
pub(crate) use editor::Editor;
pub(crate) use fix::apply_fix;
pub(crate) use history::{DraftChange, UndoHistory};
pub(crate) use merge_base::{MergeBase, MergeBases, PropertyOverrides, RolloutBases};
pub use queues::can_move_under;
pub(crate) use queues::update_queue_names;
pub(crate) use resolutions::ConflictResolutions;
pub use resolutions::{MergeChoice, RemoteChange};
pub use rules::RuleEdit;
