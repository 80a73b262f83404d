//! The form that Add and Clone share: name, capacity, donors, partitions, maximum and submit ACL.
//!
//! The core parses the capacities and the ACL.

use headroom_core::config::keys::{Key, format_queue_key};
use headroom_core::edit::{CapacityRequest, NewQueueRequest, RedistributionMode};
use headroom_core::model::settings::Acl;
use headroom_core::{QueuePath, QueuePathExt};
use leptos::prelude::*;

use super::add_remove::RedistributionModeSelect;
use crate::components::NameInput;
use crate::state::Workspace;
use crate::views::groups_note::render_groups_note;

#[derive(Clone, Copy)]
pub struct NewQueueForm {
    workspace: Workspace,
    parent: RwSignal<String>,
    name: RwSignal<String>,
    capacity: RwSignal<String>,
    redistribution: RwSignal<RedistributionMode>,
    /// Maps each accessible node label to the text of its capacity field, sorted by label.
    labels: RwSignal<Vec<(String, String)>>,
    maximum: RwSignal<String>,
    users: RwSignal<String>,
    groups: RwSignal<String>,
}

impl NewQueueForm {
    pub fn new(workspace: Workspace, parent: RwSignal<String>) -> Self {
        Self {
            workspace,
            parent,
            name: RwSignal::default(),
            capacity: RwSignal::default(),
            redistribution: RwSignal::new(RedistributionMode::Proportional),
            labels: RwSignal::default(),
            maximum: RwSignal::default(),
            users: RwSignal::default(),
            groups: RwSignal::default(),
        }
    }

    /// `None` while the name is empty or a field is invalid.
    pub fn to_request(self) -> Option<NewQueueRequest> {
        let name = self.name.read().trim().to_owned();
        if name.is_empty() {
            return None;
        }
        let mut labels = Vec::new();
        for (label, text) in self.labels.get() {
            labels.push((label, self.parse_capacity(&text).ok()?));
        }
        let acl = Acl {
            users: Acl::parse_user_names(&self.users.read()),
            groups: Acl::parse_group_names(&self.groups.read()),
        };
        Some(NewQueueRequest {
            name,
            capacity: self.parse_capacity(&self.capacity.read()).ok()?,
            labels,
            maximum: Some(self.parse_capacity(&self.maximum.read()).ok()?),
            submit_acl: (acl != Acl::default()).then_some(acl),
            donors: self.redistribution.get(),
            locked: self.workspace.view.locked_queues.get(),
        })
    }

    /// Also focuses the capacity field if the queue was added without a capacity.
    pub fn select_new_queue(self) {
        let view = self.workspace.view;
        let path = self
            .parent
            .get_untracked()
            .join_child(self.name.get_untracked().trim());
        view.navigate_to_queue(&path);
        if self.redistribution.get_untracked() == RedistributionMode::Disabled
            && self.capacity.get_untracked().trim().is_empty()
        {
            view.requested_label.set(String::new());
            view.request_focus(format_queue_key(&path, Key::Capacity));
        }
    }

    fn parse_capacity(self, text: &str) -> Result<CapacityRequest, String> {
        CapacityRequest::parse(text, &self.workspace.types.read())
            .map_err(|error| error.to_sentence())
    }

    fn has_siblings(self) -> bool {
        super::has_children(self.workspace, &self.parent.get())
    }

    fn read_label_capacity(self, label: &str) -> Option<String> {
        self.labels
            .read()
            .iter()
            .find(|(enabled_label, _)| enabled_label == label)
            .map(|(_, text)| text.clone())
    }

    /// A `text` of `None` removes the access to `label`.
    fn write_label_capacity(self, label: &str, text: Option<String>) {
        self.labels.update(|labels| {
            labels.retain(|(enabled_label, _)| enabled_label != label);
            labels.extend(text.map(|text| (label.to_owned(), text)));
            labels.sort();
        });
    }
}

#[component]
pub fn NewQueueFields(
    form: NewQueueForm,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let render_mode_select = move || {
        form.redistribution.set(RedistributionMode::Proportional);
        form.has_siblings().then(|| {
            view! {
                <RedistributionModeSelect
                    title="Take capacity from"
                    parent=form.parent.get()
                    excluded_path=QueuePath::default()
                    redistribution=form.redistribution
                />
            }
        })
    };
    let render_label_fields = move || {
        let labels = form.workspace.labels.get();
        let fields: Vec<_> = labels
            .into_iter()
            .filter(|label| !label.is_empty())
            .map(|label| render_label_field(form, label))
            .collect();
        (!fields.is_empty()).then(|| {
            view! {
                <div class="controls" role="group" aria-label="Accessible node labels">
                    {fields}
                </div>
            }
        })
    };
    view! {
        <div class="controls">
            <NameInput name=form.name />
            {children.map(|children| children())}
            {render_capacity_field(
                form,
                "Capacity",
                Key::Capacity,
                "25%, 2w or 500 GB",
                form.capacity,
            )}
            {render_mode_select}
        </div>
        <div class="controls">
            {render_capacity_field(
                form,
                "Maximum capacity",
                Key::MaximumCapacity,
                "80% or 1 TB",
                form.maximum,
            )} {render_acl_field("Users who may submit", "optional", form.users)}
            {render_acl_field("Groups who may submit", "comma-separated", form.groups)}
        </div>
        {render_groups_note(form.groups.into())}
        {render_label_fields}
        <p class="note">
            "An empty capacity means an equal share. Percentages are relative to the parent."
        </p>
    }
}

fn render_capacity_field(
    form: NewQueueForm,
    title: &'static str,
    key: Key,
    placeholder: &'static str,
    text: RwSignal<String>,
) -> AnyView {
    let on_input = Callback::new(move |input_text| text.set(input_text));
    let input = render_capacity_input(form, title.into(), placeholder, text.into(), on_input);
    view! {
        <div class="stacked" title=key.name()>
            {title}
            {input}
        </div>
    }
    .into_any()
}

fn render_acl_field(
    title: &'static str,
    placeholder: &'static str,
    text: RwSignal<String>,
) -> AnyView {
    view! {
        <label class="stacked" title=Key::AclSubmitApplications.name()>
            {title}
            <input
                class="input"
                aria-label=title
                placeholder=placeholder
                spellcheck="false"
                autocomplete="off"
                bind:value=text
            />
        </label>
    }
    .into_any()
}

fn render_label_field(form: NewQueueForm, label: String) -> AnyView {
    let title = format!("Access to partition {label}");
    let input_title = format!("Capacity on {label}");
    let label = StoredValue::new(label);
    let text = Signal::derive(move || {
        form.read_label_capacity(&label.read_value())
            .unwrap_or_default()
    });
    let is_enabled = Memo::new(move |_| form.read_label_capacity(&label.read_value()).is_some());
    let toggle_label = move |event| {
        let text = event_target_checked(&event).then(String::new);
        form.write_label_capacity(&label.read_value(), text);
    };
    let on_input = Callback::new(move |input_text| {
        form.write_label_capacity(&label.read_value(), Some(input_text))
    });
    let render_input = move || {
        let placeholder = "25%, 2w or 8 GPUs";
        is_enabled
            .get()
            .then(|| render_capacity_input(form, input_title.clone(), placeholder, text, on_input))
    };
    view! {
        <div class="stacked">
            <label class="inline" title=Key::AccessibleNodeLabels.name()>
                <input
                    type="checkbox"
                    aria-label=title.clone()
                    prop:checked=is_enabled
                    on:change=toggle_label
                />
                {title.clone()}
            </label>
            {render_input}
        </div>
    }
    .into_any()
}

fn render_capacity_input(
    form: NewQueueForm,
    title: String,
    placeholder: &'static str,
    text: Signal<String>,
    on_input: Callback<String>,
) -> AnyView {
    let error = Memo::new(move |_| form.parse_capacity(&text.read()).err());
    let render_error = |message: String| {
        view! {
            <span class="error" role="alert">
                {message}
            </span>
        }
    };
    view! {
        <input
            class="input"
            aria-label=title
            placeholder=placeholder
            spellcheck="false"
            autocomplete="off"
            aria-invalid=move || error.read().is_some().then_some("true")
            on:input=move |event| on_input.run(event_target_value(&event))
        />
        {move || error.get().map(render_error)}
    }
    .into_any()
}
