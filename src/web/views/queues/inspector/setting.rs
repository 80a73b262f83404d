//! One setting: the control for its value type, its default value and its help text.
//!
//! Everything that is specific to a key comes from the key table.

use headroom_core::QueuePath;
use headroom_core::base::display::get_last_path_segment;
use headroom_core::config::keys::{Key, KeyValueType};
use headroom_core::edit::Command;
use headroom_core::model::catalog;
use headroom_core::model::catalog::DefaultValue;
use headroom_core::session::query::PropertyFieldState;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::components::SelectInput;
use crate::state::Workspace;
use crate::views::fields::{PropertyField, focus_control_on_request};

/// The combined length of a default value and its source that fits in a field.
const MAX_INLINE_DEFAULT_LENGTH: usize = 16;

/// `path` is the first of the queues that `names` belong to, or `None` for a global key.
#[component]
pub fn SettingRow(key: Key, names: Vec<String>, path: Option<QueuePath>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let default_value = workspace.derive_memo(move |session| {
        let settings = &session.analysis().settings;
        let queue = path
            .as_ref()
            .and_then(|path| settings.tree.find_queue_by_path(path));
        catalog::resolve_default_value(session.configuration(), settings, queue, key)
    });
    let info = key.info();
    let control = match info.value_type {
        KeyValueType::Boolean => {
            view! { <SettingSelect key names choices=&["true", "false"] default_value /> }
                .into_any()
        }
        KeyValueType::Choice(choices) => {
            view! { <SettingSelect key names choices default_value /> }.into_any()
        }
        _ => render_text_input(key, names, default_value),
    };
    let is_full_width = matches!(info.value_type, KeyValueType::Text | KeyValueType::Acl)
        || key == Key::ResourceCalculator;
    view! {
        <div class="setting" class:is-full-width=is_full_width>
            <span title=info.help>{info.name}</span>
            {control}
            <p class="note">{info.help}</p>
        </div>
    }
}

fn render_text_input(key: Key, names: Vec<String>, default_value: Memo<DefaultValue>) -> AnyView {
    let info = key.info();
    let placeholder = Signal::derive(move || {
        if info.value_type == KeyValueType::Acl && default_value.read().value == " " {
            "nobody".into()
        } else {
            default_value.get().value
        }
    });
    let is_single_property = names.len() == 1;
    let get_source = move || {
        let default_value = default_value.read();
        let shows_source = is_single_property && !default_value.value.is_empty();
        shows_source.then(|| default_value.source.clone())
    };
    let has_long_default = move || {
        let default_value = default_value.read();
        default_value.source.len() + default_value.value.len() > MAX_INLINE_DEFAULT_LENGTH
    };
    let is_secondary = matches!(info.value_type, KeyValueType::Capacity);
    view! {
        <span class="setting-input" data-source=get_source class:has-long-default=has_long_default>
            <PropertyField key=Some(key) names label=info.name placeholder is_secondary />
        </span>
    }
    .into_any()
}

#[component]
fn SettingSelect(
    key: Key,
    names: Vec<String>,
    choices: &'static [&'static str],
    default_value: Memo<DefaultValue>,
) -> impl IntoView {
    /// The option for properties with different values. No real choice starts with a space.
    const MIXED: &str = " mixed";
    let workspace = Workspace::from_context();
    let container = NodeRef::<leptos::html::Span>::new();
    focus_control_on_request(names[0].clone(), move || {
        let select = container.get()?.query_selector("select").ok().flatten()?;
        select.dyn_into().ok()
    });
    let names = StoredValue::new(names);
    let field_state = workspace
        .derive_memo(move |session| PropertyFieldState::from_session(session, &names.read_value()));
    let value = Signal::derive(move || {
        field_state.with(|field_state| {
            if field_state.is_mixed {
                MIXED.into()
            } else {
                field_state.text.clone()
            }
        })
    });
    let options = Signal::derive(move || {
        let unset_title = default_value.with(|DefaultValue { value, source, .. }| {
            format!("{} ({source})", strip_java_package(value))
        });
        let mut options = vec![(String::new(), unset_title)];
        for &choice in choices {
            options.push((choice.to_owned(), strip_java_package(choice)));
        }
        // The current value is listed even if Hadoop would reject it.
        let current_value = value.get();
        if !current_value.is_empty() && !choices.contains(&current_value.as_str()) {
            let title = strip_java_package(&current_value);
            options.push((current_value, title));
        }
        options
    });
    let on_select = Callback::new(move |value: String| {
        if value != MIXED {
            workspace.apply_command(&Command::SetAll {
                keys: names.get_value(),
                value,
            });
        }
    });
    view! {
        <span
            class="setting-select"
            node_ref=container
            class:is-unset=move || value.read().is_empty()
            class:is-changed=move || field_state.read().is_changed
        >
            <SelectInput label=key.name() options value on_select />
        </span>
    }
}

/// Removes the package from a Java class name.
fn strip_java_package(choice: &str) -> String {
    get_last_path_segment(choice).trim().to_owned()
}
