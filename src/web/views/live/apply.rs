//! The dialog that lists the requests of a rollout for confirmation, and then shows its progress.

use headroom_core::base::display::pluralize;
use headroom_core::edit::{MergeChoice, RemoteChange};
use headroom_core::rollout::client::{Rollout, RolloutStep, SCHEDULER_CONF_PATH, VALIDATION_PATH};
use leptos::prelude::*;

use super::UserNameInput;
use super::remote_changes::ConflictResolutionTable;
use crate::components::ModalDialog;
use crate::state::{AppState, RolloutStatus};
use crate::views::status::Status;

const CONFIRMATION_NOTE: &str = "Before each request, Headroom reads the configuration again. It \
                                 keeps what others have changed, except where you chose Mine.";

#[component]
pub fn ApplyRolloutDialog() -> impl IntoView {
    let app = AppState::from_context();
    let live = app.live;
    let steps = Memo::new(move |_| match &*live.rollout.read() {
        Some(rollout) => rollout.steps().to_vec(),
        None => Vec::new(),
    });
    let conflicts = Memo::new(move |_| match &*live.rollout.read() {
        Some(rollout) => rollout.conflicts().to_vec(),
        None => Vec::new(),
    });
    let on_select = Callback::new(move |(changes, choice): (Vec<RemoteChange>, MergeChoice)| {
        app.resolve_rollout_conflicts(&changes, choice);
    });
    let address = read_rollout_address(app);
    let is_rollback = live
        .rollout
        .read_untracked()
        .as_ref()
        .is_some_and(Rollout::is_rollback);
    let title = if is_rollback {
        format!("Roll back {address}")
    } else {
        format!("Apply to {address}")
    };
    let render_steps = move || {
        let render_step = |(index, step)| render_rollout_step(app, index, step);
        steps
            .get()
            .into_iter()
            .enumerate()
            .map(render_step)
            .collect_view()
    };
    let render_status = move || {
        let rollout = live.rollout.read();
        Some(render_rollout_status(
            rollout.as_ref()?,
            live.rollout_status.get(),
        ))
    };
    view! {
        <ModalDialog title on_close=move || app.close_rollout_dialog()>
            <Show when=move || !conflicts.read().is_empty()>
                <ConflictResolutionTable label="Conflicts" changes=conflicts on_select />
            </Show>
            <ol class="steps requests">{render_steps}</ol>
            <UserNameInput />
            <p class="rollout-status" role="status">
                {render_status}
            </p>
            <RolloutButtons />
        </ModalDialog>
    }
}

#[component]
fn RolloutButtons() -> impl IntoView {
    let app = AppState::from_context();
    let live = app.live;
    let status = Memo::new(move |_| live.rollout_status.get());
    let derive_rollout_flag = move |predicate: fn(&Rollout) -> bool| {
        Memo::new(move |_| live.rollout.read().as_ref().is_some_and(predicate))
    };
    let has_started = derive_rollout_flag(Rollout::has_started);
    let is_finished = derive_rollout_flag(Rollout::is_finished);
    let is_rollback = derive_rollout_flag(Rollout::is_rollback);
    let address = read_rollout_address(app);
    let render_button = move |class: &'static str, title: &str, action: fn(AppState)| {
        view! {
            <button class=class on:click=move |_| action(app)>
                {title.to_owned()}
            </button>
        }
    };
    let render_close_button =
        move |class, title: &str| render_button(class, title, AppState::close_rollout_dialog);
    let render_buttons = move || match status.get() {
        RolloutStatus::InProgress => vec![render_close_button("button", "Cancel the request")],
        RolloutStatus::Draining(_) => vec![render_close_button("button", "Stop waiting")],
        _ if is_finished.get() => vec![render_close_button("button primary", "Done")],
        _ if has_started.get() => vec![
            render_button(
                "button quiet",
                "Abandon the rollout",
                AppState::discard_rollout,
            ),
            render_button("button", "Roll back…", AppState::preview_rollback),
            render_button("button primary", "Resume", AppState::apply_rollout),
        ],
        _ => {
            let title = if is_rollback.get() {
                "Apply the rollback".into()
            } else {
                format!("Apply to {address}")
            };
            vec![
                render_close_button("button", "Cancel"),
                render_button("button primary", &title, AppState::apply_rollout),
            ]
        }
    };
    view! { <div class="actions">{render_buttons}</div> }
}

/// Reads the rollout without tracking it.
fn read_rollout_address(app: AppState) -> String {
    let rollout = app.live.rollout.read_untracked();
    rollout
        .as_ref()
        .map_or_default(|rollout| rollout.address().to_owned())
}

fn render_rollout_status(rollout: &Rollout, rollout_status: RolloutStatus) -> AnyView {
    let progress = rollout.describe_progress();
    let (status, message) = match rollout_status {
        RolloutStatus::Restored => (
            Status::Warning,
            format!("This rollout is unfinished. At the last check: {progress}"),
        ),
        RolloutStatus::AwaitingConfirmation if rollout.has_started() => (
            Status::Warning,
            format!("This rollout is unfinished. {progress}"),
        ),
        RolloutStatus::AwaitingConfirmation if rollout.steps().is_empty() => {
            (Status::Neutral, progress)
        }
        RolloutStatus::AwaitingConfirmation => (Status::Neutral, CONFIRMATION_NOTE.into()),
        RolloutStatus::Replanned => (
            Status::Warning,
            format!(
                "The configuration has changed, and so have the remaining steps. Review them. \
                 {progress}"
            ),
        ),
        RolloutStatus::InProgress => (Status::Pending, "Waiting for the ResourceManager…".into()),
        RolloutStatus::Draining(application_count) => {
            let applications = pluralize(application_count, "application");
            (
                Status::Pending,
                format!("Waiting for {applications} to finish. {progress}"),
            )
        }
        RolloutStatus::Failed(cause) => (Status::Error, format!("{cause} {progress}")),
        RolloutStatus::Finished => (Status::Success, progress),
    };
    status.render_message(message)
}

fn render_rollout_step(app: AppState, index: usize, step: RolloutStep) -> AnyView {
    let RolloutStep {
        title, mutation, ..
    } = step;
    let is_applied = move || match &*app.live.rollout.read() {
        Some(rollout) => index < rollout.applied_count(),
        None => false,
    };
    let description = match &mutation {
        Some(_) => format!("POST {VALIDATION_PATH}, then PUT {SCHEDULER_CONF_PATH}"),
        None => "Polls the queues every few seconds until they have no applications.".into(),
    };
    view! {
        <li class:is-applied=is_applied>
            <header>
                <b>{title}</b>
                {move || is_applied().then(|| Status::Success.render_message("Applied".into()))}
            </header>
            <p class="note">{description}</p>
            {mutation.map(|mutation| view! { <pre tabindex="0">{mutation.body}</pre> })}
        </li>
    }
    .into_any()
}
