//! Status banners, warnings and sidebar entries, shared by the Jobs, Access and Changes tabs.
//!
//! The caller determines the status.

use headroom_core::lint::problem::{FixSummary, Problem};
use headroom_core::session::query;
use leptos::prelude::*;

use super::queue_names::render_queue_chip;
use crate::components::{Icon, render_breakable_text};
use crate::platform::dom;
use crate::state::Workspace;

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Success,
    Warning,
    Pending,
    Error,
    Neutral,
}

impl Status {
    pub fn css_class(self) -> &'static str {
        match self {
            Self::Success => "status is-success",
            Self::Warning | Self::Pending => "status is-warning",
            Self::Error => "status is-error",
            Self::Neutral => "status",
        }
    }

    pub fn render_icon(self) -> AnyView {
        let icon = match self {
            Self::Success => Icon::Check,
            Self::Warning => Icon::Warning,
            Self::Pending => Icon::Clock,
            Self::Error => Icon::Error,
            Self::Neutral => Icon::Minus,
        };
        icon.render_svg()
    }

    /// Renders `message` after the icon of this status.
    pub fn render_message(self, message: String) -> AnyView {
        let class = self.css_class();
        view! {
            <span class=class>
                {self.render_icon()} <span>{render_breakable_text(message)}</span>
            </span>
        }
        .into_any()
    }
}

/// The content of a status banner.
#[derive(Clone, PartialEq)]
pub struct StatusSummary {
    status: Status,
    headline: String,
    detail: String,
}

impl StatusSummary {
    pub fn new(status: Status, headline: String, detail: String) -> Self {
        Self {
            status,
            headline,
            detail,
        }
    }

    pub fn render_banner(self) -> AnyView {
        render_status_banner(self.status, self.headline, self.detail)
    }
}

pub fn render_status_banner(status: Status, headline: String, detail: String) -> AnyView {
    view! {
        <span class=status.css_class()>{status.render_icon()}</span>
        <div>
            <h2>{render_breakable_text(headline)}</h2>
            <p>{render_breakable_text(detail)}</p>
        </div>
    }
    .into_any()
}

/// The problems that match `filter`, each with its fixes, for display beside the related fields.
#[component]
pub fn ProblemWarnings(filter: fn(&Problem) -> bool) -> impl IntoView {
    const MAX_SCANNED_PROBLEMS: usize = 50;
    let workspace = Workspace::from_context();
    let problems = workspace.derive_memo(move |session| {
        query::list_problems(session, MAX_SCANNED_PROBLEMS)
            .into_iter()
            .enumerate()
            .filter(|(_, problem)| filter(problem))
            .collect::<Vec<_>>()
    });
    let render_problem = move |(index, problem): (usize, Problem)| {
        let render_fix = move |FixSummary { title, .. }| {
            let apply_fix = move |_| {
                // The fix removes its own button, which would lose the focus.
                dom::focus_element(".pane");
                workspace.apply_fix(index, title);
            };
            view! {
                <button class="button small" on:click=apply_fix>
                    {title}
                </button>
            }
        };
        let fixes = problem.fixes.into_iter().map(render_fix).collect_view();
        view! {
            <p class="warning with-fixes">
                {Status::Warning.render_message(problem.message)} {fixes}
            </p>
        }
    };
    move || {
        problems
            .get()
            .into_iter()
            .map(render_problem)
            .collect_view()
    }
}

/// A job or a placement test in a sidebar list.
#[derive(Clone, PartialEq)]
pub struct SidebarEntry {
    pub title: String,
    pub subtitle: String,
    pub status: Status,
    pub result: String,
    pub queue: Option<String>,
    pub note: String,
    /// The result before the edits, if it differs from `result`.
    pub previous_result: Option<String>,
}

impl SidebarEntry {
    pub fn render_content(self) -> AnyView {
        let Self {
            title,
            subtitle,
            status,
            result,
            queue,
            note,
            previous_result,
        } = self;
        let previous_result = previous_result.map(|result| {
            let text = render_breakable_text(format!("Was: {result}"));
            view! { <span class="previous-result">{text}</span> }
        });
        view! {
            <span class="entry-title">
                <b>{render_breakable_text(title)}</b>
                " "
                <span class="note">{render_breakable_text(subtitle)}</span>
            </span>
            {status.render_message(result)}
            {queue.map(|path| render_queue_chip(&path))}
            <span class="note entry-note">{note}</span>
            {previous_result}
        }
        .into_any()
    }
}

pub fn render_warnings(messages: impl IntoIterator<Item = String>) -> AnyView {
    messages
        .into_iter()
        .map(|message| view! { <p class="warning">{Status::Warning.render_message(message)}</p> })
        .collect_view()
        .into_any()
}
