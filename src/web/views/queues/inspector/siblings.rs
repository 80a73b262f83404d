//! The queue and its siblings: a capacity slider and a lock for each, and the Rebalance menu.
//!
//! The core redistributes the capacity.

use headroom_core::QueuePath;
use headroom_core::base::display::{format_percent, get_last_path_segment, pluralize};
use headroom_core::edit::{Command, RedistributionMode, SiblingGroup};
use headroom_core::model::settings::CapacityValue;
use headroom_core::resource::MEMORY;
use headroom_core::session::query;
use headroom_core::session::query::QueueContext;
use leptos::prelude::*;

use crate::components::{DropdownMenu, Icon, MenuItem, render_breakable_text};
use crate::state::Workspace;
use crate::views::amounts::get_color_class;
use crate::views::queues::QueueActionDispatcher;

/// If there are more siblings, those nearest to the selected queue are shown.
const MAX_VISIBLE_SIBLINGS: usize = 8;

#[component]
pub fn SiblingsSection(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let actions = QueueActionDispatcher::from_context();
    let visible_siblings = workspace.derive_queue_memo(path.clone(), list_nearest_siblings);
    let all_siblings = workspace.derive_queue_memo(path.clone(), |queue| {
        query::list_siblings(queue)
            .into_iter()
            .map(|id| queue.analysis.tree()[id].path.clone())
            .collect::<Vec<_>>()
    });
    let invalid_sum = workspace.derive_queue_memo(path.clone(), |queue| {
        queue
            .analysis
            .find_invalid_capacity_sum(queue.id, &queue.partition.label)
    });
    let render_source_item = move |path: QueuePath| {
        let title = format!("From {}", get_last_path_segment(&path));
        let on_select = move || {
            actions.rebalance_queues(RedistributionMode::SingleSibling(path.to_string()));
        };
        view! { <MenuItem title on_select /> }
    };
    let render_normalize_prompt = move |sum: f64| {
        view! {
            <p class="note">
                {format!("The capacities add up to {}. ", format_percent(sum / 100.0))}
                <button class="link" on:click=move |_| actions.rebalance_siblings()>
                    "Normalize to 100%"
                </button>
            </p>
        }
    };
    let path = StoredValue::new(path);
    let render_source_items = move || {
        let paths = all_siblings.get_untracked();
        paths.into_iter().map(render_source_item).collect_view()
    };
    let render_slider = move |sibling: QueuePath| {
        let is_selected = sibling == *path.read_value();
        view! { <CapacitySlider is_selected path=sibling /> }
    };
    let render_overflow_note = move || {
        let hidden_count = visible_siblings.read().hidden_count;
        (hidden_count > 0).then(|| {
            let text = format!("And {}.", pluralize(hidden_count, "more sibling"));
            view! { <p class="note">{text}</p> }
        })
    };
    let rebalance_proportionally =
        move || actions.rebalance_queues(RedistributionMode::Proportional);
    let rebalance_equally = move || actions.rebalance_queues(RedistributionMode::Equal);
    let is_visible = move || visible_siblings.read().paths.len() > 1 || invalid_sum.get().is_some();
    view! {
        <Show when=is_visible>
            <section>
                <header>
                    <h3>"Siblings"</h3>
                    <DropdownMenu label="Rebalance" shows_label=true>
                        <MenuItem title="In proportion" on_select=rebalance_proportionally />
                        <MenuItem title="Equally" on_select=rebalance_equally />
                        {render_source_items()}
                    </DropdownMenu>
                </header>
                <div class="siblings">
                    <For
                        each=move || visible_siblings.get().paths
                        key=QueuePath::clone
                        children=render_slider
                    />
                </div>
                {render_overflow_note}
                {move || invalid_sum.get().map(render_normalize_prompt)}
            </section>
        </Show>
    }
}

#[derive(Clone, Default, PartialEq)]
struct VisibleSiblings {
    paths: Vec<QueuePath>,
    hidden_count: usize,
}

fn list_nearest_siblings(queue: QueueContext) -> VisibleSiblings {
    let tree = queue.analysis.tree();
    let siblings = query::list_siblings(queue);
    let hidden_count = siblings.len().saturating_sub(MAX_VISIBLE_SIBLINGS);
    let queue_index = siblings.partition_point(|&sibling| sibling < queue.id);
    let first_index = queue_index
        .saturating_sub(MAX_VISIBLE_SIBLINGS / 2)
        .min(hidden_count);
    let paths = siblings[first_index..]
        .iter()
        .take(MAX_VISIBLE_SIBLINGS)
        .map(|&sibling| tree[sibling].path.clone())
        .collect();
    VisibleSiblings {
        paths,
        hidden_count,
    }
}

#[derive(Clone, Default, PartialEq)]
struct SliderState {
    value: f64,
    max_value: f64,
    step: f64,
    text: String,
    color_class: &'static str,
}

#[component]
fn CapacitySlider(path: QueuePath, is_selected: bool) -> impl IntoView {
    let workspace = Workspace::from_context();
    let view = workspace.view;
    let slider_state = workspace.derive_queue_memo(path.clone(), move |queue| {
        compute_slider_state(queue, workspace.resource.get())
    });
    let name = get_last_path_segment(&path).to_owned();
    let path = StoredValue::new(path.to_string());
    let is_locked = Memo::new(move |_| view.locked_queues.read().contains(&path.read_value()));
    // A rejected value changes no signal, so this trigger moves the thumb back.
    let reset_trigger = Trigger::new();
    let handle_input = move |event| {
        workspace.replace_preview(&Command::Resize {
            queue: path.get_value(),
            label: workspace.label.get_untracked(),
            resource: workspace.resource.get_untracked(),
            value: event_target_value(&event).parse().unwrap_or_default(),
            locked: view.locked_queues.get_untracked(),
        });
    };
    let handle_change = move |_| {
        workspace.end_transaction(true);
        reset_trigger.notify();
    };
    let value = move || {
        reset_trigger.track();
        slider_state.read().value
    };
    let format_fill_style = move || {
        let state = slider_state.read();
        let fill_percent = 100.0 * state.value / state.max_value.max(1e-9);
        format!("--fill-percent:{fill_percent:.1}%")
    };
    let render_lock_icon = move || {
        let icon = if is_locked.get() {
            Icon::Lock
        } else {
            Icon::Unlocked
        };
        icon.render_svg()
    };
    view! {
        <div class=move || format!("sibling {}", slider_state.read().color_class)>
            <span class:is-selected=is_selected title=name.clone()>
                {render_breakable_text(&name)}
            </span>
            <input
                type="range"
                aria-label=format!("Share of {name}")
                min="0"
                max=move || slider_state.read().max_value
                step=move || slider_state.read().step
                aria-valuetext=move || slider_state.read().text.clone()
                disabled=is_locked
                prop:value=value
                on:input=handle_input
                on:change=handle_change
                style=format_fill_style
            />
            <span>{move || slider_state.read().text.clone()}</span>
            <button
                class="button quiet square"
                aria-label=format!("Lock {name}")
                title="A locked queue keeps its capacity"
                aria-pressed=move || is_locked.get().to_string()
                on:click=move |_| view.toggle_lock(&path.read_value())
            >
                {render_lock_icon}
            </button>
        </div>
    }
}

fn compute_slider_state(queue: QueueContext, resource: usize) -> SliderState {
    let QueueContext {
        analysis,
        partition,
        id,
    } = queue;
    let share = analysis
        .settings
        .get_capacity_value_or_zero(id, &partition.label, resource);
    let parent = analysis.tree()[id].parent.unwrap_or(id);
    let siblings = SiblingGroup::new(analysis, parent, &partition.label, resource, share);
    let max_value = siblings.compute_slider_max(id);
    let text = match share {
        CapacityValue::Percent(_) => share.format_number() + "%",
        CapacityValue::Weight(_) => share.format_number() + "w",
        CapacityValue::Absolute(amount) => {
            analysis.settings.types[resource].format_amount(amount as i64)
        }
    };
    // Absolute memory is in MB, and its slider moves in steps of 1 GB.
    let is_absolute_memory = matches!(share, CapacityValue::Absolute(_)) && resource == MEMORY;
    let step = if is_absolute_memory { 1024.0 } else { 1.0 };
    SliderState {
        value: share.value(),
        max_value,
        step,
        text,
        color_class: get_color_class(analysis.tree(), id),
    }
}
