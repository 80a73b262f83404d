//! Converts a subtree to another capacity mode, and switches legacy queue mode.
//!
//! The result is analyzed before it is kept: it must add no startup error, and an exact conversion
//! must keep the guaranteed memory of every leaf. The queue tree never changes.

mod subtree;
mod validation;

use crate::config::keys::Key;
use crate::config::queue_tree::QueueId;
use crate::edit::editor::Editor;
use crate::model::settings::CapacityValue;
use crate::{Error, Result};
use subtree::SubtreeConversion;
use validation::{validate_conversion_startup, validate_leaf_guarantees};

/// The fraction of the partition that a leaf may gain or lose in an exact conversion.
const MAX_RELATIVE_ERROR: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ConversionPrecision {
    /// Fails if a leaf's guarantee would change by more than rounding.
    Exact,
    Inexact,
}

pub(crate) fn convert_subtree(
    editor: &mut Editor,
    path: &str,
    capacity_mode: CapacityValue,
    precision: ConversionPrecision,
) -> Result<()> {
    let settings = &editor.analysis.settings;
    let subtree_root = editor.find_queue(path)?;
    if !settings.tree.has_children(subtree_root) {
        return Err(Error::rejected_command(format!(
            "{path} has no child queues to convert"
        )));
    }
    if capacity_mode.has_same_mode(CapacityValue::WEIGHT)
        && !settings.version.has_weights_and_vectors()
    {
        return Err(Error::rejected_command(
            "weights require Hadoop 3.4 or later",
        ));
    }
    let target = ConversionTarget {
        subtree_root,
        capacity_mode,
        is_legacy: settings.is_legacy_mode(),
    };
    rewrite_capacities(editor, target, precision)
}

/// Enabling legacy queue mode also converts all capacities if they are invalid in that mode.
pub(crate) fn set_legacy_mode(editor: &mut Editor, is_enabled: bool) -> Result<()> {
    let before = editor.analysis;
    if before.settings.is_legacy_mode() == is_enabled {
        return Ok(());
    }
    if !before.settings.version.has_weights_and_vectors() {
        return Err(Error::rejected_command(
            "disabling legacy queue mode requires Hadoop 3.4 or later",
        ));
    }
    let key = Key::LegacyQueueMode.to_global_name();
    let was_unset = editor
        .configuration()
        .to_original()?
        .get_raw_value(&key)
        .is_none();
    if is_enabled && was_unset {
        editor.unset_property(&key)?;
    } else {
        editor.set_property(&key, if is_enabled { "true" } else { "false" })?;
    }
    let validation = validate_conversion_startup(before, &editor.analyze_draft()?);
    if validation.is_err() && is_enabled && try_legacy_conversions(editor) {
        return Ok(());
    }
    validation
}

#[derive(Clone, Copy)]
struct ConversionTarget {
    subtree_root: QueueId,
    capacity_mode: CapacityValue,
    /// Whether the result is for legacy queue mode.
    is_legacy: bool,
}

/// Converts the whole tree to the first capacity mode that is exact. Returns false if none is.
fn try_legacy_conversions(editor: &mut Editor) -> bool {
    for (capacity_mode, type_name) in [
        (CapacityValue::PERCENT, "percentages"),
        (CapacityValue::ABSOLUTE, "absolute resources"),
    ] {
        let target = ConversionTarget {
            subtree_root: QueueId::ROOT,
            capacity_mode,
            is_legacy: true,
        };
        let result = editor
            .try_edit(|editor| rewrite_capacities(editor, target, ConversionPrecision::Exact));
        if result.is_ok() {
            editor.add_message(format!(
                "Legacy queue mode does not allow this mix of capacities, \
                 so all are now {type_name}."
            ));
            return true;
        }
    }
    false
}

fn rewrite_capacities(
    editor: &mut Editor,
    target: ConversionTarget,
    precision: ConversionPrecision,
) -> Result<()> {
    let before = editor.analysis;
    for partition in &before.partitions {
        SubtreeConversion::new(before, partition, target).write_capacities(editor)?;
    }
    let after = editor.analyze_draft()?;
    validate_conversion_startup(before, &after)?;
    if precision == ConversionPrecision::Exact {
        for partition in &before.partitions {
            validate_leaf_guarantees(before, partition, &after, target.subtree_root)?;
        }
    }
    editor.cache_analysis(after);
    Ok(())
}
