//! A labeled input for free text, which reports every keystroke.

use leptos::html;
use leptos::prelude::*;

use crate::platform::dom;

/// Longer text is shown wrapped while the input has no focus.
const MAX_SINGLE_LINE_LENGTH: usize = 30;

/// While it has the focus, it keeps the typed text even if `value` is normalized.
#[component]
pub fn TextInput(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_input: Callback<(String,)>,
    #[prop(into, optional)] placeholder: Signal<String>,
    /// The id of a `datalist`.
    #[prop(optional)]
    datalist_id: Option<&'static str>,
) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    Effect::new(move || {
        let text = value.get();
        if let Some(input) = input.get()
            && !dom::matches_selector(&input, ":focus")
        {
            input.set_value(&text);
        }
    });
    let display_text = move || {
        let text = if value.read().is_empty() {
            placeholder.get()
        } else {
            value.get()
        };
        (text.len() > MAX_SINGLE_LINE_LENGTH).then(|| super::insert_zero_width_spaces(&text))
    };
    view! {
        <label class="stacked" data-display=display_text>
            {label}
            <input
                node_ref=input
                class="input"
                value=value.get_untracked()
                list=datalist_id
                placeholder=placeholder
                spellcheck="false"
                autocomplete="off"
                autocapitalize="off"
                on:input=move |event| on_input.run((event_target_value(&event),))
            />
        </label>
    }
    .into_any()
}
