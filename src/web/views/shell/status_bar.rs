//! The status bar: the validation results, the problem counts and the cluster size.
//!
//! The core does the validation.

use headroom_core::base::display::pluralize;
use headroom_core::model::assumption::StartOutcome;
use headroom_core::model::diagnostic::Severity;
use headroom_core::model::validation::RefreshCompatibility;
use headroom_core::session::query::RolloutReadiness;
use headroom_core::session::{Session, query};
use leptos::prelude::*;

use super::connection_status::ConnectionStatus;
use crate::components::Icon;
use crate::state::{EditorTab, Workspace};
use crate::views::drafts::StorageWarning;
use crate::views::status::Status;

#[component]
pub fn StatusBar() -> impl IntoView {
    let workspace = Workspace::from_context();
    let view = workspace.view;
    let derive_count = |severity| {
        workspace.derive_memo(move |session| {
            session
                .get_or_build_lint_report()
                .count_problems_by_severity(severity)
        })
    };
    let error_count = derive_count(Severity::Error);
    let warning_count = derive_count(Severity::Warning);
    let has_errors = move || error_count.get() > 0;
    let has_warnings = move || warning_count.get() > 0;
    let is_what_if = workspace.derive_memo(|session| session.clusters().is_what_if());
    view! {
        <footer class="status-bar">
            <StartupStatus />
            <RefreshStatus />
            <button
                class="problem-count"
                title="Problems (!)"
                aria-expanded=move || view.shows_problems.get().to_string()
                on:click=move |_| view.shows_problems.update(bool::toggle)
            >
                <span class:has-errors=has_errors>
                    {move || has_errors().then(|| Icon::Error.render_svg())}
                    {move || pluralize(error_count.get(), "error")}
                </span>
                <Show when=has_warnings>
                    <span class="has-warnings">
                        {Icon::Warning.render_svg()}
                        {move || pluralize(warning_count.get(), "warning")}
                    </span>
                </Show>
                {Icon::ChevronDown.render_svg()}
            </button>
            <ConnectionStatus />
            <StorageWarning />
            <button
                class="cluster-size"
                class:is-what-if=is_what_if
                on:click=move |_| view.tab.set(EditorTab::Cluster)
            >
                <Show when=move || is_what_if.get()>
                    <span class="tag accent">"What if"</span>
                </Show>
                <span>{workspace.derive_memo(query::format_cluster_size)}</span>
            </button>
        </footer>
    }
}

/// Whether the ResourceManager starts, and how many assumptions that depends on.
#[component]
fn StartupStatus() -> impl IntoView {
    let workspace = Workspace::from_context();
    let outcome = workspace.derive_memo(|session| session.analysis().compute_start_outcome());
    let text = workspace.derive_memo(format_start_status);
    let render_icon = move || match outcome.get() {
        StartOutcome::Starts => Icon::Check.render_svg(),
        StartOutcome::StartsWithAssumptions => Icon::Warning.render_svg(),
        StartOutcome::DoesNotStart => Icon::Error.render_svg(),
    };
    view! {
        <span
            class="validation-status"
            class:is-warning=move || outcome.get() == StartOutcome::StartsWithAssumptions
            class:is-error=move || outcome.get() == StartOutcome::DoesNotStart
            role="status"
            title="Whether a ResourceManager starts with this configuration"
        >
            {render_icon}
            {text}
        </span>
    }
}

fn format_start_status(session: &Session) -> String {
    let analysis = session.analysis();
    match analysis.compute_start_outcome() {
        StartOutcome::Starts => "RM starts".into(),
        StartOutcome::StartsWithAssumptions => {
            let assumptions = pluralize(analysis.list_unknown_inputs().len(), "assumption");
            let suffix = if analysis.is_undetermined() {
                "; values are provisional"
            } else {
                ""
            };
            format!("RM starts under {assumptions}{suffix}")
        }
        StartOutcome::DoesNotStart => "RM does not start".into(),
    }
}

/// Whether a ResourceManager that runs the baseline would accept the draft.
#[component]
fn RefreshStatus() -> impl IntoView {
    let workspace = Workspace::from_context();
    let readiness = workspace.derive_memo(query::classify_rollout);
    let tooltip = workspace.derive_memo(|session| {
        let baseline = session.find_baseline_name().unwrap_or("the opened file");
        format!("yarn rmadmin -refreshQueues, starting from {baseline}. Click for the steps.")
    });
    move || {
        let (status, text) = describe_readiness(readiness.get());
        let class = match status {
            Status::Success => "",
            Status::Warning | Status::Pending => "is-warning",
            Status::Error => "is-error",
            Status::Neutral => "is-unknown",
        };
        view! {
            <button
                class=format!("validation-status refresh {class}")
                title=tooltip
                on:click=move |_| workspace.view.tab.set(EditorTab::Changes)
            >
                {status.render_icon()}
                <span role="status">{text}</span>
            </button>
        }
    }
}

fn describe_readiness(readiness: RolloutReadiness) -> (Status, &'static str) {
    match readiness {
        RolloutReadiness::PartialBaseline => {
            (Status::Neutral, "No rollout: the baseline is partial")
        }
        RolloutReadiness::Conflicts => (Status::Warning, "Conflicts with the cluster"),
        RolloutReadiness::Undetermined => {
            (Status::Neutral, "refreshQueues depends on the assumptions")
        }
        RolloutReadiness::BaselineStartFailure => (
            Status::Neutral,
            "No rollout: the RM does not start on the baseline",
        ),
        RolloutReadiness::Validated(compatibility) => match compatibility {
            RefreshCompatibility::Accepted => (Status::Success, "refreshQueues succeeds"),
            RefreshCompatibility::NeedsRollout => (Status::Warning, "Needs several refreshes"),
            RefreshCompatibility::NeedsRestart => (Status::Warning, "Needs an RM restart"),
            RefreshCompatibility::Rejected => (Status::Error, "refreshQueues fails"),
        },
    }
}
