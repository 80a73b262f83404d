//! The table of leaf queues whose guaranteed or maximum resources differ from the baseline.

use headroom_core::base::display::pluralize;
use headroom_core::resource::ResourceType;
use headroom_core::rollout::{CapacityDiff, CapacityDiffTable, EffectiveBounds};
use leptos::prelude::*;

use crate::components::{PagedTable, TableColumn, TitledSection, render_breakable_text};
use crate::state::Workspace;
use crate::views::amounts::{ResourceAmount, render_static_amount};
use crate::views::cluster::AddNodesForm;
use crate::views::pickers::{PartitionPicker, ResourcePicker};

const COLUMNS: &[TableColumn] = &[
    ("Queue", "wrap-text"),
    ("Before", "number"),
    ("After", "number"),
    ("Change", "number"),
    ("Loss or gain", "delta-bar"),
    ("Maximum before", "number wide-column"),
    ("Maximum after", "number wide-column"),
];

#[component]
pub fn CapacityDiffSection(capacity_diffs: Memo<Option<CapacityDiffTable>>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let has_nodes = move || workspace.nominal_shares.read().is_none();
    let note = Signal::derive(move || {
        let unchanged_count = capacity_diffs
            .read()
            .as_ref()
            .map_or(0, |table| table.unchanged_count);
        if !has_nodes() {
            return String::new();
        }
        format!("{} unchanged", pluralize(unchanged_count, "leaf queue"))
    });
    let render_table = move || {
        let table = capacity_diffs.get()?;
        if !has_nodes() || table.rows.is_empty() {
            return None;
        }
        let CapacityDiffTable {
            resource_type,
            mut rows,
            ..
        } = table;
        // The rows are sorted by descending delta. Losses matter most, so they move to the start,
        // the largest first.
        let loss_count = rows
            .iter()
            .filter(|row| row.compute_min_delta() < 0)
            .count();
        rows.rotate_right(loss_count);
        rows[..loss_count].reverse();
        let count = rows.len();
        let max_delta = rows
            .iter()
            .map(|row| row.compute_min_delta().abs())
            .fold(1, i64::max);
        let render_row =
            move |index: usize| render_diff_cells(&rows[index], &resource_type, max_delta);
        Some(view! { <PagedTable label="Gains and losses" columns=COLUMNS count row=render_row /> })
    };
    let render_actions = || {
        view! {
            <PartitionPicker />
            <ResourcePicker />
        }
    };
    view! {
        <TitledSection title="Guaranteed resources" note actions=render_actions>
            <Show when=move || !has_nodes()>
                <AddNodesForm label=workspace.label />
            </Show>
            {render_table}
        </TitledSection>
    }
}

/// `None` for a queue that is a leaf with the same path in both the baseline and the draft.
fn describe_structural_change(row: &CapacityDiff) -> Option<String> {
    if let Some(previous_path) = &row.previous_path {
        return Some(format!("Was {previous_path}"));
    }
    if row.before.is_none() {
        return Some("New".into());
    }
    if row.after.is_some() {
        return None;
    }
    let queue_exists = Workspace::from_context().with_untracked(|session| {
        session
            .analysis()
            .tree()
            .find_queue_by_path(&row.path)
            .is_some()
    });
    let description = if queue_exists {
        "Now a parent"
    } else {
        "Removed"
    };
    Some(description.into())
}

fn render_diff_cells(
    row: &CapacityDiff,
    resource_type: &ResourceType,
    max_delta: i64,
) -> Vec<AnyView> {
    let tag = describe_structural_change(row)
        .map(|text| view! { <span class="tag">{render_breakable_text(text)}</span> });
    let name = view! {
        {render_breakable_text(row.path.trim_prefix("root."))}
        " "
        {tag}
    };
    let render_min = |bounds: Option<EffectiveBounds>| {
        render_static_amount(resource_type, bounds.map(|bounds| bounds.min))
    };
    let render_max = |bounds: Option<EffectiveBounds>| {
        render_static_amount(resource_type, bounds.map(|bounds| bounds.max))
    };
    let delta = row.compute_min_delta();
    let amount = Signal::stored((delta != 0).then_some(delta));
    let change =
        view! { <ResourceAmount resource_type=resource_type.clone() is_delta=true amount /> };
    // The bar starts at the center of its cell, and extends left for a loss.
    let bar_percent = delta as f64 / max_delta as f64 * 50.0;
    let bar_style = format!(
        "--bar-offset:{:.1}%;--bar-width:{:.1}%",
        50.0 + bar_percent.min(0.0),
        bar_percent.abs(),
    );
    let is_loss = delta < 0;
    let bar = view! { <span class:is-loss=is_loss style=bar_style /> };
    vec![
        name.into_any(),
        render_min(row.before),
        render_min(row.after),
        change.into_any(),
        bar.into_any(),
        render_max(row.before),
        render_max(row.after),
    ]
}
