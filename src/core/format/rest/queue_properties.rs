//! Infers the scheduler properties of one queue from a `/scheduler` response.
//!
//! Default and inherited values are omitted. Knows nothing of how a hypothesis is selected.

use super::capacities::{QueuePartition, infer_configured_percent};
use super::element::ResponseElement;
use super::scheduler::ResponseQueue;
use super::site_properties::SiteProperties;
use crate::HadoopVersion;
use crate::base::display::get_last_path_segment;
use crate::config::keys::{Key, PREFIX, format_label_key, format_user_weight_key};
use crate::format::PropertyPairs;
use crate::model::settings::QueueTemplate;

/// The fields that report the value of a key unchanged.
const DIRECT_FIELDS: [(&str, Key); 6] = [
    ("userLimit", Key::MinimumUserLimitPercent),
    ("userLimitFactor", Key::UserLimitFactor),
    (
        "configuredMaxAMResourceLimit",
        Key::MaximumAmResourcePercent,
    ),
    ("maxParallelApps", Key::MaxParallelApps),
    ("queuePriority", Key::Priority),
    ("defaultPriority", Key::DefaultApplicationPriority),
];
const TEMPLATE_FIELDS: [(&str, QueueTemplate); 3] = [
    ("autoQueueTemplateProperties", QueueTemplate::Any),
    ("autoQueueLeafTemplateProperties", QueueTemplate::Leaf),
    ("autoQueueParentTemplateProperties", QueueTemplate::Parent),
];

/// Appends the properties of one queue to `pairs`.
pub(super) struct QueuePropertyWriter<'a> {
    pub(crate) queues: &'a [ResponseQueue<'a>],
    pub(crate) queue: &'a ResponseQueue<'a>,
    pub(crate) site: &'a SiteProperties,
    pub(crate) version: HadoopVersion,
    pub(crate) is_legacy: bool,
    pub(crate) pairs: &'a mut PropertyPairs,
}

impl<'a> QueuePropertyWriter<'a> {
    /// `children` are the indexes of the queue's children, in the order of the `queues` key.
    pub(crate) fn write_properties(mut self, children: &[usize]) {
        self.write_children(children);
        self.write_capacities();
        self.write_labels();
        self.write_limits();
        self.write_lifetimes();
        self.write_user_weights();
        self.write_maximum_allocation();
        self.write_ordering_policy();
        self.write_preemption();
        self.write_acls();
        self.write_auto_creation();
    }

    fn find_parent_queue(&self) -> Option<&'a ResponseQueue<'a>> {
        self.queue.parent.map(|index| &self.queues[index])
    }

    fn set_property(&mut self, key: Key, value: &str) {
        self.set_label_property("", key, value);
    }

    fn set_label_property(&mut self, label: &str, key: Key, value: &str) {
        if !value.is_empty() {
            let name = format_label_key(&self.queue.path, label, key);
            self.pairs.push((name, value.into()));
        }
    }

    fn write_children(&mut self, children: &[usize]) {
        let names: Vec<_> = children
            .iter()
            .map(|&child| get_last_path_segment(&self.queues[child].path))
            .collect();
        // Hadoop adds a plan's default queue itself.
        let default_name = format!("{}-default", get_last_path_segment(&self.queue.path));
        let has_reservation = children
            .iter()
            .any(|&child| is_reservation(&self.queues[child]));
        let is_plan = has_reservation || self.queue.element.is_child_true("hideReservationQueues");
        if is_plan && names.iter().all(|name| *name == default_name) {
            self.set_property(Key::Reservable, "true");
        } else {
            self.set_property(Key::Queues, &names.join(","));
        }
        if ["STOPPED", "DRAINING"].contains(&self.queue.element.get_child_text("state")) {
            self.set_property(Key::State, "STOPPED");
        }
    }

    fn write_capacities(&mut self) {
        for partition in self.queue.list_partitions() {
            let label = partition.get_child_text("partitionName");
            let Some(parent) = self.find_parent_queue() else {
                self.write_root_capacity(label, partition);
                continue;
            };
            let queue_partition = QueuePartition {
                queue: self.queue,
                partition,
                parent_partition: parent.find_partition(label),
                root_partition: self.queues[0].find_partition(label),
                is_parent_root: parent.parent.is_none(),
                version: self.version,
                is_legacy: self.is_legacy,
            };
            if !queue_partition.is_configured() {
                continue;
            }
            if let Some(capacity) = queue_partition.infer_capacity() {
                self.set_label_property(label, Key::Capacity, &capacity);
            }
            if let Some(maximum) = queue_partition.infer_maximum() {
                self.set_label_property(label, Key::MaximumCapacity, &maximum);
            }
            if !label.is_empty() {
                self.write_label_am_percent(label, partition);
            }
        }
    }

    fn write_label_am_percent(&mut self, label: &str, partition: &ResponseElement) {
        let element = self.queue.element;
        if let Some(reported) = partition.parse_child_number::<f32>("maxAMLimitPercentage")
            && let Some(queue_fraction) =
                element.parse_child_number::<f32>("configuredMaxAMResourceLimit")
            && reported != queue_fraction * 100.0
        {
            let percent: f64 = infer_configured_percent(reported)
                .parse()
                .unwrap_or(reported.into());
            let fraction = (percent / 100.0) as f32;
            self.set_label_property(label, Key::MaximumAmResourcePercent, &fraction.to_string());
        }
    }

    fn write_root_capacity(&mut self, label: &str, partition: &ResponseElement) {
        let percent = partition.parse_child_number::<f32>("capacity");
        let effective_min = partition.read_nonzero_amounts("effectiveMinResource");
        let has_capacity = percent.is_some_and(|percent| percent > 0.0) || effective_min.is_some();
        if let Some(weight) = partition.parse_child_number::<f32>("weight")
            && weight > 0.0
        {
            self.set_label_property(label, Key::Capacity, &format!("{weight}w"));
        } else if has_capacity && !label.is_empty() {
            self.set_label_property(label, Key::Capacity, "100");
        }
        if self.is_legacy
            && label.is_empty()
            && let Some(max_percent) = partition.parse_child_number::<f32>("absoluteMaxCapacity")
            && max_percent < 100.0
        {
            self.set_property(Key::MaximumCapacity, &infer_configured_percent(max_percent));
        }
    }

    fn write_labels(&mut self) {
        let parent = self.find_parent_queue();
        let labels = format_labels(self.queue);
        let inherits_labels = parent.is_none_or(|parent| format_labels(parent) == labels);
        if !inherits_labels {
            self.set_property(Key::AccessibleNodeLabels, &labels);
        }
        let default_label = get_default_label(self.queue);
        let inherited = parent.map_or("", get_default_label);
        if default_label.is_empty() && !inherited.is_empty() {
            self.set_property(Key::DefaultNodeLabelExpression, " ");
        } else if default_label != inherited || !inherits_labels {
            self.set_property(Key::DefaultNodeLabelExpression, default_label);
        }
    }

    fn write_limits(&mut self) {
        let element = self.queue.element;
        for (field, key) in DIRECT_FIELDS {
            if let Some(value) = element.parse_child_number::<f64>(field)
                && Ok(value) != key.info().default.parse()
            {
                self.set_property(key, &value.to_string());
            }
        }
    }

    fn write_lifetimes(&mut self) {
        let element = self.queue.element;
        let get_lifetime = |field| element.parse_child_number::<i64>(field).unwrap_or(-1);
        let maximum = get_lifetime("maxApplicationLifetime");
        let default = get_lifetime("defaultApplicationLifetime");
        if maximum > 0 {
            self.set_property(Key::MaximumApplicationLifetime, &maximum.to_string());
        }
        if default > 0 && default != maximum {
            self.set_property(Key::DefaultApplicationLifetime, &default.to_string());
        }
    }

    fn write_user_weights(&mut self) {
        for user in self.queue.element.get_child("users").get_children("user") {
            if let Some(weight) = user.parse_child_number::<f32>("userWeight")
                && weight != 1.0
            {
                let name =
                    format_user_weight_key(&self.queue.path, user.get_child_text("username"));
                self.pairs.push((name, weight.to_string()));
            }
        }
    }

    fn write_maximum_allocation(&mut self) {
        let Some(queue_maximum) = self
            .queue
            .element
            .read_resource_amounts("maximumAllocation")
        else {
            return;
        };
        let parent_maximum = self
            .find_parent_queue()
            .and_then(|parent| parent.element.read_resource_amounts("maximumAllocation"));
        let inherited = parent_maximum
            .as_ref()
            .unwrap_or(&self.site.maximum_allocation);
        let mut changed = queue_maximum.clone();
        changed.retain(|name, amount| inherited.get(name) != Some(amount));
        let memory = changed.remove("memory-mb");
        let vcores = changed.remove("vcores");
        if changed.is_empty() {
            if let Some(memory) = memory {
                self.set_property(Key::MaximumAllocationMb, &memory.to_string());
            }
            if let Some(vcores) = vcores {
                self.set_property(Key::MaximumAllocationVcores, &vcores.to_string());
            }
        } else {
            let entries: Vec<_> = queue_maximum
                .iter()
                .map(|(name, amount)| format!("{name}={amount}"))
                .collect();
            self.set_property(Key::MaximumAllocation, &entries.join(","));
        }
    }

    fn write_ordering_policy(&mut self) {
        let element = self.queue.element;
        let policy = element.get_child_text("orderingPolicyInfo");
        if self.queue.is_leaf() {
            // Before 3.3 the field has a description and not the configured name.
            if ["fair", "fifo-with-partitions", "fifo-for-pending-apps"].contains(&policy) {
                self.set_property(Key::LeafOrderingPolicy, policy);
            }
        } else {
            let parent_policy = self
                .find_parent_queue()
                .map(|parent| parent.element.get_child_text("orderingPolicyInfo"));
            let inherited = parent_policy
                .filter(|policy| !policy.is_empty())
                .unwrap_or("utilization");
            if policy != inherited && policy.ends_with("utilization") {
                self.set_property(Key::ParentOrderingPolicy, policy);
            }
        }
        let display_name = element.get_child_text("orderingPolicyDisplayName");
        if display_name.contains("sizeBasedWeight") {
            self.set_property(Key::SizeBasedWeight, "true");
        }
    }

    fn write_preemption(&mut self) {
        let element = self.queue.element;
        if element.is_child_true("preemptionDisabled") {
            if self.site.has_preemption {
                self.set_property(Key::DisablePreemption, "true");
            }
        } else if element.is_child_true("intraQueuePreemptionDisabled")
            && self.site.has_intra_queue_preemption
        {
            self.set_property(Key::DisableIntraQueuePreemption, "true");
        }
    }

    fn write_acls(&mut self) {
        let acls = self.queue.element.get_child("queueAcls");
        for acl in acls.get_children("queueAcl") {
            let key = match acl.get_child_text("accessType") {
                "SUBMIT_APP" => Key::AclSubmitApplications,
                "ADMINISTER_QUEUE" => Key::AclAdministerQueue,
                "APPLICATION_MAX_PRIORITY" => Key::AclApplicationMaxPriority,
                _ => continue,
            };
            // A leading space is significant: it begins the groups.
            let text = acl.get_child("accessControlList").text.trim_end();
            let value = if text.is_empty() { " " } else { text };
            let default = if self.queue.parent.is_none() {
                "*"
            } else {
                key.info().default
            };
            if value != default {
                self.set_property(key, value);
            }
        }
    }

    fn write_auto_creation(&mut self) {
        let element = self.queue.element;
        let eligibility = element.get_child_text("autoCreationEligibility");
        if eligibility == "legacy" || element.is_child_true("autoCreateChildQueueEnabled") {
            self.set_property(Key::AutoCreateChildQueue, "true");
            // These property names already start with `leaf-queue-template`.
            self.write_template(&self.queue.path, element.get_child("leafQueueTemplate"));
        }
        if eligibility == "flexible" {
            self.set_property(Key::AutoQueueCreationV2, "true");
            for (field, template) in TEMPLATE_FIELDS {
                let template_path = template.format_path(&self.queue.path);
                self.write_template(&template_path, element.get_child(field));
            }
        }
    }

    fn write_template(&mut self, path: &str, template: &ResponseElement) {
        for property in template.get_children("property") {
            let name = format!("{PREFIX}{path}.{}", property.get_child_text("name"));
            let value = property.get_child("value").text.clone();
            self.pairs.push((name, value));
        }
    }
}

/// The queue of a reservation has an AM percentage of 0 on its partition, whatever is configured.
fn is_reservation(queue: &ResponseQueue) -> bool {
    let applied = queue
        .find_partition("")
        .and_then(|partition| partition.parse_child_number::<f32>("maxAMLimitPercentage"));
    let configured = queue
        .element
        .parse_child_number::<f32>("configuredMaxAMResourceLimit");
    applied == Some(0.0) && configured.is_some_and(|fraction| fraction > 0.0)
}

/// The value of `accessible-node-labels`. Root has no list, and neither has a response from a
/// Hadoop version without node labels.
fn format_labels(queue: &ResponseQueue) -> String {
    let labels = queue.element.list_child_texts("nodeLabels");
    let predates_labels = labels.is_empty() && !queue.element.has_child("capacities");
    if queue.parent.is_none() || predates_labels {
        "*".into()
    } else if labels.concat().is_empty() {
        " ".into()
    } else {
        labels.join(",")
    }
}

/// Hadoop writes `<DEFAULT_PARTITION>` if the queue has no default label.
fn get_default_label<'a>(queue: &ResponseQueue<'a>) -> &'a str {
    let label = queue.element.get_child_text("defaultNodeLabelExpression");
    if label.starts_with('<') { "" } else { label }
}
