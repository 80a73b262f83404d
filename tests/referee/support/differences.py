"""Compares Headroom's JSON output with expected values. tests/cli/recorded/differences.rs has the same rule."""

RELATIVE_TOLERANCE = 1e-6


def list_differences(expected, actual, pointer="", oracle_name="Hadoop"):
    """Yields a line for each value of `expected` that `actual` lacks or has differently.

    `actual` may have additional fields, but no additional queues or list items. `pointer` is the path of both values
    in their documents, and `oracle_name` is the source of `expected`.
    """
    if isinstance(expected, dict) and isinstance(actual, dict):
        if "root" in expected and expected.keys() != actual.keys():
            yield f"{pointer}: queues differ: {sorted(expected.keys() ^ actual.keys())}"
            return
        for key, value in expected.items():
            is_ignored = key == "message" or (key == "amLimit" and "queuesAfterJobs" in pointer)
            if not is_ignored:
                yield from list_differences(value, actual.get(key), f"{pointer}/{key}", oracle_name)
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (expected_item, actual_item) in enumerate(zip(expected, actual, strict=True)):
            yield from list_differences(expected_item, actual_item, f"{pointer}/{index}", oracle_name)
    elif isinstance(expected, float) and isinstance(actual, (int, float)):
        if abs(expected - actual) > RELATIVE_TOLERANCE * max(1, abs(expected)):
            yield f"{pointer}: {oracle_name} {expected}, Headroom {actual}"
    elif expected != actual:
        yield f"{pointer}: {oracle_name} {str(expected)[:90]}, Headroom {str(actual)[:90]}"


def summarize_differences(differences):
    """Returns the first of `differences` and the number of the others."""
    first, *others = differences
    return f"{first} (and {len(others)} more)" if others else first
