//! Pointer input in the chart: hovering, selecting, zooming and dragging a boundary.
//!
//! Renders nothing.

use headroom_core::QueuePath;
use headroom_core::config::queue_tree::QueueId;
use headroom_core::edit::Command;
use headroom_core::session::query::chart::{
    CellBoundary, ChartCell, ChartCellContent, list_boundaries,
};
use leptos::prelude::*;
use leptos::{ev, html};
use web_sys::{MouseEvent, PointerEvent};

use super::LEVELS;
use crate::platform::dom;
use crate::state::Workspace;

/// Half the width of a drag handle's hit area.
const HIT_RADIUS_PX: f64 = 12.0;
const MIN_HIT_RADIUS_PX: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct PointerController {
    workspace: Workspace,
    area: NodeRef<html::Div>,
    cells: Memo<Vec<ChartCell>>,
    position: RwSignal<Option<PointerPosition>>,
    drag: RwSignal<Option<DragState>>,
    /// The command to preview in the next frame. Pointer events can arrive several times a frame.
    pending_command: StoredValue<Option<Command>>,
}

#[derive(Clone, Copy, PartialEq)]
struct PointerPosition {
    /// From 0 to 1 across the chart.
    x: f64,
    level: usize,
    /// The width of the chart, in pixels.
    width: f64,
}

#[derive(Clone)]
struct DragState {
    boundary: CellBoundary,
    start_x: f64,
    parent: QueueId,
}

/// The cells that the tooltip describes, and its position.
pub struct TooltipTarget {
    pub contents: Vec<ChartCellContent>,
    pub x: f64,
    pub level: usize,
    /// `parent` and `left` distinguish cells with equal content.
    parent: QueueId,
    left: Option<f64>,
}

impl TooltipTarget {
    pub fn contains_cell(&self, cell: &ChartCell) -> bool {
        cell.parent == self.parent && self.left.is_none_or(|left| left == cell.left)
    }
}

impl PointerController {
    pub fn new(
        workspace: Workspace,
        area: NodeRef<html::Div>,
        cells: Memo<Vec<ChartCell>>,
    ) -> Self {
        let pointer = Self {
            workspace,
            area,
            cells,
            position: RwSignal::new(None),
            drag: RwSignal::new(None),
            pending_command: StoredValue::new(None),
        };
        dom::add_window_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                pointer.end_drag(false);
            }
        });
        pointer
    }

    pub fn is_over_handle(self) -> bool {
        self.drag.read().is_some()
            || self
                .position
                .get()
                .is_some_and(|position| self.find_boundary_at(position).is_some())
    }

    pub fn find_hovered_queue(self) -> Option<QueuePath> {
        if let Some(drag) = self.drag.read().as_ref() {
            return Some(drag.boundary.left.clone());
        }
        let cell = self.find_cell_at(self.position.get()?)?;
        match cell.content {
            ChartCellContent::Queue(_, path) => Some(path),
            _ => None,
        }
    }

    /// The hovered cell, or both neighbors of the boundary during a drag.
    pub fn find_tooltip_target(self) -> Option<TooltipTarget> {
        let position = self.position.get()?;
        let Some(drag) = self.drag.get() else {
            let cell = self.find_cell_at(position)?;
            return Some(TooltipTarget {
                contents: vec![cell.content],
                x: position.x,
                level: position.level,
                parent: cell.parent,
                left: Some(cell.left),
            });
        };
        let build_queue_content = |path: QueuePath| {
            let id = self
                .workspace
                .with_untracked(|session| session.analysis().tree().find_queue_by_path(&path))?;
            Some(ChartCellContent::Queue(id, path))
        };
        let left_content = build_queue_content(drag.boundary.left)?;
        let right_content = match drag.boundary.right {
            Some(path) => build_queue_content(path)?,
            None => ChartCellContent::Unassigned,
        };
        Some(TooltipTarget {
            contents: vec![left_content, right_content],
            x: position.x,
            level: drag.boundary.level,
            parent: drag.parent,
            left: None,
        })
    }

    pub fn handle_pointer_down(self, event: &PointerEvent) {
        let Some(position) = self.compute_position(event) else {
            return;
        };
        if event.button() != 0 || !dom::commit_focused_field() {
            return;
        }
        let Some(cell) = untrack(|| self.find_cell_at(position)) else {
            return;
        };
        if let Some(boundary) = untrack(|| self.find_boundary_at(position)) {
            if let Some(area) = self.area.get_untracked() {
                area.set_pointer_capture(event.pointer_id()).ok();
            }
            self.position.set(Some(position));
            self.drag.set(Some(DragState {
                boundary,
                start_x: position.x,
                parent: cell.parent,
            }));
        } else if let ChartCellContent::Queue(_, path) = cell.content {
            self.workspace.view.navigate_to_queue(&path);
        }
    }

    pub fn handle_pointer_move(self, event: &PointerEvent) {
        let position = self.compute_position(event);
        self.position.set(position);
        let Some((position, drag)) = position.zip(self.drag.get_untracked()) else {
            return;
        };
        let boundary = drag.boundary;
        let command = Command::TransferCapacity {
            left: boundary.left.to_string(),
            right: boundary.right.map(|right| right.to_string()),
            label: self.workspace.label.get_untracked(),
            resource: self.workspace.resource.get_untracked(),
            fraction: (position.x - drag.start_x) * boundary.scale,
            is_fine_step: event.alt_key(),
        };
        // If a command was already pending, its frame has been requested.
        let needs_frame = self
            .pending_command
            .try_update_value(|pending| pending.replace(command).is_none());
        if needs_frame == Some(true) {
            request_animation_frame(move || self.preview_pending_command());
        }
    }

    pub fn end_drag(self, should_commit: bool) {
        if self.drag.with_untracked(Option::is_some) {
            self.preview_pending_command();
            self.drag.set(None);
            self.workspace.end_transaction(should_commit);
        }
    }

    pub fn handle_pointer_leave(self) {
        self.position.set(None);
    }

    /// Zooms to the cell's queue, or to its parent if the cell is not a single queue.
    pub fn zoom_to_cell(self, event: &MouseEvent) {
        let Some(position) = self.compute_position(event) else {
            return;
        };
        let Some(cell) = untrack(|| self.find_cell_at(position)) else {
            return;
        };
        let id = match cell.content {
            ChartCellContent::Queue(id, _) => id,
            _ => cell.parent,
        };
        let path = self
            .workspace
            .with_untracked(|session| session.analysis().tree()[id].path.clone());
        self.workspace.view.zoom_root.set(path);
    }

    fn preview_pending_command(self) {
        if let Some(Some(command)) = self.pending_command.try_update_value(Option::take) {
            self.workspace.replace_preview(&command);
        }
    }

    fn compute_position(self, event: &MouseEvent) -> Option<PointerPosition> {
        let bounds = self.area.get_untracked()?.get_bounding_client_rect();
        let offset_x = f64::from(event.client_x()) - bounds.left();
        let offset_y = f64::from(event.client_y()) - bounds.top();
        let width = bounds.width();
        Some(PointerPosition {
            x: (offset_x / width).clamp(0.0, 1.0),
            level: LEVELS
                .iter()
                .rposition(|level| offset_y >= level.top)
                .unwrap_or(0),
            width,
        })
    }

    fn find_cell_at(self, position: PointerPosition) -> Option<ChartCell> {
        let contains_position = |cell: &&ChartCell| {
            cell.level == position.level
                && (cell.left..=cell.left + cell.width).contains(&position.x)
        };
        self.cells.read().iter().find(contains_position).cloned()
    }

    /// Boundaries cannot be dragged on a mobile viewport.
    fn find_boundary_at(self, position: PointerPosition) -> Option<CellBoundary> {
        let cells = self.cells.read();
        let locked = self.workspace.view.locked_queues.read();
        let is_near = |boundary: &CellBoundary| {
            // The middle third of a narrow cell remains available for selecting it.
            let hit_radius = (HIT_RADIUS_PX / position.width)
                .min(boundary.min_cell_width / 3.0)
                .max(MIN_HIT_RADIUS_PX / position.width);
            boundary.level == position.level && (boundary.position - position.x).abs() <= hit_radius
        };
        let boundary = list_boundaries(&cells, &locked).find(is_near)?;
        if dom::is_mobile_viewport() {
            None
        } else {
            Some(boundary)
        }
    }
}
