"""Injects one property that is likely to be invalid into a valid configuration."""

CAPACITIES = [101, -1, 33.3, "abc", "", "50%", "2w", " 10 ", "[memory=1024,vcores=1]", "[memory=1024]", "1e1"]
MAXIMUM_ALLOCATIONS = ["memory=2048,vcores=2", "[memory=2048,vcores=2]", "memory-mb=2Gi,vcores=999"]


def inject_invalid_property(case, properties):
    """Sets or removes one key of `properties`."""
    path = case.choose_queue()
    parent = case.choose_parent()
    child_list = properties[f"{parent}.queues"]
    first_child = case.children[parent][0]
    key, value = case.choose_value(
        (f"{path}.capacity", case.choose_value(*CAPACITIES)),
        (f"{path}.maximum-capacity", case.choose_value(0, 1, 120, -2, "", "[memory=1024,vcores=1]", "2w")),
        (f"{path}.state", case.choose_value("STOPPED", "stopped", "PAUSED", "DRAINING", "RUNNING")),
        (f"{parent}.state", "STOPPED"),
        (
            f"{parent}.queues",
            case.choose_value("", child_list + case.choose_value(",new", ",", f",{first_child}", ",root")),
        ),
        (f"{path}.user-limit-factor", case.choose_value(0, -3, "two")),
        (f"{path}.minimum-user-limit-percent", case.choose_value(0, 150, 12.5)),
        (f"{path}.maximum-allocation-mb", case.choose_value(1, 999999)),
        (f"{path}.maximum-allocation", case.choose_value(*MAXIMUM_ALLOCATIONS)),
        (f"{path}.accessible-node-labels", case.choose_value("gpu", "nvme", " ", "*")),
        (f"{path}.default-node-label-expression", case.choose_value("gpu", "nvme")),
        (f"{path}.ordering-policy", case.choose_value("fair", "Fair", "utilization")),
        (f"{path}.default-application-lifetime", 100),
        ("queue-mappings", case.choose_value("u:ana:nowhere", f"u:ana:{parent}", "x:ana:default", "u:ana")),
        (f"{path}.capacity", None),
    )
    if value is None:
        properties.pop(key, None)
    else:
        properties[key] = value
