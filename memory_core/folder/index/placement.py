"""Where a new entry goes: in which index, and after which neighbour."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import cache, cached_property
from itertools import islice

from memory_core.base.patterns import regex
from memory_core.folder import names
from memory_core.folder.index import edits
from memory_core.folder.index.document import Entry, parse
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms

_OUT_OF_USE = (
    r"retired|deprecated|obsolete|frozen|superseded|archived|discontinued|no longer (?:used|maintained|updated|in use)"
    r"|not (?:used|maintained)|unused|obsoleto|obsolète|veraltet|stillgelegt|устарел\w*|больше не \w+"
)
_RETIRED = regex(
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
_OF_THE_PAST = regex(
    r"\b(?:archived?|retired|deprecated|obsolete|superseded|old|done|finished|completed|historical|архив)\b|归档|已完成",
    re.IGNORECASE,
)
# A word that more entries than this have says little about where another belongs.
_CROWD = 50


def is_retired(note: Note) -> bool:
    """Whether its owner says, above the first entry, that this index is out of use."""
    opening = (block for block in parse(note.text).blocks if block.kind not in {"blank", "header"})
    for block in islice(opening, _OPENING_LINES):
        if any(_RETIRED.search(line.strip().removeprefix("<!--").strip()) for line in block.text.splitlines()):
            return True
        if block.entry:
            break
    return False


def takes_entries(note: Note) -> bool:
    return not (names.OVERFLOW.fullmatch(note.name) or is_retired(note))


class Placement:
    """Places for any number of memories in one folder. Each index is read once."""

    def __init__(self, known: Links) -> None:
        self._known = known
        self._snapshot = known.snapshot
        self._listing = cache(lambda source: _Listing(source, known))

    def index_for(self, name: str) -> str | None:
        """The index that lists the file's subfolder, or else the main one. None if that is retired, with no heir."""
        usable = [source for source in self._usable if names.is_shared(name) or not names.is_shared(source)]
        home = names.directory(name)
        if home and usable != [INDEX]:
            counts = {source: self._homes[source][home] for source in usable if source in self._homes}
            if any(counts.values()):
                return max(counts, key=counts.__getitem__)
        if INDEX in usable or INDEX not in self._snapshot.notes:
            return INDEX
        # A retired index may name the one that took its place.
        return next((source for source in usable if source in self._heirs), None)

    def neighbour(self, note: Note, source: str, beside: Collection[str] = ()) -> Entry | None:
        """The entry to follow: one of `beside`, or else the last under the heading of the files most like this one."""
        if source not in self._snapshot.notes or self._snapshot.notes[source].has_conflict_markers:
            return None  # The end is outside the conflict, and so stands whichever side the user keeps.
        return self._listing(source).neighbour(note, beside)

    @cached_property
    def _usable(self) -> list[str]:
        return [source for source, note in self._snapshot.indexes.items() if takes_entries(note)]

    @cached_property
    def _heirs(self) -> set[str]:
        return self._known.targets(INDEX)

    @cached_property
    def _homes(self) -> dict[str, Counter[str]]:
        """For each usable index that is in reach, how many memories it lists in each subfolder."""
        targets = {source: self._known.targets(source) for source in self._usable}
        reached = self._known.reachable().union([INDEX], *targets.values())
        memories = self._snapshot.memories.keys()
        return {
            source: Counter(map(names.directory, own & memories))
            for source, own in targets.items()
            if source in reached
        }


class _Listing:
    """The memories that one index lists, in its order."""

    def __init__(self, source: str, known: Links) -> None:
        self._notes = notes = known.snapshot.notes
        self._document = parse(notes[source].text)
        listed = edits.listed(self._document.text, source, known).items()
        self._entries = {name: entry for name, entry in listed if name in notes and not names.OVERFLOW.fullmatch(name)}
        self._by_home: dict[str, list[str]] = defaultdict(list)
        for name in self._entries:
            self._by_home[names.directory(name)].append(name)
        self._finder = cache(self._closest_among)

    def neighbour(self, note: Note, beside: Collection[str]) -> Entry | None:
        if not self._entries:
            return None
        home = names.directory(note.name)
        siblings = tuple(name for name in beside if name in self._entries)
        return self._finder(siblings, home if home in self._by_home else None, note.type)(note)

    def _closest_among(self, siblings: tuple[str, ...], home: str | None, kind: str) -> Callable[[Note], Entry]:
        alike = sorted(siblings, key=lambda name: self._entries[name].start)
        alike = alike or (list(self._entries) if home is None else self._by_home[home])
        likenesses: list[Callable[[str], bool]] = [
            lambda name: names.directory(name) == home,
            self._is_current,
            lambda name: not self._entries[name].lead[0].isspace(),
            lambda name: self._notes[name].type == kind,
        ]
        for is_alike in likenesses:
            alike = list(filter(is_alike, alike)) or alike
        last_under = {self._heading(name): self._entries[name] for name in alike}
        holders = defaultdict(list)
        for place, name in enumerate(alike) if len(last_under) > 1 else ():
            for term in _subject(self._notes[name]):
                holders[term].append(place)

        def closest(note: Note) -> Entry:
            shared = Counter(place for term in _subject(note) for place in holders.get(term, [])[-_CROWD:])
            best = max(shared, key=lambda place: (shared[place], place), default=-1)
            return last_under[self._heading(alike[best])]

        return closest

    def _heading(self, name: str) -> int | None:
        return self._document.heading_over(self._document.place_of(self._entries[name].start))

    def _is_current(self, name: str) -> bool:
        heading = self._heading(name)
        return heading is None or not _OF_THE_PAST.search(self._document.blocks[heading].text)


def _subject(note: Note) -> set[str]:
    return terms(f"{names.stem(note.name)} {note.description}")
