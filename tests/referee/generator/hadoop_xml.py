"""Formats properties as a Hadoop configuration file."""

from xml.sax.saxutils import escape

CAPACITY_PREFIX = "yarn.scheduler.capacity."
DOMINANT_CALCULATOR = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"


def format_property(name, value, extra_xml=""):
    value_xml = escape(str(value))
    return f"  <property>\n    <name>{name}</name>\n    <value>{value_xml}</value>\n{extra_xml}  </property>\n"


def format_document(elements):
    return f'<?xml version="1.0"?>\n<configuration>\n{"".join(elements)}</configuration>\n'


def format_configuration(properties, key_prefix=""):
    return format_document(format_property(key_prefix + key, value) for key, value in properties.items())
