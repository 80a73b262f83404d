//! A what-if cluster and the baseline cluster that it is compared with.
//!
//! Knows nothing of queues or of the undo history.

use super::{Cluster, NodeGroup};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterScenario {
    /// The cluster for which effective resources are computed.
    pub(crate) current: Cluster,
    /// The cluster that a what-if is compared with.
    pub(crate) baseline: Cluster,
    /// The cluster as it was opened.
    pub original: Cluster,
    /// During a what-if, the index in `baseline` of each group of `current`. `None` for a group
    /// that the what-if added.
    pub(crate) baseline_indexes: Vec<Option<usize>>,
    /// The baseline that the first committed what-if replaced, if no file described any nodes.
    pub(crate) initial_baseline: Option<Cluster>,
}

impl Cluster {
    pub(crate) fn has_same_nodes(&self, other: &Self) -> bool {
        let mut group_pairs = self.nodes.iter().zip(&other.nodes);
        self.nodes.len() == other.nodes.len()
            && group_pairs.all(|(left, right)| left.has_same_nodes(right))
    }

    fn has_nodes_in_partition(&self, label: &str) -> bool {
        self.nodes
            .iter()
            .any(|group| group.label == label && group.count > 0)
    }
}

impl ClusterScenario {
    pub(crate) fn from_original(cluster: Cluster) -> Self {
        Self {
            current: cluster.clone(),
            baseline: cluster.clone(),
            original: cluster,
            ..Self::default()
        }
    }

    /// Whether the nodes of `current` differ from those of `baseline` in more than their names.
    pub fn is_what_if(&self) -> bool {
        !self.current.has_same_nodes(&self.baseline)
    }

    /// The baseline of the current group at `index`. `None` if the what-if added the group.
    pub fn get_baseline_group(&self, index: usize) -> Option<&NodeGroup> {
        self.baseline.nodes.get(self.get_baseline_index(index)?)
    }

    /// Replaces `current`. A change of nodes starts a what-if, unless it adds the first nodes of a
    /// partition.
    pub(crate) fn with_current(&self, current: Cluster) -> Self {
        if current.has_same_nodes(&self.baseline) || self.adds_only_to_empty_partitions(&current) {
            return self.with_baseline(current);
        }
        let mut baseline = self.baseline.clone();
        let mut baseline_indexes = Vec::new();
        let previous_indexes = match_node_groups(&self.current.nodes, &current.nodes);
        for (group, previous_index) in current.nodes.iter().zip(previous_indexes) {
            let baseline_index = previous_index.and_then(|index| self.get_baseline_index(index));
            // A name is not hypothetical, so it must survive Reset.
            if let Some(previous_index) = previous_index
                && self.current.nodes[previous_index].name != group.name
                && self.current.has_same_nodes(&current)
                && let Some(baseline_group) =
                    baseline_index.and_then(|index| baseline.nodes.get_mut(index))
            {
                baseline_group.name = group.name.clone();
            }
            baseline_indexes.push(baseline_index);
        }
        Self {
            current,
            baseline,
            baseline_indexes,
            ..self.clone()
        }
    }

    /// Ends the what-if and makes `current` the baseline.
    pub(crate) fn commit_what_if(&self) -> Self {
        let mut scenario = self.with_baseline(self.current.clone());
        if self.original.count_nodes() == 0 && self.is_what_if() {
            scenario
                .initial_baseline
                .get_or_insert_with(|| self.baseline.clone());
        }
        scenario
    }

    /// The nodes as the user first described them.
    pub(crate) fn initial_baseline(&self) -> &Cluster {
        self.initial_baseline.as_ref().unwrap_or(&self.baseline)
    }

    /// Ends the what-if and restores `baseline`.
    pub(crate) fn discard_what_if(&self) -> Self {
        self.with_baseline(self.baseline.clone())
    }

    /// Renames a resource type on all nodes, or removes it if `new_name` is `None`.
    pub(crate) fn with_type_renamed(&self, name: &str, new_name: Option<&str>) -> Self {
        let mut renamed = self.clone();
        let current_groups = renamed.current.nodes.iter_mut();
        for group in current_groups.chain(&mut renamed.baseline.nodes) {
            let amount = group.resources.remove(name);
            if let Some(amount) = amount
                && let Some(new_name) = new_name
            {
                group.resources.insert(new_name.into(), amount);
            }
        }
        renamed
    }

    fn with_baseline(&self, cluster: Cluster) -> Self {
        Self {
            current: cluster.clone(),
            baseline: cluster,
            baseline_indexes: Vec::new(),
            ..self.clone()
        }
    }

    fn get_baseline_index(&self, index: usize) -> Option<usize> {
        if self.baseline_indexes.is_empty() && self.baseline.nodes.len() == self.current.nodes.len()
        {
            return Some(index);
        }
        *self.baseline_indexes.get(index)?
    }

    /// Whether `cluster` is `baseline` with additional groups, all in partitions that had no nodes.
    fn adds_only_to_empty_partitions(&self, cluster: &Cluster) -> bool {
        let Some((existing_groups, added_groups)) =
            cluster.nodes.split_at_checked(self.baseline.nodes.len())
        else {
            return false;
        };
        !self.is_what_if()
            && existing_groups == self.baseline.nodes
            && added_groups
                .iter()
                .all(|group| !self.baseline.has_nodes_in_partition(&group.label))
    }
}

/// The index in `before` of each group of `after`. One edit changes groups, appends groups or
/// removes one.
fn match_node_groups(before: &[NodeGroup], after: &[NodeGroup]) -> Vec<Option<usize>> {
    if after.len() + 1 == before.len() {
        let removed_index = before
            .iter()
            .zip(after)
            .take_while(|(old, new)| old == new)
            .count();
        return (0..before.len())
            .filter(|&index| index != removed_index)
            .map(Some)
            .collect();
    }
    let mut indexes: Vec<_> = (0..before.len()).map(Some).collect();
    indexes.resize(after.len(), None);
    indexes
}

impl NodeGroup {
    /// Ignores the names, and treats an amount of 0 as absent.
    fn has_same_nodes(&self, other: &Self) -> bool {
        self.count == other.count
            && self.label == other.label
            && self
                .iter_positive_amounts()
                .eq(other.iter_positive_amounts())
    }

    fn iter_positive_amounts(&self) -> impl Iterator<Item = (&String, &i64)> {
        self.resources.iter().filter(|&(_, &amount)| amount > 0)
    }
}
