"""Generates random cases from a kind and a seed.

Recorded results depend on the name of each kind, which is part of the seed, and on the order of the random draws.
"""

from .benchmarks import BENCHMARK_BUILDERS
from .case import GeneratedCase
from .cluster import add_cluster
from .contention import add_contending_jobs, add_multi_size_jobs
from .edge_cases import build_edge_case
from .fair import build_basic_fair_case, build_full_fair_case
from .inheritance import add_inherited_settings
from .invalid_properties import inject_invalid_property
from .jobs import add_acl_jobs, add_basic_jobs, add_preemption_jobs
from .json_rules import add_edge_case_json_rules
from .placement import add_auto_creation_jobs, add_placement_jobs
from .queues import add_capacities, add_queue_tree, add_random_limits
from .refreshes import add_edge_case_refresh, add_structural_refresh
from .unmet_demand import build_unmet_demand_case

MODE_KINDS = ["percent", "weight", "absolute", "mixed"]
QUEUE_KINDS = [*MODE_KINDS, "broken", "odd", "rules"]
REFRESH_KINDS = ["refresh", "rework"]
JOB_KINDS = ["access", "placing", "creating", "jobs", "shares", "crowd", "sizes"]
FAIR_KINDS = ["fair", "allocations"]
INHERITANCE_KINDS = [f"{mode}-inheritance" for mode in MODE_KINDS]
RESPONSE_KINDS = [*MODE_KINDS, "percent-inheritance", "mixed-inheritance", "creating"]
KINDS = [*QUEUE_KINDS, *REFRESH_KINDS, *JOB_KINDS, *FAIR_KINDS, *INHERITANCE_KINDS, *BENCHMARK_BUILDERS, "shortfall"]

RANDOM_MODE_KINDS = ["broken", "jobs", "rework", "rules", "placing", "creating", "crowd", "sizes"]
# By kind, the function that modifies a valid Capacity Scheduler case.
CASE_MODIFIERS = {
    "broken": lambda case: inject_invalid_property(case, case.properties),
    "refresh": add_structural_refresh,
    "rework": add_edge_case_refresh,
    "rules": add_edge_case_json_rules,
    "access": add_acl_jobs,
    "placing": add_placement_jobs,
    "creating": add_auto_creation_jobs,
    "jobs": add_basic_jobs,
    "shares": add_preemption_jobs,
    "crowd": add_contending_jobs,
    "sizes": add_multi_size_jobs,
}


def write_cases(kind, first_seed, count, output_directory):
    """Writes a case directory for each seed, and returns the case names."""
    case_names = []
    for seed in range(first_seed, first_seed + count):
        case = build_case(kind, seed)
        case.write_files(output_directory / case.name)
        case_names.append(case.name)
    return case_names


def build_case(kind, seed):
    case = GeneratedCase(f"{kind}-{seed}")
    if kind in BENCHMARK_BUILDERS:
        BENCHMARK_BUILDERS[kind](case, queue_count=seed)
    elif kind in INHERITANCE_KINDS:
        build_inheritance_case(case, mode=kind.removesuffix("-inheritance"))
    elif kind == "shortfall":
        build_unmet_demand_case(case, seed)
    elif kind == "odd":
        build_edge_case(case)
    elif kind == "fair":
        build_basic_fair_case(case)
    elif kind == "allocations":
        build_full_fair_case(case)
    else:
        build_capacity_case(case, kind)
    return case


def build_inheritance_case(case, mode):
    add_cluster(case)
    add_queue_tree(case, max_child_count=4)
    add_capacities(case, mode)
    add_random_limits(case)
    add_inherited_settings(case)


def build_capacity_case(case, kind):
    has_jobs = kind in JOB_KINDS
    add_cluster(case, is_small=has_jobs)
    add_queue_tree(case, max_child_count=3 if has_jobs else 5)
    mode = case.choose_value("percent", *MODE_KINDS) if kind in RANDOM_MODE_KINDS else kind
    add_capacities(case, mode)
    add_random_limits(case)
    if kind in CASE_MODIFIERS:
        CASE_MODIFIERS[kind](case)
