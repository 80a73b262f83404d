//! The queues that a plan must stop, drain and start, and the configurations that set their states.
//!
//! Knows nothing of plan steps.

use crate::Result;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::model::analysis::Analysis;
use crate::model::diff::{AnalysisDiff, PathMapping};
use crate::model::endpoint::PlanEndpoint;
use crate::model::settings::QueueState;

/// An endpoint's configuration with a temporary `state` on some queues.
pub(super) struct IntermediateConfiguration {
    configuration: Configuration,
    analysis: Analysis,
}

impl IntermediateConfiguration {
    pub(crate) fn new(endpoint: PlanEndpoint, queues: &[QueueId], state: &str) -> Result<Self> {
        let mut configuration = endpoint.configuration.clone();
        for &id in queues {
            let name = format_queue_key(&endpoint.analysis.tree()[id].path, Key::State);
            configuration.set_property(&name, state)?;
        }
        let version = endpoint.analysis.settings.version;
        let analysis = Analysis::new(&configuration, endpoint.nodes, version)?;
        Ok(Self {
            configuration,
            analysis,
        })
    }

    /// Takes the cluster and the nodes from `base`.
    pub(crate) fn as_endpoint<'a>(&'a self, base: PlanEndpoint<'a>) -> PlanEndpoint<'a> {
        PlanEndpoint {
            configuration: &self.configuration,
            analysis: &self.analysis,
            ..base
        }
    }
}

/// The topmost queues of `old` that `new` removes or turns into parents, in ascending order.
pub(super) fn find_queues_to_drain(old: &Analysis, new: &Analysis) -> Vec<QueueId> {
    let tree = old.tree();
    let diff = AnalysisDiff::new(old, new, PathMapping::Identity);
    let needs_drain = |id: QueueId| match diff.find_new_queue(id) {
        Some(new_id) => tree[id].kind == QueueKind::Leaf && !new.tree()[new_id].is_leaf(),
        None => tree[id].kind != QueueKind::Reservation,
    };
    tree.ids()
        .filter(|&id| needs_drain(id) && !tree[id].parent.is_some_and(needs_drain))
        .collect()
}

/// `subtree_roots`, and their descendants with an explicit `state` of RUNNING, which Hadoop rejects
/// under a stopped parent.
pub(super) fn find_queues_to_stop(analysis: &Analysis, subtree_roots: &[QueueId]) -> Vec<QueueId> {
    let mut queues = Vec::new();
    for &subtree_root in subtree_roots {
        for id in analysis.tree().get_subtree_ids(subtree_root) {
            let state = analysis.settings.queues[id].state;
            if id == subtree_root || state == Some(QueueState::Running) {
                queues.push(id);
            }
        }
    }
    queues
}

/// The queues of `new` that a restart would run, but that a refresh leaves stopped because they
/// have no explicit `state`.
pub(super) fn find_queues_to_start(running: &Analysis, new: &Analysis) -> Vec<QueueId> {
    let diff = AnalysisDiff::new(running, new, PathMapping::Identity);
    new.tree()
        .ids()
        .filter(|&id| diff.is_stopped_after_refresh(id))
        .collect()
}
