"""The command line and the setup of the scripts that check Headroom on generated cases."""

import argparse
import json
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from generator import write_cases

from .files import REFEREE_DIRECTORY
from .hadoop import HADOOP_VERSIONS, run_referee, write_results
from .headroom import run_headroom


@dataclass
class CaseBatch:
    """The cases below `directory`, with the headroom binary and the Hadoop version to run them on."""

    binary: str
    version: str
    directory: Path
    case_names: list[str]

    def run_referee(self, case_names, command="answer"):
        return run_referee(self.version, self.directory, case_names, command)

    def run_headroom(self, command, case_name, *options):
        return run_headroom(self.binary, command, self.directory / case_name, *options, "--hadoop", self.version)

    def read_headroom_json(self, command, case_name, *options):
        process = self.run_headroom(command, case_name, *options, "--format", "json")
        if not process.stdout:
            sys.exit(f"headroom {command} {case_name}: exit status {process.returncode}: {process.stderr.strip()}")
        return json.loads(process.stdout)

    def compare_results(self, results):
        """Runs `compare` on the referee's `results`, and returns whether every case agrees."""
        results_file = write_results(self.version, self.directory, results)
        return subprocess.call([REFEREE_DIRECTORY / "compare", self.binary, self.version, results_file]) == 0

    def copy_case(self, case_name, copy_name, excluded_patterns=()):
        """Replaces the case `copy_name` with a copy of `case_name`, and returns the copy's directory."""
        copy_directory = self.directory / copy_name
        shutil.rmtree(copy_directory, ignore_errors=True)
        shutil.copytree(self.directory / case_name, copy_directory, ignore=shutil.ignore_patterns(*excluded_patterns))
        return copy_directory


def create_argument_parser(description, default_count, has_output_directory=True):
    """Returns a parser for `HEADROOM [OUTPUT_DIRECTORY] [COUNT] [FIRST_SEED]`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("headroom", help="the headroom binary")
    if has_output_directory:
        parser.add_argument("output_directory", type=Path, help="the cases are kept in a subdirectory of this one")
    count_help = f"cases of each kind (default: {default_count})"
    parser.add_argument("count", type=int, nargs="?", default=default_count, help=count_help)
    parser.add_argument("first_seed", type=int, nargs="?", default=random.randrange(10**4, 10**9))
    return parser


def run_batch_check(description, kinds, directory_prefix, check_batch):
    """Generates cases of `kinds`, and calls `check_batch` with a CaseBatch for each Hadoop version.

    Exits with status 0 if every call returns true.
    """
    options = create_argument_parser(description, default_count=50).parse_args()
    directory = options.output_directory / f"{directory_prefix}-{options.first_seed}"
    print(f"{options.count} seeds from {options.first_seed} of {', '.join(kinds)}, in {directory}", flush=True)
    case_names = []
    for kind in kinds:
        case_names += write_cases(kind, options.first_seed, options.count, directory)
    outcomes = [check_batch(CaseBatch(options.headroom, version, directory, case_names)) for version in HADOOP_VERSIONS]
    sys.exit(0 if all(outcomes) else 1)
