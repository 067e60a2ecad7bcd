"""The tiles that the GEMM kernels come in. device/common/config.hpp explains their sizes."""

from dataclasses import dataclass, replace

from kernels.precisions import PRECISIONS

ALL_LAYOUTS = ("nn", "nt", "tn", "tt")
WIDE = ("f64", "c64")
_MOST_STAGES = 24

Extent = tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Tile:
    method: str
    """Names the kernel's template."""
    size: Extent
    subtile: Extent
    k: int
    threads: int
    resident_blocks: int
    stages: int = 0
    stage_bytes: int = 0
    epilogue_bytes: int = 0
    """A warpgroup kernel has these beside its stages. The others reuse the stages' memory."""
    layouts: tuple[str, ...] = ("",)
    """Each gets a kernel, and the operands of others are packed first. An empty one takes any."""


def _subtiles_in(size: Extent, subtile: Extent) -> int:
    return size[0] // subtile[0] * size[1] // subtile[1]


def _layouts_for(name: str) -> tuple[str, ...]:
    """Tensor cores take 8-bit numbers only K-major, and one kernel takes every layout of f64."""
    if name in WIDE:
        return ("",)
    return ("tn",) if name in ("i8", "i8f", "fp8", "ci8") else ALL_LAYOUTS


def portable(
    *, size: Extent, k: int, resident_blocks: int, subtile: Extent = (4, 4), k_groups: int = 1
) -> Tile:
    """`k_groups` groups of threads share each slice out along k."""
    return Tile(
        method="portable",
        size=size,
        subtile=subtile,
        k=k,
        threads=_subtiles_in(size, subtile) * k_groups,
        resident_blocks=resident_blocks,
    )


def tensor(
    name: str,
    *,
    size: Extent,
    subtile: Extent,
    k: int,
    resident_blocks: int,
    stages: int = 4,
    k_groups: int = 1,
) -> Tile:
    precision = PRECISIONS[name]
    padding = sum(16 * max(side, k) for side in size) if name in WIDE else 0
    return Tile(
        method="tensor",
        size=size,
        subtile=subtile,
        k=k,
        threads=_subtiles_in(size, subtile) * 32 * k_groups,
        resident_blocks=resident_blocks,
        stages=stages,
        stage_bytes=sum(size) * k * precision.input_bytes + padding,
        epilogue_bytes=(size[0] * precision.accumulator_bytes + 16) * size[1] * k_groups,
        layouts=_layouts_for(name),
    )


def warpgroup(
    name: str,
    *,
    size: Extent,
    stages: int,
    layouts: tuple[str, ...],
    resident_blocks: int = 1,
) -> Tile:
    """The warpgroups take rows if A comes through registers, and else columns."""
    input_bytes = PRECISIONS[name].input_bytes
    takes_rows = name.endswith("tf32") and "nn" in layouts
    lines = 32 if name == "ctf32" else 64
    subtile = (lines, size[1]) if takes_rows else (size[0], lines)
    consumer_warps = _subtiles_in(size, subtile) * 4
    producer_warps = 4 if max(subtile) > 128 else 1
    return Tile(
        method="warpgroup",
        size=size,
        subtile=subtile,
        k=128 // input_bytes,
        threads=32 * (consumer_warps + producer_warps),
        resident_blocks=resident_blocks,
        stages=stages,
        stage_bytes=sum(size) * 128,
        epilogue_bytes=consumer_warps * 4096 + _MOST_STAGES * 16,
        layouts=layouts,
    )


def wide(name: str, *, size: Extent, subtile: Extent, resident_blocks: int = 1) -> Tile:
    """For the planner it is a warpgroup kernel, though its consumers are single warps."""
    input_bytes = PRECISIONS[name].input_bytes
    producer_warps = 4 if subtile[0] * subtile[1] * input_bytes**2 > 65536 else 1
    stage_bytes = sum(size) * 128
    return Tile(
        method="warpgroup",
        size=size,
        subtile=subtile,
        k=128 // input_bytes,
        threads=32 * (_subtiles_in(size, subtile) + producer_warps),
        resident_blocks=resident_blocks,
        stages=(224 << 10) // resident_blocks // stage_bytes,
        stage_bytes=stage_bytes,
        epilogue_bytes=_MOST_STAGES * 16,
        layouts=ALL_LAYOUTS,
    )


def direct_tiles(name: str) -> list[Tile]:
    if name == "fp8":
        return []
    is_wide = PRECISIONS[name].accumulator_bytes > 4

    def direct(columns: int, k: int) -> Tile:
        size = (1, columns)
        blocks = 4 if is_wide else 8 if columns <= 4 else 6
        return Tile(
            method="direct", size=size, subtile=size, k=k, threads=128, resident_blocks=blocks
        )

    return [
        *(direct(4, k) for k in (1, 4, 16, 128)),
        *(direct(1, k) for k in (1, 8, 32)),
        direct(8 if is_wide else 16, 1),
        *([direct(16, 1)] if name == "c32" else []),
        *([direct(2, 16)] if name == "i8f" else []),
    ]


def vector_tiles(name: str) -> list[Tile]:
    """One kernel for each layout of A serves them all. `stages` counts the loads in flight."""
    length = 16 // PRECISIONS[name].input_bytes

    def vector(rows: int, k: int, loads: int, layout: str) -> Tile:
        return Tile(
            method="vector",
            size=(rows, 1),
            subtile=(0, 0),
            k=k * loads,
            threads=256,
            resident_blocks=3 if loads > 4 else 4,
            stages=loads,
            layouts=(layout,),
        )

    return [
        *(vector(rows, 256 // rows * length, 4, "t") for rows in (1, 2, 4, 8, 16, 32, 64, 128)),
        *(
            vector(lanes * length, 256 // lanes, 8 if length > 1 else 4, "n")
            for lanes in (2, 4, 8, 16, 32, 64, 256)
        ),
    ]


def portable_tiles(name: str) -> list[Tile]:
    """Types that tensor cores take over on newer cards get fewer."""
    if name == "c64":
        return [portable(size=(64, 32), k=8, resident_blocks=2)]
    if name in ("c32", "ci8"):
        shared = [
            portable(size=(64, 64), k=16, resident_blocks=2),
            portable(size=(32, 32), k=32, k_groups=4, resident_blocks=2),
            portable(size=(32, 32), k=8, resident_blocks=8),
        ]
        small_and_thin = [
            portable(size=(16, 16), k=16, k_groups=4, resident_blocks=8),
            portable(size=(16, 16), k=64, k_groups=16, resident_blocks=2),
            portable(size=(64, 8), k=32, k_groups=4, resident_blocks=3),
            portable(size=(8, 64), k=32, k_groups=4, resident_blocks=3),
        ]
        return shared + small_and_thin if name == "c32" else shared
    if name == "f64":
        return [
            portable(size=(64, 64), k=8, resident_blocks=2),
            portable(size=(32, 32), k=32, k_groups=4, resident_blocks=2),
        ]
    tiles = [
        portable(size=(128, 128), subtile=(8, 16), k=8, resident_blocks=2),
        portable(size=(32, 32), k=64, k_groups=4, resident_blocks=2),
    ]
    if name == "f32":
        tiles += [
            portable(size=(128, 256), subtile=(8, 16), k=8, resident_blocks=1),
            portable(size=(128, 64), subtile=(8, 8), k=8, resident_blocks=3),
            portable(size=(64, 64), subtile=(8, 8), k=16, k_groups=2, resident_blocks=3),
            portable(size=(32, 32), k=16, resident_blocks=10),
            portable(size=(64, 32), subtile=(8, 4), k=32, k_groups=4, resident_blocks=2),
            portable(size=(64, 16), k=32, k_groups=2, resident_blocks=4),
            portable(size=(16, 64), k=32, k_groups=2, resident_blocks=4),
            portable(size=(64, 8), k=64, k_groups=8, resident_blocks=3),
            portable(size=(8, 64), k=64, k_groups=8, resident_blocks=3),
            portable(size=(16, 16), k=16, k_groups=2, resident_blocks=16),
        ]
    return tiles


def multistage_tiles(name: str) -> list[Tile]:
    """Those without tensor cores that copy by cp.async."""
    tiles = {
        "f32": [
            portable(size=(128, 64), subtile=(8, 8), k=16, resident_blocks=3),
            portable(size=(64, 128), subtile=(8, 8), k=16, resident_blocks=3),
            portable(size=(64, 64), subtile=(8, 8), k=16, k_groups=2, resident_blocks=3),
            portable(size=(64, 32), subtile=(8, 4), k=16, k_groups=2, resident_blocks=5),
            portable(size=(32, 64), subtile=(4, 8), k=16, k_groups=2, resident_blocks=5),
            portable(size=(32, 32), k=16, resident_blocks=10),
            portable(size=(32, 32), subtile=(8, 4), k=32, k_groups=4, resident_blocks=5),
            portable(size=(64, 16), k=16, resident_blocks=9),
            portable(size=(16, 64), k=16, resident_blocks=9),
        ],
        "c32": [
            portable(size=(64, 32), k=16, resident_blocks=4),
            portable(size=(32, 64), k=16, resident_blocks=4),
            portable(size=(32, 32), k=8, resident_blocks=8),
            portable(size=(32, 32), k=16, k_groups=2, resident_blocks=4),
        ],
    }[name]

    def with_stages(tile: Tile) -> Tile:
        stage_bytes = sum(tile.size) * tile.k * PRECISIONS[name].input_bytes
        return replace(tile, stages=3 if stage_bytes > 8192 else 4)

    return [with_stages(tile) for tile in tiles]


def tensor_tiles(name: str) -> list[Tile]:
    """Each fits in the 99 KB of shared memory that the least card of the tier has."""
    line = 128 // PRECISIONS[name].input_bytes
    if name in WIDE:
        largest = (
            tensor(name, size=(128, 64), subtile=(64, 32), k=line, stages=3, resident_blocks=2)
            if name == "f64"
            else tensor(name, size=(64, 64), subtile=(32, 16), k=line, resident_blocks=1)
        )
        return [
            largest,
            tensor(
                name,
                size=(64, 32),
                subtile=(32, 16),
                k=line,
                stages=3,
                resident_blocks=3 if name == "f64" else 2,
            ),
            tensor(name, size=(32, 32), subtile=(16, 16), k=2 * line, resident_blocks=3),
            tensor(name, size=(16, 16), subtile=(16, 16), k=line, resident_blocks=12),
            tensor(
                name, size=(16, 16), subtile=(16, 16), k=4 * line, k_groups=4, resident_blocks=3
            ),
            tensor(name, size=(64, 16), subtile=(16, 16), k=line, resident_blocks=4),
            tensor(name, size=(16, 64), subtile=(16, 16), k=line, resident_blocks=4),
        ]
    n = 64 if PRECISIONS[name].accumulator_bytes == 8 else 128
    tiles = [
        tensor(name, size=(128, n), subtile=(64, n // 2), k=line, stages=3, resident_blocks=2),
        tensor(name, size=(64, 64), subtile=(32, 32), k=line, resident_blocks=3),
        tensor(name, size=(32, 32), subtile=(16, 16), k=2 * line, resident_blocks=3),
        tensor(name, size=(16, 16), subtile=(16, 16), k=max(line // 2, 8), resident_blocks=16),
    ]
    if name in ("f16", "bf16"):
        # For batches of small matrices that TMA cannot address.
        tiles.append(tensor(name, size=(32, 32), subtile=(16, 16), k=32, resident_blocks=6))
    return tiles


def warp_tiles(name: str) -> list[Tile]:
    """Each of a block's warps has one."""

    def warp(size: Extent, k: int, resident_blocks: int) -> Tile:
        return Tile(
            method="warp",
            size=size,
            subtile=size,
            k=k,
            threads=128,
            resident_blocks=resident_blocks,
        )

    if name == "ctf32":
        return [
            warp((16, 16), k=16, resident_blocks=7),
            warp((32, 16), k=16, resident_blocks=4),
            warp((16, 32), k=16, resident_blocks=4),
            warp((32, 32), k=8, resident_blocks=4),
            warp((32, 32), k=16, resident_blocks=3),
        ]
    return [
        warp((16, 16), k=32, resident_blocks=8),
        warp((32, 16), k=32, resident_blocks=5),
        warp((16, 32), k=32, resident_blocks=5),
        warp((32, 32), k=16, resident_blocks=5),
        warp((32, 32), k=32, resident_blocks=4),
    ]


def preloaded_tiles(name: str) -> list[Tile]:
    """Those of Volta and Turing, whose multiprocessors have as little as 64 KB of shared memory."""

    def preloaded(size: Extent, subtile: Extent, row_bytes: int, resident_blocks: int) -> Tile:
        return Tile(
            method="tensor",
            size=size,
            subtile=subtile,
            k=row_bytes // PRECISIONS[name].input_bytes,
            threads=_subtiles_in(size, subtile) * 32,
            resident_blocks=resident_blocks,
            stages=2,
            stage_bytes=sum(side * row_bytes + max(side, row_bytes) * 16 for side in size),
            epilogue_bytes=(size[0] * 4 + 16) * subtile[1],
            layouts=_layouts_for(name),
        )

    return [
        preloaded((128, 128), (64, 32), row_bytes=64, resident_blocks=1),
        preloaded((64, 64), (32, 32), row_bytes=64, resident_blocks=3),
        preloaded((64, 32), (32, 32), row_bytes=64, resident_blocks=4),
    ]


def warpgroup_tiles(name: str, layouts: tuple[str, ...]) -> list[Tile]:
    return [
        warpgroup(name, size=(256, 128), stages=4, layouts=layouts),
        warpgroup(name, size=(192, 128), stages=4, layouts=layouts),
        warpgroup(name, size=(128, 128), stages=6, layouts=layouts),
        warpgroup(name, size=(128, 64), stages=4, layouts=layouts, resident_blocks=2),
        warpgroup(name, size=(64, 64), stages=6, layouts=layouts, resident_blocks=2),
    ]


def hopper_tiles(name: str) -> list[Tile]:
    """wgmma transposes only 16-bit numbers. In TF32, threads can transpose one operand."""
    if name == "ctf32":
        return [
            warpgroup(name, size=(64, 256), stages=4, layouts=("nn", "tn")),
            warpgroup(name, size=(64, 128), stages=8, layouts=("nn", "tn")),
            warpgroup(name, size=(64, 64), stages=4, layouts=("nn", "tn"), resident_blocks=2),
            warpgroup(name, size=(256, 64), stages=4, layouts=("tt",)),
            warpgroup(name, size=(128, 64), stages=8, layouts=("tt",)),
            warpgroup(name, size=(64, 64), stages=4, layouts=("tt",), resident_blocks=2),
        ]
    if name == "tf32":
        return [
            *warpgroup_tiles(name, ("tn",)),
            *warpgroup_tiles(name, ("tt",)),
            warpgroup(name, size=(128, 256), stages=4, layouts=("nn",)),
            warpgroup(name, size=(128, 192), stages=4, layouts=("nn",)),
            warpgroup(name, size=(128, 128), stages=6, layouts=("nn",)),
            warpgroup(name, size=(64, 128), stages=4, layouts=("nn",), resident_blocks=2),
            warpgroup(name, size=(64, 64), stages=6, layouts=("nn",), resident_blocks=2),
        ]
    if name == "c64":
        return [
            wide(name, size=(64, 64), subtile=(32, 16)),
            wide(name, size=(64, 32), subtile=(16, 16)),
            wide(name, size=(32, 32), subtile=(16, 8), resident_blocks=2),
            wide(name, size=(32, 16), subtile=(16, 8), resident_blocks=3),
            *tensor_tiles(name),
        ]
    if name == "f64":
        return [
            wide(name, size=(128, 128), subtile=(64, 32)),
            wide(name, size=(128, 64), subtile=(32, 32)),
            wide(name, size=(64, 64), subtile=(32, 16)),
            wide(name, size=(64, 32), subtile=(16, 16), resident_blocks=2),
            tensor(name, size=(128, 128), subtile=(64, 32), k=16, resident_blocks=1),
            tensor(name, size=(64, 64), subtile=(32, 32), k=16, stages=3, resident_blocks=3),
            *tensor_tiles(name)[2:],
        ]
    tiles = warpgroup_tiles(name, _layouts_for(name))
    if PRECISIONS[name].input_bytes == 2:
        # For sides just past a multiple of the others'. Only a K-major box can have 160 lines.
        tiles += [
            warpgroup(name, size=(128, 192), stages=4, layouts=ALL_LAYOUTS),
            warpgroup(name, size=(160, 128), stages=5, layouts=("tn", "tt")),
        ]
    return tiles
