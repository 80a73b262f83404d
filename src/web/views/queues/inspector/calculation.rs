//! The steps from the partition's total resource to the queue's effective minimum.
//!
//! The core computes and words the steps.

use headroom_core::QueuePath;
use headroom_core::model::analysis::DerivationLine;
use leptos::prelude::*;

use crate::components::render_breakable_text;
use crate::state::Workspace;

#[component]
pub fn CalculationSection(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let lines = workspace.derive_queue_memo(path, move |queue| {
        if queue.partition.total.is_zero() {
            return Vec::new();
        }
        let resource = workspace.resource.get();
        queue
            .analysis
            .build_derivation(queue.id, queue.partition, resource)
    });
    let render_steps = move || {
        let resource_type = workspace.read_selected_resource_type();
        let render_step = |DerivationLine { text, note, amount }| {
            let exact = resource_type.format_exact_amount(amount);
            let rounded = resource_type.format_amount(amount);
            let note = note.map_or_default(|note| format!("{note}: {exact}"));
            view! {
                <li>
                    <span>
                        {render_breakable_text(text)}
                        <span class="note">{render_breakable_text(note)}</span>
                    </span>
                    <span title=exact>{rounded}</span>
                </li>
            }
        };
        lines.get().into_iter().map(render_step).collect_view()
    };
    view! {
        <Show when=move || !lines.read().is_empty()>
            <section>
                <header>
                    <h3>"Calculation"</h3>
                    <span class="note">
                        {move || workspace.read_selected_resource_type().display_name().to_owned()}
                    </span>
                </header>
                <ol class="calculation-steps">{render_steps}</ol>
            </section>
        </Show>
    }
}
