"""Mutations that make the node labels of the queues, the nodes and the cluster inconsistent."""

from ..case import is_in_subtree


def add_label(case, name):
    case.labels.append({"name": name, "exclusive": case.generate_boolean(0.7)})
    case.node_groups.append(
        {"count": case.choose_value(1, 3), "label": name, "resources": dict(case.node_groups[0]["resources"])}
    )


def choose_label_or_default(case):
    return case.choose_label() if case.labels else "gpu"


def remove_label_capacities(case, label, paths):
    for path in paths:
        for key in ("capacity", "maximum-capacity"):
            case.properties.pop(f"{path}.accessible-node-labels.{label}.{key}", None)


def remove_label_from_root(case):
    remove_label_capacities(case, choose_label_or_default(case), ["root"])


def remove_label_from_queue(case):
    remove_label_capacities(
        case, choose_label_or_default(case), [case.choose_value(case.choose_parent(), case.choose_queue())]
    )


def remove_label_from_descendants(case):
    parent = case.choose_parent()
    remove_label_capacities(
        case, choose_label_or_default(case), [path for path in case.children if path.startswith(parent + ".")]
    )


def restrict_label_to_branch(case):
    label = choose_label_or_default(case)
    leaf = case.choose_leaf()
    remove_label_capacities(case, label, case.children)
    for path in case.children:
        if is_in_subtree(leaf, path) and case.generate_boolean(0.85):
            case.properties[f"{path}.accessible-node-labels.{label}.capacity"] = case.choose_biased_value(
                [100], [60, "1w", 0]
            )
            if case.generate_boolean(0.5):
                case.properties[f"{path}.accessible-node-labels"] = label


def remove_labeled_nodes(case):
    label = choose_label_or_default(case)
    case.node_groups = [group for group in case.node_groups if group.get("label") != label]


def remove_unlabeled_nodes(case):
    case.node_groups = [group for group in case.node_groups if "label" in group]


def remove_label_from_cluster(case):
    label = choose_label_or_default(case)
    case.labels = [entry for entry in case.labels if entry["name"] != label]
    case.node_groups = [group for group in case.node_groups if group.get("label") != label]


def add_unreferenced_label(case):
    name = case.choose_value("spot", "x86", "HIGH_MEM")
    if all(label["name"] != name for label in case.labels):
        case.labels.append({"name": name, "exclusive": True})
        case.node_groups.append({"count": 2, "label": name, "resources": {"memory-mb": 10240, "vcores": 10}})


def set_accessible_labels(case):
    for path in case.random.sample(list(case.children), case.choose_value(1, 2, 3)):
        label_lists = ["*", "gpu", "gpu", "gpu,ssd", " gpu , ssd ", "ssd", " ", "", "gpu,*", "nvme", "GPU", ","]
        case.properties[f"{path}.accessible-node-labels"] = case.choose_value(*label_lists)


def set_default_label_expression(case):
    path = case.choose_value(*case.children)
    expression = case.choose_biased_value(["gpu", " gpu ", " ", "ssd"], ["nvme", "gpu&&ssd", "gpu,ssd", "*"])
    case.properties[f"{path}.default-node-label-expression"] = expression
    if case.generate_boolean(0.5):
        subtree = [other for other in case.children if is_in_subtree(other, path)]
        case.properties[f"{case.choose_value(*subtree)}.accessible-node-labels"] = case.choose_value(
            "gpu", "ssd", " ", "*"
        )


def set_partition_am_percent(case):
    key = f"{case.choose_leaf()}.accessible-node-labels.{choose_label_or_default(case)}.maximum-am-resource-percent"
    case.properties[key] = case.choose_biased_value([0, 0.05, 0.33, 1, 1.5, -1], ["half", "10%"])


def add_unknown_label_key(case):
    path = case.choose_value(case.choose_queue(), "root", "root.gone")
    suffix = case.choose_biased_value(
        ["nvme.capacity", "nvme.maximum-capacity", "nvme.colour", "a.b.capacity"], ["gpu", ".capacity"]
    )
    case.properties[f"{path}.accessible-node-labels.{suffix}"] = case.choose_value(0, 50, 100)


MUTATIONS = [
    remove_label_from_root,
    remove_label_from_queue,
    remove_label_from_descendants,
    restrict_label_to_branch,
    remove_labeled_nodes,
    remove_unlabeled_nodes,
    remove_label_from_cluster,
    add_unreferenced_label,
    set_accessible_labels,
    set_accessible_labels,
    set_default_label_expression,
    set_partition_am_percent,
    add_unknown_label_key,
]
