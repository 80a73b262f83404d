//! Fixes for resource types, the resource calculator and the cluster's allocation limits.

use super::Fix;
use crate::base::{java, spelling};
use crate::config::configuration::FileId;
use crate::config::keys::{Key, PropertyAddress};
use crate::edit::Command;
use crate::lint::LintContext;
use crate::model::settings::{parse_vector_entries, validate_type_name};
use crate::resource::{GPU, ResourceCalculator};

pub(crate) fn build_dominant_calculator_fix() -> Fix {
    Fix::set_property(
        "Use DominantResourceCalculator",
        &Key::ResourceCalculator.to_global_name(),
        ResourceCalculator::Dominant.class_name(),
    )
}

/// For a capacity vector or `maximum-allocation`, in the property `name`, that has an undeclared
/// resource type.
pub(super) fn build_undeclared_type_fix(context: LintContext, name: &str) -> Option<Fix> {
    let types = &context.analysis.settings.types;
    let text = context.configuration.get(name)?;
    let is_allocation = PropertyAddress::parse(name).key == Some(Key::MaximumAllocation);
    let vector = if is_allocation {
        format!("[{text}]")
    } else {
        text.to_string()
    };
    let type_name = parse_vector_entries(&vector)
        .map(|(type_name, _)| type_name)
        .find(|type_name| types.find_index_by_vector_name(type_name).is_none())?;

    let declared_names = types
        .iter()
        .map(|resource_type| resource_type.name.clone())
        .chain(["memory".to_owned()]);
    if let Some(suggestion) = spelling::find_closest_match(type_name, declared_names) {
        let replacement = format!("{}=", suggestion.text);
        if !text.contains(&replacement) {
            let corrected = text.replacen(&format!("{type_name}="), &replacement, 1);
            return Some(Fix::set_property("Use the closest match", name, corrected));
        }
    }

    // Only `maximum-allocation` accepts these short names.
    let type_name = match type_name {
        "gpu" if is_allocation => GPU,
        "fpga" if is_allocation => "yarn.io/fpga",
        _ => type_name,
    };
    validate_type_name(type_name, types).ok()?;
    let command = Command::AddResourceType {
        name: type_name.into(),
    };
    Some(Fix::new("Declare the resource type", [command]))
}

/// For a `yarn.resource-types` that has an invalid or duplicate name, or is in the scheduler file.
pub(super) fn build_type_list_fix(context: LintContext) -> Fix {
    let name = Key::ResourceTypes.name();
    let custom_types = context.analysis.settings.types.custom_types();
    let mut type_names: Vec<_> = custom_types
        .iter()
        .map(|resource_type| resource_type.name.as_str())
        .collect();
    if context.configuration.find_defining_file(name) != Some(FileId::SCHEDULER) {
        return Fix::set_property("Keep only the valid names", name, type_names.join(","));
    }

    let text = context.configuration.get(name).unwrap_or_default();
    for type_name in java::split_trimmed_strings(&text) {
        if validate_type_name(type_name, &[]).is_ok() && !type_names.contains(&type_name) {
            type_names.push(type_name);
        }
    }
    let mut commands = vec![
        Command::set_property(name, type_names.join(",")),
        Command::MoveKey { key: name.into() },
    ];
    if !type_names.is_empty() {
        commands.extend(build_dominant_calculator_fix().commands);
    }
    Fix::new("Move it to resource-types.xml", commands)
}

/// `key` is the cluster's minimum or maximum allocation, of memory or of vcores.
pub(super) fn build_allocation_range_fix(context: LintContext, key: Key) -> Option<Fix> {
    let is_memory = matches!(
        key,
        Key::MinimumAllocationMb | Key::ClusterMaximumAllocationMb
    );
    let minimum_key = if is_memory {
        Key::MinimumAllocationMb
    } else {
        Key::MinimumAllocationVcores
    };
    let maximum_key = if is_memory {
        Key::ClusterMaximumAllocationMb
    } else {
        Key::ClusterMaximumAllocationVcores
    };
    let text = context.configuration.get(minimum_key.name());
    let minimum = java::parse_int(text.as_deref().unwrap_or(minimum_key.info().default))?;
    if minimum <= 0 {
        let command = Command::unset_property(minimum_key.name());
        return Some(Fix::new("Use the default minimum", [command]));
    }
    Some(Fix::set_property(
        "Raise the maximum to the minimum",
        maximum_key.name(),
        minimum.to_string(),
    ))
}
