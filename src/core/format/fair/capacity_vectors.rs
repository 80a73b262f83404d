//! Capacity vectors that give every leaf its steady fair share, as far as its siblings' minima and
//! its ancestors' maxima allow.
//!
//! A queue keeps its weight wherever weights give the steady share, so that it scales with the
//! cluster. Knows nothing of property names.

use super::allocations::{FairQueue, ROOT_INDEX};
use super::conversion::FairConverter;
use super::resource_value::FairResourceValue;
use super::shares::{FairShareInput, compute_shares, count_shared_types};
use crate::model::settings::CapacityValue;
use crate::resource::{MEMORY, Unit};

/// The constraints on one queue's effective minimum of one resource type.
#[derive(Clone, Copy)]
struct QueueDemand {
    weight: f64,
    maximum: i64,
    /// 1 MB for each leaf that has a share of another type, because a queue without memory is
    /// guaranteed nothing.
    reserved: i64,
    /// The sum of its leaves' steady shares. Minima can make this exceed `steady_share`.
    leaf_total: i64,
    steady_share: i64,
    /// A minimum or a maximum determines its share, so no weight can express it.
    is_fixed: bool,
}

/// By queue and resource type. `weights` are by queue, and `maxima` are the effective maxima of
/// the converted file.
pub(super) fn compute_capacities(
    converter: &FairConverter,
    weights: &[f64],
    maxima: &[Vec<i64>],
) -> Vec<Vec<CapacityValue>> {
    let type_count = converter.settings.types.countable_types().len();
    let mut capacities: Vec<_> = weights
        .iter()
        .map(|&weight| vec![CapacityValue::Weight(weight); type_count])
        .collect();
    if converter.totals.node_count == 0 {
        set_constant_shares(converter, &mut capacities);
        return capacities;
    }
    let mut memory = Vec::new();
    for type_index in 0..type_count {
        let mut demands = list_demands(converter, type_index, weights, maxima, &memory);
        let mut effective_mins = vec![0; demands.len()];
        effective_mins[ROOT_INDEX] = converter.totals.cluster_resource[type_index];
        for (index, queue) in converter.file.queues.iter().enumerate() {
            let total = effective_mins[index];
            let is_shared =
                type_index < count_shared_types(converter.fair_shares[index].policy, type_count);
            if !is_shared {
                distribute_total_by_weight(&mut demands, &queue.children, total);
            }
            let siblings: Vec<_> = queue.children.iter().map(|&child| demands[child]).collect();
            let allocations = allocate_sibling_shares(&siblings, total, is_shared);
            for (&child, allocation) in queue.children.iter().zip(allocations) {
                effective_mins[child] = allocation.amount;
                if !allocation.is_weighted {
                    capacities[child][type_index] =
                        convert_fixed_amount(converter, type_index, allocation.amount, total);
                }
            }
        }
        if type_index == MEMORY {
            memory = effective_mins;
        }
    }
    capacities
}

/// In a vector, Hadoop misreads the amount of a custom type that has a unit.
pub(super) fn supports_absolute_value(converter: &FairConverter, type_index: usize) -> bool {
    type_index == MEMORY || converter.settings.types[type_index].unit == Unit::One
}

/// An absolute amount of a type that the calculator ignores would cause a warning.
fn should_use_absolute_value(converter: &FairConverter, type_index: usize) -> bool {
    supports_absolute_value(converter, type_index)
        && (type_index == MEMORY || converter.uses_dominant_calculator)
}

/// Without nodes, only a queue whose minimum reaches its maximum has a known share.
fn set_constant_shares(converter: &FairConverter, capacities: &mut [Vec<CapacityValue>]) {
    for (index, queue) in converter.file.queues.iter().enumerate().skip(1) {
        let Some(FairResourceValue::Absolute(maximum)) = &queue.maximum else {
            continue;
        };
        let minimum = &converter.fair_shares[index].minimum;
        // An amount above an ancestor's maximum would fail the startup.
        let has_limited_ancestor =
            std::iter::successors(queue.parent, |&index| converter.file.queues[index].parent)
                .any(|index| converter.file.queues[index].maximum.is_some());
        for (type_index, capacity) in capacities[index].iter_mut().enumerate() {
            let is_constant = (1..=minimum[type_index]).contains(&maximum[type_index]);
            if is_constant
                && !has_limited_ancestor
                && should_use_absolute_value(converter, type_index)
            {
                *capacity = CapacityValue::Absolute(minimum[type_index] as f64);
            }
        }
    }
}

/// By queue. `memory` has the effective minima of memory, and is empty while those are computed.
fn list_demands(
    converter: &FairConverter,
    type_index: usize,
    weights: &[f64],
    maxima: &[Vec<i64>],
    memory: &[i64],
) -> Vec<QueueDemand> {
    let queues = &converter.file.queues;
    let mut demands = Vec::new();
    for (index, fair_share) in converter.fair_shares.iter().enumerate() {
        let maximum = if memory.get(index) == Some(&0) {
            0
        } else {
            maxima[index][type_index]
        };
        let share = fair_share.share[type_index];
        let steady_share = share.min(maximum);
        let is_below_parent = queues[index]
            .parent
            .is_some_and(|parent| steady_share < converter.fair_shares[parent].share[type_index]);
        let is_capped = is_below_parent && share >= fair_share.maximum[type_index].min(maximum);
        let is_at_minimum = share == fair_share.minimum[type_index];
        let mut other_shares = fair_share.share.countable_amounts().iter().skip(1);
        let has_other_share = type_index == MEMORY && other_shares.any(|&amount| amount > 0);
        demands.push(QueueDemand {
            weight: weights[index],
            maximum,
            reserved: i64::from(fair_share.is_leaf && has_other_share).min(maximum),
            leaf_total: if fair_share.is_leaf { steady_share } else { 0 },
            steady_share,
            is_fixed: steady_share > 0 && (is_at_minimum || is_capped),
        });
    }
    aggregate_demands(queues, &mut demands);
    demands
}

/// Adds `reserved` and `leaf_total` of each queue to those of its parent, from the leaves up.
fn aggregate_demands(queues: &[FairQueue], demands: &mut [QueueDemand]) {
    for (index, queue) in queues.iter().enumerate().rev() {
        let demand = &mut demands[index];
        demand.leaf_total = demand.leaf_total.max(demand.reserved).min(demand.maximum);
        // An excess of one unit for each child is the Fair Scheduler's rounding.
        let tolerance = queue.children.len() as i64;
        if demand.steady_share > 0
            && demand.leaf_total <= demand.steady_share.saturating_add(tolerance)
        {
            demand.leaf_total = demand.leaf_total.min(demand.steady_share);
        }
        demand.is_fixed |= demand.leaf_total > demand.steady_share;
        let reserved = demand.reserved;
        let leaf_total = demand.leaf_total;
        if let Some(parent) = queue.parent {
            demands[parent].reserved += reserved;
            demands[parent].leaf_total = demands[parent].leaf_total.saturating_add(leaf_total);
        }
    }
}

/// Divides `total` of a type that the parent's policy does not share, within the children's maxima.
fn distribute_total_by_weight(demands: &mut [QueueDemand], children: &[usize], total: i64) {
    let to_share_input = |&child: &usize| FairShareInput {
        weight: demands[child].weight,
        min_share: 0,
        max_share: demands[child].maximum,
    };
    let inputs: Vec<_> = children.iter().map(to_share_input).collect();
    for (&child, share) in children.iter().zip(compute_shares(&inputs, total)) {
        let demand = &mut demands[child];
        demand.steady_share = share;
        demand.leaf_total = share;
        demand.is_fixed = share > 0 && share == demand.maximum && share < total;
    }
}

struct QueueAllocation {
    amount: i64,
    is_weighted: bool,
}

/// Divides `total` among `siblings`. Unless `must_match`, a weight may give any amount within the
/// maximum.
fn allocate_sibling_shares(
    siblings: &[QueueDemand],
    total: i64,
    must_match: bool,
) -> Vec<QueueAllocation> {
    let targets = compute_target_amounts(siblings, total);
    if let Some(allocations) = allocate_weighted_shares(siblings, &targets, total, must_match) {
        return allocations;
    }
    let is_exhausted = targets.iter().sum::<i64>() == total;
    let to_allocation = |(demand, amount): (&QueueDemand, i64)| QueueAllocation {
        amount,
        is_weighted: amount == 0 && (is_exhausted || demand.maximum == 0) && !demand.is_fixed,
    };
    siblings.iter().zip(targets).map(to_allocation).collect()
}

/// `None` if a weight gives more than a maximum or, with `must_match`, misses one of `targets`.
fn allocate_weighted_shares(
    siblings: &[QueueDemand],
    targets: &[i64],
    total: i64,
    must_match: bool,
) -> Option<Vec<QueueAllocation>> {
    let mut fixed_total = 0;
    let mut weight_total = 0.0;
    for (demand, target) in siblings.iter().zip(targets) {
        if demand.is_fixed {
            fixed_total += target;
        } else {
            weight_total += demand.weight;
        }
    }
    let tolerance = siblings.len() as i64 + total / 1_000_000;
    let mut remaining = total - fixed_total;
    let mut allocations = Vec::new();
    for (demand, &target) in siblings.iter().zip(targets) {
        let mut amount = target;
        if !demand.is_fixed {
            // The Capacity Scheduler rounds each amount, and the last queues get the remainder.
            let exact = (total - fixed_total) as f64 * demand.weight / weight_total;
            amount = if demand.maximum == 0 {
                0
            } else {
                (exact.round() as i64).min(remaining)
            };
            remaining -= amount;
            if amount > demand.maximum || (must_match && (amount - target).abs() > tolerance) {
                return None;
            }
        }
        allocations.push(QueueAllocation {
            amount,
            is_weighted: !demand.is_fixed,
        });
    }
    Some(allocations)
}

/// Raises every sibling to each level in order. The first level that `total` cannot cover is met
/// proportionally.
fn compute_target_amounts(siblings: &[QueueDemand], total: i64) -> Vec<i64> {
    let levels: [fn(&QueueDemand) -> i64; 5] = [
        |demand| demand.reserved.min(demand.maximum),
        |demand| {
            if demand.is_fixed {
                demand.leaf_total.min(demand.steady_share)
            } else {
                0
            }
        },
        |demand| demand.leaf_total.min(demand.steady_share),
        |demand| demand.leaf_total,
        |demand| demand.steady_share,
    ];
    let mut targets = vec![0; siblings.len()];
    let mut remaining = i128::from(total);
    for level in levels {
        let shortfalls: Vec<_> = siblings
            .iter()
            .zip(&targets)
            .map(|(demand, &target)| i128::from((level(demand) - target).max(0)))
            .collect();
        let requested: i128 = shortfalls.iter().sum();
        let granted = requested.min(remaining);
        remaining -= granted;
        if granted <= 0 {
            continue;
        }
        let mut cumulative = 0;
        for (target, shortfall) in targets.iter_mut().zip(shortfalls) {
            let granted_before = cumulative * granted / requested;
            cumulative += shortfall;
            *target += (cumulative * granted / requested - granted_before) as i64;
        }
    }
    targets
}

/// An absolute 0 would make Hadoop 3.4 drop the whole vector, so an `amount` of 0 becomes `0w`.
fn convert_fixed_amount(
    converter: &FairConverter,
    type_index: usize,
    amount: i64,
    total: i64,
) -> CapacityValue {
    if amount == 0 {
        CapacityValue::WEIGHT
    } else if should_use_absolute_value(converter, type_index) {
        // Hadoop reads the amount in single precision, and must not round it up past the maximum.
        let mut rounded = amount as f32;
        if rounded as i64 > amount {
            rounded = rounded.next_down();
        }
        CapacityValue::Absolute(rounded.into())
    } else {
        // Hadoop rounds the amount down, so the percentage is rounded up.
        CapacityValue::Percent(((amount as f64 / total as f64 * 1e6).ceil() / 1e4).min(100.0))
    }
}
