//! The selection, the visible panes and other navigation state. None of it is part of the draft.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use headroom_core::QueuePath;
use headroom_core::config::queue_tree::QueueTree;
use headroom_core::scheduler::admission::Submission;
use headroom_core::scheduler::command_line::UnusedTokens;
use headroom_core::session::query::outline::CollapseState;
use leptos::ev;
use leptos::prelude::*;

use crate::platform::dom;
use crate::platform::tab::{self, SCREEN_KEY};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditorTab {
    Queues,
    Cluster,
    Jobs,
    Access,
    Changes,
}

#[derive(Clone, Copy)]
pub struct ViewState {
    pub tab: RwSignal<EditorTab>,
    /// An edit may invalidate this, `requested_resource` and `requested_queue`. `Workspace` derives
    /// the effective values.
    pub requested_label: RwSignal<String>,
    pub requested_resource: RwSignal<String>,
    pub requested_queue: RwSignal<QueuePath>,
    /// The selected queues other than `requested_queue`.
    pub additional_selection: RwSignal<BTreeSet<QueuePath>>,
    /// The queues whose capacity sliders, drags and Rebalance do not change.
    pub locked_queues: RwSignal<Vec<String>>,
    /// The root queue of the chart.
    pub zoom_root: RwSignal<QueuePath>,
    pub collapse_state: RwSignal<CollapseState>,
    pub search: RwSignal<String>,
    pub shows_problems: RwSignal<bool>,
    pub shows_shortcuts: RwSignal<bool>,
    /// Shows the table of queues by partition instead of the tree.
    pub shows_all_labels: RwSignal<bool>,
    pub shows_all_settings: RwSignal<bool>,
    /// Applies only to narrow viewports, where the inspector is hidden by default.
    pub shows_inspector: RwSignal<bool>,
    /// By parent path, the number of auto-created queues to preview.
    pub preview_counts: RwSignal<BTreeMap<QueuePath, usize>>,
    /// The input of the placement tester.
    pub submission: RwSignal<Submission>,
    /// The queue whose ACLs are shown. If empty, it is the queue that the placement tester selects.
    pub acl_queue: RwSignal<String>,
    pub selected_job: RwSignal<usize>,
    pub last_paste: RwSignal<Option<PastedJobs>>,
    /// The key whose field receives the focus as soon as it is mounted.
    pub focus_request: RwSignal<Option<String>>,
    /// The full name of a key for which the inspector shows a field, even if it normally has none
    /// or the key is unset.
    pub requested_key: RwSignal<Option<String>>,
}

/// The result of pasting a command line.
#[derive(Clone)]
pub struct PastedJobs {
    pub job_indexes: Range<usize>,
    pub unused_tokens: UnusedTokens,
}

impl EditorTab {
    pub const ALL: [Self; 5] = [
        Self::Queues,
        Self::Cluster,
        Self::Jobs,
        Self::Access,
        Self::Changes,
    ];

    /// The stored name of the tab, which must not change with its title.
    pub(crate) fn storage_id(self) -> &'static str {
        ["Queues", "Cluster", "Jobs", "Access", "Changes"][self as usize]
    }

    fn from_storage_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tab| tab.storage_id() == id)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Queues => "Queues",
            Self::Cluster => "Cluster",
            Self::Jobs => "Jobs",
            Self::Access => "Access",
            Self::Changes => "Changes",
        }
    }
}

impl ViewState {
    pub(super) fn new(tree: &QueueTree) -> Self {
        Self {
            tab: RwSignal::new(EditorTab::Queues),
            requested_label: RwSignal::default(),
            requested_resource: RwSignal::default(),
            requested_queue: RwSignal::new("root".into()),
            additional_selection: RwSignal::default(),
            locked_queues: RwSignal::default(),
            zoom_root: RwSignal::new("root".into()),
            shows_shortcuts: RwSignal::new(false),
            shows_all_labels: RwSignal::new(false),
            shows_all_settings: RwSignal::new(false),
            collapse_state: RwSignal::new(CollapseState::from_tree(tree)),
            search: RwSignal::default(),
            shows_problems: RwSignal::new(false),
            shows_inspector: RwSignal::new(false),
            focus_request: RwSignal::new(None),
            requested_key: RwSignal::new(None),
            preview_counts: RwSignal::default(),
            submission: RwSignal::default(),
            acl_queue: RwSignal::default(),
            selected_job: RwSignal::default(),
            last_paste: RwSignal::new(None),
        }
    }

    /// Restores the tab and the partition after a reload. They are stored only at unload, so that
    /// newly opened files start with the defaults.
    pub(super) fn persist_state_across_reload(self) {
        if let Some((tab_id, label)) = tab::get_session_item(SCREEN_KEY).split_once(' ') {
            self.tab
                .set(EditorTab::from_storage_id(tab_id).unwrap_or(EditorTab::Queues));
            self.requested_label.set(label.into());
        }
        tab::set_session_item(SCREEN_KEY, "");
        dom::add_window_listener(ev::pageshow, |_| tab::set_session_item(SCREEN_KEY, ""));
        dom::add_window_listener(ev::pagehide, move |_| {
            let tab_id = self.tab.get_untracked().storage_id();
            let label = self.requested_label.get_untracked();
            tab::set_session_item(SCREEN_KEY, &format!("{tab_id} {label}"));
        });
    }

    /// Selects only the queue at `path`, whose row must be visible.
    pub fn select_queue(self, path: &str) {
        if !self.additional_selection.with_untracked(BTreeSet::is_empty) {
            self.additional_selection.set(BTreeSet::new());
        }
        if self
            .requested_queue
            .with_untracked(|selected| selected != path)
        {
            self.requested_queue.set(path.into());
        }
    }

    /// Adds `path` to the selection or removes it. The last selected queue is never removed.
    pub fn toggle_selection(self, path: &str) {
        let primary = self.requested_queue.get_untracked();
        let mut selection = self.additional_selection.get_untracked();
        selection.insert(primary.clone());
        let is_added = !selection.remove(path);
        let next_primary = if is_added {
            Some(path.into())
        } else {
            selection.take(&primary).or_else(|| selection.pop_first())
        };
        if let Some(next_primary) = next_primary {
            self.additional_selection.set(selection);
            self.requested_queue.set(next_primary);
        }
    }

    /// Adds `path` and `others` to the selection, and makes `path` the primary selection.
    pub fn extend_selection(self, path: &str, others: impl IntoIterator<Item = QueuePath>) {
        self.additional_selection.update(|selection| {
            selection.extend(others);
            selection.remove(path);
        });
        self.requested_queue.set(path.into());
    }

    pub fn toggle_lock(self, path: &str) {
        self.locked_queues.update(|locked_paths| {
            if let Some(index) = locked_paths.iter().position(|locked| locked == path) {
                locked_paths.remove(index);
            } else {
                locked_paths.push(path.into());
            }
        });
    }

    /// Focuses the field for `key`, if it is mounted by the next frame.
    pub fn request_focus(self, key: String) {
        self.focus_request.set(Some(key.clone()));
        request_animation_frame(move || {
            self.focus_request
                .maybe_update(|request| request.take_if(|requested| *requested == key).is_some());
        });
    }

    /// Selects the queue at `path`, and changes the tab, the search and the collapse state so that
    /// its row is visible.
    pub fn navigate_to_queue(self, path: &str) {
        if self.tab.get_untracked() != EditorTab::Queues {
            self.tab.set(EditorTab::Queues);
        }
        if !self.search.with_untracked(String::is_empty) {
            self.search.set(String::new());
        }
        if self
            .collapse_state
            .with_untracked(|collapse_state| collapse_state.is_hidden(path))
        {
            self.collapse_state
                .update(|collapse_state| collapse_state.expand_ancestors(path));
        }
        self.select_queue(path);
    }
}
