//! A scrolling list of equally high rows, of which only the visible ones are in the DOM.
//!
//! Rows may be nested. The ancestors of the top row stay pinned above it.

use std::hash::Hash;

use leptos::prelude::*;
use leptos::{ev, html};
use web_sys::Element;

use crate::platform::dom;

const OVERSCAN_ROWS: usize = 4;
const MAX_PINNED_ROWS: usize = 4;
/// In CSS pixels. Used until the first measurement.
const ESTIMATED_ROW_HEIGHT: f64 = 28.0;

/// The position of a row. The row element must use `format_class` and `format_style`.
#[derive(Clone, Copy)]
pub struct RowPosition(Memo<RowLayout>);

impl RowPosition {
    pub fn index(self) -> usize {
        self.0.get().index
    }

    pub fn format_class(self, extra_classes: &str) -> String {
        let is_pinned = self.0.get().pinned_level.is_some();
        let pinned_class = if is_pinned { "is-pinned" } else { "" };
        format!("virtual-row {pinned_class} {extra_classes}")
    }

    pub fn format_style(self) -> String {
        let layout = self.0.get();
        format!(
            "--row-index:{}",
            layout.pinned_level.unwrap_or(layout.index)
        )
    }
}

#[component]
pub fn VirtualList<T, V>(
    rows: Memo<Vec<T>>,
    depth: fn(&T) -> usize,
    /// The index of a row that is scrolled into view when this changes. That row is rendered even
    /// outside the viewport, so that it keeps the focus.
    #[prop(into, optional)]
    current: Signal<Option<usize>>,
    /// Makes the list focusable with Tab, if the keyboard could not scroll it otherwise.
    #[prop(optional)]
    is_tab_stop: bool,
    row: impl Fn(T, RowPosition) -> V + Clone + Send + Sync + 'static,
) -> impl IntoView
where
    T: Clone + Eq + Hash + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let scroller = NodeRef::<html::Div>::new();
    let viewport = RwSignal::new(RowViewport::new(0.0, ESTIMATED_ROW_HEIGHT));
    let update_viewport = move || {
        if let Some(scroller) = scroller.get_untracked()
            && let Some(row_height) = measure_row_height(&scroller, rows)
        {
            let measured = RowViewport::new(f64::from(scroller.scroll_top()), row_height);
            if viewport.get_untracked() != measured {
                viewport.set(measured);
            }
        }
    };
    dom::add_window_listener(ev::resize, move |_| update_viewport());
    Effect::new(move || {
        if let Some(index) = current.get()
            && let Some(scroller) = scroller.get()
            && let Some(row_height) = measure_row_height(&scroller, rows)
        {
            let row_depth = rows.read_untracked().get(index).map_or(0, depth);
            scroll_to_row(&scroller, index, row_depth, row_height);
        }
    });

    let visible_rows = Memo::new(move |_| {
        compute_visible_rows(&rows.read(), depth, viewport.get(), current.get())
    });
    let list_items = move || -> Vec<T> {
        let visible_rows = visible_rows.read();
        visible_rows.iter().map(|row| row.item.clone()).collect()
    };
    let render_item = move |item: T| {
        let key = item.clone();
        let layout = Memo::new(move |_| {
            let visible_rows = visible_rows.read();
            let visible_row = visible_rows.iter().find(|row| row.item == key);
            visible_row.map_or_default(|row| row.layout)
        });
        row(item, RowPosition(layout))
    };
    view! {
        <div
            class="virtual-list"
            role="rowgroup"
            tabindex=if is_tab_stop { "0" } else { "-1" }
            node_ref=scroller
            on:scroll=move |_| update_viewport()
        >
            <div style=move || format!("--row-count:{}", rows.read().len())>
                <For each=list_items key=T::clone children=render_item />
            </div>
        </div>
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct RowLayout {
    index: usize,
    /// The position among the pinned rows, which equals the depth of the row.
    pinned_level: Option<usize>,
}

#[derive(PartialEq)]
struct VisibleRow<T> {
    item: T,
    layout: RowLayout,
}

/// The scroll position and the window height, in rows.
#[derive(Clone, Copy, PartialEq)]
struct RowViewport {
    first_index: usize,
    is_first_row_clipped: bool,
    row_count: usize,
}

impl RowViewport {
    fn new(scroll_top: f64, row_height: f64) -> Self {
        let scrolled_rows = scroll_top / row_height;
        Self {
            first_index: scrolled_rows as usize,
            is_first_row_clipped: scrolled_rows.fract() > 0.0,
            row_count: (dom::read_window_height() / row_height) as usize,
        }
    }
}

/// Returns `None` while the list is empty or not laid out.
fn measure_row_height<T: Send + Sync + 'static>(
    scroller: &Element,
    rows: Memo<Vec<T>>,
) -> Option<f64> {
    let content_height = scroller.first_element_child()?.client_height();
    let row_height = f64::from(content_height) / rows.read_untracked().len() as f64;
    (row_height >= 1.0).then_some(row_height)
}

/// Scrolls by the least distance that shows the row at `index` below its pinned ancestors.
fn scroll_to_row(scroller: &Element, index: usize, depth: usize, row_height: f64) {
    let pinned_count = depth.min(MAX_PINNED_ROWS);
    let max_scroll_top = index.saturating_sub(pinned_count) as f64 * row_height;
    let min_scroll_top = (index + 1) as f64 * row_height - f64::from(scroller.client_height());
    // `clamp` would panic in a short list, where the minimum exceeds the maximum.
    let scroll_top = f64::from(scroller.scroll_top())
        .max(min_scroll_top)
        .min(max_scroll_top);
    scroller.set_scroll_top(scroll_top.round() as i32);
}

/// The rows to render, in index order: those near `viewport`, the pinned ones and the current one.
fn compute_visible_rows<T: Clone>(
    rows: &[T],
    depth: fn(&T) -> usize,
    mut viewport: RowViewport,
    current_index: Option<usize>,
) -> Vec<VisibleRow<T>> {
    viewport.first_index = viewport.first_index.min(rows.len().saturating_sub(1));
    let pinned_indexes = find_pinned_indexes(rows, depth, viewport);
    let start = viewport.first_index.saturating_sub(OVERSCAN_ROWS);
    let end = viewport.first_index + viewport.row_count + OVERSCAN_ROWS;

    let mut indexes: Vec<_> = (start..end.min(rows.len()))
        .chain(pinned_indexes.into_iter().flatten())
        .chain(current_index.filter(|&index| index < rows.len()))
        .collect();
    indexes.sort_unstable();
    indexes.dedup();

    let build_row = |index: usize| VisibleRow {
        item: rows[index].clone(),
        layout: RowLayout {
            index,
            pinned_level: pinned_indexes
                .iter()
                .position(|&pinned| pinned == Some(index)),
        },
    };
    indexes.into_iter().map(build_row).collect()
}

/// The index of the pinned row at each level.
fn find_pinned_indexes<T>(
    rows: &[T],
    depth: fn(&T) -> usize,
    viewport: RowViewport,
) -> [Option<usize>; MAX_PINNED_ROWS] {
    let mut pinned_indexes = [None; MAX_PINNED_ROWS];
    for (level, pinned_index) in pinned_indexes.iter_mut().enumerate() {
        // Each pinned row covers one row of the list, and is an ancestor of the row below that.
        let covered_index = viewport.first_index + level;
        let next_row = rows.get(covered_index + 1);
        if next_row.is_none_or(|row| depth(row) <= level) {
            break;
        }
        let ancestor_index = rows[..=covered_index]
            .iter()
            .rposition(|row| depth(row) == level);
        // An ancestor that is already at this position needs no pinning.
        let unpinned_start = covered_index + usize::from(viewport.is_first_row_clipped);
        *pinned_index = ancestor_index.filter(|&index| index < unpinned_start);
    }
    pinned_indexes
}
