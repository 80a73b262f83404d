"""Generates jobs that contend for resources, under user weights, ordering policies, priorities and parallel limits."""

from .auto_creation import add_flexible_parent, add_managed_parent
from .jobs import add_random_jobs

USER_WEIGHTS = {f"user-settings.{user}.weight": (0.5, 0.8, 1.5, 2) for user in ("ana", "bo")}
GLOBAL_SETTINGS = {
    "user.max-parallel-apps": (2, 3),
    "user.ana.max-parallel-apps": (1, 4),
    "reservations-continue-look-all-nodes": ("false",),
    "per-node-heartbeat.maximum-offswitch-assignments": (3, 100),
    "per-node-heartbeat.maximum-container-assignments": (2, -1),
}
PREEMPTION_FLAGS = [
    "preemption-to-balance-queue-after-satisfied.enabled",
    "additional_res_balance_based_on_reserved_containers",
]


def add_contending_jobs(case):
    add_random_jobs(case, case.random.randint(3, 9))
    for job in case.jobs:
        if case.labels and case.generate_boolean(0.2):
            job["am"]["label"] = case.choose_label()
        if case.generate_boolean(0.25):
            job["priority"] = case.choose_value(1, 2, 9)
    add_queue_settings(case)
    add_leaf_settings(case)
    add_global_settings(case)
    if case.generate_boolean(0.25):
        add_user_queue_mapping(case)


def add_multi_size_jobs(case):
    """Adds contending jobs that have several container sizes. Some have an unmanaged ApplicationMaster."""
    add_contending_jobs(case)
    for job in case.jobs:
        requests = [job["containers"] | {"count": case.choose_value(1, 2, 5, 30)}]
        for _ in range(case.choose_value(0, 1, 1, 2, 3)):
            resources = {
                "memory-mb": case.choose_value(512, 1500, 3072, 4096, 8192),
                "vcores": case.choose_value(1, 1, 2, 4),
            }
            label_field = {"label": case.choose_label()} if case.labels and case.generate_boolean(0.4) else {}
            requests.append({"count": case.choose_value(0, 1, 3, 8, 100), "resources": resources} | label_field)
        job["containers"] = requests
        if case.generate_boolean(0.2):
            del job["am"]
            job["unmanaged"] = True
    key_prefix = "yarn.resourcemanager.node-labels.am"
    if case.labels and case.generate_boolean(0.3):
        case.site_properties[f"{key_prefix}.default-node-label-expression"] = case.choose_label()
    if case.generate_boolean(0.4):
        case.site_properties[f"{key_prefix}.allow-non-exclusive-allocation"] = "true"


def add_queue_settings(case):
    for path in case.list_parents():
        if case.generate_boolean(0.3):
            case.properties[f"{path}.ordering-policy"] = "priority-utilization"
    for path in case.list_non_root_queues():
        case.set_random_properties(f"{path}.", {"priority": (1, 2), "disable_preemption": ("true", "false")}, 0.25)
        case.set_random_properties(f"{path}.", {"max-parallel-apps": (1, 2, 3)}, 0.08)
        if case.properties.get(f"{path}.minimum-user-limit-percent"):
            case.set_random_properties(f"{path}.", USER_WEIGHTS, 0.5)


def add_leaf_settings(case):
    for path in case.list_leaves():
        case.set_random_properties(f"{path}.", {"ordering-policy": ("fair", "fair", "fifo")}, 0.4)
        case.set_random_properties(f"{path}.", {"ordering-policy.fair.enable-size-based-weight": ("true",)}, 0.3)
        case.set_random_properties(f"{path}.", {"default-application-priority": (1, 3)}, 0.1)
        if case.labels:
            key = case.choose_value("default-node-label-expression", "accessible-node-labels")
            case.set_random_properties(f"{path}.", {key: (case.choose_label(),)}, 0.25)


def add_global_settings(case):
    case.set_random_properties("", GLOBAL_SETTINGS, 0.12)
    if case.generate_boolean(0.5):
        case.site_properties["yarn.cluster.max-application-priority"] = 5
    if case.generate_boolean(0.5):
        case.site_properties["yarn.resourcemanager.scheduler.monitor.enable"] = "true"
        for flag in PREEMPTION_FLAGS:
            if case.generate_boolean(0.2):
                case.site_properties[f"yarn.resourcemanager.monitor.capacity.preemption.{flag}"] = "true"


def add_user_queue_mapping(case):
    """Maps three of the jobs to auto-created queues that are named after their users."""
    add_parent = case.choose_value(add_managed_parent, add_flexible_parent)
    parent = add_parent(case)
    if parent:
        case.properties["queue-mappings"] = f"u:%user:{parent}.%user"
        for job in case.random.sample(case.jobs, 3):
            del job["queue"]
