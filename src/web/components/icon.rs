//! Line icons on a 14 by 14 grid, and the buttons that show them.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Check,
    ChevronDown,
    ChevronRight,
    Clock,
    Close,
    Copy,
    Download,
    Error,
    File,
    DragHandle,
    Hint,
    Lock,
    Minus,
    More,
    Panel,
    Plus,
    Redo,
    Search,
    Undo,
    Unlocked,
    Warning,
}

impl Icon {
    /// The SVG is hidden from assistive technology, so its parent needs an accessible name.
    pub fn render_svg(self) -> AnyView {
        view! {
            <svg class="icon" viewBox="0 0 14 14" aria-hidden="true">
                <path d=self.svg_path() />
            </svg>
        }
        .into_any()
    }

    fn svg_path(self) -> &'static str {
        match self {
            Self::Check => "M2.5 7.5l3 3 6-7",
            Self::ChevronDown => "M3.5 5.5L7 9l3.5-3.5",
            Self::ChevronRight => "M5.5 3.5L9 7l-3.5 3.5",
            Self::Clock => "M7 1a6 6 0 100 12A6 6 0 007 1zM7 4v3l2 1.5",
            Self::Close => "M3.5 3.5l7 7m0-7l-7 7",
            Self::Copy => "M5 5h7.5v7.5H5zM2 9V2h7",
            Self::Download => "M7 2v7M4 6.5l3 3 3-3M2.5 12h9",
            Self::Error => "M7 1a6 6 0 100 12A6 6 0 007 1zM5 5l4 4m0-4L5 9",
            Self::File => "M3 1h5l3 3v9H3zM8 1v3h3",
            Self::DragHandle => "M5 3h.1M9 3h.1M5 7h.1M9 7h.1M5 11h.1M9 11h.1",
            Self::Hint => "M7 1a6 6 0 100 12A6 6 0 007 1zM7 6.5V10M7 4v.25",
            Self::Lock => "M3 6.5h8v6H3zM4.5 6.5V4a2.5 2.5 0 015 0v2.5",
            Self::Minus => "M3 7h8",
            Self::More => "M2.5 7h.5M6.75 7h.5M11 7h.5",
            Self::Panel => "M1.5 2.5h11v9h-11zM8.5 2.5v9",
            Self::Plus => "M7 2.5v9M2.5 7h9",
            Self::Redo => "M9 2l3 3-3 3m3-3H5.5a3.25 3.25 0 000 6.5H8",
            Self::Search => "M6 1.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM9.5 9.5l3 3",
            Self::Undo => "M5 2L2 5l3 3M2 5h6.5a3.25 3.25 0 010 6.5H6",
            Self::Unlocked => "M3 6.5h8v6H3zM4.5 6.5V4a2.5 2.5 0 014.8-1",
            Self::Warning => "M7 1.5l6 11H1zM7 5.5v3M7 10.4v.1",
        }
    }
}

#[component]
pub fn IconButton(
    icon: Icon,
    #[prop(into)] label: String,
    #[prop(into)] on_click: Callback<()>,
    #[prop(into, optional)] disabled: Signal<bool>,
    /// Exempts the button from `DoubleClickGuard`.
    #[prop(optional)]
    is_repeatable: bool,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="button quiet square"
            title=label.clone()
            aria-label=label
            disabled=disabled
            data-repeatable=is_repeatable
            on:click=move |_| on_click.run(())
        >
            {icon.render_svg()}
        </button>
    }
}

/// A button with `icon` before `title`.
pub fn render_action_button(
    class: &'static str,
    icon: Icon,
    title: impl Into<String>,
    on_click: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    // Not generic, so that the view is compiled once for all callers.
    fn render_button(
        class: &'static str,
        icon: Icon,
        title: String,
        on_click: Callback<()>,
    ) -> AnyView {
        view! {
            <button type="button" class=class on:click=move |_| on_click.run(())>
                {icon.render_svg()}
                {title}
            </button>
        }
        .into_any()
    }
    render_button(class, icon, title.into(), on_click.into())
}
