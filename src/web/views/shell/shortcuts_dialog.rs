//! The list of keyboard shortcuts that `?` opens.
//!
//! It only documents them. Each is handled by the view that it applies to.

use leptos::prelude::*;

use crate::components::ModalDialog;
use crate::state::Workspace;

struct ShortcutGroup {
    title: &'static str,
    /// Maps keys to their description.
    shortcuts: &'static [(&'static str, &'static str)],
}

const SHORTCUT_GROUPS: &[ShortcutGroup] = &[
    ShortcutGroup {
        title: "Anywhere (Cmd for Ctrl on a Mac)",
        shortcuts: &[
            ("Ctrl O", "Open"),
            ("Ctrl S", "Save"),
            ("Ctrl Z", "Undo"),
            ("Ctrl Shift Z", "Redo"),
        ],
    },
    ShortcutGroup {
        title: "Outside fields",
        shortcuts: &[
            ("/", "Find a queue"),
            ("1 to 5", "Switch tabs"),
            ("!", "Show problems"),
            ("?", "Show this list"),
        ],
    },
    ShortcutGroup {
        title: "In the tree",
        shortcuts: &[
            ("Up, Down", "Select. With Shift, select several"),
            ("Left, Right", "Collapse and expand"),
            ("Enter", "Edit the capacity"),
            ("I", "Go to the inspector"),
            ("A", "Add a queue"),
            ("F2", "Rename"),
            ("M", "Move"),
            ("D", "Clone"),
            ("S", "Split"),
            ("C", "Convert the capacity mode"),
            ("Delete", "Remove"),
            ("B", "Normalize the siblings to 100%"),
            ("L", "Lock or unlock"),
            ("Z", "Zoom the chart in or out"),
        ],
    },
    ShortcutGroup {
        title: "In a field",
        shortcuts: &[
            ("Up, Down", "Step by 1. With Shift, by 10"),
            ("Tab", "Next field"),
            ("Enter", "Commit"),
            ("Esc", "Revert"),
        ],
    },
    ShortcutGroup {
        title: "In the lists of jobs and rules",
        shortcuts: &[("Alt Up, Alt Down", "Move earlier or later")],
    },
    ShortcutGroup {
        title: "While dragging",
        shortcuts: &[("Alt", "Steps of 0.1"), ("Esc", "Cancel")],
    },
];

#[component]
pub fn ShortcutsDialog() -> impl IntoView {
    let shows_shortcuts = Workspace::from_context().view.shows_shortcuts;
    let render_shortcut = |&(keys, description): &(&'static str, &'static str)| {
        view! {
            <div>
                <dt>{description}</dt>
                <dd>
                    <kbd>{keys}</kbd>
                </dd>
            </div>
        }
    };
    let render_group = move |group: &ShortcutGroup| {
        let rows = group.shortcuts.iter().map(render_shortcut).collect_view();
        view! {
            <section>
                <h3>{group.title}</h3>
                <dl class="property-list">{rows}</dl>
            </section>
        }
    };
    let groups = SHORTCUT_GROUPS.iter().map(render_group).collect_view();
    view! {
        <ModalDialog title="Keyboard shortcuts" on_close=move || shows_shortcuts.set(false)>
            <div class="shortcut-list">{groups}</div>
        </ModalDialog>
    }
}
