//! The cells and draggable boundaries of the capacity chart.

use headroom_core::config::queue_tree::QueueId;
use headroom_core::session::Session;
use headroom_core::session::query::chart;
use headroom_core::session::query::chart::{ChartCell, ChartCellContent, ChartScope};

use crate::support::*;

/// The cells of root's children.
fn compute_top_level_cells(session: &Session, min_width: f64) -> Vec<ChartCell> {
    let analysis = session.analysis();
    let scopes = analysis.find_partition("").map(|partition| ChartScope {
        partition,
        resource: 0,
        subtree_root: QueueId::ROOT,
        level_count: 3,
        min_width,
    });
    scopes
        .iter()
        .flat_map(|scope| chart::compute_cells(analysis, scope))
        .filter(|cell| cell.level == 0)
        .collect()
}

fn list_percent_widths(cells: &[ChartCell]) -> Vec<f64> {
    cells
        .iter()
        .map(|cell| (cell.width * 100.0).round())
        .collect()
}

#[test]
fn unassigned_capacity_has_separate_cell() {
    let queues = TWO_QUEUES.replace("70", "50");
    let session = open_session(&format!("legacy-queue-mode.enabled = false \n {queues}"));
    let cells = compute_top_level_cells(&session, 0.0);
    assert_eq!(list_percent_widths(&cells), [50.0, 30.0, 20.0]);
    std::assert_matches!(cells[2].content, ChartCellContent::Unassigned);
    assert_eq!(chart::list_boundaries(&cells, &[]).count(), 2);
}

#[test]
fn locked_queue_has_no_draggable_boundary() {
    let cells = compute_top_level_cells(&open_session(TWO_QUEUES), 0.0);
    let locked = ["root.b".into()];
    assert_eq!(chart::list_boundaries(&cells, &locked).count(), 0);
}

#[test]
fn cells_below_minimum_width_are_merged() {
    let names: Vec<_> = (0..1000).map(|index| format!("q{index}")).collect();
    let weights: String = names
        .iter()
        .map(|name| format!("\n root.{name}.capacity = 1w"))
        .collect();
    let session = open_session(&format!("root.queues = {}{weights}", names.join(",")));
    let cells = compute_top_level_cells(&session, 0.01);
    assert!(cells.len() <= 100, "{}", cells.len());
    let total_width: f64 = cells.iter().map(|cell| cell.width).sum();
    assert!((total_width - 1.0).abs() < 0.01);
}
