//! The Cluster tab: node groups, node labels, resource types, the scheduler mode and the what-if
//! panel.

mod add_nodes_form;
mod environment;
mod labels;
mod node_group_row;
mod nodes;
mod resource_type_row;
mod resource_types;
mod scheduler;
mod what_if;

use headroom_core::edit::Command;
use headroom_core::resource::cluster::Cluster;
use leptos::prelude::*;

pub use add_nodes_form::AddNodesForm;
pub use environment::render_resolve_button;

use crate::state::Workspace;

#[component]
pub fn ClusterTab() -> impl IntoView {
    view! {
        <div class="cluster">
            <nodes::NodeGroupsSection />
            <labels::NodeLabelsSection />
            <resource_types::ResourceTypeTable />
            <scheduler::SchedulerModeSection />
            <environment::EnvironmentSection />
        </div>
        <what_if::WhatIfPanel />
    }
}

/// The command that replaces the cluster with a copy that `edit` has modified.
fn build_cluster_command(workspace: Workspace, edit: impl FnOnce(&mut Cluster)) -> Command {
    let mut cluster = workspace.with_untracked(|session| session.cluster().clone());
    edit(&mut cluster);
    Command::SetCluster(cluster)
}
