//! The table of node groups, with the cluster's totals.

use headroom_core::base::display::format_integer;
use headroom_core::resource::ResourceType;
use headroom_core::resource::cluster::Cluster;
use leptos::prelude::*;

use super::node_group_row::NodeGroupRow;
use super::{AddNodesForm, build_cluster_command};
use crate::components::{Icon, TitledSection};
use crate::state::Workspace;
use crate::views::amounts::ResourceAmount;

/// The number of groups that are rendered at a time. A node list can produce thousands.
const PAGE_SIZE: usize = 50;

#[component]
pub fn NodeGroupsSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let group_count = workspace.derive_memo(|session| session.cluster().nodes.len());
    let has_groups = Memo::new(move |_| group_count.get() > 0);
    let visible_count = RwSignal::new(PAGE_SIZE);
    let has_hidden_groups = move || group_count.get() > visible_count.get();
    let show_next_page = move |_| visible_count.update(|count| *count += PAGE_SIZE);
    let add_group = move |_| {
        workspace.apply_command(&build_cluster_command(workspace, duplicate_last_group));
    };
    let render_actions = move || {
        view! {
            <Show when=move || has_groups.get()>
                <button class="button" on:click=add_group>
                    {Icon::Plus.render_svg()}
                    "Add group"
                </button>
            </Show>
        }
    };
    let render_table = move || {
        if !has_groups.get() {
            return view! {
                <div class="box padded">
                    <AddNodesForm label=String::new() />
                </div>
            }
            .into_any();
        }
        let resource_types = workspace.types.read().countable_types().to_vec();
        let row_count = Signal::derive(move || group_count.get().min(visible_count.get()));
        view! { <NodeGroupTable resource_types row_count /> }.into_any()
    };
    view! {
        <TitledSection
            title="Node groups"
            note="Used to compute resources, and never written to capacity-scheduler.xml"
            actions=render_actions
        >
            {render_table}
            <Show when=has_hidden_groups>
                <button class="link" on:click=show_next_page>
                    "Show more groups"
                </button>
            </Show>
        </TitledSection>
    }
}

#[component]
fn NodeGroupTable(resource_types: Vec<ResourceType>, row_count: Signal<usize>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let render_headings = |class: &'static str, memory_title: &str| {
        let render_heading = |resource_type: &ResourceType| {
            let title = if resource_type.is_memory() {
                memory_title
            } else {
                resource_type.display_name()
            };
            view! {
                <th class=class title=resource_type.name.clone()>
                    {title.to_owned()}
                </th>
            }
        };
        resource_types.iter().map(render_heading).collect_view()
    };
    let render_total = |(resource_index, resource_type): (usize, &ResourceType)| {
        let amount = workspace.derive_memo(move |session| {
            let cluster_resource = &session.analysis().totals.cluster_resource;
            cluster_resource.get(resource_index).copied()
        });
        view! {
            <td class="number" data-title=resource_type.display_name().to_owned()>
                <ResourceAmount resource_type=resource_type.clone() amount />
            </td>
        }
    };
    let per_node_headings = render_headings("number", "Memory each");
    let total_headings = render_headings("number total", "Total memory");
    let total_cells = resource_types
        .iter()
        .enumerate()
        .map(render_total)
        .collect_view();
    let resource_count = resource_types.len();
    let node_count = workspace
        .derive_memo(|session| format_integer(session.analysis().totals.node_count as i64));
    let render_row =
        move |index| view! { <NodeGroupRow index resource_types=resource_types.clone() /> };
    view! {
        <div class="box">
            <table aria-label="Node groups">
                <thead>
                    <tr>
                        <th>"Group"</th>
                        <th class="number">"Nodes"</th>
                        <th>"Label"</th>
                        {per_node_headings}
                        {total_headings}
                        <td />
                    </tr>
                </thead>
                <tbody>
                    <For each=move || 0..row_count.get() key=|index| *index children=render_row />
                </tbody>
                <tfoot>
                    <tr>
                        <th>"Cluster total"</th>
                        <td class="number" data-title="Nodes">
                            {node_count}
                        </td>
                        <td />
                        // A narrow table hides this cell along with the total columns, which
                        // moves the totals under the per-node columns.
                        <td class="total" colspan=resource_count />
                        {total_cells}
                        <td />
                    </tr>
                </tfoot>
            </table>
        </div>
    }
}

/// Appends an unnamed group of one node, with the resources and the label of the last group.
fn duplicate_last_group(cluster: &mut Cluster) {
    let Some(mut group) = cluster.nodes.last().cloned() else {
        return;
    };
    group.name.clear();
    group.count = 1;
    cluster.nodes.push(group);
}
