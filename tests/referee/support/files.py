"""Locations in the repository, and writers for case files and fixtures."""

import gzip
import json
from pathlib import Path

REFEREE_DIRECTORY = Path(__file__).resolve().parents[1]
FIXTURE_DIRECTORY = REFEREE_DIRECTORY.parent / "fixtures"
PROJECT_DIRECTORY = REFEREE_DIRECTORY.parents[1]
SCHEDULER_FILE = "capacity-scheduler.xml"


def read_json(file):
    return json.loads(file.read_text())


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def format_json_lines(records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def write_text_files(directory, texts_by_path):
    for path, text in texts_by_path.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(text)


def write_compressed_fixture(name, records):
    # With a fixed timestamp, the same records give the same bytes.
    (FIXTURE_DIRECTORY / name).write_bytes(gzip.compress(format_json_lines(records).encode(), mtime=0))
