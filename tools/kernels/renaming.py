"""Renames the registers and labels of a kernel, so that like code reads alike and packs well."""

import re
from collections import Counter, defaultdict

_REGISTER = re.compile(r"%(?:p|rs|rd|r|fd|f)\d+")
_DECLARATION = re.compile(r"^\.reg (\S+) (%\w+)<\d+>;$", re.MULTILINE)
_LABEL = re.compile(r"\bLBB\d+_\d+")
# Those that `renamed` numbers through a whole kernel, in the order of their first mention.
_NUMBERED = re.compile(r"(%(?:p|rs|rd|r|fd|f)|\bLabel)(\d+)")


def _class_of(register: str) -> str:
    return register.rstrip("0123456789")


def renamed(ptx: str) -> str:
    """A register that only one block names gets a name that each block uses afresh."""
    labels: dict[str, str] = {}
    ptx = _LABEL.sub(lambda label: labels.setdefault(label[0], f"Label{len(labels)}"), ptx)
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


def by_recency(ptx: str) -> str:
    """Move-to-front coding, which halves the compressed size; launch/recency.cpp undoes it.

    A name's number becomes # and the count of others of its class that were mentioned since, or a
    bare # at its first mention.
    """
    if "#" in ptx:
        raise ValueError("a kernel has a # of its own")
    recent: dict[str, list[str]] = defaultdict(list)

    def coded(match: re.Match[str]) -> str:
        numbers = recent[match[1]]
        is_new = int(match[2]) == len(numbers)
        rank = "" if is_new else str(numbers.index(match[2]))
        numbers.insert(0, match[2] if is_new else numbers.pop(int(rank)))
        return f"{match[1]}#{rank}"

    return _NUMBERED.sub(coded, ptx)
