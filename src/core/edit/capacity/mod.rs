//! Commands that write `capacity` and `maximum-capacity`. They never change the queue tree.
//!
//! A share is a queue's configured capacity for one resource. Its type is percentage, weight or
//! absolute, and a `capacity_mode` parameter is a share of which only the type matters. A guarantee
//! is the effective minimum resource that Hadoop computes from the shares.

mod assignment;
mod conversion;
mod fractions;
mod guarantee;
mod guarantee_fit;
mod maximum;
mod rebalance;
mod request;
mod rounding;
mod serialization;
mod share;
mod sibling_group;
mod siblings;
mod value_search;

pub use request::{CapacityRequest, NewQueueRequest};
pub use sibling_group::SiblingGroup;

pub(crate) use serialization::format_absolute_resource;

pub(super) use assignment::CapacityAssignment;
pub(super) use conversion::{ConversionPrecision, convert_subtree, set_legacy_mode};
pub(super) use fractions::{compute_parent_fractions, compute_partition_fraction};
pub(super) use guarantee::{assign_unused_label, set_guarantee};
pub(super) use guarantee_fit::fit_child_capacities;
pub(super) use maximum::{set_maximum, set_requested_maximum, write_target_maximum};
pub(super) use rebalance::rebalance_children;
pub(super) use rounding::{
    RoundingTolerance, convert_share_to_decimal, round_up_to_shortest_decimal,
    round_value_within_tolerance, round_values_preserving_sum,
};
pub(super) use serialization::format_capacity;
pub(super) use share::{clamp_absolute_memory, convert_share, set_share, write_shares};
pub(super) use sibling_group::RedistributionOptions;
pub(super) use siblings::{
    compute_absolute_ratio, rebalance_siblings, resize_queue, scale_absolute_children,
    transfer_capacity,
};
pub(super) use value_search::{find_shortest_decimal, is_within_precision, report_inexact_amount};
