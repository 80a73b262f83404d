//! `/ws/v1/cluster/scheduler`: the running queues as the ResourceManager reports them.
//!
//! Knows nothing of configuration keys.

use rustc_hash::FxHashSet;

use super::element::ResponseElement;
use crate::base::display::get_last_path_segment;
use crate::base::input_limits;
use crate::model::analysis::Analysis;
use crate::resource::cluster::{Cluster, NodeGroup};
use crate::{Error, HadoopVersion, QueuePathExt, Result};

pub(crate) struct ResponseQueue<'a> {
    pub(crate) path: String,
    /// An index into the result of [`list_queues`], as are `children`.
    pub(crate) parent: Option<usize>,
    /// Hadoop lists the leaves first, whatever the order in the configuration.
    pub(crate) children: Vec<usize>,
    pub(crate) element: &'a ResponseElement,
}

/// An effective resource that differs between a response and an analysis.
pub(crate) struct ResourceMismatch {
    pub(crate) queue_index: usize,
    pub(crate) label: String,
    pub(crate) is_maximum: bool,
    pub(crate) type_index: usize,
    pub(crate) reported: i64,
    pub(crate) calculated: i64,
}

/// Root first, and each parent before its children.
pub(crate) fn list_queues(response: &ResponseElement) -> Result<Vec<ResponseQueue<'_>>> {
    let root = find_root_queue(response)?;
    let mut queues = vec![ResponseQueue {
        path: "root".into(),
        parent: None,
        children: Vec::new(),
        element: root,
    }];
    let mut index = 0;
    while index < queues.len() {
        for element in list_children(queues[index].element) {
            let parent_path = &queues[index].path;
            let name = get_last_path_segment(element.get_child_text("queueName"));
            if name.is_empty() {
                return Err(Error::invalid_input(format!(
                    "a child of {parent_path} has no \"queueName\""
                )));
            }
            let child = ResponseQueue {
                path: parent_path.join_child(name),
                parent: Some(index),
                children: Vec::new(),
                element,
            };
            let child_index = queues.len();
            queues[index].children.push(child_index);
            queues.push(child);
        }
        input_limits::QUEUES.check_count(queues.len())?;
        index += 1;
    }
    Ok(queues)
}

/// Hadoop 3.4 added weights. The serializer of 3.5 omits the empty `attributes` of a resource type.
pub(super) fn detect_version(root: &ResponseQueue) -> HadoopVersion {
    let has_attributes = root
        .element
        .list_resource_types("maximumAllocation")
        .iter()
        .any(|entry| entry.has_child("attributes"));
    if !root.element.has_child("weight") {
        HadoopVersion::V3_3
    } else if has_attributes || !root.element.has_child("queueCapacityVectorInfo") {
        HadoopVersion::V3_4
    } else {
        HadoopVersion::V3_5
    }
}

/// One node group for each partition, with root's effective minimum on that partition.
pub(super) fn read_totals(root: &ResponseQueue) -> Result<Cluster> {
    let mut cluster = Cluster::default();
    let groups = &mut cluster.nodes;
    for partition in root.list_partitions() {
        if let Some(total) = partition.read_nonzero_amounts("effectiveMinResource") {
            let label = partition.get_child_text("partitionName");
            groups.push(NodeGroup::from_partition_total(label, total));
        }
    }
    groups.sort_by(|left, right| left.label.cmp(&right.label));
    cluster.into_validated()
}

pub(crate) fn find_mismatches(
    queues: &[ResponseQueue],
    analysis: &Analysis,
) -> Vec<ResourceMismatch> {
    let mut mismatches = Vec::new();
    for (queue_index, queue) in queues.iter().enumerate() {
        let Some(id) = analysis.tree().find_queue_by_path(&queue.path) else {
            continue;
        };
        for element in queue.list_partitions() {
            let label = element.get_child_text("partitionName");
            let Some(partition) = analysis.find_partition(label) else {
                continue;
            };
            for (is_maximum, field, amounts) in [
                (
                    false,
                    "effectiveMinResource",
                    partition.get_effective_min(id),
                ),
                (
                    true,
                    "effectiveMaxResource",
                    partition.get_effective_max(id),
                ),
            ] {
                for (name, reported) in element.read_resource_amounts(field).unwrap_or_default() {
                    let Some(type_index) = analysis.settings.types.find_index(&name) else {
                        continue;
                    };
                    let calculated = amounts[type_index];
                    if reported != calculated {
                        mismatches.push(ResourceMismatch {
                            queue_index,
                            label: label.into(),
                            is_maximum,
                            type_index,
                            reported,
                            calculated,
                        });
                    }
                }
            }
        }
    }
    mismatches
}

impl<'a> ResponseQueue<'a> {
    pub(crate) fn is_auto_created(&self) -> bool {
        let creation_method = self.element.get_child_text("creationMethod");
        self.element.is_child_true("isAutoCreatedLeafQueue")
            || creation_method.starts_with("dynamic")
    }

    pub(crate) fn is_leaf(&self) -> bool {
        self.element.has_child("maxApplications")
    }

    /// The capacities on each partition. An older Hadoop version reports them only for the default
    /// partition, on the queue element.
    pub(crate) fn list_partitions(&self) -> Vec<&'a ResponseElement> {
        let partitions = self
            .element
            .get_child("capacities")
            .get_children("queueCapacitiesByPartition");
        if partitions.is_empty() {
            vec![self.element]
        } else {
            partitions
        }
    }

    pub(crate) fn find_partition(&self, label: &str) -> Option<&'a ResponseElement> {
        self.list_partitions()
            .into_iter()
            .find(|partition| partition.get_child_text("partitionName") == label)
    }

    pub(crate) fn list_partition_usages(&self) -> Vec<&'a ResponseElement> {
        self.element
            .get_child("resources")
            .get_children("resourceUsagesByPartition")
    }
}

fn find_root_queue(response: &ResponseElement) -> Result<&ResponseElement> {
    let root = response.get_child("scheduler").get_child("schedulerInfo");
    match root.get_child_text("type") {
        "fairScheduler" => Err(Error::unsupported_input(
            "this ResourceManager runs the Fair Scheduler. Open its fair-scheduler.xml instead",
        )),
        "fifoScheduler" => Err(Error::unsupported_input(
            "this ResourceManager runs the FIFO scheduler, which has no queues",
        )),
        _ if root.has_child("queueName") => Ok(root),
        _ => Err(Error::invalid_input(
            "\"scheduler\" has no \"schedulerInfo\" with a root queue",
        )),
    }
}

/// Hadoop 3.5 can create a queue twice. It lists both, and resolves the path to the later one.
fn list_children(parent: &ResponseElement) -> Vec<&ResponseElement> {
    let mut names = FxHashSet::default();
    let mut children = parent.get_child("queues").get_children("queue");
    children.reverse();
    children.retain(|child| names.insert(child.get_child_text("queueName")));
    children.reverse();
    children
}
