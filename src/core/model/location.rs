//! The field of the page that edits a key or resolves a problem: its tab, queue, partition and
//! control.
//!
//! Every key has a location, whether or not it is set, known or read. Knows nothing of the DOM.

use super::analysis::Analysis;
use super::catalog;
use super::settings::{ACL_KEYS, ResourceTypeField};
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, PropertyAddress, format_label_key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueTree};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldLocation {
    pub field: FieldTarget,
    /// The queue that must be selected for the field to exist.
    pub queue: Option<String>,
    /// The partition that must be selected. Empty for the default partition.
    pub label: String,
}

/// The string in a variant is the full name of a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldTarget {
    /// A capacity or a maximum in the queue tree.
    TreeCell(String),
    /// One of the inspector's settings. Those of the scheduler are in the inspector of root.
    Setting(String),
    /// A key of an auto-creation template, in the inspector of the parent.
    TemplateSetting(String),
    /// A key without a control of its own, for which the inspector adds a text field.
    GenericKey(String),
    ClusterSetting(String),
    AccessSetting(String),
    /// The index among the active placement rules.
    Rule(usize),
    AddRule,
    /// The index among the saved placement tests.
    PlacementTest(usize),
    OpenFiles,
}

/// The tabs that have fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldTab {
    Queues,
    Cluster,
    Access,
}

impl FieldTarget {
    /// `None` for a control that every tab has.
    pub fn tab(&self) -> Option<FieldTab> {
        match self {
            Self::TreeCell(_)
            | Self::Setting(_)
            | Self::TemplateSetting(_)
            | Self::GenericKey(_) => Some(FieldTab::Queues),
            Self::ClusterSetting(_) => Some(FieldTab::Cluster),
            Self::AccessSetting(_) | Self::Rule(_) | Self::AddRule | Self::PlacementTest(_) => {
                Some(FieldTab::Access)
            }
            Self::OpenFiles => None,
        }
    }

    /// The name under which the control receives focus requests. For a property it is the full
    /// name.
    pub fn format_control_id(&self) -> String {
        match self {
            Self::TreeCell(name)
            | Self::Setting(name)
            | Self::TemplateSetting(name)
            | Self::GenericKey(name)
            | Self::ClusterSetting(name)
            | Self::AccessSetting(name) => name.clone(),
            Self::Rule(index) => format!("rule {index}"),
            Self::AddRule => "add rule".into(),
            Self::PlacementTest(index) => format!("placement test {index}"),
            Self::OpenFiles => "open files".into(),
        }
    }
}

impl From<FieldTarget> for FieldLocation {
    fn from(field: FieldTarget) -> Self {
        Self {
            field,
            queue: None,
            label: String::new(),
        }
    }
}

/// The queue whose inspector lists the key `name` as a [`FieldTarget::GenericKey`]. `None` for a
/// global key.
pub fn find_owning_queue(tree: &QueueTree, name: &str) -> Option<QueueId> {
    tree.find_nearest_queue(PropertyAddress::parse(name).queue_path)
}

pub(crate) fn locate_key(
    configuration: &Configuration,
    analysis: &Analysis,
    name: &str,
) -> FieldLocation {
    let tree = analysis.tree();
    let address = PropertyAddress::parse(name);
    let owner = find_owning_queue(tree, name);
    let field = match owner {
        Some(id) => find_queue_field(configuration, analysis, id, name),
        None => find_global_field(configuration, analysis, name),
    };
    let selected_queue = match owner {
        Some(id) => Some(id),
        // The inspector of root has the section for global keys.
        None if field.tab() == Some(FieldTab::Queues) => Some(QueueId::ROOT),
        None => None,
    };
    let partition = analysis.find_partition(address.label);
    FieldLocation {
        field,
        queue: selected_queue.map(|id| tree[id].path.to_string()),
        label: partition.map_or_default(|partition| partition.label.clone()),
    }
}

fn find_global_field(
    configuration: &Configuration,
    analysis: &Analysis,
    name: &str,
) -> FieldTarget {
    let settings = &analysis.settings;
    for resource_type in settings.types.iter() {
        for field in [
            ResourceTypeField::MinimumAllocation,
            ResourceTypeField::MaximumAllocation,
        ] {
            if field.find_effective_key(&resource_type.name, configuration) == name {
                return FieldTarget::ClusterSetting(name.into());
            }
        }
    }
    // The Access tab shows the text of placement rules that cannot be parsed.
    if let Some(error) = &analysis.rules.parse_error
        && error.key.as_deref() == Some(name)
    {
        return FieldTarget::AccessSetting(name.into());
    }
    let mut keys = catalog::list_global_keys(settings).into_iter();
    match keys.find(|key| key.to_global_name() == name) {
        Some(Key::ResourceCalculator | Key::LegacyQueueMode) => {
            FieldTarget::ClusterSetting(name.into())
        }
        Some(Key::AclsEnabled | Key::AdminAcl | Key::QueueMappingsOverride) => {
            FieldTarget::AccessSetting(name.into())
        }
        Some(_) => FieldTarget::Setting(name.into()),
        None => FieldTarget::GenericKey(name.into()),
    }
}

/// `id` is the deepest queue whose path is a prefix of the queue path in `name`.
fn find_queue_field(
    configuration: &Configuration,
    analysis: &Analysis,
    id: QueueId,
    name: &str,
) -> FieldTarget {
    let settings = &analysis.settings;
    let queue = &settings.tree[id];
    let PropertyAddress {
        queue_path,
        label,
        key,
        ..
    } = PropertyAddress::parse(name);
    let Some(key) = key else {
        return FieldTarget::GenericKey(name.into());
    };
    if queue_path != queue.path.as_str() {
        let is_template_key = queue.can_auto_create_children()
            && catalog::list_templates(configuration, settings, id)
                .iter()
                .any(|template| template.path == queue_path && template.keys.contains(&key));
        if is_template_key && format_queue_key(queue_path, key) == name {
            return FieldTarget::TemplateSetting(name.into());
        }
        return FieldTarget::GenericKey(name.into());
    }
    if analysis.find_partition(label).is_none() || format_label_key(queue_path, label, key) != name
    {
        return FieldTarget::GenericKey(name.into());
    }
    let is_inspector_setting = || {
        let keys = catalog::list_queue_keys(settings, id);
        keys.iter().any(|listed| listed.name() == key.name())
    };
    match key {
        Key::Capacity | Key::MaximumCapacity if settings.accepts_capacity(id, label) => {
            FieldTarget::TreeCell(name.into())
        }
        Key::Capacity | Key::MaximumCapacity => FieldTarget::GenericKey(name.into()),
        _ if ACL_KEYS.contains(&key) => FieldTarget::AccessSetting(name.into()),
        _ if is_inspector_setting() => FieldTarget::Setting(name.into()),
        _ => FieldTarget::GenericKey(name.into()),
    }
}
