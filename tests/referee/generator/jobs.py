"""Generates jobs: with container requests, with preemption enabled, or with ACLs and placement rules."""

import json

from .case import QUEUE_NAMES, get_queue_short_name

GROUPS_BY_USER = {"ana": ["ml", "bi"], "bo": ["etl"], "ops": ["ops", "dev"], "admin": ["infra"]}
SUBMIT_ACLS = ["ana", "ana,bo", " ml", "bo ml,bi", "*", "ml"]
POLICIES = ["specified", "user", "primaryGroup", "secondaryGroup", "defaultQueue", "reject", "applicationName"]


def add_basic_jobs(case):
    add_random_jobs(case, case.random.randint(1, 6))


def add_preemption_jobs(case):
    add_basic_jobs(case)
    case.site_properties["yarn.resourcemanager.scheduler.monitor.enable"] = "true"
    if case.generate_boolean(0.25):
        case.properties[f"{case.jobs[0]['queue']}.disable_preemption"] = "true"


def add_random_jobs(case, job_count):
    """Adds jobs to at most three leaves."""
    leaves = case.list_leaves()
    target_queues = case.random.sample(leaves, min(3, len(leaves)))
    for _ in range(job_count):
        resources = {
            "memory-mb": case.choose_value(700, 1024, 2000, 3500, 4096, 4096, 9000),
            "vcores": case.choose_value(1, 1, 2, 4),
        }
        resources |= {name: 1 for name in case.custom_resources if case.generate_boolean(0.3)}
        label_field = {"label": case.choose_label()} if case.labels and case.generate_boolean(0.3) else {}
        job = {
            "user": case.choose_value("ana", "bo", "cy"),
            "queue": case.choose_value(*target_queues),
            "am": {"resources": {"memory-mb": case.choose_value(512, 1024, 2048), "vcores": 1}},
            "containers": {"count": case.choose_value(1, 3, 8, 100), "resources": resources} | label_field,
        }
        case.jobs.append(job)


def add_acl_jobs(case):
    add_submit_acls(case)
    parent = case.choose_parent()
    first_child = case.children[parent][0]
    if case.properties[f"{parent}.{first_child}.capacity"].endswith("w"):
        case.properties[f"{parent}.auto-queue-creation-v2.enabled"] = "true"
    if case.generate_boolean(0.5):
        add_legacy_mappings(case, parent)
    else:
        add_json_rules(case, parent)
    for user in case.random.choices(list(GROUPS_BY_USER), k=6):
        job = {
            "user": user,
            "groups": GROUPS_BY_USER[user],
            "name": case.choose_value(*QUEUE_NAMES),
            "am": {"resources": {"memory-mb": 512, "vcores": 1}},
        }
        if case.generate_boolean(0.7):
            job["queue"] = choose_leaf_reference(case)
        case.jobs.append(job)


def add_submit_acls(case):
    case.site_properties |= {"yarn.acl.enable": "true", "yarn.admin.acl": "admin"}
    case.properties["root.acl_submit_applications"] = case.choose_value(" ", "*")
    case.properties["root.acl_administer_queue"] = case.choose_value(" ", " ", "ops")
    for path in case.list_non_root_queues():
        case.set_random_properties(f"{path}.", {"acl_submit_applications": SUBMIT_ACLS}, 0.6)


def choose_leaf_reference(case):
    """Returns the path or the short name of a leaf."""
    return case.choose_value(case.choose_leaf(), get_queue_short_name(case.choose_leaf()))


def add_legacy_mappings(case, parent):
    mappings = [
        f"u:ana:{choose_leaf_reference(case)}",
        f"g:ml:{choose_leaf_reference(case)}",
        "u:%user:%primary_group",
        "u:%user:%secondary_group",
        f"u:%user:{parent}.%user",
    ]
    case.properties["queue-mappings"] = ",".join(case.random.sample(mappings, 2))
    case.properties["queue-mappings-override.enable"] = case.choose_value("true", "false")


def add_json_rules(case, parent):
    rules = []
    for _ in range(3):
        rule = {
            "type": case.choose_value("user", "user", "group"),
            "matches": case.choose_value("*", "ana", "ml"),
            "policy": case.choose_value(*POLICIES),
            "fallbackResult": case.choose_value("skip", "skip", "reject", "placeDefault"),
            "create": case.generate_boolean(0.7),
        }
        if case.generate_boolean(0.5):
            rule["parentQueue"] = parent
        if rule["type"] != "group" or rule["matches"] != "*":
            rules.append(rule)
    if case.generate_boolean(0.7):
        rules.append({"type": "user", "matches": "*", "policy": "custom", "customPlacement": case.choose_leaf()})
    case.properties |= {"mapping-rule-format": "json", "mapping-rule-json": json.dumps({"rules": rules})}
