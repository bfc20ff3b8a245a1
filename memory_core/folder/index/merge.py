"""The three-way merge of an index, block by block. Ours is the one to be changed, and the base is what both had.

    A block is in         So it
    the base and ours     goes, since they dropped it
    the base and theirs   stays out, since we dropped it
    ours alone            stays
    theirs alone          comes, beside the block that it follows there
                          unless we have worded an entry for that file anew: then it is a rival, and ours stays

    For             The base is                      Theirs is
    import, move    what the ancestry says           the other folder's index
    undo, redo      the index that the run left      the index that it found
    restore         nothing                          the entry among its neighbours, as the archive remembers them
    crash recovery  the index that we were writing   one that someone else wrote meanwhile

`MEMORY.md` and the files that it overflows into are merged as one, so a line that has only moved has not changed.
"""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memory_core.base.text import digest
from memory_core.folder import names
from memory_core.folder.index.document import Block, Entry, parse, swallows_what_follows
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot

# Between an index's name and a block's hash, in a key. No path holds this.
BLOCK_OF = "//"


class Keyed(NamedTuple):
    block: Block
    # The same on every machine. Blank lines have none, nor has what we add ourselves when an index overflows.
    key: str = ""


# An index and the files that it overflows into.
Family = dict[str, list[Keyed]]

BLANK = Keyed(Block("\n", "blank"))


def main_of(name: str) -> str:
    """A line that has moved to an overflow file is still a line of MEMORY.md."""
    return INDEX if names.OVERFLOW.fullmatch(name) else name


def family(texts: Mapping[str, str]) -> Family:
    seen: Counter[str] = Counter()
    in_order = sorted(texts, key=lambda name: (len(name), name))
    return {name: [Keyed(block, _key(block, name, seen)) for block in parse(texts[name]).blocks] for name in in_order}


def family_in(snapshot: Snapshot, main: str) -> Family:
    return family({name: note.text for name, note in snapshot.indexes.items() if main_of(name) == main})


def keys(some: Family) -> set[str]:
    return {key for blocks in some.values() for _, key in blocks if key}


def _key(block: Block, name: str, seen: Counter[str]) -> str:
    """`seen` tells a table's second `|---|` from its first. Users have these keys on disk."""
    is_copied_heading = block.kind == "heading" and main_of(name) != name
    if block.kind == "blank" or is_copied_heading or _signposted(block):
        return ""
    words = block.text.rstrip()
    if not (block.kind == "item" and "](" in words):  # An entry that stands twice is one entry.
        seen[words] += 1
    return f"{main_of(name)}{BLOCK_OF}{digest(f'{seen[words]} {words}')}"


def _signposted(block: Block) -> str:
    """The overflow file that it leads to, if it does."""
    target = block.entry.pointer.target if block.entry else ""
    return target if names.OVERFLOW.fullmatch(target) else ""


@dataclass
class Merged:
    # None for an overflow file that has nothing left in it.
    texts: dict[str, str | None]
    # Their wording of each entry that we word in another way, by its file.
    rivals: dict[str, Entry] = field(default_factory=dict)


class Merge(NamedTuple):
    base: Container[str]
    ours: Family
    theirs: Family
    # Says which file an entry is about. Without it, no two entries are rivals.
    known: Links | None = None
    # These two are given a block and the name of its file. To keep a block out, have it come as "".
    may_go: Callable[[Block, str], bool] = lambda _block, _source: True
    comes_as: Callable[[Block, str], str] = lambda block, _source: block.text
    # If theirs then holds all of ours, its order and spacing come too.
    may_take_layout: bool = False
    # What comes was here first, and so goes before the items that we have added in its place.
    is_returning: bool = False

    def result(self) -> Merged:
        their_keys = keys(self.theirs)
        staying = {}
        for name, some in self.ours.items():
            dropped = (each for each in some if each.key and each.key in self.base and each.key not in their_keys)
            staying[name] = _without(some, {key for block, key in dropped if self.may_go(block, name)})
        merged = Merged(dict.fromkeys(self.ours))
        coming = self._coming(staying, merged.rivals)
        if self.may_take_layout and keys(staying) <= their_keys:
            unwanted = their_keys - keys(staying) - coming.keys()
            result = {name: _without(some, unwanted) for name, some in self.theirs.items()}
        else:
            result = self._without_emptied_files(self._with_coming(staying, coming))
        merged.texts |= {name: _text(some) for name, some in result.items()}
        return merged

    def _coming(self, staying: Family, rivals: dict[str, Entry]) -> dict[str, str]:
        """The text of each block that comes, by its key."""
        present, their_keys = keys(staying), keys(self.theirs)
        only_ours = {
            self._subject(block, name): block.entry
            for name, some in staying.items()
            for block, key in some
            if key not in their_keys
        }
        has_header = any(some and some[0].block.kind == "header" for some in staying.values())
        coming = {}
        for name, some in self.theirs.items():
            for block, key in some:
                if not key or key in present or key in self.base or (block.kind == "header" and has_header):
                    continue
                if not (text := self.comes_as(block, name)):
                    continue
                subject = self._subject(block, name)
                own = only_ours.get(subject)
                if not (subject and own and block.entry):
                    coming[key] = text
                elif (own.title, own.hook) != (block.entry.title, block.entry.hook):
                    rivals[subject[0]] = block.entry
        return coming

    def _subject(self, block: Block, source: str) -> tuple[str, str] | None:
        """An entry's file and section. Entries for two sections of one file are no rivals."""
        if block.entry and self.known and (file := self.known.resolve(block.entry.pointer, source)):
            return file, block.entry.pointer.target.partition("#")[2]
        return None

    def _with_coming(self, staying: Family, coming: dict[str, str]) -> Family:
        result = dict(staying)
        for name, some in self.theirs.items():
            target = name if name in result else main_of(name)
            result[target] = _Insertion(result.get(target, []), some, self.is_returning).of(coming)
        return result

    def _without_emptied_files(self, result: Family) -> Family:
        emptied = {
            name
            for name, some in self.ours.items()
            if name != main_of(name) and keys({name: some}) and not keys({name: result[name]})
        }
        return {
            name: [each for each in some if _signposted(each.block) not in emptied]
            for name, some in result.items()
            if name not in emptied
        }


def _without(some: list[Keyed], going: Collection[str]) -> list[Keyed]:
    """A paragraph that goes takes one of its blank lines along."""
    kept: list[Keyed] = []
    has_dropped = False
    for each in some:
        is_spare = has_dropped and each.block.kind == "blank" and (not kept or kept[-1].block.kind == "blank")
        has_dropped = each.key in going
        if not has_dropped and not is_spare:
            kept.append(each)
    return kept


def _text(some: Iterable[Keyed]) -> str:
    pieces = [each.block.text for each in some]
    return "".join([*(piece.removesuffix("\n") + "\n" for piece in pieces[:-1]), *pieces[-1:]])


class _Insertion:
    """Putting their blocks among ours, so that the index still reads as its owner laid it out."""

    def __init__(self, ours: list[Keyed], theirs: list[Keyed], is_returning: bool) -> None:
        self._ours, self._theirs, self._is_returning = ours, theirs, is_returning
        self._places = {key: at for at, (_, key) in enumerate(ours) if key}
        self._their_keys = {key for _, key in theirs if key}
        self._end = len(ours) - bool(ours and swallows_what_follows(ours[-1].block))

    def of(self, coming: dict[str, str]) -> list[Keyed]:
        """It takes from `coming` the blocks that it has placed."""
        # By the place in ours where they go: their own places in theirs, and the blocks.
        arrivals: dict[int, list[tuple[int, Keyed]]] = {}
        header = []
        place = None
        for at, (block, key) in enumerate(self._theirs):
            if key in self._places:
                place = min(self._places[key] + 1, self._end)
            if key not in coming:
                continue
            new = Keyed(replace(block, text=coming.pop(key)), key)
            if block.kind == "header":
                header = [new]
                continue
            if place is None:
                place = self._first_place(block)
            if place not in arrivals:
                place = self._past_our_own(place, block)
            arrivals.setdefault(place, []).append((at, new))

        result, done = header, 0
        for place in sorted(arrivals):
            result += self._ours[done:place]
            done = self._append(result, max(place, done), arrivals[place])
        return result + self._ours[done:]

    def _first_place(self, new: Block) -> int:
        """For a block that follows none of ours."""
        first_shared = next((self._places[key] for _, key in self._theirs if key in self._places), None)
        if first_shared is None:  # With nothing in common, theirs is a second document, and goes after ours.
            return self._end
        if new.kind == "item":
            return first_shared
        return int(_kind(self._ours, 0) == "header")

    def _past_our_own(self, place: int, new: Block) -> int:
        """Items that only we have stay with the list, the heading or the parent that they follow."""
        for at in range(place, self._end):
            block, key = self._ours[at]
            is_child = block.depth > new.depth and block.kind != "blank"
            is_only_ours = key not in self._their_keys
            if self._is_returning or new.depth:
                if not (is_child and is_only_ours):
                    break
            elif block.kind == "blank":
                continue
            elif block.kind != "item" or not key or not (is_only_ours or is_child):
                break
            place = at + 1
        return place

    def _append(self, result: list[Keyed], place: int, arriving: list[tuple[int, Keyed]]) -> int:
        """With the blank lines that they had, which ours supply where they can. Returns where ours goes on."""
        first, last = arriving[0][0], arriving[-1][0]
        ours_there = _blanks(self._ours, place, 1)
        above = _blanks(self._theirs, first - 1, -1)
        joins_our_list = _kind(self._theirs, first) == _kind(self._ours, place - 1) == "item"
        if joins_our_list and self._ours[place - 1].key not in self._their_keys:
            above = 0
        used = min(above, ours_there)
        result += self._ours[place : place + used]
        if above and result and result[-1].block.kind != "blank":
            result.append(BLANK)
        for at, new in arriving:
            if at != first and _kind(self._theirs, at - 1) == "blank":
                result.append(BLANK)
            result.append(new)

        following = _kind(self._ours, place + used)
        is_one_list = following == _kind(self._theirs, last) == "item"
        ends_a_paragraph = _kind(self._theirs, last + 1) == "blank"
        # With nothing after it in theirs, what stood after the blank line that it has taken may need another.
        if used and last + 1 == len(self._theirs) and not self._is_returning:
            ends_a_paragraph = not is_one_list
        if ends_a_paragraph and following not in {"blank", ""} and (used or not is_one_list):
            result.append(BLANK)
        return place + used


def _blanks(some: list[Keyed], start: int, step: int) -> int:
    number = 0
    while _kind(some, start + number * step) == "blank":
        number += 1
    return number


def _kind(some: list[Keyed], at: int) -> str:
    return some[at].block.kind if 0 <= at < len(some) else ""
