//! Renders the cells of the chart. Handles no input.
//!
//! A cell that is wide enough for a name is an element. All narrower cells share a few SVG paths.

use std::collections::BTreeMap;
use std::fmt::Write;

use headroom_core::base::display::{format_decimal, format_percent, pluralize};
use headroom_core::model::analysis::Analysis;
use headroom_core::resource::ResourceType;
use headroom_core::session::query::chart::{
    CellBoundary, ChartCell, ChartCellContent, list_boundaries,
};
use leptos::prelude::*;

use super::pointer::{PointerController, TooltipTarget};
use super::{LEVELS, LevelBounds};
use crate::state::Workspace;
use crate::views::amounts::get_color_class;

const MIN_ELEMENT_WIDTH_PX: f64 = 28.0;
const CHAR_WIDTH_PX: f64 = 6.4;
/// Wide enough for the bold face of common system fonts.
const NAME_CHAR_WIDTH_PX: f64 = 7.6;
const PADDING_PX: f64 = 10.0;

/// Converts cells to text and pixel positions.
struct CellRenderer<'a> {
    analysis: &'a Analysis,
    /// `None` if the partition has no nodes, in which case sizes are fractions of it.
    resource_type: Option<ResourceType>,
    /// The width of the chart, in pixels.
    width: f64,
}

/// The rectangle of a cell, in pixels.
struct CellBounds {
    left: i32,
    top: i32,
    width: i32,
    height: i32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CellClasses {
    color: &'static str,
    level: &'static str,
}

#[component]
pub fn ChartLayers(
    cells: Memo<Vec<ChartCell>>,
    width: RwSignal<f64>,
    pointer: PointerController,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let with_renderer = move |render: &dyn Fn(&CellRenderer, &[ChartCell]) -> AnyView| {
        let cells = cells.read();
        let width = width.get();
        let has_nodes = workspace.nominal_shares.read().is_none();
        let resource_type = has_nodes.then(|| workspace.read_selected_resource_type());
        workspace.with_untracked(|session| {
            let renderer = CellRenderer {
                analysis: session.analysis(),
                resource_type,
                width,
            };
            render(&renderer, &cells)
        })
    };
    let render_narrow_cells =
        move || with_renderer(&|renderer, cells| renderer.render_narrow_cells(cells));
    let render_wide_cells =
        move || with_renderer(&|renderer, cells| renderer.render_wide_cells(cells));
    let render_selection = move || {
        let selected_path = workspace.selected_queue.get();
        with_renderer(&|renderer, cells| renderer.render_selection(cells, &selected_path))
    };
    let render_handles = move || {
        let cells = cells.read();
        let locked = workspace.view.locked_queues.read();
        let active_paths = [
            Some(workspace.selected_queue.get()),
            pointer.find_hovered_queue(),
        ];
        let is_visible = |boundary: &CellBoundary| {
            active_paths.contains(&Some(boundary.left.clone()))
                || (boundary.right.is_some() && active_paths.contains(&boundary.right))
        };
        let render_handle = |boundary: CellBoundary| {
            let level = LEVELS[boundary.level];
            let left = boundary.position * width.get();
            let top = level.top + level.height / 2.0;
            view! { <div class="chart-handle" style=format!("left:{left:.1}px;top:{top}px") /> }
        };
        list_boundaries(&cells, &locked)
            .filter(is_visible)
            .map(render_handle)
            .collect_view()
    };
    let render_tooltip = move || {
        let target = pointer.find_tooltip_target();
        with_renderer(&|renderer, cells| {
            target
                .as_ref()
                .map(|target| renderer.render_tooltip(cells, target))
                .into_any()
        })
    };
    view! {
        <svg aria-hidden="true">{render_narrow_cells}</svg>
        {render_wide_cells}
        {render_selection}
        {render_handles}
        {render_tooltip}
    }
}

/// Names the queue whose children exceed it, or counts such queues if `cells` has several.
#[component]
pub fn OvercommitBadge(cells: Memo<Vec<ChartCell>>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let describe_overcommits = move || {
        let cells = cells.read();
        let mut overcommits = cells
            .iter()
            .filter(|cell| cell.content == ChartCellContent::OverCommitted);
        let cell = overcommits.next()?;
        let count = 1 + overcommits.count();
        if count > 1 {
            return Some(format!("{count} queues are overcommitted"));
        }
        let name = workspace
            .with_untracked(|session| session.analysis().tree()[cell.parent].name().to_owned());
        if cell.size <= 0.0 {
            return Some(format!("{name} is overcommitted"));
        }
        let has_nodes = workspace.nominal_shares.read().is_none();
        let resource_type = has_nodes.then(|| workspace.read_selected_resource_type());
        let excess = format_cell_size(resource_type.as_ref(), cell.size);
        Some(format!("{name} is over by {excess}"))
    };
    move || {
        describe_overcommits().map(|text| view! { <span class="overcommit-badge">{text}</span> })
    }
}

impl CellRenderer<'_> {
    fn needs_dom_element(&self, cell: &ChartCell) -> bool {
        cell.width * self.width >= MIN_ELEMENT_WIDTH_PX
            || matches!(
                cell.content,
                ChartCellContent::Unassigned | ChartCellContent::OverCommitted
            )
    }

    /// Leaves a gap between `cell` and its neighbors.
    fn compute_bounds(&self, cell: &ChartCell) -> CellBounds {
        let level = LEVELS[cell.level];
        let width = cell.width * self.width;
        let gap = if width >= MIN_ELEMENT_WIDTH_PX {
            2.0
        } else {
            1.0_f64.min(width / 2.0)
        };
        // Rounding the edges, not the width, keeps the gaps even.
        let left = (cell.left * self.width).round();
        let right = ((cell.left + cell.width) * self.width).round();
        CellBounds {
            left: (left + (gap / 2.0).floor()) as i32,
            top: level.top as i32,
            width: (right - left - gap).max(1.0).round() as i32,
            height: level.height as i32,
        }
    }

    fn format_position_style(&self, cell: &ChartCell) -> String {
        let CellBounds {
            left,
            top,
            width,
            height,
        } = self.compute_bounds(cell);
        format!("left:{left}px;top:{top}px;--cell-width:{width}px;height:{height}px")
    }

    fn compute_css_classes(&self, cell: &ChartCell) -> CellClasses {
        let tree = self.analysis.tree();
        let color = match cell.content {
            ChartCellContent::Queue(id, _) => get_color_class(tree, id),
            ChartCellContent::Merged(_) => get_color_class(tree, cell.parent),
            ChartCellContent::Unassigned => "is-unassigned",
            ChartCellContent::OverCommitted => "is-over-committed",
        };
        let level = ["level-0", "level-1", "level-2"][cell.level];
        CellClasses { color, level }
    }

    fn format_size(&self, size: f64) -> String {
        format_cell_size(self.resource_type.as_ref(), size)
    }

    /// Breaks a `name` that is wider than `cell` at the separator nearest to its middle.
    fn wrap_queue_name(&self, name: &str, cell: &ChartCell) -> String {
        let mut wrapped_name = name.to_owned();
        let is_too_wide =
            name.len() as f64 * NAME_CHAR_WIDTH_PX + PADDING_PX > cell.width * self.width;
        if is_too_wide
            && let Some((index, _)) = name
                .match_indices(['_', '-'])
                .min_by_key(|(index, _)| (2 * index + 2).abs_diff(name.len()))
        {
            wrapped_name.insert(index + 1, '\n');
        }
        wrapped_name
    }

    /// The first of `candidates` that fits in `cell`, or an empty string.
    fn find_fitting_text(&self, cell: &ChartCell, candidates: &[String]) -> String {
        let fits_cell = |text: &&String| {
            text.chars().count() as f64 * CHAR_WIDTH_PX + PADDING_PX <= cell.width * self.width
        };
        candidates
            .iter()
            .find(fits_cell)
            .cloned()
            .unwrap_or_default()
    }

    fn format_cell_title(&self, cell: &ChartCell) -> String {
        match cell.content {
            ChartCellContent::Queue(id, _) => {
                self.wrap_queue_name(self.analysis.tree()[id].name(), cell)
            }
            ChartCellContent::Merged(count) => self.find_fitting_text(cell, &[format!("+{count}")]),
            ChartCellContent::Unassigned => {
                let size = self.format_size(cell.size);
                self.find_fitting_text(cell, &[format!("{size} unassigned"), size])
            }
            // This cell is an outline around other cells, so a title would cover their names.
            ChartCellContent::OverCommitted => String::new(),
        }
    }

    fn describe_overcommit(&self, excess: f64) -> String {
        if excess > 0.0 {
            format!("Over by {}", self.format_size(excess))
        } else {
            "Overcommitted".into()
        }
    }

    /// The size of a queue's `cell`, in the longest format that fits.
    fn format_size_label(&self, cell: &ChartCell) -> String {
        let size = self.format_size(cell.size);
        if self.resource_type.is_none() || cell.level > 0 {
            return self.find_fitting_text(cell, &[size]);
        }
        let percent = format_decimal(100.0 * cell.width * cell.scale, 1);
        self.find_fitting_text(cell, &[format!("{size} · {percent}%"), size])
    }

    fn render_cell_element(&self, cell: &ChartCell) -> impl IntoView + use<> {
        let CellClasses { color, level } = self.compute_css_classes(cell);
        let path = get_queue_path(cell).map(str::to_owned);
        let details = if path.is_some() {
            self.format_size_label(cell)
        } else {
            String::new()
        };
        view! {
            <div
                class=format!("chart-cell {color} {level}")
                style=self.format_position_style(cell)
                data-cell=path
                data-title=self.format_cell_title(cell)
                data-details=details
            />
        }
    }

    fn render_wide_cells(&self, cells: &[ChartCell]) -> AnyView {
        cells
            .iter()
            .filter(|cell| self.needs_dom_element(cell))
            .map(|cell| self.render_cell_element(cell))
            .collect_view()
            .into_any()
    }

    fn render_narrow_cells(&self, cells: &[ChartCell]) -> AnyView {
        let mut svg_paths = BTreeMap::<CellClasses, String>::new();
        for cell in cells.iter().filter(|cell| !self.needs_dom_element(cell)) {
            let CellBounds {
                left,
                top,
                width,
                height,
            } = self.compute_bounds(cell);
            let path_data = svg_paths.entry(self.compute_css_classes(cell)).or_default();
            write!(path_data, "M{left} {top}h{width}v{height}h-{width}z").ok();
        }
        let render_path = |(CellClasses { color, level }, path_data): (CellClasses, String)| {
            view! { <path class=format!("{color} {level}") d=path_data /> }
        };
        svg_paths
            .into_iter()
            .map(render_path)
            .collect_view()
            .into_any()
    }

    fn render_selection(&self, cells: &[ChartCell], selected_path: &str) -> AnyView {
        let selected_cell = cells
            .iter()
            .find(|cell| get_queue_path(cell) == Some(selected_path));
        let outline = selected_cell.map(|cell| {
            view! { <div class="chart-selection" style=self.format_position_style(cell) /> }
        });
        outline.into_any()
    }

    fn render_tooltip(&self, cells: &[ChartCell], target: &TooltipTarget) -> impl IntoView + use<> {
        let describe_content = |content: &ChartCellContent| {
            let cell = cells
                .iter()
                .find(|cell| cell.content == *content && target.contains_cell(cell));
            // A drag can reduce a queue to 0, which removes its cell.
            let size = cell.map_or(0.0, |cell| cell.size);
            let size_text = self.format_size(size);
            match *content {
                ChartCellContent::Queue(id, _) => {
                    format!("{} {size_text}", self.analysis.tree()[id].name())
                }
                ChartCellContent::Merged(count) => {
                    format!("{} with {size_text}", pluralize(count, "queue"))
                }
                ChartCellContent::Unassigned => format!("{size_text} unassigned"),
                ChartCellContent::OverCommitted => self.describe_overcommit(size),
            }
        };
        let descriptions: Vec<_> = target.contents.iter().map(describe_content).collect();
        let LevelBounds { top, height } = LEVELS[target.level];
        let style = format!(
            "left:{:.0}px;top:{}px;translate:-{:.0}%",
            target.x * self.width,
            top + height + 4.0,
            target.x * 100.0
        );
        view! {
            <div class="chart-tooltip" style=style>
                {descriptions.join("  ·  ")}
            </div>
        }
    }
}

/// Without a `resource_type`, `size` is a fraction of the partition.
fn format_cell_size(resource_type: Option<&ResourceType>, size: f64) -> String {
    match resource_type {
        Some(resource_type) => resource_type.format_amount(size as i64),
        None => format_percent(size),
    }
}

fn get_queue_path(cell: &ChartCell) -> Option<&str> {
    match &cell.content {
        ChartCellContent::Queue(_, path) => Some(path.as_str()),
        _ => None,
    }
}
