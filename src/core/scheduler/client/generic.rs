//! Jobs that state their requests directly, with no framework.
//!
//! A key is `am` or a group number from 1, a dot, and `count`, `label` or `resource.TYPE`.

use super::reader::SettingsReader;
use super::sizing::{ContainerRole, FormField};
use super::{
    AmFailure, ClusterView, ContainerGroup, FrameworkClient, MemorySetting, ResourceDemand,
    set_property,
};
use crate::config::PropertyMap;
use crate::config::keys::Key;
use crate::resource::{ResourceType, Unit};
use crate::scheduler::admission::{Rejection, RejectionReason};
use crate::scheduler::workload::ContainerRequest;
use crate::{Error, Result};

const AM_PREFIX: &str = "am";
const UNMANAGED_AM: &str = "am.unmanaged";

pub(crate) struct GenericClient;

impl FrameworkClient for GenericClient {
    fn compute_demand(&self, settings: SettingsReader) -> Result<ResourceDemand> {
        let mut demand = ResourceDemand::default();
        if !settings.is_enabled(UNMANAGED_AM) {
            let request = read_request(settings, AM_PREFIX, 1)?;
            demand.am = Some(ContainerGroup::new("ApplicationMaster", request));
        }
        for number in list_group_numbers(settings) {
            let request = read_request(settings, &number.to_string(), 0)?;
            demand
                .groups
                .push(ContainerGroup::new("container", request));
        }
        Ok(demand)
    }

    fn check_submission(
        &self,
        _: SettingsReader,
        demand: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), Rejection> {
        check_resource_types(demand.am.as_slice(), view)
    }

    fn check_am_startup(
        &self,
        _: SettingsReader,
        demand: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), AmFailure> {
        check_resource_types(&demand.groups, view).map_err(AmFailure::new_nonfatal)
    }

    fn affects_requests(&self, key: &str) -> bool {
        let Some((prefix, field)) = key.split_once('.') else {
            return false;
        };
        let is_field = matches!(field, "count" | "label") || field.starts_with("resource.");
        let is_group = prefix == AM_PREFIX || prefix.parse::<u32>().is_ok();
        key == UNMANAGED_AM || (is_field && is_group)
    }

    fn get_memory_setting(&self, settings: SettingsReader, role: ContainerRole) -> MemorySetting {
        let prefix = match role {
            ContainerRole::Am => AM_PREFIX.into(),
            ContainerRole::Group(index) => list_group_numbers(settings)
                .get(index)
                .map_or_default(u32::to_string),
        };
        MemorySetting {
            key: format!("{prefix}.resource.memory-mb"),
            suffix: "",
        }
    }

    fn queue_key(&self) -> Option<&'static str> {
        None
    }

    fn example_settings(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("am.resource.memory-mb", "2048"),
            ("am.resource.vcores", "1"),
            ("1.count", "10"),
            ("1.resource.memory-mb", "4096"),
            ("1.resource.vcores", "1"),
        ]
    }

    /// The last field is the count of a group that does not exist yet. Setting it adds the group.
    fn list_form_fields(
        &self,
        settings: SettingsReader,
        custom_types: &[ResourceType],
    ) -> Vec<FormField> {
        let mut fields = vec![
            FormField::new("am.resource.memory-mb", "AM memory, MB", "0"),
            FormField::new("am.resource.vcores", "AM vcores", "0"),
            FormField::new("am.label", "AM label", "queue default"),
            FormField::new(UNMANAGED_AM, "Unmanaged AM", "false").with_choices(&["false", "true"]),
        ];
        let numbers = list_group_numbers(settings);
        for &number in &numbers {
            let resource_key = |name: &str| format!("{number}.resource.{name}");
            fields.push(create_count_field(number));
            fields.push(FormField::new(
                &resource_key("memory-mb"),
                "Memory, MB",
                "0",
            ));
            fields.push(FormField::new(&resource_key("vcores"), "vcores", "0"));
            for resource_type in custom_types {
                let key = resource_key(&resource_type.name);
                fields.push(FormField::from_resource_type(&key, resource_type));
            }
            let label_key = format!("{number}.label");
            fields.push(FormField::new(&label_key, "Label", "queue default"));
        }
        let next_number = numbers.last().map_or(1, |last| last.saturating_add(1));
        fields.push(create_count_field(next_number));
        fields
    }

    /// A new group gets a default size. A group with neither a count nor memory is removed.
    fn set_field(&self, properties: &mut PropertyMap, field: &FormField, text: &str) {
        let prefix = field.key.split_inclusive('.').next().unwrap_or_default();
        let is_new_group = !properties.keys().any(|key| key.starts_with(prefix));
        set_property(properties, &field.key, text);
        if prefix.trim_suffix('.') == AM_PREFIX {
            return;
        }
        let memory_key = format!("{prefix}resource.memory-mb");
        let has_count = properties.contains_key(&format!("{prefix}count"));
        if !has_count && !properties.contains_key(&memory_key) {
            properties.retain(|key, _| !key.starts_with(prefix));
        } else if is_new_group {
            properties.insert(memory_key, "1024".into());
            properties.insert(format!("{prefix}resource.vcores"), "1".into());
        }
    }
}

/// `am` is `None` for an unmanaged ApplicationMaster.
pub(crate) fn build_request_properties<'a>(
    am: Option<&ContainerRequest>,
    groups: impl Iterator<Item = &'a ContainerRequest>,
) -> PropertyMap {
    let mut properties = PropertyMap::new();
    match am {
        Some(request) => write_request(&mut properties, AM_PREFIX, request),
        None => set_property(&mut properties, UNMANAGED_AM, "true"),
    }
    for (index, request) in groups.enumerate() {
        let prefix = (index + 1).to_string();
        properties.insert(format!("{prefix}.count"), request.count.to_string());
        write_request(&mut properties, &prefix, request);
    }
    properties
}

/// YARN's client library throws if a request has a resource type that the ResourceManager does not
/// declare.
pub(crate) fn check_resource_types(
    groups: &[ContainerGroup],
    view: ClusterView,
) -> Result<(), Rejection> {
    let types = &view.analysis.settings.types;
    for group in groups {
        if let Some(name) = group.request.list_undeclared_types(types).next() {
            let message = format!(
                "The {} requests {name}, which the cluster does not declare.",
                group.container_term
            );
            let rejection = Rejection::new(RejectionReason::UndeclaredType, message);
            return Err(rejection.with_key(Key::ResourceTypes.name()));
        }
    }
    Ok(())
}

fn create_count_field(group_number: u32) -> FormField {
    let title = match group_number {
        1 => "Containers",
        _ => "More containers",
    };
    FormField::new(&format!("{group_number}.count"), title, "0").with_row_break()
}

fn write_request(properties: &mut PropertyMap, prefix: &str, request: &ContainerRequest) {
    if let Some(label) = &request.label {
        properties.insert(format!("{prefix}.label"), label.clone());
    }
    for (name, amount) in &request.resources {
        let unit = request.units.get(name).map_or("", |unit| unit.symbol());
        properties.insert(
            format!("{prefix}.resource.{name}"),
            format!("{amount}{unit}"),
        );
    }
}

fn list_group_numbers(settings: SettingsReader) -> Vec<u32> {
    let mut numbers = Vec::new();
    for key in settings.keys() {
        if let Some((prefix, _)) = key.split_once('.')
            && let Ok(number) = prefix.parse()
        {
            numbers.push(number);
        }
    }
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

fn read_request(
    settings: SettingsReader,
    prefix: &str,
    default_count: u32,
) -> Result<ContainerRequest> {
    let count = match settings.get_trimmed_value(&format!("{prefix}.count")) {
        Some(text) => parse_container_count(text)?,
        None => default_count,
    };
    let mut request = ContainerRequest {
        count,
        label: settings
            .get_raw_value(&format!("{prefix}.label"))
            .map(Into::into),
        resources: Default::default(),
        units: Default::default(),
    };
    let resource_prefix = format!("{prefix}.resource.");
    for (key, text) in settings.properties() {
        if let Some(type_name) = key.strip_prefix(&resource_prefix) {
            let (amount, unit) = parse_resource_amount(type_name, text)?;
            request.set_amount(type_name, amount, unit);
        }
    }
    Ok(request)
}

fn parse_container_count(text: &str) -> Result<u32> {
    let count = ResourceType::from_name("containers").parse_exact_amount(text, Unit::One)?;
    u32::try_from(count).map_err(|_| Error::invalid_job(format!("{text} containers are too many")))
}

/// The unit is `None` if the amount is in the unit of the resource type `type_name`.
fn parse_resource_amount(type_name: &str, text: &str) -> Result<(i64, Option<Unit>)> {
    if let Ok(amount) = text.parse() {
        return Ok((amount, None));
    }
    if type_name == "memory-mb" {
        let memory_mb = ResourceType::new_memory().parse_exact_amount(text, Unit::Mebi)?;
        return Ok((memory_mb, None));
    }
    if let Some(amount_with_unit) = ContainerRequest::parse_amount(text) {
        return Ok(amount_with_unit);
    }
    let amount = ResourceType::from_name(type_name).parse_exact_amount(text, Unit::One)?;
    Ok((amount, None))
}
