//! Parses the fields of the Add nodes form into a node group. Knows nothing of the controls.

use std::collections::BTreeMap;

use crate::resource::ResourceType;
use crate::resource::cluster::{NodeGroup, parse_node_count, parse_node_resource_value};

pub const NODE_COUNT_LABEL: &str = "Number of nodes";

#[derive(Clone)]
pub struct NodeFormError {
    /// The label of the invalid field, if the error concerns one field.
    pub field_label: Option<String>,
    pub message: String,
}

impl NodeFormError {
    fn from_field(field_label: &str, message: &str) -> Self {
        Self {
            field_label: Some(field_label.into()),
            message: format!("{field_label}: {message}."),
        }
    }
}

pub fn format_node_amount_label(resource_type: &ResourceType) -> String {
    format!("{} of each node", resource_type.display_name())
}

pub fn parse_node_group(
    types: &[ResourceType],
    texts_by_label: &BTreeMap<String, String>,
) -> Result<NodeGroup, NodeFormError> {
    let get_text = |label: &str| texts_by_label.get(label).map_or("", |text| text.trim());
    let count = parse_node_count(get_text(NODE_COUNT_LABEL))
        .map_err(|error| NodeFormError::from_field(NODE_COUNT_LABEL, &error.to_message()))?;
    if count == 0 {
        return Err(NodeFormError::from_field(
            NODE_COUNT_LABEL,
            "type a number above 0",
        ));
    }
    let mut group = NodeGroup::new(count, 0, 0);
    for resource_type in types {
        let label = format_node_amount_label(resource_type);
        let is_required = group.resources.contains_key(&resource_type.name);
        if is_required || !get_text(&label).is_empty() {
            let amount = parse_node_resource_value(resource_type, get_text(&label))
                .map_err(|error| NodeFormError::from_field(&label, &error.to_message()))?;
            group.resources.insert(resource_type.name.clone(), amount);
        }
    }
    Ok(group)
}
