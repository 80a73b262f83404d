//! Placement and ACL results for one submission. Knows nothing of other applications.

use crate::config::configuration::FileId;
use crate::scheduler::admission::{AccessibleQueues, AdmissionResult, RejectionReason, Submission};
use crate::scheduler::workload::PlacementTest;
use crate::session::Session;

/// The admission of `submission` on an idle cluster.
pub fn evaluate_submission(session: &Session, submission: &Submission) -> AdmissionResult {
    AdmissionResult::evaluate_submission_strictly(
        session.configuration(),
        session.analysis(),
        submission,
    )
}

/// The queues that accept `submission`, regardless of the queue that it names. A large tree is
/// evaluated completely only if `is_exhaustive`.
pub fn list_accessible_queues(
    session: &Session,
    submission: &Submission,
    is_exhaustive: bool,
) -> AccessibleQueues {
    AccessibleQueues::new(
        session.configuration(),
        session.analysis(),
        submission,
        is_exhaustive,
    )
}

/// The result on the baseline, if that has no errors and its outcome differs from `current`.
pub fn evaluate_baseline_submission(
    session: &Session,
    submission: &Submission,
    current: &AdmissionResult,
) -> Option<AdmissionResult> {
    let old = session.build_baseline_endpoint();
    if std::ptr::eq(old.analysis, session.analysis()) || !old.analysis.is_error_free() {
        return None;
    }
    let result =
        AdmissionResult::evaluate_submission_strictly(old.configuration, old.analysis, submission);
    if result.unknown_variable.is_some() || result.as_result() == current.as_result() {
        return None;
    }
    Some(result)
}

/// The expected result of `test`, or else its result on the baseline. `None` if that equals the
/// current result.
pub fn find_unmet_expectation(session: &Session, test: &PlacementTest) -> Option<String> {
    let current = evaluate_submission(session, &test.submission);
    if current.is_unknown() {
        return None;
    }
    let expected = test.expected.clone().or_else(|| {
        Some(evaluate_baseline_submission(session, &test.submission, &current)?.format_summary())
    });
    expected.filter(|expected| *expected != current.format_summary())
}

/// A note on the placement rules and ACLs that the opened files lack, if any.
pub fn describe_unknown_access(session: &Session) -> Option<&'static str> {
    if !session.configuration().is_partial(FileId::SCHEDULER) {
        return None;
    }
    Some(
        "A /scheduler response includes neither the placement rules nor yarn.admin.acl. If the \
         cluster has rules, an application may be placed in another queue. Open \
         capacity-scheduler.xml to check.",
    )
}

/// The outcome of a submission, or why it cannot be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdmissionStatus<'a> {
    /// With the message that says which rules cannot be read.
    RulesUnavailable(&'a str),
    /// With the message that names the variable.
    UnknownVariable(&'a str),
    Undetermined,
    StartFailure,
    /// With the path of the queue.
    Accepted(&'a str),
    Rejected,
}

pub fn classify_admission<'a>(
    session: &Session,
    result: &'a AdmissionResult,
) -> AdmissionStatus<'a> {
    match &result.outcome {
        Err(rejection) if rejection.reason == RejectionReason::RulesUnavailable => {
            AdmissionStatus::RulesUnavailable(&rejection.message)
        }
        Err(rejection) if rejection.reason == RejectionReason::UnknownVariable => {
            AdmissionStatus::UnknownVariable(&rejection.message)
        }
        _ if session.analysis().is_undetermined() => AdmissionStatus::Undetermined,
        _ if !session.analysis().can_start() => AdmissionStatus::StartFailure,
        Ok(path) => AdmissionStatus::Accepted(path),
        Err(_) => AdmissionStatus::Rejected,
    }
}
