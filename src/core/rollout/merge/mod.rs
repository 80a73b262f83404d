//! A three-way merge of scheduler properties: the base, the draft (mine) and the cluster (theirs).
//!
//! Works on names and raw values. Knows queue paths, but nothing of files, nodes or HTTP.

mod resolution_record;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use crate::base::display::format_list;
use crate::config::PropertyMap;
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::parse_child_names;
use crate::config::scheduler_properties::{
    QueueRenames, list_owner_paths, set_property, update_child_list,
};
use crate::edit::{ConflictResolutions, MergeChoice, RemoteChange};
use crate::model::settings::strip_scheduler_prefix;
use crate::{Error, Result};
use versions::MergeVersions;

pub(crate) struct MergeInput<'a> {
    pub(crate) base: &'a PropertyMap,
    pub(crate) mine: &'a PropertyMap,
    pub(crate) theirs: &'a PropertyMap,
    /// From paths in `base` to paths in `mine`.
    pub(crate) renames: &'a QueueRenames,
    pub(crate) resolutions: &'a ConflictResolutions,
    /// `mine` has reached the cluster, so a property with its base value there was reverted.
    pub(crate) is_applied: bool,
}

pub(crate) struct MergeResult {
    /// An unresolved conflict has the cluster's value.
    pub(crate) properties: PropertyMap,
    /// Conflicts first.
    pub(crate) remote_changes: Vec<RemoteChange>,
}

/// Fails if any of `changes` is an unresolved conflict.
pub(crate) fn ensure_conflicts_resolved(changes: &[RemoteChange]) -> Result<()> {
    let unresolved = changes.iter().filter(|change| change.is_unresolved());
    let names = format_list(unresolved.map(|change| strip_scheduler_prefix(&change.name)));
    if names.is_empty() {
        return Ok(());
    }
    Err(Error::rejected_command(format!(
        "this change conflicts with a change on the cluster in {names}. Choose which side to \
         keep"
    )))
}

pub(crate) fn merge_properties(input: &MergeInput) -> MergeResult {
    let versions = MergeVersions::from_input(input);
    let mut merge = MergeResult {
        properties: PropertyMap::new(),
        remote_changes: Vec::new(),
    };
    let mut queue_choices = BTreeMap::new();
    for conflict in versions.find_queue_conflicts() {
        let path = conflict.name.clone();
        let choice = record_remote_change(conflict, input, &mut merge.remote_changes);
        queue_choices.insert(path, choice);
    }

    for name in versions.list_property_names() {
        let values = versions.get_property_values(name);
        let queue_choice = list_owner_paths(name).find_map(|path| queue_choices.get(path));
        let value = if let Some(&choice) = queue_choice {
            values.select_value(choice)
        } else if versions.is_stop_of_removed_queue(name) {
            values.select_value(MergeChoice::Mine)
        } else if let Some(description) = versions.describe_indirect_conflict(name, values) {
            merge_conflict(name, values, description, input, &mut merge.remote_changes)
        } else {
            merge_property(name, values, input, &mut merge.remote_changes)
        };
        set_property(&mut merge.properties, name, value);
    }

    for (path, choice) in queue_choices {
        let is_retained = versions.contains_queue(choice, &path);
        update_child_list(&mut merge.properties, &path, is_retained);
        if !is_retained {
            versions.revert_moves_into_subtree(&path, input.renames, &mut merge.properties);
        }
    }
    merge
        .remote_changes
        .sort_by_key(|change| !change.is_conflict);
    merge
}

/// One property's value in each version.
#[derive(Clone, Copy)]
struct PropertyMergeValues<'a> {
    base: Option<&'a str>,
    mine: Option<&'a str>,
    theirs: Option<&'a str>,
}

impl PropertyMergeValues<'_> {
    fn select_value(self, choice: MergeChoice) -> Option<String> {
        match choice {
            MergeChoice::Mine => self.mine.map(str::to_owned),
            MergeChoice::Theirs => self.theirs.map(str::to_owned),
        }
    }
}

fn merge_property(
    name: &str,
    values: PropertyMergeValues,
    input: &MergeInput,
    changes: &mut Vec<RemoteChange>,
) -> Option<String> {
    let PropertyMergeValues { base, mine, theirs } = values;
    if theirs == mine || (theirs == base && !input.is_applied) {
        return values.select_value(MergeChoice::Mine);
    }
    // Only Hadoop can expand a variable, so a list with one is merged as a single value.
    let has_variable = [base, mine, theirs]
        .iter()
        .flatten()
        .any(|value| value.contains("${"));
    let is_child_list = PropertyAddress::parse(name).key == Some(Key::Queues) && !has_variable;
    let merges_lists = is_child_list && mine != base && theirs != base;
    let change = RemoteChange {
        name: name.into(),
        mine: values.select_value(MergeChoice::Mine),
        theirs: values.select_value(MergeChoice::Theirs),
        is_conflict: mine != base && !merges_lists,
        choice: None,
    };
    let choice = record_remote_change(change, input, changes);
    if merges_lists && choice == MergeChoice::Theirs {
        merge_child_lists(values)
    } else {
        values.select_value(choice)
    }
}

/// `their_description` is shown to the user instead of the cluster's value.
fn merge_conflict(
    name: &str,
    values: PropertyMergeValues,
    their_description: String,
    input: &MergeInput,
    changes: &mut Vec<RemoteChange>,
) -> Option<String> {
    let change = RemoteChange {
        name: name.into(),
        mine: values.select_value(MergeChoice::Mine),
        theirs: Some(their_description),
        is_conflict: true,
        choice: None,
    };
    values.select_value(record_remote_change(change, input, changes))
}

/// Adds `change` to `changes` with its stored resolution. Returns the side to use, which is the
/// cluster's if there is no resolution.
fn record_remote_change(
    mut change: RemoteChange,
    input: &MergeInput,
    changes: &mut Vec<RemoteChange>,
) -> MergeChoice {
    change.choice = input.resolutions.find_choice(&change);
    let choice = change.choice.unwrap_or(MergeChoice::Theirs);
    changes.push(change);
    choice
}

/// Keeps the additions and the removals of both sides.
fn merge_child_lists(values: PropertyMergeValues) -> Option<String> {
    let base = Vec::from_iter(parse_child_names(values.base.unwrap_or_default()));
    let mine = Vec::from_iter(parse_child_names(values.mine.unwrap_or_default()));
    let theirs = Vec::from_iter(parse_child_names(values.theirs.unwrap_or_default()));
    let in_base = BTreeSet::from_iter(&base);
    let in_mine = BTreeSet::from_iter(&mine);
    let in_theirs = BTreeSet::from_iter(&theirs);
    let base_order = base.iter().filter(|name| in_mine.contains(name));
    let is_reordered = !base_order.eq(mine.iter().filter(|name| in_base.contains(name)));
    let candidates = if is_reordered {
        mine.iter().chain(&theirs)
    } else {
        theirs.iter().chain(&mine)
    };

    let mut merged = Vec::new();
    let mut seen = BTreeSet::new();
    for name in candidates {
        let is_removed =
            in_base.contains(name) && !(in_mine.contains(name) && in_theirs.contains(name));
        if !is_removed && seen.insert(name) {
            merged.push(*name);
        }
    }
    if merged == theirs {
        values.select_value(MergeChoice::Theirs)
    } else if merged.is_empty() {
        None
    } else {
        Some(merged.join(","))
    }
}
