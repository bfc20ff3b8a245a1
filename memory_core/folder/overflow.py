"""Keeping the index within what Claude Code loads, by moving lines word for word into `MEMORY-2.md` and on."""

import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from memory_core.base.errors import FolderError
from memory_core.base.text import newline_of, size
from memory_core.folder import frontmatter, index, links, names
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot

# Stop short of the limits, so that the next few saves move nothing.
_TARGET_LINES = 190
_TARGET_UNITS = 24_000
# Small enough for Claude to read in one go.
_PART_BLOCKS = 400
_PART_BYTES = 60_000

_FRAMING = {"blank", "heading"}
_BLOCK = re.compile(
    rf"(?P<blank>(?:[ \t\r]*\n)+)"
    rf"|(?P<comment><!--(?s:(?!<!--).)*?-->[^\n]*\n)"
    rf"|{links.FENCE}\n?"
    rf"|(?P<heading>\#{{1,6}}[ \t][^\n]*\n)"
    rf"|(?P<item>{index.BULLET}[^\n]*\n(?:[ \t]+\S[^\n]*\n)*)"
    rf"|(?:\|[^\n]*\n)+"
    rf"|[^\n]*\n(?:(?!{index.BULLET}|[#|`~<]|[^\n]*\]\()[^\n]*\S[^\n]*\n){{0,20}}",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class _Block:
    text: str
    kind: str
    heading: int | None


def fit(snapshot: Snapshot, protected: Collection[str] = ()) -> dict[str, str]:
    """The texts to write so that the index loads whole. Entries of `protected` files move last of all."""
    text = snapshot.text(INDEX)
    if text is None or index.measure(text).fits() or snapshot.notes[INDEX].has_conflict_markers:
        return {}
    newline = newline_of(text)
    body = frontmatter.split(text).body.removeprefix("\ufeff")
    head = text.removesuffix(body)
    blocks = _blocks(body if body.endswith("\n") else body + newline)
    order = _moving_order(blocks, snapshot, protected)
    is_linked = Links(snapshot).targets(INDEX)

    def moving(how_many: int) -> dict[str, str]:
        moved = set(order[:how_many])
        parts = _parts(blocks, sorted(moved), snapshot, newline)
        signposts = [_signpost(name) + newline for name in parts if name not in is_linked]
        return {INDEX: head + _remainder(blocks, moved) + "".join(signposts), **parts}

    def is_enough(how_many: int) -> bool:
        return index.measure(moving(how_many)[INDEX]).fits(_TARGET_LINES, _TARGET_UNITS)

    texts = moving(bisect_left(range(len(order)), True, key=is_enough))
    if not index.measure(texts[INDEX]).fits():
        raise FolderError(f"{INDEX} cannot be made to fit: what is left of it is blank lines and signposts.")
    return texts


def _blocks(body: str) -> list[_Block]:
    blocks: list[_Block] = []
    heading = None
    for found in _BLOCK.finditer(body):
        kind = found.lastgroup or "prose"
        text = found[0]
        # Code or a table makes no sense without the words that introduce it.
        lead = [at for at in range(max(0, len(blocks) - 2), len(blocks)) if blocks[at].kind != "blank"][-1:]
        if kind in {"fence", "prose"} and lead and _introduces(blocks[lead[0]]):
            text = "".join(block.text for block in blocks[lead[0] :]) + text
            del blocks[lead[0] :]
        blocks.append(_Block(text, kind, heading))
        if kind == "heading":
            heading = len(blocks) - 1
    return blocks


def _introduces(block: _Block) -> bool:
    return block.kind == "prose" and len(block.text) < 500 and block.text.rstrip().endswith((":", "："))


def _moving_order(blocks: list[_Block], snapshot: Snapshot, protected: Collection[str]) -> list[int]:
    """Other entries, then prose, then `user` and `feedback` entries; the longest unchanged first."""
    known = Links(snapshot)
    ranks = {}
    for at, block in enumerate(blocks):
        if block.kind in {"blank", "comment"}:
            continue
        targets = [snapshot.notes[name] for name in known.targets(INDEX, block.text) & snapshot.notes.keys()]
        if block.kind == "item" and len(targets) == 1 and names.OVERFLOW.fullmatch(targets[0].name):
            continue
        if any(note.name in protected for note in targets):
            tier = 5
        elif block.kind == "heading":
            tier = 4
        elif index.measure(block.text).units > _TARGET_UNITS // 2 or block.text.count("\n") > _TARGET_LINES // 2:
            tier = 0  # It would push out nearly everything else.
        elif any(note.is_personal for note in targets):
            tier = 3
        else:
            tier = 1 if targets else 2
        ranks[at] = (tier, max((note.mtime_ns for note in targets), default=0), -at)
    return sorted(ranks, key=ranks.__getitem__)


def _remainder(blocks: list[_Block], moved: set[int]) -> str:
    """What stays. A heading goes when all below it has, and blank lines do not pile up."""
    staying = {block.heading for at, block in enumerate(blocks) if at not in moved and block.kind not in _FRAMING}
    emptied = {blocks[at].heading for at in moved} - staying - {0}
    kept: list[str] = []
    for at, block in enumerate(blocks):
        if at in moved or at in emptied:
            continue
        if block.kind != "blank":
            kept.append(block.text)
        elif kept and kept[-1].strip():
            kept.append(block.text if block.text.count("\n") <= 2 else newline_of(block.text))
    return "".join(kept)


def _parts(blocks: list[_Block], moved: list[int], snapshot: Snapshot, newline: str) -> dict[str, str]:
    """The moved blocks, under copies of their headings, in the first overflow files that have room."""
    free = (name for number in count(2) if _has_room(name := f"MEMORY-{number}.md", snapshot))
    parts: dict[str, list[str]] = {}
    pieces: list[str] = []
    heading, room_blocks, room_bytes = None, 0, 0
    for block in (blocks[at] for at in moved):
        if room_blocks <= 0 or room_bytes <= 0:
            name = next(free)
            existing = snapshot.text(name) or f"# More memories{newline}{newline}"
            pieces = parts[name] = [existing if existing.endswith("\n") else existing + newline]
            heading, room_blocks, room_bytes = (
                None,
                _PART_BLOCKS - existing.count("\n"),
                _PART_BYTES - size(existing),
            )
        if block.heading and block.heading != heading:  # The title, at 0, is not worth copying.
            pieces += [newline, blocks[block.heading].text]
        pieces.append(block.text if block.kind == "item" else newline + block.text + newline)
        heading, room_blocks, room_bytes = block.heading, room_blocks - 1, room_bytes - size(block.text)
    return {name: "".join(pieces) for name, pieces in parts.items()}


def _has_room(name: str, snapshot: Snapshot) -> bool:
    text = snapshot.text(name)
    if text is None:
        return names.fold(name) not in snapshot.spellings
    if snapshot.notes[name].has_conflict_markers:
        return False
    return text.count("\n") < _PART_BLOCKS and size(text) < _PART_BYTES


def _signpost(name: str) -> str:
    return f"- [More memories]({name}) — this index goes on there; read it when nothing above fits"
