"""Runs the oracles in clients/, which execute the client code of Spark, Flink and MapReduce."""

import subprocess
import zipfile

from .files import REFEREE_DIRECTORY

CLIENT_CASE_COUNT = 200


def run_client_oracle(client_name, *arguments, **process_options):
    """Returns the standard output of the oracle in the directory `client_name`."""
    command = [REFEREE_DIRECTORY / "clients" / "run", client_name, *arguments]
    return subprocess.check_output(command, encoding="utf-8", **process_options)


def write_empty_jars(directory, file_names, main_class):
    """Writes archives that contain only a manifest."""
    for name in file_names:
        with zipfile.ZipFile(directory / name, "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\nMain-Class: {main_class}\n")
