//! Declares, renames and removes resource types. Knows nothing of the queue tree.

use super::editor::Editor;
use super::list;
use crate::base::display::pluralize;
use crate::base::java;
use crate::config::keys::Key;
use crate::model::settings::{ResourceTypeField, list_declared_type_names, validate_type_name};
use crate::resource::ResourceCalculator;
use crate::{Error, Result};

/// Also selects `DominantResourceCalculator`, without which Hadoop rejects any custom type.
pub(super) fn add_resource_type(editor: &mut Editor, name: &str) -> Result<()> {
    validate_type_name(name, &editor.analysis.settings.types).map_err(Error::invalid_value)?;
    // A fix declares the type once for each key that names it.
    if !is_declared_type(editor, name) {
        edit_type_declarations(editor, |names| list::append_list_item(names, name))?;
    }
    if editor.analysis.settings.globals.calculator == ResourceCalculator::Default {
        editor.set_property(
            &Key::ResourceCalculator.to_global_name(),
            ResourceCalculator::Dominant.class_name(),
        )?;
    }
    Ok(())
}

pub(super) fn rename_resource_type(editor: &mut Editor, name: &str, new_name: &str) -> Result<()> {
    require_declared_type(editor, name)?;
    if name == new_name {
        return Ok(());
    }
    validate_type_name(new_name, &editor.analysis.settings.types).map_err(Error::invalid_value)?;
    edit_type_declarations(editor, |names| {
        list::rename_list_item(names, name, new_name)
    })?;
    for field in ResourceTypeField::ALL {
        editor.rename_property(&field.format_key(name), &field.format_key(new_name))?;
    }
    update_type_references(editor, name, Some(new_name))
}

pub(super) fn remove_resource_type(editor: &mut Editor, name: &str) -> Result<()> {
    require_declared_type(editor, name)?;
    edit_type_declarations(editor, |names| list::remove_list_item(names, name))?;
    for field in ResourceTypeField::ALL {
        editor.unset_property(&field.format_key(name))?;
    }
    update_type_references(editor, name, None)
}

pub(super) fn set_type_field(
    editor: &mut Editor,
    name: &str,
    field: ResourceTypeField,
    value: &str,
) -> Result<()> {
    let key = field.find_effective_key(name, editor.configuration());
    editor.set_property(&key, value)
}

fn is_declared_type(editor: &Editor, name: &str) -> bool {
    let declared_names = list_declared_type_names(editor.configuration());
    declared_names.iter().any(|declared| declared == name)
}

fn require_declared_type(editor: &Editor, name: &str) -> Result<()> {
    if is_declared_type(editor, name) {
        return Ok(());
    }
    Err(Error::rejected_command(format!(
        "the resource type {name} is not declared in yarn.resource-types"
    )))
}

fn edit_type_declarations(editor: &mut Editor, edit: impl Fn(&str) -> String) -> Result<()> {
    // Newlines also separate type names, but `list` splits only at commas.
    editor.edit_property_value(Key::ResourceTypes.name(), |list| {
        let names = java::split_trimmed_strings(list);
        if list.split(',').count() < names.len() {
            edit(&names.join(","))
        } else {
            edit(list)
        }
    })
}

/// Renames the type in every vector and on every node, or removes it if `new_name` is `None`.
fn update_type_references(editor: &mut Editor, name: &str, new_name: Option<&str>) -> Result<()> {
    const VECTOR_KEYS: [Key; 3] = [Key::Capacity, Key::MaximumCapacity, Key::MaximumAllocation];
    let configuration = editor.configuration();
    let mut updates = Vec::new();
    for entry in configuration.iter_entries_with_values() {
        if VECTOR_KEYS
            .iter()
            .any(|key| entry.name.ends_with(key.name()))
            && let Some(value) = configuration.get_raw_value(&entry.name)
            && value.contains(name)
        {
            updates.push((
                entry.name.clone(),
                rename_vector_entry(value, name, new_name),
            ));
        }
    }
    for (key, value) in &updates {
        editor.set_property(key, value)?;
    }
    if !updates.is_empty() {
        let settings = pluralize(updates.len(), "setting");
        editor.add_message(format!("Also changed {settings} that named {name}."));
    }
    editor.set_clusters(|scenario| scenario.with_type_renamed(name, new_name))
}

/// Returns an empty string if `vector`, whose brackets are optional, has no entry left.
fn rename_vector_entry(vector: &str, name: &str, new_name: Option<&str>) -> String {
    let start = vector.find('[').map_or(0, |offset| offset + 1);
    let end = vector
        .rfind(']')
        .filter(|&end| end >= start)
        .unwrap_or(vector.len());
    let entries =
        list::rewrite_list_items(&vector[start..end], |entry| match entry.split_once('=') {
            Some((entry_name, amount)) if java::trim_whitespace(entry_name) == name => {
                new_name.map(|new_name| format!("{new_name}={amount}"))
            }
            _ => Some(entry.into()),
        });
    if entries.is_empty() {
        return entries;
    }
    [&vector[..start], &entries, &vector[end..]].concat()
}
