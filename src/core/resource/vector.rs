//! The resource vector, and the part of Hadoop's `Resources` that needs no calculator.
//!
//! Knows nothing of the names or units of resource types.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

/// One amount for each resource type. Created by [`ResourceTypes`](super::ResourceTypes).
///
/// Sums saturate, whereas Hadoop's wrap. Input that could overflow is rejected when it is parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    amounts: SmallVec<i64, 8>,
    countable_len: usize,
}

impl Resource {
    pub(crate) fn new(amounts: impl Iterator<Item = i64>, countable_len: usize) -> Self {
        Self {
            amounts: amounts.collect(),
            countable_len,
        }
    }

    /// A vector of the same types with these amounts.
    pub(crate) fn with_amounts(&self, amounts: &[i64]) -> Self {
        Self {
            amounts: amounts.into(),
            countable_len: self.countable_len,
        }
    }

    /// The zero vector of the same types.
    pub(crate) fn to_zero(&self) -> Self {
        Self {
            amounts: std::iter::repeat_n(0, self.len()).collect(),
            countable_len: self.countable_len,
        }
    }

    /// The amounts of all types but CSI volumes.
    pub fn countable_amounts(&self) -> &[i64] {
        &self.amounts[..self.countable_len]
    }

    /// Whether every amount is 0, volumes included.
    pub fn is_zero(&self) -> bool {
        self.iter().all(|&amount| amount == 0)
    }

    pub fn add(&self, other: &Self) -> Self {
        self.zip_with(other, i64::saturating_add)
    }

    pub fn subtract(&self, other: &Self) -> Self {
        self.zip_with(other, i64::saturating_sub)
    }

    /// Subtracts from zero, so volumes become 0.
    pub fn negate(&self) -> Self {
        self.to_zero().subtract(self)
    }

    /// Multiplies and rounds toward zero.
    pub fn multiply(&self, factor: f64) -> Self {
        self.map_amounts(|amount| (amount as f64 * factor) as i64)
    }

    pub fn multiply_and_round_up(&self, factor: f64) -> Self {
        self.map_amounts(|amount| (amount as f64 * factor).ceil() as i64)
    }

    /// Adds `other` times `factor`, rounded toward zero.
    pub fn multiply_and_add(&self, other: &Self, factor: f64) -> Self {
        self.add(&other.multiply(factor))
    }

    /// Whether no countable amount exceeds that of `available`.
    pub fn fits_in(&self, available: &Self) -> bool {
        self.zip_amounts(available)
            .all(|(amount, available)| amount <= available)
    }

    /// The minimum of each countable type. CSI volumes become 0.
    pub fn compute_componentwise_min(&self, other: &Self) -> Self {
        self.to_zero().add(&self.zip_with(other, i64::min))
    }

    /// The maximum of each countable type. CSI volumes become 0.
    pub fn compute_componentwise_max(&self, other: &Self) -> Self {
        self.to_zero().add(&self.zip_with(other, i64::max))
    }

    pub(crate) fn zip_amounts<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (i64, i64)> + 'a {
        self.countable_amounts()
            .iter()
            .copied()
            .zip(other.iter().copied())
    }

    pub(crate) fn map_amounts(&self, operation: impl Fn(i64) -> i64) -> Self {
        self.zip_with(self, |amount, _| operation(amount))
    }

    pub(crate) fn zip_with(&self, other: &Self, operation: impl Fn(i64, i64) -> i64) -> Self {
        let mut result = self.clone();
        let countable_amounts = &mut result.amounts[..self.countable_len];
        for (amount, &other_amount) in countable_amounts.iter_mut().zip(other.iter()) {
            *amount = operation(*amount, other_amount);
        }
        result
    }
}

impl Deref for Resource {
    type Target = [i64];

    fn deref(&self) -> &[i64] {
        &self.amounts
    }
}

impl DerefMut for Resource {
    fn deref_mut(&mut self) -> &mut [i64] {
        &mut self.amounts
    }
}
