//! Finds the configurations before and after a queue's removal. It never changes the draft.

use rustc_hash::FxHashMap;

use super::removal::remove_queue;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_key_prefix, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::edit::capacity::RedistributionOptions;
use crate::edit::command::RedistributionMode;
use crate::edit::editor::Editor;
use crate::edit::history::UndoHistory;
use crate::model::analysis::Analysis;
use crate::{Error, Result};

/// Limits the number of siblings that are tried as the single recipient of the removed capacity.
const MAX_RECIPIENT_CANDIDATES: usize = 8;

pub(super) struct RemovalSnapshots {
    pub(crate) before: Configuration,
    pub(crate) after: Configuration,
}

impl RemovalSnapshots {
    pub(crate) fn find_removal_in_history(editor: &Editor, path: &str) -> Option<Self> {
        let history = editor.history;
        let step_count = history.count_steps_since_change(&format_key_prefix(path))?;
        Some(Self {
            before: history.rewind_configuration(editor.configuration(), step_count + 1),
            after: history.rewind_configuration(editor.configuration(), step_count),
        })
    }

    /// The history does not survive a reload, so this replays the removal on the opened files in
    /// each redistribution mode, and selects the result that is closest to the draft.
    pub(crate) fn replay_removal_on_baseline(editor: &Editor, path: &str) -> Result<Self> {
        let baseline = editor.configuration().to_original()?;
        let version = editor.analysis.settings.version;
        let analysis = Analysis::new(&baseline, &editor.draft.clusters.current, version)?;
        let Some(id) = analysis.tree().find_queue_by_path(path) else {
            return Err(Error::rejected_command(format!(
                "the opened file has no queue {path}"
            )));
        };
        let mut candidates = Vec::new();
        for mode in list_candidate_modes(&baseline, editor.configuration(), analysis.tree(), id) {
            let mut draft = editor.draft.with_configuration(baseline.clone());
            let mut replay_editor = Editor {
                draft: &mut draft,
                analysis: &analysis,
                history: &UndoHistory::default(),
                changes: &mut Vec::new(),
                messages: &mut Vec::new(),
            };
            let options = RedistributionOptions {
                mode: &mode,
                locked: &[],
            };
            if remove_queue(&mut replay_editor, path, options).is_ok() {
                candidates.push(draft.configuration);
            }
        }
        let current_properties = read_properties_by_baseline_name(editor.configuration());
        let closest = candidates.into_iter().min_by_key(|candidate| {
            count_differences(
                &read_properties_by_baseline_name(candidate),
                &current_properties,
            )
        });
        let Some(after) = closest else {
            return Err(Error::rejected_command(format!(
                "{path} cannot be restored from the opened file"
            )));
        };
        Ok(Self {
            before: baseline,
            after,
        })
    }
}

/// The modes in which queue `id` of the baseline's `tree` may have been removed.
fn list_candidate_modes(
    baseline: &Configuration,
    current: &Configuration,
    tree: &QueueTree,
    id: QueueId,
) -> Vec<RedistributionMode> {
    let is_edited_sibling = |&sibling: &QueueId| {
        let key = format_queue_key(&tree[sibling].path, Key::Capacity);
        sibling != id && baseline.get_raw_value(&key) != current.get_raw_value(&key)
    };
    let mut modes = vec![
        RedistributionMode::Disabled,
        RedistributionMode::Proportional,
        RedistributionMode::Equal,
    ];
    let siblings = tree.iter_children(tree[id].parent.unwrap_or(id));
    for sibling in siblings
        .filter(is_edited_sibling)
        .take(MAX_RECIPIENT_CANDIDATES)
    {
        modes.push(RedistributionMode::SingleSibling(
            tree[sibling].path.to_string(),
        ));
    }
    modes
}

/// A renamed property is keyed by its name in the opened files.
fn read_properties_by_baseline_name(configuration: &Configuration) -> FxHashMap<String, String> {
    let mut properties = FxHashMap::default();
    for (name, value) in configuration.collect_scheduler_properties() {
        let baseline_name = configuration.find_original_name(&name).unwrap_or(&name);
        properties.insert(baseline_name.to_owned(), value);
    }
    properties
}

fn count_differences(left: &FxHashMap<String, String>, right: &FxHashMap<String, String>) -> usize {
    let changed = left
        .iter()
        .filter(|&(name, value)| right.get(name) != Some(value));
    let added = right.keys().filter(|&name| !left.contains_key(name));
    changed.count() + added.count()
}
