//! The queue's access to each node label, and its capacity on that partition.
//!
//! The default partition is not listed.

use headroom_core::QueuePath;
use headroom_core::config::keys::Key;
use leptos::prelude::*;

use crate::state::Workspace;
use crate::views::queues::label_table::LabelCapacityCell;

#[component]
pub fn LabelsSection(path: QueuePath) -> impl IntoView {
    let labels = Workspace::from_context().labels;
    move || {
        let render_row = |label: &String| {
            view! {
                <div class="capacity-row per-partition">
                    <span title=label.clone()>{label.clone()}</span>
                    <LabelCapacityCell path=path.clone() label=label.clone() />
                </div>
            }
        };
        let labels = labels.get();
        let section = (labels.len() > 1).then(|| {
            // The first label is that of the default partition.
            let rows = labels[1..].iter().map(render_row).collect_view();
            view! {
                <section>
                    <header>
                        <h3 title=Key::AccessibleNodeLabels.name()>"Node labels"</h3>
                    </header>
                    {rows}
                </section>
            }
        });
        section.into_any()
    }
}
