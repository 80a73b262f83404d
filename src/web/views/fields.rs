//! Fields that update the draft on every keystroke, and the focus requests that target them.
//!
//! The core parses and validates the text.

use headroom_core::base::display::format_gigabytes;
use headroom_core::config::keys::{Key, KeyValueType};
use headroom_core::edit::Command;
use headroom_core::session::query;
use headroom_core::session::query::PropertyFieldState;
use leptos::html;
use leptos::prelude::*;

use crate::components::{FieldEdit, TextField, format_long_value};
use crate::platform::dom;
use crate::state::Workspace;

/// Creates the `on_edit` handler of a [`TextField`]. It previews the command that `build_command`
/// returns for each text, and commits them all as one undo step.
pub fn create_edit_handler(
    build_command: impl Fn(&str) -> Result<Command, String> + Send + Sync + 'static,
) -> Callback<(FieldEdit,), Result<(), String>> {
    let workspace = Workspace::from_context();
    Callback::new(move |(edit,)| {
        match edit {
            FieldEdit::Text(text) => {
                let command = build_command(&text);
                // "500 GB" must apply to the original queue, not to the preview of "500".
                if matches!(
                    command,
                    Err(_) | Ok(Command::SetGuarantee { .. } | Command::SetMaximum { .. })
                ) {
                    workspace.end_transaction(false);
                }
                workspace
                    .preview_command(&command?)
                    .map_err(|error| error.to_sentence())?
            }
            FieldEdit::Commit => workspace.end_transaction(true),
            FieldEdit::Cancel => workspace.end_transaction(false),
        }
        Ok(())
    })
}

/// A reference for an input that takes the focus when `ViewState::focus_request` is `name`.
pub fn create_focus_ref(name: String) -> NodeRef<html::Input> {
    let input = NodeRef::<html::Input>::new();
    focus_control_on_request(name, move || input.get().map(Into::into));
    input
}

/// Focuses the result of `find_control` when `ViewState::focus_request` is `name`.
pub fn focus_control_on_request(
    name: String,
    find_control: impl Fn() -> Option<web_sys::HtmlElement> + 'static,
) {
    let focus_request = Workspace::from_context().view.focus_request;
    Effect::new(move || {
        let try_focus = |control: web_sys::HtmlElement| {
            // After a click, browsers draw no focus ring on a button, so the style sheet adds one.
            control.set_attribute("data-requested", "").ok();
            control.focus().is_ok() && control.matches(":focus").unwrap_or(false)
        };
        if focus_request.read().as_ref() == Some(&name) && find_control().is_some_and(try_focus) {
            focus_request.set(None);
        }
    });
}

/// Like [`create_focus_ref`], for the button or list that matches `selector`.
pub fn register_focus_target(id: String, selector: String) {
    focus_control_on_request(id, move || dom::find_element(&selector));
}

/// Edits the raw value of one or more properties. An empty field removes them.
#[component]
pub fn PropertyField(
    /// `None` for a key that Hadoop does not read.
    key: Option<Key>,
    /// The fully qualified property names.
    names: Vec<String>,
    #[prop(into)] label: String,
    #[prop(into, optional)] placeholder: Signal<String>,
    #[prop(optional)] is_in_grid: bool,
    /// Ignores focus requests, because the tree has a field for the same property.
    #[prop(optional)]
    is_secondary: bool,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let node_ref = match names.first() {
        Some(name) if !is_secondary => create_focus_ref(name.clone()),
        _ => NodeRef::default(),
    };
    let names = StoredValue::new(names);
    let field_state = workspace
        .derive_memo(move |session| PropertyFieldState::from_session(session, &names.read_value()));
    let on_edit = create_edit_handler(move |text| {
        workspace.with_untracked(|session| {
            query::parse_value_input(session, key, names.get_value(), text)
        })
    });
    let format_display: fn(&str) -> Option<String> = match key {
        _ if is_in_grid => abbreviate_capacity_vector,
        Some(Key::Capacity) => abbreviate_capacity_vector,
        Some(key) if key.info().value_type == KeyValueType::Acl => format_acl_value,
        _ => format_long_value,
    };
    let render_previous_value = move || {
        let original_value = field_state.with(|state| {
            // A row is too narrow for two capacity vectors.
            let has_vector = state.original_value.starts_with('[') || state.text.starts_with('[');
            let is_visible =
                is_in_grid && state.is_changed && !state.original_value.is_empty() && !has_vector;
            is_visible.then(|| state.original_value.clone())
        })?;
        Some(view! {
            <span class="previous-value" title=format!("Was {original_value}")>
                <span>{original_value.clone()}</span>
                " →"
            </span>
        })
    };
    let placeholder = Signal::derive(move || {
        if field_state.read().is_mixed {
            "mixed".into()
        } else {
            placeholder.get()
        }
    });
    view! {
        {render_previous_value}
        <TextField
            label
            value=Signal::derive(move || field_state.read().text.clone())
            on_edit
            is_in_grid
            node_ref
            format_display
            name=key.map_or("", Key::name)
            placeholder
            is_changed=Signal::derive(move || field_state.read().is_changed)
        />
    }
}

/// Shortens `[vcores=4,memory=8192]` to `8 GB, 4 vcores`. A vector with a percentage, a weight or
/// another nonzero resource type becomes a list such as `[50%, 4, 1]`: memory, vcores, and then the
/// other types in their original order.
fn abbreviate_capacity_vector(value: &str) -> Option<String> {
    let Some(entries) = value.trim().strip_circumfix('[', ']') else {
        return format_long_value(value);
    };
    let mut amounts_by_rank = [Vec::new(), Vec::new(), Vec::new()];
    for entry in entries.split(',') {
        let (name, amount) = entry.split_once('=').unwrap_or(("", entry));
        let rank = match name.trim() {
            "memory" | "memory-mb" => 0,
            "vcores" => 1,
            _ => 2,
        };
        amounts_by_rank[rank].push(amount.trim());
    }
    let [memory, vcores, other_amounts] = &amounts_by_rank;
    if let ([memory], [vcores]) = (memory.as_slice(), vcores.as_slice())
        && let (Ok(memory_mb), Ok(vcores)) = (memory.parse(), vcores.parse::<u32>())
        && other_amounts.iter().all(|&amount| amount == "0")
    {
        let gigabytes = format_gigabytes(memory_mb);
        let unit = if vcores == 1 { "vcore" } else { "vcores" };
        return Some(format!("{gigabytes}\u{a0}GB, {vcores}\u{a0}{unit}"));
    }
    Some(format!("[{}]", amounts_by_rank.concat().join(", ")))
}

fn format_acl_value(value: &str) -> Option<String> {
    if value == " " {
        Some("nobody (one space)".into())
    } else {
        format_long_value(value)
    }
}
