//! One editable row of the node group table.

use headroom_core::base::display::get_partition_title;
use headroom_core::edit::Command;
use headroom_core::resource::ResourceType;
use headroom_core::resource::cluster::{
    NodeGroup, format_node_amount, parse_node_count, parse_node_resource_value,
};
use headroom_core::session::Session;
use leptos::prelude::*;

use super::build_cluster_command;
use crate::components::{DropdownMenu, Icon, IconButton, MenuItem, SelectInput, TextField};
use crate::state::Workspace;
use crate::views::amounts::{ResourceAmount, get_display_unit};
use crate::views::fields::create_edit_handler;

/// One node group of the draft's cluster.
#[derive(Clone, Copy)]
struct NodeGroupHandle {
    workspace: Workspace,
    index: usize,
    current: Memo<NodeGroup>,
}

#[component]
pub fn NodeGroupRow(index: usize, resource_types: Vec<ResourceType>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let current = workspace.derive_memo(move |session| {
        let group = session.cluster().nodes.get(index).cloned();
        // The memo can run once more between the removal of the group and that of its row.
        group.unwrap_or_else(|| NodeGroup::new(0, 0, 0))
    });
    let group = NodeGroupHandle {
        workspace,
        index,
        current,
    };
    let label_options = workspace.derive_memo(list_label_options);
    let rename_group = create_edit_handler(move |text| {
        Ok(group.build_update_command(|group| group.name = text.trim().into()))
    });
    let select_label = Callback::new(move |label| {
        workspace.apply_command(&group.build_update_command(|group| group.label = label));
    });
    let remove_group = move || {
        let command = build_cluster_command(workspace, |cluster| {
            cluster.nodes.remove(index);
        });
        workspace.apply_command(&command);
    };
    let render_per_node_cell = |resource_type: &ResourceType| {
        view! {
            <td class="number" data-title=resource_type.display_name().to_owned()>
                <NodeResourceField group resource_type=resource_type.clone() />
            </td>
        }
    };
    let render_total_cell = |resource_type: &ResourceType| {
        let name = resource_type.name.clone();
        let amount = Signal::derive(move || {
            let group = current.read();
            Some(group.get_amount(&name).saturating_mul(group.count.into()))
        });
        view! {
            <td class="number total" data-title=format!("Total {}", resource_type.display_name())>
                <ResourceAmount resource_type=resource_type.clone() amount />
            </td>
        }
    };
    let title = group.format_title();
    let menu_label = format!("Actions for {title}");
    view! {
        <tr>
            <th class="editable-name">
                <TextField
                    label=format!("Name of {title}")
                    value=Signal::derive(move || current.read().name.clone())
                    placeholder=title.clone()
                    allows_empty=true
                    on_edit=rename_group
                />
            </th>
            <td class="number" data-title="Nodes">
                <NodeCountField group />
            </td>
            <td data-title="Label">
                <SelectInput
                    label=format!("Label of {title}")
                    options=label_options
                    value=Signal::derive(move || current.read().label.clone())
                    on_select=select_label
                />
            </td>
            {resource_types.iter().map(render_per_node_cell).collect_view()}
            {resource_types.iter().map(render_total_cell).collect_view()}
            <td class="row-menu">
                <DropdownMenu label=menu_label>
                    <MenuItem title="Remove" on_select=remove_group />
                </DropdownMenu>
            </td>
        </tr>
    }
}

#[component]
fn NodeCountField(group: NodeGroupHandle) -> impl IntoView {
    let NodeGroupHandle {
        workspace, current, ..
    } = group;
    let previous_count = Memo::new(move |_| {
        let committed_count = group.read_committed_group(|committed| committed.count)?;
        (committed_count != current.read().count).then_some(committed_count)
    });
    let render_previous_count = move || {
        let count = previous_count.get()?;
        Some(view! { <span class="previous-value">{count} " →"</span> })
    };
    let adjust_count = move |delta: i32| {
        let command = group
            .build_update_command(|group| group.count = group.count.saturating_add_signed(delta));
        workspace.apply_command(&command);
    };
    let on_edit = create_edit_handler(move |text| {
        let count = parse_node_count(text).map_err(|error| error.to_sentence())?;
        Ok(group.build_update_command(|group| group.count = count))
    });
    let title = group.format_title();
    view! {
        <span class="stepper">
            {render_previous_count}
            <IconButton
                icon=Icon::Minus
                label=format!("Remove a node from {title}")
                is_repeatable=true
                on_click=move || adjust_count(-1)
            />
            <TextField
                label=format!("Nodes in {title}")
                value=Signal::derive(move || current.read().count.to_string())
                on_edit
                is_changed=Signal::derive(move || previous_count.get().is_some())
            />
            <IconButton
                icon=Icon::Plus
                label=format!("Add a node to {title}")
                is_repeatable=true
                on_click=move || adjust_count(1)
            />
        </span>
    }
}

#[component]
fn NodeResourceField(group: NodeGroupHandle, resource_type: ResourceType) -> impl IntoView {
    let label = format!(
        "{} of each node in {}",
        resource_type.display_name(),
        group.format_title()
    );
    let unit = get_display_unit(&resource_type);
    let resource_type = StoredValue::new(resource_type);
    let get_amount = move |group: &NodeGroup| group.get_amount(&resource_type.read_value().name);
    let get_current_amount = move || get_amount(&group.current.read());
    let value = Signal::derive(move || {
        format_node_amount(&resource_type.read_value(), get_current_amount())
    });
    let is_changed = Signal::derive(move || {
        let committed_amount = group.read_committed_group(get_amount);
        committed_amount.is_some_and(|amount| amount != get_current_amount())
    });
    let on_edit = create_edit_handler(move |text| {
        let resource_type = resource_type.read_value();
        let amount =
            parse_node_resource_value(&resource_type, text).map_err(|error| error.to_sentence())?;
        Ok(group.build_update_command(|group| {
            group.resources.insert(resource_type.name.clone(), amount);
        }))
    });
    view! { <TextField label unit value is_changed on_edit /> }
}

/// The default partition, followed by the cluster's node labels.
fn list_label_options(session: &Session) -> Vec<(String, String)> {
    let build_option = |name: &str| (name.to_owned(), get_partition_title(name).to_owned());
    let mut options = vec![build_option("")];
    for label in &session.cluster().labels {
        options.push(build_option(&label.name));
    }
    options
}

impl NodeGroupHandle {
    fn format_title(self) -> String {
        NodeGroup::format_default_name(self.index)
    }

    fn build_update_command(self, edit: impl FnOnce(&mut NodeGroup)) -> Command {
        build_cluster_command(self.workspace, |cluster| {
            if let Some(group) = cluster.nodes.get_mut(self.index) {
                edit(group);
            }
        })
    }

    /// Reads the group as it was before the what-if.
    fn read_committed_group<T>(self, read: impl FnOnce(&NodeGroup) -> T) -> Option<T> {
        self.workspace
            .with_session(|session| session.clusters().get_baseline_group(self.index).map(read))
    }
}
