"""Compares the impact that `headroom edit` reports with the differences between two results of the referee."""

import re

# By field of the referee's result, the `impact[].id` that Headroom reports it as.
QUEUE_ATTRIBUTES = {
    "leaf": "queue-type",
    "state": "state",
    "maxApplications": "max-applications",
    "maxApplicationsPerUser": "max-applications-per-user",
    "maximumAllocation": "maximum-allocation",
}
PARTITION_ATTRIBUTES = {"effectiveMin": "effective-min", "effectiveMax": "effective-max", "amLimit": "am-limit"}
SETTING_ATTRIBUTES = {
    "submit": "acl_submit_applications",
    "administer": "acl_administer_queue",
    "labels": "accessible-node-labels",
    "defaultLabel": "default-node-label-expression",
    "maxParallelApps": "max-parallel-apps",
    "maximumLifetime": "maximum-application-lifetime",
    "defaultLifetime": "default-application-lifetime",
    "preemptionDisabled": "disable_preemption",
}
ACL_ATTRIBUTES = (SETTING_ATTRIBUTES["submit"], SETTING_ATTRIBUTES["administer"])
UNLIMITED_VALUES = (0, 2**31 - 1)


def collect_queue_attributes(result, path):
    """Returns Hadoop's values for the queue `path`, by `impact[].id` and `impact[].label`."""
    queue = result["queues"][path]
    attributes = {(name, None): queue[field] for field, name in QUEUE_ATTRIBUTES.items() if field in queue}
    for label, partition in queue["partitions"].items():
        for field, name in PARTITION_ATTRIBUTES.items():
            if field in partition:
                attributes[name, label] = partition[field]
    for field, name in SETTING_ATTRIBUTES.items():
        attributes[name, None] = result["settings"][path][field]
    return attributes


def list_authorized_users(acl_text, probes):
    """Returns the users in `probes` that Headroom's description of an ACL includes."""
    entries = acl_text.split(", ")
    users = []
    for probe in probes:
        has_listed_group = any(f"group {group}" in entries for group in probe["groups"])
        if acl_text == "everyone" or probe["user"] in entries or has_listed_group:
            users.append(probe["user"])
    return users


def parse_integers(text):
    return [int(number) for number in re.findall(r"-?\d+", text.replace(",", "").replace("−", "-"))]


def matches_resources(text, resources, attribute):
    numbers = parse_integers(text)
    # Hadoop caps the maximum allocation at the largest node, and Headroom reports the configured value.
    if attribute == QUEUE_ATTRIBUTES["maximumAllocation"]:
        return numbers[0] >= resources["memory-mb"] and numbers[1] >= resources["vcores"]
    expected_custom = sorted(
        value for name, value in resources.items() if name not in ("memory-mb", "vcores") and value
    )
    actual_custom = sorted(number for number in numbers[2:] if number)
    return numbers[:2] == [resources["memory-mb"], resources["vcores"]] and actual_custom == expected_custom


def matches_attribute_value(text, value, attribute, probes):
    """Returns whether Headroom's `text` for `attribute` represents Hadoop's `value`."""
    if attribute in ACL_ATTRIBUTES:
        return list_authorized_users(text, probes) == value
    match value:
        case dict():
            return matches_resources(text, value, attribute)
        case bool() if attribute == QUEUE_ATTRIBUTES["leaf"]:
            return text == ("leaf" if value else "parent")
        case bool():
            return text == ("true" if value else "false")
        case int():
            return parse_integers(text) == [value] or (text == "unlimited" and value in UNLIMITED_VALUES)
        case list():
            return text == (", ".join(value) or "none")
        case _:
            return text == (value or "none")


def list_queue_mismatches(before, after, impact_rows, map_path, probes):
    """Yields each changed attribute that `impact_rows` omit, and each reported value that differs from Hadoop's.

    `map_path` converts a queue path in the result `before` to its path in the result `after`.
    """
    rows_by_key = {(row["subject"], row["id"], row["label"]): row for row in impact_rows}
    for old_path in before["queues"]:
        path = map_path(old_path)
        if path not in after["queues"]:
            continue
        old_values = collect_queue_attributes(before, old_path)
        new_values = collect_queue_attributes(after, path)
        for attribute, label in old_values.keys() & new_values.keys():
            old_value = old_values[attribute, label]
            new_value = new_values[attribute, label]
            title = f"{attribute} on the label {label}" if label else attribute
            if row := rows_by_key.get((path, attribute, label)):
                for field, value in [("before", old_value), ("after", new_value)]:
                    if not matches_attribute_value(row[field], value, attribute, probes):
                        yield f"{path}: {title} {field} is {value}, but is reported as {row[field]}"
            elif old_value != new_value:
                yield f"{path}: {title} changed from {old_value} to {new_value}, which is not reported"


def list_job_mismatches(before, after, impact_rows, map_path):
    """Yields each job whose outcome or queue changed and that `impact_rows` omit."""
    for number, (old_job, new_job) in enumerate(zip(before["jobs"], after["jobs"], strict=True), 1):
        has_same_outcome = old_job["outcome"] == new_job["outcome"]
        has_same_queue = "queue" not in old_job or map_path(old_job["queue"]) == new_job.get("queue")
        is_reported = any(row["subject"].startswith(f"job {number} of") for row in impact_rows)
        if not (has_same_outcome and has_same_queue) and not is_reported:
            yield f"job {number} changed from {old_job} to {new_job}, which is not reported"
