"""Adds and removes the files by which every Python of an environment loads the hook."""

from __future__ import annotations

import py_compile
import site
import sys
import sysconfig
import uuid
from pathlib import Path

from cublas_lazy import _hook_file

_MODULE = "_cublas_lazy_enabled"

# pip does not remove these with the package, so they must do nothing once the hook is gone.
_SOURCE = """\
\"""Written by `cublas-lazy enable`, with a .pth or .start file of the same name.\"""
import _imp
import os


class _Spec:
    name = "hook"
    origin = os.path.join(os.path.dirname(__file__), {hook!a})


_to_load = [_Spec]  # A virtual environment's files are read twice.


def start():
    try:
        while _to_load:
            _imp.create_dynamic(_to_load.pop())
    except (ImportError, SystemError):  # It is gone; or it has run, and is no module.
        pass
"""


def _site_folder() -> Path:
    """Python reads start-up files only there."""
    own, user = Path(__file__).parents[1], Path(site.getusersitepackages())
    is_of_user = sys.prefix == sys.base_prefix and own == user
    purelib = Path(sysconfig.get_path("purelib"))
    # It can be the same folder by another name, such as lib64.
    return own if is_of_user or own.resolve() == purelib.resolve() else purelib


def _files(folder: Path) -> dict[Path, str]:
    hook = Path(_hook_file())
    # A relative path lets the environment be moved.
    hook_path = hook.relative_to(folder) if folder in hook.parents else hook
    texts = {".py": _SOURCE.format(hook=str(hook_path))}
    # PEP 829 ends the import lines of .pth files with 3.18. From 3.15 a .start file takes their
    # place, but reading one makes Python import modules for 8 ms, so it waits until it is needed.
    if sys.version_info < (3, 18):
        texts[".pth"] = f"import {_MODULE}; {_MODULE}.start()\n"
    if not (3, 15) <= sys.version_info < (3, 18):
        texts[".start"] = f"{_MODULE}:start\n"
    return {folder / f"{_MODULE}{suffix}": text for suffix, text in texts.items()}


def _enable(folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in _files(folder).items():
        # A Python that starts meanwhile must not read half a file.
        partial = file.with_name(f"{file.name}.{uuid.uuid4().hex}")
        partial.write_text(text)
        partial.replace(file)
    # Other users of the environment may not be able to.
    py_compile.compile(str(folder / f"{_MODULE}.py"))
    return f"Enabled for every Python program that uses {folder}. Undo it with: cublas-lazy disable"


def _disable(folder: Path) -> str:
    files = [*reversed(list(_files(folder))), *folder.glob(f"__pycache__/{_MODULE}.*")]
    present = [file for file in files if file.exists()]
    for file in present:
        file.unlink()
    return f"Disabled in {folder}." if present else f"It was not enabled in {folder}."


def main(action: str) -> int:
    try:
        print({"enable": _enable, "disable": _disable}[action](_site_folder()))
    except OSError as error:
        print(f"cublas-lazy: cannot {action}: {error}", file=sys.stderr)
        return 1
    return 0
