//! The downloads for the change, and the export of the whole draft in a selected format.

use headroom_core::Result;
use headroom_core::format::ExportFormat;
use headroom_core::rollout::{MUTATION_INSTRUCTIONS, format_capacity_diffs_csv};
use headroom_core::session::{Session, query};
use leptos::prelude::*;

use crate::components::{Icon, SelectInput, TitledSection, render_action_button};
use crate::platform::files::download_file;
use crate::platform::tab::get_timestamp_ms;
use crate::state::Workspace;
use crate::views::status::render_warnings;

const PROGRESS_MESSAGE: &str = "Generating the file…";

struct FileDownload {
    button_class: &'static str,
    title: &'static str,
    file_name: &'static str,
    build_content: fn(&Session) -> Result<Vec<u8>>,
}

const BUNDLE_DOWNLOAD: FileDownload = FileDownload {
    button_class: "button primary",
    title: "All steps as a zip",
    file_name: "rollout.zip",
    build_content: |session| query::build_change_bundle(session)?.to_zip(),
};
const PATCH_DOWNLOAD: FileDownload = FileDownload {
    button_class: "button",
    title: "Patch",
    file_name: "change.patch",
    build_content: |session| {
        query::ensure_draft_mergeable(session)?;
        Ok(query::format_patch(session).into())
    },
};
const SUMMARY_DOWNLOAD: FileDownload = FileDownload {
    button_class: "button",
    title: "Summary as Markdown",
    file_name: "summary.md",
    build_content: |session| Ok(query::build_change_bundle(session)?.to_markdown().into()),
};
const CAPACITIES_DOWNLOAD: FileDownload = FileDownload {
    button_class: "button",
    title: "Capacities as CSV",
    file_name: "figures.csv",
    build_content: |session| {
        let tables = query::compute_baseline_impact(session)?.list_capacity_diffs();
        Ok(format_capacity_diffs_csv(&tables).into())
    },
};

#[component]
pub fn DownloadSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let download_requests = move || {
        workspace.run_blocking_task(PROGRESS_MESSAGE, move || {
            download_mutation_requests(workspace)
        });
    };
    view! {
        <TitledSection title="Download">
            <div class="exports">
                {render_download_button(workspace, BUNDLE_DOWNLOAD)}
                {render_download_button(workspace, PATCH_DOWNLOAD)}
                {render_action_button("button", Icon::Download, "API requests", download_requests)}
                {render_download_button(workspace, SUMMARY_DOWNLOAD)}
                {render_download_button(workspace, CAPACITIES_DOWNLOAD)}
            </div>
        </TitledSection>
    }
}

/// Exports the whole draft for the tool that manages the cluster.
#[component]
pub fn DraftExportSection() -> impl IntoView {
    let workspace = Workspace::from_context();
    let export_error =
        workspace.derive_memo(|session| query::ensure_draft_exportable(session).err());
    move || match export_error.get() {
        Some(error) => view! {
            <TitledSection title="Export the draft">
                {render_warnings([error.to_sentence()])}
            </TitledSection>
        }
        .into_any(),
        None => view! { <DraftExportForm /> }.into_any(),
    }
}

#[component]
fn DraftExportForm() -> impl IntoView {
    let workspace = Workspace::from_context();
    let selected_format = RwSignal::new(ExportFormat::Xml);
    let export_warnings = workspace.derive_debounced_signal(
        move || selected_format.get(),
        |session, format| match query::export_configuration(session, format, 0) {
            Ok(export) => export.warnings,
            Err(error) => vec![error.to_sentence()],
        },
    );
    let options = ExportFormat::ALL
        .map(|format| (format.name().to_owned(), format.title().to_owned()))
        .to_vec();
    let value = Signal::derive(move || selected_format.get().name().to_owned());
    let on_select = Callback::new(move |name: String| {
        selected_format.set(ExportFormat::from_name(&name).unwrap_or(ExportFormat::Xml));
    });
    let export_draft = move || {
        let format = selected_format.get_untracked();
        let result = workspace.with_untracked(|session| {
            query::export_configuration(session, format, get_timestamp_ms())
        });
        workspace.app.report_error(result)
    };
    let download_export = move || {
        if let Some(export) = export_draft() {
            let file_name = selected_format.get_untracked().file_name();
            download_file(file_name, export.text.as_bytes());
        }
    };
    let copy_export = move || {
        if let Some(export) = export_draft() {
            workspace.app.copy_to_clipboard(export.text);
        }
    };
    view! {
        <TitledSection title="Export the draft">
            <div class="button-row">
                <SelectInput label="Export format" options value on_select />
                {render_action_button("button", Icon::Download, "Export", download_export)}
                {render_action_button("button", Icon::Copy, "Copy", copy_export)}
            </div>
            <p class="note">{move || selected_format.get().deployment_instructions()}</p>
            {move || render_warnings(workspace.with_session(query::find_store_warning))}
            {move || render_warnings(export_warnings.get().unwrap_or_default())}
        </TitledSection>
    }
}

fn render_download_button(workspace: Workspace, download: FileDownload) -> AnyView {
    let FileDownload {
        button_class,
        title,
        file_name,
        build_content,
    } = download;
    let download_content = move || {
        let result = workspace.with_untracked(build_content);
        if let Some(bytes) = workspace.app.report_error(result) {
            download_file(file_name, &bytes);
        }
    };
    render_action_button(button_class, Icon::Download, title, move || {
        workspace.run_blocking_task(PROGRESS_MESSAGE, download_content);
    })
}

fn download_mutation_requests(workspace: Workspace) {
    let result = workspace.with_untracked(|session| query::build_plan(session)?.export_requests());
    let Some(export) = workspace.app.report_error(result) else {
        return;
    };
    download_file("sched-conf.xml", export.text.as_bytes());
    let warnings = export.warnings.join(" ");
    workspace
        .app
        .show_message(format!("{MUTATION_INSTRUCTIONS} {warnings}"));
}
