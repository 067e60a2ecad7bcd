"""Compiles the built-in kernels to the PTX and machine code in src/backends/gpu/generated."""

import argparse
import functools
import lzma
import os
import sys
from pathlib import Path

from checks.cached import SOURCE_ROOT, Job, run_all
from checks.tidy import tidy_job
from kernels.archives import packed, ptx_archives_of
from kernels.compile import MODULE, compile_job, digest_of, finished_ptx, flags_for, sources_of
from kernels.machine_code import machine_code_of
from kernels.table import list_for_emulator, table_of_gemm_kernels
from kernels.tiers import PORTABLE, TENSOR, TURING, VOLTA
from kernels.variants import VARIANTS, Variant
from releases.kits import fetch_kit

_FOLDER = SOURCE_ROOT / "src/backends/gpu/generated"
_MACHINE_CODE = _FOLDER / "machine_code"

# No one ptxas knows them all.
_ARCHITECTURES = {
    "ptxas-11.8": "35 37 50 52 53 60 61 62 70 72 75 80 86 87 89 90".split(),
    "nvcc-13.0": "88 90a 100 103 110 120 121".split(),
}
# The oldest of each tier and the newest; and 75, whose multiprocessors hold the fewest threads.
_EXTREMES = {
    "portable": ("35", "75", "121"),
    "volta": ("70",),
    "turing": ("75",),
    "tensor": ("80", "121"),
    "hopper": ("90a",),
}
_ONE_OF_EACH_TEMPLATE = list({variant.template: variant for variant in reversed(VARIANTS)}.values())


def _file_of(variant: Variant) -> Path:
    return _FOLDER / variant.folder / f"{variant.name}.ptx"


def _generated_files(only_checks: bool) -> dict[Path, bytes]:
    """A check compiles one kernel of each template, and the digest speaks for the rest."""
    stored = [v for v in VARIANTS if only_checks and _file_of(v).exists()]
    ptx = {v: _file_of(v).read_text() for v in stored if v not in _ONE_OF_EACH_TEMPLATE}
    rest = [variant for variant in VARIANTS if variant not in ptx]
    for variant, text in zip(rest, run_all([compile_job(v) for v in rest]), strict=True):
        ptx[variant] = finished_ptx(variant, text.decode())
    files = {_file_of(variant): text for variant, text in ptx.items()}
    machine_code = machine_code_of(ptx)
    files[_FOLDER / "digest.txt"] = digest_of(ptx, machine_code)
    files[_FOLDER.parent / "gemm/generated/gemm_kernels.inc"] = table_of_gemm_kernels()
    for tier in (PORTABLE, VOLTA, TURING, TENSOR):
        files[SOURCE_ROOT / f"tests/emulator/generated/{tier.name}.inc"] = list_for_emulator(tier)
    return {
        **{path: text.encode() for path, text in files.items()},
        **{_MACHINE_CODE / name: content for name, content in machine_code.items()},
        **{_FOLDER / name: content for name, content in ptx_archives_of(ptx).items()},
    }


def _content_of(path: Path) -> bytes:
    """Unpacked, as another release of liblzma may pack the same bytes otherwise."""
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def _generate(only_checks: bool) -> None:
    wanted = _generated_files(only_checks)
    for path in sorted({*wanted, *filter(Path.is_file, _FOLDER.rglob("*"))}):
        if path.exists() and _content_of(path) == wanted.get(path):
            continue
        if only_checks:
            sys.exit(f"{path} is out of date: run tools/compile-kernels")
        if path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(packed(wanted[path]) if path.suffix == ".xz" else wanted[path])
        else:
            path.unlink()


def _is_assembled_for(variant: Variant, architecture: str) -> bool:
    """The kernels of a template use the same few instructions, so one stands for them elsewhere."""
    is_wanted = architecture in _EXTREMES[variant.tier.name] or variant in _ONE_OF_EACH_TEMPLATE
    return is_wanted and variant.tier.claims(architecture)


def _assembling_jobs() -> list[Job]:
    jobs = []
    for kit, architectures in _ARCHITECTURES.items():
        ptxas = next(fetch_kit(kit).rglob("ptxas"))
        jobs += [
            Job(
                [str(ptxas), f"-arch=sm_{name}", "-Werror", "-o", os.devnull, str(file)],
                functools.partial(list, [file]),
            )
            for variant in VARIANTS
            for file in [_file_of(variant)]
            for name in architectures
            if _is_assembled_for(variant, name)
        ]
    return jobs


def _linting_jobs() -> list[Job]:
    return [
        tidy_job(MODULE, flags_for(variant), functools.partial(sources_of, variant))
        for variant in _ONE_OF_EACH_TEMPLATE
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/compile-kernels", description=__doc__)
    parser.add_argument(
        "--check",
        action="store_true",
        help="change nothing; fail on a stale file, on what clang-tidy finds, or on a kernel "
        "that ptxas rejects for an architecture of its tier",
    )
    only_checks = parser.parse_args().check
    _generate(only_checks)
    if only_checks:
        run_all(_linting_jobs())
        run_all(_assembling_jobs())


main()
