"""Fails if a test was skipped for a reason that its stage does not allow."""

import argparse
import configparser
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree


def _allowed(text: str, stage: str) -> list[tuple[str, str]]:
    """Patterns for a test's name and for its reason."""
    lists = configparser.ConfigParser(delimiters="=", interpolation=None)
    lists.optionxform = str  # type: ignore[assignment, method-assign]
    lists.read_string(text)
    return [
        (test, reason)
        for stages in lists.sections()
        if stage in stages.split()
        for tests, reasons in lists.items(stages)
        for test in tests.split()
        for reason in reasons.strip().splitlines()
    ]


def _skips(junit: str) -> Iterator[tuple[str, str]]:
    """A test that runs a whole program can pass, and yet skip some of its cases."""
    for test in ElementTree.fromstring(junit).iter("testcase"):
        reasons = set(re.findall(r"^skipped: (.*?)\r?$", test.findtext("system-out", ""), re.M))
        if not reasons and test.get("status") in ("notrun", "disabled"):
            reasons = {"no reason was given"}
        yield from ((test.get("name", ""), reason) for reason in sorted(reasons))


def unexpected_skips(junit: str, allowed: str, stage: str) -> list[str]:
    patterns = _allowed(allowed, stage)
    return [
        f"{name}: {reason}"
        for name, reason in _skips(junit)
        if not any(fnmatchcase(name, test) and fnmatchcase(reason, why) for test, why in patterns)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage")
    parser.add_argument("junit", type=Path, help="what ctest --output-junit wrote")
    parser.add_argument("allowed", type=Path)
    arguments = parser.parse_args()
    junit, allowed = arguments.junit.read_text(), arguments.allowed.read_text()
    if found := unexpected_skips(junit, allowed, arguments.stage):
        heading = f"{arguments.allowed} does not allow these skips in stage {arguments.stage}:"
        sys.exit("\n  ".join([heading, *found]))


if __name__ == "__main__":
    main()
