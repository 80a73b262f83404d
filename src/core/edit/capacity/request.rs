//! The request for a new queue, and the parser of requested capacities. Knows nothing of drafts.

use crate::edit::command::RedistributionMode;
use crate::model::settings::{Acl, MAX_WEIGHT, parse_vector_entries};
use crate::resource::ResourceTypes;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct NewQueueRequest {
    pub name: String,
    /// The capacity on the default partition.
    pub capacity: CapacityRequest,
    /// The capacity on each node label. A first child also gets all of its parent's labels.
    pub labels: Vec<(String, CapacityRequest)>,
    /// The maximum on the default partition. `None` leaves `maximum-capacity` unset.
    pub maximum: Option<CapacityRequest>,
    pub submit_acl: Option<Acl>,
    /// Selects the siblings that the capacity is taken from.
    pub donors: RedistributionMode,
    /// The paths of the siblings whose capacity must not change.
    pub locked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CapacityRequest {
    /// An equal fraction of the parent. Without donors, it is capped at the unassigned capacity.
    EqualShare,
    /// A percentage of the parent.
    Percent(f64),
    Weight(f64),
    /// Amounts by resource index. Omitted resources get the same fraction as the first.
    Amounts(Vec<(usize, i64)>),
}

impl NewQueueRequest {
    /// Requests an equal share of the default partition, taken from the siblings in proportion.
    pub fn from_name(name: &str) -> Self {
        Self {
            name: name.into(),
            capacity: CapacityRequest::EqualShare,
            labels: Vec::new(),
            maximum: None,
            submit_acl: None,
            donors: RedistributionMode::Proportional,
            locked: Vec::new(),
        }
    }

    pub(crate) fn has_label(&self, label: &str) -> bool {
        self.labels
            .iter()
            .any(|(requested_label, _)| requested_label == label)
    }
}

impl CapacityRequest {
    /// Parses `25`, `25%`, `2w`, `500 GB`, `8 GPUs` or `[memory=10Gi,vcores=4]`. Empty text is an
    /// equal share.
    pub fn parse(text: &str, types: &ResourceTypes) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(Self::EqualShare);
        }
        if text.starts_with('[') {
            return parse_vector(text, types);
        }
        if let Some(weight) = text.strip_suffix('w').and_then(parse_number) {
            return validate_range(text, weight, MAX_WEIGHT).map(Self::Weight);
        }
        if let Some(percent) = parse_number(text.trim_suffix('%')) {
            return validate_range(text, percent, 100.0).map(Self::Percent);
        }
        let Some(quantity) = types.parse_quantity(text) else {
            return Err(Error::invalid_value(format!(
                "{text:?} is not a percentage such as 25, a weight such as 2w, \
                 or an amount such as 500 GB"
            )));
        };
        Ok(Self::Amounts(vec![quantity?]))
    }
}

fn parse_number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    number.is_finite().then_some(number)
}

fn validate_range(text: &str, value: f64, maximum: f64) -> Result<f64> {
    if (0.0..=maximum).contains(&value) {
        // The range includes negative zero.
        return Ok(value.abs());
    }
    Err(Error::invalid_value(format!(
        "{text:?} is outside the range from 0 to {maximum}; an amount needs a unit such as GB"
    )))
}

fn parse_vector(text: &str, types: &ResourceTypes) -> Result<CapacityRequest> {
    let mut amounts: Vec<(usize, i64)> = Vec::new();
    for (name, amount_text) in parse_vector_entries(text) {
        let countable_index = types
            .find_index_by_vector_name(name)
            .filter(|&index| index < types.countable_types().len());
        let Some(resource) = countable_index else {
            return Err(Error::invalid_value(format!(
                "{name:?} in {text} is not a resource type"
            )));
        };
        let resource_type = &types[resource];
        let amount = resource_type
            .parse_exact_amount(amount_text, resource_type.unit)
            .map_err(|error| {
                Error::invalid_value(format!("{name}={amount_text} in {text}: {error}"))
            })?;
        if amounts.iter().any(|&(other, _)| other == resource) {
            return Err(Error::invalid_value(format!("{text} lists {name} twice")));
        }
        amounts.push((resource, amount));
    }
    if amounts.len() != text.split(',').count() {
        return Err(Error::invalid_value(format!(
            "{text} is not a resource vector such as [memory=10Gi,vcores=4]"
        )));
    }
    amounts.sort_unstable();
    Ok(CapacityRequest::Amounts(amounts))
}
