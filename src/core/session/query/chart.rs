//! Lays out the icicle chart: each queue below its parent, as wide as its effective minimum.
//!
//! Positions range from 0 to 1 across the chart. Knows nothing of drawing.

use crate::QueuePath;
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::capacity::{NominalCapacities, PartitionResources, compute_nominal_capacities};
use crate::resource::VCORES;

/// Hadoop accepts a sum of percentages that differs from 100% by this fraction.
const SUM_TOLERANCE: f64 = 0.0005;

#[derive(Clone, Debug, PartialEq)]
pub struct ChartCell {
    pub content: ChartCellContent,
    /// The queue whose effective minimum this cell is a part of.
    pub parent: QueueId,
    /// 0 for the children of the queue that the chart is zoomed to.
    pub level: usize,
    pub left: f64,
    pub width: f64,
    /// An amount, or a fraction of the partition if that has no nodes.
    pub size: f64,
    /// The fraction of the parent that the chart's full width represents.
    pub scale: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ChartCellContent {
    Queue(QueueId, QueuePath),
    /// This many adjacent siblings, each too narrow to draw.
    Merged(usize),
    Unassigned,
    /// Spans the children of a parent whose effective minimum they exceed. The size is the excess,
    /// if known.
    OverCommitted,
}

/// The part of the tree to lay out.
pub struct ChartScope<'a> {
    pub partition: &'a PartitionResources,
    pub resource: usize,
    pub subtree_root: QueueId,
    pub level_count: usize,
    /// A narrower cell is merged with its narrow neighbors.
    pub min_width: f64,
}

/// Each parent's cells from left to right, in breadth-first order.
pub fn compute_cells(analysis: &Analysis, scope: &ChartScope) -> Vec<ChartCell> {
    let label = &scope.partition.label;
    let nominal_capacities = if scope.partition.total.is_zero() {
        Some(compute_nominal_capacities(
            &analysis.settings,
            label,
            scope.resource,
        ))
    } else {
        None
    };
    // Megabytes and vcores that are lost to rounding are negligible, but a lost GPU is not.
    let rounding_unit = f64::from(nominal_capacities.is_none() && scope.resource <= VCORES);
    let mut layout = ChartLayout {
        analysis,
        scope,
        nominal_capacities,
        rounding_unit,
        cells: Vec::new(),
    };
    layout.add_children(scope.subtree_root, 0, 0.0, 1.0);
    let mut next_index = 0;
    while let Some(cell) = layout.cells.get(next_index) {
        if let ChartCellContent::Queue(id, _) = cell.content
            && cell.level + 1 < scope.level_count
        {
            layout.add_children(id, cell.level + 1, cell.left, cell.width);
        }
        next_index += 1;
    }
    layout.cells
}

/// The edge between two adjacent cells, where a drag moves capacity from one to the other.
#[derive(Clone, Debug, PartialEq)]
pub struct CellBoundary {
    pub left: QueuePath,
    /// `None` for the unassigned capacity.
    pub right: Option<QueuePath>,
    pub level: usize,
    pub position: f64,
    /// The width of the narrower of the two cells.
    pub min_cell_width: f64,
    pub scale: f64,
}

/// The boundaries that are not adjacent to a `locked` queue.
pub fn list_boundaries<'a>(
    cells: &'a [ChartCell],
    locked: &'a [String],
) -> impl Iterator<Item = CellBoundary> + 'a {
    cells
        .array_windows()
        .filter_map(move |[left, right]| find_boundary(left, right, locked))
}

fn find_boundary(left: &ChartCell, right: &ChartCell, locked: &[String]) -> Option<CellBoundary> {
    if left.parent != right.parent {
        return None;
    }
    let right_path = if right.content == ChartCellContent::Unassigned {
        None
    } else {
        Some(get_unlocked_path(right, locked)?)
    };
    Some(CellBoundary {
        left: get_unlocked_path(left, locked)?,
        right: right_path,
        level: right.level,
        position: right.left,
        min_cell_width: left.width.min(right.width),
        scale: right.scale,
    })
}

fn get_unlocked_path(cell: &ChartCell, locked: &[String]) -> Option<QueuePath> {
    let ChartCellContent::Queue(_, path) = &cell.content else {
        return None;
    };
    let is_locked = locked.iter().any(|other| other == path.as_str());
    if is_locked { None } else { Some(path.clone()) }
}

struct ChartLayout<'a> {
    analysis: &'a Analysis,
    scope: &'a ChartScope<'a>,
    /// Replaces the effective minimums if the partition has no resources.
    nominal_capacities: Option<NominalCapacities>,
    /// The amount that each child may lose to rounding.
    rounding_unit: f64,
    cells: Vec<ChartCell>,
}

impl ChartLayout<'_> {
    fn get_queue_capacity(&self, id: QueueId) -> f64 {
        match &self.nominal_capacities {
            Some(capacities) => capacities[id].unwrap_or(0.0),
            None => self.scope.partition.get_effective_min(id)[self.scope.resource] as f64,
        }
    }

    /// `start` and `width` are the extent of the cell of `parent`.
    fn add_children(&mut self, parent: QueueId, level: usize, start: f64, width: f64) {
        let tree = self.analysis.tree();
        let parent_size = self.get_queue_capacity(parent);
        if parent_size <= 0.0 || !tree.has_children(parent) {
            return;
        }
        let children_size: f64 = tree
            .iter_children(parent)
            .map(|id| self.get_queue_capacity(id))
            .sum();
        let full_size = parent_size.max(children_size);
        let build_cell = |content, left, size: f64| ChartCell {
            content,
            parent,
            level,
            left,
            width: width * size / full_size,
            size,
            scale: full_size / parent_size / width,
        };
        let mut left = start;
        for child in tree.iter_children(parent) {
            let size = self.get_queue_capacity(child);
            if size > 0.0 {
                let content = ChartCellContent::Queue(child, tree[child].path.clone());
                let cell = build_cell(content, left, size);
                left += cell.width;
                self.add_queue_cell(cell);
            }
        }

        let tolerance = parent_size * SUM_TOLERANCE;
        let rounding_loss = self.rounding_unit * tree.iter_children(parent).count() as f64;
        let unassigned = parent_size - children_size;
        let excess = children_size - parent_size;
        if unassigned > tolerance + rounding_loss {
            let cell = build_cell(ChartCellContent::Unassigned, left, unassigned);
            self.cells.push(cell);
        } else if excess > tolerance + self.rounding_unit || self.has_reduced_child(parent) {
            let cell = build_cell(ChartCellContent::OverCommitted, start, excess.max(0.0));
            self.cells.push(ChartCell { width, ..cell });
        }
    }

    /// Merges a `cell` that is narrower than `min_width` with the narrow siblings before it.
    fn add_queue_cell(&mut self, mut cell: ChartCell) {
        if cell.width >= self.scope.min_width {
            self.cells.push(cell);
        } else if let Some(last) = self.cells.last_mut()
            && last.parent == cell.parent
            && let ChartCellContent::Merged(count) = &mut last.content
        {
            *count += 1;
            last.width += cell.width;
            last.size += cell.size;
        } else {
            cell.content = ChartCellContent::Merged(1);
            self.cells.push(cell);
        }
    }

    fn has_reduced_child(&self, parent: QueueId) -> bool {
        let partition = self.scope.partition;
        self.analysis.tree().iter_children(parent).any(|child| {
            let step = partition.get_calculation_step(child, self.scope.resource);
            step.is_reduced_by_siblings()
        })
    }
}
