//! Admission and accessible queues when an ACL or a mapping has an unknown variable.

use headroom_core::ErrorKind;
use headroom_core::edit::Command;
use headroom_core::scheduler::admission::{RejectionReason, Submission};
use headroom_core::session::{Session, query};

use crate::support::*;

const ACLS_ENABLED: &str = "yarn.acl.enable = true";
const UNKNOWN: Result<&str, RejectionReason> = Err(RejectionReason::UnknownVariable);
const DENIED: Result<&str, RejectionReason> = Err(RejectionReason::AccessDenied);

/// Only `admin` may submit through root's ACLs.
fn open_session_with_restricted_acls(lines: &str, site: &str) -> Session {
    let root_acls = "root.acl_submit_applications = admin \n root.acl_administer_queue = admin";
    open_session_with_site(&format!("{TWO_QUEUES} \n {root_acls} \n {lines}"), site)
}

fn build_submission(user: &str, queue: &str) -> Submission {
    Submission {
        user: user.into(),
        queue: queue.into(),
        ..Submission::default()
    }
}

#[track_caller]
fn check_admission(
    session: &Session,
    user: &str,
    queue: &str,
    expected: Result<&str, RejectionReason>,
) {
    let result = query::evaluate_submission(session, &build_submission(user, queue));
    assert_eq!(result.as_result(), expected);
    if expected == UNKNOWN {
        assert!(
            result
                .outcome
                .unwrap_err()
                .message
                .contains("environment variable X")
        );
    }
}

#[test]
fn acl_variable_makes_only_dependent_results_unknown() {
    let mut session = open_session_with_restricted_acls(
        "root.a.acl_submit_applications = ana,${env.X}",
        ACLS_ENABLED,
    );
    check_admission(&session, "bob", "a", UNKNOWN);
    check_admission(&session, "ana", "a", Ok("root.a"));
    check_admission(&session, "admin", "a", Ok("root.a"));
    check_admission(&session, "bob", "b", DENIED);

    let mut environment = session.configuration().environment().clone();
    environment.variables.insert("X".into(), "bob".into());
    session
        .apply_command(&Command::SetEnvironment(environment))
        .unwrap();
    check_admission(&session, "bob", "a", Ok("root.a"));
    check_admission(&session, "eve", "a", DENIED);
}

#[test]
fn acl_with_variable_default_or_partial_name_is_undetermined() {
    for acl in ["${env.X:-bob}", "bob${env.X}", "*,${env.X}"] {
        let session = open_session_with_restricted_acls(
            &format!("root.a.acl_submit_applications = {acl}"),
            ACLS_ENABLED,
        );
        check_admission(&session, "bob", "a", UNKNOWN);
    }
}

#[test]
fn acl_variable_is_irrelevant_while_acls_are_disabled() {
    let session = open_session_with_restricted_acls(
        "root.a.acl_submit_applications = ${env.X}",
        "yarn.acl.enable = false",
    );
    check_admission(&session, "bob", "a", Ok("root.a"));
}

#[test]
fn unknown_acl_enforcement_affects_unlisted_users_and_simulation() {
    let session = open_session_with_restricted_acls(
        "root.a.acl_submit_applications = ana",
        "yarn.acl.enable = ${env.X}",
    );
    check_admission(&session, "bob", "a", UNKNOWN);
    check_admission(&session, "ana", "a", Ok("root.a"));
    let error = query::create_simulation(&session).err().unwrap();
    assert!(
        matches!(error.kind(), ErrorKind::UnknownInput { .. }),
        "{error}"
    );
}

#[test]
fn mapping_variable_affects_only_submissions_that_evaluate_it() {
    let session = open_session(&format!(
        "{TWO_QUEUES} \n queue-mappings = u:ana:a,u:${{env.X}}:b,u:%user:a"
    ));
    check_admission(&session, "ana", "", Ok("root.a"));
    check_admission(&session, "bob", "", UNKNOWN);
    check_admission(&session, "bob", "b", Ok("root.b"));
}

#[test]
fn accessible_queues_report_unknown_variable() {
    let session = open_session_with_restricted_acls(
        "root.a.acl_submit_applications = ${env.X}",
        ACLS_ENABLED,
    );
    let list = query::list_accessible_queues(&session, &build_submission("bob", ""), false);
    assert_eq!(
        list.summary,
        "0 of 2 queues (1 unknown without the environment variable X)"
    );
    assert_eq!(
        list.queues[0].note,
        "Unknown: depends on the environment variable X"
    );
    assert_eq!(list.queues[1].unknown_variable, None);
}
