//! Why `refreshQueues` fails, or gives another result than a restart of the ResourceManager.
//!
//! Knows nothing of plan steps.

use super::cluster_steps::RMADMIN_REFRESH_OPTIONS;
use crate::config::diff::{PropertyChange, diff_global_properties};
use crate::config::keys::{Key, PREFIX, format_queue_key};
use crate::format::fair::SCHEDULER_SWITCH_NOTE;
use crate::lint::LintContext;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::model::diff::{AnalysisDiff, PathMapping};
use crate::model::endpoint::PlanEndpoint;
use crate::model::settings::Settings;
use crate::{Result, lint};

/// Whether the global properties require a restart. This runs on each keystroke, so it reads no
/// queue's keys.
pub(crate) fn requires_restart(old: PlanEndpoint, new: PlanEndpoint) -> bool {
    let changes = diff_global_properties(old.configuration, new.configuration);
    !list_startup_changes(old, &changes).is_empty()
}

/// One sentence for each of `changes` that the ResourceManager reads only at startup.
pub(super) fn list_startup_changes(old: PlanEndpoint, changes: &[PropertyChange]) -> Vec<String> {
    let mut reasons = Vec::new();
    if old.uses_fair_scheduler() {
        reasons.push(SCHEDULER_SWITCH_NOTE.into());
    }
    for PropertyChange { name, .. } in changes {
        if !name.starts_with("yarn.") || is_reloaded_on_refresh(name) {
            continue;
        }
        let subject = if name.starts_with(Key::ResourceTypes.name()) {
            "resource types are"
        } else {
            "it is"
        };
        reasons.push(format!(
            "{name} changes, and {subject} read only at startup."
        ));
    }
    reasons
}

/// The diagnostics of a single refresh from `running` to `new`.
pub(super) fn diagnose_refresh(running: &Analysis, new: PlanEndpoint) -> Vec<Diagnostic> {
    lint::collect_refresh_diagnostics(LintContext {
        configuration: new.configuration,
        analysis: new.analysis,
        running: Some(running),
    })
}

/// Whether Hadoop rejects the refresh because it removes a running queue or makes one a parent.
pub(super) fn requires_queue_stop(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| {
        matches!(
            diagnostic.code,
            DiagnosticCode::RemovesRunningQueue | DiagnosticCode::SplitsRunningQueue
        )
    })
}

pub(super) fn iter_rejections(diagnostics: &[Diagnostic]) -> impl Iterator<Item = String> {
    filter_messages(diagnostics, |code| code.severity() == Severity::Error)
}

/// The messages for the settings that a successful refresh does not update.
pub(super) fn iter_stale_setting_messages(
    diagnostics: &[Diagnostic],
) -> impl Iterator<Item = String> {
    filter_messages(diagnostics, |code| {
        matches!(
            code,
            DiagnosticCode::StaleShare | DiagnosticCode::CalculatorNeedsRestart
        )
    })
}

/// A refresh orders siblings as a hash map does. The order decides which sibling gets resources
/// first when they exceed their parent, and how the sum of their weights is rounded.
///
/// `is_repeated` means that a second refresh follows, which also reorders under new parents.
pub(super) fn describe_reordering_effect(
    running: &Analysis,
    new: PlanEndpoint,
    is_repeated: bool,
) -> Result<Option<String>> {
    let settings = &new.analysis.settings;
    if settings.is_legacy_mode() && !has_inexact_weight(settings) {
        return Ok(None);
    }
    let tree = new.analysis.tree();
    let is_running_parent = |path: &str| {
        let running_id = running.tree().find_queue_by_path(path);
        running_id.is_some_and(|id| running.tree().has_children(id))
    };
    let mut reordered = new.configuration.clone();
    for parent in tree.iter_parent_ids() {
        let path = &tree[parent].path;
        let has_several_children = tree.iter_children(parent).nth(1).is_some();
        if has_several_children && (is_repeated || is_running_parent(path)) {
            let children = tree.list_children_in_hash_order(parent);
            let names: Vec<_> = children.into_iter().map(|id| tree[id].name()).collect();
            reordered.set_property(&format_queue_key(path, Key::Queues), &names.join(","))?;
        }
    }
    let refreshed = Analysis::new(&reordered, new.nodes, settings.version)?;
    let diff = AnalysisDiff::new(new.analysis, &refreshed, PathMapping::Identity);
    let Some(change) = diff.iter_value_changes().next() else {
        return Ok(None);
    };
    Ok(Some(format!(
        "A refresh orders siblings differently from a restart, so {} would get {} instead of {}.",
        change.queue, change.after, change.before
    )))
}

/// Multiples of 0.25 have the same floating-point sum in any order.
fn has_inexact_weight(settings: &Settings) -> bool {
    settings
        .queues
        .iter()
        .flat_map(|queue| &queue.partitions)
        .filter_map(|capacities| capacities.weight)
        .any(|weight| (weight * 4.0).fract() != 0.0)
}

/// Follows `AdminService.refreshQueues`, which reloads yarn-site.xml and resource-types.xml.
fn is_reloaded_on_refresh(name: &str) -> bool {
    let prefixes = [
        PREFIX,
        Key::QueuePlacementRules.name(),
        "yarn.resourcemanager.scheduler.monitor.",
        "yarn.resourcemanager.monitor.capacity.",
    ];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || name.contains(".maximum-allocation")
        || RMADMIN_REFRESH_OPTIONS
            .iter()
            .any(|(key, _)| key.name() == name)
}

fn filter_messages(
    diagnostics: &[Diagnostic],
    predicate: fn(DiagnosticCode) -> bool,
) -> impl Iterator<Item = String> {
    diagnostics
        .iter()
        .filter(move |diagnostic| predicate(diagnostic.code))
        .map(|diagnostic| diagnostic.message.clone())
}
