//! Finds a queue's siblings and candidate parents, and reads its effective resources.
//!
//! Knows nothing of rendering.

use super::outline::matches_search_query;
use crate::QueuePath;
use crate::config::queue_tree::QueueId;
use crate::edit::can_move_under;
use crate::model::analysis::Analysis;
use crate::model::capacity::PartitionResources;
use crate::resource::ResourceType;
use crate::session::Session;

const MAX_SUGGESTIONS: usize = 50;

/// A queue of the session, on one partition.
#[derive(Clone, Copy)]
pub struct QueueContext<'a> {
    pub analysis: &'a Analysis,
    pub partition: &'a PartitionResources,
    pub id: QueueId,
}

pub fn find_nearest_queue_path(session: &Session, path: &str) -> QueuePath {
    let tree = session.analysis().tree();
    tree[tree.find_nearest_queue_or_root(path)].path.clone()
}

/// The queues that match `query` and that the queue at `path` can move under, parents first.
pub fn list_candidate_parents(session: &Session, path: &str, query: &str) -> Vec<String> {
    let tree = session.analysis().tree();
    let Some(source_id) = tree.find_queue_by_path(path) else {
        return Vec::new();
    };
    let is_candidate = |&id: &QueueId| {
        can_move_under(tree, source_id, id)
            && (query.is_empty() || matches_search_query(tree, id, query))
    };
    let leaves = tree.ids().filter(|&id| !tree.has_children(id));
    tree.iter_parent_ids()
        .chain(leaves)
        .filter(is_candidate)
        .take(MAX_SUGGESTIONS)
        .map(|id| tree[id].path.to_string())
        .collect()
}

/// Those of `queue` and its siblings that can have a capacity on its partition. Empty for root.
pub fn list_siblings(queue: QueueContext) -> Vec<QueueId> {
    let tree = queue.analysis.tree();
    let Some(parent) = tree[queue.id].parent else {
        return Vec::new();
    };
    let settings = &queue.analysis.settings;
    let label = &queue.partition.label;
    tree.iter_children(parent)
        .filter(|&id| settings.accepts_capacity(id, label) && tree.is_last_duplicate(id))
        .collect()
}

#[derive(Clone, Default, PartialEq)]
pub struct QueueRowResources {
    /// By resource type. Empty for a removed queue.
    pub effective_min: Vec<i64>,
    pub effective_max: Option<i64>,
    /// The change in the effective minimum since the files were opened, unless it is 0.
    pub delta: Option<i64>,
    pub bar_fractions: PartitionFractions,
}

/// A queue's effective minimum and maximum as fractions of the partition.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PartitionFractions {
    pub min: f64,
    pub max: f64,
}

pub fn compute_row_resources(
    session: &Session,
    analysis: &Analysis,
    path: &str,
    label: &str,
    resource_type: &ResourceType,
) -> QueueRowResources {
    let get_effective_min = |analysis: &Analysis, path: &str| {
        let amount = analysis.get_effective_min(path, label, &resource_type.name);
        amount.unwrap_or(0)
    };
    let opened_path = session.configuration().find_original_queue_path(path);
    let opened_min = get_effective_min(session.get_or_build_opened_analysis(), opened_path);
    let current_min = get_effective_min(analysis, path);
    let delta = if current_min == opened_min {
        None
    } else {
        Some(current_min - opened_min)
    };
    let id = analysis.tree().find_queue_by_path(path);
    let partition = analysis.find_partition(label);
    let type_index = analysis.settings.types.find_index(&resource_type.name);
    let (Some(id), Some(partition), Some(type_index)) = (id, partition, type_index) else {
        return QueueRowResources {
            delta,
            ..QueueRowResources::default()
        };
    };
    let maximum = partition.get_effective_max(id)[type_index];
    let total = partition.total[type_index].max(1) as f64;
    QueueRowResources {
        effective_min: partition.get_effective_min(id).to_vec(),
        effective_max: Some(maximum),
        delta,
        bar_fractions: PartitionFractions {
            min: current_min as f64 / total,
            max: maximum as f64 / total,
        },
    }
}

/// The first leaf in the subtree of `path`, or of root if no queue has that path. Empty if there is
/// no leaf.
pub fn find_first_leaf_path(session: &Session, path: &str) -> String {
    let tree = session.analysis().tree();
    let mut descendants =
        tree.get_subtree_ids(tree.find_queue_by_path(path).unwrap_or(QueueId::ROOT));
    descendants
        .find(|&id| tree[id].is_leaf())
        .map_or_default(|id| tree[id].path.to_string())
}
