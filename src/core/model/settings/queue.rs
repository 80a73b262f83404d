//! The settings of one queue, parsed from its own properties. Knows nothing of inheritance.

use arcstr::Substr;

use super::acl::AclScope;
use super::allocation::AllocationLimit;
use super::capacities::{CapacityProperty, QueueCapacities};
use super::classes::HADOOP_PACKAGE;
use super::inheritance::LabelAccess;
use super::policies::{validate_node_sorting, validate_ordering_policy, validate_policy_class};
use super::templates::QueueTemplate;
use super::vector::{CapacityValue, CapacityVector};
use super::{SettingsContext, allocation, global, priority_acl, scalar};
use crate::base::java;
use crate::config::configuration::{ExpandedValue, PropertyEntry};
use crate::config::keys::site::RESERVATIONS_ENABLED;
use crate::config::keys::{Key, KeyScope, parse_weight_user};
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::model::diagnostic::Diagnostic;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct QueueSettings {
    /// The default partition, then each label that one of the queue's keys names.
    pub(crate) partitions: Vec<QueueCapacities>,
    pub(crate) state: Option<QueueState>,
    pub(crate) label_access: Option<LabelAccess>,
    pub(crate) default_label: Option<String>,
    pub(crate) allocation_limit: AllocationLimit,
    pub(crate) maximum_applications: Option<i32>,
    pub(crate) user_limit_percent: Option<f32>,
    pub(crate) user_limit_factor: Option<f32>,
    /// Seconds. `None` if unset or negative.
    pub(crate) maximum_lifetime: Option<i64>,
    pub(crate) default_lifetime: Option<i64>,
    /// Each weight with the full name of its property.
    pub(crate) user_weights: Vec<(Substr, f32)>,
    pub(crate) allows_zero_sum: bool,
    /// The scopes of the submit ACL and the administer ACL, in the order of `ACL_KEYS`.
    pub(crate) acls: [Option<AclScope>; 2],
    /// The capacities in the `leaf-queue-template` of a managed parent.
    pub(crate) template: Vec<QueueCapacities>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueState {
    Running,
    Stopped,
}

impl QueueSettings {
    pub(crate) fn default_partition(&self) -> &QueueCapacities {
        &self.partitions[0]
    }

    /// `None` if no property of the queue names `label`, so that it has no capacity in that
    /// partition.
    pub(crate) fn find_partition(&self, label: &str) -> Option<&QueueCapacities> {
        self.partitions
            .iter()
            .find(|capacities| capacities.label == label)
    }

    pub(crate) fn from_context(context: SettingsContext, id: QueueId) -> Self {
        let queue = &context.tree[id];
        let entries = context.configuration.iter_queue_entries(&queue.path);
        let mut settings = Self::read_keys(context, entries, Some(queue.kind), id == QueueId::ROOT);
        match queue.kind {
            QueueKind::Managed => {
                let path = QueueTemplate::Managed.format_path(&queue.path);
                let entries = context.configuration.iter_queue_entries(&path);
                let template = Self::read_keys(context, entries, None, false);
                settings.template = template.partitions;
                settings.diagnostics.extend(template.diagnostics);
            }
            QueueKind::Plan => {
                for capacities in &mut settings.partitions {
                    convert_capacities_to_percent_vectors(capacities);
                }
            }
            QueueKind::Reservation => {
                let mut full_capacity = QueueCapacities::new_unset(Substr::new(), true);
                full_capacity.am_percent = Some(0.0);
                convert_capacities_to_percent_vectors(&mut full_capacity);
                settings.partitions = vec![full_capacity];
            }
            QueueKind::Leaf | QueueKind::Parent => {}
        }
        if id == QueueId::ROOT && !context.version.uses_parent_labels() {
            for label in context.labels {
                settings.get_or_insert_partition(label, true);
            }
        }
        for diagnostic in &mut settings.diagnostics {
            diagnostic.queue = Some(id);
        }
        settings
    }

    /// Parses `entries` for a queue of `kind`, or for a template if `kind` is `None`.
    pub(crate) fn read_keys<'a>(
        context: SettingsContext,
        entries: impl Iterator<Item = (&'a PropertyEntry, ExpandedValue<'a>)>,
        kind: Option<QueueKind>,
        is_root: bool,
    ) -> Self {
        let mut settings = Self {
            partitions: vec![QueueCapacities::new_unset(Substr::new(), is_root)],
            ..Self::default()
        };
        for (entry, value) in entries {
            if entry.is_bare_label && context.version.uses_parent_labels() {
                settings
                    .diagnostics
                    .push(global::report_label_without_key(entry));
            }
            // Any property that names a label adds it to the queue's configured labels.
            settings.get_or_insert_partition(&entry.label, is_root);
            let Some(key) = entry
                .key
                .and_then(|key| resolve_startup_key(key, kind, context))
            else {
                continue;
            };
            if key == Key::UserWeight
                && !can_have_user_weight(parse_weight_user(&entry.name), context)
            {
                continue;
            }
            if key == Key::Capacity && value.exceeds_max_depth {
                let capacities = settings.get_or_insert_partition(&entry.label, is_root);
                capacities.is_invalid = true;
            }
            if let Some(diagnostic) =
                scalar::validate_value(&entry.name, key, context.version, &value)
            {
                settings.diagnostics.push(diagnostic);
            } else if let Err(diagnostic) = settings.read_key(context, entry, key, &value, is_root)
            {
                settings.diagnostics.push(diagnostic);
            }
        }
        // Hadoop does not read the keys for memory and vcores if `maximum-allocation` is set.
        if settings.allocation_limit.resource.is_some() {
            let is_overridden = |name: &str| {
                [Key::MaximumAllocationMb, Key::MaximumAllocationVcores]
                    .iter()
                    .any(|key| name.ends_with(key.name()))
            };
            settings
                .diagnostics
                .retain(|diagnostic| !diagnostic.key.as_deref().is_some_and(is_overridden));
        }
        settings
    }

    fn read_key(
        &mut self,
        context: SettingsContext,
        entry: &PropertyEntry,
        key: Key,
        value: &ExpandedValue,
        is_root: bool,
    ) -> Result<(), Diagnostic> {
        let name = entry.name.as_str();
        let text = value.text.as_ref();
        let property = CapacityProperty {
            name,
            text,
            is_root,
        };
        let parse_int = || java::parse_int(text);
        let parse_float = || java::parse_float(text);
        let parse_seconds = || java::parse_long(text).filter(|&seconds| seconds >= 0);
        match key {
            Key::Capacity => self
                .get_or_insert_partition(&entry.label, is_root)
                .read_capacity(property, context)?,
            Key::MaximumCapacity => self
                .get_or_insert_partition(&entry.label, is_root)
                .read_maximum_capacity(property, context)?,
            Key::MaximumAmResourcePercent => {
                self.get_or_insert_partition(&entry.label, is_root)
                    .am_percent = parse_float()
            }
            Key::State => self.state = Some(parse_state(name, text)?),
            Key::AccessibleNodeLabels if !is_root => {
                self.label_access = Some(LabelAccess::parse(text))
            }
            Key::DefaultNodeLabelExpression => {
                self.default_label = Some(java::trim_whitespace(text).into())
            }
            Key::MaximumAllocationMb => {
                self.allocation_limit.memory_mb = parse_int().filter(|&amount| amount != -1)
            }
            Key::MaximumAllocationVcores => {
                self.allocation_limit.vcores = parse_int().filter(|&amount| amount != -1)
            }
            Key::MaximumAllocation if !text.is_empty() => {
                let resource = allocation::parse_maximum_allocation(name, text, context.types)?;
                self.allocation_limit.resource = Some(Box::new(resource));
            }
            Key::MaximumApplications => self.maximum_applications = parse_int(),
            Key::MinimumUserLimitPercent if !context.version.has_flexible_user_limits() => {
                self.user_limit_percent = parse_int().map(|percent| percent as f32)
            }
            Key::MinimumUserLimitPercent => self.user_limit_percent = parse_float(),
            Key::UserLimitFactor => self.user_limit_factor = parse_float(),
            Key::MaximumApplicationLifetime => self.maximum_lifetime = parse_seconds(),
            Key::DefaultApplicationLifetime => self.default_lifetime = parse_seconds(),
            Key::UserWeight => self
                .user_weights
                .extend(parse_float().map(|weight| (entry.name.clone(), weight))),
            Key::AclSubmitApplications => self.acls[0] = Some(AclScope::parse(text)),
            Key::AclAdministerQueue => self.acls[1] = Some(AclScope::parse(text)),
            Key::AllowZeroCapacitySum => {
                self.allows_zero_sum = java::parse_boolean(text) == Some(true)
            }
            _ => validate_unstored_key(context, name, key, text)?,
        }
        Ok(())
    }
    fn get_or_insert_partition(&mut self, label: &Substr, is_root: bool) -> &mut QueueCapacities {
        let existing_index = self
            .partitions
            .iter()
            .position(|capacities| capacities.label == *label);
        match existing_index {
            Some(index) => &mut self.partitions[index],
            None => self
                .partitions
                .push_mut(QueueCapacities::new_unset(label.clone(), is_root)),
        }
    }
}

/// Validates a key that Hadoop reads at startup and that [`QueueSettings`] has no field for.
fn validate_unstored_key(
    context: SettingsContext,
    name: &str,
    key: Key,
    text: &str,
) -> Result<(), Diagnostic> {
    let configuration = context.configuration;
    match key {
        Key::LeafOrderingPolicy | Key::ParentOrderingPolicy => {
            validate_ordering_policy(configuration, name, key, text)
        }
        Key::AclApplicationMaxPriority if priority_acl::parse_priority_grants(text).is_none() => {
            Err(scalar::report_invalid_value(
                name,
                text,
                priority_acl::ACCEPTED_FORMATS,
            ))
        }
        Key::AutoCreateManagementPolicy if text != key.info().default => {
            let note = "Auto-created queues get their capacity as under the default policy.";
            Err(validate_policy_class(configuration, name, text, key, note))
        }
        Key::ReservationPolicy | Key::ReservationAgent | Key::ReservationPlanner
            if !text.starts_with(HADOOP_PACKAGE)
                && configuration.get_boolean(RESERVATIONS_ENABLED) == Some(true) =>
        {
            Err(validate_policy_class(configuration, name, text, key, ""))
        }
        Key::MultiNodeSortingPolicy => validate_node_sorting(configuration, name, text),
        _ => Ok(()),
    }
}

/// The key that a queue of `kind` reads at startup for `key`, if any.
fn resolve_startup_key(key: Key, kind: Option<QueueKind>, context: SettingsContext) -> Option<Key> {
    let Some(kind) = kind else {
        return key.is_per_label().then_some(key);
    };
    let is_leaf = matches!(kind, QueueKind::Leaf | QueueKind::Reservation);
    let key = if key == Key::LeafOrderingPolicy && !is_leaf {
        Key::ParentOrderingPolicy
    } else {
        key
    };
    let applies = match key.info().scope {
        KeyScope::Leaf if kind == QueueKind::Plan => {
            matches!(
                key,
                Key::MaximumApplications | Key::MinimumUserLimitPercent | Key::UserLimitFactor
            )
        }
        KeyScope::Leaf => is_leaf,
        KeyScope::Parent if key == Key::AutoCreateManagementPolicy => kind == QueueKind::Managed,
        KeyScope::Parent => !is_leaf,
        KeyScope::Plan => kind == QueueKind::Plan,
        KeyScope::AutoCreated => false,
        KeyScope::Queue | KeyScope::Global | KeyScope::Site => true,
    };
    (applies && key.is_read_by(context.version) && !key.info().is_read_lazily).then_some(key)
}

fn can_have_user_weight(user: &str, context: SettingsContext) -> bool {
    let is_alphanumeric = || {
        user.chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_')
    };
    !user.is_empty() && (context.version.accepts_any_user_name() || is_alphanumeric())
}

/// A plan and its children use their legacy percentages even outside legacy queue mode.
fn convert_capacities_to_percent_vectors(capacities: &mut QueueCapacities) {
    let to_vector =
        |fraction: f32| CapacityVector::Uniform(CapacityValue::Percent((fraction * 100.0).into()));
    capacities.vector = Some(to_vector(capacities.to_fraction()));
    capacities.maximum_vector = Some(to_vector(capacities.to_maximum_fraction()));
}

fn parse_state(name: &str, text: &str) -> Result<QueueState, Diagnostic> {
    match text.to_ascii_uppercase().as_str() {
        "RUNNING" => Ok(QueueState::Running),
        "STOPPED" => Ok(QueueState::Stopped),
        _ => Err(scalar::report_invalid_value(
            name,
            text,
            "RUNNING or STOPPED, with no spaces around it",
        )),
    }
}
