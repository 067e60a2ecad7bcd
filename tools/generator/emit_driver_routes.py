"""The runtime's functions that are one driver call: their bodies, and the driver each needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from generator.cpp import braced, condition, guarded, major_mask
from generator.driver_api import DriverApi
from generator.driver_routes import DRIVER_ROUTES, DriverRoute
from generator.facts import CALLER_MAJORS, Function, Span, parse_version

_EDGE_DATA = "EdgeData"


@dataclass(frozen=True)
class _Form:
    """A function as some headers declare it, and the calls that serve it, the oldest first."""

    function: Function
    span: Span
    route: DriverRoute
    calls: list[str]


def _calls_for(route: DriverRoute, span: Span, driver: DriverApi) -> list[str]:
    if len(route.calls) == 1:
        return list(route.calls)
    older, newer = route.calls
    if len(driver.parameters(older)) == len(span.parameters):
        return [older]
    return [older, newer] if any(_EDGE_DATA in kind for kind in span.parameters) else [newer]


def _forms(functions: list[Function], driver: DriverApi) -> Iterator[_Form]:
    if unknown := DRIVER_ROUTES.keys() - {function.name for function in functions}:
        raise ValueError(f"no runtime has {sorted(unknown)}")
    for function in functions:
        if route := DRIVER_ROUTES.get(function.stem):
            for span in function.spans:
                yield _Form(function, span, route, _calls_for(route, span, driver))


def _row(form: _Form, driver: DriverApi) -> str:
    name = form.function.name
    suffix = name.removeprefix(form.function.stem) if form.route.takes_null_stream else ""
    # Our twin names the thread's stream. Where no argument is one, the driver's twin is needed.
    translates = bool(suffix) and "cudaStream_t" in form.span.parameters
    calls = [driver.qualified(call + ("" if translates else suffix)) for call in form.calls]
    names_device = "CUdevice" in driver.parameters(form.calls[0])
    context = "current" if form.route.needs_context and not names_device else "none"
    body = f"PassedOn<Context::{context}, {', '.join(calls)}>::call"
    return f"{'ADD_TWIN' if translates else 'ADD'}({name}, {body});\n"


def passed_on_rows(functions: list[Function], driver: DriverApi) -> str:
    """A twin follows its plain name, which registers both."""
    rows = sorted(
        (
            form.function.name != form.function.stem,
            condition("runtime", form.span.first, form.span.end),
            _row(form, driver),
        )
        for form in _forms(functions, driver)
        if form.route.is_passed_on
    )
    return guarded([row[1:] for row in rows])


def driver_route_rows(functions: list[Function], driver: DriverApi) -> str:
    """The rows of the catalog's DriverRoute, in the order of its functions."""
    ids = {function.name: index for index, function in enumerate(functions)}
    callers: dict[tuple[str, str, DriverRoute], set[int]] = {}
    for form in _forms(functions, driver):
        first, end = form.span.first or "0.0", form.span.end or "99.0"
        callers.setdefault((form.function.name, form.calls[0], form.route), set()).update(
            major
            for major in CALLER_MAJORS
            if parse_version(first)[0] <= major and (major, 0, 0) < parse_version(end)
        )
    return "".join(
        f"{{{ids[name]}, {major_mask(majors)}, {str(route.works_beside_vendor).lower()}, "
        f"{braced(driver.release_of(call))}}},  // {name}: {call}\n"
        for (name, call, route), majors in callers.items()
    )
