"""Mutations of global and per-queue settings other than capacities."""

from ..case import get_parent_path

INTEGERS = [0, 1, 3, 500, 20000, -1, " 7 ", "0x10", "+5", "010", 2147483647]
FLOATS = [0, 0.05, 0.5, 1, 2.5, -1, " 0.3 ", "3e-1", "0.25f", ".5", 100]
BOOLEANS = ["true", "false", " TRUE ", "False", "yes", "1"]
UNPARSABLE_NUMBERS = ["abc", "7.0", "1,5", "10%", " ", "1e2", "99999999999", "0x", "5L"]

GLOBAL_LIMITS = {
    "maximum-applications": INTEGERS,
    "global-queue-max-application": INTEGERS,
    "maximum-am-resource-percent": FLOATS,
    "user-limit-factor": FLOATS,
    "minimum-user-limit-percent": [1, 12.5, 25, 50, 100, 0, 150],
}
QUEUE_LIMITS = {key: values for key, values in GLOBAL_LIMITS.items() if not key.startswith("global")}

GLOBAL_NUMERIC_KEYS = list(GLOBAL_LIMITS) + [
    "max-parallel-apps",
    "user.max-parallel-apps",
    "user.ana.max-parallel-apps",
    "queue.auto.refresh.monitoring-interval",
    "auto-queue-creation-v2.maximum-queue-depth",
    "auto-queue-creation-v2.queue-expiration-time",
    "node-locality-delay",
    "rack-locality-additional-delay",
    "per-node-heartbeat.maximum-container-assignments",
    "per-node-heartbeat.maximum-offswitch-assignments",
    "schedule-asynchronously.maximum-threads",
    "schedule-asynchronously.maximum-pending-backlogs",
    "schedule-asynchronously.scheduling-interval-ms",
    "ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms",
]
QUEUE_NUMERIC_KEYS = list(QUEUE_LIMITS) + [
    "priority",
    "max-parallel-apps",
    "maximum-allocation-mb",
    "maximum-allocation-vcores",
    "maximum-application-lifetime",
    "default-application-lifetime",
    "default-application-priority",
    "user-settings.ana.weight",
    "auto-create-child-queue.max-queues",
    "auto-queue-creation-v2.max-queues",
    "auto-queue-creation-v2.maximum-queue-depth",
    "reservation-window",
    "reservation-enforcement-window",
    "average-capacity",
    "instantaneous-max-capacity",
]
SCHEDULER_PACKAGE = "org.apache.hadoop.yarn.server.resourcemanager.scheduler."


def toggle_legacy_mode(case):
    is_disabled = case.properties.get("legacy-queue-mode.enabled") == "false"
    values = BOOLEANS if is_disabled else ["false", "false", " FALSE ", "no"]
    case.properties["legacy-queue-mode.enabled"] = case.choose_value(*values)


def set_global_limits(case):
    for key in case.random.sample(list(GLOBAL_LIMITS), case.choose_value(1, 2, 3)):
        case.properties[key] = case.choose_value(*GLOBAL_LIMITS[key])


def set_queue_limits(case):
    path = case.choose_value(case.choose_leaf(), case.choose_leaf(), case.choose_parent())
    for key in case.random.sample(list(QUEUE_LIMITS), case.choose_value(1, 2, 3)):
        case.properties[f"{path}.{key}"] = case.choose_value(*QUEUE_LIMITS[key])


def set_unparsable_number(case):
    path = case.choose_value(case.choose_leaf(), case.choose_leaf(), case.choose_parent())
    key = (
        case.choose_value(*GLOBAL_NUMERIC_KEYS)
        if case.generate_boolean(0.4)
        else f"{path}.{case.choose_value(*QUEUE_NUMERIC_KEYS)}"
    )
    case.properties[key] = case.choose_value(*UNPARSABLE_NUMBERS)


def set_user_weight(case):
    leaf = case.choose_leaf()
    path = case.choose_value(leaf, get_parent_path(leaf), "root")
    weight = case.choose_biased_value([0, 0.5, 1, 2, 4], [-1, 101, "heavy"])
    case.properties[f"{path}.user-settings.{case.choose_value('ana', 'ana.b', 'svc-etl')}.weight"] = weight
    if case.generate_boolean(0.7):
        case.properties[f"{leaf}.minimum-user-limit-percent"] = case.choose_value(10, 25, 50)


def choose_leaf_with_ancestors(case):
    """Returns the paths of a random leaf and its ancestors, root first."""
    parts = case.choose_leaf().split(".")
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def set_application_lifetimes(case):
    for path in choose_leaf_with_ancestors(case):
        for key in ("maximum-application-lifetime", "default-application-lifetime"):
            if case.generate_boolean(0.45):
                case.properties[f"{path}.{key}"] = case.choose_value(-1, 0, 60, 3600, 86400)


def set_maximum_allocation(case):
    valid = [
        "memory-mb=4096,vcores=2",
        "memory-mb=4G",
        "memory=4096,vcores=2",
        "memory-mb=2048Mi, vcores=1",
        "vcores=2",
    ]
    valid += ["memory-mb=2048,vcores=2," + ",".join(f"{name}=2" for name in case.custom_resources)]
    invalid = ["memory-mb=4Gi", "memory-mb=999999,vcores=1", "memory-mb=1024,undeclared=1", "4096", "memory-mb=-1"]
    # The valid and the invalid values of each key.
    values = {
        "maximum-allocation": (valid, invalid),
        "maximum-allocation-mb": ([-1, 0, 512, 2048, 5000, 6144], [8193, 999999, -2]),
        "maximum-allocation-vcores": ([-1, 0, 1, 2, 4], [5, 999]),
    }
    for _ in range(case.choose_value(1, 2)):
        key = case.choose_value(*values)
        case.properties[f"{case.choose_value(*choose_leaf_with_ancestors(case))}.{key}"] = case.choose_biased_value(
            *values[key]
        )


def set_queue_states(case):
    for path in choose_leaf_with_ancestors(case):
        if case.generate_boolean(0.5):
            state = case.choose_biased_value(
                ["STOPPED", "stopped", "Stopped", "RUNNING", "running"], [" STOPPED", "DRAINING", " "]
            )
            case.properties[f"{path}.state"] = state


def set_priority_acl(case):
    valid = ["*", " ", "[user=ana group=ml max_priority=3 default_priority=1]", "[user=ana,bo max_priority=9]"]
    valid += ["[user=ana max_priority=2][group=ml max_priority=4 default_priority=4]", "[user=* max_priority=1]"]
    invalid = [
        "[user=ana max_priority=high]",
        "[user=ana]",
        "ana",
        "[name=ana max_priority=1]",
        "[user max_priority=1]",
    ]
    invalid += ["[user=ana max_priority=1 default_priority=5]", "[user=ana max_priority=-1]"]
    case.properties[f"{case.choose_leaf()}.acl_application_max_priority"] = case.choose_biased_value(valid, invalid)
    if case.generate_boolean(0.5):
        case.site_properties["yarn.cluster.max-application-priority"] = case.choose_biased_value(
            [0, 5, 10], [-1, "top"]
        )


def set_ordering_policy(case):
    leaf_policies = [
        "fifo",
        "fair",
        "fifo-with-partitions",
        "fifo-for-pending-apps",
        SCHEDULER_PACKAGE + "policy.FairOrderingPolicy",
    ]
    parent_policies = ["utilization", "priority-utilization"]
    invalid = ["FAIR", " fair ", " utilization ", "drf", " "]
    if case.generate_boolean(0.5):
        leaf = case.choose_leaf()
        case.properties[f"{leaf}.ordering-policy"] = case.choose_biased_value(leaf_policies, parent_policies + invalid)
        if case.generate_boolean(0.4):
            case.properties[f"{leaf}.ordering-policy.exclusive-enforced-partitions"] = "gpu"
    else:
        case.properties[f"{case.choose_parent()}.ordering-policy"] = case.choose_biased_value(
            parent_policies, leaf_policies + invalid
        )


def set_multi_node_policy(case):
    policy_key = "multi-node-sorting.policy"
    settings = {
        "multi-node-placement-enabled": "true",
        f"{policy_key}.names": case.choose_value("usage", "usage,other", "default"),
        f"{policy_key}.usage.class": case.choose_biased_value(
            [SCHEDULER_PACKAGE + "placement.ResourceUsageMultiNodeLookupPolicy"], ["no.Such"]
        ),
        f"{policy_key}.usage.sorting-interval.ms": case.choose_biased_value([0, 1000, 60000], [-1, "soon"]),
        case.choose_value(policy_key, f"{case.choose_queue()}.{policy_key}"): case.choose_biased_value(
            ["usage"], ["other", "default"]
        ),
    }
    case.properties |= case.sample_dictionary(settings, 0.75)


MUTATIONS = [
    *[toggle_legacy_mode] * 3,
    *[set_global_limits] * 3,
    *[set_queue_limits] * 2,
    *[set_unparsable_number] * 5,
    *[set_maximum_allocation] * 3,
    set_user_weight,
    set_application_lifetimes,
    set_queue_states,
    set_priority_acl,
    set_ordering_policy,
    set_multi_node_policy,
]
