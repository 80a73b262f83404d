//! The Changes tab: how the draft differs from its baseline, and how to roll it out.

mod baseline;
mod capacity_diffs;
mod cluster;
mod export;
mod migration;
mod properties;
mod rollout;
mod upgrade;

use headroom_core::config::diff::PropertyChange;
use headroom_core::edit::impact::Impact;
use headroom_core::model::analysis::Analysis;
use headroom_core::model::diagnostic::DiagnosticCode;
use headroom_core::model::diff::ValueChange;
use headroom_core::rollout::CapacityDiffTable;
use headroom_core::scheduler::explain::JobOutcome;
use headroom_core::session::query;
use leptos::prelude::*;

use super::impact::render_side_effects;
use super::status::{ProblemWarnings, Status, render_status_banner};
use crate::components::{PagedTable, TableColumn, TitledSection, render_text_cell};
use crate::state::{SimulationRunner, Workspace};

/// The outer `None` means that it is not computed yet, and the inner one that computing it failed.
type ImpactSignal = ReadSignal<Option<Option<Impact>>>;

/// The comparison of the draft with its baseline.
#[derive(Clone, Copy)]
struct BaselineComparison {
    workspace: Workspace,
    baseline_name: Memo<String>,
    /// `None` until it is computed.
    changes: ReadSignal<Option<Vec<PropertyChange>>>,
    impact: ImpactSignal,
    capacity_diffs: Memo<Option<CapacityDiffTable>>,
    has_changes: Memo<bool>,
}

#[component]
pub fn ChangesTab() -> impl IntoView {
    let workspace = Workspace::from_context();
    let comparison = BaselineComparison::new(workspace);
    let BaselineComparison {
        changes,
        impact,
        capacity_diffs,
        has_changes,
        ..
    } = comparison;
    let is_rollback = RwSignal::new(false);
    let is_converted = workspace.with_untracked(|session| session.is_converted());
    view! {
        <div class="pane changes" tabindex="-1">
            {is_converted.then(migration::MigrationReport)}
            <div class="changes-header">
                <div class="status-banner" role="status">
                    {move || comparison.render_banner()}
                </div>
                <baseline::BaselinePicker />
            </div>
            <super::live::RemoteChangesSection />
            <Show when=move || has_changes.get()>
                <capacity_diffs::CapacityDiffSection capacity_diffs />
                <SideEffectsSection impact />
                <properties::PropertyChangesSection changes />
            </Show>
            <ProblemWarnings filter=|problem| problem.code == DiagnosticCode::PlacementTestFails />
            <cluster::ClusterMismatches />
            <upgrade::UpgradePreview />
        </div>
        <aside class="rollout" aria-label="Rollout">
            <rollout::RolloutSection is_rollback />
            <Show when=move || !is_rollback.get()>
                <export::DownloadSection />
                <super::live::ConnectionSection />
                <export::DraftExportSection />
            </Show>
        </aside>
    }
}

/// The job outcomes, placement tests, placement and settings that differ from the baseline.
#[component]
fn SideEffectsSection(impact: ImpactSignal) -> impl IntoView {
    let workspace = Workspace::from_context();
    let runner = SimulationRunner::from_context();
    move || {
        let mut impact = impact.get().flatten()?;
        let ranks: Vec<_> = runner
            .outcomes
            .read()
            .iter()
            .map(JobOutcome::compute_rank)
            .collect();
        workspace.with_untracked(|session| {
            // The simulation runs on the draft, which lacks the cluster's merged changes.
            if !session.is_merged() {
                let baseline_ranks = runner.baseline_ranks.read();
                impact.add_simulated_jobs(session.workload(), &baseline_ranks, &ranks);
            }
        });
        let tables = render_side_effects(&impact)?;
        let title = "Applications, placement and settings";
        Some(view! { <TitledSection title>{tables}</TitledSection> })
    }
}

impl BaselineComparison {
    fn new(workspace: Workspace) -> Self {
        let changes = workspace
            .derive_debounced_signal(|| (), |session, ()| query::list_property_changes(session));
        let impact = workspace.derive_debounced_signal(
            || (),
            |session, ()| query::compute_baseline_impact(session).ok(),
        );
        let capacity_diffs = Memo::new(move |_| {
            Some(impact.read().as_ref()?.as_ref()?.build_capacity_diff_table(
                &workspace.label.read(),
                &workspace.read_selected_resource_type(),
            ))
        });
        let baseline_name = workspace.derive_memo(|session| {
            let name = session.find_baseline_name();
            name.unwrap_or("the opened files").to_owned()
        });
        let has_changes = Memo::new(move |_| {
            matches!(&*changes.read(), Some(changes) if !changes.is_empty())
                || matches!(&*impact.read(), Some(Some(impact)) if !impact.queues.is_empty())
        });
        Self {
            workspace,
            baseline_name,
            changes,
            impact,
            capacity_diffs,
            has_changes,
        }
    }

    fn render_banner(self) -> AnyView {
        let workspace = self.workspace;
        let (status, headline) = self.summarize_changes();
        if let Some(cause) = workspace.with_session(|session| find_first_error(session.analysis()))
        {
            let headline = "The ResourceManager does not start on the draft.";
            return render_status_banner(Status::Error, headline.into(), cause);
        }
        let merge_error = workspace.with_session(|session| {
            let merged_draft = session.build_target_endpoint();
            find_first_error(merged_draft.analysis)
        });
        if let Some(cause) = merge_error {
            let headline = "The ResourceManager does not start on the draft and the cluster's \
                            changes merged.";
            return render_status_banner(Status::Error, headline.into(), cause);
        }
        let maxima = match &*self.impact.read() {
            Some(Some(impact)) => impact.summarize_maxima(),
            _ => None,
        };
        render_status_banner(status, headline, maxima.unwrap_or_default())
    }

    /// The status and the headline for a draft that has no errors.
    fn summarize_changes(self) -> (Status, String) {
        let workspace = self.workspace;
        let is_pending = self.changes.read().is_none();
        let capacity_summary = self
            .capacity_diffs
            .with(|table| table.as_ref()?.format_summary());
        let headline = if is_pending {
            "Comparing…".into()
        } else if !self.has_changes.get() {
            let baseline_name = self.baseline_name.get();
            if workspace.with_session(|session| session.list_remote_changes().is_empty()) {
                format!("Nothing differs from {baseline_name}.")
            } else {
                format!("The draft has nothing to roll out to {baseline_name}.")
            }
        } else if let Some(summary) = capacity_summary {
            return (Status::Success, summary);
        } else if workspace.nominal_shares.read().is_some() {
            "Add nodes to see which queues gain or lose resources.".into()
        } else {
            "No guaranteed resources change for this partition and resource type.".into()
        };
        (Status::Neutral, headline)
    }
}

fn find_first_error(analysis: &Analysis) -> Option<String> {
    Some(analysis.iter_errors().next()?.message.clone())
}

fn render_diff_table(
    label: &'static str,
    columns: &'static [TableColumn],
    rows: Vec<ValueChange>,
) -> AnyView {
    let count = rows.len();
    let render_row = move |index: usize| {
        let ValueChange {
            queue,
            attribute,
            before,
            after,
        } = rows[index].clone();
        Vec::from([queue, attribute, before, after].map(render_text_cell))
    };
    view! { <PagedTable label columns count row=render_row /> }.into_any()
}
