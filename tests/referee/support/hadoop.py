"""Runs `referee` on case directories and parses its results."""

import shutil
import subprocess
import sys

from .files import REFEREE_DIRECTORY, format_json_lines, parse_json_lines

HADOOP_VERSIONS = ["3.3", "3.4", "3.5"]
REFEREE_SCRIPT = REFEREE_DIRECTORY / "referee"


def run_referee(version, directory, case_names, command="answer"):
    """Returns the result of Hadoop `version` for each of the cases below `directory`, by case name."""
    if not (shutil.which("java") and shutil.which("mvn")):
        sys.exit("The referee needs Java 25 and Maven 3.10 on the PATH")
    print(f"Running Hadoop {version} on {len(case_names)} cases", file=sys.stderr)
    output = subprocess.check_output([REFEREE_SCRIPT, version, command, *case_names], cwd=directory)
    results = {result["case"]: result for result in parse_json_lines(output)}
    return {name: results[name] for name in case_names}


def write_results(version, directory, results):
    """Writes `results` beside their cases, where `compare` expects them, and returns the file."""
    file = directory / f"answers-{version}.jsonl"
    file.write_text(format_json_lines(results.values()))
    return file


def get_failure_message(result):
    """Returns the reason why the ResourceManager did not start, or why the referee failed."""
    return result.get("message") or result["refereeFailed"]
