//! The limits that apply to the selected job, with the binding limit marked, and a fix for it.

use headroom_core::base::display::format_integer;
use headroom_core::model::settings::strip_scheduler_prefix;
use headroom_core::scheduler::explain::{JobOutcome, LimitCheck};
use headroom_core::session::query;
use headroom_core::tuning::{FixSearchResult, JobFix};
use leptos::prelude::*;

use super::SelectedJob;
use crate::components::render_breakable_text;
use crate::platform::dom;
use crate::state::Workspace;
use crate::views::navigation::navigate_to_field;

const BINDING_CLASS: &str = "is-binding";

#[derive(Clone, PartialEq)]
struct JobLimits {
    outcome: JobOutcome,
    checks: Vec<LimitCheck>,
}

#[component]
pub fn LimitBreakdown(selected: SelectedJob) -> impl IntoView {
    let limits = selected.derive_simulation_memo(|simulation, job| JobLimits {
        outcome: simulation.compute_outcome(job),
        checks: simulation.render_limit_breakdown(job),
    });
    let cause_key = Memo::new(move |_| limits.read().as_ref()?.outcome.cause.as_ref()?.key.clone());
    let has_cause = Memo::new(
        move |_| matches!(&*limits.read(), Some(limits) if limits.outcome.cause.is_some()),
    );
    let has_checks = move || matches!(&*limits.read(), Some(limits) if !limits.checks.is_empty());
    let is_search_result_empty =
        move || matches!(*selected.runner.fix_search_result.read(), Some(None));
    // The footer shows a link to `cause_key` and the result of the fix search.
    let has_footer =
        move || has_cause.get() && (cause_key.read().is_some() || !is_search_result_empty());
    let render_table = move || {
        let limits = limits.get()?;
        (!limits.checks.is_empty()).then(|| render_limit_table(limits))
    };
    view! {
        <Show when=move || has_checks() || has_footer()>
            <div class="box limit-breakdown">
                <Show when=has_footer>{move || render_fix_footer(selected, cause_key.get())}</Show>
                {render_table}
            </div>
        </Show>
    }
}

fn render_limit_table(JobLimits { outcome, checks }: JobLimits) -> AnyView {
    let query::LimitedRequest {
        requested_count,
        container_name,
    } = query::find_limited_request(&outcome);
    let allowed_counts = checks.iter().map(|check| check.allowed_count);
    let max_count = allowed_counts.fold(requested_count, i64::max);
    // Bars are truncated at twice the request, so that one high limit does not shrink the others.
    let full_bar_count = max_count.min(requested_count.saturating_mul(2)).max(1) as f64;
    let render_row = |title: &'static str, count: i64, reason: String, class: &'static str| {
        let style = format!(
            "--allowed-percent:{:.1}%;--requested-percent:{:.1}%",
            (count as f64 / full_bar_count).min(1.0) * 100.0,
            requested_count as f64 / full_bar_count * 100.0
        );
        let shortfall = (class == BINDING_CLASS && count < requested_count)
            .then(|| format!("{} short", format_integer(requested_count - count)));
        view! {
            <tr class=class>
                <th scope="row">{title}</th>
                <td class="number" data-title="Allows">
                    {format_integer(count)}
                </td>
                <td class="limit-bar total">
                    <span style=style>{shortfall}</span>
                </td>
                <td class="limit-reason">{render_breakable_text(reason)}</td>
            </tr>
        }
    };
    let request_row = render_row("Requested", requested_count, String::new(), "is-requested");
    let limit_rows = checks.into_iter().map(|check| {
        let class = if check.is_binding { BINDING_CLASS } else { "" };
        render_row(check.title, check.allowed_count, check.reason, class)
    });
    view! {
        <table aria-label="Limits">
            <thead>
                <tr>
                    <th>"Limit"</th>
                    <th class="number container-type">{format!("{container_name}s")}</th>
                    <td class="total" />
                    <th>"Reason"</th>
                </tr>
            </thead>
            <tbody>{request_row} {limit_rows.collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn render_fix_footer(selected: SelectedJob, cause_key: Option<String>) -> AnyView {
    let SelectedJob {
        workspace,
        runner,
        job,
        ..
    } = selected;
    let render_search_result = move || match runner.fix_search_result.get() {
        None => view! { <span class="muted">"Searching for the smallest fix…"</span> }.into_any(),
        Some(None) => ().into_any(),
        Some(Some(FixSearchResult::NotFound(next_limit))) => {
            let prefix = FixSearchResult::NOT_FOUND_PREFIX;
            view! { <span>{prefix} <span class="muted">{next_limit}</span></span> }.into_any()
        }
        Some(Some(FixSearchResult::Fix(fix))) => render_job_fix(workspace, *fix),
    };
    let link = cause_key.map(|key| {
        let name = strip_scheduler_prefix(&key).to_owned();
        let navigate_to_setting = move |_| {
            let submission = job.get_untracked().map_or_default(|job| job.submission);
            let target = workspace.with_untracked(|session| {
                query::locate_key_for_submission(session, &key, &submission)
            });
            navigate_to_field(workspace, target);
        };
        view! {
            <button class="link" title="Go to this setting" on:click=navigate_to_setting>
                <code>{render_breakable_text(name)}</code>
            </button>
        }
    });
    view! { <footer>{render_search_result} {link}</footer> }.into_any()
}

fn render_job_fix(workspace: Workspace, fix: JobFix) -> AnyView {
    let result = format!("Result: {} ", fix.outcome.format_summary());
    let side_effects = fix.describe_effects();
    let JobFix { title, command, .. } = fix;
    let apply_fix = move |_| {
        // The fix removes the button that has the focus.
        dom::focus_element(".status-banner");
        workspace.apply_command(&command);
    };
    view! {
        <button class="button primary" on:click=apply_fix>
            <span>{render_breakable_text(title)}</span>
        </button>
        <span>{result} <span class="muted">{render_breakable_text(side_effects)}</span></span>
    }
    .into_any()
}
