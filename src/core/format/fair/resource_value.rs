//! The Fair Scheduler's four resource syntaxes, as
//! `FairSchedulerConfiguration.parseResourceConfigValue` parses them.
//!
//! Knows nothing of XML.

use crate::base::java;
use crate::resource::{Resource, ResourceTypes, VCORES};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum FairResourceValue {
    Absolute(Resource),
    /// Fractions of the cluster, from 0 to 1, by resource type.
    Fractions(Vec<f64>),
}

impl FairResourceValue {
    /// `default_amount` is the amount of a type that `name=amount` pairs omit. An error completes a
    /// sentence whose subject is the element.
    pub(crate) fn parse(
        text: &str,
        default_amount: i64,
        types: &ResourceTypes,
    ) -> Result<Self, String> {
        match (text.contains('='), text.contains('%')) {
            (true, true) => {
                let parse_fraction = |value: &str| {
                    parse_percentage(value, "").ok_or("must be all percentages or none")
                };
                parse_values_by_resource_type(text, 1.0, types, parse_fraction).map(Self::Fractions)
            }
            (true, false) => {
                let parse_amount = |value: &str| match value.parse() {
                    Ok(amount @ 0..) => Ok(amount),
                    _ => Err("must have non-negative integers without units"),
                };
                let amounts =
                    parse_values_by_resource_type(text, default_amount, types, parse_amount)?;
                let mut resource = types.create_resource(amounts);
                // Hadoop reads vcores as an int, which turns `i64::MAX` into -1.
                resource[VCORES] = (resource[VCORES] as i32).into();
                Ok(Self::Absolute(resource))
            }
            (false, true) => {
                let fractions = parse_percentages(&text.to_lowercase(), types.len())
                    .ok_or("must be like 50%, or 50% memory, 80% cpu")?;
                Ok(Self::Fractions(fractions))
            }
            (false, false) => {
                let amounts = parse_memory_and_vcores(&text.to_lowercase())
                    .ok_or("must be like 1024 mb, 2 vcores, or memory-mb=1024, vcores=2")?;
                Ok(Self::Absolute(types.create_resource(amounts)))
            }
        }
    }

    pub(crate) fn resolve_resource(&self, cluster: &Resource) -> Resource {
        match self {
            Self::Absolute(resource) => resource.clone(),
            Self::Fractions(fractions) => {
                let amounts: Vec<_> = cluster
                    .iter()
                    .zip(fractions)
                    .map(|(&total, fraction)| (total as f64 * fraction) as i64)
                    .collect();
                cluster.with_amounts(&amounts)
            }
        }
    }
}

fn parse_values_by_resource_type<T: Clone>(
    text: &str,
    default_value: T,
    types: &ResourceTypes,
    parse: fn(&str) -> Result<T, &'static str>,
) -> Result<Vec<T>, String> {
    let mut values = vec![default_value; types.len()];
    for entry in java::split_string(text, ',') {
        let [name, value] = split_trimmed_tokens(entry, '=')[..] else {
            return Err("must be name=amount throughout".into());
        };
        let value = parse(value)?;
        let Some(type_index) = types.find_index(name) else {
            return Err(format!(
                "names {name}, which is not memory-mb, vcores or a type of yarn.resource-types"
            ));
        };
        values[type_index] = value;
    }
    Ok(values)
}

/// One percentage applies to all types. With two, the fraction of every custom type is 0.
fn parse_percentages(text: &str, type_count: usize) -> Option<Vec<f64>> {
    let entries = split_trimmed_tokens(text, ',');
    if let [entry] = entries[..] {
        return Some(vec![parse_percentage(entry, "")?; type_count]);
    }
    let parse_entry = |suffix: &str| {
        parse_percentage(entries.iter().find(|entry| entry.contains(suffix))?, suffix)
    };
    let mut fractions = vec![parse_entry("memory")?, parse_entry("cpu")?];
    fractions.resize(type_count, 0.0);
    Some(fractions)
}

fn parse_percentage(text: &str, suffix: &str) -> Option<f64> {
    let (number, rest) = split_leading_number(text)?;
    if rest.strip_prefix('%')?.trim_ascii_start() != suffix {
        return None;
    }
    let fraction = number.parse::<f64>().ok()? / 100.0;
    (fraction >= 0.0).then_some(fraction)
}

fn parse_memory_and_vcores(text: &str) -> Option<[i64; 2]> {
    let mut entries = split_trimmed_tokens(text, ',');
    if entries.len() != 2 {
        entries = tokenize_quantities(text);
    }
    if entries.len() != 2 {
        return None;
    }
    let parse_entry = |unit: &str| {
        let entry = entries.iter().find(|entry| entry.contains(unit))?;
        let (number, rest) = split_leading_number(entry)?;
        let amount: i32 = number.split('.').next()?.parse().ok()?;
        (amount >= 0 && rest.starts_with(unit)).then_some(i64::from(amount))
    };
    Some([parse_entry("mb")?, parse_entry("vcores")?])
}

/// Each number in `text` that a lowercase unit follows, with that unit.
fn tokenize_quantities(mut text: &str) -> Vec<&str> {
    let is_unit_character = |character: char| character.is_ascii_lowercase();
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        if let Some((_, suffix)) = split_leading_number(text)
            && suffix.starts_with(is_unit_character)
        {
            let rest = suffix.trim_start_matches(is_unit_character);
            tokens.push(&text[..text.len() - rest.len()]);
            text = rest;
        } else if first.is_ascii_digit() {
            // No token can start later in the same run of digits.
            text = skip_digits(text);
        } else {
            text = &text[first.len_utf8()..];
        }
    }
    tokens
}

/// The decimal number at the start of `text`, and the rest without leading white space.
fn split_leading_number(text: &str) -> Option<(&str, &str)> {
    let unsigned = text.trim_prefix('-');
    let mut rest = skip_digits(unsigned);
    if rest.len() == unsigned.len() {
        return None;
    }
    if let Some(decimals) = rest.strip_prefix('.') {
        rest = skip_digits(decimals);
    }
    Some((&text[..text.len() - rest.len()], rest.trim_ascii_start()))
}

fn skip_digits(text: &str) -> &str {
    text.trim_start_matches(|character: char| character.is_ascii_digit())
}

fn split_trimmed_tokens(text: &str, separator: char) -> Vec<&str> {
    java::split_string(text, separator)
        .map(java::trim_whitespace)
        .collect()
}
