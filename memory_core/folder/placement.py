"""Where a new entry goes: in which index, and after which neighbour."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection

from memory_core.folder import index, links, names
from memory_core.folder.index import Entry
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms

_OUT_OF_USE = (
    r"retired|deprecated|obsolete|frozen|superseded|archived|discontinued|no longer (?:used|maintained|updated|in use)"
    r"|not (?:used|maintained)|unused|obsoleto|obsolète|veraltet|stillgelegt|устарел\w*|больше не \w+"
)
_RETIRED = re.compile(
    rf"(?:this (?:index|file|list)|the index|memory\.md|^\W*(?:memory )?index|este índice|cet index|dieser index"
    rf"|этот (?:индекс|файл))(?:\W|is|has|been|was|now|está|est|ist){{1,20}}(?:{_OUT_OF_USE})\b"
    rf"|^[>*_ (\[⚠️]*(?:retired|deprecated|frozen|obsolete)[*_ )\]]*(?:[.!]|$|[—–:-]+\W*(?:see|use|do not|moved)\b)"
    r"|(?:do not|don't|never) (?:add|write|append|put)(?: (?:any|new|more))*(?: (?:entries|lines|pointers|anything))?"
    r" (?:here|to this (?:index|file))\W*(?:$|[.;—–,(])"
    r"|(?:this|the) index (?:has )?moved to"
    r"|(?:索引|本文件|此文件)已?(?:经)?(?:停用|废弃|弃用|不再(?:使用|维护|更新))",
    re.IGNORECASE,
)
_OPENING_LINES = 8
_HEADING = re.compile(r"^\ufeff?#{1,6}[ \t][^\n]*", re.MULTILINE)
_OF_THE_PAST = re.compile(
    r"\b(?:archived?|retired|deprecated|obsolete|superseded|old|done|finished|completed|historical|архив)\b|归档|已完成",
    re.IGNORECASE,
)


def is_retired(note: Note) -> bool:
    """Whether its owner says, above the first entry, that this index is out of use."""
    opening = [line.strip() for line in note.body.lstrip("\ufeff").splitlines() if line.strip()]
    for line in opening[:_OPENING_LINES]:
        if _RETIRED.search(line.removeprefix("<!--").strip()):
            return True
        if index.entries(line):
            break
    return False


def index_for(name: str, known: Links) -> str | None:
    """The index that lists the file's subfolder, or else the main one. None if that one may not be written."""
    snapshot = known.snapshot
    usable = [source for source, note in snapshot.indexes.items() if takes_entries(note)]
    if not names.is_shared(name):
        usable = [source for source in usable if not names.is_shared(source)]
    home = names.directory(name)
    if home and usable != [INDEX]:
        reached = known.reachable() | {source for each in usable for source in known.targets(each)} | {INDEX}
        counts = {source: _neighbours_in(source, home, known) for source in usable if source in reached}
        if any(counts.values()):
            return max(counts, key=counts.__getitem__)
    if INDEX in usable or INDEX not in snapshot.notes:
        return INDEX
    if snapshot.notes[INDEX].has_conflict_markers:
        return None
    # A retired index may name the one that took its place.
    return next((source for source in usable if source in known.targets(INDEX)), None)


def neighbour(note: Note, source: str, known: Links, beside: Collection[str] = ()) -> Entry | None:
    """The entry to follow: one of `beside`, or else the last under the heading of the files most like this one."""
    notes = known.snapshot.notes
    text = known.snapshot.text(source) or ""
    listed = index.listed(text, source, known)
    headings = list(_HEADING.finditer(links.visible(text)))
    starts = [heading.start() for heading in headings]

    def section(name: str) -> int:
        return bisect_right(starts, listed[name].start)

    def is_current(name: str) -> bool:
        return not section(name) or not _OF_THE_PAST.search(headings[section(name) - 1][0])

    home = names.directory(note.name)
    likenesses: list[Callable[[str], bool]] = [
        lambda name: name in beside,
        lambda name: names.directory(name) == home,
        is_current,
        lambda name: not listed[name].lead[0].isspace(),
        lambda name: notes[name].type == note.type,
    ]
    alike = [name for name in listed if name in notes and not names.OVERFLOW.fullmatch(name)]
    for is_alike in likenesses:
        alike = list(filter(is_alike, alike)) or alike
    if not alike:
        return None
    if len(set(map(section, alike))) > 1:
        subject = _subject(note)
        closest = max(reversed(alike), key=lambda name: len(subject & _subject(notes[name])))
        alike = [name for name in alike if section(name) == section(closest)]
    return listed[alike[-1]]


def takes_entries(note: Note) -> bool:
    return not (names.OVERFLOW.fullmatch(note.name) or note.has_conflict_markers or is_retired(note))


def _neighbours_in(source: str, home: str, known: Links) -> int:
    return sum(names.directory(name) == home and name in known.snapshot.memories for name in known.targets(source))


def _subject(note: Note) -> set[str]:
    return terms(f"{names.stem(note.name)} {note.description}")
