//! The start screen, shown while no draft is open.
//!
//! There is no `Workspace` yet, so it uses only the `AppState`.

mod paste;

use leptos::prelude::*;

use super::drafts::StoredDraftsSection;
use super::shell::open_file_picker;
use crate::components::Icon;
use crate::state::{AppState, EXAMPLES, ExampleCluster};
use paste::PasteFileDialog;

#[component]
pub fn StartScreen() -> impl IntoView {
    let app = AppState::from_context();
    let is_pasting = RwSignal::new(false);
    let render_example = |example| view! { <ExampleButton example /> };
    let example_buttons = EXAMPLES.iter().map(render_example).collect_view();
    view! {
        <main class="start">
            <div>
                <h1>"See what every YARN queue really gets."</h1>
                <p class="lead">
                    "Edit capacity-scheduler.xml and see memory, vcores and GPUs recalculated \
                    exactly as the ResourceManager would."
                </p>
                <div class="drop-zone">
                    {Icon::File.render_svg()} <h2>"Drop capacity-scheduler.xml here"</h2>
                    <p class="muted">
                        "Add yarn-site.xml and resource-types.xml, or drop the whole directory. \
                        Ambari, EMR, Dataproc, Cloudera and Fair Scheduler files open too."
                    </p> <div class="actions">
                        <button class="button primary" on:click=|_| open_file_picker()>
                            "Choose files"
                        </button>
                        <button class="button" on:click=move |_| is_pasting.set(true)>
                            "Paste text"
                            <kbd aria-hidden="true">"Ctrl V"</kbd>
                        </button>
                    </div>
                    <p class="privacy">
                        {Icon::Lock.render_svg()} <b>"Your files never leave this browser."</b>
                        <span class="muted">"Nothing is uploaded."</span>
                    </p>
                </div>
                <StoredDraftsSection />
                <div class="start-columns">
                    <section>
                        <h3>"Open an example"</h3>
                        <div class="option-list">{example_buttons}</div>
                    </section>
                    <section>
                        <h3>"No file yet?"</h3>
                        <div class="option-list">
                            <button on:click=move |_| app.live.shows_connect_dialog.set(true)>
                                <span>
                                    <b>"Connect to a ResourceManager"</b>
                                    <span class="note">
                                        "Read its queues, nodes and current usage"
                                    </span>
                                </span>
                                {Icon::ChevronRight.render_svg()}
                            </button>
                            <button on:click=move |_| app.open_blank_draft()>
                                <span>
                                    <b>"Start a new configuration"</b>
                                    <span class="note">"One queue with the whole cluster"</span>
                                </span>
                                {Icon::ChevronRight.render_svg()}
                            </button>
                        </div>
                    </section>
                </div>
            </div>
            <Show when=move || is_pasting.get()>
                <PasteFileDialog on_close=move || is_pasting.set(false) />
            </Show>
        </main>
    }
}

#[component]
fn ExampleButton(example: &'static ExampleCluster) -> impl IntoView {
    let app = AppState::from_context();
    let render_segment = |(index, size): (usize, &u8)| {
        let class = format!("queue-color-{}", index + 1);
        view! { <i class=class style=format!("flex:{size}") /> }
    };
    view! {
        <button on:click=move |_| app.open_example(example)>
            <span class="thumbnail" aria-hidden="true">
                {example.top_queue_sizes.iter().enumerate().map(render_segment).collect_view()}
            </span>
            <span>
                <b>{example.title}</b>
                <span class="note">{example.summary}</span>
            </span>
            {Icon::ChevronRight.render_svg()}
        </button>
    }
}
