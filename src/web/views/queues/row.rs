//! One row of the queue tree: the name, the capacity fields, the amounts and the problem marker.
//!
//! `VirtualList` positions the row.

use headroom_core::QueuePath;
use headroom_core::config::keys::{Key, format_label_key};
use headroom_core::config::queue_tree::QueueRange;
use headroom_core::edit::Command;
use headroom_core::session::query;
use headroom_core::session::query::outline::{OutlineRow, OutlineRowStatus};
use leptos::attr::custom::{CustomAttr, custom_attribute};
use leptos::prelude::*;

use super::columns::TreeColumns;
use super::drag_and_drop::QueueDragState;
use super::keyboard::focus_tree;
use super::name_cell::{QueueNameCell, derive_expanded_state};
use super::row_amounts::RowAmountCells;
use crate::components::RowPosition;
use crate::platform::dom;
use crate::state::Workspace;
use crate::views::amounts::get_color_class;
use crate::views::fields::PropertyField;
use crate::views::problems::render_severity_icon;

/// The `id` of a row element is this prefix followed by the queue path.
pub const ROW_ID_PREFIX: &str = "row-";

#[component]
pub fn QueueRow(
    row: OutlineRow,
    position: RowPosition,
    columns: Memo<TreeColumns>,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let view = workspace.view;
    let path = StoredValue::new(row.path.clone());
    let is_selected = Memo::new(move |_| {
        path.with_value(|path| {
            *workspace.selected_queue.read() == *path
                || view.additional_selection.read().contains(path)
        })
    });
    let drag_state = QueueDragState::from_context();
    let color_class = workspace.derive_queue_memo(row.path.clone(), |queue| {
        get_color_class(queue.analysis.tree(), queue.id)
    });
    let is_expanded = derive_expanded_state(workspace, row.path.clone());
    let class = move || {
        let color_class = color_class.get();
        let selection_class = if is_selected.get() { "is-selected" } else { "" };
        let is_drop_target = drag_state.is_drop_target(&path.read_value());
        let drop_class = if is_drop_target { "is-drop-target" } else { "" };
        position.format_class(&[color_class, selection_class, drop_class].join(" "))
    };
    let handle_click = move |event: web_sys::MouseEvent| {
        if dom::is_field_event(&event) || dom::is_event_within(&event, "button") {
            return;
        }
        handle_row_click(workspace, &path.read_value(), position.index(), &event);
        focus_tree();
    };
    view! {
        <div
            role="row"
            id=format!("{ROW_ID_PREFIX}{}", row.path)
            data-queue=row.path.to_string()
            class=class
            style=move || position.format_style()
            {..build_aria_level_attribute(&row)}
            aria-rowindex=move || position.index() + 2
            aria-selected=move || is_selected.get().to_string()
            aria-expanded=move || is_expanded.get().map(|is_expanded| is_expanded.to_string())
            on:click=handle_click
            on:dblclick=move |_| view.shows_inspector.set(true)
            on:focusin=move |_| view.select_queue(&path.read_value())
        >
            <QueueNameCell row=row.clone() is_expanded />
            <ConfiguredCapacityCells path=row.path.clone() />
            {move || view! { <RowAmountCells path=path.get_value() columns=columns.get() /> }}
            <ProblemMarker path=row.path.clone() is_expanded />
        </div>
    }
}

/// The row of a queue that was removed from the draft, or of a previewed auto-created queue.
#[component]
pub fn PlaceholderRow(
    row: OutlineRow,
    position: RowPosition,
    columns: Memo<TreeColumns>,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let path = StoredValue::new(row.path.clone());
    let is_removed = row.status == OutlineRowStatus::Removed;
    let restore_queue = move |_| {
        let path = path.get_value();
        let command = Command::RestoreQueue {
            queue: path.to_string(),
        };
        if workspace.apply_command(&command) {
            workspace.view.select_queue(&path);
            focus_tree();
        }
    };
    let class = if is_removed {
        "is-removed queue-color-root"
    } else {
        "is-previewed queue-color-root"
    };
    let note = if is_removed {
        "Removed"
    } else {
        "Auto-created preview"
    };
    let restore_button = is_removed.then(|| {
        let label = format!("Restore {}", row.path);
        view! {
            <button class="link" aria-label=label on:click=restore_queue>
                "Restore"
            </button>
        }
    });
    view! {
        <div
            role="row"
            class=move || position.format_class(class)
            data-removed=is_removed.then(|| row.path.to_string())
            data-previewed=(!is_removed).then(|| row.path.to_string())
            style=move || position.format_style()
            {..build_aria_level_attribute(&row)}
            aria-rowindex=move || position.index() + 2
        >
            <QueueNameCell row=row.clone() />
            <div role="gridcell" class="cell merged note">
                {note}
                {restore_button}
            </div>
            {move || view! { <RowAmountCells path=path.get_value() columns=columns.get() /> }}
            <div role="gridcell" class="cell problem-marker" />
        </div>
    }
}

fn handle_row_click(workspace: Workspace, path: &str, index: usize, event: &web_sys::MouseEvent) {
    let view = workspace.view;
    if event.ctrl_key() || event.meta_key() {
        view.toggle_selection(path);
    } else if event.shift_key() {
        let rows = workspace.rows.get_untracked();
        let selected_path = workspace.selected_queue.get_untracked();
        let anchor_index = rows
            .iter()
            .position(|row| row.path == selected_path)
            .unwrap_or(index);
        let first_index = anchor_index.min(index);
        let last_index = anchor_index.max(index);
        let range = rows.into_iter().take(last_index + 1).skip(first_index);
        view.extend_selection(path, range.map(|row| row.path));
    } else {
        view.select_queue(path);
        // Rows have no fields on a mobile viewport, so the inspector opens instead.
        if dom::is_mobile_viewport() && !dom::is_event_within(event, ".expand-toggle") {
            view.shows_inspector.set(true);
        }
    }
}

/// Leptos has no method for this attribute.
fn build_aria_level_attribute(row: &OutlineRow) -> CustomAttr<&'static str, usize> {
    custom_attribute("aria-level", row.depth + 1)
}

/// The relation of a queue to the selected partition.
#[derive(Clone, Default, PartialEq)]
struct PartitionAccess {
    label: String,
    accepts_capacity: bool,
    has_access: bool,
}

#[component]
fn ConfiguredCapacityCells(path: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let partition_access = workspace.derive_queue_memo(path.clone(), |queue| {
        let settings = &queue.analysis.settings;
        let label = &queue.partition.label;
        PartitionAccess {
            label: label.clone(),
            accepts_capacity: settings.accepts_capacity(queue.id, label),
            has_access: settings.resolve_label_access(queue.id).allows_label(label),
        }
    });
    move || {
        let PartitionAccess {
            label,
            accepts_capacity,
            has_access,
        } = partition_access.get();
        if !accepts_capacity {
            return view! {
                <div role="gridcell" class="cell merged note">
                    {(!has_access).then(|| format!("No access to {label}"))}
                </div>
            }
            .into_any();
        }
        let render_field = |key: Key, title, class| {
            view! {
                <div role="gridcell" class=class>
                    <PropertyField
                        key=Some(key)
                        names=vec![format_label_key(&path, &label, key)]
                        label=format!("{title} of {path}")
                        placeholder=key.info().default
                        is_in_grid=true
                    />
                </div>
            }
        };
        view! {
            {render_field(Key::Capacity, "Capacity", "cell capacity")}
            {render_field(Key::MaximumCapacity, "Maximum capacity", "cell max-capacity")}
        }
        .into_any()
    }
}

/// The most severe problem of the queue, or of its whole subtree while it is collapsed.
#[component]
fn ProblemMarker(path: QueuePath, is_expanded: Memo<Option<bool>>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let most_severe = workspace.derive_memo(move |session| {
        let tree = session.analysis().tree();
        let id = tree.find_queue_by_path(&path)?;
        let queues = if is_expanded.get() == Some(false) {
            tree.get_subtree_ids(id)
        } else {
            QueueRange::from_id(id)
        };
        query::find_most_severe_diagnostic(session, queues)
            .map(|diagnostic| (diagnostic.code.severity(), diagnostic.message))
    });
    let render_marker = move |(severity, message)| {
        view! {
            <span title=message on:click=move |_| workspace.view.shows_problems.set(true)>
                {render_severity_icon(severity)}
            </span>
        }
    };
    view! {
        <div role="gridcell" class="cell problem-marker">
            {move || most_severe.get().map(render_marker)}
        </div>
    }
}
