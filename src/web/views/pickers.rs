//! The controls that select the partition and the resource type for all tabs.
//!
//! They change only the `ViewState`.

use headroom_core::base::display::get_partition_title;
use headroom_core::resource::ResourceType;
use leptos::prelude::*;

use crate::components::SegmentedControl;
use crate::state::Workspace;

/// Hidden if the cluster has only the default partition.
#[component]
pub fn PartitionPicker() -> impl IntoView {
    let workspace = Workspace::from_context();
    let options = Signal::derive(move || {
        workspace
            .labels
            .read()
            .iter()
            .map(|label| (label.clone(), get_partition_title(label).to_owned()))
            .collect::<Vec<_>>()
    });
    view! {
        <Show when={move || options.read().len() > 1}>
            <span class="picker">
                <span class="caption" aria-hidden="true">
                    "Partition"
                </span>
                <SegmentedControl
                    label="Partition"
                    options
                    value=workspace.label
                    on_select=Callback::new(move |label| workspace.view.requested_label.set(label))
                />
            </span>
        </Show>
    }
}

#[component]
pub fn ResourcePicker() -> impl IntoView {
    let workspace = Workspace::from_context();
    let options = Signal::derive(move || {
        let to_option = |resource_type: &ResourceType| {
            (
                resource_type.name.clone(),
                resource_type.display_name().to_owned(),
            )
        };
        let types = workspace.types.read();
        types
            .countable_types()
            .iter()
            .map(to_option)
            .collect::<Vec<_>>()
    });
    let value = Signal::derive(move || workspace.read_selected_resource_type().name);
    view! {
        <span class="picker">
            <span class="caption" aria-hidden="true">
                "Show"
            </span>
            <SegmentedControl
                label="Resource"
                options
                value
                on_select=Callback::new(move |name| workspace.view.requested_resource.set(name))
            />
        </span>
    }
}
