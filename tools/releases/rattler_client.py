"""Installs conda-forge packages on a machine that has no micromamba."""

import asyncio
import importlib
import importlib.util
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_REQUIREMENT = "py-rattler==0.30.0"


def install(
    specs: Sequence[str],
    prefix: Path,
    package_cache: Path,
    with_dependencies: bool,
    platform: str | None,
) -> None:
    if importlib.util.find_spec("rattler") is None:
        print(f"Installing {_REQUIREMENT}, a conda client, into {sys.prefix}", file=sys.stderr)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", _REQUIREMENT]
        subprocess.run(pip, check=True, stdout=sys.stderr)
        importlib.invalidate_caches()
    asyncio.run(_install(specs, prefix, package_cache, with_dependencies, platform))


async def _newest_build(rattler: Any, spec: str, platform: str | None) -> Any:
    platforms = [platform or str(rattler.Platform.current()), "noarch"]
    found = await rattler.Gateway().query(["conda-forge"], platforms, [spec], recursive=False)
    builds = [record for records in found for record in records]
    if not builds:
        raise LookupError(f"conda-forge has no {spec} for {platforms[0]}")
    return max(builds, key=lambda record: record.build_number)


async def _install(
    specs: Sequence[str],
    prefix: Path,
    package_cache: Path,
    with_dependencies: bool,
    platform: str | None,
) -> None:
    rattler = importlib.import_module("rattler")
    if with_dependencies:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    else:
        records = [await _newest_build(rattler, spec, platform) for spec in specs]
    await rattler.install(records, prefix, cache_dir=package_cache, show_progress=False)
