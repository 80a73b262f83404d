//! Whether the ResourceManager preempts containers, and which setting prevents it.
//!
//! Reads the configuration only, and knows nothing of usage.

use crate::base::display::get_last_path_segment;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::Key;

/// Why no container is preempted (`SchedulingMonitorManager`,
/// `ProportionalCapacityPreemptionPolicy`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreemptionBlocker {
    MonitorDisabled,
    PolicyNotListed,
    ObserveOnly,
}

impl PreemptionBlocker {
    /// `None` if containers are preempted.
    pub fn find_blocker(configuration: &Configuration) -> Option<Self> {
        Self::list_blockers(configuration).next()
    }

    pub(crate) fn key(self) -> Key {
        match self {
            Self::MonitorDisabled => Key::SchedulerMonitorEnabled,
            Self::PolicyNotListed => Key::MonitorPolicies,
            Self::ObserveOnly => Key::PreemptionObserveOnly,
        }
    }

    pub(crate) fn list_blockers(configuration: &Configuration) -> impl Iterator<Item = Self> {
        let applies = |blocker: &Self| match blocker {
            Self::MonitorDisabled => !configuration.is_enabled(Key::SchedulerMonitorEnabled),
            Self::PolicyNotListed => !has_preemption_policy(configuration),
            Self::ObserveOnly => configuration.is_enabled(Key::PreemptionObserveOnly),
        };
        [
            Self::MonitorDisabled,
            Self::PolicyNotListed,
            Self::ObserveOnly,
        ]
        .into_iter()
        .filter(applies)
    }
}

fn has_preemption_policy(configuration: &Configuration) -> bool {
    // Hadoop ignores a property with an empty value, which leaves the default.
    let Some(policies) = configuration
        .get(Key::MonitorPolicies.name())
        .filter(|policies| !policies.is_empty())
    else {
        return true;
    };
    let policy = get_last_path_segment(Key::MonitorPolicies.info().default);
    java::split_trimmed_strings(&policies)
        .into_iter()
        .any(|class| get_last_path_segment(class) == policy)
}
