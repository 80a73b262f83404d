"""Generates cases with a Fair Scheduler allocation file."""

from .case import get_queue_short_name
from .cluster import add_cluster
from .queues import add_queue_tree

NON_TERMINAL_RULES = [
    '<rule name="specified"/>',
    '<rule name="specified" create="false"/>',
    '<rule name="user" create="false"/>',
    '<rule name="primaryGroup" create="false"/>',
    '<rule name="secondaryGroupExistingQueue"/>',
    '<rule name="nestedUserQueue"><rule name="primaryGroup" create="false"/></rule>',
    '<rule name="nestedUserQueue"><rule name="secondaryGroupExistingQueue"/></rule>',
    '<rule name="nestedUserQueue" create="false"><rule name="default" queue="QUEUE"/></rule>',
    '<rule name="default" queue="QUEUE" create="false"/>',
]
TERMINAL_RULES = [
    '<rule name="default"/>',
    '<rule name="default" queue="QUEUE"/>',
    '<rule name="default" queue="elsewhere"/>',
    '<rule name="user"/>',
    '<rule name="reject"/>',
    '<rule name="nestedUserQueue"><rule name="default" queue="QUEUE"/></rule>',
    '<rule name="nestedUserQueue"><rule name="primaryGroup"/></rule>',
]
MALFORMED_RESOURCES = [
    "1024",
    "1 gb, 1 vcores",
    "memory=1024",
    "memory-mb=1Gi",
    "50% memory",
    "-1 mb, 1 vcores",
    "",
    "5 %, 5 %",
]


def build_basic_fair_case(case):
    """The allocation file has only weights, minimum resources and maximum resources."""
    policy = initialize_fair_case(case)
    policy_xml = format_element("defaultQueueSchedulingPolicy", policy)
    case.allocation_file = f"<allocations>\n{policy_xml}\n{generate_basic_queue(case, 'root')}</allocations>\n"


def build_full_fair_case(case):
    """The allocation file can have every setting, resource syntax and placement rule. Some files are invalid."""
    initialize_fair_case(case)
    defaults = {
        "defaultQueueSchedulingPolicy": case.choose_value("fair", "drf", "drf"),
        "queueMaxResourcesDefault": generate_full_resources(case, 900),
        "queueMaxAppsDefault": 20,
        "queueMaxAMShareDefault": 0.3,
        "userMaxAppsDefault": 5,
    }
    rules_xml = generate_placement_rules(case)
    queues_xml = (
        generate_full_queue(case, "root") if case.generate_boolean(0.5) else generate_full_children(case, "root")
    )
    defaults_xml = sample_xml_elements(case, defaults, 0.4)
    policy_xml = sample_xml_elements(case, {"queuePlacementPolicy": rules_xml}, 0.7)
    case.allocation_file = f"<allocations>\n{defaults_xml}\n{queues_xml}{policy_xml}</allocations>\n"


def initialize_fair_case(case):
    """Adds a cluster without labels and a queue tree, and returns a scheduling policy."""
    add_cluster(case)
    add_queue_tree(case, max_child_count=5)
    case.labels = []
    case.node_groups = [group for group in case.node_groups if "label" not in group]
    return case.choose_value("fair", "drf")


def generate_basic_queue(case, path):
    settings = {
        "weight": case.choose_value(1, 2, 0.5, 10),
        "minResources": generate_basic_resources(case, 20),
        "maxResources": case.choose_value(generate_basic_resources(case, 400), "60%", "50% memory, 80% cpu"),
    }
    body = "" if path == "root" else sample_xml_elements(case, settings, 0.5)
    body += "".join(generate_basic_queue(case, f"{path}.{name}") for name in case.children[path])
    return f'<queue name="{get_queue_short_name(path)}">{body}</queue>\n'


def generate_basic_resources(case, upper_bound):
    """`upper_bound` is in vcores and in GB."""
    return case.choose_value(
        f"{case.random.randint(1, upper_bound) * 1024} mb, {case.random.randint(1, upper_bound)} vcores",
        f"vcores={case.random.randint(1, upper_bound)}, memory-mb={case.random.randint(1, upper_bound) * 1000}",
    )


def generate_full_queue(case, path):
    is_parent = bool(case.children[path]) or case.generate_boolean(0.1)
    share_settings = {
        "weight": case.choose_value(0, 1, 2.5, 20000, "1e1"),
        "minResources": generate_full_resources(case, 20),
        "maxResources": generate_full_resources(case, 400),
    }
    other_settings = {
        "schedulingPolicy": case.choose_value("fair", "drf", "DRF", "fifo"),
        "maxRunningApps": case.random.randint(0, 50),
        "aclSubmitApps": case.choose_value(" ", "*", " analysts", "etl,bi ops"),
        "allowPreemptionFrom": "false",
        "minSharePreemptionTimeout": 30,
        "maxContainerAllocation": case.choose_value("4096 mb, 2 vcores", "memory-mb=2048", "99999 mb, 1 vcores"),
    }
    if is_parent:
        other_settings["maxChildResources"] = generate_full_resources(case, 50)
    else:
        other_settings["maxAMShare"] = case.choose_value(-1, 0.2)
    body = sample_xml_elements(case, share_settings, 0.4)
    body += sample_xml_elements(case, other_settings, 0.12)
    body += generate_full_children(case, path)
    type_attribute = ' type="parent"' if is_parent and not case.children[path] else ""
    return f'<queue name="{get_queue_short_name(path)}"{type_attribute}>{body}</queue>\n'


def generate_full_children(case, parent):
    return "".join(generate_full_queue(case, f"{parent}.{name}") for name in case.children[parent])


def generate_full_resources(case, upper_bound):
    """`upper_bound` is in vcores and in GB."""
    memory_mb = case.random.randint(0, upper_bound) * 1000
    vcores = case.random.randint(0, upper_bound)
    custom_entries = [f"{name}={case.random.randint(0, 9)}" for name in case.custom_resources]
    if case.generate_boolean(0.004):
        return case.choose_value(*MALFORMED_RESOURCES)
    return case.choose_value(
        f"{memory_mb}mb,{vcores}vcores",
        f" {vcores} VCORES {memory_mb}.5 MB ",
        f"memory-mb={memory_mb}",
        ", ".join([f"vcores = {vcores}", f"memory-mb={memory_mb}", *custom_entries]),
        f"{case.random.randint(0, 120)}.5 %",
        f"{case.random.randint(1, 100)}% cpu,{case.random.randint(1, 100)}% memory",
        f"memory-mb={case.random.randint(1, 100)}%",
    )


def generate_placement_rules(case):
    rules = case.random.sample(NON_TERMINAL_RULES, case.random.randint(0, 3))
    rules.append(case.choose_value(*TERMINAL_RULES))
    if case.generate_boolean(0.05):
        case.random.shuffle(rules)
    return "".join(rule.replace("QUEUE", case.choose_queue()) for rule in rules)


def sample_xml_elements(case, settings, probability):
    """Returns XML that has an element for each of `settings` with `probability`."""
    return "".join(format_element(tag, value) for tag, value in case.sample_dictionary(settings, probability).items())


def format_element(tag, content):
    return f"<{tag}>{content}</{tag}>"
