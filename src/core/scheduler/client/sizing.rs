//! A job's framework settings, the requests that they produce, and the form fields that edit them.
//!
//! Knows nothing of any one framework's keys.

use std::borrow::Cow;

use super::reader::SettingsReader;
use super::{Framework, ResourceDemand, generic};
use crate::base::bisection::find_partition_point;
use crate::base::input_limits;
use crate::config::PropertyMap;
use crate::resource::{GPU, ResourceType, ResourceTypes};
use crate::scheduler::workload::MAX_AMOUNT;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct JobSizing {
    framework: Framework,
    properties: PropertyMap,
    demand: ResourceDemand,
}

/// The ApplicationMaster, or an index into [`ResourceDemand::groups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContainerRole {
    Am,
    Group(usize),
}

/// A sizing with one memory setting changed.
#[derive(Clone, Debug, PartialEq)]
pub struct MemoryResize {
    pub sizing: JobSizing,
    pub key: String,
    pub(crate) value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FormField {
    pub key: String,
    pub title: String,
    /// The default, shown while the field is empty.
    pub placeholder: String,
    /// Empty for free text.
    pub choices: &'static [&'static str],
    /// The custom resource type whose amount the field sets, if any.
    pub resource_type: Option<String>,
    pub starts_row: bool,
}

impl JobSizing {
    pub fn new(framework: Framework, properties: PropertyMap) -> Result<Self> {
        let demand = framework
            .client()
            .compute_demand(SettingsReader(&properties))?;
        input_limits::CONTAINER_GROUPS.check_count(demand.groups.len())?;
        for (name, amount) in demand
            .iter_requests()
            .flat_map(|request| &request.resources)
        {
            if !(0..=MAX_AMOUNT).contains(amount) {
                return Err(Error::invalid_job(format!(
                    "a job requests {amount} of {name}, which must be from 0 to {MAX_AMOUNT}"
                )));
            }
        }
        Ok(Self {
            framework,
            properties,
            demand,
        })
    }

    pub(crate) fn create_example(framework: Framework) -> Result<Self> {
        let settings = framework.client().example_settings();
        let properties = settings
            .iter()
            .map(|&(key, value)| (key.into(), value.into()))
            .collect();
        Self::new(framework, properties)
    }

    pub fn framework(&self) -> Framework {
        self.framework
    }

    pub fn properties(&self) -> &PropertyMap {
        &self.properties
    }

    pub fn demand(&self) -> &ResourceDemand {
        &self.demand
    }

    /// The demand with `default_am_label` applied, unless the ApplicationMaster requests a label.
    pub(crate) fn resolve_demand(&self, default_am_label: Option<&str>) -> Cow<'_, ResourceDemand> {
        let mut demand = Cow::Borrowed(&self.demand);
        let (Some(label), Some(am)) = (default_am_label, &self.demand.am) else {
            return demand;
        };
        let settings = SettingsReader(&self.properties);
        let uses_default = self.framework.client().inherits_am_label(settings)
            || am.request.label.as_ref().is_none_or(String::is_empty);
        if uses_default && let Some(am) = &mut demand.to_mut().am {
            am.request.label = Some(label.into());
        }
        demand
    }

    /// Conversion to a generic job keeps the requests. Any other `framework` starts from its
    /// example settings.
    pub fn to_framework(&self, framework: Framework) -> Result<Self> {
        if framework == self.framework {
            return Ok(self.clone());
        }
        if framework != Framework::Generic {
            return Self::create_example(framework);
        }
        let am = self.demand.am.as_ref().map(|am| &am.request);
        let groups = self.demand.groups.iter().map(|group| &group.request);
        Self::new(framework, generic::build_request_properties(am, groups))
    }

    pub fn list_form_fields(&self, types: &ResourceTypes) -> Vec<FormField> {
        let mut custom_types = types.custom_types().to_vec();
        let mut add_type = |name: &str| {
            if custom_types.iter().all(|known| known.name != name) {
                custom_types.push(ResourceType::from_name(name));
            }
        };
        for group in &self.demand.groups {
            for name in group.request.list_undeclared_types(types) {
                add_type(name);
            }
        }
        if self.framework != Framework::Generic && types.find_index(GPU).is_none() {
            add_type(GPU);
        }
        let settings = SettingsReader(&self.properties);
        self.framework
            .client()
            .list_form_fields(settings, &custom_types)
    }

    /// The settings that have no form field.
    pub fn list_additional_settings(&self, types: &ResourceTypes) -> PropertyMap {
        let mut properties = self.properties.clone();
        for field in self.list_form_fields(types) {
            properties.remove(&field.key);
        }
        properties
    }

    /// Empty `text` restores the default.
    pub fn with_field(&self, field: &FormField, text: &str) -> Result<Self> {
        let mut properties = self.properties.clone();
        self.framework
            .client()
            .set_field(&mut properties, field, text.trim());
        Self::new(self.framework, properties)
    }

    /// Empty `value` removes the setting. A `key` that does not affect the requests is rejected, as
    /// its value may be a password.
    pub fn with_setting(&self, key: &str, value: &str) -> Result<Self> {
        let key = key.trim();
        let value = value.trim();
        if !value.is_empty() && self.framework.client().queue_key() == Some(key) {
            return Err(Error::invalid_job(format!(
                "{key} is set with the job's Queue field"
            )));
        }
        if !value.is_empty() && !self.framework.client().affects_requests(key) {
            return Err(Error::invalid_job(format!(
                "{key} does not affect what a {} job requests",
                self.framework.title()
            )));
        }
        let mut properties = self.properties.clone();
        super::set_property(&mut properties, key, value);
        Self::new(self.framework, properties)
    }

    /// Sets the memory setting to the largest value with which `role` requests at most
    /// `max_memory_mb`. `None` if there is no such value.
    pub fn resize_memory(&self, role: ContainerRole, max_memory_mb: i64) -> Option<MemoryResize> {
        let settings = SettingsReader(&self.properties);
        let setting = self.framework.client().get_memory_setting(settings, role);
        let resize_to = |amount: i64| {
            let value = format!("{amount}{}", setting.suffix);
            let sizing = self.with_setting(&setting.key, &value).ok()?;
            Some(MemoryResize {
                sizing,
                key: setting.key.clone(),
                value,
            })
        };
        // A value that the client cannot parse counts as too small, not too large.
        let is_within_limit = |amount| {
            resize_to(amount)
                .and_then(|resize| resize.sizing.get_memory_mb(role))
                .is_none_or(|memory_mb| memory_mb <= max_memory_mb)
        };
        let largest_amount = find_partition_point(1..max_memory_mb + 1, is_within_limit) - 1;
        if largest_amount <= 0 {
            return None;
        }
        resize_to(largest_amount).filter(|resize| resize.sizing.get_memory_mb(role).is_some())
    }

    fn get_memory_mb(&self, role: ContainerRole) -> Option<i64> {
        Some(self.demand.get_group(role)?.request.memory_mb())
    }
}

impl FormField {
    pub(crate) fn new(key: &str, title: &str, placeholder: &str) -> Self {
        Self {
            key: key.into(),
            title: title.into(),
            placeholder: placeholder.into(),
            choices: &[],
            resource_type: None,
            starts_row: false,
        }
    }

    pub(crate) fn from_resource_type(key: &str, resource_type: &ResourceType) -> Self {
        Self {
            resource_type: Some(resource_type.name.clone()),
            ..Self::new(key, resource_type.display_name(), "0")
        }
    }

    pub(crate) fn with_choices(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }

    /// Starts a new row of the form with this field.
    pub(crate) fn with_row_break(self) -> Self {
        Self {
            starts_row: true,
            ..self
        }
    }
}
