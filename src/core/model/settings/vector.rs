//! Capacities in brackets, which Hadoop reads with two parsers that disagree.
//!
//! [`AbsoluteResource`] is the result for legacy queue mode, and [`CapacityVector`] for the vector
//! calculation. From Hadoop 3.4 both parsers run in either mode, so either can fail startup.

use std::cmp::Ordering;

use crate::HadoopVersion;
use crate::base::java;
use crate::resource::{MEMORY, Resource, ResourceCalculator, ResourceTypes, Unit, VCORES};

/// A queue's configured capacity for one resource type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CapacityValue {
    Percent(f64),
    Weight(f64),
    Absolute(f64),
}

/// A capacity for each resource type.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CapacityVector {
    Uniform(CapacityValue),
    /// `values` is indexed by resource type, with absolute 0 for an omitted type. `undeclared` has
    /// the entries whose name is not a declared type.
    Mixed {
        values: Box<[CapacityValue]>,
        undeclared: Box<[(String, CapacityValue)]>,
    },
}

/// An absolute resource in legacy queue mode. A parsed one never has 0 memory.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AbsoluteResource {
    pub(crate) resource: Resource,
    /// Hadoop converts an amount with a suffix to Mi, but still compares it in the written unit.
    pub(crate) units: Box<[Unit]>,
}

/// The text of an entry that a parser rejects.
pub(crate) struct InvalidVectorEntry(pub String);

impl CapacityValue {
    /// A zero value of each capacity mode, for use with [`has_same_mode`](Self::has_same_mode).
    pub const PERCENT: Self = Self::Percent(0.0);
    pub const WEIGHT: Self = Self::Weight(0.0);
    pub const ABSOLUTE: Self = Self::Absolute(0.0);

    pub fn value(self) -> f64 {
        let (Self::Percent(value) | Self::Weight(value) | Self::Absolute(value)) = self;
        value
    }

    /// A capacity of the same mode with `value`.
    pub fn with_value(self, value: f64) -> Self {
        match self {
            Self::Percent(_) => Self::Percent(value),
            Self::Weight(_) => Self::Weight(value),
            Self::Absolute(_) => Self::Absolute(value),
        }
    }

    /// The number without a suffix, in the `f32` precision that Hadoop parses.
    pub fn format_number(self) -> String {
        match self {
            Self::Absolute(amount) => (amount as i64).to_string(),
            Self::Percent(value) | Self::Weight(value) => (value as f32).to_string(),
        }
    }

    /// Whether both values are equal at the precision of [`format_number`](Self::format_number).
    pub(crate) fn is_equal_when_serialized(self, other: Self) -> bool {
        if !self.has_same_mode(other) {
            false
        } else if self.has_same_mode(Self::ABSOLUTE) {
            self == other
        } else {
            self.value() as f32 == other.value() as f32
        }
    }

    /// Whether `capacities`, one for each countable type, can be written as one percentage or
    /// weight.
    pub(crate) fn is_uniform_vector(capacities: &[Self]) -> bool {
        !capacities[MEMORY].has_same_mode(Self::ABSOLUTE)
            && capacities
                .iter()
                .all(|&capacity| capacity == capacities[MEMORY])
    }

    pub fn has_same_mode(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

impl CapacityVector {
    pub(crate) fn get_value(&self, resource_index: usize) -> CapacityValue {
        match self {
            Self::Uniform(capacity) => *capacity,
            Self::Mixed { values, .. } => values[resource_index],
        }
    }

    pub(crate) fn undeclared_values(&self) -> &[(String, CapacityValue)] {
        match self {
            Self::Uniform(_) => &[],
            Self::Mixed { undeclared, .. } => undeclared,
        }
    }

    /// The capacity of each declared type, or the single capacity of a uniform vector.
    pub(crate) fn declared_values(&self) -> &[CapacityValue] {
        match self {
            Self::Uniform(capacity) => std::slice::from_ref(capacity),
            Self::Mixed { values, .. } => values,
        }
    }

    pub(crate) fn is_absolute(&self) -> bool {
        self.iter_values()
            .all(|capacity| matches!(capacity, CapacityValue::Absolute(_)))
    }

    /// The weight, if every entry has the same one.
    pub(crate) fn find_common_weight(&self) -> Option<f32> {
        let first = self.get_value(MEMORY);
        let CapacityValue::Weight(weight) = first else {
            return None;
        };
        let is_common = self.iter_values().all(|capacity| capacity == first);
        is_common.then_some(weight as f32)
    }

    /// Parses as `QueueCapacityConfigParser` does. `None` for unrecognized text, which gives the
    /// queue no resources.
    pub(crate) fn parse(
        text: &str,
        types: &ResourceTypes,
        version: HadoopVersion,
    ) -> Result<Option<Self>, InvalidVectorEntry> {
        let text = remove_spaces(text);
        let Some(entries) = extract_vector_entries(&text) else {
            return Self::parse_uniform(&text);
        };
        let mut capacities = vec![CapacityValue::Absolute(0.0); types.len()];
        let mut undeclared = Vec::new();
        for (name, amount) in split_key_value_pairs(entries) {
            let capacity = match parse_capacity_value(amount) {
                Ok(Some(capacity)) => capacity,
                Ok(None) => continue,
                Err(()) => return Err(InvalidVectorEntry(format!("{name}={amount}"))),
            };
            match types.find_index_by_vector_name(name) {
                Some(index) => capacities[index] = capacity,
                None => undeclared.push((name.to_owned(), capacity)),
            }
        }
        if capacities[MEMORY].value() == 0.0 && !version.accepts_vectors_without_memory() {
            return Ok(None);
        }
        Ok(Some(Self::Mixed {
            values: capacities.into(),
            undeclared: undeclared.into(),
        }))
    }
    fn parse_uniform(text: &str) -> Result<Option<Self>, InvalidVectorEntry> {
        let line = text.split(LINE_TERMINATORS).next().unwrap_or_default();
        let suffix = line.trim_start_matches(is_digit_or_point);
        let number = &line[..line.len() - suffix.len()];
        let mode = match suffix {
            _ if number.is_empty() => return Ok(None),
            "" => CapacityValue::PERCENT,
            "w" => CapacityValue::WEIGHT,
            _ => return Ok(None),
        };
        let value = java::parse_float(number).ok_or_else(|| InvalidVectorEntry(line.into()))?;
        Ok(Some(Self::Uniform(mode.with_value(value.into()))))
    }

    fn iter_values(&self) -> impl Iterator<Item = CapacityValue> {
        let undeclared = self
            .undeclared_values()
            .iter()
            .map(|&(_, capacity)| capacity);
        self.declared_values().iter().copied().chain(undeclared)
    }
}

impl AbsoluteResource {
    /// For a `resource` in the units that `types` declare, such as a sum.
    pub(crate) fn from_declared_units(resource: Resource, types: &ResourceTypes) -> Self {
        Self {
            resource,
            units: types
                .iter()
                .map(|resource_type| resource_type.unit)
                .collect(),
        }
    }

    /// Compares as startup validation does, before any node has registered.
    pub(crate) fn compare_at_startup(
        &self,
        other: &Self,
        calculator: ResourceCalculator,
    ) -> Ordering {
        let compare_type = |index: usize| {
            Unit::compare_amounts(
                (self.resource[index], self.units[index]),
                (other.resource[index], other.units[index]),
            )
        };
        match calculator {
            ResourceCalculator::Default => compare_type(MEMORY),
            ResourceCalculator::Dominant => ResourceCalculator::combine_orderings(
                (0..self.resource.countable_amounts().len()).map(compare_type),
            ),
        }
    }

    /// Parses as `CapacitySchedulerConfiguration` does. `None` unless `text` is in brackets and has
    /// memory.
    pub(crate) fn parse(
        text: &str,
        types: &ResourceTypes,
        version: HadoopVersion,
    ) -> Result<Option<Self>, InvalidVectorEntry> {
        let Some(entries) = extract_absolute_entries(text) else {
            return Ok(None);
        };
        let mut absolute_resource = Self::from_declared_units(types.create_zero_resource(), types);
        for (name, raw_amount) in split_key_value_pairs(java::trim_whitespace(entries)) {
            let Some(index) = types.find_index_by_vector_name(java::trim_whitespace(name)) else {
                continue;
            };
            let build_error =
                || InvalidVectorEntry(format!("{}={raw_amount}", java::trim_whitespace(name)));
            let number =
                raw_amount.trim_end_matches(|character: char| character.is_ascii_alphabetic());
            let unit = match Unit::parse(&raw_amount[number.len()..]) {
                None if version.skips_unknown_units() => continue,
                unit => unit.ok_or_else(build_error)?,
            };
            let amount = number
                .parse()
                .ok()
                .and_then(|amount| convert_amount_to_mebi(amount, unit))
                .ok_or_else(build_error)?;
            absolute_resource.resource[index] = if index == VCORES {
                i64::from(amount as i32)
            } else {
                amount
            };
            if index > VCORES {
                absolute_resource.units[index] = unit;
            }
        }
        Ok((absolute_resource.resource[MEMORY] != 0).then_some(absolute_resource))
    }
}

/// Whether legacy queue mode treats `text` as an absolute resource, even if it has no valid entry.
pub(crate) fn matches_absolute_pattern(text: &str) -> bool {
    extract_absolute_entries(text).is_some()
}

/// Whether `QueueCapacityConfigParser` treats `text` as a vector.
pub(crate) fn matches_vector_pattern(text: &str) -> bool {
    text.contains('[') && extract_vector_entries(&remove_spaces(text)).is_some()
}

/// The names and the amounts between the brackets.
pub(crate) fn parse_vector_entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    split_key_value_pairs(strip_brackets(text, " %").unwrap_or_default())
        .map(|(name, amount)| (java::trim_whitespace(name), java::trim_whitespace(amount)))
}

const LINE_TERMINATORS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// The text between the brackets. Java's `$` allows one line terminator after them.
fn strip_brackets<'a>(text: &'a str, extra_characters: &str) -> Option<&'a str> {
    let line = text
        .strip_suffix("\r\n")
        .or_else(|| text.strip_suffix(LINE_TERMINATORS))
        .unwrap_or(text);
    let content = line.strip_circumfix('[', ']')?;
    let is_allowed = |character: char| {
        character.is_ascii_alphanumeric()
            || "_.,-=/".contains(character)
            || extra_characters.contains(character)
    };
    (!content.is_empty() && content.chars().all(is_allowed)).then_some(content)
}

fn extract_absolute_entries(text: &str) -> Option<&str> {
    strip_brackets(text, " ")
}

fn extract_vector_entries(text: &str) -> Option<&str> {
    let content = strip_brackets(text, "%")?;
    let last_index = content.matches('=').count();
    // The text between two `=` needs a character for an amount and one for the next name.
    let is_long_enough = |(index, part): (usize, &str)| {
        let min_length = if index == 0 || index == last_index {
            1
        } else {
            2
        };
        part.len() >= min_length
    };
    (last_index > 0 && content.split('=').enumerate().all(is_long_enough)).then_some(content)
}
fn split_key_value_pairs(entries: &str) -> impl Iterator<Item = (&str, &str)> {
    java::split_string(entries, ',').filter_map(|entry| {
        let mut parts = java::split_string(entry, '=');
        parts.next().zip(parts.next())
    })
}

/// `None` if Hadoop skips the entry.
fn parse_capacity_value(text: &str) -> Result<Option<CapacityValue>, ()> {
    let suffix = text.trim_start_matches(is_digit_or_point);
    if suffix.contains(is_digit_or_point) {
        return Ok(None);
    }
    let number = java::parse_float(&text[..text.len() - suffix.len()])
        .map(f64::from)
        .ok_or(())?;
    Ok(Some(match (suffix, Unit::parse(suffix)) {
        ("%", _) => CapacityValue::Percent(number),
        ("w", _) => CapacityValue::Weight(number),
        (_, None | Some(Unit::One)) => CapacityValue::Absolute(number),
        (_, Some(unit)) => CapacityValue::Absolute(
            convert_amount_to_mebi(number as i64, unit).ok_or(())? as f32 as f64,
        ),
    }))
}

/// Any suffix converts to Mi, regardless of the resource type.
fn convert_amount_to_mebi(amount: i64, unit: Unit) -> Option<i64> {
    if unit == Unit::One {
        Some(amount)
    } else {
        unit.convert_amount(amount, Unit::Mebi)
    }
}

fn remove_spaces(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains(' ') {
        text.replace(' ', "").into()
    } else {
        text.into()
    }
}

fn is_digit_or_point(character: char) -> bool {
    character.is_ascii_digit() || character == '.'
}
