"""An index cut into the pieces that a merge takes or leaves whole: entries, lines, comments and code."""

import re
from collections import Counter
from dataclasses import dataclass

from memory_core.base.text import digest, plain
from memory_core.changes.merge.lineage import BLOCK_OF
from memory_core.folder import frontmatter, index, links, names
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot

_BLOCK = re.compile(
    rf"(?P<blank>[ \t\r]*\n)"
    rf"|<!--(?s:(?!<!--).)*?-->[^\n]*\n"
    rf"|{links.FENCE}\n?"
    rf"|(?P<heading>\#{{1,6}}[ \t][^\n]*\n)"
    rf"|(?P<item>{index.BULLET}[^\n]*(?:\n(?!{index.BULLET})[ \t]+\S[^\n]*)*\n?)"
    rf"|[^\n]*\n|[^\n]+",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    text: str
    kind: str
    # Its name in a lineage. Blank lines have none, nor has what we add ourselves when an index overflows.
    key: str = ""


# An index and the files that it overflows into, each as its blocks.
Family = dict[str, list[Block]]


def main_of(name: str) -> str:
    """A line that has moved to an overflow file is still a line of MEMORY.md."""
    return INDEX if names.OVERFLOW.fullmatch(name) else name


def family(snapshot: Snapshot, main: str) -> Family:
    seen: Counter[str] = Counter()
    members = sorted((name for name in snapshot.indexes if main_of(name) == main), key=lambda name: (len(name), name))
    return {name: cut(name, snapshot.notes[name].text, seen) for name in members}


def keys(some: Family) -> set[str]:
    return {block.key for blocks in some.values() for block in blocks if block.key}


def cut(name: str, text: str, seen: Counter[str]) -> list[Block]:
    """Joined again, they are the text without its BOM. `seen` tells a table's second `|---|` from its first."""
    text = text.removeprefix("\ufeff")
    body = frontmatter.split(text).body
    pieces = [(found[0], found.lastgroup or "prose") for found in _BLOCK.finditer(body)]
    if body != text:
        pieces.insert(0, (text.removesuffix(body), "header"))
    blocks = []
    for piece, kind in pieces:
        if kind == "blank" or _is_ours(name, piece, kind):
            blocks.append(Block(piece, kind))
            continue
        words = plain(piece).rstrip()
        if not (kind == "item" and "](" in words):  # An entry that stands twice is one entry.
            seen[words] += 1
        blocks.append(Block(piece, kind, f"{main_of(name)}{BLOCK_OF}{digest(f'{seen[words]} {words}')}"))
    return blocks


def _is_ours(name: str, piece: str, kind: str) -> bool:
    """The signposts to overflow files, and the copies of headings there."""
    if kind == "heading":
        return main_of(name) != name
    if kind != "item" or "MEMORY-" not in piece:
        return False
    return any(names.OVERFLOW.fullmatch(entry.pointer.target) for entry in index.entries(piece))
