"""Derives the tables of facts from the headers and export tables of real releases."""

import itertools
import json

from generator import abi, cuda_10
from generator.facts import (
    CALLER_MAJORS,
    CONSTANTS_FILE,
    ERRORS_FILE,
    FACTS_FILE,
    FUTURE_MAJOR,
    LAYOUTS_FILE,
    Function,
    Span,
    dotted,
    save_rows,
)
from generator.headers import Declaration
from generator.release import Release, read_releases, start_of
from generator.samples import LIBRARY_FILES, SAMPLES
from generator.survey_types import constants_of, layouts_of

# It hands out driver functions with the signatures of the runtime's own release.
_TIED_TO_ONE_MAJOR = {"cudaGetDriverEntryPoint", "cudaGetDriverEntryPoint_ptsz"}


def _spans(name: str, releases: list[Release]) -> list[Span]:
    def declaration(release: Release) -> tuple[str, str, list[str]] | None:
        found = release.nearest_declarations(releases).get(name)
        if found is None or name not in release.exports:
            return None
        return found.group, found.signature.returns, list(found.signature.parameters)

    def start(index: int) -> str | None:
        return None if index in (0, len(buildable)) else start_of(buildable[index], releases)

    buildable = [release for release in releases if release.version[0] in CALLER_MAJORS]
    spans, index = [], 0
    for declared, run in itertools.groupby(buildable, declaration):
        end = index + len(list(run))
        if declared:
            spans.append(Span(start(index), start(end), *declared))
        index = end
    return spans


def _differences(older: list[Declaration], newer: list[Declaration]) -> set[str]:
    """Compares two majors' declarations of one function, each in release order.

    Within a major NVIDIA keeps layouts compatible, so they are compared where the majors meet.
    A dropped enum value can be reused at any later time, so enums are compared throughout.
    """
    found = set(abi.differences(older[-1].shape, newer[0].shape))
    for old, new in itertools.product({d.shape for d in older}, {d.shape for d in newer}):
        found.update(abi.differences(old, new, compare_layouts=False))
    return found


def _breaks(name: str, releases: list[Release]) -> tuple[list[str], set[str]]:
    """Where a name changed within a major, and in what. NVIDIA may fill a struct's spare room."""
    declared = [(r.version, r.declarations[name].shape) for r in releases if name in r.declarations]
    breaks: list[str] = []
    changed: set[str] = set()
    for (older, old), (newer, new) in itertools.pairwise(declared):
        sizes = ([r.size for r in abi.outer_records(shape).values()] for shape in (old, new))
        is_resized = next(sizes) != next(sizes)
        found = set(abi.differences(old, new, compare_layouts=is_resized))
        if found and older[0] == newer[0]:
            changed |= found
            # It may have come with any of the releases in between, which have no headers.
            breaks += [dotted(r.version) for r in releases if older < r.version <= newer]
    return breaks, changed


def _function(name: str, library: str, releases: list[Release]) -> Function:
    by_major: dict[int, list[Declaration]] = {}
    for release in releases:
        if name in release.declarations:
            by_major.setdefault(release.version[0], []).append(release.declarations[name])

    forwards = {major: {major} for major in by_major}
    breaks, changed = _breaks(name, releases)
    for older, newer in itertools.combinations(by_major, 2):
        if found := _differences(by_major[older], by_major[newer]):
            changed |= found
        else:
            forwards[older].add(newer)
            forwards[newer].add(older)
    oldest, newest = CALLER_MAJORS[0], CALLER_MAJORS[-1]
    in_10 = any(name in release.exports for release in releases if release.version[0] == 10)
    changed_at_11 = cuda_10.differences(name, by_major[oldest][0]) if oldest in by_major else set()
    changed |= changed_at_11 if in_10 else set()
    for majors in forwards.values():
        if oldest in majors and not changed_at_11:
            majors.add(10)
        if newest in majors and not abi.outer_records(by_major[newest][-1].shape):
            majors.add(FUTURE_MAJOR)
    if name in _TIED_TO_ONE_MAJOR:
        forwards = {major: {major} for major in by_major}
        changed.add("the functions it returns")

    since = next(release.version for release in releases if name in release.exports)
    lacking = (r.version for r in releases if r.version > since and name not in r.exports)
    until = next(lacking, None)
    names = by_major[max(by_major)][-1].parameter_names if name.endswith("_64") else ()
    return Function(
        name=name,
        library=library,
        since=dotted(since),
        until=dotted(until) if until else None,
        spans=_spans(name, releases),
        forwards={str(major): sorted(majors) for major, majors in forwards.items()},
        breaks=breaks,
        changed=sorted(changed),
        parameter_names=list(names),
    )


def _runtime_errors(releases: list[Release]) -> dict[str, int]:
    names: dict[int, str] = {}
    for release in releases:
        if release.declarations:
            shape = release.declarations["cudaGetLastError"].shape
            assert isinstance(shape, abi.Compound) and isinstance(shape.parts[0], abi.Enum)
            names |= {value: name for name, value in shape.parts[0].values}
    return {names[value]: value for value in sorted(names)}


def _check_nothing_was_dropped(names: set[str], releases: list[Release]) -> None:
    """The loader dates a libcublas by the functions that it lacks."""
    for older, newer in itertools.pairwise(releases):
        if dropped := (older.exports & names) - newer.exports:
            raise ValueError(f"cuBLAS {dotted(newer.version)} dropped {sorted(dropped)}")


def write_facts(libraries: dict[str, list[Release]]) -> None:
    functions = []
    for library, releases in libraries.items():
        names = {name for release in releases for name in release.declarations}
        functions += [_function(name, library, releases) for name in names]
        if library == "blas":
            _check_nothing_was_dropped(names, releases)
    runtimes = libraries["runtime"]
    changed = {name for function in functions for name in function.changed}
    save_rows(FACTS_FILE, sorted(functions, key=lambda function: function.name))
    save_rows(LAYOUTS_FILE, layouts_of(changed, runtimes))
    save_rows(CONSTANTS_FILE, [c for rs in libraries.values() for c in constants_of(rs)])
    ERRORS_FILE.write_text(json.dumps(_runtime_errors(runtimes), indent=0) + "\n")


def survey() -> None:
    for sample in SAMPLES:
        sample.fetch()
    write_facts({library: read_releases(library) for library in LIBRARY_FILES})
