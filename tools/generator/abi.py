"""Describes what a function's arguments mean in memory, and compares two such descriptions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from clang.cindex import CursorKind, TypeKind


@dataclass(frozen=True)
class Scalar:
    floating: bool
    size: int


@dataclass(frozen=True)
class Enum:
    name: str
    values: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Record:
    name: str
    size: int
    fields: tuple[tuple[str, int, "Shape"], ...]


@dataclass(frozen=True)
class Compound:
    """A pointer, an array, a function, or (with no parts) something opaque."""

    form: str
    parts: tuple["Shape", ...] = ()


Shape = Scalar | Enum | Record | Compound

_OPAQUE = Compound("opaque")

# Lt's descriptors: callers never look inside, and the *Init calls pass the size along.
_OPAQUE_RECORD = re.compile(r"Opaque_t$")

# Plain values whose layout the C++ and Fortran types that they mirror fix for good.
_VALUE_RECORDS = {"float2", "double2", "__half", "__nv_bfloat16", "dim3"}

# Enums whose unknown values a library does not reject, so that each added or dropped one counts.
# Lt answers to attribute numbers that its header does not list.
UNCHECKED_ENUM = re.compile(r"cublasLt\w+Attributes?_t|cublasMath_t")

# Unused values and end markers, which carry no meaning of their own.
_PLACEHOLDER = re.compile(r"Reserved|RESERVED|_END$|(Attr|Attribute|Type)(Max|Count)$")
# Renamed, with number and meaning kept.
_TIMELINE = "TimelineSemaphoreInteropSupported"
_NEW_NAMES = {f"cudaDevAttrMax{_TIMELINE}": f"cudaDevAttr{_TIMELINE}"}
_PADDING = re.compile(r"(internal_|_*)(reserved|cudaReserved|pad|padding|unused)\d*")


def shape_of(function: Any) -> Shape:
    return _shape(function.type, ())


def _shape(declared: Any, open_records: tuple[str, ...]) -> Shape:
    kind = declared.get_canonical()
    match kind.kind:
        case TypeKind.POINTER | TypeKind.INCOMPLETEARRAY:
            is_pointer = kind.kind == TypeKind.POINTER
            target = kind.get_pointee() if is_pointer else kind.element_type
            return Compound("pointer", (_shape(target, open_records),))
        case TypeKind.CONSTANTARRAY:
            element = _shape(kind.element_type, open_records)
            return Compound(f"array of {kind.element_count}", (element,))
        case TypeKind.FUNCTIONPROTO:
            parts = (kind.get_result(), *kind.argument_types())
            return Compound("function", tuple(_shape(part, open_records) for part in parts))
        case TypeKind.ENUM:
            constants = kind.get_declaration().get_children()
            values = tuple(
                (c.spelling, c.enum_value)
                for c in constants
                if c.kind == CursorKind.ENUM_CONSTANT_DECL
            )
            return Enum(kind.get_declaration().spelling, values)
        case TypeKind.RECORD:
            return _record(kind, open_records)
        case TypeKind.VOID:
            return _OPAQUE
    return Scalar(kind.kind in (TypeKind.FLOAT, TypeKind.DOUBLE), kind.get_size())


def _record(kind: Any, open_records: tuple[str, ...]) -> Shape:
    name: str = kind.get_declaration().spelling
    if name in _VALUE_RECORDS:
        return Compound(name)
    if kind.get_size() < 0 or name in open_records or _OPAQUE_RECORD.search(name):
        return _OPAQUE
    fields = tuple(
        (
            field.spelling if field.spelling.isidentifier() else "",
            field.get_field_offsetof(),
            _shape(field.type, (*open_records, name)),
        )
        for field in kind.get_fields()
        if not _PADDING.fullmatch(field.spelling)
    )
    return Record(name if name.isidentifier() else "member", kind.get_size(), fields)


def outer_types(shape: Shape) -> Iterator[Record | Enum]:
    """The structs and enums that a call takes or points to, without those inside the structs."""
    if isinstance(shape, Compound):
        for part in shape.parts:
            yield from outer_types(part)
    elif not isinstance(shape, Scalar):
        yield shape


def outer_records(shape: Shape) -> dict[str, Record]:
    return {found.name: found for found in outer_types(shape) if isinstance(found, Record)}


def size_and_alignment(shape: Shape) -> tuple[int, int]:
    if isinstance(shape, Scalar):
        return shape.size, shape.size
    if isinstance(shape, Enum):
        return 4, 4
    if isinstance(shape, Record):
        return shape.size, max(size_and_alignment(field[2])[1] for field in shape.fields)
    if shape.form.startswith("array of "):
        size, alignment = size_and_alignment(shape.parts[0])
        return size * int(shape.form.removeprefix("array of ")), alignment
    if shape.form == "dim3":
        return 12, 4
    if shape.form != "pointer":
        raise ValueError(f"the size of {shape.form} is not known")
    return 8, 8


def differences(old: Shape, new: Shape, *, compare_layouts: bool = True) -> Iterator[str]:
    """What would be misread if a caller of one shape reached a function of the other."""
    if isinstance(old, Enum) and isinstance(new, Enum):
        yield from _enum_differences(old, new)
    elif isinstance(old, Record) and isinstance(new, Record):
        if compare_layouts:
            yield from _record_differences(old, new)
    elif isinstance(old, Compound) and isinstance(new, Compound) and old.form == new.form:
        if len(old.parts) != len(new.parts):
            yield "arguments"
            return
        for old_part, new_part in zip(old.parts, new.parts, strict=True):
            yield from differences(old_part, new_part, compare_layouts=compare_layouts)
    elif old != new:
        yield "arguments"


def _enum_differences(old: Enum, new: Enum) -> Iterator[str]:
    """Added and dropped values are safe where a library rejects what it does not know."""
    before, after = (
        {_NEW_NAMES.get(name, name): n for name, n in enum.values if not _PLACEHOLDER.search(name)}
        for enum in (old, new)
    )
    if before != after and UNCHECKED_ENUM.fullmatch(new.name):
        yield new.name
        return
    kept = before.keys() & after.keys()
    kept_values = {before[name] for name in kept}
    dropped = {before[name] for name in before.keys() - kept} - kept_values
    added = {after[name] for name in after.keys() - kept}
    if dropped & added or any(before[name] != after[name] for name in kept):
        yield new.name


def _record_differences(old: Record, new: Record) -> Iterator[str]:
    same_places = [field[:2] for field in old.fields] == [field[:2] for field in new.fields]
    if old.size != new.size or not same_places:
        yield new.name
        return
    for old_field, new_field in zip(old.fields, new.fields, strict=True):
        for difference in differences(old_field[2], new_field[2]):
            yield new.name if difference in ("arguments", "member") else difference
