//! The values that the connected ResourceManager reports differently from Headroom's analysis.

use headroom_core::base::display::pluralize;
use leptos::prelude::*;

use super::render_diff_table;
use crate::components::{TableColumn, TitledSection};
use crate::state::Workspace;

const COLUMNS: &[TableColumn] = &[
    ("Queue", "wrap-text"),
    ("Value", ""),
    ("ResourceManager", "number"),
    ("Headroom", "number"),
];
const NOTE: &str = "Headroom shows the values after an RM start. They can differ after \
                    refreshQueues or queue auto-creation";

#[component]
pub fn ClusterMismatches() -> impl IntoView {
    let live = Workspace::from_context().app.live;
    move || {
        let rows = live.snapshot.get()?.mismatches.clone();
        if rows.is_empty() {
            return None;
        }
        let differences = pluralize(rows.len(), "different value");
        let title = format!("The ResourceManager reports {differences}");
        Some(view! {
            <TitledSection title note=NOTE>
                {render_diff_table("Mismatches", COLUMNS, rows)}
            </TitledSection>
        })
    }
}
