"""The named kits (one toolkit's libraries and headers) and their cache."""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from releases.packages import CondaEnvironment, CondaPackage, DebianPackage, Package, Wheel


def _wheels_to_12(suffix: str, cublas: str, runtime: str, nvcc: str, cccl: str) -> list[Package]:
    # The nvcc wheel holds the crt/ headers, which the runtime's headers include.
    return [
        Wheel(f"nvidia-cublas-{suffix}", cublas),
        Wheel(f"nvidia-cuda-runtime-{suffix}", runtime),
        Wheel(f"nvidia-cuda-nvcc-{suffix}", nvcc),
        Wheel(f"nvidia-cuda-cccl-{suffix}", cccl),
    ]


def _wheels_from_13(cublas: str, runtime: str, crt: str, cccl: str) -> list[Package]:
    return [
        Wheel("nvidia-cublas", cublas),
        Wheel("nvidia-cuda-runtime", runtime),
        Wheel("nvidia-cuda-crt", crt),
        Wheel("nvidia-cuda-cccl", cccl),
    ]


def _for_windows(suffix: str, cublas: str, runtime: str) -> list[Package]:
    wanted = ("*/cublas*.dll", "*/cudart*.dll", "*.dist-info/METADATA")
    return [
        Wheel(f"nvidia-cublas{suffix}", cublas, wanted, "win_amd64"),
        Wheel(f"nvidia-cuda-runtime{suffix}", runtime, wanted, "win_amd64"),
    ]


_CONDA_PLATFORM = "linux-aarch64" if platform.machine() == "aarch64" else "linux-64"

KITS: dict[str, list[Package]] = {
    "10.1": [CondaPackage("cudatoolkit", "10.1.243")],
    "10.2": [CondaPackage("cudatoolkit", "10.2.89")],
    "11.2": [CondaPackage("cudatoolkit", "11.2.2")],
    # The only headers older than the wheels' that can be had.
    "11.2-headers": [DebianPackage("nvidia-cuda-dev", "bullseye", "/usr/include")],
    "11.8": _wheels_to_12("cu11", "11.11.3.6", "11.8.89", "11.8.89", "11.8.89.post1"),
    "12.4": _wheels_to_12("cu12", "12.4.5.8", "12.4.127", "12.4.131", "12.4.127.post1"),
    "12.9": _wheels_to_12("cu12", "12.9.1.4", "12.9.79", "12.9.86", "12.9.27"),
    "13.0": _wheels_from_13("13.1.0.3", "13.0.96", "13.0.88", "13.0.85"),
    "13.5": _wheels_from_13("13.11.0.59", "13.5.76", "13.5.79", "13.3.5.0.6"),
    # For the tests under Wine and under qemu.
    "windows-11.8": _for_windows("-cu11", "11.11.3.6", "11.8.89"),
    "windows-12.4": _for_windows("-cu12", "12.4.5.8", "12.4.127"),
    "windows-13.0": _for_windows("", "13.1.0.3", "13.0.96"),
    "windows-python": [
        CondaPackage(name, version, ("*.exe", "*.dll", "*.pyd", "Lib/*"), "win-64")
        for name, version in (
            ("python", "3.12.14"),
            ("libffi", "3.7.0"),
            ("libzlib", "1.3.2"),
            ("libexpat", "2.8.1"),
            ("vc14_runtime", "14.51.36247"),
        )
    ],
    "aarch64-13.0": [
        Wheel("nvidia-cublas", "13.1.0.3", platform="manylinux_2_27_aarch64"),
        Wheel("nvidia-cuda-runtime", "13.0.96", platform="manylinux2014_aarch64"),
    ],
    # A compiler, and CentOS 7's C library to build against and to run on.
    "glibc-2.17": [
        CondaEnvironment(
            (f"gxx_impl_{_CONDA_PLATFORM}==12.4.0", f"sysroot_{_CONDA_PLATFORM}==2.17")
        )
    ],
    # For the tests of programs with kernels of their own. The wheels before 13 lack nvcc itself.
    "nvcc-11.8": [DebianPackage("nvidia-cuda-toolkit", "bookworm", "/usr")],
    "nvcc-13.0": [
        Wheel("nvidia-cuda-nvcc", "13.0.88", ("nvidia/*",)),
        Wheel("nvidia-nvvm", "13.0.88", ("*/nvvm/*",)),
        Wheel("nvidia-cuda-runtime", "13.0.96", ("*.a",)),
    ],
    # The last that assembles for the oldest cards.
    "ptxas-11.8": [Wheel("nvidia-cuda-nvcc-cu11", "11.8.89", ("*/bin/ptxas",))],
    # The last whose machine code the drivers of CUDA 12 load.
    "ptxas-12.9": [Wheel("nvidia-cuda-nvcc-cu12", "12.9.86", ("*/bin/ptxas",))],
    # Enough to build, at a few megabytes: the wheels tie the headers to 400 MB of libraries.
    "headers": [
        CondaPackage("libcublas-dev", "13.1.0.3"),
        CondaPackage(f"cuda-cudart-dev_{_CONDA_PLATFORM}", "13.0.96"),
        CondaPackage(f"cuda-crt-dev_{_CONDA_PLATFORM}", "13.0.88"),
        CondaPackage(f"cuda-cccl_{_CONDA_PLATFORM}", "13.0.85"),
    ],
}

# What the packages are built with. tools/cli/program/needs.cpp counts on these.
_WHOLE_KIT_OF = {"newest-11": "11.8", "newest-12": "12.9", "newest-13": "13.5"}
KITS |= {
    name: [replace(one, wanted=("*include/*",)) for one in KITS[whole] if isinstance(one, Wheel)]
    for name, whole in _WHOLE_KIT_OF.items()
}


def cache_root() -> Path:
    """The folder for downloads, as tools/setup/common.sh chooses it."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("CUBLAS_LAZY_CACHE") or caches / "cublas_lazy")


def unpack_all(packages: Sequence[Package], into: Path) -> None:
    """Fills `into` completely or not at all, so that an interrupted download is retried."""
    into.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
        partial = Path(scratch, "partial")
        partial.mkdir()
        for package in packages:
            print(f"Fetching {package} into {into}", file=sys.stderr, flush=True)
            package.unpack(partial)
        shutil.rmtree(into, ignore_errors=True)
        partial.rename(into)


def fetch_kit(name: str) -> Path:
    # A whole kit has the headers too.
    if name in _WHOLE_KIT_OF and (cache_root() / "kits" / _WHOLE_KIT_OF[name]).exists():
        name = _WHOLE_KIT_OF[name]
    folder = cache_root() / "kits" / name
    stamp = folder / "packages.txt"
    contents = "".join(f"{package}\n" for package in KITS[name])
    if not stamp.exists() or stamp.read_text() != contents:
        unpack_all(KITS[name], folder)
        stamp.write_text(contents)
    return folder


def include_folders(kit: Path) -> list[Path]:
    patterns = ("nvidia/*/include", "targets/*/include", "include")
    return sorted(folder for pattern in patterns for folder in kit.glob(pattern))
