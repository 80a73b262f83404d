//! The steps of the rollout plan or of the rollback plan.

use headroom_core::rollout::{PlanStep, RolloutPlan, StepFile};
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{
    Icon, IconButton, SegmentedControl, TitledSection, render_action_button, render_breakable_text,
};
use crate::platform::files::download_file;
use crate::state::{AppState, Workspace};
use crate::views::status::{Status, render_warnings};

const ROLLOUT_OPTION: &str = "rollout";
const ROLLBACK_OPTION: &str = "rollback";

#[component]
pub fn RolloutSection(is_rollback: RwSignal<bool>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let direction = Signal::derive(move || {
        let option = if is_rollback.get() {
            ROLLBACK_OPTION
        } else {
            ROLLOUT_OPTION
        };
        option.to_owned()
    });
    let plan = workspace.derive_debounced_signal(
        move || is_rollback.get(),
        |session, is_rollback| {
            if is_rollback {
                query::build_rollback_plan(session)
            } else {
                query::build_plan(session)
            }
        },
    );
    let note = Signal::derive(move || match &*plan.read() {
        None => "Computing the steps…".into(),
        Some(plan) => plan.as_ref().map_or_default(RolloutPlan::format_summary),
    });
    let render_actions = move || {
        let options = vec![
            (ROLLOUT_OPTION.to_owned(), "Roll out".to_owned()),
            (ROLLBACK_OPTION.into(), "Roll back".into()),
        ];
        let on_select = Callback::new(move |option| is_rollback.set(option == ROLLBACK_OPTION));
        view! { <SegmentedControl label="Direction" options value=direction on_select /> }
    };
    let render_content = move || match plan.get()? {
        Ok(plan) => Some(render_rollout_plan(workspace.app, plan)),
        Err(error) => Some(Status::Error.render_message(error.to_sentence())),
    };
    view! {
        <TitledSection title="Rollout" note actions=render_actions>
            {render_content}
        </TitledSection>
    }
}

fn render_rollout_plan(app: AppState, plan: RolloutPlan) -> AnyView {
    let warnings = render_warnings(plan.restart_reasons);
    let steps = plan
        .steps
        .into_iter()
        .map(|step| render_plan_step(app, step));
    view! {
        {warnings}
        <ol class="steps">{steps.collect_view()}</ol>
    }
    .into_any()
}

fn render_plan_step(app: AppState, step: PlanStep) -> AnyView {
    let PlanStep {
        title,
        detail,
        commands,
        files,
        ..
    } = step;
    let render_file_link = |StepFile { name, bytes, .. }| {
        render_action_button("link inline", Icon::Download, name.clone(), move || {
            download_file(&name, &bytes)
        })
    };
    let render_command = |text: String| {
        view! {
            <div class="command">
                <code>{render_breakable_text(&text)}</code>
                <IconButton
                    icon=Icon::Copy
                    label="Copy the command"
                    on_click=move || app.copy_to_clipboard(text.clone())
                />
            </div>
        }
    };
    view! {
        <li>
            <header>
                <b>{render_breakable_text(title)}</b>
                {files.into_iter().map(render_file_link).collect_view()}
            </header>
            <p class="note">{render_breakable_text(detail)}</p>
            {commands.into_iter().map(render_command).collect_view()}
        </li>
    }
    .into_any()
}
