"""What the tests of unmodified programs on the builtin backend share."""

import ctypes
import os
import statistics
import sys
from pathlib import Path


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


def require_gpu():
    try:
        has_gpu = ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        has_gpu = False
    if not has_gpu:
        skip("this machine has no GPU")


def builtin_environment():
    return os.environ | {"CUBLAS_LAZY_BACKEND": "builtin"}


def libraries_of(process):
    """The cuBLAS, Lt and runtime libraries that it has mapped."""
    lines = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
    paths = {Path(line.split()[-1]) for line in lines}
    return {path for path in paths if path.name.startswith(("libcublas", "libcudart"))}


def is_ours(library):
    return "cublas_lazy" in library.parts


def print_speeds(name, unit, theirs, ours):
    """For rates, measured in turns."""
    before, after = statistics.median(theirs), statistics.median(ours)
    print(f"{name}: {before:.1f} {unit} alone, {after:.1f} under run; {after / before:.3f}x")
