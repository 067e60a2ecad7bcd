"""Renames the registers of a kernel, so that like code reads alike and compresses well."""

import re
from collections import Counter

_REGISTER = re.compile(r"%(?:p|rs|rd|r|fd|f)\d+")
_DECLARATION = re.compile(r"^\.reg (\S+) (%\w+)<\d+>;$", re.MULTILINE)


def _class_of(register: str) -> str:
    return register.rstrip("0123456789")


def renamed(ptx: str) -> str:
    """A register that only one block names gets a name that each block uses afresh."""
    blocks = re.split(r"^(?=\w+:$)", ptx, flags=re.MULTILINE)
    uses = Counter(name for block in blocks for name in set(_REGISTER.findall(block)))
    most: Counter[str] = Counter()
    shared: dict[str, str] = {}

    def rename_block(block: str) -> str:
        own: dict[str, str] = {}
        counts: Counter[str] = Counter()

        def new_name(match: re.Match[str]) -> str:
            name = match[0]
            names, counter, suffix = (shared, most, "") if uses[name] > 1 else (own, counts, "t")
            if name not in names:
                prefix = _class_of(name) + suffix
                names[name] = f"{prefix}{counter[prefix]}"
                counter[prefix] += 1
            return names[name]

        text = _REGISTER.sub(new_name, block)
        most.update(counts - most)
        return text

    def declarations(match: re.Match[str]) -> str:
        prefixes = (match[2], f"{match[2]}t")
        return "\n".join(f".reg {match[1]} {name}<{most[name] + 1}>;" for name in prefixes)

    return _DECLARATION.sub(declarations, "".join(map(rename_block, blocks)))
