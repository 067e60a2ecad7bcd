"""Rewrites the generated sources from the tables of facts."""

import argparse
import sys

from generator.classify import unclassed
from generator.emit import generated_files
from generator.facts import load_constants, load_functions, load_layouts
from generator.survey import survey


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/generate", description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="change nothing; fail on a stale file")
    mode.add_argument(
        "--survey",
        action="store_true",
        help="first derive the tables again from NVIDIA's releases (downloads about 20 GB once)",
    )
    arguments = parser.parse_args()
    if arguments.survey:
        survey()
    if found := unclassed(load_functions(), load_layouts(), load_constants()):
        advice = "Class these differences in families.py or members.py, in tools/generator:"
        sys.exit("\n  ".join([advice, *found]))
    for path, text in generated_files().items():
        if path.exists() and path.read_text() == text:
            continue
        if arguments.check:
            sys.exit(f"{path} is out of date: run tools/generate")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    main()
