"""Where the indexes mentioned a memory, so that it can be put back just there.

Other lines are known by their hashes, so that the archive holds no words of a memory that is later forgotten.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import islice, zip_longest

from memory_core.base.text import digest, lines
from memory_core.base.values import Value
from memory_core.folder import links
from memory_core.folder.index import edits, merge, placement
from memory_core.folder.index.document import BULLET, Index, parse
from memory_core.folder.index.merge import BLANK, Merge
from memory_core.folder.index.placement import Placement
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot

_NEIGHBOURS = 8


class Mention(Value):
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


def of(some: Collection[str], known: Links) -> dict[str, list[Mention]]:
    """An entry has two, since one that points on to something else loses only its link."""
    found: dict[str, list[Mention]] = defaultdict(list)
    for source, note in known.snapshot.indexes.items() if some else ():
        text = note.text
        for pointer in links.pointers(text):
            if pointer.kind == "link" and (name := known.resolve(pointer, source) or "") in some:
                opens, closes = pointer.whole
                start, end = text.rfind("\n", 0, opens) + 1, text.find("\n", opens) + 1 or len(text)
                line, column = _line_key(text[start:end]), len(_unlinked(text[start:opens]))
                found[name].append(Mention(index=source, content=text[opens:closes], line=line, column=column))
        document = parse(text)
        for name, entry in edits.listed(text, source, known).items():
            if name in some:
                found[name].append(_of_entry(source, document, document.place_of(entry.start)))
    return found


def put_back(note: Note, mentions: Sequence[Mention], snapshot: Snapshot) -> Snapshot:
    """`snapshot` has the memory again. An index that is gone, retired or only an overflow is passed over."""
    for mention in mentions:
        holder = snapshot.notes.get(mention.index)
        if holder is None or holder.is_locked or holder.has_conflict_markers or not placement.takes_entries(holder):
            continue
        text, known = holder.text, Links(snapshot)
        if mention.line:
            text = _with_link(text, mention)
        elif note.name not in edits.listed(text, mention.index, known):
            text = _with_entry(parse(text), mention, note, known)
        # A sub-index that lost its last entry is an index again only now.
        if Note(mention.index, text).is_index:
            snapshot = snapshot.with_texts({mention.index: text})
    return snapshot


def _of_entry(source: str, document: Index, place: int) -> Mention:
    blocks = document.blocks
    heading = document.heading_over(place)
    top = -1 if heading is None else heading

    def nearest(places: range) -> list[int]:
        return list(islice((at for at in places if blocks[at].kind != "blank"), _NEIGHBOURS))

    above, below = nearest(range(place - 1, top, -1)), nearest(range(place + 1, document.section(heading).stop))
    return Mention(
        index=source,
        content=blocks[place].text,
        heading="" if heading is None else _row_key(blocks[heading].text),
        above=tuple(_row_key(lines(blocks[at].text)[0]) for at in above),
        below=tuple(_row_key(lines(blocks[at].text)[0]) for at in below),
        gap=place - max([top, *above]) - 1,
    )


def _with_entry(document: Index, mention: Mention, note: Note, known: Links) -> str:
    """Merge in the index as the archive remembers it: the entry, between those of its neighbours that are left."""
    source = mention.index
    ours = merge.family({source: document.text})
    above, below = _neighbours(document, mention)
    gap = mention.gap
    if above is None and below is None and (alike := Placement(known).neighbour(note, source)):
        above, gap = document.place_of(alike.start), 0
    remembered = merge.family({source: mention.content.removesuffix("\n") + "\n"})[source]
    if above is not None:
        remembered = [ours[source][above], *[BLANK] * gap, *remembered]
    if below is not None:
        remembered.append(ours[source][below])
    return Merge((), ours, {source: remembered}, is_returning=True).result().texts[source] or ""


def _neighbours(document: Index, mention: Mention) -> tuple[int | None, int | None]:
    """The places of the blocks that it goes after and before: under its heading or, with no such heading, anywhere."""
    blocks = document.blocks
    headings = [at for at in document.headings if _row_key(blocks[at].text) == mention.heading]
    for section in [document.section(at) for at in headings] or [range(len(blocks))]:
        places = {_row_key(row): at for at in reversed(section) for row in lines(blocks[at].text) if row.strip()}
        for above, below in zip_longest(mention.above or [mention.heading], mention.below):
            if above in places:
                later = (places[key] for key in mention.below if places.get(key, -1) > places[above])
                return places[above], min(later, default=None)
            if below in places:
                return None, places[below]
    return next(iter(headings), None), None


def _with_link(text: str, mention: Mention) -> str:
    """Only if the line still reads the same, and the words are not a link already."""
    rows = lines(text)
    words = _unlinked(mention.content)
    for number, row in enumerate(rows):
        if _line_key(row) != mention.line:
            continue
        at = mention.column
        for link in links.LINK.finditer(row):
            if link.start() < at:
                at += len(link[0]) - len(link["title"])
        if words and row.startswith(words, at):
            return "".join([*rows[:number], row[:at], mention.content, row[at + len(words) :], *rows[number + 1 :]])
    return text


def _row_key(row: str) -> str:
    """An entry is known by its file, so that it is still the same neighbour when it has been reworded."""
    if re.match(BULLET + r"[*_]*\[", row) and (link := links.LINK.search(row)):
        return digest(link["target"])
    return _line_key(row)


def _line_key(row: str) -> str:
    return digest(_unlinked(row).strip())


def _unlinked(text: str) -> str:
    return links.LINK.sub(r"\g<title>", text)
