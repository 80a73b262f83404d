//! The parents that have queue auto-creation enabled, each with a link to its templates.

use headroom_core::QueuePath;
use headroom_core::config::keys::Key;
use headroom_core::config::queue_tree::QueueKind;
use headroom_core::session::Session;
use leptos::prelude::*;

use crate::components::TitledSection;
use crate::state::Workspace;
use crate::views::queue_names::render_queue_chip;
use crate::views::queues::PREVIEW_FIELD_ID;

const MAX_VISIBLE_PARENTS: usize = 100;
const EMPTY_MESSAGE: &str = "No queue has auto-creation enabled. To enable it, select a queue in \
                             the Queues tab and see Auto-created queues in the inspector.";

#[derive(Clone, PartialEq)]
struct AutoCreationParent {
    path: QueuePath,
    /// The key that enables auto-creation.
    key: Key,
}

#[component]
pub fn AutoCreationParents() -> impl IntoView {
    let workspace = Workspace::from_context();
    let parents = workspace.derive_memo(list_auto_creation_parents);
    let render_parent = move |AutoCreationParent { path, key }| {
        let chip = render_queue_chip(&path);
        let open_templates = move |_| {
            workspace.view.navigate_to_queue(&path);
            workspace.view.shows_inspector.set(true);
            workspace.view.request_focus(PREVIEW_FIELD_ID.into());
        };
        view! {
            <li>
                {chip} <span class="note" title=key.name()>
                    {key.name().trim_suffix(".enabled")}
                </span> <button class="link" on:click=open_templates>
                    "Templates and preview"
                </button>
            </li>
        }
    };
    view! {
        <TitledSection
            title="Auto-created queues"
            note="Created when an application is placed in a queue that does not exist"
        >
            <ul class="box auto-creation-parents">
                {move || parents.get().into_iter().map(render_parent).collect_view()}
                <Show when=move || parents.read().is_empty()>
                    <li class="muted">{EMPTY_MESSAGE}</li>
                </Show>
            </ul>
        </TitledSection>
    }
}

fn list_auto_creation_parents(session: &Session) -> Vec<AutoCreationParent> {
    let tree = session.analysis().tree();
    let parent_ids = tree.ids().filter(|&id| tree[id].can_auto_create_children());
    let mut parents = Vec::new();
    for id in parent_ids.take(MAX_VISIBLE_PARENTS) {
        let key = match tree[id].kind {
            QueueKind::Managed => Key::AutoCreateChildQueue,
            _ => Key::AutoQueueCreationV2,
        };
        let path = tree[id].path.clone();
        parents.push(AutoCreationParent { path, key });
    }
    parents
}
