//! Which ACL allows a user to submit to a queue or administer it.
//!
//! ACLs are additive: one match on the queue or an ancestor is enough. Knows nothing of placement.

use index_vec::IndexVec;

use super::submission::Submission;
use crate::QueuePathExt;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind, QueueOrigin};
use crate::model::settings::{Acl, AclMatch, Settings, list_template_paths};

/// The ACLs of one queue.
#[derive(Clone, Debug, PartialEq)]
pub struct QueueAcls {
    pub path: String,
    /// `acl_submit_applications`.
    pub submit: AclProperty,
    /// `acl_administer_queue`.
    pub administer: AclProperty,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AclProperty {
    /// The full property name. For a queue that is yet to be auto-created, it is a template's.
    pub name: String,
    acl: Acl,
}

/// The ACLs that allow each operation on a queue.
#[derive(Clone, Debug, PartialEq)]
pub struct AuthorizedPrincipals {
    pub submit: Vec<AclDescription>,
    pub administer: Vec<AclDescription>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AclDescription {
    /// The users and groups of the ACL, as display text.
    pub members: String,
    /// The queue path or the key that the ACL belongs to.
    pub source: String,
}

/// The ACL entry that allows a user to submit.
#[derive(Clone, Debug, PartialEq)]
pub struct AclGrant {
    /// The queue that has the ACL.
    pub(crate) path: String,
    pub(crate) key: Key,
    pub(crate) member: AclMatch,
}

/// An ACL, with the queue path or the key that it belongs to.
struct SourcedAcl<'a> {
    acl: &'a Acl,
    source: &'a str,
}

/// The ACLs that Hadoop checks for a submission to `path`, from root down.
///
/// A template's ACLs apply only to the application that creates a queue: Hadoop does not store them
/// in the queue.
pub fn collect_path_acls(
    configuration: &Configuration,
    settings: &Settings,
    path: &str,
) -> Vec<QueueAcls> {
    let tree = &settings.tree;
    let mut path_acls = Vec::new();
    for queue_path in path.iter_ancestor_paths().rev().chain([path]) {
        if let Some(id) = tree.find_queue_by_path(queue_path) {
            if tree[id].origin == QueueOrigin::Static {
                path_acls.push(QueueAcls::from_static_queue(configuration, queue_path));
            }
        } else if let Some(parent_path) = queue_path.get_parent_path()
            && settings.version.has_mapping_rules()
        {
            let origin = match tree.find_queue_by_path(parent_path) {
                Some(parent) if tree[parent].kind == QueueKind::Managed => QueueOrigin::Managed,
                _ => QueueOrigin::Flexible,
            };
            let is_leaf = queue_path.len() == path.len();
            let templates = list_template_paths(configuration, parent_path, origin, is_leaf);
            path_acls.push(QueueAcls::from_configuration(
                configuration,
                queue_path,
                &templates,
            ));
        }
    }
    path_acls
}

/// For each queue, the grant nearest to root that allows the user of `submission` to submit to it.
pub fn compute_queue_grants(
    configuration: &Configuration,
    settings: &Settings,
    submission: &Submission,
) -> IndexVec<QueueId, Option<AclGrant>> {
    let tree = &settings.tree;
    let mut grants: IndexVec<QueueId, Option<AclGrant>> =
        IndexVec::with_capacity(tree.queue_count());
    for id in tree.ids() {
        let mut grant = tree[id].parent.and_then(|parent| grants[parent].clone());
        let has_acls = id == QueueId::ROOT || settings.queues[id].acls != [None; 2];
        if grant.is_none() && has_acls {
            let queue_acls = QueueAcls::from_static_queue(configuration, &tree[id].path);
            grant = queue_acls.find_grant(submission);
        }
        grants.push(grant);
    }
    grants
}

/// Who can submit to the last queue of `path_acls`, and who can administer it.
pub fn list_authorized_principals(
    configuration: &Configuration,
    path_acls: &[QueueAcls],
) -> AuthorizedPrincipals {
    // Cluster administrators can kill and move any application, but need a queue ACL to submit one.
    let admin_acl = Acl::from_property(configuration, Key::AdminAcl.name());
    let mut administer_acls = vec![SourcedAcl {
        acl: &admin_acl,
        source: Key::AdminAcl.name(),
    }];
    let mut submit_acls = Vec::new();
    for queue_acls in path_acls {
        submit_acls.push(queue_acls.submit.with_source(&queue_acls.path));
        submit_acls.push(queue_acls.administer.with_source(&queue_acls.path));
        administer_acls.push(queue_acls.administer.with_source(&queue_acls.path));
    }
    AuthorizedPrincipals {
        submit: describe_acls(submit_acls),
        administer: describe_acls(administer_acls),
    }
}

/// Omits empty ACLs. The first wildcard ACL replaces all others.
fn describe_acls(mut entries: Vec<SourcedAcl>) -> Vec<AclDescription> {
    entries.retain(|entry| *entry.acl != Acl::default());
    if let Some(index) = entries.iter().position(|entry| entry.acl.allows_everyone()) {
        entries = vec![entries.swap_remove(index)];
    }
    entries
        .iter()
        .map(|entry| AclDescription {
            members: entry.acl.describe_members(),
            source: entry.source.into(),
        })
        .collect()
}

impl QueueAcls {
    fn from_static_queue(configuration: &Configuration, path: &str) -> Self {
        Self::from_configuration(configuration, path, &[path.into()])
    }

    /// `key_paths` are the paths under which the keys can be set, in descending precedence.
    fn from_configuration(configuration: &Configuration, path: &str, key_paths: &[String]) -> Self {
        let read_property = |key| {
            let name = key_paths
                .iter()
                .map(|key_path| format_queue_key(key_path, key))
                .find(|name| configuration.get_raw_value(name).is_some())
                .unwrap_or_else(|| format_queue_key(&key_paths[0], key));
            let acl = Acl::from_property(configuration, &name);
            AclProperty { name, acl }
        };
        Self {
            path: path.into(),
            submit: read_property(Key::AclSubmitApplications),
            administer: read_property(Key::AclAdministerQueue),
        }
    }

    pub(crate) fn iter_property_names(&self) -> impl Iterator<Item = &String> + Clone {
        [&self.submit.name, &self.administer.name].into_iter()
    }

    pub fn find_grant(&self, submission: &Submission) -> Option<AclGrant> {
        let groups = submission.resolve_groups();
        for (key, acl) in [
            (Key::AclSubmitApplications, &self.submit.acl),
            (Key::AclAdministerQueue, &self.administer.acl),
        ] {
            if let Some(member) = acl.match_user(&submission.user, &groups) {
                let path = self.path.clone();
                return Some(AclGrant { path, key, member });
            }
        }
        None
    }
}

impl AclProperty {
    fn with_source<'a>(&'a self, source: &'a str) -> SourcedAcl<'a> {
        let acl = &self.acl;
        SourcedAcl { acl, source }
    }
}

impl AclGrant {
    /// Such as `root.ml allows the group analysts to submit`.
    pub(crate) fn describe_access(&self, user: &str) -> String {
        let principal = match &self.member {
            AclMatch::Everyone => "everyone".into(),
            AclMatch::User => user.into(),
            AclMatch::Group(group) => format!("the group {group}"),
        };
        match self.key {
            Key::AclSubmitApplications => format!("{} allows {principal} to submit", self.path),
            _ => format!(
                "{} allows {principal} to administer, which includes submitting",
                self.path
            ),
        }
    }
}
