//! Compares, divides and rounds resource vectors, by memory or by the dominant resource.
//!
//! Knows nothing of queues or of the configuration.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::vector::Resource;
use super::{MEMORY, VCORES};

/// Hadoop's two resource calculators. A `cluster` parameter is the total that shares are relative
/// to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResourceCalculator {
    /// Considers only memory. Its rounded results have 1 vcore, or 0 if they have no memory.
    #[default]
    Default,
    /// Considers every countable type, and compares by the dominant share of the cluster.
    Dominant,
}

impl ResourceCalculator {
    pub const ALL: [Self; 2] = [Self::Default, Self::Dominant];

    /// The value of `resource-calculator` that selects this calculator.
    pub const fn class_name(self) -> &'static str {
        match self {
            Self::Default => "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
            Self::Dominant => "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
        }
    }

    /// Whether the calculator limits allocations by the countable type at `resource_index`.
    pub(crate) fn enforces_type(self, resource_index: usize) -> bool {
        self == Self::Dominant || resource_index == MEMORY
    }

    /// Orders two vectors. If `cluster` is zero, the dominant calculator treats them as equal where
    /// each is larger in some type.
    pub fn compare_resources(
        self,
        cluster: &Resource,
        left: &Resource,
        right: &Resource,
    ) -> Ordering {
        if self == Self::Default {
            return left[MEMORY].cmp(&right[MEMORY]);
        }
        if cluster.is_zero() {
            return Self::combine_orderings(
                left.zip_amounts(right)
                    .map(|(left, right)| left.cmp(&right)),
            );
        }
        let sort_shares_descending = |resource| {
            let mut shares: SmallVec<f64, 8> = compute_cluster_shares(cluster, resource).collect();
            shares.sort_unstable_by(|first, second| second.total_cmp(first));
            shares
        };
        // The dominant shares nearly always differ, and need no sorting.
        let get_dominant_share =
            |resource| compute_cluster_shares(cluster, resource).fold(f64::NEG_INFINITY, f64::max);
        match get_dominant_share(left).partial_cmp(&get_dominant_share(right)) {
            Some(order) if order.is_ne() => order,
            _ => sort_shares_descending(left)
                .partial_cmp(&sort_shares_descending(right))
                .unwrap_or(Ordering::Equal),
        }
    }

    /// The ordering on which all unequal types agree, or `Equal` if they disagree.
    pub(crate) fn combine_orderings(orders: impl Iterator<Item = Ordering>) -> Ordering {
        let mut has_greater = false;
        let mut has_less = false;
        for order in orders {
            has_greater |= order.is_gt();
            has_less |= order.is_lt();
        }
        has_greater.cmp(&has_less)
    }

    /// The smaller of the two vectors, or `left` if they compare equal.
    pub fn select_min_resource<'a>(
        self,
        cluster: &Resource,
        left: &'a Resource,
        right: &'a Resource,
    ) -> &'a Resource {
        if self.compare_resources(cluster, left, right).is_le() {
            left
        } else {
            right
        }
    }

    /// The larger of the two vectors, or `left` if they compare equal.
    pub fn select_max_resource<'a>(
        self,
        cluster: &Resource,
        left: &'a Resource,
        right: &'a Resource,
    ) -> &'a Resource {
        if self.compare_resources(cluster, left, right).is_ge() {
            left
        } else {
            right
        }
    }

    /// Whether `resource` fits in `available` in every enforced type.
    pub fn fits_in(self, resource: &Resource, available: &Resource) -> bool {
        match self {
            Self::Default => resource[MEMORY] <= available[MEMORY],
            Self::Dominant => resource.fits_in(available),
        }
    }

    /// How many containers of `size` fit in `available`, which needs only the enforced types.
    pub(crate) fn compute_available_containers(self, size: &Resource, available: &[i64]) -> i64 {
        let mut container_count = i64::MAX;
        let amounts = size.countable_amounts().iter().zip(available);
        for (resource_index, (&requested_amount, &available_amount)) in amounts.enumerate() {
            if self.enforces_type(resource_index) && requested_amount > 0 {
                let fitting_count = (available_amount / requested_amount).max(0);
                container_count = container_count.min(fitting_count);
            }
        }
        container_count
    }

    /// The largest ratio of any enforced type, where 0 / 0 is 0.
    pub fn compute_ratio(self, numerator: &Resource, denominator: &Resource) -> f32 {
        let quotient = |(dividend, divisor)| {
            if dividend == 0 && divisor == 0 {
                0.0
            } else {
                dividend as f32 / divisor as f32
            }
        };
        match self {
            Self::Default => quotient((numerator[MEMORY], denominator[MEMORY])),
            Self::Dominant => numerator
                .zip_amounts(denominator)
                .map(quotient)
                .fold(0.0, f32::max),
        }
    }

    /// The quotient of the two dominant shares, which is NaN if both are 0.
    pub fn divide_dominant_shares(
        self,
        cluster: &Resource,
        numerator: &Resource,
        denominator: &Resource,
    ) -> f32 {
        let get_dominant_share =
            |resource| compute_cluster_shares(cluster, resource).fold(0.0, f64::max);
        match self {
            Self::Default => self.compute_ratio(numerator, denominator),
            Self::Dominant => {
                (get_dominant_share(numerator) / get_dominant_share(denominator)) as f32
            }
        }
    }

    /// Divides by an integer and rounds up. Division by 0 gives 0.
    pub fn divide_and_ceil(self, resource: &Resource, divisor: i64) -> Resource {
        self.retain_enforced_types(
            resource.map_amounts(|amount| divide_amount_rounding_up(amount, divisor)),
        )
    }

    /// Divides in single precision and rounds up. Division by 0 gives 0.
    pub fn divide_by_float_and_ceil(self, resource: &Resource, divisor: f32) -> Resource {
        self.retain_enforced_types(resource.map_amounts(|amount| {
            if divisor == 0.0 {
                0
            } else {
                (amount as f32 / divisor).ceil() as i64
            }
        }))
    }

    /// Rounds up to a multiple of `increment`. A type whose increment is 0 is unchanged.
    pub fn round_resource_up(self, resource: &Resource, increment: &Resource) -> Resource {
        self.retain_enforced_types(resource.zip_with(increment, round_amount_up_to_multiple))
    }

    /// Rounds down to a multiple of `increment`. Hadoop also calls this `normalizeDown`.
    pub fn round_resource_down(self, resource: &Resource, increment: &Resource) -> Resource {
        self.retain_enforced_types(resource.zip_with(increment, |amount, increment| {
            if increment == 0 {
                amount
            } else {
                amount / increment * increment
            }
        }))
    }

    /// Raises `request` to `minimum`, rounds it up to a multiple of `increment`, and limits it to
    /// `maximum`.
    pub fn normalize_request(
        self,
        request: &Resource,
        minimum: &Resource,
        maximum: &Resource,
        increment: &Resource,
    ) -> Resource {
        let increment = if self == Self::Default && increment[MEMORY] == 0 {
            minimum
        } else {
            increment
        };
        let raised = request.zip_with(minimum, i64::max);
        let rounded = raised.zip_with(increment, round_amount_up_to_multiple);
        self.retain_enforced_types(rounded.zip_with(maximum, i64::min))
    }

    /// Multiplies by `factor`, then rounds up to a multiple of `increment`.
    pub fn multiply_and_normalize_up(
        self,
        resource: &Resource,
        factor: f64,
        increment: &Resource,
    ) -> Resource {
        // The calculators round the product differently, the dominant one in single precision.
        let product = resource.map_amounts(|amount| match self {
            Self::Default => (amount as f64 * factor + 0.5) as i64,
            Self::Dominant => ((amount as f64 * factor) as f32).ceil() as i64,
        });
        self.round_resource_up(&product, increment)
    }

    /// Multiplies each type by its factor, and rounds to integers as the preemption policy does.
    pub(crate) fn multiply_componentwise_and_round(
        self,
        resource: &Resource,
        factors: &[f32],
    ) -> Resource {
        let mut product = resource.clone();
        for (amount, &factor) in product.iter_mut().zip(factors) {
            let exact = *amount as f64 * f64::from(factor);
            *amount = match self {
                Self::Default => (exact + 0.5) as i64,
                Self::Dominant => exact.ceil() as i64,
            };
        }
        self.retain_enforced_types(product)
    }

    /// Multiplies by `factor`, then rounds down to a multiple of `increment`.
    pub fn multiply_and_normalize_down(
        self,
        resource: &Resource,
        factor: f64,
        increment: &Resource,
    ) -> Resource {
        self.round_resource_down(&resource.multiply(factor), increment)
    }

    /// Resets the types that the calculator does not enforce.
    fn retain_enforced_types(self, resource: Resource) -> Resource {
        if self == Self::Dominant {
            return resource;
        }
        let mut memory_only = resource.to_zero();
        memory_only[MEMORY] = resource[MEMORY];
        memory_only[VCORES] = i64::from(resource[MEMORY] > 0);
        memory_only
    }
}

/// The share of `resource` in each type whose cluster total is not 0.
fn compute_cluster_shares<'a>(
    cluster: &'a Resource,
    resource: &'a Resource,
) -> impl Iterator<Item = f64> + 'a {
    resource
        .zip_amounts(cluster)
        .filter(|&(_, total)| total != 0)
        .map(|(amount, total)| amount as f64 / total as f64)
}

fn divide_amount_rounding_up(amount: i64, divisor: i64) -> i64 {
    amount
        .saturating_add(divisor.saturating_sub(1))
        .checked_div(divisor)
        .unwrap_or(0)
}

fn round_amount_up_to_multiple(amount: i64, increment: i64) -> i64 {
    if increment == 0 {
        amount
    } else {
        divide_amount_rounding_up(amount, increment).saturating_mul(increment)
    }
}
