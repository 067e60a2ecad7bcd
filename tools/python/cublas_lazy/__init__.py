"""cuBLAS and the CUDA runtime of any major, on whatever this machine has.

Importing this changes nothing. Call `preload` before the package that needs the libraries, or run
`cublas-lazy enable` once.
"""

from __future__ import annotations

import os
from typing import Any

__all__ = ["get_cmake_dir", "get_include", "get_library_dir", "preload", "report"]

_MAJORS = (11, 12, 13)


def preload(major: int) -> None:
    """Makes the names of cuBLAS, cuBLASLt and the runtime of a CUDA major load in this process.

    Each leads to NVIDIA's library where one fits, and otherwise to a stand-in. A library that is
    already loaded stays. Raises OSError, with the cause, if a name cannot be served.
    """
    _check(major)
    _call_hook("cublas_lazy_hook_preload", major)


def report() -> dict[str, Any]:
    """The driver, the GPUs, every library found and the choice, as `doctor --json` gives them."""
    import json

    parsed: dict[str, Any] = json.loads(_call_hook("cublas_lazy_hook_report"))
    return parsed


def get_include() -> str:
    """The folder with `cublas_lazy/cublas_lazy.h`."""
    return _installed("include")


def get_library_dir(major: int) -> str:
    """The folder with the libraries for programs that use the headers of this CUDA major."""
    _check(major)
    folder = _installed(f"cuda{major}", "lib")
    if not os.path.isdir(folder):
        raise FileNotFoundError(f"this cublas_lazy was built without CUDA {major}: no {folder}")
    return folder


def get_cmake_dir(major: int) -> str:
    """The value of `cublas_lazy_DIR` for a project that uses the headers of this CUDA major."""
    return os.path.join(get_library_dir(major), "cmake", "cublas_lazy")


def _check(major: int) -> None:
    if not isinstance(major, int):
        raise TypeError(f"the CUDA major is an int, such as 12, and not {major!r}")
    if major not in _MAJORS:
        raise ValueError(f"the CUDA major is 11, 12 or 13, and not {major}")


def _installed(*parts: str) -> str:
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), *parts)


def _hook_file() -> str:
    return _installed("lib", "cublas_lazy", "hook.dll" if os.name == "nt" else "hook.so")


def _call_hook(name: str, *arguments: int) -> str:
    import ctypes

    hook = ctypes.CDLL(_hook_file())
    function = hook[name]
    function.restype = ctypes.c_bool
    text = ctypes.c_char_p()
    succeeded = function(*arguments, ctypes.byref(text))
    result = "out of memory" if text.value is None else text.value.decode(errors="replace")
    hook.cublas_lazy_hook_free(text)
    if not succeeded:
        raise OSError(f"cublas_lazy: {result}")
    return result
