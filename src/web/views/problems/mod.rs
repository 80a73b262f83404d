//! The panel that lists the problems and their fixes. Only the user opens it.
//!
//! The core finds, orders and words the problems.

use headroom_core::base::display::format_integer;
use headroom_core::lint::problem::{FixSummary, Problem};
use headroom_core::model::diagnostic::Severity;
use headroom_core::model::location::FieldTarget;
use headroom_core::session::{Session, query};
use leptos::prelude::*;

use super::cluster::render_resolve_button;
use super::navigation::{navigate_to_field, navigate_to_key};
use super::shell::open_file_picker;
use crate::components::{Icon, IconButton, render_breakable_text};
use crate::platform::dom;
use crate::state::Workspace;

const MAX_VISIBLE_PROBLEMS: usize = 100;

pub fn render_severity_icon(severity: Severity) -> AnyView {
    let icon = match severity {
        Severity::Error => Icon::Error,
        Severity::Warning => Icon::Warning,
        Severity::Hint => Icon::Hint,
    };
    let name = severity.name();
    view! {
        <span class=format!("severity {name}") role="img" aria-label=name>
            {icon.render_svg()}
        </span>
    }
    .into_any()
}

#[component]
pub fn ProblemsPanel() -> impl IntoView {
    let workspace = Workspace::from_context();
    let problems =
        workspace.derive_memo(|session| query::list_problems(session, MAX_VISIBLE_PROBLEMS));
    let summary = workspace.derive_memo(format_problems_summary);
    let has_safe_fixes = move || {
        problems
            .read()
            .iter()
            .flat_map(|problem| &problem.fixes)
            .any(|fix| fix.is_safe)
    };
    let apply_safe_fixes = move |_| apply_fix_preserving_focus(|| workspace.apply_safe_fixes());
    // One memo for each row, so that an edit renders only the problems that changed.
    let render_row = move |index: usize| {
        let problem = Memo::new(move |_| problems.read().get(index).cloned());
        move || {
            problem
                .get()
                .map(|problem| view! { <ProblemItem problem index /> })
        }
    };
    view! {
        <section class="problems" aria-label="Problems" tabindex="-1">
            <header>
                <h2>"Problems"</h2>
                <span class="note">{summary}</span>
                <Show when=has_safe_fixes>
                    <button class="button" on:click=apply_safe_fixes>
                        "Apply safe fixes"
                    </button>
                </Show>
                <IconButton
                    icon=Icon::Close
                    label="Close problems"
                    on_click=move || workspace.view.shows_problems.set(false)
                />
            </header>
            <ul>
                <For each=move || 0..problems.read().len() key=|&index| index children=render_row />
            </ul>
        </section>
    }
}

fn format_problems_summary(session: &Session) -> String {
    let analysis = session.analysis();
    let problem_count = session.get_or_build_lint_report().group_count();
    if problem_count > MAX_VISIBLE_PROBLEMS {
        let total = format_integer(problem_count as i64);
        return format!("The first {MAX_VISIBLE_PROBLEMS} of {total}");
    }
    if !analysis.can_start() {
        return "Values are provisional until the errors are fixed".into();
    }
    if !analysis.list_unknown_inputs().is_empty() {
        return analysis.describe_start_outcome();
    }
    let prefix = if problem_count == 0 { "None. " } else { "" };
    let version = session.version();
    format!("{prefix}The ResourceManager starts on Hadoop {version}")
}

#[component]
fn ProblemItem(problem: Problem, index: usize) -> impl IntoView {
    let workspace = Workspace::from_context();
    let Problem {
        severity,
        message,
        key,
        file,
        line,
        assumed_key,
        unknown,
        fixes,
        ..
    } = problem.clone();
    let open_button = (problem.field == Some(FieldTarget::OpenFiles)).then(|| {
        view! {
            <button class="button" on:click=|_| open_file_picker()>
                "Open the file"
            </button>
        }
    });
    let navigate_to_problem = move |_| {
        if let Some(location) =
            workspace.with_untracked(|session| query::locate_problem(session, &problem))
        {
            navigate_to_field(workspace, location);
        }
    };
    let source_location = file
        .zip(line)
        .map(|(file, line)| format!("{file}, line {line}"));
    let details = [source_location, key]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ");
    let assumption_buttons = assumed_key.map(|key| {
        view! {
            <button class="button" on:click=|_| open_file_picker()>
                "Open yarn-site.xml"
            </button>
            <button class="button" on:click=move |_| navigate_to_key(workspace, key.name())>
                "Enter the value"
            </button>
        }
    });
    let resolve_button = match unknown {
        Some(unknown) if assumed_key.is_none() && open_button.is_none() => {
            Some(render_resolve_button(workspace, unknown))
        }
        _ => None,
    };
    let render_fix = move |FixSummary { title, count, .. }| {
        view! {
            <button
                class="button"
                on:click=move |_| apply_fix_preserving_focus(|| workspace.apply_fix(index, title))
            >
                {title}
                {(count > 1).then(|| format!(" ({})", format_integer(count as i64)))}
            </button>
        }
    };
    // The assumption buttons replace the fixes.
    let fixes = if assumed_key.is_some() {
        Vec::new()
    } else {
        fixes
    };
    let fixes = fixes.into_iter().map(render_fix).collect_view();
    let is_hint = severity == Severity::Hint;
    view! {
        <li class:is-hint=is_hint>
            {render_severity_icon(severity)}
            <button class="problem-text" on:click=navigate_to_problem>
                <b>{render_breakable_text(message)}</b>
                <span class="note">{render_breakable_text(details)}</span>
            </button>
            <div class="actions">{open_button} {assumption_buttons} {resolve_button} {fixes}</div>
        </li>
    }
}

/// Moves the focus to the panel first, because `apply_fix` removes the clicked button.
fn apply_fix_preserving_focus(apply_fix: impl FnOnce()) {
    dom::focus_element(".problems");
    apply_fix();
}
