//! The changed properties, as a table with revert buttons or as a diff of the XML.

use headroom_core::base::display::pluralize;
use headroom_core::config::diff::PropertyChange;
use headroom_core::model::settings::strip_scheduler_prefix;
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{
    Icon, PagedTable, SegmentedControl, TableColumn, TitledSection, render_text_cell,
};
use crate::platform::dom;
use crate::state::Workspace;

const COLUMNS: &[TableColumn] = &[
    ("Property", "wrap-text"),
    ("Before", "value before"),
    ("After", "value after"),
    ("Undo", "revert"),
];
const TABLE_OPTION: &str = "Properties";
const XML_OPTION: &str = "XML";
const MAX_DIFF_LINES: usize = 2_000;

#[component]
pub fn PropertyChangesSection(changes: ReadSignal<Option<Vec<PropertyChange>>>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let view_mode = RwSignal::new(TABLE_OPTION.to_owned());
    let title = Signal::derive(move || {
        let change_count = changes.read().as_ref().map_or(0, Vec::len);
        pluralize(change_count, "changed setting")
    });
    let render_actions = move || {
        let options = [TABLE_OPTION, XML_OPTION]
            .map(|name| (name.to_owned(), name.to_owned()))
            .to_vec();
        view! {
            <SegmentedControl
                label="Show the changes as"
                options
                value=view_mode
                on_select=Callback::new(move |name| view_mode.set(name))
            />
        }
    };
    let render_content = move || {
        if *view_mode.read() == XML_OPTION {
            return XmlDiffView().into_any();
        }
        let changes = changes.get().unwrap_or_default();
        view! {
            <PagedTable
                label="Changed properties"
                columns=COLUMNS
                count=changes.len()
                row=move |index: usize| render_change_cells(workspace, changes[index].clone())
            />
        }
        .into_any()
    };
    view! {
        <TitledSection
            title
            note="Everything else in the files is unchanged"
            actions=render_actions
        >
            {render_content}
        </TitledSection>
    }
}

fn render_change_cells(workspace: Workspace, change: PropertyChange) -> Vec<AnyView> {
    let name = strip_scheduler_prefix(&change.name).to_owned();
    let [before, after] = change.split_value_diff().map(render_value_diff);
    let revert_label = format!("Revert {name}");
    let revert_change = move |_| {
        // The revert removes the button that has the focus.
        dom::focus_element(".pane");
        workspace.app.revert_property(&change);
    };
    let revert_button = view! {
        <button class="button quiet small" aria-label=revert_label on:click=revert_change>
            {Icon::Undo.render_svg()}
            "Revert"
        </button>
    };
    vec![
        render_text_cell(name),
        before,
        after,
        revert_button.into_any(),
    ]
}

/// `parts` are the common prefix, the text that differs and the common suffix of one value.
fn render_value_diff(parts: Option<[&str; 3]>) -> AnyView {
    match parts {
        None => view! { <i>"not set"</i> }.into_any(),
        Some(parts) if parts.concat() == " " => view! { <i>"one space"</i> }.into_any(),
        Some(["", value, ""]) => render_text_cell(value),
        Some([prefix, difference, suffix]) => {
            let highlight = view! { <mark>{render_text_cell(difference)}</mark> };
            (
                render_text_cell(prefix),
                highlight,
                render_text_cell(suffix),
            )
                .into_any()
        }
    }
}

#[component]
fn XmlDiffView() -> impl IntoView {
    let patch = Workspace::from_context()
        .derive_debounced_signal(|| (), |session, ()| query::format_patch(session));
    let render_line = |text: &str| {
        let class = match text.bytes().next() {
            Some(b'-') => "before",
            Some(b'+') => "after",
            Some(b'@') => "muted",
            _ => "",
        };
        view! { <div class=class>{text.to_owned()}</div> }
    };
    let render_lines = move || {
        let patch = patch.read();
        let mut lines = patch.iter().flat_map(|patch| patch.lines());
        let visible_lines: Vec<_> = lines
            .by_ref()
            .take(MAX_DIFF_LINES)
            .map(render_line)
            .collect();
        let is_truncated = lines.next().is_some();
        let notice = is_truncated.then(|| render_line("@@ Download the patch to see the rest."));
        (visible_lines, notice)
    };
    view! {
        <div class="box diff" tabindex="0" role="group" aria-label="XML diff">
            {render_lines}
        </div>
    }
}
