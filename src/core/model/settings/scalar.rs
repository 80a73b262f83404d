//! Validates single values against their type in the key table. Knows nothing of the queue that a
//! value belongs to.

use super::capacities;
use crate::HadoopVersion;
use crate::base::java;
use crate::config::configuration::ExpandedValue;
use crate::config::keys::{Key, KeyValueType, PREFIX};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};

/// Checks the syntax of `text` for `key`. The error describes the accepted formats.
pub(crate) fn validate_syntax(
    key: Key,
    version: HadoopVersion,
    text: &str,
) -> Result<(), &'static str> {
    let is_valid = match key.get_value_type(version) {
        _ if text.contains("${") && text.contains('}') => true,
        KeyValueType::Capacity => capacities::is_well_formed_capacity(text),
        KeyValueType::Boolean => java::parse_boolean(text).is_some(),
        value_type => is_parsable(value_type, text),
    };
    if is_valid {
        Ok(())
    } else {
        Err(describe_accepted_formats(key, version))
    }
}

/// The diagnostic for a `value` that Hadoop cannot parse as the type of `key`.
pub(crate) fn validate_value(
    name: &str,
    key: Key,
    version: HadoopVersion,
    value: &ExpandedValue,
) -> Option<Diagnostic> {
    if value.exceeds_max_depth {
        let message = format!(
            "The variables in {} are circular or nested more than 20 levels deep.",
            strip_scheduler_prefix(name)
        );
        return Some(Diagnostic::new(DiagnosticCode::VariableLoop, message).with_key(name));
    }
    if is_parsable(key.get_value_type(version), &value.text) {
        return None;
    }
    let accepted_formats = describe_accepted_formats(key, version);
    Some(report_invalid_value(name, &value.text, accepted_formats))
}
pub(crate) fn report_invalid_value(name: &str, text: &str, accepted_formats: &str) -> Diagnostic {
    let cause = if text.contains("${") {
        ", with a variable that the open files do not set"
    } else {
        ""
    };
    let message = format!(
        "{} is {}{cause}. It must be {accepted_formats}.",
        strip_scheduler_prefix(name),
        quote_value(text)
    );
    Diagnostic::new(DiagnosticCode::BadValue, message).with_key(name)
}

/// A key's name without `yarn.scheduler.capacity.`.
pub fn strip_scheduler_prefix(name: &str) -> &str {
    name.trim_prefix(PREFIX)
}

pub(crate) fn quote_value(text: &str) -> String {
    const MAX_DISPLAYED_CHARS: usize = 80;
    let displayed: String = text.chars().take(MAX_DISPLAYED_CHARS).collect();
    let ellipsis = if displayed.len() < text.len() {
        "…"
    } else {
        ""
    };
    format!("{displayed:?}{ellipsis}")
}

pub(crate) fn describe_accepted_formats(key: Key, version: HadoopVersion) -> &'static str {
    match key.get_value_type(version) {
        KeyValueType::Capacity if key == Key::Capacity && version.has_weights_and_vectors() => {
            "a percentage such as 25, a weight such as 2w, or a vector such as \
             [memory=10Gi,vcores=4]"
        }
        KeyValueType::Capacity => {
            "a percentage such as 25, or a vector such as [memory=10Gi,vcores=4]"
        }
        KeyValueType::Boolean => "true or false",
        KeyValueType::Float => "a number",
        KeyValueType::StrictInt => "an integer with no spaces around it",
        _ => "an integer",
    }
}

fn is_parsable(value_type: KeyValueType, text: &str) -> bool {
    match value_type {
        KeyValueType::Int => java::parse_int(text).is_some(),
        KeyValueType::StrictInt => text.parse::<i32>().is_ok(),
        KeyValueType::Long => java::parse_long(text).is_some(),
        KeyValueType::Float => java::parse_float(text).is_some(),
        KeyValueType::Boolean
        | KeyValueType::Capacity
        | KeyValueType::Choice(_)
        | KeyValueType::Acl
        | KeyValueType::Text => true,
    }
}
