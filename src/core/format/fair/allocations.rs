//! The content of an allocation file, and which of its queues `QueueManager` creates.
//!
//! Knows nothing of XML or of the Capacity Scheduler.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::resource_value::FairResourceValue;
use super::rules::FairPlacementRule;
use crate::base::java;
use crate::resource::Resource;

/// The index of root in [`AllocationFile::queues`].
pub(super) const ROOT_INDEX: usize = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SchedulingPolicy {
    #[default]
    Fair,
    Dominant,
    Fifo,
}

#[derive(Default)]
pub(super) struct AllocationFile {
    /// Parents first.
    pub(crate) queues: Vec<FairQueue>,
    /// The top-level settings, which apply to queues that do not override them.
    pub(crate) defaults: FairQueue,
    pub(crate) user_max_apps: BTreeMap<String, i32>,
    pub(crate) default_user_max_apps: Option<i32>,
    pub(crate) rules: Vec<FairPlacementRule>,
    /// One sentence for each part of the file that Hadoop ignores.
    pub(crate) ignored: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct FairQueue {
    pub(crate) path: String,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Vec<usize>,
    pub(crate) is_parent: bool,
    /// `false` for a built-in queue that the file has no element for.
    pub(crate) is_declared: bool,
    pub(crate) policy: Option<SchedulingPolicy>,
    pub(crate) weight: Option<f32>,
    pub(crate) minimum: Option<Resource>,
    pub(crate) maximum: Option<FairResourceValue>,
    pub(crate) child_maximum: Option<FairResourceValue>,
    pub(crate) maximum_allocation: Option<Resource>,
    pub(crate) max_running_apps: Option<i32>,
    pub(crate) max_am_share: Option<f32>,
    pub(crate) submit_acl: Option<String>,
    pub(crate) administer_acl: Option<String>,
    pub(crate) is_preemption_disabled: bool,
    /// The tags of the elements that have no Capacity Scheduler equivalent.
    pub(crate) unsupported_elements: Vec<String>,
}

impl SchedulingPolicy {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fair => "fair",
            Self::Dominant => "DRF",
            Self::Fifo => "FIFO",
        }
    }

    fn allows_child_policy(self, child: Self) -> bool {
        match self {
            Self::Fair => child != Self::Dominant,
            Self::Dominant => true,
            Self::Fifo => false,
        }
    }
}

impl AllocationFile {
    /// Removes the queues that Hadoop does not create, and applies the defaults to the others.
    /// `default_queue` is the index of root.default, if it exists before the file is read.
    pub(crate) fn retain_created_queues(&mut self, default_queue: Option<usize>) {
        let declared = std::mem::take(&mut self.queues);
        let default_policy = self.defaults.policy.unwrap_or_default();
        let get_policy = |index: usize| declared[index].policy.unwrap_or(default_policy);
        let keeps_initial_policies = default_queue
            .is_some_and(|index| !get_policy(ROOT_INDEX).allows_child_policy(get_policy(index)));
        let skipped =
            default_queue.map_or_default(|index| find_skipped_descendants(&declared, index));
        let mut new_indexes: Vec<Option<usize>> = vec![None; declared.len()];
        for (index, queue) in declared.iter().enumerate() {
            let is_root = index == ROOT_INDEX;
            let is_built_in = is_root || (Some(index) == default_queue && !queue.is_parent);
            let policy = if is_built_in && keeps_initial_policies {
                SchedulingPolicy::Fair
            } else {
                get_policy(index)
            };
            let parent = queue.parent.and_then(|parent| new_indexes[parent]);
            if !is_built_in {
                let Some(parent) = parent else {
                    continue;
                };
                let cause = if skipped.contains(&index) {
                    Some("root.default is still a leaf when Hadoop processes it".into())
                } else {
                    find_policy_conflict(queue, policy, &self.queues[parent])
                };
                if let Some(cause) = cause {
                    let note = format!("Hadoop does not create {}: {cause}.", queue.path);
                    self.ignored.push(note);
                    continue;
                }
            }
            let mut maximum = queue.maximum.as_ref();
            if !is_root && !queue.is_declared {
                maximum = maximum.or(declared[ROOT_INDEX].child_maximum.as_ref());
            }
            new_indexes[index] = Some(self.queues.len());
            self.push_queue(FairQueue {
                parent,
                is_parent: is_root || queue.is_parent,
                policy: Some(policy),
                maximum: maximum.or(self.defaults.maximum.as_ref()).cloned(),
                ..queue.clone()
            });
        }
    }

    fn push_queue(&mut self, queue: FairQueue) {
        let index = self.queues.len();
        if let Some(parent) = queue.parent {
            self.queues[parent].children.push(index);
        }
        self.queues.push(queue);
    }
}

/// The reason why `queue` cannot have `policy` below `parent`, if there is one.
fn find_policy_conflict(
    queue: &FairQueue,
    policy: SchedulingPolicy,
    parent: &FairQueue,
) -> Option<String> {
    let parent_policy = parent.policy.unwrap_or_default();
    if !parent_policy.allows_child_policy(policy) {
        return Some(format!(
            "its policy {} is not allowed below {}",
            policy.name(),
            parent_policy.name()
        ));
    }
    if queue.is_parent && policy == SchedulingPolicy::Fifo {
        return Some("FIFO is only for leaves".into());
    }
    None
}

/// The descendants of `default_queue` that Hadoop does not create. It creates leaves first, and
/// then parents in the order of a `HashSet`. `default_queue` starts as a leaf, so only the parents
/// that follow it in that order, and their ancestors, are created below it.
fn find_skipped_descendants(declared: &[FairQueue], default_queue: usize) -> FxHashSet<usize> {
    let mut last_descendants: Vec<_> = (0..declared.len()).collect();
    for (index, queue) in declared.iter().enumerate().rev() {
        if let Some(parent) = queue.parent {
            last_descendants[parent] = last_descendants[parent].max(last_descendants[index]);
        }
    }
    let mut parents: Vec<_> = declared
        .iter()
        .enumerate()
        .filter(|(_, queue)| queue.is_parent)
        .collect();
    // A queue is inserted at the end of its element, which determines the order within a bucket.
    parents.sort_by_key(|&(index, _)| (last_descendants[index], Reverse(index)));
    java::sort_in_hash_order(&mut parents, |(_, queue)| &queue.path);

    let prefix = format!("{}.", declared[default_queue].path);
    let mut skipped: FxHashSet<_> = (0..declared.len())
        .filter(|&index| declared[index].path.starts_with(&prefix))
        .collect();
    let parent_indexes = parents.into_iter().map(|(index, _)| index);
    for index in parent_indexes.skip_while(|&index| index != default_queue) {
        for created in std::iter::successors(Some(index), |&child| declared[child].parent) {
            skipped.remove(&created);
        }
    }
    skipped
}
