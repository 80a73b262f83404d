//! The state that outlives a session: the screen, the Hadoop version, the stored drafts and the
//! notification.

use gloo::file::File;
use headroom_core::base::input_limits;
use headroom_core::config::xml::SourceFile;
use headroom_core::session::{DraftMetadata, InputFiles, Session, StoredDraft};
use headroom_core::{HadoopVersion, Result};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::change_highlight::ChangeHighlight;
use super::examples::{BLANK_EXAMPLE, ExampleCluster};
use super::{ConnectionState, DraftStore, PendingFileOpen};
use crate::platform::tab::CrossTabMessage;
use crate::platform::{self, dom};

/// Opening more than this number of bytes shows a busy message.
const LARGE_INPUT_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy)]
pub struct AppState {
    pub screen: RwSignal<AppScreen>,
    pub version: RwSignal<HadoopVersion>,
    pub notification: RwSignal<Option<Notification>>,
    /// Describes the task that is blocking the main thread.
    pub busy_message: RwSignal<Option<&'static str>>,
    pub drafts: DraftStore,
    pub live: ConnectionState,
    pub change_highlight: ChangeHighlight,
    /// The next selected files become the baseline instead of being opened.
    pub is_selecting_baseline: StoredValue<bool>,
    /// Prevents the user's own files from inheriting the cluster of an example.
    pub(super) is_example: StoredValue<bool>,
    /// The files that the user has opened before a scheduler file.
    pub(super) staged_files: StoredValue<InputFiles>,
    pub pending_open: RwSignal<Option<PendingFileOpen>>,
}

#[derive(Clone)]
pub enum AppScreen {
    /// The draft that was open before a reload is loading.
    Restoring,
    Start,
    Editor(ArcRwSignal<Session>),
}

#[derive(Clone, PartialEq)]
pub struct Notification {
    pub text: String,
    pub is_error: bool,
}

impl AppState {
    pub fn provide_context() -> Self {
        let screen = if DraftStore::has_draft_to_restore() {
            AppScreen::Restoring
        } else {
            AppScreen::Start
        };
        let app = Self {
            screen: RwSignal::new(screen),
            version: RwSignal::default(),
            notification: RwSignal::new(None),
            busy_message: RwSignal::new(None),
            drafts: DraftStore::new(),
            live: ConnectionState::default(),
            change_highlight: ChangeHighlight::new(),
            is_selecting_baseline: StoredValue::new(false),
            is_example: StoredValue::new(false),
            staged_files: StoredValue::default(),
            pending_open: RwSignal::new(None),
        };
        provide_context(app);
        app.init_draft_persistence();
        app
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    pub fn show_message(self, text: impl Into<String>) {
        self.notification.set(Some(Notification {
            text: text.into(),
            is_error: false,
        }));
    }

    /// Returns once `message` is painted. The caller must clear `busy_message`.
    pub(super) async fn show_busy_message(self, message: &'static str) {
        self.busy_message.set(Some(message));
        platform::time_slicing::wait_for_paint().await;
    }

    /// Shows the error of `result`, or returns its value.
    pub fn report_error<T>(self, result: Result<T>) -> Option<T> {
        if let Err(error) = &result {
            self.show_error(error.to_sentence());
        }
        result.ok()
    }

    /// Opens `files`. If they are the contents of a configuration directory, only those that affect
    /// scheduling are used.
    pub fn open_files(self, mut files: Vec<File>, is_directory: bool) {
        let is_baseline = self
            .is_selecting_baseline
            .try_update_value(std::mem::take)
            .unwrap_or_default();
        let is_directory = is_directory || is_configuration_directory(&files);
        if is_directory {
            files.retain(|file| file.name().ends_with(".xml") || file.name().ends_with(".json"));
        } else if files.is_empty() {
            return;
        }
        let byte_count: u64 = files.iter().map(|file| file.size()).sum();
        spawn_local(async move {
            if byte_count > LARGE_INPUT_BYTES {
                self.show_busy_message("Opening…").await;
            }
            match self.report_error(read_input_files(files, is_directory).await) {
                Some(files) if is_baseline => self.change_baseline(|session| {
                    session.set_file_baseline(&files.describe_contents(), files)
                }),
                Some(files) => {
                    self.report_error(self.route_opened_files(files));
                }
                None => {}
            }
            self.busy_message.set(None);
        });
    }

    pub fn open_pasted_text(self, text: &str) -> Result<()> {
        input_limits::FILE_BYTES.check_count(text.len())?;
        let source = SourceFile::from_text("Pasted text", text);
        self.route_opened_files(InputFiles::from_sources([source])?)
    }

    pub fn open_example(self, example: &ExampleCluster) {
        let result = InputFiles::from_sources(example.to_sources())
            .and_then(|files| Session::from_files(files, self.version.get_untracked()));
        if let Some(session) = self.report_error(result) {
            self.start_session(session, None, true);
        }
    }

    pub fn copy_to_clipboard(self, text: String) {
        spawn_local(async move {
            if platform::files::copy_to_clipboard(&text).await {
                self.show_message("Copied.");
            } else {
                let message =
                    "The browser denies clipboard access. Select the text, or download it.";
                self.show_error(message.into());
            }
        });
    }

    pub fn open_blank_draft(self) {
        let result = InputFiles::from_sources(BLANK_EXAMPLE.to_sources())
            .and_then(|files| self.route_opened_files(files));
        self.report_error(result);
    }

    pub async fn open_draft(self, draft: StoredDraft) {
        let draft = self.drafts.read_latest_record(draft).await;
        if let Some(session) = self.report_error(self.drafts.resume_session(&draft).await) {
            self.start_session(session, Some(&draft.metadata), draft.metadata.is_example);
        }
    }

    /// Shows the start screen. The draft remains stored.
    pub fn close_draft(self) {
        self.drafts.clear_active_draft();
        self.staged_files.set_value(InputFiles::default());
        self.screen.set(AppScreen::Start);
    }

    pub fn clear_local_data(self) {
        self.drafts.delete_all_drafts();
        self.live.clear_rollouts();
        self.staged_files.set_value(InputFiles::default());
        self.screen.set(AppScreen::Start);
        self.show_message("Deleted all drafts and versions from this browser.");
    }

    pub fn set_version(self, version: HadoopVersion) {
        let result = self
            .find_current_session()
            .and_then(|session| session.try_update(|session| session.set_version(version)));
        if self.report_error(result.transpose()).is_some() {
            self.version.set(version);
        }
    }

    pub(super) fn find_current_session(self) -> Option<ArcRwSignal<Session>> {
        if let AppScreen::Editor(session) = self.screen.get_untracked() {
            Some(session)
        } else {
            None
        }
    }

    fn show_error(self, text: String) {
        self.notification.set(Some(Notification {
            text,
            is_error: true,
        }));
    }

    /// Reopens the draft and the rollout that were open before a reload.
    async fn restore_stored_state(self) {
        let is_restoring = || matches!(self.screen.try_get_untracked(), Some(AppScreen::Restoring));
        if let Some(draft) = self.drafts.open_database().await
            && is_restoring()
        {
            self.open_draft(draft).await;
        }
        if is_restoring() {
            if let Some(cause) = self.drafts.find_restore_failure() {
                self.show_error(format!(
                    "The draft that was open cannot be opened. {cause} You can download it below."
                ));
            }
            self.screen.set(AppScreen::Start);
        }
        self.load_stored_rollouts().await;
    }

    fn init_draft_persistence(self) {
        let drafts = self.drafts;
        spawn_local(self.restore_stored_state());
        Effect::new(move || {
            if let AppScreen::Editor(session) = self.screen.get() {
                session.track();
                drafts.schedule_flush();
            }
        });
        dom::add_window_listener(ev::storage, move |event| {
            self.handle_cross_tab_message(CrossTabMessage::from_event(&event))
        });
        dom::add_window_listener(ev::pageshow, move |_| {
            DraftStore::reclaim_ownership();
            // A page in the back/forward cache receives no messages.
            spawn_local(drafts.restore_deleted_draft());
        });
        dom::add_window_listener(ev::pagehide, move |_| drafts.release_ownership());
        dom::add_window_listener(ev::beforeunload, move |event| {
            dom::commit_focused_field();
            drafts.flush_changes();
            if drafts.has_unpersisted_edits() || self.live.rollout_status.read_untracked().is_busy()
            {
                event.prevent_default();
            }
        });
    }

    fn handle_cross_tab_message(self, message: Option<CrossTabMessage>) {
        match message {
            Some(CrossTabMessage::DraftsDeleted) => {
                spawn_local(self.drafts.restore_deleted_draft())
            }
            Some(CrossTabMessage::DraftRestored) => {
                self.show_message(
                    "A deleted draft is still open in another tab, so it is kept. Close that tab \
                     to delete it.",
                );
                spawn_local(self.drafts.refresh_draft_list());
            }
            None => {}
        }
    }

    /// Replaces the notification, which describes an earlier action, even if `notes` is empty.
    pub(super) fn show_notes_notification(self, notes: &[String]) {
        const MAX_NOTES: usize = 3;
        match notes.len() {
            0 => {
                self.notification
                    .maybe_update(|notification| notification.take().is_some());
            }
            1..=MAX_NOTES => self.show_message(notes.join(" ")),
            count => self.show_message(format!(
                "{} And {} more.",
                notes[..MAX_NOTES].join(" "),
                count - MAX_NOTES
            )),
        }
    }

    /// Opens `session` in the editor. `origin` identifies the record that it was loaded from.
    pub(super) fn start_session(
        self,
        session: Session,
        origin: Option<&DraftMetadata>,
        is_example: bool,
    ) {
        let has_previous_edits = self
            .find_current_session()
            .is_some_and(|previous| previous.with_untracked(Session::is_changed));
        self.notification.set(None);
        self.disconnect_cluster();
        if has_previous_edits {
            self.show_message(
                "The draft that was open is kept. Click the file name to return to it.",
            );
        }
        self.version.set(session.version());
        self.is_example.set_value(is_example);
        self.staged_files.set_value(InputFiles::default());
        self.pending_open.set(None);
        let session = ArcRwSignal::new(session);
        self.drafts
            .set_active_draft(session.clone(), origin, is_example);
        self.screen.set(AppScreen::Editor(session));
    }
}

/// Whether `files` appear to be all the files of a Hadoop configuration directory.
fn is_configuration_directory(files: &[File]) -> bool {
    files.len() > 1 && files.iter().any(|file| file.name() == "core-site.xml")
}

async fn read_input_files(files: Vec<File>, is_directory: bool) -> Result<InputFiles> {
    let sources = platform::files::read_sources(files).await?;
    let input_files = if is_directory {
        InputFiles::from_directory(sources)?
    } else {
        InputFiles::from_sources(sources)?
    };
    input_files.require_single_scheduler()
}
