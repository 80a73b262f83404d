//! The plan steps for node labels, nodes, resource types and yarn-site.xml.
//!
//! Knows nothing of queues or of the steps that install files.

use super::PlanEndpoint;
use super::step::{PlanStep, PlanStepKind, StepFile};
use crate::base::display::{format_list, quote_shell_argument};
use crate::config::diff::PropertyChange;
use crate::config::keys::Key;
use crate::resource::cluster::{CLUSTER_FILE, Cluster, NodeLabel};

/// The keys that `refreshQueues` does not reload, each with the `rmadmin` option that does.
pub(super) const RMADMIN_REFRESH_OPTIONS: [(Key, &str); 2] = [
    (Key::AdminAcl, "-refreshAdminAcls"),
    (Key::MaxApplicationPriority, "-refreshClusterMaxPriority"),
];

pub(super) struct ClusterSteps {
    pub(crate) before_installation: Vec<PlanStep>,
    pub(crate) after_installation: Vec<PlanStep>,
}

/// `file_prefix` begins the name of each file that a step carries.
pub(super) fn build_cluster_steps(
    old: PlanEndpoint,
    new: PlanEndpoint,
    changes: &[PropertyChange],
    file_prefix: &str,
) -> ClusterSteps {
    let mut before_installation = Vec::new();
    let mut after_installation = build_site_steps(changes);

    let added_labels = list_label_difference(new, old);
    if !added_labels.is_empty() {
        before_installation.push(build_cluster_step(
            format!(
                "Add the label {}",
                format_list(list_label_names(&added_labels))
            ),
            "This requires yarn.node-labels.enabled.",
            vec![format_add_command(&added_labels)],
        ));
    }

    let has_nodes_to_label = new.cluster.count_nodes() > 0 && !added_labels.is_empty();
    if !old.cluster.has_same_nodes(new.cluster) && (are_nodes_known(old, new) || has_nodes_to_label)
    {
        after_installation.push(build_node_step(new.cluster, file_prefix));
    }

    let removed_labels = list_label_difference(old, new);
    if !removed_labels.is_empty() {
        let names = format_list(list_label_names(&removed_labels));
        after_installation.push(build_cluster_step(
            format!("Remove the label {names}"),
            "Hadoop rejects this while a queue lists the label. Its nodes move to the default \
             partition.",
            vec![format_remove_command(&removed_labels)],
        ));
    }

    for label in &new.cluster.labels {
        let differs = |old_label: &NodeLabel| old_label.name == label.name && old_label != label;
        if old.cluster.labels.iter().any(differs) {
            after_installation.push(build_exclusivity_step(label));
        }
    }
    ClusterSteps {
        before_installation,
        after_installation,
    }
}

fn build_site_steps(changes: &[PropertyChange]) -> Vec<PlanStep> {
    let is_changed = |key: Key| changes.iter().any(|change| change.name == key.name());
    let mut steps = Vec::new();
    for (key, option) in RMADMIN_REFRESH_OPTIONS {
        if is_changed(key) {
            steps.push(build_cluster_step(
                format!("Reload {}", key.name()),
                "refreshQueues does not reload this key.",
                vec![format!("yarn rmadmin {option}")],
            ));
        }
    }
    if is_changed(Key::ResourceTypes) {
        steps.push(build_cluster_step(
            "Configure the NodeManagers".into(),
            "Set the same resource types on each NodeManager, with its amount of each. Then \
             restart it.",
            Vec::new(),
        ));
    }
    steps
}

fn build_node_step(cluster: &Cluster, file_prefix: &str) -> PlanStep {
    let name = format!("{file_prefix}planned-{CLUSTER_FILE}");
    let detail = format!(
        "Add, remove and label nodes until they match {name}. The effective resources apply only \
         then."
    );
    let mut commands = Vec::new();
    if !cluster.labels.is_empty() {
        commands.push("yarn rmadmin -replaceLabelsOnNode \"$NODE=$LABEL\"".into());
    }
    let mut step = build_cluster_step("Change the nodes".into(), &detail, commands);
    step.files.push(StepFile {
        name,
        install_path: None,
        bytes: cluster.to_json().into_bytes(),
    });
    step
}

fn build_exclusivity_step(label: &NodeLabel) -> PlanStep {
    build_cluster_step(
        format!("Recreate the label {}", label.name),
        "Hadoop cannot change whether a label is exclusive. Remove the label from every queue, run \
         these commands, then label its nodes and add it to the queues again.",
        vec![
            format_remove_command(&[label]),
            format_add_command(&[label]),
        ],
    )
}

fn build_cluster_step(title: String, detail: &str, commands: Vec<String>) -> PlanStep {
    PlanStep::new(PlanStepKind::Cluster, title, detail, commands)
}

/// The labels of `endpoint` that `other` lacks. If either does not describe its nodes, a label
/// counts only if the configuration of `endpoint` names it and that of `other` does not.
fn list_label_difference<'a>(
    endpoint: PlanEndpoint<'a>,
    other: PlanEndpoint,
) -> Vec<&'a NodeLabel> {
    let are_nodes_known = are_nodes_known(endpoint, other);
    let mut labels = Vec::new();
    for label in &endpoint.cluster.labels {
        let mut other_labels = other.cluster.labels.iter();
        if other_labels.any(|other_label| other_label.name == label.name) {
            continue;
        }
        if are_nodes_known
            || (is_label_configured(endpoint, label) && !is_label_configured(other, label))
        {
            labels.push(label);
        }
    }
    labels
}

fn are_nodes_known(first: PlanEndpoint, second: PlanEndpoint) -> bool {
    first.cluster.has_known_nodes() && second.cluster.has_known_nodes()
}

fn is_label_configured(endpoint: PlanEndpoint, label: &NodeLabel) -> bool {
    let names = &endpoint.analysis.settings.labels;
    names.iter().any(|name| *name == label.name)
}

fn list_label_names<'a>(labels: &[&'a NodeLabel]) -> Vec<&'a str> {
    labels.iter().map(|label| label.name.as_str()).collect()
}

fn format_add_command(labels: &[&NodeLabel]) -> String {
    let label_specs: Vec<_> = labels
        .iter()
        .map(|label| format!("{}(exclusive={})", label.name, label.exclusive))
        .collect();
    let argument = quote_shell_argument(&label_specs.join(","));
    format!("yarn rmadmin -addToClusterNodeLabels {argument}")
}

fn format_remove_command(labels: &[&NodeLabel]) -> String {
    let argument = quote_shell_argument(&list_label_names(labels).join(","));
    format!("yarn rmadmin -removeFromClusterNodeLabels {argument}")
}
