"""What one sampled release of one library exports and declares."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from generator.facts import Version, dotted
from generator.headers import Declaration, read_declarations
from generator.samples import SAMPLES, Sample
from releases.kits import fetch_kit, include_folders

# Supplies the headers that a sampled package includes but does not hold.
_SUPPORTING_KITS = {11: "11.8", 12: "12.9", 13: "13.5"}


@dataclass(frozen=True)
class Release:
    version: Version
    exports: set[str]
    declarations: dict[str, Declaration]
    """The functions both declared and exported; none where no headers can be had."""
    lt_attributes: dict[str, dict[str, list[int]]]

    def nearest_declarations(self, releases: list["Release"]) -> dict[str, Declaration]:
        """A release without headers is taken to declare things as the next one does."""
        return next(
            r.declarations for r in releases if r.version >= self.version and r.declarations
        )


def start_of(release: Release, releases: list[Release]) -> str:
    """What holds for the first sample of a major is taken to hold from the start of that major."""
    major = release.version[0]
    opens_major = release is next(r for r in releases if r.version[0] == major)
    return dotted((major, 0, 0) if opens_major else release.version)


def _read_release(library: str, sample: Sample) -> Release:
    version, exports = sample.versions[library], sample.exports(library)
    declared = {}
    if includes := sample.includes():
        supporting = include_folders(fetch_kit(_SUPPORTING_KITS[version[0]]))
        declared = read_declarations(library, [*includes, *supporting])
    return Release(
        version,
        exports,
        {name: declaration for name, declaration in declared.items() if name in exports},
        sample.lt_attributes() if library == "lt" else {},
    )


def read_releases(library: str) -> list[Release]:
    """From the oldest to the newest."""
    for kit in (*_SUPPORTING_KITS.values(), "11.2-headers"):
        fetch_kit(kit)
    with ProcessPoolExecutor() as pool:
        samples = [sample for sample in SAMPLES if library in sample.versions]
        return list(pool.map(partial(_read_release, library), samples))
