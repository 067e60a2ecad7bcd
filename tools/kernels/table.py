"""The host's table of GEMM kernels, whose rows are those of src/builtin/blas/gemm_kernel.hpp."""

from kernels.compile import BANNER
from kernels.variants import GEMM_KERNELS, GemmKernel


def _row(kernel: GemmKernel) -> str:
    tile = kernel.tile
    # These two run equally fast.
    timed_as = kernel.numbers.replace("bf16", "f16")
    if (kernel.numbers, tile.method) == ("tf32", "warpgroup") and kernel.operations != "tn":
        timed_as += f"_{kernel.operations}"
    fields = (
        f'"{kernel.variant().name}"',
        f'speed_of("{kernel.tier.name}_{timed_as}_{kernel.shape}")',
        f"Tier::{kernel.tier.name}",
        f"Method::{tile.method}",
        f"Numbers::{kernel.numbers}",
        "{{{}, {}}}".format(*(str(flag).lower() for flag in kernel.along_k)),
        *tile.size,
        tile.depth,
        tile.threads,
        tile.resident,
        tile.stages,
        tile.stage_bytes,
        tile.other_bytes,
        tile.cluster,
    )
    return f"{{{', '.join(map(str, fields))}}},\n"


def table_of_gemm_kernels() -> str:
    return BANNER + "".join(map(_row, sorted(GEMM_KERNELS, key=lambda kernel: kernel.numbers)))
