"""The releases that the table of facts is derived from."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from generator.facts import Version, parse_version
from releases.kits import cache_root, fetch_kit, include_folders, unpack_all
from releases.packages import CondaPackage, Wheel

LIBRARY_FILES = {"blas": "libcublas", "lt": "libcublasLt", "runtime": "libcudart"}

# conda-forge's cudatoolkit has no headers; it dates the exports older than any wheel.
_CUBLAS_OF_OLD_TOOLKITS = {
    "10.1.243": "10.2.1",
    "10.2.89": "10.2.2",
    "11.0.3": "11.2.0",
    "11.1.1": "11.3.0",
    "11.2.2": "11.4.1",
    "11.3.1": "11.5.1",
    "11.5.2": "11.7.4",
    "11.6.2": "11.9.2",
}

# The first and last wheel of each minor release.
_CUBLAS_WHEELS = """
    11.10.3.66 11.11.3.6
    12.0.1.189 12.0.2.224 12.1.0.26 12.1.3.1 12.2.1.16 12.2.5.6 12.3.2.9 12.3.4.1 12.4.2.65
    12.4.5.8 12.5.2.13 12.5.3.2 12.6.0.22 12.6.4.1 12.8.3.14 12.8.5.5 12.9.0.13 12.9.3.13
    13.0.0.19 13.0.2.14 13.1.0.3 13.1.2.11 13.2.0.9 13.2.2.2 13.3.0.5 13.4.0.1 13.4.3.11
    13.5.1.27 13.6.0.2 13.6.2.16 13.7.0.27 13.8.0.4 13.8.2.12 13.10.0.20 13.11.0.59
""".split()

# The runtime's headers carry no patch number, so one wheel a minor release is enough.
_RUNTIME_WHEELS = """
    11.7.99 11.8.89
    12.0.107 12.1.55 12.2.53 12.3.52 12.4.99 12.5.39 12.6.37 12.8.57 12.9.37
    13.0.48 13.1.80 13.2.51 13.3.29 13.4.49 13.5.37
""".split()


@dataclass(frozen=True)
class Sample:
    """One package, and the version of each library in it."""

    package: CondaPackage | Wheel
    versions: dict[str, Version]

    @property
    def folder(self) -> Path:
        return cache_root() / "samples" / f"{self.package.name}-{self.package.version}"

    def exports(self, library: str) -> set[str]:
        return set((self.folder / f"{library}.exports").read_text().split())

    def includes(self) -> list[Path]:
        """Empty where no headers can be had."""
        if isinstance(self.package, Wheel):
            return include_folders(self.folder)
        return (
            include_folders(fetch_kit("11.2-headers")) if self.package.version == "11.2.2" else []
        )

    def lt_attributes(self) -> dict[str, dict[str, list[int]]]:
        """What lt_probe.py found: for each kind of descriptor and number, a size and a default."""
        found: dict[str, dict[str, list[int]]] = json.loads((self.folder / "lt.json").read_text())
        return found

    def fetch(self) -> None:
        """Keeps the headers and what the large libraries reveal, and drops those."""
        kept = [f"{library}.exports" for library in self.versions]
        kept += ["lt.json"] if "lt" in self.versions else []
        if all((self.folder / name).exists() for name in kept):
            return
        unpack_all([self.package], self.folder)
        for library in self.versions:
            file = next(self.folder.rglob(f"{LIBRARY_FILES[library]}.so.*")).resolve()
            named = file.name.partition(".so.")[2]
            if named.count(".") == 3 and parse_version(named) != self.versions[library]:
                raise ValueError(f"{file.name} is not the version listed for {self.package}")
            names = "\n".join(sorted(_exported_functions(file)))
            (self.folder / f"{library}.exports").write_text(names)
            if library == "lt":
                probe = [sys.executable, str(Path(__file__).with_name("lt_probe.py")), str(file)]
                (self.folder / "lt.json").write_bytes(subprocess.check_output(probe))
        for folder in (self.folder / "lib", *self.folder.glob("nvidia/*/lib")):
            shutil.rmtree(folder, ignore_errors=True)


def _exported_functions(path: Path) -> set[str]:
    with path.open("rb") as file:
        table = next(ELFFile(file).iter_sections("SHT_DYNSYM"))
        return {
            symbol.name
            for symbol in table.iter_symbols()  # type: ignore[attr-defined]
            if symbol["st_shndx"] != "SHN_UNDEF" and symbol["st_info"]["type"] == "STT_FUNC"
        }


def _wheel(name: str, version: str) -> Wheel:
    major = parse_version(version)[0]
    return Wheel(name if major >= 13 else f"{name}-cu{major}", version)


def _cublas(version: str) -> dict[str, Version]:
    return {"blas": parse_version(version), "lt": parse_version(version)}


def _runtime(version: str) -> dict[str, Version]:
    return {"runtime": (*parse_version(version)[:2], 0)}


SAMPLES = [
    *(
        Sample(CondaPackage("cudatoolkit", toolkit), _cublas(cublas) | _runtime(toolkit))
        for toolkit, cublas in _CUBLAS_OF_OLD_TOOLKITS.items()
    ),
    *(Sample(_wheel("nvidia-cublas", v), _cublas(v)) for v in _CUBLAS_WHEELS),
    *(Sample(_wheel("nvidia-cuda-runtime", v), _runtime(v)) for v in _RUNTIME_WHEELS),
]
