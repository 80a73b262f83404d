//! The resource types of a cluster, in the order of Hadoop's resource vectors.
//!
//! Knows nothing of the properties that declare them.

use std::ops::Deref;

use super::unit::Unit;
use super::vector::Resource;
use super::{MEMORY, VCORES};
use crate::base::{display, java};

/// The tag that excludes a type from all arithmetic.
pub const CSI_VOLUME_TAG: &str = "system:csi-volume";
/// The name under which NodeManagers report GPUs.
pub const GPU: &str = "yarn.io/gpu";

/// A type of resource that nodes provide and containers request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceType {
    pub name: String,
    pub unit: Unit,
    /// The minimum amount of a container, and the increment to which requests are rounded up.
    pub minimum_allocation: i64,
    /// The maximum amount that a container may request. `i64::MAX` means unlimited.
    pub maximum_allocation: i64,
    pub tags: Vec<String>,
}

/// Memory, vcores, the other countable types, then CSI volumes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceTypes(Vec<ResourceType>);

/// A name that the cluster does not declare as an external resource.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not declared in yarn.resource-types")]
pub struct UndeclaredTypeError(pub String);

impl ResourceType {
    /// A countable type with no unit and no allocation limits.
    pub fn from_name(name: &str) -> Self {
        Self {
            name: name.into(),
            unit: Unit::One,
            minimum_allocation: 0,
            maximum_allocation: i64::MAX,
            tags: vec![],
        }
    }

    /// A CSI volume type.
    pub fn new_csi_volume(name: &str) -> Self {
        Self {
            tags: vec![CSI_VOLUME_TAG.into()],
            ..Self::from_name(name)
        }
    }

    /// Memory, with Hadoop's default limits.
    pub fn new_memory() -> Self {
        Self {
            unit: Unit::Mebi,
            minimum_allocation: 1024,
            maximum_allocation: 8192,
            ..Self::from_name("memory-mb")
        }
    }

    /// Virtual cores, with Hadoop's default limits.
    pub fn new_vcores() -> Self {
        Self {
            minimum_allocation: 1,
            maximum_allocation: 4,
            ..Self::from_name("vcores")
        }
    }

    /// Whether arithmetic and comparisons take the type into account.
    pub fn is_countable(&self) -> bool {
        !self.tags.iter().any(|tag| tag == CSI_VOLUME_TAG)
    }

    pub fn is_memory(&self) -> bool {
        self.name == "memory-mb"
    }

    /// The name of the type in column headings and messages.
    pub fn display_name(&self) -> &str {
        match self.name.as_str() {
            "memory-mb" => "Memory",
            GPU => "GPUs",
            "yarn.io/fpga" => "FPGAs",
            name => name.rsplit('/').next().unwrap_or(name),
        }
    }

    /// The name of the type in a capacity vector.
    pub(crate) fn vector_name(&self) -> &str {
        if self.is_memory() {
            "memory"
        } else {
            &self.name
        }
    }

    /// Formats `amount` for a message, with memory rounded to GB.
    pub fn format_amount(&self, amount: i64) -> String {
        if self.is_memory() {
            format!("{} GB", display::format_gigabytes(amount))
        } else {
            self.format_exact_amount(amount)
        }
    }

    /// Formats `amount` without rounding: `71,679 MB`, `8 GPUs`, `5 Gi of disk`.
    pub fn format_exact_amount(&self, amount: i64) -> String {
        let number = display::format_integer(amount);
        match (self.name.as_str(), self.unit) {
            ("memory-mb", _) => format!("{number} MB"),
            ("vcores" | GPU, _) if amount == 1 => {
                format!("1 {}", self.display_name().trim_end_matches('s'))
            }
            (_, Unit::One) => format!("{number} {}", self.display_name()),
            (_, unit) => format!("{number} {} of {}", unit.symbol(), self.display_name()),
        }
    }
}

impl ResourceTypes {
    /// Orders the types as Hadoop does. `custom` is in declaration order.
    pub(crate) fn new(
        memory: ResourceType,
        vcores: ResourceType,
        custom: impl IntoIterator<Item = ResourceType>,
    ) -> Self {
        // Hadoop iterates over one `HashMap` of all types, so memory and vcores count toward its
        // size.
        let mut types: Vec<_> = custom.into_iter().chain([memory, vcores]).collect();
        java::sort_in_hash_order(&mut types, |resource_type| &resource_type.name);
        types.sort_by_key(|resource_type| {
            (
                !resource_type.is_memory(),
                resource_type.name != "vcores",
                !resource_type.is_countable(),
            )
        });
        Self(types)
    }

    /// Memory and vcores with their default limits, and `custom`.
    pub fn from_custom_types(custom: impl IntoIterator<Item = ResourceType>) -> Self {
        Self::new(
            ResourceType::new_memory(),
            ResourceType::new_vcores(),
            custom,
        )
    }

    /// The types that arithmetic takes into account.
    pub fn countable_types(&self) -> &[ResourceType] {
        &self[..self.partition_point(ResourceType::is_countable)]
    }

    /// The types besides memory and vcores.
    pub(crate) fn custom_types(&self) -> &[ResourceType] {
        &self[VCORES + 1..]
    }

    pub(crate) fn find_index(&self, name: &str) -> Option<usize> {
        self.iter()
            .position(|resource_type| resource_type.name == name)
    }

    /// The index of a name in a capacity vector, where `memory` is an alias of `memory-mb`.
    pub(crate) fn find_index_by_vector_name(&self, name: &str) -> Option<usize> {
        if name == "memory" {
            Some(MEMORY)
        } else {
            self.find_index(name)
        }
    }

    /// A vector of `amounts`, in the order of the types. Omitted amounts are 0.
    pub fn create_resource(&self, amounts: impl IntoIterator<Item = i64>) -> Resource {
        let padded_amounts = amounts.into_iter().chain(std::iter::repeat(0));
        Resource::new(
            padded_amounts.take(self.len()),
            self.countable_types().len(),
        )
    }

    /// A vector with 0 for every type.
    pub fn create_zero_resource(&self) -> Resource {
        self.create_resource([])
    }

    /// A vector with `i64::MAX` for every type.
    pub fn create_unbounded_resource(&self) -> Resource {
        self.create_resource(std::iter::repeat(i64::MAX))
    }

    pub(crate) fn build_minimum_allocation(&self) -> Resource {
        self.create_resource(
            self.iter()
                .map(|resource_type| resource_type.minimum_allocation),
        )
    }

    pub(crate) fn build_maximum_allocation(&self) -> Resource {
        self.create_resource(
            self.iter()
                .map(|resource_type| resource_type.maximum_allocation),
        )
    }

    /// Sets a resource other than memory and vcores by name, as a client such as Flink does.
    pub fn set_external_resource(
        &self,
        resource: &mut Resource,
        name: &str,
        amount: i64,
    ) -> Result<(), UndeclaredTypeError> {
        match self.find_index(name) {
            Some(index) if index > VCORES => {
                resource[index] = amount;
                Ok(())
            }
            _ => Err(UndeclaredTypeError(name.into())),
        }
    }

    /// The names and amounts of all resources other than memory and vcores.
    pub fn iter_external_resources<'a>(
        &'a self,
        resource: &'a Resource,
    ) -> impl Iterator<Item = (&'a str, i64)> {
        self.iter_named_amounts(resource).skip(VCORES + 1)
    }

    /// Every amount with the name of its type.
    pub(crate) fn iter_named_amounts<'a>(
        &'a self,
        resource: &'a Resource,
    ) -> impl Iterator<Item = (&'a str, i64)> {
        self.iter()
            .map(|resource_type| resource_type.name.as_str())
            .zip(resource.iter().copied())
    }

    /// Formats `resource` for a message. Custom types whose amount is 0 are omitted.
    pub fn format_resource(&self, resource: &Resource) -> String {
        display::format_list(self.format_amounts(resource))
    }

    /// Like [`format_resource`](Self::format_resource), but never truncated, and without unlimited
    /// custom types.
    pub(crate) fn format_untruncated_resource(&self, resource: &Resource) -> String {
        let limited = resource.map_amounts(|amount| if amount == i64::MAX { 0 } else { amount });
        self.format_amounts(&limited).collect::<Vec<_>>().join(", ")
    }

    fn format_amounts(&self, resource: &Resource) -> impl Iterator<Item = String> {
        let displayed = self
            .iter()
            .enumerate()
            .filter(|&(index, _)| index <= VCORES || resource[index] != 0);
        displayed.map(|(index, resource_type)| resource_type.format_exact_amount(resource[index]))
    }
}

impl Default for ResourceTypes {
    fn default() -> Self {
        Self::from_custom_types([])
    }
}

impl Deref for ResourceTypes {
    type Target = [ResourceType];

    fn deref(&self) -> &[ResourceType] {
        &self.0
    }
}
