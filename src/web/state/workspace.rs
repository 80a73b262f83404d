//! The open session, the values that all views derive from it, and the commands that change it.

use std::sync::Arc;

use gloo::timers::callback::Timeout;
use headroom_core::base::display::pluralize;
use headroom_core::edit::Command;
use headroom_core::model::capacity::NominalCapacities;
use headroom_core::resource::{MEMORY, ResourceType, ResourceTypes};
use headroom_core::scheduler::admission::AutoCreationPreview;
use headroom_core::scheduler::workload::Workload;
use headroom_core::session::query::outline::{OutlineRow, OutlineRowStatus};
use headroom_core::session::query::{ExportableFile, QueueContext, outline};
use headroom_core::session::{Baseline, CommandImpact, Session, query};
use headroom_core::{QueuePath, Result};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{AppState, EditorTab, ViewState};
use crate::platform;

#[derive(Clone, Copy)]
pub struct Workspace {
    session: RwSignal<Session>,
    pub app: AppState,
    pub view: ViewState,
    pub types: Memo<ResourceTypes>,
    /// The label of the selected partition.
    pub label: Memo<String>,
    /// The index of the resource type that bars and differences show.
    pub resource: Memo<usize>,
    /// The selected queue, or its nearest existing ancestor.
    pub selected_queue: Memo<QueuePath>,
    /// The analysis that includes the previewed auto-created queues, if there are any.
    pub auto_created_preview: Memo<Option<AutoCreationPreview>>,
    pub rows: Memo<Vec<OutlineRow>>,
    /// `rows` without removed and previewed queues.
    pub configured_rows: Memo<Vec<OutlineRow>>,
    /// The labels of all partitions, starting with the empty label of the default partition.
    pub labels: Memo<Vec<String>>,
    /// The capacities by queue id, if the selected partition has no nodes.
    pub nominal_shares: Memo<Option<Arc<NominalCapacities>>>,
}

impl Workspace {
    pub fn provide_context(app: AppState, session: ArcRwSignal<Session>) -> Self {
        let session = RwSignal::from(session);
        session.write_untracked().enable_rollout_planning();
        if session.read_untracked().find_baseline_name().is_none() {
            session
                .write_untracked()
                .set_baseline(Baseline::OpenedFiles);
        }

        let view = session.with_untracked(|session| ViewState::new(session.analysis().tree()));
        let types =
            Memo::new(move |_| session.with(|session| session.analysis().settings.types.clone()));
        let label = derive_partition_label(session, view);
        let resource = derive_resource_index(types, view);
        let auto_created_preview = derive_auto_created_preview(session, view);
        let rows = derive_outline_rows(session, view, auto_created_preview);
        let selected_queue = Memo::new(move |_| {
            query::find_nearest_queue_path(&session.read(), &view.requested_queue.read())
        });
        let configured_rows = Memo::new(move |_| {
            let is_configured = |row: &&OutlineRow| row.status == OutlineRowStatus::Configured;
            rows.read().iter().filter(is_configured).cloned().collect()
        });
        let labels = Memo::new(move |_| {
            let session = session.read();
            let partitions = session.analysis().partitions.iter();
            partitions
                .map(|partition| partition.label.clone())
                .collect()
        });
        let nominal_shares = Memo::new(move |_| {
            let session = session.read();
            let label = label.read();
            query::compute_nominal_shares(session.analysis(), &label, resource.get())
                .map(Into::into)
        });

        let workspace = Self {
            session,
            app,
            view,
            types,
            label,
            resource,
            selected_queue,
            auto_created_preview,
            rows,
            configured_rows,
            labels,
            nominal_shares,
        };
        provide_context(workspace);
        workspace.watch_conversion();
        view.persist_state_across_reload();
        workspace
    }

    /// Like [`Self::derive_memo`], for a computation that must not delay a frame. The previous
    /// result remains until the next is ready.
    pub fn derive_debounced_signal<I: 'static, T: Send + Sync + 'static>(
        self,
        inputs: impl Fn() -> I + 'static,
        read: fn(&Session, I) -> T,
    ) -> ReadSignal<Option<T>> {
        const DEBOUNCE_MS: u32 = 20;
        let (result, set_result) = signal(None);
        // Each run drops the `Timeout` of the previous run, which cancels it.
        Effect::new(move |_: Option<Timeout>| {
            self.session.track();
            let inputs = inputs();
            Timeout::new(DEBOUNCE_MS, move || {
                let value = self
                    .session
                    .try_with_untracked(|session| read(session, inputs));
                if let Some(value) = value {
                    set_result.try_set(Some(value));
                }
            })
        });
        result
    }

    /// Runs a task that cannot be time-sliced. For a large draft, `message` is painted first.
    pub fn run_blocking_task(self, message: &'static str, run_task: impl FnOnce() + 'static) {
        if !self.with_untracked(Session::is_large) {
            return run_task();
        }
        spawn_local(async move {
            self.app.show_busy_message(message).await;
            if !self.session.is_disposed() {
                run_task();
            }
            self.app.busy_message.set(None);
        });
    }

    pub fn repeat_conversion(self) {
        let result = self.session.try_update(Session::redo_conversion);
        self.app.report_error(result.transpose());
    }

    /// Repeats an unedited Fair Scheduler conversion when the Hadoop version changes, unless that
    /// was just undone. The core handles changes to the nodes.
    fn watch_conversion(self) {
        if self.with_untracked(Session::is_converted) {
            self.view.tab.set(EditorTab::Changes);
            let is_stale = self
                .derive_debounced_signal(|| (), |session, ()| query::needs_reconversion(session));
            Effect::new(move || {
                if is_stale.get() == Some(true) {
                    self.repeat_conversion();
                }
            });
        }
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    /// Reads the session, and tracks it as a dependency.
    pub fn with_session<T>(self, read: impl FnOnce(&Session) -> T) -> T {
        self.session.with(read)
    }

    /// Reads the session without tracking it, as in an event handler.
    pub fn with_untracked<T>(self, read: impl FnOnce(&Session) -> T) -> T {
        self.session.with_untracked(read)
    }

    /// Recomputes a value after each change, and notifies subscribers only if it differs.
    pub fn derive_memo<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&Session) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| self.with_session(&read))
    }

    /// Like [`Self::derive_memo`], for the queue at `path`. Yields `T::default()` if that queue or
    /// the partition does not exist.
    pub fn derive_queue_memo<T>(
        self,
        path: QueuePath,
        read: impl Fn(QueueContext) -> T + Send + Sync + 'static,
    ) -> Memo<T>
    where
        T: Default + PartialEq + Send + Sync + 'static,
    {
        self.derive_memo(move |session| {
            let analysis = session.analysis();
            let partition = analysis.find_partition(&self.label.read());
            if let Some(partition) = partition
                && let Some(id) = analysis.tree().find_queue_by_path(&path)
            {
                read(QueueContext {
                    analysis,
                    partition,
                    id,
                })
            } else {
                T::default()
            }
        })
    }

    /// Applies `command` as one undo step, and shows its side effects in a notification.
    pub fn try_apply_command(self, command: &Command) -> Result<()> {
        let result = self.session.try_update(|session| {
            if command.has_indirect_effects() {
                Ok(session
                    .apply_command_with_impact(command)?
                    .format_messages())
            } else {
                session.apply_command(command)
            }
        });
        let notes = result.transpose()?.unwrap_or_default();
        self.update_view_paths(command);
        self.app.show_notes_notification(&notes);
        Ok(())
    }

    /// Like [`Self::try_apply_command`], but shows the error and returns `false`.
    pub fn apply_command(self, command: &Command) -> bool {
        self.app
            .report_error(self.try_apply_command(command))
            .is_some()
    }

    /// Builds the command that replaces the workload with a copy modified by `edit`.
    pub fn build_workload_command(self, edit: impl FnOnce(&mut Workload)) -> Command {
        let mut workload = self.with_untracked(|session| session.workload().clone());
        edit(&mut workload);
        Command::SetWorkload(workload)
    }

    pub fn preview_command(self, command: &Command) -> Result<()> {
        let result = self
            .session
            .try_update(|session| session.preview_command(command));
        let notes = result.transpose()?.unwrap_or_default();
        self.app.show_notes_notification(&notes);
        Ok(())
    }

    /// Previews `command` on the state at the start of the transaction, as a drag requires.
    pub fn replace_preview(self, command: &Command) {
        let result = self
            .session
            .try_update(|session| session.replace_preview(command));
        if let Some(Some(notes)) = self.app.report_error(result.transpose()) {
            self.app.show_notes_notification(&notes);
        }
    }

    /// Notifies no subscriber, because the draft is restored afterward.
    pub fn dry_run_command(self, command: &Command) -> Result<CommandImpact> {
        self.session.write_untracked().dry_run_command(command)
    }

    pub fn apply_fix(self, problem_index: usize, title: &str) {
        let command =
            self.with_untracked(|session| query::build_fix_command(session, problem_index, title));
        if let Some(command) = command {
            self.apply_command(&command);
        }
    }

    pub fn apply_safe_fixes(self) {
        let fixes = self
            .session
            .try_update(Session::apply_safe_fixes)
            .unwrap_or_default();
        self.app
            .show_message(format!("Fixed {}.", pluralize(fixes.len(), "problem")));
    }

    /// Commits the open transaction as one undo step, or cancels it.
    pub fn end_transaction(self, should_commit: bool) {
        self.session.try_update(if should_commit {
            Session::commit_transaction
        } else {
            Session::cancel_transaction
        });
    }

    pub fn undo_edit(self) {
        self.app.notification.set(None);
        self.session.update(Session::undo);
    }

    pub fn redo_edit(self) {
        self.app.notification.set(None);
        self.session.update(Session::redo);
    }

    pub fn save_file(self, file: &ExportableFile) {
        let result = self.with_untracked(|session| query::serialize_file(session, file));
        if let Some(bytes) = self.app.report_error(result) {
            platform::files::download_file(file.select_download_name(), &bytes);
        }
        if let Some(note) = file.describe_encoding_change() {
            self.app.show_message(note);
        }
    }

    pub fn read_selected_resource_type(self) -> ResourceType {
        self.types.read()[self.resource.get()].clone()
    }

    /// The selected queues that still exist, with the primary selection last.
    pub fn list_selected_queues(self) -> Vec<QueuePath> {
        let mut paths = Vec::from_iter(self.view.additional_selection.get());
        paths.retain(|path| {
            self.with_session(|session| {
                session.analysis().tree().find_queue_by_path(path).is_some()
            })
        });
        paths.push(self.selected_queue.get());
        paths
    }

    /// Updates the selection, the zoom root and the locks for the queue paths that `command`
    /// changes.
    fn update_view_paths(self, command: &Command) {
        let view = self.view;
        if let Command::WithWorkloadUpdate(restructuring) = command {
            return self.update_view_paths(restructuring);
        }
        if matches!(
            command,
            Command::RenameQueue { .. } | Command::MoveQueue { .. }
        ) {
            let map_path = |path: &str| command.map_path(path).unwrap_or_else(|| path.into());
            view.navigate_to_queue(&map_path(&view.requested_queue.get_untracked()));
            view.zoom_root.update(|path| *path = map_path(path).into());
            view.locked_queues.update(|locked_paths| {
                for path in locked_paths {
                    *path = map_path(path);
                }
            });
        }
    }
}

/// The requested label if that partition exists, and otherwise the default partition.
fn derive_partition_label(session: RwSignal<Session>, view: ViewState) -> Memo<String> {
    Memo::new(move |_| {
        let label = view.requested_label.get();
        let exists = session.read().analysis().find_partition(&label).is_some();
        if exists { label } else { String::new() }
    })
}

/// The index of the requested resource type if it exists, and otherwise that of memory.
fn derive_resource_index(types: Memo<ResourceTypes>, view: ViewState) -> Memo<usize> {
    Memo::new(move |_| {
        types
            .read()
            .countable_types()
            .iter()
            .position(|resource_type| resource_type.name == *view.requested_resource.read())
            .unwrap_or(MEMORY)
    })
}

fn derive_auto_created_preview(
    session: RwSignal<Session>,
    view: ViewState,
) -> Memo<Option<AutoCreationPreview>> {
    let compute_preview = move |_: Option<&_>| {
        let preview_counts = view.preview_counts.read();
        if preview_counts.is_empty() {
            return None;
        }
        let session = session.read();
        let counts = preview_counts
            .iter()
            .map(|(path, &count)| (path.as_str(), count));
        Some(AutoCreationPreview::new(
            session.configuration(),
            session.analysis(),
            counts,
        ))
    };
    // Previews are not compared, so only `None` after `None` counts as unchanged.
    Memo::new_with_compare(compute_preview, |previous, current| {
        previous.is_some_and(Option::is_some) || current.is_some_and(Option::is_some)
    })
}

/// Tracks only the structure of the session, so that editing a value does not rebuild the rows.
fn derive_outline_rows(
    session: RwSignal<Session>,
    view: ViewState,
    auto_created_preview: Memo<Option<AutoCreationPreview>>,
) -> Memo<Vec<OutlineRow>> {
    let structure_revision = Memo::new(move |_| session.with(Session::structure_revision));
    Memo::new(move |_| {
        structure_revision.get();
        let session = session.read_untracked();
        let preview = auto_created_preview.read();
        let analysis = preview
            .as_ref()
            .map_or(session.analysis(), |preview| &preview.analysis);
        outline::build_outline_rows(
            &session,
            analysis.tree(),
            &view.collapse_state.read(),
            &view.search.read(),
        )
    })
}
