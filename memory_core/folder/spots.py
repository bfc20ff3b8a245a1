"""Where the indexes mentioned a memory, so that it can be put back just there.

Other lines are known by their hashes, so that the archive holds no words of a memory that is later forgotten.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import zip_longest

from memory_core.base.text import digest, lines, newline_of, plain
from memory_core.base.values import Value
from memory_core.folder import index, links, placement
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot

_NEIGHBOURS = 8
_HEADING = re.compile(r"#{1,6}[ \t]")


class Spot(Value):
    index: str
    # A whole entry or, if `line` is given, a link.
    content: str
    # For an entry: its heading, the lines around it under that heading, nearest first, and the blank lines above it.
    heading: str = ""
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    gap: int = 0
    # For a link in a sentence or a table: its line, and where its words begin, both as they read without links.
    line: str = ""
    column: int = 0


def of(some: Collection[str], known: Links) -> dict[str, list[Spot]]:
    """An entry has two, since one that points on to something else loses only its link."""
    found: dict[str, list[Spot]] = defaultdict(list)
    for source, note in known.snapshot.indexes.items() if some else ():
        text = plain(note.text)
        page = _Page(text)
        for pointer in links.pointers(text):
            if pointer.kind == "link" and (name := known.resolve(pointer, source) or "") in some:
                opens, closes = pointer.whole
                start = text.rfind("\n", 0, opens) + 1
                line = _line_key(page.rows[text.count("\n", 0, opens)])
                column = len(_unlinked(text[start:opens]))
                found[name].append(Spot(index=source, content=text[opens:closes], line=line, column=column))
        for name, entry in index.listed(text, source, known).items():
            if name in some:
                found[name].append(page.spot(source, text[entry.start : entry.end], text.count("\n", 0, entry.start)))
    return found


def put_back(note: Note, spots: Sequence[Spot], snapshot: Snapshot) -> Snapshot:
    """`snapshot` has the memory again. An index that is gone, retired or only an overflow is passed over."""
    for spot in spots:
        holder = snapshot.notes.get(spot.index)
        if holder is None or holder.is_locked or not placement.takes_entries(holder):
            continue
        bom = "\ufeff" if holder.text.startswith("\ufeff") else ""
        text = holder.text.removeprefix(bom)
        known = Links(snapshot.with_texts({spot.index: text}))
        if spot.line:
            text = _with_link(text, spot)
        elif note.name not in index.listed(text, spot.index, known):
            text = _with_entry(text, spot, placement.neighbour(note, spot.index, known))
        # A sub-index that lost its last entry is an index again only now.
        if Note(spot.index, text).is_index:
            snapshot = snapshot.with_texts({spot.index: bom + text})
    return snapshot


class _Page:
    """An index as numbered rows. The key of a blank one is empty."""

    def __init__(self, text: str) -> None:
        self.rows = lines(text)
        self.keys = [_row_key(row) for row in self.rows]
        self.headings = [at for at, row in enumerate(lines(links.visible(text))) if _HEADING.match(row)]

    def spot(self, source: str, entry: str, at: int) -> Spot:
        top = max((each for each in self.headings if each < at), default=-1)
        section = self._under(top)
        above = [each for each in range(at - 1, top, -1) if self.keys[each]][:_NEIGHBOURS]
        below = [each for each in range(at + len(lines(entry)), section.stop) if self.keys[each]][:_NEIGHBOURS]
        return Spot(
            index=source,
            content=entry,
            heading=self.keys[top] if top >= 0 else "",
            above=tuple(self.keys[each] for each in above),
            below=tuple(self.keys[each] for each in below),
            gap=at - max([top, *above]) - 1,
        )

    def row_for(self, spot: Spot) -> int | None:
        """Beside its nearest neighbour under its heading, or else first there. With no such heading, beside any."""
        tops = [at for at in self.headings if self.keys[at] == spot.heading]
        for section in [self._under(top) for top in tops] or [range(len(self.rows))]:
            rows = {self.keys[at]: at for at in reversed(section)}
            for above, below in zip_longest(spot.above or [spot.heading], spot.below):
                if above in rows and above:
                    return self._after(rows[above], spot)
                if below in rows:
                    return rows[below]
        if tops:
            return self._after(tops[0], spot)
        return None

    def _under(self, top: int) -> range:
        """A heading's row and those up to the next heading."""
        return range(max(top, 0), next((at for at in self.headings if at > top), len(self.rows)))

    def _after(self, at: int, spot: Spot) -> int:
        """Past what is nested under that row, and past the blank lines that stood above the entry."""
        at += 1
        while at < len(self.rows) and self.keys[at] and _depth(self.rows[at]) > _depth(spot.content):
            if self.keys[at] in spot.below:
                break
            at += 1
        end = min(at + spot.gap, len(self.rows))
        return next((each for each in range(at, end) if self.keys[each]), end)


def _with_entry(text: str, spot: Spot, alike: index.Entry | None) -> str:
    page = _Page(text)
    at = page.row_for(spot)
    if at is None and alike:
        at = text.count("\n", 0, index.end_of_item(text, alike) - 1) + 1
    if at is None or at == len(page.rows):
        return index.appended(text, [spot.content])
    entry = (spot.content.removesuffix("\n") + "\n").replace("\n", newline_of(text))
    return "".join([*page.rows[:at], entry, *page.rows[at:]])


def _with_link(text: str, spot: Spot) -> str:
    """Only if the line still reads the same, and the words are not a link already."""
    rows = lines(text)
    words = _unlinked(spot.content)
    for number, row in enumerate(rows):
        if _line_key(row) != spot.line:
            continue
        at = spot.column
        for link in links.LINK.finditer(row):
            if link.start() < at:
                at += len(link[0]) - len(link["title"])
        if words and row.startswith(words, at):
            return "".join([*rows[:number], row[:at], spot.content, row[at + len(words) :], *rows[number + 1 :]])
    return text


def _row_key(row: str) -> str:
    """An entry is known by its file, so that it is still the same neighbour when it has been reworded."""
    if re.match(index.BULLET + r"[*_]*\[", row) and (link := links.LINK.search(row)):
        return digest(link["target"])
    return _line_key(row) if row.strip() else ""


def _line_key(row: str) -> str:
    return digest(_unlinked(row).strip())


def _unlinked(text: str) -> str:
    return links.LINK.sub(r"\g<title>", text)


def _depth(row: str) -> int:
    return len(row) - len(row.lstrip())
