//! The typed values of a configuration, parsed with the key table. Knows nothing of nodes.
//!
//! A queue's settings contain only its own properties, so that an edit reparses one queue.
//! [`inheritance`] resolves inherited values. A value that Hadoop cannot parse produces a
//! diagnostic and is replaced by its default.

mod acl;
mod allocation;
mod auto_created;
mod capacities;
mod classes;
mod global;
mod inheritance;
mod policies;
mod priority_acl;
mod queue;
mod resource_types;
mod scalar;
mod templates;
#[cfg(test)]
mod tests;
mod values;
mod vector;

pub use acl::Acl;
pub(crate) use acl::{ACL_KEYS, AclMatch, AclScope};
pub(crate) use allocation::try_parse_maximum_allocation;
pub(crate) use capacities::{MAX_WEIGHT, QueueCapacities};
pub(crate) use classes::{CustomClass, RESOURCE_MANAGER_PACKAGE};
pub(crate) use inheritance::LabelAccess;
pub(crate) use priority_acl::{PriorityGrant, parse_priority_grants};
pub(crate) use queue::QueueSettings;
pub use queue::QueueState;
pub use resource_types::ResourceTypeField;
pub(crate) use resource_types::{list_declared_type_names, validate_type_name};
pub use scalar::strip_scheduler_prefix;
pub(crate) use scalar::{quote_value, report_invalid_value, validate_syntax};
pub(crate) use templates::{QueueTemplate, get_max_queue_depth, list_template_paths};
pub use vector::CapacityValue;
pub(crate) use vector::{AbsoluteResource, CapacityVector, parse_vector_entries};

use std::sync::Arc;

use arcstr::Substr;
use index_vec::IndexVec;

use super::diagnostic::Diagnostic;
use crate::base::display::format_list;
use crate::base::input_limits;
use crate::config::configuration::{Configuration, FileId};
use crate::config::keys::{Key, PREFIX, PropertyAddress};
use crate::config::queue_tree::{QueueId, QueueKind, QueueTree};
use crate::config::xml::{Document, DocumentOrigin};
use crate::resource::{Resource, ResourceTypes, VCORES};
use crate::{HadoopVersion, Result};
use global::GlobalSettings;

#[derive(Clone)]
pub struct Settings {
    pub(crate) version: HadoopVersion,
    pub types: ResourceTypes,
    pub globals: GlobalSettings,
    pub tree: QueueTree,
    pub(crate) queues: IndexVec<QueueId, QueueSettings>,
    /// Every label that any key names, sorted.
    pub(crate) labels: Vec<Substr>,
    /// The paths in property names that match no queue, each with its nearest existing ancestor.
    pub(crate) orphan_paths: Vec<(Substr, Option<QueueId>)>,
    /// The diagnostics of properties that belong to no queue.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Where the scheduler file came from, if it is not Hadoop's XML.
    pub(crate) origin: Option<Arc<DocumentOrigin>>,
}

/// The inputs for parsing the properties of a queue.
#[derive(Clone, Copy)]
pub(crate) struct SettingsContext<'a> {
    configuration: &'a Configuration,
    version: HadoopVersion,
    types: &'a ResourceTypes,
    tree: &'a QueueTree,
    labels: &'a [Substr],
}

impl Settings {
    pub(crate) fn from_configuration(
        configuration: &Configuration,
        version: HadoopVersion,
    ) -> Result<Self> {
        let mut diagnostics = Vec::new();
        let types = resource_types::read_resource_types(configuration, &mut diagnostics)?;
        let tree = QueueTree::from_configuration(configuration, version)?;
        let labels = collect_labels(configuration)?;
        let context = SettingsContext {
            configuration,
            version,
            types: &types,
            tree: &tree,
            labels: &labels,
        };
        let globals = GlobalSettings::from_context(context, &mut diagnostics);
        let queues = tree
            .ids()
            .map(|id| QueueSettings::from_context(context, id))
            .collect();
        let orphans = configuration.iter_queue_paths().filter(|queue_path| {
            !queue_path.is_empty() && tree.find_queue_by_path(queue_path).is_none()
        });
        let orphan_paths = orphans
            .map(|queue_path| (queue_path.clone(), tree.find_nearest_queue(queue_path)))
            .collect();
        let origin = configuration
            .get_document(FileId::SCHEDULER)
            .and_then(Document::clone_origin);
        let mut settings = Self {
            version,
            types,
            globals,
            tree,
            queues,
            labels,
            orphan_paths,
            diagnostics,
            origin,
        };
        settings.apply_auto_created_defaults();
        Ok(settings)
    }

    /// Reparses the queue that the property `name` belongs to. Returns `false` if the change
    /// affects more than that queue.
    pub(crate) fn apply_property_change(
        &mut self,
        configuration: &Configuration,
        name: &str,
    ) -> bool {
        let address = PropertyAddress::parse(name);
        if address.key.is_none_or(Key::affects_tree_structure) || self.tree.has_duplicates() {
            return false;
        }
        let Some(id) = self.tree.find_queue_by_path(address.queue_path) else {
            return false;
        };
        let is_auto_created = |id: QueueId| self.tree[id].is_auto_created;
        if is_auto_created(id) || self.tree.iter_children(id).any(is_auto_created) {
            return false;
        }
        self.queues[id] = QueueSettings::from_context(self.create_context(configuration), id);
        let has_label_key = || {
            configuration
                .iter_queue_entries(address.queue_path)
                .any(|(entry, _)| entry.label == address.label)
        };
        address.label.is_empty()
            || (has_label_key() && self.labels.iter().any(|label| label == address.label))
    }

    fn create_context<'a>(&'a self, configuration: &'a Configuration) -> SettingsContext<'a> {
        SettingsContext {
            configuration,
            version: self.version,
            types: &self.types,
            tree: &self.tree,
            labels: &self.labels,
        }
    }

    /// Whether siblings must share one capacity mode, and effective resources are fractions of the
    /// partition.
    pub fn is_legacy_mode(&self) -> bool {
        self.globals.is_legacy_mode || !self.version.has_weights_and_vectors()
    }

    /// Formats the `amounts` that the calculator enforces. Omits custom types that are 0.
    pub fn format_enforced_resource(&self, amounts: &Resource) -> String {
        let is_displayed = |&index: &usize| {
            self.globals.calculator.enforces_type(index) && (index <= VCORES || amounts[index] != 0)
        };
        let indexes = (0..amounts.countable_amounts().len()).filter(is_displayed);
        format_list(indexes.map(|index| self.types[index].format_amount(amounts[index])))
    }

    /// Whether the queue's capacity for `label` is editable.
    pub fn accepts_capacity(&self, id: QueueId, label: &str) -> bool {
        match self.tree[id].kind {
            // Root needs a capacity only for a label, and only if a parent's labels apply to its
            // children.
            _ if id == QueueId::ROOT => !label.is_empty() && self.version.uses_parent_labels(),
            QueueKind::Reservation => false,
            _ => {
                self.resolve_label_access(id).allows_label(label)
                    || self.queues[id].find_partition(label).is_some()
            }
        }
    }

    /// The configured capacity for `label` and `resource_index`, or 0% if there is none.
    pub fn get_capacity_value(
        &self,
        id: QueueId,
        label: &str,
        resource_index: usize,
    ) -> CapacityValue {
        self.queues[id]
            .find_partition(label)
            .and_then(|capacities| {
                capacities.get_capacity_value(resource_index, self.is_legacy_mode())
            })
            .unwrap_or(CapacityValue::Percent(0.0))
    }

    /// Like [`get_capacity_value`](Self::get_capacity_value), but an unset `label` gives zero in
    /// the capacity mode that the queue must use.
    pub fn get_capacity_value_or_zero(
        &self,
        id: QueueId,
        label: &str,
        resource_index: usize,
    ) -> CapacityValue {
        let is_unset = self.is_legacy_mode() && self.queues[id].find_partition(label).is_none();
        if is_unset {
            self.get_capacity_value(id, "", resource_index)
                .with_value(0.0)
        } else {
            self.get_capacity_value(id, label, resource_index)
        }
    }

    /// Whether the queue has one percentage or weight for all countable resource types.
    pub fn has_uniform_capacity(&self, id: QueueId, label: &str) -> bool {
        let capacities: Vec<_> = (0..self.types.countable_types().len())
            .map(|resource_index| self.get_capacity_value(id, label, resource_index))
            .collect();
        CapacityValue::is_uniform_vector(&capacities)
    }

    /// Whether Hadoop treats the queue as one with absolute resources. The default partition
    /// decides for all labels.
    pub fn is_absolute(&self, id: QueueId) -> bool {
        let capacities = self.queues[id].default_partition();
        if self.is_legacy_mode() {
            capacities.is_absolute(self.version)
        } else {
            capacities
                .vector
                .as_ref()
                .is_some_and(CapacityVector::is_absolute)
        }
    }
}

/// The sorted labels that scheduler properties name.
fn collect_labels(configuration: &Configuration) -> Result<Vec<Substr>> {
    let mut labels = Vec::new();
    for entry in configuration.iter_entries_with_values() {
        if !entry.label.is_empty()
            && entry.name.starts_with(PREFIX)
            && let Err(insert_index) = labels.binary_search(&entry.label)
        {
            labels.insert(insert_index, entry.label.clone());
            input_limits::LABELS.check_count(labels.len())?;
        }
    }
    Ok(labels)
}
