"""Asks a real libcublasLt for the size and default of every attribute number. No GPU is needed.

The headers cannot be trusted for this: a library answers to numbers that its header does not list,
and some of the sizes in their comments are wrong. Run as a program, so that each library is loaded
into a process of its own.
"""

import ctypes
import json
import sys

_HIGHEST_NUMBER = 63
_COMPUTE_32F, _REAL_32F = 68, 0


def _descriptors(lt: ctypes.CDLL) -> dict[str, ctypes.c_void_p]:
    major = ctypes.c_int()
    lt.cublasLtGetProperty(0, ctypes.byref(major))
    one = ctypes.c_int64(1)
    arguments: dict[str, tuple[object, ...]] = {
        "MatmulDesc": (_COMPUTE_32F, _REAL_32F) if major.value > 10 else (_REAL_32F,),
        "MatmulPreference": (),
        "MatrixLayout": (_REAL_32F, one, one, one),
        "MatrixTransformDesc": (_REAL_32F,),
    }
    if hasattr(lt, "cublasLtEmulationDescCreate"):
        arguments["EmulationDesc"] = ()
    made = {kind: ctypes.c_void_p() for kind in arguments}
    for kind, descriptor in made.items():
        if status := lt[f"cublasLt{kind}Create"](ctypes.byref(descriptor), *arguments[kind]):
            raise RuntimeError(f"cublasLt{kind}Create gave status {status}")
    return made


def _attributes(lt: ctypes.CDLL, kind: str, descriptor: ctypes.c_void_p) -> dict[int, list[int]]:
    get = lt[f"cublasLt{kind}GetAttribute"]
    found = {}
    for number in range(_HIGHEST_NUMBER + 1):
        size, value = ctypes.c_size_t(), ctypes.c_uint64()
        if get(descriptor, number, None, ctypes.c_size_t(0), ctypes.byref(size)) != 0:
            continue
        if size.value <= ctypes.sizeof(value):
            get(descriptor, number, ctypes.byref(value), size, ctypes.byref(size))
        found[number] = [size.value, value.value]
    return found


def main() -> None:
    lt = ctypes.CDLL(sys.argv[1])
    json.dump({k: _attributes(lt, k, d) for k, d in _descriptors(lt).items()}, sys.stdout)


if __name__ == "__main__":
    main()
