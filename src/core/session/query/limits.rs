//! The limits that apply to one queue on one partition.

use super::QueueContext;
use crate::base::display::format_integer;
use crate::config::keys::Key;
use crate::resource::{Resource, ResourceTypes, VCORES};
use crate::scheduler::explain::IdleQueueLimits;
use crate::scheduler::workload::ContainerRequest;

/// The default AM size of a Spark driver and of a Flink JobManager.
const DEFAULT_AM_MEMORY_MB: i64 = 2048;

const AM_LIMIT_KEYS: &[Key] = &[Key::MaximumAmResourcePercent];
const USER_LIMIT_KEYS: &[Key] = &[Key::UserLimitFactor, Key::MinimumUserLimitPercent];

#[derive(Clone, PartialEq)]
pub struct LimitRow {
    pub title: &'static str,
    /// The keys that configure the limit.
    pub keys: &'static [Key],
    pub value: String,
    pub tooltip: Option<String>,
}

pub fn build_limit_rows(queue: QueueContext) -> Vec<LimitRow> {
    let QueueContext {
        analysis,
        partition,
        id,
    } = queue;
    let types = &analysis.settings.types;
    let has_nodes = !partition.total.is_zero();
    let label_access = analysis.settings.resolve_label_access(id);
    // A queue can have a guarantee on a partition that it cannot access, and then keeps its limits.
    let is_excluded = !label_access.allows_label(&partition.label)
        && partition
            .get_effective_min(id)
            .iter()
            .all(|&amount| amount == 0);
    let has_partition_limits = has_nodes && !is_excluded;
    let mut rows = Vec::new();
    if is_excluded {
        rows.push(LimitRow {
            title: "Partition",
            keys: &[Key::AccessibleNodeLabels],
            value: format!("No access to {}", partition.label),
            tooltip: None,
        });
    }
    if has_partition_limits {
        let effective_max = partition.get_effective_max_resource(id);
        rows.push(LimitRow::from_resource(
            "Maximum",
            &[Key::MaximumCapacity],
            &effective_max,
            types,
            &|_| true,
        ));
    }
    if !analysis.tree()[id].is_leaf() {
        return rows;
    }
    if has_partition_limits {
        rows.extend(build_user_and_am_rows(queue));
    }
    let maximum_allocation = analysis.compute_maximum_allocation(id);
    let application_limits = analysis.compute_application_limits(id);
    rows.extend([
        LimitRow::from_resource(
            "Maximum allocation",
            &[Key::MaximumAllocation],
            &maximum_allocation,
            types,
            &|_| true,
        ),
        LimitRow::from_count(
            "Maximum applications",
            &[Key::MaximumApplications],
            application_limits.per_queue,
        ),
        LimitRow::from_count(
            "Maximum applications per user",
            &[
                Key::MaximumApplications,
                Key::UserLimitFactor,
                Key::MinimumUserLimitPercent,
            ],
            application_limits.per_user,
        ),
    ]);
    rows
}

fn build_user_and_am_rows(queue: QueueContext) -> [LimitRow; 4] {
    let QueueContext {
        analysis,
        partition,
        id,
    } = queue;
    let settings = &analysis.settings;
    let is_enforced = |index| settings.globals.calculator.enforces_type(index);
    let build_row = |title, keys, resource: &Resource| {
        LimitRow::from_resource(title, keys, resource, &settings.types, &is_enforced)
    };
    let am_request = ContainerRequest::new(1, DEFAULT_AM_MEMORY_MB, 1);
    let limits = IdleQueueLimits::new(analysis, id, partition, &am_request);
    let am_limit = analysis.compute_am_limit(id, partition);
    let idle_count = format_integer(limits.am_counts.idle_cluster);
    let full_count = format_integer(limits.am_counts.full_cluster);
    let per_user_count = format_integer(limits.am_counts.single_user);
    let am_resource = settings.format_enforced_resource(&limits.am_resource);
    [
        build_row("User limit", USER_LIMIT_KEYS, &limits.user_limit),
        build_row("AM limit, idle cluster", AM_LIMIT_KEYS, &am_limit),
        build_row(
            "AM limit, full cluster",
            AM_LIMIT_KEYS,
            &limits.full_cluster_am_limit,
        ),
        LimitRow {
            title: "Concurrent applications (2 GB AM)",
            keys: AM_LIMIT_KEYS,
            value: format!(
                "{idle_count} on an idle cluster, {full_count} on a full one, \
                {per_user_count} per user"
            ),
            tooltip: Some(format!("Each ApplicationMaster uses {am_resource}")),
        },
    ]
}

impl LimitRow {
    /// `is_visible` selects resource types by index.
    fn from_resource(
        title: &'static str,
        keys: &'static [Key],
        resource: &Resource,
        types: &ResourceTypes,
        is_visible: &dyn Fn(usize) -> bool,
    ) -> Self {
        let mut amounts = Vec::new();
        let entries = types.countable_types().iter().zip(resource.iter());
        for (index, (resource_type, &amount)) in entries.enumerate() {
            // A custom resource type is omitted if it is zero or unlimited.
            let is_relevant = index <= VCORES || (1..i64::MAX).contains(&amount);
            if is_visible(index) && is_relevant {
                amounts.push(resource_type.format_amount(amount).replace(' ', "\u{a0}"));
            }
        }
        Self {
            title,
            keys,
            value: amounts.join(" · "),
            tooltip: Some(types.format_resource(resource)),
        }
    }

    fn from_count(title: &'static str, keys: &'static [Key], count: i32) -> Self {
        Self {
            title,
            keys,
            value: format_integer(count.into()),
            tooltip: None,
        }
    }
}
