//! A table that renders its first rows, and another page of rows on request.

use leptos::prelude::*;

const INITIAL_ROW_COUNT: usize = 50;
const PAGE_SIZE: usize = 500;

/// The title of a column and the CSS class of its cells.
pub type TableColumn = (&'static str, &'static str);

#[component]
pub fn PagedTable(
    label: &'static str,
    columns: &'static [TableColumn],
    count: usize,
    /// Renders the cells of the row at an index.
    #[prop(into)]
    row: Callback<(usize,), Vec<AnyView>>,
) -> impl IntoView {
    let visible_count = RwSignal::new(INITIAL_ROW_COUNT.min(count));
    let render_heading = |&(title, class): &TableColumn| view! { <th class=class>{title}</th> };
    let render_cell = |(content, &(title, class)): (AnyView, &TableColumn)| {
        view! {
            <td class=class data-title=title>
                {content}
            </td>
        }
    };
    let render_row = move |index| {
        let cells = row.run((index,)).into_iter().zip(columns);
        view! { <tr>{cells.map(render_cell).collect_view()}</tr> }
    };
    let show_next_page = move |_| {
        visible_count.set(count.min(visible_count.get_untracked() + PAGE_SIZE));
    };
    let render_more_button = move || {
        let remaining_count = count - visible_count.get();
        if remaining_count == 0 {
            return None;
        }
        let next_count = remaining_count.min(PAGE_SIZE);
        Some(view! {
            <button class="link" on:click=show_next_page>
                {format!("Show {next_count} more of {remaining_count}")}
            </button>
        })
    };
    view! {
        <div class="box paged-table" tabindex="0" role="group" aria-label=label>
            <table>
                <thead>
                    <tr>{columns.iter().map(render_heading).collect_view()}</tr>
                </thead>
                <tbody>{move || (0..visible_count.get()).map(render_row).collect_view()}</tbody>
            </table>
        </div>
        {render_more_button}
    }
    .into_any()
}

pub fn render_text_cell(text: impl Into<String>) -> AnyView {
    super::render_breakable_text(text)
}
