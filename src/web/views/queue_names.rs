//! Queue names outside the tree: a colored chip, and the suggestions for a queue field.
//!
//! Never changes the selection.

use leptos::prelude::*;

use super::amounts::get_color_class;
use crate::components::render_breakable_text;
use crate::state::Workspace;

/// The `id` of the [`QueueNameDatalist`] element.
pub const QUEUE_DATALIST_ID: &str = "queue-names";

/// The color class of the queue at `path`, or of its nearest ancestor if it does not exist yet.
pub fn find_color_class(path: &str) -> &'static str {
    Workspace::from_context().with_untracked(|session| {
        let tree = session.analysis().tree();
        get_color_class(tree, tree.find_nearest_queue_or_root(path))
    })
}

pub fn render_queue_chip(path: &str) -> AnyView {
    view! {
        <span class=format!("queue-chip {}", find_color_class(path)) title=path.to_owned()>
            <span class="swatch" />
            <span>{render_breakable_text(path.trim_prefix("root."))}</span>
        </span>
    }
    .into_any()
}

#[component]
pub fn QueueNameDatalist() -> impl IntoView {
    /// Browsers are slow with a longer `datalist`.
    const MAX_SUGGESTIONS: usize = 300;
    let paths = Workspace::from_context().derive_memo(|session| {
        let tree = session.analysis().tree();
        tree.ids()
            .filter(|&id| tree[id].accepts_applications())
            .take(MAX_SUGGESTIONS)
            .map(|id| tree[id].path.to_string())
            .collect::<Vec<_>>()
    });
    let render_option = |path: String| view! { <option value=path /> };
    let render_options = move || paths.get().into_iter().map(render_option).collect_view();
    view! { <datalist id=QUEUE_DATALIST_ID>{render_options}</datalist> }
}
