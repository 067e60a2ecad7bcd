"""The planner's estimates of every plan in tools/tuner/timings, with speeds of our choice."""

import ctypes
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]


class Model:
    """Its `logarithms` are those of the terms of the Overheads, and then of each Speed's."""

    def __init__(self, library: str, timings: bytes) -> None:
        self._library = ctypes.CDLL(library)
        self._library.load_times.restype = ctypes.c_char_p
        names, *lines = self._library.load_times(timings).decode().split("\n")
        self.names: list[str] = names.split()
        products, speeds, self.times = np.loadtxt(lines, unpack=True)
        self.products = np.unique(products, return_inverse=True)[1]
        self.speeds = speeds.astype(int)
        self.best_times = self.least_of_each_product(self.times)

    def least_of_each_product(self, times: Numbers) -> Numbers:
        least: Numbers = np.full(self.products.max() + 1, np.inf)
        np.minimum.at(least, self.products, times)
        return least

    def estimates(self, logarithms: Numbers) -> Numbers:
        estimates: Numbers = np.empty_like(self.times)
        terms = np.exp(logarithms)
        self._library.estimate_times(terms.ctypes, estimates.ctypes)
        return estimates

    def errors(self, logarithms: Numbers) -> Numbers:
        errors: Numbers = np.log(self.estimates(logarithms) / self.times)
        return errors

    def traits(self, logarithms: Numbers) -> NDArray[np.float32]:
        traits = np.empty((len(self.times), self._library.count_of_traits()), np.float32)
        terms = np.exp(logarithms)
        self._library.find_traits(terms.ctypes, traits.ctypes)
        return traits

    def shares_of_best(self, estimates: Numbers) -> Numbers:
        """For each product, the speed of the plan that would be chosen."""
        order = np.lexsort((estimates, self.products))
        chosen = order[np.unique(self.products[order], return_index=True)[1]]
        shares: Numbers = self.best_times / self.times[chosen]
        return shares
