//! Controls that select one of several values.

use leptos::prelude::*;

/// Pairs of an option's value and its title.
type SelectOptions = Signal<Vec<(String, String)>>;

/// A row of buttons, or a `SelectInput` if there are more than `MAX_BUTTONS` options.
#[component]
pub fn SegmentedControl(
    #[prop(into)] label: String,
    #[prop(into)] options: SelectOptions,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_select: Callback<String>,
) -> impl IntoView {
    const MAX_BUTTONS: usize = 4;
    let render_button = move |(option, title): (String, String)| {
        let option_value = option.clone();
        let is_selected = move || (*value.read() == option).to_string();
        view! {
            <button
                type="button"
                aria-pressed=is_selected
                on:click=move |_| on_select.run(option_value.clone())
            >
                {title}
            </button>
        }
    };
    move || {
        let entries = options.get();
        if entries.len() > MAX_BUTTONS {
            return view! { <SelectInput label=label.clone() options value on_select /> }
                .into_any();
        }
        view! {
            <div class="segmented" role="group" aria-label=label.clone()>
                {entries.into_iter().map(render_button).collect_view()}
            </div>
        }
        .into_any()
    }
}

#[component]
pub fn SelectInput(
    #[prop(into)] label: String,
    #[prop(into)] options: SelectOptions,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_select: Callback<String>,
) -> impl IntoView {
    // A rejected selection changes no signal, but the element must revert to `value`.
    let reset_trigger = Trigger::new();
    let render_option = move |(option, title): (String, String)| {
        let option_value = option.clone();
        let is_selected = move || {
            reset_trigger.track();
            *value.read() == option_value
        };
        view! {
            <option value=option prop:selected=is_selected>
                {title}
            </option>
        }
    };
    let handle_change = move |event| {
        on_select.run(event_target_value(&event));
        reset_trigger.notify();
    };
    view! {
        <select class="select" aria-label=label on:change=handle_change>
            {move || options.get().into_iter().map(render_option).collect_view()}
        </select>
    }
}

#[component]
pub fn ToggleSwitch(
    #[prop(into)] label: String,
    #[prop(into)] is_on: Signal<bool>,
    #[prop(into)] on_toggle: Callback<bool>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="toggle"
            role="switch"
            aria-label=label
            aria-checked=move || is_on.get().to_string()
            on:click=move |_| on_toggle.run(!is_on.get_untracked())
        />
    }
}
