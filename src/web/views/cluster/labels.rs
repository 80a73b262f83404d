//! The table of node labels: those of the cluster, and those that only capacity-scheduler.xml uses.

use headroom_core::base::display::{format_integer, get_partition_title};
use headroom_core::config::keys::Key;
use headroom_core::edit::Command;
use headroom_core::resource::ResourceType;
use headroom_core::resource::cluster::NodeLabel;
use headroom_core::session::query;
use leptos::prelude::*;

use super::build_cluster_command;
use crate::components::{DropdownMenu, Icon, MenuItem, NameDialog, TitledSection, ToggleSwitch};
use crate::state::Workspace;
use crate::views::amounts::ResourceAmount;

#[component]
pub fn NodeLabelsSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_adding = RwSignal::new(false);
    let render_actions = move || {
        view! {
            <button class="button" on:click=move |_| is_adding.set(true)>
                {Icon::Plus.render_svg()}
                "Add label"
            </button>
        }
    };
    let render_heading = |resource_type: &ResourceType| {
        view! { <th class="number">{resource_type.display_name().to_owned()}</th> }
    };
    let render_headings = move || {
        let types = workspace.types.read();
        types
            .countable_types()
            .iter()
            .map(render_heading)
            .collect_view()
    };
    let add_label = move |name| {
        workspace
            .try_apply_command(&build_add_label_command(workspace, name))
            .map_err(|error| error.to_sentence())
    };
    view! {
        <TitledSection
            title="Node labels"
            note="Each label defines a partition with its own capacities"
            actions=render_actions
        >
            <div class="box">
                <table aria-label="Node labels">
                    <thead>
                        <tr>
                            <th>"Label"</th>
                            <th>"Exclusive"</th>
                            <th title=Key::AccessibleNodeLabels.name()>"Queues with access"</th>
                            <th class="number">"Nodes"</th>
                            {render_headings}
                            <td />
                        </tr>
                    </thead>
                    <tbody>
                        <For
                            each=move || workspace.labels.get()
                            key=String::clone
                            children=|label| view! { <NodeLabelRow label /> }
                        />
                    </tbody>
                </table>
            </div>
            <Show when=move || is_adding.get()>
                <NameDialog
                    title="Add a node label"
                    submit_label="Add"
                    on_submit=add_label
                    on_close=move || is_adding.set(false)
                />
            </Show>
        </TitledSection>
    }
}

#[component]
fn NodeLabelRow(label: String) -> impl IntoView {
    let workspace = Workspace::from_context();
    let title = get_partition_title(&label).to_owned();
    let is_default_partition = label.is_empty();
    let label = StoredValue::new(label);
    // `None` if the cluster does not have the label.
    let is_exclusive = workspace.derive_memo(move |session| {
        let mut node_labels = session.cluster().labels.iter();
        let node_label = node_labels.find(|node_label| node_label.name == *label.read_value())?;
        Some(node_label.exclusive)
    });
    let is_in_cluster = Memo::new(move |_| is_exclusive.get().is_some());
    let render_exclusivity = move || {
        if is_default_partition {
            "–".into_any()
        } else if is_in_cluster.get() {
            render_exclusive_toggle(workspace, label, is_exclusive)
        } else {
            render_add_label_link(workspace, label)
        }
    };
    let access_description = workspace
        .derive_memo(move |session| query::describe_label_access(session, &label.read_value()));
    let total = workspace.derive_memo(move |session| {
        let totals = &session.analysis().totals;
        totals.find_partition(&label.read_value()).cloned()
    });
    let format_node_count = move || match &*total.read() {
        Some(total) => format_integer(total.node_count as i64),
        None => "–".into(),
    };
    let render_amount_cell = move |(index, resource_type): (usize, &ResourceType)| {
        let amount = Signal::derive(move || total.read().as_ref()?.resource.get(index).copied());
        view! {
            <td class="number" data-title=resource_type.display_name().to_owned()>
                <ResourceAmount resource_type=resource_type.clone() amount />
            </td>
        }
    };
    let render_amount_cells = move || {
        let types = workspace.types.read();
        let indexed_types = types.countable_types().iter().enumerate();
        indexed_types
            .map(render_amount_cell)
            .collect_view()
            .into_any()
    };
    let remove_label = move || {
        let command = build_cluster_command(workspace, |cluster| {
            cluster.remove_label(&label.read_value())
        });
        workspace.apply_command(&command);
    };
    view! {
        <tr>
            <th>{title}</th>
            <td data-title="Exclusive">
                <span class="inline">{render_exclusivity}</span>
            </td>
            <td data-title="Access">{access_description}</td>
            <td class="number" data-title="Nodes">
                {format_node_count}
            </td>
            {render_amount_cells}
            <td class="row-menu">
                <Show when=move || is_in_cluster.get()>
                    <DropdownMenu label=format!("Actions for {}", label.read_value())>
                        <MenuItem title="Remove, and unlabel its nodes" on_select=remove_label />
                    </DropdownMenu>
                </Show>
            </td>
        </tr>
    }
}

fn render_exclusive_toggle(
    workspace: Workspace,
    label: StoredValue<String>,
    is_exclusive: Memo<Option<bool>>,
) -> AnyView {
    let is_on = move || is_exclusive.get() == Some(true);
    let on_toggle = Callback::new(move |exclusive| {
        let command = build_cluster_command(workspace, |cluster| {
            for node_label in &mut cluster.labels {
                if node_label.name == *label.read_value() {
                    node_label.exclusive = exclusive;
                }
            }
        });
        workspace.apply_command(&command);
    });
    let toggle_label = format!("{} is exclusive", label.read_value());
    view! {
        <ToggleSwitch label=toggle_label is_on=Signal::derive(is_on) on_toggle />
        <span aria-hidden="true">{move || if is_on() { "Yes" } else { "No" }}</span>
    }
    .into_any()
}

fn render_add_label_link(workspace: Workspace, label: StoredValue<String>) -> AnyView {
    let add_label = move |_| {
        workspace.apply_command(&build_add_label_command(workspace, label.get_value()));
    };
    view! {
        <span class="note">"Not a cluster node label."</span>
        <button class="link" on:click=add_label>
            "Add to the cluster"
        </button>
    }
    .into_any()
}

fn build_add_label_command(workspace: Workspace, name: String) -> Command {
    let label = NodeLabel {
        name,
        exclusive: true,
    };
    build_cluster_command(workspace, |cluster| cluster.labels.push(label))
}
