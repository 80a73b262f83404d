//! Routes opened files to a new draft or to the open one.
//!
//! The user decides if the files would be mixed with unrelated ones, or would discard edits.

use headroom_core::Result;
use headroom_core::base::display::format_list;
use headroom_core::session::{InputFiles, OpenOutcome, OpeningConflict, Session};
use leptos::prelude::*;

use super::AppState;

/// Files that have been read and await the user's decision on `conflict`.
#[derive(Clone)]
pub struct PendingFileOpen {
    pub conflict: OpeningConflict,
    pub files: InputFiles,
}

impl AppState {
    /// Opens the pending files in a new draft that inherits nothing from the open one.
    pub fn create_draft_from_pending_files(self) {
        if let Some(pending) = self.pending_open.try_update(Option::take).flatten() {
            self.report_error(self.create_draft_from_files(pending.files));
        }
    }

    /// Adds the pending files to the open ones, replacing those of the same type.
    pub fn merge_pending_files(self) {
        let Some(PendingFileOpen { conflict, files }) =
            self.pending_open.try_update(Option::take).flatten()
        else {
            return;
        };
        let result = match conflict {
            OpeningConflict::Inherits(_) if self.is_example.get_value() => {
                self.create_draft_from_files(self.staged_files.get_value().merge_files(files))
            }
            OpeningConflict::Inherits(_) => self.add_files_to_draft(files),
            OpeningConflict::Replaces(_) => {
                // The undo history does not survive a reload.
                self.drafts
                    .save_named_version(format!("Before opening {}", files.describe_contents()));
                self.add_files_to_draft(files)
            }
        };
        self.report_error(result);
    }

    pub(super) fn route_opened_files(self, files: InputFiles) -> Result<()> {
        let Some(session) = self.find_current_session() else {
            return self.stage_or_open_files(files);
        };
        let conflict = if self.is_example.get_value() && files.has_scheduler()? {
            // A draft inherits no files from an example, only those that the user added to it.
            let added_files = self.staged_files.with_value(InputFiles::describe_contents);
            if added_files.is_empty() {
                return self.create_draft_from_files(files);
            }
            Some(OpeningConflict::Inherits(vec![added_files]))
        } else {
            session.with_untracked(|session| session.find_opening_conflict(&files))?
        };
        let Some(conflict) = conflict else {
            return self.add_files_to_draft(files);
        };
        self.pending_open
            .set(Some(PendingFileOpen { conflict, files }));
        Ok(())
    }

    fn stage_or_open_files(self, files: InputFiles) -> Result<()> {
        let all_files = self.staged_files.get_value().merge_files(files);
        if all_files.has_scheduler()? {
            return self.create_draft_from_files(all_files);
        }
        self.show_message(format!(
            "Opened {}. Now add capacity-scheduler.xml, or start a new configuration.",
            all_files.describe_contents()
        ));
        self.staged_files.set_value(all_files);
        Ok(())
    }

    fn create_draft_from_files(self, files: InputFiles) -> Result<()> {
        let notes = files.list_notes();
        let version = files
            .detect_version()
            .unwrap_or(self.version.get_untracked());
        self.start_session(Session::from_files(files, version)?, None, false);
        self.append_notes(&notes);
        Ok(())
    }

    fn add_files_to_draft(self, files: InputFiles) -> Result<()> {
        let Some(session) = self.find_current_session() else {
            return Ok(());
        };
        let names = files.describe_contents();
        let notes = files.list_notes();
        let version = files.detect_version();
        let added_to_example = self.is_example.get_value().then(|| files.clone());
        let result = session.try_update(|session| session.open_additional_files(files));
        match result.transpose()? {
            Some(OpenOutcome::Replacement(mut session)) => {
                if let Some(version) = version {
                    session.set_version(version)?;
                }
                self.start_session(*session, None, false);
            }
            Some(OpenOutcome::Added { replaced }) if !replaced.is_empty() => {
                self.show_message(format!(
                    "Opened {names} in place of your edited {}. Undo restores those edits.",
                    format_list(replaced)
                ));
            }
            Some(OpenOutcome::Added { .. }) | None => self.show_message(format!("Opened {names}.")),
        }
        if let Some(files) = added_to_example {
            let all_files = self.staged_files.get_value().merge_files(files);
            self.staged_files.set_value(all_files);
        }
        self.append_notes(&notes);
        Ok(())
    }

    /// Appends `notes` to the current notification.
    fn append_notes(self, notes: &[String]) {
        let mut all_notes = Vec::new();
        if let Some(notification) = self.notification.get_untracked() {
            all_notes.push(notification.text);
        }
        all_notes.extend_from_slice(notes);
        self.show_notes_notification(&all_notes);
    }
}
