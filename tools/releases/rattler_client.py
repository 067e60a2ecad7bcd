"""Installs a conda-forge package on a machine that has no micromamba."""

import asyncio
import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path

_REQUIREMENT = "py-rattler==0.30.0"


def install(spec: str, prefix: Path, package_cache: Path) -> None:
    if importlib.util.find_spec("rattler") is None:
        print(f"Installing {_REQUIREMENT}, a conda client, into {sys.prefix}", file=sys.stderr)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", _REQUIREMENT]
        subprocess.run(pip, check=True, stdout=sys.stderr)
        importlib.invalidate_caches()
    asyncio.run(_install(spec, prefix, package_cache))


async def _install(spec: str, prefix: Path, package_cache: Path) -> None:
    rattler = importlib.import_module("rattler")
    platforms = [str(rattler.Platform.current()), "noarch"]
    found = await rattler.Gateway().query(["conda-forge"], platforms, [spec], recursive=False)
    builds = [record for records in found for record in records]
    if not builds:
        raise LookupError(f"conda-forge has no {spec} for {platforms[0]}")
    newest = max(builds, key=lambda record: record.build_number)
    await rattler.install([newest], prefix, cache_dir=package_cache, show_progress=False)
