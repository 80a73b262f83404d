"""Generates submissions for every type of placement rule, ACL and auto-creation.

User, group and application names are often queue names, so that rules with variables match.
"""

import json

from .auto_creation import ACLS, add_flexible_parent, add_managed_parent
from .case import QUEUE_NAMES, get_queue_short_name
from .edge_cases.mappings import join_mappings
from .json_rules import POLICIES

USER_VARIABLES = ["%user", "%user", "%primary_group", "%secondary_group"]
PRIORITY_ACLS = [
    "[user=ana max_priority=3]",
    "[user=bo group=ml max_priority=9 default_priority=4][user=* max_priority=1]",
]


def add_placement_jobs(case):
    add_submissions(case, dynamic_parent_counts=(0, 1), acl_probability=0.6)


def add_auto_creation_jobs(case):
    add_submissions(case, dynamic_parent_counts=(1, 1, 2), acl_probability=0.3)


def add_submissions(case, dynamic_parent_counts, acl_probability):
    """A dynamic parent is a queue with auto-creation enabled. Their number is one of `dynamic_parent_counts`."""
    groups_by_user = generate_users(case)
    dynamic_parents = []
    for _ in range(case.choose_value(*dynamic_parent_counts)):
        add_parent = case.choose_value(add_managed_parent, add_flexible_parent)
        if path := add_parent(case):
            dynamic_parents.append(path)
    if case.generate_boolean(acl_probability):
        add_acls(case)
    if case.generate_boolean(0.15):
        case.properties[f"{case.choose_queue()}.state"] = "STOPPED"
    if case.generate_boolean(0.5):
        case.properties["queue-mappings-override.enable"] = "true"
    add_rules = case.choose_value(add_legacy_mappings, add_legacy_mappings, add_json_rules)
    add_rules(case, groups_by_user, dynamic_parents)
    for user in case.random.choices(list(groups_by_user), k=7):
        case.jobs.append(generate_job(case, user, groups_by_user[user], dynamic_parents))


def generate_users(case):
    """Returns the groups of each user."""
    groups_by_user = {}
    for user in ["ana", "bo", "c.y", get_queue_short_name(case.choose_leaf())]:
        groups = case.random.sample([*QUEUE_NAMES, "ml", "bi", "x.y"], case.choose_value(1, 2, 3))
        groups_by_user[user] = list(dict.fromkeys(groups))
    return groups_by_user


def generate_job(case, user, groups, dynamic_parents):
    name = case.choose_value(*QUEUE_NAMES[:4], "report", get_queue_short_name(case.choose_leaf()))
    am = {"resources": {"memory-mb": case.choose_value(*[512] * 8, 5000, 9000), "vcores": 1}}
    if case.generate_boolean(0.08):
        am["label"] = case.choose_value("gpu", "ssd")
    job = {"user": user, "groups": groups, "name": name, "am": am}
    if case.generate_boolean(0.15):
        job["priority"] = case.choose_value(0, 3, 7)
    if case.generate_boolean(0.45):
        job["queue"] = choose_requested_queue(case, dynamic_parents)
    return job


def choose_requested_queue(case, dynamic_parents):
    leaf = case.choose_leaf()
    parent = case.choose_value(*dynamic_parents * 3, case.choose_parent())
    new_path = f"{parent}.{case.choose_value('ana', 'new', 'team.new', 'a.b.c')}"
    new_queues = [new_path, new_path, new_path, f"{get_queue_short_name(parent)}.other"]
    return case.choose_value(leaf, get_queue_short_name(leaf), "ana", "default", parent, leaf.upper(), *new_queues)


def add_acls(case):
    case.site_properties |= {"yarn.acl.enable": "true", "yarn.admin.acl": case.choose_value("bo", "*")}
    case.properties["root.acl_submit_applications"] = case.choose_value(" ", " ", " ", "ana", "*")
    case.properties["root.acl_administer_queue"] = case.choose_value(" ", " ", " ", " ml")
    for path in case.list_non_root_queues():
        case.set_random_properties(f"{path}.", {"acl_submit_applications": ACLS}, 0.6)
        case.set_random_properties(f"{path}.", {"acl_administer_queue": ACLS}, 0.15)
    if case.generate_boolean(0.3):
        case.site_properties["yarn.cluster.max-application-priority"] = 5
        for path in case.list_leaves():
            case.set_random_properties(f"{path}.", {"acl_application_max_priority": PRIORITY_ACLS}, 0.5)


def choose_rule_target(case, dynamic_parents, variables):
    leaves = [leaf for leaf in case.list_leaves() if leaf not in dynamic_parents] or ["%user"]
    parent = case.choose_value(*dynamic_parents) if dynamic_parents else None
    leaf = case.choose_value(*leaves)
    targets = [leaf, case.choose_value(*variables), case.choose_value(*variables)]
    short_names = [get_queue_short_name(path) for path in case.children]
    if short_names.count(get_queue_short_name(leaf)) == 1:
        targets.append(get_queue_short_name(leaf))
    if "%user" in variables:
        targets.append(case.choose_value("%primary_group.%user", "%secondary_group.%user"))
    if parent:
        targets += [f"{parent}.{case.choose_value(*variables)}"] * 5
        targets += [f"{parent}.fixed", f"{get_queue_short_name(parent)}.{variables[0]}"]
    return case.choose_value(*targets)


def add_legacy_mappings(case, groups_by_user, dynamic_parents):
    mappings = []
    for _ in range(case.choose_value(1, 2, 3)):
        user = case.choose_value(*groups_by_user)
        source = case.choose_value(f"u:{user}", "u:%user", f"g:{case.choose_value(*groups_by_user[user])}")
        mappings.append(f"{source}:{choose_rule_target(case, dynamic_parents, USER_VARIABLES)}")
    case.properties["queue-mappings"] = join_mappings(case, mappings)
    if case.generate_boolean(0.35):
        application_name = case.choose_value("report", "%application", QUEUE_NAMES[0])
        target = choose_rule_target(case, dynamic_parents, ["%application"])
        case.site_properties["yarn.scheduler.queue-placement-rules.app-name"] = f"{application_name}:{target}"
        if case.generate_boolean(0.8):
            rule_names = case.choose_value("app-name", "user-group,app-name", "app-name,user-group")
            case.site_properties["yarn.scheduler.queue-placement-rules"] = rule_names


def add_json_rules(case, groups_by_user, dynamic_parents):
    rules = [generate_json_rule(case, groups_by_user, dynamic_parents) for _ in range(case.choose_value(1, 2, 3, 4))]
    case.properties["mapping-rule-format"] = "json"
    case.properties["mapping-rule-json"] = json.dumps({"rules": rules})


def generate_json_rule(case, groups_by_user, dynamic_parents):
    user = case.choose_value(*groups_by_user)
    rule_type, matches = case.choose_value(
        *[("user", "*")] * 3,
        ("user", user),
        ("group", case.choose_value(*groups_by_user[user], "%primary_group")),
        ("application", case.choose_value("report", "*", "%application")),
    )
    rule = {"type": rule_type, "matches": matches, "policy": case.choose_value(*POLICIES, "specified", "user")}
    optional_fields = {
        "fallbackResult": case.choose_value("skip", "skip", "reject", "placeDefault"),
        "create": case.generate_boolean(0.7),
        "parentQueue": case.choose_value(*dynamic_parents * 3, case.choose_parent()),
    }
    rule |= case.sample_dictionary(optional_fields, 0.7)
    rule["value"] = case.choose_value(
        case.choose_leaf(), get_queue_short_name(case.choose_leaf()), f"{case.choose_parent()}.%user"
    )
    variables = [*USER_VARIABLES, "%application", "%specified", "%default"]
    rule["customPlacement"] = choose_rule_target(case, dynamic_parents, variables)
    return rule
