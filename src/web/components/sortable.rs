//! A list that is reordered by dragging, or with Alt+Up and Alt+Down.

use leptos::prelude::*;
use web_sys::{DragEvent, KeyboardEvent};

use crate::platform::dom;

/// Items are keyed by index, so the view from `render_item` must track the item at its index.
#[component]
pub fn SortableList(
    label: &'static str,
    #[prop(into)] count: Signal<usize>,
    #[prop(into)] render_item: Callback<(usize,), AnyView>,
    /// Receives the source and target indexes. Returns `false` if the move is rejected.
    #[prop(into)]
    on_move: Callback<(usize, usize), bool>,
) -> impl IntoView {
    let dragged_index = StoredValue::new(None);
    let target_index = RwSignal::new(None);
    let handle_keydown = move |event: KeyboardEvent| {
        let offset = match event.key().as_str() {
            "ArrowUp" if event.alt_key() => -1,
            "ArrowDown" if event.alt_key() => 1,
            _ => return,
        };
        event.prevent_default();
        if let Some(from) = find_item_index(&event)
            && let Some(to) = from.checked_add_signed(offset)
            && to < count.get_untracked()
            && on_move.run((from, to))
        {
            let selector = format!("[aria-label='{label}'] > [data-index='{to}'] button");
            request_animation_frame(move || dom::focus_element(&selector));
        }
    };
    let handle_drag_start = move |event: DragEvent| {
        dragged_index.set_value(find_item_index(&event));
        // Firefox does not start a drag without data.
        if let Some(transfer) = event.data_transfer() {
            transfer.set_data("application/x-index", "").ok();
        }
    };
    let handle_drag_over = move |event: DragEvent| {
        if dragged_index.get_value().is_none() {
            return;
        }
        event.prevent_default();
        let index = find_item_index(&event);
        if target_index.get_untracked() != index {
            target_index.set(index);
        }
    };
    let handle_drop = move |event: DragEvent| {
        if let Some(from) = dragged_index.get_value()
            && let Some(to) = find_item_index(&event)
            && from != to
        {
            event.prevent_default();
            on_move.run((from, to));
        }
    };
    let handle_drag_end = move |_| {
        dragged_index.set_value(None);
        target_index.set(None);
    };
    view! {
        <ol
            class="sortable"
            aria-label=label
            on:keydown=handle_keydown
            on:dragstart=handle_drag_start
            on:dragover=handle_drag_over
            on:drop=handle_drop
            on:dragend=handle_drag_end
        >
            <For each=move || 0..count.get() key=|&index| index let:index>
                <li
                    draggable="true"
                    data-index=index
                    class:is-drop-target=move || target_index.get() == Some(index)
                >
                    {render_item.run((index,))}
                </li>
            </For>
        </ol>
    }
    .into_any()
}

fn find_item_index(event: &web_sys::Event) -> Option<usize> {
    let attribute = dom::find_closest_attribute(event, "data-index")?;
    attribute.parse().ok()
}
