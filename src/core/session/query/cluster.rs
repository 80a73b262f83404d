//! Summaries of the draft's nodes, labels, environment and what-if changes.
//!
//! Knows nothing of how a cluster is edited.

use crate::base::display::{format_list, get_partition_title, pluralize};
use crate::config::configuration::UnknownInput;
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::capacity::{NominalCapacities, compute_nominal_capacities};
use crate::session::Session;

pub fn describe_label_access(session: &Session, label: &str) -> String {
    let settings = &session.analysis().settings;
    let tree = session.analysis().tree();
    let has_access = |&id: &QueueId| settings.resolve_label_access(id).allows_label(label);
    if tree.ids().all(|id| has_access(&id)) {
        return "Every queue".into();
    }
    let mut queues = tree
        .iter_children(QueueId::ROOT)
        .filter(has_access)
        .peekable();
    if queues.peek().is_none() {
        return "None".into();
    }
    format_list(queues.map(|id| tree[id].name()))
}

/// The unknown and the supplied inputs. Sorted, so that a row keeps its index when it gets a value.
pub fn list_environment_rows(session: &Session) -> Vec<UnknownInput> {
    let mut rows = session.analysis().list_unknown_inputs();
    rows.extend(session.configuration().environment().list_supplied_inputs());
    rows.sort_unstable();
    rows.dedup();
    rows
}

pub fn format_what_if_heading(session: &Session) -> String {
    let cluster = session.cluster();
    let groups = &cluster.nodes;
    let saved_groups = &session.clusters().baseline.nodes;
    if groups.len() == saved_groups.len() {
        let mut changed_indexes =
            (0..groups.len()).filter(|&index| groups[index] != saved_groups[index]);
        if let Some(index) = changed_indexes.next()
            && changed_indexes.next().is_none()
            && groups[index].count != saved_groups[index].count
        {
            let nodes = pluralize(groups[index].count as usize, "node");
            return format!("What if {} had {nodes}", cluster.format_group_name(index));
        }
    }
    "What if the nodes were these".into()
}

/// How the total resource of the partition `label` changes from `saved` to `edited`.
pub fn summarize_partition_change(
    edited: &Analysis,
    saved: Option<&Analysis>,
    label: &str,
) -> String {
    let Some(saved) = saved else {
        return "Change a node group to see what every queue would get.".into();
    };
    let types = &edited.settings.types;
    let get_total = |analysis: &Analysis| match analysis.find_partition(label) {
        Some(partition) => partition.total.clone(),
        None => types.create_zero_resource(),
    };
    let deltas = get_total(edited).subtract(&get_total(saved)).to_vec();
    let mut gains = Vec::new();
    let mut losses = Vec::new();
    for (resource_type, delta) in types.iter().zip(deltas) {
        if delta > 0 {
            gains.push(resource_type.format_amount(delta));
        } else if delta < 0 {
            losses.push(resource_type.format_amount(-delta));
        }
    }
    let mut clauses = Vec::new();
    if !gains.is_empty() {
        clauses.push(format!("gains {}", format_list(gains)));
    }
    if !losses.is_empty() {
        clauses.push(format!("loses {}", format_list(losses)));
    }
    let title = get_partition_title(label);
    if clauses.is_empty() {
        return format!("The {title} partition keeps its size.");
    }
    format!("The {title} partition {}.", clauses.join(", and "))
}

pub fn describe_nodes(analysis: &Analysis) -> String {
    let totals = &analysis.totals;
    let mut resources = Vec::new();
    for (index, resource_type) in analysis.settings.types.countable_types().iter().enumerate() {
        resources.push(resource_type.format_amount(totals.cluster_resource[index]));
    }
    format!(
        "{}, {}",
        totals.describe_nodes(totals.node_count),
        resources.join(", ")
    )
}

pub fn format_cluster_size(session: &Session) -> String {
    const MAX_AMOUNT_COUNT: usize = 4;
    let totals = &session.analysis().totals;
    if totals.node_count == 0 {
        return "No nodes".into();
    }
    let types = session.analysis().settings.types.countable_types();
    let amounts = types
        .iter()
        .zip(totals.cluster_resource.iter())
        .filter(|&(_, &amount)| amount > 0)
        .map(|(resource_type, &amount)| resource_type.format_amount(amount));
    let mut parts = vec![totals.describe_nodes(totals.node_count)];
    parts.extend(amounts.take(MAX_AMOUNT_COUNT));
    parts.join(" · ")
}

/// Each queue's configured fraction of the partition `label`. `None` if the partition has nodes.
pub fn compute_nominal_shares(
    analysis: &Analysis,
    label: &str,
    resource: usize,
) -> Option<NominalCapacities> {
    let total = analysis.totals.find_partition(label);
    if total.is_some_and(|total| total.node_count > 0) {
        return None;
    }
    Some(compute_nominal_capacities(
        &analysis.settings,
        label,
        resource,
    ))
}
