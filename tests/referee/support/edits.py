"""Generates random changes of the queue tree, as options of `headroom edit`."""

import random

from generator.case import is_in_subtree


def generate_edits(case_name, queues):
    """Yields the option name and the argument of each edit. `queues` is that field of the referee's result."""
    rng = random.Random(case_name)
    queue = rng.choice([path for path in queues if path != "root"])
    parent, _, short_name = queue.rpartition(".")
    move_targets = [
        path
        for path in queues
        if path != parent and not is_in_subtree(path, queue) and f"{path}.{short_name}" not in queues
    ]
    converted_parent = rng.choice([path for path in queues if not queues[path]["leaf"]])
    yield "rename", f"{queue}=renamed"
    yield "remove", queue
    if move_targets:
        yield "move", f"{queue}={rng.choice(move_targets)}"
    for mode in ("percent", "weight", "absolute"):
        yield "convert", f"root={mode}"
    yield "convert", f"{converted_parent}={rng.choice(['percent', 'weight'])}"
