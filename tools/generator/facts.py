"""The table of facts: one line of JSON for each function."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
FACTS_FILE = SOURCE_ROOT / "tools/generator/generated/functions.jsonl"
ERRORS_FILE = SOURCE_ROOT / "tools/generator/generated/runtime_errors.json"

CALLER_MAJORS = (11, 12, 13)

# Stands for every major newer than the table, whose headers nobody has compared yet.
FUTURE_MAJOR = CALLER_MAJORS[-1] + 1
LOADED_MAJORS = (10, *CALLER_MAJORS, FUTURE_MAJOR)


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
    spans: list[Span]
    forwards: dict[str, list[int]]
    """For each caller's major, the loaded majors in which the name means the same."""
    changed: list[str]
    """The types, or "arguments", that differ between majors."""


def format_functions(functions: list[Function]) -> str:
    return "".join(json.dumps(asdict(f), separators=(",", ":")) + "\n" for f in functions)


def load_functions() -> list[Function]:
    rows = [json.loads(line) for line in FACTS_FILE.read_text().splitlines()]
    return [Function(**row | {"spans": [Span(**span) for span in row["spans"]]}) for row in rows]


def load_runtime_errors() -> dict[str, int]:
    errors: dict[str, int] = json.loads(ERRORS_FILE.read_text())
    return errors
