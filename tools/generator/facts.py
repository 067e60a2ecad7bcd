"""The tables of facts that the survey writes: a line of JSON for each row."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

SOURCE_ROOT = Path(__file__).resolve().parents[2]
FACTS_FILE = SOURCE_ROOT / "tools/generator/generated/functions.jsonl"
ERRORS_FILE = SOURCE_ROOT / "tools/generator/generated/runtime_errors.json"
LAYOUTS_FILE = SOURCE_ROOT / "tools/generator/generated/layouts.jsonl"
CONSTANTS_FILE = SOURCE_ROOT / "tools/generator/generated/constants.jsonl"

Version = tuple[int, int, int]

CALLER_MAJORS = (11, 12, 13)

# Stands for every major newer than the table, whose headers nobody has compared yet.
FUTURE_MAJOR = CALLER_MAJORS[-1] + 1
LOADED_MAJORS = (10, *CALLER_MAJORS, FUTURE_MAJOR)


def parse_version(text: str) -> Version:
    major, minor, patch = (*text.split("."), "0")[:3]
    return int(major), int(minor), int(patch)


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


@dataclass(frozen=True)
class Signature:
    returns: str
    parameters: tuple[str, ...]


@dataclass(frozen=True)
class Span:
    """The headers from `first` up to, not including, `end` that declare a function one way."""

    first: str | None
    end: str | None
    group: str
    returns: str
    parameters: list[str]


@dataclass(frozen=True)
class Function:
    name: str
    library: str
    since: str
    """The oldest sampled release that exports it."""
    until: str | None
    """The first that no longer does."""
    spans: list[Span]
    forwards: dict[str, list[int]]
    """For each caller's major, the loaded majors in which the name means the same."""
    breaks: list[str]
    """The releases at which its meaning changed within a major."""
    changed: list[str]
    """The types, or "arguments", that differ between releases."""
    parameter_names: list[str]
    """Kept for the _64 functions, whose fallbacks find their arguments by name."""

    @property
    def stem(self) -> str:
        """The name without the suffix of a per-thread twin."""
        return self.name.removesuffix("_ptsz").removesuffix("_ptds")

    def is_exported(self, release: Version) -> bool:
        return is_within(release, self.since, self.until)


@dataclass(frozen=True)
class Layout:
    """A struct as it is from one release until the next row of the same name."""

    name: str
    first: str
    size: int
    fields: dict[str, list[int]]
    """Offset, size and alignment."""


@dataclass(frozen=True)
class Constant:
    """An attribute number or a mode, and the releases in which it has this meaning."""

    enum: str
    name: str
    number: int
    first: str
    end: str | None
    size: int
    """Of an Lt attribute's value, or 0 where a library cannot be asked."""
    default: int


def is_within(release: Version, first: str | None, end: str | None) -> bool:
    has_begun = first is None or parse_version(first) <= release
    return has_begun and (end is None or release < parse_version(end))


def save_rows(file: Path, rows: Sequence[Function | Layout | Constant]) -> None:
    file.write_text("".join(json.dumps(asdict(row), separators=(",", ":")) + "\n" for row in rows))


def _load_rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def load_functions() -> list[Function]:
    rows = _load_rows(FACTS_FILE)
    for row in rows:
        row["spans"] = [Span(**span) for span in row["spans"]]
    return [Function(**row) for row in rows]


def load_layouts() -> list[Layout]:
    return [Layout(**row) for row in _load_rows(LAYOUTS_FILE)]


def load_constants() -> list[Constant]:
    return [Constant(**row) for row in _load_rows(CONSTANTS_FILE)]


def load_runtime_errors() -> dict[str, int]:
    errors: dict[str, int] = json.loads(ERRORS_FILE.read_text())
    return errors
