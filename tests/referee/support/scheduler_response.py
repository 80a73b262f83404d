"""Parses a /scheduler response, in JSON or XML, into the `queues` field that `headroom show` must print for it."""

import json
import re
from xml.etree import ElementTree

from generator.case import get_queue_short_name


def read_response_queues(file):
    if file.suffix == ".xml":
        scheduler = convert_xml_to_json(ElementTree.parse(file).getroot())
    else:
        scheduler = json.loads(re.sub(r":(-?)INF", r":\1Infinity", file.read_text()))["scheduler"]
    return parse_queues(scheduler["schedulerInfo"], "root")


def convert_xml_to_json(element):
    """Converts XML to the structure of the JSON response."""
    if len(element) == 0:
        return element.text or ""
    values_by_tag = {}
    for child in element:
        values_by_tag.setdefault(child.tag, []).append(convert_xml_to_json(child))
    return {tag: values[0] if len(values) == 1 else values for tag, values in values_by_tag.items()}


def coerce_to_list(value):
    """A response can have a list of one item as that item, and an empty list as an empty value."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def parse_resources(resource_info):
    entries = coerce_to_list(resource_info["resourceInformations"]["resourceInformation"])
    return {entry["name"]: int(entry["value"]) for entry in entries}


def parse_partitions(queue_info):
    partitions = {}
    for partition in coerce_to_list(queue_info["capacities"]["queueCapacitiesByPartition"]):
        label = partition["partitionName"]
        effective_min = parse_resources(partition["effectiveMinResource"])
        effective_max = parse_resources(partition["effectiveMaxResource"])
        # A response also lists labels that no property names. All their resources are 0.
        if not label or any(effective_min.values()) or any(effective_max.values()):
            partitions[label] = {"effectiveMin": effective_min, "effectiveMax": effective_max}
    return partitions


def parse_queues(queue_info, path):
    """Returns the queue `path` and its descendants, by path."""
    is_auto_created_leaf = queue_info.get("isAutoCreatedLeafQueue") in (True, "true")
    is_auto_created = is_auto_created_leaf or "dynamic" in queue_info.get("creationMethod", "")
    is_leaf = "maxApplications" in queue_info
    queue = {"leaf": is_leaf, "autoCreated": is_auto_created or None, "partitions": parse_partitions(queue_info)}
    if is_leaf:
        queue["maxApplications"] = int(queue_info["maxApplications"])
    queues = {path: queue}
    children = queue_info.get("queues") or {}
    for child in coerce_to_list(children.get("queue")):
        queues |= parse_queues(child, f"{path}.{get_queue_short_name(child['queueName'])}")
    return queues
