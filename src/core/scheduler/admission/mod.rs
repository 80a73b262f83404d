//! Admission of an application: placement rules, ACLs, priorities and queue auto-creation.
//!
//! [`SubmissionRoute`] evaluates the steps that change no state, and [`admit_application`] the
//! rest. Knows nothing of containers.

mod accessible_queues;
mod auto_creation;
mod decision;
mod grants;
mod managed_leaves;
mod placement;
mod priority;
mod rejection;
mod route;
mod step_summary;
mod submission;
mod unknown_variables;

pub use accessible_queues::{AccessibleQueues, QueueAccess};
pub use auto_creation::{AutoCreationPreview, MAX_PREVIEWED_QUEUES};
pub use decision::AdmissionResult;
pub(crate) use decision::{ApplicationCounts, admit_application};
pub use grants::{
    AclDescription, AuthorizedPrincipals, QueueAcls, collect_path_acls, compute_queue_grants,
    list_authorized_principals,
};
pub(crate) use placement::validate_target_path;
pub(crate) use rejection::Rejection;
pub use rejection::{RejectionReason, RejectionSource};
pub(crate) use route::{SubmissionRoute, resolve_queue};
pub use step_summary::{AdmissionStepOutcome, AdmissionStepSummary};
pub use submission::Submission;
pub(crate) use submission::find_default_leaf;
