"""Generates inherited queue settings, ACLs, placement rules and jobs, whose results depend on the tree's structure."""

import json

from .case import QUEUE_NAMES, get_queue_short_name

GROUPS_BY_USER = {"ana": ["ml", "bi"], "bo": ["etl"], "cy": ["dev", "ops"], "dee": ["core"]}
ACLS = ["ana", "ana,bo", " ml", "bo ops,bi", " ", " core", "*"]
INHERITED_SETTINGS = {
    "max-parallel-apps": (1, 5, 20),
    "maximum-allocation-mb": (4096, 6144),
    "maximum-allocation-vcores": (2, 4),
    "maximum-application-lifetime": (0, 3600, 7200),
    "default-application-lifetime": (600, 1800),
    "disable_preemption": ("true", "false"),
}


def add_inherited_settings(case):
    case.site_properties |= {"yarn.acl.enable": "true", "yarn.resourcemanager.scheduler.monitor.enable": "true"}
    case.properties |= {"root.acl_submit_applications": " ", "root.acl_administer_queue": " "}
    for path in case.list_non_root_queues():
        case.set_random_properties(f"{path}.", {"acl_submit_applications": ACLS}, 0.6)
        case.set_random_properties(f"{path}.", {"acl_administer_queue": ACLS}, 0.2)
    for path in case.list_parents()[1:]:
        case.set_random_properties(f"{path}.", INHERITED_SETTINGS, 0.3)
        if case.generate_boolean(0.1):
            case.properties[f"{path}.state"] = "STOPPED"
    add_accessible_labels(case)
    add_mapped_jobs(case)
    probes = [{"user": user, "groups": groups} for user, groups in GROUPS_BY_USER.items()]
    case.extra_files["probes.json"] = json.dumps({"users": probes})


def add_accessible_labels(case):
    for name in case.children["root"]:
        labels = [label["name"] for label in case.labels if case.generate_boolean(0.7)]
        if case.labels and case.generate_boolean(0.5):
            case.properties[f"root.{name}.accessible-node-labels"] = ",".join(labels) or " "
            if labels and case.generate_boolean(0.3):
                case.properties[f"root.{name}.default-node-label-expression"] = labels[0]


def add_mapped_jobs(case):
    candidates = [f"u:ana:{case.choose_leaf()}", f"g:ops:{case.choose_leaf()}", "u:%user:%primary_group"]
    mappings = [mapping for mapping in candidates if case.generate_boolean(0.6)]
    case.properties["queue-mappings"] = ",".join(mappings) or candidates[-1]
    for user in case.random.choices(list(GROUPS_BY_USER), k=4):
        leaf = case.choose_leaf()
        job = {"user": user, "groups": GROUPS_BY_USER[user], "am": {"resources": {"memory-mb": 512, "vcores": 1}}}
        if queue := case.choose_value(None, leaf, get_queue_short_name(leaf), case.choose_value(*QUEUE_NAMES)):
            job["queue"] = queue
        case.jobs.append(job)
