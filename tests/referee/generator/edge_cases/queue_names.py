"""Mutations of queue names and of the syntax of the `queues` property."""

import re

from ..case import get_queue_short_name


def reformat_child_list(case):
    parent = case.choose_parent()
    names = case.children[parent]
    child_list = ",".join(names)
    valid = [
        f" {child_list} ,",
        f"\n      {child_list}\n    ",
        " , ".join(names),
        ",".join(reversed(names)),
        f"{child_list},spare",
    ]
    malformed = [
        f"{child_list}, ",
        f",{child_list}",
        ",,".join(names),
        f"{child_list},{names[0]}",
        " ".join(names),
        " ",
        ",",
    ]
    case.properties[f"{parent}.queues"] = case.choose_biased_value(valid, malformed)


def rename_leaf(case):
    path = case.choose_leaf()
    parent, _, old_name = path.rpartition(".")
    new_name = case.choose_value(
        "a.b", "Team-1", "two words", "root", "queues", "capacity", "données", "7", get_queue_short_name(parent)
    )
    if new_name in case.children[parent]:
        return
    path_pattern = re.compile(rf"^{re.escape(path)}(?=\.)")
    case.properties = {path_pattern.sub(f"{parent}.{new_name}", key): value for key, value in case.properties.items()}
    case.properties[f"{parent}.queues"] = re.sub(rf"\b{old_name}\b", new_name, case.properties[f"{parent}.queues"])


MUTATIONS = [reformat_child_list, reformat_child_list, rename_leaf]
