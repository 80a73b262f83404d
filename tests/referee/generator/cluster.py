"""Generates resource types, labels, node groups and allocation limits."""

from .hadoop_xml import DOMINANT_CALCULATOR


def add_cluster(case, is_small=False):
    if case.generate_boolean(0.5):
        case.properties["resource-calculator"] = DOMINANT_CALCULATOR
        if case.generate_boolean(0.6):
            case.custom_resources = ["yarn.io/gpu", "licence"] if case.generate_boolean(0.3) else ["yarn.io/gpu"]
            case.type_properties["yarn.resource-types"] = ",".join(case.custom_resources)
    if case.generate_boolean(0.35):
        label_count = case.choose_value(1, 1, 2)
        case.labels = [{"name": name, "exclusive": case.generate_boolean(0.7)} for name in ["gpu", "ssd"][:label_count]]
    for _ in range(case.choose_value(1, 1, 2)):
        case.node_groups.append(generate_node_group(case, is_small))
    for label in case.labels:
        case.node_groups.append(generate_node_group(case, is_small) | {"label": label["name"]})
    if case.generate_boolean(0.5):
        case.site_properties["yarn.scheduler.minimum-allocation-mb"] = case.choose_value(32, 128, 512, 2048)
    if case.generate_boolean(0.5):
        case.site_properties["yarn.scheduler.maximum-allocation-mb"] = case.choose_value(6144, 16384, 65536)
        case.site_properties["yarn.scheduler.maximum-allocation-vcores"] = case.choose_value(4, 8, 32)


def generate_node_group(case, is_small):
    if is_small:
        memory_mb = case.choose_value(8192, 16384, 24576, 30000)
        vcores = case.choose_value(4, 8, 14, 16)
    else:
        memory_mb = case.choose_value(8192, 57344, 122880, 250000, 778240, 15_000_001)
        vcores = case.choose_value(4, 14, 48, 96, 1001)
    resources = {"memory-mb": memory_mb, "vcores": vcores}
    resources |= {name: case.choose_value(0, 2, 4, 8) for name in case.custom_resources}
    return {"count": case.random.randint(1, 3 if is_small else 9), "resources": resources}
