//! Applies the commands of a fix, and rejects a fix that adds errors. Knows nothing of lint rules.

use rustc_hash::FxHashSet;

use super::command::Command;
use super::editor::Editor;
use super::queues;
use crate::config::keys::PropertyAddress;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::{DiagnosticCode, Severity};
use crate::{Error, Result};

/// Returns the analysis of the result.
pub(crate) fn apply_fix(
    editor: &mut Editor,
    commands: &[Command],
    should_repair: bool,
) -> Result<Analysis> {
    editor.execute_commands(commands)?;
    if should_repair {
        queues::repair_new_errors(editor)?;
    }
    let before = editor.analysis;
    let after = editor.analyze_draft()?;
    validate_errors_resolved(commands, &after)?;
    // Fixing an unparsable value may reveal another error, so only a higher count is rejected.
    let has_more_errors =
        after.count_diagnostics(Severity::Error) > before.count_diagnostics(Severity::Error);
    if has_more_errors && let Some(error) = after.list_new_errors(before).next() {
        return Err(Error::rejected_command(format!(
            "the fix would cause a startup error. {}",
            error.message.trim_end_matches('.')
        )));
    }
    Ok(after)
}

/// Rejects a repair that leaves its own error, as scaling does if the excess is in a resource type
/// that is not countable.
fn validate_errors_resolved(commands: &[Command], after: &Analysis) -> Result<()> {
    let mut repairs = FxHashSet::default();
    for command in commands {
        match command {
            Command::Repair { code, queue, label } => {
                repairs.insert((*code, queue.as_str(), label.as_str()))
            }
            Command::Rebalance { parent, label, .. } => {
                repairs.insert((DiagnosticCode::ChildrenSum, parent.as_str(), label.as_str()))
            }
            _ => continue,
        };
    }
    for error in after.iter_errors() {
        let path = error.queue.map_or("", |id| after.tree()[id].path.as_str());
        let label = PropertyAddress::parse(error.key.as_deref().unwrap_or_default()).label;
        if repairs.contains(&(error.code, path, label)) {
            return Err(Error::rejected_command(format!(
                "the fix would not resolve the error. {}",
                error.message.trim_end_matches('.')
            )));
        }
    }
    Ok(())
}
