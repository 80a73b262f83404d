//! Queue auto-creation under a parent: its mode, its templates and the number of queues to preview.
//!
//! The core resolves the templates and computes the preview.

use headroom_core::QueuePath;
use headroom_core::base::display::pluralize;
use headroom_core::config::keys::{Key, PropertyAddress, format_queue_key};
use headroom_core::model::catalog;
use headroom_core::model::catalog::EffectiveTemplate;
use headroom_core::scheduler::admission::MAX_PREVIEWED_QUEUES;
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{FieldEdit, SelectInput, TextField};
use crate::state::Workspace;
use crate::views::fields::{PropertyField, create_focus_ref};

/// The focus request id of the field for the number of previewed queues.
pub const PREVIEW_FIELD_ID: &str = "previewed children";

#[component]
pub fn AutoCreationSection(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let path = StoredValue::new(path);
    let creation_flags =
        workspace.derive_queue_memo(path.get_value(), query::find_auto_creation_keys);
    let options = Signal::derive(move || {
        let mut options = vec![(String::new(), "Disabled".to_owned())];
        for key in creation_flags.get().supported {
            let name = key.name();
            options.push((name.to_owned(), name.trim_suffix(".enabled").to_owned()));
        }
        options
    });
    let on_select = Callback::new(move |name: String| {
        let command = query::build_auto_creation_command(&path.read_value(), &name);
        workspace.apply_command(&command);
    });
    let get_enabled_key = move || {
        creation_flags
            .read()
            .enabled
            .map_or("", Key::name)
            .to_owned()
    };
    view! {
        <Show when=move || !creation_flags.read().supported.is_empty()>
            <section class="auto-creation">
                <header>
                    <h3>"Auto-created queues"</h3>
                    <SelectInput
                        label="Auto-creation mode"
                        options
                        value=Signal::derive(get_enabled_key)
                        on_select
                    />
                </header>
                <Show when=move || creation_flags.read().enabled.is_some()>
                    <PreviewCountField path=path.get_value() />
                    <TemplateEditor path=path.get_value() />
                </Show>
            </section>
        </Show>
    }
}

#[component]
fn PreviewCountField(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let preview_counts = workspace.view.preview_counts;
    let path = StoredValue::new(path);
    let count = Signal::derive(move || {
        preview_counts
            .read()
            .get(&*path.read_value())
            .map_or_default(usize::to_string)
    });
    let on_edit = move |edit: FieldEdit| {
        let FieldEdit::Text(text) = edit else {
            return Ok(());
        };
        match parse_preview_count(&text)? {
            0 => preview_counts.write().remove(&*path.read_value()),
            count => preview_counts.write().insert(path.get_value(), count),
        };
        workspace
            .view
            .collapse_state
            .update(|collapse_state| collapse_state.set_collapsed(&path.read_value(), false));
        Ok(())
    };
    let preview_error = move || {
        let preview = workspace.auto_created_preview.read();
        preview
            .as_ref()?
            .failures
            .iter()
            .find(|failure| failure.parent_path == path.read_value().as_str())
            .map(|failure| failure.rejection.message.clone())
    };
    view! {
        <div class="setting">
            <span>"Preview in the tree"</span>
            <TextField
                label="Auto-created queues to preview"
                placeholder="0"
                unit="queues"
                value=count
                on_edit
                node_ref=create_focus_ref(PREVIEW_FIELD_ID.into())
            />
        </div>
        <p class="error" role="status">
            {preview_error}
        </p>
    }
}

fn parse_preview_count(text: &str) -> Result<usize, String> {
    if text.is_empty() {
        return Ok(0);
    }
    match text.trim().parse() {
        Ok(count) if count <= MAX_PREVIEWED_QUEUES => Ok(count),
        _ => Err(format!("Enter a number from 0 to {MAX_PREVIEWED_QUEUES}.")),
    }
}

#[component]
fn TemplateEditor(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let prefix = format!("{path}.");
    let templates = workspace.derive_memo(move |session| {
        let settings = &session.analysis().settings;
        settings
            .tree
            .find_queue_by_path(&path)
            .map_or_default(|id| catalog::list_templates(session.configuration(), settings, id))
    });
    let first_in_use = templates
        .read_untracked()
        .iter()
        .find(|template| template.set_key_count > 0)
        .map(|template| template.path.clone());
    let requested_path = RwSignal::new(first_in_use.unwrap_or_default());
    // A focus request for a template's key selects that template, so that its field exists.
    Effect::new(move || {
        let name = workspace.view.focus_request.get().unwrap_or_default();
        let key_path = PropertyAddress::parse(&name).queue_path;
        let is_template_key = templates
            .read_untracked()
            .iter()
            .any(|template| template.path == key_path);
        if is_template_key {
            requested_path.set(key_path.into());
        }
    });
    let selected = Memo::new(move |_| {
        let templates = templates.read();
        let requested = templates
            .iter()
            .find(|template| template.path == *requested_path.read());
        requested.or(templates.first()).cloned()
    });
    let options = Signal::derive(move || {
        templates
            .read()
            .iter()
            .map(|template| {
                (
                    template.path.clone(),
                    format_template_title(template, &prefix),
                )
            })
            .collect::<Vec<_>>()
    });
    let get_selected_path = move || selected.get().map_or_default(|template| template.path);
    let list_properties = move || {
        let Some(template) = selected.get() else {
            return Vec::new();
        };
        let to_property = |&key: &Key| (key, format_queue_key(&template.path, key));
        template.keys.iter().map(to_property).collect()
    };
    let render_row = |(key, name): (Key, String)| {
        view! {
            <div class="setting">
                <span title=key.info().help>{key.name()}</span>
                <PropertyField
                    key=Some(key)
                    names=vec![name]
                    label=format!("{} in the template", key.name())
                    placeholder="not set"
                />
            </div>
        }
    };
    view! {
        <Show when={move || options.read().len() > 1}>
            <SelectInput
                label="Template"
                options
                value=Signal::derive(get_selected_path)
                on_select=Callback::new(move |path| requested_path.set(path))
            />
            <p class="note">
                "leaf-template and parent-template override template. Among templates of one type, \
                the path with fewer wildcards takes precedence. By default, an auto-created leaf \
                has weight 1, no user limit and no AM limit."
            </p>
        </Show>
        <For each=list_properties key=Clone::clone children=render_row />
    }
}

/// The path of `template` without `parent_prefix`, and the number of keys that it sets.
fn format_template_title(template: &EffectiveTemplate, parent_prefix: &str) -> String {
    let name = template
        .path
        .trim_prefix(parent_prefix)
        .replace("auto-queue-creation-v2.", "");
    match template.set_key_count {
        0 => name,
        count => format!("{name} ({})", pluralize(count, "key")),
    }
}
