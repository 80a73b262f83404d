"""The state of a case under construction: its random number generator, its properties and its files."""

import json
import random
from itertools import pairwise

from .hadoop_xml import CAPACITY_PREFIX, format_configuration, format_document, format_property

QUEUE_NAMES = "etl adhoc ml bi prod dev batch stream ops risk search ads core infra default".split()


def get_queue_short_name(path):
    return path.rpartition(".")[2]


def get_parent_path(path):
    return path.rpartition(".")[0]


def is_in_subtree(path, subtree_root):
    return f"{path}.".startswith(f"{subtree_root}.")


def format_resource_name(name):
    """Returns the name of a resource type as a capacity vector has it."""
    return "memory" if name == "memory-mb" else name


class GeneratedCase:
    def __init__(self, name):
        self.name = name
        self.random = random.Random(name)
        # The properties of capacity-scheduler.xml and of each refresh-N.xml, without CAPACITY_PREFIX.
        self.properties = {}
        self.refreshes = []
        self.site_properties = {}
        self.type_properties = {}
        # The short names of each queue's children, by queue path. The first entry is root.
        self.children = {}
        self.labels = []
        self.node_groups = []
        self.custom_resources = []
        self.jobs = []
        # The text of fair-scheduler.xml, which replaces capacity-scheduler.xml.
        self.allocation_file = None
        # By key, a function that replaces format_property in capacity-scheduler.xml.
        self.property_formatters = {}
        # Functions that are applied in order to the text of capacity-scheduler.xml.
        self.text_transforms = []
        self.extra_files = {}

    def generate_boolean(self, probability):
        return self.random.random() < probability

    def choose_value(self, *values):
        return self.random.choice(values)

    def choose_biased_value(self, valid_values, invalid_values):
        """Returns one of `valid_values` with probability 0.75, and otherwise one of `invalid_values`."""
        return self.random.choice(valid_values if self.generate_boolean(0.75) else invalid_values)

    def choose_queue(self):
        """Returns the path of a queue other than root."""
        return self.random.choice(self.list_non_root_queues())

    def choose_leaf(self):
        return self.random.choice(self.list_leaves())

    def choose_parent(self):
        return self.random.choice(self.list_parents())

    def choose_label(self):
        return self.random.choice(self.labels)["name"]

    def sample_dictionary(self, entries, probability):
        """Returns a copy of the dictionary `entries` that has each entry with `probability`."""
        return {key: value for key, value in entries.items() if self.generate_boolean(probability)}

    def set_random_properties(self, key_prefix, values_by_key, probability):
        """Sets each key, with `probability`, to one of its values."""
        for key, values in values_by_key.items():
            if self.generate_boolean(probability):
                self.properties[key_prefix + key] = self.random.choice(values)

    def split_percentage(self, part_count, total=100):
        """Returns `part_count` decimal strings whose sum is `total`."""
        scale = self.choose_value(1, 1, 10, 1000)
        boundaries = sorted(self.random.randint(0, total * scale) for _ in range(part_count - 1))
        return [f"{(end - start) / scale:g}" for start, end in pairwise([0, *boundaries, total * scale])]

    def list_non_root_queues(self):
        return list(self.children)[1:]

    def list_leaves(self):
        return [path for path, child_names in self.children.items() if not child_names]

    def list_parents(self):
        return [path for path, child_names in self.children.items() if child_names]

    def list_resource_names(self):
        return ["memory-mb", "vcores", *self.custom_resources]

    def list_partitions(self):
        """Yields each partition's label, and the infix between a queue path and `capacity` in its keys."""
        yield "", ""
        for label in self.labels:
            yield label["name"], f"accessible-node-labels.{label['name']}."

    def compute_partition_total(self, resource_name, label=""):
        groups = [group for group in self.node_groups if group.get("label", "") == label]
        return sum(group["count"] * group["resources"].get(resource_name, 0) for group in groups)

    def format_vector(self, resources):
        separator = self.choose_value(",", ", ")
        entries = []
        for name, value in resources.items():
            is_whole_gibibytes = name == "memory-mb" and value != 0 and value % 1024 == 0
            text = f"{value // 1024}Gi" if is_whole_gibibytes and self.generate_boolean(0.4) else value
            entries.append(f"{format_resource_name(name)}={text}")
        return f"[{separator.join(entries)}]"

    def format_scheduler_file(self):
        elements = []
        for key, value in self.properties.items():
            formatter = self.property_formatters.get(key, format_property)
            elements.append(formatter(CAPACITY_PREFIX + key, value))
        text = format_document(elements)
        for transform in self.text_transforms:
            text = transform(text)
        return text

    def format_files(self):
        """Returns the text of each file, by file name."""
        if self.allocation_file:
            files = {"fair-scheduler.xml": self.allocation_file}
        else:
            files = {"capacity-scheduler.xml": self.format_scheduler_file()} | self.extra_files
        files["cluster.json"] = json.dumps({"labels": self.labels, "nodes": self.node_groups}, indent=1)
        if self.site_properties:
            files["yarn-site.xml"] = format_configuration(self.site_properties)
        if self.type_properties:
            files["resource-types.xml"] = format_configuration(self.type_properties)
        if self.jobs:
            files["jobs.json"] = json.dumps({"jobs": self.jobs}, indent=1)
        for step, properties in enumerate(self.refreshes, 1):
            files[f"refresh-{step}.xml"] = format_configuration(properties, CAPACITY_PREFIX)
        return files

    def write_files(self, directory):
        directory.mkdir(parents=True, exist_ok=True)
        for name, text in self.format_files().items():
            (directory / name).write_bytes(text.encode())
