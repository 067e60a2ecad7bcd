"""The typed table of driver calls, from NVIDIA's cuda.h and cudaTypedefs.h.

It holds the calls and constants that the sources name as `driver::...`, and the types that they
reach. cuda.h itself is not included there, as old releases lack the newer calls and new releases
redirect the older names.
"""

import re
from dataclasses import dataclass
from typing import Any

from clang.cindex import CursorKind, TypeKind

from generator.facts import SOURCE_ROOT
from generator.headers import parse
from releases.kits import fetch_kit, include_folders

_KIT = "13.5"
_OLDEST_DRIVER = 10010
_FIRST_TWINS = 7000

# With this defined, the headers also declare the older forms of each call.
# The profiler's header is in a package of its own.
_HEADERS = """
#define __CUDA_API_VERSION_INTERNAL
#include <cudaTypedefs.h>
CUresult cuProfilerStart(), cuProfilerStop();
typedef CUresult (*PFN_cuProfilerStart_v4000)(), (*PFN_cuProfilerStop_v4000)();
"""

# The runtime's types that have the same size and numbers, and so can be passed straight on.
_RUNTIME_TYPES = {
    "CUdeviceptr": "const void*",
    "CUdeviceptr *": "void**",
    "CUfunc_cache": "cudaFuncCache",
    "CUgraphEdgeData": "::cudaGraphEdgeData_st",
    "CUhostFn": "cudaHostFn_t",
    "CUlimit": "cudaLimit",
    "CUmem_advise": "cudaMemoryAdvise",
    "CUmem_range_attribute": "cudaMemRangeAttribute",
    "CUresult": "cudaError_t",
    "CUstreamCallback": "cudaStreamCallback_t",
    "CUstreamCaptureMode": "cudaStreamCaptureMode",
    "CUstreamCaptureStatus": "cudaStreamCaptureStatus",
    "CUuuid": "cudaUUID_t",
    "cuuint32_t": "uint32_t",
    "cuuint64_t": "unsigned long long",
    "size_t": "size_t",
}


@dataclass(frozen=True)
class DriverTable:
    types: str
    calls: str


def _named_in(texts: list[str]) -> set[str]:
    pattern = re.compile(r"\bdriver::(?:newer::)?(cu[A-Z]\w+|CU\w+)")
    return {name for text in texts for name in pattern.findall(text)}


def _without_suffix(call: str) -> str:
    """A twin for the per-thread default stream is declared only under the plain name."""
    return call.removesuffix("_ptds").removesuffix("_ptsz")


def _declarations(cursor: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for child in cursor.get_children():
        if child.kind in (CursorKind.LINKAGE_SPEC, CursorKind.ENUM_DECL):
            found |= _declarations(child)
        found[child.spelling] = child
    return found


class _Types:
    """Spells NVIDIA's types, and collects a definition of each after those that it needs."""

    def __init__(self, constants: set[str]) -> None:
        self._constants = constants
        self._names: dict[str, str] = {}
        self.tags = {"cudaGraphEdgeData_st"}
        self.definitions: dict[str, str] = {}

    def spell(self, kind: Any) -> str:
        const = "const " if kind.is_const_qualified() else ""
        name: str = kind.spelling.removeprefix(const)
        if name in _RUNTIME_TYPES:
            return _RUNTIME_TYPES[name] + (" const" if const else "")
        if kind.kind == TypeKind.POINTER:
            pointee = kind.get_pointee()
            # A struct that points to its own kind has no name yet.
            return "void*" if pointee.spelling.startswith("struct ") else self.spell(pointee) + "*"
        if kind.get_declaration().kind == CursorKind.TYPEDEF_DECL:
            self.define(name, kind.get_canonical())
        return const + name

    def define(self, name: str, kind: Any) -> None:
        if name in self.definitions:
            return
        # Many types have a second name with a version.
        is_named = kind.kind in (TypeKind.ENUM, TypeKind.RECORD)
        if is_named and (first := self._names.setdefault(kind.spelling, name)) != name:
            text = f"using {name} = {first};"
        elif kind.kind == TypeKind.ENUM:
            values = ", ".join(
                f"{value.spelling} = {value.enum_value}"
                for value in kind.get_declaration().get_children()
                if value.spelling in self._constants
            )
            text = f"enum {name} : int {{{values}}};"
        elif kind.kind == TypeKind.RECORD:
            text = f"{self._record(kind, name, '')};\n"
            text += f"static_assert(sizeof({name}) == {kind.get_size()});"
        elif kind.kind == TypeKind.POINTER:
            text = f"using {name} = {self._handle(kind.get_pointee())};"
        elif kind.kind == TypeKind.ULONG:
            # It comes from uint64_t, and a long would be narrower on Windows.
            text = f"using {name} = unsigned long long;"
        else:
            text = f"using {name} = {kind.spelling};"
        self.definitions[name] = text + "\n"

    def _handle(self, pointee: Any) -> str:
        """We only pass callbacks on, so their parameters do not matter."""
        if pointee.kind == TypeKind.FUNCTIONPROTO:
            return "void (*)()"
        tag = pointee.get_declaration().spelling
        self.tags.add(tag)
        return f"::{tag}*"

    def _record(self, kind: Any, name: str, indent: str) -> str:
        is_union = kind.get_declaration().kind == CursorKind.UNION_DECL
        fields = "".join(self._field(field, indent + "  ") for field in kind.get_fields())
        head = " ".join(filter(None, ("union" if is_union else "struct", name)))
        return f"{head} {{\n{fields}{indent}}}"

    def _field(self, field: Any, indent: str) -> str:
        kind, extent = field.type, ""
        if kind.kind == TypeKind.CONSTANTARRAY:
            kind, extent = kind.element_type, f"[{kind.element_count}]"
        is_nested = kind.get_declaration().kind in (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL)
        text = self._record(kind.get_canonical(), "", indent) if is_nested else self.spell(kind)
        name = field.spelling if field.spelling.isidentifier() else ""
        return f"{indent}{text} {name}{extent};\n"


def _introduced_in(symbol: str, declarations: dict[str, Any]) -> int:
    """NAME_v2 is the second form of NAME, and each form has a type PFN_NAME_vVERSION."""
    name, _, form = symbol.partition("_v")
    forms = (re.fullmatch(rf"PFN_{name}_v(\d+)", declared) for declared in declarations)
    version = sorted(int(found[1]) for found in forms if found)[int(form or 1) - 1]
    of_form = declarations[f"PFN_{name}_v{version}"].underlying_typedef_type.get_pointee()
    if of_form.get_canonical() != declarations[symbol].type.get_canonical():
        raise ValueError(f"{symbol} is not the form of {name} that came with {version}")
    return version


class DriverApi:
    def __init__(self) -> None:
        self._declarations = _declarations(parse(_HEADERS, include_folders(fetch_kit(_KIT))))

    def parameters(self, call: str) -> list[str]:
        return [argument.type.spelling for argument in self._declarations[call].get_arguments()]

    def _since(self, call: str) -> int:
        plain = _without_suffix(call)
        return max(_introduced_in(plain, self._declarations), _FIRST_TWINS if call != plain else 0)

    def release_of(self, call: str) -> str:
        return "{}.{}".format(*divmod(self._since(call) // 10, 100))

    def qualified(self, call: str) -> str:
        return f"{self._scope(call)}::{call}"

    def _scope(self, call: str) -> str:
        return "driver::newer" if self._since(call) > _OLDEST_DRIVER else "driver"

    def table_for(self, generated_source: str) -> DriverTable:
        """With all that it and the sources name."""
        sources = [file.read_text() for file in (SOURCE_ROOT / "src").rglob("*.?pp")]
        named = _named_in([generated_source, *sources])
        if unknown := set(map(_without_suffix, named)) - self._declarations.keys():
            raise ValueError(f"the driver's headers of {_KIT} do not declare {sorted(unknown)}")
        constants = {name for name in named if name.startswith("CU_")}
        types = _Types(constants)
        calls = ""
        for name in sorted(name for name in named if name.startswith("cu")):
            arguments = self._declarations[_without_suffix(name)].get_arguments()
            parameters = ", ".join(types.spell(argument.type) for argument in arguments)
            columns = f"{self._scope(name)}, {name}, {self._since(name)}, ({parameters})"
            calls += f"CUBLAS_LAZY_DRIVER_CALL({columns})\n"
        for name in sorted(name for name in named if name.startswith("CU")):
            declaration = self._declarations[name]
            if name in constants:
                enum = declaration.semantic_parent
                types.define(enum.spelling.removesuffix("_enum"), enum.type)
            else:
                types.define(name, declaration.type.get_canonical())
        tags = "".join(f"struct {tag};\n" for tag in sorted(types.tags))
        definitions = "".join(types.definitions.values())
        return DriverTable(f"{tags}namespace cublas_lazy::driver {{\n{definitions}}}\n", calls)
