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

# Unused values and end markers, which carry no meaning of their own.
_PLACEHOLDER = re.compile(r"Reserved|RESERVED|_END$|(Attr|Attribute|Type)(Max|Count)$")
_PADDING = re.compile(r"reserved|^_*pad", re.IGNORECASE)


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
        if not _PADDING.search(field.spelling.split(" at ")[0])
    )
    return Record(name if name.isidentifier() else "member", kind.get_size(), fields)


def has_record(shape: Shape) -> bool:
    """Whether a call depends on a struct layout that a release could have changed."""
    if isinstance(shape, Compound):
        return any(has_record(part) for part in shape.parts)
    return isinstance(shape, Record)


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
    """Added and dropped values are safe, as a library rejects what it does not know."""
    before = {name: value for name, value in old.values if not _PLACEHOLDER.search(name)}
    after = {name: value for name, value in new.values if not _PLACEHOLDER.search(name)}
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
