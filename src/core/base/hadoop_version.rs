//! The modeled Hadoop versions, with a named method for each difference between them.
//!
//! Knows nothing of how the rules are implemented.

use std::fmt;
use std::str::FromStr;

/// A minor version of Hadoop, modeled on 3.3.6, 3.4.3 or 3.5.0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum HadoopVersion {
    V3_3,
    V3_4,
    #[default]
    V3_5,
}

impl HadoopVersion {
    pub const ALL: [Self; 3] = [Self::V3_3, Self::V3_4, Self::V3_5];

    /// Weights, capacity vectors and `legacy-queue-mode.enabled` exist.
    pub fn has_weights_and_vectors(self) -> bool {
        self >= Self::V3_4
    }

    /// A `capacity` above `maximum-capacity` is rejected.
    pub(crate) fn checks_capacity_against_maximum(self) -> bool {
        self == Self::V3_3
    }

    /// Absolute resources are also checked against a maximum inherited from the parent.
    pub(crate) fn checks_inherited_maximum(self) -> bool {
        self >= Self::V3_4
    }

    /// The default application lifetime of root must not exceed its maximum lifetime.
    pub(crate) fn checks_root_lifetime(self) -> bool {
        self == Self::V3_3
    }

    /// The asynchronous scheduling keys are read even if it is disabled.
    pub(crate) fn always_reads_asynchronous_keys(self) -> bool {
        self == Self::V3_3
    }

    /// A user name with characters other than letters, digits and `_` can have a weight.
    pub(crate) fn accepts_any_user_name(self) -> bool {
        self >= Self::V3_4
    }

    /// Asynchronous scheduling is enabled by default.
    pub(crate) fn enables_async_scheduling(self) -> bool {
        self >= Self::V3_5
    }

    /// `yarn.scheduler.skip.node.multiplier` exists.
    pub(crate) fn reads_skip_node_multiplier(self) -> bool {
        self >= Self::V3_4
    }

    /// A parent computes the effective resources of its children, for the labels that its own keys
    /// name. In later versions each queue computes its own, and root has every label.
    pub(crate) fn uses_parent_labels(self) -> bool {
        self == Self::V3_3
    }

    /// Siblings are validated as a group with one capacity mode, which is compared with the
    /// parent's.
    pub(crate) fn checks_siblings_by_mode(self) -> bool {
        self >= Self::V3_4
    }

    /// `[memory=0]` is an absolute resource, and differs from an unset capacity.
    pub(crate) fn accepts_vectors_without_memory(self) -> bool {
        self >= Self::V3_5
    }

    /// An amount with an unknown unit is omitted from its vector instead of being rejected.
    pub(crate) fn skips_unknown_units(self) -> bool {
        self >= Self::V3_4
    }

    /// A leaf's `maximum-applications` is recomputed when nodes register, from the partition in
    /// which it has the largest absolute capacity.
    pub(crate) fn recalculates_application_limits(self) -> bool {
        self >= Self::V3_4
    }

    /// `user-limit-factor` -1 disables the user limit, and `minimum-user-limit-percent` may be
    /// fractional.
    pub(crate) fn has_flexible_user_limits(self) -> bool {
        self >= Self::V3_4
    }

    /// A queue with auto-creation is always a parent, so it cannot be reservable, and root needs no
    /// static children.
    pub(crate) fn prioritizes_auto_creation(self) -> bool {
        self >= Self::V3_4
    }

    /// A leaf can become a parent if its effective state is stopped, not only if its own `state` is
    /// `STOPPED`.
    pub(crate) fn converts_leaf_by_inherited_state(self) -> bool {
        self >= Self::V3_4
    }

    /// A leaf of legacy auto-creation reads the whole configuration, accepts absolute resources,
    /// and has no application limit. In earlier versions it reads only its template.
    pub(crate) fn has_full_managed_leaf_config(self) -> bool {
        self >= Self::V3_4
    }

    /// An application's queue is auto-created to read its lifetime, and again if the requested
    /// queue name does not resolve to it.
    pub(crate) fn creates_queue_for_lifetime_check(self) -> bool {
        self >= Self::V3_5
    }

    /// In a leaf with zero capacity, the user limit is based on the queue's maximum.
    pub(crate) fn uses_max_as_zero_capacity_user_limit(self) -> bool {
        self >= Self::V3_4
    }

    /// A container must fit the queue's headroom in every resource type, not only in the dominant
    /// one.
    pub(crate) fn checks_headroom_per_resource(self) -> bool {
        self >= Self::V3_4
    }

    /// `yarn.resourcemanager.node-labels.am.*` set the default label of an ApplicationMaster, and
    /// allow it on non-exclusive nodes.
    pub(crate) fn has_am_label_settings(self) -> bool {
        self >= Self::V3_4
    }

    /// A request for a partition other than the node's is skipped only after the queue's headroom
    /// is checked for it.
    pub(crate) fn checks_node_partition_last(self) -> bool {
        self >= Self::V3_5
    }

    /// Of two siblings with equal used capacity, one with absolute resources is ordered first.
    pub(crate) fn prioritizes_absolute_resources(self) -> bool {
        self >= Self::V3_4
    }

    /// The preemption policy also distributes a resource type of which a queue has no guarantee.
    pub(crate) fn distributes_unguaranteed_resources(self) -> bool {
        self >= Self::V3_4
    }

    /// The Fair Scheduler has `root.default` whether or not its file declares it.
    pub(crate) fn has_fair_default_queue(self) -> bool {
        self == Self::V3_3
    }

    /// Queue mappings are converted to mapping rules, which are validated differently.
    pub fn has_mapping_rules(self) -> bool {
        self >= Self::V3_4
    }
}

impl fmt::Display for HadoopVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::V3_3 => "3.3",
            Self::V3_4 => "3.4",
            Self::V3_5 => "3.5",
        })
    }
}

impl FromStr for HadoopVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|version| version.to_string() == text)
            .ok_or_else(|| "expected 3.3, 3.4 or 3.5".into())
    }
}
