"""Joining two indexes block by block: what one side added arrives, and what it dropped goes."""

from collections.abc import Collection
from dataclasses import dataclass, field

from memory_core.base.text import newline_of, plain, styled_like
from memory_core.changes.forgotten import Forgotten
from memory_core.changes.merge import blocks, splicing
from memory_core.changes.merge.blocks import Block, Family
from memory_core.changes.merge.lineage import Newer, newer
from memory_core.changes.merge.sides import Side
from memory_core.folder import index, names
from memory_core.folder.index import Entry
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Snapshot


@dataclass
class Joining:
    ours: Side
    theirs: Side
    # The folder with the memories merged, and the indexes still ours.
    merged: Snapshot
    # Leads to every file that either side has had.
    ever: Links
    # Files that wait for review or were refused. Their entries stay as they are.
    unsettled: Collection[str]
    forgotten: Forgotten
    may_replace: bool
    # Entries that each side words in its own way: theirs, by the file. Ours stay.
    rivals: dict[str, Entry] = field(default_factory=dict)

    def texts(self, main: str) -> dict[str, str | None]:
        """The new texts of one index and its overflow files."""
        ours, theirs = blocks.family(self.ours.snapshot, main), blocks.family(self.theirs.snapshot, main)
        their_keys = blocks.keys(theirs)
        staying = {}
        for name, some in ours.items():
            going = {block.key for block in some if block.key not in their_keys and self._goes(block, name)}
            staying[name] = splicing.without(some, going)
        coming = self._coming(theirs, staying)
        if self._is_their_layout_newer(main, staying, theirs):
            unwanted = their_keys - blocks.keys(staying) - coming
            result = {name: splicing.without(some, unwanted) for name, some in theirs.items()}
        else:
            result = staying
            for name, some in theirs.items():
                target = name if name in result else main
                result[target] = splicing.inserted(result.get(target, []), some, coming)
        texts: dict[str, str | None] = dict.fromkeys(ours)
        for name, some in result.items():
            texts[name] = self._text(name, some, ours.get(name))
        return texts

    def _goes(self, block: Block, source: str) -> bool:
        if not block.key or not self.may_replace or self._newer(block.key) is not Newer.THEIRS:
            return False
        for target in self.ever.targets(source, block.text):
            if target in self.unsettled or (target in self.merged.notes and target not in self.theirs.snapshot.notes):
                return False
        return True

    def _coming(self, theirs: Family, staying: Family) -> set[str]:
        present, their_keys = blocks.keys(staying), blocks.keys(theirs)
        only_ours = {}
        for name, some in staying.items():
            for block in some:
                if block.key not in their_keys and (found := self._entry(block, name)):
                    only_ours[_subject(*found)] = found[1]
        has_header = any(block.kind == "header" for some in staying.values() for block in some)
        coming = set()
        for name, some in theirs.items():
            for block in some:
                if not block.key or block.key in present or self._newer(block.key) is Newer.OURS:
                    continue
                if not (block.kind == "header" and has_header) and self._may_come(block, name, only_ours):
                    coming.add(block.key)
        return coming

    def _may_come(self, block: Block, source: str, only_ours: dict[str, Entry]) -> bool:
        absent = self.ever.targets(source, block.text) - self.merged.notes.keys() - self.theirs.snapshot.indexes.keys()
        if not self.ours.forgotten.isdisjoint(absent) or self.forgotten.in_text(block.text) == "same":
            return False
        found = self._entry(block, source)
        if found is None:
            return True
        file, entry = found
        if file in absent or file in self.unsettled:
            return False
        own = only_ours.get(_subject(file, entry))
        if own and (own.title, own.hook) != (entry.title, entry.hook):
            self.rivals[file] = entry
        return own is None

    def _entry(self, block: Block, source: str) -> tuple[str, Entry] | None:
        for entry in index.entries(block.text) if block.kind == "item" else ():
            if file := self.ever.resolve(entry.pointer, source):
                return file, entry
        return None

    def _is_their_layout_newer(self, main: str, staying: Family, theirs: Family) -> bool:
        """If we have not touched the index and theirs holds all of ours, their order and spacing come too."""
        here = self.ours.snapshot
        if not blocks.keys(staying) <= blocks.keys(theirs):
            return False
        if any(name not in here.notes and names.fold(name) in here.spellings for name in theirs):
            return False
        if not any(here.notes[name].text.strip() for name in staying):
            return True
        return self.may_replace and self._newer(main) is Newer.THEIRS

    def _newer(self, name: str) -> Newer:
        return newer(self.ours.line(name), self.theirs.line(name))

    def _text(self, name: str, some: list[Block], before: list[Block] | None) -> str:
        """Our own lines keep their bytes, and theirs take our line endings."""
        old = self.ours.snapshot.text(name) or ""
        if some == before:
            return old
        if not old.strip():
            old = self.theirs.snapshot.text(name) or ""
            before = some
        own = set(before or ())
        newline = newline_of(old)
        pieces = [block.text if block in own else plain(block.text).replace("\n", newline) for block in some]
        closed = [piece if piece.endswith("\n") else piece + newline for piece in pieces[:-1]]
        return styled_like(old, "") + "".join(closed + pieces[-1:])


def _subject(file: str, entry: Entry) -> str:
    """Entries for two sections of one file are no rivals."""
    return file + entry.pointer.target.partition("#")[2]
