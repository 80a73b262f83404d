//! The effective ACL of a queue: the union of its own ACLs and those of its ancestors.

use std::collections::BTreeSet;

use super::AnalysisSnapshot;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::QueueId;
use crate::model::settings::{ACL_KEYS, Acl};

#[derive(Default, PartialEq, Eq)]
pub(crate) struct EffectiveAcl {
    allows_all: bool,
    users: BTreeSet<String>,
    groups: BTreeSet<String>,
}

impl EffectiveAcl {
    /// `key` is the submit or the administer ACL. The administer ACL also grants submission.
    pub(crate) fn from_snapshot(snapshot: AnalysisSnapshot, id: QueueId, key: Key) -> Self {
        let keys = if key == Key::AclSubmitApplications {
            &ACL_KEYS[..]
        } else {
            &[key]
        };
        let tree = snapshot.analysis.tree();
        let mut effective = Self::default();
        for ancestor in tree.iter_ancestors(id) {
            for &key in keys {
                let name = format_queue_key(&tree[ancestor].path, key);
                let acl = Acl::from_property(snapshot.configuration, &name);
                if acl.allows_everyone() {
                    return Self {
                        allows_all: true,
                        ..Self::default()
                    };
                }
                effective.users.extend(acl.users);
                effective.groups.extend(acl.groups);
            }
        }
        effective
    }

    /// Adds to `acl` the users and groups that `self` allows and `other` does not. `None` if there
    /// are none.
    pub(crate) fn add_missing_members(&self, other: &Self, mut acl: Acl) -> Option<Acl> {
        if other.allows_all {
            return None;
        }
        if self.allows_all {
            return Some(Acl::parse("*"));
        }
        if self.users.is_subset(&other.users) && self.groups.is_subset(&other.groups) {
            return None;
        }
        acl.users
            .extend(self.users.difference(&other.users).cloned());
        acl.groups
            .extend(self.groups.difference(&other.groups).cloned());
        Some(acl)
    }

    /// Lists every member, because comparisons use this text.
    pub(crate) fn describe_members(&self) -> String {
        if self.allows_all {
            return "everyone".into();
        }
        let groups = self.groups.iter().map(|group| format!("group {group}"));
        let members: Vec<_> = self.users.iter().cloned().chain(groups).collect();
        if members.is_empty() {
            "nobody".into()
        } else {
            members.join(", ")
        }
    }
}
