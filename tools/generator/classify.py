"""Joins the facts with our decisions, and finds the differences that have no decision."""

import functools
from collections.abc import Iterator
from dataclasses import replace

from generator.facts import CALLER_MAJORS, Constant, Function, Layout, Version, parse_version
from generator.families import FAMILIES, KNOWN, Family, Route, matches
from generator.members import CONSTANT_TREATMENTS, DRIVER_ATTRIBUTES, OPTIONAL_FIELDS

_OLDEST = "10.0.0"


@functools.cache
def _family_named(stem: str) -> Family | None:
    return next((family for family in FAMILIES if matches(stem, family.patterns)), None)


def family_of(function: Function) -> Family | None:
    return _family_named(function.stem)


def need_of(function: Function, route: Route) -> str | None:
    return route.needs(function.stem) if callable(route.needs) else route.needs


def treatment_of(constant: Constant) -> str | None:
    """None for a constant that every release has, or that has no treatment."""
    if constant.first == _OLDEST and constant.end is None:
        return None
    found = (t for t, patterns in CONSTANT_TREATMENTS.items() if matches(constant.name, patterns))
    return next(found, None)


def is_in_compat(function: Function) -> bool:
    family = family_of(function)
    return family is not None and family.in_compat and function.spans[0].first is not None


def as_linked(function: Function) -> Function:
    """With compat.h, a function is there whatever the headers, and means what it first meant."""
    if not is_in_compat(function):
        return function
    (span,) = function.spans
    first = function.forwards[min(function.forwards)]
    forwards = {str(major): function.forwards.get(str(major), first) for major in CALLER_MAJORS}
    return replace(function, spans=[replace(span, first=None)], forwards=forwards)


class Services:
    """How a program built with some headers is served; loader/select/service.cpp does the same."""

    def __init__(self, functions: list[Function]) -> None:
        self._functions = {function.name: as_linked(function) for function in functions}

    def of(self, name: str, headers: Version, loaded: Version) -> str:
        function = self._functions[name]
        family = family_of(function) or Family("", "")
        if function.is_exported(loaded):
            if _has_same_abi(function, headers, loaded):
                return "native"
            if self._works(function, family.adapter, headers, loaded):
                return "adapter"
        return "fallback" if self._works(function, family.fallback, headers, loaded) else "missing"

    def _works(
        self, function: Function, route: Route | None, headers: Version, loaded: Version
    ) -> bool:
        if route is None or loaded[0] not in route.majors:
            return False
        need = need_of(function, route)
        if need is None:
            return True
        if str(headers[0]) in self._functions[need].forwards:
            return self.of(need, headers, loaded) != "missing"
        return self._functions[need].is_exported(loaded)


def _has_same_abi(function: Function, headers: Version, loaded: Version) -> bool:
    if headers[0] != loaded[0]:
        return loaded[0] in function.forwards[str(headers[0])]
    low, high = sorted((headers, loaded))
    return not any(low < parse_version(release) <= high for release in function.breaks)


def _unclassed_functions(functions: list[Function]) -> Iterator[str]:
    services = Services(functions)
    for function in functions:
        family = family_of(function)
        if family is not None and family.refusal is not None:
            continue
        changes = (function.since, function.until, *function.breaks)
        releases = {parse_version(text) for text in changes if text}
        releases |= {(10, 1, 0) if function.library == "runtime" else (10, 2, 1)}
        releases |= {(major, 99, 0) for major in KNOWN}
        for headers in ((int(major), minor, 0) for major in function.forwards for minor in (0, 99)):
            lacking = [r for r in releases if services.of(function.name, headers, r) == "missing"]
            if lacking:
                yield f"{function.name}, built with {headers[0]}, on {min(lacking)[0]}"
                break


def _unclassed_fields(layouts: list[Layout]) -> Iterator[str]:
    for name in {layout.name for layout in layouts}:
        fields = [set(layout.fields) for layout in layouts if layout.name == name]
        classed = {*DRIVER_ATTRIBUTES.get(name, ()), *OPTIONAL_FIELDS.get(name, ())}
        for field in set.union(*fields) - set.intersection(*fields) - classed:
            yield f"{name}.{field}"


def unclassed(
    functions: list[Function], layouts: list[Layout], constants: list[Constant]
) -> list[str]:
    """The differences between releases that are neither bridged nor knowingly refused."""
    changing = (c for c in constants if c.first != _OLDEST or c.end is not None)
    return sorted(
        [
            *_unclassed_functions(functions),
            *_unclassed_fields(layouts),
            *(constant.name for constant in changing if treatment_of(constant) is None),
        ]
    )
