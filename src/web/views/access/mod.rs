//! The Access tab: a form for a test submission, and the placement rules and ACLs that decide it.
//!
//! Only displays the result. The core evaluates the submission.

mod accessible_queues;
mod acls;
mod auto_creation;
mod rule_dialog;
mod rule_row;
mod rules;
mod tester;

use headroom_core::config::keys::Key;
use headroom_core::scheduler::admission::{
    AdmissionResult, AdmissionStepOutcome, AdmissionStepSummary,
};
use headroom_core::session::query::AdmissionStatus;
use headroom_core::session::{Session, query};
use leptos::prelude::*;

use super::queue_names::QueueNameDatalist;
use super::status::{Status, StatusSummary, render_warnings};
use crate::state::Workspace;

/// The result for the submission in the tester. `None` while its user is empty.
type AdmissionMemo = Memo<Option<AdmissionResult>>;

#[component]
pub fn AccessTab() -> impl IntoView {
    let workspace = Workspace::from_context();
    let submission = workspace.view.submission;
    let first_submission = workspace.with_untracked(|session| {
        let first_test = session.workload().tests.first()?;
        Some(first_test.submission.clone())
    });
    if let Some(first_submission) = first_submission
        && submission.with_untracked(|submission| submission.user.is_empty())
    {
        submission.set(first_submission);
    }
    let test_result: AdmissionMemo = workspace.derive_memo(move |session| {
        let submission = submission.read();
        if submission.user.is_empty() {
            return None;
        }
        Some(query::evaluate_submission(session, &submission))
    });
    let summary = workspace.derive_memo(move |session| {
        summarize_admission(session, workspace, test_result.read().as_ref())
    });
    let unknown_access = workspace.derive_memo(query::describe_unknown_access);
    view! {
        <tester::PlacementTester />
        <div class="pane access" tabindex="-1">
            <div class="status-banner" role="status">
                {move || summary.get().render_banner()}
            </div>
            {move || render_warnings(unknown_access.get().map(String::from))}
            <rules::PlacementRulesSection test_result />
            <acls::AclSection test_result />
            <accessible_queues::AccessibleQueuesSection />
            <auto_creation::AutoCreationParents />
        </div>
        <QueueNameDatalist />
    }
}

/// The heading of the column with each rule's or ACL's result. `None` while no user is tested.
fn format_result_heading(workspace: Workspace, test_result: AdmissionMemo) -> Option<String> {
    if test_result.read().is_none() {
        return None;
    }
    Some(format!("For {}", workspace.view.submission.read().user))
}

fn render_step_summary(step: AdmissionStepSummary) -> AnyView {
    let status = match step.outcome {
        AdmissionStepOutcome::Neutral => Status::Neutral,
        AdmissionStepOutcome::Accepted => Status::Success,
        AdmissionStepOutcome::Overridden => Status::Warning,
        AdmissionStepOutcome::Rejected => Status::Error,
    };
    status.render_message(step.text)
}

fn summarize_admission(
    session: &Session,
    workspace: Workspace,
    result: Option<&AdmissionResult>,
) -> StatusSummary {
    let Some(result) = result else {
        return StatusSummary::new(
            Status::Neutral,
            "In which queue is an application placed?".into(),
            "Type a user to see the placement rules and ACLs that apply.".into(),
        );
    };
    let submission = workspace.view.submission.read();
    let user = &submission.user;
    let acls_enabled = session.configuration().is_enabled(Key::AclsEnabled);
    let explanation = result.format_explanation(&submission, acls_enabled);
    match query::classify_admission(session, result) {
        AdmissionStatus::RulesUnavailable(message) => StatusSummary::new(
            Status::Neutral,
            "Placement is unknown.".into(),
            message.into(),
        ),
        AdmissionStatus::UnknownVariable(message) => StatusSummary::new(
            Status::Neutral,
            "The result is unknown.".into(),
            message.into(),
        ),
        AdmissionStatus::Undetermined => StatusSummary::new(
            Status::Neutral,
            format!(
                "The result depends on {}.",
                session.analysis().describe_unknown_inputs()
            ),
            format!("With provisional values: {explanation}"),
        ),
        AdmissionStatus::StartFailure => StatusSummary::new(
            Status::Warning,
            query::describe_start_failure(session.version()),
            format!("Ignoring the errors: {explanation}"),
        ),
        AdmissionStatus::Accepted(path) => StatusSummary::new(
            Status::Success,
            format!("The application of {user} is accepted in {path}."),
            explanation,
        ),
        AdmissionStatus::Rejected => StatusSummary::new(
            Status::Error,
            format!("The application of {user} is rejected."),
            explanation,
        ),
    }
}
