"""Generates the scheduler files that a valid case is refreshed with."""

from .edge_cases import capacities, dynamic_queues, labels, mappings, settings
from .hadoop_xml import DOMINANT_CALCULATOR
from .invalid_properties import inject_invalid_property
from .queues import add_capacities

MUTATIONS = capacities.MUTATIONS + dynamic_queues.MUTATIONS + mappings.MUTATIONS + settings.MUTATIONS


def add_structural_refresh(case):
    """Adds a refresh that adds, removes or converts a queue, lowers a maximum allocation, or is invalid."""
    new_properties = dict(case.properties)
    leaf = case.choose_leaf()
    parent, _, leaf_name = leaf.rpartition(".")
    change = case.choose_value(
        "invalid", "remove", "remove", "leaf-to-parent", "parent-to-leaf", "add", "lower-allocation"
    )
    if change in ("remove", "leaf-to-parent") and case.generate_boolean(0.6):
        case.refreshes.append(case.properties | {f"{leaf}.state": "STOPPED"})
    match change:
        case "invalid":
            inject_invalid_property(case, new_properties)
        case "leaf-to-parent":
            new_properties[f"{leaf}.queues"] = "inner"
            new_properties |= {f"{leaf}.inner.{infix}capacity": 100 for _, infix in case.list_partitions()}
        case "parent-to-leaf":
            del new_properties[f"{parent}.queues"]
        case "lower-allocation":
            new_properties[f"{leaf}.maximum-allocation-mb"] = 2048
        case "remove":
            sibling_names = [name for name in case.children[parent] if name != leaf_name]
            replace_children(case, new_properties, parent, sibling_names)
        case "add":
            replace_children(case, new_properties, parent, [*case.children[parent], "fresh"])
    case.refreshes.append(new_properties)


def replace_children(case, properties, parent, child_names):
    """Gives each of `child_names` a new percentage, and removes every maximum capacity in the subtree of `parent`."""
    properties[f"{parent}.queues"] = ",".join(child_names)
    for _, infix in case.list_partitions():
        for name, percentage in zip(child_names, case.split_percentage(len(child_names)), strict=False):
            properties[f"{parent}.{name}.{infix}capacity"] = percentage
    for key in list(properties):
        if key.startswith(f"{parent}.") and key.endswith("maximum-capacity"):
            del properties[key]


def add_edge_case_refresh(case):
    """Adds one refresh between a valid file and a mutated one, in either direction, or of the mutated one to itself."""
    if case.generate_boolean(0.4):
        case.properties[f"{case.choose_queue()}.state"] = "STOPPED"
    original = dict(case.properties)
    mutation = case.choose_value(
        change_capacity_mode, change_queue_states, toggle_calculator, *[apply_random_mutation] * 3
    )
    mutation(case)
    if case.generate_boolean(0.25):
        second_mutation = case.choose_value(change_queue_states, toggle_calculator)
        second_mutation(case)
    mutated = case.properties
    initial, refreshed = case.choose_value(
        (original, mutated), (original, mutated), (mutated, original), (mutated, mutated)
    )
    case.properties = initial
    case.refreshes = [refreshed]


def change_capacity_mode(case):
    case.properties = {
        key: value for key, value in case.properties.items() if not key.endswith(("capacity", "mode.enabled"))
    }
    add_capacities(case, case.choose_value("percent", "weight", "absolute", "mixed"))


def change_queue_states(case):
    case.properties = {key: value for key, value in case.properties.items() if not key.endswith(".state")}
    case.properties[f"{case.choose_queue()}.state"] = case.choose_value("RUNNING", "RUNNING", "STOPPED", "stopped")


def toggle_calculator(case):
    if not case.properties.pop("resource-calculator", None):
        case.properties["resource-calculator"] = DOMINANT_CALCULATOR


def apply_random_mutation(case):
    candidates = MUTATIONS + labels.MUTATIONS if case.labels else MUTATIONS
    mutation = case.choose_value(*candidates)
    mutation(case)
