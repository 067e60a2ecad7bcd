"""Every kernel that the library carries, and the tier that it belongs to."""

from dataclasses import dataclass

from kernels.precisions import PRECISIONS
from kernels.tiers import HOPPER, PORTABLE, TENSOR, TURING, VOLTA, Tier
from kernels.tiles import (
    WIDE,
    Tile,
    direct_tiles,
    hopper_tiles,
    multistage_tiles,
    portable_tiles,
    preloaded_tiles,
    tensor_tiles,
    vector_tiles,
    warp_tiles,
)


@dataclass(frozen=True, kw_only=True)
class Variant:
    tier: Tier
    job: str
    template: str
    """A kernel of src/backends/gpu/device."""
    precision: str
    sizes: tuple[int, ...] = ()
    """The rest of its KernelConfig."""
    group: str
    """The kernels of a tier and a group are alike, and are compressed together."""

    @property
    def name(self) -> str:
        """As the host spells it."""
        return f"{self.tier.name}_{self.job}"

    @property
    def folder(self) -> str:
        return f"{self.tier.name}/{self.group}"

    @property
    def type(self) -> str:
        precision = PRECISIONS[self.precision]
        config = ", ".join((precision.input, precision.accumulator, *map(str, self.sizes)))
        return f"{self.template}<KernelConfig<{config}>>"


@dataclass(frozen=True)
class GemmKernel:
    tier: Tier
    precision: str
    tile: Tile
    layout: str
    """Such as "nt"; empty if it takes any."""

    @property
    def shape(self) -> str:
        return "x".join(map(str, (*self.tile.size, self.tile.k)))

    @property
    def is_wide(self) -> bool:
        return self.tile.method == "warpgroup" and self.precision in WIDE

    @property
    def mark(self) -> str:
        """Tells it from other kernels of its tier and shape. Empty if there are none."""
        return "tma" if self.is_wide else "warp" if self.tile.method == "warp" else ""

    @property
    def template(self) -> str:
        if self.tier in (VOLTA, TURING):
            return f"{self.tier.name.title()}Gemm"
        if self.tile.method == "portable" and self.tier == TENSOR:
            return "MultistageGemm"
        return "WideGemm" if self.is_wide else f"{self.tile.method.title()}Gemm"

    @property
    def is_k_major(self) -> tuple[bool, bool]:
        return self.layout[:1] == "t", self.layout[1:] == "n"

    def _group(self) -> str:
        """Kernels that come in many types and layouts go by their tile, and the rest by type."""
        tile = self.tile
        if tile.method == "direct":
            return f"gemm_direct_{tile.k}"
        if tile.method == "warp":
            return "gemm_warp"
        if self.precision in WIDE:
            return "gemm_wide_tma" if self.is_wide else "gemm_wide"
        if tile.method == "portable":
            return f"gemm_{PRECISIONS[self.precision].input_bytes}_bytes"
        return "gemm_{}x{}".format(*tile.size)

    def variant(self) -> Variant:
        """Several may share one, where the kernel learns the difference at run time."""
        tile = self.tile
        if tile.method == "vector":
            return Variant(
                tier=self.tier,
                job=f"gemm_{self.precision}_{self.layout}_vector",
                template="VectorGemm",
                precision=self.precision,
                sizes=(
                    *[0] * 5,
                    tile.threads,
                    tile.resident_blocks,
                    tile.stages,
                    0,
                    int(self.is_k_major[0]),
                ),
                group="gemm_vector",
            )
        return Variant(
            tier=self.tier,
            job="_".join(
                filter(None, ("gemm", self.precision, self.mark or self.layout, self.shape))
            ),
            template=self.template,
            precision=self.precision,
            sizes=(
                *tile.size,
                tile.k,
                *tile.subtile,
                tile.threads,
                tile.resident_blocks,
                tile.stages,
                tile.epilogue_bytes,
                *(() if self.is_wide else map(int, self.is_k_major)),
            ),
            group=self._group(),
        )


def _in_each(precisions: str, tier: Tier, job: str, template: str) -> list[Variant]:
    return [
        Variant(tier=tier, job=f"{job}_{name}", template=template, precision=name, group=job)
        for name in precisions.split()
    ]


def _sized(job: str, template: str, precision: str, size: int, resident_blocks: int) -> Variant:
    return Variant(
        tier=PORTABLE,
        job=f"{job}_{size}_{precision}",
        template=template,
        precision=precision,
        sizes=(0, size, 0, 0, 0, 0, resident_blocks),
        group=job,
    )


def _in_each_width(job: str, template: str) -> list[Variant]:
    """Kernels whose threads hold a row in registers."""
    return [
        _sized(job, template, name, width, _resident_blocks(width * PRECISIONS[name].input_bytes))
        for name in _BLAS_TYPES.split()
        for width in (4, 8, 16, 32)
    ]


def _block_solves() -> list[Variant]:
    """Of each height up to `largest_in_block`."""
    return [
        _sized("block_solve", "BlockSolve", name, height, 2 if column_bytes > 512 else 3)
        for name in _BLAS_TYPES.split()
        for height in (64, 128)
        for column_bytes in [height * PRECISIONS[name].input_bytes]
        if column_bytes <= 1024
    ]


def _resident_blocks(row_bytes: int) -> int:
    return 4 if row_bytes <= 64 else 3 if row_bytes <= 128 else 2 if row_bytes <= 256 else 1


_BLAS_TYPES = "f32 f64 c32 c64"
_PACKED_TYPES = "f16 tf32 ctf32 f64 i8 ci8"
_VECTOR_TYPES = f"{_BLAS_TYPES} f16 bf16"

GEMM_KERNELS = [
    *(
        GemmKernel(PORTABLE, precision, tile, "")
        for precision in PRECISIONS
        if not precision.endswith("tf32")
        for tile in (*portable_tiles(precision), *direct_tiles(precision))
    ),
    *(
        GemmKernel(tier, precision, tile, layout)
        for tier, tiles in ((TENSOR, tensor_tiles), (HOPPER, hopper_tiles))
        for precision in ("f16", "bf16", "tf32", "ctf32", "i8", "i8f", "fp8", "f64", "c64")
        for tile in tiles(precision)
        for layout in tile.layouts
    ),
    *(
        GemmKernel(PORTABLE, precision, tile, tile.layouts[0])
        for precision in _VECTOR_TYPES.split()
        for tile in vector_tiles(precision)
    ),
    *(
        GemmKernel(TENSOR, name, tile, "")
        for name in ("f32", "c32")
        for tile in multistage_tiles(name)
    ),
    *(
        GemmKernel(tier, precision, tile, layout)
        for tier, precision in ((VOLTA, "f16"), (TURING, "f16"), (TURING, "i8"), (TURING, "i8f"))
        for tile in preloaded_tiles(precision)
        for layout in tile.layouts
    ),
    *(GemmKernel(TENSOR, "ci8", tile, "tn") for tile in tensor_tiles("ci8")),
    *(
        GemmKernel(TENSOR, name, tile, "")
        for name in ("f16", "bf16", "tf32", "ctf32")
        for tile in warp_tiles(name)
    ),
]

VARIANTS = [
    *_in_each(_VECTOR_TYPES, PORTABLE, "map_vectors", "MapVectors"),
    *_in_each("f32 f64 f16 bf16", PORTABLE, "make_rotation", "MakeRotation"),
    *_in_each(_VECTOR_TYPES, PORTABLE, "reduce", "Reduce"),
    *_in_each(_VECTOR_TYPES, PORTABLE, "matvec", "Matvec"),
    *_in_each(_BLAS_TYPES, PORTABLE, "symmetric_matvec", "SymmetricMatvec"),
    *_in_each(_BLAS_TYPES, PORTABLE, "map_matrices", "MapMatrices"),
    *_in_each("f32 f64", PORTABLE, "convert_matrices", "ConvertMatrices"),
    *_in_each(_BLAS_TYPES, PORTABLE, "update_rank", "UpdateRank"),
    *_in_each_width("small_solve", "SmallSolve"),
    *_block_solves(),
    *_in_each(_BLAS_TYPES, PORTABLE, "chain_solve", "ChainSolve"),
    *_in_each_width("lu", "FactorLu"),
    *_in_each_width("invert", "Invert"),
    *_in_each(_BLAS_TYPES, PORTABLE, "tall_lu", "FactorTallLu"),
    *_in_each(_BLAS_TYPES, PORTABLE, "swap_rows", "SwapRows"),
    *_in_each(_BLAS_TYPES, PORTABLE, "check_diagonal", "CheckDiagonal"),
    *_in_each(_BLAS_TYPES, PORTABLE, "qr", "FactorQr"),
    *_in_each("f32 f64 c32 c64 i8", PORTABLE, "split_k_reduce", "SplitKReduce"),
    *_in_each("fp8 f64 i8", PORTABLE, "fused_reduce", "FusedReduce"),
    *_in_each("f32", PORTABLE, "split_f32", "SplitF32"),
    *_in_each("f32", PORTABLE, "choose_emulation", "ChooseEmulation"),
    *_in_each(_PACKED_TYPES, PORTABLE, "pack", "Pack"),
    *_in_each(_PACKED_TYPES, PORTABLE, "short_pack", "ShortPack"),
    *dict.fromkeys(kernel.variant() for kernel in GEMM_KERNELS),
]
