"""Keeping the index within what Claude Code loads, by moving lines word for word into `MEMORY-2.md` and on."""

from bisect import bisect_left
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from memory_core.base.errors import FolderError
from memory_core.base.text import size
from memory_core.folder import names
from memory_core.folder.index.document import Block, Index, parse
from memory_core.folder.links import Links
from memory_core.folder.loading import measure
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot

# Stop short of the limits, so that the next few saves move nothing.
_TARGET_LINES = 190
_TARGET_UNITS = 24_000
# Small enough for Claude to read in one go.
_PART_PASSAGES = 400
_PART_BYTES = 60_000

_FRAMING = {"blank", "heading"}
_PARAGRAPH_LINES = 21
# Each file takes a line of the index, so a huge index moves into larger ones.
_MOST_PARTS = 100


class _Passage(NamedTuple):
    """Blocks that move together: an item with those nested in it, a table or a paragraph."""

    text: str
    kind: str
    heading: int | None


def fit(snapshot: Snapshot, protected: Collection[str] = ()) -> dict[str, str]:
    """The texts to write so that the index loads whole. Entries of `protected` files move last of all."""
    note = snapshot.notes.get(INDEX)
    if note is None or measure(note.saved).fits() or note.has_conflict_markers:
        return {}
    document = parse(note.text.removesuffix("\n") + "\n")
    head = "".join(block.text for block in document.blocks[:1] if block.kind == "header")
    passages = _passages(document)
    order = _moving_order(passages, snapshot, protected)
    is_linked = Links(snapshot).targets(INDEX)

    def moving(how_many: int) -> dict[str, str]:
        moved = set(order[:how_many])
        parts = _parts(passages, sorted(moved), snapshot)
        signposts = [_signpost(name) for name in parts if name not in is_linked]
        return {INDEX: head + _remainder(passages, moved) + "".join(signposts), **parts}

    def is_enough(how_many: int) -> bool:
        return measure(moving(how_many)[INDEX]).fits(_TARGET_LINES, _TARGET_UNITS)

    # Each passage takes a line, so there is no use in trying to keep more than there are lines.
    fewest = max(0, len(order) - len(document.headings) - _TARGET_LINES)
    texts = moving(bisect_left(range(len(order)), True, lo=fewest, key=is_enough))
    if not measure(texts[INDEX]).fits():
        raise FolderError(f"{INDEX} cannot be made to fit: what is left of it is blank lines and signposts.")
    return texts


def _passages(document: Index) -> list[_Passage]:
    passages: list[_Passage] = []
    heading = None
    for group in _groups(document):
        kind, text = group[0].kind, "".join(block.text for block in group)
        # Code or a table makes no sense without the words that introduce it.
        lead = [at for at in range(max(0, len(passages) - 2), len(passages)) if passages[at].kind != "blank"][-1:]
        if kind in {"fence", "prose"} and lead and _introduces(passages[lead[0]]):
            text = "".join(each.text for each in passages[lead[0] :]) + text
            del passages[lead[0] :]
        passages.append(_Passage(text, kind, heading))
        if kind == "heading":
            heading = len(passages) - 1
    return passages


def _groups(document: Index) -> list[list[Block]]:
    groups: list[list[Block]] = []
    for block in document.blocks:
        if groups and _continues(groups[-1], block):
            groups[-1].append(block)
        elif block.kind != "header":
            groups.append([block])
    return groups


def _continues(group: list[Block], block: Block) -> bool:
    first = group[0]
    if "blank" in {first.kind, block.kind}:
        return first.kind == block.kind
    if first.kind == "item":
        return block.depth > 0
    if first.kind != "prose" or block.kind != "prose":
        return False
    if first.text.startswith("|"):
        return block.text.startswith("|")
    return len(group) < _PARAGRAPH_LINES and block.text[0] not in "#|`~<" and "](" not in block.text


def _introduces(passage: _Passage) -> bool:
    return passage.kind == "prose" and len(passage.text) < 500 and passage.text.rstrip().endswith((":", "："))


def _moving_order(passages: list[_Passage], snapshot: Snapshot, protected: Collection[str]) -> list[int]:
    """Other entries, then prose, then `user` and `feedback` entries; the longest unchanged first."""
    known = Links(snapshot)
    ranks = {}
    for at, passage in enumerate(passages):
        # Words after a comment, on its line, do load.
        if passage.kind == "blank" or (passage.kind == "comment" and not measure(passage.text).lines):
            continue
        targets = [snapshot.notes[name] for name in known.targets(INDEX, passage.text) & snapshot.notes.keys()]
        if passage.kind == "item" and len(targets) == 1 and names.OVERFLOW.fullmatch(targets[0].name):
            continue
        if any(note.name in protected for note in targets):
            tier = 5
        elif passage.kind == "heading":
            tier = 4
        elif len(passage.text) > _TARGET_UNITS // 2 or passage.text.count("\n") > _TARGET_LINES // 2:
            tier = 0  # It would push out nearly everything else.
        elif any(note.is_personal for note in targets):
            tier = 3
        else:
            tier = 1 if targets else 2
        ranks[at] = (tier, max((note.mtime_ns for note in targets), default=0), -at)
    return sorted(ranks, key=ranks.__getitem__)


def _remainder(passages: list[_Passage], moved: set[int]) -> str:
    """What stays. A heading goes when all below it has, and blank lines do not pile up."""
    staying = {
        passage.heading for at, passage in enumerate(passages) if at not in moved and passage.kind not in _FRAMING
    }
    emptied = {passages[at].heading for at in moved} - staying - {0}
    kept: list[str] = []
    for at, passage in enumerate(passages):
        if at in moved or at in emptied:
            continue
        if passage.kind != "blank":
            kept.append(passage.text)
        elif kept and kept[-1].strip():
            kept.append(passage.text if passage.text.count("\n") <= 2 else "\n")
    return "".join(kept)


def _parts(passages: list[_Passage], moved: list[int], snapshot: Snapshot) -> dict[str, str]:
    """The moved passages, under copies of their headings, in the first overflow files that have room."""
    free = (name for number in count(2) if _has_room(name := f"MEMORY-{number}.md", snapshot))
    most_passages = max(_PART_PASSAGES, len(moved) // _MOST_PARTS)
    most_bytes = max(_PART_BYTES, sum(size(passages[at].text) for at in moved) // _MOST_PARTS)
    parts: dict[str, list[str]] = {}
    pieces: list[str] = []
    heading, room_passages, room_bytes = None, 0, 0
    for passage in (passages[at] for at in moved):
        if room_passages <= 0 or room_bytes <= 0:
            name = next(free)
            existing = snapshot.text(name) or "# More memories\n\n"
            pieces = parts[name] = [existing if existing.endswith("\n") else existing + "\n"]
            heading, room_passages, room_bytes = (
                None,
                most_passages - existing.count("\n"),
                most_bytes - size(existing),
            )
        if passage.heading and passage.heading != heading:  # The title, at 0, is not worth copying.
            pieces += ["\n", passages[passage.heading].text]
        pieces.append(passage.text if passage.kind == "item" else "\n" + passage.text + "\n")
        heading, room_passages, room_bytes = passage.heading, room_passages - 1, room_bytes - size(passage.text)
    return {name: "".join(pieces) for name, pieces in parts.items()}


def _has_room(name: str, snapshot: Snapshot) -> bool:
    text = snapshot.text(name)
    if text is None:
        return names.fold(name) not in snapshot.spellings
    if snapshot.notes[name].has_conflict_markers:
        return False
    return text.count("\n") < _PART_PASSAGES and size(text) < _PART_BYTES


def _signpost(name: str) -> str:
    return f"- [More memories]({name}) — this index goes on there; read it when nothing above fits\n"
