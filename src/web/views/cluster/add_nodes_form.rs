//! The form that adds the first node group to an empty partition.

use std::collections::BTreeMap;

use headroom_core::resource::ResourceType;
use headroom_core::resource::cluster::NodeGroup;
use headroom_core::session::query;
use headroom_core::session::query::{NODE_COUNT_LABEL, NodeFormError};
use leptos::prelude::*;

use super::build_cluster_command;
use crate::platform::dom;
use crate::state::Workspace;
use crate::views::amounts::get_display_unit;

/// The first match receives the focus when the form disappears. Each tab has one.
const FOCUS_SELECTOR: &str = "[role=treegrid], .label-table input, .cluster input, .pane";

#[component]
pub fn AddNodesForm(#[prop(into)] label: Signal<String>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let texts_by_label = RwSignal::new(BTreeMap::<String, String>::new());
    let error = RwSignal::new(None::<NodeFormError>);
    let handle_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let group = query::parse_node_group(
            workspace.types.read_untracked().countable_types(),
            &texts_by_label.read_untracked(),
        );
        let result = group.and_then(|mut group| {
            group.label = label.get_untracked();
            add_node_group(workspace, group)
        });
        if result.is_ok() {
            request_animation_frame(|| dom::focus_element(FOCUS_SELECTOR));
        }
        error.set(result.err());
    };
    let render_input = move |field_label: String, input_mode: &'static str| {
        let field_label = StoredValue::new(field_label);
        let is_invalid = move || match &*error.read() {
            Some(error) => error.field_label == Some(field_label.get_value()),
            None => false,
        };
        let get_text = move || {
            let text = texts_by_label.read().get(&field_label.get_value()).cloned();
            text.unwrap_or_default()
        };
        let store_text = move |event| {
            texts_by_label
                .write()
                .insert(field_label.get_value(), event_target_value(&event));
            error.set(None);
        };
        view! {
            <input
                class="input"
                inputmode=input_mode
                aria-label=field_label.get_value()
                aria-invalid=move || is_invalid().then_some("true")
                prop:value=get_text
                on:input=store_text
            />
        }
    };
    let render_amount_input = move |resource_type: &ResourceType| {
        let caption = if resource_type.is_memory() {
            "GB".into()
        } else {
            format!(
                "{} {}",
                get_display_unit(resource_type),
                resource_type.display_name()
            )
        };
        let input = render_input(query::format_node_amount_label(resource_type), "decimal");
        view! { <label>{input} {caption}</label> }
    };
    let render_amount_inputs = move || {
        let types = workspace.types.read();
        types
            .countable_types()
            .iter()
            .map(render_amount_input)
            .collect_view()
    };
    view! {
        <form class="add-nodes-form" on:submit=handle_submit>
            <b>"Add nodes to see resources"</b>
            <label>{render_input(NODE_COUNT_LABEL.into(), "numeric")} "nodes, each with"</label>
            {render_amount_inputs}
            <button class="button primary">"Add nodes"</button>
            <p class="error" role="alert">
                {move || error.get().map(|error| error.message)}
            </p>
            <p class="note">
                "Or drop in cluster.json, or the ResourceManager's response to "
                <code>"/ws/v1/cluster/nodes"</code> "."
            </p>
        </form>
    }
}

fn add_node_group(workspace: Workspace, group: NodeGroup) -> Result<(), NodeFormError> {
    let command = build_cluster_command(workspace, |cluster| cluster.add_node_group(group));
    workspace
        .try_apply_command(&command)
        .map_err(|error| NodeFormError {
            field_label: None,
            message: error.to_sentence(),
        })
}
