"""Generates the kind `odd`: a valid tree in any mode with one to three mutations. About half of the cases start.

A mutation is a function that modifies a case. Each module lists its functions in MUTATIONS, where a repeated entry
has a higher probability.
"""

from ..cluster import add_cluster
from ..queues import add_capacities, add_queue_tree, add_random_limits
from . import capacities, dynamic_queues, labels, mappings, queue_names, resources, settings, xml_syntax

# Resource types are declared before the tree is built, so that its capacities include them.
CLUSTER_MUTATIONS = resources.TYPE_MUTATIONS
# XML mutations come last, so that they format the final values.
TREE_MUTATIONS = [
    mutation
    for module in (capacities, labels, resources, settings, dynamic_queues, mappings, queue_names, xml_syntax)
    for mutation in module.MUTATIONS
]


def build_edge_case(case):
    candidates = CLUSTER_MUTATIONS + TREE_MUTATIONS
    mutations = case.random.choices(candidates, k=case.choose_value(1, 2, 2, 3))
    mutations.sort(key=candidates.index)
    add_cluster(case)
    if not case.labels and any(mutation in labels.MUTATIONS for mutation in mutations):
        labels.add_label(case, "gpu")
    for mutation in mutations:
        if mutation in CLUSTER_MUTATIONS:
            mutation(case)
    add_queue_tree(case, max_child_count=3)
    add_capacities(
        case, case.choose_value("percent", "percent", "percent", "weight", "absolute", "absolute", "mixed", "mixed")
    )
    if case.generate_boolean(0.5):
        add_random_limits(case)
    if case.generate_boolean(0.15):
        settings.toggle_legacy_mode(case)
    for mutation in mutations:
        if mutation in TREE_MUTATIONS:
            mutation(case)
