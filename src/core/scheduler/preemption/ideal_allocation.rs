//! Distributes the ideal assignment of a parent among its children, as Hadoop's
//! `PreemptableResourceCalculator` does. Works on the snapshot only, and knows nothing of the
//! engine's state or of the configuration.

use std::cmp::Ordering;

use super::temp_queue::{TempQueue, TempQueues};
use crate::model::analysis::ResourceContext;
use crate::resource::Resource;
use crate::scheduler::engine::{QueueIndex, QueueUtilization};

pub(super) struct IdealAllocationCalculator<'a> {
    pub(crate) queues: &'a mut TempQueues,
    pub(crate) context: &'a ResourceContext,
    /// The ideal assignment of the parent. Dominant shares are relative to it.
    pub(crate) total: Resource,
    /// A leaf may be assigned more than both its usage and its guarantee.
    pub(crate) allows_queue_balancing: bool,
}

/// What the shares of a group of siblings are proportional to.
#[derive(Clone, Copy, PartialEq)]
enum ShareBasis {
    Guarantee,
    AbsoluteCapacity,
    Equal,
}

impl IdealAllocationCalculator<'_> {
    /// Queues without a guarantee share what the others leave (`computeIdealResourceDistribution`).
    pub(crate) fn distribute_resources(&mut self, children: &[QueueIndex]) {
        let (guaranteed, unguaranteed): (Vec<_>, Vec<_>) = children
            .iter()
            .partition(|&&child| self.is_positive(&self.queues[child].effective_min));
        let total = self.total.clone();
        let unassigned = self.compute_fixpoint_allocation(guaranteed, total, ShareBasis::Guarantee);
        if self.is_positive(&unassigned) {
            self.compute_fixpoint_allocation(unguaranteed, unassigned, ShareBasis::Equal);
        }
    }

    /// Assigns resources to the most underserved queues until none accepts more.
    ///
    /// Returns the remainder after the first assignment only. `computeFixpointAllocation` then
    /// replaces its `unassigned` parameter with a copy, so its caller sees no later change.
    fn compute_fixpoint_allocation(
        &mut self,
        mut underserved: Vec<QueueIndex>,
        mut unassigned: Resource,
        basis: ShareBasis,
    ) -> Resource {
        let calculator = self.context.calculator;
        let zero = &self.context.zero;
        for &queue_index in &underserved {
            let initial_assignment = self.compute_initial_assignment(&self.queues[queue_index]);
            unassigned = unassigned.subtract(&initial_assignment);
            self.queues[queue_index].ideal_assigned = initial_assignment;
        }
        underserved.retain(|&queue_index| self.has_unmet_demand(&self.queues[queue_index]));
        let mut first_remainder = None;
        while !underserved.is_empty() && self.is_positive(&unassigned) {
            self.normalize_guarantees(&underserved, basis);
            let round_total = unassigned.clone();
            for queue_index in self.take_most_underserved_queues(&mut underserved) {
                if calculator.fits_in(&unassigned, zero) {
                    break;
                }
                let fractions = &self.queues[queue_index].normalized_guarantee;
                let available = calculator
                    .multiply_componentwise_and_round(&round_total, fractions)
                    .compute_componentwise_min(&unassigned);
                let accepted =
                    self.compute_accepted_resource(&self.queues[queue_index], &available);
                let queue = &mut self.queues[queue_index];
                queue.ideal_assigned = queue.ideal_assigned.add(&accepted);
                if self.is_positive(&accepted) {
                    underserved.push(queue_index);
                }
                let remainder = unassigned.subtract(&accepted);
                unassigned = remainder.compute_componentwise_max(zero);
                first_remainder.get_or_insert(remainder);
            }
        }
        first_remainder.unwrap_or(unassigned)
    }

    /// A queue keeps its usage up to its guarantee, and whatever may not be preempted.
    fn compute_initial_assignment(&self, queue: &TempQueue) -> Resource {
        if self
            .compare_resources(&queue.used, &queue.effective_min)
            .is_le()
        {
            return queue.used.clone();
        }
        let guaranteed_usage = queue.effective_min.compute_componentwise_min(&queue.used);
        guaranteed_usage.add(&queue.untouchable_extra)
    }

    fn has_unmet_demand(&self, queue: &TempQueue) -> bool {
        let demand = queue.used.add(&queue.pending);
        self.compare_resources(&queue.ideal_assigned, &demand)
            .is_lt()
    }

    /// Removes the queues that tie for the lowest utilization (`getMostUnderservedQueues`).
    fn take_most_underserved_queues(&self, underserved: &mut Vec<QueueIndex>) -> Vec<QueueIndex> {
        let utilizations = underserved
            .iter()
            .map(|&index| self.compute_utilization(index));
        let Some(lowest) = utilizations.min_by(|left, right| left.compare_to(*right)) else {
            return Vec::new();
        };
        let is_lowest =
            |index: &mut QueueIndex| self.compute_utilization(*index).compare_to(lowest).is_eq();
        underserved.extract_if(.., is_lowest).collect()
    }

    /// Hadoop uses `Integer.MAX_VALUE` for a queue without a guarantee (`getIdealPctOfGuaranteed`).
    fn compute_utilization(&self, queue_index: QueueIndex) -> QueueUtilization {
        let queue = &self.queues[queue_index];
        let mut ratio = f64::from(i32::MAX);
        if self.is_positive(&queue.effective_min) {
            ratio = f64::from(self.context.calculator.divide_dominant_shares(
                &self.total,
                &queue.ideal_assigned,
                &queue.effective_min,
            ));
        }
        QueueUtilization {
            ratio,
            priority: queue.priority,
        }
    }

    /// Updates `normalized_guarantee` for the queues that still compete (`resetCapacity`).
    fn normalize_guarantees(&mut self, underserved: &[QueueIndex], basis: ShareBasis) {
        let capacity_sum: f32 = underserved
            .iter()
            .map(|&index| self.queues[index].absolute_capacity)
            .sum();
        for resource in 0..self.total.countable_amounts().len() {
            let guarantee_sum: i64 = underserved
                .iter()
                .map(|&index| self.queues[index].effective_min[resource])
                .sum();
            // A guarantee may have been rounded down to 0, as for a small number of GPUs.
            let is_rounded_to_zero = |&index: &QueueIndex| {
                let queue = &self.queues[index];
                queue.effective_min[resource] == 0 && queue.absolute_capacity != 0.0
            };
            let has_fallback = self.context.version.distributes_unguaranteed_resources();
            let basis = if basis == ShareBasis::Equal || !has_fallback {
                basis
            } else if guarantee_sum != 0 && underserved.iter().any(is_rounded_to_zero) {
                ShareBasis::AbsoluteCapacity
            } else if guarantee_sum == 0 || capacity_sum == 0.0 {
                ShareBasis::Equal
            } else {
                ShareBasis::Guarantee
            };
            for &index in underserved {
                let queue = &mut self.queues[index];
                queue.normalized_guarantee[resource] = match basis {
                    ShareBasis::Equal => 1.0 / underserved.len() as f32,
                    ShareBasis::AbsoluteCapacity => queue.absolute_capacity / capacity_sum,
                    // Without the fallback, Hadoop keeps the fraction of the previous round.
                    ShareBasis::Guarantee if guarantee_sum == 0 => continue,
                    ShareBasis::Guarantee => {
                        queue.effective_min[resource] as f32 / guarantee_sum as f32
                    }
                };
            }
        }
    }

    /// The part of `available` within the queue's maximum and its demand
    /// (`TempQueuePerPartition.offer`).
    fn compute_accepted_resource(&self, queue: &TempQueue, available: &Resource) -> Resource {
        let calculator = self.context.calculator;
        let zero = &self.context.zero;
        let total = &self.total;
        let headroom = queue.effective_max.subtract(&queue.ideal_assigned);
        let demand = queue.used.add(&queue.pending_deduct_reserved);
        let unmet_demand = demand.subtract(&queue.ideal_assigned);
        let mut accepted = headroom
            .compute_componentwise_max(zero)
            .compute_componentwise_min(calculator.select_min_resource(
                total,
                available,
                &unmet_demand,
            ));
        // Nothing is preempted to take a leaf above its guarantee (`filterByMaxDeductAssigned`).
        if queue.is_leaf && !self.allows_queue_balancing {
            let cap = calculator.select_max_resource(total, &queue.used, &queue.effective_min);
            let remaining = cap.subtract(&queue.ideal_assigned);
            let remaining = calculator.select_max_resource(total, &remaining, zero);
            accepted = calculator
                .select_min_resource(total, &accepted, remaining)
                .clone();
        }
        accepted
            .compute_componentwise_max(zero)
            .compute_componentwise_min(available)
    }

    fn compare_resources(&self, left: &Resource, right: &Resource) -> Ordering {
        let calculator = self.context.calculator;
        calculator.compare_resources(&self.total, left, right)
    }

    fn is_positive(&self, resource: &Resource) -> bool {
        self.compare_resources(resource, &self.context.zero).is_gt()
    }
}
