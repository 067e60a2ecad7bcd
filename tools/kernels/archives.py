"""The xz files in which a program carries its kernels. cmake/EmbedKernels.cmake reads them."""

import lzma
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from kernels.renaming import by_recency
from kernels.variants import Variant


@dataclass(frozen=True, kw_only=True)
class Member:
    group: str
    name: str
    content: bytes


def archives_of(members: Iterable[Member]) -> dict[str, bytes]:
    """For each group, its members in a row and not yet packed, and a list of sizes and names."""
    files: dict[str, bytes] = defaultdict(bytes)
    for member in sorted(members, key=lambda member: member.name):
        files[f"{member.group}.xz"] += member.content
        files[f"{member.group}.txt"] += f"{len(member.content)} {member.name}\n".encode()
    return files


def ptx_archives_of(ptx: dict[Variant, str]) -> dict[str, bytes]:
    return archives_of(
        Member(group=f"{v.folder}/packed", name=v.name, content=by_recency(text).encode())
        for v, text in ptx.items()
    )


def packed(archive: bytes) -> bytes:
    """An instruction has 16 bytes, and a byte's place in it says more than the byte before."""
    options = {"lc": 0, "lp": 4, "pb": 4} if archive.startswith(b"\x7fELF") else {"pb": 0}
    return lzma.compress(archive, filters=[{"id": lzma.FILTER_LZMA2, **options}])
