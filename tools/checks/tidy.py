"""Runs clang-tidy on the files that changed, or whose headers did, since they last passed."""

import argparse
import functools
import json
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from checks.cached import Job, run_all

# From this release it leaves the system's headers out, which makes it four times as fast.
_RELEASE = 22

_GCC_ONLY = {"-c", "-fno-keep-inline-dllexport"}


def tidy_job(file: Path, flags: Sequence[str], sources: Callable[[], list[Path]]) -> Job:
    settings = [path for folder in file.parents for path in folder.glob(".clang-tidy")]
    command = [f"clang-tidy-{_RELEASE}", "--quiet", str(file), "--", *flags]
    return Job(command, lambda: [*settings, *sources()])


def _with_includes(file: Path, flags: Sequence[str]) -> list[Path]:
    rule = subprocess.check_output([f"clang-{_RELEASE}", *flags, "-w", "-M", str(file)], text=True)
    return [Path(name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]


def _flags_by_file(build: Path) -> dict[Path, list[str]]:
    """Many files are compiled in several ways, and once is enough here."""
    found: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if not re.search(r"googletest|\.rc$", entry["file"]):
            words = shlex.split(entry["command"])
            flags = [word for word in words[1 : words.index("-o")] if word not in _GCC_ONLY]
            found.setdefault(Path(entry["file"]), flags)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, help="check what this build folder compiles")
    parser.add_argument("--without", type=Path, help="but not what this one does")
    parser.add_argument("--files", type=Path, nargs="+", default=[], help="check these")
    parser.add_argument("flags", nargs="*", help="for the compiler, after --")
    arguments = parser.parse_args()
    files = _flags_by_file(arguments.build) if arguments.build else {}
    files |= {file.resolve(): [] for file in arguments.files}
    left_out = _flags_by_file(arguments.without) if arguments.without else {}
    jobs = []
    for file in sorted(files.keys() - left_out.keys()):
        flags = [*files[file], *arguments.flags]
        jobs.append(tidy_job(file, flags, functools.partial(_with_includes, file, flags)))
    run_all(jobs)


if __name__ == "__main__":
    main()
