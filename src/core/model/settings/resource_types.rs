//! Parses the `yarn.resource-types` keys as Hadoop's `ResourceUtils` does.

use std::borrow::Cow;

use super::scalar::{quote_value, report_invalid_value};
use crate::Result;
use crate::base::{input_limits, java};
use crate::config::configuration::{Configuration, LookupScope};
use crate::config::keys::Key;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::resource::{GPU, ResourceType, ResourceTypes, Unit};

/// The field in a key `yarn.resource-types.<type>.<field>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceTypeField {
    Unit,
    MinimumAllocation,
    MaximumAllocation,
    Tags,
    Type,
}

pub(super) struct AllocationRange {
    pub(crate) minimum: i64,
    pub(crate) maximum: i64,
}

impl ResourceTypeField {
    pub(crate) const ALL: [Self; 5] = [
        Self::Unit,
        Self::MinimumAllocation,
        Self::MaximumAllocation,
        Self::Tags,
        Self::Type,
    ];

    pub fn format_key(self, type_name: &str) -> String {
        let suffix = match self {
            Self::Unit => "units",
            Self::MinimumAllocation => "minimum-allocation",
            Self::MaximumAllocation => "maximum-allocation",
            Self::Tags => "tags",
            Self::Type => "type",
        };
        format!("{}.{type_name}.{suffix}", Key::ResourceTypes.name())
    }

    /// The property that sets this field, or the conventional one if none does.
    pub fn find_effective_key(self, type_name: &str, configuration: &Configuration) -> String {
        let type_key = self.format_key(type_name);
        match self.to_scheduler_key(type_name) {
            Some(key) if configuration.get(&type_key).is_none() => key.to_global_name(),
            _ => type_key,
        }
    }

    /// The key that memory or vcores fall back to if this field is not set.
    pub fn to_scheduler_key(self, type_name: &str) -> Option<Key> {
        match (type_name, self) {
            ("memory-mb", Self::MinimumAllocation) => Some(Key::MinimumAllocationMb),
            ("memory-mb", Self::MaximumAllocation) => Some(Key::ClusterMaximumAllocationMb),
            ("vcores", Self::MinimumAllocation) => Some(Key::MinimumAllocationVcores),
            ("vcores", Self::MaximumAllocation) => Some(Key::ClusterMaximumAllocationVcores),
            _ => None,
        }
    }
}

/// The names in `yarn.resource-types`, as they are listed.
pub(crate) fn list_declared_type_names(configuration: &Configuration) -> Vec<String> {
    let list = get_value_in_scope(
        configuration,
        Key::ResourceTypes.name(),
        LookupScope::BeforeScheduler,
    )
    .unwrap_or_default();
    java::split_trimmed_strings(&list)
        .into_iter()
        .map(str::to_owned)
        .collect()
}

/// Checks that Hadoop accepts `name` for a new resource type, given the `declared` ones.
pub(crate) fn validate_type_name(name: &str, declared: &[ResourceType]) -> Result<(), String> {
    let (namespace, local_name) = match name.split_once('/') {
        Some((namespace, local_name)) => (Some(namespace), local_name),
        None => (None, name),
    };
    let has_valid_characters = |word: &str, extra_characters: &str| {
        word.chars().all(|character| {
            character.is_ascii_alphanumeric() || extra_characters.contains(character)
        })
    };
    let is_domain_part = |part: &str| {
        !part.is_empty()
            && has_valid_characters(part, "-")
            && !part.starts_with('-')
            && !part.ends_with('-')
    };
    let is_valid = local_name.starts_with(|first: char| first.is_ascii_alphabetic())
        && has_valid_characters(local_name, "_.-")
        && namespace.is_none_or(|namespace| namespace.split('.').all(is_domain_part));
    if ["memory", "memory-mb", "vcores"].contains(&name) {
        Err(format!(
            "the type {name} is built in and must not be declared"
        ))
    } else if declared
        .iter()
        .any(|resource_type| resource_type.name == name)
    {
        Err(format!("the type {name} is already declared"))
    } else if !is_valid {
        Err(format!(
            "{} is not a valid resource type name. Use a name such as license or yarn.io/gpu",
            quote_value(name)
        ))
    } else {
        Ok(())
    }
}

pub(crate) fn read_resource_types(
    configuration: &Configuration,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<ResourceTypes> {
    let list_key = Key::ResourceTypes.name();
    let names = list_declared_type_names(configuration);
    input_limits::RESOURCE_TYPES.check_count(names.len() + 2)?;
    let mut custom = Vec::new();
    for name in &names {
        match validate_type_name(name, &custom) {
            Ok(()) => custom.push(read_custom_type(configuration, name, diagnostics)),
            Err(cause) => {
                let message = format!("In {list_key}, {cause}.");
                diagnostics.push(
                    Diagnostic::new(DiagnosticCode::ResourceType, message).with_key(list_key),
                );
            }
        }
    }
    let scheduler_value = configuration.get(list_key).unwrap_or_default();
    let late_name = java::split_trimmed_strings(&scheduler_value)
        .into_iter()
        .find(|candidate| !names.iter().any(|name| name == candidate));
    if let Some(late_name) = late_name {
        let message = format!(
            "{late_name} is declared in the scheduler file, which Hadoop loads after the resource \
             types. Declare it in resource-types.xml."
        );
        diagnostics.push(Diagnostic::new(DiagnosticCode::ResourceType, message).with_key(list_key));
    }
    let [memory, vcores] = [ResourceType::new_memory(), ResourceType::new_vcores()]
        .map(|resource_type| apply_allocation_limits(resource_type, configuration, diagnostics));
    Ok(ResourceTypes::new(memory, vcores, custom))
}

/// The minimum and maximum allocation of the resource type `name`.
pub(super) fn read_allocation_limits(
    configuration: &Configuration,
    name: &str,
    scope: LookupScope,
    diagnostics: &mut Vec<Diagnostic>,
) -> AllocationRange {
    let mut read_amount = |field: ResourceTypeField, default| {
        let key = field.format_key(name);
        let mut configured = None;
        if let Some(text) = get_value_in_scope(configuration, &key, scope) {
            configured = java::parse_long(&text);
            if configured.is_none() {
                diagnostics.push(report_invalid_value(&key, &text, "an integer with no unit"));
            }
        }
        match (configured, field.to_scheduler_key(name)) {
            (None | Some(-1), Some(scheduler_key)) => {
                read_long(configuration, scheduler_key, scope)
            }
            _ => configured.unwrap_or(default),
        }
    };
    AllocationRange {
        minimum: read_amount(ResourceTypeField::MinimumAllocation, 0),
        maximum: read_amount(ResourceTypeField::MaximumAllocation, i64::MAX),
    }
}

/// A site key's value, or its default.
pub(crate) fn read_long(configuration: &Configuration, key: Key, scope: LookupScope) -> i64 {
    let value = get_value_in_scope(configuration, key.name(), scope)
        .and_then(|text| java::parse_long(&text));
    value
        .or_else(|| java::parse_long(key.info().default))
        .unwrap_or_default()
}

fn read_custom_type(
    configuration: &Configuration,
    name: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> ResourceType {
    let read_field = |field: ResourceTypeField| {
        let key = field.format_key(name);
        get_value_in_scope(configuration, &key, LookupScope::BeforeScheduler)
    };
    let mut report_field = |field: ResourceTypeField, text: &str, accepted_formats: &str| {
        let key = field.format_key(name);
        diagnostics.push(report_invalid_value(&key, text, accepted_formats));
    };
    let mut resource_type = ResourceType::from_name(name);
    let symbol = read_field(ResourceTypeField::Unit).unwrap_or_default();
    let is_unitless = [GPU, "yarn.io/fpga"].contains(&name);
    match Unit::parse(&symbol) {
        Some(unit) if unit == Unit::One || !is_unitless => resource_type.unit = unit,
        Some(_) => report_field(ResourceTypeField::Unit, &symbol, "unset for this type"),
        None => report_field(
            ResourceTypeField::Unit,
            &symbol,
            "one of p n u m k M G T P Ki Mi Gi Ti Pi",
        ),
    }
    if let Some(type_value) = read_field(ResourceTypeField::Type)
        && type_value != "COUNTABLE"
    {
        report_field(ResourceTypeField::Type, &type_value, "COUNTABLE");
    }
    let tags = read_field(ResourceTypeField::Tags).unwrap_or_default();
    resource_type.tags = java::split_trimmed_strings(&tags)
        .into_iter()
        .map(str::to_owned)
        .collect();
    apply_allocation_limits(resource_type, configuration, diagnostics)
}

fn apply_allocation_limits(
    resource_type: ResourceType,
    configuration: &Configuration,
    diagnostics: &mut Vec<Diagnostic>,
) -> ResourceType {
    let range = read_allocation_limits(
        configuration,
        &resource_type.name,
        LookupScope::BeforeScheduler,
        diagnostics,
    );
    ResourceType {
        minimum_allocation: range.minimum,
        maximum_allocation: range.maximum,
        ..resource_type
    }
}

fn get_value_in_scope<'a>(
    configuration: &'a Configuration,
    name: &str,
    scope: LookupScope,
) -> Option<Cow<'a, str>> {
    let value = configuration.expand_value(configuration.get_entry(name)?, scope)?;
    Some(value.text)
}
