"""The manual's tables of how each family of functions is served on each release."""

from collections.abc import Iterator

from generator.classify import Services, as_linked, family_of
from generator.facts import Function, Version, is_within, parse_version
from generator.families import FAMILIES, Family

# Each toolkit's cuBLAS.
_TOOLKITS = {
    "10.1": "10.2.1",
    "10.2": "10.2.2",
    "11.0": "11.2.0",
    "11.2": "11.4.1",
    "11.5": "11.7.4",
    "11.8": "11.11.3",
    "12.0": "12.0.1",
    "12.4": "12.4.5",
    "12.9": "12.9.1",
    "13.0": "13.1.0",
    "13.5": "13.11.0",
}
_CALLERS = ("13.0", "12.9", "11.8")
_SERVICES = ("native", "adapter", "fallback", "missing")

_INTRODUCTION = """\
# Services by release

How each family of functions is served, for a program built with the headers in the heading, on the
libraries of the toolkit in the column. A cell with several words has members of each kind;
`cublas-lazy doctor --functions` names them. [Functions](../functions.md) explains the words, and
what an adapter or a fallback still refuses. Much of what is "missing" here is then served by
[the builtin backend](../bridge.md#the-driver-in-place-of-an-old-runtime), if it is allowed.
"""


def _version(function: Function, toolkit: str) -> Version:
    return parse_version(toolkit if function.library == "runtime" else _TOOLKITS[toolkit])


def _row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |\n"


def _service_rows(functions: list[Function], services: Services, caller: str) -> Iterator[str]:
    members: dict[Family | None, list[Function]] = {family: [] for family in (*FAMILIES, None)}
    for function in functions:
        headers = _version(function, caller)
        if any(is_within(headers, span.first, span.end) for span in as_linked(function).spans):
            members[family_of(function)].append(function)
    for family, linked in members.items():
        found = [
            {services.of(f.name, _version(f, caller), _version(f, toolkit)) for f in linked}
            for toolkit in _TOOLKITS
        ]
        cells = (", ".join(service for service in _SERVICES if service in each) for each in found)
        if linked:
            yield _row(family.title if family else "All others", *cells)


def service_tables(functions: list[Function]) -> str:
    services = Services(functions)
    text = _INTRODUCTION
    for caller in _CALLERS:
        text += f"\n## Built with CUDA {caller}\n\n" + _row("Family", *_TOOLKITS)
        text += "|---" * (len(_TOOLKITS) + 1) + "|\n"
        text += "".join(_service_rows(functions, services, caller))
    text += "\n## The families\n\nA function belongs to the first row that matches it, and a "
    text += "`_ptsz` twin goes with its plain name.\n\n"
    text += _row("Family", "Names", "Where it is missing") + "|---|---|---|\n"
    for family in FAMILIES:
        names = ", ".join(f"`{pattern}`" for pattern in family.patterns.split())
        text += _row(family.title, names, family.refusal or "")
    return text + _row("All others", "`*`", "")
