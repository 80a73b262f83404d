//! Parses and formats the form fields of a node group. A value is never rounded.
//!
//! Knows nothing of the page.

use crate::base::display::format_decimal;
use crate::resource::types::ResourceType;
use crate::resource::unit::Unit;
use crate::{Error, Result};

pub fn parse_node_count(text: &str) -> Result<u32> {
    text.trim()
        .parse()
        .map_err(|_| Error::invalid_value("type a whole number of nodes"))
}

/// One node's amount of `resource_type`, in the type's unit. Memory without a unit is in GB.
pub fn parse_node_resource_value(resource_type: &ResourceType, text: &str) -> Result<i64> {
    let default_unit = if resource_type.is_memory() {
        Unit::Gibi
    } else {
        resource_type.unit
    };
    let amount = resource_type.parse_exact_amount(text, default_unit)?;
    // The ResourceManager rejects the registration of such a node.
    if amount == 0 && (resource_type.is_memory() || resource_type.name == "vcores") {
        return Err(Error::invalid_value(format!(
            "a node's {} must be more than 0",
            resource_type.display_name().to_lowercase()
        )));
    }
    Ok(amount)
}

/// The inverse of [`parse_node_resource_value`].
pub fn format_node_amount(resource_type: &ResourceType, amount: i64) -> String {
    // 1/8 GB is the smallest increment that three decimals represent exactly.
    const INCREMENT_MB: i64 = 128;
    if !resource_type.is_memory() {
        amount.to_string()
    } else if amount % INCREMENT_MB == 0 {
        format_decimal(amount as f64 / 1024.0, 3)
    } else {
        format!("{amount} MB")
    }
}
