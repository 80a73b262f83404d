"""Mutations that enable queues created at run time: reservation plans, and legacy and flexible auto-creation."""


def enable_reservations(case):
    path = case.choose_biased_value([case.choose_leaf()], [case.choose_parent()])
    case.properties[f"{path}.reservable"] = case.choose_value("true", "true", " TRUE ")
    settings = {
        "show-reservations-as-queues": "true",
        "reservation-window": case.choose_biased_value([3600000], ["day"]),
        "average-capacity": case.choose_biased_value([50], ["half"]),
        "user-limit-factor": case.choose_value(2, -1),
        "maximum-applications": 40,
    }
    for key, value in case.sample_dictionary(settings, 0.3).items():
        case.properties[f"{path}.{key}"] = value


def enable_legacy_auto_creation(case):
    path = case.choose_value(*[case.choose_leaf()] * 5, case.choose_parent())
    case.properties[f"{path}.auto-create-child-queue.enabled"] = "true"
    is_absolute = str(case.properties.get(f"{path}.capacity")).startswith("[")
    percentages = [10, 50, 100, 0]
    vectors = ["[memory=1024,vcores=1]", "[memory=4096,vcores=2]"]
    same_mode_values = vectors if is_absolute else percentages
    other_mode_values = percentages if is_absolute else vectors
    template = {
        "capacity": case.choose_biased_value(same_mode_values, other_mode_values + ["1w", 150, "abc"]),
        "maximum-capacity": case.choose_biased_value([100, -1, "[memory=8192,vcores=4]"], [5, "abc"]),
        "user-limit-factor": case.choose_biased_value([2], ["abc"]),
    }
    labels = [label["name"] for label in case.labels]
    if case.generate_boolean(0.15):
        labels.append("nvme")
    for label in labels:
        template[f"accessible-node-labels.{label}.capacity"] = case.choose_biased_value(
            same_mode_values, other_mode_values
        )
    for key, value in template.items():
        if case.generate_boolean(0.85 if key == "capacity" else 0.4):
            case.properties[f"{path}.leaf-queue-template.{key}"] = value
    settings = {
        "max-queues": case.choose_biased_value([5], ["many"]),
        "fail-on-exceeding-parent-capacity": "true",
        "management-policy": "no.Such",
    }
    for key, value in case.sample_dictionary(settings, 0.12).items():
        case.properties[f"{path}.auto-create-child-queue.{key}"] = value


def enable_flexible_auto_creation(case):
    path = case.choose_value(case.choose_leaf(), case.choose_leaf(), case.choose_parent())
    case.properties[f"{path}.auto-queue-creation-v2.enabled"] = "true"
    if case.generate_boolean(0.1):
        case.properties[f"{path}.auto-create-child-queue.enabled"] = "true"
    for _ in range(case.choose_value(0, 1, 2)):
        template_path = case.choose_value(path, path, path + ".*", "root.*")
        template_type = case.choose_value("template", "leaf-template", "parent-template")
        key, value = case.choose_value(
            ("capacity", "2w"),
            ("capacity", "abc"),
            ("maximum-capacity", 50),
            ("accessible-node-labels.gpu.capacity", "1w"),
        )
        case.properties[f"{template_path}.auto-queue-creation-v2.{template_type}.{key}"] = value


MUTATIONS = [enable_reservations] * 2 + [enable_legacy_auto_creation] * 3 + [enable_flexible_auto_creation] * 2
