"""Finds the speeds with which the planner's estimates come closest to the measured times."""

import ctypes
import lzma
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from checks.cached import SOURCE_ROOT

Numbers = NDArray[np.float64]

_TIMINGS = SOURCE_ROOT / "tools/tuner/timings"
_SPEEDS = SOURCE_ROOT / "src/backends/gpu/gemm/generated/gemm_speeds.inc"

# Where the terms of kernel_table.hpp start from, and stay unless the times say otherwise.
_OVERHEADS = (
    *(0.5, 0.3),
    *(1.1, 1.1, 0.2, 0.5, 0.1, 0.7, 0.05, 0.05, 0.1, 0.1),
    *(0.05, 0.04, 0.0002, 0.0002, 1.4),
    *(0.03, 0.2, 0.4, 0.1, 0.003),
    *(0.6, 0.6, 0.5),
    *(0.1, 1.2, 12, 2.5, 2.2, 0.5, 1.6, 2.2, 1.4, 0.6, 0.2),
)
_SPEED = (1.8, 0.3, 0.4, 1, 0.5, 0.2, 0.3, 1, 1, 0.2, 0.3)
_PULL_OF_START = 0.03
# A choice depends only on how a product's plans compare, so an error that they share counts less.
_SHARED_ERROR_DISCOUNT = 0.7


class Model:
    """The estimates of src/backends/gpu/gemm/estimate.cpp, for every plan that was timed."""

    def __init__(self, library: str, timings: bytes) -> None:
        self._library = ctypes.CDLL(library)
        self._library.load_times.restype = ctypes.c_char_p
        names, *lines = self._library.load_times(timings).decode().split("\n")
        self.names: list[str] = names.split()
        products, speeds, self.times = np.loadtxt(lines, unpack=True)
        self.products = np.unique(products, return_inverse=True)[1]
        self.speeds = speeds.astype(int)
        self.best_times = np.full(self.products.max() + 1, np.inf)
        np.minimum.at(self.best_times, self.products, self.times)

    def errors(self, logarithms: Numbers) -> Numbers:
        estimates = np.empty_like(self.times)
        terms = np.exp(logarithms)
        self._library.estimate_times(terms.ctypes, estimates.ctypes)
        errors: Numbers = np.log(estimates / self.times)
        return errors

    def derivatives(self, logarithms: Numbers) -> sparse.csr_array:
        """A plan has one speed, so the same term of all speeds can be moved at once."""
        step, shared, own = 1e-4, len(_OVERHEADS), len(_SPEED)
        errors = self.errors(logarithms)
        slopes, columns = [], []
        for term in range(shared + own):
            moved = logarithms.copy()
            moved[slice(term, None, own) if term >= shared else term] += step
            slopes.append((self.errors(moved) - errors) / step)
            columns.append(term + self.speeds * (own if term >= shared else 0))
        rows = np.tile(np.arange(len(errors)), len(slopes))
        return sparse.csr_array(
            (np.concatenate(slopes), (rows, np.concatenate(columns))),
            shape=(len(errors), len(logarithms)),
        )

    def shares_of_best(self, logarithms: Numbers) -> Numbers:
        """For each product, the speed of the plan that would be chosen."""
        order = np.lexsort((self.errors(logarithms) + np.log(self.times), self.products))
        chosen = order[np.unique(self.products[order], return_index=True)[1]]
        shares: Numbers = self.best_times / self.times[chosen]
        return shares


def _improved(model: Model, start: Numbers, logarithms: Numbers) -> Numbers:
    """A plan weighs more the nearer its measured or its estimated time is to the best."""
    least = model.times * np.exp(np.minimum(model.errors(logarithms), 0))
    weights = np.minimum(model.best_times[model.products] / least, 1) ** 3
    members = sparse.csr_array((np.ones_like(weights), (model.products, np.arange(len(weights)))))
    means = sparse.diags_array(1 / (members @ weights)) @ members @ sparse.diags_array(weights)
    # A product with many plans counts only a little more than one with few.
    scales = sparse.diags_array(weights / (members @ weights)[model.products] ** 0.25)
    pulls = _PULL_OF_START * sparse.eye_array(len(start))

    def weighed(errors: Any) -> Any:
        return scales @ (errors - _SHARED_ERROR_DISCOUNT * (members.T @ (means @ errors)))

    solution = optimize.least_squares(
        lambda x: np.concatenate([weighed(model.errors(x)), pulls @ (x - start)]),
        logarithms,
        lambda x: sparse.vstack([weighed(model.derivatives(x)), pulls], format="csr"),
        loss="soft_l1",
        f_scale=0.1,
        max_nfev=20,
    )
    found: Numbers = solution.x
    return found


def fit(model: Model) -> Numbers:
    start = np.log([*_OVERHEADS, *_SPEED * len(model.names)])
    logarithms = start
    for _ in range(4):
        logarithms = _improved(model, start, logarithms)
    return logarithms


def write(model: Model, logarithms: Numbers) -> None:
    def listed(numbers: Numbers) -> str:
        return ", ".join(f"{number:.3g}" for number in np.exp(numbers))

    speeds = logarithms[len(_OVERHEADS) :].reshape(-1, len(_SPEED))
    timed = sorted((model.names[number], speeds[number]) for number in set(model.speeds))
    _SPEEDS.write_text(
        "// Generated by tools/fit-speeds. Do not edit.\n"
        f"constexpr Overheads measured_overheads{{{listed(logarithms[: len(_OVERHEADS)])}}};\n"
        "constexpr Speed measured_speeds[] = {\n"
        + "".join(f'{{"{name}", {listed(terms)}}},\n' for name, terms in timed)
        + "};\n"
    )


def main() -> None:
    timings = b"".join(lzma.decompress(file.read_bytes()) for file in sorted(_TIMINGS.glob("*.xz")))
    model = Model(sys.argv[1], timings)
    logarithms = fit(model)
    write(model, logarithms)
    shares = model.shares_of_best(logarithms)
    print(
        f"On {len(shares)} products the chosen plans have {np.exp(np.log(shares).mean()):.3f} of "
        f"the best ones' speed; one in a hundred is under {np.quantile(shares, 0.01):.2f}, and the "
        f"worst {shares.min():.2f}."
    )


if __name__ == "__main__":
    main()
