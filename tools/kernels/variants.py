"""Every kernel that the library carries, and the tier that it belongs to."""

import itertools
from dataclasses import dataclass

from kernels.tiers import HOPPER, PORTABLE, TENSOR, Tier
from kernels.tiles import NUMBERS, Tile, direct_tiles, hopper_tiles, portable_tiles, tensor_tiles

_WGMMA_TYPES = {
    "f16": "f32.f16.f16",
    "bf16": "f32.bf16.bf16",
    "tf32": "f32.tf32.tf32",
    "ctf32": "f32.tf32.tf32",
    "i8": "s32.s8.s8",
}


@dataclass(frozen=True)
class Variant:
    tier: Tier
    job: str
    source: str
    macros: tuple[str, ...]

    @property
    def name(self) -> str:
        """As src/builtin/blas spells it."""
        return f"{self.tier.name}_{self.job}"


def _types(name: str) -> tuple[str, ...]:
    return f"INPUT={NUMBERS[name].input}", f"SUM={NUMBERS[name].sum}"


@dataclass(frozen=True)
class GemmKernel:
    tier: Tier
    numbers: str
    tile: Tile
    operations: str
    """Such as "nt"; empty if it takes any."""

    @property
    def shape(self) -> str:
        return "x".join(map(str, (*self.tile.size, self.tile.depth)))

    @property
    def along_k(self) -> tuple[bool, bool]:
        return self.operations[:1] == "t", self.operations[1:] == "n"

    def variant(self) -> Variant:
        tile = self.tile
        values: dict[str, int | str] = {
            "ROWS": tile.size[0],
            "COLUMNS": tile.size[1],
            "OWN_ROWS": tile.own_size[0],
            "OWN_COLUMNS": tile.own_size[1],
            "DEPTH": tile.depth,
            "THREADS": tile.threads,
            "RESIDENT": tile.resident,
            "STAGES": tile.stages,
            "OTHER_BYTES": tile.other_bytes,
            "CLUSTER": tile.cluster,
            "A_ALONG_K": int(self.along_k[0]),
            "B_ALONG_K": int(self.along_k[1]),
        }
        if tile.method == "warpgroup":
            values["OWN_LINES"] = lines = max(tile.own_size)
            step = max(tile.depth // 4, 8)
            values["WGMMA"] = f'"m64n{lines}k{step}.{_WGMMA_TYPES[self.numbers]}"'
        job = "_".join(filter(None, ("gemm", self.numbers, self.operations, self.shape)))
        macros = _types(self.numbers) + tuple(f"{key}={value}" for key, value in values.items())
        return Variant(self.tier, job, f"{tile.method}_gemm.cu", macros)


GEMM_KERNELS = [
    *(
        GemmKernel(PORTABLE, numbers, tile, "")
        for numbers in NUMBERS
        if not numbers.endswith("tf32")
        for tile in (*portable_tiles(numbers), *direct_tiles(numbers))
    ),
    *(
        GemmKernel(tier, numbers, tile, operations)
        for tier, tiles in ((TENSOR, tensor_tiles), (HOPPER, hopper_tiles))
        for numbers in ("f16", "bf16", "tf32", "ctf32", "i8", "f64", "c64")
        for tile in tiles(numbers)
        for operations in tile.layouts
    ),
]

VARIANTS = [
    *(
        Variant(PORTABLE, f"{job}_{name}", f"{job}.cu", (f"NUMBER={NUMBERS[name].sum}",))
        for job, name in itertools.product(
            ("combine", "gemv", "reduce"), ("f32", "f64", "c32", "c64")
        )
    ),
    *(
        Variant(PORTABLE, f"merge_{name}", "merge.cu", _types(name))
        for name in ("f32", "f64", "c32", "c64", "i8")
    ),
    *(
        Variant(TENSOR, f"pack_{name}", "pack.cu", _types(name))
        for name in ("f16", "tf32", "ctf32", "i8")
    ),
    *(kernel.variant() for kernel in GEMM_KERNELS),
]
