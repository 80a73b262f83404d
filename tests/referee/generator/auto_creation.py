"""Enables legacy or flexible queue auto-creation on a queue, with valid templates."""

from .case import get_parent_path

ACLS = ["ana", "ana,bo", " ml", "bo ml,bi", "*", " ", "ana, bo", " *", "etl  bi , ops", "c.y"]
AUTO_CREATION_KEY_SUFFIXES = ("child-queue.enabled", "v2.enabled")
TEMPLATE_SETTINGS = {
    "user-limit-factor": (2, 0.5),
    "maximum-applications": (1, 2),
    "maximum-am-resource-percent": (0.5,),
    "minimum-user-limit-percent": (50,),
    "maximum-allocation-mb": (4096,),
    "acl_submit_applications": ACLS,
    "acl_administer_queue": ACLS[:4],
    "state": ("RUNNING", "RUNNING", "STOPPED"),
}


def add_managed_parent(case):
    """Enables legacy auto-creation on a leaf. Returns its path, or None if no leaf is available."""
    path = choose_static_leaf(case)
    if not path:
        return None
    case.properties[f"{path}.auto-create-child-queue.enabled"] = "true"
    is_legacy_mode = "legacy-queue-mode.enabled" not in case.properties
    is_absolute = is_legacy_mode and str(case.properties[f"{path}.capacity"]).startswith("[")
    key_prefix = f"{path}.leaf-queue-template."
    for label, infix in case.list_partitions():
        if label and not case.generate_boolean(0.5):
            continue
        vector = f"[memory={case.choose_value(512, 1024, 3000)},vcores=1]"
        capacities = [vector] if is_absolute else [10, 33.3, 50, 60, 100]
        case.properties[f"{key_prefix}{infix}capacity"] = case.choose_value(*capacities)
        if case.generate_boolean(0.4):
            maximum = "[memory=4096,vcores=2]" if is_absolute else case.choose_value(100, 70)
            case.properties[f"{key_prefix}{infix}maximum-capacity"] = maximum
    case.set_random_properties(key_prefix, TEMPLATE_SETTINGS, 0.15)
    if case.generate_boolean(0.2):
        case.properties[f"{path}.auto-create-child-queue.max-queues"] = case.choose_value(1, 2)
    if case.generate_boolean(0.25):
        case.properties[f"{path}.auto-create-child-queue.fail-on-exceeding-parent-capacity"] = "true"
    return path


def add_flexible_parent(case):
    """Enables flexible auto-creation on a queue. Returns its path, or None if it needs a leaf and none is available."""
    path = case.choose_value(choose_static_leaf(case), case.choose_parent())
    if not path:
        return None
    key_prefix = f"{path}.auto-queue-creation-v2."
    case.properties[key_prefix + "enabled"] = "true"
    if case.generate_boolean(0.2):
        case.properties[key_prefix + "max-queues"] = len(case.children[path]) + case.choose_value(0, 1, 2)
    if case.generate_boolean(0.2):
        case.properties[case.choose_value(key_prefix, "auto-queue-creation-v2.") + "maximum-queue-depth"] = (
            case.choose_value(1, 3)
        )
    for _ in range(case.choose_value(0, 1, 2, 3)):
        add_flexible_template(case, path)
    if case.generate_boolean(0.2):
        key, value = case.choose_value(("capacity", "5w"), ("user-limit-factor", 3), ("acl_submit_applications", "*"))
        case.properties[f"{path}.ana.{key}"] = value
    return path


def add_flexible_template(case, path):
    wildcard_path = path if path == "root" else f"{get_parent_path(path)}.*"
    template_path = case.choose_value(path, path, path, f"{path}.*", wildcard_path, f"{wildcard_path}.*")
    template_type = case.choose_value("template", "template", "leaf-template", "parent-template")
    key_prefix = f"{template_path}.auto-queue-creation-v2.{template_type}."
    for label, infix in case.list_partitions():
        if case.generate_boolean(0.4 if label else 0.7):
            case.properties[f"{key_prefix}{infix}capacity"] = case.choose_value("2w", "3w", "0.5w", "0w")
        if case.generate_boolean(0.3):
            case.properties[f"{key_prefix}{infix}maximum-capacity"] = case.choose_value(40, 80)
    case.set_random_properties(key_prefix, TEMPLATE_SETTINGS, 0.15)


def choose_static_leaf(case):
    """Returns a leaf on which auto-creation is not enabled, or None."""
    enabled_keys = [key for key in case.properties if key.endswith(AUTO_CREATION_KEY_SUFFIXES)]
    leaves = [leaf for leaf in case.list_leaves() if not any(key.startswith(leaf) for key in enabled_keys)]
    return case.choose_value(*leaves) if leaves else None
