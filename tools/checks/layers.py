"""Holds the tree to the table of layers in docs/architecture.md."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_FOLDERS = ("cmake", "docs", "examples", "include", "loader", "src", "tests", "tools")
_SOURCES = {".c", ".cpp", ".cu", ".h", ".hpp", ".inc"}
_MOST_FILES = 30


def _layers(root: Path) -> list[str]:
    """The folders of the table's first column, in their order."""
    page = (root / "docs/architecture.md").read_text()
    cells = re.findall(r"^\| (`.*?) \|", page.partition("## Layers")[2].partition("\n## ")[0], re.M)
    return [folder for cell in cells for folder in re.findall(r"`(.*?)/`", cell)]


def _folder_of(file: str) -> str:
    """Generated files count as their parent folder's."""
    return str(PurePosixPath(file).parent).removesuffix("/generated")


def _includes(root: Path, files: list[str]) -> Iterator[tuple[str, str]]:
    for file in files:
        if Path(file).suffix in _SOURCES:
            for included in re.findall(r'^#\s*include "(.*)"', (root / file).read_text(), re.M):
                # Other headers lie beside the file, or are written by the build.
                if (root / included).exists():
                    yield file, included
                elif ".." in included:
                    yield (
                        file,
                        str((root / file).parent.joinpath(included).resolve().relative_to(root)),
                    )


def violations(root: Path) -> Iterator[str]:
    files = sorted(
        file.relative_to(root).as_posix()
        for folder in _FOLDERS
        for file in (root / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    )
    for folder, count in Counter(str(PurePosixPath(file).parent) for file in files).items():
        if count > _MOST_FILES:
            yield f"{folder} holds {count} files: split it, to at most {_MOST_FILES}"

    layers = _layers(root)
    yield from (
        f"the table names {name}, which is gone" for name in layers if not (root / name).is_dir()
    )
    uses = {(_folder_of(f), _folder_of(i)): f"{f} includes {i}" for f, i in _includes(root, files)}
    for (user, used), example in uses.items():
        if user == used:
            continue
        if user.startswith("tests"):
            if (used, user) in uses:
                yield f"{example}, and {uses[used, user]}"
        elif user not in layers:
            yield f"{user} is not in the table of layers"
        elif used not in layers[: layers.index(user)]:
            yield f"{example}, whose folder does not come before its own in the table of layers"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).resolve().parents[2])) or 0)
