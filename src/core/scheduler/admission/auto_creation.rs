//! Queue auto-creation, legacy and flexible, and a preview with several auto-created queues.
//!
//! Knows nothing of placement rules or ACLs.

use std::sync::Arc;

use super::managed_leaves;
use super::rejection::{Rejection, RejectionReason};
use crate::QueuePathExt;
use crate::base::display::pluralize;
use crate::base::input_limits;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind, QueueNode, QueueOrigin, QueueTree};
use crate::model::analysis::Analysis;
use crate::model::settings::get_max_queue_depth;
use crate::model::validation;

/// The maximum number of auto-created children per parent in a preview.
pub const MAX_PREVIEWED_QUEUES: usize = 100;

/// The queues that are missing on an application's queue path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueueCreationPlan {
    /// The deepest existing queue on the path.
    parent: QueueId,
    /// The last is the leaf.
    names: Vec<String>,
    origin: QueueOrigin,
}

/// The analysis of a configuration after some leaves are auto-created.
pub struct AutoCreationPreview {
    pub analysis: Analysis,
    pub failures: Vec<AutoCreationFailure>,
}

/// Why a parent has fewer auto-created children than requested.
pub struct AutoCreationFailure {
    pub parent_path: String,
    pub rejection: Rejection,
}

/// Why a parent accepts no further auto-created child.
struct AutoCreationBlocker {
    cause: String,
    key: String,
}

impl QueueCreationPlan {
    /// Follows `determineMissingParents`. `leaf_name` is the leaf that a placement rule selected,
    /// which may contain dots. `None` if no queue on `path` can auto-create the rest.
    pub(crate) fn plan_creation(
        configuration: &Configuration,
        analysis: &Analysis,
        path: &str,
        leaf_name: Option<&str>,
    ) -> Result<Option<Self>, Rejection> {
        let tree = analysis.tree();
        let Some((parent, missing_path)) = split_path_at_existing_queue(tree, path, leaf_name)
        else {
            return Ok(None);
        };
        let names: Vec<String> = missing_path.split('.').map(Into::into).collect();
        if names.iter().any(String::is_empty) {
            return Ok(None);
        }
        match tree[parent].kind {
            QueueKind::Managed if names.len() == 1 || leaf_name == Some(missing_path) => {
                Ok(Some(Self {
                    parent,
                    names: vec![missing_path.into()],
                    origin: QueueOrigin::Managed,
                }))
            }
            QueueKind::Parent if tree[parent].has_flexible_auto_creation => {
                let is_static = |id: &QueueId| tree[*id].origin == QueueOrigin::Static;
                let Some(static_ancestor) = tree.iter_ancestors(parent).find(is_static) else {
                    return Ok(None);
                };
                let depth = tree[parent].depth - tree[static_ancestor].depth + names.len();
                check_creation_depth(configuration, &tree[static_ancestor], path, depth)?;
                Ok(Some(Self {
                    parent,
                    names,
                    origin: QueueOrigin::Flexible,
                }))
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn build_path(&self, tree: &QueueTree) -> String {
        tree[self.parent].path.join_child(&self.names.join("."))
    }

    pub(crate) fn is_managed(&self) -> bool {
        self.origin == QueueOrigin::Managed
    }

    pub(crate) fn build_missing_rule_rejection(path: &str) -> Rejection {
        let message = format!(
            "{path} comes from a leaf-queue-template, so only a placement rule can place an \
             application there."
        );
        Rejection::new(RejectionReason::NotCreated, message)
            .with_key(Key::QueueMappings.to_global_name())
            .with_queue(path)
    }

    /// The queue whose children's effective resources change.
    pub(crate) fn parent(&self) -> QueueId {
        self.parent
    }

    /// Returns the leaf. Parents that were created remain even if the leaf is rejected.
    pub(crate) fn create_queues(
        &self,
        configuration: &Configuration,
        analysis: &mut Analysis,
    ) -> Result<QueueId, Rejection> {
        let mut result = Ok(self.parent);
        for (index, name) in self.names.iter().enumerate() {
            let Ok(parent) = result else { break };
            let is_leaf = index + 1 == self.names.len();
            result = create_queue(configuration, analysis, parent, name, self.origin, is_leaf);
        }
        analysis.update_after_auto_creation();
        result
    }
}

impl AutoCreationPreview {
    /// `requested_counts` are the paths of parents, each with the number of leaves to create.
    pub fn new<'a>(
        configuration: &Configuration,
        analysis: &Analysis,
        requested_counts: impl Iterator<Item = (&'a str, usize)>,
    ) -> Self {
        let mut preview = Self {
            analysis: analysis.clone(),
            failures: Vec::new(),
        };
        for (path, count) in requested_counts {
            let analysis = &mut preview.analysis;
            if let Some(parent) = analysis.tree().find_queue_by_path(path)
                && analysis.tree()[parent].can_auto_create_children()
            {
                let result = create_preview_leaves(configuration, analysis, parent, count);
                analysis.update_after_auto_creation();
                if let Err(rejection) = result {
                    preview.failures.push(AutoCreationFailure {
                        parent_path: path.into(),
                        rejection,
                    });
                }
            }
        }
        preview
    }
}

/// The deepest existing queue above `leaf_name` on `path`, and the rest of `path`.
fn split_path_at_existing_queue<'a>(
    tree: &QueueTree,
    path: &'a str,
    leaf_name: Option<&str>,
) -> Option<(QueueId, &'a str)> {
    let leaf_dot_count = leaf_name.unwrap_or_default().matches('.').count();
    for (dot_index, _) in path.rmatch_indices('.').skip(leaf_dot_count) {
        if let Some(parent) = tree.find_queue_by_reference(&path[..dot_index]) {
            return Some((parent, &path[dot_index + 1..]));
        }
    }
    None
}

/// `path` is `depth` levels below `static_ancestor`.
fn check_creation_depth(
    configuration: &Configuration,
    static_ancestor: &QueueNode,
    path: &str,
    depth: usize,
) -> Result<(), Rejection> {
    let ancestor_path = &static_ancestor.path;
    let max_depth = get_max_queue_depth(configuration, ancestor_path).max(0) as usize;
    let supported_depth = input_limits::QUEUE_DEPTH.maximum - static_ancestor.depth;
    if depth <= max_depth.min(supported_depth) {
        return Ok(());
    }
    let cause = format!(
        "it is {} below {ancestor_path}, and only {max_depth} may be created",
        pluralize(depth, "level")
    );
    let key = format_queue_key(ancestor_path, Key::MaximumQueueDepth);
    Err(reject_creation(path, &cause)
        .with_key(key)
        .with_queue(ancestor_path))
}

/// Creates up to `count` leaves named `new-1`, `new-2` and so on, and stops at the first rejection.
fn create_preview_leaves(
    configuration: &Configuration,
    analysis: &mut Analysis,
    parent: QueueId,
    count: usize,
) -> Result<(), Rejection> {
    let tree = analysis.tree();
    let origin = match tree[parent].kind {
        QueueKind::Managed => QueueOrigin::Managed,
        _ => QueueOrigin::Flexible,
    };
    let parent_path = &tree[parent].path;
    let names: Vec<_> = (1..)
        .map(|number| format!("new-{number}"))
        .filter(|name| {
            tree.find_queue_by_path(&parent_path.join_child(name))
                .is_none()
        })
        .take(count.min(MAX_PREVIEWED_QUEUES))
        .collect();
    for name in &names {
        create_queue(configuration, analysis, parent, name, origin, true)?;
    }
    Ok(())
}

/// Adds one queue to the settings. Until the caller updates `analysis`, effective resources are
/// valid only for `parent` and the queues before it.
fn create_queue(
    configuration: &Configuration,
    analysis: &mut Analysis,
    parent: QueueId,
    name: &str,
    origin: QueueOrigin,
    is_leaf: bool,
) -> Result<QueueId, Rejection> {
    let parent_path = analysis.tree()[parent].path.clone();
    let reject = |cause: &str, key: Option<String>| Rejection {
        key,
        ..reject_creation(&parent_path.join_child(name), cause).with_queue(&parent_path)
    };
    let is_managed = origin == QueueOrigin::Managed;
    let blocker = if is_managed {
        find_managed_creation_blocker(configuration, analysis, parent)
    } else {
        find_flexible_creation_blocker(configuration, analysis, parent)
    };
    if let Some(blocker) = blocker {
        return Err(reject(&blocker.cause, Some(blocker.key)));
    }
    let guaranteed_labels = if is_managed {
        managed_leaves::list_guaranteed_labels(analysis, parent)
    } else {
        Vec::new()
    };
    let settings = Arc::make_mut(&mut analysis.settings);
    let id = settings.create_queue(configuration, parent, name, origin, is_leaf);
    if let Some(diagnostic) = validation::validate_auto_created_queue(configuration, analysis, id) {
        Arc::make_mut(&mut analysis.settings).remove_auto_created_queue(id);
        let detail = diagnostic.message.trim_end_matches('.');
        let cause = format!("Hadoop cannot initialize it. {detail}");
        return Err(reject(&cause, diagnostic.key));
    }
    if is_managed {
        managed_leaves::initialize_managed_leaf(analysis, parent, id, &guaranteed_labels);
    }
    Ok(id)
}

fn find_managed_creation_blocker(
    configuration: &Configuration,
    analysis: &mut Analysis,
    parent: QueueId,
) -> Option<AutoCreationBlocker> {
    let key = Key::FailOnExceedingParentCapacity;
    let checks_capacity = analysis
        .settings
        .is_enabled_for_queue(configuration, parent, key);
    if checks_capacity {
        analysis.update_after_auto_creation();
    }
    let blocker =
        find_child_count_blocker(configuration, analysis, parent, Key::AutoCreateMaxQueues);
    if blocker.is_some() {
        return blocker;
    }
    if !checks_capacity || !managed_leaves::exceeds_parent_capacity(analysis, parent) {
        return None;
    }
    let path = &analysis.tree()[parent].path;
    Some(AutoCreationBlocker {
        cause: format!("it would exceed the guaranteed capacity of {path}"),
        key: analysis
            .settings
            .resolve_property_name(configuration, parent, "", key),
    })
}

fn find_flexible_creation_blocker(
    configuration: &Configuration,
    analysis: &Analysis,
    parent: QueueId,
) -> Option<AutoCreationBlocker> {
    let limit_key = Key::AutoQueueCreationV2MaxQueues;
    let blocker = find_child_count_blocker(configuration, analysis, parent, limit_key);
    if blocker.is_some() {
        return blocker;
    }
    let settings = &analysis.settings;
    let unweighted_child = settings.find_auto_creation_blocker(parent)?;
    let path = &analysis.tree()[parent].path;
    Some(AutoCreationBlocker {
        cause: format!("in legacy queue mode the children of {path} must have weights"),
        key: settings.resolve_property_name(configuration, unweighted_child, "", Key::Capacity),
    })
}

/// `limit_key` sets the maximum number of children of `parent`.
fn find_child_count_blocker(
    configuration: &Configuration,
    analysis: &Analysis,
    parent: QueueId,
    limit_key: Key,
) -> Option<AutoCreationBlocker> {
    let settings = &analysis.settings;
    let child_count = analysis.tree().iter_children(parent).count();
    let max_child_count = settings.get_int(configuration, parent, limit_key);
    if (child_count as i64) < i64::from(max_child_count) {
        return None;
    }
    let path = &analysis.tree()[parent].path;
    let children = pluralize(child_count, "queue");
    Some(AutoCreationBlocker {
        cause: format!("{path} already has {children}, and allows no more"),
        key: settings.resolve_property_name(configuration, parent, "", limit_key),
    })
}

fn reject_creation(path: &str, cause: &str) -> Rejection {
    let message = format!("{path} is not created: {cause}.");
    Rejection::new(RejectionReason::NotCreated, message)
}
