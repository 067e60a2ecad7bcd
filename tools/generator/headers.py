"""Reads the declarations in one release's headers with libclang."""

import functools
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clang import cindex

from generator.abi import Shape, shape_of
from generator.facts import SOURCE_ROOT, Signature

_RUNTIME = """
#include <GL/gl.h>
#include <cuda_runtime_api.h>
#include <cuda_gl_interop.h>
#include <cuda_egl_interop.h>
#include <cuda_vdpau_interop.h>
// The profiler's header comes in a package of its own.
extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);
#if CUDART_VERSION < 12000
extern "C" cudaError_t cudaProfilerInitialize(const char* config, const char* output,
                                              cudaOutputMode_t mode);
#endif
"""

# No header declares these, but cuSOLVER imports the first.
_BLAS = """
#include <cublas_v2.h>
extern "C" cublasStatus_t cublasSetEnvironmentMode(cublasHandle_t handle, int mode);
extern "C" cublasStatus_t cublasGetEnvironmentMode(cublasHandle_t handle, int* mode);
"""

# Each group is a set of headers that can be included together. A function belongs to the first
# group that declares it.
GROUPS: dict[str, dict[str, str]] = {
    "blas": {
        "blas": _BLAS,
        "legacy": "#include <cublas.h>",
        "xt": "#include <cublasXt.h>",
    },
    "lt": {"lt": "#include <cublasLt.h>"},
    "runtime": {
        "runtime": _RUNTIME,
        "per_thread": "#define CUDA_API_PER_THREAD_DEFAULT_STREAM" + _RUNTIME,
    },
}


@dataclass(frozen=True)
class Declaration:
    group: str
    signature: Signature
    shape: Shape
    parameter_names: tuple[str, ...]


@functools.cache
def _compiler_include() -> str:
    # The libclang wheel has no stddef.h of its own.
    return subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()


def _c_functions(cursor: Any) -> Iterator[Any]:
    for child in cursor.get_children():
        if child.kind == cindex.CursorKind.LINKAGE_SPEC:
            yield from _c_functions(child)
        elif (
            child.kind == cindex.CursorKind.FUNCTION_DECL
            and child.spelling.startswith(("cuda", "cublas"))
            and child.mangled_name == child.spelling
        ):
            yield child


def _spell(kind: Any) -> str:
    if kind.kind in (cindex.TypeKind.INCOMPLETEARRAY, cindex.TypeKind.CONSTANTARRAY):
        return _spell(kind.element_type) + "*"
    text: str = kind.spelling
    return text.replace("struct ", "").replace("enum ", "").replace(" *", "*").replace("*c", "* c")


def _signature(function: Any) -> Signature:
    if function.type.is_function_variadic():
        raise ValueError(f"{function.spelling} is variadic and cannot be forwarded")
    parameters = tuple(_spell(argument.type) for argument in function.get_arguments())
    return Signature(_spell(function.result_type), parameters)


def parse(source: str, includes: Sequence[Path]) -> Any:
    folders = [*includes, SOURCE_ROOT / "src/core/graphics_types"]
    flags = ["-std=c++17", "-w", "-ferror-limit=0", "-isystem", _compiler_include()]
    unit = cindex.Index.create().parse(
        "probe.cpp",
        [*flags, *(f"-I{folder}" for folder in folders)],
        unsaved_files=[("probe.cpp", source)],
        options=cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
    )
    # libclang turns a type it cannot find into int, which would go unnoticed.
    errors = [str(d) for d in unit.diagnostics if d.severity >= cindex.Diagnostic.Error]
    if errors:
        raise ValueError("\n".join(errors[:10]))
    return unit.cursor


def read_declarations(library: str, includes: Sequence[Path]) -> dict[str, Declaration]:
    declarations: dict[str, Declaration] = {}
    for group, source in GROUPS[library].items():
        for function in _c_functions(parse(source, includes)):
            if function.spelling not in declarations:
                names = tuple(argument.spelling for argument in function.get_arguments())
                declarations[function.spelling] = Declaration(
                    group, _signature(function), shape_of(function), names
                )
    return declarations
