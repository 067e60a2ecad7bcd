"""Derives the table of facts from the headers and export tables of real releases."""

import itertools
import json
from dataclasses import dataclass

from generator import abi
from generator.facts import (
    CALLER_MAJORS,
    ERRORS_FILE,
    FACTS_FILE,
    FUTURE_MAJOR,
    Function,
    Span,
    format_functions,
)
from generator.headers import Declaration, read_declarations
from generator.samples import LIBRARY_FILES, SAMPLES, Sample, Version
from releases.kits import fetch_kit, include_folders

# Supplies the headers that a sampled package includes but does not hold.
_SUPPORTING_KITS = {11: "11.8", 12: "12.9", 13: "13.5"}

# Lt was rebuilt for 11; these are the calls with no descriptor in them.
_LT_FUNCTIONS_UNCHANGED_SINCE_10 = {
    "cublasLtCreate",
    "cublasLtDestroy",
    "cublasLtGetCudartVersion",
    "cublasLtGetProperty",
    "cublasLtGetVersion",
}

# It hands out driver functions with the signatures of the runtime's own release.
_TIED_TO_ONE_MAJOR = {"cudaGetDriverEntryPoint", "cudaGetDriverEntryPoint_ptsz"}


@dataclass(frozen=True)
class Release:
    version: Version
    exports: set[str]
    declarations: dict[str, Declaration] | None
    """The functions both declared and exported; None where no headers can be had."""


def _read_release(sample: Sample, library: str) -> Release:
    version, exports = sample.versions[library], sample.exports(library)
    includes = include_folders(sample.folder)
    if not includes:
        return Release(version, exports, None)
    supporting = include_folders(fetch_kit(_SUPPORTING_KITS[version[0]]))
    declared = read_declarations(library, [*includes, *supporting])
    return Release(version, exports, {n: d for n, d in declared.items() if n in exports})


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))


def _spans(name: str, releases: list[Release]) -> list[Span]:
    oldest_headers = next(r.declarations for r in releases if r.declarations)

    def declaration(release: Release) -> tuple[str, str, list[str]] | None:
        # A release without headers is taken to declare what it exports, as the next one does.
        found = (release.declarations or oldest_headers).get(name)
        if found is None or name not in release.exports:
            return None
        return found.group, found.signature.returns, list(found.signature.parameters)

    def start(index: int) -> str | None:
        if index in (0, len(buildable)):
            return None
        version = buildable[index].version
        opens_major = version[0] != buildable[index - 1].version[0]
        return _dotted((version[0], 0, 0) if opens_major else version)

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


def _unchanged_since_10(name: str, library: str, declaration: Declaration) -> bool:
    """No 10.x headers can be had, so only calls that leave no room for doubt are forwarded."""
    if library == "lt":
        return name in _LT_FUNCTIONS_UNCHANGED_SINCE_10
    takes_compute_type = "cublasComputeType_t" in declaration.signature.parameters
    return not takes_compute_type and not abi.has_record(declaration.shape)


def _function(name: str, library: str, releases: list[Release]) -> Function:
    by_major: dict[int, list[Declaration]] = {}
    for release in releases:
        if release.declarations and name in release.declarations:
            by_major.setdefault(release.version[0], []).append(release.declarations[name])

    forwards = {major: {major} for major in by_major}
    changed: set[str] = set()
    for older, newer in itertools.combinations(by_major, 2):
        if found := _differences(by_major[older], by_major[newer]):
            changed |= found
        else:
            forwards[older].add(newer)
            forwards[newer].add(older)
    oldest, newest = CALLER_MAJORS[0], CALLER_MAJORS[-1]
    for majors in forwards.values():
        if oldest in majors and _unchanged_since_10(name, library, by_major[oldest][0]):
            majors.add(10)
        if newest in majors and not abi.has_record(by_major[newest][-1].shape):
            majors.add(FUTURE_MAJOR)
    if name in _TIED_TO_ONE_MAJOR:
        forwards = {major: {major} for major in by_major}
        changed.add("the functions it returns")

    since = next(release.version for release in releases if name in release.exports)
    table = {str(major): sorted(majors) for major, majors in forwards.items()}
    return Function(name, library, _dotted(since), _spans(name, releases), table, sorted(changed))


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
            raise ValueError(f"cuBLAS {_dotted(newer.version)} dropped {sorted(dropped)}")


def survey() -> None:
    for sample in SAMPLES:
        sample.fetch()
    functions = []
    for library in LIBRARY_FILES:
        releases = [_read_release(s, library) for s in SAMPLES if library in s.versions]
        names = {name for release in releases for name in release.declarations or ()}
        functions += [_function(name, library, releases) for name in names]
        if library == "blas":
            _check_nothing_was_dropped(names, releases)
        if library == "runtime":
            ERRORS_FILE.write_text(json.dumps(_runtime_errors(releases), indent=0) + "\n")
    FACTS_FILE.write_text(format_functions(sorted(functions, key=lambda f: f.name)))
