//! The application shell: the top bar, the status bar, and opening and saving files.
//!
//! Selects the screen and the tab, and knows nothing of their contents.

mod connection_status;
mod file_input;
mod notification;
mod open_dialog;
mod save;
mod shortcuts;
mod shortcuts_dialog;
mod status_bar;
mod top_bar;

use headroom_core::model::location::FieldTarget;
use headroom_core::session::Session;
use leptos::prelude::*;

pub use file_input::open_file_picker;

use super::access::AccessTab;
use super::changes::ChangesTab;
use super::cluster::ClusterTab;
use super::fields::register_focus_target;
use super::jobs::{JobsTab, listen_for_command_lines};
use super::live::ConnectionDialogs;
use super::problems::ProblemsPanel;
use super::queues::QueuesTab;
use super::start::StartScreen;
use crate::components::{DiscardListener, DoubleClickGuard};
use crate::state::{AppScreen, AppState, EditorTab, Notification, SimulationRunner, Workspace};
use file_input::FileInput;
use notification::{BusyIndicator, NotificationBar};
use open_dialog::OpenConflictDialog;
use shortcuts_dialog::ShortcutsDialog;
use status_bar::StatusBar;
use top_bar::{EditorTopBar, StartTopBar};

#[component]
pub fn HeadroomApp() -> impl IntoView {
    let app = AppState::provide_context();
    provide_context(DiscardListener(Callback::new(move |text| {
        app.notification.try_set(Some(Notification {
            text,
            is_error: true,
        }));
    })));
    let double_click_guard = DoubleClickGuard::default();
    let render_screen = move || match app.screen.get() {
        AppScreen::Editor(session) => view! { <EditorScreen session /> }.into_any(),
        AppScreen::Start => view! {
            <StartTopBar />
            <NotificationBar />
            <StartScreen />
        }
        .into_any(),
        AppScreen::Restoring => view! {
            <StartTopBar />
            <p class="empty" role="status">
                "Opening your draft…"
            </p>
        }
        .into_any(),
    };
    view! {
        <div
            class="app"
            on:click:capture=move |event| double_click_guard.filter_click(&event)
            on:keydown:capture=|event| DoubleClickGuard::suppress_key_repeat(&event)
        >
            {render_screen}
            <FileInput />
            <OpenConflictDialog />
            <ConnectionDialogs />
            <BusyIndicator />
        </div>
    }
}

#[component]
fn EditorScreen(session: ArcRwSignal<Session>) -> impl IntoView {
    let workspace = Workspace::provide_context(AppState::from_context(), session);
    shortcuts::register_shortcuts(workspace);
    register_focus_target(
        FieldTarget::OpenFiles.format_control_id(),
        "#open-files".into(),
    );
    SimulationRunner::provide_context(workspace);
    listen_for_command_lines(workspace);
    let tab = Memo::new(move |_| workspace.view.tab.get());
    notification::clear_notification_on_tab_change(workspace.app, tab);
    let render_tab = move || match tab.get() {
        EditorTab::Queues => view! { <QueuesTab /> }.into_any(),
        EditorTab::Cluster => view! { <ClusterTab /> }.into_any(),
        EditorTab::Jobs => view! { <JobsTab /> }.into_any(),
        EditorTab::Access => view! { <AccessTab /> }.into_any(),
        EditorTab::Changes => view! { <ChangesTab /> }.into_any(),
    };
    view! {
        <EditorTopBar />
        <NotificationBar />
        <main>
            <div id="screen" class="screen" role="tabpanel" aria-label=move || tab.get().title()>
                {render_tab}
            </div>
        </main>
        <Show when=move || workspace.view.shows_problems.get()>
            <ProblemsPanel />
        </Show>
        <StatusBar />
        <Show when=move || workspace.view.shows_shortcuts.get()>
            <ShortcutsDialog />
        </Show>
    }
}
