"""Mutations of the syntax and the values of `capacity` and `maximum-capacity`."""

import re


def choose_partition_infix(case):
    return case.choose_value(*(infix for _, infix in case.list_partitions()))


def choose_capacity_key(case):
    return f"{case.choose_queue()}.{choose_partition_infix(case)}capacity"


def reformat_capacity(case):
    key = choose_capacity_key(case)
    value = str(case.properties[key])
    if not re.fullmatch(r"\[.*\]|[\d.]+w?", value):
        return
    if value.startswith("["):
        valid = [value + "\n", value + " ", value.replace(",", " ,"), value.replace("memory=", "memory-mb=")]
        valid += [value.replace("]", ",]"), value.replace("[", "[ "), value.replace("]", " ]")]
        invalid = [" " + value, value.replace("=", "= "), value.replace("=", " ="), value[:-1], value[1:-1], "[]"]
        invalid += [value.upper(), value.replace(",", ";"), value + "x"]
    elif value.endswith("w"):
        number = float(value[:-1])
        valid = [f"{number}w", f"0{value}", f" {value}", f"{number}e0w", f"+{value}", "10000w", "0.001w"]
        invalid = [value + " ", value.upper(), f"{number} w", "10001w", "-1w", "-2w", "w", "1ww"]
    else:
        number = float(value)
        valid = [f" {value} ", f"\n{value}\n", f"{value}f", f"{value}d", f"+{value}", f"0{value}", f"{number:.6f}"]
        valid += [f"{number / 10:g}e1", f"{number:e}", number.hex()]
        invalid = [f"{value}%", " ", hex(int(number)), f"{number:.1f}".replace(".", ","), "NaN", "Infinity", "1_0"]
    case.properties[key] = case.choose_biased_value(valid, invalid)


def perturb_capacity_sum(case):
    """Moves the sum of sibling percentages to either side of Hadoop's tolerance."""
    key = choose_capacity_key(case)
    if re.fullmatch(r"[\d.]+", str(case.properties[key])):
        delta = case.choose_value(0.01, 0.04, 0.05, 0.05, 0.051, 0.06, 0.1) * case.choose_value(1, -1)
        case.properties[key] = f"{abs(float(case.properties[key]) + delta):.3f}"


def generate_capacity_vector(case):
    memory = case.choose_biased_value(
        [0, 1, 1024, 4096, 20480, 16777217, "1Gi", "10Gi", "2G", "2048Mi", "3000M", "1Ti", "4096000Ki", "1024.5"],
        ["1.5Gi", "10GB", "2g", "-1024", "9000000000000Pi", "1e3", "", "50%", "2w", "0x400"],
    )
    entries = [f"{case.choose_value('memory', 'memory', 'memory', 'memory-mb')}={memory}"]
    entries += [f"vcores={case.choose_value(0, 1, 2, 2, 4, 10, 50, 500, '1.5', '2k')}"]
    entries += [f"{name}={case.choose_value(0, 1, 2, 7, '10Gi', '3Mi', '1G')}" for name in case.custom_resources]
    entries = [entry for entry in entries if case.generate_boolean(0.85)] or entries
    if case.generate_boolean(0.15):
        entries.append(case.choose_value("undeclared=3", "yarn.io/fpga=1", "memory=2048", "undeclared=10%"))
    if case.generate_boolean(0.2):
        case.random.shuffle(entries)
    return "[" + case.choose_value(",", ", ").join(entries) + "]"


def set_capacity_vector(case):
    case.properties[choose_capacity_key(case)] = generate_capacity_vector(case)


def set_sibling_vectors(case):
    parent = case.choose_value("root", case.choose_parent())
    infix = choose_partition_infix(case)
    for name in case.children[parent]:
        case.properties[f"{parent}.{name}.{infix}capacity"] = generate_capacity_vector(case)


def remove_vector_entries(case):
    vector_keys = [key for key, value in case.properties.items() if re.fullmatch(r"\[.*,.*\]", str(value))]
    for key in case.random.sample(vector_keys, min(len(vector_keys), case.choose_value(1, 2, 9))):
        entries = case.properties[key][1:-1].split(",")
        entries.pop(case.random.randrange(len(entries)))
        case.properties[key] = "[" + ",".join(entries).strip() + "]"


def mix_capacity_modes(case):
    capacity = case.choose_value(0, 0, 50, 100, "0w", "1w", "[memory=0,vcores=0]", "[memory=50%,vcores=1w]")
    case.properties[choose_capacity_key(case)] = capacity


def clear_child_capacities(case):
    parent = case.choose_parent()
    infix = choose_partition_infix(case)
    for name in case.children[parent]:
        case.properties[f"{parent}.{name}.{infix}capacity"] = case.choose_value(0, "")
    if case.generate_boolean(0.6):
        case.properties[f"{parent}.allow-zero-capacity-sum"] = "true"


def generate_maximum_capacity(case):
    valid = [-1, "-1.0", 0, -5, 20, 50, 99.9, 100, 150, " 80 ", "1e2f", "[memory=50%,vcores=100%]"]
    valid += [generate_capacity_vector(case) for _ in range(5)]
    valid.append(
        case.format_vector({name: 3 * case.compute_partition_total(name) for name in case.list_resource_names()})
    )
    return case.choose_biased_value(valid, ["2w", "80%", " ", "[memory=1w,vcores=1w]", "NaN", "[]"])


def set_maximum_capacity(case):
    case.properties[f"{case.choose_queue()}.{choose_partition_infix(case)}maximum-capacity"] = (
        generate_maximum_capacity(case)
    )


def set_root_capacity(case):
    value = case.choose_biased_value(
        [100, 50, 0, -1, 150, "1w", "3w", generate_capacity_vector(case)], ["abc", " ", "100%"]
    )
    case.properties[f"root.{choose_partition_infix(case)}capacity"] = value


def set_root_maximum_capacity(case):
    case.properties[f"root.{choose_partition_infix(case)}maximum-capacity"] = generate_maximum_capacity(case)


MUTATIONS = [
    perturb_capacity_sum,
    *[remove_vector_entries] * 2,
    set_capacity_vector,
    *[set_sibling_vectors] * 2,
    mix_capacity_modes,
    clear_child_capacities,
    *[set_maximum_capacity] * 4,
    set_root_capacity,
    set_root_maximum_capacity,
    *[reformat_capacity] * 3,
]
