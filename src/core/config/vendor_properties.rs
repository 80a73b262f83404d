//! The properties that a vendor sets by default, and its own names for properties.
//!
//! The `SourceFormat` that is recorded when a document is read selects the table that applies.

use super::keys::PREFIX;

/// Hadoop's default capacity-scheduler.xml, over which EMR and Dataproc apply a cluster's
/// properties.
///
/// Names are without `PREFIX`. Properties with an empty value are left out, as Hadoop does not read
/// them.
pub(crate) const DEFAULT_PROPERTIES: [(&str, &str); 19] = [
    ("maximum-applications", "10000"),
    ("maximum-am-resource-percent", "0.1"),
    (
        "resource-calculator",
        "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
    ),
    ("node-locality-delay", "40"),
    ("rack-locality-additional-delay", "-1"),
    ("queue-mappings-override.enable", "false"),
    ("per-node-heartbeat.maximum-offswitch-assignments", "1"),
    ("application.fail-fast", "false"),
    ("workflow-priority-mappings-override.enable", "false"),
    ("root.queues", "default"),
    ("root.default.capacity", "100"),
    ("root.default.user-limit-factor", "1"),
    ("root.default.maximum-capacity", "100"),
    ("root.default.state", "RUNNING"),
    ("root.default.acl_submit_applications", "*"),
    ("root.default.acl_administer_queue", "*"),
    ("root.default.acl_application_max_priority", "*"),
    ("root.default.maximum-application-lifetime", "-1"),
    ("root.default.default-application-lifetime", "-1"),
];

/// The parameters of Cloudera Manager's ResourceManager role, each with its property in
/// yarn-site.xml.
pub(crate) const ROLE_PARAMETERS: [(&str, &str); 10] = [
    (
        "yarn_scheduler_minimum_allocation_mb",
        "yarn.scheduler.minimum-allocation-mb",
    ),
    (
        "yarn_scheduler_maximum_allocation_mb",
        "yarn.scheduler.maximum-allocation-mb",
    ),
    (
        "yarn_scheduler_minimum_allocation_vcores",
        "yarn.scheduler.minimum-allocation-vcores",
    ),
    (
        "yarn_scheduler_maximum_allocation_vcores",
        "yarn.scheduler.maximum-allocation-vcores",
    ),
    (
        "yarn_scheduler_capacity_resource_calculator",
        "yarn.scheduler.capacity.resource-calculator",
    ),
    (
        "yarn_resourcemanager_scheduler_class",
        "yarn.resourcemanager.scheduler.class",
    ),
    (
        "resourcemanager_fair_scheduler_preemption",
        "yarn.scheduler.fair.preemption",
    ),
    (
        "resourcemanager_fair_scheduler_size_based_weight",
        "yarn.scheduler.fair.sizebasedweight",
    ),
    (
        "resourcemanager_fair_scheduler_assign_multiple",
        "yarn.scheduler.fair.assignmultiple",
    ),
    (
        "resourcemanager_fair_scheduler_user_as_default_queue",
        "yarn.scheduler.fair.user-as-default-queue",
    ),
];

/// The parameters of Cloudera Manager's YARN service, each with its property.
pub(crate) const SERVICE_PARAMETERS: [(&str, &str); 3] = [
    ("yarn_acl_enable", "yarn.acl.enable"),
    ("yarn_admin_acl", "yarn.admin.acl"),
    (
        "yarn_scheduler_fair_allow_undeclared_pools",
        "yarn.scheduler.fair.allow-undeclared-pools",
    ),
];

/// The role's defaults that differ from Hadoop's. The API leaves out an item that has its default.
pub(crate) const ROLE_DEFAULTS: [(&str, &str); 2] = [
    ("yarn.scheduler.maximum-allocation-mb", "65536"),
    ("yarn.scheduler.maximum-allocation-vcores", "32"),
];

/// Whether the default file gives `name` this `value`.
pub(crate) fn is_default_property(name: &str, value: &str) -> bool {
    name.strip_prefix(PREFIX)
        .is_some_and(|name| DEFAULT_PROPERTIES.contains(&(name, value)))
}

/// The name of the parameter for `property`, if Cloudera Manager has one.
pub(crate) fn find_cloudera_parameter(property: &str) -> Option<&'static str> {
    let mut parameters = ROLE_PARAMETERS.into_iter().chain(SERVICE_PARAMETERS);
    parameters
        .find(|(_, name)| *name == property)
        .map(|(parameter, _)| parameter)
}
