//! The form for a test submission, and the placement tests that are saved with the draft.

use headroom_core::model::location::FieldTarget;
use headroom_core::model::settings::Acl;
use headroom_core::scheduler::admission::Submission;
use headroom_core::scheduler::workload::PlacementTest;
use headroom_core::session::{Session, query};
use leptos::prelude::*;

use crate::components::{Icon, IconButton, TextInput};
use crate::state::Workspace;
use crate::views::fields::register_focus_target;
use crate::views::groups_note::render_groups_note;
use crate::views::queue_names::QUEUE_DATALIST_ID;
use crate::views::status::{SidebarEntry, Status};

#[component]
pub fn PlacementTester() -> impl IntoView {
    let workspace = Workspace::from_context();
    let submission = workspace.view.submission;
    let derive_field = move |get_value: fn(&Submission) -> String| {
        Signal::derive(move || submission.with(get_value))
    };
    let build_setter = move |set_value: fn(&mut Submission, &str)| {
        Callback::new(move |(text,): (String,)| {
            workspace.view.acl_queue.set(String::new());
            submission.update(|submission| set_value(submission, text.trim()));
        })
    };
    let user = derive_field(|submission| submission.user.clone());
    let groups = derive_field(|submission| submission.groups.join(", "));
    let queue = derive_field(|submission| submission.queue.clone());
    let name = derive_field(|submission| submission.name.clone());
    let set_user = build_setter(|submission, text| submission.user = text.into());
    let set_groups =
        build_setter(|submission, text| submission.groups = Acl::parse_group_names(text));
    let set_queue = build_setter(|submission, text| submission.queue = text.into());
    let set_name = build_setter(|submission, text| submission.name = text.into());

    let tests = workspace.derive_memo(|session| session.workload().tests.clone());
    let new_test = workspace.derive_memo(move |session| {
        let admission = query::evaluate_submission(session, &submission.read());
        PlacementTest {
            expected: (!admission.is_unknown()).then(|| admission.format_summary()),
            submission: submission.get(),
        }
    });
    let can_save =
        move || !submission.read().user.is_empty() && !tests.read().contains(&new_test.read());
    let handle_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let test = new_test.get_untracked();
        if untrack(can_save) {
            save_placement_test(workspace, test);
        }
    };
    let get_note = move || {
        if tests.read().is_empty() {
            "none yet"
        } else {
            "run after every edit"
        }
    };
    let render_tests = move || {
        let render_test = |(index, test)| render_placement_test(workspace, index, test);
        tests
            .get()
            .into_iter()
            .enumerate()
            .map(render_test)
            .collect_view()
    };
    view! {
        <aside class="sidebar" aria-label="Tester">
            <form on:submit=handle_submit>
                <h2>"Test a submission"</h2>
                <TextInput label="User" value=user on_input=set_user />
                <TextInput
                    label="Groups, primary first"
                    placeholder=user
                    value=groups
                    on_input=set_groups
                />
                {render_groups_note(groups)}
                <TextInput
                    label="Requested queue"
                    placeholder="none"
                    datalist_id=QUEUE_DATALIST_ID
                    value=queue
                    on_input=set_queue
                />
                <TextInput
                    label="Application name"
                    placeholder="job"
                    value=name
                    on_input=set_name
                />
                <button class="button" disabled=move || !can_save()>
                    "Add as a placement test"
                </button>
            </form>
            <header>
                <h3>"Placement tests"</h3>
                <span class="note">{get_note}</span>
            </header>
            <ul id="placement-tests" aria-label="Placement tests">
                {render_tests}
            </ul>
        </aside>
    }
}

/// Replaces the test that has the same submission, if there is one.
fn save_placement_test(workspace: Workspace, test: PlacementTest) {
    let command = workspace.build_workload_command(|workload| {
        let mut saved_tests = workload.tests.iter_mut();
        match saved_tests.find(|saved_test| saved_test.submission == test.submission) {
            Some(saved_test) => *saved_test = test,
            None => workload.tests.push(test),
        }
    });
    workspace.apply_command(&command);
}

fn render_placement_test(workspace: Workspace, index: usize, test: PlacementTest) -> AnyView {
    let label = format!("Remove the test of {}", test.submission.user);
    let test = StoredValue::new(test);
    let entry = workspace.derive_memo(move |session| build_test_entry(session, &test.read_value()));
    let view_state = workspace.view;
    register_focus_target(
        FieldTarget::PlacementTest(index).format_control_id(),
        format!("#placement-tests > :nth-child({}) .entry", index + 1),
    );
    let is_selected = move || *view_state.submission.read() == test.read_value().submission;
    let select_test = move |_| {
        view_state.acl_queue.set(String::new());
        view_state.submission.set(test.get_value().submission);
    };
    let remove_test = move || {
        let command = workspace.build_workload_command(|workload| {
            workload.tests.remove(index);
        });
        workspace.apply_command(&command);
    };
    view! {
        <li>
            <button
                class="entry"
                aria-current=move || is_selected().then_some("true")
                on:click=select_test
            >
                {move || entry.get().render_content()}
            </button>
            <IconButton icon=Icon::Close label on_click=remove_test />
        </li>
    }
    .into_any()
}

fn build_test_entry(session: &Session, test: &PlacementTest) -> SidebarEntry {
    let submission = &test.submission;
    let admission = query::evaluate_submission(session, submission);
    let mut details = submission.groups.clone();
    if !submission.queue.is_empty() {
        details.push(format!("requests {}", submission.queue));
    }
    if !submission.name.is_empty() {
        details.push(format!("application {}", submission.name));
    }
    let (status, result) = match admission.as_result() {
        Ok(_) => (Status::Success, "Accepted"),
        Err(_) if admission.is_unknown() => (Status::Neutral, "Unknown"),
        Err(_) => (Status::Error, "Rejected"),
    };
    let rejection_reason = admission.as_result().err();
    SidebarEntry {
        title: submission.user.clone(),
        subtitle: details.join(", "),
        status,
        result: result.into(),
        note: rejection_reason.map_or_default(|reason| reason.title().into()),
        previous_result: query::find_unmet_expectation(session, test),
        queue: admission.route.path,
    }
}
