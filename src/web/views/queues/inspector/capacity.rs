//! The queue's capacity on the selected partition, with one row for each resource type.
//!
//! The core parses the input and converts between capacity modes.

use headroom_core::QueuePath;
use headroom_core::config::keys::Key;
use headroom_core::edit::Command;
use headroom_core::model::settings::CapacityValue;
use headroom_core::resource::{MEMORY, ResourceType};
use headroom_core::session::query;
use headroom_core::session::query::CapacityField;
use leptos::prelude::*;

use crate::components::{SegmentedControl, TextField, ToggleSwitch};
use crate::state::Workspace;
use crate::views::amounts::ResourceAmount;
use crate::views::fields::create_edit_handler;

/// Maps the title of each option to its capacity mode.
const CAPACITY_MODES: [(&str, CapacityValue); 3] = [
    ("%", CapacityValue::PERCENT),
    ("weight", CapacityValue::WEIGHT),
    ("abs", CapacityValue::ABSOLUTE),
];

/// The queue and partition that the section edits.
#[derive(Clone, Copy)]
struct CapacityEditTarget {
    path: StoredValue<QueuePath>,
    label: StoredValue<String>,
    /// All resource types have the same capacity mode and, unless it is absolute, the same value.
    is_linked: Memo<bool>,
}

#[component]
pub fn CapacitySection(path: QueuePath, label: String) -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_editable = workspace.derive_queue_memo(path.clone(), |queue| {
        queue
            .analysis
            .settings
            .accepts_capacity(queue.id, &queue.partition.label)
    });
    let is_legacy = workspace.derive_memo(|session| session.analysis().settings.is_legacy_mode());
    // Stored instead of derived, because the values can be briefly equal while the user types.
    let is_unlinked = RwSignal::new(workspace.with_untracked(|session| {
        let settings = &session.analysis().settings;
        settings.tree.find_queue_by_path(&path).is_some_and(|id| {
            !settings.has_uniform_capacity(id, &label) && !settings.is_absolute(id)
        })
    }));
    let is_linked = workspace.derive_queue_memo(path.clone(), move |queue| {
        let settings = &queue.analysis.settings;
        if is_legacy.get() {
            return true;
        }
        !is_unlinked.get()
            && (settings.has_uniform_capacity(queue.id, &queue.partition.label)
                || settings.is_absolute(queue.id))
    });
    let target = CapacityEditTarget {
        path: StoredValue::new(path),
        label: StoredValue::new(label),
        is_linked,
    };
    let set_linked = Callback::new(move |is_on: bool| {
        is_unlinked.set(!is_on);
        if is_on {
            let capacity_mode = match target
                .derive_capacity_value(workspace, MEMORY)
                .get_untracked()
            {
                Some(weight @ CapacityValue::Weight(_)) => weight,
                _ => CapacityValue::PERCENT,
            };
            target.convert_capacity_mode(workspace, None, capacity_mode);
        }
    });
    let grant_access = move |_| {
        workspace.apply_command(&Command::SetAccess {
            queue: target.path.read_value().to_string(),
            label: target.label.get_value(),
            is_allowed: true,
        });
    };
    let render_rows = move || {
        let types = workspace.types.get();
        let is_editable = is_editable.get();
        let render_row = |(resource, resource_type)| {
            view! { <CapacityRow target resource resource_type is_editable /> }
        };
        let resource_types = types.countable_types().iter().cloned();
        resource_types
            .enumerate()
            .map(render_row)
            .collect_view()
            .into_any()
    };
    let lacks_access = move || {
        !is_editable.get()
            && *target.path.read_value() != "root"
            && !target.label.read_value().is_empty()
    };
    view! {
        <section>
            <header>
                <h3 title=Key::Capacity.name()>"Capacity"</h3>
                <Show when=move || is_editable.get() && !is_legacy.get()>
                    <span class="note" aria-hidden="true">
                        "Same for all"
                    </span>
                    <ToggleSwitch
                        label="Same for all resources"
                        is_on=is_linked
                        on_toggle=set_linked
                    />
                </Show>
            </header>
            {render_rows}
            <Show when=lacks_access>
                <p class="note">
                    "This label is not in the queue's accessible-node-labels. "
                    <button class="link" on:click=grant_access>
                        "Grant access"
                    </button>
                </p>
            </Show>
        </section>
    }
}

#[component]
fn CapacityRow(
    target: CapacityEditTarget,
    resource: usize,
    resource_type: ResourceType,
    is_editable: bool,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let amount = workspace.derive_queue_memo(target.path.get_value(), move |queue| {
        if queue.partition.total.is_zero() {
            return None;
        }
        queue
            .partition
            .get_effective_min(queue.id)
            .get(resource)
            .copied()
    });
    let controls = is_editable.then(|| {
        view! { <CapacityControls target resource resource_type=resource_type.clone() /> }
    });
    view! {
        <div class="capacity-row">
            <span title=resource_type.name.clone()>{resource_type.display_name().to_owned()}</span>
            {controls}
            <ResourceAmount resource_type amount />
        </div>
    }
}

#[component]
fn CapacityControls(
    target: CapacityEditTarget,
    resource: usize,
    resource_type: ResourceType,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let share = target.derive_capacity_value(workspace, resource);
    let title = resource_type.display_name().to_owned();
    let on_edit = create_edit_handler(move |text| {
        let field = CapacityField {
            queue: target.path.read_value().to_string(),
            label: target.label.get_value(),
            resource,
            resource_type: &resource_type,
            share: share.get_untracked().unwrap_or(CapacityValue::PERCENT),
            is_linked: target.is_linked.get_untracked(),
        };
        query::parse_capacity_input(field, text)
    });
    let options = workspace.derive_memo(|session| {
        let supported_modes = CAPACITY_MODES.iter().filter(|(_, capacity_mode)| {
            session.version().has_weights_and_vectors()
                || !matches!(capacity_mode, CapacityValue::Weight(_))
        });
        supported_modes
            .map(|(title, _)| (title.to_string(), title.to_string()))
            .collect::<Vec<_>>()
    });
    let get_selected_title = move || {
        let share = share.get();
        let selected_mode = CAPACITY_MODES
            .iter()
            .find(|&&(_, mode)| share.is_some_and(|share| share.has_same_mode(mode)));
        selected_mode.map_or("", |(title, _)| title).to_owned()
    };
    let on_select = Callback::new(move |title: String| {
        if title == untrack(get_selected_title) {
            return;
        }
        let Some(&(_, capacity_mode)) = CAPACITY_MODES.iter().find(|(option, _)| *option == title)
        else {
            return;
        };
        let resource = if target.is_linked.get_untracked() {
            None
        } else {
            Some(resource)
        };
        target.convert_capacity_mode(workspace, resource, capacity_mode);
    });
    view! {
        <TextField
            label=format!("{title} capacity")
            value=Signal::derive(move || share.get().map_or_default(CapacityValue::format_number))
            on_edit
        />
        <SegmentedControl
            label=format!("{title} capacity mode")
            options
            value=Signal::derive(get_selected_title)
            on_select
        />
    }
}

impl CapacityEditTarget {
    fn derive_capacity_value(
        self,
        workspace: Workspace,
        resource: usize,
    ) -> Memo<Option<CapacityValue>> {
        workspace.derive_queue_memo(self.path.get_value(), move |queue| {
            let settings = &queue.analysis.settings;
            (resource < settings.types.len())
                .then(|| settings.get_capacity_value(queue.id, &queue.partition.label, resource))
        })
    }

    /// Converts the capacity of `resource`, or of all resource types if it is `None`.
    fn convert_capacity_mode(
        self,
        workspace: Workspace,
        resource: Option<usize>,
        capacity_mode: CapacityValue,
    ) {
        workspace.apply_command(&Command::ConvertShare {
            queue: self.path.read_value().to_string(),
            label: self.label.get_value(),
            resource,
            capacity_mode,
        });
    }
}
