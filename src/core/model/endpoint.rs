//! The configuration before or after a change: the baseline or the draft.

use crate::config::configuration::Configuration;
use crate::model::analysis::Analysis;
use crate::resource::cluster::Cluster;

#[derive(Clone, Copy)]
pub struct PlanEndpoint<'a> {
    pub configuration: &'a Configuration,
    pub analysis: &'a Analysis,
    /// The cluster that this endpoint describes.
    pub(crate) cluster: &'a Cluster,
    /// The cluster that `analysis` is computed for. It is the same at both endpoints, so that a
    /// difference in effective resources is caused by the configuration alone.
    pub(crate) nodes: &'a Cluster,
}

impl PlanEndpoint<'_> {
    /// Whether this endpoint, as a baseline, represents the Fair Scheduler allocation file that it
    /// was converted from.
    pub(crate) fn uses_fair_scheduler(self) -> bool {
        self.configuration.find_fair_scheduler_origin().is_some()
    }
}

/// Whether the scheduler file of either endpoint sets the property `name`.
pub(crate) fn is_scheduler_property(endpoints: [PlanEndpoint; 2], name: &str) -> bool {
    endpoints
        .iter()
        .any(|endpoint| endpoint.configuration.is_set_in_scheduler_file(name))
}
