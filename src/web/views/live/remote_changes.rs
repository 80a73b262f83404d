//! The changes that others made on the cluster, each with a choice between Mine and Theirs.

use headroom_core::base::display::pluralize;
use headroom_core::edit::{MergeChoice, RemoteChange};
use headroom_core::model::settings::strip_scheduler_prefix;
use leptos::prelude::*;

use crate::components::{
    PagedTable, SegmentedControl, TableColumn, TitledSection, render_text_cell,
};
use crate::state::Workspace;

const COLUMNS: &[TableColumn] = &[
    ("Property or queue", "wrap-text"),
    ("Mine", "value"),
    ("Theirs", "value"),
    ("Keep", "merge-choice"),
];
const MINE: &str = "Mine";
const THEIRS: &str = "Theirs";

#[component]
pub fn RemoteChangesSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let app = workspace.app;
    let changes = workspace.derive_memo(|session| session.list_remote_changes().to_vec());
    let on_select = Callback::new(move |(changes, choice): (Vec<RemoteChange>, MergeChoice)| {
        app.resolve_remote_changes(&changes, choice);
    });
    let title = Signal::derive(move || {
        let change_count = changes.read().len();
        format!("{} on the cluster", pluralize(change_count, "change"))
    });
    let note = Signal::derive(move || {
        let is_unresolved = |change: &&RemoteChange| change.is_unresolved();
        let conflict_count = changes.read().iter().filter(is_unresolved).count();
        if conflict_count == 0 {
            return "The rollout keeps each change, unless you choose Mine".into();
        }
        let conflicts = pluralize(conflict_count, "conflict");
        format!("Resolve {conflicts} before the rollout")
    });
    let keep_all_mine = move |_| on_select.run((changes.get_untracked(), MergeChoice::Mine));
    let has_changes = move || !changes.read().is_empty();
    view! {
        <Show when=has_changes>
            <TitledSection title note>
                <ConflictResolutionTable label="Changes on the cluster" changes on_select />
                <div class="button-row">
                    <button class="button" on:click=move |_| app.rebase_draft()>
                        "Merge into the draft"
                    </button>
                    <button class="button" on:click=keep_all_mine>
                        "Keep mine for all"
                    </button>
                </div>
            </TitledSection>
        </Show>
    }
}

#[component]
pub fn ConflictResolutionTable(
    label: &'static str,
    changes: Memo<Vec<RemoteChange>>,
    on_select: Callback<(Vec<RemoteChange>, MergeChoice)>,
) -> impl IntoView {
    // `rows` omits the choices, because rerendering a row after a choice would drop the focus.
    let rows = Memo::new(move |_| {
        let mut rows = changes.get();
        for row in &mut rows {
            row.choice = None;
        }
        rows
    });
    let render_table = move || {
        let rows = rows.get();
        let row_count = rows.len();
        let render_row = move |index: usize| {
            let choice =
                Signal::derive(move || changes.read().get(index).and_then(|change| change.choice));
            render_conflict_cells(rows[index].clone(), choice, on_select)
        };
        view! { <PagedTable label columns=COLUMNS count=row_count row=render_row /> }
    };
    view! { <div class="remote-changes">{render_table}</div> }
}

fn render_conflict_cells(
    change: RemoteChange,
    choice: Signal<Option<MergeChoice>>,
    on_select: Callback<(Vec<RemoteChange>, MergeChoice)>,
) -> Vec<AnyView> {
    let name = strip_scheduler_prefix(&change.name).to_owned();
    let is_conflict = change.is_conflict;
    let [mine, theirs] = [&change.mine, &change.theirs].map(|value| match value {
        Some(value) if value.trim().is_empty() => render_text_cell(format!("{value:?}")),
        Some(value) => render_text_cell(value),
        None => view! { <i>"not set"</i> }.into_any(),
    });
    let value = Signal::derive(move || match choice.get() {
        Some(MergeChoice::Mine) => MINE.to_owned(),
        None if is_conflict => String::new(),
        Some(MergeChoice::Theirs) | None => THEIRS.to_owned(),
    });
    let options = [MINE, THEIRS]
        .map(|side| (side.to_owned(), side.to_owned()))
        .to_vec();
    let on_select = Callback::new(move |side: String| {
        let choice = if side == MINE {
            MergeChoice::Mine
        } else {
            MergeChoice::Theirs
        };
        on_select.run((vec![change.clone()], choice));
    });
    let label = format!("Side to keep for {name}");
    let buttons = view! { <SegmentedControl label options value on_select /> };
    let tag = is_conflict.then(|| view! { <span class="tag">"Conflict"</span> });
    vec![
        (render_text_cell(name), tag).into_any(),
        mine,
        theirs,
        buttons.into_any(),
    ]
}
