"""Mutations that add valid and invalid mappings of users, groups, application names and workflows."""

from ..auto_creation import AUTO_CREATION_KEY_SUFFIXES
from ..case import get_queue_short_name


def choose_static_target(case):
    """Returns a queue reference without variables."""
    leaf = case.choose_leaf()
    parent = case.choose_parent()
    valid = [leaf, leaf, get_queue_short_name(leaf), ".".join(leaf.split(".")[-2:])]
    invalid = [
        parent,
        get_queue_short_name(parent),
        "nowhere",
        "root.nowhere",
        f"{parent}.new",
        f"{leaf}.new",
        "no.such",
    ]
    invalid += [f"{leaf}.", leaf.upper(), f"{parent}..new"]
    return case.choose_biased_value(valid, invalid)


def choose_dynamic_target(case, variables):
    """Returns a queue reference that ends with one of `variables`."""
    dynamic_parents = [key.rsplit(".", 2)[0] for key in case.properties if key.endswith(AUTO_CREATION_KEY_SUFFIXES)]
    parent = case.choose_value(
        *dynamic_parents * 4, case.choose_parent(), case.choose_parent(), case.choose_leaf(), "nowhere"
    )
    variable = case.choose_value(*variables)
    return case.choose_value(variable, f"{parent}.{variable}", f"{get_queue_short_name(parent)}.{variable}")


def join_mappings(case, mappings):
    separator = case.choose_value(",", ",", ", ", ",\n      ")
    terminator = case.choose_value("", "", "", ",")
    return separator.join(mappings) + terminator


def generate_queue_mapping(case):
    target = choose_static_target(case)
    dynamic_target = choose_dynamic_target(case, ["%user", "%user", "%primary_group", "%secondary_group"])
    valid = [f"u:ana:{target}", f"g:ml:{target}", f"u:%user:{target}", f" u : ana : {target} "]
    valid += [f"u:%user:{dynamic_target}"] * 2 + [f"g:ml:{dynamic_target}", "u:%user:%primary_group.%user"]
    invalid = [f"U:ana:{target}", f"u::{target}", "u:ana:", f"u:ana:{target}:x", target, "u:%user:%nothing"]
    invalid += [f"g:*:{target}", f"u:ana,bo:{target}"]
    return case.random.choice(valid if case.generate_boolean(0.88) else invalid)


def add_queue_mappings(case):
    mappings = [generate_queue_mapping(case) for _ in range(case.choose_value(1, 1, 2))]
    case.properties["queue-mappings"] = join_mappings(case, mappings)
    if case.generate_boolean(0.15):
        case.properties["mapping-rule-format"] = case.choose_biased_value(["legacy"], ["LEGACY", "yaml"])
    if case.generate_boolean(0.15):
        case.site_properties["yarn.scheduler.queue-placement-rules"] = case.choose_biased_value(
            ["user-group", "app-name"], ["no.Such"]
        )


def add_application_name_mapping(case):
    target = choose_static_target(case)
    dynamic_target = choose_dynamic_target(case, ["%application"])
    valid = [f"report:{target}", f"%application:{target}", f"%application:{dynamic_target}"]
    invalid = ["report", f"a:b:{target}", "report:"]
    case.site_properties["yarn.scheduler.queue-placement-rules.app-name"] = case.choose_biased_value(valid, invalid)
    if case.generate_boolean(0.75):
        rule_names = case.choose_value("app-name", "user-group,app-name", "app-name,app-name")
        case.site_properties["yarn.scheduler.queue-placement-rules"] = rule_names


def generate_workflow_mapping(case):
    target = choose_static_target(case)
    valid = [f"nightly:{target}:2", f" w1 : {target} : -1 "]
    invalid = [f"w:{target}", f"w:{target}:high", "w::1"]
    return case.choose_biased_value(valid, invalid)


def add_workflow_mappings(case):
    mappings = [generate_workflow_mapping(case) for _ in range(case.choose_value(1, 2))]
    case.properties["workflow-priority-mappings"] = join_mappings(case, mappings)


MUTATIONS = [add_queue_mappings] * 5 + [add_application_name_mapping] * 2 + [add_workflow_mappings]
