//! The effects of a change on applications, placement, settings and derived limits.
//!
//! Resource changes are shown by the caller.

use headroom_core::base::display::pluralize;
use headroom_core::edit::impact::{Impact, ImpactCategory, ImpactRow};
use leptos::prelude::*;

use crate::components::{PagedTable, TableColumn, render_text_cell};

const COLUMNS: &[TableColumn] = &[
    ("Affected", "wrap-text"),
    ("What changes", "wrap-text"),
    ("Before", "wrap-text"),
    ("After", "wrap-text"),
];

/// `None` if only resources differ.
pub fn render_side_effects(impact: &Impact) -> Option<AnyView> {
    let mut rows = impact.to_rows();
    rows.retain(|row| row.category != ImpactCategory::Resource);
    if rows.is_empty() {
        return None;
    }
    let (derived, direct): (Vec<_>, Vec<_>) = rows
        .into_iter()
        .partition(|row| row.category == ImpactCategory::DerivedLimit);
    let direct_table = (!direct.is_empty())
        .then(|| render_impact_table("Applications, placement and settings", direct));
    let derived_table = (!derived.is_empty()).then(|| {
        let limit_count = pluralize(derived.len(), "limit");
        let summary = format!("{limit_count} that Hadoop derives from these");
        view! {
            <details class="derived-limits">
                <summary>{summary}</summary>
                {render_impact_table("Derived limits", derived)}
            </details>
        }
    });
    let tables = view! {
        {direct_table}
        {derived_table}
    };
    Some(tables.into_any())
}

fn render_impact_table(label: &'static str, rows: Vec<ImpactRow>) -> AnyView {
    let row_count = rows.len();
    let render_row = move |index: usize| {
        let ImpactRow {
            subject,
            attribute,
            before,
            after,
            ..
        } = rows[index].clone();
        let before = before.unwrap_or_else(|| "–".into());
        let after = after.unwrap_or_else(|| "–".into());
        Vec::from([subject, attribute, before, after].map(render_text_cell))
    };
    view! { <PagedTable label columns=COLUMNS count=row_count row=render_row /> }.into_any()
}
