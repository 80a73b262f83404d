//! A queue's `capacity` and `maximum-capacity` in one partition, as each of Hadoop's parsers reads
//! them. Knows nothing of the queue's siblings.

use arcstr::Substr;

use super::scalar::{
    describe_accepted_formats, quote_value, report_invalid_value, strip_scheduler_prefix,
};
use super::vector::{AbsoluteResource, CapacityValue, CapacityVector, InvalidVectorEntry};
use super::{SettingsContext, vector};
use crate::HadoopVersion;
use crate::base::java;
use crate::config::keys::Key;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};

/// A greater weight fails startup.
pub(crate) const MAX_WEIGHT: f64 = 10_000.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueueCapacities {
    /// Empty for the default partition.
    pub(crate) label: Substr,
    /// 0 for a weight or a vector.
    pub(crate) percent: f32,
    /// 100 for a vector.
    pub(crate) maximum_percent: f32,
    pub(crate) weight: Option<f32>,
    pub(crate) absolute_min: Option<Box<AbsoluteResource>>,
    pub(crate) absolute_max: Option<Box<AbsoluteResource>>,
    pub(crate) vector: Option<CapacityVector>,
    pub(crate) maximum_vector: Option<CapacityVector>,
    pub(crate) am_percent: Option<f32>,
    /// An auto-created queue has a weight for each label of its parent, but gets resources only for
    /// the labels that its properties name.
    pub(crate) is_weight_only: bool,
    pub(crate) has_absolute_syntax: bool,
    /// The capacity cannot be parsed, so a diagnostic about the siblings' sum would be redundant.
    pub(crate) is_invalid: bool,
}

/// A `capacity` or `maximum-capacity` property to parse.
#[derive(Clone, Copy)]
pub(crate) struct CapacityProperty<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    pub(crate) is_root: bool,
}

impl QueueCapacities {
    /// The defaults for `label`. Root has 100%, regardless of its properties.
    pub(crate) fn new_unset(label: Substr, is_root: bool) -> Self {
        Self {
            label,
            percent: if is_root { 100.0 } else { 0.0 },
            maximum_percent: 100.0,
            weight: None,
            absolute_min: None,
            absolute_max: None,
            vector: is_root.then_some(CapacityVector::Uniform(CapacityValue::Percent(100.0))),
            maximum_vector: None,
            am_percent: None,
            is_weight_only: false,
            has_absolute_syntax: false,
            is_invalid: false,
        }
    }

    /// The configured capacity for `resource_index`, as the queue mode `is_legacy` interprets it.
    pub(crate) fn get_capacity_value(
        &self,
        resource_index: usize,
        is_legacy: bool,
    ) -> Option<CapacityValue> {
        if !is_legacy {
            return Some(self.vector.as_ref()?.get_value(resource_index));
        }
        let value = if let Some(absolute_min) = &self.absolute_min {
            CapacityValue::Absolute(absolute_min.resource[resource_index] as f64)
        } else if let Some(weight) = self.weight {
            CapacityValue::Weight(weight.into())
        } else if self.has_absolute_syntax {
            CapacityValue::Absolute(0.0)
        } else {
            CapacityValue::Percent(self.percent.into())
        };
        Some(value)
    }

    /// `percent` divided by 100.
    pub(crate) fn to_fraction(&self) -> f32 {
        self.percent / 100.0
    }

    pub(crate) fn to_maximum_fraction(&self) -> f32 {
        self.maximum_percent / 100.0
    }

    /// Whether legacy queue mode computes the effective resources from absolute resources.
    pub(crate) fn is_absolute(&self, version: HadoopVersion) -> bool {
        if version.checks_siblings_by_mode() {
            self.has_absolute_syntax
        } else {
            self.absolute_min.is_some()
        }
    }

    /// Whether legacy queue mode treats the capacity as absolute when it validates siblings.
    pub(crate) fn is_absolute_among_siblings(&self, version: HadoopVersion) -> bool {
        if version.accepts_vectors_without_memory() {
            self.has_absolute_syntax
        } else {
            self.absolute_min.is_some()
        }
    }

    pub(crate) fn read_capacity(
        &mut self,
        property: CapacityProperty,
        context: SettingsContext,
    ) -> Result<(), Diagnostic> {
        let CapacityProperty { text, is_root, .. } = property;
        self.is_invalid = true;
        self.has_absolute_syntax = vector::matches_absolute_pattern(text);
        if context.version.has_weights_and_vectors() && text.ends_with('w') {
            self.weight = parse_weight(property, context.version)?;
        } else if !is_root && !is_bracketed(text, context.version) {
            self.percent = parse_percent(property, Key::Capacity, context.version)?;
        }
        self.absolute_min = parse_absolute_resource(property, context)?;
        if !is_root {
            self.vector = parse_capacity_vector(property, context)?;
        }
        self.weight = self
            .vector
            .as_ref()
            .and_then(CapacityVector::find_common_weight)
            .or(self.weight);
        // Validated last, so that the provisional resources reflect an out-of-range percentage.
        validate_percent_range(property, self.percent)?;
        self.is_invalid = false;
        Ok(())
    }

    pub(crate) fn read_maximum_capacity(
        &mut self,
        property: CapacityProperty,
        context: SettingsContext,
    ) -> Result<(), Diagnostic> {
        let CapacityProperty { text, is_root, .. } = property;
        let version = context.version;
        let is_weight = version.has_weights_and_vectors() && text.ends_with('w');
        // Only the default partition's maximum may be -1 or above 100, and only a label's is
        // ignored if it is a weight.
        self.maximum_percent = if is_bracketed(text, version) {
            100.0
        } else if self.label.is_empty() {
            let percent = parse_percent(property, Key::MaximumCapacity, version)?;
            if percent == -1.0 { 100.0 } else { percent }
        } else if is_root || is_weight {
            100.0
        } else {
            let percent = parse_percent(property, Key::MaximumCapacity, version)?;
            validate_percent_range(property, percent)?
        };
        self.absolute_max = parse_absolute_resource(property, context)?;
        if !is_root {
            self.maximum_vector = parse_capacity_vector(property, context)?;
        }
        Ok(())
    }
}

/// Whether `text` is a complete percentage, weight or vector in some Hadoop version.
pub(crate) fn is_well_formed_capacity(text: &str) -> bool {
    let number = text.trim_suffix('w');
    vector::matches_vector_pattern(text) || java::parse_float(number).is_some_and(f32::is_finite)
}

fn is_bracketed(text: &str, version: HadoopVersion) -> bool {
    vector::matches_absolute_pattern(text)
        || version.has_weights_and_vectors() && vector::matches_vector_pattern(text)
}

fn parse_percent(
    CapacityProperty { name, text, .. }: CapacityProperty,
    key: Key,
    version: HadoopVersion,
) -> Result<f32, Diagnostic> {
    if let Some(percent) = java::parse_float(text) {
        return Ok(percent);
    }
    let mut diagnostic = report_invalid_value(name, text, describe_accepted_formats(key, version));
    let trimmed = java::trim_whitespace(text);
    if !version.has_weights_and_vectors() && is_well_formed_capacity(text) {
        diagnostic.message += " Weights and mixed vectors require Hadoop 3.4.";
    } else if text.ends_with('%') {
        diagnostic.message += " Remove the % sign.";
    } else if trimmed != text && is_well_formed_capacity(trimmed) {
        diagnostic.message += " Remove the whitespace around it.";
    }
    Err(diagnostic)
}

fn validate_percent_range(
    CapacityProperty { name, text, .. }: CapacityProperty,
    percent: f32,
) -> Result<f32, Diagnostic> {
    // NaN passes Hadoop's check.
    if percent.is_nan() || (0.0..=100.0).contains(&percent) {
        return Ok(percent);
    }
    let message = format!(
        "{} is {}, but a percentage must be from 0 to 100.",
        strip_scheduler_prefix(name),
        java::trim_whitespace(text)
    );
    Err(Diagnostic::new(DiagnosticCode::OutOfRange, message).with_key(name))
}

/// `None` for -1, which means that no weight is set.
fn parse_weight(
    CapacityProperty { name, text, .. }: CapacityProperty,
    version: HadoopVersion,
) -> Result<Option<f32>, Diagnostic> {
    let number = text.split('w').next().and_then(java::parse_float);
    let Some(weight) = number else {
        let accepted_formats = describe_accepted_formats(Key::Capacity, version);
        return Err(report_invalid_value(name, text, accepted_formats));
    };
    let exact = f64::from(weight);
    let is_invalid_negative = exact < -1e-6 && (exact + 1.0).abs() > 1e-6;
    if is_invalid_negative || exact > MAX_WEIGHT {
        let message = format!(
            "{} is {}, but a weight must be from 0 to 10000.",
            strip_scheduler_prefix(name),
            java::trim_whitespace(text)
        );
        return Err(Diagnostic::new(DiagnosticCode::OutOfRange, message).with_key(name));
    }
    Ok((weight >= 0.0).then_some(weight))
}

fn parse_absolute_resource(
    property: CapacityProperty,
    context: SettingsContext,
) -> Result<Option<Box<AbsoluteResource>>, Diagnostic> {
    let absolute_resource = AbsoluteResource::parse(property.text, context.types, context.version);
    Ok(absolute_resource
        .map_err(|entry| report_invalid_vector_entry(property, entry))?
        .map(Box::new))
}

fn parse_capacity_vector(
    property: CapacityProperty,
    context: SettingsContext,
) -> Result<Option<CapacityVector>, Diagnostic> {
    if !context.version.has_weights_and_vectors() {
        return Ok(None);
    }
    CapacityVector::parse(property.text, context.types, context.version)
        .map_err(|entry| report_invalid_vector_entry(property, entry))
}

fn report_invalid_vector_entry(
    CapacityProperty { name, .. }: CapacityProperty,
    InvalidVectorEntry(entry): InvalidVectorEntry,
) -> Diagnostic {
    let message = format!(
        "Hadoop cannot parse {} in {}. An amount must be an integer with an optional unit such as \
         Gi, without spaces.",
        quote_value(&entry),
        strip_scheduler_prefix(name)
    );
    Diagnostic::new(DiagnosticCode::BadValue, message).with_key(name)
}
