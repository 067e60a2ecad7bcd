"""Runs commands whose outcome follows from their files, and remembers those that passed."""

import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from releases.kits import cache_root

SOURCE_ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    inputs: Callable[[], Iterable[Path]]
    """Lists every file that the command reads."""


@functools.cache
def _digest_of(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def _entry_of(job: Job) -> Path:
    program = Path(shutil.which(job.command[0]) or job.command[0])
    # A clone in another folder finds the same entries.
    key = hashlib.sha256(shlex.join(job.command).replace(str(SOURCE_ROOT), "").encode())
    for file in (program, *job.inputs()):
        key.update(_digest_of(file))
    return cache_root() / "results" / key.hexdigest()


def _output_of(job: Job) -> tuple[bytes | None, bool]:
    """None if it failed, and whether it had to run."""
    entry = _entry_of(job)
    if entry.exists():
        return entry.read_bytes(), False
    result = subprocess.run(job.command, capture_output=True)
    if result.returncode != 0:
        printed = (result.stdout + result.stderr).decode(errors="replace")
        print(shlex.join(job.command), printed, sep="\n", file=sys.stderr)
        return None, True
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=entry.parent, delete=False) as partial:
        partial.write(result.stdout)
    Path(partial.name).replace(entry)
    return result.stdout, True


def run_all(jobs: Sequence[Job]) -> list[bytes]:
    """Gives what each printed. Exits, after running them all, if one failed."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(_output_of, jobs))
    outputs = [output for output, _ in results if output is not None]
    program = Path(jobs[0].command[0]).name
    if len(outputs) < len(jobs):
        sys.exit(f"{len(jobs) - len(outputs)} of {len(jobs)} runs of {program} failed")
    cached = sum(not has_run for _, has_run in results)
    print(f"{len(jobs)} runs of {program} passed, {cached} of them from the cache", flush=True)
    return outputs
