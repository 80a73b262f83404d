"""Generates jobs that get fewer containers than they request, with one scenario for each cause that has a fix."""

from typing import Any

from .case import QUEUE_NAMES, GeneratedCase
from .hadoop_xml import DOMINANT_CALCULATOR

Job = dict[str, Any]


def build_unmet_demand_case(case: GeneratedCase, seed: int) -> None:
    """Builds a flat tree on one node group, and applies the scenario that `seed` selects."""
    names = case.random.sample([name for name in QUEUE_NAMES if name != "default"], case.random.randint(2, 3))
    weights = [case.random.randint(2, 5) for _ in names]
    percentages = [100 * weight // sum(weights) for weight in weights]
    percentages[0] += 100 - sum(percentages)
    case.children = {"root": names} | {f"root.{name}": [] for name in names}
    case.properties["root.queues"] = ",".join(names)
    case.properties |= {
        f"root.{name}.capacity": percentage for name, percentage in zip(names, percentages, strict=True)
    }
    case.properties["maximum-am-resource-percent"] = case.choose_value(0.3, 0.5, 1)
    if case.generate_boolean(0.4):
        case.properties["resource-calculator"] = DOMINANT_CALCULATOR
    resources = {"memory-mb": case.choose_value(12288, 16384, 24576, 30000), "vcores": 32}
    case.node_groups = [{"count": case.random.randint(2, 4), "resources": resources}]
    case.site_properties["yarn.scheduler.minimum-allocation-mb"] = case.choose_value(32, 256, 1024)
    case.site_properties["yarn.scheduler.maximum-allocation-mb"] = 65536
    apply_scenario = SCENARIOS[seed % len(SCENARIOS)]
    apply_scenario(case)


def add_job(case: GeneratedCase, user: str, queue: str | None, container_count: int, memory_mb: int) -> Job:
    job: Job = {
        "user": user,
        "am": {"resources": {"memory-mb": 1024, "vcores": 1}},
        "containers": {"count": container_count, "resources": {"memory-mb": memory_mb, "vcores": 1}},
    }
    if queue:
        job["queue"] = queue
    case.jobs.append(job)
    return job


def add_label(case: GeneratedCase, label: str) -> None:
    """Adds a node group with `label`, in which each queue has the same capacity as in the default partition."""
    case.labels.append({"name": label, "exclusive": case.generate_boolean(0.7)})
    case.node_groups.append(case.node_groups[0] | {"count": case.random.randint(1, 3), "label": label})
    for path in case.children:
        case.properties[f"{path}.accessible-node-labels.{label}.capacity"] = case.properties.get(
            f"{path}.capacity", 100
        )


def increase_user_limits(case: GeneratedCase) -> None:
    case.properties |= {f"{path}.user-limit-factor": 10 for path in case.list_leaves()}


def get_node_memory(case: GeneratedCase) -> int:
    return case.node_groups[0]["resources"]["memory-mb"]


def label_all_nodes(case: GeneratedCase) -> None:
    add_label(case, "head")
    add_label(case, "work")
    del case.node_groups[0]
    job = add_job(case, "ana", case.choose_leaf(), case.choose_value(1, 3), 1500)
    if case.generate_boolean(0.5):
        job["containers"]["label"] = "work"


def request_invalid_queue(case: GeneratedCase) -> None:
    if case.generate_boolean(0.3):
        case.properties["queue-mappings"] = f"u:bo:{case.choose_leaf()}"
    add_job(case, "bo", case.choose_leaf(), 4, 2048)
    add_job(
        case,
        "ana",
        case.choose_value(None, None, None, "root", f"{case.choose_leaf()}x"),
        case.choose_value(2, 5),
        1024,
    )


def fragment_node_memory(case: GeneratedCase) -> None:
    increase_user_limits(case)
    containers_per_node = case.choose_value(2, 3)
    memory_mb = get_node_memory(case) // containers_per_node + case.choose_value(100, 400)
    add_job(case, "ana", case.choose_leaf(), containers_per_node * case.node_groups[0]["count"] - 1, memory_mb)


def exceed_node_capacity(case: GeneratedCase) -> None:
    increase_user_limits(case)
    add_job(case, "ana", case.choose_leaf(), 1, get_node_memory(case) + case.choose_value(1, 2048))


def exhaust_cluster_memory(case: GeneratedCase) -> None:
    increase_user_limits(case)
    add_job(case, "ana", case.choose_leaf(), 200, case.choose_value(1024, 2048))
    add_job(case, "bo", case.choose_leaf(), case.choose_value(2, 4, 8), 1024)


def reserve_all_nodes(case: GeneratedCase) -> None:
    increase_user_limits(case)
    node_count = case.node_groups[0]["count"]
    add_job(case, "ana", case.choose_leaf(), node_count - 1, 3072)
    add_job(case, "bo", case.choose_leaf(), node_count, get_node_memory(case) - 2048)
    add_job(case, "cy", case.choose_leaf(), case.choose_value(2, 12), 1024)


def exceed_queue_and_user_limits(case: GeneratedCase) -> None:
    queue = case.choose_leaf()
    case.properties[f"{queue}.maximum-capacity"] = case.properties[f"{queue}.capacity"]
    add_job(case, "ana", queue, case.compute_partition_total("memory-mb") * 8 // 10 // 2048, 2048)


def request_unknown_label(case: GeneratedCase) -> None:
    add_label(case, "highmem")
    queue = case.choose_leaf()
    if case.generate_boolean(0.5):
        case.properties[f"{queue}.accessible-node-labels"] = "highmem"
    job = add_job(case, "ana", queue, 2, 1024)
    request = job[case.choose_value("am", "containers")]
    request["label"] = "highmen"


SCENARIOS = [
    label_all_nodes,
    request_invalid_queue,
    fragment_node_memory,
    exceed_node_capacity,
    exhaust_cluster_memory,
    reserve_all_nodes,
    exceed_queue_and_user_limits,
    request_unknown_label,
]
