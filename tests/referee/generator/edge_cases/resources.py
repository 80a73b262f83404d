"""Mutations of resource types, nodes, allocation limits and the resource calculator."""

from ..hadoop_xml import DOMINANT_CALCULATOR

CSI_TAG = "system:csi-volume"

# Each distinct resource-types.xml needs a separate JVM in the referee, so the list is short.
VALID_TYPES = [
    ("disk", {"disk.units": "Gi"}),
    ("yarn.io/gpu,vol", {"vol.tags": CSI_TAG, "vol.maximum-allocation": 10}),
    (
        "vol,yarn.io/gpu,disk,fpga",
        {"vol.tags": f"fast,{CSI_TAG}", "vol.units": "Mi", "disk.units": "M", "fpga.tags": "slow"},
    ),
    (" yarn.io/gpu , licence", {"yarn.io/gpu.maximum-allocation": 4, "licence.minimum-allocation": 2}),
    ("", {"memory-mb.minimum-allocation": 256, "memory-mb.maximum-allocation": 12288, "vcores.maximum-allocation": 6}),
]
INVALID_TYPES = [("yarn.io/gpu", {"yarn.io/gpu.units": "G"}), ("memory,disk", {})]


def declare_custom_types(case):
    names, type_settings = case.random.choice(VALID_TYPES if case.generate_boolean(0.92) else INVALID_TYPES)
    case.type_properties = {"yarn.resource-types": names}
    case.type_properties |= {f"yarn.resource-types.{key}": value for key, value in type_settings.items()}
    case.custom_resources = [name.strip() for name in names.split(",") if name not in ("", "memory")]
    if case.generate_boolean(0.95):
        case.properties["resource-calculator"] = DOMINANT_CALCULATOR
    for group in case.node_groups:
        mandatory_resources = {name: group["resources"][name] for name in ("memory-mb", "vcores")}
        group["resources"] = mandatory_resources | {
            name: case.choose_value(0, 3, 8, 100) for name in case.custom_resources
        }


def move_types_to_yarn_site(case):
    if case.type_properties == {"yarn.resource-types": "yarn.io/gpu"}:
        case.site_properties |= case.type_properties
        case.type_properties = {}


def remove_all_nodes(case):
    case.node_groups = []


def add_small_nodes(case):
    resources = {
        "memory-mb": case.choose_value(16, 512, 1023, 1024, 2047, 4096),
        "vcores": case.choose_value(0, 1, 1, 2),
    }
    small_group = {"count": case.choose_value(1, 3), "resources": resources}
    case.node_groups = case.choose_value(
        [small_group], [small_group] + case.node_groups, case.node_groups + [small_group]
    )


def set_allocation_limits(case):
    # The valid and the invalid values of each key.
    limits = {
        "minimum-allocation-mb": ([1, 100, 1000, 3000, " 512 ", "0x200"], [0, -1, 100000, "1g"]),
        "minimum-allocation-vcores": ([1, 2, 3, 4], [0, 64, "1.0"]),
        "maximum-allocation-mb": ([4096, 8000, 10001, 1000000], [0, 16, -1, "8192.0"]),
        "maximum-allocation-vcores": ([1, 2, 128], [0, -1]),
    }
    for key in case.random.sample(list(limits), case.choose_value(1, 2)):
        case.site_properties[f"yarn.scheduler.{key}"] = case.choose_biased_value(*limits[key])


def set_resource_calculator(case):
    default_calculator = DOMINANT_CALCULATOR.replace("Dominant", "Default")
    case.properties["resource-calculator"] = case.choose_biased_value(
        [DOMINANT_CALCULATOR, default_calculator, f"\n      {DOMINANT_CALCULATOR}\n    "],
        ["DominantResourceCalculator", DOMINANT_CALCULATOR.lower(), " "],
    )


TYPE_MUTATIONS = [declare_custom_types] * 9
MUTATIONS = [
    move_types_to_yarn_site,
    remove_all_nodes,
    remove_all_nodes,
    add_small_nodes,
    add_small_nodes,
    set_allocation_limits,
    set_allocation_limits,
    set_resource_calculator,
]
