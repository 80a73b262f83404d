"""Runs the headroom binary."""

import subprocess

INPUT_ERROR_STATUS = 2


def run_headroom(binary, *arguments, cwd=None, timeout=None):
    """Returns the completed process, with its standard output and standard error as text."""
    return subprocess.run([binary, *arguments], capture_output=True, encoding="utf-8", cwd=cwd, timeout=timeout)
