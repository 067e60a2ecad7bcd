"""The lists of kernels that C++ reads."""

from kernels.compile import BANNER
from kernels.tiers import PORTABLE, Tier
from kernels.variants import GEMM_KERNELS, VARIANTS, GemmKernel


def _family(kernel: GemmKernel) -> tuple[str, str, str, str]:
    return kernel.tier.name, kernel.precision, kernel.tile.method, kernel.shape


_FAMILIES = list(dict.fromkeys(map(_family, GEMM_KERNELS)))


def _row(kernel: GemmKernel) -> str:
    tile = kernel.tile
    # Each of these pairs runs about equally fast.
    timed_as = kernel.precision.replace("bf16", "f16").replace("fp8", "i8")
    if kernel.tier != PORTABLE:
        timed_as = timed_as.replace("i8f", "i8")
    if (kernel.precision, tile.method) == ("tf32", "warpgroup") and kernel.layout != "tn":
        timed_as += f"_{kernel.layout}"
    if kernel.mark:
        timed_as += f"_{kernel.mark}"
    shape = f"vector_{kernel.layout}" if tile.method == "vector" else kernel.shape
    # It mirrors the kernel that takes A through registers.
    if (kernel.precision, tile.method, kernel.layout) == ("ctf32", "warpgroup", "tt"):
        shape = "{1}x{0}x{2}".format(*tile.size, tile.k)
    # The measured card has no unit for Volta's instruction.
    tier = kernel.tier.name.replace("volta", "turing")
    fields = (
        f'"{kernel.variant().name}"',
        f'speed_of("{tier}_{timed_as}_{shape}")',
        f"Tier::{kernel.tier.name}",
        f"Method::{tile.method}",
        f"Precision::{kernel.precision}",
        "{{{}, {}}}".format(*(str(flag).lower() for flag in kernel.is_k_major)),
        *tile.size,
        tile.k,
        tile.threads,
        tile.resident_blocks,
        tile.stages,
        tile.stage_bytes,
        tile.epilogue_bytes,
        _FAMILIES.index(_family(kernel)),
    )
    return f"{{{', '.join(map(str, fields))}}},\n"


def table_of_gemm_kernels() -> str:
    """The rows of the planner's GemmKernel."""
    return BANNER + "".join(map(_row, sorted(GEMM_KERNELS, key=lambda kernel: kernel.precision)))


def list_for_emulator(tier: Tier) -> str:
    rows = (f'emulated<{v.type}>("{v.name}"),\n' for v in VARIANTS if v.tier == tier)
    return BANNER + "".join(rows)
