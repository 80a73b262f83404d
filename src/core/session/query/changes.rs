//! The differences between the draft and its baseline. Knows nothing of rollout plans.

use std::borrow::Cow;

use super::{create_baseline_simulation, create_simulation};
use crate::Result;
use crate::config::diff;
use crate::config::diff::{PropertyChange, diff_properties};
use crate::config::scheduler_properties::{read_properties, write_properties};
use crate::edit::impact::{ComparedWorkloads, Impact};
use crate::model::analysis::Analysis;
use crate::model::diff::{AnalysisSnapshot, PathMapping};
use crate::resource::cluster::Cluster;
use crate::session::Session;

pub fn list_property_changes(session: &Session) -> Vec<PropertyChange> {
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    diff_properties(old.configuration, new.configuration)
}

/// The number of properties that differ from the baseline. For the opened files this needs no diff.
pub fn count_edits(session: &Session) -> usize {
    match session.find_baseline_name() {
        Some(_) => list_property_changes(session).len(),
        None => session
            .configuration()
            .iter_documents()
            .map(|(_, document)| document.count_edits())
            .sum(),
    }
}

/// Omits any file that is partial on either side.
pub fn format_patch(session: &Session) -> String {
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    if session.as_live_baseline().is_none() || session.is_baseline_partial() {
        return diff::format_patch(old.configuration, new.configuration);
    }
    // A ResourceManager returns no file to patch, so its properties are written in the draft's
    // layout.
    let properties = read_properties(old.configuration);
    let opened = session.get_or_build_opened_configuration();
    let mut before = if read_properties(opened) == properties {
        opened.clone()
    } else {
        new.configuration.clone()
    };
    match write_properties(&mut before, &properties) {
        Ok(()) => diff::format_patch(&before, new.configuration),
        Err(_) => diff::format_patch(old.configuration, new.configuration),
    }
}

/// Compares the draft with its baseline, each on its own nodes. Jobs are compared only by
/// admission.
pub fn compute_baseline_impact(session: &Session) -> Result<Impact> {
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    let old_analysis = analyze_baseline(session)?;
    // A live cluster's nodes replace those that the draft only describes.
    let new_analysis = if new.cluster == new.nodes {
        Cow::Borrowed(new.analysis)
    } else {
        Cow::Owned(Analysis::from_settings(
            new.analysis.settings.clone(),
            new.configuration,
            new.cluster,
        )?)
    };
    let find_old_path = |path: &str| {
        let old_path = session.configuration().find_original_queue_path(path);
        if old_path == path {
            return None;
        }
        Some(old_path.to_owned())
    };
    let before = AnalysisSnapshot {
        configuration: old.configuration,
        analysis: &old_analysis,
    };
    let after = AnalysisSnapshot {
        configuration: new.configuration,
        analysis: &new_analysis,
    };
    let workloads = ComparedWorkloads {
        before: session.workload(),
        after: session.workload(),
    };
    Ok(Impact::from_snapshots(
        before,
        after,
        PathMapping::OldPaths(&find_old_path),
        workloads,
    ))
}

/// Adds the jobs whose simulation differs from the baseline's to `impact`.
pub fn add_simulated_impact(session: &Session, impact: &mut Impact) {
    if !session.workload().jobs.is_empty()
        && let Some(before) = create_baseline_simulation(session)
        && let Ok(after) = create_simulation(session)
    {
        impact.add_simulated_jobs(
            session.workload(),
            &before.run_to_completion().list_ranks(),
            &after.run_to_completion().list_ranks(),
        );
    }
}

/// The baseline's cluster or, if that has no nodes, the first one that the user entered.
pub(super) fn select_baseline_cluster(session: &Session) -> &Cluster {
    let old = session.build_baseline_endpoint();
    if old.cluster.count_nodes() > 0 {
        old.cluster
    } else {
        session.clusters().initial_baseline()
    }
}

pub(super) fn analyze_baseline(session: &Session) -> Result<Cow<'_, Analysis>> {
    let old = session.build_baseline_endpoint();
    let cluster = select_baseline_cluster(session);
    if cluster == old.nodes {
        return Ok(Cow::Borrowed(old.analysis));
    }
    Analysis::from_settings(old.analysis.settings.clone(), old.configuration, cluster)
        .map(Cow::Owned)
}
