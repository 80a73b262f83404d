//! What a configuration must satisfy before its jobs can be simulated.

use super::Simulation;
use super::workload::Job;
use crate::config::configuration::Configuration;
use crate::model::analysis::Analysis;
use crate::model::assumption::DependentOperation;
use crate::resource::cluster::Cluster;
use crate::{Error, Result};

impl Simulation {
    /// Like [`new`](Self::new), but fails if Hadoop does not start or if the result depends on an
    /// unknown input.
    pub(crate) fn new_checked(
        configuration: &Configuration,
        analysis: &Analysis,
        cluster: &Cluster,
        jobs: &[Job],
    ) -> Result<Self> {
        if !analysis.can_start() {
            return Err(Error::rejected_command(format!(
                "Hadoop {} does not start on these files, so no job runs",
                analysis.settings.version
            )));
        }
        Self::check_inputs_known(analysis)?;
        Self::new(configuration, analysis, cluster, jobs)
    }

    /// Rejects a simulation whose effective resources or placement rules depend on an unknown
    /// input.
    pub(crate) fn check_inputs_known(analysis: &Analysis) -> Result<()> {
        if analysis.can_start() {
            analysis.rules.check_rules_available()?;
        }
        analysis.check_inputs_known(DependentOperation::Simulation)
    }
}
