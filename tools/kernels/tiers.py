"""The tiers, as the kernels' compiler sees them. The loader's tiers.hpp gives each node one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tier:
    name: str
    target: str
    isa: str
    """The lowest version of PTX that has the tier's target and instructions."""

    @property
    def capability(self) -> int:
        return int(self.target.removesuffix("a"))

    def claims(self, architecture: str) -> bool:
        """A target with the suffix has instructions that no later card has."""
        if "a" in self.target + architecture:
            return architecture == self.target
        return int(architecture) >= self.capability


PORTABLE = Tier("portable", "35", "6.0")
VOLTA = Tier("volta", "70", "6.4")
TURING = Tier("turing", "75", "6.5")
TENSOR = Tier("tensor", "80", "7.0")
HOPPER = Tier("hopper", "90a", "8.0")
