//! The differences when another Hadoop version loads the draft.

use headroom_core::HadoopVersion;
use headroom_core::base::display::pluralize;
use headroom_core::session::query;
use headroom_core::session::query::UpgradeReport;
use leptos::prelude::*;

use super::render_diff_table;
use crate::components::{Icon, SegmentedControl, TableColumn, TitledSection, render_action_button};
use crate::platform::files::download_file;
use crate::state::Workspace;
use crate::views::status::Status;

const COLUMNS: &[TableColumn] = &[
    ("Queue or job", "wrap-text"),
    ("Value", ""),
    ("Current version", "wrap-text"),
    ("Target version", "wrap-text"),
];

#[component]
pub fn UpgradePreview() -> impl IntoView {
    let workspace = Workspace::from_context();
    let current_version = workspace.app.version;
    let selected_version = RwSignal::new(None::<HadoopVersion>);
    let target_version = Memo::new(move |_| {
        let version = selected_version.get()?;
        (version != current_version.get()).then_some(version)
    });
    let upgrade = workspace.derive_debounced_signal(
        move || target_version.get(),
        |session, version| version.map(|version| query::analyze_upgrade(session, version)),
    );
    let render_actions = move || {
        let options = HadoopVersion::ALL
            .map(|version| (version.to_string(), format!("Hadoop {version}")))
            .to_vec();
        let value = Signal::derive(move || {
            let version = target_version.get().unwrap_or(current_version.get());
            version.to_string()
        });
        let on_select = Callback::new(move |text: String| selected_version.set(text.parse().ok()));
        view! { <SegmentedControl label="Hadoop version to preview" options value on_select /> }
    };
    let render_content = move || match upgrade.get().flatten() {
        Some(Ok(upgrade)) => render_upgrade_result(upgrade),
        Some(Err(error)) => Status::Error.render_message(error.to_sentence()),
        None => ().into_any(),
    };
    view! {
        <TitledSection
            title="Upgrade preview"
            note="The same files on another Hadoop version"
            actions=render_actions
        >
            {render_content}
        </TitledSection>
    }
}

fn render_upgrade_result(upgrade: UpgradeReport) -> AnyView {
    let mut messages = vec![render_upgrade_summary(&upgrade)];
    for query::UpgradeProblem { severity, message } in &upgrade.new_problems {
        let text = format!("New {}: {message}", severity.name());
        messages.push(Status::Warning.render_message(text));
    }
    for query::UpgradeProblem { message, .. } in &upgrade.resolved_problems {
        messages.push(Status::Success.render_message(format!("Resolved: {message}")));
    }
    let paragraphs = messages
        .into_iter()
        .map(|message| view! { <p class="warning">{message}</p> });
    let differences = (!upgrade.differences.is_empty()).then(|| {
        let table = render_diff_table("Values that differ", COLUMNS, upgrade.differences.clone());
        let download_csv = move || download_file("upgrade.csv", upgrade.to_csv().as_bytes());
        let link = render_action_button(
            "link inline",
            Icon::Download,
            "Download as CSV",
            download_csv,
        );
        (table, link)
    });
    (paragraphs.collect_view(), differences).into_any()
}

fn render_upgrade_summary(upgrade: &UpgradeReport) -> AnyView {
    let version = upgrade.version;
    if !upgrade.can_start {
        return Status::Error.render_message(query::describe_start_failure(version));
    }
    if upgrade.differences.is_empty() {
        let message = format!("The RM starts on Hadoop {version}, and no value differs.");
        return Status::Success.render_message(message);
    }
    let differences = pluralize(upgrade.differences.len(), "different value");
    let message = format!("The RM starts on Hadoop {version}, with {differences}.");
    Status::Warning.render_message(message)
}
