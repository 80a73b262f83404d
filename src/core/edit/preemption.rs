//! Builds the command that enables preemption. Knows nothing of the preemption algorithm.

use super::command::Command;
use crate::config::configuration::Configuration;
use crate::scheduler::preemption::PreemptionBlocker;

impl Command {
    /// One command that removes every blocker, and keeps the other monitor policies.
    pub fn enable_preemption(configuration: &Configuration) -> Self {
        let build_command = |blocker: PreemptionBlocker| {
            let key = blocker.key();
            let value = match blocker {
                PreemptionBlocker::MonitorDisabled => "true".into(),
                PreemptionBlocker::ObserveOnly => "false".into(),
                PreemptionBlocker::PolicyNotListed => {
                    let policies = configuration.get(key.name()).unwrap_or_default();
                    format!("{policies},{}", key.info().default)
                }
            };
            Self::set_property(key.name(), value)
        };
        let blockers = PreemptionBlocker::list_blockers(configuration);
        Self::Batch(blockers.map(build_command).collect())
    }
}
