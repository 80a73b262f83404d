//! The icicle chart of guaranteed resources. The core computes its cells.
//!
//! The tree and the sliders offer the same operations, so it is a single image to a screen reader.

mod pointer;
mod rendering;

use headroom_core::QueuePath;
use headroom_core::base::display::{format_percent, get_last_path_segment};
use headroom_core::session::query::chart;
use headroom_core::session::query::chart::ChartScope;
use leptos::prelude::*;
use leptos::{ev, html};

use crate::platform::dom;
use crate::state::Workspace;
use pointer::PointerController;
use rendering::{ChartLayers, OvercommitBadge};

const LEVELS: [LevelBounds; 3] = [
    LevelBounds {
        top: 0.0,
        height: 42.0,
    },
    LevelBounds {
        top: 44.0,
        height: 42.0,
    },
    LevelBounds {
        top: 88.0,
        height: 24.0,
    },
];
/// Narrower cells are merged with their neighbors.
const MIN_CELL_WIDTH_PX: f64 = 4.0;

/// The vertical extent of one level of the chart, in pixels.
#[derive(Clone, Copy)]
struct LevelBounds {
    top: f64,
    height: f64,
}

#[component]
pub fn IcicleChart() -> impl IntoView {
    let workspace = Workspace::from_context();
    let area = NodeRef::<html::Div>::new();
    let width = RwSignal::new(0.0);
    let measure_width = move || {
        if let Some(area) = area.get() {
            width.set(area.client_width().into());
        }
    };
    Effect::new(move |_| measure_width());
    dom::add_window_listener(ev::resize, move |_| untrack(measure_width));
    let zoom_root = workspace.derive_memo(move |session| {
        let tree = session.analysis().tree();
        let id = tree.find_nearest_queue_or_root(&workspace.view.zoom_root.read());
        // A leaf has no children to draw, so the chart zooms to its parent.
        let root_id = match tree[id].parent {
            Some(parent) if !tree.has_children(id) => parent,
            _ => id,
        };
        tree[root_id].path.clone()
    });
    let cells = workspace.derive_memo(move |session| {
        let analysis = session.analysis();
        let partition = analysis.find_partition(&workspace.label.read());
        let subtree_root = analysis.tree().find_queue_by_path(&zoom_root.read());
        let Some((partition, subtree_root)) = partition.zip(subtree_root) else {
            return Vec::new();
        };
        let level_count = if dom::is_mobile_viewport() {
            LEVELS.len() - 1
        } else {
            LEVELS.len()
        };
        let scope = ChartScope {
            partition,
            resource: workspace.resource.get(),
            subtree_root,
            level_count,
            min_width: MIN_CELL_WIDTH_PX / width.get(),
        };
        chart::compute_cells(analysis, &scope)
    });
    let pointer = PointerController::new(workspace, area, cells);
    view! {
        <div class="chart">
            <div class="chart-breadcrumb">
                {move || view! { <ChartBreadcrumb zoom_root=zoom_root.get() /> }.into_any()}
                <OvercommitBadge cells />
            </div>
            <div
                class="chart-area"
                node_ref=area
                role="img"
                aria-label="Chart of the guaranteed resources of each queue"
                class:is-over-handle=move || pointer.is_over_handle()
                on:pointerdown=move |event| pointer.handle_pointer_down(&event)
                on:pointermove=move |event| pointer.handle_pointer_move(&event)
                on:pointerup=move |_| pointer.end_drag(true)
                on:pointercancel=move |_| pointer.end_drag(false)
                on:pointerleave=move |_| pointer.handle_pointer_leave()
                on:dblclick=move |event| pointer.zoom_to_cell(&event)
            >
                <ChartLayers cells width pointer />
            </div>
        </div>
    }
}

/// The name and size of `zoom_root`, after a link to each of its ancestors.
#[component]
fn ChartBreadcrumb(zoom_root: QueuePath) -> impl IntoView {
    let workspace = Workspace::from_context();
    let size = workspace.derive_queue_memo(zoom_root.clone(), move |queue| {
        match workspace.nominal_shares.read().as_ref() {
            Some(shares) => shares[queue.id].map_or_default(format_percent),
            None => workspace.read_selected_resource_type().format_amount(
                queue.partition.get_effective_min(queue.id)[workspace.resource.get()],
            ),
        }
    });
    let render_ancestor = |(dot_index, _): (usize, &str)| {
        let path = QueuePath::from(&zoom_root[..dot_index]);
        let name = get_last_path_segment(&path).to_owned();
        view! {
            <button
                class="link"
                aria-label=format!("Zoom out to {path}")
                on:click=move |_| workspace.view.zoom_root.set(path.clone())
            >
                {name}
            </button>
            <span aria-hidden="true">"›"</span>
        }
    };
    let ancestors = zoom_root
        .match_indices('.')
        .map(render_ancestor)
        .collect_view();
    view! {
        {ancestors}
        <b>{get_last_path_segment(&zoom_root).to_owned()}</b>
        <span class="muted">{size}</span>
    }
}
