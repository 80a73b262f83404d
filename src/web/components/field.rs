//! A text field that reports every keystroke, and keeps incomplete text while the user types.
//!
//! Enter or blur commits, Esc cancels, and Up and Down step a number by 1, or by 10 with Shift.
//! Rejected text remains, with its error message, until it is corrected or canceled.

use leptos::html;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

/// A value of up to this many bytes fits in any field.
const MAX_SINGLE_LINE_LENGTH: usize = 10;

/// An event that a `TextField` passes to `on_edit`.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldEdit {
    /// The current text. Empty text is sent only on commit, unless `allows_empty` is set.
    Text(String),
    Commit,
    Cancel,
}

/// A context that receives a message when a field discards rejected text, as it does on unmount.
#[derive(Clone, Copy)]
pub struct DiscardListener(pub Callback<String>);

#[component]
pub fn TextField(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<String>,
    /// An error describes the valid input, and prevents the commit.
    #[prop(into)]
    on_edit: Callback<(FieldEdit,), Result<(), String>>,
    #[prop(into, optional)] placeholder: Signal<String>,
    #[prop(into, optional)] is_changed: Signal<bool>,
    /// Sends the text only on commit.
    #[prop(optional)]
    is_deferred: bool,
    #[prop(optional)] allows_empty: bool,
    /// Removes the field from the tab order, since its row gives it the focus.
    #[prop(optional)]
    is_in_grid: bool,
    #[prop(optional)] name: &'static str,
    #[prop(optional)] unit: &'static str,
    /// The id of a `datalist`.
    #[prop(optional)]
    datalist_id: Option<&'static str>,
    #[prop(optional)] node_ref: NodeRef<html::Input>,
    /// Formats the text to show while the input has no focus. Unlike an input, that text can wrap.
    #[prop(default = format_long_value)]
    format_display: fn(&str) -> Option<String>,
) -> impl IntoView {
    let state = TextFieldState {
        pending_text: RwSignal::new(None),
        error: RwSignal::new(None),
        on_edit,
        is_deferred,
        allows_empty,
    };
    let text = move || state.pending_text.get().unwrap_or_else(|| value.get());
    let handle_keydown = move |event: KeyboardEvent| match event.key().as_str() {
        _ if event.is_composing() => {}
        "Enter" if !state.commit_text() => event.stop_propagation(),
        "Escape" if state.pending_text.with_untracked(Option::is_some) => {
            state.end_edit(FieldEdit::Cancel);
            event.prevent_default();
        }
        key @ ("ArrowUp" | "ArrowDown") => {
            let direction = if key == "ArrowUp" { 1.0 } else { -1.0 };
            let step_size = if event.shift_key() { 10.0 } else { 1.0 };
            let mut current_text = untrack(text);
            if current_text.is_empty() {
                current_text = placeholder.get_untracked();
            }
            if !is_deferred
                && let Some(next_text) = increment_number(&current_text, direction * step_size)
            {
                event.prevent_default();
                state.handle_input(next_text);
            }
        }
        _ => {}
    };
    let value_at_rejection = StoredValue::new(None);
    let handle_blur = move |event: web_sys::FocusEvent| {
        if !state.commit_text() {
            on_edit.run((FieldEdit::Cancel,)).ok();
            value_at_rejection.set_value(Some(value.get_untracked()));
            // `dom::commit_focused_field` queries this attribute before the next render.
            event_target::<web_sys::Element>(&event)
                .set_attribute("aria-invalid", "true")
                .ok();
        }
    };
    let handle_focus = move |event: web_sys::FocusEvent| {
        value_at_rejection.set_value(None);
        event_target::<web_sys::HtmlInputElement>(&event).select();
    };
    let listener = use_context::<DiscardListener>();
    let stored_label = StoredValue::new(label.clone());
    let report_discard = move || {
        if let Some(DiscardListener(listener)) = listener
            && let Some(Some(message)) =
                stored_label.try_with_value(|label| state.describe_rejection(label))
        {
            listener.try_run(message);
        }
    };
    on_cleanup(report_discard);
    // An undo or a new selection can change `value`, which rejected text must not hide.
    Effect::new(move || {
        if state.error.read().is_none() {
            return;
        }
        let current_value = value.get();
        if let Some(previous_value) = value_at_rejection.get_value()
            && previous_value != current_value
        {
            report_discard();
            state.pending_text.set(None);
            state.error.set(None);
        }
    });
    let format_style = move || {
        let char_count = text().chars().count().max(placeholder.read().len());
        format!("--char-count:{char_count}")
    };
    let display_text = move || {
        if unit.is_empty() {
            format_display(&text())
        } else {
            None
        }
    };
    // `format_display` abbreviates a capacity vector, so the tooltip has its full text.
    let get_tooltip = move || value.with(|value| value.starts_with('[').then(|| value.clone()));
    let render_unit = move || {
        view! { <span class="unit">{move || if has_unit(&text()) { "" } else { unit }}</span> }
    };
    let render_error = move || {
        let message = state.error.get()?;
        Some(view! {
            <span class="field-error" role="alert">
                {message}
            </span>
        })
    };
    view! {
        <span
            class="field"
            class:is-changed=is_changed
            data-display=display_text
            title=get_tooltip
            style=format_style
        >
            <input
                node_ref=node_ref
                aria-label=label
                data-field=(!name.is_empty()).then_some(name)
                tabindex=is_in_grid.then_some("-1")
                list=datalist_id
                placeholder=placeholder
                spellcheck="false"
                autocomplete="off"
                autocapitalize="off"
                class:is-typing=move || state.pending_text.read().is_some()
                aria-invalid=move || state.error.read().is_some().then_some("true")
                prop:value=text
                on:input=move |event| state.handle_input(event_target_value(&event))
                on:keydown=handle_keydown
                on:blur=handle_blur
                on:focus=handle_focus
            />
            {(!unit.is_empty()).then(render_unit)}
            {render_error}
        </span>
    }
}

/// The display text for a `value` that an input would clip, or would show as empty.
pub fn format_long_value(value: &str) -> Option<String> {
    if value == " " {
        Some("(one space)".into())
    } else if value.len() > MAX_SINGLE_LINE_LENGTH {
        Some(super::insert_zero_width_spaces(value))
    } else {
        None
    }
}

#[derive(Clone, Copy)]
struct TextFieldState {
    /// `None` while the field shows `value`.
    pending_text: RwSignal<Option<String>>,
    error: RwSignal<Option<String>>,
    on_edit: Callback<(FieldEdit,), Result<(), String>>,
    is_deferred: bool,
    allows_empty: bool,
}

impl TextFieldState {
    fn handle_input(self, text: String) {
        self.pending_text.set(Some(text.clone()));
        if self.should_defer_submit(&text) {
            self.error.set(None);
        } else {
            self.submit_text(text);
        }
    }

    fn submit_text(self, text: String) {
        let result = self.on_edit.run((FieldEdit::Text(text),));
        self.error.set(result.err());
    }

    /// Returns `false` if the text is rejected. The signals may be disposed, because a field can
    /// receive `blur` while it is unmounted.
    fn commit_text(self) -> bool {
        let Some(text) = self.pending_text.try_get_untracked().flatten() else {
            return true;
        };
        if self.should_defer_submit(&text) {
            self.submit_text(text);
        }
        let is_accepted = self.error.with_untracked(Option::is_none);
        if is_accepted {
            self.end_edit(FieldEdit::Commit);
        }
        is_accepted
    }

    fn end_edit(self, edit: FieldEdit) {
        self.pending_text.set(None);
        self.error.set(None);
        self.on_edit.run((edit,)).ok();
    }

    fn describe_rejection(self, label: &str) -> Option<String> {
        let error = self.error.try_get_untracked()??;
        let text = self.pending_text.try_get_untracked()??;
        Some(format!("{label}: “{text}” was not applied. {error}"))
    }

    fn should_defer_submit(self, text: &str) -> bool {
        self.is_deferred || (text.is_empty() && !self.allows_empty)
    }
}

/// Whether `text` ends in a unit, as `512 MB` does.
fn has_unit(text: &str) -> bool {
    text.ends_with(char::is_alphabetic)
}

/// Adds `step` to the leading number of `text`, with a minimum of 0. Keeps its precision and
/// suffix.
fn increment_number(text: &str, step: f64) -> Option<String> {
    let text = text.trim();
    let suffix =
        text.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let number = &text[..text.len() - suffix.len()];
    let precision = number
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len())
        .min(9);
    let incremented = (number.parse::<f64>().ok()? + step).max(0.0);
    Some(format!("{incremented:.precision$}{suffix}"))
}
