//! A list of settings: the primary keys and those that are set, or all keys on request.
//!
//! The core determines which keys apply.

use headroom_core::QueuePath;
use headroom_core::config::keys::{Key, format_label_key};
use headroom_core::session::query;
use leptos::prelude::*;

use super::other_keys::AdditionalProperties;
use super::setting::SettingRow;
use crate::state::Workspace;

/// The keys that are listed even if they are not set.
const PRIMARY_KEYS: [Key; 10] = [
    Key::Capacity,
    Key::MaximumCapacity,
    Key::State,
    Key::UserLimitFactor,
    Key::MinimumUserLimitPercent,
    Key::MaximumAmResourcePercent,
    Key::DisablePreemption,
    Key::GlobalMaximumApplications,
    Key::GlobalMaximumAmResourcePercent,
    Key::QueueMappings,
];

/// The settings of the queues in `paths`, or the global settings if `paths` is empty.
#[component]
pub fn SettingsSection(title: &'static str, paths: Vec<QueuePath>, label: String) -> impl IntoView {
    let workspace = Workspace::from_context();
    let shows_all = workspace.view.shows_all_settings;
    let focus_request = workspace.view.focus_request;
    let paths = StoredValue::new(paths);
    let label = StoredValue::new(label);
    let list_property_names = move |key: Key| {
        let paths = paths.read_value();
        if paths.is_empty() {
            return vec![key.to_global_name()];
        }
        let label = label.read_value();
        let key_label = if key.is_per_label() {
            label.as_str()
        } else {
            ""
        };
        paths
            .iter()
            .map(|path| format_label_key(path, key_label, key))
            .collect()
    };
    let all_keys =
        workspace.derive_memo(move |session| query::list_common_keys(session, &paths.read_value()));
    // A key stays visible once it is listed, so that clearing a field does not remove the field.
    let visible_keys = Memo::new(move |previous: Option<&Vec<Key>>| {
        let is_in_use = |name: &String| {
            focus_request.read().as_ref() == Some(name)
                || workspace
                    .with_session(|session| session.configuration().get_raw_value(name).is_some())
        };
        let is_visible = |key: &Key| {
            PRIMARY_KEYS.contains(key)
                || previous.is_some_and(|previous| previous.contains(key))
                || list_property_names(*key).iter().any(is_in_use)
        };
        all_keys.get().into_iter().filter(is_visible).collect()
    });
    let get_first_path = move || paths.read_value().first().cloned();
    let render_setting = move |key| {
        view! { <SettingRow key names=list_property_names(key) path=get_first_path() /> }
    };
    let format_toggle_label = move || {
        if shows_all.get() {
            "Show fewer".into()
        } else {
            format!("Show all {}", all_keys.read().len())
        }
    };
    let is_multi_selection = paths.read_value().len() > 1;
    let render_other_keys = || view! { <AdditionalProperties path=get_first_path() /> };
    view! {
        <section class="settings" class:shows-help=shows_all>
            <header>
                <h3>{title}</h3>
                <button
                    class="link"
                    aria-expanded=move || shows_all.get().to_string()
                    on:click=move |_| shows_all.update(bool::toggle)
                >
                    {format_toggle_label}
                </button>
            </header>
            <For
                each=move || if shows_all.get() { all_keys.get() } else { visible_keys.get() }
                key=|key| *key
                children=render_setting
            />
            {(!is_multi_selection).then(render_other_keys)}
        </section>
    }
}
