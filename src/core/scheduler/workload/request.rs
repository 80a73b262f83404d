//! A request for containers of one size, and its normalization (`SchedulerUtils`).
//!
//! Knows nothing of the framework that makes the request.

use std::collections::BTreeMap;

use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::resource::{Resource, ResourceType, ResourceTypes, Unit};

/// The limit for each resource in one container. The sum over a million such containers fits in an
/// `i64`.
pub(crate) const MAX_AMOUNT: i64 = 1 << 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContainerRequest {
    pub count: u32,
    /// `None` selects the queue's default node label expression.
    pub label: Option<String>,
    /// Amounts by resource type name, in the type's unit unless `units` has an entry.
    pub resources: BTreeMap<String, i64>,
    /// The unit of each amount that overrides its type's unit.
    pub(crate) units: BTreeMap<String, Unit>,
}

impl Default for ContainerRequest {
    fn default() -> Self {
        Self::new(1, 1024, 1)
    }
}

impl ContainerRequest {
    pub(crate) fn new(count: u32, memory_mb: i64, vcores: i64) -> Self {
        Self {
            count,
            label: None,
            resources: [("memory-mb".into(), memory_mb), ("vcores".into(), vcores)].into(),
            units: BTreeMap::new(),
        }
    }

    pub fn memory_mb(&self) -> i64 {
        self.resources.get("memory-mb").copied().unwrap_or(0)
    }

    /// `unit` is `None` for the unit that the type declares.
    pub(crate) fn set_amount(&mut self, resource_type: &str, amount: i64, unit: Option<Unit>) {
        self.resources.insert(resource_type.into(), amount);
        match unit {
            Some(unit) => self.units.insert(resource_type.into(), unit),
            None => self.units.remove(resource_type),
        };
    }

    /// Parses digits, then optionally a space and one of Hadoop's unit symbols
    /// (`ResourceUtils.RESOURCE_REQUEST_VALUE_PATTERN`).
    pub(crate) fn parse_amount(text: &str) -> Option<(i64, Option<Unit>)> {
        let suffix = text.trim_start_matches(|character: char| character.is_ascii_digit());
        let amount = text[..text.len() - suffix.len()].parse().ok()?;
        match suffix.trim_prefix(' ') {
            "" => Some((amount, None)),
            symbol => Some((amount, Some(Unit::parse(symbol)?))),
        }
    }

    /// Omits the resource types that are not in `types`.
    pub(crate) fn to_resource(&self, types: &ResourceTypes) -> Resource {
        types.create_resource(
            types
                .iter()
                .map(|resource_type| self.convert_amount(resource_type)),
        )
    }

    pub(crate) fn list_undeclared_types<'a>(
        &'a self,
        types: &'a ResourceTypes,
    ) -> impl Iterator<Item = &'a str> {
        self.resources
            .keys()
            .map(String::as_str)
            .filter(|name| types.find_index(name).is_none())
    }

    /// The resource of a container that is allocated for this request in `queue`.
    pub(crate) fn normalize_resource(
        &self,
        analysis: &Analysis,
        queue: Option<QueueId>,
    ) -> Resource {
        let settings = &analysis.settings;
        let minimum_allocation = settings.types.build_minimum_allocation();
        settings.globals.calculator.normalize_request(
            &self.to_resource(&settings.types),
            &minimum_allocation,
            &resolve_maximum_allocation(analysis, queue),
            &minimum_allocation,
        )
    }

    /// The request's label, or else the default label of `queue`. Empty for the default partition.
    pub(crate) fn resolve_label<'a>(
        &'a self,
        analysis: &'a Analysis,
        queue: Option<QueueId>,
    ) -> &'a str {
        if let Some(label) = &self.label {
            return label;
        }
        let default_label = queue.and_then(|id| analysis.settings.resolve_default_label(id));
        default_label.map_or("", |(_, label)| label)
    }

    /// The requested amount of `resource_type`, in the unit that the type declares.
    fn convert_amount(&self, resource_type: &ResourceType) -> i64 {
        let amount = self
            .resources
            .get(&resource_type.name)
            .copied()
            .unwrap_or(0);
        let Some(unit) = self.units.get(&resource_type.name) else {
            return amount;
        };
        unit.convert_amount(amount, resource_type.unit)
            .map_or(MAX_AMOUNT, |converted| converted.min(MAX_AMOUNT))
    }
}

/// The maximum allocation of `queue` if it is a leaf, and otherwise that of the cluster.
pub(super) fn resolve_maximum_allocation(analysis: &Analysis, queue: Option<QueueId>) -> Resource {
    match queue {
        Some(id) if analysis.tree()[id].is_leaf() => analysis.compute_maximum_allocation(id),
        _ => analysis.compute_cluster_maximum_allocation(),
    }
}
