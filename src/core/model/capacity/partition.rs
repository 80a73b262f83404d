//! The effective resources of every queue in one partition, in flat arrays. Does not compute them.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::QueueUpdateWarning;
use super::startup::StartupPartition;
use crate::config::queue_tree::QueueId;
use crate::resource::Resource;

#[derive(Clone, PartialEq)]
pub struct PartitionResources {
    /// Empty for the default partition.
    pub label: String,
    pub total: Resource,
    /// Indexed by queue, then by resource type, like `effective_maxes` and `steps`.
    effective_mins: Vec<i64>,
    effective_maxes: Vec<i64>,
    steps: Vec<CalculationStep>,
    pub(crate) absolute_capacities: IndexVec<QueueId, f32>,
    pub(crate) absolute_max_capacities: IndexVec<QueueId, f32>,
    /// The sum of the children's weights by parent. Only legacy queue mode fills it.
    pub(crate) weight_sums: FxHashMap<QueueId, f32>,
    /// A bit set of [`QueueUpdateWarning`] for each queue.
    warnings: IndexVec<QueueId, u8>,
}

/// How a queue's effective minimum of one resource type was derived from its parent's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CalculationStep {
    pub(crate) basis: CalculationBasis,
    pub(crate) adjustment: Option<CapacityAdjustment>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CalculationBasis {
    /// The queue or its parent has no capacity on the partition.
    #[default]
    NoCapacity,
    PartitionTotal,
    Percent,
    /// A percentage of what absolute siblings leave.
    PercentOfRemainder,
    Weight,
    /// A weighted part of what absolute and percentage siblings leave.
    WeightOfRemainder,
    Absolute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CapacityAdjustment {
    RoundedDown,
    RoundedUp,
    /// The siblings' absolute resources exceed the parent's effective minimum.
    Scaled,
    ClampedToMaximum,
    /// Limited to the remainder after earlier siblings.
    ClampedToRemainder,
    /// A queue without memory gets no other resource.
    NoMemory,
}

impl PartitionResources {
    pub(crate) fn from_startup(startup: &StartupPartition, total: Resource) -> Self {
        let queue_count = startup.capacities.len();
        Self {
            label: startup.label.into(),
            effective_mins: vec![0; queue_count * total.len()],
            effective_maxes: vec![0; queue_count * total.len()],
            steps: vec![CalculationStep::default(); queue_count * total.len()],
            absolute_capacities: startup.absolute_capacities.clone(),
            absolute_max_capacities: startup.absolute_max_capacities.clone(),
            weight_sums: FxHashMap::default(),
            warnings: index_vec![0; queue_count],
            total,
        }
    }

    /// The effective minimum (guaranteed) resource, by resource type.
    pub fn get_effective_min(&self, id: QueueId) -> &[i64] {
        &self.effective_mins[self.get_index_range(id)]
    }

    pub fn get_effective_max(&self, id: QueueId) -> &[i64] {
        &self.effective_maxes[self.get_index_range(id)]
    }

    pub(crate) fn get_effective_min_resource(&self, id: QueueId) -> Resource {
        self.total.with_amounts(self.get_effective_min(id))
    }

    pub(crate) fn get_effective_max_resource(&self, id: QueueId) -> Resource {
        self.total.with_amounts(self.get_effective_max(id))
    }

    /// The effective minimum as a fraction of the partition. May be NaN.
    pub(crate) fn get_absolute_capacity(&self, id: QueueId) -> f32 {
        self.absolute_capacities[id]
    }

    /// The effective minimum before truncation, to which legacy queue mode applies the children's
    /// percentages.
    pub(crate) fn compute_unrounded_min(&self, id: QueueId, resource_index: usize) -> f64 {
        self.total[resource_index] as f64 * f64::from(self.get_absolute_capacity(id))
    }

    pub(crate) fn get_absolute_max_capacity(&self, id: QueueId) -> f32 {
        self.absolute_max_capacities[id]
    }

    pub(crate) fn get_calculation_step(
        &self,
        id: QueueId,
        resource_index: usize,
    ) -> CalculationStep {
        self.steps[self.get_index_range(id)][resource_index]
    }

    pub(crate) fn has_warning(&self, id: QueueId, warning: QueueUpdateWarning) -> bool {
        self.warnings[id] & (1 << warning as u8) != 0
    }

    pub(crate) fn add_warning(&mut self, id: QueueId, warning: QueueUpdateWarning) {
        self.warnings[id] |= 1 << warning as u8;
    }

    pub(crate) fn set_effective_resource(
        &mut self,
        id: QueueId,
        resource_index: usize,
        minimum: i64,
        maximum: i64,
        step: CalculationStep,
    ) {
        let index = id.index() * self.total.len() + resource_index;
        self.effective_mins[index] = minimum;
        self.effective_maxes[index] = maximum;
        self.steps[index] = step;
    }

    pub(crate) fn assign_partition_total(&mut self, id: QueueId) {
        let step = CalculationStep {
            basis: CalculationBasis::PartitionTotal,
            adjustment: None,
        };
        for resource_index in 0..self.total.len() {
            let total = self.total[resource_index];
            self.set_effective_resource(id, resource_index, total, total, step);
        }
    }

    fn get_index_range(&self, id: QueueId) -> std::ops::Range<usize> {
        id.index() * self.total.len()..(id.index() + 1) * self.total.len()
    }
}

impl CalculationStep {
    /// Whether the queue got less because its siblings overcommit the parent. Rounding alone can
    /// leave the last weighted queue one unit short, which does not count.
    pub(crate) fn is_reduced_by_siblings(self) -> bool {
        let is_weight = matches!(
            self.basis,
            CalculationBasis::Weight | CalculationBasis::WeightOfRemainder
        );
        self.adjustment == Some(CapacityAdjustment::Scaled)
            || (self.adjustment == Some(CapacityAdjustment::ClampedToRemainder) && !is_weight)
    }
}

impl CapacityAdjustment {
    /// The direction in which `exact` was rounded to `amount`. `None` within `f32` precision.
    pub(crate) fn from_rounding(exact: f64, amount: i64) -> Option<Self> {
        let difference = amount as f64 - exact;
        let tolerance = (exact * f64::from(f32::EPSILON)).min(0.75);
        let direction = if difference < 0.0 {
            Self::RoundedDown
        } else {
            Self::RoundedUp
        };
        (difference.abs() > tolerance).then_some(direction)
    }
}
