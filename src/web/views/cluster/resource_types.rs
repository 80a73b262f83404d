//! The table of resource types, and the types that nodes report but no file declares.

use headroom_core::config::configuration::FileId;
use headroom_core::config::keys::Key;
use headroom_core::edit::Command;
use headroom_core::model::settings::ResourceTypeField;
use headroom_core::resource::GPU;
use leptos::prelude::*;

use super::resource_type_row::ResourceTypeRow;
use crate::components::{Icon, NameDialog, TitledSection};
use crate::state::Workspace;

const MINIMUM_ALLOCATION_KEYS: &str = "yarn.scheduler.minimum-allocation-mb and -vcores, or \
                                       yarn.resource-types.<name>.minimum-allocation";
const MAXIMUM_ALLOCATION_KEYS: &str = "yarn.scheduler.maximum-allocation-mb and -vcores, or \
                                       yarn.resource-types.<name>.maximum-allocation";

#[component]
pub fn ResourceTypeTable() -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_adding = RwSignal::new(false);
    let names = Memo::new(move |_| {
        let types = workspace.types.read();
        types
            .iter()
            .map(|resource_type| resource_type.name.clone())
            .collect::<Vec<_>>()
    });
    let note = workspace.derive_memo(|session| {
        if session.configuration().is_open(FileId::SITE) {
            "From yarn-site.xml and resource-types.xml".to_owned()
        } else {
            "yarn-site.xml is not open, so values in italics are Hadoop's defaults".to_owned()
        }
    });
    let render_actions = move || {
        view! {
            <button class="button" on:click=move |_| is_adding.set(true)>
                {Icon::Plus.render_svg()}
                "Add type"
            </button>
        }
    };
    let suggest_name = move || {
        let has_gpu = names.read_untracked().iter().any(|name| name == GPU);
        if has_gpu { "" } else { GPU }
    };
    let add_type = move |name: String| {
        workspace
            .try_apply_command(&Command::AddResourceType { name })
            .map_err(|error| error.to_sentence())
    };
    let undeclared_names = workspace.derive_memo(|session| {
        let declared_types = &session.analysis().settings.types;
        session.cluster().find_undeclared_types(declared_types)
    });
    let render_undeclared_type = move |name: String| {
        let text = format!("The nodes have {name}, which is ignored until it is declared. ");
        let declare_type = move |_| {
            workspace.apply_command(&Command::AddResourceType { name: name.clone() });
        };
        view! {
            <p class="note">
                {text} <button class="link" on:click=declare_type>
                    "Declare it"
                </button>
            </p>
        }
    };
    let format_key = |field: ResourceTypeField| field.format_key("<name>");
    view! {
        <TitledSection title="Resource types" note actions=render_actions>
            <div class="box">
                <table class="resource-types" aria-label="Resource types">
                    <thead>
                        <tr>
                            <th title=Key::ResourceTypes.name()>"Name"</th>
                            <th title=format_key(ResourceTypeField::Unit)>"Unit"</th>
                            <th class="number" title=MINIMUM_ALLOCATION_KEYS>
                                "Minimum allocation"
                            </th>
                            <th class="number" title=MAXIMUM_ALLOCATION_KEYS>
                                "Maximum allocation"
                            </th>
                            <th title=format_key(ResourceTypeField::Tags)>"Tags"</th>
                            <th>"In queue capacity"</th>
                            <td />
                        </tr>
                    </thead>
                    <tbody>
                        <For
                            each=move || names.get()
                            key=String::clone
                            children=|name| view! { <ResourceTypeRow name /> }
                        />
                    </tbody>
                </table>
            </div>
            {move || undeclared_names.get().into_iter().map(render_undeclared_type).collect_view()}
            <Show when=move || is_adding.get()>
                <NameDialog
                    title="Add a resource type"
                    submit_label="Add"
                    initial_name=suggest_name()
                    on_submit=add_type
                    on_close=move || is_adding.set(false)
                >
                    <p class="note">
                        "Custom types require DominantResourceCalculator, so this also selects it."
                    </p>
                </NameDialog>
            </Show>
        </TitledSection>
    }
}
