//! A titled section of a pane.

use leptos::prelude::*;

#[component]
pub fn TitledSection(
    #[prop(into)] title: Signal<String>,
    #[prop(into, optional)] note: Signal<String>,
    #[prop(into, optional)] actions: ViewFn,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="titled-section">
            <header>
                <h2>{title}</h2>
                <span class="note">{note}</span>
                {actions.run()}
            </header>
            {children()}
        </section>
    }
    .into_any()
}
