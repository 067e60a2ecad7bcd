"""Pieces of C and C++ that the emitters share."""

import itertools
from collections.abc import Iterable

from generator.facts import LOADED_MAJORS, parse_version


def braced(version: str | None) -> str:
    """A cublas_lazy::Version; `never` for the end of what has not ended."""
    return "{{{}, {}, {}}}".format(*parse_version(version)) if version else "never"


def major_mask(majors: Iterable[int]) -> str:
    """A cublas_lazy::Majors."""
    return f"0b{sum(1 << LOADED_MAJORS.index(major) for major in majors):05b}"


def condition(library: str, first: str | None, end: str | None) -> str:
    """Holds for the headers from `first` up to, not including, `end`."""
    macro = f"CUBLAS_LAZY_{'RUNTIME' if library == 'runtime' else 'BLAS'}_HEADERS"
    return " && ".join(
        "{} {} {}{:02}{:02}".format(macro, operator, *parse_version(version))
        for operator, version in ((">=", first), ("<", end))
        if version
    )


def guarded(lines: list[tuple[str, str]]) -> str:
    """Puts each run of lines with the same condition inside one #if."""
    text = ""
    for test, run in itertools.groupby(lines, lambda line: line[0]):
        body = "".join(line[1] for line in run)
        text += f"#if {test}\n{body}#endif\n" if test else body
    return text
