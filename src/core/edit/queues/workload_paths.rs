//! Updates the queue names in saved jobs and placement tests. Knows nothing of the editor.

use super::references::{self, PathMapper};
use crate::config::queue_tree::QueueTree;
use crate::scheduler::workload::Workload;

/// `map_path` gives the new path of an old queue. Names of removed queues are not changed.
pub(crate) fn update_queue_names(
    workload: &Workload,
    old_tree: &QueueTree,
    new_tree: &QueueTree,
    map_path: PathMapper,
) -> Workload {
    // The applications of a leaf that became a parent go to its first leaf.
    let find_leaf = |path: &str| {
        let new_path = map_path(path)?;
        let was_leaf = old_tree
            .find_queue_by_path(path)
            .is_some_and(|id| old_tree[id].is_leaf());
        if !was_leaf {
            return Some(new_path);
        }
        let first_leaf = new_tree
            .find_queue_by_path(&new_path)
            .and_then(|id| new_tree.find_first_leaf(id));
        Some(first_leaf.map_or(new_path, |id| new_tree[id].path.to_string()))
    };
    let update_name = |name: &mut String| {
        if let Some(new_name) = references::map_reference(name, old_tree, new_tree, &find_leaf) {
            *name = new_name;
        }
    };
    let mut updated = workload.clone();
    for job in &mut updated.jobs {
        update_name(&mut job.submission.queue);
    }
    for test in &mut updated.tests {
        update_name(&mut test.submission.queue);
        if let Some(expected) = &mut test.expected
            && expected.starts_with("root.")
        {
            update_name(expected);
        }
    }
    updated
}
