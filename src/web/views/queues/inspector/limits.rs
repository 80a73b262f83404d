//! The queue's effective maximum and, for a leaf queue, its user, AM and application limits.
//!
//! The core computes and words the rows.

use headroom_core::QueuePath;
use headroom_core::session::query;
use headroom_core::session::query::LimitRow;
use leptos::prelude::*;

use crate::state::Workspace;

#[component]
pub fn LimitsSection(path: QueuePath) -> impl IntoView {
    let limits = Workspace::from_context().derive_queue_memo(path, query::build_limit_rows);
    let render_row = |row: LimitRow| {
        let key_names: Vec<_> = row.keys.iter().map(|key| key.name()).collect();
        view! {
            <div>
                <dt title=key_names.join(", ")>{row.title}</dt>
                <dd title=row.tooltip>{row.value}</dd>
            </div>
        }
    };
    view! {
        <Show when=move || !limits.read().is_empty()>
            <section>
                <header>
                    <h3>"Limits"</h3>
                </header>
                <dl class="property-list">
                    {move || limits.get().into_iter().map(render_row).collect_view()}
                </dl>
            </section>
        </Show>
    }
}
