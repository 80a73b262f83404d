"""Generates large cases for benchmarks. In each, root.q1 is a parent queue with a capacity of 10%."""

from .hadoop_xml import DOMINANT_CALCULATOR

LABELS = [f"label{index}" for index in range(20)]
CUSTOM_RESOURCES = [f"type{index}" for index in range(6)]


def build_balanced_tree(case, queue_count):
    """Each parent has ten children."""
    add_large_cluster(case)
    paths = ["root"]
    for parent in paths:
        child_count = min(10, queue_count - len(paths))
        child_names = [f"q{len(paths) + offset}" for offset in range(child_count)]
        if child_names:
            case.properties[f"{parent}.queues"] = ",".join(child_names)
        for name in child_names:
            path = f"{parent}.{name}"
            paths.append(path)
            case.properties |= {
                f"{path}.capacity": f"{100 / child_count:.4f}".rstrip("0").rstrip("."),
                f"{path}.maximum-capacity": case.choose_value(100, 100, 100, -1),
                f"{path}.user-limit-factor": case.choose_value(1, 2, 4),
                f"{path}.acl_submit_applications": f" team{len(paths)}",
            }


def build_wide_tree(case, queue_count):
    """All queues below the top level are children of root.q1."""
    add_large_cluster(case)
    add_top_level_queues(case)
    add_equal_children(case, "root.q1", [f"q{index}" for index in range(queue_count - 11)])


def build_deep_tree(case, queue_count):
    """Each of the ten top-level queues has a subtree that is fifty levels deep."""
    add_large_cluster(case)
    add_top_level_queues(case)
    child_count = max(1, round(queue_count / 490))
    child_names = [f"qd{index}" for index in range(child_count)]
    for number in range(1, 11):
        for depth in range(49):
            add_equal_children(case, f"root.q{number}" + ".qd0" * depth, child_names)


def build_partitioned_tree(case, queue_count):
    """Every queue has a capacity in each of twenty partitions, and there are eight resource types."""
    build_balanced_tree(case, queue_count)
    case.type_properties["yarn.resource-types"] = ",".join(CUSTOM_RESOURCES)
    case.labels = [{"name": name, "exclusive": True} for name in LABELS]
    resources = case.node_groups[0]["resources"] | dict.fromkeys(CUSTOM_RESOURCES, 100_000)
    case.node_groups = [
        {"count": 20 + index, "label": label, "resources": resources} for index, label in enumerate(["", *LABELS])
    ]
    for path in list_queue_paths(case):
        capacity = case.properties[f"{path}.capacity"]
        case.properties |= {f"{path}.accessible-node-labels.{label}.capacity": capacity for label in LABELS}


def build_vector_tree(case, queue_count):
    """Below the top level, each capacity is a vector of a percentage and a weight."""
    build_balanced_tree(case, queue_count)
    case.properties["legacy-queue-mode.enabled"] = "false"
    for path in list_queue_paths(case)[10:]:
        percentage = case.properties[f"{path}.capacity"]
        case.properties[f"{path}.capacity"] = f"[memory={percentage}%,vcores={case.choose_value(1, 2, 3)}w]"


def build_misconfigured_tree(case, queue_count):
    """Every queue has a misspelled key, and a maximum capacity below its capacity."""
    build_balanced_tree(case, queue_count)
    for path in list_queue_paths(case):
        case.properties |= {f"{path}.user-limit": 2, f"{path}.maximum-capacity": 5}


def build_loaded_cluster(case, queue_count):
    """There are ten nodes for each queue, and a hundred jobs that each request `queue_count` containers."""
    build_balanced_tree(case, queue_count)
    case.node_groups = [
        {"count": 6 * queue_count, "resources": {"memory-mb": 65536, "vcores": 32}},
        {"count": 4 * queue_count, "resources": {"memory-mb": 131072, "vcores": 48}},
    ]
    leaves = [path for path in list_queue_paths(case) if f"{path}.queues" not in case.properties]
    for index in range(100):
        queue = case.choose_value(*leaves)
        case.properties[f"{queue}.user-limit-factor"] = case.choose_value(-1, 100, 100, 4)
        resources = {"memory-mb": case.choose_value(2048, 4096, 8192), "vcores": case.choose_value(1, 2, 4)}
        am = {"resources": {"memory-mb": 2048, "vcores": 1}}
        containers = {"count": queue_count, "resources": resources}
        case.jobs.append({"user": f"user{index % 20}", "queue": queue, "am": am, "containers": containers})


def add_large_cluster(case):
    case.properties["resource-calculator"] = DOMINANT_CALCULATOR
    case.node_groups = [{"count": 20, "resources": {"memory-mb": 8_755_200, "vcores": 2000}}]


def add_top_level_queues(case):
    case.properties["root.queues"] = ",".join(f"q{number}" for number in range(1, 11))
    case.properties |= {f"root.q{number}.capacity": 10 for number in range(1, 11)}


def add_equal_children(case, parent, child_names):
    case.properties[f"{parent}.queues"] = ",".join(child_names)
    case.properties |= {f"{parent}.{name}.capacity": f"{100 / len(child_names):.8f}" for name in child_names}


def list_queue_paths(case):
    return [key.removesuffix(".capacity") for key in case.properties if key.endswith(".capacity")]


BENCHMARK_BUILDERS = {
    "large": build_balanced_tree,
    "wide": build_wide_tree,
    "deep": build_deep_tree,
    "labelled": build_partitioned_tree,
    "vectors": build_vector_tree,
    "troubled": build_misconfigured_tree,
    "busy": build_loaded_cluster,
}
