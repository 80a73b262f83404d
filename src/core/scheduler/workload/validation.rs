//! The ResourceManager's checks of a container request: the maximum allocation and the node label
//! (`SchedulerUtils`).
//!
//! Knows nothing of the resources that are in use.

use super::request::{ContainerRequest, resolve_maximum_allocation};
use crate::config::configuration::Configuration;
use crate::config::keys::Key;
use crate::config::keys::site::NODE_LABELS_ENABLED;
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::model::settings::{ResourceTypeField, Settings};
use crate::resource::{MEMORY, VCORES};
use crate::scheduler::admission::{Rejection, RejectionReason};

/// What determines the maximum allocation of one resource type.
struct MaximumAllocationSource {
    /// A clause that the maximum completes, such as `root.etl allows at most`.
    description: String,
    key: Option<String>,
    queue: Option<String>,
}

impl ContainerRequest {
    /// `queue` is the one that the application's queue name resolves to, if any. `subject` begins
    /// the message, as in `Each executor`.
    pub(crate) fn validate_request(
        &self,
        configuration: &Configuration,
        analysis: &Analysis,
        queue: Option<QueueId>,
        subject: &str,
    ) -> Result<(), Rejection> {
        if let Some(label) = &self.label
            && !label.is_empty()
            && configuration.disables_node_labels()
        {
            let cause = format!("but {NODE_LABELS_ENABLED} is false");
            return Err(reject_label(subject, label, &cause).with_key(NODE_LABELS_ENABLED));
        }
        self.check_maximum_allocation(configuration, analysis, queue, subject)?;
        let label = self.resolve_label(analysis, queue);
        match queue {
            Some(id) if !label.is_empty() => {
                check_label_access(configuration, analysis, id, label, subject)
            }
            // Hadoop does not check the label while the queue is unknown.
            _ => Ok(()),
        }
    }

    /// Compares the request with the maximum allocation of `queue`, or of the cluster if `queue` is
    /// `None`.
    pub(crate) fn check_maximum_allocation(
        &self,
        configuration: &Configuration,
        analysis: &Analysis,
        queue: Option<QueueId>,
        subject: &str,
    ) -> Result<(), Rejection> {
        let types = &analysis.settings.types;
        let maximum = resolve_maximum_allocation(analysis, queue);
        let requested = self.to_resource(types);
        let mut resource_indexes = 0..requested.countable_amounts().len();
        let Some(index) = resource_indexes.find(|&index| requested[index] > maximum[index]) else {
            return Ok(());
        };
        let source =
            find_maximum_allocation_source(configuration, analysis, queue, index, maximum[index]);
        let message = format!(
            "{subject} requests {}, and {} {}.",
            types[index].format_exact_amount(requested[index]),
            source.description,
            types[index].format_exact_amount(maximum[index])
        );
        let reason = RejectionReason::ExceedsMaximumAllocation(requested[index]);
        Err(Rejection {
            key: source.key,
            queue: source.queue,
            ..Rejection::new(reason, message)
        })
    }
}

/// Checks that the cluster has `label`, and that the queue `id` can access it.
fn check_label_access(
    configuration: &Configuration,
    analysis: &Analysis,
    id: QueueId,
    label: &str,
    subject: &str,
) -> Result<(), Rejection> {
    if analysis.totals.find_partition(label).is_none() {
        let hint = analysis
            .totals
            .find_similar_label(label)
            .map_or_default(|suggestion| format!(". It has the label {suggestion}"));
        let cause = format!("which the cluster does not have{hint}");
        return Err(reject_label(subject, label, &cause));
    }
    let settings = &analysis.settings;
    if settings.resolve_label_access(id).allows_label(label) {
        return Ok(());
    }
    let defining_queue = settings
        .find_inherited_setting(id, |queue| queue.label_access.as_ref())
        .map_or(id, |(ancestor, _)| ancestor);
    let key = settings.resolve_property_name(
        configuration,
        defining_queue,
        "",
        Key::AccessibleNodeLabels,
    );
    let path = &analysis.tree()[id].path;
    let rejection = reject_label(subject, label, &format!("which {path} cannot access"));
    Err(rejection.with_key(key).with_queue(path))
}

fn reject_label(subject: &str, label: &str, cause: &str) -> Rejection {
    let message = format!("{subject} requests the label {label}, {cause}.");
    Rejection::new(RejectionReason::InvalidLabel, message)
}

/// `maximum` is the maximum allocation of the resource type at `resource_index`. The largest node
/// takes precedence, as no key raises that limit.
fn find_maximum_allocation_source(
    configuration: &Configuration,
    analysis: &Analysis,
    queue: Option<QueueId>,
    resource_index: usize,
    maximum: i64,
) -> MaximumAllocationSource {
    let totals = &analysis.totals;
    if totals.node_count > 0 && totals.max_node_resource[resource_index] == maximum {
        return MaximumAllocationSource {
            description: "the largest node has only".into(),
            key: None,
            queue: None,
        };
    }
    let settings = &analysis.settings;
    let resource_type = &settings.types[resource_index];
    if let Some(queue) = queue
        && maximum < resource_type.maximum_allocation
    {
        for id in settings.tree.iter_ancestors(queue) {
            if let Some(key) = find_maximum_allocation_key(settings, id, resource_index) {
                let path = settings.tree[id].path.to_string();
                return MaximumAllocationSource {
                    description: format!("{path} allows at most"),
                    key: Some(settings.resolve_property_name(configuration, id, "", key)),
                    queue: Some(path),
                };
            }
        }
    }
    let key =
        ResourceTypeField::MaximumAllocation.find_effective_key(&resource_type.name, configuration);
    MaximumAllocationSource {
        description: "the cluster allows at most".into(),
        key: Some(key),
        queue: None,
    }
}

/// The key with which the queue `id` itself limits the resource type at `resource_index`.
fn find_maximum_allocation_key(
    settings: &Settings,
    id: QueueId,
    resource_index: usize,
) -> Option<Key> {
    let limit = &settings.queues[id].allocation_limit;
    match resource_index {
        _ if limit.resource.is_some() => Some(Key::MaximumAllocation),
        MEMORY if limit.memory_mb.is_some() => Some(Key::MaximumAllocationMb),
        VCORES if limit.vcores.is_some() => Some(Key::MaximumAllocationVcores),
        _ => None,
    }
}
