"""Makes the manual's tables and plot from the results in tests/benchmarks/results."""

import argparse
from pathlib import Path

from checks.cached import SOURCE_ROOT
from timings.plot import plot
from timings.results import load, read_output, save
from timings.tables import page

_SUITES = {"gemm": "gemm_suite", "random": "gemm_suite --random", "blas": "blas_suite"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/summarise-benchmarks", description=__doc__)
    for name, command in _SUITES.items():
        parser.add_argument(
            f"--{name}",
            type=Path,
            metavar="FILE",
            help=f"first replace the results of `{command}` with its --benchmark_out",
        )
    for name, file in vars(parser.parse_args()).items():
        if file is not None:
            save(read_output(file), name)
    folder = SOURCE_ROOT / "docs/generated"
    (folder / "speeds.md").write_text(page(*map(load, _SUITES)))
    plot(load("gemm"), folder / "gemm.png")


main()
