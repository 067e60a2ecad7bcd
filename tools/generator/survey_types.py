"""Follows struct layouts and attribute numbers from release to release."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from generator import abi, cuda_10
from generator.facts import Constant, Layout, dotted
from generator.headers import Declaration
from generator.release import Release, start_of

# The enums that lt_probe.py asks about, by the kind of descriptor.
_PROBED = {
    "cublasLtEmulationDescAttributes_t": "EmulationDesc",
    "cublasLtMatmulDescAttributes_t": "MatmulDesc",
    "cublasLtMatmulPreferenceAttributes_t": "MatmulPreference",
    "cublasLtMatrixLayoutAttribute_t": "MatrixLayout",
    "cublasLtMatrixTransformDescAttributes_t": "MatrixTransformDesc",
}


def _types(declarations: dict[str, Declaration]) -> dict[str, abi.Record | abi.Enum]:
    return {t.name: t for d in declarations.values() for t in abi.outer_types(d.shape)}


def _fields(record: abi.Record, base: int = 0) -> Iterator[tuple[str, list[int]]]:
    for name, bit_offset, shape in record.fields:
        offset = base + bit_offset // 8
        if not name and isinstance(shape, abi.Record):
            yield from _fields(shape, offset)
        else:
            yield name, [offset, *abi.size_and_alignment(shape)]


def _check_members_kept(old: abi.Record, new: abi.Record) -> None:
    """A member that is itself a struct is copied whole, which holds only while it stays alike."""
    before = {name: shape for name, _, shape in old.fields}
    for name, _, shape in new.fields:
        earlier = before.get(name)
        if name and isinstance(earlier, abi.Record) and isinstance(shape, abi.Record):
            places = dict(_fields(shape))
            if any(places.get(n, [None])[0] != place[0] for n, place in _fields(earlier)):
                raise ValueError(f"the inside of {new.name}.{name} has changed")
            _check_members_kept(earlier, shape)


def layouts_of(names: set[str], releases: list[Release]) -> list[Layout]:
    history: dict[str, list[tuple[str, abi.Record]]] = {}
    for release in releases:
        if release.version[0] == 10 or not (release.declarations or release.version < (11, 2, 0)):
            continue
        for name, found in _types(release.nearest_declarations(releases)).items():
            if name in names and isinstance(found, abi.Record):
                history.setdefault(name, []).append((dotted(release.version), found))

    layouts = []
    for name, records in sorted(history.items()):
        rows = [Layout(name, first, r.size, dict(_fields(r))) for first, r in records]
        # A union of attribute values has no layout to speak of: its attribute says what it holds.
        if all(field[0] == 0 for field in rows[0].fields.values()):
            continue
        for (_, old), (_, new) in itertools.pairwise(records):
            _check_members_kept(old, new)
        oldest = cuda_10.layout(rows[0])
        runs = itertools.groupby([oldest, *rows] if oldest else rows, lambda r: (r.size, r.fields))
        distinct = [next(same) for _, same in runs]
        layouts += distinct if len(distinct) > 1 else []
    return layouts


def _constants_in(release: Release, releases: list[Release]) -> Iterator[Constant]:
    for enum, found in _types(release.nearest_declarations(releases)).items():
        is_followed = abi.UNCHECKED_ENUM.fullmatch(enum) or enum == "cudaLaunchAttributeID"
        if not is_followed or not isinstance(found, abi.Enum):
            continue
        for name, number in found.values:
            size, default = 0, 0
            if enum in _PROBED:
                answers = release.lt_attributes[_PROBED[enum]]
                if str(number) not in answers:
                    continue
                size, default = answers[str(number)]
            elif release.version[0] == 10 and number > cuda_10.HIGHEST_VALUE[enum]:
                continue
            yield Constant(enum, name, number, start_of(release, releases), None, size, default)


def constants_of(releases: list[Release]) -> list[Constant]:
    """A constant gets a new row when its number or size changes."""
    ended: list[Constant] = []
    current: dict[tuple[str, int, int], Constant] = {}
    for release in releases:
        present = {(c.name, c.number, c.size): c for c in _constants_in(release, releases)}
        end = start_of(release, releases)
        ended += [replace(current[key], end=end) for key in current if key not in present]
        current = {k: replace(c, first=current.get(k, c).first) for k, c in present.items()}
    return sorted([*ended, *current.values()], key=lambda c: (c.enum, c.number, c.first))
