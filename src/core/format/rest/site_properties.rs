//! The properties of yarn-site.xml and resource-types.xml that a `/scheduler` response implies.
//!
//! Knows nothing of queue capacities.

use super::element::{ResourceAmounts, ResponseElement};
use super::scheduler::ResponseQueue;
use crate::config::configuration::FileId;
use crate::config::keys::Key;
use crate::format::{ImportSection, PropertyPairs};
use crate::model::settings::ResourceTypeField;

pub(super) struct SiteProperties {
    /// The cluster's maximum allocation, which root inherits.
    pub(crate) maximum_allocation: ResourceAmounts,
    pub(crate) has_preemption: bool,
    pub(crate) has_intra_queue_preemption: bool,
    pub(crate) has_custom_types: bool,
    pub(crate) has_minimum_allocation: bool,
    /// Only the properties that differ from Hadoop's defaults.
    pub(crate) sections: Vec<ImportSection>,
}

impl SiteProperties {
    pub(crate) fn from_queues(queues: &[ResponseQueue]) -> Self {
        let types = list_declared_types(queues);
        let maximum_allocation = find_maximum_allocation(queues, &types);
        let is_false_in_any_queue = |field| {
            queues
                .iter()
                .any(|queue| queue.element.get_child_text(field) == "false")
        };
        let has_preemption = is_false_in_any_queue("preemptionDisabled");
        let has_intra_queue_preemption =
            has_preemption && is_false_in_any_queue("intraQueuePreemptionDisabled");

        let mut writer = SitePropertyWriter::default();
        writer.write_allocation_limits(&maximum_allocation, &types);
        writer.write_custom_types(&types);
        if has_preemption {
            writer.enable_flag(Key::SchedulerMonitorEnabled);
        }
        if has_intra_queue_preemption {
            writer.enable_flag(Key::IntraQueuePreemption);
        }
        Self {
            maximum_allocation,
            has_preemption,
            has_intra_queue_preemption,
            has_custom_types: types.iter().any(|entry| is_custom_type(entry)),
            has_minimum_allocation: has_allocation_limits(&types),
            sections: writer.into_sections(),
        }
    }
}

#[derive(Default)]
struct SitePropertyWriter {
    /// For yarn-site.xml.
    site_pairs: PropertyPairs,
    /// For resource-types.xml.
    type_pairs: PropertyPairs,
}

impl SitePropertyWriter {
    fn write_allocation_limits(&mut self, maximum: &ResourceAmounts, types: &[&ResponseElement]) {
        for (name, &amount) in maximum {
            self.write_allocation_limit(ResourceTypeField::MaximumAllocation, name, amount);
        }
        for entry in types {
            if let Some(amount) = get_minimum_allocation(entry) {
                let name = entry.get_child_text("name");
                self.write_allocation_limit(ResourceTypeField::MinimumAllocation, name, amount);
            }
        }
    }

    fn write_allocation_limit(&mut self, field: ResourceTypeField, type_name: &str, amount: i64) {
        let value = amount.to_string();
        match field.to_scheduler_key(type_name) {
            Some(key) if value != key.info().default => {
                self.site_pairs.push((key.to_global_name(), value));
            }
            None if amount != i64::MAX => {
                self.type_pairs.push((field.format_key(type_name), value));
            }
            _ => {}
        }
    }

    fn write_custom_types(&mut self, types: &[&ResponseElement]) {
        let mut names = Vec::new();
        for entry in types.iter().filter(|entry| is_custom_type(entry)) {
            let name = entry.get_child_text("name");
            let unit = entry.get_child_text("units").into();
            let tags = entry.list_child_texts("tags").join(",");
            self.type_pairs.extend([
                (ResourceTypeField::Unit.format_key(name), unit),
                (ResourceTypeField::Tags.format_key(name), tags),
            ]);
            names.push(name);
        }
        let declaration = (Key::ResourceTypes.to_global_name(), names.join(","));
        self.type_pairs.insert(0, declaration);
    }

    fn enable_flag(&mut self, key: Key) {
        self.site_pairs.push((key.to_global_name(), "true".into()));
    }

    fn into_sections(mut self) -> Vec<ImportSection> {
        self.type_pairs.retain(|(_, value)| !value.is_empty());
        let mut sections = vec![
            ImportSection::new(FileId::SITE, self.site_pairs),
            ImportSection::new(FileId::RESOURCE_TYPES, self.type_pairs),
        ];
        sections.retain(|section| !section.pairs.is_empty());
        sections
    }
}

/// The longest list of resource types in `queues`, preferably one with allocation limits. Hadoop's
/// shared zero resource, which represents an unset amount, has the limits of each type.
fn list_declared_types<'a>(queues: &[ResponseQueue<'a>]) -> Vec<&'a ResponseElement> {
    const RESOURCE_FIELDS: [&str; 3] = [
        "configuredMinResource",
        "configuredMaxResource",
        "effectiveMinResource",
    ];
    let compute_rank = |types: &[&ResponseElement]| (types.len(), has_allocation_limits(types));
    let mut best_types = Vec::new();
    for partition in queues.iter().flat_map(ResponseQueue::list_partitions) {
        for field in RESOURCE_FIELDS {
            let types = partition.list_resource_types(field);
            if compute_rank(&types) > compute_rank(&best_types) {
                best_types = types;
            }
        }
    }
    best_types
}

fn is_custom_type(entry: &ResponseElement) -> bool {
    !["memory-mb", "vcores"].contains(&entry.get_child_text("name"))
}

fn has_allocation_limits(types: &[&ResponseElement]) -> bool {
    types
        .first()
        .is_some_and(|memory| get_minimum_allocation(memory).is_some())
}

fn get_minimum_allocation(entry: &ResponseElement) -> Option<i64> {
    entry
        .parse_child_number("minimumAllocation")
        .filter(|&amount| amount > 0)
}

/// The cluster's maximum allocation is at least that of every queue.
fn find_maximum_allocation(
    queues: &[ResponseQueue],
    types: &[&ResponseElement],
) -> ResourceAmounts {
    let mut maximum = ResourceAmounts::new();
    for entry in types {
        if let Some(amount) = entry.parse_child_number("maximumAllocation")
            && amount != i64::MAX
        {
            maximum.insert(entry.get_child_text("name").into(), amount);
        }
    }
    for queue in queues {
        let queue_maximum = queue.element.read_resource_amounts("maximumAllocation");
        for (name, amount) in queue_maximum.unwrap_or_default() {
            let max_amount = maximum.entry(name).or_default();
            *max_amount = amount.max(*max_amount);
        }
    }
    maximum
}
