"""Runs Oracle.java on one Flink version, whose jars come from Flink's own package on PyPI."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.clients import run_client_oracle, write_empty_jars
from support.files import format_json_lines, parse_json_lines, write_text_files

FLINK_VERSIONS = ["2.4.0", "1.20.6"]
CACHE_DIRECTORY = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "headroom-referee/clients/flink"
# The files that generated command lines name.
ARCHIVES = ["app.jar", "flink-dist.jar", "flink-python.jar", "data.zip"]
TEXT_FILES = {"job.py": "", "lookup.csv": "", "rules.json": ""}


def install_flink(version):
    """Returns the jars that the oracle needs."""
    directory = CACHE_DIRECTORY / version
    jars = [directory / f"pyflink/lib/flink-dist-{version}.jar", directory / f"pyflink/opt/flink-python-{version}.jar"]
    if not all(jar.exists() for jar in jars):
        options = ["--quiet", "--no-deps", "--upgrade", "--target", directory]
        subprocess.check_call([sys.executable, "-m", "pip", "install", *options, f"apache-flink-libraries=={version}"])
    return jars


def run_oracle(version, inputs):
    """Returns a result for each of `inputs`, which have `arguments` and a `cluster`."""
    with tempfile.TemporaryDirectory() as temporary_path:
        directory = Path(temporary_path)
        write_empty_jars(directory, ARCHIVES, main_class="SampleJob")
        write_text_files(directory, TEXT_FILES | {"cases.jsonl": format_json_lines(inputs)})
        class_path = os.pathsep.join(map(str, install_flink(version)))
        environment = os.environ | {"ORACLE_JARS": class_path, "FLINK_OPT_DIR": temporary_path}
        return parse_json_lines(run_client_oracle("flink", "cases.jsonl", cwd=directory, env=environment))
