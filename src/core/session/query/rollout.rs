//! Validates and plans the rollout from the baseline to the draft. Sends no request.

use super::export::ensure_configuration_complete;
use super::{
    compute_baseline_impact, ensure_draft_exportable, format_patch, list_property_changes,
};
use crate::config::store::ConfigurationStore;
use crate::edit::RemoteChange;
use crate::edit::impact::{Impact, ImpactCategory};
use crate::lint::LintContext;
use crate::model::analysis::Analysis;
use crate::model::assumption::DependentOperation;
use crate::model::validation::RefreshCompatibility;
use crate::rollout::{ChangeBundle, RolloutPlan, requires_restart};
use crate::session::Session;
use crate::{Error, Result, lint};

/// Whether a ResourceManager that runs the baseline would accept the draft. `None` if the baseline
/// is unknown or does not start.
pub fn validate_refresh(session: &Session) -> Option<RefreshCompatibility> {
    if session.select_running_analysis().is_some()
        && session.build_baseline_endpoint().uses_fair_scheduler()
    {
        return Some(RefreshCompatibility::NeedsRestart);
    }
    if session.get_or_build_merged_draft().is_none() {
        return session.get_or_build_lint_report().refresh;
    }
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    lint::validate_refresh(LintContext {
        configuration: new.configuration,
        analysis: new.analysis,
        running: Some(old.analysis),
    })
}

/// Like [`validate_refresh`], but also for the properties that are read only at startup.
pub fn validate_rollout(session: &Session) -> Option<RefreshCompatibility> {
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    let compatibility = validate_refresh(session)?;
    if requires_restart(old, new) {
        Some(compatibility.max(RefreshCompatibility::NeedsRestart))
    } else {
        Some(compatibility)
    }
}

/// Whether the result of a refresh depends on an unknown input of the baseline or the draft.
pub fn is_refresh_undetermined(session: &Session) -> bool {
    session.analysis().is_undetermined()
        || session
            .select_running_analysis()
            .is_some_and(Analysis::is_undetermined)
}

pub fn build_plan(session: &Session) -> Result<RolloutPlan> {
    ensure_rollout_plannable(session)?;
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    RolloutPlan::from_endpoints(old, new, "", detect_configuration_store(session))
}

pub fn build_rollback_plan(session: &Session) -> Result<RolloutPlan> {
    ensure_rollout_plannable(session)?;
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    if old.uses_fair_scheduler() {
        return Ok(RolloutPlan::build_fair_rollback());
    }
    let store =
        ConfigurationStore::from_changes(&list_property_changes(session), new.configuration)
            .unwrap_or_else(|| detect_configuration_store(session));
    RolloutPlan::from_endpoints(new, old, RolloutPlan::ROLLBACK_PREFIX, store)
}

pub fn build_change_bundle(session: &Session) -> Result<ChangeBundle> {
    let plan = build_plan(session)?;
    let impact = compute_baseline_impact(session)?;
    Ok(assemble_change_bundle(session, plan, &impact))
}

/// For a caller that already has the plan and the result of [`compute_baseline_impact`].
pub fn assemble_change_bundle(
    session: &Session,
    plan: RolloutPlan,
    impact: &Impact,
) -> ChangeBundle {
    let mut side_effects = impact.to_rows();
    side_effects.retain(|row| {
        !matches!(
            row.category,
            ImpactCategory::Resource | ImpactCategory::DerivedLimit
        )
    });
    ChangeBundle {
        patch: if plan.steps.is_empty() {
            String::new()
        } else {
            format_patch(session)
        },
        plan,
        rollback: build_rollback_plan(session),
        properties: list_property_changes(session),
        capacity_diffs: impact.list_capacity_diffs(),
        side_effects,
    }
}

/// Fails if either side is partial, or if a conflict with the cluster is unresolved.
pub fn ensure_draft_mergeable(session: &Session) -> Result<()> {
    ensure_configuration_complete(
        session.build_baseline_endpoint().configuration,
        "the baseline",
        "Compare with",
    )?;
    ensure_draft_exportable(session)
}

/// Fails if the effective resources of either endpoint depend on an unknown input.
pub fn ensure_rollout_determined(session: &Session) -> Result<()> {
    let old = session.build_baseline_endpoint().analysis;
    let new = session.build_target_endpoint().analysis;
    old.check_inputs_known(DependentOperation::Rollout)?;
    new.check_inputs_known(DependentOperation::Rollout)
}

/// The result of [`validate_rollout`], or the first reason why it cannot be relied on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RolloutReadiness {
    PartialBaseline,
    /// A conflict with the cluster's changes is unresolved.
    Conflicts,
    Undetermined,
    BaselineStartFailure,
    Validated(RefreshCompatibility),
}

pub fn classify_rollout(session: &Session) -> RolloutReadiness {
    if session.is_baseline_partial() {
        return RolloutReadiness::PartialBaseline;
    }
    if session
        .list_remote_changes()
        .iter()
        .any(RemoteChange::is_unresolved)
    {
        return RolloutReadiness::Conflicts;
    }
    if is_refresh_undetermined(session) {
        return RolloutReadiness::Undetermined;
    }
    validate_rollout(session).map_or(
        RolloutReadiness::BaselineStartFailure,
        RolloutReadiness::Validated,
    )
}

fn ensure_rollout_plannable(session: &Session) -> Result<()> {
    ensure_draft_mergeable(session)?;
    ensure_rollout_determined(session)?;
    let new = session.build_target_endpoint();
    let is_merged = !session.list_remote_changes().is_empty();
    match new.analysis.iter_errors().next() {
        Some(error) if is_merged && session.analysis().can_start() => {
            Err(Error::rejected_command(format!(
                "merged with the cluster's changes, the draft does not start. {} Merge those \
                 changes into the draft, and fix it there",
                error.message
            )))
        }
        _ => Ok(()),
    }
}

pub(super) fn detect_configuration_store(session: &Session) -> ConfigurationStore {
    match session.as_live_baseline() {
        Some(live) => live.source.store,
        None => {
            ConfigurationStore::from_configuration(session.build_baseline_endpoint().configuration)
        }
    }
}
