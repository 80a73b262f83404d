//! A button that opens a menu of actions.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{FocusEvent, HtmlElement, KeyboardEvent, Node};

use super::Icon;

#[component]
pub fn DropdownMenu(
    #[prop(into)] label: String,
    /// Shows `label` on the button instead of an ellipsis icon.
    #[prop(optional)]
    shows_label: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let container = NodeRef::<html::Div>::new();
    let trigger = NodeRef::<html::Button>::new();
    let list = NodeRef::<html::Div>::new();
    Effect::new(move || {
        if let Some(list) = list.get() {
            focus_menu_item(list.first_element_child());
        }
    });
    let close_menu = move || {
        if let Some(trigger) = trigger.try_get_untracked().flatten() {
            trigger.focus().ok();
        }
        is_open.try_set(false);
    };
    let handle_focus_out = move |event: FocusEvent| {
        let focused_node = event
            .related_target()
            .and_then(|target| target.dyn_into::<Node>().ok());
        if let Some(container) = container.try_get_untracked().flatten()
            && !container.contains(focused_node.as_ref())
        {
            is_open.set(false);
        }
    };
    let handle_keydown = move |event: KeyboardEvent| {
        let item = event_target::<HtmlElement>(&event);
        match event.key().as_str() {
            "Escape" => close_menu(),
            "ArrowDown" => focus_menu_item(item.next_element_sibling()),
            "ArrowUp" => focus_menu_item(item.previous_element_sibling()),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    };
    let render_list = move || {
        if !is_open.get() {
            return None;
        }
        // Safari does not focus a clicked button, so `mousedown` would move the focus out of the
        // menu and close it.
        Some(view! {
            <div
                role="menu"
                node_ref=list
                on:keydown=handle_keydown
                on:mousedown=|event| event.prevent_default()
                on:click=move |_| close_menu()
            >
                {children()}
            </div>
        })
    };
    let trigger_content = if shows_label {
        view! {
            {label.clone()}
            {Icon::ChevronDown.render_svg()}
        }
        .into_any()
    } else {
        Icon::More.render_svg()
    };
    view! {
        <div class="menu" node_ref=container on:focusout=handle_focus_out>
            <button
                type="button"
                node_ref=trigger
                class=if shows_label { "button small" } else { "button quiet square" }
                aria-label=label
                aria-haspopup="menu"
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.update(bool::toggle)
            >
                {trigger_content}
            </button>
            {render_list}
        </div>
    }
}

#[component]
pub fn MenuItem(
    #[prop(into)] title: String,
    #[prop(into)] on_select: Callback<()>,
    #[prop(optional)] shortcut: &'static str,
) -> impl IntoView {
    view! {
        <button type="button" role="menuitem" tabindex="-1" on:click=move |_| on_select.run(())>
            {title}
            {(!shortcut.is_empty()).then(|| view! { <kbd aria-hidden="true">{shortcut}</kbd> })}
        </button>
    }
}

fn focus_menu_item(item: Option<web_sys::Element>) {
    if let Some(item) = item
        && let Some(item) = item.dyn_ref::<HtmlElement>()
    {
        item.focus().ok();
    }
}
