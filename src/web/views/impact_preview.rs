//! The result of a dry run, as `ChangeDialog` shows it before the user confirms.
//!
//! Never applies the command.

use headroom_core::base::display::{format_label_suffix, pluralize};
use headroom_core::edit::impact::{Impact, QueueDiff};
use headroom_core::model::diff::{PartitionCapacity, PartitionDiff};
use headroom_core::resource::ResourceType;
use headroom_core::session::CommandImpact;
use leptos::prelude::*;

use super::amounts::ResourceAmount;
use super::impact::render_side_effects;
use super::status::render_warnings;
use crate::state::Workspace;

const MAX_NOTES: usize = 20;
/// The Changes tab lists all rows after the command is applied.
const MAX_ROWS: usize = 200;

pub fn render_impact_preview(result: &CommandImpact) -> AnyView {
    let CommandImpact {
        impact,
        notes,
        new_problems,
        ..
    } = result;
    let start_error = impact.start_error.clone().map(|error| {
        let summary = "The ResourceManager would not start after this change. ";
        view! { <p class="error">{summary} {error}</p> }
    });
    let hidden_note_count = notes.len().saturating_sub(MAX_NOTES);
    let hidden_notes = (hidden_note_count > 0)
        .then(|| format!("And {}.", pluralize(hidden_note_count, "more note")));
    let notes = notes.iter().take(MAX_NOTES).cloned().chain(hidden_notes);
    view! {
        <p role="status">{impact.summarize_resources()} " " {impact.summarize_maxima()}</p>
        {start_error}
        {render_warnings(new_problems.iter().map(|problem| problem.message.clone()))}
        {render_side_effects(impact)}
        {render_resource_table(impact)}
        {notes.map(|note| view! { <p class="note">{note}</p> }).collect_view()}
    }
    .into_any()
}

fn render_resource_table(impact: &Impact) -> Option<AnyView> {
    let resource = Workspace::from_context().resource.get_untracked();
    let resource_type = &impact.resource_types[resource];
    let iter_changed_rows = || {
        impact.queues.iter().flat_map(|queue| {
            queue
                .partitions
                .iter()
                .filter(|partition| partition.before != partition.after)
                .map(move |partition| (queue, partition))
        })
    };
    let row_count = iter_changed_rows().count();
    if row_count == 0 {
        return None;
    }
    let rows = iter_changed_rows()
        .take(MAX_ROWS)
        .map(|(queue, partition)| render_partition_row(queue, partition, resource_type, resource))
        .collect_view();
    let overflow_note = (row_count > MAX_ROWS).then(|| {
        let text = format!("And {}.", pluralize(row_count - MAX_ROWS, "more row"));
        view! { <p class="note">{text}</p> }
    });
    let guaranteed_heading = format!("{} before", resource_type.display_name());
    let table = view! {
        <div class="comparison" tabindex="0" role="group" aria-label="Before and after">
            <table>
                <thead>
                    <tr>
                        <th>"Queue"</th>
                        <th>"capacity"</th>
                        <th>"maximum-capacity"</th>
                        <th class="number">{guaranteed_heading}</th>
                        <th class="number">"After"</th>
                        <th class="number">"Maximum before"</th>
                        <th class="number">"After"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
            {overflow_note}
        </div>
    };
    Some(table.into_any())
}

fn render_partition_row(
    queue: &QueueDiff,
    partition: &PartitionDiff,
    resource_type: &ResourceType,
    resource: usize,
) -> AnyView {
    let render_property_cell = |get_value: fn(&PartitionCapacity) -> &String| {
        let read_value = |capacity: &Option<PartitionCapacity>| {
            capacity
                .as_ref()
                .map_or_default(|capacity| get_value(capacity).clone())
        };
        let before = read_value(&partition.before);
        let after = read_value(&partition.after);
        let is_changed = before != after;
        let after = if is_changed && after.is_empty() {
            "none".into()
        } else {
            after
        };
        let previous = (is_changed && !before.is_empty())
            .then(|| view! { <span class="muted">{before} " → "</span> });
        view! { <td class:is-changed=is_changed>{previous} {after}</td> }.into_any()
    };
    let render_amount_cell = |amount: Option<i64>, is_changed: bool| {
        view! {
            <td class="number" class:is-changed=is_changed>
                <ResourceAmount resource_type=resource_type.clone() amount=Signal::stored(amount) />
            </td>
        }
        .into_any()
    };
    let render_amount_cells = |get_amounts: fn(&PartitionCapacity) -> &Vec<i64>| {
        // A partition without nodes has only nominal shares.
        let read_amount = |capacity: &Option<PartitionCapacity>| match capacity {
            Some(capacity) if capacity.nominal.is_none() => Some(get_amounts(capacity)[resource]),
            _ => None,
        };
        let before = read_amount(&partition.before);
        let after = read_amount(&partition.after);
        [
            render_amount_cell(before, false),
            render_amount_cell(after, before != after),
        ]
    };
    view! {
        <tr>
            <th>
                {queue.path().to_owned()}
                <span class="muted">{format_label_suffix(&partition.label)}</span>
            </th>
            {render_property_cell(|capacity| &capacity.capacity)}
            {render_property_cell(|capacity| &capacity.maximum_capacity)}
            {render_amount_cells(|capacity| &capacity.effective_min)}
            {render_amount_cells(|capacity| &capacity.effective_max)}
        </tr>
    }
    .into_any()
}
