"""Unpacks the files we need from one PyPI or conda-forge package."""

import fnmatch
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

_WANTED = (
    "*include/*",
    "*libcublas.so*",
    "*libcublasLt.so*",
    "*libcudart.so*",
    "*.dist-info/METADATA",
)


def _is_wanted(name: str) -> bool:
    return any(fnmatch.fnmatch(name, pattern) for pattern in _WANTED)


@dataclass(frozen=True)
class Wheel:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version} (PyPI)"

    def unpack(self, into: Path) -> None:
        with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-cache-dir"]
            options = ["--no-deps", "--only-binary=:all:", "--dest", scratch]
            subprocess.run([*pip, *options, f"{self.name}=={self.version}"], check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(into, [name for name in wheel.namelist() if _is_wanted(name)])


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version} (conda-forge)"

    def unpack(self, into: Path) -> None:
        with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
            prefix = Path(scratch, "prefix")
            self._install(prefix)
            for source in prefix.rglob("*"):
                name = source.relative_to(prefix)
                if _is_wanted(str(name)) and not source.is_dir():
                    (into / name).parent.mkdir(parents=True, exist_ok=True)
                    source.replace(into / name)

    def _install(self, prefix: Path) -> None:
        spec = f"{self.name}=={self.version}"
        package_cache = prefix.with_name("packages")
        if micromamba := shutil.which("micromamba"):
            create = [micromamba, "create", "--yes", "--quiet", "--no-deps", "--always-copy"]
            places = ["--root-prefix", str(package_cache), "--prefix", str(prefix)]
            channel = ["--override-channels", "--channel", "conda-forge"]
            subprocess.run(
                [*create, *places, *channel, spec], check=True, stdout=subprocess.DEVNULL
            )
        else:
            from releases import rattler_client

            rattler_client.install(spec, prefix, package_cache)


Package = Wheel | CondaPackage
