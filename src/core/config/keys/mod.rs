//! Every key that the Capacity Scheduler reads, with its type, default, inheritance, first Hadoop
//! version and help text.
//!
//! The table drives parsing and the inspector. Knows nothing of any particular configuration.

mod address;
pub(crate) mod site;
pub(crate) mod spelling;
mod table;

pub use address::{
    PREFIX, PropertyAddress, format_key_prefix, format_label_key, format_queue_key,
    qualify_property_name,
};
pub(crate) use address::{
    format_user_max_parallel_apps_key, format_user_weight_key, parse_weight_user,
};
pub use table::Key;

use crate::HadoopVersion;

/// One row of the table.
pub struct KeyInfo {
    /// The part after the queue's path, or after the prefix for a global key, or all of a site key.
    pub name: &'static str,
    pub scope: KeyScope,
    pub value_type: KeyValueType,
    /// The default as a property value. Empty if there is none.
    pub default: &'static str,
    pub(crate) fallback: KeyFallback,
    pub(crate) since: HadoopVersion,
    /// Hadoop reads the key on first use, so an invalid value does not fail startup.
    pub(crate) is_read_lazily: bool,
    pub help: &'static str,
}

/// What a key belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyScope {
    /// Outside the scheduler's prefix, and normally in yarn-site.xml.
    Site,
    Global,
    Queue,
    Leaf,
    Parent,
    /// A reservable queue (`PlanQueue`).
    Plan,
    /// An auto-created queue, so the key matters only in a template.
    AutoCreated,
}

/// The syntax of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyValueType {
    Boolean,
    Int,
    /// An integer that Hadoop neither trims nor accepts in hexadecimal.
    StrictInt,
    Long,
    Float,
    /// A percentage, a weight or a vector.
    Capacity,
    Choice(&'static [&'static str]),
    Acl,
    Text,
}

/// Where the value comes from when the key is not set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyFallback {
    Default,
    Parent,
    Global(Key),
}

impl Key {
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// Whether the key can be set for each node label.
    pub fn is_per_label(self) -> bool {
        matches!(
            self,
            Self::Capacity | Self::MaximumCapacity | Self::MaximumAmResourcePercent
        )
    }

    /// Whether the key takes effect only on a leaf, and is not inherited.
    pub(crate) fn is_leaf_only(self) -> bool {
        self.info().scope == KeyScope::Leaf
            || matches!(
                self,
                Self::MaximumAmResourcePercent | Self::MultiNodeSortingPolicy
            )
    }

    /// Whether a change can add or remove queues, or turn a leaf into a parent.
    pub(crate) fn affects_tree_structure(self) -> bool {
        matches!(
            self,
            Self::Queues
                | Self::Reservable
                | Self::AutoCreateChildQueue
                | Self::AutoQueueCreationV2
        )
    }

    pub(crate) fn is_read_by(self, version: HadoopVersion) -> bool {
        self.info().since <= version
    }

    /// The type as which `version` parses the value.
    pub(crate) fn get_value_type(self, version: HadoopVersion) -> KeyValueType {
        if self == Self::MinimumUserLimitPercent && !version.has_flexible_user_limits() {
            KeyValueType::Int
        } else {
            self.info().value_type
        }
    }

    /// The full name of a global or site key.
    pub fn to_global_name(self) -> String {
        if self.info().scope == KeyScope::Site {
            self.name().into()
        } else {
            format!("{PREFIX}{}", self.name())
        }
    }
}

impl KeyInfo {
    const fn new(
        scope: KeyScope,
        name: &'static str,
        value_type: KeyValueType,
        default: &'static str,
        help: &'static str,
    ) -> Self {
        Self {
            name,
            scope,
            value_type,
            default,
            fallback: KeyFallback::Default,
            since: HadoopVersion::V3_3,
            is_read_lazily: false,
            help,
        }
    }

    const fn with_parent_fallback(self) -> Self {
        Self {
            fallback: KeyFallback::Parent,
            ..self
        }
    }

    const fn with_global_fallback(self, key: Key) -> Self {
        Self {
            fallback: KeyFallback::Global(key),
            ..self
        }
    }

    const fn with_min_version_3_4(self) -> Self {
        Self {
            since: HadoopVersion::V3_4,
            ..self
        }
    }

    const fn with_lazy_read(self) -> Self {
        Self {
            is_read_lazily: true,
            ..self
        }
    }
}
