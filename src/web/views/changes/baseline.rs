//! The picker for the baseline, which is what the draft is compared with.

use headroom_core::session::Baseline;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::SelectInput;
use crate::state::{AppState, Workspace};
use crate::views::shell::open_file_picker;

const OPENED_FILES_OPTION: &str = "opened";
const CURRENT_OPTION: &str = "current";
const OTHER_FILE_OPTION: &str = "file";

#[component]
pub fn BaselinePicker() -> impl IntoView {
    let workspace = Workspace::from_context();
    let app = workspace.app;
    spawn_local(app.drafts.refresh_draft_list());
    let current_name =
        workspace.derive_memo(|session| session.find_baseline_name().map(str::to_owned));
    let options = Signal::derive(move || list_baseline_options(app, current_name.get()));
    let on_select = Callback::new(move |option: String| match option.as_str() {
        OPENED_FILES_OPTION => app.set_baseline_to_opened_files(),
        OTHER_FILE_OPTION => {
            app.is_selecting_baseline.set_value(true);
            open_file_picker();
        }
        draft_id => set_baseline_to_named_version(app, draft_id),
    });
    let value = Signal::derive(move || match *current_name.read() {
        Some(_) => CURRENT_OPTION.to_owned(),
        None => OPENED_FILES_OPTION.to_owned(),
    });
    view! {
        <span class="picker">
            <span class="caption" aria-hidden="true">
                "Compared with"
            </span>
            <SelectInput label="Compared with" options value on_select />
        </span>
    }
}

/// `current_name` is `None` while the baseline is the opened files.
fn list_baseline_options(app: AppState, current_name: Option<String>) -> Vec<(String, String)> {
    let mut options = vec![(OPENED_FILES_OPTION.into(), "The opened files".into())];
    if let Some(name) = &current_name {
        options.push((CURRENT_OPTION.into(), name.clone()));
    }
    for draft in app.drafts.list.read().iter() {
        let Some(note) = &draft.metadata.note else {
            continue;
        };
        let title = format_version_title(note);
        if current_name.as_ref() != Some(&title) {
            options.push((draft.metadata.id.clone(), title));
        }
    }
    options.push((OTHER_FILE_OPTION.into(), "Another file…".into()));
    options
}

fn set_baseline_to_named_version(app: AppState, draft_id: &str) {
    let version = app.drafts.list.with_untracked(|drafts| {
        drafts
            .iter()
            .find(|draft| draft.metadata.id == draft_id)
            .cloned()
    });
    let Some(version) = version else {
        return;
    };
    spawn_local(async move {
        let loaded = app.drafts.load_session(&version).await;
        let name = format_version_title(&version.metadata.note.unwrap_or_default());
        app.change_baseline(|session| {
            loaded.map(|other| session.set_baseline(Baseline::Other(name, Box::new(other))))
        });
    });
}

fn format_version_title(note: &str) -> String {
    format!("the version \"{note}\"")
}
