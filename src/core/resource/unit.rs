//! The units that a resource type may declare, and conversion between them.
//!
//! Knows nothing of resource types.

use std::cmp::Ordering;

/// A decimal or binary multiple. Symbols are case-sensitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    Pico,
    Nano,
    Micro,
    Milli,
    #[default]
    One,
    Kilo,
    Mega,
    Giga,
    Tera,
    Peta,
    Kibi,
    Mebi,
    Gibi,
    Tebi,
    Pebi,
}

impl Unit {
    #[rustfmt::skip]
    pub const ALL: [Self; 15] = [
        Self::Pico, Self::Nano, Self::Micro, Self::Milli, Self::One,
        Self::Kilo, Self::Mega, Self::Giga, Self::Tera, Self::Peta,
        Self::Kibi, Self::Mebi, Self::Gibi, Self::Tebi, Self::Pebi,
    ];

    /// The unit with this symbol. The empty symbol is [`Unit::One`].
    pub fn parse(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.symbol() == symbol)
    }

    /// The unit's symbol in Hadoop's properties.
    pub fn symbol(self) -> &'static str {
        [
            "p", "n", "u", "m", "", "k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi",
        ][self as usize]
    }

    /// Converts `amount` from this unit to `target`, truncating. `None` if the result overflows
    /// `i64`.
    pub fn convert_amount(self, amount: i64, target: Self) -> Option<i64> {
        let pico_amount = i128::from(amount).checked_mul(self.to_pico_units())?;
        (pico_amount / target.to_pico_units()).try_into().ok()
    }

    /// Compares two amounts, each in its own unit.
    pub(crate) fn compare_amounts(
        (left, left_unit): (i64, Self),
        (right, right_unit): (i64, Self),
    ) -> Ordering {
        let to_pico_amount =
            |amount, unit: Self| i128::from(amount).saturating_mul(unit.to_pico_units());
        to_pico_amount(left, left_unit).cmp(&to_pico_amount(right, right_unit))
    }

    /// The size of the unit in [`Unit::One`].
    pub(crate) fn compute_scale_factor(self) -> f64 {
        self.to_pico_units() as f64 / Self::One.to_pico_units() as f64
    }

    fn to_pico_units(self) -> i128 {
        let ordinal = self as u32;
        let last_decimal_ordinal = Self::Peta as u32;
        if ordinal <= last_decimal_ordinal {
            1000_i128.pow(ordinal)
        } else {
            1024_i128.pow(ordinal - last_decimal_ordinal) * Self::One.to_pico_units()
        }
    }
}
