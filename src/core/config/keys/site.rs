//! Properties of yarn-site.xml that decide whether the ResourceManager starts, and that the
//! inspector does not list.

use super::address::{PREFIX, PropertyAddress};
use super::table::Key;

pub(crate) const SCHEDULER_CLASS: &str = "yarn.resourcemanager.scheduler.class";
pub(crate) const MONITOR_POLICIES: &str = "yarn.resourcemanager.scheduler.monitor.policies";
pub(crate) const PREEMPTION_PREFIX: &str = "yarn.resourcemanager.monitor.capacity.preemption.";
pub(crate) const NODE_LABELS_ENABLED: &str = "yarn.node-labels.enabled";
pub(crate) const NODE_LABELS_STORE: &str = "yarn.node-labels.fs-store.impl.class";
pub(crate) const NODE_ATTRIBUTE_STORE: &str = "yarn.node-attribute.fs-store.impl.class";
pub(crate) const RECOVERY_ENABLED: &str = "yarn.resourcemanager.recovery.enabled";
pub(crate) const STATE_STORE: &str = "yarn.resourcemanager.store.class";
pub(crate) const RESERVATIONS_ENABLED: &str = "yarn.resourcemanager.reservation-system.enable";
pub(crate) const RESERVATION_SYSTEM: &str = "yarn.resourcemanager.reservation-system.class";
pub(crate) const AUTHORIZATION_PROVIDER: &str = "yarn.authorization-provider";
pub(crate) const CONFIGURATION_PROVIDER: &str = "yarn.resourcemanager.configuration.provider-class";
pub(crate) const MUTATION_ACL_POLICY: &str =
    "yarn.scheduler.configuration.mutation.acl-policy.class";
pub(crate) const AM_SERVICE_PROCESSORS: &str =
    "yarn.resourcemanager.application-master-service.processors";
pub(crate) const AM_MAX_ATTEMPTS: &str = "yarn.resourcemanager.am.max-attempts";
pub(crate) const GLOBAL_AM_MAX_ATTEMPTS: &str = "yarn.resourcemanager.am.global.max-attempts";
pub(crate) const NODE_EXPIRY_INTERVAL: &str = "yarn.nm.liveness-monitor.expiry-interval-ms";
pub(crate) const NODE_HEARTBEAT_INTERVAL: &str =
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms";
pub(crate) const NODE_LABELS_MODE: &str = "yarn.node-labels.configuration-type";
pub(crate) const NODE_LABELS_PROVIDER: &str = "yarn.resourcemanager.node-labels.provider";
pub(crate) const SKIP_NODE_MULTIPLIER: &str = "yarn.scheduler.skip.node.multiplier";
pub(crate) const MAX_COMPLETED_APPLICATIONS: &str =
    "yarn.resourcemanager.max-completed-applications";

/// The properties that `refreshQueues` does not reload.
pub(crate) const STARTUP_ONLY_KEYS: [&str; 21] = [
    SCHEDULER_CLASS,
    crate::config::store::STORE_KEY,
    NODE_LABELS_ENABLED,
    NODE_LABELS_STORE,
    NODE_ATTRIBUTE_STORE,
    RECOVERY_ENABLED,
    STATE_STORE,
    RESERVATIONS_ENABLED,
    RESERVATION_SYSTEM,
    AUTHORIZATION_PROVIDER,
    CONFIGURATION_PROVIDER,
    MUTATION_ACL_POLICY,
    AM_SERVICE_PROCESSORS,
    AM_MAX_ATTEMPTS,
    GLOBAL_AM_MAX_ATTEMPTS,
    NODE_EXPIRY_INTERVAL,
    NODE_HEARTBEAT_INTERVAL,
    NODE_LABELS_MODE,
    NODE_LABELS_PROVIDER,
    SKIP_NODE_MULTIPLIER,
    MAX_COMPLETED_APPLICATIONS,
];

/// Whether any result depends on the property `name`.
pub(crate) fn affects_scheduler(name: &str) -> bool {
    let is_node_sorting = name
        .strip_prefix(PREFIX)
        .is_some_and(|rest| rest.starts_with(Key::GlobalMultiNodeSortingPolicy.name()));
    let is_fair = name
        .strip_prefix("yarn.scheduler.fair.")
        .is_some_and(|rest| rest != "allocation.file");
    PropertyAddress::parse(name).key.is_some()
        || is_node_sorting
        || is_fair
        || name.starts_with(Key::ResourceTypes.name())
        || name.starts_with(PREEMPTION_PREFIX)
        || STARTUP_ONLY_KEYS.contains(&name)
}
