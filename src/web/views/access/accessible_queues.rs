//! The queues that the tested user can submit to, grouped by top-level queue.

use headroom_core::QueuePathExt;
use headroom_core::scheduler::admission::{AccessibleQueues, QueueAccess};
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{TitledSection, render_breakable_text};
use crate::state::Workspace;
use crate::views::queue_names::render_queue_chip;
use crate::views::status::Status;

#[component]
pub fn AccessibleQueuesSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let submission = workspace.view.submission;
    let shows_all = RwSignal::new(false);
    let accessible_queues = workspace.derive_memo(move |session| {
        let submission = submission.read();
        if submission.user.is_empty() {
            return AccessibleQueues::default();
        }
        query::list_accessible_queues(session, &submission, shows_all.get())
    });
    let render_queue = move |queue: &QueueAccess| {
        let path = queue.path.clone();
        let name = path
            .strip_ancestor(get_top_level_path(&path))
            .unwrap_or(path.trim_prefix("root."))
            .to_owned();
        let title = format!("Show the ACLs of {path}");
        let message = classify_access(queue).render_message(name);
        let note = render_breakable_text(queue.note.clone());
        view! {
            <li>
                <button title=title on:click=move |_| workspace.view.acl_queue.set(path.clone())>
                    {message}
                    <span class="note">{note}</span>
                </button>
            </li>
        }
    };
    let render_subtree = move |queues: &[QueueAccess]| {
        let chip = render_queue_chip(get_top_level_path(&queues[0].path));
        let items = queues.iter().map(render_queue).collect_view();
        view! { <div>{chip} <ul>{items}</ul></div> }
    };
    let render_subtrees = move || {
        let queues = accessible_queues.get().queues;
        let subtrees = queues.chunk_by(|left, right| {
            get_top_level_path(&left.path) == get_top_level_path(&right.path)
        });
        subtrees.map(render_subtree).collect_view()
    };
    let format_title = move || format!("Queues that {} can submit to", submission.read().user);
    let get_summary = move || accessible_queues.read().summary.clone();
    view! {
        <Show when=move || !submission.read().user.is_empty()>
            <TitledSection title=Signal::derive(format_title) note=Signal::derive(get_summary)>
                <div class="box accessible-queues">{render_subtrees}</div>
                <Show when=move || !accessible_queues.read().is_complete>
                    <button class="link" on:click=move |_| shows_all.set(true)>
                        "Show all"
                    </button>
                </Show>
            </TitledSection>
        </Show>
    }
}

fn classify_access(queue: &QueueAccess) -> Status {
    if queue.is_accessible {
        Status::Success
    } else if queue.unknown_variable.is_some() {
        Status::Warning
    } else {
        Status::Neutral
    }
}

/// The path of the child of root that `path` begins with.
fn get_top_level_path(path: &str) -> &str {
    path.iter_ancestor_paths().nth_back(1).unwrap_or(path)
}
