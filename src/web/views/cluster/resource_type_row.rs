//! One editable row of the resource type table.

use headroom_core::config::configuration::Configuration;
use headroom_core::edit::Command;
use headroom_core::model::settings::ResourceTypeField;
use headroom_core::resource::{ResourceType, Unit};
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{DropdownMenu, Icon, MenuItem, NameDialog, SelectInput, TextField};
use crate::state::Workspace;
use crate::views::fields::{create_edit_handler, create_focus_ref, focus_control_on_request};

/// The raw value of a property in the draft and in the opened files.
#[derive(Clone, PartialEq)]
struct RawPropertyValues {
    current: String,
    opened: String,
}

#[component]
pub fn ResourceTypeRow(name: String) -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_built_in = ["memory-mb", "vcores"].contains(&name.as_str());
    let name = StoredValue::new(name);
    let resource_type = Memo::new(move |_| {
        let types = workspace.types.read();
        let resource_type = types
            .iter()
            .find(|candidate| candidate.name == *name.read_value());
        // The memo can run once more between the removal of the type and that of its row.
        resource_type
            .cloned()
            .unwrap_or_else(|| ResourceType::from_name(""))
    });
    let unit = if is_built_in {
        let title = get_unit_title(resource_type.read_untracked().unit);
        view! { <span class="muted">{title}</span> }.into_any()
    } else {
        render_unit_select(workspace, name, resource_type)
    };
    let render_countable_status = move || {
        if resource_type.read().is_countable() {
            view! { <span class="inline is-countable">{Icon::Check.render_svg()} "Counted"</span> }
                .into_any()
        } else {
            view! { <span class="inline muted">{Icon::Minus.render_svg()} "Not counted"</span> }
                .into_any()
        }
    };
    let render_input = move |field: ResourceTypeField, title: &'static str| {
        view! { <ResourceTypeInput name field title /> }
    };
    let minimum_input = render_input(ResourceTypeField::MinimumAllocation, "Minimum allocation");
    let maximum_input = render_input(ResourceTypeField::MaximumAllocation, "Maximum allocation");
    let tags_input = (!is_built_in).then(|| render_input(ResourceTypeField::Tags, "Tags"));
    let menu = (!is_built_in).then(|| view! { <ResourceTypeMenu name resource_type /> });
    view! {
        <tr>
            <th>
                <code>{name.get_value()}</code>
            </th>
            <td data-title="Unit">{unit}</td>
            <td class="number" data-title="Minimum allocation">
                {minimum_input}
            </td>
            <td class="number" data-title="Maximum allocation">
                {maximum_input}
            </td>
            <td class="tags" data-title="Tags">
                {tags_input}
            </td>
            <td data-title="In queue capacity">{render_countable_status}</td>
            <td class="row-menu">{menu}</td>
        </tr>
    }
}

#[component]
fn ResourceTypeInput(
    name: StoredValue<String>,
    field: ResourceTypeField,
    title: &'static str,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let raw_values = workspace.derive_memo(move |session| {
        let key = field.find_effective_key(&name.read_value(), session.configuration());
        let read_raw_value = |configuration: &Configuration| {
            configuration
                .get_raw_value(&key)
                .unwrap_or_default()
                .trim()
                .to_owned()
        };
        RawPropertyValues {
            current: read_raw_value(session.configuration()),
            opened: read_raw_value(session.get_or_build_opened_configuration()),
        }
    });
    // The field accepts focus requests for both keys, because the effective key can change while
    // it is mounted, as when `yarn.resource-types.vcores.*` is removed.
    let node_ref = create_focus_ref(field.format_key(&name.read_value()));
    let scheduler_key = field.to_scheduler_key(&name.read_value());
    if let Some(key) = scheduler_key {
        focus_control_on_request(key.to_global_name(), move || node_ref.get().map(Into::into));
    }
    let placeholder = match (scheduler_key, field) {
        (Some(key), _) => key.info().default,
        (None, ResourceTypeField::MinimumAllocation) => "0",
        (None, ResourceTypeField::MaximumAllocation) => "no limit",
        (None, _) => "",
    };
    let on_edit = create_edit_handler(move |text| {
        query::parse_type_field_input(name.get_value(), field, text)
    });
    let label = format!("{title} of {}", name.read_value());
    let value = Signal::derive(move || raw_values.read().current.clone());
    let is_changed =
        Signal::derive(move || raw_values.with(|values| values.current != values.opened));
    let is_deferred = field == ResourceTypeField::Tags;
    view! { <TextField label value placeholder on_edit is_changed is_deferred node_ref /> }
}

#[component]
fn ResourceTypeMenu(name: StoredValue<String>, resource_type: Memo<ResourceType>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_renaming = RwSignal::new(false);
    let rename_type = move |new_name: String| {
        let name = name.get_value();
        workspace
            .try_apply_command(&Command::RenameResourceType { name, new_name })
            .map_err(|error| error.to_sentence())
    };
    let get_toggle_title = move || {
        if resource_type.read_untracked().is_countable() {
            "Make it a CSI volume"
        } else {
            "Make it a countable type"
        }
    };
    let toggle_csi_volume = move || {
        let command = query::build_csi_toggle_command(&resource_type.get_untracked());
        workspace.apply_command(&command);
    };
    let remove_type = move || {
        let name = name.get_value();
        workspace.apply_command(&Command::RemoveResourceType { name });
    };
    view! {
        <DropdownMenu label=format!("Actions for {}", name.read_value())>
            <MenuItem title="Rename…" on_select=move || is_renaming.set(true) />
            <MenuItem title=get_toggle_title() on_select=toggle_csi_volume />
            <MenuItem title="Remove" on_select=remove_type />
        </DropdownMenu>
        <Show when=move || is_renaming.get()>
            <NameDialog
                title="Rename the resource type"
                submit_label="Rename"
                initial_name=name.get_value()
                on_submit=rename_type
                on_close=move || is_renaming.set(false)
            >
                <p class="note">
                    "This also renames it in capacities, allocation limits and nodes."
                </p>
            </NameDialog>
        </Show>
    }
}

fn render_unit_select(
    workspace: Workspace,
    name: StoredValue<String>,
    resource_type: Memo<ResourceType>,
) -> AnyView {
    let label = format!("Unit of {}", name.read_value());
    let options = Unit::ALL
        .map(|unit| (unit.symbol().to_owned(), get_unit_title(unit).to_owned()))
        .to_vec();
    let value = Signal::derive(move || resource_type.read().unit.symbol().to_owned());
    let on_select = Callback::new(move |value| {
        workspace.apply_command(&Command::SetTypeField {
            name: name.get_value(),
            field: ResourceTypeField::Unit,
            value,
        });
    });
    view! { <SelectInput label options value on_select /> }.into_any()
}

fn get_unit_title(unit: Unit) -> &'static str {
    match unit {
        Unit::One => "none",
        _ => unit.symbol(),
    }
}
