//! Finds the field that edits a key, a problem or the cause of a job's outcome.
//!
//! Knows nothing of the page's components.

use super::evaluate_submission;
use crate::config::keys::Key;
use crate::lint::problem::Problem;
use crate::model::location;
use crate::model::location::{FieldLocation, FieldTarget};
use crate::scheduler::admission::Submission;
use crate::session::Session;

/// `name` is a full property name.
pub fn locate_key(session: &Session, name: &str) -> FieldLocation {
    location::locate_key(session.configuration(), session.analysis(), name)
}

/// `None` only for a problem that is not about the open files.
pub fn locate_problem(session: &Session, problem: &Problem) -> Option<FieldLocation> {
    match &problem.field {
        Some(field) => Some(field.clone().into()),
        None => Some(locate_key(session, problem.key.as_deref()?)),
    }
}

/// Like [`locate_key`], but for a list of placement rules returns the one that decides
/// `submission`.
pub fn locate_key_for_submission(
    session: &Session,
    name: &str,
    submission: &Submission,
) -> FieldLocation {
    let rule_lists = [
        Key::QueueMappings,
        Key::AppNameMappings,
        Key::MappingRuleJson,
    ];
    if !rule_lists.iter().any(|key| key.to_global_name() == name) {
        return locate_key(session, name);
    }
    let result = evaluate_submission(session, submission);
    match result.route.trace.find_deciding_step() {
        Some(step) => FieldTarget::Rule(step.rule_index).into(),
        None => FieldTarget::AddRule.into(),
    }
}
