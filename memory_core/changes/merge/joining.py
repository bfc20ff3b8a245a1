"""What the ancestry and the merged memories mean for the three-way merge of an index."""

from collections.abc import Collection
from dataclasses import dataclass, field

from memory_core.base.text import saved_like
from memory_core.changes.forgotten import Forgotten
from memory_core.changes.merge.lineage import Newer, newer
from memory_core.changes.merge.sides import Side
from memory_core.folder import names
from memory_core.folder.index import Block, Entry, merge
from memory_core.folder.index.merge import Family, Merge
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
        ours, theirs = merge.family_in(self.ours.snapshot, main), merge.family_in(self.theirs.snapshot, main)
        # Both once had a block if the side that lacks it is the newer.
        base = {key for key in merge.keys(ours) if self._newer(key) is Newer.THEIRS}
        base |= {key for key in merge.keys(theirs) if self._newer(key) is Newer.OURS}
        takes_layout = self._is_their_layout_newer(main, ours, theirs)
        result = Merge(base, ours, theirs, self.ever, self._may_go, self._comes_as, takes_layout).result()
        self.rivals |= result.rivals
        # A file that is new here keeps their line endings.
        return {
            name: text and saved_like(self.theirs.snapshot.saved(name) or "", text)
            for name, text in result.texts.items()
        }

    def _may_go(self, block: Block, source: str) -> bool:
        for target in self.ever.targets(source, block.text):
            if target in self.unsettled or (target in self.merged.notes and target not in self.theirs.snapshot.notes):
                return False
        return self.may_replace

    def _comes_as(self, block: Block, source: str) -> str:
        targets = self.ever.targets(source, block.text)
        absent = {
            name for name in targets if name not in self.merged.notes and name not in self.theirs.snapshot.indexes
        }
        if not self.ours.forgotten.isdisjoint(absent) or self.forgotten.in_text(block.text) == "same":
            return ""
        file = self.ever.resolve(block.entry.pointer, source) if block.entry else None
        return "" if file in absent or file in self.unsettled else block.text

    def _is_their_layout_newer(self, main: str, ours: Family, theirs: Family) -> bool:
        here = self.ours.snapshot
        if any(name not in here.notes and names.fold(name) in here.spellings for name in theirs):
            return False
        if not any(here.notes[name].text.strip() for name in ours):
            return True
        return self.may_replace and self._newer(main) is Newer.THEIRS

    def _newer(self, name: str) -> Newer:
        return newer(self.ours.lineage(name), self.theirs.lineage(name))
