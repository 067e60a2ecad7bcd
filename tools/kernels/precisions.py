"""The types of a kernel's inputs and accumulators, by the names that kernels carry."""

from dataclasses import dataclass

_BYTES = {
    "signed char": 1,
    "Fp8": 1,
    "Half": 2,
    "Bfloat16": 2,
    "float": 4,
    "unsigned": 4,
    "double": 8,
}
_BYTES |= {f"Complex<{part}>": 2 * size for part, size in _BYTES.items()}


@dataclass(frozen=True, kw_only=True)
class Precision:
    input: str
    accumulator: str

    @property
    def input_bytes(self) -> int:
        return _BYTES[self.input]

    @property
    def accumulator_bytes(self) -> int:
        return _BYTES[self.accumulator]


PRECISIONS = {
    "f32": Precision(input="float", accumulator="float"),
    "f64": Precision(input="double", accumulator="double"),
    "c32": Precision(input="Complex<float>", accumulator="Complex<float>"),
    "c64": Precision(input="Complex<double>", accumulator="Complex<double>"),
    "f16": Precision(input="Half", accumulator="float"),
    "bf16": Precision(input="Bfloat16", accumulator="float"),
    "tf32": Precision(input="float", accumulator="float"),
    "ctf32": Precision(input="Complex<float>", accumulator="Complex<float>"),
    # Sums of integers wrap, so they are unsigned.
    "i8": Precision(input="signed char", accumulator="unsigned"),
    "i8f": Precision(input="signed char", accumulator="float"),
    "fp8": Precision(input="Fp8", accumulator="float"),
    "ci8": Precision(input="Complex<signed char>", accumulator="Complex<float>"),
}
