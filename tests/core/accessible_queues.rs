//! Admission results, rule steps, ACL steps and the list of accessible queues are consistent.

use std::collections::BTreeSet;

use headroom_core::base::display::get_last_path_segment;
use headroom_core::config::keys::Key;
use headroom_core::lint::list_rule_problems;
use headroom_core::model::diagnostic::DiagnosticCode;
use headroom_core::model::settings::QueueState;
use headroom_core::scheduler::admission::{
    AdmissionStepOutcome, RejectionReason, Submission, collect_path_acls,
};
use headroom_core::session::{Session, query};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::generator::{QUEUE_NAMES, USERS, choose_random_element, generate_session};
use crate::recorded_cases::visit_recorded_cases;
use crate::support::*;

fn build_submission(user: &str, queue: &str) -> Submission {
    Submission {
        user: user.into(),
        queue: queue.into(),
        ..Submission::default()
    }
}

/// One line per queue, prefixed with `+` if it is accessible and `-` otherwise.
fn describe_accessible_queues(session: &Session, submission: &Submission) -> Vec<String> {
    let queues = query::list_accessible_queues(session, submission, false).queues;
    queues
        .iter()
        .map(|queue| {
            let marker = if queue.is_accessible { '+' } else { '-' };
            format!("{marker}{} {}", queue.path, queue.note)
        })
        .collect()
}

fn check_trace_steps(context: &str, session: &Session, submission: &Submission) {
    let analysis = session.analysis();
    let admission = query::evaluate_submission(session, submission);
    let deciding_rule = admission
        .route
        .trace
        .find_deciding_step()
        .map(|step| step.rule_index);
    for (index, problem) in list_rule_problems(analysis).into_iter().enumerate() {
        let step = admission.summarize_rule(&analysis.rules, index);
        let expected = match admission.as_result() {
            _ if deciding_rule != Some(index) => AdmissionStepOutcome::Neutral,
            Ok(_) => AdmissionStepOutcome::Accepted,
            Err(RejectionReason::PlacementRule) => AdmissionStepOutcome::Rejected,
            Err(_) => AdmissionStepOutcome::Overridden,
        };
        assert_eq!(step.outcome, expected, "{context}: rule {index}");
        let is_unreachable =
            problem.is_some_and(|(code, _)| code == DiagnosticCode::RuleNeverFires);
        assert!(
            !is_unreachable || step.outcome == AdmissionStepOutcome::Neutral,
            "{context}: rule {index} fires: {}",
            step.text
        );
    }
    let Some(path) = &admission.route.path else {
        return;
    };
    let checks_acls = session.configuration().is_enabled(Key::AclsEnabled);
    let levels = collect_path_acls(session.configuration(), &analysis.settings, path);
    let step = admission.summarize_acl(submission, path, &levels, levels.len() - 1, checks_acls);
    match &admission.outcome {
        Ok(_) => {
            assert!(
                step.outcome == AdmissionStepOutcome::Accepted
                    || step.text.ends_with("ACLs are off"),
                "{context}: {step:?}"
            )
        }
        Err(rejection) if rejection.message.starts_with("No ACL") => {
            assert_eq!(step.text, "Not listed", "{context}")
        }
        Err(_) => assert_ne!(step.outcome, AdmissionStepOutcome::Accepted, "{context}"),
    }
}

/// Compares the list with the admission results for every full path, every short name, a new child
/// of each queue, and an empty queue name.
fn check_accessible_queues(context: &str, session: &Session, submission: &Submission) {
    let tree = session.analysis().tree();
    let find_destination = |request: &str| {
        let retargeted = Submission {
            queue: request.into(),
            ..submission.clone()
        };
        let path = query::evaluate_submission(session, &retargeted)
            .outcome
            .ok()?;
        Some(tree[tree.find_nearest_queue(&path)?].path.to_string())
    };
    let mut requests = vec![String::new(), submission.queue.clone()];
    for path in tree.ids().map(|id| tree[id].path.as_str()) {
        requests.extend([
            path.into(),
            get_last_path_segment(path).into(),
            format!("{path}.other"),
        ]);
    }
    let reachable: BTreeSet<_> = requests
        .iter()
        .filter_map(|request| find_destination(request))
        .collect();
    let queues = query::list_accessible_queues(session, submission, false).queues;
    let actual: BTreeSet<_> = queues
        .iter()
        .filter(|queue| queue.is_accessible)
        .map(|queue| queue.path.clone())
        .collect();
    assert_eq!(actual, reachable, "{context}");

    let admission = query::evaluate_submission(session, submission);
    for queue in queues.iter().filter(|queue| queue.is_accessible) {
        assert_eq!(
            find_destination(&queue.requested_queue).as_ref(),
            Some(&queue.path),
            "{context}"
        );
        let id = tree.find_queue_by_path(&queue.path).unwrap();
        assert!(
            !tree[id].is_leaf()
                || session.analysis().settings.resolve_state(id) == QueueState::Running,
            "{context}"
        );
        let placed_path = admission.route.path.as_deref();
        let placed_queue = placed_path.and_then(|path| tree.find_nearest_queue(path));
        if admission.outcome.is_err() && placed_queue == Some(id) {
            assert!(
                queue.note.starts_with("If submitted "),
                "{context}: {queue:?}"
            );
        }
    }
}

#[test]
fn trace_and_accessible_queues_match_admission_in_generated_trees() {
    const SETTINGS: [(&str, &str); 6] = [
        ("state", "STOPPED"),
        ("maximum-applications", "0"),
        ("user-limit-factor", "0"),
        ("auto-queue-creation-v2.enabled", "true"),
        ("auto-create-child-queue.enabled", "true"),
        ("acl_submit_applications", "*"),
    ];
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut outcomes = BTreeSet::new();
    for case in 0..400 {
        let mut session = generate_session(&mut rng);
        let tree = session.analysis().tree();
        let paths: Vec<_> = tree.ids().map(|id| tree[id].path.to_string()).collect();
        for (key, value) in SETTINGS {
            if rng.random_bool(0.4) {
                let path = choose_random_element(&mut rng, &paths);
                set_property(&mut session, &format!("{path}.{key}"), value);
            }
        }
        for key in ["queue-mappings-override.enable", "yarn.acl.enable"] {
            set_property(&mut session, key, &rng.random_bool(0.5).to_string());
        }
        let path = choose_random_element(&mut rng, &paths);
        let request = choose_random_element(
            &mut rng,
            &[
                "",
                &path,
                get_last_path_segment(&path),
                &format!("{path}.new"),
            ],
        )
        .to_owned();
        let mut submission = build_submission(choose_random_element(&mut rng, &USERS), &request);
        submission.groups = vec![
            choose_random_element(&mut rng, &QUEUE_NAMES).into(),
            choose_random_element(&mut rng, &QUEUE_NAMES).into(),
        ];
        let context = format!("case {case}, {submission:?}");
        check_trace_steps(&context, &session, &submission);
        check_accessible_queues(&context, &session, &submission);
        let admission = query::evaluate_submission(&session, &submission);
        let outcome = match admission.as_result() {
            Ok(_) if admission.creates_queue => "Created",
            Ok(_) => "Accepted",
            Err(reason) => reason.title(),
        };
        outcomes.insert(outcome);
    }
    for expected in [
        "Accepted",
        "Created",
        "Queue stopped",
        "Too many applications",
        "Not on the ACL",
    ] {
        assert!(
            outcomes.contains(expected),
            "no case has the outcome {expected}"
        );
    }
}

#[test]
fn trace_and_accessible_queues_match_admission_in_recorded_cases() {
    let mut submission_count = 0;
    visit_recorded_cases(&["access", "placing", "creating"], |context, session| {
        for (index, job) in session.workload().jobs.iter().enumerate() {
            let context = format!("{context}, job {index}");
            check_trace_steps(&context, &session, &job.submission);
            if index < 2 {
                check_accessible_queues(&context, &session, &job.submission);
            }
            submission_count += 1;
        }
    });
    println!("{submission_count} submissions");
    assert!(submission_count > 100);
}

#[test]
fn stopped_queue_is_inaccessible_despite_matching_rule() {
    let session = open_session(&format!(
        "{TWO_QUEUES} \n root.a.state = STOPPED \n queue-mappings = u:bob:a"
    ));
    let bob = build_submission("bob", "");
    let step =
        query::evaluate_submission(&session, &bob).summarize_rule(&session.analysis().rules, 0);
    assert_eq!(step.outcome, AdmissionStepOutcome::Overridden);
    assert_eq!(
        step.text,
        "Selects root.a, but the application is rejected. Queue stopped"
    );
    assert_eq!(
        describe_accessible_queues(&session, &bob),
        ["-root.a Queue stopped", "+root.b Open to all"]
    );
}

#[test]
fn overriding_mapping_makes_other_queues_inaccessible() {
    let session = open_session(&format!(
        "{TWO_QUEUES} \n queue-mappings = u:bob:a \n queue-mappings-override.enable = true"
    ));
    assert_eq!(
        describe_accessible_queues(&session, &build_submission("bob", "b")),
        ["+root.a By rule 1", "-root.b Redirected by rule 1"]
    );
}

#[test]
fn every_queue_is_accessible_when_acls_are_disabled() {
    let acls = "root.acl_submit_applications = ana \n root.acl_administer_queue = ana";
    let session = open_session_with_site(&format!("{TWO_QUEUES} \n {acls}"), "");
    let expected = ["+root.a While ACLs are off", "+root.b While ACLs are off"];
    assert_eq!(
        describe_accessible_queues(&session, &build_submission("bob", "a")),
        expected
    );
}

#[test]
fn partial_path_to_auto_created_queue_suggests_full_path() {
    let lines =
        "root.queues = a \n root.a.capacity = 1w \n root.a.auto-queue-creation-v2.enabled = true";
    let session = open_session_with_site(lines, "yarn.acl.enable = true");
    let bob = build_submission("bob", "a.etl");
    assert_eq!(
        query::evaluate_submission(&session, &bob).as_result(),
        Err(RejectionReason::AccessDenied)
    );
    assert!(
        query::evaluate_submission(&session, &bob)
            .outcome
            .unwrap_err()
            .message
            .ends_with("Submit to root.a.etl.")
    );
    assert_eq!(
        describe_accessible_queues(&session, &bob),
        ["+root.a If submitted to root.a.new-1"]
    );
}

#[test]
fn truncated_queue_list_includes_requested_queue() {
    let names: Vec<_> = (0..300).map(|number| format!("q{number}")).collect();
    let weights: String = names
        .iter()
        .map(|name| format!("root.{name}.capacity = 1w \n"))
        .collect();
    let session = open_session(&format!(
        "root.queues = {} \n {weights} root.q5.state = STOPPED",
        names.join(",")
    ));
    let bob = build_submission("bob", "q299");
    let partial = query::list_accessible_queues(&session, &bob, false);
    assert_eq!(partial.summary, "At least 120 of 300 queues, with ACLs off");
    assert_eq!(partial.queues.last().unwrap().path, "root.q299");
    assert_eq!(
        query::list_accessible_queues(&session, &bob, true).summary,
        "299 of 300 queues, with ACLs off"
    );
}
