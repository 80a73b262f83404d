//! Rejects a capacity request that cannot be met, and names the shortfall. Writes nothing.

use super::{CapacityAssignment, EPSILON};
use crate::base::display::{format_label_suffix, format_percent};
use crate::edit::command::RedistributionMode;
use crate::model::capacity::PartitionResources;
use crate::model::settings::MAX_WEIGHT;
use crate::resource::MEMORY;
use crate::{Error, Result};

impl CapacityAssignment<'_> {
    pub(super) fn validate_available_share(
        &self,
        resource: usize,
        value: f64,
        request_text: &str,
    ) -> Result<()> {
        let available = self.compute_available_share(resource);
        if value <= available + EPSILON {
            return Ok(());
        }
        let parent_value = self.convert_fraction_to_value(resource, 1.0);
        let mut available_text = format_percent(available / parent_value);
        if resource != MEMORY {
            available_text += &format!(" of the {}", self.analysis.settings.types[resource].name);
        }
        let shortfall_text = format_percent((value - available) / parent_value);
        Err(self.build_shortfall_rejection(request_text, &available_text, &shortfall_text))
    }

    /// Rejects a `fraction` of the parent that no weight gives.
    pub(super) fn validate_weight_fraction(&self, resource: usize, fraction: f64) -> Result<()> {
        let weight_sum = self.sum_sibling_values(resource);
        let keeps_sibling_weights = self.scales_siblings_implicitly(resource);
        let cause = if weight_sum == 0.0 && fraction > 0.0 && fraction < 1.0 {
            "no sibling has a weight, so any weight gives the whole parent"
        } else if keeps_sibling_weights && weight_sum > 0.0 && fraction == 1.0 {
            "its siblings keep their weights"
        } else if keeps_sibling_weights && weight_sum * fraction > MAX_WEIGHT * (1.0 - fraction) {
            &format!("its weight would exceed Hadoop's limit of {MAX_WEIGHT}")
        } else {
            return Ok(());
        };
        Err(self.build_rejection(&format_percent(fraction), cause))
    }

    pub(super) fn validate_available_amounts(
        &self,
        partition: &PartitionResources,
        amounts: &[(usize, i64)],
    ) -> Result<()> {
        for &(resource, amount) in amounts {
            let available = self.compute_available_amount(partition, resource);
            self.validate_amount(resource, amount, available)?;
        }
        Ok(())
    }

    pub(super) fn validate_amount(
        &self,
        resource: usize,
        requested: i64,
        available: i64,
    ) -> Result<()> {
        if requested <= available {
            return Ok(());
        }
        let resource_type = &self.analysis.settings.types[resource];
        Err(self.build_shortfall_rejection(
            &resource_type.format_exact_amount(requested),
            &resource_type.format_exact_amount(available),
            &resource_type.format_exact_amount(requested - available),
        ))
    }

    pub(super) fn build_shortfall_rejection(
        &self,
        request_text: &str,
        available: &str,
        shortfall: &str,
    ) -> Error {
        let parent = &self.analysis.tree()[self.parent].path;
        let cause = match self.options.mode {
            RedistributionMode::SingleSibling(path) if self.options.is_locked(path) => {
                format!("{path} is locked and gives {available}")
            }
            RedistributionMode::SingleSibling(path) => format!("{path} has only {available}"),
            RedistributionMode::Disabled => format!("only {available} of {parent} is unassigned"),
            _ if self.list_siblings().all(|id| self.is_donor(id)) => {
                format!("{parent} has only {available}")
            }
            _ => format!("the unlocked queues of {parent} have only {available}"),
        };
        self.build_rejection(
            request_text,
            &format!("{cause}, a shortfall of {shortfall}"),
        )
    }

    pub(super) fn build_rejection(&self, request_text: &str, cause: &str) -> Error {
        let path = &self.analysis.tree()[self.id].path;
        let label_suffix = format_label_suffix(self.label);
        Error::rejected_command(format!(
            "{path} cannot get {request_text}{label_suffix}: {cause}"
        ))
    }
}
