//! Steady fair shares, as in `ComputeFairShares`: each queue's share when all queues are active.
//!
//! Knows nothing of XML or of property names.

use super::allocations::{AllocationFile, FairQueue, SchedulingPolicy};
use super::conversion::convert_queue_path;
use crate::model::analysis::Analysis;
use crate::resource::Resource;

/// Hadoop stops bisecting here, so shares may add up to slightly more than the total.
const MAX_BISECTION_STEPS: usize = 25;

#[derive(Clone, Debug, PartialEq)]
pub struct QueueFairShare {
    pub path: String,
    pub(crate) is_leaf: bool,
    pub policy: SchedulingPolicy,
    pub weight: f32,
    pub(crate) minimum: Resource,
    /// At most the cluster resource.
    pub maximum: Resource,
    pub share: Resource,
}

/// A queue's amounts of one resource type in the converted draft.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ConvertedResources {
    pub effective_min: i64,
    pub effective_max: i64,
}

impl QueueFairShare {
    /// The columns of a share table: the minimum, the maximum and the steady share.
    pub fn get_min_max_and_share(&self, type_index: usize) -> [i64; 3] {
        [&self.minimum, &self.maximum, &self.share]
            .map(|amounts| amounts.get(type_index).copied().unwrap_or(0))
    }

    /// `None` if `analysis`, that of the converted draft, no longer has the queue.
    pub fn find_converted_resources(
        &self,
        analysis: &Analysis,
        type_index: usize,
    ) -> Option<ConvertedResources> {
        let partition = analysis.find_partition("")?;
        let path = convert_queue_path(&self.path);
        let id = analysis.tree().find_queue_by_path(&path)?;
        Some(ConvertedResources {
            effective_min: *partition.get_effective_min(id).get(type_index)?,
            effective_max: partition.get_effective_max(id)[type_index],
        })
    }

    /// The weight as a finite, non-negative number.
    pub(super) fn sanitize_weight(&self) -> f64 {
        if self.weight.is_finite() {
            self.weight.max(0.0).into()
        } else {
            1.0
        }
    }

    /// Root's share is `cluster`, and that of any other queue is 0 until it is computed.
    fn new(queue: &FairQueue, cluster: &Resource) -> Self {
        let minimum = queue.minimum.clone().unwrap_or_else(|| cluster.to_zero());
        let maximum = match &queue.maximum {
            Some(value) => value.resolve_resource(cluster),
            None => cluster.with_amounts(&vec![i64::MAX; cluster.len()]),
        };
        let share = match queue.parent {
            Some(_) => cluster.to_zero(),
            None => cluster.clone(),
        };
        Self {
            path: queue.path.clone(),
            is_leaf: !queue.is_parent,
            policy: queue.policy.unwrap_or_default(),
            weight: queue.weight.unwrap_or(1.0),
            maximum: maximum.compute_componentwise_max(&minimum),
            minimum,
            share,
        }
    }
}

/// A queue's weight, and its bounds for one resource type.
pub(super) struct FairShareInput {
    pub(crate) weight: f64,
    pub(crate) min_share: i64,
    pub(crate) max_share: i64,
}

/// In the order of `allocations.queues`.
pub(super) fn compute_steady_shares(
    allocations: &AllocationFile,
    cluster: &Resource,
) -> Vec<QueueFairShare> {
    let mut fair_shares: Vec<_> = allocations
        .queues
        .iter()
        .map(|queue| QueueFairShare::new(queue, cluster))
        .collect();
    for (index, queue) in allocations.queues.iter().enumerate() {
        for type_index in 0..count_shared_types(fair_shares[index].policy, cluster.len()) {
            let to_share_input = |&child: &usize| FairShareInput {
                weight: fair_shares[child].weight.into(),
                min_share: fair_shares[child].minimum[type_index],
                max_share: fair_shares[child].maximum[type_index],
            };
            let inputs: Vec<_> = queue.children.iter().map(to_share_input).collect();
            let shares = compute_shares(&inputs, fair_shares[index].share[type_index]);
            for (&child, share) in queue.children.iter().zip(shares) {
                fair_shares[child].share[type_index] = share;
            }
        }
    }
    for fair_share in &mut fair_shares {
        fair_share.maximum = fair_share.maximum.compute_componentwise_min(cluster);
    }
    fair_shares
}

/// The number of resource types, starting with memory, that a parent with `policy` divides.
pub(super) fn count_shared_types(policy: SchedulingPolicy, type_count: usize) -> usize {
    match policy {
        SchedulingPolicy::Fair => 1,
        SchedulingPolicy::Dominant => type_count,
        SchedulingPolicy::Fifo => 0,
    }
}

/// Bisects the weight-to-resource ratio at which `inputs`, within their bounds, use all of `total`.
pub(super) fn compute_shares(inputs: &[FairShareInput], total: i64) -> Vec<i64> {
    let sum_weighted = |get_amount: &dyn Fn(&FairShareInput) -> i64| {
        inputs
            .iter()
            .filter(|input| input.compute_fixed_share().is_none())
            .map(get_amount)
            .fold(0, i64::saturating_add)
    };
    let fixed_total = inputs
        .iter()
        .filter_map(FairShareInput::compute_fixed_share)
        .fold(0, i64::saturating_add);
    let max_total = sum_weighted(&|input| input.max_share);
    let target = total.saturating_sub(fixed_total).max(0).min(max_total);
    let compute_usage = |ratio: f64| sum_weighted(&|input| input.compute_share(ratio));
    let mut low = 0.0;
    let mut high = 1.0_f64;
    while compute_usage(high) < target && high.is_finite() {
        high *= 2.0;
    }
    for _ in 0..MAX_BISECTION_STEPS {
        let middle = (low + high) / 2.0;
        let usage = compute_usage(middle);
        if usage < target {
            low = middle;
        } else {
            high = middle;
        }
        if usage == target {
            break;
        }
    }
    let compute_final_share = |input: &FairShareInput| match input.compute_fixed_share() {
        Some(share) => share,
        None => input.compute_share(high),
    };
    inputs.iter().map(compute_final_share).collect()
}

impl FairShareInput {
    /// The share, if it does not depend on the weight-to-resource ratio.
    fn compute_fixed_share(&self) -> Option<i64> {
        if self.max_share <= 0 {
            Some(0)
        } else if self.weight <= 0.0 {
            Some(self.min_share)
        } else {
            None
        }
    }

    fn compute_share(&self, ratio: f64) -> i64 {
        (self.weight * ratio)
            .max(self.min_share as f64)
            .min(self.max_share as f64) as i64
    }
}
