"""Fits the planner's speeds, and then its corrections, to the timings in tools/tuner/timings."""

import lzma
import sys

import numpy as np

from checks.cached import SOURCE_ROOT
from timings.corrections import fit_corrections, write_corrections
from timings.model import Model, Numbers
from timings.speeds import fit_speeds, write_speeds

_TIMINGS = SOURCE_ROOT / "tools/tuner/timings"


def _describe(chooser: str, shares: Numbers) -> None:
    print(
        f"On {len(shares)} products {chooser} choose plans with "
        f"{np.exp(np.log(shares).mean()):.3f} of the best ones' speed; {np.sum(shares < 0.8)} are "
        f"under 0.8, and the worst has {shares.min():.2f}.",
        flush=True,
    )


def main() -> None:
    timings = b"".join(lzma.decompress(file.read_bytes()) for file in sorted(_TIMINGS.glob("*.xz")))
    model = Model(sys.argv[1], timings)
    logarithms = fit_speeds(model)
    estimates = model.estimates(logarithms)
    _describe("the estimates", model.shares_of_best(estimates))
    network = fit_corrections(model, logarithms)
    corrected = estimates * network.factors(model.traits(logarithms))
    _describe("the corrected estimates", model.shares_of_best(corrected))
    write_speeds(model, logarithms)
    write_corrections(network)


if __name__ == "__main__":
    main()
