//! The connected ResourceManager, and the buttons that apply, resume or roll back a rollout.

use headroom_core::rollout::client::{ClusterSnapshot, Rollout};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::{Icon, TitledSection, render_action_button};
use crate::state::{AppState, Workspace};
use crate::views::status::{Status, render_warnings};

#[component]
pub fn ConnectionSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let app = workspace.app;
    let live = app.live;
    let baseline_address =
        workspace.derive_memo(|session| session.find_live_address().map(str::to_owned));
    let render_connection = move || match (live.snapshot.get(), baseline_address.get()) {
        (Some(snapshot), _) => render_connected_cluster(workspace, &snapshot),
        (None, Some(address)) => render_stored_baseline(app, address),
        (None, None) => render_action_button(
            "button",
            Icon::Plus,
            "Connect to a ResourceManager",
            move || live.shows_connect_dialog.set(true),
        ),
    };
    let render_unfinished_list = move || {
        let rollouts = live.unfinished_rollouts.get();
        rollouts
            .into_values()
            .map(|rollout| render_unfinished_rollout(app, rollout))
            .collect_view()
    };
    let render_finished_list = move || {
        let mut rollouts = live.finished_rollouts.get();
        rollouts.retain(|address, _| !live.unfinished_rollouts.read().contains_key(address));
        rollouts
            .into_values()
            .map(|rollout| render_finished_rollout(app, rollout))
            .collect_view()
    };
    view! {
        <TitledSection title="Live cluster">
            {render_connection} {render_unfinished_list} {render_finished_list}
        </TitledSection>
    }
}

fn render_connected_cluster(workspace: Workspace, snapshot: &ClusterSnapshot) -> AnyView {
    let app = workspace.app;
    let live = app.live;
    let propose_rollout = move || {
        let Some(snapshot) = live.snapshot.get_untracked() else {
            return;
        };
        let result = workspace.with_untracked(|session| session.create_rollout(&snapshot));
        match app.report_error(result) {
            Some(rollout) if rollout.steps().is_empty() => {
                app.show_message("The ResourceManager already has this configuration.")
            }
            Some(rollout) => app.show_rollout_confirmation(rollout),
            None => {}
        }
    };
    let address = snapshot.address.clone();
    let toggle_fetch = move |_| {
        if live.is_fetching.get_untracked() {
            live.cancel_requests();
            return;
        }
        live.address.set(address.clone());
        spawn_local(async move {
            app.report_error(app.connect_to_cluster(true).await);
        });
    };
    let get_fetch_label = move || {
        if live.is_fetching.get() {
            "Cancel the request"
        } else {
            "Read again"
        }
    };
    let can_apply = snapshot.has_mutation_api
        && !live
            .unfinished_rollouts
            .read()
            .contains_key(&snapshot.address);
    let apply_button = can_apply
        .then(|| render_action_button("button primary", Icon::Check, "Apply…", propose_rollout));
    let description = format!(
        "Hadoop {} at {}",
        snapshot.reported_version, snapshot.address
    );
    view! {
        <p>{Status::Success.render_message(description)}</p>
        {render_warnings(snapshot.notes.clone())}
        <div class="button-row">
            {apply_button} <button type="button" class="button" on:click=toggle_fetch>
                {Icon::Redo.render_svg()}
                {get_fetch_label}
            </button> {render_disconnect_button(app)}
        </div>
    }
    .into_any()
}

fn render_disconnect_button(app: AppState) -> AnyView {
    let disconnect_cluster = move || app.set_baseline_to_opened_files();
    render_action_button("button", Icon::Close, "Disconnect", disconnect_cluster)
}

/// After a reload, the cluster is still the draft's baseline, but the page sends no request until
/// the user connects again.
fn render_stored_baseline(app: AppState, address: String) -> AnyView {
    let warning =
        format!("The baseline is an earlier snapshot of {address}, so it lacks any later changes.");
    let reconnect = move || {
        app.live.address.set(address.clone());
        app.live.shows_connect_dialog.set(true);
    };
    view! {
        {render_warnings([warning])}
        <div class="button-row">
            {render_action_button("button", Icon::Redo, "Connect again…", reconnect)}
            {render_disconnect_button(app)}
        </div>
    }
    .into_any()
}

fn render_unfinished_rollout(app: AppState, rollout: Rollout) -> AnyView {
    let warning = format!(
        "The rollout to {} is unfinished. {}",
        rollout.address(),
        rollout.describe_progress()
    );
    let open_preview = move || app.preview_rollout(rollout.clone());
    let title = "Resume or roll back…";
    let button = render_action_button("button tinted", Icon::ChevronRight, title, open_preview);
    view! {
        {render_warnings([warning])}
        <p>{button}</p>
    }
    .into_any()
}

fn render_finished_rollout(app: AppState, rollout: Rollout) -> AnyView {
    let title = if rollout.is_rollback() {
        "Undo the last rollback…"
    } else {
        "Roll back the last rollout…"
    };
    let address = rollout.address().to_owned();
    let note = format!("At {address}");
    let open_preview = move || app.preview_rollout(rollout.to_rollback());
    view! {
        <p data-address=address>
            {render_action_button("button", Icon::Undo, title, open_preview)} " "
            <span class="note">{note}</span>
        </p>
    }
    .into_any()
}
