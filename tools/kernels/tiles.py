"""The shapes of block that the GEMM kernels come in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Numbers:
    """The types of the inputs and of the sums, and their sizes."""

    input: str
    input_bytes: int
    sum: str
    sum_bytes: int


# Sums of integers wrap, so they are unsigned.
NUMBERS = {
    "f32": Numbers("float", 4, "float", 4),
    "f64": Numbers("double", 8, "double", 8),
    "c32": Numbers("Pair<float>", 8, "Pair<float>", 8),
    "c64": Numbers("Pair<double>", 16, "Pair<double>", 16),
    "f16": Numbers("Half", 2, "float", 4),
    "bf16": Numbers("BrainFloat", 2, "float", 4),
    "tf32": Numbers("float", 4, "float", 4),
    "ctf32": Numbers("Pair<float>", 8, "Pair<float>", 8),
    "i8": Numbers("signed char", 1, "unsigned", 4),
    "i8f": Numbers("signed char", 1, "float", 4),
    "ci8": Numbers("Pair<signed char>", 2, "Pair<float>", 8),
}


ALL_LAYOUTS = ("nn", "nt", "tn", "tt")


@dataclass(frozen=True)
class Tile:
    method: str
    """Names the source file."""
    size: tuple[int, int]
    own_size: tuple[int, int]
    """What one thread, warp or warpgroup computes."""
    depth: int
    """Of a slice along k."""
    threads: int
    resident: int
    """How many blocks must fit in a multiprocessor's registers."""
    stages: int = 0
    stage_bytes: int = 0
    other_bytes: int = 0
    """Shared memory for the output. Only in a warpgroup kernel is it beside the stages."""
    cluster: int = 1
    layouts: tuple[str, ...] = ("",)
    """Each gets a kernel, and the operands of others are packed first. An empty one takes any."""


def portable(
    size: tuple[int, int], own_size: tuple[int, int], depth: int, groups: int, resident: int
) -> Tile:
    threads = size[0] // own_size[0] * size[1] // own_size[1] * groups
    return Tile("portable", size, own_size, depth, threads, resident)


def tensor(
    name: str,
    size: tuple[int, int],
    own_size: tuple[int, int],
    depth: int,
    stages: int,
    resident: int,
) -> Tile:
    numbers = NUMBERS[name]
    threads = size[0] // own_size[0] * size[1] // own_size[1] * 32
    stage_bytes = sum(size) * depth * numbers.input_bytes
    staged_sums = (size[0] * numbers.sum_bytes + 16) * size[1]
    return Tile(
        "tensor",
        size,
        own_size,
        depth,
        threads,
        resident,
        stages,
        stage_bytes,
        staged_sums,
        layouts=("tn",) if name == "i8" else ALL_LAYOUTS,
    )


def warpgroup(
    name: str,
    size: tuple[int, int],
    stages: int,
    layouts: tuple[str, ...],
    resident: int = 1,
    cluster: int = 1,
) -> Tile:
    """The groups take rows if A comes through registers, and else columns."""
    input_bytes = NUMBERS[name].input_bytes
    takes_rows = name == "ctf32" or (name, layouts) == ("tf32", ("nn",))
    own_size = (256 // input_bytes, size[1]) if takes_rows else (size[0], 64)
    warps = size[0] // own_size[0] * size[1] // own_size[1] * 4
    return Tile(
        "warpgroup",
        size,
        own_size,
        depth=128 // input_bytes,
        threads=32 * (warps + (4 if max(own_size) > 128 else 1)),
        resident=resident,
        stages=stages,
        stage_bytes=sum(size) * 128,
        other_bytes=warps * 4096 + stages * 16,
        cluster=cluster,
        layouts=layouts,
    )


def direct_tiles(name: str) -> list[Tile]:
    resident = 4 if NUMBERS[name].sum_bytes > 4 else 8
    return [Tile("direct", (1, 4), (1, 4), depth, 128, resident) for depth in (1, 16, 128)]


def portable_tiles(name: str) -> list[Tile]:
    """Types that tensor cores take over on newer cards get fewer."""
    if name == "c64":
        return [portable((64, 32), (4, 4), 8, 1, 2)]
    if name == "c32":
        return [
            portable((64, 64), (4, 4), 16, 1, 2),
            portable((32, 32), (4, 4), 32, 4, 2),
            portable((32, 32), (4, 4), 8, 1, 8),
            portable((16, 16), (4, 4), 16, 4, 8),
            portable((16, 16), (4, 4), 64, 16, 2),
            *(portable(size, (4, 4), 32, 4, 3) for size in ((64, 8), (8, 64))),
        ]
    if NUMBERS[name].sum_bytes == 8:
        return [portable((64, 64), (4, 4), 8, 1, 2), portable((32, 32), (4, 4), 32, 4, 2)]
    tiles = [portable((128, 128), (8, 16), 8, 1, 2), portable((32, 32), (4, 4), 64, 4, 2)]
    if name == "f32":
        tiles += [
            portable((128, 256), (8, 16), 8, 1, 1),
            portable((128, 64), (8, 8), 8, 1, 3),
            portable((64, 64), (8, 8), 16, 2, 3),
            portable((32, 32), (4, 4), 16, 1, 10),
            *(portable(size, (4, 4), 32, 2, 4) for size in ((64, 16), (16, 64))),
            *(portable(size, (4, 4), 64, 8, 3) for size in ((64, 8), (8, 64))),
            portable((16, 16), (4, 4), 16, 2, 16),
        ]
    return tiles


def tensor_tiles(name: str) -> list[Tile]:
    """Each fits in the 99 KB of shared memory that the least card of the tier has."""
    line = 128 // NUMBERS[name].input_bytes
    small = tensor(name, (32, 32), (16, 16), 2 * line, 4, 3)
    for_one_warp = tensor(name, (16, 16), (16, 16), max(line // 2, 8), 4, 16)
    if name == "c64":
        return [tensor(name, (64, 64), (32, 32), line, 4, 2), small, for_one_warp]
    large = (128, 64 if NUMBERS[name].sum_bytes == 8 else 128)
    return [
        tensor(name, large, (64, large[1] // 2), line, 3, 2),
        tensor(name, (64, 64), (32, 32), line, 4, 3),
        small,
        for_one_warp,
    ]


def warpgroup_tiles(name: str, layouts: tuple[str, ...]) -> list[Tile]:
    return [
        warpgroup(name, (256, 128), 4, layouts, cluster=2),
        warpgroup(name, (192, 128), 4, layouts),
        warpgroup(name, (128, 128), 6, layouts),
        warpgroup(name, (128, 64), 4, layouts, resident=2),
        warpgroup(name, (64, 64), 6, layouts, resident=2),
    ]


def hopper_tiles(name: str) -> list[Tile]:
    """wgmma turns only 16-bit numbers. In TF32, threads can turn one operand."""
    if name == "ctf32":
        return [
            warpgroup(name, (64, 256), 4, ("nn", "tn")),
            warpgroup(name, (64, 128), 8, ("nn", "tn")),
            warpgroup(name, (64, 64), 4, ("nn", "tn"), resident=2),
        ]
    if name == "tf32":
        return [
            *warpgroup_tiles(name, ("tn",)),
            *warpgroup_tiles(name, ("tt",)),
            warpgroup(name, (128, 256), 4, ("nn",)),
            warpgroup(name, (128, 192), 4, ("nn",)),
            warpgroup(name, (128, 128), 6, ("nn",)),
            warpgroup(name, (64, 128), 4, ("nn",), resident=2),
            warpgroup(name, (64, 64), 6, ("nn",), resident=2),
        ]
    if name == "c64":
        return [*tensor_tiles(name), tensor(name, (64, 32), (16, 16), 16, 4, 2)]
    if name == "f64":
        return [
            tensor(name, (128, 128), (64, 32), 16, 4, 1),
            tensor(name, (128, 64), (32, 32), 32, 4, 1),
            *tensor_tiles(name)[1:],
        ]
    return warpgroup_tiles(name, ("tn",) if name == "i8" else ALL_LAYOUTS)
