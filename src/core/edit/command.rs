//! Every edit that a user can make, as a value. Knows nothing of how a command is executed.

use super::capacity::NewQueueRequest;
use super::rules::RuleEdit;
use crate::QueuePathExt;
use crate::base::display::get_last_path_segment;
use crate::config::configuration::ProcessEnvironment;
use crate::config::diff::PropertyChange;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::settings::{CapacityValue, ResourceTypeField};
use crate::resource::cluster::Cluster;
use crate::scheduler::workload::Workload;

/// Queues are identified by full path, keys by full property name, and resources by vector index.
/// The empty label is the default partition. `locked` lists the paths of queues that must not
/// change.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Changes the effective occurrence, or adds the property next to its queue's other properties.
    Set {
        key: String,
        value: String,
    },
    SetAll {
        keys: Vec<String>,
        value: String,
    },
    /// Removes every occurrence.
    Unset {
        key: String,
    },

    RenameKey {
        key: String,
        new_key: String,
    },
    /// Replaces every occurrence with one in the file where the key belongs.
    MoveKey {
        key: String,
    },
    /// Removes every occurrence but the one that takes effect.
    RemoveShadowedValues {
        key: String,
    },
    /// Repairs the startup error `code`, as commands that change the tree do.
    Repair {
        code: DiagnosticCode,
        queue: String,
        label: String,
    },
    /// Several commands as one undo step.
    Batch(Vec<Command>),
    /// A batch that fails if it adds errors. With `should_repair`, the errors that it causes are
    /// repaired first.
    Fix {
        commands: Vec<Command>,
        should_repair: bool,
    },

    /// Sets a queue's share of `resource`, or of all resources if it is `None`.
    SetShare {
        queue: String,
        label: String,
        resource: Option<usize>,
        share: CapacityValue,
    },
    /// Converts a queue's share of `resource`, or of all resources, to `capacity_mode`, with
    /// approximately the same guarantee.
    ConvertShare {
        queue: String,
        label: String,
        resource: Option<usize>,
        capacity_mode: CapacityValue,
    },
    /// Sets the shortest capacity of the queue's current type that guarantees exactly `amount`.
    SetGuarantee {
        queue: String,
        label: String,
        resource: usize,
        amount: i64,
    },
    SetMaximum {
        queue: String,
        label: String,
        resource: usize,
        amount: i64,
    },
    /// Granting access also changes the ancestors, and revoking it the descendants.
    SetAccess {
        queue: String,
        label: String,
        is_allowed: bool,
    },

    /// Sets a share to `value`, in its own unit, and rebalances the unlocked siblings.
    Resize {
        queue: String,
        label: String,
        resource: usize,
        value: f64,
        locked: Vec<String>,
    },
    /// Moves `fraction` of the parent, rounded to a step, to `left` from `right` or else from the
    /// unassigned capacity.
    TransferCapacity {
        left: String,
        right: Option<String>,
        label: String,
        resource: usize,
        fraction: f64,
        is_fine_step: bool,
    },
    /// Makes the children's shares add up. Capacities edited in the latest undo steps are kept
    /// where possible.
    Rebalance {
        parent: String,
        label: String,
        redistribution: RedistributionMode,
        locked: Vec<String>,
    },

    AddQueue {
        parent: String,
        request: NewQueueRequest,
    },
    /// Adds `name` to the parent's `queues`, so that its existing keys take effect.
    ListQueue {
        parent: String,
        name: String,
    },
    /// Copies a subtree to a new sibling.
    CloneQueue {
        queue: String,
        request: NewQueueRequest,
    },
    /// Makes a leaf the parent of two queues. The first gets its applications, and the second
    /// `percent` of its capacity.
    SplitQueue {
        queue: String,
        names: [String; 2],
        percent: f64,
    },
    /// Removes a subtree, its keys, and the rules that place applications in it.
    RemoveQueue {
        queue: String,
        redistribution: RedistributionMode,
        locked: Vec<String>,
    },
    /// Undoes the removal of a queue of the opened file.
    RestoreQueue {
        queue: String,
    },
    RenameQueue {
        queue: String,
        name: String,
    },
    /// Keeps every queue's resources and inherited settings where explicit values can.
    MoveQueue {
        queue: String,
        parent: String,
    },
    /// Converts all capacities below `queue` to `capacity_mode`. Fails if a guarantee would change.
    Convert {
        queue: String,
        capacity_mode: CapacityValue,
    },
    /// Like `Convert`, but allows guarantees to change.
    ConvertInexactly {
        queue: String,
        capacity_mode: CapacityValue,
    },
    /// Executes the command, then updates the queue names in saved jobs and placement tests.
    WithWorkloadUpdate(Box<Command>),
    SetLegacyMode(bool),
    EditRules(RuleEdit),
    /// Replaces the jobs and the placement tests.
    SetWorkload(Workload),
    /// `expected` is a queue's path, or `rejected`.
    SetTestExpectation {
        index: usize,
        expected: String,
    },
    /// Replaces the ResourceManager's environment variables, system properties and classes.
    SetEnvironment(ProcessEnvironment),

    /// The new nodes are a what-if until `CommitCluster` or `ResetCluster`.
    SetCluster(Cluster),
    CommitCluster,
    ResetCluster,
    AddResourceType {
        name: String,
    },
    /// Also renames the type in capacities, allocation limits and nodes.
    RenameResourceType {
        name: String,
        new_name: String,
    },
    RemoveResourceType {
        name: String,
    },
    /// An empty `value` restores the default.
    SetTypeField {
        name: String,
        field: ResourceTypeField,
        value: String,
    },
}

/// Selects the siblings that give or receive capacity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RedistributionMode {
    Proportional,
    Equal,
    /// The sibling with this path.
    SingleSibling(String),
    Disabled,
}

impl Command {
    /// Restores the value that the property had before `change`.
    pub fn revert_property(change: &PropertyChange) -> Self {
        match &change.before {
            Some(value) => Self::set_property(&change.name, value),
            None => Self::unset_property(&change.name),
        }
    }

    pub fn set_property(key: impl Into<String>, value: impl Into<String>) -> Self {
        Self::Set {
            key: key.into(),
            value: value.into(),
        }
    }

    pub fn unset_property(key: impl Into<String>) -> Self {
        Self::Unset { key: key.into() }
    }

    /// The path that a queue has after the command. `None` if the command removes it.
    pub fn map_path(&self, path: &str) -> Option<String> {
        match self {
            Self::RenameQueue { queue, name } => {
                let parent = queue.get_parent_path().unwrap_or_default();
                Some(path.rebase_path(queue, &parent.join_child(name)))
            }
            Self::MoveQueue { queue, parent } => {
                Some(path.rebase_path(queue, &parent.join_child(get_last_path_segment(queue))))
            }
            Self::RemoveQueue { queue, .. } if path.is_within(queue) => None,
            Self::WithWorkloadUpdate(command) => command.map_path(path),
            Self::Batch(commands) => commands
                .iter()
                .try_fold(path.to_owned(), |path, command| command.map_path(&path)),
            _ => Some(path.into()),
        }
    }

    /// Whether the command can affect queues or applications other than its target.
    pub fn has_indirect_effects(&self) -> bool {
        matches!(
            self,
            Self::Fix { .. }
                | Self::RestoreQueue { .. }
                | Self::ConvertShare { .. }
                | Self::SetAccess { .. }
                | Self::SetLegacyMode(_)
                | Self::EditRules(_)
                | Self::RemoveResourceType { .. }
        )
    }

    /// Whether a new startup error rejects the command. A removal without redistribution is exempt,
    /// because it leaves the siblings for the user to edit.
    pub(crate) fn requires_valid_result(&self) -> bool {
        match self {
            Self::RemoveQueue { redistribution, .. } => {
                *redistribution != RedistributionMode::Disabled
            }
            _ => matches!(
                self,
                Self::AddQueue { .. }
                    | Self::CloneQueue { .. }
                    | Self::SplitQueue { .. }
                    | Self::RestoreQueue { .. }
                    | Self::RenameQueue { .. }
                    | Self::MoveQueue { .. }
            ),
        }
    }
}
