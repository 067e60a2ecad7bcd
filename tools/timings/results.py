"""The rows that gemm_suite and blas_suite have measured, and the files that keep them."""

import csv
import json
import math
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from checks.cached import SOURCE_ROOT

FOLDER = SOURCE_ROOT / "tests/benchmarks/results"


@dataclass(frozen=True)
class Row:
    name: str
    cublas_us: float
    builtin_us: float
    cublas_back_to_back_us: float
    builtin_back_to_back_us: float
    bytes: float
    operations: float

    @property
    def ratio(self) -> float:
        return self.cublas_us / self.builtin_us

    @property
    def back_to_back_ratio(self) -> float:
        return self.cublas_back_to_back_us / self.builtin_back_to_back_us

    def part(self, index: int) -> str:
        """A GEMM's name is type/family/shape/layout, and another's group/family/function/sizes."""
        return self.name.split("/")[index]


@dataclass(frozen=True)
class Run:
    card: str
    copied_bytes_per_us: float
    rows: list[Row]


_COLUMNS = [field.name for field in fields(Row)]


def kind_of_gemm(row: Row) -> str:
    """By its sizes alone, so that a random product has one too."""
    m, n, k, *batch = map(int, row.part(2).split("x"))
    if "fp8" in row.part(0):
        return "fp8"
    if "emulated" in row.part(0):
        return "emulated f32"
    if "+" in row.part(0):
        return "Lt epilogues"
    if batch:
        return "batched"
    if k >= max(4096, 16 * m, 16 * n):
        return "long k"
    if min(m, n) <= 128 and min(max(m, n), k) >= 1024:
        return "decoding"
    return "small" if math.prod((m, n, k)) < 1000**3 else "large"


def read_output(file: Path) -> Run:
    """Of --benchmark_out."""
    output = json.loads(file.read_text())
    rows = [
        Row(row["name"].partition("/iterations")[0], *(row[column] for column in _COLUMNS[1:]))
        for row in output["benchmarks"]
        if "speed_ratio" in row
    ]
    return Run(output["context"]["card"], float(output["context"]["copied_bytes_per_us"]), rows)


def save(run: Run, name: str) -> None:
    with (FOLDER / f"{name}.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("card", run.card, "copied_bytes_per_us", round(run.copied_bytes_per_us)))
        writer.writerow(_COLUMNS)
        writer.writerows((row.name, *(f"{x:.4g}" for x in astuple(row)[1:])) for row in run.rows)


def load(name: str) -> Run:
    with (FOLDER / f"{name}.csv").open(newline="") as file:
        (_, card, _, rate), _, *rows = csv.reader(file)
    return Run(card, float(rate), [Row(row[0], *map(float, row[1:])) for row in rows])
