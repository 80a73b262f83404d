"""Converts generated cases to Headroom's input files, and Flink's results to the output that Headroom must print."""

import json
import sys

from cases import generate_case
from oracle import FLINK_VERSIONS, run_oracle

from generator.hadoop_xml import CAPACITY_PREFIX, DOMINANT_CALCULATOR, format_configuration

QUEUE_CAPACITIES = {"default": 40, "etl": 30, "adhoc": 30}
LABELS = ["blue", "green"]
CLIENT_REJECTION = {"jobs": [{"rejectedBy": "client"}]}


def build_input_files(case):
    cluster = case["cluster"]
    scheduler = {"resource-calculator": DOMINANT_CALCULATOR, "root.queues": ",".join(QUEUE_CAPACITIES)}
    scheduler |= {f"root.accessible-node-labels.{label}.capacity": 100 for label in LABELS}
    for queue, capacity in QUEUE_CAPACITIES.items():
        for prefix in ["", *(f"accessible-node-labels.{label}." for label in LABELS)]:
            scheduler[f"root.{queue}.{prefix}capacity"] = capacity
        for name, value in cluster["configuredQueueMaximum"].items():
            scheduler[f"root.{queue}.maximum-allocation-{name.removeprefix('memory-')}"] = value
    site = {
        "yarn.node-labels.enabled": "true",
        "yarn.scheduler.minimum-allocation-mb": cluster["minimumAllocationMb"],
        "yarn.scheduler.maximum-allocation-mb": cluster["configuredMaximum"]["memory-mb"],
        "yarn.scheduler.maximum-allocation-vcores": cluster["configuredMaximum"]["vcores"],
    }
    types = {f"yarn.resource-types.{name}.units": unit for name, unit in cluster["resourceTypes"].items() if unit}
    nodes = [{"count": 2, "label": label, "resources": node} for node in cluster["nodes"] for label in ["", *LABELS]]
    files = {
        "capacity-scheduler.xml": format_configuration(scheduler, CAPACITY_PREFIX),
        "yarn-site.xml": format_configuration(site),
        "resource-types.xml": format_configuration({"yarn.resource-types": ",".join(cluster["resourceTypes"])} | types),
        "cluster.json": json.dumps({"labels": [{"name": label} for label in LABELS], "nodes": nodes}),
    }
    if "settings" in case:
        files["jobs.json"] = json.dumps({"jobs": [{"user": "user", "queue": "etl", "flink": case["settings"]}]})
    return files


def build_oracle_input(case, version):
    if "arguments" in case:
        return {"cluster": case["cluster"], "arguments": case["arguments"]}
    action = "run-application" if version.startswith("1.") else "run"
    options = [f"-D{key}={value}" for key, value in case["settings"].items()]
    return {"cluster": case["cluster"], "arguments": ["flink", action, "-t", "yarn-application", *options, "app.jar"]}


def select_versions(case, results):
    """Returns the versions to compare with. For a command line, these are the ones that start an application."""
    if "settings" in case:
        return FLINK_VERSIONS
    # Only yarn-session.sh 1.x has -yd. Later versions submit a session too, without the options that follow it.
    is_for_version_1 = case["arguments"][0] == "yarn-session.sh" and "-yd" in case["arguments"]
    candidates = [version for version in FLINK_VERSIONS if version.startswith("1.") or not is_for_version_1]
    return [version for version in candidates if results[version]["outcome"] != "not-submitted"] or candidates


def build_expected_output(case, result):
    """Returns the part of `headroom simulate --format json` that follows from Flink's result."""
    # The ResourceManager rejects negative vcores. Headroom reports an input error for them.
    if result["outcome"] == "not-submitted" or result["am"]["resources"].get("vcores", 0) < 0:
        return CLIENT_REJECTION
    cluster = case["cluster"]
    am = {"label": result["am"]["label"], "resources": {"vcores": 0} | result["am"]["resources"]}
    job = {"requests": {"am": am}, "rejectedBy": None if "taskManagers" in result else "application-master"}
    if any(value > cluster["queueMaximumAllocation"][name] for name, value in am["resources"].items()):
        job["rejectedBy"] = "resource-manager"
    # Flink's client raises a smaller JobManager to the minimum allocation. Headroom does that when it rounds.
    if am["resources"]["memory-mb"] == cluster["minimumAllocationMb"]:
        job["master"] = {"memory-mb": am["resources"].pop("memory-mb")}
    if request := result.get("taskManagers"):
        requested_resources = request["resources"]
        resources = {name: requested_resources[name] for name in ["memory-mb", "vcores"]}
        # The ResourceManager applies the application's label to a request that has none.
        label = request["label"] or am["label"]
        job["requests"]["containers"] = [{"count": request["count"], "label": label, "resources": resources}]
        job["container"] = {name: requested_resources.get(name, 0) for name in cluster["resourceTypes"]}
    if "settings" in case:
        return {"jobs": [job]}
    submitted = {"queue": result["queue"] or None, "name": result["name"], "priority": result.get("priority")}
    return {"jobs": [job], "submitted": {"jobs": [submitted]}}


def build_tests(first_seed, count):
    """Yields, for `count` settings and `count` command lines, the case, Flink's results and the expected outputs."""
    cases = [
        generate_case(kind, seed) for kind in ["settings", "line"] for seed in range(first_seed, first_seed + count)
    ]
    results_by_version = {}
    for version in FLINK_VERSIONS:
        print(f"Running Flink {version} on {len(cases)} cases", file=sys.stderr)
        results_by_version[version] = run_oracle(version, [build_oracle_input(case, version) for case in cases])
    for index, case in enumerate(cases):
        results = {version: results_by_version[version][index] for version in FLINK_VERSIONS}
        expected = {
            version: build_expected_output(case, results[version]) for version in select_versions(case, results)
        }
        yield case | {"files": build_input_files(case), "results": results, "expected": expected}
