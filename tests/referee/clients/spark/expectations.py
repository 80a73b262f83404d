"""Converts a case and Spark's result to the arguments of `headroom simulate` and the JSON that it must print."""

import json
import re

from generator.hadoop_xml import CAPACITY_PREFIX, DOMINANT_CALCULATOR, format_configuration

QUEUE_CAPACITIES = {"default": "20", "etl": "40", "adhoc": "40"}
LABELS = ["gpu", "ssd"]
REJECTION_SOURCES = {None: None, "client": "client", "driver": "application-master"}
# Headroom reports an unparsable value as an input error, even where Spark only finds it after the submission.
SYNTAX_ERROR_PATTERN = re.compile("TYPE_MISMATCH|NumberFormatException|does not match pattern")
SQL_CLASS = "org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver"


def build_cluster_files(case):
    """Returns the files of a cluster in which only the maximum memory allocation can reject a job."""
    scheduler = {"root.queues": ",".join(QUEUE_CAPACITIES), "resource-calculator": DOMINANT_CALCULATOR}
    for queue, capacity in QUEUE_CAPACITIES.items():
        scheduler[f"root.{queue}.capacity"] = capacity
    site = {
        "yarn.scheduler.maximum-allocation-mb": case["maximumMemory"],
        "yarn.scheduler.maximum-allocation-vcores": 16,
    }
    types = {"yarn.resource-types": ",".join(case["units"])}
    types |= {f"yarn.resource-types.{name}.units": unit for name, unit in case["units"].items()}
    resources = {"memory-mb": 65536, "vcores": 16} | dict.fromkeys(case["units"], 10**9)
    cluster = {
        "labels": [{"name": label, "exclusive": True} for label in LABELS],
        "nodes": [{"count": 1, "label": label, "resources": resources} for label in ["", *LABELS]],
    }
    return {
        "capacity-scheduler.xml": format_configuration(scheduler, CAPACITY_PREFIX),
        "yarn-site.xml": format_configuration(site),
        "resource-types.xml": format_configuration(types),
        "cluster.json": json.dumps(cluster),
    }


def describe_request(request):
    resources = {name: request["resources"].get(name, 0) for name in ["memory-mb", "vcores"]}
    return {"count": request["count"], "label": request["label"], "resources": resources}


def describe_custom_resources(case, request):
    """Only Headroom's fields `container` and `master` have these in the declared unit of each type."""
    return {name: request["resources"].get(name, 0) for name in case["units"]}


def describe_job(case, result):
    job = {"rejectedBy": REJECTION_SOURCES[result.get("rejectedBy")]}
    if "am" in result:
        job["requests"] = {"am": None if result["unmanaged"] else describe_request(result["am"])}
    if "rejectedBy" not in result:
        job["requests"]["containers"] = [describe_request(result["executors"])]
        job["container"] = describe_custom_resources(case, result["executors"])
        if not result["unmanaged"]:
            job["master"] = describe_custom_resources(case, result["am"])
    return job


def describe_submission(case, result):
    # The oracle replaces the main class, so the SQL shell does not set its application name.
    name = "SparkSQL" if result["name"] == SQL_CLASS else result["name"]
    # Headroom omits the queue if the line sets none. No generated line sets the queue `default`.
    queue = None if result["queue"] == "default" else result["queue"]
    return {"user": result["user"], "queue": queue, "name": name, "priority": result["priority"]}


def build_test(case, result):
    files = build_cluster_files(case)
    arguments = ["simulate", ".", "--format", "json"]
    expected = {"jobs": [describe_job(case, result)]}
    if "line" in case:
        arguments += ["--submit-as", "analyst", "--submit", case["line"]]
        if "am" in result:
            expected["submitted"] = {"jobs": [describe_submission(case, result)]}
    else:
        files["jobs.json"] = json.dumps({"jobs": [{"user": "analyst", "spark": case["settings"]}]})
    message = result.get("message", "")
    return {
        "case": case["case"],
        "files": files,
        "arguments": arguments,
        "expected": expected,
        "allowsInputError": result.get("rejectedBy") == "client" or bool(SYNTAX_ERROR_PATTERN.search(message)),
        "message": message,
    }
