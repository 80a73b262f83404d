//! Parses the value of one element of an allocation file, with Hadoop's validation.
//!
//! Knows nothing of the queue hierarchy.

use roxmltree::Node;

use super::allocations::SchedulingPolicy;
use super::resource_value::FairResourceValue;
use crate::base::java;
use crate::model::validation::fair_policies::{POLICY_PACKAGE, is_custom_policy};
use crate::resource::ResourceTypes;
use crate::{Error, ErrorKind, Result};

const POLICY_CLASSES: [(SchedulingPolicy, &str); 3] = [
    (SchedulingPolicy::Fair, "FairSharePolicy"),
    (SchedulingPolicy::Dominant, "DominantResourceFairnessPolicy"),
    (SchedulingPolicy::Fifo, "FifoPolicy"),
];

pub(super) fn build_startup_error(element: Node, cause: &str) -> Error {
    let message = format!("the Fair Scheduler does not start on this file: {cause}");
    attach_position(element, Error::new(ErrorKind::RejectedByHadoop(message)))
}

pub(super) fn attach_position(element: Node, error: Error) -> Error {
    error.with_position_after(&element.document().input_text()[..element.range().start])
}

/// The text before the first child element.
pub(super) fn read_element_text(element: Node) -> Result<String> {
    let text: String = element
        .children()
        .take_while(|node| !node.is_element())
        .filter(Node::is_text)
        .filter_map(|node| node.text())
        .collect();
    if text.is_empty() {
        let cause = format!("<{}> is empty", element.tag_name().name());
        return Err(build_startup_error(element, &cause));
    }
    Ok(text)
}

pub(super) fn parse_integer(element: Node) -> Result<i32> {
    parse_element(element, |text| {
        text.parse().map_err(|_| "must be an integer".into())
    })
}

pub(super) fn parse_float(element: Node) -> Result<f32> {
    parse_element(element, |text| {
        java::parse_float(text).ok_or_else(|| "must be a number".into())
    })
}

/// `default_amount` is the amount of a resource type that the value omits.
pub(super) fn parse_resource_value(
    element: Node,
    default_amount: i64,
    types: &ResourceTypes,
) -> Result<FairResourceValue> {
    parse_element(element, |text| {
        FairResourceValue::parse(text, default_amount, types)
    })
}

/// A custom policy class is treated as the fair policy.
pub(super) fn parse_policy(element: Node) -> Result<SchedulingPolicy> {
    parse_element(element, |text| {
        if is_custom_policy(text) {
            return Ok(SchedulingPolicy::Fair);
        }
        for (policy, class_name) in POLICY_CLASSES {
            if text.eq_ignore_ascii_case(policy.name())
                || text.strip_prefix(POLICY_PACKAGE) == Some(class_name)
            {
                return Ok(policy);
            }
        }
        Err("must be fair, drf or fifo".into())
    })
}

/// Checks that Hadoop can parse an element whose value the conversion does not use.
pub(super) fn validate_element(element: Node) -> Result<()> {
    let tag = element.tag_name().name();
    if tag.ends_with("Timeout") {
        parse_element(element, |text| {
            text.parse::<i64>().map_err(|_| "must be an integer".into())
        })?;
    } else if tag.ends_with("Threshold") {
        parse_float(element)?;
    } else {
        read_element_text(element)?;
    }
    Ok(())
}

/// An error of `parse` completes a sentence whose subject is the element.
fn parse_element<T>(element: Node, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T> {
    let text = read_element_text(element)?;
    let value = java::trim_whitespace(&text);
    parse(value).map_err(|requirement| {
        let tag = element.tag_name().name();
        build_startup_error(element, &format!("<{tag}> is {value:?}, but {requirement}"))
    })
}
