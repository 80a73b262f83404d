"""Generates valid queue trees, their capacities in each mode, and their limits."""

from .case import QUEUE_NAMES, format_resource_name

LEAF_LIMITS = {
    "user-limit-factor": (0.5, 1.5, 2, 10, -1),
    "minimum-user-limit-percent": (20, 25, 50),
    "maximum-am-resource-percent": (0.05, 0.2, 0.5, 1),
    "maximum-applications": (2, 50, 1000),
    "maximum-allocation-mb": (4096, 6144),
}
GLOBAL_LIMITS = {"maximum-am-resource-percent": (0.2, 0.5, 1), "maximum-applications": (50, 1000)}


def add_queue_tree(case, max_child_count, path="root"):
    depth = path.count(".")
    is_parent = depth == 0 or (depth < 4 and case.generate_boolean(0.42 / depth))
    if not is_parent:
        case.children[path] = []
        return
    child_count = case.random.randint(2 if depth == 0 else 1, max_child_count)
    case.children[path] = case.random.sample(QUEUE_NAMES, child_count)
    case.properties[f"{path}.queues"] = case.choose_value(",", ",", ", ").join(case.children[path])
    for name in case.children[path]:
        add_queue_tree(case, max_child_count, f"{path}.{name}")


def add_capacities(case, mode):
    """`mode` is `absolute`, `mixed`, `weight`, or `access` for weights or percentages. Any other gives percentages."""
    if mode == "absolute":
        add_absolute_capacities(case)
    elif mode == "mixed":
        add_mixed_capacities(case)
    else:
        weight_probabilities = {"weight": case.choose_value(1, 0.6), "access": case.choose_value(0, 1)}
        add_relative_capacities(case, weight_probabilities.get(mode, 0))


def add_relative_capacities(case, weight_probability):
    """The children of each parent get weights with `weight_probability`, and otherwise percentages."""
    for label, infix in case.list_partitions():
        if label:
            case.properties[f"root.{infix}capacity"] = (
                "1w" if weight_probability == 1 and case.generate_boolean(0.3) else 100
            )
        for parent in case.list_parents():
            child_names = case.children[parent]
            uses_weights = case.generate_boolean(weight_probability)
            if uses_weights:
                capacities = [f"{case.choose_value(1, 1, 2, 3, 7, 0.5, 0)}w" for _ in child_names]
            else:
                capacities = case.split_percentage(len(child_names))
            for name, capacity in zip(child_names, capacities, strict=True):
                key_prefix = f"{parent}.{name}.{infix}"
                case.properties[f"{key_prefix}capacity"] = capacity
                if case.generate_boolean(0.4):
                    lower_bound = 60 if uses_weights else min(int(float(capacity)) + 1, 100)
                    maximums = [100 if label else -1, 100, case.random.randint(lower_bound, 100)]
                    case.properties[f"{key_prefix}maximum-capacity"] = case.choose_value(*maximums)


def add_absolute_capacities(case):
    for label, infix in case.list_partitions():
        scale = case.choose_value(0.6, 1, 1, 1.7)
        min_resources = {
            "root": {
                name: int(case.compute_partition_total(name, label) * scale) for name in case.list_resource_names()
            }
        }
        for parent in case.list_parents():
            percentages = case.split_percentage(len(case.children[parent]), total=case.choose_value(100, 100, 80))
            for child_name, percentage in zip(case.children[parent], percentages, strict=True):
                path = f"{parent}.{child_name}"
                resources = {
                    name: int(value * float(percentage) / 100) for name, value in min_resources[parent].items()
                }
                if case.generate_boolean(0.5):
                    resources["memory-mb"] -= resources["memory-mb"] % 1024
                min_resources[path] = resources
                case.properties[f"{path}.{infix}capacity"] = case.format_vector(resources)
                if case.generate_boolean(0.4) and not case.children[path]:
                    case.properties[f"{path}.{infix}maximum-capacity"] = case.format_vector(min_resources[parent])


def add_mixed_capacities(case):
    case.properties["legacy-queue-mode.enabled"] = "false"
    for label, infix in case.list_partitions():
        if label:
            case.properties[f"root.{infix}capacity"] = 100
        for path in case.list_non_root_queues():
            depth = path.count(".")
            upper_bounds = {
                name: case.compute_partition_total(name, label) // (2 * depth**2) + 1
                for name in case.list_resource_names()
            }
            percentage = case.random.randint(0, 60)
            weight = f"{case.random.randint(1, 6)}w"
            vector = generate_mixed_vector(case, upper_bounds)
            case.properties[f"{path}.{infix}capacity"] = case.choose_value(percentage, weight, vector, vector, vector)
            if case.generate_boolean(0.3):
                max_percentage = case.random.randint(30, 100)
                max_vector = case.format_vector({name: 2 * bound for name, bound in upper_bounds.items()})
                case.properties[f"{path}.{infix}maximum-capacity"] = case.choose_value(max_percentage, max_vector)


def generate_mixed_vector(case, upper_bounds):
    """`upper_bounds` has the largest absolute value for each resource type."""
    entries = []
    for name, upper_bound in upper_bounds.items():
        absolute_value = case.random.randint(0, upper_bound)
        percentage = f"{case.random.randint(0, 60)}%"
        weight = f"{case.choose_value(1, 2, 5, 1.5)}w"
        entries.append(f"{format_resource_name(name)}={case.choose_value(absolute_value, percentage, weight)}")
    return f"[{', '.join(entries)}]"


def add_random_limits(case):
    for path in case.list_leaves():
        case.set_random_properties(f"{path}.", LEAF_LIMITS, 0.25)
    case.set_random_properties("", GLOBAL_LIMITS, 0.3)
