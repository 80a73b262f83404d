//! Rewrites a value in the syntax that Hadoop accepts, where its intent is unambiguous.

use crate::HadoopVersion;
use crate::base::java;
use crate::config::keys::{Key, KeyValueType};
use crate::model::settings::{parse_vector_entries, validate_syntax};

/// The unit in which Hadoop reads the integer properties whose names end in one of `name_suffixes`.
struct ImplicitUnit {
    name_suffixes: &'static [&'static str],
    spellings: &'static [&'static str],
    max_value: i64,
}

const IMPLICIT_UNITS: [ImplicitUnit; 4] = [
    ImplicitUnit {
        name_suffixes: &[
            "-ms",
            "-window",
            "monitoring-interval",
            "monitoring_interval",
            "max_wait_before_kill",
        ],
        spellings: &["ms", "millis", "milliseconds"],
        max_value: i64::MAX,
    },
    ImplicitUnit {
        name_suffixes: &["-application-lifetime"],
        spellings: &["s", "sec", "seconds"],
        max_value: i64::MAX,
    },
    ImplicitUnit {
        name_suffixes: &["-mb"],
        spellings: &["m", "mb", "mi", "mib"],
        max_value: i32::MAX as i64,
    },
    ImplicitUnit {
        name_suffixes: &["-vcores"],
        spellings: &["vcores", "cores"],
        max_value: i32::MAX as i64,
    },
];

/// `None` if `text` needs no change, or if the result would still be invalid for `key`.
pub(crate) fn normalize_property_value(
    key: Key,
    text: &str,
    version: HadoopVersion,
) -> Option<String> {
    let trimmed = java::trim_whitespace(text);
    let value = match key.get_value_type(version) {
        KeyValueType::Choice(choices) => choices
            .iter()
            .find(|choice| choice.eq_ignore_ascii_case(trimmed))?
            .to_string(),
        KeyValueType::Capacity => normalize_capacity(key, trimmed, version)?,
        KeyValueType::Int | KeyValueType::StrictInt | KeyValueType::Long => {
            trimmed.trim_suffix(".0").into()
        }
        _ => return None,
    };
    if value == text || validate_syntax(key, version, &value).is_err() {
        return None;
    }
    Some(value)
}

/// The number in `text`, if it is followed by the unit in which Hadoop reads the property `name`.
pub(super) fn strip_unit<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    let unit = IMPLICIT_UNITS.iter().find(|unit| {
        unit.name_suffixes
            .iter()
            .any(|suffix| name.ends_with(suffix))
    })?;
    let text = java::trim_whitespace(text);
    let digit_count = text.find(|character: char| !character.is_ascii_digit())?;
    let (number, suffix) = text.split_at(digit_count);
    let suffix = suffix.trim_start();
    if !unit
        .spellings
        .iter()
        .any(|spelling| spelling.eq_ignore_ascii_case(suffix))
    {
        return None;
    }
    // Zero is invalid for several intervals.
    let value: i64 = number.parse().ok()?;
    (1..=unit.max_value).contains(&value).then_some(number)
}

/// Replaces units such as `GB` and `GiB` in `vector` with Hadoop's, such as `Gi`.
pub(super) fn normalize_units(vector: &str) -> String {
    vector
        .split_inclusive(',')
        .map(normalize_entry_unit)
        .collect()
}

/// `entry` includes the comma or bracket that follows it.
fn normalize_entry_unit(entry: &str) -> String {
    let assignment = entry.trim_end_matches([',', ']', ' ']);
    let delimiter = &entry[assignment.len()..];
    let without_unit =
        assignment.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let unit = assignment[without_unit.len()..].to_ascii_uppercase();
    match unit.strip_suffix("IB").or_else(|| unit.strip_suffix('B')) {
        Some(prefix @ ("K" | "M" | "G" | "T" | "P")) if without_unit.contains('=') => {
            format!("{}{prefix}i{delimiter}", without_unit.trim_end())
        }
        _ => entry.into(),
    }
}

fn normalize_capacity(key: Key, text: &str, version: HadoopVersion) -> Option<String> {
    if text.starts_with('[') {
        let vector = normalize_units(&text.replace(char::is_whitespace, ""));
        return is_parsable_vector(&vector, version).then_some(vector);
    }
    let value = text.trim_end_matches('%').replace('W', "w");
    let allows_weight = key == Key::Capacity && version.has_weights_and_vectors();
    if value.ends_with('w') && !allows_weight {
        return None;
    }
    Some(value)
}

/// Whether each entry is an integer with an optional unit, or a weight or percentage that `version`
/// supports in a vector.
fn is_parsable_vector(vector: &str, version: HadoopVersion) -> bool {
    parse_vector_entries(vector).all(|(_, value)| {
        if value.ends_with(['w', '%']) {
            return version.has_weights_and_vectors();
        }
        let number = value.trim_end_matches(char::is_alphabetic);
        number.parse::<i64>().is_ok()
    })
}
