//! The top bar: the file name, the Hadoop version, the tabs and the main buttons.
//!
//! Knows nothing of a tab's contents except the count in its badge.

use headroom_core::HadoopVersion;
use headroom_core::base::display::pluralize;
use headroom_core::config::configuration::FileId;
use headroom_core::session::{Session, query};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::open_file_picker;
use super::save::SaveButton;
use crate::components::{Icon, IconButton, SelectInput};
use crate::platform::dom;
use crate::state::{AppState, EditorTab, SimulationRunner, Workspace};
use crate::views::drafts::DraftsDialog;

#[component]
pub fn StartTopBar() -> impl IntoView {
    view! {
        <header class="top-bar">
            <BrandLogo />
            <div class="top-actions">
                <HadoopVersionPicker />
            </div>
        </header>
    }
}

#[component]
pub fn EditorTopBar() -> impl IntoView {
    let workspace = Workspace::from_context();
    let file_label = workspace.derive_memo(DraftsButtonLabel::from_session);
    let shows_drafts = RwSignal::new(false);
    let is_changed = workspace.derive_memo(Session::is_changed);
    view! {
        <header class="top-bar">
            <div class="top-file">
                <BrandLogo />
                <button
                    class="file-name"
                    aria-haspopup="dialog"
                    title=move || file_label.get().tooltip
                    on:click=move |_| shows_drafts.set(true)
                >
                    <span>{move || file_label.get().scheduler_file_name}</span>
                    <Show when=move || is_changed.get()>
                        <span class="change-indicator" role="img" aria-label="Changed" />
                    </Show>
                    {Icon::ChevronDown.render_svg()}
                </button>
                <Show when=move || shows_drafts.get()>
                    <DraftsDialog on_close=move || shows_drafts.set(false) />
                </Show>
                <HadoopVersionPicker />
            </div>
            <TabBar />
            <div class="top-actions">
                <IconButton
                    icon=Icon::Undo
                    label="Undo"
                    is_repeatable=true
                    disabled=workspace.derive_memo(|session| !session.can_undo())
                    on_click=move || workspace.undo_edit()
                />
                <IconButton
                    icon=Icon::Redo
                    label="Redo"
                    is_repeatable=true
                    disabled=workspace.derive_memo(|session| !session.can_redo())
                    on_click=move || workspace.redo_edit()
                />
                <button class="button" id="open-files" on:click=|_| open_file_picker()>
                    "Open"
                </button>
                <SaveButton />
            </div>
        </header>
    }
}

/// The text of the button that opens the drafts dialog.
#[derive(Clone, PartialEq)]
struct DraftsButtonLabel {
    scheduler_file_name: Option<String>,
    tooltip: String,
}

impl DraftsButtonLabel {
    fn from_session(session: &Session) -> Self {
        let configuration = session.configuration();
        let file_names: Vec<_> = configuration
            .iter_documents()
            .filter(|(_, document)| !document.is_new())
            .map(|(_, document)| document.name())
            .collect();
        let scheduler_file = configuration.get_document(FileId::SCHEDULER);
        Self {
            scheduler_file_name: scheduler_file.map(|document| document.name().to_owned()),
            tooltip: format!("Drafts and versions. Open now: {}", file_names.join(", ")),
        }
    }
}

#[component]
fn BrandLogo() -> impl IntoView {
    view! {
        <span class="brand">
            <svg viewBox="0 0 16 16" aria-hidden="true">
                <path class="brand-accent" d="M1 1h14v2H1z" />
                <path d="M1 6h4v9H1zM6 10h4v5H6zM11 7h4v8h-4z" />
            </svg>
            <span>"Headroom"</span>
        </span>
    }
}

#[component]
fn HadoopVersionPicker() -> impl IntoView {
    let app = AppState::from_context();
    let options = HadoopVersion::ALL
        .map(|version| (version.to_string(), format!("Hadoop {version}")))
        .to_vec();
    let on_select =
        Callback::new(move |text: String| app.set_version(text.parse().unwrap_or_default()));
    view! {
        <span class="hadoop-version">
            <SelectInput
                label="Hadoop version"
                options
                value=Signal::derive(move || app.version.get().to_string())
                on_select
            />
        </span>
    }
}

struct TabBadge {
    count: usize,
    /// Assistive technology reads this as the description, so the tab's name does not change.
    tooltip: String,
}

#[component]
fn TabBar() -> impl IntoView {
    let workspace = Workspace::from_context();
    let runner = SimulationRunner::from_context();
    let selected_tab = workspace.view.tab;
    let changed_test_count = workspace.derive_memo(|session| {
        session
            .workload()
            .tests
            .iter()
            .filter(|test| query::find_unmet_expectation(session, test).is_some())
            .count()
    });
    let edit_count = workspace.derive_memo(query::count_edits);
    let compute_badge = move |tab: EditorTab| {
        let (count, noun) = match tab {
            EditorTab::Jobs => (runner.changed_job_count.get(), "job"),
            EditorTab::Access => (changed_test_count.get(), "placement test"),
            EditorTab::Changes => (edit_count.get(), "setting"),
            _ => return None,
        };
        (count > 0).then(|| TabBadge {
            count,
            tooltip: format!("Your edits change {}", pluralize(count, noun)),
        })
    };
    let handle_keydown = move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowRight" => 1,
            "ArrowLeft" => EditorTab::ALL.len() - 1,
            _ => return,
        };
        let next_index = (selected_tab.get_untracked() as usize + step) % EditorTab::ALL.len();
        selected_tab.set(EditorTab::ALL[next_index]);
        dom::focus_element(&format!("[role=tab]:nth-of-type({})", next_index + 1));
    };
    let render_tab = move |tab: EditorTab| {
        view! {
            <button
                role="tab"
                aria-controls="screen"
                aria-selected=move || (selected_tab.get() == tab).to_string()
                tabindex=move || if selected_tab.get() == tab { "0" } else { "-1" }
                on:click=move |_| selected_tab.set(tab)
                title=move || compute_badge(tab).map(|badge| badge.tooltip)
                data-badge=move || compute_badge(tab).map(|badge| badge.count)
                aria-label=tab.title()
            >
                {tab.title()}
            </button>
        }
    };
    view! {
        <div class="tabs" role="tablist" on:keydown=handle_keydown>
            {EditorTab::ALL.map(render_tab)}
        </div>
    }
}
