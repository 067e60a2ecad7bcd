"""Every kernel that the library carries, and the tier that it belongs to."""

import itertools
from dataclasses import dataclass


@dataclass(frozen=True)
class Tier:
    name: str
    capability: int
    isa: str
    """The lowest version of PTX that has the tier's target and instructions."""


PORTABLE = Tier("portable", 35, "3.1")
TENSOR = Tier("tensor", 80, "7.0")
HOPPER = Tier("hopper", 90, "7.8")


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


_NUMBERS = {"f32": "float", "f64": "double", "c32": "Pair<float>", "c64": "Pair<double>"}

# The types of the inputs and of the sums. Sums of integers wrap, so they are unsigned.
_GEMM_TYPES = {
    **{name: (number, number) for name, number in _NUMBERS.items()},
    "f16": ("Half", "float"),
    "bf16": ("BrainFloat", "float"),
    "tf32": ("float", "float"),
    "i8": ("signed char", "unsigned"),
    "i8f": ("signed char", "float"),
    "ci8": ("Pair<signed char>", "Pair<float>"),
}


def _types(name: str) -> tuple[str, ...]:
    return f"INPUT={_GEMM_TYPES[name][0]}", f"SUM={_GEMM_TYPES[name][1]}"


def _tensor_gemm(tier: Tier, types: str, operations: str) -> Variant:
    layout = (f"A_ALONG_K={int(operations[0] == 't')}", f"B_ALONG_K={int(operations[1] == 'n')}")
    return Variant(tier, f"gemm_{types}_{operations}", "tensor_gemm.cu", _types(types) + layout)


_OPERATIONS = ("nn", "nt", "tn", "tt")

VARIANTS = [
    *(
        Variant(PORTABLE, f"{job}_{name}", f"{job}.cu", (f"NUMBER={number}",))
        for job, (name, number) in itertools.product(
            ("combine", "gemv", "reduce"), _NUMBERS.items()
        )
    ),
    *(
        Variant(PORTABLE, f"gemm_{t}", "portable_gemm.cu", _types(t))
        for t in _GEMM_TYPES
        if t != "tf32"
    ),
    *(_tensor_gemm(TENSOR, t, ops) for t in ("f16", "bf16", "tf32", "f64") for ops in _OPERATIONS),
    _tensor_gemm(TENSOR, "i8", "tn"),
    *(_tensor_gemm(HOPPER, "f64", operations) for operations in _OPERATIONS),
]
