//! The comparison of a Fair Scheduler allocation file with the draft that it was converted to.

use headroom_core::format::fair::{FairMigration, QueueFairShare};
use headroom_core::resource::ResourceType;
use headroom_core::session::query;
use leptos::prelude::*;

use crate::components::{
    Icon, PagedTable, TableColumn, TitledSection, render_action_button, render_text_cell,
};
use crate::state::{EditorTab, Workspace};
use crate::views::amounts::render_static_amount;
use crate::views::cluster::AddNodesForm;
use crate::views::pickers::ResourcePicker;
use crate::views::status::{Status, render_status_banner, render_warnings};

const COLUMNS: &[TableColumn] = &[
    ("Queue", "wrap-text"),
    ("Policy", "wide-column"),
    ("Weight", "number"),
    ("Minimum", "number"),
    ("Maximum", "number"),
    ("Steady fair share", "number"),
    ("Guaranteed after", "number"),
    ("Maximum after", "number"),
];
const OUTDATED_MESSAGE: &str = "The nodes or the Hadoop version changed after the conversion. \
                                Converting again replaces your edits, and can be undone. ";

#[derive(Clone)]
struct MigrationState {
    migration: FairMigration,
    is_outdated: bool,
}

#[component]
pub fn MigrationReport() -> impl IntoView {
    let workspace = Workspace::from_context();
    let state = workspace.derive_debounced_signal(
        || (),
        |session, ()| {
            let result = query::compute_migration(session)?;
            Some(result.map(|migration| MigrationState {
                is_outdated: query::is_conversion_outdated(session, &migration),
                migration,
            }))
        },
    );
    let has_no_nodes = workspace.derive_memo(|session| session.analysis().totals.node_count == 0);
    let render_content = move || match state.get().flatten()? {
        Ok(state) => Some(render_migration_comparison(workspace, state)),
        Err(error) => Some(Status::Error.render_message(error.to_sentence())),
    };
    let banner = render_status_banner(
        Status::Success,
        "Converted to a Capacity Scheduler draft.".into(),
        "Edit and save it like any other draft. The allocation file is not modified.".into(),
    );
    let show_queues = move || workspace.view.tab.set(EditorTab::Queues);
    let edit_button = render_action_button(
        "button tinted",
        Icon::ChevronRight,
        "Edit its queues",
        show_queues,
    );
    view! {
        <div class="changes-header">
            <div class="status-banner">{banner}</div>
            {edit_button}
        </div>
        <Show when=move || has_no_nodes.get()>
            <AddNodesForm label=workspace.label />
        </Show>
        {render_content}
    }
}

fn render_migration_comparison(workspace: Workspace, state: MigrationState) -> AnyView {
    let FairMigration {
        queues,
        ignored,
        losses,
        ..
    } = state.migration;
    let resource_type = workspace.read_selected_resource_type();
    let type_index = workspace.resource.get();
    let count = queues.len();
    let render_row = move |index: usize| {
        render_queue_cells(workspace, &queues[index], &resource_type, type_index)
    };
    let reconvert_prompt = state.is_outdated.then(|| {
        let message = Status::Warning.render_message(OUTDATED_MESSAGE.into());
        let repeat_conversion = move || workspace.repeat_conversion();
        let button = render_action_button(
            "button small",
            Icon::Redo,
            "Convert again",
            repeat_conversion,
        );
        view! { <p class="warning">{message} {button}</p> }
    });
    let note = if losses.is_empty() {
        "Every setting is converted"
    } else {
        ""
    };
    view! {
        <TitledSection
            title="Before and after"
            note="With the Fair Scheduler, and in the draft"
            actions=ResourcePicker
        >
            {reconvert_prompt}
            <PagedTable label="Fair shares" columns=COLUMNS count row=render_row />
        </TitledSection>
        <TitledSection title="Not converted" note>
            {render_warnings(losses.into_iter().chain(ignored))}
        </TitledSection>
    }
    .into_any()
}

fn render_queue_cells(
    workspace: Workspace,
    queue: &QueueFairShare,
    resource_type: &ResourceType,
    type_index: usize,
) -> Vec<AnyView> {
    let converted = workspace
        .with_untracked(|session| queue.find_converted_resources(session.analysis(), type_index));
    let has_nodes = workspace.with_untracked(|session| session.analysis().totals.node_count > 0);
    let [minimum, maximum, steady_share] = queue.get_min_max_and_share(type_index);
    let mut cells = vec![
        render_text_cell(&queue.path),
        render_text_cell(queue.policy.name()),
        render_text_cell(queue.weight.to_string()),
        render_static_amount(resource_type, Some(minimum)),
    ];
    let node_dependent_amounts = [
        Some(maximum),
        Some(steady_share),
        converted.map(|converted| converted.effective_min),
        converted.map(|converted| converted.effective_max),
    ];
    for amount in node_dependent_amounts {
        let amount = if has_nodes { amount } else { None };
        cells.push(render_static_amount(resource_type, amount));
    }
    cells
}
