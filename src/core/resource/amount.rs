//! Parses amounts in user input: `500 GB`, `1.5 Ti`, `8 GPUs`, `12,800`.
//!
//! Knows nothing of the syntax of Hadoop's properties.

use super::types::{ResourceType, ResourceTypes};
use super::unit::Unit;
use crate::base::display::format_decimal;
use crate::{Error, Result};

impl ResourceTypes {
    /// Parses an amount whose suffix identifies its resource type, into the index of that type and
    /// the amount in its unit. `None` if no type matches, and an error if the amount is not an
    /// integer in that unit.
    pub(crate) fn parse_quantity(&self, text: &str) -> Option<Result<(usize, i64)>> {
        let (_, suffix) = split_number_and_suffix(text)?;
        if suffix.is_empty() {
            return None;
        }
        let index = self.countable_types().iter().position(|resource_type| {
            resource_type
                .parse_amount(text, resource_type.unit)
                .is_some()
        })?;
        let amount = self[index].parse_exact_amount(text, self[index].unit);
        Some(amount.map(|amount| (index, amount)))
    }
}

impl ResourceType {
    /// The amount in the type's unit, rounded up. A number without a suffix is in `default_unit`.
    ///
    /// For memory, GB and G are binary units, as in YARN's web UI.
    pub(crate) fn parse_amount(&self, text: &str, default_unit: Unit) -> Option<i64> {
        let amount = self.parse_fractional_amount(text, default_unit)?.ceil();
        (amount < i64::MAX as f64).then_some(amount as i64)
    }

    /// Like [`parse_amount`](Self::parse_amount), but an amount that would have to be rounded is an
    /// error.
    pub(crate) fn parse_exact_amount(&self, text: &str, default_unit: Unit) -> Result<i64> {
        /// Above this, an `f64` skips integers.
        const MAX_AMOUNT: f64 = (1_u64 << 53) as f64;
        let Some(amount) = self.parse_fractional_amount(text, default_unit) else {
            return Err(Error::invalid_value(if self.is_memory() {
                "type an amount, such as 64 GB or 57344 MB"
            } else {
                "type a whole number"
            }));
        };
        if amount >= MAX_AMOUNT {
            return Err(Error::invalid_value(format!(
                "{} is too large",
                text.trim()
            )));
        }
        // The tolerance covers only the binary representation of a decimal fraction.
        if (amount - amount.round()).abs() <= amount * 4.0 * f64::EPSILON {
            return Ok(amount.round() as i64);
        }
        let symbol = if self.is_memory() {
            " MB"
        } else {
            self.unit.symbol()
        };
        let lower = amount.floor() as i64;
        Err(Error::invalid_value(format!(
            "{}{symbol} is not a whole number. Type {lower}{symbol} or {}{symbol}",
            format_decimal(amount, 9),
            lower + 1
        )))
    }

    fn parse_fractional_amount(&self, text: &str, default_unit: Unit) -> Option<f64> {
        let (number, suffix) = split_number_and_suffix(text)?;
        let unit = if suffix.is_empty() {
            default_unit
        } else {
            self.parse_unit(suffix)?
        };
        Some(number * unit.compute_scale_factor() / self.unit.compute_scale_factor())
    }

    fn parse_unit(&self, suffix: &str) -> Option<Unit> {
        let lowercase = suffix.to_ascii_lowercase();
        if self.is_memory() {
            return match lowercase.trim_end_matches('b').trim_end_matches('i') {
                "k" => Some(Unit::Kibi),
                "m" => Some(Unit::Mebi),
                "g" => Some(Unit::Gibi),
                "t" => Some(Unit::Tebi),
                "p" => Some(Unit::Pebi),
                _ => None,
            };
        }
        let to_singular = |name: &str| name.to_ascii_lowercase().trim_end_matches('s').to_owned();
        let is_type_name = [self.display_name(), &self.name]
            .into_iter()
            .any(|name| to_singular(name) == to_singular(suffix));
        let is_core =
            self.name == "vcores" && ["core", "cpu"].contains(&to_singular(suffix).as_str());
        if is_type_name || is_core {
            Some(self.unit)
        } else if self.unit == Unit::One {
            None
        } else {
            Unit::parse(suffix)
        }
    }
}

/// A size in bytes. A count of bytes must be an integer, whereas `1.1 MB` is rounded up.
pub fn parse_file_size(text: &str) -> Option<u64> {
    let bytes = ResourceType {
        unit: Unit::One,
        ..ResourceType::new_memory()
    };
    let size = match split_number_and_suffix(text)? {
        (_, "" | "B") => bytes
            .parse_exact_amount(text.trim().trim_suffix("B"), Unit::One)
            .ok()?,
        _ => bytes.parse_amount(text, Unit::One)?,
    };
    size.try_into().ok()
}

/// A non-negative number and its suffix. Commas may only group thousands, so `1,5` is invalid.
fn split_number_and_suffix(text: &str) -> Option<(f64, &str)> {
    let text = text.trim();
    let suffix = text.trim_start_matches(|character: char| {
        character.is_ascii_digit() || ".,".contains(character)
    });
    let number = &text[..text.len() - suffix.len()];
    let (integer_part, fraction) = number.split_once('.').unwrap_or((number, ""));
    if let Some((first_group, other_groups)) = integer_part.split_once(',') {
        let is_first_valid = (1..=3).contains(&first_group.len()) && !first_group.starts_with('0');
        if !is_first_valid || other_groups.split(',').any(|group| group.len() != 3) {
            return None;
        }
    }
    if fraction.contains(',') {
        return None;
    }
    Some((number.replace(',', "").parse().ok()?, suffix.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::types::GPU;

    #[test]
    fn parse_amount_uses_binary_units_for_memory() {
        let parse = |text| ResourceType::new_memory().parse_amount(text, Unit::Gibi);
        for text in ["1.5", "1.5 GB", "1.5g", "1.5GiB", "1,536 MB", " 1536 Mi "] {
            assert_eq!(parse(text), Some(1536), "{text}");
        }
        for text in ["1,5", "-1", "GB", "8 GPUs", "1e99"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn parse_amount_accepts_type_name_as_unit() {
        assert_eq!(
            ResourceType::from_name(GPU).parse_amount("8 gpus", Unit::One),
            Some(8)
        );
        assert_eq!(
            ResourceType::from_name(GPU).parse_amount("8 G", Unit::One),
            None
        );
        assert_eq!(
            ResourceType::new_vcores().parse_amount("1 core", Unit::One),
            Some(1)
        );
    }
}
