//! The maximum allocation that a queue configures. Knows nothing of node sizes.

use super::scalar::{quote_value, report_invalid_value, strip_scheduler_prefix};
use crate::base::java;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::resource::{GPU, MEMORY, Resource, ResourceTypes, Unit, VCORES};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct AllocationLimit {
    pub(crate) memory_mb: Option<i32>,
    pub(crate) vcores: Option<i32>,
    /// `maximum-allocation`, which overrides `memory_mb`, `vcores` and all inherited values.
    pub(crate) resource: Option<Box<Resource>>,
}

impl AllocationLimit {
    /// The queue's maximum allocation, where `inherited` is its parent's.
    pub(crate) fn apply_overrides(&self, mut inherited: Resource) -> Resource {
        if let Some(resource) = &self.resource {
            return Resource::clone(resource);
        }
        if let Some(memory_mb) = self.memory_mb {
            inherited[MEMORY] = memory_mb.into();
        }
        if let Some(vcores) = self.vcores {
            inherited[VCORES] = vcores.into();
        }
        inherited
    }
}
/// Parses as `ResourceUtils.createResourceFromString` does, which differs from the capacity
/// parsers.
pub(crate) fn parse_maximum_allocation(
    name: &str,
    text: &str,
    types: &ResourceTypes,
) -> Result<Resource, Diagnostic> {
    let mut resource = types.create_zero_resource();
    for entry in java::split_string(java::trim_whitespace(text), ',').map(java::trim_whitespace) {
        let report_malformed = || {
            report_invalid_value(
                name,
                text,
                "a list such as memory-mb=8192,vcores=4, with no brackets and no unit but M or G",
            )
        };
        let (type_name, amount) = parse_allocation_entry(entry).ok_or_else(report_malformed)?;
        let index = types.find_index(type_name).ok_or_else(|| {
            let message = format!(
                "{} names {}, which the open files do not declare as a resource type.",
                strip_scheduler_prefix(name),
                quote_value(type_name)
            );
            Diagnostic::new(DiagnosticCode::ResourceType, message).with_key(name)
        })?;
        resource[index] = if index == VCORES {
            amount.min(i32::MAX.into())
        } else {
            amount
        };
    }
    Ok(resource)
}

/// `None` if `text` is not a valid `maximum-allocation`.
pub(crate) fn try_parse_maximum_allocation(text: &str, types: &ResourceTypes) -> Option<Resource> {
    parse_maximum_allocation("", text, types).ok()
}

fn parse_allocation_entry(entry: &str) -> Option<(&str, i64)> {
    let (name, raw_amount) = entry.split_once('=').filter(|(name, _)| !name.is_empty())?;
    let suffix = raw_amount.trim_start_matches(|character: char| character.is_ascii_digit());
    let amount: i64 = raw_amount[..raw_amount.len() - suffix.len()].parse().ok()?;
    let unit = match suffix
        .strip_prefix(|character: char| character.is_ascii_whitespace())
        .unwrap_or(suffix)
    {
        "" => Unit::One,
        "M" | "m" => Unit::Mebi,
        "G" | "g" => Unit::Gibi,
        _ => return None,
    };
    Some(match name {
        "memory-mb" if unit == Unit::One => (name, amount),
        // With no unit, `memory` is in bytes.
        "memory-mb" | "memory" => ("memory-mb", unit.convert_amount(amount, Unit::Mebi)?),
        "gpu" => (GPU, amount),
        "fpga" => ("yarn.io/fpga", amount),
        _ => (name, amount),
    })
}
