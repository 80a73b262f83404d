//! Parses the text of an input field into a command. Each error says what to type instead.
//!
//! Knows nothing of the controls, and applies no command.

use crate::config::keys::{Key, PropertyAddress};
use crate::edit::Command;
use crate::model::settings::{Acl, CapacityValue, ResourceTypeField, validate_syntax};
use crate::resource::ResourceType;
use crate::session::Session;

/// Sets the properties `names`, which all have the same `key`. `key` is `None` if Hadoop does not
/// read them. For a capacity or a maximum, an amount such as `500 GB` sets the value that gives it.
pub fn parse_value_input(
    session: &Session,
    key: Option<Key>,
    names: Vec<String>,
    input: &str,
) -> Result<Command, String> {
    let is_capacity = matches!(key, Some(Key::Capacity | Key::MaximumCapacity));
    let input = match input.strip_suffix('%') {
        Some(number) if is_capacity && !number.is_empty() => number,
        _ => input,
    };
    let syntax_check = match key {
        Some(key) if !input.is_empty() => validate_syntax(key, session.version(), input),
        _ => Ok(()),
    };
    let Err(expected_syntax) = syntax_check else {
        return Ok(Command::SetAll {
            keys: names,
            value: input.into(),
        });
    };
    let address = match names.as_slice() {
        [name] if is_capacity => PropertyAddress::parse(name),
        _ => return Err(format!("Type {expected_syntax}.")),
    };
    let analysis = session.analysis();
    // A template is not a queue, so it has no effective resources to set.
    if analysis
        .tree()
        .find_queue_by_path(address.queue_path)
        .is_none()
    {
        return Err(format!("Type {expected_syntax}."));
    }
    let Some(quantity) = analysis.settings.types.parse_quantity(input) else {
        return Err(format!(
            "Type {expected_syntax}. An amount such as 500 GB works too."
        ));
    };
    let (resource, amount) = quantity.map_err(|error| error.to_sentence())?;
    let queue = address.queue_path.into();
    let label = address.label.into();
    Ok(match key {
        Some(Key::Capacity) => Command::SetGuarantee {
            queue,
            label,
            resource,
            amount,
        },
        _ => Command::SetMaximum {
            queue,
            label,
            resource,
            amount,
        },
    })
}

/// Sets the users of the ACL property `name` to `input`, or its groups if `is_groups`.
pub fn parse_acl_input(session: &Session, name: &str, is_groups: bool, input: &str) -> Command {
    let mut acl = Acl::from_property(session.configuration(), name);
    if is_groups {
        acl.groups = Acl::parse_group_names(input);
    } else {
        acl.users = Acl::parse_user_names(input);
    }
    // An ACL that equals the opened one gets its original text back, or is unset again.
    if acl == Acl::from_property(session.get_or_build_opened_configuration(), name) {
        Command::set_property(name, session.find_opened_value(name).unwrap_or_default())
    } else {
        Command::set_property(name, acl.to_property_value())
    }
}

pub fn parse_percent(text: &str) -> Option<f64> {
    text.trim()
        .trim_suffix('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
}

/// The field for one resource of a queue's capacity on the partition `label`.
pub struct CapacityField<'a> {
    pub queue: String,
    pub label: String,
    /// The index of `resource_type`.
    pub resource: usize,
    pub resource_type: &'a ResourceType,
    /// The value before the input.
    pub share: CapacityValue,
    /// A percentage or a weight applies to all resources.
    pub is_linked: bool,
}

/// A number without a unit keeps the mode of a percentage or a weight. Any other input is the
/// effective minimum to set.
pub fn parse_capacity_input(field: CapacityField, input: &str) -> Result<Command, String> {
    let CapacityField {
        queue,
        label,
        resource,
        resource_type,
        share,
        is_linked,
    } = field;
    if let Ok(value) = input.trim().parse::<f64>()
        && (0.0..1e9).contains(&value)
        && !share.has_same_mode(CapacityValue::ABSOLUTE)
    {
        return Ok(Command::SetShare {
            queue,
            label,
            resource: if is_linked { None } else { Some(resource) },
            share: share.with_value(value),
        });
    }
    if resource_type
        .parse_amount(input, resource_type.unit)
        .is_none()
    {
        return Err("Type a number, or an amount such as 512 GB.".into());
    }
    let amount = resource_type
        .parse_exact_amount(input, resource_type.unit)
        .map_err(|error| error.to_sentence())?;
    Ok(Command::SetGuarantee {
        queue,
        label,
        resource,
        amount,
    })
}

/// Sets `field` of the resource type `name`. Every field except the tags is an integer.
pub fn parse_type_field_input(
    name: String,
    field: ResourceTypeField,
    input: &str,
) -> Result<Command, String> {
    let value = input.trim();
    if field != ResourceTypeField::Tags && !value.is_empty() && value.parse::<i64>().is_err() {
        return Err("Type a whole number, in the type's unit.".into());
    }
    Ok(Command::SetTypeField {
        name,
        field,
        value: value.into(),
    })
}

/// Prepends `prefix` to `name`, unless `name` is the full name of a YARN property.
pub fn parse_property_input(prefix: &str, name: &str, value: &str) -> Result<Command, String> {
    if name.is_empty() || value.is_empty() {
        return Err("Type a name and a value.".into());
    }
    let prefix = if name.starts_with("yarn.") {
        ""
    } else {
        prefix
    };
    Ok(Command::set_property(format!("{prefix}{name}"), value))
}

/// The key and the value of a job's setting, written as `key=value`, `key value` or `key: value`.
pub fn parse_job_setting(input: &str) -> Result<(&str, &str), String> {
    let (key, value) = input
        .trim()
        .split_once(['=', ' '])
        .ok_or("Type a key, then = and a value.")?;
    Ok((key.trim_end_matches(':'), value.trim().trim_prefix('=')))
}
