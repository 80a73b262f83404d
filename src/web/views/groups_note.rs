//! The note under a field for group names.
//!
//! A group name may contain a space, so such text gets a note and is not rejected.

use headroom_core::model::settings::Acl;
use leptos::prelude::*;

/// Renders nothing unless `groups`, the text of the field, is ambiguous.
pub fn render_groups_note(groups: Signal<String>) -> AnyView {
    let render_note = |message| {
        view! {
            <span class="field-note" role="status">
                {message}
            </span>
        }
    };
    (move || Acl::describe_ambiguous_group(&groups.read()).map(render_note)).into_any()
}
