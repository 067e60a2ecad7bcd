"""Unpacks the files we need from one PyPI, conda-forge or Debian package."""

import fnmatch
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE

_WANTED = (
    "*include/*",
    "*libcublas.so*",
    "*libcublasLt.so*",
    "*libcudart.so*",
    "*.dist-info/METADATA",
)


def _is_wanted(name: str, wanted: tuple[str, ...]) -> bool:
    return any(fnmatch.fnmatch(name, pattern) for pattern in wanted)


def _move_contents(folder: Path, into: Path) -> None:
    for entry in folder.iterdir():
        entry.replace(into / entry.name)


@dataclass(frozen=True)
class Wheel:
    name: str
    version: str
    wanted: tuple[str, ...] = _WANTED
    platform: str | None = None  # As pip names it; otherwise this machine's.

    def __str__(self) -> str:
        platform = f" for {self.platform}" if self.platform else ""
        return f"{self.name} {self.version}{platform} (PyPI)"

    def unpack(self, into: Path) -> None:
        with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-cache-dir"]
            options = ["--no-deps", "--only-binary=:all:", "--dest", scratch]
            if self.platform:
                options += ["--platform", self.platform]
            subprocess.run([*pip, *options, f"{self.name}=={self.version}"], check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                for name in (n for n in wheel.namelist() if _is_wanted(n, self.wanted)):
                    extracted = Path(wheel.extract(name, into))
                    if extracted.parent.name == "bin":
                        extracted.chmod(0o755)


def _install_with_conda(
    specs: Sequence[str], prefix: Path, *, with_dependencies: bool, platform: str | None = None
) -> None:
    package_cache = prefix.with_name("packages")
    if micromamba := shutil.which("micromamba"):
        create = [micromamba, "create", "--yes", "--quiet", "--always-copy"]
        if not with_dependencies:
            create.append("--no-deps")
        if platform:
            create += ["--platform", platform]
        places = ["--root-prefix", str(package_cache), "--prefix", str(prefix)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, *places, *channel, *specs], check=True, stdout=DEVNULL)
    else:
        from releases import rattler_client

        rattler_client.install(specs, prefix, package_cache, with_dependencies, platform)


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str
    wanted: tuple[str, ...] = _WANTED
    platform: str | None = None  # As conda names it; otherwise this machine's.

    def __str__(self) -> str:
        platform = f" for {self.platform}" if self.platform else ""
        return f"{self.name} {self.version}{platform} (conda-forge)"

    def unpack(self, into: Path) -> None:
        with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
            prefix = Path(scratch, "prefix")
            _install_with_conda(
                [f"{self.name}=={self.version}"],
                prefix,
                with_dependencies=False,
                platform=self.platform,
            )
            for source in prefix.rglob("*"):
                name = source.relative_to(prefix)
                if _is_wanted(str(name), self.wanted) and not source.is_dir():
                    (into / name).parent.mkdir(parents=True, exist_ok=True)
                    source.replace(into / name)


@dataclass(frozen=True)
class CondaEnvironment:
    """Whole packages with their dependencies. They have to work wherever they are moved."""

    specs: tuple[str, ...]

    def __str__(self) -> str:
        return f"{' '.join(self.specs)} (conda-forge)"

    def unpack(self, into: Path) -> None:
        with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
            prefix = Path(scratch, "prefix")
            _install_with_conda(self.specs, prefix, with_dependencies=True)
            _move_contents(prefix, into)


@dataclass(frozen=True)
class DebianPackage:
    """One folder under /usr of a non-free package of some Debian release, from apt's mirror."""

    name: str
    suite: str
    folder: str

    def __str__(self) -> str:
        return f"{self.name} (Debian {self.suite})"

    def unpack(self, into: Path) -> None:
        with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
            self._download(Path(scratch))
            package = next(Path(scratch).glob("*.deb"))
            unpacker = ["dpkg-deb", "--fsys-tarfile", str(package)]
            # tar stops at the folder's end, and dpkg-deb would report the broken pipe.
            extract = ["tar", "-x", "--occurrence", f".{self.folder}"]
            with subprocess.Popen(unpacker, stdout=PIPE, stderr=DEVNULL) as archive:
                subprocess.run(extract, stdin=archive.stdout, cwd=scratch, check=True)
            _move_contents(Path(scratch, "usr"), into)

    def _download(self, scratch: Path) -> None:
        """With lists of its own, so that the system's are left alone."""
        listing = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        mirrors = subprocess.check_output(listing, text=True).split()
        if not mirrors:
            raise LookupError("apt knows no Debian mirror")
        key = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
        (scratch / "sources.list").write_text(f"deb {key} {mirrors[0]} {self.suite} non-free\n")
        (scratch / "lists").mkdir()
        apt = [
            "apt-get",
            "-qq",
            f"-oDir::Etc::sourcelist={scratch}/sources.list",
            "-oDir::Etc::sourceparts=-",
            f"-oDir::State::Lists={scratch}/lists",
            f"-oDir::Cache={scratch}",
            "-oAPT::Sandbox::User=root",
        ]
        for command in (["update"], ["download", self.name]):
            subprocess.run([*apt, *command], cwd=scratch, stdout=sys.stderr, check=True)


Package = Wheel | CondaPackage | CondaEnvironment | DebianPackage
