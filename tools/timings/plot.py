"""Plots each product of the GEMM suite: its speed ratio over the time that cuBLAS takes."""

from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

from timings.results import Run, kind_of_gemm

RATIO_TICKS = (0.5, 0.7, 1, 2, 4, 8, 16, 32, 64)


def plot(run: Run, picture: Path) -> None:
    kinds: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for row in run.rows:
        kinds[kind_of_gemm(row)].append((row.cublas_us, row.ratio))

    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    for (kind, points), marker in zip(kinds.items(), "osD^vPX*", strict=False):
        times, ratios = zip(*points, strict=True)
        axes.scatter(times, ratios, s=14, alpha=0.6, linewidths=0, marker=marker, label=kind)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", yscale="log", title=f"The builtin GEMM on an {run.card}")
    axes.set(xlabel="cuBLAS's device time, µs", ylabel="Speed, as a ratio to cuBLAS's")
    axes.set_yticks(RATIO_TICKS, [f"{tick:g}" for tick in RATIO_TICKS])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(markerscale=2)
    figure.savefig(picture, dpi=110)
