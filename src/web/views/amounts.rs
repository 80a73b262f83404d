//! Resource amounts: memory in GB, with the exact value in the tooltip and in the markup.
//!
//! Only formats amounts, and never computes them.

use headroom_core::base::display::{format_gigabytes, format_integer};
use headroom_core::config::queue_tree::{QueueId, QueueTree};
use headroom_core::resource::ResourceType;
use headroom_core::session::query::PartitionFractions;
use leptos::prelude::*;

use crate::state::AppState;

const COLOR_COUNT: usize = 6;

/// Formats `amount` in its display unit, without the unit symbol.
pub fn format_unitless_amount(resource_type: &ResourceType, amount: i64) -> String {
    if resource_type.is_memory() {
        format_gigabytes(amount)
    } else {
        format_integer(amount)
    }
}

pub fn get_display_unit(resource_type: &ResourceType) -> &'static str {
    if resource_type.is_memory() {
        "GB"
    } else {
        resource_type.unit.symbol()
    }
}

/// The CSS class with the color of the top-level ancestor of queue `id`.
pub fn get_color_class(tree: &QueueTree, id: QueueId) -> &'static str {
    const CLASSES: [&str; COLOR_COUNT] = [
        "queue-color-1",
        "queue-color-2",
        "queue-color-3",
        "queue-color-4",
        "queue-color-5",
        "queue-color-6",
    ];
    match tree.find_top_level_ancestor(id) {
        Some(ancestor) => CLASSES[tree[ancestor].sibling_index % COLOR_COUNT],
        None => "queue-color-root",
    }
}

/// An `amount` that is highlighted briefly when it changes. `None` is shown as a dash.
#[component]
pub fn ResourceAmount(
    resource_type: ResourceType,
    #[prop(into)] amount: Signal<Option<i64>>,
    /// Hadoop's name for the value, such as `effectiveMin`, for the `data-figure` attribute.
    #[prop(optional)]
    name: Option<&'static str>,
    /// Shows a sign, and nothing at all for `None`.
    #[prop(optional)]
    is_delta: bool,
) -> impl IntoView {
    let name = name.map(|name| format!("{name} {}", resource_type.name));
    let unit = get_display_unit(&resource_type);
    let highlight = AppState::from_context().change_highlight;
    let tracked_amount = Memo::new(move |previous: Option<&TrackedAmount>| {
        let amount = amount.get();
        let generation = match previous {
            Some(previous) if previous.amount == amount => previous.generation,
            Some(_) => Some(highlight.start_highlight()),
            None => None,
        };
        TrackedAmount { amount, generation }
    });
    move || {
        let TrackedAmount { amount, generation } = tracked_amount.get();
        let text = match amount {
            Some(amount) if is_delta && amount > 0 => {
                format!("+{}", format_unitless_amount(&resource_type, amount))
            }
            Some(amount) => format_unitless_amount(&resource_type, amount),
            None if is_delta => String::new(),
            None => "–".into(),
        };
        let is_highlighted =
            generation.is_some_and(|generation| generation == highlight.generation.get());
        let class = if is_highlighted {
            "quantity is-highlighted"
        } else {
            "quantity"
        };
        let shows_unit = amount.is_some() && !unit.is_empty();
        view! {
            <data
                class=class
                data-figure=name.clone()
                value=amount.map(|amount| amount.to_string())
                title=amount.map(|amount| resource_type.format_exact_amount(amount))
                data-unit=shows_unit.then_some(unit)
            >
                {text}
            </data>
        }
    }
}

/// An amount that will not change while it is shown.
pub fn render_static_amount(resource_type: &ResourceType, amount: Option<i64>) -> AnyView {
    view! { <ResourceAmount resource_type=resource_type.clone() amount=Signal::stored(amount) /> }
        .into_any()
}

/// A bar for the effective minimum and maximum.
#[component]
pub fn CapacityBar(#[prop(into)] fractions: Signal<PartitionFractions>) -> impl IntoView {
    let style = move || {
        let fractions = fractions.get();
        let min_percent = compute_bar_percent(fractions.min);
        let max_percent = compute_bar_percent(fractions.max);
        format!("--min-percent:{min_percent:.1}%;--max-percent:{max_percent:.1}%")
    };
    view! { <span class="bar" style=style /> }
}

#[derive(Clone, Copy, PartialEq)]
struct TrackedAmount {
    amount: Option<i64>,
    /// The `ChangeHighlight` generation in which `amount` last changed.
    generation: Option<u32>,
}

fn compute_bar_percent(fraction: f64) -> f64 {
    if fraction.is_nan() {
        0.0
    } else {
        fraction.clamp(0.0, 1.0) * 100.0
    }
}
